"""The search gives exactly the brute-force answer, however much it prunes."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests import naive, samples
from tsir_ref import DTWClassifier, dtw_matrix, nearest
from tsir_ref.validation import as_collection


def assert_brute_force(found, matrix, leave_one_out=False):
    if leave_one_out:
        matrix = np.where(np.eye(len(matrix)), np.inf, matrix)
    indices, distances = found
    expected = np.argsort(matrix, axis=1, kind="stable")[:, : indices.shape[1]]
    assert_array_equal(indices, expected)
    assert_array_equal(distances, np.take_along_axis(matrix, expected, axis=1))


@samples.every_kind
@pytest.mark.parametrize("radius", [0, 2, None])
def test_agrees_with_the_oracle(make, radius):
    X = make(np.random.default_rng(0), 9, 7)
    matrix = naive.dtw_matrix(X, X, radius)
    others = [naive.neighbors(row, skip=i) for i, row in enumerate(matrix)]
    for backend in samples.BACKENDS:
        for k in 1, 3, 8:
            indices, distances = nearest(X, k=k, radius=radius, backend=backend)
            assert indices.tolist() == [row[:k] for row in others]
            assert_array_equal(distances, np.take_along_axis(np.array(matrix), indices, axis=1))
        indices, _ = nearest(X[:2], X, len(X), radius, backend=backend)
        assert indices.tolist() == [naive.neighbors(row) for row in matrix[:2]]


@samples.needs_c
@samples.every_kind
@pytest.mark.parametrize(
    ("length", "radius"),
    # Dead cells are dropped from radius 9, and the rest of each path is bounded from 60.
    [(30, 8), (30, 9), (11, None), (67, 20), (90, 59), (90, 60), (61, None), (170, 64)],
)
def test_pruning_changes_nothing(make, length, radius):
    X = make(np.random.default_rng(length), 70, length)
    matrix = dtw_matrix(X, radius=radius)
    for backend in samples.C_BACKENDS:
        for k in 1, 4:
            found = nearest(X, k=k, radius=radius, backend=backend)
            assert_brute_force(found, matrix, leave_one_out=True)
            assert_brute_force(
                nearest(X[:21], X[21:], k, radius, backend=backend), matrix[:21, 21:]
            )
            assert_brute_force(nearest(X[-1:], X, k, radius, backend=backend), matrix[-1:])


@samples.needs_c
@pytest.mark.parametrize("radius", [0, 9, 60])
@pytest.mark.parametrize("lengths", [(80, 81), (81, 80), (20, 90), (90, 20), (1, 70), (70, 1)])
def test_queries_of_one_length_and_references_of_another(lengths, radius):
    rng = np.random.default_rng(0)
    queries, references = (samples.walks(rng, 40, length) for length in lengths)
    matrix = dtw_matrix(queries, references, radius)
    for backend in samples.C_BACKENDS:
        assert_brute_force(nearest(queries, references, 2, radius, backend=backend), matrix)


@samples.needs_c
@pytest.mark.parametrize("radius", [0, 9, 60])
def test_ties_survive_a_bound_that_is_as_large_as_the_distance(radius):
    """Against a flat query, shuffled copies tie but for rounding, and the bound is tight."""
    rng = np.random.default_rng(0)
    references = rng.permuted(np.tile(rng.random(100), (200, 1)), axis=1)
    queries = np.repeat(rng.normal(size=(20, 1)), 100, axis=1)
    for X, Y in (queries, references), (references, queries):
        matrix = dtw_matrix(X, Y, radius)
        for backend in samples.C_BACKENDS:
            assert_brute_force(nearest(X, Y, 3, radius, backend=backend), matrix)


@samples.needs_c
@samples.each("make", samples.small_integers, samples.unequal)
def test_any_count_around_the_lane_widths(make):
    X = make(np.random.default_rng(0), max(samples.AROUND_LANE_WIDTHS), 14)
    matrix = dtw_matrix(X, radius=9)
    for backend in samples.C_BACKENDS:
        for n in samples.AROUND_LANE_WIDTHS:
            for m in samples.AROUND_LANE_WIDTHS:
                found = nearest(X[:n], X[-m:], min(m, 2), 9, backend=backend)
                assert_brute_force(found, matrix[:n, -m:])


@samples.needs_c
@pytest.mark.parametrize("radius", [0, 3, 12])
@pytest.mark.parametrize("offset", [0, 1, 1e3, 1e6])
def test_a_lead_too_small_for_float32_still_wins(radius, offset):
    """Each query has two rivals, which differ by less than float32 can tell."""
    rng = np.random.default_rng(radius)
    queries = offset * rng.choice([-1, 1], size=(300, 1)) + samples.walks(rng, 300, 40)
    near = np.tile(queries + rng.normal(size=queries.shape) / 10, (2, 1))
    references = near * (1 + 3e-8 * rng.normal(size=near.shape))
    matrix = dtw_matrix(queries, references, radius)
    for backend in samples.C_BACKENDS:
        assert_brute_force(nearest(queries, references, 1, radius, backend=backend), matrix)
        classifier = DTWClassifier(window=radius / 40, backend=backend)
        classifier.fit(references, np.arange(600) // 300)
        assert_array_equal(classifier.predict(queries), matrix.argmin(axis=1) // 300)
        alone = [classifier.predict(query[np.newaxis])[0] for query in queries]
        assert_array_equal(alone, matrix.argmin(axis=1) // 300)


@samples.needs_c
@samples.each(
    "make",
    *(samples.walks, samples.small_integers, samples.duplicates, samples.near_duplicates),
    *(samples.constants, samples.far_from_zero, samples.tiny, samples.huge),
    *(samples.blurred_by_float32, samples.mixed_scales, samples.multivariate),
)
@pytest.mark.parametrize("radius", [0, 3, 9, 70])
def test_the_shortcut_is_right_whenever_it_answers(make, radius):
    X = as_collection(make(np.random.default_rng(radius), 80, 70))
    queries, references = X.take(slice(30)), X.take(slice(30, None))
    expected = dtw_matrix(queries, references, radius).argmin(axis=1)
    for backend in samples.C_BACKENDS:
        if backend.shortcut(references, radius):  # afresh for each, or it may stop trying
            found = np.array([backend.shortcut(references, radius)(q.ravel()) for q in queries])
            assert_array_equal(found[found >= 0], expected[found >= 0])
            assert make is not samples.walks or (found >= 0).mean() > 0.9
        else:
            assert make is samples.huge or backend.instruction_set == "plain"
