"""Logistic regression with a random intercept for each cluster, by Laplace approximation."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from math import exp, nan

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from workbench.stats.estimate import Estimate
from workbench.stats.terms import Codes, Floats


@dataclass(frozen=True)
class OddsRatio:
    estimate: Estimate
    """With a Wald interval."""
    p: float = nan
    cluster_sd: float = nan
    """The standard deviation of the clusters' intercepts, in log odds."""


def mixed_odds_ratio(
    outcome: NDArray[np.bool_],
    exposed: NDArray[np.bool_],
    clusters: Codes,
    *,
    confidence: float = 0.95,
) -> OddsRatio:
    """The odds of the outcome when exposed, over the odds when not, within one cluster.

    In R's lme4, this is `glmer(outcome ~ exposed + (1 | cluster), family = binomial)`.
    """
    n = len(outcome)
    if not np.bincount(2 * exposed + outcome, minlength=4).all():
        return OddsRatio(Estimate.undefined_because("a cohort always or never has the label", n=n))
    if not 1 < len(np.unique(clusters)) < n:
        return OddsRatio(
            Estimate.undefined_because("the model needs clusters, with several items in some", n=n)
        )

    # In a notebook, one of its imports warns about progress bars that are never shown.
    with warnings.catch_warnings(action="ignore"):
        from gpboost import GPModel

    # One thread gives the same digits on every machine, and is as quick at these sizes.
    model = GPModel(likelihood="bernoulli_logit", group_data=clusters, num_parallel_threads=1)
    design, observed = np.column_stack([np.ones(n), exposed]).astype(float), outcome.astype(float)
    model.fit(observed, design, params={"delta_rel_conv": 1e-10})
    fitted = np.append(model.get_coef(format_pandas=False), np.sqrt(model.get_cov_pars(format_pandas=False)))
    _, log_odds, cluster_sd = fitted

    def cost(at: Floats) -> float:
        return float(model.neg_log_likelihood(at[2:] ** 2 + 1e-12, observed, fixed_effects=design @ at[:2]))

    # GPBoost's own standard errors take the clusters' variance as known, which makes them too small.
    variance = np.linalg.pinv(_hessian(cost, fitted))[1, 1]
    if not 0 < variance < 100:
        return OddsRatio(Estimate.undefined_because("the model did not converge", n=n))
    error = np.sqrt(variance)
    margin = ndtri((1 + confidence) / 2) * error
    return OddsRatio(
        Estimate(exp(log_odds), exp(log_odds - margin), exp(log_odds + margin), n),
        p=float(2 * ndtr(-abs(log_odds) / error)),
        cluster_sd=float(cluster_sd),
    )


def _hessian(function: Callable[[Floats], float], at: Floats, step: float = 0.01) -> Floats:
    def curvature(a: Floats, b: Floats) -> float:
        return function(at + a + b) - function(at + a - b) - function(at - a + b) + function(at - a - b)

    steps = step * np.eye(len(at))
    return np.array([[curvature(a, b) / (4 * step**2) for a in steps] for b in steps])
