"""Add outliers to a learned aspect as extra prototypes, and leave the rest of it unchanged."""

from dataclasses import replace
from math import ceil
from typing import NamedTuple

import numpy as np

from tsir_ref.backends import Backend
from tsir_ref.prototypes.aspect import NEAREST, WEIGHT_STEP, Aspect, apportioned
from tsir_ref.prototypes.weighted import WeightedDTW, with_weights
from tsir_ref.types import Floats, Ints

MAX_CANDIDATES = 200
"""Outliers of one class among which its exemplars are selected."""

VARIANCE_FLOOR = 0.01
"""Added to each variance, as a fraction of their mean."""

MAX_LEVEL = 32767
"""Prototypes are stored in at most two bytes."""


class ExemplarConfig(NamedTuple):
    """How outliers become prototypes. The default adds none."""

    total: int = 0
    """Exemplars in each aspect, with at least one for each class that has outliers."""
    position_invariant: bool = False
    """Whether to discount a spike's position, for spikes that several classes have. The classes
    then share their shape exemplars, and the distribution has inverse-variance weights."""


def add_exemplars(
    aspect: Aspect,
    config: ExemplarConfig,
    outlier_views: Floats,
    outlier_y: Ints,
    inlier_views: Floats,
    backend: Backend,
) -> Aspect:
    """Return ``aspect`` with up to ``config.total`` of the outliers as further prototypes."""
    dtw = WeightedDTW(aspect.recipe.radius, backend)
    labels, sizes = np.unique(outlier_y, return_counts=True)
    if config.position_invariant and not aspect.recipe.views.sorted:
        shared = _select_exemplars(aspect, outlier_views, config.total // len(labels), dtw)
        exemplars = [shared] * len(labels)
    else:
        exemplars = [
            _select_exemplars(aspect, outlier_views[outlier_y == label], count, dtw)
            for label, count in zip(labels, apportioned(config.total, sizes), strict=True)
        ]
    counts = [len(class_exemplars) for class_exemplars in exemplars]
    levels = np.concatenate(exemplars)
    weights = np.ones(levels.shape)
    if config.position_invariant and aspect.recipe.views.sorted:
        weights *= _compute_inverse_variances(aspect.whiten(outlier_views).to_array(), outlier_y)
    weights *= _compute_weight_scale(aspect, levels, weights, inlier_views, dtw)
    roots = (np.sqrt(weights) / WEIGHT_STEP).round().clip(1, 255).astype(np.int64)
    classes = np.concatenate([aspect.classes, labels.repeat(counts)])
    order = classes.argsort(kind="stable")
    return replace(
        aspect,
        recipe=aspect.recipe._replace(prototypes=len(classes)),
        classes=classes[order],
        levels=np.concatenate([aspect.levels, levels])[order],
        roots=np.concatenate([aspect.roots, roots])[order],
    )


def _select_exemplars(aspect: Aspect, views: Floats, count: int, dtw: WeightedDTW) -> Ints:
    """Return up to ``count`` representative series from ``views``, whitened and quantized."""
    X = aspect.whiten(views[:: ceil(len(views) / MAX_CANDIDATES)])
    candidates = _quantize(X.to_array(), aspect.step)
    values = candidates * aspect.step
    distances = dtw.matrix(X, with_weights(values, np.ones_like(values)))
    return candidates[_select_medoids(distances, min(count, len(X)))]


def _quantize(values: Floats, step: float) -> Ints:
    """Round to multiples of ``step``. A series beyond `MAX_LEVEL` is scaled down to fit."""
    magnitudes = np.abs(values).max(axis=(1, 2), keepdims=True)
    levels: Ints = (values / np.maximum(step, magnitudes / MAX_LEVEL)).round().astype(np.int64)
    return levels


def _select_medoids(distances: Floats, count: int) -> list[int]:
    """Greedily select ``count`` columns that minimize the rows' log distances to the nearest.

    The logarithm keeps the largest outliers from deciding the selection alone.
    """
    # A row's distance to itself would reward every column, however unlike the other rows it is.
    costs = np.log(distances + NEAREST)
    np.fill_diagonal(costs, costs.max())
    np.fill_diagonal(costs, costs.min(axis=1))
    nearest = np.full((len(costs), 1), np.inf)
    selected: list[int] = []
    for _ in range(count):
        totals = np.minimum(costs, nearest).sum(axis=0)
        totals[selected] = np.inf
        selected.append(int(totals.argmin()))
        nearest = np.minimum(nearest, costs[:, selected[-1:]])
    return selected


def _compute_inverse_variances(values: Floats, y: Ints) -> Floats:
    """Return the inverse within-class variance of each view and point, scaled to a mean of 1."""
    residuals = [values[y == label] - values[y == label].mean(axis=0) for label in np.unique(y)]
    variances = np.concatenate(residuals).var(axis=0)
    inverses = 1 / (variances + VARIANCE_FLOOR * variances.mean() + NEAREST)
    weights: Floats = inverses / inverses.mean()
    return weights


def _compute_weight_scale(
    aspect: Aspect, levels: Ints, weights: Floats, inlier_views: Floats, dtw: WeightedDTW
) -> float:
    """Return the factor, at most 1, by which all exemplars' ``weights`` are multiplied.

    Outliers vary in proportion to their size, so a query may be far from every exemplar. The
    factor moves the decision boundary halfway to the nearest inlier, on a logarithmic scale.
    """
    X = aspect.whiten(inlier_views)
    to_prototype = dtw.matrix(X, aspect.prototypes).min(axis=1)
    to_exemplar = dtw.matrix(X, with_weights(levels * aspect.step, weights)).min(axis=1)
    ratios = (to_prototype + NEAREST) / (to_exemplar + NEAREST)
    return min(1.0, float(np.sqrt(ratios.max())))
