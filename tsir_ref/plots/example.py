"""The small training set that the read-along pages follow."""

import numpy as np

from tsir_ref.backends import resolve_backend
from tsir_ref.collection import Collection
from tsir_ref.engine.distance import DTW
from tsir_ref.types import Floats, Ints
from tsir_ref.validation import as_collection

CLASS_NAMES = ("hill", "ramp")
RADIUS = 3
"""The paper's band, 10% of the length."""

SEED = 663
"""Chosen so that IR_M has something to show: it edits, merges, and stops before the end."""


def ten_series() -> tuple[Floats, Ints]:
    """Five hills (class 0) and five ramps (class 1) of 30 points, which vary in start and width.

    >>> X, y = ten_series()
    >>> X.shape, y.tolist()
    ((10, 30), [0, 0, 0, 0, 0, 1, 1, 1, 1, 1])
    """
    rng = np.random.default_rng(SEED)
    y = np.repeat([0, 1], 5)
    start, width = rng.integers(2, 11, (10, 1)), rng.integers(12, 19, (10, 1))
    t = (np.arange(30) - start) / width
    shape = np.where(y[:, np.newaxis] == 0, np.sin(np.pi * t), t) * ((t >= 0) & (t <= 1))
    return np.round(shape + rng.normal(0, 0.04, t.shape), 2), y


def ten_series_and_dtw() -> tuple[Collection, Ints, DTW]:
    """The ten series as the algorithms take them, with the distance that compares them."""
    X, y = ten_series()
    return as_collection(X), y, DTW(RADIUS, resolve_backend(), length=X.shape[1])
