"""The change in a statistic between two sets of results on the same items."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np

from workbench.stats.resampling import Statistic, Terms
from workbench.stats.terms import Floats

T = TypeVar("T")


def paired_difference(after: Statistic, before: Statistic) -> Statistic:
    """`after` minus `before`, whose items are the same and in the same order.

    Its worst case is an item that went from the best to the worst, so no change at all still has an interval.
    """

    def formula(**sums: Floats) -> Floats:
        new = after.formula(**{name: sums[f"after {name}"] for name in after.lowest})
        return new - before.formula(**{name: sums[f"before {name}"] for name in before.lowest})

    new, old = after.terms, before.terms
    tables = _both(
        {name: table[new.rows] for name, table in new.tables.items()},
        {name: table[old.rows] for name, table in old.tables.items()},
    )
    sizes = np.maximum(new.sizes[new.rows], old.sizes[old.rows])
    return Statistic(
        terms=Terms(tables, np.arange(len(sizes)), sizes),
        formula=formula,
        lowest=_both(after.lowest, before.highest),
        highest=_both(after.highest, before.lowest),
        n=int(np.count_nonzero(sizes)),
        undefined_when=(after if before.n else before).undefined_when,
    )


def _both(after: Mapping[str, T], before: Mapping[str, T]) -> dict[str, T]:
    sides = {"after": after, "before": before}
    return {f"{side} {name}": term for side, terms in sides.items() for name, term in terms.items()}
