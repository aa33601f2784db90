"""Choose real series that stand for their class."""

from collections.abc import Iterator
from heapq import heapify, heappop, heappush, merge
from itertools import islice

import numpy as np

from tsir_ref.collection import Collection
from tsir_ref.engine.distance import DTW
from tsir_ref.groups import members_by_class
from tsir_ref.progress import watched
from tsir_ref.types import Floats, Ints

LARGEST_PART = 1024
"""A larger class is cut into parts of like series, so that no matrix outgrows this."""


def medoids(X: Collection, y: Ints, count: int, dtw: DTW) -> Ints:
    """Each class's medoid, then whichever series most lowers the summed same-class distance.

    They come in the order chosen, so the first few are the answer for a smaller count.
    """
    classes = members_by_class(y)
    chosen, offers, extra = [], [], count - len(classes)
    for members in watched(classes, len(classes), "medoids"):
        sample = members[:: -(-len(members) // LARGEST_PART)]
        D = _matrix(X, sample, dtw)
        first = int(D.sum(axis=1).argmin())
        chosen.append(int(sample[first]))
        if len(sample) == len(members):
            offers.append(list(islice(greedy(D, D[first], members, chosen[-1]), extra)))
            continue
        for part in _parts(X, members, dtw) if extra else ():
            cost = _distances(X, chosen[-1], part, dtw)
            offers.append(
                list(islice(greedy(_matrix(X, part, dtw), cost, part, chosen[-1]), extra))
            )
    return np.array(chosen + [index for _, index in islice(merge(*offers), extra)])


def greedy(D: Floats, cost: Floats, members: Ints, first: int) -> Iterator[tuple[float, int]]:
    """Yield (change in the summed cost, series), adding the best series each time.

    ``cost`` is each member's distance to the nearest series chosen. A series can only save less
    as others are chosen, so its saving is worked out again only when it comes to the top.
    """
    changes = np.minimum(D - cost, 0).sum(axis=1).tolist()
    heap = [(change, i) for i, change in enumerate(changes) if members[i] != first]
    heapify(heap)
    while heap:
        _, i = heappop(heap)
        change = float(np.minimum(D[i] - cost, 0).sum())
        if heap and (change, i) > heap[0]:
            heappush(heap, (change, i))
        else:
            cost = np.minimum(cost, D[i])
            yield change, int(members[i])


def _parts(X: Collection, members: Ints, dtw: DTW) -> list[Ints]:
    """Halve a class between two series that lie far apart, until every part is small enough."""
    if len(members) <= LARGEST_PART:
        return [members]
    to_one = _distances(X, members[_distances(X, members[0], members, dtw).argmax()], members, dtw)
    to_other = _distances(X, members[to_one.argmax()], members, dtw)
    halves = np.array_split(members[np.argsort(to_one - to_other, kind="stable")], 2)
    return [part for half in halves for part in _parts(X, np.sort(half), dtw)]


def _matrix(X: Collection, members: Ints, dtw: DTW) -> Floats:
    series = X.take(members)
    return dtw.matrix(series, series)


def _distances(X: Collection, one: int, members: Ints, dtw: DTW) -> Floats:
    distances: Floats = dtw.matrix(X.take(np.array([one])), X.take(members))[0]
    return distances
