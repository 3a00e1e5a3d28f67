"""The names that are known to belong to a pull request: its people, its repository and its number."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import pcre2

from workbench.blinding.hits import Hit, matches, occurs
from workbench.blinding.tells import Tells
from workbench.records.names import is_ordinary_word
from workbench.records.pull_request import PullRequest

_CREDIT_LINE = pcre2.compile(r"(?i)(?:requested by|co-authored-by|signed-off-by)[:*_\s]{1,9}([^\n]{1,120})")
_CREDITED = re.compile(r"[\w.+-]+@[\w.-]+\w|(?<=@)[\w-]+|^[A-Z][\w'-]+(?: [A-Z][\w'-]+)+(?= *(?:[(<]|$))")
_SAYS_WHO = re.compile(
    r"(?:(?:todo|fixme|note|hack) ?\(|/(?-i:home|Users)/|github\.com/|\bthanks,? (?:to )?|\bcc:? |©.{0,12}"
    r"|@author +|\b(?:author|maintainer)s?_*[\"']?(?:: +|\s*[:=]\s*\[?[\"'])|copyright (?:\(c\) )?[\d, -]*"
    r"|\b(?:written|created|contributed|reviewed|requested|reported|suggested|approved) by )\Z",
    re.IGNORECASE,
)
# Words come before a mention on its line. Nothing comes before a decorator.
_BEFORE_MENTION = re.compile(r"(?:[\w,:#]|//) [(\[]?\Z")
_REST_OF_LINK = (
    r"(?:#\d+|@[0-9a-f]{7,40}\b|/(?:pulls?|issues|commits?|compare|actions|discussions)/[\w./#?=&%-]*\w)"
)
_HOST_BEFORE = re.compile(r"(?://[\w.:-]+/(?:[\w-]+/)*|@[\w.-]+:)\Z")
_BEFORE_NUMBER = re.compile(r"\b(?:pr|pulls?|pull request|gh)(?:[ /_-]|:`)?#?\Z|[(\[]#\Z", re.IGNORECASE)
# A bare #1 is more often a count, and #333 after a colon or a quote is a colour.
_BARE_HASH = re.compile(r"""(?<![&"'\w:])(?<!: )(?<!solid )#\d{2,}\b(?![;"'])""")
_WORD_IN_A_PATH = re.compile(r"[^\W_]++")
# In code, a short run of letters is more likely a variable or a package than a login.
_SHORTEST_IN_CODE = 6
_SHORTEST_IN_PROSE = 4
_SHORTEST_HASH = 7


class Identities:
    """A name that is also a word or a package is hidden only where the text shows that it names someone."""

    def __init__(self, pull_requests: Sequence[PullRequest], tells: Tells) -> None:
        facts = [pull_request.facts for pull_request in pull_requests]
        # A repository on GitHub Enterprise may come with its host in front.
        slugs = [fact.repository.lower().split("/")[-2:] for fact in facts]
        self._tells = tells
        self._slugs = sorted({"/".join(slug) for slug in slugs if len(slug) == 2})
        self._packages = {slug[-1] for slug in slugs}
        self._numbers = sorted({str(fact.number) for fact in facts if fact.number})
        self.projects = sorted({part for slug in slugs for part in slug if part})
        self.people = sorted({name for pull_request in pull_requests for name in _people(pull_request)})

    def find(self, text: str, *, in_code: bool) -> Iterator[Hit]:
        """Find identities that are hidden in any text. In code, `owner/repo` stays in a package's path."""
        for name in self.people:
            if occurs(name, text):
                yield from self._person(name, text, _SHORTEST_IN_CODE)
        for found in self.repositories(text):
            if not (in_code and _is_in_a_path(found)):
                yield Hit(*found.span(), "repository")
        for number in self._numbers:
            if occurs(number[:_SHORTEST_HASH], text):
                yield from _own_number(number, text)

    def repositories(self, text: str) -> Iterator[re.Match[str]]:
        for slug in self._slugs:
            if occurs(slug, text):
                pattern = rf"(?<!\w)(?<!\w-){re.escape(slug)}(?![\w-])(?P<link>{_REST_OF_LINK})?"
                yield from re.finditer(pattern, text, re.IGNORECASE)

    def find_in_prose(self, prose: str) -> Iterator[Hit]:
        """Find people in prose. It has no variables, so short logins and parts of a name count too."""
        for name in {part for person in self.people for part in (person, *person.split())}:
            if occurs(name, prose):
                yield from self._person(name, prose, _SHORTEST_IN_PROSE)

    def find_in_path(self, path: str) -> Iterator[Hit]:
        """Find the pull request's number in a path, such as a changelog fragment's."""
        for number in self._numbers:
            if len(number) >= 3 and number in path:
                words = _WORD_IN_A_PATH.finditer(path)
                yield from (Hit(*word.span(), "number") for word in words if word[0] == number)

    def is_ordinary(self, name: str) -> bool:
        """Whether a name means something else too: a common word, a term of the trade, or a product."""
        tells, name = self._tells, name.removesuffix("[bot]")
        return (
            name.isdigit()
            or tells.is_one("ordinary", name)
            or tells.is_one("agent", name)
            or is_ordinary_word(name)
        )

    def _person(self, name: str, text: str, shortest: int) -> Iterator[Hit]:
        if not name.isascii():
            shortest = 2
        elif not name.isalpha():
            shortest = 3
        long_enough = len(name) >= shortest
        is_a_word = name.lower() in self._packages or self.is_ordinary(name) or _is_an_identifier(name, text)
        distinctive = long_enough and not is_a_word
        # Chinese and Japanese put no space around a name.
        pattern = rf"@?(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])(?:\[bot\])?"
        for hit in matches(pattern, text, "person"):
            if distinctive or _names_someone(text, hit):
                yield hit


def _is_an_identifier(name: str, text: str) -> bool:
    """Tell whether a name of letters alone is called, assigned to or imported, as no login is."""
    as_code = rf"(?<![\w@/-]){name}(?:\(| = )|(?:\bimport |\b(?:self|this)\.|\n[-+ ] ++@){name}\b"
    return name.isalpha() and re.search(as_code, text, re.IGNORECASE) is not None


def _names_someone(text: str, hit: Hit) -> bool:
    before, after = text[max(0, hit.start - 40) : hit.start], text[hit.end : hit.end + 2]
    if re.match(r"[(_-]|\.\w", after):
        return False
    is_mention = text[hit.start] == "@" and not after.startswith("/") and _BEFORE_MENTION.search(before)
    return bool(is_mention or _SAYS_WHO.search(before))


def _is_in_a_path(slug: re.Match[str]) -> bool:
    """Tell whether `owner/repo` is part of a path, as in a Go import, a Java folder or an npm package."""
    text, (start, end) = slug.string, slug.span()
    before, after = text[max(0, start - 100) : start], text[end : end + 1]
    return not (slug["link"] or _HOST_BEFORE.search(before)) and (before.endswith(("/", "@")) or after == "/")


def _people(pull_request: PullRequest) -> set[str]:
    """Return the people whom the source names, and those whom the description credits."""
    facts = pull_request.facts
    lines = islice(_CREDIT_LINE.finditer(pull_request.change.body), 20)
    credited = (name for line in lines for name in _CREDITED.findall(line[1]))
    # Any other app keeps its suffix, since without it `codecov[bot]` is a product that code may use.
    names = {(facts.author or "").removesuffix("[bot]"), *facts.reviewers, *facts.identities, *credited}
    return {name.strip().removeprefix("@") for name in names} - {""}


def _own_number(number: str, text: str) -> Iterator[Hit]:
    if not number.isdigit() or len(number) > 9:
        if len(number) >= _SHORTEST_HASH:
            yield from matches(rf"\b{re.escape(number[:_SHORTEST_HASH])}\w*", text, "commit")
        return
    end = 0
    while (start := text.find(number, end)) >= 0:
        end = start + len(number)
        before, after = text[max(0, start - 15) : start], text[end : end + 2]
        if after[:1].isalnum() or before[-1:].isdigit():
            continue
        hashed = before.endswith("#")
        linked = before.endswith("[") and after == "]("
        if linked or _BEFORE_NUMBER.search(before) or (hashed and _BARE_HASH.match(text, start - 1)):
            yield Hit(start - 1 if hashed else start, end, "number")
