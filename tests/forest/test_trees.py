"""How trees grow, on any backend and any number of threads."""

import signal
import subprocess
import sys
import time
from math import log2

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests import samples
from tsir_ref import ShapeletForest
from tsir_ref.backends import c, resolve_backend
from tsir_ref.forest import ensemble
from tsir_ref.forest.candidates import Sampling, draw, shapelets_of
from tsir_ref.forest.chance import derived
from tsir_ref.forest.recursive import Node, grow_tree
from tsir_ref.forest.tree import LEAF, find_leaves, grow
from tsir_ref.validation import as_collection

KEY = np.array([1], np.uint64)


def constant(levels):
    return as_collection([[level] * 4 for level in levels])


@samples.every_backend
def test_a_tree_worked_out_on_paper(backend):
    # Raw distances between these are half the difference in level. The root can part 0, 0, 2
    # from 10, -14 (2 bits left) by shapelet 0 or 2. The first has the wider gap, 6 - 1/3.
    X, y, backend = (
        constant([0, 2, 10, -14, 99]),
        np.array([0, 0, 1, 2, 0]),
        resolve_backend(backend),
    )
    bags, how = np.array([[2, 1, 1, 1, 0]]), Sampling(30, 1, 1, scaled=0)
    tree, cuts, gains = grow(X, y, bags, how, KEY, backend)
    assert tree.near.tolist() == [1, LEAF, 3, LEAF, LEAF]
    assert cuts[0].tolist() == (0, 0, 0, 4, False)
    assert tree.thresholds[[0, 2]].tolist() == [3, 6]
    assert_allclose(gains, [3 * log2(5 / 3) + 2 * log2(5) - 2, 0, 2, 0, 0])
    own = y[cuts[2]["series"]]  # 10 and -14 do equally well
    assert tree.leaves.tolist() == [[1, 0, 3], [3, own, 1], [4, 3 - own, 1]]

    queries = constant([-6, 6, 6.5, 10, -14]), np.zeros(5, np.int64), np.arange(5)
    expected = [1, 1, 3, 3, 4] if own == 1 else [1, 1, 4, 4, 3]
    assert find_leaves(tree, shapelets_of(cuts, X), *queries, backend).tolist() == expected


@samples.every_backend
def test_identical_series_make_one_leaf(backend):
    X, y, bags = as_collection([[1, 2, 3]] * 4), np.array([0, 0, 1, 1]), np.ones((1, 4), np.int64)
    tree, cuts, _ = grow(X, y, bags, Sampling(5, 0, 1, 0.5), KEY, resolve_backend(backend))
    assert tree.near.tolist() == [LEAF]
    forest = ensemble.Forest(tree, shapelets_of(cuts, X), np.ones(1))
    votes = ensemble.votes(forest, X, resolve_backend(backend))
    assert ensemble.mean_probabilities(votes, 4, 2).tolist() == [[0.5, 0.5]] * 4


@pytest.mark.parametrize("log_lengths", [False, True])
def test_candidates_cover_what_the_settings_allow(log_lengths):
    X, node = as_collection(np.zeros((4, 2, 20))), (np.array([1, 3]), np.array([2]), KEY)
    cuts = draw(*node, X, Sampling(3000, 0.2, 0.5, 0.75, log_lengths))
    places = {(start, length) for length in range(4, 11) for start in range(21 - length)}
    assert set(cuts[["start", "length"]].tolist()) == places
    assert set(cuts[["series", "channel"]].tolist()) == {(1, 0), (1, 1), (3, 0), (3, 1)}
    assert np.median(cuts["length"]) == (6 if log_lengths else 7)
    assert cuts["scaled"].mean() == pytest.approx(0.75, abs=0.03)


def assert_same_trees(found, expected):
    one, other = ((*f.model_.forest.trees, *f.growth_[1:]) for f in (found, expected))
    for a, b in zip(one, other, strict=True):
        assert_array_equal(a, b)


