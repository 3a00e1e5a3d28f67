"""Which encoding a user's file is in."""

import codecs
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from workbench.records.errors import WorkbenchError

# With more to choose from, chardet takes some short Western files for Cyrillic.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
# Python reads each byte that is not UTF-8 as one of these surrogates.
_DAMAGE = re.compile(r"[\udc80-\udcff]")
# Windows-1252 spells other characters of UTF-8 by chance.
_SURELY_UTF8 = re.compile(
    r"[\xa0-\xff\u2000-\u2bff\U0001f000-\U0001faff]"  # An accent, a symbol or an emoji.
    r"|[^\0-\x7f\udc80-\udcff]{2}"  # A word in another script.
    r"|\udce2\udc80|\udcf0\udc9f"  # The first two bytes of a dash, a quotation mark or an emoji.
)
_BLOCK_BYTES = 2**17


def encoding_of(data: bytes) -> str:
    """Return UTF-8, UTF-16 or Windows-1252. ASCII and binary data count as UTF-8."""
    import chardet

    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=max(len(data), 1))["encoding"]
    return "utf-8" if found in (None, "ascii") else str(found)


def refuse_damaged_utf8(path: Path, encoding: str) -> None:
    """Refuse a file that is UTF-8 only in part. Its pull requests would be garbled, and keep their tells."""
    name = codecs.lookup(encoding).name
    if name == "cp1252":
        is_meant_as_utf8 = any(map(_SURELY_UTF8.search, _lines_as_utf8(path)))
    else:
        is_meant_as_utf8 = name.startswith("utf-8")
    if not is_meant_as_utf8 or _is_all_utf8(path):
        return
    for number, line in enumerate(_lines_as_utf8(path), 1):
        if damage := _DAMAGE.search(line):
            raise WorkbenchError(
                f"{path}, line {number}, column {damage.end()}: this is not UTF-8. The text may have been "
                "cut inside a character, or saved or joined in another encoding. Mend or remove it."
            )


def _is_all_utf8(path: Path) -> bool:
    """Decoding is far quicker than a search for the damage, but does not give its line."""
    with path.open("rb") as file:
        try:
            for _ in codecs.iterdecode(iter(partial(file.read, _BLOCK_BYTES), b""), "utf-8"):
                pass
        except UnicodeDecodeError:
            return False
    return True


def _lines_as_utf8(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8", errors="surrogateescape") as file:
        yield from file
