"""Which kind of source a name means."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.records.errors import WorkbenchError
from workbench.sources.options import Problem, SourceOptions

if TYPE_CHECKING:
    from workbench.records.pull_request import Entry


def read_source(source: str, options: SourceOptions | None = None) -> Iterator[Entry | Problem]:
    """Stream a source's entries, with a `Problem` for each that is bad. An unusable source raises."""
    from workbench.sources.json_files import read_json

    if not Path(source).is_file():
        raise WorkbenchError(f"{source}: no such file.")
    yield from read_json(Path(source))
