"""What every reducer shares: checking, the budget, and the form of the result."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import tee
from numbers import Real
from typing import Any, Self

import numpy as np

from tsir_ref.backends import BackendLike, resolve_backend
from tsir_ref.collection import Collection
from tsir_ref.data.dataset import Dataset, Loaded, as_dataset
from tsir_ref.engine.distance import DTW
from tsir_ref.models.neighbors import NeighborsModel
from tsir_ref.models.settings import Settings
from tsir_ref.paper.steps import Reduction, Step, budget, reduce_to
from tsir_ref.progress import watched
from tsir_ref.reducers.auto_budget import smallest_budget
from tsir_ref.reducers.inputs import (
    as_rng,
    convert_to_timed_frames,
    shaped_like,
    take,
    training_set,
)
from tsir_ref.types import Ints
from tsir_ref.validation import as_collection, is_auto

type Keep = float | str | None

type Reductions = Callable[[int], Reduction]
"""One method on one training set: give it a count, and get the reduced set."""


class Reducer(ABC):
    """Settles the budget, runs `_reductions`, and gives the result the form of the input."""

    _voters = 1
    """The classifier's ``n_neighbors``, so that ``keep="auto"`` validates what will be deployed."""

    def __init__(
        self,
        keep: float | str | None = "auto",
        *,
        window: float | str = 0.1,
        metric: str = "dtw",
        normalize: bool | str = False,
        tolerance: float = 0.01,
        backend: BackendLike = "auto",
        n_jobs: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.keep = keep
        self.window = window
        self.metric = metric
        self.normalize = normalize
        self.tolerance = tolerance
        self.backend = backend
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit_resample(self, X: Any, y: Any = None, groups: Any = None) -> tuple[Any, Any]:
        """Return the reduced series and their labels, in the forms of X and y.

        For a `Dataset` or what `load` returns, y is not needed, and the result has the attributes
        of `load`'s, such as ``sample_rate``. Wherever series are held out, those with the same
        entry in ``groups`` go together.
        """
        return next(self._sweep(X, y, [self.keep], groups))

    def sweep(
        self, X: Any, y: Any = None, budgets: Sequence[Keep] | None = None, groups: Any = None
    ) -> Iterator[tuple[Any, Any]]:
        """Yield what ``fit_resample`` returns with each budget as ``keep``, sharing the work.

        The fitted attributes describe the set that was yielded last. For a `Dataset` or what `load`
        returns, call it as ``sweep(data, budgets)``.

        >>> from tsir_ref import IRM, make_cbf
        >>> [len(y) for X, y in IRM().sweep(*make_cbf(10), [0.5, 6])]
        [15, 6]
        """
        if budgets is None:
            if y is None or not as_dataset(X):
                raise ValueError("pass budgets, as in sweep(X, y, budgets) or sweep(data, budgets)")
            budgets = y
            y = None
        if self._overrides_fit_resample():
            return refit_for_each(self, X, y, budgets, groups)
        return self._sweep(X, y, budgets, groups)

    def sweeps_in_one_pass(self) -> bool:
        """Whether a smaller budget goes on from where a larger one stopped."""
        return False

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Set the fitted attributes, and discard the reduced set."""
        self.fit_resample(X, y, groups)
        return self

    @abstractmethod
    def _reductions(self, X: Collection, y: Ints, dtw: DTW) -> Reductions:
        """Do whatever work all budgets share."""

    def _sweep(
        self, X: Any, y: Any, budgets: Sequence[Keep], groups: Any
    ) -> Iterator[tuple[Any, Any]]:
        self._check_parameters(budgets)
        train = self._training_set(X, y, groups)
        settings = Settings(self.window, self.metric, self.normalize)
        full = NeighborsModel.fit(train, settings, self.backend, self.n_jobs, self._voters)
        X, y = (data.X, train.y) if (data := as_dataset(X)) else (X, y)
        for reduction in self._reduce(full, train, budgets):
            self.sources_ = reduction.sources
            self.window_ = full.settings.window if reduction.window is None else reduction.window
            labels = take(y if hasattr(y, "iloc") else train.y, reduction.indices)
            if self._selects():
                self.sample_indices_ = reduction.indices
                series = take(X, reduction.indices)
            elif train.sample_rate and not data:
                series = convert_to_timed_frames(reduction.series, train)
            else:
                series = shaped_like(X, reduction.series, reduction.indices)
            if not data:
                yield series, labels
                continue
            reduced = replace(train.take(reduction.indices), X=series)
            if not self._selects():
                reduced = replace(reduced, groups=None, ids=None)
            if self._selects() or not full.settings.normalize:  # so it is in the input's units
                reduced = replace(reduced, statistics=train.schema.statistics)
            yield Loaded.from_dataset(reduced)

    def _training_set(self, X: Any, y: Any, groups: Any) -> Dataset:
        return training_set(X, y, groups)

    def _reduce(
        self, full: NeighborsModel, train: Dataset, budgets: Sequence[Keep]
    ) -> Iterator[Reduction]:
        counts = [self._count(keep, full, train) for keep in budgets]
        self.normalize_, self._groups_ = bool(full.settings.normalize), train.groups
        for reduction in self._to_counts(full.series, full.y, full.dtw, counts):
            series = as_collection(reduction.series, "the reducer's output", full.schema.channels)
            yield reduction._replace(series=series, indices=np.asarray(reduction.indices))

    def _to_counts(
        self, X: Collection, y: Ints, dtw: DTW, counts: list[Any]
    ) -> Iterator[Reduction]:
        return map(self._reductions(X, y, dtw), counts)

    def _count(self, keep: Keep, full: NeighborsModel, train: Dataset) -> int | None:
        def models(part: Dataset, shares: list[float]) -> Iterator[NeighborsModel]:
            whole = NeighborsModel.fit(part, full.settings, full.backend, full.n_jobs, full.k)
            yield whole
            for reduction in copy(self)._reduce(whole, part, shares):
                small = part.take(reduction.indices)
                if not self._selects():
                    small = Dataset(reduction.series, small.y)
                yield whole.holding(small, reduction.window)

        if not is_auto(keep):
            return None if keep is None else budget(keep, full.y)
        seed = int(self._rng().integers(2**32))
        return smallest_budget(models, train, full.y, self.tolerance, seed)

    def _check_parameters(self, budgets: Sequence[Keep]) -> None:
        """Refuse any that is wrong, before the work starts."""
        for keep in budgets:
            if not is_auto(keep):
                budget(keep, np.zeros(1, np.int64))
        Settings(self.window, self.metric, self.normalize).checked()
        resolve_backend(self.backend, self.n_jobs)
        as_rng(self.random_state)
        if not isinstance(self.tolerance, Real) or not 0 <= float(self.tolerance) < 1:
            raise ValueError(f"tolerance must be a fraction, such as 0.01, not {self.tolerance!r}")

    def _overrides_fit_resample(self) -> bool:
        return type(self).fit_resample is not Reducer.fit_resample

    def _selects(self) -> bool:
        """Whether the output is a subset of the input."""
        return True

    def _rng(self) -> np.random.Generator:
        return as_rng(self.random_state)


class StepReducer(Reducer):
    """A reducer that follows a stream of steps until it meets its budget."""

    def sweeps_in_one_pass(self) -> bool:
        return not self._overrides_fit_resample()

    @abstractmethod
    def _steps(self, X: Collection, y: Ints, dtw: DTW) -> Iterator[Step]: ...

    def _reductions(self, X: Collection, y: Ints, dtw: DTW) -> Reductions:
        (steps,) = tee(self._steps(X, y, dtw), 1)  # remembers each step for the next budget
        return lambda count: reduce_to(count, X, watched(copy(steps), len(X) - count, "reducing"))


def refit_for_each(
    reducer: Any, X: Any, y: Any, budgets: Sequence[Keep], groups: Any = None
) -> Iterator[tuple[Any, Any]]:
    """Sweep any object that has ``keep`` and ``fit_resample``, and leave ``keep`` as it was."""
    grouping, original = {} if groups is None else {"groups": groups}, reducer.keep
    for keep in budgets:
        reducer.keep = keep
        try:
            reduced = reducer.fit_resample(X, y, **grouping)
        finally:
            reducer.keep = original
        yield reduced
