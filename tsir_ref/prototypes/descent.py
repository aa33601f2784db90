"""The learning loop: soft GLVQ along warping paths, under a fixed distance or a learned one.

It extends asymmetric GLVQ (Jain and Schultz, 2018) with soft votes.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tsir_ref.collection import Collection
from tsir_ref.engine.distance import DTW
from tsir_ref.progress import watched
from tsir_ref.prototypes.margins import loss_gradient, shortlists
from tsir_ref.types import Bools, Floats, Ints

REFRESHES = 6
"""How many times the shortlists are drawn up."""


class Plan(NamedTuple):
    steps: int
    batch: int
    negligible: float
    """A pair whose weight is below this share of the usual greatest is not worth a path."""
    move: Callable[[Collection, Floats, float], Collection]
    """From the prototypes, their `descent` and the share of the steps left, to the next ones."""
    distort: Callable[[Collection], Collection] = lambda X: X

    @property
    def refresh_every(self) -> int:
        return -(-self.steps // REFRESHES)


def descend(
    X: Collection,
    y: Ints,
    P: Collection,
    classes: Ints,
    dtw: DTW,
    plan: Plan,
    rng: np.random.Generator,
) -> Collection:
    """Lower the `loss` of the prototypes P, a batch of series at a time."""
    for step in watched(range(plan.steps), plan.steps, "learning"):
        if step % plan.refresh_every == 0:
            near, _ = shortlists(X, y, P, classes, dtw)
        rows = np.resize(rng.permutation(len(X)), plan.batch)
        own = classes[near[rows]] == y[rows, np.newaxis]
        downhill = descent(plan.distort(X.take(rows)), near[rows], own, P, dtw, plan.negligible)
        P = plan.move(P, downhill, 1 - step / plan.steps)
    return P


def descent(
    X: Collection, near: Ints, own: Bools, P: Collection, dtw: DTW, negligible: float
) -> Floats:
    """Minus the gradient of the summed loss by P's values, with paths and factors held fixed."""
    i, j = np.repeat(np.arange(len(X)), near.shape[1]), near.ravel()
    factors = dtw.factors(X, P, i, j)
    order, D = j.argsort(kind="stable"), np.empty(len(j))
    D[order] = dtw.pairs(X.take(i[order]), P.take(j[order]))
    D *= factors
    D += 1e-12 * D.sum() / len(D) + 1e-280
    by_log = loss_gradient(D.reshape(near.shape), own)
    sizes = np.abs(by_log)
    pairs = order[sizes.ravel()[order] > negligible * sizes.max(axis=1).sum() / len(X)]
    weights = (2 * by_log.ravel() * factors / D)[pairs]
    pull, _ = dtw.backend.path_sums(X.take(i[pairs]), P, j[pairs], weights, dtw.radius)
    return pull


class Adam:
    """Adam with one scale for each prototype, so that its points keep their proportions."""

    def __init__(self, sizes: Ints) -> None:
        self.starts, self.sizes = np.cumsum(sizes) - sizes, sizes
        self.mean, self.square, self.steps = np.zeros(sizes.sum()), np.zeros(len(sizes)), 0

    def direction(self, g: Floats) -> Floats:
        self.steps += 1
        self.mean *= 0.9
        self.mean += 0.1 * g
        self.square = 0.99 * self.square + 0.01 * np.add.reduceat(g * g, self.starts) / self.sizes
        # Without the mean, a barely pulled prototype would wander.
        shared = self.square + self.square.sum() / (2 * len(self.square))
        scale = np.sqrt(shared / (1 - 0.99**self.steps)) + 1e-12
        direction: Floats = self.mean * (1 / (1 - 0.9**self.steps) / scale).repeat(self.sizes)
        return direction
