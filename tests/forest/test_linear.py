"""The linear read-out, and what a shapelet's threshold and class say."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import RidgeClassifierCV, RidgeCV
from sklearn.model_selection import LeaveOneGroupOut
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests import naive, samples
from tests.forest import oracle
from tsir_ref import ShapeletForest, make_cbf
from tsir_ref.backends import resolve_backend
from tsir_ref.forest.ridge import PENALTIES, ridge


def plain_features(model, X):
    columns = []
    for (lags, points, is_sorted, _), shapelets in model.linear.features:
        views = [
            [v for x in s for v in naive.views(x, lags, points, is_sorted)]
            for s in model.queries(X)
        ]
        for values, channel, scaled in zip(*shapelets, strict=True):
            columns.append(
                [oracle.distance(values[0], np.array(V[channel]), scaled) for V in views]
            )
    return np.sqrt(columns).T


def test_it_is_a_ridge_classifier_on_root_distances():
    rng = np.random.default_rng(0)
    X, y = samples.multivariate(rng, 30, 18), samples.labels(rng, 30)
    model = ShapeletForest(3, readout="linear").fit(X[:20], y[:20]).model_
    F = plain_features(model, X)
    ridge = make_pipeline(StandardScaler(), RidgeClassifierCV(np.logspace(-1, 4, 11)))
    expected = ridge.fit(F[:20], y[:20]).decision_function(F[20:])
    assert_allclose(
        model.linear.scores(model.queries(X[20:]), resolve_backend()), expected, atol=1e-3
    )
    assert_array_equal(model.predict_proba(X[25:26]), model.predict_proba(X)[25:26])


@samples.needs_c
@samples.each("make", samples.duplicates, samples.constants, samples.huge, samples.unequal)
def test_awkward_sets_give_probabilities(make):
    rng = np.random.default_rng(0)
    X, y = make(rng, 12, 9), samples.labels(rng, 12)
    assert_allclose(ShapeletForest(5, readout="linear").fit(X, y).predict_proba(X).sum(axis=1), 1)


@samples.needs_c
def test_the_command_cross_validates_it(tsir, cbf):
    report = tsir("forest train.tsv --test test.tsv --readout linear --json").json
    forest = ShapeletForest(readout="linear").fit(*cbf[0])
    assert report["test_error"] == pytest.approx(1 - forest.score(*cbf[1]))
    assert np.mean([row["recall"] for row in report["classes"]]) == pytest.approx(
        1 - report["error"]
    )
    assert tsir("forest train.tsv --trees 9").out.startswith("error")


@pytest.mark.parametrize("scaled", [True, False])
def test_a_shapelet_that_parts_two_classes_points_to_the_near_one(scaled):
    X, y = make_cbf(8, 32)
    X, y = 40 * X[y != "bell"], y[y != "bell"]
    forest = ShapeletForest(1, 200, scale_windows=scaled).fit(X, y)
    assert len(forest.model_.forest.trees.near) == 3
    (shapelet,), seen = forest.top_shapelets(), ~forest.growth_.out_of_bag[0]
    near = [oracle.distance(shapelet.values, x, scaled) <= shapelet.threshold for x in X[seen]]
    assert_array_equal(near, np.isin(y[seen], shapelet.labels))


@samples.needs_c
def test_rounding_in_a_ramp_is_not_amplified():
    X, y = make_cbf(10)
    ramps = np.arange(128) * 0.1 + np.random.default_rng(0).uniform(0, 100, (30, 1))
    both = np.stack([X, ramps], axis=1)
    assert ShapeletForest(readout="linear").fit(both, y).score(both.astype("f4"), y) == 1


@pytest.mark.parametrize("columns", [6, 50])
@pytest.mark.parametrize("held_out", ["rows", "copies", "folds"])
@pytest.mark.parametrize("noise", [0.03, 1, 5])
def test_the_ridge_is_the_one_that_refitting_would_choose(columns, held_out, noise):
    rng = np.random.default_rng(columns)
    copy_of = np.arange(24) // 3 * 3 if held_out == "copies" else np.arange(24)
    F = rng.normal(size=(24, columns))[copy_of]
    F -= F.mean(axis=0)
    Y = 3 + F[:, :2] + noise * rng.normal(size=(24, 2))
    groups = np.arange(24) % 4 if held_out == "folds" else copy_of
    splits = list(LeaveOneGroupOut().split(F, Y, groups))
    folds = [test for _, test in splits] if held_out == "folds" else []
    penalties = PENALTIES[::2] if folds else PENALTIES
    expected = RidgeCV(penalties, cv=splits, scoring="neg_mean_squared_error").fit(F, Y)
    assert_allclose(ridge(F, Y, copy_of, folds), expected.coef_.T, rtol=1e-7, atol=1e-12)
