"""Writing a file whole or not at all, and telling whether one has changed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` if the block ends well.

    A link is followed. A pipe or a device cannot be replaced, so it is written to as it is.
    """
    if path.exists() and not path.is_file():
        yield path
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield draft
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    with whole_file(path) as draft:
        draft.write_bytes(content)


def digest(path: Path) -> str:
    """Hash a file, with the same result in a checkout with either kind of line ending."""
    return sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
