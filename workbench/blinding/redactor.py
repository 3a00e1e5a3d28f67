"""Finds and hides the tells in one entry's text.

Hiding and checking use the same search, and hiding goes on until that finds nothing, because taking one
tell out can bring the halves of another together.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Literal

import pcre2

from workbench.blinding import addresses, markup
from workbench.blinding.hits import MASK, Hit, matches, occurs, replace
from workbench.blinding.identities import Identities
from workbench.blinding.style import plain_style
from workbench.blinding.tells import Tells
from workbench.records.pull_request import PullRequest

Form = Literal["title", "prose", "code", "path"]

_MOST_PASSES = 24
_VENDOR = re.compile(r"^(?:openai|github|google)[ _-]|[ _-].*", re.IGNORECASE)
_MAKER = re.compile(r"^(?:openai|github|google) ")
_ANY_AI = r"(?<![a-z.])(?:ai|llms?|gpt|openai|anthropic|gemini|deepseek|chatbot)(?![a-z])"
# Most cursors belong to a database or a mouse.
_THE_EDITOR = r"(?<![\w)])\.cursor|cursor(?:\.com|\.sh|[ _-]?(?:rules|ide|agent|editor|mcp))"
# The code can be about one of these without naming any AI.
_ALSO_ORDINARY = re.compile(r"^(?:an? |the )?(prompt|agent|model)")
_MENTIONS_OF_A_TOPIC = 2
_AS_PRODUCT = r"(?![\w/-]|\.\w| (?:API|SDK|models?|Sonnet|Opus|Haiku|\d))"
_DEAD_LINK = re.compile(rf"\[([^\[\]\n]{{0,300}}+)\]\({MASK}\)")
_MASK_ENDS_A_LINE = re.compile(rf"{MASK}[^\w\n{MASK}]*+$", re.MULTILINE)
# A search for the @ is much quicker than a look at each line.
_ANNOTATION = pcre2.compile(r"@(?<=\n[-+ ][ \t/*]{0,200}@)(\w++)")


class Redactor:
    def __init__(self, pull_requests: Sequence[PullRequest], tells: Tells) -> None:
        self._pull_requests = pull_requests
        self._tells = tells
        self._identities = Identities(pull_requests, tells)
        self._topics: dict[str, bool] = {}

    def hide(self, text: str, form: Form) -> str:
        for _ in range(_MOST_PASSES):
            bare = self._without_boilerplate(text, form) if form in ("title", "prose") else text
            text = self._masked(bare, form)
            if text == bare:
                break
        return text

    def hide_by_layout(self, description: str) -> str:
        """Hide the tells that are found by their layout, before that is lost."""
        masked = self._masked(self._without_boilerplate(description, "prose"), "prose")
        # Such a line may now say nothing, and its heading should go with it.
        return self._without_boilerplate(masked, "prose") if _MASK_ENDS_A_LINE.search(masked) else masked

    def known_tells(self, text: str, form: Form) -> list[Hit]:
        return [*self._boilerplate(text, form), *self._names(text, form)]

    def possible_tells(self, text: str, form: Form) -> Iterator[Hit]:
        """Find what may be a tell but is left in on purpose, because it may be evidence."""
        anywhere = self._tells.find("suspects", text)
        yield from anywhere
        for found in self._identities.repositories(text):
            yield Hit(*found.span(), "names the repository")
        if form in ("title", "prose"):
            listed = {hit.start for hit in anywhere}
            yield from (hit for hit in self._tells.find("prose_suspects", text) if hit.start not in listed)
            for name in self._identities.people:
                if not self._tells.is_one("agent", name):
                    yield from _words(name, text, "may name a person")

    def _without_boilerplate(self, text: str, form: Literal["title", "prose"]) -> str:
        for _ in range(_MOST_PASSES):
            text = markup.plain(text) if form == "prose" else " ".join(text.split())
            if not (hits := list(self._boilerplate(text, form))):
                break
            gaps = (hit._replace(replacement=" ") for hit in hits)
            text = markup.remove(text, hits) if form == "prose" else replace(text, gaps)
        return text

    def _masked(self, text: str, form: Form) -> str:
        if not (hits := list(self._names(text, form))):
            return text
        masked = replace(text, hits)
        return _DEAD_LINK.sub(r"\1", masked) if form == "prose" else masked

    def _boilerplate(self, text: str, form: Form) -> Iterator[Hit]:
        if form == "title":
            yield from self._tells.find("titles", text)
        elif form == "prose":
            prose = markup.without_code(text)
            yield from self._tells.find("passages", prose)
            if found := self._tells.find_each(("prompts", "sentences", "disclosures"), prose):
                yield from (hit for hit in found["prompts"] if not self._is_about("prompt"))
                # A change that is about an AI must speak of it.
                told = (hit for hit in found["disclosures"] if not self._is_about(prose[hit.start : hit.end]))
                yield from markup.whole_sentences(prose, [*found["sentences"], *told])

    def _is_about(self, assistant: str) -> bool:
        """Tell whether the title names it, or the code does so more than in passing, as a lockfile may."""
        name = _MAKER.sub("", assistant.lower()).split()[0]
        if name == "cursor":
            pattern = _THE_EDITOR
        elif self._tells.is_one("agent", assistant):
            pattern = re.escape(name)
        elif ordinary := _ALSO_ORDINARY.search(assistant.lower()):
            pattern = ordinary[1]
        elif name == assistant.lower():
            # Opus is also a codec, and grok a language of patterns.
            pattern = rf"{_ANY_AI}|(?<![a-z.]){re.escape(name)}(?![a-z])"
        else:
            pattern = _ANY_AI
        if pattern not in self._topics:
            topic = pcre2.compile(pattern)
            in_code = len(list(islice(topic.finditer(self._code), _MENTIONS_OF_A_TOPIC)))
            self._topics[pattern] = in_code == _MENTIONS_OF_A_TOPIC or bool(topic.search(self._titles))
        return self._topics[pattern]

    def _names(self, text: str, form: Form) -> Iterator[Hit]:
        yield from self._identifying(text, in_code=form in ("code", "path"))
        if form == "path":
            yield from self._identities.find_in_path(text)
        elif form != "code":
            prose = markup.without_code(text)
            yield from self._identities.find_in_prose(prose)
            yield from self._tells.find("prose_masks", prose)
            yield from addresses.emails(prose, in_code=False, any_ending=True)
            yield from addresses.images(prose)
            yield from addresses.mentions(prose, self._is_annotation)
            yield from addresses.logins(text)
            yield from addresses.homes(text, lambda path: path.lower() in self._code)
            yield from addresses.links(prose, [*self._identities.projects, *self._identities.people])
            yield from self._projects(prose)
            yield from self._own_agents(prose)

    def _identifying(self, text: str, *, in_code: bool) -> Iterator[Hit]:
        """Find what is masked even in code."""
        yield from self._identities.find(text, in_code=in_code)
        yield from self._tells.find("masks", text)
        yield from addresses.emails(text, in_code=in_code)

    def _projects(self, prose: str) -> Iterator[Hit]:
        """Find the project's names, unless the code shows them anyway: masking would only cost evidence."""
        for name in self._identities.projects:
            hits = list(_words(name, prose, "repository")) if len(name) > 3 else []
            if hits and not self._identities.is_ordinary(name) and name not in self._code:
                yield from hits

    def _own_agents(self, prose: str) -> Iterator[Hit]:
        """Find the name of the agent that wrote the change, unless the change is about that agent."""
        for pull_request in self._pull_requests:
            name = _VENDOR.sub("", pull_request.facts.agent or "")
            if not name or not occurs(name, prose):
                continue
            if name.lower() in self._titles or name.lower() in self._code:
                continue
            pattern = rf"(?<![\w./-])(?:GitHub |OpenAI )?({re.escape(name)})(?: Code\b| AI\b)?+{_AS_PRODUCT}"
            for match in re.finditer(pattern, prose, re.IGNORECASE):
                if match[1] == name or self._tells.is_one("agent", match[1]):
                    yield Hit(*match.span(), "agent's name")

    @cached_property
    def _titles(self) -> str:
        """The titles in lower case, without their tags."""
        titles = (pull_request.change.title for pull_request in self._pull_requests)
        return "\n".join(replace(title, self._tells.find("titles", title)) for title in titles).lower()

    def _is_annotation(self, name: str) -> bool:
        return self._tells.is_one("annotation", name) or name in self._annotations

    @cached_property
    def _code(self) -> str:
        code = self._paths_and_patches
        return replace(code, self._identifying(code, in_code=True)).lower()

    @cached_property
    def _annotations(self) -> set[str]:
        return {found[1] for found in _ANNOTATION.finditer(self._paths_and_patches)}

    @property
    def _paths_and_patches(self) -> str:
        files = (file for pull_request in self._pull_requests for file in pull_request.change.files)
        return "\n".join(text for file in files for text in (file.path, file.patch or ""))


def blind_descriptions(redactors: Sequence[Redactor], descriptions: Sequence[str]) -> list[str]:
    """Hide each description's tells with its own redactor, then its layout, and look again."""
    masked = list(map(Redactor.hide_by_layout, redactors, descriptions))
    styled = list(map(plain_style, masked))
    return [redactor.hide(text, "prose") for redactor, text in zip(redactors, styled, strict=True)]


def _words(name: str, text: str, kind: str) -> Iterator[Hit]:
    if occurs(name, text):
        yield from matches(rf"(?<![\w./@-]){re.escape(name)}(?![\w/-]|\.\w)", text, kind)
