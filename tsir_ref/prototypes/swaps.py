"""Trade each medoid for a nearby series that separates the classes better."""

import numpy as np

from tsir_ref.collection import Collection
from tsir_ref.engine.distance import DTW
from tsir_ref.progress import watched
from tsir_ref.prototypes.margins import SMALLEST, loss, shortlists
from tsir_ref.types import Ints

TRIED = 16
"""How many of a medoid's nearest classmates are tried in its place."""


def swap(X: Collection, y: Ints, chosen: Ints, dtw: DTW) -> Ints:
    """Give each medoid one turn. It is judged by the series that have it in view."""
    chosen, classes = chosen.copy(), y[chosen]
    near, D = shortlists(X, y, X.take(chosen), classes, dtw)
    own = classes[near] == y[:, np.newaxis]
    if own.all() or D.max() < SMALLEST:
        return chosen
    # A mean would follow the vast distances that CID and CRD give to a flat series.
    tiny, far = 1e-9 * np.median(D[D >= SMALLEST]), 1e9 * D.max()
    D[chosen[near] == np.arange(len(X))[:, np.newaxis]] = far  # no series may vote for itself

    for p in watched(range(len(chosen)), len(chosen), "swapping"):
        rows, places = np.nonzero(near == p)
        by_distance = rows[D[rows, places].argsort(kind="stable")]
        free = (y[by_distance] == classes[p]) & ~np.isin(by_distance, chosen)
        if not free.any():
            continue
        tried = np.append(chosen[p], by_distance[free][:TRIED])
        to_tried = dtw.matrix(X.take(tried), X.take(rows))
        to_tried[tried[:, np.newaxis] == rows] = far
        outcomes = np.repeat(D[np.newaxis, rows], len(tried), axis=0)
        outcomes[:, np.arange(len(rows)), places] = to_tried
        best = loss(outcomes + tiny, own[rows]).sum(axis=1).argmin()
        chosen[p], D[rows, places] = tried[best], to_tried[best]
    return chosen
