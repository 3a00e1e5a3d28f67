"""The names that are known to belong to a pull request: its people, its repository and its number."""

import re
from collections.abc import Container, Iterator, Sequence
from functools import cache

from workbench.blinding.hits import Hit
from workbench.blinding.tells import Tells
from workbench.records.pull_request import PullRequest

_CREDIT_LINE = re.compile(r"(?:requested by|co-authored-by|signed-off-by)[:*_\s]{1,9}([^\n]{1,120})", re.I)
_CREDITED = re.compile(r"[\w.+-]+@[\w.-]+\w|(?<=@)[\w-]+|^[A-Z][\w'-]+(?: [A-Z][\w'-]+)+(?= *(?:[(<]|$))")
_SAYS_WHO = re.compile(
    r"(?:(?:todo|fixme|note|hack) ?\(|/(?-i:home|Users)/|github\.com/|\bthanks,? (?:to )?|\bcc:? |©.{0,12}"
    r"|(?:@author|\bauthors?_*\W{0,2}[:=]|\bmaintainers?\W{0,2}[:=]|copyright (?:\(c\) )?[\d, -]*)\W{0,4})\Z",
    re.IGNORECASE,
)
_REST_OF_LINK = r"(?:#\d+|/(?:pulls?|issues|commits?|compare|actions|discussions)/[\w./#?=&%-]*\w)"
# In code, a short run of letters is more likely a variable or a package than a login.
_SHORTEST_LOGIN_IN_CODE = 6


class Identities:
    """A name that is also a word or a package is hidden only where the text shows that it names someone."""

    def __init__(self, pull_requests: Sequence[PullRequest], tells: Tells) -> None:
        facts = [pull_request.facts for pull_request in pull_requests]
        self._tells = tells
        self._repositories = {fact.repository.lower() for fact in facts if "/" in fact.repository}
        self._packages = {fact.repository.lower().rpartition("/")[2] for fact in facts}
        self._numbers = {str(fact.number).lower() for fact in facts}
        self.people = {name for pull_request in pull_requests for name in _people(pull_request)}
        self.projects = {part for fact in facts for part in fact.repository.lower().split("/")[-2:] if part}

    def find(self, text: str, *, in_prose: bool = False) -> Iterator[Hit]:
        lowered = text.lower()
        for name in self.people:
            if name in lowered:
                yield from self._person(name, text, in_prose=in_prose)
        for repository in self._repositories:
            # A GitHub Enterprise repository may be known by its host as well.
            slug = "/".join(repository.split("/")[-2:])
            if slug in lowered:
                yield from _hits(rf"(?<![\w-]){re.escape(slug)}(?![\w-]){_REST_OF_LINK}?", text, "repository")
        for number in self._numbers:
            if number[:7] in lowered:
                yield from _hits(_own_number(number), text, "number")

    def find_in_path(self, path: str) -> Iterator[Hit]:
        """A changelog fragment is often named for its pull request."""
        for number in self._numbers:
            if len(number) >= 3 and number in path:
                yield from _hits(rf"(?<![^\W_]){re.escape(number)}(?![^\W_])", path, "number")

    def _person(self, name: str, text: str, *, in_prose: bool) -> Iterator[Hit]:
        for match in re.finditer(
            rf"@?(?<![^\W_]){re.escape(name)}(?![^\W_])(?:\[bot\])?", text, re.IGNORECASE
        ):
            start, end = match.span()
            # Capitals or brackets would make it an annotation, and a slash a package's scope.
            mention = (
                text[start] == "@" and text[end : end + 1] not in ("(", "/", ".") and in_comment(text, start)
            )
            if (
                self._is_distinctive(name, in_prose=in_prose)
                or mention
                or _SAYS_WHO.search(text, max(0, start - 40), start)
            ):
                yield Hit(start, end, "person")

    def _is_distinctive(self, name: str, *, in_prose: bool) -> bool:
        if name in self._packages or name in _ROLES or name.isdigit() or self._tells.is_agent(name):
            return False
        if not name.isalpha() or not name.isascii():
            return len(name) > 2 or not name.isascii()
        return len(name) >= (4 if in_prose else _SHORTEST_LOGIN_IN_CODE) and not is_word(name)


# Accounts whose names code uses in their own right.
_ROLES = {
    "github",
    "github-actions",
    "dependabot",
    "renovate",
    "web-flow",
    "ubuntu",
    "admin",
    "vercel",
    "jenkins",
}


def in_comment(text: str, position: int) -> bool:
    """Whether words come before this on its line, as they do before a mention but not before a decorator."""
    return re.search(r"(?:[\w,:#]|//) [(\[]?\Z", text[max(0, position - 4) : position]) is not None


def is_word(name: str) -> bool:
    return name in _english()


def _people(pull_request: PullRequest) -> set[str]:
    facts = pull_request.facts
    credited = {
        name
        for line in _CREDIT_LINE.findall(pull_request.change.body)[:20]
        for name in _CREDITED.findall(line)
    }
    names = {facts.author or "", *facts.reviewers, *facts.identities, *credited}
    return {name.strip().lower().removeprefix("@").removesuffix("[bot]") for name in names} - {""}


def _own_number(number: str) -> str:
    if not number.isdigit() or len(number) > 9:
        return rf"\b{re.escape(number[:7])}\w*" if len(number) >= 7 else "(?!)"
    named = rf"\b(?:pr|pull|pulls|pull request|gh)(?:[ /_-]|:`)?#?{number}\b|(?<=[(\[])#{number}(?=[)\]])"
    # A bare #1 is more often a count, and #333 after a colon or a quote is a colour.
    bare = rf"""(?<![&"'\w])(?<!: )(?<!:)(?<!solid )#{number}\b(?![;"'])"""
    return f"{named}|{bare}" if len(number) > 1 else named


def _hits(pattern: str, text: str, kind: str) -> Iterator[Hit]:
    return (Hit(*match.span(), kind) for match in re.finditer(pattern, text, re.IGNORECASE))


@cache
def _english() -> Container[str]:
    from spellchecker import SpellChecker

    return SpellChecker(language="en")
