"""The series that stand at each node of one level, across many trees at once.

Python pays for every call, so it moves a whole level down in one step, not a node at a time.
"""

from functools import cached_property

import numpy as np

from tsir_ref.backends import Backend
from tsir_ref.collection import Collection, spans
from tsir_ref.measures.shapelet import Shapelets
from tsir_ref.types import Bools, Floats, Ints


class Frontier:
    """Entry e is series ``rows[e]`` at node ``at[e]``. A node's entries lie together.

    ``tags`` travel with the entries: bootstrap weights in training, output slots in prediction.
    """

    def __init__(self, at: Ints, rows: Ints, tags: Ints) -> None:
        self.at, self.rows, self.tags = at, np.ascontiguousarray(rows), tags

    def __len__(self) -> int:
        return len(self.at)

    @cached_property
    def firsts(self) -> Ints:
        """Where each node's entries begin."""
        return np.flatnonzero(np.concatenate([self.at[:1] >= 0, self.at[1:] != self.at[:-1]]))

    @cached_property
    def sizes(self) -> Ints:
        sizes: Ints = np.append(self.firsts, len(self))[1:] - self.firsts
        return sizes

    @property
    def nodes(self) -> Ints:
        return self.at[self.firsts]

    def take(self, entries: Bools | Ints) -> Frontier:
        return Frontier(self.at[entries], self.rows[entries], self.tags[entries])

    def descend(self, near: Ints, thresholds: Floats, distances: Floats) -> Frontier:
        """Send each entry to its node's near child, or to the far one that is numbered next."""
        is_far = distances > thresholds[self.at]
        order = np.concatenate([np.flatnonzero(~is_far), np.flatnonzero(is_far)])
        return Frontier(near[self.at] + is_far, self.rows, self.tags).take(order)

    def distances(self, shapelets: Shapelets, X: Collection, backend: Backend) -> Floats:
        """From each shapelet to the series at its node. Each node has equally many in a row."""
        each = len(shapelets.channels) // len(self.firsts)
        firsts, sizes = self.firsts.repeat(each), self.sizes.repeat(each)
        distances = backend.shapelet_distances(shapelets, X, self.rows, firsts, sizes)
        if X.shortest < shapelets.values.longest:
            short = np.flatnonzero(np.isinf(distances))
            which = np.searchsorted(np.cumsum(sizes), short, side="right")
            rows = self.rows[spans(firsts, sizes)[short]]
            distances[short] = _inside(shapelets, which, X, rows, backend)
        return distances


def _inside(
    shapelets: Shapelets, which: Ints, X: Collection, rows: Ints, backend: Backend
) -> Floats:
    """A series that is shorter than a shapelet slides along the shapelet instead."""
    if len(rows) == 0:
        return np.empty(0)
    starts = X.starts[rows] + shapelets.channels[which] * X.lengths[rows]
    series = Collection(X.values, starts, X.lengths[rows], 1)
    used, which = np.unique(which, return_inverse=True)
    swapped = Shapelets(series, np.zeros_like(rows), shapelets.scaled[used][which])
    one_each = np.arange(len(rows)), np.ones_like(rows)
    return backend.shapelet_distances(swapped, shapelets.values.take(used), which, *one_each)
