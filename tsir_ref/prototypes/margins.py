"""How safely prototypes classify a series, as a loss that is smooth in their distances."""

import numpy as np

from tsir_ref.collection import Collection, row_blocks
from tsir_ref.engine.distance import DTW
from tsir_ref.types import Bools, Floats, Ints

SHORTLIST = 6
"""Prototypes that each series keeps in view. The rest are too far to matter."""

SHARPNESS = 8
"""A prototype's vote falls off as this power of its distance."""

SMALLEST = 1e-250
"""Distances below this count as none, since dividing by a fraction of them could overflow."""


def shortlists(
    X: Collection, y: Ints, P: Collection, classes: Ints, dtw: DTW
) -> tuple[Ints, Floats]:
    """Each series' nearest prototypes and their distances. Two of its own class and two of
    others are among them, where there are that many."""
    size = min(SHORTLIST, len(P))
    near, distances = np.empty((len(X), size), np.int64), np.empty((len(X), size))
    for rows in row_blocks(len(X), len(P)):
        D = dtw.matrix(X.take(rows), P)
        own, priority = y[rows, np.newaxis] == classes, D.copy()
        for side in (own, ~own) * 2:
            left = side & (priority >= 0)
            has_one = left.any(axis=1)
            priority[has_one, np.where(left, D, np.inf).argmin(axis=1)[has_one]] = -1
        near[rows] = priority.argsort(axis=1, kind="stable")[:, :size]
        distances[rows] = np.take_along_axis(D, near[rows], axis=1)
    return near, distances


def votes(D: Floats) -> Floats:
    """Each prototype's share of a series' vote, from positive distances along the last axis."""
    weights = (D.min(axis=-1, keepdims=True) / D) ** SHARPNESS
    shares: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return shares


def loss(D: Floats, own: Bools) -> Floats:
    """One less the root of the share of each series' vote that goes to its own class.

    Without the root, and with one prototype on each side, this is GLVQ's sigmoid of how d+
    compares with d-. The root keeps a badly misplaced series pulling for longer.

    >>> loss(np.array([[1.0, 1.0], [1.0, 2.0]]), own=np.array([True, False])).round(3)
    array([0.293, 0.002])
    """
    right, wrong = _right_and_wrong(votes(D), own)
    losses: Floats = (wrong / (1 + np.sqrt(right)))[..., 0]  # 1 - root would round small ones away
    return losses


def loss_gradient(D: Floats, own: Bools) -> Floats:
    """The derivative of each series' `loss` by the logarithm of each of its distances."""
    share = votes(D)
    right, wrong = _right_and_wrong(share, own)
    gradient: Floats = (
        SHARPNESS * share * np.where(own, wrong, -right) / np.sqrt(4 * right + 1e-300)
    )
    return gradient


def _right_and_wrong(share: Floats, own: Bools) -> tuple[Floats, Floats]:
    return (share * own).sum(axis=-1, keepdims=True), (share * ~own).sum(axis=-1, keepdims=True)


def probabilities(logs: Floats) -> Floats:
    """`votes`, from the logarithms of distances that have been raised to their power."""
    weights = np.exp(logs.min(axis=-1, keepdims=True) - logs)
    shares: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return shares
