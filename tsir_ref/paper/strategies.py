"""Section 4.3.1: two ways to combine a pair of series into one."""

import numpy as np

from tsir_ref.measures.compression_rate import SIMILAR_UP_TO
from tsir_ref.measures.resample import resample
from tsir_ref.types import Floats, Ints

STRATEGIES = "keep_one", "hybrid"

Scores = dict[int, tuple[int, float]]


def average(Q: Floats, C: Floats) -> Floats:
    """Strategy 1: b = (q + c) / 2. Series of unequal length meet at their mean length."""
    length = (Q.shape[-1] + C.shape[-1] + 1) // 2
    return (resample(Q, length) + resample(C, length)) / 2


def keep_one(i: int, j: int, scores: Scores) -> tuple[int, int]:
    """Strategy 2: the series to keep, which has the higher scores, and the one to remove."""
    return (i, j) if scores[i] >= scores[j] else (j, i)


def scores_of(series: list[int], CR: Floats) -> Scores:
    """Each series has a row of CR: its rates to its whole class."""
    both = zip(score_1st(CR).tolist(), score_2nd(CR).tolist(), strict=True)
    return dict(zip(series, both, strict=True))


def score_1st(CR: Floats) -> Ints:
    """Equation 6: how many others of its class each row's series is similar to."""
    similar: Ints = np.count_nonzero(CR <= SIMILAR_UP_TO, axis=1)
    return similar - 1  # a series is similar to itself


def score_2nd(CR: Floats) -> Floats:
    """Equation 7: minus the sum of its rates to the rest of its class."""
    total: Floats = np.sort(CR, axis=1).sum(axis=1)  # sorted: the same rates give the same sum
    return -total
