"""Work on a long run of chunks, shared between this process and a helper on each other core."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack
from pathlib import Path
from tempfile import mkdtemp
from typing import TypeVar

from workbench.records.helpers import helpers_at_once, spare_cores
from workbench.records.interrupts import scratch

Chunk = TypeVar("Chunk")
T = TypeVar("T")

_CHUNKS_FOR_EACH_HELPER = 2
_MOST_CHUNKS_WAITING = 6


def on_every_core(function: Callable[[Chunk], list[T]], chunks: Iterable[Chunk]) -> Iterator[list[T]]:
    """Do as `map` does. This process takes a chunk whenever its helpers have enough, even as they start."""
    from loky import wrap_non_picklable_objects

    count = spare_cores()
    to_send = wrap_non_picklable_objects(function, keep_wrapper=False)
    enough = count * _CHUNKS_FOR_EACH_HELPER
    begun: deque[Future[list[T] | Path]] = deque()
    with (
        helpers_at_once(count) as helpers,
        scratch(Path(mkdtemp(prefix="workbench-"))) as folder,
        ExitStack() as at_the_end,
    ):
        # When the work is cut short, a helper may still be writing in the folder.
        at_the_end.callback(wait, begun)
        for number, chunk in enumerate(chunks):
            if sum(not each.done() for each in begun) < enough:
                begun.append(helpers.submit(_into_file, to_send, chunk, folder / str(number)))
            else:
                begun.append(_finished(function(chunk)))
            # Only a few chunks are held, so a pool of any size fits in memory.
            while begun and (begun[0].done() or len(begun) > enough + _MOST_CHUNKS_WAITING):
                yield _taken(begun.popleft().result())
        while begun:
            yield _taken(begun.popleft().result())


def _finished(results: T) -> Future[T]:
    future: Future[T] = Future()
    future.set_result(results)
    return future


def _into_file(function: Callable[[Chunk], list[T]], chunk: Chunk, path: Path) -> Path:
    """Leave the results in a file. A pipe holds little, so the helper would wait for the busy reader."""
    with path.open("wb") as file:
        pickle.dump(function(chunk), file)
    return path


def _taken(results: list[T] | Path) -> list[T]:
    if isinstance(results, list):
        return results
    with results.open("rb") as file:
        loaded: list[T] = pickle.load(file)
    results.unlink()
    return loaded
