"""Section 2.5.2: the entropy of a discrete series."""

from functools import lru_cache
from math import ceil, log2

import numpy as np
from numpy.typing import ArrayLike

from tsir_ref.measures.discretize import as_discrete
from tsir_ref.types import Ints


def plain_entropy(T: Ints) -> float:
    """H(T) for one channel, as the paper writes it. `entropy` equals it but for rounding."""
    P = np.unique(T, return_counts=True)[1] / len(T)
    return float(-sum(P * np.log2(P)))


def entropy(s: ArrayLike) -> float:
    """H(T), the bits that one point of a discrete series needs, summed over channels.

    With P = frequency / n, the paper's -sum(P log P) is sum(frequency (log n - log frequency)) / n.

    >>> round(entropy([2, 1, 2, 1, 1, 2, 2, 3]), 4)
    1.4056
    """
    T = as_discrete(s)
    n: int = T.shape[-1]
    frequency = np.concatenate([np.unique(channel, return_counts=True)[1] for channel in T])
    log, unit = integer_logs(n, channels=len(T))
    return int(np.sum(frequency * (log[n] - log[frequency]))) * unit / n


@lru_cache(maxsize=16)
def integer_logs(n: int, channels: int = 1) -> tuple[Ints, float]:
    """A table and a unit such that ``table[x] * unit`` is log2(x), for x up to n.

    Integers add to the same total in any order, and log(ab) is exactly log(a) + log(b) here. So
    entropies that are equal on paper are equal to the last bit, and rounding never breaks a tie.

    >>> log, unit = integer_logs(6)
    >>> float(log[4] * unit), bool(log[6] == log[2] + log[3])
    (2.0, True)
    """
    unit = 2.0 ** (ceil(log2(channels * n * log2(n) + 1)) - 62)  # the finest that cannot overflow
    table = np.zeros(n + 1, dtype=np.int64)
    for prime in range(2, n + 1):
        if table[prime] == 0:  # no smaller prime divides it
            power = prime
            while power <= n:
                table[power::power] += round(log2(prime) / unit)
                power *= prime
    return table, unit
