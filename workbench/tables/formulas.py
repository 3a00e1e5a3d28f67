"""Keeping text that looks like a formula as text, in files that a spreadsheet may open.

Such a cell is written behind an apostrophe, and read without it. One that already starts with apostrophes
gets one more, so that reading undoes writing exactly.
"""

import pyarrow as pa
import pyarrow.compute as pc

_FORMULA = r"'*[=+\-@\t\r]"
_NUMBER = r"^[+-]?\d+(\.\d+)?([eE][+-]?\d+)?$"


def guard_formulas(cells: pa.Array) -> pa.Array:
    guarded = pc.replace_substring_regex(cells, f"^({_FORMULA})", r"'\1", max_replacements=1)
    return pc.if_else(pc.match_substring_regex(cells, _NUMBER), cells, guarded)


def unguard_formulas(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if not pc.any(pc.starts_with(cells, "'")).as_py():
        return cells
    return pc.if_else(
        pc.match_substring_regex(cells, f"^'{_FORMULA}"), pc.utf8_slice_codeunits(cells, 1), cells
    )
