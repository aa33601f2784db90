"""The loss, its gradient, the distorted copies, and what learning achieves."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests import naive, samples
from tsir_ref import (
    Centroids,
    DTWClassifier,
    LearnedPrototypes,
    RandomSubset,
    make_cbf,
    make_control_charts,
)
from tsir_ref.collection import Collection
from tsir_ref.prototypes import learned
from tsir_ref.prototypes.descent import Adam, descent
from tsir_ref.prototypes.distort import distorted
from tsir_ref.prototypes.margins import loss, loss_gradient, shortlists
from tsir_ref.validation import as_collection


def slopes(function, values, step=1e-6):
    """Central differences."""
    moves = step * np.eye(values.size).reshape(-1, *values.shape)
    found = [(function(values + move) - function(values - move)) / (2 * step) for move in moves]
    return np.reshape(found, values.shape)


def test_the_loss_and_its_gradient_by_log_distance():
    rng = np.random.default_rng(0)
    D, own = rng.uniform(1, 2, (7, 5)), rng.random((7, 5)) < 0.5
    assert loss(D, own).sum() == pytest.approx(naive.vote_loss(D, own), rel=1e-13)
    expected = slopes(lambda logs: naive.vote_loss(np.exp(logs), own), np.log(D))
    assert_allclose(loss_gradient(D, own), expected, rtol=0, atol=1e-8)


@pytest.mark.parametrize("ratio", [1e-4, 0.1, 1, 10, 1e100])
@pytest.mark.filterwarnings("error")
def test_the_loss_holds_for_a_series_that_is_very_safe_or_hopeless(ratio):
    D, own = np.array([[ratio, 1.0]]), np.array([[True, False]])
    assert loss(D, own)[0] == pytest.approx(naive.vote_loss(D, own), rel=1e-13, abs=0)
    assert np.isfinite(loss_gradient(D, own)).all()


@samples.each("make", samples.walks, samples.unequal_multivariate)
@pytest.mark.parametrize("metric", ["dtw", "cid"])
def test_the_descent_is_minus_the_gradient_of_the_loss(make, metric):
    rng = np.random.default_rng(0)
    X, P = (as_collection(make(rng, n, 5)) for n in (5, 3))
    near = rng.permuted(np.tile(np.arange(3), (5, 1)), axis=1)
    own = near % 2 == np.arange(5)[:, np.newaxis] % 2
    factors = [[naive.cid_factor(x, p) if metric == "cid" else 1 for p in P] for x in X]

    def total(values):
        D = np.multiply(naive.dtw_matrix(X, P.holding(values), 1), factors)
        return naive.vote_loss(np.take_along_axis(D, near, axis=1), own)

    found = descent(X, near, own, P, samples.distance(1, metric), negligible=0)
    assert np.abs(found).max() > 1e-3
    assert_allclose(found, -slopes(total, P.values), rtol=0, atol=1e-7)


@pytest.mark.parametrize("classes", [[0, 1], [0, 0, 1, 2], [1] * 8 + [0, 2, 2], [0, 1, 2] * 4])
def test_a_shortlist_has_the_nearest_on_both_sides(classes):
    rng, classes = np.random.default_rng(0), np.array(classes)
    X, P = (as_collection(samples.walks(rng, n, 5)) for n in (12, len(classes)))
    y = rng.choice(classes, 12)
    near, D = shortlists(X, y, P, classes, samples.distance(1))
    for i, row in enumerate(naive.dtw_matrix(X, P, 1)):
        assert len(set(near[i])) == min(6, len(P))
        assert D[i].tolist() == [row[p] for p in near[i]]
        assert set(near[i]) == naive.shortlist(row, classes == y[i])


def test_adam_scales_each_prototype_by_its_own_pull_and_half_the_mean():
    """In squares. So a prototype that is barely pulled barely moves."""
    P = Collection.from_series([np.zeros((1, n)) for n in (2, 3, 2)])
    pull, squares = np.array([1, -7, 2, 2, -2, 1e-6, 1e-6]), np.array([25, 4, 1e-12])
    expected = pull / np.repeat(np.sqrt(squares + squares.mean() / 2), [2, 3, 2])
    adam = Adam(P.lengths)
    for _ in range(3):  # a steady pull is its own running mean
        assert_allclose(adam.direction(pull), expected, rtol=1e-11)


def test_a_warped_copy_keeps_its_shape_ends_and_order():
    """A ramp shows the time that each point was taken from, and any leak from its neighbours."""
    lengths = [200, 1, 2, 50, 200, 3]
    ramps = [np.arange(n) + np.array([[0.0], [1000.0]]) for n in lengths]
    X = Collection.from_series(ramps).take(np.array([4, 0, 1, 2, 3, 5, 0]))
    before = X.values.copy()
    copies = distorted(X, 0.03, 0, np.random.default_rng(0))
    assert_array_equal(X.values, before)
    for copy, ramp in zip(copies, X, strict=True):
        assert copy.shape == ramp.shape
        assert_allclose(copy[:, [0, -1]], ramp[:, [0, -1]], rtol=0, atol=1e-10)
        assert_allclose(copy[1] - 1000, copy[0], rtol=0, atol=1e-10)  # channels move together
        assert (np.diff(copy) > 0).all()
    assert np.abs(copies[1] - copies[6]).max() > 1  # one series, warped twice


@pytest.mark.parametrize("amount", [0, 0.01, 0.03])
def test_copies_move_by_about_the_amount(amount):
    ramps = np.tile(np.linspace(0, 1, 100), (300, 1))
    copies = distorted(as_collection(ramps), amount, 0, np.random.default_rng(0)).to_array()[:, 0]
    assert amount / 2 <= np.sqrt(np.mean((copies - ramps) ** 2)) <= amount + 1e-12


def drifts(shape, amount):
    """What is added to flat series."""
    flat = as_collection(np.zeros(shape))
    return distorted(flat, 0, amount, np.random.default_rng(0)).to_array()


@pytest.mark.parametrize("amount", [0, 0.4, 1e6])
def test_levels_drift_by_about_the_amount_and_to_neither_side(amount):
    added = drifts((2000, 1, 50), amount)
    assert 0.8 * amount <= added.std() <= amount
    assert np.abs(added.mean(axis=0)).max() <= 0.1 * amount


def test_a_drift_is_slow_and_stretches_with_the_series():
    short, long = drifts((50, 1, 101), 1), drifts((50, 1, 1001), 1)
    assert_allclose(long[..., ::10], short, rtol=0, atol=1e-10)
    assert np.diff(short).std() < short.std() / 10
    assert short.std(axis=-1).min() > 0.1  # more than an offset


def test_each_channel_of_each_copy_drifts_on_its_own():
    first, second = drifts((2000, 2, 20), 1).transpose(1, 0, 2)
    for a, b in (first, second), (first[1:], second[:-1]), (first[1:], first[:-1]):
        assert abs(np.corrcoef(a.ravel(), b.ravel())[0, 1]) < 0.05


@samples.each("make", samples.walks, samples.unequal_integers, samples.unequal_multivariate)
def test_a_drift_is_added_to_the_warped_copy_whatever_its_values(make):
    X = as_collection(make(np.random.default_rng(0), 20, 9))
    both, warped, drifted = (
        distorted(series, warp, drift, np.random.default_rng(1)).values
        for series, warp, drift in [(X, 0.03, 2), (X, 0.03, 0), (X.holding(0 * X.values), 0, 2)]
    )
    assert drifted.all()
    assert_allclose(both, warped + drifted, rtol=0, atol=1e-12)


WAVES = np.sin(np.linspace(0, 20, 100) + np.arange(64)[:, np.newaxis])


def warp_for(gap, radius=10):
    X, dtw = as_collection(WAVES), samples.distance(radius)
    return learned.gentle_warp(X, gap, dtw, np.random.default_rng(0))


@pytest.mark.parametrize(("radius", "expected"), [(0, 0), (5, 0.015), (10, 0.03), (60, 0.03)])
def test_a_loose_class_gets_the_whole_warp_for_its_band(radius, expected):
    assert warp_for(10, radius) == pytest.approx(expected)


@pytest.mark.parametrize(("gap", "halvings"), [(0.43, 0), (0.42, 1), (0.21, 2), (0.05, 4)])
def test_the_warp_is_halved_until_copies_are_within_0_7_gaps(gap, halvings, monkeypatch):
    """Here the whole warp puts a flat copy 0.3 away, and half of it 0.15 away."""
    monkeypatch.setattr(learned, "distorted", lambda X, warp, *_: X.holding(X.values + 10 * warp))
    X, dtw = as_collection(np.zeros((5, 2, 100))), samples.distance(10)
    found = learned.gentle_warp(X, gap, dtw, np.random.default_rng(0))
    assert found == pytest.approx(0.03 / 2**halvings)


@pytest.mark.parametrize("gap", [0.04, 0.01])
def test_a_tight_class_gets_the_largest_warp_that_keeps_copies_near(gap):
    def moved(warp):
        copies = distorted(as_collection(WAVES), warp, 0, np.random.default_rng(1))
        distances = [naive.dtw(copy, wave, 10) for copy, wave in zip(copies, WAVES, strict=True)]
        return np.sqrt(sum(distances) / WAVES.size)

    assert moved(warp_for(gap)) <= 0.7 * gap < moved(2 * warp_for(gap))


def test_the_warp_is_halved_eight_times_at_most():
    assert warp_for(1e-30) == pytest.approx(0.03 / 256)


@pytest.mark.parametrize(("spread", "capped"), [(1, False), (0.01, True)])
def test_learning_distorts_in_proportion_to_the_spread_of_the_classes(spread, capped, monkeypatch):
    asked = []

    def recording(X, warp, drift, rng):
        asked.append((warp, drift))
        return distorted(X, warp, drift, rng)

    monkeypatch.setattr(learned, "distorted", recording)
    monkeypatch.setattr(learned, "STEPS", 2)
    y = np.repeat([0, 1], 5)
    X = WAVES[y] + spread * np.random.default_rng(0).normal(size=(10, 1))
    centres, _ = Centroids(2).fit_resample(X, y)
    gap = np.sqrt(sum(naive.dtw(x, p, 10) for x, p in zip(X, centres[y], strict=True)) / X.size)
    LearnedPrototypes(2).fit(X, y)
    for warp, drift in asked[-2:]:
        assert 0 < warp <= 0.03
        assert (warp < 0.02) == capped
        assert drift == pytest.approx(0.4 * gap)


def test_the_seed_decides_the_result():
    X, y = make_cbf(5, 32)
    first, again, other = (
        LearnedPrototypes(3, random_state=seed).fit_resample(X, y)[0].tolist() for seed in (0, 0, 1)
    )
    assert first == again != other


def test_normalised_prototypes_stay_normalised():
    X_small, _ = LearnedPrototypes(3, normalize=True).fit_resample(*make_cbf(5, 32))
    assert_allclose([X_small.mean(axis=1), X_small.std(axis=1) - 1], 0, atol=1e-14)


@pytest.mark.parametrize("channels", [1, 2])
def test_a_flat_class_keeps_a_flat_prototype_when_normalised(channels):
    """Normalising would blow the least nudge up into a shape that no series of the class has."""
    X, y = np.random.default_rng(0).normal(size=(30, channels, 20)), np.arange(30) % 3
    X[y == 0, 0] = 7
    classifier = DTWClassifier(LearnedPrototypes(3), normalize=True).fit(X, y)
    X_small, y_small = classifier.reducer_.fit_resample(X, y)
    assert not X_small[y_small == 0, 0].any()
    assert classifier.score(X[y == 0], y[y == 0]) == 1


@samples.needs_c
@pytest.mark.parametrize("make", [make_cbf, make_control_charts])
def test_a_tenth_of_the_set_classifies_as_well_as_all_of_it(make):
    trains, test = (
        [make(40, 60, random_state=seed) for seed in range(3)],
        make(100, 60, random_state=3),
    )
    full, random, ours = (
        np.mean([1 - DTWClassifier(reducer).fit(*train).score(*test) for train in trains])
        for reducer in (None, RandomSubset(0.1), LearnedPrototypes(0.1))
    )
    assert ours <= full + 0.01
    assert ours <= random / 2


def test_learning_finds_a_boundary_that_averages_miss():
    """One class is far more spread out, so halfway between the means is the wrong place."""
    X = np.r_[np.linspace(0, 10, 30), np.linspace(11, 12, 30)][:, np.newaxis] * np.ones(4)
    y = np.repeat([0, 1], 30)
    averages, ours = (
        DTWClassifier(r(2)).fit(X, y).score(X, y) for r in (Centroids, LearnedPrototypes)
    )
    assert averages < 0.92 < 0.98 < ours
