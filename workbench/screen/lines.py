"""A patch as numbered, coloured lines."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from html import escape
from itertools import islice

import pcre2

from workbench.records.citations import Citation
from workbench.records.patches import Hunk, PatchLine, hunks_of, patch_lines
from workbench.screen.syntax import DELIMITERS, coloured
from workbench.screen.words import marked, without_tags

MINUS = "&#8722;"
"""As a reference, so that most diffs stay ASCII, which Python stores in half the space."""

# The browser lays out only the blocks that are near the viewport.
_LINES_PER_BLOCK = 40
_SIGN = pcre2.compile(r"^[-+ ]", pcre2.MULTILINE)
_ALL_BUT_OLD_CODE = pcre2.compile(r"(?:\n\+.*+)++|\n\K[- ]")
_ALL_BUT_NEW_CODE = pcre2.compile(r"(?:\n-.*+)++|\n\K[+ ]")
_REMOVED_DELIMITER = pcre2.compile(rf"\n-.*?(?:{'|'.join(map(re.escape, DELIMITERS))})")
# These run on the lines' signs. Past twelve lines, two runs match in length mostly by chance.
_REMOVED_RUN = re.compile(r"--*+")
_REMOVED_THEN_ADDED = re.compile(r"(?P<removed>-(?<!--)-{0,11}+)(?P<added>\+++)")


def lines_html(path: str, patch: str, anchors: Mapping[str, Citation]) -> str:
    """Each line is an `ins`, `del` or `p`, and begins with an `i` that holds its numbers and sign."""
    # A browser would read a carriage return as a further line break.
    if "\r" in patch:
        patch = patch.replace("\r\n", "\n").removesuffix("\r").replace("\r", "␍")
    hunks = hunks_of(patch)
    digits = max(len(str(max(map(_last_number, hunks)))), 2)
    rows = _rows(path, hunks, digits)
    if anchors:
        _add_anchors(rows, list(patch_lines(patch)), anchors)
    blocks = (rows[start : start + _LINES_PER_BLOCK] for start in range(0, len(rows), _LINES_PER_BLOCK))
    return "".join(f'<div class="pr-code pr-digits-{digits}">{"".join(block)}</div>' for block in blocks)


def _add_anchors(rows: list[str], lines: list[PatchLine], anchors: Mapping[str, Citation]) -> None:
    """Mark the rows of each citation, and put its anchor in the first of them."""
    cited: set[int] = set()
    for anchor, citation in anchors.items():
        numbers = (line.new if citation.side == "new" else line.old for line in lines)
        places = [
            place for place, number in enumerate(numbers) if citation.start <= (number or 0) <= citation.end
        ]
        if places:
            target = f'</i><span class="pr-anchor" id="{escape(anchor)}"></span>'
            rows[places[0]] = rows[places[0]].replace("</i>", target, 1)
        cited.update(places)
    for place in cited:
        rows[place] = rows[place].replace(">", " data-linked>", 1)


def _last_number(hunk: Hunk) -> int:
    old_lines, new_lines = hunk.lengths
    last_old = hunk.old + old_lines - 1 if old_lines else 0
    last_new = hunk.new + new_lines - 1 if new_lines else 0
    return max(last_old, last_new)


def _rows(path: str, hunks: Sequence[Hunk], digits: int) -> list[str]:
    numbers, blank = _line_numbers(digits), " " * digits
    before_added, after_removed = f"<ins><i>{blank} ", f" {blank} {MINUS} </i>"
    rows = []
    for hunk in hunks:
        if hunk.header:
            rows.append(f'<p class="pr-hunk">{escape(hunk.header)}</p>')
        old, new = hunk.old, hunk.new
        for sign, text in zip(hunk.signs, _coloured_texts(path, hunk), strict=True):
            if sign == "+":
                rows.append(f"{before_added}{numbers[new]} + </i>{text}</ins>")
                new += 1
            elif sign == "-":
                rows.append(f"<del><i>{numbers[old]}{after_removed}{text}</del>")
                old += 1
            elif sign == "\\":
                # Git's note about a missing newline is not code.
                rows.append(f'<p class="pr-hunk">{without_tags(text)}</p>')
            else:
                rows.append(f"<p><i>{numbers[old]} {numbers[new]}   </i>{text}</p>")
                old, new = old + 1, new + 1
    return rows


class _LineNumbers(dict[int, str]):
    """Numbers as text of one width. Each is written once, since most files show the same ones."""

    def __init__(self, digits: int) -> None:
        self._digits = digits

    def __missing__(self, number: int) -> str:
        self[number] = str(number).rjust(self._digits)
        return self[number]


_line_numbers = cache(_LineNumbers)


def _coloured_texts(path: str, hunk: Hunk) -> list[str]:
    if not hunk.body:
        return []
    if _REMOVED_DELIMITER.search(hunk.body):
        texts = _coloured_side_by_side(path, hunk)
    else:
        texts = coloured(_SIGN.sub("", hunk.body[1:]), path)
    # As on GitHub, lines are paired only where as many are added as removed.
    for run in _REMOVED_THEN_ADDED.finditer(hunk.signs):
        length = len(run["removed"])
        if length == len(run["added"]):
            for removed in range(*run.span("removed")):
                added = removed + length
                texts[removed], texts[added] = marked(texts[removed], texts[added])
    return texts


def _coloured_side_by_side(path: str, hunk: Hunk) -> list[str]:
    """Colour the old and the new code apart, so that a comment in one does not run on in the other."""
    old = coloured(_ALL_BUT_OLD_CODE.sub("", hunk.body)[1:], path)
    new = iter(coloured(_ALL_BUT_NEW_CODE.sub("", hunk.body)[1:], path))
    texts: list[str] = []
    added_so_far = 0
    for removed in _REMOVED_RUN.finditer(hunk.signs):
        start, end = removed.span()
        added_so_far += hunk.signs.count("+", len(texts), start)
        texts += islice(new, start - len(texts))
        texts += old[start - added_so_far : end - added_so_far]
    texts += islice(new, len(hunk.signs) - len(texts))
    return texts
