"""A file's patch, line by line."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

_HUNK = re.compile(r"@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@")


class PatchLine(NamedTuple):
    kind: Literal["hunk", "added", "removed", "context", "note"]
    text: str
    """Without its leading sign."""
    old: int | None = None
    new: int | None = None


def patch_lines(patch: str) -> Iterator[PatchLine]:
    """Number a patch's lines. Hunk lengths are not trusted, since real patches arrive cut short."""
    old = new = 1
    for line in patch.removesuffix("\n").split("\n"):
        if hunk := _HUNK.match(line):
            old, new = int(hunk[1]), int(hunk[2])
            yield PatchLine("hunk", line)
        elif line.startswith("+"):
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
    text = f"\n{patch or ''}"
    return text.count("\n+"), text.count("\n-")
