"""Learn the distance with the prototypes: a weight for each prototype, view and point."""

import numpy as np

from tsir_ref.collection import Collection
from tsir_ref.engine.distance import DTW
from tsir_ref.prototypes.descent import Adam, Plan, descend
from tsir_ref.types import Floats, Ints

STEPS = 120
RATE, WEIGHT_RATE = 0.15, 0.06
"""The first step's size, in typical gaps and in the logarithm of a weight."""

SMOOTHING = 0.04
"""Weights change together over about this share of the length."""

NEGLIGIBLE = 0.03
"""With many classes, a higher limit drops the many small pushes, and learning goes astray."""


class WeightedDTW(DTW):
    """DTW to prototypes that have, after their channels, as many of weights."""

    def matrix(self, X: Collection, Y: Collection) -> Floats:
        j, i = np.divmod(np.arange(len(X) * len(Y)), len(X))  # runs of one prototype are quickest
        return self.pairs(X.take(i), Y.take(j)).reshape(len(Y), len(X)).T


def with_weights(values: Floats, weights: Floats) -> Collection:
    return Collection.from_array(np.concatenate([values, weights], axis=1))


def learn_weighted(
    X: Collection, y: Ints, start: Floats, classes: Ints, dtw: WeightedDTW, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Prototypes and their weights, which begin equal and keep a mean of 1 in each prototype."""
    values, logs, weights = start.copy(), np.zeros_like(start), np.ones_like(start)
    adam, weight_adam = (Adam(np.full(len(start), start[0].size)) for _ in range(2))
    times = np.arange(start.shape[2]) / start.shape[2]
    smoothing = np.exp(-0.5 * ((times[:, np.newaxis] - times) / SMOOTHING) ** 2)

    def move(P: Collection, sums: Floats, left: float) -> Collection:
        pull, squares = sums.reshape(len(start), 2, *start.shape[1:]).swapaxes(0, 1) * weights
        # Weight goes to where a prototype's own class lies close and the others far.
        gains = weights * _means(squares) - squares
        gains = (gains + gains.sum(axis=0)) @ smoothing  # and what serves one class may serve all
        values[:] += RATE * left * adam.direction(pull.ravel()).reshape(start.shape)
        logs[:] += WEIGHT_RATE * left * weight_adam.direction(gains.ravel()).reshape(start.shape)
        np.exp(logs, out=weights)
        weights[:] /= _means(weights)
        return with_weights(values, weights)

    plan = Plan(STEPS, min(max(32, len(X) // 5), 512), NEGLIGIBLE, move)
    descend(X, y, with_weights(values, weights), classes, dtw, plan, rng)
    return values, weights


def _means(each: Floats) -> Floats:
    means: Floats = each.sum(axis=(1, 2), keepdims=True) / each[0].size
    return means
