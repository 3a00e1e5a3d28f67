from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from workbench.stats.sampling import stratified_sample

IDS = [f"o/r#{number}" for number in range(200)]
STRATA = ["rare"] * 10 + ["middling"] * 57 + ["common"] * 133
STRATUM = dict(zip(IDS, STRATA, strict=True))


def counts(sample):
    return Counter(map(STRATUM.get, sample))


def test_places_go_by_largest_remainder_and_need_no_weights():
    sample = stratified_sample(IDS, STRATA, 25, seed=1)
    assert counts(sample) == {"rare": 1, "middling": 7, "common": 17}  # of 1.25, 7.125 and 16.625
    assert set(sample.values()) == {1}


def test_weights_undo_a_floor():
    sample = stratified_sample(IDS, STRATA, 40, seed=1, floor=8)
    assert counts(sample)["rare"] == 8
    for stratum, size in Counter(STRATA).items():
        weight = sum(weight for name, weight in sample.items() if STRATUM[name] == stratum)
        assert weight / 40 == pytest.approx(size / 200)


def test_a_seed_draws_the_same_sample_for_ever():
    # The three lowest of `printf 7:o/r#N | b2sum -l 128`.
    assert list(stratified_sample(IDS, None, 3, seed=7)) == ["o/r#0", "o/r#147", "o/r#118"]


def test_every_item_is_as_likely_as_any_other():
    drawn = Counter(name for seed in range(400) for name in stratified_sample(IDS[:40], None, 4, seed=seed))
    assert stats.chisquare([drawn[name] for name in IDS[:40]]).pvalue > 0.01


@given(st.lists(st.integers(0, 5), min_size=1, max_size=60), st.integers(0, 2), st.randoms(), st.data())
def test_a_sample_has_its_size_in_any_row_order_and_can_grow(strata, floor, random, data):
    rows = list(zip(IDS, strata, strict=False))
    least = sum(min(floor, size) for size in Counter(strata).values())
    size = data.draw(st.integers(least, len(rows)))
    sample = stratified_sample(*zip(*rows, strict=True), size, seed=3, floor=floor)
    random.shuffle(rows)
    shuffled = stratified_sample(*zip(*rows, strict=True), size, seed=3, floor=floor)
    assert len(sample) == size
    assert list(shuffled.items()) == list(sample.items())

    larger = data.draw(st.integers(size, len(rows)))
    grown = stratified_sample(*zip(*rows, strict=True), larger, seed=4, floor=floor, keep=sample)
    assert len(grown) == larger
    assert grown.keys() >= sample.keys()


def test_no_cluster_gives_more_than_its_limit():
    clusters = [min(number, 30) for number in range(200)]
    sample = stratified_sample(IDS, STRATA, 32, seed=1, clusters=clusters, per_cluster=2)
    assert Counter(clusters[IDS.index(name)] for name in sample) == dict.fromkeys(range(30), 1) | {30: 2}


@pytest.mark.parametrize(
    ("size", "options", "message"),
    [
        (201, {}, "more than the 200"),
        (20, {"floor": 8}, "a floor of 8 in each of 3 strata takes 24"),
        (20, {"clusters": STRATA, "per_cluster": 2}, "the 6 that can be drawn, at 2 from each cluster"),
        (20, {"keep": ["gone"]}, '"gone" was drawn before'),
        (2, {"keep": IDS[:3]}, "what is drawn takes 3"),
    ],
)
def test_a_sample_that_cannot_be_drawn_says_why(size, options, message):
    with pytest.raises(ValueError, match=message):
        stratified_sample(IDS, STRATA, size, seed=1, **options)
