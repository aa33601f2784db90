"""Section 3.1: Naive Rank Reduction (Xi et al., 2006)."""

from collections.abc import Iterator

import numpy as np

from tsir_ref.collection import Collection
from tsir_ref.engine.distance import DTW
from tsir_ref.groups import first_copies
from tsir_ref.paper.neighbors import nearest_other
from tsir_ref.paper.steps import Removal, remove_worst_first
from tsir_ref.types import Floats, Ints


def naive_rank(X: Collection, y: Ints, dtw: DTW, rng: np.random.Generator) -> Iterator[Removal]:
    """Rank once, then remove from the lowest rank up. Copies of an earlier series go first."""
    ranks, priorities = np.full(len(X), -np.inf), np.zeros(len(X))
    distinct = np.unique(first_copies(X))
    ranks[distinct] = 0
    if len(distinct) > 1:
        neighbor, distance = nearest_other(X.take(distinct), dtw)
        ranks[distinct] = rank(neighbor, y[distinct])
        priorities[distinct] = priority(neighbor, distance)
    return remove_worst_first([ranks, priorities], y, rng)


def rank(neighbor: Ints, y: Ints) -> Floats:
    """Equation 1: of the series whose neighbour is x, +1 for each of its class and -2 for others.

    >>> rank(neighbor=np.array([1, 0, 1]), y=np.array([0, 0, 1]))
    array([ 1., -1.,  0.])
    """
    return _total_by(neighbor, np.where(y[neighbor] == y, 1.0, -2.0))


@np.errstate(divide="ignore", over="ignore")  # distinct series can still warp to distance 0
def priority(neighbor: Ints, squared_distance: Floats) -> Floats:
    """Equation 2: the sum of 1 / d^2 over the series whose neighbour is x."""
    return _total_by(neighbor, 1 / squared_distance)


def _total_by(neighbor: Ints, terms: Floats) -> Floats:
    return np.bincount(neighbor, terms, minlength=len(neighbor)).astype(np.float64)
