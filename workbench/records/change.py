"""What a pull request proposes, and the view of it that raters and instruments get."""

from typing import Literal

from workbench.records.base import Record


class ChangedFile(Record):
    path: str
    patch: str | None = None
    """Unified diff hunks with no file header. None for a binary file, or when the source gave none."""
    status: Literal["added", "modified", "removed", "renamed"] = "modified"
    previous_path: str | None = None
    binary: bool = False


class Issue(Record):
    title: str
    body: str = ""


class Check(Record):
    name: str
    conclusion: str | None = None


class Change(Record):
    """The parts of a pull request that are on the allow-list, as its author wrote them."""

    title: str
    body: str = ""
    files: tuple[ChangedFile, ...] = ()
    issues: tuple[Issue, ...] = ()
    checks: tuple[Check, ...] = ()
    related_tests: tuple[str, ...] = ()
    """Paths of tests already in the repository whose names suggest that they cover the changed files."""


class Omission(Record):
    """Text that the size budget left out of a view."""

    what: str
    """A file's path, or the name of a part of the prose."""
    characters: int


class BlindView(Change):
    """A change with every known tell removed. Only `workbench.blinding` builds one from a pull request."""

    omitted: tuple[Omission, ...] = ()
