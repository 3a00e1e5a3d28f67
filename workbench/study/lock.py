"""What `freeze` locks, and how a later change to it is found."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from workbench.records.base import Record
from workbench.records.errors import WorkbenchError
from workbench.records.protocol import Protocol, read_protocol
from workbench.records.rubric import Rubric
from workbench.records.shipped import LABEL_CONFIGS

PROTOCOL_FILE = "study.toml"
LOCK_FILE = "protocol.lock"


class Design(Record):
    """Everything that the researcher wrote down."""

    protocol: Protocol
    rubric: Rubric
    files: dict[str, str]
    """The hash of each further file that the protocol names, by the setting that names it."""

    @classmethod
    def read(cls, folder: Path) -> Self:
        protocol, rubric = read_protocol(folder / PROTOCOL_FILE)
        named = {"blinding.tells": protocol.blinding.tells, "quality.key": protocol.quality.key}
        # A shipped key belongs to the package, whose upgrades must not unfreeze a study.
        own = {key: name for key, name in named.items() if name and not shipped_key(name).is_file()}
        return cls(
            protocol=protocol, rubric=rubric, files={k: _file_hash(folder / n) for k, n in own.items()}
        )

    def changes_to(self, new: Self) -> list["Change"]:
        old, now = dict(self._settings()), dict(new._settings())
        return [
            Change(setting=key, old=old.get(key), new=now.get(key))
            for key in old | now
            if old.get(key) != now.get(key)
        ]

    def _settings(self) -> Iterator[tuple[str, Any]]:
        yield from _flatten(self.protocol.model_dump(mode="json"))
        yield from _flatten(self.rubric.model_dump(mode="json"), "rubric")
        for question in self.rubric.questions:
            yield f"rubric: order of the labels of {question.id}", list(question.labels)
        for setting, digest in self.files.items():
            yield f"contents of {setting}", digest[:12]


class Change(Record):
    setting: str
    old: Any
    new: Any

    def __str__(self) -> str:
        old, new = ("(not set)" if value is None else repr(value) for value in (self.old, self.new))
        return f"{self.setting}: {old} → {new}"


class Amended(Record):
    at: datetime
    reason: str
    changes: tuple[Change, ...]


class Lock(Record):
    """The contents of protocol.lock. It holds the sample's hash, never its items."""

    format: int = 1
    frozen_at: datetime
    design: Design
    pool: int
    """How many entries the pool held when the sample was last drawn."""
    eligible: int
    """How many of those could be drawn."""
    sample_hash: str
    exploratory: bool = False
    """After rating began, the sample grew to a size that was not declared."""
    first_hash: str | None = None
    """Once amended, the hash that the lock had when it was first written."""
    amendments: tuple[Amended, ...] = ()


def refuse_changes(changes: Sequence[Change]) -> None:
    if changes:
        raise WorkbenchError(
            "\n  ".join(["the protocol has changed since it was frozen:", *map(str, changes)])
            + '\nUndo that, or record it with: workbench freeze --amend "REASON"'
        )


def shipped_key(name: str) -> Path:
    return LABEL_CONFIGS / "keys" / f"{name}.jsonl"


def text_hash(parts: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part.encode())
    return digest.hexdigest()


def _file_hash(path: Path) -> str:
    if not path.is_file():
        raise WorkbenchError(f"{PROTOCOL_FILE} names {path}, which is not there.")
    # Git may change line endings, which changes nothing that is locked.
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


def _flatten(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _flatten(inner, f"{key}.{name}" if key else name)
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        for number, inner in enumerate(value, start=1):
            yield from _flatten(inner, f"{key}[{number}]")
    else:
        yield key, value
