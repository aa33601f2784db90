"""The k-nearest-neighbour model: prepare the series, then search. It is written only here."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from tsir_ref.backends import BackendLike
from tsir_ref.collection import Collection
from tsir_ref.data.dataset import Dataset, Schema
from tsir_ref.engine.distance import DTW
from tsir_ref.groups import first_copies
from tsir_ref.models.model import Model
from tsir_ref.models.model_file import Stored, require, series_arrays
from tsir_ref.models.settings import Settings
from tsir_ref.types import Bools, Floats, Ints, Labels
from tsir_ref.validation import check_integer


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class NeighborsModel(Model):
    """Exact k-NN under DTW. A tied vote goes to the class with the nearer neighbour."""

    kind = "neighbors"
    settings: Settings
    series: Collection
    """Prepared for comparing."""
    y: Ints
    """Each one's place in ``classes_``."""
    ids: Labels | None = None
    k: int = 1

    @classmethod
    def fit(
        cls,
        train: Dataset,
        settings: Settings,
        backend: BackendLike = "auto",
        n_jobs: int | None = None,
        k: int = 1,
    ) -> Self:
        """The model of a whole training set. It may share the set's memory."""
        X, y = train.series, np.searchsorted(train.schema.classes, train.labels)
        settings = settings.checked().fitted(X, y, train.groups, backend, n_jobs)
        return cls(
            schema=train.schema, settings=settings, series=settings.prepared(X), y=y,
            came_normalized=settings.came_normalized, ids=train.ids, k=k,
            backend=backend, n_jobs=n_jobs,
        )  # fmt: skip

    def holding(self, reduced: Dataset, window: float | None = None) -> Self:
        """This model with other series, and with any window that their reducer chose."""
        X, labels = reduced.series, reduced.labels.tolist()
        numbers = {label: number for number, label in enumerate(self.classes_.tolist())}
        if X.channels != self.schema.channels or len(labels) != len(X):
            raise ValueError(
                f"the reducer returned {len(X)} series of {X.channels} channels and {len(labels)} "
                f"labels; expected {self.schema.channels} channels, and a label for each series"
            )
        if unknown := [label for label in labels if label not in numbers]:
            raise ValueError(
                f"the reducer returned the label {unknown[0]!r}, which y does not have"
            )
        settings, y = self.settings, np.array([numbers[label] for label in labels])
        if window not in (None, settings.window):
            settings = settings.with_window(window, self.schema.longest)
        return replace(self, settings=settings, series=settings.prepared(X), y=y, ids=reduced.ids)

    @property
    def dtw(self) -> DTW:
        return self.settings.distance(self.backend, self.n_jobs)

    def predict(self, X: Any) -> Labels:
        """One short query takes less time than its checks, so one that needs none skips them."""
        as_is = self.is_plain_query(X) and not (self.came_normalized or self.settings.normalize)
        if len(queries := X if as_is else self.queries(X)) == 1:
            search, size, y = self._shortcut
            values = X.ravel() if as_is else queries[0].ravel()
            if search and len(values) == size and (nearest := search(values)) >= 0:
                return self.classes_[y[nearest : nearest + 1]]
        return self.classes_[self._winners(self.queries(X) if as_is else queries)]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_shortcut"}

    def outvoted_classes(self) -> Labels:
        """Those that lose even when all their series are nearest, and the rest vote apart."""
        sizes = np.bincount(self.y, minlength=len(self.classes_))
        lose = [size > 0 and np.minimum(sizes, size).sum() < self.k for size in sizes]
        return self.classes_[lose]

    def columns(self, X: Any) -> dict[str, Any]:
        neighbors, distances = self.dtw.k_nearest(self.queries(X), self.series, self.k)
        return {
            "label": self.classes_[self._elected(neighbors)],
            "nearest": neighbors[:, 0] if self.ids is None else self.ids[neighbors[:, 0]],
            "distance": distances[:, 0],
        }

    def described(self) -> dict[str, str]:
        return self.settings.described()

    def _size(self) -> str:
        return f"{self.k}-NN among {len(self.y):,} series"

    def _find_unnormalized_channels(self) -> Bools:
        return np.full(self.schema.channels, not self.settings.normalize)

    def _prepared(self, X: Collection) -> Collection:
        return self.settings.prepared(X)

    def _winners(self, queries: Collection) -> Ints:
        return self._elected(self.dtw.neighbors(queries, self.series, self.k))

    @cached_property
    def _shortcut(self) -> tuple[Callable[[Floats], int] | None, int, Ints]:
        """The backend's search for one query, how many values it takes, and its series' classes."""
        if self.k > 1 or not (dtw := self.dtw).is_plain:
            return None, 0, self.y
        rows = np.unique(first_copies(self.series))  # a copy would only tie
        X = self.series.take(rows)
        return dtw.backend.shortcut(X, dtw.radius), X.channels * X.longest, self.y[rows]

    def _probabilities(self, queries: Collection) -> Floats:
        return self._votes(self.dtw.neighbors(queries, self.series, self.k)) / self.k

    def _votes(self, neighbors: Ints) -> Floats:
        votes = np.zeros((len(neighbors), len(self.classes_)))
        np.add.at(votes, (np.arange(len(neighbors))[:, np.newaxis], self.y[neighbors]), 1)
        return votes

    def _elected(self, neighbors: Ints) -> Ints:
        """The class of the nearest neighbour among those whose class has the most votes."""
        if self.k == 1:
            return self.y[neighbors[:, 0]]
        support = np.take_along_axis(self._votes(neighbors), self.y[neighbors], axis=1)
        winners: Ints = self.y[neighbors[np.arange(len(neighbors)), support.argmax(axis=1)]]
        return winners

    def _stored(self) -> Stored:
        if self.dtw.own:
            raise ValueError(
                "a model with your own DTW cannot be saved, since a file holds no code"
            )
        check_integer(self.k, "n_neighbors", 1, len(self.y))
        ids = None if self.ids is None else self.ids.tolist()
        fields = {"settings": self.settings.record(), "k": self.k, "ids": ids}
        return Stored(fields, series_arrays(self.series.copy()) | {"y": self.y})

    @classmethod
    def from_stored(cls, schema: Schema, stored: Stored) -> Self:
        series, fields = stored.series(schema.channels, shortest=1), stored.fields
        settings, ids = Settings.from_record(fields["settings"]), fields["ids"]
        require(ids is None or list(map(type, ids)) == [str] * len(series), "ids")
        return cls(
            schema=schema, settings=settings, series=series, ids=ids and np.array(ids),
            came_normalized=settings.came_normalized,
            y=stored.ints("y", 0, len(schema.classes) - 1, len(series)),
            k=check_integer(fields["k"], "k", 1, len(series)),
        )  # fmt: skip
