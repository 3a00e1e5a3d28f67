"""Changed files: the list of them, and each one's numbered diff."""

import re
from collections.abc import Sequence
from html import escape
from zlib import crc32

from workbench.records.change import ChangedFile
from workbench.records.patches import added_and_removed, patch_lines
from workbench.records.paths import path_kind
from workbench.screen.syntax import coloured
from workbench.screen.words import marked

# The browser lays out only the blocks that are near the viewport.
_LINES_PER_BLOCK = 100
# These run on the first letters of the lines' kinds: added, removed, context, hunk and note.
_CODE = re.compile(r"[arc]+")
_REPLACED = re.compile(r"(r++)(a*+)")
# Longer runs match in length mostly by chance.
_MOST_PAIRED = 12


def totals(files: Sequence[ChangedFile], *, cut: bool) -> str:
    counts = _counts(files) + (" shown" if cut else "")
    return f"{len(files):,} {'file' if len(files) == 1 else 'files'} changed {counts}"


def listed_and_boxed(file: ChangedFile, side: str, *, cut: bool) -> tuple[str, str]:
    """A file's entry in the list, and the box with its diff, which is folded if the file is generated.

    `cut` says that the size budget left some of it out. A click on the entry focuses an empty element above
    the box, which scrolls there with no link or script.
    """
    # The two sides of a pair, and the items of a preview, share a page and may change the same file.
    target = f"pr-{crc32(f'{side} {file.path} {file.patch}'.encode(errors='replace')):x}"
    caption = _caption(file, cut=cut)
    lines = _lines(file.path, file.patch) if file.patch else []
    blocks = "".join(
        f'<div class="pr-code">{"".join(lines[start : start + _LINES_PER_BLOCK])}</div>'
        for start in range(0, len(lines), _LINES_PER_BLOCK)
    )
    footer = f'<p class="pr-note">{note}</p>' if (note := _note(file, cut=cut)) else ""
    return f'<label for="{target}">{caption}</label>', (
        f'<output id="{target}" tabindex="-1"></output>'
        f'<details class="pr-box pr-file"{"" if path_kind(file.path) == "generated" else " open"}>'
        f"<summary>{caption}</summary>{blocks}{footer}</details>"
    )


def _caption(file: ChangedFile, *, cut: bool) -> str:
    kind = path_kind(file.path)
    path = f"{file.previous_path} → {file.path}" if file.previous_path else file.path
    applies = {
        file.status: file.status != "modified",
        "binary": file.binary,
        "shown in part" if file.patch else "left out": cut,
    }
    remarks = ", ".join(remark for remark, applied in applies.items() if applied)
    return (
        f'<span class="pr-tag pr-{kind}">{kind}</span> <code>{escape(path)}</code> '
        f"{remarks and f'<em>{remarks}</em> '}{_counts([file])}"
    )


def _note(file: ChangedFile, *, cut: bool) -> str:
    if cut:
        return f"{'The rest of this' if file.patch else 'This'} diff is left out, to keep the page short."
    if file.patch:
        return ""
    if file.binary:
        return "Binary file, not shown."
    return "Renamed, with no changed lines to show." if file.status == "renamed" else "No diff is available."


def _counts(files: Sequence[ChangedFile]) -> str:
    added, removed = map(sum, zip(*(added_and_removed(file.patch) for file in files), strict=True))
    if not added and not removed:
        return ""
    return f'<span class="pr-good">+{added:,}</span> <span class="pr-bad">−{removed:,}</span>'


def _lines(path: str, patch: str) -> list[str]:
    # A browser would read a carriage return as a further line break.
    lines = list(patch_lines(patch.replace("\r\n", "\n").removesuffix("\r").replace("\r", "␍")))
    kinds, texts = "".join([line.kind[0] for line in lines]), [line.text for line in lines]
    for run in _CODE.finditer(kinds):
        texts[run.start() : run.end()] = coloured("\n".join(texts[run.start() : run.end()]), path)
    # As on GitHub, lines are paired only where as many are added as removed.
    for run in _REPLACED.finditer(kinds):
        if len(run[1]) == len(run[2]) <= _MOST_PAIRED:
            for removed, added in zip(range(*run.span(1)), range(*run.span(2)), strict=True):
                texts[removed], texts[added] = marked(texts[removed], texts[added])
    rows = []
    for (kind, _, old, new), text in zip(lines, texts, strict=True):
        if kind == "added":
            rows.append(f"<ins><i>{new:11} + </i>{text}</ins>")
        elif kind == "removed":
            rows.append(f"<del><i>{old:5}       − </i>{text}</del>")
        elif kind == "context":
            rows.append(f"<p><i>{old:5} {new:5}   </i>{text}</p>")
        else:
            rows.append(f'<p class="pr-hunk">{escape(text)}</p>')
    return rows
