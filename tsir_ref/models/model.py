"""What every model has: its training set's schema, prediction, and a file."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from math import isnan
from os import PathLike
from typing import Any, ClassVar, Self

import numpy as np

from tsir_ref.backends import BackendLike
from tsir_ref.collection import Collection
from tsir_ref.data.dataset import Dataset, Schema, as_dataset, describe_resampling
from tsir_ref.data.timed_frames import read_timed_frames
from tsir_ref.measures.normalize import is_normalized, normalize_if_raw
from tsir_ref.models.model_file import Stored, write_model
from tsir_ref.models.units import check_units
from tsir_ref.text import counted
from tsir_ref.types import Bools, Floats, Ints, Labels
from tsir_ref.validation import (
    FLOAT64,
    as_collection,
    channel_names_of,
    check_channels,
    is_nested,
    is_series_list,
)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Model(ABC):
    """A fitted classifier as plain data: what `load_model` returns, and an estimator's ``model_``.

    Attributes:
        classes_: The labels, sorted.
        sample_rate: The training set's, in Hz, or None if it was not known.
        schema: The training set's ``channels``, ``channel_names``, and ``shortest`` and
            ``longest`` lengths.
    """

    kind: ClassVar[str]
    schema: Schema
    came_normalized: bool
    """The training series were z-normalised already, so raw queries need it too."""
    backend: BackendLike = "auto"
    n_jobs: int | None = None
    check_units: bool = True
    """Whether to refuse a batch that is plainly in other units than the training set."""

    @property
    def classes_(self) -> Labels:
        classes: Labels = self.schema.classes
        return classes

    @property
    def sample_rate(self) -> float | None:
        return self.schema.sample_rate

    @cached_property
    def scale_dependent_channels(self) -> Bools:
        """For each channel, whether multiplying a query's values could change the answer."""
        if self.came_normalized:
            return np.zeros(self.schema.channels, bool)
        return self._find_unnormalized_channels()

    def predict(self, X: Any) -> Labels:
        """The label of each series."""
        return self.classes_[self._winners(self.queries(X))]

    def predict_proba(self, X: Any) -> Floats:
        """For each series, the probability of each of ``classes_``."""
        return self._probabilities(self.queries(X))

    def save(self, path: str | PathLike[str]) -> None:
        """Write a ``.tsir`` file, whole or not at all."""
        write_model(path, self.kind, self.schema, self._stored())

    def columns(self, X: Any) -> dict[str, Any]:
        """Each series' ``label``, with whatever else the model can say of it."""
        return ranked_columns(self.classes_, self.predict_proba(X))

    def novelty(self, X: Any) -> Floats:
        """From 0 to 1: the share of held-out training series that lie nearer than each of these.

        Only a `PrototypeClassifier`'s model has held any out.
        """
        raise ValueError("only a model from PrototypeClassifier or tsir train can judge novelty")

    def described(self) -> dict[str, str]:
        """Its settings, for people."""
        return {}

    def queries(self, X: Any, *, allow_other_units: bool = False) -> Collection:
        """Series checked, resampled to the model's rate, and prepared as the training set was.

        The units of one array alone are not checked: it may be the odd one in a loop of queries.
        """
        data = as_dataset(X) or read_timed_frames(X, self.schema)
        series = data.resample_to(self.sample_rate).series if data else self._checked(X)
        if names := data.channel_names if data else channel_names_of(X):
            order = self.schema.channel_order(names, series.channels)
            if order != list(range(series.channels)):
                series = series.map(lambda T: T[..., order, :])
        check_channels(series.channels, self.schema.channels)
        # A Collection is the package's own: a fold of a training set, or a stream's windows.
        if not isinstance(data.X if data else X, Collection):
            advice = "to classify it anyway, pass tsir_ref.data.Dataset(X).series"
            self.schema.check_lengths(series, advice, data.ids if data else None)
            if not allow_other_units and (len(series) > 1 or as_dataset(X)):
                check_units(self, series)
        return self._prepared(series.map(normalize_if_raw) if self.came_normalized else series)

    def is_plain_query(self, X: Any) -> bool:
        """Whether X is an array of one series like the training set's, but for its values."""
        if type(X) is not np.ndarray or X.dtype != FLOAT64:
            return False
        channels = self.schema.channels
        longest = self.schema.longest
        fits = X.shape == (1, channels, longest) or (channels == 1 and X.shape == (1, longest))
        return (
            fits and self.schema.shortest == longest and X.flags.aligned and not isnan(X.item(-1))
        )

    def _checked(self, X: Any) -> Collection:
        if isinstance(X, Collection):
            return X
        longest = self.schema.longest
        self.refuse_bare_recording(X)
        series = as_collection(X, channels=self.schema.channels)
        other_width = getattr(X, "ndim", 0) == 2 and X.shape[1] != longest
        if other_width and self.schema.shortest == longest != series.longest == series.shortest:
            raise ValueError(
                f"the rows of X have {series.longest} points, and the training series have "
                f"{longest}; to compare other lengths, pass list(X)"
            )
        return series

    def refuse_bare_recording(self, X: Any) -> None:
        shape = getattr(X, "shape", ())
        is_column = shape[1:] == (1,) and self.schema.shortest > 1
        is_table = len(shape) == 2 and (self.schema.channels > 1 or is_column)
        if (is_table and not is_nested(X)) or (len(shape) == 1 and not is_series_list(X)):
            raise ValueError(
                f"X has shape {shape}, which is not a batch of series like the training set's. "
                "Reshape your data: pass one recording as [X], with the shape (channels, length) "
                "or as a data frame of its channels; or read a table with load(X, like=model)"
            )

    def notes_on(self, queries: Dataset) -> list[str]:
        """What a user should know of how these queries are prepared."""
        notes = []
        if queries.sample_rate and not self.sample_rate:
            notes.append(
                f"not resampled from {queries.sample_rate:g} Hz, since the model has no sample "
                "rate; it must have been trained at that rate"
            )
        elif (
            queries.sample_rate and self.sample_rate and queries.needs_resampling(self.sample_rate)
        ):
            notes.append(describe_resampling(queries.sample_rate, self.sample_rate))
        if self.came_normalized and not is_normalized(queries.series):
            notes.append("z-normalised, to match the training set")
        return notes

    def __repr__(self) -> str:
        return f"{self._size()} in {counted(len(self.classes_), 'class', 'classes')}"

    def _winners(self, queries: Collection) -> Ints:
        winners: Ints = self._probabilities(queries).argmax(axis=1)
        return winners

    @abstractmethod
    def _size(self) -> str: ...

    @abstractmethod
    def _find_unnormalized_channels(self) -> Bools: ...

    @abstractmethod
    def _prepared(self, X: Collection) -> Collection: ...

    @abstractmethod
    def _probabilities(self, queries: Collection) -> Floats: ...

    @abstractmethod
    def _stored(self) -> Stored: ...

    @classmethod
    @abstractmethod
    def from_stored(cls, schema: Schema, stored: Stored) -> Self:
        """Check every index and value, since the C core trusts them."""


def fitted_model(model: Any) -> Any:
    """A model, or a fitted classifier's."""
    if not isinstance(model, Model) and not hasattr(model, "_model"):
        raise ValueError(f"expected a fitted classifier or what load_model returns, not {model!r}")
    return model if isinstance(model, Model) else model._model()


def ranked_columns(classes: Labels, probabilities: Floats) -> dict[str, Any]:
    """The likeliest class, its probability, and the next likeliest if there is another."""
    order = np.argsort(-probabilities, axis=1, kind="stable")
    columns = {"label": classes[order[:, 0]], "confidence": probabilities.max(axis=1)}
    return columns | ({"runner_up": classes[order[:, 1]]} if len(classes) > 1 else {})
