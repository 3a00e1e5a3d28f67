"""Addresses, mentions, links, home folders and images, which take more than a pattern to tell from code."""

import re
from collections.abc import Callable, Iterator, Sequence

from workbench.blinding.hits import Hit, occurs

_DOMAIN = re.compile(
    r"@(?!(?:self|this|np|torch|\dx|v?\d+(?=\.[\dx]\b))\.)"
    r"((?:[a-z0-9-]{1,63}+\.){1,6}[a-z]{2,24}+)(?![\w(-]|\.\w|:[/~])",
    re.IGNORECASE,
)
# Other endings are as likely to be an attribute or a file's suffix.
_USUAL_ENDING = re.compile(
    r"\.(?:com|org|net|edu|gov|dev|info|app|xyz|tech|email|cloud|example|local|(?:ac|co|com|edu)\.\w\w"
    r"|(?!js|ts|py|rs|go|md|sh|rb|id|to|is|as|on|[a-z]x)[a-z]{2})$",
    re.IGNORECASE,
)
_LOCAL_PART = re.compile(r"(?<![\w.%])[a-z0-9][\w.+%-]*+(?:\[bot\])?\Z", re.IGNORECASE | re.ASCII)
_NOT_A_MAILBOX = {"git", "this", "return", "super", "root", "ubuntu", "ec2-user", "deploy"}
_HOST_BEFORE = re.compile(r"://[^\s/]*\Z|\b(?:ssh|scp|sftp|rsync) +(?:-\S+ +(?:\S+ +)?)*\Z")
_PLACEHOLDER = re.compile(
    r"(?:^|\.)(?:example|test|domain|company|email|host(?:name)?|server|foo|bar|acme|[a-z])(?:\.\w+)?$", re.I
)
_NAME_BEFORE = re.compile(r"(?:(?<=[a-z:,] )[A-Z]\w*+ )?(?:[A-Z][\w'-]*+ ){1,2}(?:\w*\d\w* )?[(<]\Z")
_CREDIT_BEFORE = re.compile(
    r"author|maintainer|copyright|contact|-by:|\w <\Z|^[-+ ]\s*(?:# |// |\* )", re.IGNORECASE
)
_MENTION = re.compile(
    r"@(?<![a-zA-Z0-9@/.\\]@)([a-zA-Z0-9][\w-]{0,38}+)(?:\[bot\])?(?![/(\w]|\.\w)", re.ASCII
)
_LOGIN = re.compile(r"[a-z][a-z_-]{2,}+\d[a-z\d_-]*+")
_URL = re.compile(r"""https?://[^\s"`<>)\]]*[^\s"`<>)\].,;:*_']""")
_HOME = re.compile(r"(?<![\w.~/-])(?:/home/|/Users/|[A-Z]:\\Users\\)([\w.-]++)[/\\]")
_IMAGE = re.compile(r"!\[[^\[\]\n]{0,300}+\]\([^)\n]{0,2000}+\)|<(?i:img|video)\b[^<>]*+>")


def emails(text: str, *, in_code: bool, any_ending: bool = False) -> Iterator[Hit]:
    """Find e-mail addresses. In code, one at a made-up domain is test data, unless it credits someone."""
    for domain in _at_each(_DOMAIN, text):
        local = _LOCAL_PART.search(text, max(0, domain.start() - 80), domain.start())
        if not local or local[0] in _NOT_A_MAILBOX:
            continue
        start, end = local.start(), domain.end()
        before = text[max(0, start - 60) : start].rpartition("\n")[2]
        if _HOST_BEFORE.search(before):
            continue
        if not (any_ending or _USUAL_ENDING.search(domain[1]) or before.endswith(("<", "mailto:"))):
            continue
        if in_code and _PLACEHOLDER.search(domain[1]) and not _CREDIT_BEFORE.search(before):
            continue
        if (name := _NAME_BEFORE.search(before)) and text[end : end + 1] in (")", ">"):
            start, end = start - len(name[0]), end + 1
        yield Hit(start, end, "e-mail address")


def mentions(prose: str, is_annotation: Callable[[str], bool]) -> Iterator[Hit]:
    return (Hit(*at.span(), "mention") for at in _at_each(_MENTION, prose) if not is_annotation(at[1]))


def logins(text: str) -> Iterator[Hit]:
    """Find mentions that cannot be decorators, even in quoted output: lower-case words with a digit."""
    return (Hit(*at.span(), "mention") for at in _at_each(_MENTION, text) if _LOGIN.fullmatch(at[1]))


def links(prose: str, names: Sequence[str]) -> Iterator[Hit]:
    """Find links that hold one of the names, such as a project's own site or a contributor's fork."""
    present = [name.lower() for name in names if occurs(name, prose)]
    for url in _URL.finditer(prose) if present else ():
        parts = re.split(r"[/.]", url[0].lower())
        if any(name in parts or f"/{name}/" in url[0].lower() for name in present):
            yield Hit(*url.span(), "link")


def homes(text: str, is_in_the_diff: Callable[[str], bool]) -> Iterator[Hit]:
    """Find the owner of a home folder, who may be the author or the account under which an agent runs."""
    for home in _HOME.finditer(text) if "/home/" in text or "Users" in text else ():
        if not is_in_the_diff(home[0]):
            yield Hit(*home.span(1), "home folder")


def images(prose: str) -> Iterator[Hit]:
    """Find images, whose addresses and default names date them and lead back to the pull request."""
    for image in _IMAGE.finditer(prose) if "!" in prose or "<" in prose else ():
        yield Hit(*image.span(), "image", "[image]")


def _at_each(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """Match a pattern at each @. A string finds those many times as fast as a pattern does."""
    start = -1
    while (start := text.find("@", start + 1)) >= 0:
        if found := pattern.match(text, start):
            yield found
