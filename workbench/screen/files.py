"""Changed files: the list of them, and each one's numbered diff."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby

from workbench.records.change import ChangedFile
from workbench.records.patches import added_and_removed, patch_lines
from workbench.records.paths import path_kind
from workbench.screen.syntax import coloured

# The browser lays out only the blocks that are near the viewport.
_LINES_PER_BLOCK = 100


def totals(files: Sequence[ChangedFile], *, cut: bool) -> str:
    counts = _counts(files) + (" shown" if cut else "")
    return f"{len(files):,} {'file' if len(files) == 1 else 'files'} changed {counts}"


def file_diff(file: ChangedFile, *, cut: bool) -> str:
    """One file's box, folded if it is generated. `cut` says that the size budget left some of it out."""
    lines = list(_lines(file.path, file.patch)) if file.patch else []
    blocks = "".join(
        f'<div class="pr-code">{"".join(lines[start : start + _LINES_PER_BLOCK])}</div>'
        for start in range(0, len(lines), _LINES_PER_BLOCK)
    )
    footer = f'<p class="pr-note">{note}</p>' if (note := _note(file, cut=cut)) else ""
    return (
        f'<details class="pr-box pr-file"{"" if path_kind(file.path) == "generated" else " open"}>'
        f"<summary>{caption(file, cut=cut)}</summary>{blocks}{footer}</details>"
    )


def caption(file: ChangedFile, *, cut: bool) -> str:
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


def _lines(path: str, patch: str) -> Iterator[str]:
    # A browser would read a carriage return as a further line break.
    numbered = patch_lines(patch.replace("\r\n", "\n").removesuffix("\r").replace("\r", "␍"))
    for is_code, group in groupby(numbered, key=lambda line: line.kind not in ("hunk", "note")):
        lines = list(group)
        if not is_code:
            yield from (f'<p class="pr-hunk">{escape(line.text)}</p>' for line in lines)
            continue
        code = coloured("\n".join([line.text for line in lines]), path)
        for (kind, _, old, new), html in zip(lines, code, strict=True):
            if kind == "added":
                yield f"<ins><i>{new:11} + </i>{html}</ins>"
            elif kind == "removed":
                yield f"<del><i>{old:5}       − </i>{html}</del>"
            else:
                yield f"<p><i>{old:5} {new:5}   </i>{html}</p>"
