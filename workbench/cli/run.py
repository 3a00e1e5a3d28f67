"""`workbench run`."""

from __future__ import annotations

import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from workbench.cli.options import AsJson
from workbench.cli.output import Output, progress, shell, step
from workbench.cli.signals import interrupt

if TYPE_CHECKING:
    from workbench.instruments.summary import RunSummary


def run(
    instrument: str,
    target: Path,
    /,
    *,
    out: Path = Path("results.csv"),
    runs: int = 1,
    concurrency: int = 4,
    part: Literal["all", "development"] = "all",
    limit: int | None = None,
    item: Annotated[tuple[str, ...], Parameter(consume_multiple=False, show_default=False)] = (),
    reuse: Path | None = None,
    clone: Annotated[tuple[Path, ...], Parameter(consume_multiple=False, show_default=False)] = (),
    as_json: AsJson = False,
) -> None:
    """Run an instrument over a reference set or a study's pool.

    An interrupted run resumes when you give the same command again. A finished one is made afresh.

    Parameters
    ----------
    instrument
        An instrument's TOML file, or veereview-rule.
    target
        The folder of a reference set or of a study.
    out
        The results table to write.
    runs
        How many times to label each item. Stability needs two or more.
    concurrency
        How many items to label at once.
    part
        With development, label only the set's development part.
    limit
        Label only this many items. They are the same on every run, and a larger limit adds to them.
    item
        Label only the item with this id. Repeat it for several.
    reuse
        Earlier results, whose answers are kept where the fingerprint, the item and the run are unchanged.
    clone
        For an instrument with checkout = true: a local clone, or a folder of clones. Repeat it for several.
    """
    from workbench.study import targets

    output = Output(as_json)
    # A cancelled CI job should end the instrument's processes too, as Ctrl-C does.
    usual = signal.signal(signal.SIGTERM, interrupt)
    try:
        with progress("Running") as show:
            summary = targets.run(
                instrument,
                target,
                out=out,
                runs=runs,
                concurrency=concurrency,
                part=part,
                limit=limit,
                item=item,
                reuse=reuse,
                clone=clone,
                announce=output.say,
                progress=show,
            )
    except KeyboardInterrupt:
        output.say("Interrupted. The answers so far are saved, and the same command resumes from them.")
        raise
    finally:
        signal.signal(signal.SIGTERM, usual)
    output.show(summary.document())
    if as_json:
        output.print_json(summary.to_dict())
    whole = part == "all" and limit is None and not item
    output.next_step(_next_step(summary, target, whole=whole))


def _next_step(summary: RunSummary, target: Path, *, whole: bool) -> str:
    from workbench.reference.log import development_items
    from workbench.reference.seal import open_manifest
    from workbench.study.targets import is_reference_set

    sealed = is_reference_set(target)
    if not any(any(counts.values()) for counts in summary.labels.values()):
        return "mend the failures above, and run this again. Gating these results would waste an attempt."
    if not whole and sealed and not development_items(target):
        opening = shell("workbench", "explore", target, "--open", "0.3")
        return f"to see where it is wrong, open a part of the set for good, and then run on that: {opening}"
    if not whole:
        return shell("workbench", "explore", target if sealed else "REFERENCE", summary.out)
    if (
        sealed
        and summary.runs == 1
        and any(each.needs_reruns for each in open_manifest(target).protocol.criteria)
    ):
        return "run this again with --runs 3. The criteria need reruns, so one run cannot pass the gate."
    if sealed:
        return shell("workbench", "gate", target, summary.out)
    if summary.rubric.kind == "pairwise":
        return step("wins", target, summary.out)
    if summary.rubric.kind == "classify":
        compare = step("compare", target, summary.out)
        return f"{compare}, with --by FACT unless the protocol has an analysis"
    return shell("workbench", "gate", "REFERENCE", summary.out)
