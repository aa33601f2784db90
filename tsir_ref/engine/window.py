"""Nearest neighbours in every band, reusing work from wider bands.

Narrowing the band can only lengthen a distance, and leaves it alone while the path still fits.
So a distance found in a wide band bounds the same pair in every narrower one (Tan et al., 2018).
"""

from functools import lru_cache

import numpy as np

from tsir_ref.collection import Collection
from tsir_ref.engine.distance import DTW
from tsir_ref.groups import distinct, first_copies
from tsir_ref.measures.dtw import band_radius
from tsir_ref.paper.neighbors import nearest_outside_group
from tsir_ref.types import Ints

CANDIDATES = 3
"""Neighbours remembered for each series."""


def next_refit(size: int) -> int:
    """Refitting AWARD's window at every size would cost far more than its ranks do."""
    return max(1, size * 3 // 4)


@lru_cache
def windows_by_radius(length: int) -> dict[int, float]:
    """From wide to narrow, the least whole percentage that gives each radius."""
    return {band_radius(p / 100, length): p / 100 for p in range(100, -1, -1)}


class NarrowingNeighbors:
    """Each series' nearest in another group, in bands that only ever narrow."""

    def __init__(self, X: Collection, kept: Ints, groups: Ints) -> None:
        # Copies in one group have one neighbour, and only the first can be another's.
        rows, self.copy_of = distinct(first_copies(X) * len(X) + groups)
        self.originals = kept[distinct(self.copy_of[kept])[0]]
        X, kept, groups = X.take(rows), self.copy_of[self.originals], groups[rows]

        self.X, self.kept, self.references, self.groups = X, kept, X.take(kept), groups
        self.everyone = np.arange(len(X))
        self.others = len(kept) - np.bincount(groups[kept], minlength=groups.max() + 1)[groups]

        shape = len(X), min(CANDIDATES, int(self.others.min()))
        self.candidates = np.zeros(shape, np.int64)  # in rising order, so that ties go low
        self.factors = np.ones(shape)
        self.bounds = np.zeros(shape)
        self.exact_from = np.zeros(shape, np.int64)  # the radius from which a bound is exact
        self.others_bound = np.full(len(X), -np.inf)  # no series off the list is nearer,
        self.others_from = np.zeros(len(X), np.int64)  # or as near with a lower index than this

    def at(self, dtw: DTW) -> Ints:
        if dtw.own:  # nothing is known of how a user's own DTW narrows
            found, _ = nearest_outside_group(self.X, self.everyone, self.kept, self.groups, dtw)
            nearest: Ints = found[self.copy_of, 0]
            return self.originals[nearest]
        rows = self.everyone
        while len(rows):
            best = self.bounds[rows].argmin(axis=1)
            lead = self.others_bound[rows] - self.bounds[rows, best]
            loses_ties = self.candidates[rows, best] > self.others_from[rows]
            lost = np.where(loses_ties, lead <= 0, lead < 0)
            self._search(rows[lost], dtw)
            stale = ~lost & (self.exact_from[rows, best] > dtw.radius)
            rows = rows[stale]
            self._measure(rows, best[stale], dtw)
        neighbors: Ints = self.candidates[self.everyone, self.bounds.argmin(axis=1)]
        return self.originals[neighbors[self.copy_of]]

    def _measure(self, rows: Ints, places: Ints, dtw: DTW) -> None:
        pairs = self.X.take(rows), self.references.take(self.candidates[rows, places])
        distances, self.exact_from[rows, places] = dtw.backend.narrowest_radii(*pairs, dtw.radius)
        self.bounds[rows, places] = distances * self.factors[rows, places]

    def _search(self, rows: Ints, dtw: DTW) -> None:
        if len(rows) == 0:
            return
        k = self.candidates.shape[1]
        found, distances = nearest_outside_group(self.X, rows, self.kept, self.groups, dtw, k)
        self.others_bound[rows] = np.where(self.others[rows] == k, np.inf, distances[:, -1])
        self.others_from[rows] = found[:, -1]
        self.bounds[rows] = np.take_along_axis(distances, found.argsort(axis=1), axis=1)
        self.candidates[rows] = np.sort(found, axis=1)
        self.exact_from[rows] = dtw.radius
        pairs = np.repeat(rows, k), self.candidates[rows].ravel()
        self.factors[rows] = dtw.factors(self.X, self.references, *pairs).reshape(-1, k)
