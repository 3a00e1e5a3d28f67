"""The rows of a large table that belong to some pull requests, without holding the others."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from workbench.records.errors import WorkbenchError
from workbench.sources.table_rows import read_source_table

Row = dict[str, Any]

_BATCH_ROWS = 1024


def rows_for(path: Path | None, key: str, wanted: Collection[str], columns: Sequence[str]) -> Iterator[Row]:
    """Read the rows whose `key` is wanted, with the key as text. A table or another column may be absent."""
    if path is None or not wanted:
        return
    keys = pa.array(list(wanted), pa.string())
    try:
        for batch in _batches(path, key, keys, [key, *columns]):
            keyed = batch.set_column(batch.schema.get_field_index(key), key, _as_text(batch[key]))
            yield from keyed.filter(pc.is_in(keyed[key], keys)).to_pylist()
    except (pa.ArrowException, OSError) as error:
        raise WorkbenchError(f"{path}: not a readable table. {error}") from None


def key_text(value: object) -> str:
    """Return an id as text. pandas saves a column of ids as floats once one of them is missing."""
    return str(value).strip().removesuffix(".0")


def _batches(path: Path, key: str, keys: pa.Array, columns: list[str]) -> Iterator[pa.RecordBatch]:
    if path.suffix.lower() != ".parquet":
        table = read_source_table(path, expected=columns)
        table.require(key)
        found = {own: name for name in columns if (own := table.find(name))}
        frame = table.frame[list(found)].rename(columns=found)
        # White space at either end of a patch is a part of it.
        for name in frame.columns.drop("patch", errors="ignore"):
            frame[name] = frame[name].str.strip()
        yield from pa.Table.from_pandas(frame, preserve_index=False).to_batches(_BATCH_ROWS)
        return
    file = pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False)
    if key not in file.schema_arrow.names:
        raise WorkbenchError(f'{path}: no column "{key}". Is this an AIDev table?')
    for group in range(file.num_row_groups):
        if pc.any(pc.is_in(_as_text(file.read_row_group(group, [key])[key]), keys)).as_py():
            present = [name for name in columns if name in file.schema_arrow.names]
            yield from file.iter_batches(_BATCH_ROWS, [group], present)


def _as_text(ids: pa.Array) -> pa.Array:
    whole = ids.cast(pa.int64(), safe=False) if pa.types.is_floating(ids.type) else ids
    return pc.replace_substring_regex(whole.cast(pa.string()), r"^\s+|(\.0)?\s*$", "")
