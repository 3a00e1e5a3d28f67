"""Bang's blinding index (Bang, Ni and Davis, 2004)."""

from dataclasses import replace

import numpy as np

from workbench.stats.design import DEFAULT_DESIGN, Design
from workbench.stats.estimate import Estimate
from workbench.stats.ratios import ratio


def bang_index(right: int, wrong: int, unsure: int, design: Design = DEFAULT_DESIGN) -> Estimate:
    """For the items of one true class, the share guessed right less the share guessed wrong.

    The interval is the default one: the paper's normal interval has no width when all guesses are alike.
    """
    scores = np.repeat([1, 0, 0.5], [right, wrong, unsure])
    mean = ratio(scores, undefined_when="there are no guesses").estimate(design)
    return replace(mean, value=2 * mean.value - 1, low=2 * mean.low - 1, high=2 * mean.high - 1)
