"""Pull requests with their hidden facts. Nothing that reaches a rater or an instrument may import this."""

import json
from bisect import bisect_right
from collections.abc import Callable
from datetime import datetime
from typing import Self

from pydantic import Field

from workbench.records.base import Record
from workbench.records.change import Change, ChangedFile, Evidence
from workbench.records.file_kinds import is_part_of_tests
from workbench.records.item import Audience
from workbench.records.patches import added_and_removed

Fact = str | bool | int | float | None

SIZE_BANDS = ("XS", "S", "M", "L", "XL")
_BAND_STARTS = (50, 200, 1000, 5000)

AVAILABILITY_FACTS: dict[str, Evidence] = {
    "diff_status": "diff",
    "checks_status": "checks",
    "related_tests_status": "related_tests",
    "issues_status": "issues",
}
"""The facts that say whether a part is "present", has "none", came only "in part", or was "not retrieved"."""

BACKGROUND_FACTS = {"commits_status": "commits", "reviews_status": "reviews"}
"""The same, for what GitHub gives only so that facts can be read from it. No rater or instrument sees it."""

INCOMPLETE = ("in part", "not retrieved")

_OF_THE_CHANGE = {
    *("lines_changed", "size_band", "linked_issue", "ships_tests", "base_commit"),
    *AVAILABILITY_FACTS,
    *BACKGROUND_FACTS,
}
NOT_COHORTS = {"repository", "github_id", "net_diff", *_OF_THE_CHANGE}
"""The facts that name a pull request or can be read off its view, so that a view cannot give them away."""


def size_band(lines_changed: int) -> str:
    return SIZE_BANDS[bisect_right(_BAND_STARTS, lines_changed)]


class Facts(Record):
    """What raters must not learn: where a pull request lives, who made it, and what became of it."""

    repository: str
    number: int | str
    """A commit's hash stands in where a change has no pull request."""
    github_id: int | None = None
    base_commit: str | None = None
    """The commit to which the change applies."""
    stated_lines: int | None = None
    """The lines added plus removed, as the source gives them for the whole pull request."""
    author: str | None = None
    agent: str | None = None
    """The coding agent that wrote it. None when a person did, or when nobody knows."""
    merged: bool | None = None
    created_at: datetime | None = None
    reviewers: tuple[str, ...] = ()
    identities: tuple[str, ...] = ()
    """Any other logins, names and e-mail addresses that the source ties to it, for blinding to mask."""
    extra: dict[str, Fact] = Field(default_factory=dict)

    def completed_by(self, other: "Facts") -> Self:
        """Take an unknown outcome, date or base from another copy of the pull request."""
        return self.but(
            merged=other.merged if self.merged is None else self.merged,
            created_at=self.created_at or other.created_at,
            base_commit=self.base_commit or other.base_commit,
        )

    def with_people_of(self, other: "Facts") -> Self:
        """Add everyone whom another copy names, so that blinding masks them too."""
        reviewers = {*self.reviewers, *other.reviewers}
        identities = {*self.identities, *other.identities}
        if other.author and other.author != self.author:
            identities.add(other.author)
        return self.but(reviewers=tuple(sorted(reviewers)), identities=tuple(sorted(identities)))


class PullRequest(Record):
    change: Change
    facts: Facts

    @property
    def id(self) -> str:
        return f"{self.facts.repository}#{self.facts.number}"

    def columns(self) -> dict[str, Fact]:
        """Return the facts that can be strata or cohorts, and be exported. None of them is a login."""
        facts, change = self.facts, self.change
        lines = self._lines_changed()
        issues_unknown = not change.issues and "issues" in change.not_retrieved
        return facts.extra | {
            "repository": facts.repository,
            "github_id": facts.github_id,
            "author_kind": _author_kind(facts),
            "agent": facts.agent,
            "merged": facts.merged,
            "created_at": facts.created_at.isoformat() if facts.created_at else None,
            "lines_changed": lines,
            "size_band": None if lines is None else size_band(lines),
            "linked_issue": None if issues_unknown else bool(change.issues),
            "ships_tests": self._ships_tests(),
            **{name: _status(change, part) for name, part in AVAILABILITY_FACTS.items()},
            **({"base_commit": facts.base_commit} if facts.base_commit else {}),
        }

    def _lines_changed(self) -> int | None:
        change, stated = self.change, self.facts.stated_lines
        if "diff" not in change.not_retrieved:
            return change.lines_changed
        if stated is not None:
            return max(stated, change.lines_changed or 0)
        # If every listed file is whole, then what is missing is further files, of unknown size.
        return change.lines_changed if any(map(lacks_its_patch, change.files)) else None

    def _ships_tests(self) -> bool | None:
        change, stated = self.change, self.facts.stated_lines
        if any(map(is_part_of_tests, change.files)):
            return True
        if "diff" not in change.not_retrieved:
            return False
        # The diff may lack only the patches of the files that it lists, or further files too.
        lacks_patches = any(map(lacks_its_patch, change.files))
        listed = change.lines_changed
        lacks_lines = listed is not None and stated is not None and listed < stated
        return False if lacks_patches and not lacks_lines else None


def lacks_its_patch(file: ChangedFile) -> bool:
    """Tell whether a file came with no patch, or with fewer changed lines than its source counted."""
    counted = (file.additions or 0) + (file.deletions or 0)
    return file.not_retrieved or (counted > 0 and sum(added_and_removed(file.patch)) < counted)


def _author_kind(facts: Facts) -> Fact:
    if stated := facts.extra.get("author_kind"):
        return stated
    if facts.agent:
        return "agent"
    # Some agents leave their mark only on the commits.
    is_known = facts.author and facts.extra.get("commits_status") != "not retrieved"
    return "human" if is_known else None


def _status(change: Change, part: Evidence) -> str:
    has_some = any(file.patch for file in change.files) if part == "diff" else getattr(change, part)
    return "in part" if has_some and part in change.not_retrieved else change.availability(part)


class Part(Record):
    """A pull request or a passage of text, which blinding turns into one panel."""

    name: str
    content: PullRequest | str
    audience: Audience = "everyone"


class Entry(Record):
    """One member of a study's pool: an item before blinding, with its hidden facts."""

    id: str
    parts: tuple[Part, ...]
    facts: dict[str, Fact]

    @classmethod
    def of(cls, pull_request: PullRequest) -> Self:
        part = Part(name="pull request", content=pull_request)
        return cls(id=pull_request.id, parts=(part,), facts=pull_request.columns())

    @property
    def pull_requests(self) -> list[PullRequest]:
        return [part.content for part in self.parts if isinstance(part.content, PullRequest)]

    def with_each(self, edit: Callable[[PullRequest], PullRequest]) -> Self:
        """Return a copy with each pull request edited, and its facts renewed where they follow from that."""
        parts = tuple(
            part if isinstance(part.content, str) else part.but(content=edit(part.content))
            for part in self.parts
        )
        shown = [part.content for part in parts if part.audience == "everyone"]
        judged = [content for content in shown if isinstance(content, PullRequest)]
        columns = judged[0].columns() if len(judged) == 1 else {}
        renewed = {
            name: value
            for name, value in columns.items()
            if name in _OF_THE_CHANGE or self.facts.get(name) is None
        }
        return self.but(parts=parts, facts=self.facts | renewed)


def fact_text(fact: Fact) -> str | None:
    """Return a fact as the text that tables hold, or None if it is missing or empty."""
    if fact is None or isinstance(fact, str):
        return fact or None
    if isinstance(fact, bool):
        return "true" if fact else "false"
    return json.dumps(fact)
