"""The distance that every method works with."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from tsir_ref.backends import Backend, BackendLike, CBackend, PythonBackend, resolve_backend
from tsir_ref.backends.python import PairDistance, search
from tsir_ref.collection import Collection, row_blocks
from tsir_ref.paper.corrections import CORRECTIONS, Factors
from tsir_ref.types import Floats, Ints
from tsir_ref.validation import check_channels, check_integer, check_memory

METRICS = ("dtw", *CORRECTIONS)


class DTW(NamedTuple):
    """DTW in a band of this radius, on this backend, times the metric's factor for each pair."""

    radius: int
    backend: Backend
    metric: str = "dtw"
    length: int = 0
    """Required for "crd": the one length at which all series are compressed."""
    own: OwnDTW | None = None
    """A user's function in place of DTW. No bound is known for it, so nothing is pruned."""

    @classmethod
    def on(
        cls,
        backend: BackendLike,
        n_jobs: int | None,
        radius: int,
        metric: str = "dtw",
        length: int = 0,
    ) -> Self:
        """Part a ``backend=`` argument into the machine code and the mathematics."""
        return cls(radius, resolve_backend(backend, n_jobs), metric, length, own_dtw(backend))

    def nearest(
        self, queries: Collection, references: Collection, exclude: Ints | None = None
    ) -> tuple[Ints, Floats]:
        """The index of each query's nearest reference, the lowest on a tie, and its distance."""
        indices, distances = self.k_nearest(queries, references, 1, exclude)
        return indices[:, 0], distances[:, 0]

    def k_nearest(
        self,
        queries: Collection,
        references: Collection,
        k: int,
        exclude: Ints | None = None,
        groups: tuple[Ints, Ints] | None = None,
    ) -> tuple[Ints, Floats]:
        """Query i passes over reference ``exclude[i]``, and over all those of its own group.

        ``groups`` numbers the group of each query and of each reference.
        """
        self._check(queries, references)
        exclude = _checked_search(len(queries), len(references), k, exclude)
        if self.metric == "dtw" and groups is None:
            return self._search(queries, references, self.radius, k, exclude)
        found = []
        for rows, F in self._factor_blocks(queries, references):
            if groups is not None:
                F[groups[0][rows, np.newaxis] == groups[1]] = np.inf
            block = queries.take(rows)
            found.append(self._search(block, references, self.radius, k, exclude[rows], F))
        indices, distances = zip(*found, strict=True)
        return np.concatenate(indices), np.concatenate(distances)

    def neighbors(self, queries: Collection, references: Collection, k: int) -> Ints:
        """The indices that `k_nearest` gives, sooner."""
        if not self.is_plain:
            return self.k_nearest(queries, references, k)[0]
        self._check(queries, references)
        exclude = _checked_search(len(queries), len(references), k, None)
        return self.backend.nearest_indices(queries, references, self.radius, k, exclude)

    @property
    def is_plain(self) -> bool:
        """Whether the distance is the backend's DTW and nothing else."""
        return self.metric == "dtw" and not self.own

    def matrix(self, X: Collection, Y: Collection) -> Floats:
        self._check(X, Y)
        if self.own:
            distances = np.array([[self.own(q, c, self.radius) for c in Y] for q in X])
        else:
            distances = self.backend.dtw_matrix(X, Y, self.radius)
        return distances if self.metric == "dtw" else distances * self._factors(Y)(X)

    def pairs(self, X: Collection, Y: Collection) -> Floats:
        """The distance from X[p] to Y[p] for each p, without the metric's factor."""
        if self.own:
            return np.array([self.own(q, c, self.radius) for q, c in zip(X, Y, strict=True)])
        return self.backend.dtw_pairs(X, Y, self.radius)

    def factors(self, X: Collection, Y: Collection, i: Ints, j: Ints) -> Floats:
        """The metric's factor from X[i[p]] to Y[j[p]], for each p."""
        factors = np.ones(len(i))
        if self.metric != "dtw":
            needed, place = np.unique(i, return_inverse=True)
            for rows, F in self._factor_blocks(X.take(needed), Y):
                inside = (rows.start <= place) & (place < rows.stop)
                factors[inside] = F[place[inside] - rows.start, j[inside]]
        return factors

    def _check(self, X: Collection, Y: Collection) -> None:
        if X.channels != Y.channels or not 0 <= self.radius <= 2**62:
            check_channels(X.channels, Y.channels)
            check_integer(self.radius, "radius", 0, 2**62)

    def _search(self, *arguments: Any) -> tuple[Ints, Floats]:
        return search(self.own, *arguments) if self.own else self.backend.nearest(*arguments)

    def _factors(self, Y: Collection) -> Factors:
        if self.metric == "dtw":
            return lambda X: np.ones((len(X), len(Y)))
        return CORRECTIONS[self.metric](Y, self.length, self.backend)

    def _factor_blocks(self, X: Collection, Y: Collection) -> Iterator[tuple[slice, Floats]]:
        factors = self._factors(Y)
        return ((rows, factors(X.take(rows))) for rows in row_blocks(len(X), len(Y)))


@dataclass(frozen=True)
class OwnDTW:
    """A user's function, kept from changing the series and from returning what is no distance."""

    function: PairDistance
    flat: bool
    """Whether it takes a series of one channel as (length,)."""

    def __call__(self, q: Floats, c: Floats, radius: int) -> float:
        if self.flat and len(q) == 1:
            q, c = q[0], c[0]
        distance = float(self.function(q.copy(), c.copy(), radius))
        if not distance >= 0:
            raise ValueError(f"the backend's DTW returned {distance}, which is not a distance")
        return distance


def own_dtw(backend: Any) -> OwnDTW | None:
    """The distance that a ``backend=`` argument brings, if it is not the paper's."""
    if isinstance(backend, str):
        return None
    if not isinstance(backend, Backend):
        return OwnDTW(getattr(backend, "dtw_distance", backend), flat=True)
    for kind in CBackend, PythonBackend:
        if isinstance(backend, kind) and type(backend).dtw_distance is not kind.dtw_distance:
            return OwnDTW(backend.dtw_distance, flat=False)
    return None


def _checked_search(queries: int, references: int, k: int, exclude: Ints | None) -> Ints:
    """The reference that each query passes over, or -1, once there are sure to be k others."""
    if exclude is not None:
        exclude = np.ascontiguousarray(exclude, np.int64).reshape(queries)
        references -= bool((exclude >= 0).any())
    if check_integer(k, "k", 1) > references:
        raise ValueError(f"cannot find {k} neighbours among {references} series")
    if k > 1:
        check_memory(16 * queries * k, f"{k:,} neighbours for each of {queries:,} queries")
    return np.array([-1]).repeat(queries) if exclude is None else exclude
