"""Bootstrap many trees, and average what their leaves say."""

from collections.abc import Iterable, Iterator
from math import ceil
from typing import NamedTuple, Self

import numpy as np

from tsir_ref.backends import Backend
from tsir_ref.collection import MAX_MAGNITUDE, Collection, in_range, row_blocks, spans
from tsir_ref.forest.candidates import Cuts, Sampling, shapelets_of
from tsir_ref.forest.chance import Keys, children, derived, uniform
from tsir_ref.forest.tree import LEAF, Trees, find_leaves, grow
from tsir_ref.measures.shapelet import Shapelets
from tsir_ref.progress import watched
from tsir_ref.types import Bools, Floats, Ints

DISTANCES_AT_ONCE = 2**22
"""Trees grow together in batches, whose size keeps one level's distances to about this many."""


class Forest(NamedTuple):
    """All that it takes to vote."""

    trees: Trees
    shapelets: Shapelets
    """One for each node. A leaf's is empty."""
    spreads: Floats
    """The unit of each channel."""


class Growth(NamedTuple):
    """How a forest came from its training set, for explanations and out-of-bag estimates."""

    X: Collection
    """The training series, in the forest's units."""
    cuts: Cuts
    gains: Floats
    out_of_bag: Bools
    """For each tree, the training series that it never saw."""


class Votes(NamedTuple):
    """Tree ``trees[v]`` gives series ``rows[v]`` the class ``labels[v]`` with this probability."""

    trees: Ints
    rows: Ints
    labels: Ints
    probabilities: Floats

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def bootstrap(seed: int, trees: range, groups: Ints) -> tuple[Ints, Keys]:
    """Each tree's bag, which is n draws from the n groups with replacement, and its root's key."""
    n = int(groups.max()) + 1
    keys = derived(np.array([seed], np.uint64), len(trees), trees.start)[0]
    for_bags, for_roots = children(keys).T
    drawn = (uniform(for_bags, n) * n).astype(int)
    counts = np.array([np.bincount(row, minlength=n) for row in drawn])
    return counts[:, groups], for_roots


def grow_forest(
    X: Collection, y: Ints, groups: Ints, n_trees: int, how: Sampling, seed: int, backend: Backend
) -> tuple[Forest, Growth]:
    """A tree depends only on the seed and on its own number."""
    spreads = channel_spreads(X)
    X, batches, nodes = in_units(X, spreads), [], 0
    most = max(1, DISTANCES_AT_ONCE // (len(X) * how.n_shapelets))
    firsts = range(0, n_trees, most)
    for first in watched(firsts, len(firsts), "growing"):
        bags, roots = bootstrap(seed, range(n_trees)[first : first + most], groups)
        trees, cuts, gains = grow(X, y, bags, how, roots, backend)
        cuts[trees.near == LEAF] = 0
        batches.append((*trees.numbered_from(nodes), cuts, gains, bags == 0))
        nodes += len(cuts)
    *arrays, cuts, gains, out_of_bag = map(np.concatenate, zip(*batches, strict=True))
    forest = Forest(Trees(*arrays), compacted(shapelets_of(cuts, X)), spreads)
    return forest, Growth(X, cuts, gains, out_of_bag)


def cross_validate_votes(
    X: Collection,
    y: Ints,
    groups: Ints,
    folds: list[tuple[Ints, Ints]],
    n_trees: int,
    sampling: Sampling,
    seed: int,
    backend: Backend,
) -> Iterator[Votes]:
    """Grow about ``n_trees`` trees over the folds, and yield their votes on the test series."""
    tree_count = ceil(n_trees / len(folds))
    for index, (train, test) in enumerate(folds):
        classes, train_y = np.unique(y[train], return_inverse=True)
        train_groups = np.unique(groups[train], return_inverse=True)[1]
        forest, _ = grow_forest(
            X.take(train), train_y, train_groups, tree_count, sampling, seed + index, backend
        )
        for part in votes(forest, in_units(X.take(test), forest.spreads), backend):
            trees = part.trees + index * tree_count
            yield Votes(trees, test[part.rows], classes[part.labels], part.probabilities)


def compacted(shapelets: Shapelets) -> Shapelets:
    """Drop the training values that no shapelet covers. Those that overlap still share theirs."""
    S = shapelets.values
    size = len(S.values) + 1
    ends = S.starts + S.lengths
    depth = np.bincount(S.starts, minlength=size) - np.bincount(ends, minlength=size)
    covered = np.flatnonzero(depth.cumsum())
    values = Collection(S.values[covered], np.searchsorted(covered, S.starts), S.lengths, 1)
    return shapelets._replace(values=values)


def channel_spreads(X: Collection) -> Floats:
    """About each channel's deviation. A power of two, so that dividing by it rounds nothing."""
    channels = np.hstack([T.swapaxes(0, 1).reshape(X.channels, -1) for T in X.arrays()])
    spreads: Floats = np.ldexp(1.0, np.frexp(channels.std(axis=1))[1])
    return spreads


def in_units(X: Collection, spreads: Floats) -> Collection:
    """So that raw distances, in any channel, have gaps that compare with normalised ones."""

    def scaled(T: Floats) -> Floats:
        if not in_range(T := T / spreads[:, np.newaxis]):
            raise ValueError(
                f"X has values over {MAX_MAGNITUDE:g} times the spread of the training series; "
                "are they in the same units?"
            )
        return T

    return X.map(scaled)


def votes(
    forest: Forest, X: Collection, backend: Backend, asked: Bools | None = None
) -> Iterator[Votes]:
    """Each tree's vote on every series, or on those ``asked`` of it. X is in the forest's units."""
    trees, blocks = forest.trees, row_blocks(len(forest.trees.roots), len(X))
    asked = np.broadcast_to(True, (len(trees.roots), len(X))) if asked is None else asked
    for block in watched(blocks, len(blocks), "voting"):
        numbers, rows = asked[block].nonzero()
        numbers += block.start
        leaves = find_leaves(trees, forest.shapelets, X, trees.roots[numbers], rows, backend)
        yield _read_leaves(trees, leaves, numbers, rows)


def mean_probabilities(all_votes: Iterable[Votes], n: int, classes: int) -> Floats:
    """The mean over trees, as an (n, classes) array. A series that no tree voted on gets NaN."""
    totals = np.zeros(n * classes)
    for v in all_votes:
        np.add.at(totals, v.rows * classes + v.labels, v.probabilities)
    with np.errstate(invalid="ignore"):
        mean: Floats = totals.reshape(n, -1) / totals.reshape(n, -1).sum(axis=1, keepdims=True)
    return mean


def _read_leaves(trees: Trees, leaves: Ints, tree_numbers: Ints, rows: Ints) -> Votes:
    """Most leaves are pure and give one vote. A mixed one shares it among its classes."""
    leaf, label, weight = trees.leaves.T
    sizes, totals = np.bincount(leaf), np.bincount(leaf, weight)
    entries = spans((np.cumsum(sizes) - sizes)[leaves], sizes[leaves])
    spread = sizes[leaves]
    share = weight[entries] / totals[leaf[entries]]
    return Votes(tree_numbers.repeat(spread), rows.repeat(spread), label[entries], share)
