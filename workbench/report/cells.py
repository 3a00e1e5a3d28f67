"""A frame as the text that a table shows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import pandas as pd
from pandas.api.types import infer_dtype

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Grid:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[bool]
    """Whether each column is aligned on the right."""

    @property
    def grouped_by(self) -> int | None:
        """A column whose values come in unbroken runs, so that each can be a heading instead."""
        for name in ("question", "metric"):
            if name in self.header:
                cells = [row[self.header.index(name)] for row in self.rows]
                if len(list(groupby(cells))) == len(set(cells)) <= len(cells) / 2:
                    return self.header.index(name)
        return None


def grid(frame: pd.DataFrame) -> Grid:
    columns = {str(name): _column(str(name), frame[name]) for name in frame}
    if {"value", "low", "high"} <= columns.keys():
        ends = zip(columns["low"][0], columns.pop("high")[0], strict=True)
        columns["low"] = [f"{low} to {high}" if low else "" for low, high in ends], True
        names = {"value": "estimate", "low": "interval"}
        columns = {names.get(name, name): column for name, column in columns.items()}
    shown = {name: column for name, column in columns.items() if any(column[0])}
    return Grid(
        header=[one_line(name) for name in shown],
        rows=list(zip(*(cells for cells, _ in shown.values()), strict=True)),
        numeric=[numeric for _, numeric in shown.values()],
    )


def printable(text: str) -> str:
    """Without the characters that XML forbids, or that would reorder the text around them."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _column(name: str, values: pd.Series) -> tuple[list[str], bool]:
    kind = infer_dtype(values)
    numeric = kind in ("integer", "floating", "mixed-integer-float")

    def text(value: float) -> str:
        if kind == "boolean":
            return "yes" if value else "no"
        if not numeric:
            return one_line(str(value))
        if name in ("p", "adjusted_p"):
            return "< 0.001" if value < 0.001 else f"{value:.3f}"
        places = 0 if kind == "integer" or abs(value) >= 1000 else 1 if "seconds" in name else 3
        return f"{value:z,.{places}f}".replace("-", "−")

    present = values.notna().tolist()
    return [
        text(value) if known else "" for value, known in zip(values.tolist(), present, strict=True)
    ], numeric
