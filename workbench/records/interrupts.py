"""What a command must not leave half done when it is stopped."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

_scratch: set[Path] = set()


def uninterrupted(work: Callable[[], T]) -> T:
    """Let short work end before Ctrl-C takes effect. Python raises that only in the main thread."""
    # Every command loads this module as it starts, and few need a thread.
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(max_workers=1) as other_thread:
        return other_thread.submit(work).result()


@contextmanager
def scratch(path: Path) -> Iterator[Path]:
    """Remove a file or folder when the block ends, or sooner by `remove_scratch`."""
    _scratch.add(path)
    try:
        yield path
    finally:
        _remove(path)
        _scratch.discard(path)


def remove_scratch() -> None:
    for path in list(_scratch):
        _remove(path)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
