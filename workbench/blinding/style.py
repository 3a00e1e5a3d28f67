"""The one plain style in which every description is shown, because layout tells who wrote it."""

import re
from collections.abc import Iterator

import pcre2

from workbench.blinding.blocks import UNTICKED, Block, blocks_of

# Headings that any description could have. Others, such as "Known issues" or "Test results", are evidence.
_TEMPLATE_HEADING = re.compile(
    r"""
    (?:(?:pr|pull\ request|change|executive|technical|detailed|short|brief)\ )?
        (?:summary|description|overview|details)(?:\ of\ (?:the\ )?changes?)?
  | (?:(?:key|main|proposed|code|technical)\ )?changes?(?:\ (?:made|included|proposed))?
  | what(?:['’]s|\ has|\ was)?\ changed | what\ (?:does\ )?this\ (?:pr|change)\ do(?:es)? | what | why | how
  | tl;?dr | purpose | motivation(?:\ and\ context)? | context | background | rationale
  | test(?:s|ing)?(?:\ (?:plan|notes))?
  | how\ (?:has\ this\ been|was\ (?:this|it)(?:\ patch)?)\ tested
  | (?:pr\ |review\ )?checklist | (?:additional\ |other\ )?(?:notes?|information|context)
    """,
    re.VERBOSE,
)
_LONGEST_TEMPLATE_HEADING = 40
# Without its heading, such an answer would mean nothing.
_BARE_ANSWER = re.compile(
    r"(?:none|n/?a|no|yes|not (?:run|tested|needed|applicable)|skipped|todo|tbd)(?! \w)\b", re.I
)
# What is left of a list that was typed in a heading, in bold, or with a bullet that Markdown does not know.
_MARKERS = re.compile(r"(?:[ \t]*+(?:\d{1,3}\\?[.)]|\\?[-*+]|[•◦▪‣]|#{1,6}|\[[xX]\]) ++)++|[ \t]++")
_TYPED_NUMBER = re.compile(r"^[ \t#]*+(\d{1,3})\\?[.)] ++", re.MULTILINE)
# Such as "step 3", "see (2)" and "4 above". "Step 3:" only names itself.
_REFERS_TO_A_NUMBER = pcre2.compile(
    r"""
    \b(?:step|point|item|option|case|scenario|approach|number|no\.)s?\ [(#]?\d\d?\b(?![.,]\d|:)
  | \b(?:see|in|of|from|to|for|with|and|or|after|before)\ \(?\d\d?\) | \b\d\d?\)?\ (?:above|below)\b
    """,
    pcre2.VERBOSE | pcre2.IGNORECASE,
)
_RULE = re.compile(r"[-=_* ]++")
_MOST_WORDS_IN_A_LEAD = 8


def plain_style(markdown: str) -> str:
    """Rewrite a description as plain paragraphs, with its code, tables, links and quotations.

    Each point of a list becomes a paragraph. A template's heading is dropped, and any other heading leads
    into the text under it. Points keep their numbers only if the text refers to one, since some agents
    never number theirs.
    """
    typed = blocks_of(markdown)
    if _needs_numbers(typed):
        typed = [part for block in typed for part in _numbered(block)]
    blocks = [part for block in typed for part in _tidied(block)]
    paragraphs = []
    lead = ""
    for index, block in enumerate(blocks):
        if block.kind != "heading":
            paragraphs.append(_shown(block, lead))
            lead = ""
            continue
        below = blocks[index + 1 : index + 3]
        if _is_template(block.text) and not (below and _BARE_ANSWER.match(below[0].text)):
            continue
        if not (below and below[0].kind == "paragraph" and _can_lead(block.text)):
            paragraphs.append(_shown(block))
        elif [each.listed for each in below] == [True, True]:
            # Joined to a list's first point, "Not tested" would seem to say nothing of the others.
            paragraphs.append(_shown(block.with_text(_as_lead(block.text))))
        else:
            lead = f"{_as_lead(block.text)} "
    return "\n\n".join(paragraphs)


def _needs_numbers(blocks: list[Block]) -> bool:
    has_numbers = any(block.number is not None or _TYPED_NUMBER.match(block.text) for block in blocks)
    return has_numbers and bool(_REFERS_TO_A_NUMBER.search("\n".join(block.text for block in blocks)))


def _numbered(block: Block) -> Iterator[Block]:
    """Write a point's number as "(3)", whether its list gave it or it was typed, as in a heading."""
    label = "" if block.number is None else f"({block.number}) "
    if block.kind != "verbatim":
        yield block.with_text(label + _TYPED_NUMBER.sub(r"(\1) ", block.text))
        return
    if label:
        yield block.with_text(label, "paragraph")
    yield block


def _tidied(block: Block) -> Iterator[Block]:
    """Take stray markers off a block's lines. A template's heading that was typed as a line becomes one."""
    if block.kind == "verbatim":
        yield block
        return
    lines: list[str] = []
    for typed in block.text.split("\n"):
        line = _unmarked(typed)
        if _is_template(line):
            if lines:
                yield block.with_text("\n".join(lines))
            lines = []
            yield block.with_text(line, "heading")
        elif line and not _RULE.fullmatch(line):
            lines.append(line)
    if text := "\n".join(lines):
        yield block if text == block.text else block.with_text(text)


def _unmarked(line: str) -> str:
    if markers := _MARKERS.match(line):
        line = line[markers.end() :]
    if line.startswith("[ ] "):
        line = line.replace("[ ] ", UNTICKED, 1)
    return line.rstrip()


def _is_template(heading: str) -> bool:
    return len(heading) <= _LONGEST_TEMPLATE_HEADING and bool(
        _TEMPLATE_HEADING.fullmatch(heading.rstrip(":? ").lower())
    )


def _can_lead(heading: str) -> bool:
    return len(heading.split()) <= _MOST_WORDS_IN_A_LEAD and not heading.endswith((".", "!"))


def _as_lead(heading: str) -> str:
    return heading if heading.endswith("?") else f"{heading.rstrip(': ')}:"


def _shown(block: Block, lead: str = "") -> str:
    text = lead + block.text
    return "> " + text.replace("\n", "\n> ") if block.quoted else text
