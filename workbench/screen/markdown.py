"""GitHub's Markdown, rendered with everything live taken out."""

import re
from html import escape

import nh3
import pyromark

from workbench.records.markdown import GITHUB_MARKDOWN, is_too_costly

_KEPT = {
    *("p", "br", "hr", "blockquote", "pre", "code", "details", "summary", "h1", "h2", "h3", "h4", "h5", "h6"),
    *("ul", "ol", "li", "dl", "dt", "dd", "table", "thead", "tbody", "tr", "th", "td"),
    *("b", "strong", "i", "em", "del", "s", "ins", "sub", "sup", "kbd", "samp"),
}
_UNWRAPPED = {"a", "div", "span", "center", "picture", "source", "video", "small", "u"}
_KNOWN_NAMES = "|".join(sorted(_KEPT | _UNWRAPPED))
_REST_OF_TAG = r"(?:[\s/][^<>]*+)?>"
# A "<" that opens no known tag, with the rest of its tag if it has one. The group is that tag's name.
# The parser's own tags are passed over first, which is quick.
_OTHER_TAG = re.compile(
    rf"<(?!/?(?:{_KNOWN_NAMES})>)(?!/?(?i:{_KNOWN_NAMES}){_REST_OF_TAG})(?:/?(\w++){_REST_OF_TAG})?", re.ASCII
)
_ALERT = re.compile(r'<blockquote class="markdown-alert-(\w+)">')
_BACKSLASH_AND_SPACES = re.compile(r"\\(?<!\\\\)  \n")
_AFTER_A_BOX = re.compile(r'(type="checkbox"(?: checked="")?/>)\n')
_CLEANER = nh3.Cleaner(tags=_KEPT, attributes={"*": set(), "ol": {"start"}}, link_rel=None)

# Closing nested tags takes quadratic time, so past this we show the source.
_MOST_TAGS = 12_000


def markdown_html(text: str, *, line_breaks: bool = False) -> str:
    """Links keep only their words, and HTML that does more than format text is shown as it was typed.

    With `line_breaks`, every newline breaks the line, as in a pull request's description on GitHub.
    """
    if is_too_costly(text):
        return _as_typed(text)
    html = _with_line_breaks(text) if line_breaks else pyromark.html(text, options=GITHUB_MARKDOWN)
    if html.count("<") > _MOST_TAGS:
        return _as_typed(text)
    # Otherwise every tag is the parser's own, and is kept as it is.
    if "<" in text or '="' in html:
        html = _cleaned(html)
    return f'<div class="pr-text">{html}</div>'


def _cleaned(html: str) -> str:
    html = _ALERT.sub(lambda alert: f"<blockquote><strong>{alert[1].title()}</strong>", html)
    html = _AFTER_A_BOX.sub(r"\1 ", html)
    return _CLEANER.clean(_OTHER_TAG.sub(_readable, html))


def _with_line_breaks(text: str) -> str:
    """Render with Markdown's two spaces before each newline, and take them off where they broke no line."""
    spaced = text.replace("\r\n", "\n").replace("\n", "  \n")
    # A backslash breaks the line already, unless spaces follow it.
    if "\\" in text:
        spaced = _BACKSLASH_AND_SPACES.sub(r"\\\n", spaced)
    return pyromark.html(spaced, options=GITHUB_MARKDOWN).replace("  \n", "\n")


def _readable(tag: re.Match[str]) -> str:
    """Turn a tag into visible text. The sanitiser would silently drop `List<String>` or a ticked box."""
    if (tag[1] or "").lower() == "img":
        return "[image]"
    if tag[0].startswith('<input disabled="" type="checkbox"'):
        return "☑" if "checked" in tag[0] else "☐"
    return escape(tag[0])


def _as_typed(text: str) -> str:
    return f'<div class="pr-text"><pre>{escape(text)}</pre></div>'
