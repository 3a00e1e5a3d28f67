"""Markdown read as a flat run of blocks, without its lists, emphasis, rules or emoji."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, repeat
from typing import Any, Literal

import pyromark

from workbench.blinding.emoji import emoji_as_words, may_hold_emoji, without_emoji
from workbench.records.markdown import GITHUB_MARKDOWN, is_too_costly

Kind = Literal["paragraph", "heading", "verbatim"]
"""Code and tables are verbatim: their layout is part of what they say."""

UNTICKED = "(not ticked) "

_HTML_BLOCK = re.compile(
    r"</?(?:p|div|ul|ol|li|dl|dt|dd|details|blockquote|center|hr)(?:[\s/][^<>]*+)?>|</(?:h[1-6]|summary)>",
    re.I,
)
_HTML_HEADING = re.compile(r"<(?:h[1-6]|summary)(?:\s[^<>]*+)?>\s*+", re.IGNORECASE)
_HTML_EMPHASIS = re.compile(r"</?(?:b|strong|i|em|u|ins|mark|small|span|font)(?:\s[^<>]*+)?>", re.IGNORECASE)
_HTML_LAYOUT = re.compile(
    "|".join(each.pattern for each in (_HTML_BLOCK, _HTML_HEADING, _HTML_EMPHASIS)), re.I
)
_HTML_VERBATIM = re.compile(r"<(?:pre|table)\b", re.IGNORECASE)
_MARGIN = re.compile(r"^[ \t]++", re.MULTILINE)
_DUNDER = re.compile(r"__[a-z_]++(?<=__)")
_BACKTICKS = re.compile(r"`++")
_ENDS_A_PARAGRAPH = {"Paragraph", "Item", "List", "Rule", "CodeBlock", "Table", "HtmlBlock", "Heading"}


@dataclass(slots=True)
class Block:
    kind: Kind
    text: str
    quoted: bool = False
    listed: bool = False
    number: int | None = None
    """That of the numbered point which it begins."""

    def with_text(self, text: str, kind: Kind | None = None) -> "Block":
        return Block(kind or self.kind, text, self.quoted, self.listed, self.number)


def blocks_of(markdown: str, *, reads_html: bool = True) -> list[Block]:
    if is_too_costly(markdown):
        return [Block("verbatim", _fenced(markdown, ""))]
    return _Reader(markdown, reads_html).read()


class _Reader:
    """Follows the parser's events. Text is copied from the source, so that its escapes still hold."""

    def __init__(self, markdown: str, reads_html: bool) -> None:
        self._source = markdown.encode()
        self._events: Iterator[Any] = iter(pyromark.events_with_range(markdown, options=GITHUB_MARKDOWN))
        self._reads_html = reads_html
        self._has_escapes = "\\" in markdown
        self._has_emoji = may_hold_emoji(markdown)
        self._blocks: list[Block] = []
        self._pieces: list[str] = []
        self._quotes: list[bool] = []
        """For each open block quote, whether it is a quotation. GitHub's alerts use the same syntax."""
        self._lists: list[Iterator[int | None]] = []
        """For each open list, the numbers of its further points."""
        self._number: int | None = None
        self._in_heading = False
        self._row: list[str] = []
        self._rows: list[str] = []

    def read(self) -> list[Block]:
        for event, span in self._events:
            # An event is a name, or a mapping from a name to its details.
            if isinstance(event, str):
                self._break(event)
            elif "Text" in event:
                self._text(span["start"], span["end"])
            elif "Start" in event:
                self._start(event["Start"], span)
            elif "End" in event:
                self._end(event["End"])
            elif "Code" in event:
                self._pieces.append(_code_span(event["Code"]))
            elif "InlineHtml" in event and not _HTML_LAYOUT.fullmatch(event["InlineHtml"]):
                self._pieces.append(event["InlineHtml"])
            elif event == {"TaskListMarker": False}:
                self._pieces.append(UNTICKED)
        return self._blocks

    def _break(self, name: str) -> None:
        if name == "Rule":
            self._finish("paragraph")
        else:
            self._pieces.append("\n")

    def _text(self, start: int, end: int) -> None:
        # The parser leaves an escape's backslash out of the text that follows it.
        follows_backslash = self._has_escapes and self._source[start - 1 : start] == b"\\"
        if follows_backslash and not self._source[start : start + 1].isalnum():
            start -= 1
        text = self._source[start:end].decode()
        if self._has_emoji and self._in_heading:
            text = without_emoji(text)
        elif self._has_emoji and (":" in text or not text.isascii()):
            text = emoji_as_words(text, starts_line=not self._pieces or self._pieces[-1] == "\n")
        self._pieces.append(text)

    def _start(self, element: Any, span: dict[str, int]) -> None:
        tag, detail = _named(element)
        # A box's mark comes before the paragraph that it belongs to.
        if self._pieces and tag in _ENDS_A_PARAGRAPH and self._pieces != [UNTICKED]:
            self._finish("paragraph")
        if tag == "Item":
            self._number = next(self._lists[-1])
        elif tag == "Heading":
            self._in_heading = True
        elif tag == "List":
            self._lists.append(repeat(None) if detail is None else count(detail))
        elif tag == "BlockQuote":
            self._finish("paragraph")
            self._quotes.append(detail is None)
        elif tag == "CodeBlock":
            language = _named(detail)[1] or ""
            self._add("verbatim", _fenced(self._contents("CodeBlock"), language))
        elif tag == "HtmlBlock":
            self._html(self._contents("HtmlBlock"))
        elif tag in ("Strong", "Emphasis"):
            self._emphasis(tag, span["start"], span["end"])
        elif tag == "Strikethrough":
            self._pieces.append("~~")
        elif tag in ("Link", "Image"):
            words, address = without_emoji(self._contents(tag)), detail["dest_url"]
            self._pieces.append(address if words == address else f"[{words}]({address})")

    def _end(self, element: Any) -> None:
        tag, _ = _named(element)
        if tag in ("Item", "Paragraph"):
            self._finish("paragraph")
        elif tag == "Heading":
            self._finish("heading")
            self._in_heading = False
        elif tag == "List":
            self._lists.pop()
            self._number = None
        elif tag == "Strikethrough":
            self._pieces.append("~~")
        elif tag == "TableCell":
            self._row.append(re.sub(r"(?<!\\)\|", r"\\|", "".join(self._pieces).strip()))
            self._pieces = []
        elif tag in ("TableHead", "TableRow"):
            self._rows.append(f"| {' | '.join(self._row)} |")
            if tag == "TableHead":
                self._rows.append("|" + "---|" * len(self._row))
            self._row = []
        elif tag == "Table":
            self._add("verbatim", "\n".join(self._rows))
            self._rows = []
        elif tag == "BlockQuote":
            self._quotes.pop()

    def _emphasis(self, tag: str, start: int, end: int) -> None:
        """Keep as code what Markdown only mistook for emphasis, such as __init__ or the stars of a*b*c."""
        within_a_word = self._source[start - 1 : start].isalnum() and self._source[end : end + 1].isalnum()
        if end - start < 40 and (within_a_word or _DUNDER.fullmatch(self._source[start:end].decode())):
            self._contents(tag)
            self._pieces.append(_code_span(self._source[start:end].decode()))

    def _html(self, html: str) -> None:
        if _HTML_VERBATIM.search(html) or not self._reads_html:
            self._add("verbatim", _HTML_LAYOUT.sub("", emoji_as_words(html, starts_line=False)).strip())
        else:
            markdown = _HTML_HEADING.sub("\n\n# ", _HTML_BLOCK.sub("\n\n", _HTML_EMPHASIS.sub("", html)))
            self._blocks += blocks_of(_MARGIN.sub("", markdown), reads_html=False)

    def _contents(self, tag: str) -> str:
        """Return the text up to the end of an element, and pass over its events."""
        pieces = []
        for event, _ in self._events:
            name, value = _named(event)
            if name == "End" and _named(value)[0] == tag:
                break
            if name in ("Text", "Html"):
                pieces.append(value)
            elif name == "Code":
                pieces.append(_code_span(value))
            elif name == "SoftBreak":
                pieces.append(" ")
        return "".join(pieces)

    def _finish(self, kind: Kind) -> None:
        if self._pieces:
            self._add(kind, "".join(self._pieces).strip())
            self._pieces = []

    def _add(self, kind: Kind, text: str) -> None:
        if text:
            self._blocks.append(Block(kind, text, any(self._quotes), bool(self._lists), self._number))
            self._number = None


def _named(event: Any) -> tuple[str, Any]:
    """Take apart one of the parser's values, which is a name, or a mapping from a name to its details."""
    if isinstance(event, str):
        return event, None
    named: tuple[str, Any] = event.popitem()
    return named


def _longest_backticks(code: str) -> int:
    return max(map(len, _BACKTICKS.findall(code)), default=0)


def _code_span(code: str) -> str:
    if "`" not in code:
        return f"`{code}`"
    fence = "`" * (_longest_backticks(code) + 1)
    return f"{fence} {code} {fence}"


def _fenced(code: str, language: str) -> str:
    fence = "`" * (_longest_backticks(code) + 1) if "```" in code else "```"
    lines = code.removesuffix("\n")
    return f"{fence}{language.replace('`', '')}\n{lines}\n{fence}"
