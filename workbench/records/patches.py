"""A file's patch, line by line."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

_HUNK = re.compile(r"\n(@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@[^\n]*+)")
_SIGN = re.compile(r"\n(?=(.))", re.DOTALL)


class PatchLine(NamedTuple):
    kind: Literal["hunk", "added", "removed", "context", "note"]
    text: str
    """Without its leading sign."""
    old: int | None = None
    new: int | None = None


class Hunk(NamedTuple):
    header: str
    """Empty for lines that come before any header."""
    old: int
    new: int
    """The numbers of its first lines."""
    body: str
    """Its lines, each after a newline and with its sign."""
    signs: str
    """The first character of each line. That of an empty line is a newline."""

    @property
    def lengths(self) -> tuple[int, int]:
        """How many old and new lines it shows. The header may say more, since patches arrive cut short."""
        numbered = len(self.signs) - self.signs.count("\\")
        return numbered - self.signs.count("+"), numbered - self.signs.count("-")


@lru_cache(maxsize=128)  # A task holds both its files' HTML and their lines that can be cited.
def hunks_of(patch: str) -> tuple[Hunk, ...]:
    before, *pieces = _HUNK.split("\n" + patch.removesuffix("\n"))
    hunks = [_hunk("", 1, 1, before)] if before else []
    for start in range(0, len(pieces), 4):
        header, old, new, body = pieces[start : start + 4]
        hunks.append(_hunk(header, int(old), int(new), body))
    return tuple(hunks)


def _hunk(header: str, old: int, new: int, body: str) -> Hunk:
    return Hunk(header, old, new, body, signs="".join(_SIGN.findall(f"{body}\n")))


def patch_lines(patch: str) -> Iterator[PatchLine]:
    """Number a patch's lines."""
    for hunk in hunks_of(patch):
        old, new = hunk.old, hunk.new
        if hunk.header:
            yield PatchLine("hunk", hunk.header)
        for line in hunk.body.split("\n")[1:]:
            if line.startswith("+"):
                yield PatchLine("added", line[1:], new=new)
                new += 1
            elif line.startswith("-"):
                yield PatchLine("removed", line[1:], old=old)
                old += 1
            elif line.startswith("\\"):
                yield PatchLine("note", line)
            else:
                yield PatchLine("context", line.removeprefix(" "), old, new)
                old, new = old + 1, new + 1


def added_and_removed(patch: str | None) -> tuple[int, int]:
    """How many lines a patch adds, and how many it removes."""
    # The server imports this module, and has no StringZilla.
    import stringzilla

    # Bytes, because half an emoji in a string crashes StringZilla.
    lines = b"\n" + (patch or "").encode(errors="replace")
    return stringzilla.count(lines, b"\n+"), stringzilla.count(lines, b"\n-")
