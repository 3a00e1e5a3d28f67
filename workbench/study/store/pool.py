"""The entries from which a study draws."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pydantic_core import from_json, to_json

from workbench.records.batches import batched
from workbench.records.errors import WorkbenchError
from workbench.records.pull_request import Entry, Fact, fact_text
from workbench.records.spelling import item_id
from workbench.sources.options import Problem, attempt
from workbench.study.store.database import Store

if TYPE_CHECKING:
    import pandas as pd

Replacement = Callable[[Entry, Entry], Entry]
"""Takes a new copy and the pool's own, and returns what to store. Raises `WorkbenchError` to refuse."""

_Row = tuple[str, str, str, bytes]

# An entry comes as UTF-8, which Python would be slow to decode and encode again.
_INTO_ENTRIES = "INTO entries VALUES (?, ?, ?, CAST(? AS TEXT))"
_BATCH = 100


@dataclass(frozen=True)
class Added:
    """What became of the pull requests that were offered to the pool."""

    new: int
    known: int
    """Already in the pool and left as they were, or offered a second time."""
    differing: tuple[str, ...]
    """The known ones that came with other contents this time."""
    problems: tuple[str, ...]
    """Each pull request that could not be added: where it is, and why."""
    replaced: int = 0
    excluded: int = 0
    """Those that the researcher had excluded, and that stay so."""


@dataclass(frozen=True)
class Pool:
    store: Store

    def __len__(self) -> int:
        return int(self.store.value("SELECT count(*) FROM entries"))

    def add(self, entries: Iterable[Entry | Problem], replacement: Replacement | None = None) -> Added:
        counts: Counter[str] = Counter()
        differing, problems = [], []
        written: set[str] = set()
        excluded = {item.casefold() for item in self.exclusions()}

        def with_rows(batch: list[Entry | Problem]) -> list[tuple[Entry, _Row]]:
            rows = []
            for entry in batch:
                if isinstance(entry, Problem):
                    problems.append(str(entry))
                elif entry.id.casefold() in excluded:
                    counts["excluded"] += 1
                else:
                    rows.append((entry, _row(entry)))
            return rows

        def write(batch: list[tuple[Entry, _Row]]) -> None:
            for entry, row in batch:
                if self.store.write(f"INSERT OR IGNORE {_INTO_ENTRIES}", *row):
                    counts["new"] += 1
                    written.add(entry.id.casefold())
                elif replacement:
                    replace(entry, replacement)
                else:
                    counts["known"] += 1
                    if self.entry(entry.id).parts != entry.parts:
                        differing.append(entry.id)

        def replace(entry: Entry, replacement: Replacement) -> None:
            earlier = self.entry(entry.id)
            later = attempt(entry.id, replacement, entry, earlier)
            if isinstance(later, Problem):
                problems.append(str(later))
            elif later.parts == earlier.parts:
                counts["known"] += 1
            else:
                counts["known" if entry.id.casefold() in written else "replaced"] += 1
                written.add(entry.id.casefold())
                merged = later.but(id=earlier.id, facts=earlier.facts | later.facts)
                self.store.write(f"REPLACE {_INTO_ENTRIES}", *_row(merged))

        # Short transactions, so that a slow source never keeps `serve` from recording answers.
        self.store.in_transactions(write, map(with_rows, batched(entries, _BATCH)))
        return Added(
            new=counts["new"],
            known=counts["known"],
            differing=tuple(differing),
            problems=tuple(problems),
            replaced=counts["replaced"],
            excluded=counts["excluded"],
        )

    def exclude(self, ids: Iterable[str], reason: str) -> None:
        for item in ids:
            self.store.write("INSERT INTO excluded SELECT *, ? FROM entries WHERE id = ?", reason, item)
            self.store.write("DELETE FROM entries WHERE id = ?", item)

    def restore(self, ids: Iterable[str]) -> None:
        for item in ids:
            self.store.write(
                "INSERT INTO entries SELECT id, facts, logins, entry FROM excluded WHERE id = ?", item
            )
            self.store.write("DELETE FROM excluded WHERE id = ?", item)

    def exclusions(self) -> dict[str, str]:
        """Return the reason for which each excluded entry was left out."""
        return dict(self.store.rows("SELECT id, reason FROM excluded ORDER BY id"))

    def ids(self) -> list[str]:
        return self.store.column("SELECT id FROM entries ORDER BY id")

    def entry(self, name: str) -> Entry:
        """Return the entry with this id or URL."""
        found = self.store.value("SELECT entry FROM entries WHERE id = ?", item_id(name))
        if found is None:
            if reason := self.store.value("SELECT reason FROM excluded WHERE id = ?", item_id(name)):
                raise WorkbenchError(f'"{name}" was excluded from the pool ({reason}).')
            raise WorkbenchError(
                f'"{name}" is not in the pool. Give an id such as owner/repo#12, or its URL.'
            )
        return Entry.model_validate_json(found)

    def entries(self) -> Iterator[Entry]:
        return map(self.entry, self.ids())

    def as_json(self, ids: Iterable[str], chunk: int) -> Iterator[list[bytes]]:
        """Yield lists of unparsed entries, which are cheaper to hand to another process than parsed ones."""
        # One query sees the pool of one moment. Another command may have excluded some of the ids before it.
        query = """
            SELECT coalesce(
                (SELECT CAST(entry AS BLOB) FROM entries WHERE id = wanted.value),
                (SELECT CAST(entry AS BLOB) FROM excluded WHERE id = wanted.value)
            ) FROM json_each(?) AS wanted
        """
        rows = self.store.rows(query, to_json(list(ids)).decode())
        return batched((entry for (entry,) in rows), chunk)

    def facts(self) -> dict[str, dict[str, Fact]]:
        return {name: from_json(facts) for name, facts in self.store.rows("SELECT id, facts FROM entries")}

    def facts_table(self) -> "pd.DataFrame":
        """Return the hidden facts as text, with one row for each item."""
        import pandas as pd

        rows = [
            {name: fact_text(fact) for name, fact in facts.items()} | {"item": item}
            for item, facts in self.facts().items()
        ]
        if not rows:
            return pd.DataFrame({"item": []}, dtype="str")
        table = pd.DataFrame(rows, dtype="str")
        return table[["item", *table.columns.drop("item")]]

    def logins(self) -> dict[str, set[str]]:
        """Return who wrote or reviewed each entry, in lower case."""
        return {name: set(from_json(who)) for name, who in self.store.rows("SELECT id, logins FROM entries")}


def logins_of(entry: Entry) -> list[str]:
    """Return who wrote or reviewed the entry, in lower case."""
    people = (login for each in entry.pull_requests for login in (each.facts.author, *each.facts.reviewers))
    return sorted({login.casefold() for login in people if login})


def _row(entry: Entry) -> _Row:
    return entry.id, to_json(entry.facts).decode(), to_json(logins_of(entry)).decode(), to_json(entry)