@samples.needs_c
@pytest.mark.parametrize("batches", [1, 2])
def test_threads_and_instruction_sets_grow_the_same_forest(batches, monkeypatch):
    pools, run_blocks = set(), c.run_blocks

    def recording(task, blocks, threads, cancel):
        pools.add((task.__qualname__.split(".")[1], threads))
        return run_blocks(task, blocks, threads, cancel)

    monkeypatch.setattr(c, "run_blocks", recording)
    monkeypatch.setattr(c, "WORTH_THREADS", 0)  # so that every level is shared out
    monkeypatch.setattr(ensemble, "DISTANCES_AT_ONCE", 40 * 30 * 40 // batches)
    rng = np.random.default_rng(0)
    X, y = samples.unequal_multivariate(rng, 40, 40), samples.labels(rng, 40)
    expected = ShapeletForest(40).fit(X, y)
    assert np.count_nonzero(np.diff(expected.model_.forest.trees.roots) > 1) == batches - 1
    for backend, n_jobs in zip(samples.C_BACKENDS, [2, 3, 7], strict=False):
        found = ShapeletForest(40, backend=backend, n_jobs=n_jobs).fit(X, y)
        assert {("shapelet_distances", n_jobs), ("best_thresholds", n_jobs)} <= pools
        assert_same_trees(found, expected)
        assert_array_equal(found.predict_proba(X), expected.predict_proba(X))


@samples.every_kind
def test_leaves_hold_the_series_that_prediction_sends_there(make):
    rng, backend = np.random.default_rng(0), resolve_backend("auto")
    X, y = as_collection(make(rng, 12, 10)), samples.labels(rng, 12)
    bags = rng.multinomial(12, [1 / 12] * 12, 4)
    trees, cuts, _ = grow(
        X, y, bags, Sampling(4, 0, 1, 0.5), np.arange(4, dtype=np.uint64), backend
    )
    roots, rows = bags.nonzero()
    weights = np.zeros((len(trees.near), 3), int)
    leaves = find_leaves(trees, shapelets_of(cuts, X), X, roots, rows, backend)
    np.add.at(weights, (leaves, y[rows]), bags[roots, rows])
    assert_array_equal(trees.leaves, np.column_stack([*weights.nonzero(), weights[weights > 0]]))


def test_keys_are_splitmix64s_outputs():
    assert derived(KEY * 0, 2).tolist() == [[0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]]


def nested(trees, cuts, node):
    if trees.near[node] == LEAF:
        return {label: weight for leaf, label, weight in trees.leaves.tolist() if leaf == node}
    below = (nested(trees, cuts, trees.near[node] + side) for side in (0, 1))
    return cuts[node].tolist(), pytest.approx(trees.thresholds[node]), *below


def plain(tree):
    if not isinstance(tree, Node):
        return {label: weight for label, weight in enumerate(tree.tolist()) if weight}
    return tree.shapelet.tolist(), tree.threshold, plain(tree.near), plain(tree.far)


@samples.each("make", samples.walks, samples.duplicates, samples.unequal_multivariate)
@samples.every_backend
def test_recursion_grows_the_same_trees(make, backend):
    rng, how = np.random.default_rng(0), Sampling(4, 0.25, 1, 0.5, log_lengths=True)
    X, y = as_collection(make(rng, 16, 16)), samples.labels(rng, 16)
    bags, roots = ensemble.bootstrap(7, range(5), np.arange(16))
    trees, cuts, _ = grow(X, y, bags, how, roots, resolve_backend(backend))
    for k, bag in enumerate(bags):
        assert nested(trees, cuts, k) == plain(grow_tree(X, y, bag, how, roots[k : k + 1]))


def test_a_tree_depends_on_neither_the_forests_size_nor_its_batches(monkeypatch):
    rng = np.random.default_rng(0)
    X, y = samples.walks(rng, 16, 16), samples.labels(rng, 16)
    large = ShapeletForest(9, 4).fit(X, y)
    monkeypatch.setattr(ensemble, "DISTANCES_AT_ONCE", 2 * 16 * 4)
    small = ShapeletForest(5, 4).fit(X, y)
    for k in range(5):
        both = ((f.model_.forest.trees, f.growth_.cuts) for f in (small, large))
        one, other = (nested(trees, cuts, trees.roots[k]) for trees, cuts in both)
        assert repr(one) == repr(other)


PROGRAM = """
import signal
import numpy as np
from tsir_ref import ShapeletForest

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
X, y = np.random.default_rng(0).random((4, 200_000)), [0, 0, 1, 1]
for n_jobs in 1, 2:
    try:
        print("ready", flush=True)
        ShapeletForest(20, min_length=0.5, n_jobs=n_jobs).fit(X, y)
    except KeyboardInterrupt:
        print("interrupted, then", ShapeletForest(20).fit(X[:, :9], y).score(X[:, :9], y))
"""


@samples.needs_c
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_a_fit_and_leaves_the_package_usable():
    command = [sys.executable, "-u", "-c", PROGRAM]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        try:
            for _ in range(2):
                assert child.stdout.readline() == "ready\n"
                time.sleep(0.3)  # to be inside the kernel
                child.send_signal(signal.SIGINT)
                start = time.monotonic()
                assert child.stdout.readline() == "interrupted, then 1.0\n"
                assert time.monotonic() - start < 5
        finally:
            child.kill()
