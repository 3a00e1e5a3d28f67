"""A reference set in memory."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from workbench.records.item import Item
from workbench.reference.manifest import Manifest

LABEL_COLUMNS = (
    *("item", "question", "rater", "label", "round", "purpose", "role", "order"),
    *("status", "evidence", "seconds", "position"),
)
FINAL_COLUMNS = ("item", "question", "label", "decided_by")
BUG_COLUMNS = ("item", "bug", "description")


@dataclass(frozen=True, eq=False)
class ReferenceSet:
    """People's labels for a sample of items, and the final label of each.

    In every frame, `seconds`, `position` and `weight` are numbers. All else is text, with NA where empty.
    """

    manifest: Manifest
    facts: pd.DataFrame
    """A row for each sampled item, labelled or not: `item`, `stratum`, `split` (development or holdout),
    `cluster`, `weight`, and a column for each hidden fact. Truth values are `true` and `false`."""
    labels: pd.DataFrame
    """A row for each question of each assignment, in LABEL_COLUMNS, with labels that name candidates rather
    than sides. `status` is answered, skipped, draft or missing; a skip's reason is its `evidence`.

    Practice and check items have their right answers here too, as rater `key` with role `check`. A blinding
    check asks `merged` (true, false, unknown), `author_kind` (agent, human, unknown) and `recognised`
    (true, false)."""
    final: pd.DataFrame
    """A row for each item and question that has a final label, in FINAL_COLUMNS. `decided_by` is unanimous,
    majority, adjudicator, consensus, adopted (given as final) or single (the only rating)."""
    items: Mapping[str, Item] = field(default_factory=dict)
    """Empty when the set was sealed or adopted without them."""
    bugs: pd.DataFrame | None = None
    """In a findings set, a row for each known bug: BUG_COLUMNS, and a column for each fact about it."""
    folder: Path | None = None
    """None for a snapshot that is not sealed."""
    hash: str | None = None
    """The SHA-256 of the manifest, and through it of every sealed file. None until it is sealed."""
    protocol_hash: str | None = None
    """The SHA-256 of the protocol and the rubric, as sealed."""

    @property
    def ratings(self) -> pd.DataFrame:
        """The labels that count towards agreement between raters."""
        labels = self.labels
        return labels[
            (labels.purpose == "rating") & (labels.role == "primary") & (labels.status == "answered")
        ]
