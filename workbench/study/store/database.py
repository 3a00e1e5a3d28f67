"""The SQLite file that is the study's record."""

import secrets
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from workbench.records.errors import WorkbenchError

T = TypeVar("T")

FORMAT = 2
"""`format-N.sql` leads from the format before N to N. A new study starts from nothing, and runs them all."""

_WAIT_SECONDS = 120
# A pull request spans fewer large pages, so it takes fewer writes. A file keeps the size that it began with.
_PRAGMAS = "PRAGMA page_size = 16384; PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL;"


class Store:
    """One connection. Writes are durable once their transaction ends."""

    def __init__(self, path: Path) -> None:
        self.path = path
        path.parent.mkdir(mode=0o700, exist_ok=True)
        # Copying a folder can loosen its modes, and the file holds the study's secret.
        path.parent.chmod(0o700)
        if not path.exists():
            path.with_name(".gitignore").write_text("*\n", encoding="utf-8")
            path.touch(mode=0o600)
        self._commit: Future[None] | None = None
        with self._explaining_errors():
            self._connection = sqlite3.connect(
                path, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._db.executescript(_PRAGMAS)
        if self._format() < FORMAT:
            self._upgrade()
        if (found := self._format()) > FORMAT:
            raise WorkbenchError(
                f"{path}: this study has format {found}, and this version reads up to format {FORMAT}. "
                "Upgrade the workbench."
            )

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make the block's writes all or nothing, while other commands wait to write.

        An inner transaction joins the outer one.
        """
        if self._db.in_transaction:
            yield
            return
        with self._explaining_errors(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def in_transactions(self, write: Callable[[T], None], batches: Iterable[T]) -> None:
        """Write each batch in a transaction of its own, which goes to disk while the next batch is made."""
        if self._db.in_transaction:
            for batch in batches:
                write(batch)
            return
        with self._explaining_errors(), self._db, ThreadPoolExecutor(max_workers=1) as background:
            for batch in batches:
                self._db.execute("BEGIN IMMEDIATE")
                write(batch)
                self._commit = background.submit(self._connection.commit)
            self._wait_for_commit()

    def rows(self, sql: str, *values: object) -> Iterator[tuple[Any, ...]]:
        with self._explaining_errors():
            yield from self._db.execute(sql, values)

    def column(self, sql: str, *values: object) -> list[Any]:
        return [first for first, *_ in self.rows(sql, *values)]

    def value(self, sql: str, *values: object) -> Any:
        """Return the first value that a query gives, or None if it gives no rows."""
        column = self.column(sql, *values)
        return column[0] if column else None

    def write(self, sql: str, *values: object) -> int:
        """Run one statement, and return how many rows it changed."""
        return self.write_each(sql, [values])

    def write_each(self, sql: str, rows: Iterable[Sequence[object]]) -> int:
        with self.transaction():
            return self._db.executemany(sql, rows).rowcount

    def version(self) -> object:
        """Return a value that changes after any write, by this connection or another."""
        return self.value("PRAGMA data_version"), self._db.total_changes

    def setting(self, name: str) -> Any:
        return self.value("SELECT value FROM settings WHERE name = ?", name)

    def set(self, name: str, value: str | bytes | int) -> None:
        self.write("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, value)

    @property
    def _db(self) -> sqlite3.Connection:
        """The connection, once no other thread uses it."""
        self._wait_for_commit()
        return self._connection

    def _wait_for_commit(self) -> None:
        commit, self._commit = self._commit, None
        if commit:
            commit.result()

    def _format(self) -> int:
        return int(self.value("PRAGMA user_version"))

    def _upgrade(self) -> None:
        """Bring an empty or older file to the present format, all or nothing."""
        with self.transaction():
            # Read inside the transaction, since another command may have upgraded it meanwhile.
            for number in range(self._format() + 1, FORMAT + 1):
                script = Path(__file__).with_name(f"format-{number}.sql").read_text("utf-8")
                for statement in script.split(";\n"):
                    self._db.execute(statement)
                self._db.execute(f"PRAGMA user_version = {number}")
            if self.setting("secret") is None:
                self.set("secret", secrets.token_bytes(32))
        # With a write-ahead log, readers never wait for a long `add`, and `serve` never waits for readers.
        self.value("PRAGMA journal_mode = WAL")

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        """Turn the SQLite errors that a user can mend into messages that say how."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            name = getattr(error, "sqlite_errorname", "")  # Such as SQLITE_IOERR_WRITE.
            cause = name.removeprefix("SQLITE_").partition("_")[0]
            if cause not in _FIXES:
                raise
            raise WorkbenchError(f"{self.path}: {error}. {_FIXES[cause]}") from None


_FIXES = {
    "BUSY": "Another command is writing to this study. Run this one again when it has finished.",
    "FULL": "Free some space, then run the command again. Nothing was lost.",
    "IOERR": "Check that the disk has space, then run the command again. Nothing was lost.",
    "CANTOPEN": "Check that the disk has space and that the folder is yours to write.",
    "READONLY": "Check that the folder is yours to write.",
    "CORRUPT": "Restore the study's folder from a copy.",
    "NOTADB": "Restore the study's folder from a copy.",
}
