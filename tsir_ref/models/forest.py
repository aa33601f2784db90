"""The shapelet forest's model: its trees and their shapelets."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from tsir_ref.backends import resolve_backend
from tsir_ref.collection import Collection, in_range
from tsir_ref.data.dataset import Schema
from tsir_ref.forest.ensemble import Forest, Votes, in_units, mean_probabilities, votes
from tsir_ref.forest.linear import Features, Linear
from tsir_ref.forest.tree import LEAF, Trees
from tsir_ref.measures.shapelet import Shapelets
from tsir_ref.models.model import Model
from tsir_ref.models.model_file import (
    Stored,
    checked_views,
    prefix_names,
    require,
    serialize_views,
    series_arrays,
)
from tsir_ref.prototypes.margins import probabilities
from tsir_ref.types import Bools, Floats


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class ForestModel(Model):
    """The mean of the trees' probabilities, or else the softmax of a linear read-out's scores."""

    kind = "forest"
    forest: Forest
    linear: Linear | None = None

    def votes(self, queries: Collection) -> Iterator[Votes]:
        return votes(self.forest, queries, resolve_backend(self.backend, self.n_jobs))

    def _size(self) -> str:
        return f"a forest of {len(self.forest.trees.roots):,} trees" + " (linear)" * bool(
            self.linear
        )

    def _find_unnormalized_channels(self) -> Bools:
        """Those in which some shapelet is compared raw."""
        is_raw = np.zeros(self.schema.channels, bool)
        if self.linear:
            for views, shapelets in self.linear.features:
                is_raw[shapelets.channels[~shapelets.scaled] // views.per_channel] = True
        else:
            shapelets = self.forest.shapelets
            is_raw[shapelets.channels[~shapelets.scaled & (self.forest.trees.near != LEAF)]] = True
        return is_raw

    def _prepared(self, X: Collection) -> Collection:
        return in_units(X, self.forest.spreads)

    def _probabilities(self, queries: Collection) -> Floats:
        if self.linear:  # scores run from about -1 to 1
            scores = self.linear.scores(queries, resolve_backend(self.backend, self.n_jobs))
            return probabilities(-3 * scores)
        return mean_probabilities(self.votes(queries), len(queries), len(self.classes_))

    def _stored(self) -> Stored:
        trees = self.forest.trees
        fields: dict[str, Any] = {"came_normalized": self.came_normalized, "linear": None}
        arrays: dict[str, Any] = {
            "roots": trees.roots,
            "near": trees.near,
            "thresholds": trees.thresholds,
            "leaves": trees.leaves,
            **_serialize_shapelets(self.forest.shapelets),
            "spreads": self.forest.spreads,
        }
        if self.linear:
            fields["linear"] = [serialize_views(each.views) for each in self.linear.features]
            arrays["coefficients"] = self.linear.coefficients
            arrays["intercepts"] = self.linear.intercepts
            for index, each in enumerate(self.linear.features):
                arrays |= prefix_names(f"linear{index}_", _serialize_shapelets(each.shapelets))
        return Stored(fields, arrays)

    @classmethod
    def from_stored(cls, schema: Schema, stored: Stored) -> Self:
        shapelets = _checked_shapelets(stored, schema.channels, shortest=0)
        spreads = stored.floats("spreads", schema.channels)
        trees = _checked_trees(stored, len(shapelets.channels), len(schema.classes))
        require((shapelets.values.lengths[trees.near != LEAF] > 0).all(), "shapelets")
        require(((spreads > 1e-200) & (spreads < 1e200)).all(), "spreads")
        return cls(
            schema=schema, forest=Forest(trees, shapelets, spreads),
            linear=_checked_linear(stored, schema) if stored.fields["linear"] else None,
            came_normalized=stored.fields["came_normalized"] is True,
        )  # fmt: skip


def _serialize_shapelets(shapelets: Shapelets) -> dict[str, Any]:
    return {
        **series_arrays(shapelets.values),
        "channel": shapelets.channels,
        "scaled": shapelets.scaled.astype(np.int64),
    }


def _checked_shapelets(stored: Stored, channels: int, shortest: int) -> Shapelets:
    values = stored.series(channels=1, shortest=shortest)
    sought_in = stored.ints("channel", 0, channels - 1, len(values))
    return Shapelets(values, sought_in, stored.ints("scaled", 0, 1, len(values)) == 1)


def _checked_linear(stored: Stored, schema: Schema) -> Linear:
    features = []
    for k, record in enumerate(stored.fields["linear"]):
        views = checked_views(record, schema)
        shapelets = _checked_shapelets(
            stored.under(f"linear{k}_"), schema.channels * views.per_channel, 1
        )
        require(shapelets.values.longest <= views.points, "shapelets")
        features.append(Features(views, shapelets))
    count, classes = sum(len(each.shapelets.channels) for each in features), len(schema.classes)
    weights = stored.floats("coefficients", count, classes), stored.floats("intercepts", classes)
    require(all(in_range(array.ravel()) for array in weights), "coefficients")
    return Linear(tuple(features), *weights)


def _checked_trees(stored: Stored, nodes: int, classes: int) -> Trees:
    roots = stored.ints("roots", 0, nodes - 1, -1)
    near = stored.ints("near", LEAF, nodes - 2, nodes)
    thresholds, leaves = stored.floats("thresholds", nodes), stored.ints("leaves", 0, 2**40, -1, 3)
    (leaf, label, weight), splits = leaves.T, np.flatnonzero(near != LEAF)
    require(len(roots) and (near[splits] > splits).all(), "branches")  # so that none loops
    require(np.isfinite(thresholds[splits]).all(), "thresholds")
    require(np.array_equal(np.unique(leaf), np.flatnonzero(near == LEAF)), "leaves")
    require((np.diff(leaf) >= 0).all() and (label < classes).all() and weight.all(), "leaves")
    return Trees(roots, near, thresholds, leaves)
