"""The random shapelet tree, by recursion. `tree.grow` grows the same trees, many at once."""

from typing import NamedTuple

import numpy as np

from tsir_ref.collection import Collection
from tsir_ref.forest.candidates import Cuts, Sampling, draw
from tsir_ref.forest.chance import Keys, children
from tsir_ref.measures.entropy import integer_logs
from tsir_ref.measures.shapelet import shapelet_distance
from tsir_ref.measures.split import NO_SPLIT, best_threshold
from tsir_ref.types import Floats, Ints


class Node(NamedTuple):
    shapelet: Cuts
    threshold: float
    near: Node | Ints
    far: Node | Ints


def grow_tree(X: Collection, y: Ints, bag: Ints, how: Sampling, key: Keys) -> Node | Ints:
    """``bag`` says how often each series is at this node. A leaf is its count of each class."""
    rows, leaf = np.flatnonzero(bag), np.bincount(y.repeat(bag))
    if np.count_nonzero(leaf) == 1:
        return leaf

    candidates = draw(rows, np.array([len(rows)]), key, X, how)
    D = np.array([[distance(shapelet, X, i) for i in rows.tolist()] for shapelet in candidates])
    splits = [best_threshold(d, y[rows], bag[rows], integer_logs(bag.sum())[0]) for d in D]
    best = min(range(len(splits)), key=lambda k: (splits[k].cost, -splits[k].gap))
    if splits[best].cost == NO_SPLIT:
        return leaf

    is_near = np.isin(np.arange(len(X)), rows[D[best] <= splits[best].threshold])
    near_key, far_key = children(key).T
    near = grow_tree(X, y, bag * is_near, how, near_key)
    far = grow_tree(X, y, bag * ~is_near, how, far_key)
    return Node(candidates[best], splits[best].threshold, near, far)


def distance(shapelet: Cuts, X: Collection, i: int) -> float:
    """Of the shapelet and series i, the shorter slides along the other."""
    series, channel, start, length, scaled = shapelet.item()
    pair: list[Floats] = [X[series][channel, start : start + length], X[i][channel]]
    shorter, longer = sorted(pair, key=len)
    return shapelet_distance(shorter, longer, bool(scaled))
