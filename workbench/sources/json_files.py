"""JSON and JSON Lines files, whatever the shape of the objects in them."""

import codecs
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from pydantic_core import from_json

from workbench.records.batches import batched
from workbench.records.encodings import encoding_of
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
# Python reads each byte that is not UTF-8 as one of these surrogates.
_DAMAGE = re.compile(r"[\udc80-\udcff]")
_EMOJI = re.compile(r"[\U0001f000-\U0001faff]")
_WHOLE_CHARACTER = re.compile(r"[^\0-\x7f\udc80-\udcff]")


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
    if codecs.lookup(encoding).name == "cp1252":
        _refuse_damaged_utf8(path)
    with path.open(encoding=encoding, errors="replace") as file:
        first = next((line.strip() for line in _bounded_lines(file, path) if line.strip()), "")
        file.seek(0)
        spread = first.startswith("[") or first.endswith(("{", "[", ","))
        yield from _from_whole(file, path) if spread else _from_lines(file, path)


def _refuse_damaged_utf8(path: Path) -> None:
    """Read as Windows-1252 for one bad byte, all the file's emoji would be garbled, and hide its tells."""
    first_damaged, has_utf8 = None, False
    with path.open(encoding="utf-8", errors="surrogateescape") as file:
        for number, line in enumerate(_bounded_lines(file, path), 1):
            damaged, whole = len(_DAMAGE.findall(line)), len(_WHOLE_CHARACTER.findall(line))
            # Now and then, a few characters of Windows-1252 spell one of UTF-8, but not an emoji.
            has_utf8 = has_utf8 or whole > damaged or bool(_EMOJI.search(line))
            if damaged and not first_damaged:
                first_damaged = number
    if has_utf8 and first_damaged:
        raise WorkbenchError(
            f"{path}, line {first_damaged}: this is not UTF-8, though other text in the file is. It may have "
            "been cut inside a character, or joined from a file in another encoding. Mend or remove it."
        )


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
