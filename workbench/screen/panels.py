"""The layout of an item: its passages, then its views, each with prose, checks, a file list and diffs."""

from collections.abc import Iterable, Iterator, Mapping
from html import escape

from workbench.records.change import BlindView, Check, Evidence, Omission
from workbench.records.citations import Citation
from workbench.records.item import Item, Panel
from workbench.screen.citations import passage_with_links
from workbench.screen.files import file_html, totals
from workbench.screen.markdown import markdown_html
from workbench.screen.order import reading_order

_FAILED = {"failure", "error", "timed_out", "startup_failure"}
_EVIDENCE_NAMES = {
    "diff": "all or part of the diff",
    "checks": "check results",
    "related_tests": "the list of existing tests",
    "issues": "linked issues",
}


def item_html(item: Item, anchors: Mapping[str, Citation] | None = None) -> str:
    """Everything that a rater sees of an item. Its id names the pull request, so that is never here.

    `anchors` gives element ids to citations, so that a page with no script can link to their lines.
    """
    return "".join(item_pieces(item, anchors))


def item_pieces(item: Item, anchors: Mapping[str, Citation] | None = None) -> list[str]:
    """The same HTML, in pieces."""
    passages = [_passage(panel, panel.content) for panel in item.panels if isinstance(panel.content, str)]
    views = [(panel.name, panel.content) for panel in item.panels if isinstance(panel.content, BlindView)]
    pieces = ['<div class="pr">', *passages, '<div class="pr-views">']
    for name, view in views:
        pieces.append(f'<section data-panel="{escape(name)}">')
        if len(views) > 1:
            pieces.append(_heading(name))
        pieces += _parts(name, view, anchors or {})
        pieces.append("</section>")
    pieces.append("</div></div>")
    # PostgreSQL cannot store a NUL in a task.
    return [piece.replace("\0", "␀") for piece in pieces]


def _what_is_missing(view: BlindView, evidence: Evidence) -> str:
    is_shown_in_part = evidence in ("checks", "issues") and getattr(view, evidence)
    return f"some {_EVIDENCE_NAMES[evidence]}" if is_shown_in_part else _EVIDENCE_NAMES[evidence]


def _passage(panel: Panel, text: str) -> str:
    # The study writes the passages that only raters see. The others are users' text.
    content = passage_with_links(text) if panel.audience == "raters" else _prose(text)
    content = _heading(panel.name) + content
    return f'<section class="pr-passage" data-audience="{panel.audience}">{content}</section>'


def _parts(name: str, view: BlindView, anchors: Mapping[str, Citation]) -> Iterator[str]:
    if view.title:
        yield f'<h2 class="pr-title">{escape(view.title)}</h2>'
    if view.omitted:
        yield _omissions(view.omitted)
    if view.body:
        yield _box("Description", _prose(view.body))
    for issue in view.issues:
        yield _box(f"Linked issue: {escape(issue.title)}", _prose(issue.body))
    if view.checks:
        yield _checks(view.checks)
    if view.related_tests:
        tests = _list(f"<code>{escape(path)}</code>" for path in view.related_tests)
        yield _box("Existing tests that may be related", tests)
    if view.not_retrieved:
        missing = "; ".join(_what_is_missing(view, evidence) for evidence in view.not_retrieved)
        yield f'<p class="pr-unknown"><b>Could not be retrieved:</b> {missing}.</p>'
    cut = {omission.what for omission in view.omitted}
    files = [
        file_html(placed, name, anchors, cut=placed.file.path in cut) for placed in reading_order(view.files)
    ]
    if files:
        yield _box(totals(view), _list(file.list_entry for file in files), style="pr-box pr-files")
    yield from (file.diff_box for file in files)


def _omissions(omitted: tuple[Omission, ...]) -> str:
    total = sum(omission.characters for omission in omitted)
    summary = f"Too long to show in full: {total:,} characters are left out"
    parts = _list(f"<code>{escape(part.what)}</code> {part.characters:,} characters" for part in omitted)
    return _box(summary, parts, style="pr-box pr-warning", folded=len(omitted) > 3)


def _checks(checks: tuple[Check, ...]) -> str:
    failed = sum(check.conclusion in _FAILED for check in checks)
    passed = sum(check.conclusion == "success" for check in checks)
    counts = {"failed": failed, "passed": passed, "other": len(checks) - failed - passed}
    summary = ", ".join(f"{count} {word}" for word, count in counts.items() if count)
    failures_first = sorted(checks, key=lambda check: check.conclusion not in _FAILED)
    return _box(f"Checks: {summary}", _list(map(_check, failures_first)), folded=len(checks) > 10)


def _check(check: Check) -> str:
    if check.conclusion in _FAILED:
        style = "pr-bad"
    elif check.conclusion == "success":
        style = "pr-good"
    else:
        style = ""
    outcome = escape((check.conclusion or "no result").replace("_", " "))
    return f'<span class="pr-tag {style}">{outcome}</span> {escape(check.name)}'


def _heading(name: str) -> str:
    return f'<h2 class="pr-name">{escape(name[:1].upper() + name[1:])}</h2>'


def _prose(text: str) -> str:
    return markdown_html(text, line_breaks=True)


def _list(entries: Iterable[str]) -> str:
    return f'<ul class="pr-list">{"".join(f"<li>{entry}</li>" for entry in entries)}</ul>'


def _box(summary: str, content: str, *, style: str = "pr-box", folded: bool = False) -> str:
    unfolded = "" if folded else " open"
    return f'<details class="{style}"{unfolded}><summary>{summary}</summary>{content}</details>'
