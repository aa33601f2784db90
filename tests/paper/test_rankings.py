"""Sections 3.1 and 3.2, and the random baseline."""

import numpy as np
import pytest

from tests import naive, samples
from tsir_ref import Insight, NaiveRank, RandomSubset

awkward_data = samples.each(
    "make",
    *(samples.walks, samples.small_integers, samples.duplicates, samples.constants, samples.steps),
    *(samples.multivariate, samples.unequal_integers),
)
every_ranking = pytest.mark.parametrize("reducer", [NaiveRank, Insight, RandomSubset])


def assert_keeps_the_best(reducer, X, y, scores):
    for keep in range(len(set(y)), len(y) + 1):
        kept = reducer.set_params(keep=keep).fit(X, y).sample_indices_.tolist()
        assert len(kept) == keep
        assert naive.is_a_best_choice(kept, scores, y), keep

    kept = reducer.set_params(keep=0.5).fit(X, y).sample_indices_.tolist()
    for backend in samples.BACKENDS:
        assert reducer.set_params(backend=backend).fit(X, y).sample_indices_.tolist() == kept


@awkward_data
@pytest.mark.parametrize("window", [0, 0.2, 1])
@pytest.mark.parametrize("classes", [1, 3])
def test_naive_rank(make, window, classes):
    rng = np.random.default_rng(classes)
    X, y = make(rng, 14, 6), samples.labels(rng, 14, classes)
    radius = naive.band_radius(window, max(map(naive.length, X)))
    assert_keeps_the_best(NaiveRank(1, window=window), X, y, naive.naive_rank_scores(X, y, radius))


@awkward_data
@pytest.mark.parametrize("score", ["good", "relative", "xi"])
def test_insight(make, score):
    rng = np.random.default_rng(0)
    X, y = make(rng, 18, 6), np.append(samples.labels(rng, 17, classes=2), 2)
    assert_keeps_the_best(Insight(1, score), X, y, naive.insight_scores(X, y, 1, score))


@pytest.mark.parametrize("reducer", [NaiveRank, Insight])
@pytest.mark.parametrize("copy_count", [2, 3])
def test_a_mislabelled_series_gains_no_score_from_its_copies(reducer, copy_count):
    X = np.array([0, 2, 5, 9, 30, 32, 35]).repeat(2).reshape(-1, 2)
    y = np.array([0, 0, 0, 1, 1, 1, 1])
    for seed in range(5):
        X_small, _ = reducer(4, random_state=seed).fit_resample(
            X.repeat(copy_count, axis=0), y.repeat(copy_count)
        )
        assert X_small[:, 0].tolist() == [0, 2, 30, 32]


@every_ranking
@pytest.mark.parametrize("count", [1, 4])
def test_nothing_but_copies(reducer, count):
    X_small, y_small = reducer(1).fit_resample(np.ones((count, 5)), ["a"] * count)
    assert (X_small.tolist(), y_small.tolist()) == ([[1] * 5], ["a"])


@every_ranking
def test_a_seed_breaks_ties_and_file_order_does_not(reducer):
    """The series come in pairs that all score alike, sorted by class."""
    X, y = np.array([[10 * (i // 2) + i % 2] * 2 for i in range(80)]), np.arange(80) // 40
    first, again, other = (
        reducer(40, random_state=seed).fit(X, y).sample_indices_.tolist() for seed in (0, 0, 1)
    )
    assert first == again != other
    assert np.bincount(y[first]).min() >= 10


@pytest.mark.parametrize("keep", [0.1, 0.3, 0.5, 0.9])
def test_a_random_subset_keeps_the_classes_in_proportion(keep):
    rng = np.random.default_rng(0)
    y = rng.permutation(np.repeat([0, 1, 2], [60, 30, 10]))
    _, y_small = RandomSubset(keep).fit_resample(samples.walks(rng, 100, 4), y)
    assert np.bincount(y_small).tolist() == [round(keep * size) for size in (60, 30, 10)]
