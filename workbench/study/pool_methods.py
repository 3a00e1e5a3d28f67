"""The methods of `Study` that fill, curate and blind its pool."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from workbench.records.change import Evidence
from workbench.records.item import Item
from workbench.sources import SourceOptions
from workbench.study.state import StudyState
from workbench.study.steps import curating
from workbench.study.store.pool import Added

if TYPE_CHECKING:
    import pandas as pd

    from workbench.blinding.audit import Audit
    from workbench.calibration.cohorts import Comparison
    from workbench.calibration.cohorts.comparing import StudyOptions
    from workbench.records.pull_request import Entry
    from workbench.sources import Problem
    from workbench.study.steps.make_up import MakeUp
    from workbench.tables import Sources


class PoolMethods:
    state: StudyState

    def add(self, *sources: str | Path, options: SourceOptions | None = None, replace: bool = False) -> Added:
        """Read pull requests into the pool. A bad one is reported, and does not stop the rest.

        Parameters
        ----------
        *sources
            Files, folders or addresses, as for ``workbench add``.
        options
            How to read them.
        replace
            Put each in the place of the copy that the pool already has.

        Returns
        -------
        Added
            How many were new or already known, and which could not be added.
        """
        from workbench.sources import read_source

        entries = (entry for source in sources for entry in read_source(str(source), options))
        return self.add_entries(entries, replace=replace)

    def add_entries(self, entries: Iterable[Entry | Problem], *, replace: bool = False) -> Added:
        """Add pull requests that have already been read."""
        return curating.replace(self.state, entries) if replace else self.state.pool.add(entries)

    def fill(self, options: SourceOptions | None = None) -> Added:
        """Fetch from GitHub the diffs, checks, issues and related tests that the pool lacks."""
        return curating.fill(self.state, options or SourceOptions())

    def add_partners(self, options: SourceOptions | None = None) -> Added:
        """Fetch a person's pull request for each agent's, of the same repository, size and weeks."""
        return curating.add_partners(self.state, options or SourceOptions())

    def exclude(self, *items: str, reason: str) -> list[str]:
        """Leave pull requests out, by id, URL, `fact=value` or a list's path. Return their ids."""
        return curating.exclude(self.state, items, reason)

    def restore(self, *items: str) -> list[str]:
        """Bring excluded pull requests back, by id, URL or the reason that was given. Return their ids."""
        return curating.restore(self.state, items)

    def cap(self, most: int) -> list[str]:
        """Keep at most so many pull requests from each repository. Return the ids of those left out."""
        return curating.cap(self.state, most)

    def drop(self, part: Evidence) -> None:
        """Take the `checks`, `related_tests` or `issues` out of every pull request in the pool."""
        curating.drop(self.state, part)

    def make_up(self) -> MakeUp:
        """Count what the pool is made of, and warn of what would spoil the study."""
        from workbench.study.steps.make_up import make_up

        return make_up(self.state)

    def facts(self) -> pd.DataFrame:
        """Return the pool's hidden facts as text, with one row for each item."""
        return self.state.pool.facts_table()

    def compare(self, results: Sources, **options: Unpack[StudyOptions]) -> Comparison:
        """Run the protocol's `[analysis]` on the pool.

        The keywords are those of `workbench.compare`. Any that changes the analysis makes the comparison
        exploratory. With `by`, the comparison starts from that function's defaults instead.
        """
        from workbench.study.steps.analysis import compare

        return compare(self.state, results, options)

    def items(self) -> list[Item]:
        """Return the whole pool, blinded. Sampled items are as the freeze locked them."""
        from workbench.study.items.views import pool_items

        return pool_items(self.state)

    def audit(self) -> Audit:
        """Search the blind views for anything that still gives away an outcome or an author."""
        from workbench.blinding.audit import audit
        from workbench.study.items.views import blinder, pool_items

        entries = list(self.state.pool.entries())
        items = pool_items(self.state, [entry.id for entry in entries])
        return audit(entries, items, blinder(self.state), self.state.protocol.seed)

    def correct(self, item: str, replacements: Sequence[tuple[str, str]], *, reset: bool = False) -> Item:
        """Replace text in one item's blind view, and return the corrected item.

        Parameters
        ----------
        item
            The pull request's id or URL.
        replacements
            Pairs of the exact text to find and the text to put in its place.
        reset
            First drop the item's earlier corrections.
        """
        from workbench.study.items.views import correct

        return correct(self.state, item, replacements, reset=reset)
