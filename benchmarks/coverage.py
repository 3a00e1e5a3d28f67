"""How often each end of a 95% interval misses the truth, which should be in at most 2.5% of studies.

Every setting is screened. The worst of thousands of noisy rates is too high by chance, so the worst cases of
each family are then run again on new studies, and those are the rates that are reported. It takes about a
quarter of an hour, and exits 1 if a rate is above 2.5% by more than simulation error.
"""

import sys
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import groupby

import numpy as np
from scipy.stats import binom

from benchmarks.measure import table
from benchmarks.simulated_studies import Setting, settings, truth_of
from workbench.stats.design import Design

NOMINAL_RATE = 0.025
SCREENED, SCREENED_PERCENTILE, CONFIRMED = 500, 80, 2500
SUSPECTS = 2
# The ends are order statistics, so fewer draws than the default add noise but no bias.
DRAWS = 399

truth = cache(truth_of)


def main() -> int:
    rates = []

    def rows():
        for family, members in groupby(settings(), key=lambda setting: setting.family):
            members = list(members)
            default = screen(members, "bayesian", SCREENED)
            percentile = screen(members, "percentile", SCREENED_PERCENTILE)
            for end in ("lower", "upper"):
                rate, statistic, setting = confirm(default, end, "bayesian", CONFIRMED, SUSPECTS)
                beside, *_ = confirm(percentile, end, "percentile", CONFIRMED // 5, 1)
                rates.append(rate)
                yield family, len(members), end, f"{rate:.1%}", f"{beside:.0%}", f"{statistic}; {setting}"

    table(["Family", "Settings", "End", "Default", "Percentile", "The default's worst case"], rows())
    limit = binom.isf(0.05 / (len(rates) * SUSPECTS), CONFIRMED, NOMINAL_RATE) / CONFIRMED
    print(f"\nWorst: {max(rates):.1%}. Simulation error alone could give up to {limit:.1%}.")
    return int(max(rates) > limit)


def screen(members, method, studies):
    return {setting: misses(setting, method, studies, seed) for seed, setting in enumerate(members, start=1)}


def confirm(screened, end, method, studies, suspects):
    """The highest rate, with its statistic and setting, among the settings that looked worst."""

    def worst(counts):
        return max((count, statistic) for (statistic, side), count in counts.items() if side == end)

    found = []
    for seed, setting in enumerate(
        sorted(screened, key=lambda it: worst(screened[it]))[-suspects:], start=1000
    ):
        _, statistic = worst(screened[setting])
        found.append(
            (misses(setting, method, studies, seed)[statistic, end] / studies, statistic, str(setting))
        )
    return max(found)


def misses(setting: Setting, method, studies: int, seed: int) -> Counter:
    """By statistic and end. An undefined estimate claims nothing, so it cannot miss."""
    true, random = truth(replace(setting, items=0)), np.random.default_rng(seed)
    counts = Counter()
    for study in range(studies):
        for name, estimate in setting.study(random, Design(method=method, draws=DRAWS, seed=study)).items():
            counts[name, "lower"] += estimate.low > true[name]
            counts[name, "upper"] += estimate.high < true[name]
    return counts


if __name__ == "__main__":
    sys.exit(main())
