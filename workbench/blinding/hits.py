"""A tell found in a text, and the one way in which it is hidden."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from stringzilla import contains, utf8_uncased_fold

MASK = "▒▒▒"
"""Stands for any name, address, link or number, whoever wrote it. It shows neither kind nor length."""


class Hit(NamedTuple):
    start: int
    end: int
    kind: str
    replacement: str = MASK


def occurs(name: str, text: str) -> bool:
    """Tell whether a text holds a name, in any letter case. Most do not, and need no pattern compiled."""
    return bool(contains(_folded(text), _folded(name)))


@lru_cache(maxsize=32)  # Each of an entry's texts is searched for the same few names.
def _folded(text: str) -> bytes:
    # Bytes, because half an emoji in a string crashes StringZilla.
    return bytes(utf8_uncased_fold(text.encode(errors="replace")))


def matches(pattern: str, text: str, kind: str) -> Iterator[Hit]:
    """Yield a hit for each match of a pattern, in any letter case."""
    return (Hit(*match.span(), kind) for match in re.finditer(pattern, text, re.IGNORECASE))


def replace(text: str, hits: Iterable[Hit]) -> str:
    """Replace each hit in the text. Hits that overlap are replaced together, as the first of them."""
    pieces: list[str] = []
    done = 0
    for hit in sorted(hits, key=lambda hit: (hit.start, -hit.end)):
        if hit.start >= done:
            pieces += text[done : hit.start], hit.replacement
        done = max(done, hit.end)
    return "".join(pieces) + text[done:]
