"""Take data in the forms that scikit-learn's users pass, and hand it back in the same form."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd
lazy from sklearn.utils import column_or_1d
lazy from sklearn.utils.multiclass import check_classification_targets

from tsir_ref.collection import Collection, insisting
from tsir_ref.data.dataset import Dataset, as_dataset
from tsir_ref.data.timed_frames import read_timed_frames
from tsir_ref.groups import as_groups
from tsir_ref.types import Ints
from tsir_ref.validation import (
    as_collection,
    channel_names_of,
    check_integer,
    check_scale,
    is_frame,
    is_nested,
    is_polars_frame,
    is_series_list,
)


def training_set(
    X: Any, y: Any, groups: Any, checked: Callable[[Any], Any] = lambda X: X
) -> Dataset:
    """A Dataset brings its own y and groups. Any other X goes through ``checked`` first."""
    if data := as_dataset(X) or read_timed_frames(X):
        series = data.series
    else:
        data = Dataset(X, ids=_row_names(X), channel_names=channel_names_of(X))
        series = as_collection(checked(X))
    check_scale(series)
    labels = as_labels(data.y if y is None else y)
    if len(labels) != len(series):
        raise ValueError(f"X has {len(series)} series but y has {len(labels)} labels")
    as_groups(groups, len(series))
    groups = data.groups if groups is None else np.asarray(groups)
    return replace(data, X=series, y=labels, groups=groups)


def as_rng(random_state: Any) -> np.random.Generator:
    """As in scikit-learn, None draws from the state that ``np.random.seed`` sets."""
    if isinstance(random_state, np.random.RandomState | None):
        random_state = (random_state or np.random).randint(2**32, size=4, dtype=np.uint32)
    elif not isinstance(random_state, np.random.Generator):
        check_integer(random_state, "random_state", 0)
    return np.random.default_rng(random_state)


def _row_names(X: Any) -> NDArray[Any] | None:
    """A data frame's index, unless it only counts the rows."""
    names = [str(name) for name in X.index] if hasattr(X, "iloc") else []
    return None if names == list(map(str, range(len(names)))) else np.array(names)


def as_labels(y: Any) -> NDArray[Any]:
    if type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "biuU":
        return y
    if y is None:
        raise ValueError("this estimator requires y to be passed, but the target y is None")
    if hasattr(y, "isna") or getattr(y, "dtype", None) == np.dtype(object):
        # scikit-learn would turn pandas' Int64 and boolean into floats, and refuse objects.
        entries = np.asarray(y, dtype=object)
        if all(isinstance(label, int | np.integer | np.bool_) for label in entries.flat):
            y = np.array(entries.tolist()) if np.asarray(y).dtype == object else np.asarray(y)
    labels: NDArray[Any] = column_or_1d(y, warn=True)
    if labels.dtype.kind in "OU" and not (isinstance(y, np.ndarray) and y.dtype.kind == "U"):
        # NumPy would turn [1, "1"] into one class, and a missing label into "nan".
        is_text = [isinstance(label, str) for label in np.asarray(y, dtype=object).flat]
        if any(is_text) and not all(is_text):
            raise ValueError(f"label {is_text.index(False)} is missing, or a number among text")
        if any(is_text):
            return labels
    if labels.dtype.kind == "f" and not np.isfinite(labels).all():
        raise ValueError(f"label {np.isfinite(labels).argmin()} is NaN or infinite")
    if labels.dtype.kind not in "biuU":
        check_classification_targets(labels)
    return labels


def take(data: Any, indices: Ints) -> Any:
    """Rows of an array, a list or a pandas object, as the same kind of thing."""
    if hasattr(data, "iloc"):
        return data.iloc[indices]
    if isinstance(data, Collection):
        return data.take(indices)
    if isinstance(data, list | tuple):
        return [copy(data[i]) for i in indices]
    return np.asanyarray(data)[indices]


def convert_to_timed_frames(series: Collection, train: Dataset) -> list[Any]:
    """Return frames with the channels of ``train``, indexed by time at its sample rate."""
    frames = []
    for values in series:
        index = pd.to_timedelta(np.arange(values.shape[1]) / (train.sample_rate or 1), unit="s")
        frames.append(pd.DataFrame(values.T, index, train.channel_names, copy=True))
    return frames


def shaped_like(X: Any, series: Collection, indices: Ints) -> Any:
    """New series in the form of X, where they stand in for the rows ``indices``."""
    if isinstance(X, Collection):
        return series
    if is_series_list(X):
        first = next(iter(X))
        if is_polars_frame(first):
            return [type(first)(s.T.copy(), first.columns, orient="row") for s in series]
        if is_frame(first):
            return [type(first)(s.T, columns=first.columns, copy=True) for s in series]
        return insisting([s[0].copy() if np.ndim(first) == 1 else s.copy() for s in series])
    if is_nested(X):
        return series.as_loaded()
    array = np.full((len(series), series.channels, np.shape(X)[-1]), np.nan)  # X may be padded
    for row, values in zip(array, series, strict=True):
        row[:, : values.shape[1]] = values
    if np.ndim(X) == 3:
        return insisting(array)
    if hasattr(X, "iloc"):
        return type(X)(array[:, 0], index=X.index[indices], columns=X.columns)
    return array[:, 0]
