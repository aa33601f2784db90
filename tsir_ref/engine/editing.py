"""The class of each series' nearest neighbour, without always finding that neighbour."""

import numpy as np

from tsir_ref.collection import Collection
from tsir_ref.engine.distance import DTW
from tsir_ref.groups import distinct, first_copies, members_by_class
from tsir_ref.progress import watched
from tsir_ref.types import Floats, Ints

FIRST_CLASSMATES = 128
"""How many each series is compared with before the rest."""


def nearest_class(X: Collection, y: Ints, dtw: DTW) -> tuple[Ints, Floats]:
    """That class, and the distance to it where it is not the series' own. Another wins a tie.

    A series' exact copies are not its neighbours, whatever their labels. A series that has no
    neighbour keeps its own class.
    """
    copy_ids = first_copies(X)
    if not copy_ids.any():  # every series is a copy of series 0
        return y.copy(), np.zeros(len(X))
    rows, inverse = distinct(copy_ids * (y.max() + 1) + y)
    classes, distances = _search_by_class(X.take(rows), y[rows], copy_ids[rows], dtw)
    return classes[inverse], distances[inverse]


def _search_by_class(X: Collection, y: Ints, copy_ids: Ints, dtw: DTW) -> tuple[Ints, Floats]:
    """`nearest_class`, for a set in which series with equal ``copy_ids`` have different labels.

    Any classmate that is nearer than every other class decides the matter, and a few of them
    decide it for most series. That spares the dearest search, among those that look alike.
    """
    has_copy = np.bincount(copy_ids)[copy_ids] > 1
    classes, distances = y.copy(), np.zeros(len(X))
    for members in watched(members_by_class(y), int(y.max()) + 1, "editing"):
        if not len(others := np.flatnonzero(y != y[members[0]])):
            continue
        # Ties go to the lowest index, so listing the other classes first hands ties to them.
        references = np.concatenate([others, members[:FIRST_CLASSMATES]])
        itself = np.arange(len(others), len(X))
        itself[FIRST_CLASSMATES:] = -1
        found, to_found = dtw.nearest(X.take(members), X.take(references), exclude=itself)
        if len(copied := np.flatnonzero(has_copy[members])):
            # Excluding several references is slower than excluding one, so only these queries do.
            queries = members[copied]
            groups = copy_ids[queries], copy_ids[references]
            indices, to_indices = dtw.k_nearest(
                X.take(queries), X.take(references), 1, groups=groups
            )
            found[copied] = indices[:, 0]
            to_found[copied] = to_indices[:, 0]
        doubtful = np.flatnonzero(found < len(others))
        if len(doubtful) and len(members) > FIRST_CLASSMATES:
            _, to_own = dtw.nearest(X.take(members[doubtful]), X.take(members), exclude=doubtful)
            doubtful = doubtful[to_found[doubtful] <= to_own]
        classes[members[doubtful]] = y[references[found[doubtful]]]
        distances[members[doubtful]] = to_found[doubtful]
    return classes, distances
