"""scikit-learn's conventions, for an estimator that is fitted to labelled series."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import validate_data

from tsir_ref.collection import Collection
from tsir_ref.data.dataset import Dataset
from tsir_ref.data.tables.column_names import NameKind, classify_names
from tsir_ref.reducers.inputs import training_set
from tsir_ref.validation import (
    check_not_lazy,
    is_frame,
    is_nested,
    is_series_list,
)


class SeriesEstimator(BaseEstimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.target_tags.required = True
        return tags

    def _training_set(self, X: Any, y: Any, groups: Any) -> Dataset:
        self._forget()
        train = training_set(X, y, groups, lambda X: self._checked(X, fitting=True))
        if isinstance(X, list) and _is_table(X):
            self.n_features_in_ = len(X[0])
        return train

    def _forget(self) -> None:
        for fitted in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, fitted)

    def _checked(self, X: Any, fitting: bool = False) -> Any:
        """Only a table must match another table's width. Lists and 3-D input may differ."""
        if is_series_list(X) or isinstance(X, Collection) or is_nested(X):
            return X
        check_not_lazy(X, "X")
        array = X
        if getattr(X, "ndim", None) == 1:
            raise ValueError("X is 1-D. Reshape your data: pass a single series as [series]")
        if is_frame(X) and fitting:
            _refuse_log(X)
        if not (isinstance(X, np.ndarray) and X.dtype.kind in "fiu" and X.ndim > 1 and X.size):
            array = check_array(X, allow_nd=True, ensure_all_finite=False, estimator=self)
        if array.ndim == 2:
            self._check_columns(X, array.shape[1], fitting)
        return X if is_frame(X) else array

    def _check_columns(self, X: Any, width: int, fitting: bool) -> None:
        # scikit-learn's check takes longer than one small query, so a plain match skips it.
        plain = isinstance(X, np.ndarray) and not hasattr(self, "feature_names_in_")
        if fitting or not (plain and width == getattr(self, "n_features_in_", width)):
            validate_data(self, X, "no_validation", reset=fitting, skip_check_array=True)


@contextmanager
def all_or_nothing(estimator: SeriesEstimator) -> Iterator[None]:
    """A fit that fails leaves nothing that scikit-learn would take for fitted, old or new."""
    try:
        yield
    except Exception, KeyboardInterrupt:  # not GeneratorExit, since a sweep may be left early
        estimator._forget()
        raise


def _refuse_log(X: Any) -> None:
    """Its rows would pass for short series."""
    if classify_names(list(map(str, X.columns))) is NameKind.CHANNEL:
        raise ValueError(
            "the columns of X look like channels, with time down the rows; read it with load(X), "
            "with its labels as a column. If each row is a series, pass X.to_numpy()"
        )


def _is_table(rows: Any) -> bool:
    """Whether a list is a 2-D array written out, as ``tolist`` gives it."""
    return all(
        isinstance(row, list) and np.isscalar(row[0]) and len(row) == len(rows[0]) for row in rows
    )
