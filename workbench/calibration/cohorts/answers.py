"""One label for each pull request and question, and the labels whose rates are wanted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from workbench.records.errors import WorkbenchError, suggest
from workbench.records.rubric import Rubric
from workbench.records.spelling import label_key
from workbench.stats.terms import Floats

MOST_LABELS = 30
_NOT_APPLICABLE = ("not-applicable", "n/a")


@dataclass(frozen=True, eq=False)
class Answers:
    """To one question."""

    question: str
    given: pd.Series
    """By item, for those with a valid answer."""
    outcomes: tuple[str, ...]
    not_applicable: str | None

    def flags(self, labels: pd.Series, outcome: str) -> Floats:
        """For each of the labels: whether it is the outcome, and whether it says that the question applies."""
        return np.column_stack([labels == outcome, labels.notna() & (labels != self.not_applicable)]).astype(
            float
        )


def read_answers(
    results: pd.DataFrame, rubric: Rubric | None, outcomes: Sequence[str], not_applicable: str | None
) -> list[Answers]:
    """Where runs differ, the commonest answer counts, and a tie goes to the earliest run."""
    for own_vote in ("judge", "rank"):
        if own_vote in results and results[own_vote].isna().any():
            results = results[results[own_vote].isna()]
    valid = results[results.valid].sort_values(["run", "label"]).astype(dict.fromkeys(["item", "label"], str))
    found, seen = [], set()
    asked = set(results.question.unique())
    for question in [name for name in rubric.question_ids if name in asked] if rubric else sorted(asked):
        votes = valid[valid.question == question].groupby(["item", "label"], sort=False).size()
        chosen = votes.sort_values(ascending=False, kind="stable").reset_index().drop_duplicates("item")
        labels = list(rubric.question(question).labels) if rubric else sorted(votes.index.unique("label"))
        seen.update(labels)
        declared = rubric.question(question).not_applicable if rubric else None
        names = [not_applicable] if not_applicable else [declared] if declared else _NOT_APPLICABLE
        excluded = next(iter(_among(labels, names)), None)
        wanted = [label for label in (_among(labels, outcomes) if outcomes else labels) if label != excluded]
        if len(wanted) > MOST_LABELS:
            raise WorkbenchError(
                f"{question} has {len(wanted):,} labels, and at most {MOST_LABELS} can be compared at once. "
                "Name the ones that matter with --outcome."
            )
        if wanted:
            found.append(Answers(question, chosen.set_index("item").label, tuple(wanted), excluded))
    for flag, names in {
        "--outcome": outcomes,
        "--not-applicable": [not_applicable] if not_applicable else [],
    }.items():
        for name in names:
            if not _among(sorted(seen), [name]):
                raise WorkbenchError(
                    f'{flag}: no question has the label "{name}". {suggest(name, sorted(seen))}'
                )
    if not found:
        raise WorkbenchError(
            "there is no label to compare: every one is missing, or says that it does not apply."
        )
    return found


def _among(labels: Sequence[str], names: Sequence[str]) -> list[str]:
    keys = set(map(label_key, names))
    return [label for label in labels if label_key(label) in keys]
