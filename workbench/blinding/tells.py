"""The patterns that give a pull request away: the shipped file, and a protocol's additions to it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

import re2
from pydantic import Field

from workbench.blinding.hits import Hit
from workbench.records.base import Record
from workbench.records.errors import WorkbenchError

Table = Literal[
    "passages",
    "sentences",
    "disclosures",
    "prompts",
    "titles",
    "checks",
    "masks",
    "prose_masks",
    "suspects",
    "prose_suspects",
]
_SHIPPED = Path(__file__).with_name("tells.toml")
_LONG_REPEAT = re.compile(r"(?<=[.\]])\{\d+,\d{2,}\}")

Patterns = dict[str, tuple[str, ...]]


class TellsFile(Record):
    """Each table lists patterns under the kind of tell that they find. `tells.toml` explains the tables."""

    names: Patterns = Field(default_factory=dict)
    passages: Patterns = Field(default_factory=dict)
    sentences: Patterns = Field(default_factory=dict)
    disclosures: Patterns = Field(default_factory=dict)
    prompts: Patterns = Field(default_factory=dict)
    titles: Patterns = Field(default_factory=dict)
    checks: Patterns = Field(default_factory=dict)
    masks: Patterns = Field(default_factory=dict)
    prose_masks: Patterns = Field(default_factory=dict)
    suspects: Patterns = Field(default_factory=dict)
    prose_suspects: Patterns = Field(default_factory=dict)


class _Tell(NamedTuple):
    table: Table
    kind: str
    pattern: str


class Tells:
    """Patterns run on RE2, which cannot backtrack, so no text and no added pattern can make blinding hang."""

    def __init__(self, extension: Path | None = None) -> None:
        files = [TellsFile.from_toml(_SHIPPED), _checked(extension) if extension else TellsFile()]
        names: dict[str, list[str]] = {}
        for file in files:
            for name, patterns in file.names.items():
                names.setdefault(name, []).extend(patterns)
        self._any_of = {name: "|".join(patterns) for name, patterns in names.items()}
        # A lookup in the shared cache compares every pattern, which costs more than searching a short text.
        self._searches: dict[tuple[Table, ...], tuple[tuple[_Tell, ...], Any]] = {}
        self._tells = [
            _Tell(table, kind, self._expanded(pattern))
            for table in get_args(Table)
            for file in files
            for kind, patterns in getattr(file, table).items()
            for pattern in patterns
        ]

    def __getstate__(self) -> dict[str, Any]:
        """Leave the compiled sets behind, since RE2's cannot be sent to another process."""
        return self.__dict__ | {"_searches": {}}

    def find(self, table: Table, text: str) -> list[Hit]:
        """Return each match in the text or, where a pattern has a group called `tell`, that part of it."""
        return self.find_each((table,), text).get(table, [])

    def find_each(self, tables: tuple[Table, ...], text: str) -> dict[Table, list[Hit]]:
        """Find the matches of several tables in one pass. With too many patterns, the pass gets slower."""
        if tables not in self._searches:
            tells = tuple(tell for tell in self._tells if tell.table in tables)
            self._searches[tables] = tells, _pattern_set(tells)
        tells, patterns = self._searches[tables]
        if not (candidates := patterns.Match(text.encode())):
            return {}
        found: dict[Table, list[Hit]] = defaultdict(list)
        for index in sorted(candidates):
            table, kind, pattern = tells[index]
            for start, end in _spans(pattern, text):
                if not self.is_one("ordinary", text[start:end]):
                    found[table].append(Hit(start, end, kind))
        return found

    def is_one(self, names: Literal["agent", "ordinary", "annotation"], word: str) -> bool:
        """Whether a word is on one of the lists under [names]."""
        return _is_one(self._any_of[names], word)

    def _expanded(self, pattern: str) -> str:
        # A name may use those above it.
        for name, alternatives in reversed(self._any_of.items()):
            pattern = pattern.replace(f"{{{name}}}", f"(?:{alternatives})")
        return pattern


def _checked(path: Path) -> TellsFile:
    file = TellsFile.from_toml(path)
    for table, kinds in file:
        for kind, patterns in kinds.items():
            for number, pattern in enumerate(patterns, start=1):
                if fault := _fault(pattern):
                    raise WorkbenchError(f"{path}, {table}.{kind}[{number}]: '{pattern}' {fault}")
    return file


def _fault(pattern: str) -> str | None:
    try:
        return "matches empty text. Say what it must find." if _compiled(pattern).fullmatch("") else None
    except re2.error as error:
        return (
            f"is not a valid pattern ({error.args[0].decode(errors='replace').partition(':')[0]}). "
            "Use RE2's syntax, which has no look-around, and put a backslash before a literal ( [ * + or ?."
        )


def _options() -> Any:
    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    options.max_mem = 32 << 20
    return options


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(f"(?m){pattern}", _options())


def _spans(pattern: str, text: str) -> Iterator[tuple[int, int]]:
    """Yield the place of each match, or of its group `tell`, in characters.

    RE2 counts in bytes. Given a string, its wrapper spends longer converting each group than searching.
    """
    encoded = text.encode()
    byte = character = 0
    for match in _compiled(pattern).finditer(encoded):
        start, end = match.span(_tell_group(pattern))
        if start < end:
            character += len(encoded[byte:start].decode())
            byte = start
            yield character, character + len(encoded[start:end].decode())


@cache
def _tell_group(pattern: str) -> int:
    return int(_compiled(pattern).groupindex.get("tell", 0))


@lru_cache(maxsize=4096)
def _is_one(pattern: str, word: str) -> bool:
    return _compiled(pattern).fullmatch(word) is not None


@cache
def _pattern_set(tells: tuple[_Tell, ...]) -> Any:
    """Compile a set that says in one pass which patterns may match. Most texts match none.

    In the set, a repeat such as `.{0,80}` has no bound. RE2 would count it with a state for each length, and
    spend twenty times as long on building states as on searching.
    """
    patterns = re2.Set.SearchSet(_options())
    for tell in tells:
        patterns.Add(f"(?m){_LONG_REPEAT.sub('*', tell.pattern)}")
    patterns.Compile()
    return patterns
