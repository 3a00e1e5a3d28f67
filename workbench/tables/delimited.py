"""CSV and TSV files, with whichever separator they were saved."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from workbench.records.batches import batched
from workbench.records.errors import WorkbenchError
from workbench.tables.formulas import unguard_formulas
from workbench.tables.grid import HEAD_ROWS, find_header, header_rows, name_columns, named_in
from workbench.tables.table import Table
from workbench.tables.text import MAX_BYTES

SEPARATORS = ",;\t|"

_BATCH_ROWS = 20_000


def read_delimited(path: Path, data: bytes, expected: Collection[str]) -> Table:
    """Read the table in `data`, which is UTF-8."""
    csv.field_size_limit(MAX_BYTES)
    heads = {separator: list(islice(_rows(data, separator), HEAD_ROWS)) for separator in SEPARATORS}
    named = "\t" if path.suffix.lower() == ".tsv" else None
    separator = max(SEPARATORS, key=lambda it: _fit(heads[it], expected, as_named=it == named))
    above = find_header(heads[separator], expected)
    header = heads[separator][above]
    columns = _regular_columns(data, separator, len(header))
    if columns is None:
        columns = _irregular_columns(path, data, separator, above, len(header))
    else:
        columns = [column[above + 1 :] for column in columns]
    if b"'" in data:
        columns = [unguard_formulas(column) for column in columns]
    cells, repeated = name_columns(header, columns)
    rows = np.arange(len(columns[0]), dtype=np.int32) + above + 2
    return Table(str(path), cells, rows, path, repeated=repeated, **header_rows(heads[separator], above))


def _rows(data: bytes, separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")
    spaced = _space_before_quote(data, separator)
    return (
        row or [""] for row in csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=strict)
    )


def _space_before_quote(data: bytes, separator: str) -> bool:
    """People type a space after the comma, and a quoted cell may follow it."""
    return b'"' in data and f'{separator} "'.encode() in data


def _fit(head: list[list[str]], expected: Collection[str], *, as_named: bool) -> tuple[int, ...]:
    """How well a separator fits the first rows: by the columns named, the suffix, and the rows' widths."""
    above = find_header(head, expected)
    header, *body = head[above:]
    alike = sum(len(row) == len(header) for row in body)
    return named_in(header, expected), len(header) > 1, as_named, alike, -above


def _regular_columns(data: bytes, separator: str, width: int) -> list[pa.ChunkedArray] | None:
    """Every row, by Arrow's much quicker parser, if each is one line and has `width` cells."""
    if _space_before_quote(data, separator):
        return None
    names = [str(number) for number in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
            ),
        )
    except pa.ArrowInvalid:
        return None
    return list(table.columns) if len(table) == data.count(b"\n") + (not data.endswith(b"\n")) else None


def _irregular_columns(
    path: Path, data: bytes, separator: str, above: int, width: int
) -> list[pa.ChunkedArray]:
    """The rows below the header, where some are short or span lines."""
    rows = islice(enumerate(_rows(data, separator), start=1), above + 1, None)
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    padding = [""] * width
    for batch in batched(rows, _BATCH_ROWS):
        for number, row in batch:
            if len(row) > width and (extra := "".join(row[width:]).strip()):
                raise WorkbenchError(
                    f'{path}, row {number}: "{extra[:40]}" lies beyond the header\'s {width} columns. '
                    f'Put quotes around any cell that holds "{separator}".'
                )
        batch_columns = zip(*(row + padding for _, row in batch), strict=False)
        for chunk, cells in zip(chunks, batch_columns, strict=False):
            chunk.append(pa.array([cell or None for cell in cells], pa.string()))
    columns = [pa.chunked_array(chunk, pa.string()) for chunk in chunks]
    rows_read = above + 1 + len(columns[0])
    if rows_read < _count_lines(data):
        _check_quotes(path, data, separator)
    return columns


def _count_lines(data: bytes) -> int:
    line_ends = len(re.findall(rb"\r\n?|\n", data))
    return line_ends if data.endswith((b"\n", b"\r")) else line_ends + 1


def _check_quotes(path: Path, data: bytes, separator: str) -> None:
    """Refuse a stray quote, which would silently merge every row up to the next quote into one cell."""
    good = 0
    try:
        for _ in _rows(data, separator, strict=True):
            good += 1
    except csv.Error:
        raise WorkbenchError(
            f"{path}, row {good + 1}: a cell opens with a quote that does not close it. "
            'Remove the quote, or quote the whole cell and write each quote inside it as "".'
        ) from None
