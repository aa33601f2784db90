"""Grow random shapelet trees, a level at a time, and send series down them."""

from typing import NamedTuple

import numpy as np

from tsir_ref.backends import Backend
from tsir_ref.collection import Collection, spans
from tsir_ref.forest.candidates import CUT, Cuts, Sampling, draw, shapelets_of
from tsir_ref.forest.chance import Keys, children
from tsir_ref.forest.frontier import Frontier
from tsir_ref.measures.entropy import integer_logs
from tsir_ref.measures.shapelet import Shapelets
from tsir_ref.measures.split import NO_SPLIT
from tsir_ref.types import Floats, Ints

LEAF = -1


class Trees(NamedTuple):
    """Flat arrays with one entry for each node, but for ``roots`` and ``leaves``."""

    roots: Ints
    near: Ints
    """The child for series within the threshold, or LEAF. The other child is the next node."""
    thresholds: Floats
    leaves: Ints
    """Rows of (leaf, class, weight) for the training series that ended there, in order of leaf."""

    def numbered_from(self, first: int) -> Trees:
        near = np.where(self.near == LEAF, LEAF, self.near + first)
        leaves = self.leaves + np.array([first, 0, 0])
        return Trees(self.roots + first, near, self.thresholds, leaves)


def grow(
    X: Collection, y: Ints, bags: Ints, how: Sampling, roots: Keys, backend: Backend
) -> tuple[Trees, Cuts, Floats]:
    """One tree for each row of ``bags``, which says how often it drew each series.

    With the trees come each node's shapelet, and its information gain times its weight, in bits.
    """
    logs = integer_logs(max(len(X), int(bags.sum(axis=1).max())))
    size = 2 * np.count_nonzero(bags)
    near, cuts = np.full(size, LEAF), np.zeros(size, CUT)
    thresholds, gains, count = np.zeros(size), np.zeros(size), len(bags)
    keys = np.resize(roots, size)

    trees, rows = bags.nonzero()
    frontier, pure = split_off_pure(Frontier(trees, rows, bags[trees, rows]), y)
    leaves = [pure]
    while frontier:
        nodes = frontier.nodes
        candidates = draw(frontier.rows, frontier.sizes, keys[nodes], X, how)
        best = best_splits(frontier, candidates, X, y, logs, backend)
        cuts[nodes], thresholds[nodes], gains[nodes], distances = best

        parents = nodes[~np.isnan(thresholds[nodes])]
        near[parents] = count + 2 * np.arange(len(parents))
        keys[count : count + 2 * len(parents)] = children(keys[parents]).ravel()
        count += 2 * len(parents)
        stuck = near[frontier.at] == LEAF  # no candidate separated anything
        below = frontier.take(~stuck).descend(near, thresholds, distances[~stuck])
        leaves.append(frontier.take(stuck))
        frontier, pure = split_off_pure(below, y)
        leaves.append(pure)

    tallies = np.concatenate([_class_weights(leaf.at, y[leaf.rows], leaf.tags) for leaf in leaves])
    used = np.arange(count)
    grown = Trees(np.arange(len(bags)), near[used], thresholds[used], _by_node(tallies))
    return grown, cuts[used], gains[used]


def split_off_pure(frontier: Frontier, y: Ints) -> tuple[Frontier, Frontier]:
    """The nodes that hold several classes, and those that hold one."""
    labels, firsts = y[frontier.rows], frontier.firsts
    pure = np.minimum.reduceat(labels, firsts) == np.maximum.reduceat(labels, firsts)
    return frontier.take(~pure.repeat(frontier.sizes)), frontier.take(pure.repeat(frontier.sizes))


def best_splits(
    frontier: Frontier,
    candidates: Cuts,
    X: Collection,
    y: Ints,
    logs: tuple[Ints, float],
    backend: Backend,
) -> tuple[Cuts, Floats, Floats, Floats]:
    """Each node's best candidate with its threshold and gain, and each entry's distance to it.

    The highest information gain wins, then the widest gap. If none splits, the threshold is NaN.
    """
    r = len(candidates) // len(frontier.firsts)
    runs = frontier.firsts.repeat(r), frontier.sizes.repeat(r)
    labels, (log, unit) = y[frontier.rows], logs
    distances = frontier.distances(shapelets_of(candidates, X), X, backend)
    costs, gaps, thresholds = backend.best_thresholds(distances, labels, frontier.tags, *runs, log)

    least = costs.reshape(-1, r).min(axis=1)
    gaps_of_least = np.where(costs == least.repeat(r), gaps, -1).reshape(-1, r)
    best = gaps_of_least.argmax(axis=1) + np.arange(0, len(candidates), r)
    splits = least < NO_SPLIT
    gains = np.where(splits, _label_bits(frontier, labels, log) - least, 0) * unit
    to_best = distances[spans((np.cumsum(runs[1]) - runs[1])[best], frontier.sizes)]
    return candidates[best], np.where(splits, thresholds[best], np.nan), gains, to_best


def find_leaves(
    trees: Trees, shapelets: Shapelets, X: Collection, roots: Ints, rows: Ints, backend: Backend
) -> Ints:
    """The leaf that each series X[rows[p]] reaches from roots[p]. ``roots`` is sorted."""
    leaves = np.empty_like(rows)
    frontier = Frontier(roots, rows, np.arange(len(rows)))
    while True:
        leaves[frontier.tags] = frontier.at
        frontier = frontier.take(trees.near[frontier.at] != LEAF)
        if not frontier:
            return leaves
        distances = frontier.distances(shapelets.take(frontier.nodes), X, backend)
        frontier = frontier.descend(trees.near, trees.thresholds, distances)


def _label_bits(frontier: Frontier, labels: Ints, log: Ints) -> Ints:
    """`label_bits` for every node at once."""
    places = np.arange(len(frontier.firsts))
    place, _, frequency = _class_weights(places.repeat(frontier.sizes), labels, frontier.tags).T
    n = np.add.reduceat(frontier.tags, frontier.firsts)
    bits = frequency * (log[n[place]] - log[frequency])
    totals: Ints = np.add.reduceat(bits, np.searchsorted(place, places))
    return totals


def _class_weights(nodes: Ints, labels: Ints, weights: Ints) -> Ints:
    """Rows of (node, class, total weight), in order of node."""
    classes = labels.max(initial=0) + 1
    keys, totals = np.unique(np.repeat(nodes * classes + labels, weights), return_counts=True)
    return np.column_stack([keys // classes, keys % classes, totals])


def _by_node(rows: Ints) -> Ints:
    ordered: Ints = rows[rows[:, 0].argsort(kind="stable")]
    return ordered
