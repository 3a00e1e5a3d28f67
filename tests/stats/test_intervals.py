import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.inter_rater import cohens_kappa

from workbench.stats import runs
from workbench.stats.cohen import cohen_kappa
from workbench.stats.design import Design
from workbench.stats.difference import paired_difference
from workbench.stats.ratios import capped_mean, ratio

MANY = 40_000


def hits(successes, trials):
    return np.arange(trials) < successes


def ends(estimate):
    return estimate.low, estimate.high


@pytest.mark.parametrize("successes", [0, 15, 24, 25])
def test_a_plain_proportion_gets_the_clopper_pearson_interval(successes):
    expected = stats.binomtest(successes, 25).proportion_ci(0.9)
    assert ends(ratio(hits(successes, 25)).estimate(Design(confidence=0.9))) == pytest.approx(expected)


@pytest.mark.parametrize("successes", [0, 15, 24, 25])
def test_the_bootstrap_tends_to_the_clopper_pearson_interval(successes):
    resampled = ratio(hits(successes, 25)).estimate(Design(draws=MANY, clusters=np.arange(25)))
    assert ends(resampled) == pytest.approx(stats.binomtest(successes, 25).proportion_ci(), abs=0.005)


@pytest.mark.parametrize(("successes", "trials"), [(9, 12), (6, 12), (91, 132), (0, 10)])
def test_wilson_matches_scipy(successes, trials):
    expected = stats.binomtest(successes, trials).proportion_ci(method="wilson")
    assert ends(ratio([successes], [trials]).estimate(Design(method="wilson"))) == pytest.approx(expected)


def test_percentile_matches_scipy():
    values = np.random.default_rng(0).exponential(size=40)
    expected = stats.bootstrap([values], np.mean, n_resamples=MANY, method="percentile", rng=0)
    estimate = capped_mean(values, cap=100).estimate(Design(method="percentile", draws=MANY))
    assert ends(estimate) == pytest.approx(expected.confidence_interval, abs=0.01)


def test_in_a_large_sample_kappa_gets_the_textbook_interval():
    table = np.array([[2200, 350], [500, 1950]])
    first, second = np.divmod(np.repeat(np.arange(4), table.ravel()), 2)
    expected = cohens_kappa(table)
    estimate = cohen_kappa(first, second, labels=2).estimate(Design(draws=MANY))
    assert ends(estimate) == pytest.approx((expected.kappa_low, expected.kappa_upp), abs=0.001)


def test_copies_of_an_item_in_one_cluster_add_no_certainty():
    clustered = ratio(np.ones(200)).estimate(Design(draws=MANY, clusters=np.arange(200) // 10))
    assert clustered.low == pytest.approx(0.025 ** (1 / 20), abs=0.005)


def test_trials_of_one_item_add_no_certainty():
    assert ratio(np.full(20, 11), 11).estimate().low == pytest.approx(0.025 ** (1 / 20))


def test_weights_move_the_estimate_and_their_scale_does_not():
    weights = np.where(hits(10, 40), 9.0, 1.0)
    small, large = (ratio(hits(10, 40)).estimate(Design(weights=weights * scale)) for scale in (1, 1000))
    assert small.value == 90 / 120
    assert ends(small) == pytest.approx(ends(large))


def test_the_seed_decides_the_draws():
    statistic = ratio(np.linspace(0, 1, 30))
    assert statistic.estimate(Design(seed=1)) == statistic.estimate(Design(seed=1))
    assert statistic.estimate(Design(seed=1)) != statistic.estimate(Design(seed=2))


def test_no_trials_is_undefined():
    assert ratio([0, 0], [0, 0], undefined_when="no bugs").estimate().reason == "no bugs"


def test_a_capped_mean_allows_for_an_unseen_item_at_the_cap():
    estimate = capped_mean(np.full(25, 10), cap=110).estimate(Design(draws=MANY))
    assert estimate.value == 10
    assert estimate.high == pytest.approx(10 + 100 * (1 - 0.025 ** (1 / 25)), abs=0.4)


def test_a_capped_mean_hides_neither_an_overrun_nor_a_gap():
    assert capped_mean([1, 500, np.nan], cap=99).estimate().value == 200


def test_no_change_on_25_items_does_not_show_that_there_is_none():
    same = ratio(hits(20, 25))
    reach = 1 - 0.025 ** (1 / 25)
    estimate = paired_difference(same, same).estimate(Design(draws=MANY))
    assert (estimate.value, *ends(estimate)) == pytest.approx((0, -reach, reach), abs=0.005)


def test_pairing_finds_a_drop_that_separate_intervals_would_miss():
    before, after = ratio(hits(120, 200)), ratio(hits(108, 200))
    assert after.estimate().high > before.estimate().low
    change = paired_difference(after, before).estimate()
    assert change.value == -0.06
    assert change.high < 0


def test_a_change_in_kappa_is_the_difference_of_the_kappas():
    random = np.random.default_rng(3)
    reference = random.integers(0, 3, 80)
    old, new = (
        runs.kappa(reference, np.where(random.random((80, count)) < 0.8, reference[:, None], 0), labels=3)
        for count in (1, 3)
    )
    expected = new.estimate().value - old.estimate().value
    assert paired_difference(new, old).estimate().value == pytest.approx(expected)
