"""A tell found in a text, and the one way in which it is hidden."""

from collections.abc import Iterable
from typing import NamedTuple

MASK = "▒▒▒"
"""Stands for any name, address, link or number, whoever wrote it. It shows neither the kind nor the length."""


class Hit(NamedTuple):
    start: int
    end: int
    kind: str
    replacement: str = MASK


def replace(text: str, hits: Iterable[Hit]) -> str:
    """The text with each hit replaced. Hits that overlap go together, as the first of them."""
    pieces: list[str] = []
    done = 0
    for hit in sorted(hits, key=lambda hit: (hit.start, -hit.end)):
        if hit.start >= done:
            pieces += text[done : hit.start], hit.replacement
        done = max(done, hit.end)
    return "".join(pieces) + text[done:]
