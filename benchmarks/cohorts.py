"""How often a comparison's intervals cover a true gap of zero, when the instrument favours one cohort."""

import sys

import numpy as np
import pandas as pd

from benchmarks.measure import table
from tests.calibration.cohorts.pools import simulated_pool
from workbench.calibration.cohorts.answers import Answers
from workbench.calibration.cohorts.estimates import Outcome
from workbench.calibration.cohorts.pool import Pool
from workbench.stats.design import Design

# The share of agents' build-only PRs that the instrument calls matched, and the reference PRs in all.
SETTINGS = ((0.25, 100), (0.25, 250), (0.25, 600), (0.0, 250))


def covers_zero(seed: int, favour: float, labelled: int) -> list[float]:
    """For the raw gap and the corrected one: whether the interval covers zero, or NaN if there is none."""
    simulated = simulated_pool(seed=seed, favour=favour)
    pool = Pool.of(simulated.facts, list(simulated.facts["item"]), "author_kind", None)
    answers = Answers("q1", simulated.results.set_index("item").label, ("matched",), "not-applicable")
    reference = simulated.truth[:labelled].set_index("item").assign(weight=1.0)
    design = Design(seed=seed, clusters=pd.factorize(pool.facts.repository)[0])
    gaps = Outcome(pool, design, answers, "matched", None, reference).gaps()
    return [np.nan if gap["reason"] else gap["low"] <= 0 <= gap["high"] for gap in gaps]


def row(favour: float, labelled: int, studies: int) -> list[object]:
    raw, corrected = np.nanmean([covers_zero(seed, favour, labelled) for seed in range(studies)], axis=0)
    return [f"{favour:.0%}", labelled, studies, f"{raw:.1%}", f"{corrected:.1%}", "95%"]


if __name__ == "__main__":
    studies = int(sys.argv[1]) if sys.argv[1:] else 500
    header = [
        "instrument's favour",
        "reference PRs",
        "studies",
        "raw covers 0",
        "corrected covers 0",
        "target",
    ]
    table(header, (row(*setting, studies) for setting in SETTINGS))
