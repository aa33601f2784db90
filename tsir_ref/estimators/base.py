"""What the classifiers share: each fits a model, and leaves the predicting to it."""

import warnings
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError

from tsir_ref.data.dataset import Dataset, as_dataset
from tsir_ref.data.labels import canonicalize_label
from tsir_ref.estimators.inputs import SeriesEstimator
from tsir_ref.reducers.inputs import as_labels
from tsir_ref.types import Floats, Labels
from tsir_ref.validation import channel_names_of, check_choice


class Classifier(ClassifierMixin, SeriesEstimator):
    def predict(self, X: Any) -> Labels:
        """The label of each series."""
        labels: Labels = self._model().predict(self._queries(X))
        return labels

    def predict_proba(self, X: Any) -> Floats:
        """For each series, the probability of each of ``classes_``."""
        probabilities: Floats = self._model().predict_proba(self._queries(X))
        return probabilities

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The accuracy. Labels that are all unknown, or the classes respelled, are refused.

        A `Dataset`, or what `load` returns, brings its own y.
        """
        y = get_labels(X, y)
        check_test_labels(as_labels(y), self._model().classes_)
        return float(super().score(X, y, sample_weight))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted model to a ``.tsir`` file, which `load_model` opens."""
        self._model().save(path)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def _training_set(self, X: Any, y: Any, groups: Any) -> Dataset:
        check_choice(self.check_units, "check_units", (False, True))
        return super()._training_set(X, y, groups)

    def _queries(self, X: Any) -> Any:
        if self.model_.is_plain_query(X) and not hasattr(self, "feature_names_in_"):
            return X
        if as_dataset(X) or (type(X) is not np.ndarray and channel_names_of(X)):
            return X  # for the model to match the channels by name
        if getattr(X, "ndim", 0) < 3 and (self.model_.schema.channels > 1 or hasattr(X, "iloc")):
            self.model_.refuse_bare_recording(X)
        return self._checked(X)

    def _running(self) -> dict[str, Any]:
        """The parameters that may be changed after fitting, by the model's names for them."""
        return {"backend": self.backend, "n_jobs": self.n_jobs, "check_units": self.check_units}

    def _model(self) -> Any:
        if not hasattr(self, "model_"):
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")
        running = self._running()
        if not running.items() <= vars(self.model_).items():
            check_choice(self.check_units, "check_units", (False, True))
            self.model_: Any = replace(self.model_, **running)  # kept, since a model caches
        return self.model_


def get_labels(X: Any, y: Any) -> Any:
    """Return y, or if it is None and X is a dataset, the dataset's labels."""
    data = as_dataset(X)
    return data.labels if data and y is None else y


def check_test_labels(y: Labels, classes: Labels) -> None:
    """Refuse labels that could never be right only because of how they are written.

    Nor may every label be unknown, unless there is one: leave-one-out may hold out the only series
    of a class.
    """
    labels, known = set(y.tolist()), set(classes.tolist())
    if not (unseen := sorted(labels - known)):
        return
    absent = {canonicalize_label(str(name).casefold()): name for name in sorted(known - labels)}
    twins = [absent.get(canonicalize_label(str(label).casefold())) for label in unseen]
    if None not in twins and len(labels) > 1:
        raise ValueError(
            f"the test label {unseen[0]!r} is {twins[0]!r} in the training set. Read both sets the "
            "same way: aeon and sktime give a .ts file's labels as lower-case text"
        )
    example = f"the test labels are like {unseen[0]!r}, and the classes like {min(known)!r}"
    if isinstance(unseen[0], str) != isinstance(min(known), str):
        raise ValueError(f"{example}; text never equals a number, so encode both the same way")
    if not labels & known:
        message = f"no test label is a class of the training set: {example}"
        if len(y) > 1:
            raise ValueError(message)
        warnings.warn(message, stacklevel=3)
