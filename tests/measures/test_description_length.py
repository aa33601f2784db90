"""Entropy, and the description lengths and compression rate that are built on it."""

from itertools import combinations

import numpy as np
import pytest

from tests import naive
from tsir_ref import (
    compression_rate,
    conditional_description_length,
    description_length,
    entropy,
    similar,
)
from tsir_ref.measures.entropy import plain_entropy


def to_rounding(exact):
    return pytest.approx(float(exact), rel=1e-14, abs=0)


def with_counts(*counts):
    return np.repeat(np.arange(len(counts)), counts)


@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (1, 17), (1, 300), (3, 20)])
def test_agrees_with_the_oracle(shape):
    rng = np.random.default_rng(0)
    for _ in range(10):
        q, c = rng.integers(1, 9, size=(2, *shape))
        Q, C = (tuple(map(tuple, series.tolist())) for series in (q, c))
        assert description_length(q) == to_rounding(naive.description_length(Q))
        assert entropy(q) == to_rounding(naive.description_length(Q) / shape[1])
        assert conditional_description_length(q, c) == to_rounding(naive.description_length(q - c))
        assert compression_rate(q, c) == to_rounding(naive.compression_rate(Q, C))


def test_entropies_that_are_equal_on_paper_are_equal_floats():
    assert entropy(with_counts(6, 2, 1, 1)) == entropy(with_counts(3, 3, 4))  # 6^6 2^2 = 3^6 4^4
    assert entropy(with_counts(1, 2, 3, 5, 7, 11)) == entropy(with_counts(11, 3, 7, 1, 5, 2))


@pytest.mark.parametrize("shape", [(1, 6), (1, 10), (2, 6), (3, 6)])
def test_similarity_is_exact_at_a_rate_of_one(shape):
    series = np.random.default_rng(0).integers(1, 4, size=(40, *shape)).tolist()
    for q, c in combinations((tuple(map(tuple, s)) for s in series), 2):
        assert similar(q, c) == (naive.COMPARED.plus(naive.compression_rate(q, c)) <= 1), (q, c)


def test_constant_series_give_zero_or_infinity():
    assert compression_rate([1, 1, 1], [4, 4, 4]) == 0
    assert compression_rate([1, 2, 3], [2, 3, 4]) == 0
    assert compression_rate([1, 1, 1], [1, 2, 3]) == np.inf


def test_unsigned_differences_do_not_wrap():
    q, c = np.array([[0, 255], [1, 0]], np.uint8)
    assert conditional_description_length(q, c) == 2


def test_real_values_are_sent_to_dis_norm():
    with pytest.raises(ValueError, match="dis_norm"):
        entropy([0.5, 1.5])


def test_lengths_must_match():
    with pytest.raises(ValueError, match="must match"):
        compression_rate([1, 2, 3], [1])


def test_the_plain_entropy_equals_the_exact_one():
    for T in np.random.default_rng(0).integers(1, 9, size=(50, 23)):
        assert plain_entropy(T) == pytest.approx(entropy(T), rel=1e-14)
