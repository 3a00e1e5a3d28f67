"""JSON and JSON Lines files, whatever the shape of the objects in them."""

import codecs
import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from workbench.records.errors import WorkbenchError
from workbench.records.pull_request import Entry
from workbench.sources.entries import parse_entry
from workbench.sources.options import Problem, attempt

MAX_CHARACTERS = 200_000_000
"""For one line, or for a file that is not JSON Lines and so is read whole."""

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_NEXT_VALUE = re.compile(r"[^\s,]")


def read_json(path: Path) -> Iterator[Entry | Problem]:
    for found in json_objects(path):
        yield found if isinstance(found, Problem) else attempt(found[0], parse_entry, found[1])


def json_objects(path: Path) -> Iterator[tuple[str, Any] | Problem]:
    """Each object with its place: one a line, the members of an array, or several spread over lines."""
    with path.open("rb") as raw:
        encoding = json.detect_encoding(raw.read(4))
    with path.open(encoding=encoding, errors="windows-1252") as file:
        first = next((line.strip() for line in _bounded_lines(file, path) if line.strip()), "")
        file.seek(0)
        spread = first.startswith("[") or first.endswith(("{", "[", ","))
        yield from _from_whole(file, path) if spread else _from_lines(file, path)


def _from_lines(file: TextIO, path: Path) -> Iterator[tuple[str, Any] | Problem]:
    for number, line in enumerate(_bounded_lines(file, path), 1):
        # Files that were joined keep their byte order marks.
        if line := line.strip().removeprefix("\ufeff"):
            where = f"{path}, line {number}"
            try:
                yield where, storable(json.loads(line), line)
            except (ValueError, RecursionError) as error:
                yield Problem(where, f"not valid JSON ({_reason(error)}). Write one whole object a line.")


def _from_whole(file: TextIO, path: Path) -> Iterator[tuple[str, Any]]:
    text = _within_limit(file.read(MAX_CHARACTERS + 1), path)
    decoder, position, count = json.JSONDecoder(), 0, 0
    while start := _NEXT_VALUE.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
            value = storable(value, text[start.start() : position])
        except (ValueError, RecursionError) as error:
            line = f", line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
            raise WorkbenchError(f"{path}{line}: not valid JSON ({_reason(error)}).") from None
        for member in value if isinstance(value, list) else [value]:
            count += 1
            yield f"{path}, object {count}", member


def _bounded_lines(file: TextIO, path: Path) -> Iterator[str]:
    return (_within_limit(line, path) for line in iter(partial(file.readline, MAX_CHARACTERS + 1), ""))


def _within_limit(text: str, path: Path) -> str:
    if len(text) > MAX_CHARACTERS:
        raise WorkbenchError(
            f"{path}: a JSON value is over {MAX_CHARACTERS:,} characters. Write one pull request a line."
        )
    return text


def storable(value: Any, text: str) -> Any:
    """Text that was cut inside an emoji holds half a surrogate pair, which UTF-8 cannot store."""
    if not _SURROGATE.search(text):
        return value
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def _reason(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"{error.msg.removesuffix(' at')} at column {error.colno}"
    return "nested too deeply" if isinstance(error, RecursionError) else "a number is too long"


def _as_windows_1252(error: Any) -> tuple[str, int]:
    """For bytes that are not UTF-8. `tables.read_text` reads them too, but holds a whole file in memory."""
    return error.object[error.start : error.end].decode("windows-1252", "replace"), error.end


codecs.register_error("windows-1252", _as_windows_1252)
