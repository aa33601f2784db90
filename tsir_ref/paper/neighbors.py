"""Section 2.2: the 1-nearest-neighbour classifier."""

import numpy as np

from tsir_ref.collection import Collection
from tsir_ref.engine.distance import DTW
from tsir_ref.types import Floats, Ints


def classify(queries: Collection, X: Collection, y: Ints, dtw: DTW) -> Ints:
    """Give each query the class of its nearest training series."""
    neighbor, _ = dtw.nearest(queries, X)
    return y[neighbor]


def nearest_other(X: Collection, dtw: DTW) -> tuple[Ints, Floats]:
    """Each series' nearest neighbour in its own set. Self is told by index, not by distance 0."""
    return dtw.nearest(X, X, exclude=np.arange(len(X)))


def nearest_outside_group(
    X: Collection, rows: Ints, kept: Ints, groups: Ints, dtw: DTW, k: int = 1
) -> tuple[Ints, Floats]:
    """Leave one group out: for each series in ``rows``, its k nearest among ``kept``."""
    queries, references = X.take(rows), X.take(kept)
    place = np.full(groups.max() + 1, -1)
    place[groups[kept]] = np.arange(len(kept))
    if np.count_nonzero(place >= 0) == len(kept):  # one to pass over at most, which is quicker
        return dtw.k_nearest(queries, references, k, exclude=place[groups[rows]])
    return dtw.k_nearest(queries, references, k, groups=(groups[rows], groups[kept]))
