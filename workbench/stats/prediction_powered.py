"""An instrument's rate, corrected by a random sample of reference labels.

This is power-tuned prediction-powered inference (Angelopoulos, Duchi and Zrnic, 2023). It is written as a
regression estimator, which gives the same numbers at equal weights and stays right at unequal ones, and for a
ratio, because the instrument can also be wrong about whether a question applies.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from workbench.stats.estimate import Estimate
from workbench.stats.terms import Codes, Floats

# The plain normal interval needs this many reference items, with enough of each answer and of errors.
LARGE_SAMPLE = 150
_ENOUGH_OF_EACH = 15


@dataclass(frozen=True)
class Cohort:
    """A row for each item. `predicted` and `truth` hold two flags: it has the label; the question applies."""

    predicted: Floats
    truth: Floats
    """NaN outside the reference sample."""
    weights: Floats
    reference_weights: Floats
    """How many items of the cohort each reference item stands for, up to a factor. Zero for the others."""
    clusters: Codes | None = None
    """Codes from zero up, shared between the cohorts that are compared. None if items are independent."""

    @property
    def labelled(self) -> NDArray[np.bool_]:
        return self.reference_weights > 0

    @property
    def n(self) -> int:
        """The reference items to which the question applies."""
        return int(self.truth[self.labelled, 1].sum())


def corrected_rate(cohort: Cohort, *, confidence: float = 0.95) -> Estimate:
    """The share with the label, among the items to which the question truly applies."""
    return _contrast([(1, cohort)], confidence, floor=0)


def corrected_gap(first: Cohort, second: Cohort, *, confidence: float = 0.95) -> Estimate:
    """`first` minus `second`. Each is corrected apart, since the instrument may err differently on them."""
    return _contrast([(1, first), (-1, second)], confidence, floor=-1)


def effective_clusters(codes: Codes) -> float:
    """How many clusters of equal size would give as much information (Kish's formula)."""
    sizes = np.bincount(codes)
    return float(sizes.sum() ** 2 / np.square(sizes).sum())


class _Fit(NamedTuple):
    rate: float
    influence: Floats
    """Each item's part in the error of the rate."""


def _contrast(terms: list[tuple[int, Cohort]], confidence: float, *, floor: int) -> Estimate:
    n = sum(cohort.n for _, cohort in terms)
    if any(cohort.n < 2 for _, cohort in terms):
        return Estimate.undefined_because("too few reference items in a cohort", n=n)
    value = sum(sign * np.clip(_fit(cohort).rate, 0, 1) for sign, cohort in terms)
    z = ndtri((1 + confidence) / 2)
    # Agresti and Coull add z²/2 of each outcome to one rate; Agresti and Caffo share them between two.
    errors = int(np.ceil(z**2 / 2 / len(terms)))
    guarded = [(sign, c if _is_large(c) else _with_errors(c, errors)) for sign, c in terms]
    fits = [(sign, _fit(cohort)) for sign, cohort in guarded]
    centre = sum(sign * fit.rate for sign, fit in fits)
    influence = np.concatenate([sign * fit.influence for sign, fit in fits])
    margin = z * np.linalg.norm(influence)
    if codes := [cohort.clusters for _, cohort in guarded if cohort.clusters is not None]:
        sampled = np.concatenate([c.clusters[c.labelled] for _, c in terms if c.clusters is not None])
        if (groups := effective_clusters(sampled)) < 2:
            return Estimate.undefined_because("one cluster holds most of the reference", n=n)
        spread = np.linalg.norm(_by_cluster(influence, np.concatenate(codes))) * np.sqrt(
            groups / (groups - 1)
        )
        margin = max(margin, stdtrit(groups - 1, (1 + confidence) / 2) * spread)
    if not np.isfinite(value + centre + margin):
        return Estimate.undefined_because("the question applies to too few items", n=n)
    low, high = np.clip([min(centre - margin, value), max(centre + margin, value)], floor, 1)
    return Estimate(float(value), float(low), float(high), n)


def _fit(cohort: Cohort) -> _Fit:
    labelled, predicted = cohort.labelled, cohort.predicted
    truth = cohort.truth[labelled]
    pool = cohort.weights / cohort.weights.sum()
    sample = cohort.reference_weights[labelled] / cohort.reference_weights.sum()
    true_means, sample_means, pool_means = sample @ truth, sample @ predicted[labelled], pool @ predicted
    true_deviations, deviations = truth - true_means, predicted - sample_means
    if (rest := pool[~labelled]).any():
        deviations[~labelled] = predicted[~labelled] - rest @ predicted[~labelled] / rest.sum()

    # A ratio's error is that of the mean of: has the label − rate × applies.
    residual = np.array([1, -true_means[0] / true_means[1]])
    variance = pool @ ((predicted - pool_means) @ residual) ** 2 * len(pool) / (len(pool) - 1)
    covariance = sample @ ((true_deviations @ residual) * (deviations[labelled] @ residual))
    # The paper's λ, which lies between 0 and 1, is this slope times the unlabelled share.
    slope = np.clip(covariance / variance, 0, 1 / rest.sum()) if variance > 1e-12 and rest.any() else 0.0

    having, applying = true_means + slope * (pool_means - sample_means)
    if applying <= 0:
        return _Fit(np.nan, np.zeros(len(pool)))
    influence = slope * pool[:, None] * deviations
    influence[labelled] += sample[:, None] * (true_deviations - slope * deviations[labelled])
    return _Fit(having / applying, influence @ [1, -having / applying] / applying)


def _is_large(cohort: Cohort) -> bool:
    truth, predicted = cohort.truth[cohort.labelled], cohort.predicted[cohort.labelled]
    weights = cohort.reference_weights[cohort.labelled]
    kinds = (truth[:, 0], truth[:, 1] - truth[:, 0], truth[:, 0] != predicted[:, 0])
    # Counted in items of the largest weight, since those are the ones that move the estimate.
    worth = weights / weights.max()
    return worth @ truth[:, 1] >= LARGE_SAMPLE and all(worth @ kind >= _ENOUGH_OF_EACH for kind in kinds)


def _with_errors(cohort: Cohort, count: int) -> Cohort:
    """Add misses and false alarms to the reference, since a small sample may show none by luck."""
    misses_then_alarms = np.repeat([[1.0, 1.0], [0.0, 1.0]], count, axis=0)
    added = np.ones(2 * count)
    return Cohort(
        predicted=np.vstack([cohort.predicted, misses_then_alarms[::-1]]),
        truth=np.vstack([cohort.truth, misses_then_alarms]),
        weights=np.append(cohort.weights, 0 * added),
        reference_weights=np.append(cohort.reference_weights, cohort.reference_weights.max() * added),
        clusters=None if cohort.clusters is None else np.append(cohort.clusters, -added.astype(np.intp)),
    )


def _by_cluster(influence: Floats, codes: Codes) -> Floats:
    """Sum within clusters. An added item, with a negative code, stands alone."""
    return np.append(np.bincount(codes[codes >= 0], influence[codes >= 0]), influence[codes < 0])
