"""A table's rows as objects, so that they are read as JSON's are."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from workbench.records.encodings import encoding_of, refuse_damaged_utf8
from workbench.tables import Table, read_table
from workbench.tables.formats import PARQUET, WORKBOOKS


def read_source_table(path: Path, expected: Collection[str]) -> Table:
    """Read a table that may hold pull requests' own text."""
    table = read_table(path, expected=expected)
    if path.suffix.lower() not in (*WORKBOOKS, *PARQUET):
        refuse_damaged_utf8(path, encoding_of(path.read_bytes()))
    return table


def table_rows(table: Table, known: Sequence[str] = ()) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each row's place and filled cells. The `known` columns get that spelling, whatever the header."""
    spelling = {table.find(name): name for name in known}
    names = [spelling.get(name, name) for name in table.frame.columns]
    for number, *cells in table.frame.itertuples(name=None):
        row = zip(names, cells, strict=True)
        yield table.place(number), {name: cell.strip() for name, cell in row if isinstance(cell, str)}
