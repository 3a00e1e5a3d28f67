"""`workbench audit`."""

from typing import TYPE_CHECKING

from workbench.cli.options import HERE, AsJson, StudyFolder
from workbench.cli.output import Output, step

if TYPE_CHECKING:
    from workbench.blinding.audit import Audit
    from workbench.blinding.probe import Leak
    from workbench.stats.estimate import Estimate


def audit(*, folder: StudyFolder = HERE, as_json: AsJson = False) -> None:
    """List what still gives away a PR's outcome or author, and measure what a classifier can tell."""
    from workbench import Study

    result = Study.open(folder).audit()
    output = Output(as_json)
    possible = len(result.suspects) - result.certain
    output.say(
        f"{result.items:,} blind views hold {result.certain:,} known and {possible:,} possible tells.",
        style="bold red" if result.certain else "bold green",
    )
    _leaks(result, output)
    _suspects(result, output)
    output.document(result.to_dict())
    correct = step("correct", folder, "ITEM", "--remove", "TEXT")
    if result.certain:
        output.next_step(f"the freeze refuses known tells, so remove each: {correct}")
    else:
        output.next_step(f"{step('freeze', folder)}. To mend a view first: {correct}")


def _leaks(result: "Audit", output: Output) -> None:
    measured = [leak for leak in result.leaks if not leak.after.auc.undefined]
    if measured:
        held_out = (
            "repositories" if result.by_repository else "PRs (the pool has too few repositories to hold out)"
        )
        output.say(f"\nAUC of a classifier on unseen {held_out}, with its 95% interval. 0.50 is chance.\n")
        output.table(
            ("hidden fact", "before blinding", "after", "words that still carry it"),
            (
                (leak.fact, _auc(leak.before.auc), _auc(leak.after.auc), _words(leak.after))
                for leak in measured
            ),
        )
    for leak in result.leaks:
        if leak.after.auc.undefined:
            output.say(f"Not measured: {leak.fact}: {leak.after.auc.reason}.", style="dim")


def _suspects(result: "Audit", output: Output) -> None:
    previous = None
    for item, suspect in result.suspects:
        if item != previous:
            output.say(f"\n{item}", style="bold")
        previous = item
        sign = "✗" if suspect.certain else "?"
        output.say(f"  {sign} {suspect.kind}, in {suspect.place}: {suspect.passage}")


def _auc(auc: "Estimate") -> str:
    return "none" if auc.undefined else f"{auc.value:.2f} ({auc.low:.2f} to {auc.high:.2f})"


def _words(leak: "Leak") -> str:
    """Words mean nothing where the classifier does no better than chance."""
    return ", ".join(leak.words_for[:6]) if leak.auc.low > 0.5 else "no better than chance"
