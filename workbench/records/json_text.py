"""JSON as people save it: recognising and parsing it, for tables and sources alike."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pcre2

HEAD_BYTES = 4096
"""How much of a file's start `is_json` looks at."""

_SUFFIXES = (".json", ".jsonl", ".ndjson")
_OPENS_AS_JSON = re.compile(rb'[\xef\xbb\xbf\xff\xfe\s]*(\[\s*)?\{\s*"')
_SURROGATE = pcre2.compile(r"\\ud[89a-f]", pcre2.IGNORECASE)
# An escaped backslash and a whole pair are passed over.
_LONE_SURROGATE = pcre2.compile(
    r"(?:\\\\|\\ud[89ab]\w\w\\ud[c-f])(*SKIP)(*FAIL)|\\ud[89a-f][\da-f]{2}", pcre2.IGNORECASE
)
# Files that were joined keep their byte order marks.
_NEXT_VALUE = re.compile(r"[^\s,\ufeff]")


class InvalidJson(ValueError):
    """Text that could not be parsed. The reader that catches it names the file."""

    def __init__(self, cause: ValueError | RecursionError) -> None:
        self.line: int | None = None
        self.column: int | None = None
        if isinstance(cause, json.JSONDecodeError):
            self.line, self.column = cause.lineno, cause.colno
            self.reason = cause.msg.removesuffix(" at")
        elif isinstance(cause, RecursionError):
            self.reason = "nested too deeply"
        else:
            self.reason = "a number is too long"
        at_column = f" at column {self.column}" if self.column else ""
        super().__init__(f"not valid JSON ({self.reason}{at_column}).")


def is_json(path: Path, data: bytes) -> bool:
    """Tell whether a file is JSON or JSON Lines, by its suffix or by how its `data` starts."""
    head = data[:HEAD_BYTES].replace(b"\0", b"")  # UTF-16 puts a NUL beside each ASCII character.
    return path.suffix.lower() in _SUFFIXES or _OPENS_AS_JSON.match(head) is not None


def json_values(text: str) -> Iterator[Any]:
    """Yield each of the values that follow one another in `text`, or raise `InvalidJson`."""
    text = storable(text)
    decoder, end = json.JSONDecoder(), 0
    while start := _NEXT_VALUE.search(text, end):
        try:
            value, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            raise InvalidJson(error) from None
        yield value


def storable(text: str) -> str:
    """Return JSON with "?" for each lone half of a surrogate pair, spelt so that no column moves.

    Text that was cut inside an emoji holds such a half, which UTF-8 cannot store.
    """
    return str(_LONE_SURROGATE.sub(r"\\u003f", text)) if _SURROGATE.search(text) else text
