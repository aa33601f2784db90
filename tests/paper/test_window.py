"""Section 3.3: the search for a window, and AWARD."""

from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests import naive, samples
from tsir_ref import Award, DTWClassifier, Medoids, make_cbf
from tsir_ref.engine.distance import DTW
from tsir_ref.engine.window import NarrowingNeighbors
from tsir_ref.paper.award import award
from tsir_ref.paper.steps import reduce_to
from tsir_ref.paper.window import best_window
from tsir_ref.validation import as_collection

awkward_data = samples.each(
    "make",
    *(samples.walks, samples.small_integers, samples.duplicates, samples.constants, samples.steps),
    *(samples.multivariate, samples.unequal_integers, samples.nearly_equal),
)


def matrices(X, dtw):
    """Whole matrices, which share nothing with the searches and have their own oracle."""
    return cache(lambda radius: dtw._replace(radius=radius).matrix(X, X).tolist())


@awkward_data
@samples.every_metric
@pytest.mark.parametrize("count", [2, 4, 20])
@pytest.mark.parametrize("group_size", [1, 3])
def test_the_neighbours_are_exact_in_every_band(make, metric, count, group_size):
    rng = np.random.default_rng(count)
    X, y = as_collection(make(rng, 20, 12)), samples.labels(rng, 20)
    kept = np.sort(rng.permutation(20)[:count])
    groups = np.arange(20) // group_size
    groups[kept[0]] = groups[kept[0]] if np.ptp(groups[kept]) else 19
    dtw = samples.distance(0, metric, X.mean_length)
    matrix, neighbors = matrices(X, dtw), NarrowingNeighbors(X, kept, groups)
    for radius in range(X.longest, -1, -1):
        rows = enumerate(matrix(radius))
        expected = [
            min((row[j], j) for j in kept.tolist() if groups[j] != groups[i])[1] for i, row in rows
        ]
        assert neighbors.at(dtw._replace(radius=radius)).tolist() == expected, radius
    expected = naive.best_window(matrix, y, X.longest, kept.tolist(), naive.first_copies(list(X)))
    assert best_window(X, y, dtw, kept) == expected


def test_copies_add_no_searches(monkeypatch):
    searched, search = [], DTW.k_nearest

    def counting(self, queries, references, *rest, **named):
        searched.append(len(queries) * len(references))
        return search(self, queries, references, *rest, **named)

    monkeypatch.setattr(DTW, "k_nearest", counting)
    X, y = samples.walks(np.random.default_rng(0), 30, 40), np.arange(30) % 2
    best_window(as_collection(X), y, samples.distance(0))
    without, searched[:] = sum(searched), []
    best_window(as_collection(X.repeat(5, axis=0)), y.repeat(5), samples.distance(0))
    assert sum(searched) == without


@awkward_data
def test_auto_is_the_oracles_window_on_every_backend(make):
    rng = np.random.default_rng(1)
    X, y = make(rng, 9, 7), samples.labels(rng, 9, classes=2)
    size = max(map(naive.length, X))
    expected = naive.best_window(
        lambda radius: naive.dtw_matrix(X, X, radius), y, size, None, naive.first_copies(X)
    )
    for backend in samples.BACKENDS:
        classifier = DTWClassifier(window="auto", backend=backend).fit(X, y)
        assert classifier.window_ == expected
        assert classifier.radius_ == naive.band_radius(expected, size)


@samples.needs_c
@samples.every_metric
def test_series_so_long_that_whole_percentages_skip_radii(metric):
    X, y = make_cbf(4, 150)
    matrix = matrices(as_collection(X), samples.distance(0, metric, 150))
    expected = naive.best_window(matrix, y, 150)
    assert expected > 0
    assert DTWClassifier(window="auto", metric=metric).fit(X, y).window_ == expected
    assert Medoids(3, window="auto", metric=metric).fit(X, y).window_ == expected


def test_a_readers_own_distance_is_measured_in_every_band():
    """It is of use at one radius alone, and shrinks as the band narrows."""

    def fickle(q, c, radius):
        return (radius + 1) * abs(q[int(radius == 2)] - c[int(radius == 2)])

    X = [[0, 0, 0, 0], [9, 1, 0, 0], [1, 8, 0, 0], [8, 9, 0, 0]]
    assert DTWClassifier(window="auto", backend=fickle).fit(X, list("aabb")).window_ == 0.26


@pytest.mark.parametrize("y", [[0], [0, 0, 0], [0, 1, 2]], ids=str)
def test_where_no_window_helps_there_is_no_warping(y):
    X = samples.walks(np.random.default_rng(0), len(y), 10)
    assert DTWClassifier(window="auto").fit(X, y).window_ == 0


@awkward_data
@pytest.mark.parametrize(("metric", "classes"), [("dtw", 1), ("dtw", 3), ("cid", 2), ("crd", 3)])
def test_award_removes_as_if_it_rescanned_everything(make, metric, classes):
    rng = np.random.default_rng(classes)
    X, y = as_collection(make(rng, 18, 8)), samples.labels(rng, 18, classes)
    dtw = samples.distance(naive.band_radius(0.2, X.longest), metric, X.mean_length)
    chance = np.random.default_rng(0).permutation(len(X))
    expected = list(naive.award(list(X), y, matrices(X, dtw), 0.2, chance))
    steps = list(award(X, y, dtw, np.random.default_rng(0)))
    assert len(steps) == len(expected) == len(X) - classes
    for left, window in expected:
        found = reduce_to(len(left), X, steps)
        assert found.indices.tolist() == left
        assert (0.2 if found.window is None else found.window) == window


@pytest.mark.parametrize("keep", [6, 12, 23])
def test_a_classifier_takes_up_awards_window(keep):
    X, y = make_cbf(8, 32)
    matrix = matrices(as_collection(X), samples.distance(0))
    stages = naive.award(X, y, matrix, 0.9, np.random.default_rng(0).permutation(len(X)))
    left, window = next(stage for stage in stages if len(stage[0]) == keep)
    assert (window == 0.9) == (keep == 23)

    classifier = DTWClassifier(Award(keep), window=0.9).fit(X, y)
    assert classifier.reducer_.sample_indices_.tolist() == left
    assert classifier.window_ == classifier.reducer_.window_ == window
    by_hand = DTWClassifier(window=window).fit(X[left], y[left])
    assert_array_equal(classifier.kneighbors(X), by_hand.kneighbors(X))
