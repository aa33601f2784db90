"""Refine prototypes under a fixed distance, on distorted copies of the training series."""

from collections.abc import Callable
from functools import partial

import numpy as np

from tsir_ref.collection import Collection
from tsir_ref.engine.distance import DTW
from tsir_ref.prototypes.centroids import assign
from tsir_ref.prototypes.descent import Adam, Plan, descend
from tsir_ref.prototypes.distort import distorted
from tsir_ref.prototypes.margins import SMALLEST
from tsir_ref.types import Floats, Ints

STEPS = 60

RATE = 0.35
"""The first step's size, relative to the typical gap between a series and its prototype."""

WARP = 0.3
"""How far copies are displaced, relative to the band. Bands past 10% count as 10%."""

GENTLE = 0.7
"""The warp is halved until copies lie within this many typical gaps of their originals."""

DRIFT = 0.4
"""How far the level of a copy wanders, in typical gaps."""

NEGLIGIBLE = 0.2


def learn(
    X: Collection,
    y: Ints,
    P: Collection,
    classes: Ints,
    dtw: DTW,
    rng: np.random.Generator,
    constrain: Callable[[Collection], Collection],
) -> Collection:
    """Descend `loss` from the prototypes P, applying ``constrain`` after each step."""
    # Every constant is relative to this, so the scale of the values does not matter.
    gap = typical_gap(X, P.take(assign(X, y, P, classes, dtw)), dtw)
    if classes.max() == 0 or gap**2 < SMALLEST:  # nothing to separate, or nothing left to fit
        return P
    adam, warp = Adam(P.channels * P.lengths), gentle_warp(X, gap, dtw, rng)

    def move(P: Collection, downhill: Floats, left: float) -> Collection:
        return constrain(P.holding(P.values + RATE * gap * left * adam.direction(downhill * gap)))

    distort = partial(distorted, warp=warp, drift=DRIFT * gap, rng=rng)
    plan = Plan(STEPS, batch_size(len(X)), NEGLIGIBLE, move, distort)
    return descend(X, y, P, classes, dtw, plan, rng)


def gentle_warp(X: Collection, gap: float, dtw: DTW, rng: np.random.Generator) -> float:
    """Where a class is tight, a full warp would drown the differences that matter."""
    warp, sample = WARP * min(dtw.radius / X.longest, 0.1), X.take(rng.permutation(len(X))[:64])
    for _ in range(8):
        if typical_gap(distorted(sample, warp, 0, rng), sample, dtw) > GENTLE * gap:
            warp /= 2
        else:
            break
    return warp


def typical_gap(X: Collection, Y: Collection, dtw: DTW) -> float:
    """The root mean square distance, for each value, from each X[p] to Y[p]."""
    total = dtw.pairs(X, Y).sum()
    return float(np.sqrt(total / (X.channels * X.lengths.sum())))


def batch_size(n: int) -> int:
    """A small set is repeated, each time distorted anew. A large one is sampled."""
    return max(64, min(n, 256), n // 3)
