"""Marks on the words that differ between a removed line and the added line that takes its place."""

import re
from itertools import takewhile
from operator import eq

_TOKEN = re.compile(r"<[^>]*+>|&\w++;|\w++| ++|.")
_TEXT = re.compile(r"(?:^|(?<=>))[^<]++")
_TAG = re.compile(r"<[^>]*+>")
_LONGEST_LINE = 2_000


def marked(old: str, new: str) -> tuple[str, str]:
    """Two coloured lines, with a mark between the start and the end that they share."""
    if max(len(old), len(new)) > _LONGEST_LINE:
        return old, new
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    head = _alike(before, after)
    tail = _alike(before[head:][::-1], after[head:][::-1])
    shared = _letters(before[:head] + before[len(before) - tail :])
    # On lines with little in common, a mark would cover nearly everything and say nothing.
    if 4 * shared < min(_letters(before), _letters(after)):
        return old, new
    return _with_mark(before, head, len(before) - tail), _with_mark(after, head, len(after) - tail)


def _alike(before: list[str], after: list[str]) -> int:
    """How many tokens the two start with in common."""
    return sum(takewhile(bool, map(eq, before, after)))


def _letters(tokens: list[str]) -> int:
    return len(_TAG.sub("", "".join(tokens)).strip())


def _with_mark(tokens: list[str], start: int, end: int) -> str:
    """Each run of text gets its own mark, so that marks and colours nest."""
    middle = _TEXT.sub(r"<mark>\g<0></mark>", "".join(tokens[start:end]))
    return "".join([*tokens[:start], middle, *tokens[end:]])
