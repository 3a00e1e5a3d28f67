"""Marks on the words that differ between a removed line and the added line that takes its place."""

import re
from operator import ne

_TOKEN = re.compile(r"<[^>]*+>|&\w++;|\w++| ++|.")
_TEXT = re.compile(r"(?:^|(?<=>))[^<]++")
_TAG = re.compile(r"<[^>]*+>")
_LONGEST_LINE = 2_000


def marked(old: str, new: str) -> tuple[str, str]:
    """Mark what differs in two coloured lines: all but the start and the end that they share."""
    if max(len(old), len(new)) > _LONGEST_LINE:
        return old, new
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    head = _common_prefix_length(before, after)
    tail = _common_prefix_length(before[head:][::-1], after[head:][::-1])
    shared = _visible_length("".join(before[:head] + before[len(before) - tail :]))
    # On lines with little in common, a mark would cover nearly everything and say nothing.
    if 4 * shared < min(_visible_length(old), _visible_length(new)):
        return old, new
    return _with_mark(before, head, len(before) - tail), _with_mark(after, head, len(after) - tail)


def without_tags(html: str) -> str:
    return _TAG.sub("", html)


def _common_prefix_length(before: list[str], after: list[str]) -> int:
    differs = [*map(ne, before, after), True]
    return differs.index(True)


def _visible_length(html: str) -> int:
    return len(without_tags(html).strip())


def _with_mark(tokens: list[str], start: int, end: int) -> str:
    """Mark the tokens from `start` to `end`. Each run of text gets its own mark, so that tags nest."""
    middle = _TEXT.sub(lambda text: f"<mark>{text[0]}</mark>", "".join(tokens[start:end]))
    return "".join([*tokens[:start], middle, *tokens[end:]])
