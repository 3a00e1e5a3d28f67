"""`workbench run`."""

from __future__ import annotations

import signal
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.cli.options import AsJson
from workbench.cli.output import Output, progress, shell, step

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
        How many times to put each item. Stability needs two or more.
    concurrency
        How many items to put at once.
    """
    from workbench.study import targets

    output = Output(as_json)
    # A cancelled CI job should end the instrument's processes too, as Ctrl-C does.
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with progress("Running") as show:
            summary = targets.run(
                instrument, target, out=out, runs=runs, concurrency=concurrency, progress=show
            )
    except KeyboardInterrupt:
        output.say("Interrupted. The answers so far are saved, and the same command resumes from them.")
        raise
    finally:
        signal.signal(signal.SIGTERM, usual)
    _headline(summary, output)
    _answers(summary, output)
    _failures(summary, output)
    output.document(summary.to_dict())
    output.next_step(_next_step(summary, target, sealed=targets.is_reference_set(target)))


def _next_step(summary: RunSummary, target: Path, *, sealed: bool) -> str:
    if not any(any(counts.values()) for counts in summary.labels.values()):
        return "mend the failures above, and run this again. Gating these results would waste an attempt."
    if sealed:
        return shell("workbench", "gate", target, summary.out)
    if summary.rubric.kind == "pairwise":
        return step("wins", target, summary.out)
    return shell("workbench", "gate", "REFERENCE", summary.out)


def _headline(summary: RunSummary, output: Output) -> None:
    tally = summary.tally
    orders = " in both orders" if summary.rubric.kind == "pairwise" else ""
    output.say(
        f"{summary.instrument} answered {tally.calls - tally.failed:,} of {tally.calls:,} calls in full "
        f"(items: {summary.items:,}{orders}; runs: {summary.runs}). Wrote {summary.out}.",
        style="bold yellow" if tally.failed else "bold green",
    )
    cost = f" Cost {tally.cost:,.4f} in all." if tally.cost else ""
    output.say(f"Fingerprint {summary.fingerprint}. Median {tally.median_seconds:.3g} s a call.{cost}")
    if summary.resumed:
        output.say(f"Resumed: {summary.resumed:,} of the calls were made before the run was interrupted.")
    if summary.discarded:
        output.say("Started afresh: the interrupted run had another instrument, rubric or set of items.")
    if summary.not_taken_on:
        output.say(
            f"It does not take on {', '.join(summary.not_taken_on)}. A gate that tests those fails it."
        )


def _answers(summary: RunSummary, output: Output) -> None:
    rows = []
    for question, counts in summary.labels.items():
        row = [
            question,
            ", ".join(f"{label}: {count:,}" for label, count in counts.items() if count) or "none",
        ]
        share = summary.judge_agreement.get(question)
        rows.append([*row, "" if share is None else f"{share:.0%} of pairs"])
    output.say()
    output.table(["question", "labels given", "judges agree" if summary.judges else ""], rows)


def _failures(summary: RunSummary, output: Output) -> None:
    if summary.judges:
        output.say()
        output.table(
            ["judge", "calls", "failed", "of which format"],
            ([judge, t.calls, t.failed, t.format_failures] for judge, t in summary.judges.items()),
        )
    rows = [
        [name, status, count, _shortened(tally.examples[status])]
        for name, tally in ({summary.instrument: summary.tally} | summary.judges).items()
        for status, count in tally.failures.items()
    ]
    if rows:
        output.say()
        output.table(["of", "failure", "calls", "for example"], rows)
        output.say("Failures are in the results with no label, and count against the instrument.")


def _shortened(reason: str) -> str:
    """Both ends, since a traceback names its cause last."""
    return reason if len(reason) <= 140 else f"{reason[:55]} … {reason[-80:]}"
