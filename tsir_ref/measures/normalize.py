"""Give a series mean 0 and standard deviation 1."""

import numpy as np

from tsir_ref.collection import Collection
from tsir_ref.types import Bools, Floats

TOLERANCE = 0.02
"""Files round their values, so their series are only nearly normalised."""


def z_normalize(series: Floats) -> Floats:
    """Normalise along the last axis. A flat series becomes exact zeros.

    >>> z_normalize(np.array([[1.0, 3.0], [0.1, 0.1]]))
    array([[-1.,  1.],
           [ 0.,  0.]])
    """
    # Subtracting a real point first is exact for a flat series, which its mean need not be.
    shifted = series - series[..., :1]
    centred = shifted - shifted.mean(axis=-1, keepdims=True)
    spread = np.sqrt(np.mean(centred * centred, axis=-1, keepdims=True))
    normalized: Floats = centred / np.where(spread > 0, spread, 1)
    return normalized


def is_normalized(X: Collection) -> bool:
    """Whether each channel of each series is z-normalised or all zeros, and not all are zeros."""
    arrays = X.arrays() if _looks_normalized(X[0]).all() else []
    return all(_looks_normalized(T).all() for T in arrays) and any(T.any() for T in arrays)


def normalize_if_raw(series: Floats) -> Floats:
    """Each series is judged alone, so that its answer does not depend on the rest of a batch."""
    normalized = _looks_normalized(series)
    return series if normalized.all() else np.where(normalized, series, z_normalize(series))


def _looks_normalized(series: Floats) -> Bools:
    """Mean 0 and deviation 1, by either convention for the deviation."""
    n = series.shape[-1]
    mean = series.sum(axis=-1, keepdims=True) / n
    size = np.sqrt(np.vecdot(series, series)[..., np.newaxis] / n)
    unit = (size > np.sqrt((n - 1) / n) - TOLERANCE) & (size < 1 + TOLERANCE)
    looks: Bools = (unit & (np.abs(mean) < TOLERANCE)) | (size == 0)
    return looks
