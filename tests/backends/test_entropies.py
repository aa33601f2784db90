"""Entropies of differences in bulk: C against Python, bit for bit."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests import naive, samples
from tsir_ref import PythonBackend
from tsir_ref.backends import resolve_backend


def symbols(seed, shape, bits=3):
    return np.random.default_rng(seed).integers(1, 2**bits + 1, size=shape, dtype=np.int16)


def assert_same_bits(A, B):
    expected = PythonBackend().difference_entropies(A, B)
    for backend in samples.C_BACKENDS:
        for layout in np.ascontiguousarray, np.asfortranarray:
            found = backend.difference_entropies(layout(A), layout(B))
            assert_array_equal(found, expected, str(backend), strict=True)


@samples.every_backend
def test_agrees_with_the_oracle(backend):
    backend = PythonBackend() if backend == "python" else backend
    A, B = symbols(0, (3, 2, 40)), symbols(1, (5, 2, 40))
    expected = [[float(naive.description_length(a - b) / 40) for b in B] for a in A]
    assert_allclose(backend.difference_entropies(A, B), expected, rtol=1e-14)


@samples.needs_c
@pytest.mark.parametrize("bits", range(1, 9))
@pytest.mark.parametrize("shape", [(1, 1), (1, 33), (3, 300)])
def test_every_resolution(bits, shape):
    A, B = symbols(0, (3, *shape), bits), symbols(1, (9, *shape), bits)
    A[0], B[0], B[1] = 1, 2**bits, A[1]
    assert_same_bits(A, B)


@samples.needs_c
@pytest.mark.parametrize("count", samples.AROUND_LANE_WIDTHS)
def test_any_count_around_the_lane_widths(count):
    few, many = symbols(0, (2, 2, 11)), symbols(1, (count, 2, 11))
    assert_same_bits(few, many)
    assert_same_bits(many, few)


@samples.needs_c
@pytest.mark.parametrize("length", [32_767, 32_768, 70_000])
def test_counts_too_large_for_sixteen_bits(length):
    A = symbols(0, (3, 1, length))
    A[1] = A[0]
    A[1, 0, -1] = A[0, 0, -1] % 8 + 1
    assert_same_bits(A, A)


@samples.every_backend
def test_the_lowest_rates_come_in_order_with_ties_to_the_first(backend):
    rates = np.random.default_rng(0).choice([0, 0.5, 1, np.inf, np.nan], size=(30, 40))
    for k in 1, 5, int((~np.isnan(rates)).sum(axis=1).min()):
        columns, values = resolve_backend(backend).lowest(rates, k)
        expected = [sorted((v, j) for j, v in enumerate(row) if v == v)[:k] for row in rates]
        assert_array_equal(np.stack([values, columns], axis=-1), expected)
