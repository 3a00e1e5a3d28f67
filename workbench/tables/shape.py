"""Which column holds what, in files that are not in the long form."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Shape:
    """Each field is the flag of its name. A column may be given as alternatives, such as `ID|pr_id`."""

    item: str | None = None
    question: str | None = None
    rater: str | None = None
    run: str | None = None
    label: str | Sequence[str] = ()
    """`COLUMN` or `QUESTION=COLUMN`, once for each question."""
    raters: str | Sequence[str] = ()
    """A column for each rater, as a list or with commas between."""
    blank: str | Sequence[str] = ()
    """`LABEL` or `QUESTION=LABEL`: what an empty cell means, when it is an answer."""
    missing: str | Sequence[str] = ()
    """Markers that mean no answer, as an empty cell does."""
    sheet: str | Sequence[str] = ()
    """The sheets to read. By default, all that have the columns."""
    rater_from: str | None = None
    """A regular expression that finds the rater in a file's or sheet's name: its groups, or all of it."""
    run_from: str | None = None
    instrument_from: str | None = None
    cluster: str | None = None
    weight: str | None = None
    """The column of sampling weights."""

    @property
    def label_columns(self) -> list[tuple[str | None, str]]:
        """Each label column, after the question that it was said to answer."""
        return [_assignment(text) for text in several(self.label)]

    @property
    def rater_columns(self) -> list[str]:
        names = self.raters.split(",") if isinstance(self.raters, str) else self.raters
        return [name.strip() for name in names if name.strip()]

    @property
    def blanks(self) -> list[tuple[str | None, str]]:
        return [_assignment(text) for text in several(self.blank)]

    @property
    def columns(self) -> list[str]:
        """The columns by which a header can be known."""
        named = (self.item or "item", self.question or "question", self.rater or "rater", self.run or "run")
        return [*named, "label", *(column for _, column in self.label_columns), *self.rater_columns]


def several(value: str | Sequence[str] | None) -> Sequence[str]:
    return (value,) if isinstance(value, str) else value or ()


def _assignment(text: str) -> tuple[str | None, str]:
    name, _, value = text.partition("=")
    return (name.strip(), value.strip()) if name.strip() and value.strip() else (None, text)


LONG_FORM = Shape()
