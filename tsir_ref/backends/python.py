"""The Python backend: plain loops over the definitions. The C core is tested against it."""

from collections.abc import Callable

import numpy as np

from tsir_ref.backends.protocol import Backend
from tsir_ref.collection import Collection
from tsir_ref.measures.dtw import dtw, warping_path
from tsir_ref.measures.entropy import entropy
from tsir_ref.measures.shapelet import Shapelets, shapelet_distance
from tsir_ref.measures.split import best_threshold
from tsir_ref.measures.views import Views, views_of
from tsir_ref.types import Floats, Ints, Symbols

type PairDistance = Callable[[Floats, Floats, int], float]
"""The distance between two series in a band of some radius."""


def search(
    distance: PairDistance,
    queries: Collection,
    references: Collection,
    radius: int,
    k: int,
    exclude: Ints,
    factors: Floats | None = None,
) -> tuple[Ints, Floats]:
    """`Backend.nearest` by brute force, which is right for any distance."""
    indices, distances = np.empty((len(queries), k), np.int64), np.empty((len(queries), k))
    for i, q in enumerate(queries):
        factor = np.ones(len(references)) if factors is None else factors[i]
        others = (
            (j, c) for j, c in enumerate(references) if j != exclude[i] and factor[j] < np.inf
        )
        ranked = sorted((distance(q, c, radius) * factor[j], j) for j, c in others)
        distances[i], indices[i] = zip(*ranked[:k], strict=True)
    return indices, distances


class PythonBackend(Backend):
    """The definitions, with no pruning and no threads. Subclass it to replace any of them."""

    name = "python"

    def dtw_distance(self, q: Floats, c: Floats, radius: int) -> float:
        return dtw(q, c, radius)

    def dtw_path(self, q: Floats, c: Floats, radius: int) -> Ints:
        return warping_path(q, c, radius)

    def dtw_matrix(self, X: Collection, Y: Collection, radius: int) -> Floats:
        return np.array([[self.dtw_distance(q, c, radius) for c in Y] for q in X])

    def dtw_pairs(self, X: Collection, Y: Collection, radius: int) -> Floats:
        return np.array([self.dtw_distance(q, c, radius) for q, c in zip(X, Y, strict=True)])

    def narrowest_radii(self, X: Collection, Y: Collection, radius: int) -> tuple[Floats, Ints]:
        paths = (self.dtw_path(q, c, radius) for q, c in zip(X, Y, strict=True))
        widths = np.array([np.abs(path[:, 0] - path[:, 1]).max() for path in paths])
        return self.dtw_pairs(X, Y, radius), widths - np.abs(X.lengths - Y.lengths)

    def path_sums(
        self, X: Collection, P: Collection, targets: Ints, weights: Floats, radius: int
    ) -> tuple[Floats, Floats]:
        pull, mass = (P.holding(np.zeros_like(P.values)) for _ in range(2))
        for x, target, weight in zip(X, targets, weights, strict=True):
            for i, j in self.dtw_path(x, P[target], radius)[::-1]:
                difference = x[:, i] - P[target][: X.channels, j]
                pull[target][: X.channels, j] += weight * difference
                if P.channels > X.channels:
                    pull[target][X.channels :, j] += weight * difference * difference
                else:
                    mass[target][:, j] += weight
        return pull.values, mass.values

    def views(self, X: Collection, views: Views) -> Floats:
        return np.array([views_of(series, views) for series in X])

    def nearest(
        self,
        queries: Collection,
        references: Collection,
        radius: int,
        k: int,
        exclude: Ints,
        factors: Floats | None = None,
    ) -> tuple[Ints, Floats]:
        return search(self.dtw_distance, queries, references, radius, k, exclude, factors)

    def difference_entropies(self, A: Symbols, B: Symbols) -> Floats:
        return np.array([[entropy(a - b) for b in B] for a in A])

    def shapelet_distances(
        self, shapelets: Shapelets, X: Collection, rows: Ints, firsts: Ints, sizes: Ints
    ) -> Floats:
        distances: list[float] = []
        for shapelet, channel, scaled, first, size in zip(*shapelets, firsts, sizes, strict=True):
            for row in rows[first : first + size]:
                distances.append(shapelet_distance(shapelet[0], X[row][channel], scaled))
        return np.array(distances)

    def best_thresholds(
        self, distances: Floats, labels: Ints, weights: Ints, firsts: Ints, sizes: Ints, log: Ints
    ) -> tuple[Ints, Floats, Floats]:
        splits = [
            best_threshold(run, labels[first:][: len(run)], weights[first:][: len(run)], log)
            for run, first in zip(np.split(distances, np.cumsum(sizes)[:-1]), firsts, strict=True)
        ]
        costs, gaps, thresholds = map(np.array, zip(*splits, strict=True))
        return costs, gaps, thresholds
