"""The parts of the learned distance: its gradient, the whitening, calibration and sampling."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import binomtest

from tests import naive, samples
from tests.prototypes.test_learned import slopes
from tsir_ref import Centroids, make_cbf
from tsir_ref.backends import resolve_backend
from tsir_ref.collection import Collection
from tsir_ref.estimators.calibration import calibrated
from tsir_ref.estimators.held_out import HeldOut
from tsir_ref.prototypes.descent import descent
from tsir_ref.prototypes.sampling import sample
from tsir_ref.prototypes.weighted import WeightedDTW, learn_weighted, with_weights
from tsir_ref.prototypes.whitening import whitening
from tsir_ref.reducers import prototypes


def test_the_sums_give_the_gradient_by_values_and_by_weights():
    rng = np.random.default_rng(0)
    X, both = rng.normal(size=(5, 2, 4)), rng.random((3, 2, 2, 4)) + 0.5
    near, own = np.tile(np.arange(3), (5, 1)), np.arange(5)[:, None] % 3 == np.arange(3)

    def total(flat):
        D = [[naive.weighted_dtw(x, *p, 1) for p in flat.reshape(both.shape)] for x in X]
        return naive.vote_loss(np.array(D), own)

    P, dtw = with_weights(both[:, 0], both[:, 1]), WeightedDTW(1, resolve_backend())
    sums = descent(Collection.from_array(X), near, own, P, dtw, 0).reshape(both.shape)
    gradient = slopes(total, both.ravel()).reshape(both.shape)
    assert_allclose(sums[:, 0] * both[:, 1], -gradient[:, 0], atol=1e-7)
    assert_allclose(sums[:, 1] / 2, gradient[:, 1], atol=1e-7)


@samples.needs_c
def test_weight_goes_to_the_view_and_the_time_that_tell_classes_apart():
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    X = rng.normal(size=(200, 3, 20))
    X[:, 1, 12:16] += 1.5 * y[:, None]
    start = np.array([X[y == label].mean(axis=0) for label in (0, 1)])
    dtw = WeightedDTW(0, resolve_backend())
    _, weights = learn_weighted(Collection.from_array(X), y, start, np.arange(2), dtw, rng)
    assert_allclose(weights.mean(axis=(1, 2)), 1)
    view, time = np.unravel_index(weights.sum(axis=0).argmax(), (3, 20))
    assert view == 1 and 12 <= time < 16


def test_whitening_evens_out_units_and_shared_noise_and_drops_what_is_constant():
    rng, y = np.random.default_rng(0), np.arange(300) % 3
    V = rng.normal(size=(300, 4, 8)) + 0.7 * rng.normal(size=(300, 1, 8)) + y[:, None, None]
    V = V * np.array([[1], [1e6], [1e-9], [0]]) + np.array([[0], [0], [0], [101325.1]])
    whiten = whitening(V, y, most=9)
    X = whiten(V).to_array()
    gaps = (X - [X[y == label].mean(axis=0) for label in y])[:, :3].swapaxes(0, 1).reshape(3, -1)
    assert_allclose(np.corrcoef(gaps), np.eye(3), atol=0.06)
    assert_allclose(gaps.std(axis=1), gaps.std(), rtol=0.02)
    assert whiten.scales[3] == 0


def test_the_views_that_stay_are_those_in_which_classes_differ():
    rng, y = np.random.default_rng(0), np.arange(300) % 2
    V = rng.normal(size=(300, 10, 8))
    V[:, 6] += 2 * y[:, None]
    assert np.abs(whitening(V, y, most=1).mixing).argmax() == 6


def test_calibration_finds_the_powers_that_the_labels_were_drawn_with():
    rng = np.random.default_rng(0)
    logs = 0.2 * rng.normal(size=(2, 20_000, 3))
    y = (rng.gumbel(size=logs.shape[1:]) - 6 * logs[0] - 2 * logs[1]).argmax(axis=1)
    assert_allclose(calibrated(logs, y)[0], [6, 2], rtol=0.08)


def held_out(wrong, groups):
    n = len(wrong)
    return HeldOut(np.arange(n), np.zeros(n, int), np.eye(2)[wrong], groups, np.ones(n), True)


@pytest.mark.parametrize("errors", [0, 1, 7, 20])
def test_the_interval_is_wilsons_and_a_group_that_errs_together_counts_once(errors):
    wrong, expected = (
        (np.arange(20) < errors) * 1,
        binomtest(errors, 20).proportion_ci(0.95, "wilson"),
    )
    assert_allclose(held_out(wrong, np.arange(20)).interval, expected, atol=1e-4)
    repeated = held_out(wrong.repeat(9), np.arange(20).repeat(9))
    assert_allclose(repeated.interval, expected, atol=1e-4)


def test_a_sample_keeps_proportions_and_every_rare_series():
    y = np.repeat([0, 1, 2], [60_000, 30_000, 12])
    rows = sample(y, 900, np.random.default_rng(0))
    assert np.bincount(y[rows]).tolist() == [600, 300, 12]
    assert (np.diff(rows) > 0).all()


def test_averages_of_a_sample_still_account_for_every_series(monkeypatch):
    monkeypatch.setattr(prototypes, "SAMPLE", 10)
    X, y = make_cbf(150, 16)
    reducer = Centroids(3)
    _, labels = reducer.fit_resample(X, y)
    for label, sources in zip(labels, reducer.sources_, strict=True):
        assert_array_equal(sources, np.flatnonzero(y == label))
