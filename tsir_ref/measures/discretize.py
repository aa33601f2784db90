"""Section 2.5.1: the discrete normalization function."""

import numpy as np
from numpy.typing import ArrayLike

from tsir_ref.collection import Collection
from tsir_ref.measures.resample import resample
from tsir_ref.types import Floats, Ints, Symbols
from tsir_ref.validation import as_series, check_integer

MAX_BITS = 8


def dis_norm(series: ArrayLike, bits: int = 3) -> Ints:
    """Map a series onto the whole numbers from 1 to ``2**bits``, each channel by itself.

    Args:
        series: Shape (length,) or (channels, length). A constant series becomes all ones.
        bits: From 1 to 8. The paper uses 3.

    >>> dis_norm([0.0, 0.1, 0.5, 1.0])
    array([1, 2, 5, 8])
    """
    bits = check_integer(bits, "bits", 1, MAX_BITS)
    return discretize(as_series(series), bits).reshape(np.shape(series))


def discretize(T: Floats, bits: int) -> Ints:
    """Dis_Norm along the last axis, so that one call can serve a whole collection."""
    least, most = T.min(axis=-1, keepdims=True), T.max(axis=-1, keepdims=True)
    scaled = (T - least) / np.where(most > least, most - least, 1) * (2**bits - 1)
    rounded: Ints = (scaled + 0.5).astype(np.int64)  # halves go up, as in the authors' MATLAB
    return rounded + 1


def dis_norm_each(X: Collection | list[Floats], length: int, bits: int) -> Symbols:
    """Dis_Norm of each series, once it has been resampled to this length."""
    if isinstance(X, Collection) and X.shortest == X.longest == length:
        return discretize(X.to_array(), bits).astype(np.int16)
    return discretize(np.array([resample(series, length) for series in X]), bits).astype(np.int16)


def as_discrete(series: ArrayLike) -> Floats:
    """Check a series that should have come from Dis_Norm, and give it a channel axis."""
    T = as_series(series)
    if np.any(np.round(T) != T):
        raise ValueError("the series must hold whole numbers; pass it through dis_norm first")
    return T
