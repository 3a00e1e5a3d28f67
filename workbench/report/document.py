"""What a report says, apart from any format. Every string here is plain text, which each format escapes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import pandas as pd

from workbench.records.item import Item
from workbench.report.cells import Grid, grid

if TYPE_CHECKING:
    from altair import LayerChart

Tone = Literal["pass", "fail", "inconclusive"]


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True, eq=False)
class Exhibit:
    """A table or, given a chart, a figure. Both can be taken away as files."""

    name: str
    """The stem of its files' names."""
    title: str
    data: pd.DataFrame
    """Unrounded. The columns `value`, `low` and `high` are shown as an estimate and its interval."""
    note: str = ""
    chart: "Callable[[], LayerChart] | None" = None
    """Called only by the formats that show pictures."""
    narrow_chart: "Callable[[], LayerChart] | None" = None
    """What a phone shows in its place."""
    in_a_table_too: bool = False
    """Whether a format that has no pictures can leave it out."""
    whole: bool = False
    """Whether the page shows every row. The files always have them all."""
    bars: bool = True
    """Whether the page may draw each interval in its row."""

    @property
    def rows(self) -> int | None:
        """The most that the page shows. A list of items is only a taste of its file."""
        return None if self.whole else 12 if "item" in self.data else 60

    @cached_property
    def grid(self) -> Grid:
        return grid(self.data)


@dataclass(frozen=True)
class Gallery:
    """Small figures that stand side by side where there is room."""

    exhibits: tuple[Exhibit, ...]


@dataclass(frozen=True, eq=False)
class Case:
    """One item: who said what, and what they saw."""

    title: str
    subtitle: str
    answers: Grid
    remarks: tuple[tuple[str, str], ...]
    """Who wrote each, and what."""
    item: Item | None


Block = Paragraph | Exhibit | Gallery | Case


@dataclass(frozen=True)
class Section:
    title: str
    blocks: tuple[Block, ...]


@dataclass(frozen=True)
class Summary:
    """The first screen."""

    tone: Tone
    status: str
    subject: str
    why: str
    provenance: str | None
    """A few words of warning where the labels are not people's own, or were made elsewhere."""
    flags: tuple[str, ...]
    next_step: str
    caveats: tuple[str, ...]


@dataclass(frozen=True)
class Document:
    kind: str
    title: str
    summary: Summary
    sections: tuple[Section, ...]

    def exhibits(self) -> Iterator[Exhibit]:
        for section in self.sections:
            for block in section.blocks:
                if isinstance(block, Gallery):
                    yield from block.exhibits
                elif isinstance(block, Exhibit):
                    yield block


def sections(contents: Mapping[str, Iterable[Block]]) -> tuple[Section, ...]:
    """The sections, by title, that have something to say."""
    written = (Section(title, tuple(blocks)) for title, blocks in contents.items())
    return tuple(section for section in written if section.blocks)
