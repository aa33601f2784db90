"""The k-nearest-neighbour classifier."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from tsir_ref.backends import BackendLike, resolve_backend
from tsir_ref.data.dataset import Dataset, as_dataset
from tsir_ref.estimators.base import Classifier
from tsir_ref.estimators.inputs import all_or_nothing
from tsir_ref.models.neighbors import NeighborsModel
from tsir_ref.models.settings import Settings
from tsir_ref.reducers.reducing import check_reducer, reduce
from tsir_ref.types import Floats, Ints
from tsir_ref.validation import check_integer


class DTWClassifier(Classifier):
    """Exact k-NN under DTW, on the whole training set or on a reduced one.

    Args:
        reducer: An object with ``fit_resample``. A copy of it runs inside ``fit``, so
            cross-validation does not leak. Where one of this package's reducers has the default
            ``window``, ``metric``, ``normalize``, ``backend`` or ``n_jobs``, it takes the
            classifier's.
        n_neighbors: How many neighbours vote. A tied vote goes to the class with the nearer
            neighbour. A reduction after which some class could never win is refused.
        window: The band's radius, as a fraction of the longest training series. ``"auto"`` is
            the whole percentage with the lowest leave-one-out error.
        metric: ``"dtw"``, or DTW corrected as ``"cid"`` or ``"crd"``.
        normalize: Whether to z-normalise each series. ``"auto"`` is the command line's choice:
            whichever has the lower leave-one-out error, or, for a training set that is normalised
            already, normalising the queries that are not.
        backend: ``"auto"``, ``"c"``, ``"python"`` or your own DTW function.
        n_jobs: Threads, as in scikit-learn. Results do not depend on it.
        check_units: Whether to refuse a batch that is plainly in other units than the training set.

    Attributes:
        classes_: The labels, sorted.
        window_: The window in use, which `Award` or ``"auto"`` may have chosen.
        radius_: The band's radius in samples.
        normalize_: Whether the training series were normalised.
        model_: The fitted `Model`.
        reducer_: The fitted copy of the reducer, or None.
        n_samples_fit_: How many series the classifier holds.

    >>> from tsir_ref import IRM, make_cbf
    >>> classifier = DTWClassifier(IRM(keep=6)).fit(*make_cbf(10))
    >>> classifier.n_samples_fit_, classifier.radius_
    (6, 13)
    """

    def __init__(
        self,
        reducer: Any = None,
        n_neighbors: int = 1,
        window: float | str = 0.1,
        *,
        metric: str = "dtw",
        normalize: bool | str = False,
        backend: BackendLike = "auto",
        n_jobs: int | None = None,
        check_units: bool = True,
    ) -> None:
        self.reducer = reducer
        self.n_neighbors = n_neighbors
        self.window = window
        self.metric = metric
        self.normalize = normalize
        self.backend = backend
        self.n_jobs = n_jobs
        self.check_units = check_units

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Store a copy of the training set, reduced first if there is a reducer.

        Wherever series are held out, those with the same entry in ``groups`` go together.
        """
        with all_or_nothing(self):
            train = self._training_set(X, y, groups)
            is_converted = as_dataset(X) or train.sample_rate
            self._fit(train, None if is_converted else (X, y))
        return self

    def _fit(self, train: Dataset, given: tuple[Any, Any] | None) -> None:
        settings = Settings(self.window, self.metric, self.normalize).checked()
        resolve_backend(self.backend, self.n_jobs)
        k = check_integer(self.n_neighbors, "n_neighbors", 1)
        if k > len(train.series):
            raise ValueError(f"n_neighbors is {k}, but n_samples = {len(train.series)}")
        if self.reducer is not None:
            check_reducer(self.reducer, settings, self.backend)

        model = NeighborsModel.fit(train, settings, self.backend, self.n_jobs, k)
        self.reducer_ = None
        if self.reducer is not None:
            model, _, self.reducer_, *_ = next(reduce(self.reducer, model, train, given=given))
        self.model_ = replace(model, series=model.series.copy(), **self._running())
        self.classes_, self.n_samples_fit_ = model.classes_, len(model.series)
        self.window_, self.radius_ = model.settings.window, model.settings.radius
        self.normalize_ = bool(model.settings.normalize)

    def kneighbors(
        self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> tuple[Floats, Ints] | Ints:
        """Squared distances and indices of the nearest stored series, in scikit-learn's order.

        With a reducer, the indices count the reduced set; ``reducer_.sources_`` maps them back.
        Without X, each stored series searches the others.
        """
        model = self._model()
        queries = model.series if X is None else model.queries(self._queries(X))
        k = model.k if n_neighbors is None else n_neighbors
        exclude = np.arange(len(queries)) if X is None else None
        found, distances = model.dtw.k_nearest(queries, model.series, k, exclude)
        indices: Ints = found
        return (distances, indices) if return_distance else indices

    def _model(self) -> Any:
        """Apply ``n_neighbors`` too, which may be changed after fitting."""
        model = super()._model()
        k = check_integer(self.n_neighbors, "n_neighbors", 1)
        if k != model.k:
            self.model_ = replace(model, k=k)
        return self.model_
