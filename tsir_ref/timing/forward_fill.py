"""Replace missing values with earlier ones, which is all that a live stream allows."""

import numpy as np

from tsir_ref.types import Bools, Floats, Ints

MAX_HOLD_LENGTH = 3
"""A value that is repeated for more than this many samples, at a model's rate, is stale."""


def forward_fill(values: Floats) -> Floats:
    """Replace each NaN of (channels, length) values with the last number before it.

    >>> forward_fill(np.array([[np.nan, 1, np.nan, 3]]))
    array([[nan,  1.,  1.,  3.]])
    """
    return np.take_along_axis(values, find_last_valid_indices(np.isnan(values)), axis=1)


def find_last_valid_indices(is_missing: Bools) -> Ints:
    """Return, for each sample, the index of the last one up to it that is not missing, or 0."""
    return np.maximum.accumulate(np.where(is_missing, 0, np.arange(is_missing.shape[1])), axis=1)
