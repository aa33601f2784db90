"""Listed pairs, sums along paths, and searches with factors: the same bits everywhere."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests import naive, samples
from tsir_ref import PythonBackend
from tsir_ref.backends import c, resolve_backend
from tsir_ref.collection import Collection
from tsir_ref.measures.views import Views
from tsir_ref.validation import as_collection


@pytest.fixture
def c_backends(monkeypatch):
    """Every instruction set on several thread counts, with threads for any amount of work."""
    monkeypatch.setattr(c, "WORTH_THREADS", 0)
    return [backend.on_threads(threads) for backend in samples.C_BACKENDS for threads in (1, 3)]


def bits(*arrays):
    return [(array.dtype, array.tobytes()) for array in arrays]


@samples.every_kind
@pytest.mark.parametrize("radius", [0, 2, 12])
def test_pairs_and_their_narrowest_radii(make, radius, c_backends):
    both = as_collection(make(np.random.default_rng(radius), 22, 9))
    X, Y = both.take(slice(11)), both.take(slice(11, None))
    distances, radii = PythonBackend().narrowest_radii(X, Y, radius)
    assert ((radii >= 0) & (radii <= radius)).all()
    for q, r, distance, narrowest in zip(X, Y, distances, radii, strict=True):
        assert distance == naive.dtw(q, r, radius) == naive.dtw(q, r, narrowest)
    for backend in c_backends:
        assert bits(backend.dtw_pairs(X, Y, radius)) == bits(distances)
        assert bits(*backend.narrowest_radii(X, Y, radius)) == bits(distances, radii)


@samples.every_kind
@pytest.mark.parametrize("radius", [0, 2, 12])
def test_path_sums(make, radius, c_backends):
    rng = np.random.default_rng(radius)
    both = as_collection(make(rng, 25, 9))
    X, P = both.take(slice(19)), both.take(slice(19, None)).copy()
    targets, weights = np.sort(rng.choice([1, 2, 2, 4], len(X))), rng.normal(size=len(X))

    pull, mass = ([np.zeros_like(p) for p in P] for _ in range(2))
    for x, target, weight in zip(X, targets, weights, strict=True):
        for i, j in naive.dtw_path(x, P[target], radius):
            pull[target][:, j] += weight * (x[:, i] - P[target][:, j])
            mass[target][:, j] += weight
    expected = bits(np.concatenate(pull, axis=None), np.concatenate(mass, axis=None))
    for backend in PythonBackend(), *c_backends:
        assert bits(*backend.path_sums(X, P, targets, weights, radius)) == expected


def test_no_pairs_at_all(c_backends):
    P, none = as_collection(np.ones((2, 3))), np.empty(0, np.int64)
    X = P.take(none)
    for backend in PythonBackend(), *c_backends:
        assert backend.dtw_pairs(X, X, 1).shape == (0,)
        assert np.shape(backend.narrowest_radii(X, X, 1)) == (2, 0)
        assert_array_equal(backend.path_sums(X, P, none, np.empty(0), 1), np.zeros((2, 6)))


def factors_of_each_kind(rng, shape):
    yield rng.uniform(0.2, 3, shape)
    yield rng.choice([0.5, 1, 2], shape)
    yield rng.choice([0, 1e-12, 1, 1e12], shape, p=[0.02, 0.03, 0.15, 0.8])


def ranked(matrix, k):
    matrix = np.where(np.eye(len(matrix)), np.inf, matrix)
    indices = matrix.argsort(axis=1, kind="stable")[:, :k]
    return indices, np.take_along_axis(matrix, indices, axis=1)


@samples.every_kind
def test_a_search_with_factors_agrees_with_the_oracle(make, c_backends):
    rng = np.random.default_rng(0)
    X = as_collection(make(rng, 9, 6))
    matrix = naive.dtw_matrix(X, X, 2)
    for factors in factors_of_each_kind(rng, (9, 9)):
        for backend in PythonBackend(), *c_backends:
            found = backend.nearest(X, X, 2, 3, np.arange(9), factors)
            assert bits(*found) == bits(*ranked(matrix * factors, 3))


@samples.needs_c
@samples.every_kind
@pytest.mark.parametrize(("length", "radius"), [(30, 9), (66, 60)])
def test_pruning_with_factors_changes_nothing(make, length, radius):
    rng = np.random.default_rng(length)
    X = as_collection(make(rng, 67, length))
    matrix = c.CBackend().dtw_matrix(X, X, radius)
    for k, factors in enumerate(factors_of_each_kind(rng, matrix.shape), 1):
        for backend in samples.C_BACKENDS:
            found = backend.nearest(X, X, radius, k, np.arange(len(X)), factors)
            assert bits(*found) == bits(*ranked(matrix * factors, k))


@samples.every_kind
@pytest.mark.parametrize("radius", [0, 2, 12])
def test_weighted_pairs_and_their_sums_have_the_same_bits(make, radius, c_backends):
    rng = np.random.default_rng(radius)
    both = as_collection(make(rng, 33, 14))
    X = both.take(slice(30))
    P = Collection.from_series(
        np.vstack([p, rng.random(p.shape)]) for p in both.take(slice(30, 33))
    )
    targets, weights = np.sort(rng.choice([0, 2, 2, 2], len(X))), rng.normal(size=len(X))

    def results(backend):
        distances = backend.dtw_pairs(X, P.take(targets), radius)
        return bits(distances, *backend.path_sums(X, P, targets, weights, radius))

    expected = results(PythonBackend())
    assert all(results(backend) == expected for backend in c_backends)


@samples.every_backend
@pytest.mark.parametrize("radius", [0, 1, 5])
def test_a_weighted_distance_is_the_cheapest_of_all_paths(backend, radius):
    rng = np.random.default_rng(radius)
    X = as_collection(samples.unequal_multivariate(rng, 9, 5))
    P = Collection.from_array(rng.random((9, 6, 4)))
    expected = [naive.weighted_dtw(x, p[:3], p[3:], radius) for x, p in zip(X, P, strict=True)]
    assert_allclose(resolve_backend(backend).dtw_pairs(X, P, radius), expected, rtol=1e-12)


@samples.every_kind
@pytest.mark.parametrize("length", [2, 7, 33, 64])
def test_views_have_the_same_bits(make, length, c_backends):
    X = as_collection(make(np.random.default_rng(length), 11, length))
    for views in Views((1, 2, 5), 8, length=20), Views((1, 4, 90), 5, sorted=True), Views((), 3):
        expected = bits(PythonBackend().views(X, views))
        assert all(bits(backend.views(X, views)) == expected for backend in c_backends)


@samples.every_backend
@pytest.mark.parametrize("is_sorted", [False, True])
def test_views_match_their_definition(backend, is_sorted):
    X = as_collection(samples.unequal_multivariate(np.random.default_rng(0), 6, 30))
    found = resolve_backend(backend).views(X, Views((1, 2, 5), 7, is_sorted))
    expected = [[row for x in s for row in naive.views(x, (1, 2, 5), 7, is_sorted)] for s in X]
    assert_allclose(found, expected, atol=1e-7)


def test_lags_stretch_with_the_series():
    X, backend = as_collection(samples.walks(np.random.default_rng(0), 2, 30)), resolve_backend()
    stretched = backend.views(X, Views((1, 4), 8, length=10))
    assert_array_equal(stretched, backend.views(X, Views((3, 12), 8)))
