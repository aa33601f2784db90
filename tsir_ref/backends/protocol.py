"""What a backend computes."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Self

import numpy as np

from tsir_ref.collection import Collection
from tsir_ref.measures.shapelet import Shapelets
from tsir_ref.measures.views import Views
from tsir_ref.types import Floats, Ints, Symbols


class Backend(ABC):
    """Bulk arithmetic on checked input. A series is a float64 (channels, length) array."""

    name: str

    @property
    def description(self) -> str:
        """Its name for people, with whatever else bears on its speed."""
        return self.name

    @abstractmethod
    def dtw_distance(self, q: Floats, c: Floats, radius: int) -> float:
        """The squared DTW distance."""

    @abstractmethod
    def dtw_path(self, q: Floats, c: Floats, radius: int) -> Ints:
        """The warping path, one (i, j) to a row."""

    @abstractmethod
    def dtw_matrix(self, X: Collection, Y: Collection, radius: int) -> Floats:
        """The distance from each series of X to each of Y."""

    @abstractmethod
    def dtw_pairs(self, X: Collection, Y: Collection, radius: int) -> Floats:
        """The distance from X[p] to Y[p], for each p.

        If Y has twice X's channels, the second half weight the squared differences from the first.
        """

    @abstractmethod
    def narrowest_radii(self, X: Collection, Y: Collection, radius: int) -> tuple[Floats, Ints]:
        """`dtw_pairs`, and for each pair a radius down to which its distance stays the same."""

    @abstractmethod
    def path_sums(
        self, X: Collection, P: Collection, targets: Ints, weights: Floats, radius: int
    ) -> tuple[Floats, Floats]:
        """Warp each X[p] onto P[targets[p]], and total what each point of P meets.

        ``targets`` is sorted. Both results are laid out like ``P.values``: the weighted sum of
        x - p, and the sum of the weights. If P has weights as in `dtw_pairs`, their places in the
        first result get the weighted sum of (x - p) squared, and the second stays zero.
        """

    @abstractmethod
    def views(self, X: Collection, views: Views) -> Floats:
        """Each series' views, as (series, views, points)."""

    @abstractmethod
    def nearest(
        self,
        queries: Collection,
        references: Collection,
        radius: int,
        k: int,
        exclude: Ints,
        factors: Floats | None = None,
    ) -> tuple[Ints, Floats]:
        """The indices of each query's k nearest references, and their distances.

        Ties go to the lowest index. Query i passes over reference ``exclude[i]``, or none if -1.
        ``factors`` has a multiplier for the distance of each query to each reference.
        An infinite one passes that pair over.
        """

    def nearest_indices(
        self, queries: Collection, references: Collection, radius: int, k: int, exclude: Ints
    ) -> Ints:
        """`nearest` without the distances, which a clear winner may not need."""
        return self.nearest(queries, references, radius, k, exclude)[0]

    def shortcut(self, references: Collection, radius: int) -> Callable[[Floats], int] | None:
        """A quick search for one unchecked query of the references' shape, if there is one.

        It gives the index that `nearest` would, or -1 to leave the query to `nearest`.
        """
        return None

    @abstractmethod
    def difference_entropies(self, A: Symbols, B: Symbols) -> Floats:
        """H(a - b) for each a in A and b in B, which are (n, channels, length) arrays."""

    def lowest(self, values: Floats, k: int) -> tuple[Ints, Floats]:
        """Each row's lowest k that are not NaN: their columns, the first on a tie, and values."""
        columns = values.argsort(axis=1, kind="stable")[:, :k]
        return columns, np.take_along_axis(values, columns, axis=1)

    @abstractmethod
    def shapelet_distances(
        self, shapelets: Shapelets, X: Collection, rows: Ints, firsts: Ints, sizes: Ints
    ) -> Floats:
        """From each shapelet k in turn, to the ``sizes[k]`` series from ``rows[firsts[k]]`` on."""

    @abstractmethod
    def best_thresholds(
        self, distances: Floats, labels: Ints, weights: Ints, firsts: Ints, sizes: Ints, log: Ints
    ) -> tuple[Ints, Floats, Floats]:
        """The cost, gap and threshold of the best split of each such run of distances."""

    def on_threads(self, threads: int) -> Self:
        """This backend on that many threads, if it can use them."""
        return self
