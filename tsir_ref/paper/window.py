"""Section 3.3: choose the band by leave-one-out error."""

import numpy as np

from tsir_ref.collection import Collection
from tsir_ref.engine.distance import DTW
from tsir_ref.engine.window import NarrowingNeighbors, windows_by_radius
from tsir_ref.groups import split_leave_one_out
from tsir_ref.progress import watched
from tsir_ref.types import Ints


def best_window(
    X: Collection, y: Ints, dtw: DTW, kept: Ints | None = None, groups: Ints | None = None
) -> float:
    """Of 0%, 1%, ..., 100%, the narrowest window at which 1-NN gets the fewest series wrong.

    Each series is classified by the others among ``kept``, less its copies, the series that
    overlap it, and its group.
    """
    kept = np.arange(len(X)) if kept is None else kept
    groups, is_scored = split_leave_one_out(X, y, groups, kept)
    if len(np.unique(groups[kept])) < 2:
        return 0.0
    window_of, neighbors = windows_by_radius(X.longest), NarrowingNeighbors(X, kept, groups)
    errors = {
        window: np.count_nonzero(is_scored & (y[neighbors.at(dtw._replace(radius=radius))] != y))
        for radius, window in watched(window_of.items(), len(window_of), "windows")
    }
    return min(errors, key=lambda window: (errors[window], window))
