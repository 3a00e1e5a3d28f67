"""Builds the blind item for an entry, and checks any item for what it still gives away."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from pydantic import Field

from workbench.blinding.budget import fit
from workbench.blinding.emoji import without_emoji
from workbench.blinding.hits import Hit
from workbench.blinding.pairs import evened
from workbench.blinding.redactor import Form, Redactor, blind_descriptions
from workbench.blinding.tells import Tells
from workbench.records.base import Record
from workbench.records.change import BlindView, Change, ChangedFile, Check, Issue
from workbench.records.item import Item, Panel
from workbench.records.protocol import Blinding
from workbench.records.pull_request import Entry, Part

_CONTEXT = 40
_LONGEST_TELL = 120
_MOST_OF_A_KIND = 3


class Suspect(Record):
    """A passage that may give away an item's author, outcome or address."""

    passage: str
    tell: str = Field(exclude=True)
    """The words of the passage that raised the suspicion."""
    kind: str
    place: str
    certain: bool
    """A known identity or tell, which blinding would hide. The others are for a person to judge."""


class Blinder:
    def __init__(self, settings: Blinding, folder: Path) -> None:
        self.settings = settings
        self._tells = Tells(folder / settings.tells if settings.tells else None)

    def item(self, entry: Entry) -> Item:
        return self.items([entry])[0]

    def items(self, entries: Sequence[Entry]) -> list[Item]:
        """Blind each part as a panel. The identities of all an entry's pull requests are hidden in each."""
        parts: list[Part] = []
        redactors: list[Redactor] = []
        for entry in entries:
            parts += evened(entry.parts)
            redactors += [Redactor(entry.pull_requests, self._tells)] * len(entry.parts)
        bodies = blind_descriptions(redactors, [self._description(part) for part in parts])
        panels = map(self._panel, parts, bodies, redactors)
        return [Item(id=entry.id, panels=tuple(islice(panels, len(entry.parts)))) for entry in entries]

    def suspects(self, entry: Entry, item: Item) -> list[Suspect]:
        """List an item's suspect passages, however it was made: the certain first, and a few of a kind."""
        redactor = Redactor(entry.pull_requests, self._tells)
        found: list[Suspect] = []
        for panel in item.panels:
            for name, text, form in texts(panel.content):
                place = name or panel.name
                if name and panel.name and len(item.panels) > 1:
                    place = f"{panel.name}, {name}"
                known = redactor.known_tells(text, form)
                if name == "checks":
                    known += self._tells.find("checks", text)
                found += _described(known, text, place, certain=True)
                found += _described(redactor.possible_tells(text, form), text, place, certain=False)
        return sorted(found, key=lambda suspect: not suspect.certain)

    def _description(self, part: Part) -> str:
        if isinstance(part.content, str) or self.settings.view != "full":
            return ""
        return part.content.change.body

    def _panel(self, part: Part, blind_body: str, redactor: Redactor) -> Panel:
        content: BlindView | str
        if isinstance(part.content, str):
            content = redactor.hide(part.content, "prose")
        else:
            content = self._view(part.content.change, blind_body, redactor)
        return Panel(name=part.name, audience=part.audience, content=content)

    def _view(self, change: Change, blind_body: str, redactor: Redactor) -> BlindView:
        """Build the blind view. This is the allow-list: a field that is not copied here is never shown."""
        hide, is_full = redactor.hide, self.settings.view == "full"
        issues = (
            Issue(title=hide(issue.title, "title"), body=hide(issue.body, "prose")) for issue in change.issues
        )
        checks = (
            Check(name=hide(check.name, "path"), conclusion=check.conclusion)
            for check in change.checks
            if not self._tells.find("checks", check.name)
        )
        view = BlindView(
            title=_blind_title(change.title, redactor) if is_full else "",
            body=blind_body,
            issues=tuple(issues) if is_full else (),
            files=tuple(_blind_file(file, redactor) for file in change.files),
            checks=tuple(checks),
            related_tests=tuple(hide(path, "path") for path in change.related_tests),
            not_retrieved=tuple(part for part in change.not_retrieved if part != "issues" or is_full),
        )
        return fit(view, self.settings.budget, hide)


def _blind_title(title: str, redactor: Redactor) -> str:
    title = redactor.hide(title, "title")
    plain = without_emoji(title)
    return title if plain == title else redactor.hide(plain, "title")


def _blind_file(file: ChangedFile, redactor: Redactor) -> ChangedFile:
    # The lines are counted here, before the size budget can cut the patch.
    additions, deletions = file.line_counts or (None, None)
    return ChangedFile(
        path=redactor.hide(file.path, "path"),
        previous_path=file.previous_path and redactor.hide(file.previous_path, "path"),
        patch=file.patch and redactor.hide(file.patch, "code"),
        status=file.status,
        binary=file.binary,
        additions=additions,
        deletions=deletions,
        not_retrieved=file.not_retrieved,
    )


def texts(content: Change | str) -> Iterator[tuple[str, str, Form]]:
    """Yield every text in a panel, with its place and its form."""
    if isinstance(content, str):
        yield "", content, "prose"
        return
    yield "title", content.title, "title"
    yield "description", content.body, "prose"
    for number, issue in enumerate(content.issues, start=1):
        yield f"linked issue {number}", issue.title, "title"
        yield f"linked issue {number}", issue.body, "prose"
    for check in content.checks:
        yield "checks", check.name, "path"
    for path in content.related_tests:
        yield "related tests", path, "path"
    for file in content.files:
        for path in filter(None, (file.path, file.previous_path)):
            yield "file list", path, "path"
        yield f"diff of {file.path}", file.patch or "", "code"


def _described(hits: Iterable[Hit], text: str, place: str, *, certain: bool) -> Iterator[Suspect]:
    shown: dict[str, list[int]] = {}
    for start, end, kind, _ in sorted(hits):
        ends = shown.setdefault(kind, [])
        if len(ends) < _MOST_OF_A_KIND and (not ends or start > ends[-1]):
            end = min(end, start + _LONGEST_TELL)
            before = text[max(0, start - _CONTEXT) : start].rpartition("\n")[2]
            after = text[end : end + _CONTEXT].partition("\n")[0]
            ends.append(end + len(after))
            passage = " ".join(f"{before}{text[start:end]}{after}".split())
            yield Suspect(passage=passage, tell=text[start:end], kind=kind, place=place, certain=certain)
