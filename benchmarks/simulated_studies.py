"""Simulated studies whose true agreement is known, for checking that intervals hold."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from workbench.stats import runs
from workbench.stats.cohen import cohen_kappa
from workbench.stats.design import Design
from workbench.stats.difference import paired_difference
from workbench.stats.ratings import Ratings
from workbench.stats.resampling import estimate_together

SHARES = {
    "balanced": (0.5, 0.5),
    "skewed": (0.9, 0.1),
    "four, skewed": (0.85, 0.07, 0.05, 0.03),
    "five, even": (0.2,) * 5,
    "five, skewed": (0.03, 0.05, 0.12, 0.3, 0.5),
}
NOMINAL, SCALES = list(SHARES)[:3], list(SHARES)[3:]


@dataclass(frozen=True)
class Setting:
    family: str
    measure: Callable
    items: int
    shares: str
    noise: float
    """The share of labels that are guesses."""
    errors: str
    """`apart`: each label is a guess on its own. `together`: all of a hard item's, or cluster's, are, and
    an instrument's runs mostly repeat one guess."""
    columns: int = 2
    """Raters, or runs."""
    missing: float = 0
    sampling: str = "simple"

    def __str__(self):
        return f"{self.items} × {self.columns}, {self.shares}, {self.noise:.0%} guessed {self.errors}"

    def study(self, random, design, items=None):
        """Each statistic's estimate in one new study."""
        items = items or self.items
        unit, weights = np.arange(items), None
        if self.sampling == "clusters":
            # Most clusters hold one to three items, and one in ten holds twelve.
            sizes = random.choice([1, 2, 3, 12], round(items / 2.8), p=[0.4, 0.3, 0.2, 0.1])
            unit = np.repeat(np.arange(len(sizes)), sizes)
        noise = np.full(len(unit), self.noise)
        if self.sampling == "weights":
            # A fifth of the sample stands for two thirds of the pool, and has all of the errors.
            weights = np.where(unit % 5 == 0, 8.0, 1.0)
            noise = noise * 1.5 * (weights > 1)
        shares, shape = SHARES[self.shares], (len(unit), self.columns)
        truth = random.choice(len(shares), unit.max() + 1, p=shares)[unit]
        luck = random.random(shape) if self.errors == "apart" else random.random((unit.max() + 1, 1))[unit]
        guesses = random.choice(len(shares), shape, p=shares)
        if self.shares in SCALES:
            slips = np.clip(truth[:, None] + random.choice([-1, 1], shape), 0, len(shares) - 1)
            guesses = np.where(random.random(shape) < 0.7, slips, random.choice([0, 4], shape))
        if self.measure is reruns and self.errors == "together":
            guesses[:, 1:] = np.where(random.random(shape) < 0.8, guesses[:, :1], guesses)[:, 1:]
        table = np.where(luck < noise[:, None], guesses, truth[:, None])
        table[random.random(shape) < self.missing] = -1
        design = replace(design, weights=weights, clusters=unit if self.sampling == "clusters" else None)
        return self.measure(truth, table, len(shares), design)


def raters(truth, table, labels, design):
    ratings = Ratings.from_table(table, labels=labels)
    together = [ratings.fleiss_kappa(), ratings.krippendorff_alpha(), ratings.gwet_ac1()]
    fleiss, alpha, ac1, *by_label = estimate_together([*together, ratings.label_agreement()], design)
    found = {
        "Fleiss": fleiss,
        "alpha": alpha,
        "AC1": ac1,
        "last label": by_label[-1],
        "first label": by_label[0],
    }
    found["percent agreement"] = ratings.percent_agreement().estimate(design)
    if table.shape[1] == 2:
        found["Cohen"] = cohen_kappa(*table.T, labels=labels).estimate(design)
    return found


def scales(truth, table, labels, design):
    found = {}
    for level in ("ordinal", "interval", "ratio"):
        ratings = Ratings.from_table(table, labels=labels, level=level, values=range(1, labels + 1))
        found[f"{level} alpha"] = ratings.krippendorff_alpha().estimate(design)
    for weights in ("linear", "quadratic") if table.shape[1] == 2 else ():
        found[f"{weights} kappa"] = cohen_kappa(*table.T, labels=labels, weights=weights).estimate(design)
    return found


def reruns(truth, table, labels, design):
    statistics = {
        "agreement": runs.agreement(truth, table),
        "kappa": runs.kappa(truth, table, labels=labels),
        "recall": runs.recall(truth, table, label=1),
        "precision": runs.precision(truth, table, label=1),
        "false-positive rate": runs.false_positive_rate(truth, table, label=1),
        "stability": runs.stability(table),
    }
    return {name: statistic.estimate(design) for name, statistic in statistics.items()}


def changes(truth, table, labels, design):
    """From an instrument's first run to a release that mends the errors on the commonest label."""
    before = table[:, :1]
    after = np.where(truth[:, None] == 0, 0, before)
    changed = {
        "agreement": paired_difference(runs.agreement(truth, after), runs.agreement(truth, before)),
        "kappa": paired_difference(*(runs.kappa(truth, side, labels=labels) for side in (after, before))),
    }
    return {name: statistic.estimate(design) for name, statistic in changed.items()}


def settings() -> Iterator[Setting]:
    families = [
        ("Two raters", raters, NOMINAL, {}),
        ("Three raters", raters, NOMINAL, {"columns": 3}),
        ("Five raters, 30% missing", raters, NOMINAL, {"columns": 5, "missing": 0.3}),
        ("Scales, two raters", scales, SCALES, {}),
        ("Scales, four raters, 20% missing", scales, SCALES, {"columns": 4, "missing": 0.2}),
        ("Three runs", reruns, NOMINAL[:2], {"columns": 3}),
        ("Raters, unequal clusters", raters, NOMINAL[:2], {"sampling": "clusters"}),
        ("Five runs, unequal clusters", reruns, NOMINAL[:2], {"columns": 5, "sampling": "clusters"}),
        ("Raters, sampling weights", raters, NOMINAL[:2], {"sampling": "weights"}),
        ("Paired change", changes, NOMINAL[:2], {}),
    ]
    noises = [(0.08, "apart"), (0.5, "apart"), (0.15, "together"), (0.6, "together")]
    for family, measure, all_shares, options in families:
        for items, shares, (noise, errors) in product((25, 70, 200), all_shares, noises):
            yield Setting(family, measure, items, shares, noise, errors, **options)


def truth_of(setting: Setting) -> dict[str, float]:
    """Each statistic in a study so large that its error is beside the point."""
    huge = setting.study(np.random.default_rng(0), Design(draws=1), items=300_000)
    return {name: estimate.value for name, estimate in huge.items()}
