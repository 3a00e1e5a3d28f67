import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from workbench.stats.alt_test import alt_test
from workbench.stats.bang import bang_index
from workbench.stats.significance import adjusted_p_values, fisher_exact


def test_fisher_matches_the_lady_tasting_tea():
    assert fisher_exact([[4, 0], [0, 4]]) == pytest.approx(2 / 70)  # Fisher (1935), both tails


@given(st.lists(st.integers(0, 30) | st.integers(0, 5000), min_size=4, max_size=4))
def test_fisher_matches_scipy(cells):
    table = np.reshape(cells, (2, 2))
    assert fisher_exact(table) == pytest.approx(stats.fisher_exact(table).pvalue, rel=1e-6, abs=1e-300)


@pytest.mark.parametrize("method", ["bh", "by"])
@given(p_values=st.lists(st.floats(0, 1), max_size=12))
def test_adjusted_p_values_match_scipy(method, p_values):
    expected = stats.false_discovery_control(p_values, method=method)
    assert adjusted_p_values(p_values, dependent=method == "by") == pytest.approx(expected)


@pytest.mark.parametrize(("guesses", "published"), [((48, 4, 330), 0.115), ((30, 22, 319), 0.022)])
def test_bangs_index_has_about_its_published_variance(guesses, published):
    index = bang_index(*guesses)
    error = np.sqrt(((guesses[0] + guesses[1]) / index.n - published**2) / index.n)
    assert index.value == pytest.approx(published, abs=5e-4)
    assert (index.low, index.high) == pytest.approx(published + error * np.array([-1.96, 1.96]), abs=0.006)


def test_three_right_guesses_do_not_show_a_leak():
    assert bang_index(3, 0, 0).low < 0


@pytest.fixture
def panel():
    random = np.random.default_rng(0)
    truth = random.integers(0, 3, 90)
    return truth, np.where(random.random((90, 3)) < 0.7, truth[:, None], random.integers(0, 3, (90, 3)))


def test_the_truth_can_replace_every_rater_and_no_answer_can_replace_none(panel):
    truth, ratings = panel
    assert alt_test(ratings, truth, epsilon=0.1).winning_rate.value == 1
    silent = alt_test(ratings, np.full(90, -1), epsilon=0.2)
    assert (silent.winning_rate.value, silent.advantage_probability) == (0, 0)


def test_scores_are_compared_by_distance_with_a_one_sided_t_test(panel):
    _, ratings = panel
    values, answers = np.array([1.0, 2.0, 9.0]), np.ones(90, int)
    person, instrument = (
        np.sqrt(((values[ratings[:, 1:]] - values[labels, None]) ** 2).mean(axis=1))
        for labels in (ratings[:, 0], answers)
    )
    expected = stats.ttest_1samp(np.sign(instrument - person), 0.2, alternative="less").pvalue
    assert alt_test(ratings, answers, epsilon=0.2, values=values).p_values[0] == pytest.approx(expected)


def test_the_alt_test_needs_thirty_items_a_rater(panel):
    truth, ratings = panel
    assert alt_test(ratings[:29], truth[:29], epsilon=0.2).winning_rate.undefined


def test_the_alt_test_reproduces_its_papers_table(data):
    folder = data / "judges" / "alt-test"
    for dataset, published in pd.read_csv(folder / "published.csv").groupby("dataset"):
        people = pd.read_csv(folder / f"{dataset}-labels.csv").rename(columns={"rater": "instrument"})
        everyone = pd.concat([people, pd.read_csv(folder / f"{dataset}-results.csv")])
        everyone["label"] = everyone.label.factorize()[0]
        codes = everyone.pivot(index="item", columns="instrument", values="label").fillna(-1).astype(int)
        for row in published.itertuples():
            answered = codes[codes[row.llm] >= 0]
            ratings = answered[people.instrument.unique()].to_numpy()
            result = alt_test(ratings, answered[row.llm].to_numpy(), epsilon=row.epsilon)
            assert result.winning_rate.value == row.published_winning_rate
            assert result.advantage_probability == pytest.approx(row.published_advantage_prob, abs=0.005)
