"""Random draws that are keyed by seed, tree and node, so that no order of growing changes them."""

import numpy as np
from numpy.typing import NDArray

from tsir_ref.types import Floats

Keys = NDArray[np.uint64]


def derived(keys: Keys, count: int, first: int = 0) -> Keys:
    """For each key, ``count`` outputs of SplitMix64 (Steele, Lea and Flood, 2014) seeded by it."""
    steps = np.arange(first + 1, first + count + 1, dtype=np.uint64) * 0x9E3779B97F4A7C15
    z: Keys = keys[:, np.newaxis] + steps
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        z ^= z >> shift
        z *= factor
    z ^= z >> 31
    return z


def children(keys: Keys) -> Keys:
    """Two for each key: a node's near and far child, or a tree's bag and root."""
    return derived(keys, 2)


def uniform(keys: Keys, count: int) -> Floats:
    """For each key, ``count`` numbers from 0 up to 1. Each output gives two."""
    halves = derived(keys, -(-count // 2), first=2).astype("<u8", copy=False).view("<u4")
    numbers: Floats = halves[:, :count] * 2.0**-32
    return numbers
