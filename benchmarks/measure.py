"""Timing, peak memory, and the table that every benchmark prints."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from statistics import median
from typing import NamedTuple

WORKBENCH = (sys.executable, "-m", "workbench")


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def seconds(work: Callable[[], object], *, repeats: int = 3) -> float:
    """The median wall time of a call."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def process(*command: object, repeats: int = 1, codes: Sequence[int] = (0,)) -> Cost:
    """The median wall time and the peak memory of a whole process, which must exit with one of `codes`."""
    peaks = []

    def run() -> None:
        child = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in codes:
            raise subprocess.CalledProcessError(child.returncode, child.args)
        peaks.append(usage.ru_maxrss / 1024)

    return Cost(seconds(run, repeats=repeats), max(peaks))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, a row as soon as it is measured."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = (f"{cell:.3g}" if isinstance(cell, float) and cell < 1000 else _whole(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def _whole(cell: object) -> str:
    return f"{cell:,.0f}" if isinstance(cell, int | float) else str(cell)
