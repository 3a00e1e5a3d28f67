"""Writing a file whole or not at all, and telling whether one has changed."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from workbench.records.interrupts import scratch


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
    with scratch(target.with_name(f".{os.getpid()}.{path.name}")) as draft:
        try:
            # A private file stays private, even while it is written.
            if replaces := target.exists():
                draft.touch(mode=0o600)
            yield draft
            if replaces:
                shutil.copymode(target, draft)
            draft.replace(target)
        except OSError as error:
            raise OSError(error.errno, error.strerror or str(error), str(path)) from None


def write_whole(path: Path, content: bytes) -> None:
    with whole_file(path) as draft:
        draft.write_bytes(content)


def digest(path: Path) -> str:
    """Hash a file, with the same result in a checkout with either kind of line ending."""
    return sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
