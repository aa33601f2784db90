"""Decide by cross-validation whether a training set's outliers are learned, and learn them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tsir_ref.collection import Collection
from tsir_ref.estimators.recipes import ABSENT, Learner
from tsir_ref.prototypes.aspect import Aspect, Recipe
from tsir_ref.prototypes.exemplars import ExemplarConfig, add_exemplars
from tsir_ref.types import Bools, Floats, Ints

EXEMPLARS_PER_CLASS = 3, 9, 27
"""The counts that are tried, for each class with recurrent outliers."""

MAX_REFERENCE_INLIERS = 200
"""Inliers from which the exemplars' weight is estimated."""


@dataclass(frozen=True, eq=False)
class OutlierLearner:
    """Learns aspects from the inliers, and adds recurrent outliers to them as exemplars.

    Attributes:
        inlier_learner: Holds the inliers of ``X``, in order.
        X: Inliers and outliers, preprocessed as queries are. All indices refer to it.
        grow: Whether exemplars add to a recipe's prototypes. If not, they replace some.
    """

    inlier_learner: Learner
    X: Collection
    y: Ints
    is_outlier: Bools
    is_recurrent: Bools
    folds: list[tuple[Ints, Ints]]
    grow: bool

    @cached_property
    def test_rows(self) -> Ints:
        return np.concatenate([test for _, test in self.folds])

    def select_config(self, recipes: list[Recipe], powers: Floats) -> tuple[ExemplarConfig, Floats]:
        """Return a config, and its log distances for `test_rows` as (aspects, rows, classes).

        It has exemplars only if they add no held-out errors, and classify the recurrent outliers
        clearly better than chance does, or than the inliers' prototypes do.
        """
        configs = [ExemplarConfig(), *self._list_configs(recipes[0].prototypes)]
        logs = np.stack([self._cross_validate(recipe, configs) for recipe in recipes], axis=1)
        is_correct = np.tensordot(powers, logs, (0, 1)).argmin(axis=2) == self.y[self.test_rows]
        is_tested = self._find_tested_outliers()
        if len(configs) == 1 or not is_tested.any():
            return configs[0], logs[0]
        totals = is_correct.sum(axis=1)
        best = 1 + int(totals[1:].argmax())
        recalls = is_correct[:, is_tested].mean(axis=1)
        baseline = min(recalls[0], np.bincount(self.y).max() / len(self.y))
        margin = min(1 / np.sqrt(is_tested.sum()), (1 - baseline) / 2)  # 2 standard errors at most
        if totals[best] < totals[0] or recalls[best] < baseline + margin:
            return configs[0], logs[0]
        return configs[best], logs[best]

    def learn_aspect(self, recipe: Recipe, config: ExemplarConfig, rows: Ints) -> Aspect:
        """Learn from ``rows`` of ``X``."""
        aspect = self._learn_inliers(self._reserve_prototypes(recipe, config), rows)
        return self._add_exemplars(aspect, config, rows)

    def _find_tested_outliers(self) -> Bools:
        """Mask the recurrent outliers in `test_rows` whose fold trains on others of their class."""
        masks = [
            self.is_recurrent[test] & np.isin(self.y[test], self.y[train][self.is_recurrent[train]])
            for train, test in self.folds
        ]
        return np.concatenate(masks)

    def _list_configs(self, prototype_count: int) -> list[ExemplarConfig]:
        class_count = len(np.unique(self.y[self.is_recurrent]))
        limit = int(self.is_recurrent.sum())
        if not self.grow:
            limit = min(limit, prototype_count - len(np.unique(self.y)))
        if not 0 < class_count <= limit:
            return []
        totals = sorted({min(limit, class_count * count) for count in EXEMPLARS_PER_CLASS})
        invariances = [False, True] if class_count > 1 else [False]
        return [ExemplarConfig(total, invariant) for total in totals for invariant in invariances]

    def _cross_validate(self, recipe: Recipe, configs: list[ExemplarConfig]) -> Floats:
        """Return log distances as (configs, `test_rows`, classes)."""
        recipes = [self._reserve_prototypes(recipe, config) for config in configs]
        backend = self.inlier_learner.backend
        fold_logs = []
        for train, test in self.folds:
            aspects = {r: self._learn_inliers(r, train) for r in set(recipes)}
            V = recipe.views_of(self.X.take(test), backend)
            logs = np.full((len(recipes), len(test), self.y.max() + 1), ABSENT)
            for out, inlier_recipe, config in zip(logs, recipes, configs, strict=True):
                aspect = self._add_exemplars(aspects[inlier_recipe], config, train)
                out[:, np.unique(aspect.classes)] = aspect.log_distances(V, backend)
            fold_logs.append(logs)
        return np.concatenate(fold_logs, axis=1)

    def _reserve_prototypes(self, recipe: Recipe, config: ExemplarConfig) -> Recipe:
        if self.grow:
            return recipe
        return recipe._replace(prototypes=recipe.prototypes - config.total)

    def _learn_inliers(self, recipe: Recipe, rows: Ints) -> Aspect:
        return self.inlier_learner.learn(recipe, index_inliers(rows, self.is_outlier))

    def _add_exemplars(self, aspect: Aspect, config: ExemplarConfig, rows: Ints) -> Aspect:
        outliers = rows[self.is_recurrent[rows] & np.isin(self.y[rows], aspect.classes)]
        if not config.total or not len(outliers):
            return aspect
        inliers = rows[~self.is_outlier[rows]]
        inliers = inliers[:: 1 + len(inliers) // MAX_REFERENCE_INLIERS]
        backend = self.inlier_learner.backend
        outlier_views = aspect.recipe.views_of(self.X.take(outliers), backend)
        inlier_views = aspect.recipe.views_of(self.X.take(inliers), backend)
        return add_exemplars(aspect, config, outlier_views, self.y[outliers], inlier_views, backend)


def index_inliers(rows: Ints, is_outlier: Bools) -> Ints:
    """Return the inliers in ``rows``, as indices into the inliers alone.

    >>> index_inliers(np.array([1, 2, 3]), np.array([False, True, False, False]))
    array([1, 2])
    """
    return np.flatnonzero(~is_outlier).searchsorted(rows[~is_outlier[rows]])
