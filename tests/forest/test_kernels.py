"""Shapelet distances and thresholds, on every backend."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests import samples
from tests.forest import oracle
from tsir_ref.backends import resolve_backend
from tsir_ref.measures.entropy import integer_logs
from tsir_ref.measures.shapelet import Shapelets
from tsir_ref.measures.split import NO_SPLIT
from tsir_ref.validation import as_collection


def flat_stretches(rng, n, length):
    return (0.1 * rng.integers(3, size=(n, length))).repeat(9, axis=1)[:, :length]


def cliffs(rng, n, length):
    return samples.walks(rng, n, length) + 1e9 * (samples.steps(rng, n, length) > 0)


def mostly_zero(rng, n, length):
    return samples.walks(rng, n, length) * (rng.random((n, length)) < 0.05)


def spiked(rng, n, length):
    X = samples.walks(rng, n, length)
    X[np.arange(n), rng.integers(length, size=n)] = rng.choice([1e6, -1e9, 1e30], n)
    return X


def periodic(rng, n, length):
    return np.sin(np.pi / 4 * (np.arange(length) + rng.integers(8, size=(n, 1))))


def near_matches(rng, n, length):
    return periodic(rng, n, length) + 1e-8 * rng.normal(size=(n, length))


awkward = samples.each(
    "make",
    *(samples.walks, samples.small_integers, samples.constants, samples.near_duplicates),
    *(samples.far_from_zero, samples.huge, samples.unequal_integers, samples.unequal_multivariate),
    *(flat_stretches, cliffs, mostly_zero, spiked, periodic, near_matches),
)


def distances(backend, pieces, channels, scaled, X):
    """From every piece to every series."""
    each = np.ones(len(pieces), np.int64)
    shapelets = Shapelets(as_collection(pieces), each * channels, np.full(len(pieces), scaled))
    runs = np.arange(len(X)), 0 * each, len(X) * each
    found = resolve_backend(backend).shapelet_distances(shapelets, as_collection(X), *runs)
    return found.reshape(len(pieces), -1)


def cut_from(X, lengths, rng):
    """Pieces of the series, then a flat one, and the channel of each."""
    channels, pieces = rng.integers(X.channels, size=len(lengths) + 1), []
    for length, channel in zip(lengths, channels, strict=False):
        source = X[rng.integers(len(X))][channel]
        pieces.append(source[rng.integers(max(1, len(source) - length + 1)) :][:length])
    return [*pieces, np.full(4, 0.1)], channels


@awkward
@pytest.mark.parametrize("scaled", [True, False])
def test_distances_match_a_naive_loop(make, scaled):
    rng = np.random.default_rng(0)
    X = as_collection(make(rng, 4, 40))
    pieces, channels = cut_from(X, [1, 2, 3, 8, 17, 39, 40], rng)
    expected = [
        [oracle.distance(piece, x[channel], scaled) for x in X]
        for piece, channel in zip(pieces, channels, strict=True)
    ]
    for backend in samples.BACKENDS:
        found = distances(backend, pieces, channels, scaled, X)
        assert_allclose(found, expected, rtol=1e-9, atol=1e-14)


@samples.needs_c
@awkward
@pytest.mark.parametrize("scaled", [True, False])
def test_instruction_sets_give_the_same_bits_around_every_tile_size(make, scaled):
    rng = np.random.default_rng(1)
    X = as_collection(make(rng, 3, 140))
    windows = [*samples.AROUND_LANE_WIDTHS, 47, 48, 49, 127, 128, 129]
    pieces, channels = cut_from(X, [*samples.AROUND_LANE_WIDTHS, *(141 - w for w in windows)], rng)
    python, first, *others = (distances(b, pieces, channels, scaled, X) for b in samples.BACKENDS)
    assert_allclose(first, python, rtol=1e-9, atol=1e-14)
    for other in others:
        assert_array_equal(other, first)


@samples.every_backend
@pytest.mark.parametrize(
    ("shapelet", "series", "scaled", "expected"),
    [
        ([0, 1, 0], 1e9 + np.array([0, 0, 1, 0, 0]), True, 0),
        ([0.1, 0.1, 0.1], [5, 0.7, 0.7, 0.7], True, 0),
        ([0, 1, 0, 1], [0.1] * 6, True, 0.5),
        ([0.1] * 4, [0, 1, 2, 3, 4], True, 0.5),
        ([3, 4], [9, 0, 0, -9], False, 2.5),
        ([0, 1, 0], [0, 1], True, np.inf),
        ([0, 1, 0], [0, 1], False, np.inf),
        ([0, 1e-158, 0], [0, 0, 1e-158, 0], True, 0),
    ],
)
def test_distances_worked_out_on_paper(shapelet, series, scaled, expected, backend):
    assert distances(backend, [shapelet], 0, scaled, [series]) == pytest.approx(expected, abs=1e-15)


@samples.every_backend
@pytest.mark.parametrize(
    ("values", "labels", "weights", "expected"),
    [
        ([9, 1, 3, 7], [1, 0, 0, 1], [1, 1, 1, 1], (0, 6, 5)),
        ([0, 1, 9], [0, 1, 0], [1, 1, 1], (2, 8.5, 5)),
        ([0, 8, 9], [0, 1, 0], [1, 1, 1], (2, 8.5, 4)),
        ([0, 1, 9], [0, 1, 0], [3, 1, 1], (2, 5, 0.5)),
        ([1, 1 + 1e-12, 1], [0, 1, 0], [1, 1, 1], None),
        ([1], [0], [2], None),
    ],
    ids=["pure", "wider gap", "wider gap first", "weights", "only rounding", "alone"],
)
def test_thresholds_worked_out_on_paper(values, labels, weights, expected, backend):
    log, unit = integer_logs(5)
    arrays = map(np.array, (labels, weights, [0], [len(values)]))
    found = resolve_backend(backend).best_thresholds(np.array(values, float), *arrays, log)
    (cost,), (gap,), (threshold,) = found
    assert (None if cost == NO_SPLIT else (cost * unit, gap, threshold)) == expected


@samples.needs_c
@pytest.mark.parametrize("levels", [2, 10, 2**30])
def test_thresholds_in_c_match_python(levels):
    rng = np.random.default_rng(levels)
    sizes = np.array(samples.AROUND_LANE_WIDTHS)
    values, firsts = rng.integers(levels, size=sizes.sum()) / 8, rng.integers(81 - sizes)
    labels, weights = samples.labels(rng, 80), rng.integers(1, 4, size=80)
    problem = values, labels, weights, firsts, sizes, integer_logs(240)[0]
    expected = resolve_backend("python").best_thresholds(*problem)
    for backend in samples.C_BACKENDS:
        for found, column in zip(backend.best_thresholds(*problem), expected, strict=True):
            assert_array_equal(found, column)


@samples.every_backend
def test_a_window_too_faint_to_square_counts_as_flat(backend):
    faint, plain = 1e-200 * np.arange(8.0), np.arange(8.0)
    assert_allclose(distances(backend, [np.zeros(4)], 0, True, [faint, plain]), [[0, 0.5]])
