"""Mix the views so that no unit, channel or shared wobble outweighs the rest."""

from typing import NamedTuple

import numpy as np

from tsir_ref.collection import Collection
from tsir_ref.groups import members_by_class
from tsir_ref.types import Floats, Ints

FARTHEST = 1e6
"""In typical gaps. No sum of squares of such values can overflow."""

SHRINKAGE = 0.1
"""How far the views' correlations are drawn toward none, since few series estimate them badly."""


class Whitening(NamedTuple):
    """Each view is centred and scaled, and then they are mixed by whole numbers of one byte."""

    centres: Floats
    scales: Floats
    mixing: Ints

    def __call__(self, V: Floats) -> Collection:
        mixed = (self.mixing * self.scales) @ (V - self.centres[:, np.newaxis])
        return Collection.from_array(mixed.clip(-FARTHEST, FARTHEST))


def whitening(V: Floats, y: Ints, most: int) -> Whitening:
    """Turn (series, views, points) into at most ``most`` new views.

    In the new views, the gaps from series to their class's mean are uncorrelated and of size 1.
    If some must go, those stay in which the classes' means differ most, as in Fisher's
    discriminant.
    """
    centres = V.mean(axis=(0, 2))
    means = np.array([V[members].mean(axis=0) for members in members_by_class(y)])
    within, spread = _covariance(V - means[y]), V.std(axis=(0, 2))
    varies = spread > 1e-12 * np.abs(centres)  # by more than rounding
    floor = 1e-3 + 1 / (1 + len(y) - len(means)) ** 2  # a class of one shows no gaps at all
    units = np.where(varies, np.sqrt(within.diagonal()) + floor * spread, np.inf)

    correlations = within / units / units[:, np.newaxis]
    sizes, axes = np.linalg.eigh((1 - SHRINKAGE) * correlations + SHRINKAGE * np.eye(len(units)))
    mixing = (axes / np.sqrt(sizes)) @ axes.T
    if len(mixing) > most:
        _, axes = np.linalg.eigh(_covariance(mixing / units @ (means - means.mean(axis=0))))
        mixing = axes.T[: -most - 1 : -1] @ mixing
    gap = np.sqrt(np.mean((mixing @ correlations) * mixing) * len(units))
    step = np.abs(mixing).max() / 127
    return Whitening(centres, step / max(gap, 0.1) / units, (mixing / step).round().astype(int))


def _covariance(V: Floats) -> Floats:
    """Of views whose mean is 0, over every point of every series."""
    rows = V.swapaxes(0, 1).reshape(V.shape[1], -1)
    return rows @ rows.T / rows.shape[1]
