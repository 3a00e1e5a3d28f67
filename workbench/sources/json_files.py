"""JSON and JSON Lines files, whatever the shape of the objects in them."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from pydantic_core import from_json

from workbench.records.batches import batched
from workbench.records.encodings import encoding_of, refuse_damaged_utf8
from workbench.records.errors import WorkbenchError
from workbench.records.json_text import InvalidJson, json_values, storable
from workbench.records.pull_request import Entry
from workbench.sources.entries import parse_entry
from workbench.sources.options import Problem, attempt

MAX_CHARACTERS = 200_000_000
"""For one line, or for a file that is not JSON Lines and so is read whole."""

_BATCH = 25
_SAMPLE_BYTES = 2**24
"""The encoding is told from this much, so that JSON Lines need not fit in memory."""


def read_json(path: Path) -> Iterator[Entry | Problem]:
    # A step is quicker when it is done many times in a row.
    for batch in batched(json_objects(path), _BATCH):
        yield from [
            each if isinstance(each, Problem) else attempt(each[0], parse_entry, each[1]) for each in batch
        ]


def json_objects(path: Path) -> Iterator[tuple[str, Any] | Problem]:
    """Yield each object with its place: one a line, in an array, or several spread over lines."""
    with path.open("rb") as start:
        encoding = encoding_of(start.read(_SAMPLE_BYTES))
    with path.open(encoding=encoding, errors="replace") as file:
        first = next((line.strip() for line in _bounded_lines(file, path) if line.strip()), "")
        refuse_damaged_utf8(path, encoding)
        file.seek(0)
        spread = first.startswith("[") or first.endswith(("{", "[", ","))
        yield from _from_whole(file, path) if spread else _from_lines(file, path)


def _from_lines(file: TextIO, path: Path) -> Iterator[tuple[str, Any] | Problem]:
    for number, line in enumerate(_bounded_lines(file, path), 1):
        # Files that were joined keep their byte order marks.
        if line := line.strip().removeprefix("\ufeff"):
            where = f"{path}, line {number}"
            try:
                yield where, from_json(storable(line))
            except ValueError as error:
                reason = str(error).replace("line 1 column", "column")
                yield Problem(where, f"not valid JSON ({reason}). Write one whole object a line.")


def _from_whole(file: TextIO, path: Path) -> Iterator[tuple[str, Any]]:
    text = _within_limit(file.read(MAX_CHARACTERS + 1), path)
    arrays = (value if isinstance(value, list) else [value] for value in json_values(text))
    try:
        for number, member in enumerate(chain.from_iterable(arrays), 1):
            yield f"{path}, object {number}", member
    except InvalidJson as error:
        place = f"{path}, line {error.line}" if error.line else path
        raise WorkbenchError(f"{place}: {error}") from None


def _bounded_lines(file: TextIO, path: Path) -> Iterator[str]:
    return (_within_limit(line, path) for line in iter(partial(file.readline, MAX_CHARACTERS + 1), ""))


def _within_limit(text: str, path: Path) -> str:
    if len(text) > MAX_CHARACTERS:
        raise WorkbenchError(
            f"{path}: a JSON value is over {MAX_CHARACTERS:,} characters. Write one pull request a line."
        )
    return text
