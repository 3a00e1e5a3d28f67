"""A preregistered threshold on one metric."""

from typing import Literal, Self

from pydantic import Field, model_validator

from workbench.records.base import Record
from workbench.records.rubric import REQUEST_CHANGES, Rubric

Metric = Literal[
    "rater_agreement",
    "rater_kappa",
    "rater_alpha",
    "agreement",
    "kappa",
    "recall",
    "precision",
    "false_positive_rate",
    "stability",
    "identical_runs",
    "alt_test",
    "position_consistency",
    "recall_at_k",
    "seconds",
    "cost",
]

_NEEDS = {
    "recall": "label",
    "precision": "label",
    "false_positive_rate": "label",
    "alt_test": "epsilon",
    "recall_at_k": "k",
    "seconds": "cap",
    "cost": "cap",
}
_LOWER_IS_BETTER = ("false_positive_rate", "seconds", "cost")


class Criterion(Record):
    metric: Metric
    at_least: float | None = None
    at_most: float | None = None
    questions: tuple[str, ...] | None = Field(default=None, min_length=1)
    """Each is judged separately. None means all of them."""
    on: Literal["interval", "estimate"] = "interval"
    label: str | None = None
    epsilon: float | None = Field(default=None, ge=0, le=1)
    k: int | None = Field(default=None, ge=1)
    cap: float | None = Field(default=None, gt=0)
    """The most that one item can take or cost, which bounds the interval."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if (self.at_least is None) == (self.at_most is None):
            raise ValueError(f"give {self.metric} either at_least or at_most.")
        better, bound = ("lower", "at_most") if self.metric in _LOWER_IS_BETTER else ("higher", "at_least")
        if getattr(self, bound) is None:
            raise ValueError(f"a {better} {self.metric} is better, so give it {bound}.")
        needed = _NEEDS.get(self.metric)
        for key in dict.fromkeys(_NEEDS.values()):
            if key == needed and getattr(self, key) is None:
                raise ValueError(f"{self.metric} needs `{key}`.")
            if key != needed and getattr(self, key) is not None:
                takers = ", ".join(metric for metric in _NEEDS if _NEEDS[metric] == key)
                raise ValueError(f"{self.metric} takes no `{key}`. That is for {takers}.")
        if needed != "cap" and not -1 <= self.threshold <= 1:
            raise ValueError(f"{self.metric} cannot reach {self.threshold:g}. Write 80% as 0.80.")
        return self

    @property
    def threshold(self) -> float:
        return next(bound for bound in (self.at_least, self.at_most) if bound is not None)

    def covers(self, question: str) -> bool:
        return self.questions is None or question in self.questions

    def met_by(self, value: float) -> bool:
        return value >= self.threshold if self.at_most is None else value <= self.threshold


DEFAULT_CRITERIA = (
    Criterion(metric="rater_alpha", at_least=0.60),
    Criterion(metric="agreement", at_least=0.80),
    Criterion(metric="kappa", at_least=0.60),
    Criterion(metric="stability", at_least=0.85),
)


def default_criteria(rubric: Rubric) -> tuple[Criterion, ...]:
    """Where a study of this kind starts."""
    if rubric.kind == "pairwise":
        criteria = (*DEFAULT_CRITERIA, Criterion(metric="position_consistency", at_least=0.80))
        return tuple(criterion.but(questions=("preference",)) for criterion in criteria)
    if rubric.kind == "findings":
        return (
            Criterion(metric="recall", label=REQUEST_CHANGES, at_least=0.10),
            Criterion(metric="false_positive_rate", label=REQUEST_CHANGES, at_most=0.20),
            Criterion(metric="seconds", at_most=300, cap=1200),
        )
    return DEFAULT_CRITERIA
