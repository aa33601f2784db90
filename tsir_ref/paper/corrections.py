"""Section 6: CID and CRD, two distances that multiply DTW by a factor for each pair.

Both are defined on rooted DTW. Ours is squared, so the factors are too.
"""

from collections.abc import Callable

import numpy as np

from tsir_ref.backends import Backend
from tsir_ref.collection import Collection
from tsir_ref.engine.rates import CompressionRates
from tsir_ref.measures.discretize import dis_norm_each
from tsir_ref.types import Floats

type Factors = Callable[[Collection], Floats]
"""Given some series, their matrix of factors to the series that it was made for."""

BITS = 3
"""The paper's Dis_Norm, whatever a reducer's own ``bits``."""

LARGEST = 1e12
"""Stands in for the infinite factor between a flat series and any other."""


def cid(Y: Collection, length: int, backend: Backend) -> Factors:
    """Complexity-invariant distance (Batista et al., 2014): the factor is max(CE) / min(CE)."""
    CE2_y = squared_complexity(Y)

    @np.errstate(all="ignore")
    def factors(X: Collection) -> Floats:
        CE2_x = squared_complexity(X)[:, np.newaxis]
        ratio = np.maximum(CE2_x, CE2_y) / np.minimum(CE2_x, CE2_y)
        guarded: Floats = np.minimum(np.fmax(ratio, 1), LARGEST)  # two flat series give 1
        return guarded

    return factors


def squared_complexity(X: Collection) -> Floats:
    """CE^2 for each series: the sum of its squared steps.

    >>> squared_complexity(Collection.from_array(np.array([[[0.0, 1, 3]], [[2.0, 2, 2]]])))
    array([5., 0.])
    """
    return np.concatenate([np.square(np.diff(T)).reshape(len(T), -1).sum(1) for T in X.arrays()])


def crd(Y: Collection, length: int, backend: Backend) -> Factors:
    """Compression rate distance, as reconstructed from its name: the factor is CR."""
    if length < 1:
        raise ValueError("metric 'crd' needs a length to compress at, such as X.mean_length")
    rates = CompressionRates(dis_norm_each(Y, length, BITS), backend)

    def factors(X: Collection) -> Floats:
        CR = rates.from_others(dis_norm_each(X, length, BITS))
        return np.minimum(CR * CR, LARGEST)

    return factors


CORRECTIONS = frozendict(cid=cid, crd=crd)
