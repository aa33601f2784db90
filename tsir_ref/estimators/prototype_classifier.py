"""The classifier that learns its prototypes and its distance together."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from tsir_ref.backends import BackendLike, resolve_backend
from tsir_ref.data.dataset import Dataset
from tsir_ref.engine.distance import own_dtw
from tsir_ref.estimators.base import Classifier
from tsir_ref.estimators.inputs import all_or_nothing
from tsir_ref.estimators.recipes import MOST_RAW_VIEWS, first_recipes
from tsir_ref.estimators.training import Training, TrainingResult
from tsir_ref.models.prototypes import PrototypeModel
from tsir_ref.paper.steps import budget
from tsir_ref.reducers.folds import find_scorable_series
from tsir_ref.reducers.inputs import as_rng
from tsir_ref.streaming.training_windows import Examples
from tsir_ref.types import Floats, Labels
from tsir_ref.validation import check_integer, is_auto

MOST_CHANNELS = 2000
"""Whitening takes time in proportion to their cube."""

STREAM_EXTRA, STREAM_VIEWS = 5, 120
"""A stream gets more prototypes, for its background, and fewer views, for its many windows."""


class PrototypeClassifier(Classifier):
    """1-NN among a few learned prototypes, under DTW with learned weights. It needs no settings.

    Args:
        keep: How many prototypes, as a count or a fraction, and at least one for each class.
            ``"auto"`` begins with one for each class, and adds more while that clearly helps.
        backend: ``"auto"``, ``"c"`` or ``"python"``.
        n_jobs: Threads, as in scikit-learn. Results do not depend on it.
        random_state: Seeds the folds and the learning.
        check_units: Whether to refuse a batch that is plainly in other units than the training set.

    Attributes:
        classes_: The labels, sorted.
        model_: The fitted `Model`.
        held_out_: A `HeldOut` with the cross-validated error, without any class that is a single
            recording; or None if that leaves nothing. If no series could be held out at all, the
            probabilities are not calibrated, and there is no novelty.
        outliers_: The rows that were not learned, for an extreme value that does not predict their
            class, such as a logger's -9999. They still count in ``held_out_``.
        event_score_: After `fit_stream`, an `EventScore` on the last fifth of each kind of event
            or of the groups, by a model that did not learn from it; or None if too few.

    >>> from tsir_ref import make_cbf
    >>> PrototypeClassifier().fit(*make_cbf(10)).model_
    3 prototypes in 3 classes
    """

    model_: PrototypeModel
    classes_: Labels

    def __init__(
        self,
        keep: float | str = "auto",
        *,
        backend: BackendLike = "auto",
        n_jobs: int | None = None,
        random_state: int | None = 0,
        check_units: bool = True,
    ) -> None:
        self.keep = keep
        self.backend = backend
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.check_units = check_units

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Choose the settings by cross-validation, learn, and calibrate.

        Series with the same entry in ``groups`` are held out together.
        """
        with all_or_nothing(self):
            train = self._training_set(X, y, groups)
            _, result = self._fit(train)
            self.held_out_ = result.held_out and result.held_out.select(find_scorable_series(train))
        return self

    def fit_stream(
        self,
        stream: Any,
        labels: Any = None,
        background: Any = "idle",
        groups: Any = None,
        *,
        sample_rate: float | None = None,
    ) -> Self:
        """Learn a stream's events, their durations and its background, for `spot` and `Spotter`.

        Args:
            stream: A (channels, length) array, or a data frame of the channels. Gaps are filled.
                A frame may have times, as for `spot`; uneven steps are then evened out.
            labels: One for each sample. An event is a run of one label.
            background: The label of the samples that are no event. It becomes a class too.
            groups: For each sample, such as its person. Each is held out whole.
            sample_rate: The model's rate in Hz. A stream with times is resampled to it, and by
                default gives the model its own; any other stream is taken to have it.
        """
        with all_or_nothing(self):
            examples = Examples.of(stream, labels, background, groups, sample_rate)
            train = self._training_set(examples.dataset(as_rng(self.random_state)), None, None)
            training, result = self._fit(train, STREAM_EXTRA, STREAM_VIEWS)
            place = int(np.searchsorted(self.classes_, examples.background))
            self.model_ = replace(self.model_, background=place, durations=examples.durations)
            blind = training.without(result._replace(model=self.model_), group=0)
            self.event_score_ = blind and examples.score(blind)
        return self

    def novelty(self, X: Any) -> Floats:
        """From 0 to 1: the share of held-out inliers that lie nearer than each of these."""
        novelty: Floats = self._model().novelty(self._queries(X))
        return novelty

    def _fit(
        self, train: Dataset, extra: int = 0, views: int = MOST_RAW_VIEWS
    ) -> tuple[Training, TrainingResult]:
        backend, rng = resolve_backend(self.backend, self.n_jobs), as_rng(self.random_state)
        if own_dtw(self.backend):
            raise ValueError("PrototypeClassifier learns its distance, so it cannot take yours")
        check_integer(train.series.channels, "the number of channels", 1, MOST_CHANNELS)
        grow, y = is_auto(self.keep), np.searchsorted(train.schema.classes, train.labels)
        count = budget(1, y) + extra if grow else budget(self.keep, y)
        training = Training.of(train, count, grow, backend, rng)
        result = training.fit(first_recipes(training.learner.X, count, views))
        self.model_ = replace(result.model, **self._running())
        self.classes_ = result.model.classes_
        self.held_out_ = result.held_out
        self.outliers_ = result.dropped_rows
        return training, result
