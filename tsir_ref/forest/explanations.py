"""What a forest looks at: its most useful shapelets, and where they were cut from."""

from typing import Any, NamedTuple

import numpy as np

from tsir_ref.forest.candidates import Cuts
from tsir_ref.forest.ensemble import Forest, Growth
from tsir_ref.forest.tree import LEAF, Trees
from tsir_ref.types import Floats, Labels


class Shapelet(NamedTuple):
    """``values`` is training series ``series``, in ``channel``, from ``start`` on."""

    values: Floats
    series: int
    channel: int
    start: int
    scaled: bool
    """Whether it is compared with z-normalised windows."""
    gain: float
    """The information that its split gained, in bits for each training series."""
    threshold: float
    """A series that is this near to it, or nearer, takes the near branch."""
    labels: list[Any]
    """The classes that it points to, which go that way more often than the rest at its node."""


def top_shapelets(forest: Forest, growth: Growth, classes: Labels, count: int) -> list[Shapelet]:
    """The shapelets whose splits gained most, at most one from each training series."""
    order = np.argsort(-growth.gains, kind="stable")
    order = order[growth.cuts["length"][order] > 0]
    _, first_of_series = np.unique(growth.cuts["series"][order], return_index=True)
    found = []
    for node in order[np.sort(first_of_series)[:count]].tolist():
        series, channel, start, length, scaled = growth.cuts[node].item()
        unit, child = forest.spreads[channel], forest.trees.near[node]
        near, far = (_weights_below(forest.trees, child + side, len(classes)) for side in (0, 1))
        found.append(Shapelet(
            growth.X[series][channel, start : start + length] * unit,
            series, channel, start, scaled,
            gain=float(growth.gains[node]) / len(growth.X),
            threshold=float(forest.trees.thresholds[node] * (1 if scaled else unit)),
            labels=classes[near * far.sum() > far * near.sum()].tolist(),
        ))  # fmt: skip
    return found


def _weights_below(trees: Trees, node: int, classes: int) -> Floats:
    """Of each class, in the leaves under a node."""
    nodes = [node]
    for near in (trees.near[each] for each in nodes):
        nodes += [near, near + 1] if near != LEAF else []
    _, labels, weights = trees.leaves[np.isin(trees.leaves[:, 0], nodes)].T
    return np.bincount(labels, weights, classes).astype(np.float64)


def importances(growth: Growth) -> Floats:
    """(channels, length), adding up to 1: each split's gain, spread over its shapelet's points."""
    cuts, gains = _splits(growth)
    changes = np.zeros((growth.X.channels, growth.X.longest + 1))
    np.add.at(changes, (cuts["channel"], cuts["start"]), gains / cuts["length"])
    np.add.at(changes, (cuts["channel"], cuts["start"] + cuts["length"]), -gains / cuts["length"])
    spread: Floats = np.maximum(changes.cumsum(axis=1)[:, :-1], 0) / (gains.sum() or 1)
    return spread


def _splits(growth: Growth) -> tuple[Cuts, Floats]:
    splits = growth.cuts["length"] > 0
    return growth.cuts[splits], growth.gains[splits]
