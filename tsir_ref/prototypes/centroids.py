"""k-means within each class, with DTW barycentres for means (Petitjean et al., 2014)."""

import numpy as np

from tsir_ref.collection import Collection
from tsir_ref.engine.distance import DTW
from tsir_ref.groups import members_by_class
from tsir_ref.progress import watched
from tsir_ref.types import Ints

ITERATIONS = 10


def centroids(X: Collection, y: Ints, start: Ints, dtw: DTW) -> Collection:
    """Begin at the series ``start``. Assign each series to a centroid, average, and repeat."""
    P, classes = X.take(start).copy(), y[start]
    for iteration in watched(range(ITERATIONS), ITERATIONS, "averaging"):
        if iteration % 2 == 0:  # the search costs more than the average, and changes less
            cluster = assign(X, y, P, classes, dtw)
        P = barycentres(X, cluster, P, dtw)
    return P


def assign(X: Collection, y: Ints, P: Collection, classes: Ints, dtw: DTW) -> Ints:
    """Each series' nearest prototype of its own class."""
    cluster = np.empty(len(X), np.int64)
    for members, own in zip(members_by_class(y), members_by_class(classes), strict=True):
        cluster[members] = own[dtw.nearest(X.take(members), P.take(own))[0] if len(own) > 1 else 0]
    return cluster


def barycentres(X: Collection, cluster: Ints, P: Collection, dtw: DTW) -> Collection:
    """One step of DBA: each point of a centroid moves to the mean of the points warped onto it."""
    order = cluster.argsort(kind="stable")
    pull, mass = dtw.backend.path_sums(
        X.take(order), P, cluster[order], np.ones(len(X)), dtw.radius
    )
    return P.holding(P.values + pull / np.maximum(mass, 1))  # an empty cluster stays put
