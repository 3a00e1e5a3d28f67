"""Blind views for an adopted set, from any source of pull requests."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from os import PathLike, fspath
from pathlib import Path

import pandas as pd

from workbench.records.errors import WorkbenchError
from workbench.records.item import Item
from workbench.records.options import option
from workbench.records.protocol import Blinding
from workbench.records.pull_request import Entry, fact_text
from workbench.tables import match_items

ViewSource = str | PathLike[str]
Views = ViewSource | Iterable[ViewSource | Item]


@dataclass
class OfferedViews:
    """What `views` held: items that are already blind, and pull requests that are not yet."""

    items: list[Item] = field(default_factory=list)
    entries: dict[str, Entry] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.items or self.entries or self.problems)

    def facts(self) -> pd.DataFrame | None:
        rows = [
            {name: fact_text(fact) for name, fact in entry.facts.items()} | {"item": entry.id}
            for entry in self.entries.values()
        ]
        return pd.DataFrame(rows, dtype="str") if rows else None

    def blind(self, labelled: Collection[str], blinding: Blinding, folder: Path) -> list[Item]:
        """Return the views of the labelled items, under the ids that the labels use."""
        if not (self.items or self.entries):
            return []
        ready = {item.id: item for item in self.items}
        ids = list(dict.fromkeys([*ready, *self.entries]))
        names = match_items(ids, pd.DataFrame({"item": sorted(labelled)}, dtype="str"))
        wanted = {name: own_id for name, own_id in zip(names, ids, strict=True) if pd.notna(name)}
        if unblinded := [self.entries[own_id] for own_id in wanted.values() if own_id not in ready]:
            from workbench.blinding.blinder import Blinder

            ready |= {item.id: item for item in Blinder(blinding, folder).items(unblinded)}
        return [ready[own_id].but(id=name) for name, own_id in wanted.items()]

    def note_on(self, lacking: Collection[str], labelled: Collection[str]) -> str:
        """Say which labelled items are left out for want of a view, or refuse if that is all of them."""
        unread = (
            f" The sources could not read {len(self.problems):,}, such as {self.problems[0]}"
            if self.problems
            else ""
        )
        if len(lacking) == len(labelled):
            offered = next(iter([*self.entries, *(item.id for item in self.items)]), "")
            raise WorkbenchError(
                f"{option('views')} holds none of the labelled PRs. The labels have ids such as "
                f'"{min(lacking)}", and the views "{offered}". If another column of the labels holds '
                f"the PRs' URLs, name it with {option('item')}.{unread}"
            )
        return (
            f'Left out {len(lacking):,} of the {len(labelled):,} PRs, such as "{min(lacking)}", because '
            f"{option('views')} lacks them and no instrument could answer them. A verdict on this set says "
            f"nothing about such PRs.{unread}"
        )


def read_views(views: Views) -> OfferedViews:
    offered = OfferedViews()
    for view in [views] if isinstance(views, str | PathLike) else views:
        if isinstance(view, Item):
            offered.items.append(view)
            continue
        from workbench.sources import read_source

        for found in read_source(fspath(view)):
            if isinstance(found, Entry):
                offered.entries.setdefault(found.id, found)
            else:
                offered.problems.append(str(found))
    return offered
