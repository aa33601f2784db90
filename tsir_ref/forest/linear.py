"""A linear read-out: ridge regression on the distances to the forest's own shapelets.

Each shapelet is also taken, at the same place, from its series' slope, roughness and sorted views.
"""

from typing import NamedTuple

import numpy as np

from tsir_ref.backends import Backend
from tsir_ref.collection import Collection, row_blocks
from tsir_ref.forest.candidates import Cuts, shapelets_of
from tsir_ref.forest.ensemble import Growth, compacted
from tsir_ref.measures.shapelet import Shapelets
from tsir_ref.measures.views import Views, spaced_lags
from tsir_ref.types import Floats

MOST_SHAPELETS = 700

VALUE_POINTS, VIEW_POINTS, QUANTILES, SHORTEST = 256, 64, 16, 4
"""The most points of each kind of view, and the fewest of a shapelet."""


class Features(NamedTuple):
    """The root of each shapelet's distance to a series' views."""

    views: Views
    shapelets: Shapelets

    def __call__(self, X: Collection, backend: Backend) -> Floats:
        everyone = np.zeros_like(self.shapelets.channels)
        out = np.empty((len(X), len(everyone)))
        for rows in row_blocks(len(X), 4 * len(everyone)):
            V = Collection.from_array(backend.views(X.take(rows), self.views))
            runs = np.arange(len(V)), everyone, everyone + len(V)
            out[rows] = backend.shapelet_distances(self.shapelets, V, *runs).reshape(-1, len(V)).T
        return np.sqrt(out, out=out)


class Linear(NamedTuple):
    features: tuple[Features, ...]
    coefficients: Floats
    """As (features, classes)."""
    intercepts: Floats

    def scores(self, X: Collection, backend: Backend) -> Floats:
        """A row at a time, so that no series' score depends on the others'."""
        scores = np.empty((len(X), len(self.intercepts)))
        for rows in row_blocks(len(X), len(self.coefficients)):
            F = np.hstack([features(X.take(rows), backend) for features in self.features])
            scores[rows] = (F[:, np.newaxis] @ self.coefficients)[:, 0] + self.intercepts
        return scores


def features_of(growth: Growth, rng: np.random.Generator, backend: Backend) -> tuple[Features, ...]:
    """For the values, the slopes and roughness, and the sorted views. Lags take turns."""
    cuts = rng.permutation(np.unique(growth.cuts[growth.cuts["length"] > 0]))[:MOST_SHAPELETS]
    sources, cuts["series"] = np.unique(cuts["series"], return_inverse=True)
    X, length = growth.X.take(sources), growth.X.mean_length
    values = Views((), min(VALUE_POINTS, length))
    views = Views(spaced_lags(length), min(VIEW_POINTS, length), length=length)

    others = np.tile(_pooled(cuts, X, views), 2)
    lags = np.arange(len(cuts)) % len(views.lags)
    others["channel"] += np.concatenate([2 * lags + 1, 2 * lags + 2])
    others["scaled"] = False
    quantiles = Views(views.lags, min(QUANTILES, length), sorted=True)
    ranks = _pooled(cuts[::2], X, quantiles, shortest=QUANTILES // 2)
    ranks["channel"] += np.arange(len(ranks)) % quantiles.per_channel
    ranks["scaled"] = False
    return tuple(
        Features(v, compacted(shapelets_of(c, Collection.from_array(backend.views(X, v)))))
        for v, c in ((values, _pooled(cuts, X, values)), (views, others), (quantiles, ranks))
    )


def _pooled(cuts: Cuts, X: Collection, views: Views, shortest: int = SHORTEST) -> Cuts:
    """The same stretches, in the first view of their channels."""
    n, points, cuts = X.lengths[cuts["series"]], views.points, cuts.copy()
    cuts["length"] = (cuts["length"] * points // n).clip(min(shortest, points), points)
    cuts["start"] = np.minimum(cuts["start"] * points // n, points - cuts["length"])
    cuts["channel"] *= views.per_channel
    return cuts
