"""Section 2.4: Dynamic Time Warping inside a Sakoe-Chiba band."""

from collections import deque
from collections.abc import Iterator
from math import ceil, inf
from numbers import Real

import numpy as np

from tsir_ref.types import Floats, Ints
from tsir_ref.validation import check_integer


def band_radius(window: float, length: int) -> int:
    """Turn a band's width as a fraction of the series into a radius in samples, rounding up.

    Args:
        window: A fraction from 0 (no warping) to 1 (no band).
        length: The number of points in the series.

    >>> band_radius(0.1, 128), band_radius(0.07, 100), band_radius(0.29, 100)
    (13, 7, 29)
    """
    if isinstance(window, bool) or not isinstance(window, Real) or not 0 <= window <= 1:
        raise ValueError(f"window must be a fraction from 0 to 1, such as 0.1, not {window!r}")
    samples = float(str(window)) * check_integer(length, "length", 1)  # float32(0.1) means 0.1
    return ceil(round(samples, 7))  # 0.07 * 100 is 7.000000000000001


def band(i: int, n: int, m: int, radius: int) -> range:
    """The points j of C that point i of Q may meet. Unequal lengths widen the band.

    >>> band(5, n=10, m=10, radius=2)
    range(3, 8)
    """
    reach = radius + abs(n - m)
    return range(max(0, i - reach), min(m, i + reach + 1))


def d(q_i: list[float], c_j: list[float]) -> float:
    """The squared distance between two points, which have one value for each channel.

    A learned prototype's point has a weight for each channel too, after its values.
    """
    total, weights = 0.0, c_j[len(q_i) :] or [1.0] * len(q_i)
    for a, b, weight in zip(q_i, c_j, weights, strict=False):
        total += weight * (a - b) * (a - b)
    return total


def cumulative_distances(Q: Floats, C: Floats, radius: int) -> Iterator[dict[int, float]]:
    """Yield the rows of gamma(i, j) = d(i, j) + the least of its three earlier neighbours."""
    q, c = np.atleast_2d(Q).T.tolist(), np.atleast_2d(C).T.tolist()
    above = {-1: 0.0}
    for i in range(len(q)):
        row: dict[int, float] = {}
        for j in band(i, len(q), len(c), radius):
            diagonal, left, up = above.get(j - 1, inf), row.get(j - 1, inf), above.get(j, inf)
            row[j] = d(q[i], c[j]) + min(diagonal, left, up)
        yield row
        above = row


def dtw(Q: Floats, C: Floats, radius: int) -> float:
    """The cost of the cheapest warping path: the last cell of gamma.

    >>> Q, C = np.array([0.0, 1, 0, 0, 0]), np.array([0.0, 0, 0, 1, 0])
    >>> dtw(Q, C, radius=1), dtw(Q, C, radius=2)
    (2.0, 0.0)
    """
    (last_row,) = deque(cumulative_distances(Q, C, radius), maxlen=1)
    return last_row[C.shape[-1] - 1]


def warping_path(Q: Floats, C: Floats, radius: int) -> Ints:
    """The (i, j) that the cheapest path meets. Ties go to the diagonal, then left, then up.

    >>> warping_path(np.array([0.0, 1, 1]), np.array([0.0, 0, 1]), radius=1).tolist()
    [[0, 0], [0, 1], [1, 2], [2, 2]]
    """
    rows = cumulative_distances(Q, C, radius)
    gamma = {(i, j): cost for i, row in enumerate(rows) for j, cost in row.items()}
    path = [(Q.shape[-1] - 1, C.shape[-1] - 1)]
    while path[-1] != (0, 0):
        i, j = path[-1]
        before = [(i - 1, j - 1), (i, j - 1), (i - 1, j)]
        path.append(min(before, key=lambda cell: gamma.get(cell, inf)))
    return np.array(path[::-1])
