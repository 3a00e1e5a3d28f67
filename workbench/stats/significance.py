"""Fisher's exact test, and p-values adjusted for the false discovery rate."""

import numpy as np
from numpy.typing import ArrayLike

from workbench.stats.terms import Floats


def fisher_exact(table: ArrayLike) -> float:
    """The two-sided p-value of a 2 × 2 table of counts."""
    from scipy import stats

    return float(stats.fisher_exact(table).pvalue)


def adjusted_p_values(p_values: ArrayLike, *, dependent: bool = False) -> Floats:
    """Benjamini and Hochberg's adjustment or, if the tests may be `dependent`, Benjamini and Yekutieli's."""
    from scipy import stats

    return np.asarray(stats.false_discovery_control(p_values, method="by" if dependent else "bh"), float)
