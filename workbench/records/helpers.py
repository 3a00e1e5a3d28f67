"""Helper processes, for work that is worth the other cores."""

import os
import threading
import time
from concurrent.futures import Executor

from workbench.records.collector import spare_the_collector
from workbench.records.interrupts import uninterrupted

# Without it, a helper would run any script in the current folder that is named like a module.
_SAFE_PATH = {"PYTHONSAFEPATH": "1"}


def spare_cores() -> int:
    """Count the cores beside this process's own, or else one."""
    from loky import cpu_count

    return max(int(cpu_count()) - 1, 1)


def start_helpers(count: int) -> Executor:
    # Helpers that are only half started would keep this process from ending.
    return uninterrupted(lambda: _started(count))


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


def _prepare(parent: int) -> None:
    spare_the_collector()
    if os.name == "posix":
        threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """A helper whose parent was killed would wait for work for ever."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
