"""The patterns that give a pull request away: the shipped file, and a protocol's additions to it."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, Literal

import re2
from pydantic import Field

from workbench.blinding.hits import Hit
from workbench.records.base import Record
from workbench.records.errors import WorkbenchError

Table = Literal["passages", "sentences", "titles", "checks", "masks", "prose_masks", "suspects"]
_TABLES: tuple[Table, ...] = ("passages", "sentences", "titles", "checks", "masks", "prose_masks", "suspects")
_SHIPPED = Path(__file__).with_name("tells.toml")

Patterns = dict[str, tuple[str, ...]]


class TellsFile(Record):
    """Each table lists patterns under the kind of tell that they find. `tells.toml` explains the tables."""

    names: Patterns = Field(default_factory=dict)
    passages: Patterns = Field(default_factory=dict)
    sentences: Patterns = Field(default_factory=dict)
    titles: Patterns = Field(default_factory=dict)
    checks: Patterns = Field(default_factory=dict)
    masks: Patterns = Field(default_factory=dict)
    prose_masks: Patterns = Field(default_factory=dict)
    suspects: Patterns = Field(default_factory=dict)


class Tells:
    """Patterns run on RE2, which cannot backtrack, so no text and no added pattern can make blinding hang."""

    def __init__(self, extension: Path | None = None) -> None:
        files = {path: TellsFile.from_toml(path) for path in (_SHIPPED, extension) if path}
        self._names: dict[str, list[str]] = {}
        for file in files.values():
            for name, patterns in file.names.items():
                self._names.setdefault(name, []).extend(patterns)
        self._tables: dict[Table, list[tuple[str, str]]] = {table: [] for table in _TABLES}
        if extension:
            _check_names(extension, files[extension])
        for path, file in files.items():
            for table in _TABLES:
                for kind, patterns in getattr(file, table).items():
                    expanded = [self._expanded(pattern) for pattern in patterns]
                    self._tables[table] += [(kind, pattern) for pattern in expanded]
                    if path == extension:
                        _check(expanded, where=f"{path}, {table}.{kind}")

    def find(self, table: Table, text: str) -> Iterator[Hit]:
        """Each match in the text or, where a pattern has a group called `tell`, that part of the match."""
        entries = self._tables[table]
        for index in sorted(_pattern_set(tuple(entries)).Match(text) or ()):
            kind, source = entries[index]
            pattern = _compiled(source)
            part = pattern.groupindex.get("tell", 0)
            for match in pattern.finditer(text):
                start, end = match.span(part)
                if start < end:
                    yield Hit(start, end, kind)

    def is_agent(self, name: str) -> bool:
        return _compiled(self._expanded("{agent}")).fullmatch(name) is not None

    def _expanded(self, pattern: str) -> str:
        for name, alternatives in self._names.items():
            pattern = pattern.replace(f"{{{name}}}", f"(?:{'|'.join(alternatives)})")
        return pattern


def _check_names(path: Path, file: TellsFile) -> None:
    for name, patterns in file.names.items():
        _check(list(patterns), where=f"{path}, names.{name}")


def _check(patterns: list[str], *, where: str) -> None:
    for number, pattern in enumerate(patterns, start=1):
        try:
            matches_nothing = _compiled(pattern).fullmatch("")
        except re2.error as error:
            raise WorkbenchError(
                f"{where}[{number}]: not a valid pattern ({error.args[0].decode(errors='replace')[:120]}). "
                "Use RE2's syntax, which has no look-around, and put a backslash before a literal ( [ * + or ?."
            ) from None
        if matches_nothing:
            raise WorkbenchError(f'{where}[{number}]: "{pattern}" matches empty text. Say what it must find.')


def _options() -> Any:
    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    options.max_mem = 64 << 20
    return options


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(f"(?m){pattern}", _options())


@cache
def _pattern_set(entries: tuple[tuple[str, str], ...]) -> Any:
    """Says in one pass which of a table's patterns match at all. Most texts match none."""
    patterns = re2.Set.SearchSet(_options())
    for _, pattern in entries:
        patterns.Add(f"(?m){pattern}")
    patterns.Compile()
    return patterns
