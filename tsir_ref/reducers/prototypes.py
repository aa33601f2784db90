"""The reducers that go beyond the paper. Each is fitted afresh for each budget."""

from abc import abstractmethod
from collections.abc import Callable, Sequence

import numpy as np

from tsir_ref.backends import BackendLike
from tsir_ref.collection import MAX_MAGNITUDE, Collection
from tsir_ref.engine.distance import DTW
from tsir_ref.groups import members_by_class
from tsir_ref.measures.normalize import z_normalize
from tsir_ref.paper.steps import Reduction
from tsir_ref.prototypes.centroids import assign, centroids
from tsir_ref.prototypes.learned import learn
from tsir_ref.prototypes.medoids import medoids
from tsir_ref.prototypes.sampling import sample
from tsir_ref.prototypes.swaps import swap
from tsir_ref.reducers.reducer import Keep, Reducer, Reductions
from tsir_ref.types import Ints
from tsir_ref.validation import check_choice

SAMPLE, SERIES_EACH = 30_000, 100
"""Averages are fitted to this many series of a larger set, or to this many for each if more."""


class PrototypeReducer(Reducer):
    """A reducer that starts from the medoids."""

    @abstractmethod
    def _fewer(self, X: Collection, y: Ints, count: int, dtw: DTW) -> Reduction: ...

    def _reductions(self, X: Collection, y: Ints, dtw: DTW) -> Reductions:
        return lambda k: self._fewer(X, y, k, dtw) if k < len(X) else _selection(X, np.arange(k))


class Medoids(PrototypeReducer):
    def __init__(
        self,
        keep: float | str = "auto",
        *,
        refine: bool = True,
        window: float | str = 0.1,
        metric: str = "dtw",
        normalize: bool | str = False,
        tolerance: float = 0.01,
        backend: BackendLike = "auto",
        n_jobs: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        super().__init__(
            keep, window=window, metric=metric, normalize=normalize, tolerance=tolerance,
            backend=backend, n_jobs=n_jobs, random_state=random_state,
        )  # fmt: skip
        self.refine = refine

    def _check_parameters(self, budgets: Sequence[Keep]) -> None:
        super()._check_parameters(budgets)
        check_choice(self.refine, "refine", (False, True))

    def _fewer(self, X: Collection, y: Ints, count: int, dtw: DTW) -> Reduction:
        return _selection(X, _medoids(X, y, count, dtw, self.refine))


class Centroids(PrototypeReducer):
    def _fewer(self, X: Collection, y: Ints, count: int, dtw: DTW) -> Reduction:
        rows = sample(y, max(SAMPLE, SERIES_EACH * count), self._rng())
        chosen = _medoids(X.take(rows), y[rows], count, dtw, refine=True)
        P = self._prototypes(X.take(rows), y[rows], chosen, dtw)
        return _summary(X, y, P, rows[chosen], dtw)

    def _prototypes(self, X: Collection, y: Ints, chosen: Ints, dtw: DTW) -> Collection:
        return self._normalized(centroids(X, y, chosen, dtw))

    def _normalized(self, P: Collection) -> Collection:
        return P.map(z_normalize) if self.normalize_ else P

    def _selects(self) -> bool:
        return False


class LearnedPrototypes(Centroids):
    def _prototypes(self, X: Collection, y: Ints, chosen: Ints, dtw: DTW) -> Collection:
        P = super()._prototypes(X, y, chosen, dtw)
        return learn(X, y, P, y[chosen], dtw, self._rng(), self._constraint(P))

    def _constraint(self, start: Collection) -> Callable[[Collection], Collection]:
        """Keep prototypes as a classifier will take them: in range, or normalised.

        A flat channel stays flat, since normalising would blow the least nudge up to full size.
        """
        if not self.normalize_:
            return lambda P: P.holding(P.values.clip(-MAX_MAGNITUDE, MAX_MAGNITUDE))
        varies = np.concatenate([np.repeat(p.any(axis=1), p.shape[1]) for p in start])
        return lambda P: self._normalized(P.holding(np.where(varies, P.values, 0)))


def _medoids(X: Collection, y: Ints, count: int, dtw: DTW, refine: bool) -> Ints:
    chosen = np.sort(medoids(X, y, count, dtw))
    return np.sort(swap(X, y, chosen, dtw)) if refine else chosen


def _selection(X: Collection, chosen: Ints) -> Reduction:
    return Reduction(X.take(chosen), list(chosen[:, np.newaxis]), chosen)


def _summary(X: Collection, y: Ints, P: Collection, chosen: Ints, dtw: DTW) -> Reduction:
    """A prototype that no series is nearest to has the medoid that it began as for its source."""
    clusters = members_by_class(assign(X, y, P, y[chosen], dtw), at_least=len(P))
    sources = [members if len(members) else chosen[[p]] for p, members in enumerate(clusters)]
    return Reduction(P, sources, chosen)
