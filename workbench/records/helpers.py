"""Helper processes, for work that is worth the other cores."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path

from workbench.records.collector import spare_the_collector
from workbench.records.interrupts import uninterrupted

# Without it, a helper would run any script in the current folder that is named like a module.
_SAFE_PATH = {"PYTHONSAFEPATH": "1"}


def spare_cores() -> int:
    """Count the cores beside this process's own, or else one."""
    from loky import cpu_count

    return max(int(cpu_count()) - 1, 1)


@contextmanager
def helpers_at_once(count: int) -> Iterator[Executor]:
    """Fork helpers where that is safe, since a copy of this process has its imports done."""
    if not _can_fork():
        yield start_helpers(count)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    with ProcessPoolExecutor(count, get_context("fork"), _prepare_copy, (os.getpid(),)) as helpers:
        # The first task forks them. Signals wait until each copy has dropped this process's handlers.
        usual = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        try:
            helpers.submit(os.getpid)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, usual)
        yield helpers


def start_helpers(count: int) -> Executor:
    # Helpers that are only half started would keep this process from ending.
    return uninterrupted(lambda: _started(count))


def _can_fork() -> bool:
    """A copy would wait for ever on a lock that another thread held, and macOS's libraries break in one."""
    # Python's own count would miss the threads of libraries such as Arrow.
    return sys.platform == "linux" and len(list(Path("/proc/self/task").glob("*"))) == 1


def _started(count: int) -> Executor:
    from loky import get_reusable_executor

    # loky's own watchers start with the first task, and take this process's environment.
    unset = {name: value for name, value in _SAFE_PATH.items() if name not in os.environ}
    os.environ.update(unset)
    try:
        helpers: Executor = get_reusable_executor(
            max_workers=count, initializer=_prepare, initargs=(os.getpid(),), env=_SAFE_PATH
        )
        helpers.submit(os.getpid)
    finally:
        for name in unset:
            del os.environ[name]
    return helpers


def _prepare_copy(parent: int) -> None:
    # What the parent has left for the collector, such as a database connection, is not the copy's to close.
    gc.freeze()
    for number in signal.valid_signals():
        if callable(signal.getsignal(number)):
            signal.signal(number, signal.SIG_DFL)
    _prepare(parent)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])


def _prepare(parent: int) -> None:
    spare_the_collector()
    # Ctrl-C reaches every process of a terminal, and the parent is the one to act on it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """A helper whose parent was killed would wait for work for ever."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
