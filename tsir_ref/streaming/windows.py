"""The windows in which a stream is searched for events."""

from math import ceil, log
from typing import Any

import numpy as np

from tsir_ref.collection import Collection
from tsir_ref.types import Bools, Floats, Ints

RATIO = 1.3
"""The most by which one window's length exceeds the next shorter."""

STEPS = 5
"""A window moves along in this many steps to its length."""


def window_lengths(durations: Ints) -> list[int]:
    """Evenly spaced in ratio, less those that suit no class's (shortest, longest) durations.

    >>> window_lengths(np.array([[20, 30], [100, 100]]))
    [20, 25, 32, 100]
    """
    least, most = durations.min(), durations.max()
    ladder = np.unique(np.geomspace(least, most, 1 + ceil(log(most / least, RATIO))).round())
    return [int(length) for length in ladder if suits(length, durations).any()]


def suits(lengths: Any, durations: Ints) -> Bools:
    """For each length and class, whether a window that long may hold such an event."""
    slack, column = RATIO**0.75, np.reshape(lengths, (-1, 1))
    suited: Bools = (column * slack >= durations[:, 0]) & (column <= durations[:, 1] * slack)
    return suited


def windows_ending(first: int, last: int, lengths: list[int]) -> Ints:
    """The starts, and the ends, of those that end after ``first`` samples and by ``last``."""
    bounds = []
    for length in lengths:
        step = max(1, length // STEPS)
        earliest = max(0, (first - length) // step + 1) * step
        bounds += [(start, start + length) for start in range(earliest, last - length + 1, step)]
    return np.array(bounds, np.int64).reshape(-1, 2).T


def cut(values: Floats, starts: Ints, ends: Ints) -> Collection:
    bounds = zip(starts.tolist(), ends.tolist(), strict=True)
    return Collection.from_series(values[:, start:end] for start, end in bounds)


def overlap(start: Any, end: Any, other_start: Any, other_end: Any) -> Any:
    """Intersection over union. It is negative for stretches that lie apart."""
    shared = np.minimum(end, other_end) - np.maximum(start, other_start)
    return shared / (np.maximum(end, other_end) - np.minimum(start, other_start))
