"""From the model of a whole training set to the models of its reductions."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from inspect import signature
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
lazy import joblib
lazy from sklearn.base import clone

from tsir_ref.backends import BackendLike
from tsir_ref.data.dataset import Dataset
from tsir_ref.engine.distance import own_dtw
from tsir_ref.models.neighbors import NeighborsModel
from tsir_ref.models.settings import Settings
from tsir_ref.reducers.inputs import as_labels
from tsir_ref.reducers.reducer import Keep, Reducer, refit_for_each
from tsir_ref.types import Ints
from tsir_ref.validation import as_collection

DEFAULTS = frozendict(
    {name: parameter.default for name, parameter in signature(Reducer).parameters.items()}
)


class Reduced(NamedTuple):
    model: NeighborsModel
    data: Dataset
    """The series as the reducer returned them."""
    reducer: Any
    """The copy that ran."""
    rows: Ints | None
    """Where the series are in the training set, if they are known to be rows of it."""
    seconds: float


def check_reducer(
    reducer: Any, settings: Settings, backend: BackendLike, budgets: Sequence[Keep] | None = None
) -> None:
    """Before any work, refuse one that is wrong in itself or that disagrees with its classifier."""
    if not hasattr(reducer, "fit_resample") or isinstance(reducer, type):
        raise ValueError(f"reducer must be an object with fit_resample, not {reducer!r}")
    if not isinstance(reducer, Reducer):
        return
    reducer._check_parameters([reducer.keep] if budgets is None else budgets)
    advice = "set it on the classifier, or on compare, which passes it on"
    for name, theirs, ours in (
        ("window", reducer.window, settings.window),
        ("metric", reducer.metric, settings.metric),
        ("normalize", reducer.normalize, settings.normalize),
    ):
        if theirs not in (DEFAULTS[name], ours):
            raise ValueError(
                f"the reducer has {name}={theirs!r} and the classifier has {name}={ours!r}; "
                + advice
            )
    if reducer.backend != "auto" and not _same_dtw(reducer.backend, backend):
        raise ValueError(f"the reducer's backend and the classifier's are different DTWs; {advice}")


def reduce(
    reducer: Any,
    full: NeighborsModel,
    train: Dataset,
    budgets: Sequence[Keep] | None = None,
    given: tuple[Any, Any] | None = None,
) -> Iterator[Reduced]:
    """Run a copy of the reducer with the full model's settings, at each budget or at its own.

    ``given`` is the training set in the form that the user passed, for the user's own code.
    """
    reducer, start, seconds = _agreeing(reducer, full), perf_counter(), 0.0
    X, y = given or (train.series.as_loaded(), train.labels.copy())
    for X_small, y_small in _resampled(reducer, X, y, train.groups, budgets):
        seconds += perf_counter() - start
        series = as_collection(X_small, "the reducer's output", full.schema.channels)
        small = replace(train, X=series, y=as_labels(y_small))
        rows, window = None, None
        if isinstance(reducer, Reducer):
            rows, window = _rows(reducer, small, train), getattr(reducer, "window_", None)
        small = replace(small, groups=None, ids=None if rows is None else train.take(rows).ids)
        model = full.holding(small, window)
        if len(outvoted := model.outvoted_classes()):
            raise ValueError(
                f"with n_neighbors={model.k}, class {str(outvoted[0])!r} keeps too few series ever "
                "to win the vote; keep more, or lower n_neighbors"
            )
        yield Reduced(model, small, reducer, rows, seconds)
        start = perf_counter()


def _agreeing(reducer: Any, full: NeighborsModel) -> Any:
    reducer = _unfitted_copy(reducer)
    if isinstance(reducer, Reducer):
        reducer.window, reducer.metric, reducer.normalize, *_ = full.settings
        reducer.backend = full.backend if reducer.backend == "auto" else reducer.backend
        reducer.n_jobs = reducer.n_jobs or full.n_jobs
        reducer._voters = full.k
    return reducer


def _unfitted_copy(reducer: Any) -> Any:
    if not hasattr(reducer, "get_params"):
        return deepcopy(reducer)
    return clone(reducer)


def _resampled(
    reducer: Any, X: Any, y: Any, groups: Any, budgets: Sequence[Keep] | None
) -> Iterator[tuple[Any, Any]]:
    takes = signature(reducer.fit_resample).parameters.values()
    if not any(p.name == "groups" or p.kind is p.VAR_KEYWORD for p in takes):
        groups = None  # they may be meant for the classifier's own choices
    if budgets is None:
        yield reducer.fit_resample(X, y, **({} if groups is None else {"groups": groups}))
    elif isinstance(reducer, Reducer):
        yield from reducer.sweep(X, y, budgets, groups)
    else:
        yield from refit_for_each(reducer, X, y, budgets, groups)


def _rows(reducer: Reducer, small: Dataset, train: Dataset) -> Ints | None:
    rows: Ints | None = getattr(reducer, "sample_indices_", None)
    if rows is None or not reducer._overrides_fit_resample():
        return rows
    same = len(rows) == len(small.series) and all(
        map(np.array_equal, small.X, train.take(rows).X, strict=True)
    )
    return rows if same else None  # a subclass may have changed the series after selecting them


def _same_dtw(one: BackendLike, other: BackendLike) -> bool:
    """scikit-learn's clone copies an object for each estimator, so equal states must count."""
    ours, theirs = own_dtw(one), own_dtw(other)
    with suppress(Exception):  # whatever pickle cannot take
        return ours == theirs or bool(joblib.hash(ours) == joblib.hash(theirs))
    return False
