"""Seeded collections that are awkward in different ways, and the backends to try them on."""

import numpy as np
import pytest

from tsir_ref.backends import resolve_backend
from tsir_ref.backends.c import CBackend, instruction_sets
from tsir_ref.engine.distance import DTW


def walks(rng, n, length):
    return rng.normal(size=(n, length)).cumsum(axis=-1)


def small_integers(rng, n, length):
    return rng.integers(0, 3, size=(n, length)).astype(float)


def duplicates(rng, n, length):
    return walks(rng, n // 3 + 1, length)[rng.integers(n // 3 + 1, size=n)]


def near_duplicates(rng, n, length):
    """Copies that differ in their last few bits."""
    return duplicates(rng, n, length) * (1 + 1e-15 * rng.integers(-2, 3, size=(n, length)))


def constants(rng, n, length):
    """Mostly flat series, at a few levels."""
    levels = rng.integers(0, 4, size=(n, 1)).astype(float)
    return np.where(rng.random((n, 1)) < 0.7, levels, walks(rng, n, length))


def steps(rng, n, length):
    """One jump each, so that different series warp to distance 0."""
    jumped = np.arange(length) >= rng.integers(length, size=(n, 1))
    return jumped * rng.choice([0.1, 0.3], size=(n, 1))


def far_from_zero(rng, n, length):
    return 1e12 + walks(rng, n, length) / 100


def tiny(rng, n, length):
    """Squared differences are subnormal, or vanish."""
    return walks(rng, n, length) * 1e-161


def huge(rng, n, length):
    return walks(rng, n, length) * 1e97


def blurred_by_float32(rng, n, length):
    """They differ by about one float32 step, so rounding reorders their neighbours."""
    shared = rng.normal(size=length)
    return shared + walks(rng, n, length) * 10.0 ** rng.uniform(-8, -4, size=(n, 1))


def mixed_scales(rng, n, length):
    """Either side of where float32 squares vanish and overflow."""
    return walks(rng, n, length) * rng.choice([1e-25, 1e-18, 1e-16, 1e-12, 1, 1e13], size=(n, 1))


def multivariate(rng, n, length):
    return rng.normal(size=(n, 3, length)).cumsum(axis=-1)


def multivariate_integers(rng, n, length):
    return rng.integers(0, 2, size=(n, 3, length)).astype(float)


def unequal(rng, n, length):
    return cut(rng, walks(rng, n, length), length // 2)


def unequal_integers(rng, n, length):
    return cut(rng, small_integers(rng, n, length), 1)


def nearly_equal(rng, n, length):
    """Copies that lack a point or two, so that the band hardly widens."""
    return cut(rng, duplicates(rng, n, length), length - 2)


def unequal_multivariate(rng, n, length):
    return cut(rng, multivariate(rng, n, length), max(2, length // 2))


def cut(rng, X, shortest):
    return [series[..., : rng.integers(max(1, shortest), X.shape[-1] + 1)] for series in X]


def labels(rng, n, classes=3):
    """Shuffled labels, in which every class appears."""
    return rng.permutation(np.arange(n) % classes)


def distance(radius, metric="dtw", length=0, backend="auto"):
    return DTW(radius, resolve_backend(backend), metric, length)


def each(name, *makers):
    return pytest.mark.parametrize(name, makers, ids=lambda make: make.__name__)


every_kind = each(
    "make",
    *(walks, small_integers, duplicates, near_duplicates, constants, steps),
    *(far_from_zero, tiny, huge, blurred_by_float32, mixed_scales),
    *(multivariate, multivariate_integers),
    *(unequal, unequal_integers, nearly_equal, unequal_multivariate),
)

C_BACKENDS = [CBackend(name) for name in instruction_sets()]
BACKENDS = ["python", *C_BACKENDS]
AROUND_LANE_WIDTHS = sorted({2**power + step for power in range(7) for step in (-1, 0, 1)} - {0})

every_metric = pytest.mark.parametrize("metric", ["dtw", "cid", "crd"])
needs_c = pytest.mark.skipif(not C_BACKENDS, reason="needs the C backend")
every_backend = pytest.mark.parametrize("backend", BACKENDS, ids=["python", *instruction_sets()])
