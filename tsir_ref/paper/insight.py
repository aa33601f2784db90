"""Section 3.2: INSIGHT (Buza et al., 2011), which keeps the series that are good hubs."""

from collections.abc import Callable, Iterator

import numpy as np

from tsir_ref.collection import Collection
from tsir_ref.engine.distance import DTW
from tsir_ref.groups import first_copies
from tsir_ref.paper.neighbors import nearest_other
from tsir_ref.paper.steps import Removal, remove_worst_first
from tsir_ref.types import Floats, Ints

SCORES: frozendict[str, Callable[[Floats, Floats], Floats]] = frozendict(
    good=lambda f_G, f_B: f_G,
    relative=lambda f_G, f_B: f_G / (f_G + f_B + 1),
    xi=lambda f_G, f_B: f_G - 2 * f_B,
)


def insight(
    X: Collection, y: Ints, dtw: DTW, rng: np.random.Generator, score: str = "good"
) -> Iterator[Removal]:
    """Score once, then remove from the lowest score up. Copies of an earlier series go first."""
    distinct = np.unique(first_copies(X))
    scores = np.full(len(X), -np.inf)
    scores[distinct] = 0
    if len(distinct) > 1:
        neighbor, _ = nearest_other(X.take(distinct), dtw)
        scores[distinct] = SCORES[score](*occurrences(neighbor, y[distinct]))
    yield from remove_worst_first([scores], y, rng)


def occurrences(neighbor: Ints, y: Ints) -> tuple[Floats, Floats]:
    """f_G and f_B: how often each series is the neighbour of its own class, and of another.

    >>> occurrences(neighbor=np.array([1, 0, 1]), y=np.array([0, 0, 1]))
    (array([1., 1., 0.]), array([0., 1., 0.]))
    """
    good = y[neighbor] == y
    f_G = np.bincount(neighbor[good], minlength=len(y))
    f_B = np.bincount(neighbor[~good], minlength=len(y))
    return f_G.astype(np.float64), f_B.astype(np.float64)
