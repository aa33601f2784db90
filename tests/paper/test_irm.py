"""Sections 4.3 and 4.4: IR_M against an oracle that rescans everything after each merge."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests import naive, samples
from tsir_ref import IRM, collection
from tsir_ref.engine import pairs
from tsir_ref.paper import irm
from tsir_ref.paper.heap import AllPairs
from tsir_ref.validation import as_collection

both_strategies = pytest.mark.parametrize("strategy", ["keep_one", "hybrid"])


def assert_as_oracle(X, y, backends=("auto",), **settings):
    reducer = IRM(**settings)
    radius = naive.band_radius(reducer.window, max(map(naive.length, X)))
    method = reducer.strategy, reducer.edit, reducer.bits
    expected = naive.irm(X, y, radius, reducer.keep, *method)
    at_osp = expected if reducer.keep is None else naive.irm(X, y, radius, None, *method)
    for backend in backends:
        X_small, y_small = reducer.set_params(backend=backend).fit_resample(X, y)
        sources = [source.tolist() for source in reducer.sources_]
        if reducer.strategy == "hybrid":
            assert sources == [members for _, members in expected.values()]
        else:
            assert sources == [[i] for i in expected]
            assert reducer.sample_indices_.tolist() == list(expected)
        for found, (series, _) in zip(X_small, expected.values(), strict=True):
            assert_array_equal(found, series, strict=True)
        assert_array_equal(y_small, y[list(expected)])
        assert reducer.osp_ == len(at_osp) / len(X)


@both_strategies
@samples.each(
    "make",
    *(samples.walks, samples.small_integers, samples.duplicates, samples.constants, samples.steps),
    *(samples.multivariate, samples.multivariate_integers),
    *(samples.unequal, samples.unequal_multivariate),
)
@pytest.mark.parametrize("edit", [False, True])
@pytest.mark.parametrize("keep", [None, 9, 3])
def test_every_kind_of_data_on_every_backend(make, strategy, edit, keep):
    rng = np.random.default_rng(keep or 0)
    X, y = make(rng, 14, 8), samples.labels(rng, 14, classes=2)
    assert_as_oracle(X, y, samples.BACKENDS, keep=keep, strategy=strategy, edit=edit)


@both_strategies
@samples.each("make", samples.small_integers, samples.multivariate, samples.multivariate_integers)
@pytest.mark.parametrize("length", [4, 6, 10])
def test_ties_at_every_step(make, strategy, length):
    for seed in range(3):
        rng = np.random.default_rng(seed)
        X, y = make(rng, 16, length), samples.labels(rng, 16, classes=2)
        for keep in range(2, 16, 2):
            assert_as_oracle(X, y, keep=keep, strategy=strategy, edit=False)


@both_strategies
@pytest.mark.parametrize(
    "y",
    [[0], [0] * 10, [0] * 5 + [1] + [0] * 4, list(range(6))],
    ids=["one series", "one class", "a class of one", "all classes of one"],
)
@pytest.mark.parametrize("keep", [None, 1])
def test_degenerate_classes(y, strategy, keep):
    X = samples.walks(np.random.default_rng(0), len(y), 12)
    assert_as_oracle(X, np.array(y), samples.BACKENDS, keep=keep, strategy=strategy)


@both_strategies
@pytest.mark.parametrize(
    "settings", [{"bits": bits} for bits in range(1, 9)] + [{"window": 0}, {"window": 1}], ids=str
)
def test_bits_and_window(strategy, settings):
    rng = np.random.default_rng(0)
    X, y = samples.walks(rng, 14, 12), samples.labels(rng, 14, classes=2)
    assert_as_oracle(X, y, keep=4, strategy=strategy, **settings)


@both_strategies
@pytest.mark.parametrize("count", [7, 8, 9, 15, 16, 17, 31, 32, 33, 65])
def test_class_sizes_around_the_lane_widths(strategy, count):
    X, y = samples.walks(np.random.default_rng(count), count, 16), np.zeros(count, int)
    assert_as_oracle(X, y, samples.C_BACKENDS or ["python"], keep=3, strategy=strategy, edit=False)


@both_strategies
def test_rates_may_come_a_few_rows_at_a_time(strategy, monkeypatch):
    monkeypatch.setattr(collection, "ENTRIES_AT_ONCE", 60)
    X, y = samples.walks(np.random.default_rng(0), 20, 16), np.zeros(20, int)
    assert_as_oracle(X, y, keep=5, strategy=strategy, edit=False)


@both_strategies
@samples.each("make", samples.walks, samples.small_integers, samples.duplicates, samples.constants)
@pytest.mark.parametrize("size", [1, 2])
def test_shortlists_that_run_out(make, strategy, size, monkeypatch):
    monkeypatch.setattr(pairs, "SHORTLIST", size)
    X = make(np.random.default_rng(size), 22, 6)
    for keep in 12, 5, 2:
        assert_as_oracle(X, np.zeros(22, int), keep=keep, strategy=strategy)


@samples.every_kind
@pytest.mark.parametrize("strategy", ["keep_one", "hybrid"])
def test_the_heap_of_all_pairs_gives_the_same_steps(make, strategy, monkeypatch):
    rng = np.random.default_rng(0)
    X, y = as_collection(make(rng, 14, 9)), samples.labels(rng, 14)
    expected = [step[:3] for step in irm.irm(X, y, samples.distance(1), strategy)]

    monkeypatch.setattr(irm, "BestPartners", AllPairs)
    assert [step[:3] for step in irm.irm(X, y, samples.distance(1), strategy)] == expected
