"""The greedy choice of medoids, and the swaps that refine it."""

import numpy as np
import pytest

from tests import naive, samples
from tsir_ref import Medoids, make_cbf
from tsir_ref.engine.distance import DTW
from tsir_ref.prototypes import medoids as module
from tsir_ref.prototypes.medoids import medoids
from tsir_ref.prototypes.swaps import swap
from tsir_ref.validation import as_collection


def whole_numbers(make, rng, n):
    """Their sums are exact, so savings that tie on paper tie in floats."""
    return [np.round(3 * series) for series in make(rng, n, 7)]


@samples.each(
    "make",
    *(samples.walks, samples.small_integers, samples.duplicates, samples.constants, samples.steps),
    *(samples.multivariate, samples.unequal_integers, samples.unequal_multivariate),
)
@pytest.mark.parametrize("classes", [1, 3])
def test_agrees_with_the_oracle_at_every_budget(make, classes):
    rng = np.random.default_rng(classes)
    X, y = whole_numbers(make, rng, 15), samples.labels(rng, 15, classes)
    expected = naive.greedy_medoids(naive.dtw_matrix(X, X, 1), y)
    for count in range(classes, len(X) + 1):
        assert medoids(as_collection(X), y, count, samples.distance(1)).tolist() == expected[:count]
    assert Medoids(6, refine=False).fit(X, y).sample_indices_.tolist() == sorted(expected[:6])


def test_the_budget_goes_to_the_class_that_needs_it():
    X, y = [[0], [10], [20], [30], [100], [100.1], [100.2], [100.3]], list("aaaabbbb")
    assert Medoids(5).fit_resample(X, y)[1].tolist() == list("aaaab")


@samples.each("make", samples.walks, samples.constants, samples.unequal_multivariate)
def test_a_large_class_needs_no_large_matrix(make, monkeypatch):
    sides, matrix = [], DTW.matrix

    def recording(dtw, X, Y):
        sides.append(min(len(X), len(Y)))
        return matrix(dtw, X, Y)

    monkeypatch.setattr(module, "LARGEST_PART", 8)
    monkeypatch.setattr(DTW, "matrix", recording)
    X, y = as_collection(make(np.random.default_rng(0), 50, 6)), np.repeat([0, 1, 2], [33, 9, 8])
    order = medoids(X, y, 50, samples.distance(1)).tolist()
    assert sorted(order) == list(range(50))
    assert y[order[:3]].tolist() == [0, 1, 2]
    for count in 3, 4, 20:
        assert medoids(X, y, count, samples.distance(1)).tolist() == order[:count]
    assert max(sides) == 8


def test_a_split_class_still_gets_a_medoid_in_each_cluster(monkeypatch):
    monkeypatch.setattr(module, "LARGEST_PART", 10)
    rng = np.random.default_rng(0)
    cluster = samples.labels(rng, 40, classes=4)
    X = 100 * cluster[:, np.newaxis] + rng.normal(size=(40, 5))
    kept = Medoids(4).fit(X, np.zeros(40)).sample_indices_
    assert sorted(cluster[kept]) == [0, 1, 2, 3]


def test_a_swap_moves_a_medoid_toward_the_classmates_that_it_was_losing():
    X, y = [[0], [1], [2], [6], [7], [9], [9.5], [10]], np.repeat([0, 1], [5, 3])
    assert Medoids(2, refine=False).fit(X, y).sample_indices_[0] == 2
    assert Medoids(2).fit(X, y).sample_indices_[0] in (3, 4)


def test_a_flat_series_does_not_upset_the_swaps_under_cid():
    X, y = make_cbf(15, 32)
    expected = Medoids(6, metric="cid").fit(X, y).sample_indices_.tolist()
    found = Medoids(7, metric="cid").fit([*X, np.zeros(32)], [*y, "idle"]).sample_indices_
    assert found.tolist() == [*expected, len(X)]


@samples.each("make", samples.walks, samples.duplicates, samples.unequal_multivariate)
@pytest.mark.parametrize("seed", range(3))
def test_swaps_keep_the_classes_and_never_raise_the_loss(make, seed):
    """With six medoids, every series has them all in view."""
    rng = np.random.default_rng(seed)
    X, y = make(rng, 20, 6), np.arange(20) % 3
    D = np.array(naive.dtw_matrix(X, X, 1)) + 1e-9
    np.fill_diagonal(D, np.inf)

    def loss(chosen):
        return naive.vote_loss(D[:, chosen], y[:, np.newaxis] == y[chosen])

    before = np.arange(6)
    after = swap(as_collection(X), y, before, samples.distance(1))
    assert len(set(after)) == 6
    assert y[after].tolist() == y[before].tolist()
    assert loss(after) < loss(before)
