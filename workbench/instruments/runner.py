"""Put every item to an instrument, as many times as asked.

pandas takes longer to load than all else, and only the results need it, so it loads during the calls.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from hashlib import sha256
from importlib import import_module
from itertools import count
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, NamedTuple

import anyio
from anyio.from_thread import start_blocking_portal

from workbench.instruments.instrument import Base, Instrument, Shown, ShownWithBase, as_data
from workbench.instruments.journal import Call, journal_for
from workbench.instruments.reply import Reply
from workbench.records.errors import WorkbenchError
from workbench.records.interrupts import uninterrupted
from workbench.records.item import Item, Order
from workbench.records.options import option
from workbench.records.rubric import Rubric
from workbench.records.wording import counted

if TYPE_CHECKING:
    from workbench.instruments.summary import RunSummary

CONCURRENCY = 4
MOST_RUNS = 100
MOST_CONCURRENCY = 256

_SECONDS_TO_FINISH = 20
"""How long the calls in flight get when a run must stop. They are already paid for."""

Progress = Callable[[int, int], None]


class Workload(NamedTuple):
    """What a run is about to do."""

    instrument: str
    items: int
    calls: int
    """In all. The reused and resumed ones are not made again."""
    reused: int | None
    """None if there were no earlier results to reuse."""
    resumed: int

    def __str__(self) -> str:
        kept = [f"{n:,} {how}" for n, how in ((self.reused, "reused"), (self.resumed, "resumed")) if n]
        if self.reused == 0 and not self.resumed:
            kept.append("no earlier answer can be reused")
        to_make = self.calls - (self.reused or 0) - self.resumed
        said = f"{counted(to_make, 'call')} to make to {self.instrument}, on {counted(self.items, 'item')}"
        return f"{said} ({'; '.join(kept)})." if kept else f"{said}."


def run_instrument(
    instrument: Instrument,
    items: Iterable[Item],
    rubric: Rubric,
    *,
    runs: int = 1,
    out: str | Path,
    concurrency: int = CONCURRENCY,
    view: str | None = None,
    bases: Mapping[str, Base] | None = None,
    reuse: Path | None = None,
    announce: Callable[[Workload], None] = lambda workload: None,
    progress: Progress = lambda done, total: None,
) -> "RunSummary":
    """Write a results table to `out`. Only an unfinished run of the same configuration is ever resumed."""
    out = Path(out)
    for keyword, value, most in (("runs", runs, MOST_RUNS), ("concurrency", concurrency, MOST_CONCURRENCY)):
        if not 1 <= value <= most:
            raise WorkbenchError(f"{option(keyword, value)}: give a number from 1 to {most}.")
    blind = {item.id: item.for_instruments() for item in items}
    if not blind or not all(item.panels for item in blind.values()):
        raise WorkbenchError(
            "There is nothing that an instrument may see. Give it items with a pull request."
        )
    if out.suffix != ".csv" or out.is_dir():
        from workbench.tables import check_table_path

        check_table_path(out)
    out.parent.mkdir(parents=True, exist_ok=True)
    orders: Sequence[Order | None] = ("ab", "ba") if rubric.kind == "pairwise" else (None,)
    calls = [Call(item=i, run=run, order=o) for run in range(1, runs + 1) for i in blind for o in orders]
    fingerprint = instrument.fingerprint(rubric)
    base_of = bases or {}
    item_hashes = {name: _item_hash(item, base_of.get(name)) for name, item in blind.items()}

    def shown_in(call: Call) -> Shown:
        panels = {panel.name: panel.content for panel in blind[call.item].shown_in(call.order).panels}
        return ShownWithBase(panels, base_of[call.item]) if call.item in base_of else panels

    reusable: dict[Call, Reply] = {}
    # A run that reuses its own output moves that aside, and its journal then holds what was reused.
    if reuse and (reuse.exists() or reuse.resolve() != out.resolve()):
        from workbench.instruments.reuse import reusable_replies

        own_rubric = instrument.own_rubric(rubric)
        reusable = reusable_replies(
            reuse, calls, own_rubric, fingerprint=fingerprint, item_hashes=item_hashes
        )

    with journal_for(out, _configuration(fingerprint, item_hashes)) as journal:
        for call in reusable.keys() - journal.replies.keys():
            journal.save(call, reusable[call])
        waiting = [call for call in calls if call not in journal.replies]
        resumed = len(calls) - len(waiting) - len(reusable)
        reused = len(reusable) if reuse else None
        announce(Workload(instrument.id, len(blind), len(calls), reused, resumed))
        done = count(len(calls) - len(waiting))
        progress(next(done), len(calls))

        def save(call: Call, reply: Reply) -> None:
            journal.save(call, reply)
            progress(next(done), len(calls))

        try:
            with _calling(instrument, rubric, shown_in, waiting, concurrency, save):
                # NumPy reports an interrupt in its import as a broken installation.
                uninterrupted(lambda: import_module("pandas"))
                from workbench.instruments.results import results_table
                from workbench.instruments.summary import RunSummary
                from workbench.tables import write_table
        except WorkbenchError as error:
            missing = [call for call in calls if call not in journal.replies]
            if len(missing) in (0, len(calls)):
                raise
            raise WorkbenchError(
                f"{error}\nThe run stopped, with {len(calls) - len(missing):,} of {len(calls):,} calls "
                f"saved. The same command makes only the other {len(missing):,}, from {missing[0].item} on."
            ) from None
        replies = {call: journal.replies[call] for call in calls}
        results = results_table(
            replies, rubric, instrument, fingerprint=fingerprint, item_hashes=item_hashes, view=view
        )
        write_table(results, out)
    return RunSummary(
        instrument=instrument.id,
        fingerprint=fingerprint,
        out=out,
        rubric=rubric,
        replies=replies,
        results=results,
        resumed=resumed,
        reused=reused,
        discarded=journal.discarded,
    )


@contextmanager
def _calling(
    instrument: Instrument,
    rubric: Rubric,
    shown_in: Callable[[Call], Shown],
    calls: Sequence[Call],
    concurrency: int,
    save: Callable[[Call, Reply], None],
) -> Iterator[None]:
    """Make the calls. The block runs once they are under way, and is left when all have been made."""
    queue, under_way = iter(calls), Event()

    stops: list[BaseException] = []

    async def lane() -> None:
        async with instrument.session(rubric) as ask:
            while not stops and (call := next(queue, None)):
                save(call, await ask(shown_in(call)))
                under_way.set()
                # A rule never waits, so without this Ctrl-C could not stop it.
                await anyio.lowlevel.checkpoint()

    async def lane_that_stops_the_rest(lanes: anyio.CancelScope) -> None:
        try:
            await lane()
        except* WorkbenchError as stop:
            stops.append(stop)
            lanes.deadline = min(lanes.deadline, anyio.current_time() + _SECONDS_TO_FINISH)

    async def all_lanes() -> None:
        async with anyio.create_task_group() as group:
            for _ in range(min(concurrency, len(calls))):
                group.start_soon(lane_that_stops_the_rest, group.cancel_scope)
        if stops:
            raise stops[0]

    try:
        # A loop in a thread of its own, because a notebook's thread already runs one.
        with start_blocking_portal() as portal:
            finished = portal.start_task_soon(all_lanes)
            finished.add_done_callback(lambda _: under_way.set())
            under_way.wait()
            yield
            finished.result()
    except ExceptionGroup as faults:
        first: BaseException = faults
        while isinstance(first, BaseExceptionGroup):
            first = first.exceptions[0]
        raise first from first.__cause__


def _item_hash(item: Item, base: Base | None) -> str:
    """Hash what the instrument is given of an item."""
    given = as_data({panel.name: panel.content for panel in item.panels})
    if base:
        given = [given, base.commit]
    # The letter keeps a spreadsheet from reading it as a number.
    return f"h{sha256(json.dumps(given).encode()).hexdigest()[:15]}"


def _configuration(fingerprint: str, item_hashes: Mapping[str, str]) -> str:
    return sha256(json.dumps([fingerprint, item_hashes], sort_keys=True).encode()).hexdigest()
