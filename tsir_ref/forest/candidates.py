"""Draw random shapelets from the series at each node."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tsir_ref.collection import Collection
from tsir_ref.forest.chance import Keys, uniform
from tsir_ref.measures.shapelet import Shapelets
from tsir_ref.types import Floats, Ints

CUT = np.dtype(
    [("series", "i8"), ("channel", "i8"), ("start", "i8"), ("length", "i8"), ("scaled", "?")]
)
"""A shapelet, as the place in the training set that it was cut from."""

Cuts = NDArray[np.void]


class Sampling(NamedTuple):
    """The paper's r, l and u, and the share of candidates that are z-normalised."""

    n_shapelets: int
    min_length: float
    max_length: float
    scaled: float
    log_lengths: bool = False
    """Whether lengths are uniform in their logarithm."""


def draw(rows: Ints, sizes: Ints, keys: Keys, X: Collection, how: Sampling) -> Cuts:
    """r for each node, whose ``sizes`` series are next in ``rows``: where each is cut from."""
    r = how.n_shapelets
    series, channel, length, start, scaled = uniform(keys, 5 * r).reshape(-1, 5).T
    cuts = np.empty(len(keys) * r, CUT)
    firsts = np.cumsum(sizes) - sizes
    cuts["series"] = rows[firsts.repeat(r) + (series * sizes.repeat(r)).astype(int)]
    cuts["channel"] = channel * X.channels
    n = X.lengths[cuts["series"]]
    cuts["length"] = _lengths(length, n, how)
    cuts["start"] = start * (n - cuts["length"] + 1)
    cuts["scaled"] = scaled < how.scaled
    return cuts


def _lengths(u: Floats, n: Ints, how: Sampling) -> Floats:
    """One point has no shape, so a shapelet has two wherever the series does."""
    fractions = how.min_length, how.max_length
    least, most = (np.minimum(np.maximum(np.rint(f * n), 2), n) for f in fractions)
    spread = (
        least * ((most + 1) / least) ** u if how.log_lengths else least + (most + 1 - least) * u
    )
    lengths: Floats = np.minimum(spread, most)
    return lengths


def shapelets_of(cuts: Cuts, X: Collection) -> Shapelets:
    """Views into the training set, so nothing is copied."""
    series, channels = cuts["series"], cuts["channel"].copy()
    starts = X.starts[series] + channels * X.lengths[series] + cuts["start"]
    values = Collection(X.values, starts, cuts["length"].copy(), 1)
    return Shapelets(values, channels, cuts["scaled"].copy())
