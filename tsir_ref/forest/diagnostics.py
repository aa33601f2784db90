"""The paper's appendices: bias and variance, then strength and correlation."""

from typing import NamedTuple

import numpy as np

from tsir_ref.forest.ensemble import Votes, mean_probabilities
from tsir_ref.types import Floats, Ints


class Decomposition(NamedTuple):
    """Appendix 1. The mean squared error of the trees is the bias plus the variance."""

    mse: float
    bias: float
    variance: float


class Strength(NamedTuple):
    """Appendix 2. The ratio and the bound are infinite unless the strength is positive."""

    strength: float
    correlation: float
    ratio: float
    bound: float


def decompose(votes: Votes, y: Ints, classes: int) -> Decomposition:
    """Equations 5 and 6, over the series that have votes."""
    trees = np.bincount(votes.rows, votes.probabilities, len(y))
    voted = trees > 0.5
    b_mean, c = mean_probabilities([votes], len(y), classes)[voted], np.eye(classes)[y[voted]]
    # |b - v|^2 = |b|^2 - 2 b.v + |v|^2, so the mean over trees needs only b_mean and this.
    b_squared = np.bincount(votes.rows, votes.probabilities**2, len(y))[voted] / trees[voted]

    mse = np.mean(b_squared - 2 * np.sum(b_mean * c, axis=1) + 1)
    bias = np.mean(np.sum((c - b_mean) ** 2, axis=1))
    variance = np.mean(b_squared - np.sum(b_mean**2, axis=1))
    return Decomposition(float(mse), float(bias), max(0.0, float(variance)))


def strength_and_correlation(votes: Votes, y: Ints, classes: int) -> Strength:
    """Equations 7 to 13, from out-of-bag votes."""
    votes = single_votes(votes)
    Q = mean_probabilities([votes], len(y), classes)  # 7
    mr, c_hat = margins(Q, y)  # 8 and 13
    s = float(np.nanmean(mr))  # 9

    seen = np.bincount(votes.trees)
    b, b_hat = (  # 11 and 12
        np.bincount(votes.trees, votes.labels == c[votes.rows])[seen > 0] / seen[seen > 0]
        for c in (y, c_hat)
    )
    sd = float(np.mean(np.sqrt(np.maximum(b + b_hat - (b - b_hat) ** 2, 0))))
    rho = float(np.nanvar(mr)) / sd**2 if sd > 0 else 0.0  # 10
    if s <= 0:
        return Strength(s, rho, np.inf, np.inf)
    return Strength(s, rho, rho / s**2, rho * (1 - s**2) / s**2)


def margins(Q: Floats, y: Ints) -> tuple[Floats, Ints]:
    """Each series' margin over its strongest rival class, and that class.

    >>> margins(np.array([[0.5, 0.125, 0.375]]), y=np.array([0]))
    (array([0.125]), array([2]))
    """
    everyone = np.arange(len(y))
    others = np.column_stack([Q, np.zeros(len(y))])  # a lone class's rival has no votes
    others[everyone, y] = -1
    c_hat = others.argmax(axis=1)
    return Q[everyone, y] - others[everyone, c_hat], c_hat


def single_votes(votes: Votes) -> Votes:
    """Give each tree's whole vote on a series to its likeliest class, the first on a tie."""
    order = np.lexsort([votes.labels, -votes.probabilities, votes.rows, votes.trees])
    trees = votes.trees[order]
    rows = votes.rows[order]
    labels = votes.labels[order]
    first = np.concatenate([[True], (np.diff(trees) != 0) | (np.diff(rows) != 0)])
    return Votes(trees[first], rows[first], labels[first], np.ones(first.sum()))
