"""A comparison of cohorts, headed by the instrument's calibration."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from workbench import charts
from workbench.calibration.cohorts import Comparison
from workbench.calibration.cohorts.gaps import FEWEST_IN_A_STRATUM
from workbench.calibration.cohorts.selection import WINDOW_DAYS
from workbench.report.document import Block, Document, Exhibit, Paragraph, Summary, sections
from workbench.report.sections import verdict


def comparison_report(comparison: Comparison) -> Document:
    calibration = comparison.calibration
    summary = Summary(
        tone="pass"
        if comparison.validated
        else "fail"
        if calibration and calibration.verdict == "fail"
        else "inconclusive",
        status=comparison.status,
        subject=comparison.subject,
        why=comparison.why,
        provenance=verdict.provenance(calibration.reference.manifest) if calibration else None,
        flags=comparison.warnings,
        next_step=comparison.next_step,
        caveats=comparison.caveats,
    )
    contents = {
        "Gaps": _gaps(comparison),
        "Odds ratios": _odds_ratios(comparison),
        "Rates": _rates(comparison),
        "Which PRs were compared": _selection(comparison),
        "Calibration": [
            Paragraph(" ".join([calibration.why, *calibration.caveats])),
            *verdict.criteria(calibration),
        ]
        if calibration
        else [],
    }
    title = f"{', '.join(comparison.gaps.cohort.unique())} against {comparison.against}, by {comparison.by}"
    return Document("Cohort comparison", title, summary, sections(contents))


def _gaps(comparison: Comparison) -> Iterator[Block]:
    sentences = [
        f"A gap is a cohort's rate of a label minus the rate of {comparison.baseline}, among the PRs to "
        "which the question applies. A raw gap takes the instrument at its word."
    ]
    if comparison.standardised:
        sentences.append(
            f"A standardised gap gives both cohorts their joint mix of {', '.join(comparison.standardised)}, "
            f"over the combinations that hold at least {FEWEST_IN_A_STRATUM} PRs of each."
        )
    if comparison.calibration:
        sentences.append(
            "A corrected gap takes out the errors that the instrument made on each cohort's reference PRs, "
            "by prediction-powered inference. It is not standardised, and its n counts those PRs."
        )
    yield Paragraph(" ".join(sentences))
    for question, gaps in comparison.gaps.groupby("question", sort=False):
        if gaps.value.count():
            yield Exhibit(
                f"gaps-{question}",
                f"Gaps on {question}",
                gaps,
                chart=partial(comparison.gap_chart, gaps),
                narrow_chart=partial(comparison.gap_chart, gaps, narrow=True),
                in_a_table_too=True,
            )
    yield Exhibit("gaps", "Every gap", comparison.gaps, whole=True)


def _odds_ratios(comparison: Comparison) -> Iterator[Block]:
    if comparison.cluster is None:
        yield Paragraph("No mixed-effects model was fitted, since the PRs do not fall into several clusters.")
        return
    weighted = comparison.items.weight.nunique() > 1
    note = (
        f"Logistic regression of the instrument's raw labels on the cohort, with a random intercept for each "
        f"{comparison.cluster}{', and without the sampling weights' * weighted}. The p-values are adjusted "
        "by Benjamini and Hochberg's method across the whole table."
    )
    yield Exhibit(
        "odds-ratios",
        f"Odds of each label, over those of {comparison.baseline}",
        comparison.odds_ratios,
        note,
        bars=False,
    )


def _rates(comparison: Comparison) -> Iterator[Block]:
    rates = comparison.rates
    overall = rates.size_band == "all"
    yield Exhibit("rates", "Each label's rate among applicable PRs", rates[overall].drop(columns="size_band"))
    if not overall.all():
        yield Exhibit("rates-by-size", "The raw rates by size band", rates[~overall].drop(columns="method"))
    note = "Raw rates count only the applicable PRs, and the instrument decides which those are."
    yield Exhibit("answers", "What became of every PR", comparison.answers, note)


def _selection(comparison: Comparison) -> Iterator[Block]:
    steps = pd.DataFrame(list(comparison.flow.items()), columns=["step", "count"])
    yield Exhibit("flow", "The PRs left at each step", steps, chart=partial(charts.count_chart, steps))
    if (pairs := comparison.pairs) is not None:
        note = f"A partner is the nearest within {WINDOW_DAYS} days, in the same repository and size band."
        yield Exhibit("matching", "What matching found", pairs.outcome.value_counts().reset_index(), note)
        yield Exhibit("pairs", "Each PR's partner", pairs)
    if len(comparison.balance):
        note = f"The baseline is {comparison.baseline}. A difference within ±0.1 is usually taken as balance."
        yield Exhibit("balance", "How alike the cohorts are", comparison.balance, note)
