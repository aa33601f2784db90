"""Section 6: CID and CRD."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests import naive, samples
from tsir_ref import DTWClassifier, collection
from tsir_ref.backends import resolve_backend
from tsir_ref.engine.distance import DTW
from tsir_ref.validation import as_collection

every_correction = pytest.mark.parametrize("metric", ["cid", "crd"])
awkward_data = samples.each(
    "make",
    *(samples.walks, samples.small_integers, samples.duplicates, samples.constants, samples.steps),
    *(samples.huge, samples.multivariate, samples.unequal_integers, samples.unequal_multivariate),
)


def distances(X, queries, metric):
    classifier = DTWClassifier(window=0, metric=metric).fit(X, range(len(X)))
    found, indices = classifier.kneighbors(queries, len(X))
    return np.take_along_axis(found, indices.argsort(axis=1), axis=1).tolist()


def test_cid_by_hand():
    """The squared complexities are 2 and 8, and the squared distance is 1."""
    assert distances([[0, 1, 0]], [[0, 2, 0]], "cid") == [[4]]


@pytest.mark.parametrize(("metric", "between_flat"), [("cid", 3), ("crd", 0)])
def test_a_flat_series_is_far_from_all_but_flat_ones(metric, between_flat):
    assert distances([[1, 1, 1], [0, 1, 0]], [[0, 0, 0]], metric) == [[between_flat, 1e12]]


def test_under_crd_all_series_of_one_shape_tie_at_zero():
    X = [[5, 0, 9, 1], [100, 300, 200, 800], [1, 3, 2, 8]]
    classifier = DTWClassifier(metric="crd").fit(X, list("abc"))
    assert_array_equal(classifier.kneighbors(X[2:], 2), [[[0, 0]], [[1, 2]]])


@every_correction
@awkward_data
def test_agrees_with_the_oracle(metric, make):
    """Resampling to 8 points lands on no midpoint, which exact fractions would round otherwise."""
    X = make(np.random.default_rng(0), 6, 9)
    factor = naive.cid_factor if metric == "cid" else lambda q, c: naive.crd_factor(q, c, 8)
    expected = [[naive.dtw(q, c, 2) * factor(q, c) for c in X] for q in X]
    X = as_collection(X)
    first, *rest = (samples.distance(2, metric, 8, b).matrix(X, X) for b in samples.BACKENDS)
    assert_allclose(first, expected, rtol=1e-13)  # the oracle's factors are rounded only once
    for matrix in first.T, *rest:
        assert_array_equal(matrix, first)


@samples.needs_c
@every_correction
@awkward_data
@pytest.mark.parametrize(("length", "radius"), [(8, 1), (30, 9), (66, 60)])
def test_searches_and_listed_factors_match_the_matrix(metric, make, length, radius, monkeypatch):
    monkeypatch.setattr(collection, "ENTRIES_AT_ONCE", 400)
    rng = np.random.default_rng(length)
    X = as_collection(make(rng, 30, length))
    dtw = samples.distance(radius, metric, X.mean_length)
    matrix = dtw.matrix(X, X)
    i, j = rng.integers(len(X), size=(2, 60))
    plain = dtw.backend.dtw_pairs(X.take(i), X.take(j), radius)
    assert_array_equal(plain * dtw.factors(X, X, i, j), matrix[i, j])

    expected = [naive.neighbors(row, skip=i)[:3] for i, row in enumerate(matrix.tolist())]
    for backend in samples.C_BACKENDS:
        indices, found = dtw._replace(backend=backend).k_nearest(X, X, 3, np.arange(len(X)))
        assert indices.tolist() == expected
        assert_array_equal(found, np.take_along_axis(matrix, indices, axis=1))


@every_correction
@samples.each("make", samples.walks, samples.multivariate, samples.unequal)
@pytest.mark.parametrize("normalize", [False, True])
def test_an_answer_does_not_depend_on_the_other_queries(metric, make, normalize):
    rng = np.random.default_rng(0)
    X, queries = make(rng, 6, 40), list(make(rng, 5, 40))
    classifier = DTWClassifier(metric=metric, normalize=normalize).fit(X, range(6))
    alone = np.concatenate([classifier.kneighbors([query], 6) for query in queries], axis=1)
    assert_array_equal(classifier.kneighbors(queries, 6), alone)
    among_others = classifier.kneighbors([*queries, queries[0][..., :15]], 6)
    assert_array_equal(np.array(among_others)[:, :-1], alone)


def test_crd_built_without_a_length_asks_for_one():
    X = as_collection(np.eye(4))
    with pytest.raises(ValueError, match="needs a length"):
        DTW(1, resolve_backend(), "crd").nearest(X, X)
