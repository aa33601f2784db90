"""Train a prototype model: sample, choose on held-out series, learn, and calibrate."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from tsir_ref.backends import Backend
from tsir_ref.data.dataset import Dataset
from tsir_ref.estimators.calibration import calibrated
from tsir_ref.estimators.held_out import HeldOut
from tsir_ref.estimators.outlier_learner import OutlierLearner, index_inliers
from tsir_ref.estimators.recipes import Learner, choose
from tsir_ref.groups import split_leave_one_out, split_single_recordings
from tsir_ref.measures.normalize import is_normalized, normalize_if_raw
from tsir_ref.models.prototypes import PrototypeModel, usual_durations
from tsir_ref.prototypes.aspect import Aspect, Recipe
from tsir_ref.prototypes.exemplars import ExemplarConfig
from tsir_ref.prototypes.margins import probabilities
from tsir_ref.prototypes.sampling import find_outliers, sample
from tsir_ref.reducers.folds import make_folds
from tsir_ref.types import Bools, Floats, Ints

SAMPLE = 12_000
"""A few prototypes learn no more from more series than this."""

NOVELTY_STEPS = 200
"""Held-out series whose remoteness the model keeps, evenly spaced in rank."""


class TrainingResult(NamedTuple):
    model: PrototypeModel
    held_out: HeldOut | None
    dropped_rows: Ints
    """The outliers that the model did not learn from, as indices into the training set."""
    recipes: list[Recipe]
    exemplar_config: ExemplarConfig


@dataclass(frozen=True, eq=False)
class Training:
    """The rows of a training set that a model learns from.

    Recipes, whitening, calibration and the novelty scale depend on the inliers alone.
    """

    whole: Dataset
    rows: Ints
    y: Ints
    is_outlier: Bools
    is_recurrent: Bools
    grow: bool
    backend: Backend
    seed: int

    @classmethod
    def of(
        cls, whole: Dataset, count: int, grow: bool, backend: Backend, rng: np.random.Generator
    ) -> Self:
        y = np.searchsorted(whole.schema.classes, whole.labels)
        rows = sample(y, max(SAMPLE, count), rng)
        is_outlier, is_recurrent = find_outliers(whole.series.take(rows), y[rows])
        seed = int(rng.integers(2**32))
        return cls(whole, rows, y[rows], is_outlier, is_recurrent, grow, backend, seed)

    @cached_property
    def part(self) -> Dataset:
        return self.whole.take(self.rows)

    @cached_property
    def folds_by_group(self) -> list[tuple[Ints, Ints]]:
        """If there are none, series are held out singly."""
        return [] if self.part.groups is None else self._folds(self.part)

    @cached_property
    def folds(self) -> list[tuple[Ints, Ints]]:
        return self.folds_by_group or self._folds(replace(self.part, groups=None))

    @cached_property
    def learner(self) -> Learner:
        """Learns from the inliers."""
        inliers = np.flatnonzero(~self.is_outlier)
        folds = [
            (index_inliers(train, self.is_outlier), index_inliers(test, self.is_outlier))
            for train, test in self.folds
            if not self.is_outlier[test].all()
        ]
        X = self.part.series.take(inliers)
        return Learner(X, self.y[inliers], folds, self.backend, self.seed)

    @cached_property
    def outlier_learner(self) -> OutlierLearner:
        X = self.part.series
        if self.is_outlier.any() and is_normalized(self.learner.X):
            X = X.map(normalize_if_raw)
        return OutlierLearner(
            self.learner, X, self.y, self.is_outlier, self.is_recurrent, self.folds, self.grow
        )

    def fit(self, recipes: list[Recipe]) -> TrainingResult:
        recipes, test_inliers, inlier_logs = choose(self.learner, recipes, self.grow)
        powers = calibrated(inlier_logs, self.learner.y[test_inliers])[0]
        config = ExemplarConfig()
        logs = inlier_logs
        if self.is_outlier.any() and self.folds:
            config, logs = self.outlier_learner.select_config(recipes, powers)
        is_dropped = self.is_outlier & ~self.is_recurrent if config.total else self.is_outlier
        model = self._learn_model(recipes, config, np.flatnonzero(~is_dropped), powers)
        held_out = self._score_folds(model.combined(logs)) if self.folds else None
        if len(test_inliers):
            model = self._calibrate_model(model, inlier_logs)
        return TrainingResult(model, held_out, self.rows[is_dropped], recipes, config)

    def without(self, result: TrainingResult, group: int) -> PrototypeModel | None:
        """The model as it is learned without one group, if every class is left."""
        rows = np.flatnonzero((np.asarray(self.whole.groups) != group)[self.rows])
        classes = np.unique(self.y[rows][~self.is_outlier[rows]])
        if len(rows) == len(self.rows) or len(classes) < len(result.model.classes_):
            return None
        aspects = self._learn_aspects(result.recipes, result.exemplar_config, rows)
        return replace(result.model, aspects=aspects)

    def _learn_aspects(
        self, recipes: list[Recipe], config: ExemplarConfig, rows: Ints
    ) -> tuple[Aspect, ...]:
        return tuple(self.outlier_learner.learn_aspect(r, config, rows) for r in recipes)

    def _learn_model(
        self, recipes: list[Recipe], config: ExemplarConfig, rows: Ints, powers: Floats
    ) -> PrototypeModel:
        X = self.outlier_learner.X.take(rows)
        aspects = self._learn_aspects(recipes, config, rows)
        return PrototypeModel(
            schema=self.whole.schema,
            came_normalized=is_normalized(self.learner.X),
            aspects=aspects,
            powers=powers,
            novelty_scale=np.empty(0),
            averages=aspects[0].averages(X, self.y[rows], self.backend),
            durations=usual_durations(X.lengths, self.y[rows]),
        )

    def _calibrate_model(self, model: PrototypeModel, inlier_logs: Floats) -> PrototypeModel:
        """Set the final powers and the novelty scale from the held-out inliers' log distances."""
        count = inlier_logs.shape[1]
        ranks = np.linspace(0, count - 1, min(count, NOVELTY_STEPS)).round().astype(int)
        # The final model has a quarter more series than a fold's, which tells if classes are small.
        powers = model.powers * (1 + min(0.5, 2 * len(model.classes_) / len(self.learner.y)))
        scale = np.sort(model.remoteness(inlier_logs))[ranks]
        return replace(model, powers=powers, novelty_scale=scale)

    def _score_folds(self, combined_logs: Floats) -> HeldOut:
        test_rows = self.outlier_learner.test_rows
        sizes = np.unique(self.whole.labels, return_counts=True)[1]
        groups = self.part.groups if self.folds_by_group else None
        return HeldOut(
            rows=self.rows[test_rows],
            y=self.y[test_rows],
            probabilities=probabilities(combined_logs),
            groups=split_leave_one_out(self.part.series, self.y, groups)[0][test_rows],
            weights=(sizes / np.bincount(self.y))[self.y[test_rows]],
            by_group=groups is not None,
        )

    def _folds(self, part: Dataset) -> list[tuple[Ints, Ints]]:
        """Spread each class's recurrent outliers over the folds, unless fewer series are tested."""
        folds = self._make_stratified_folds(part, self.y)
        if not self.is_recurrent.any():
            return folds
        spread_folds = self._make_stratified_folds(part, 2 * self.y + self.is_recurrent)
        return max(spread_folds, folds, key=lambda split: sum(len(test) for _, test in split))

    def _make_stratified_folds(self, part: Dataset, strata: Ints) -> list[tuple[Ints, Ints]]:
        """A series whose whole class is held out could only be got wrong, and is not tested."""
        folds = []
        part = replace(part, y=strata, groups=split_single_recordings(self.y, part.groups))
        for train, test in make_folds(part, self.seed, every_class=False):
            trained_classes = self.y[train][~self.is_outlier[train]]
            testable = test[np.isin(self.y[test], trained_classes)]
            if len(testable):
                folds.append((train, testable))
        return folds
