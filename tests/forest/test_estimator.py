"""ShapeletForest as its users meet it."""

import pickle
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks

from tests import samples
from tsir_ref import ShapeletForest

X, y = samples.walks(np.random.default_rng(0), 12, 16), np.arange(12) % 2


def planted(seed, n=40):
    """Class "yes" has a motif at points 30 to 39 of channel 1."""
    X = 0.2 * np.random.default_rng(seed).normal(size=(n, 3, 60))
    X[::2, 1, 30:40] += [0, 2, 4, 2, 0, -2, -4, -2, 0, 2]
    return X, np.array(["yes", "no"] * (n // 2))


@parametrize_with_checks([ShapeletForest(10, 5)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("scale_windows", [True, False, "mixed"])
def test_a_planted_motif_is_found_in_its_channel_and_place(scale_windows):
    X, y = planted(0)
    model = ShapeletForest(30, max_length=0.25, scale_windows=scale_windows).fit(X, y)
    moved, labels = planted(1)
    assert model.score([np.roll(x, -20, 1)[:, : 60 - i] for i, x in enumerate(moved)], labels) == 1
    assert model.importances_.sum() == pytest.approx(1)
    assert model.importances_[1, 25:45].sum() > 0.5  # a ninth of the points
    assert 90 <= model.importances_.argmax() < 100

    best = model.top_shapelets(3)
    assert len({s.series for s in best}) == 3
    assert 1 >= best[0].gain >= best[1].gain >= best[2].gain > 0.9
    for s in best:
        assert (s.channel, y[s.series]) == (1, "yes")
        assert 30 - len(s.values) < s.start < 40
        assert_array_equal(s.values, X[s.series, 1, s.start :][: len(s.values)])


@samples.every_backend
def test_a_fitted_forest_pickles_and_keeps_its_own_data(backend):
    mine = X.copy()
    model = ShapeletForest(3, 3, backend=backend).fit(mine, y)
    expected = model.predict_proba(X)
    mine[:] = 0
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(X), expected)


def test_the_seed_decides_the_forest_and_a_channels_unit_does_not():
    X, y = planted(0, 12)
    one, rescaled, other = (
        ShapeletForest(5, random_state=seed).fit(X * unit, y).importances_
        for seed, unit in [(0, 1), (0, [[2.0**40], [2.0**-40], [1]]), (1, 1)]
    )
    assert_array_equal(rescaled, one)
    assert not np.array_equal(other, one)


def test_queries_so_far_out_of_scale_that_they_would_overflow_are_refused():
    model = ShapeletForest(5, 3, scale_windows=True).fit(X * 2.0**-300, y)
    assert_array_equal(model.predict_proba(X), model.predict_proba(X * 2.0**-300))
    with pytest.raises(ValueError, match="same units"):
        model.predict(X * 1e90)


@pytest.mark.parametrize(
    ("X", "y"),
    [(X[:1], [7]), (X, [7] * 12), (np.zeros((12, 5)), y), (np.full((12, 2, 5), 0.1), y)],
    ids=["one series", "one class", "zeros", "identical"],
)
def test_a_set_that_cannot_be_split(X, y):
    model = ShapeletForest(50, 3, oob_score=len(np.unique(X, axis=0)) > 1).fit(X, y)
    assert_allclose(model.predict_proba(X + 1), 1 / len(set(y)), atol=0.1)
    assert model.top_shapelets() == []
    assert not model.importances_.any()


def test_series_of_one_point_are_told_apart_by_level():
    model = ShapeletForest(20).fit([[0], [1], [2], [10], [11], [12]], list("aaabbb"))
    assert model.predict([[1], [11]]).tolist() == ["a", "b"]


def test_lengths_may_be_any_kind_of_fraction():
    one, other = (ShapeletForest(3, min_length=f).fit(X, y) for f in (0.5, Fraction(1, 2)))
    assert_array_equal(one.importances_, other.importances_)


BAD = {
    "n_estimators": [0, 2.5, True, None],
    "n_shapelets": [0, "3"],
    "min_length": [-0.1, 2, np.nan, "0.1"],
    "max_length": [0.01, 10, None],
    "scale_windows": ["raw", None, [True]],
    "oob_score": ["yes"],
    "length_distribution": ["normal"],
    "backend": ["gpu"],
    "n_jobs": [0],
    "random_state": [-1, "seed"],
}


@pytest.mark.parametrize(("name", "value"), [(name, v) for name in BAD for v in BAD[name]])
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        ShapeletForest(2).set_params(**{name: value}).fit(X, y)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.fit(X[:, :, None], y), r"\(n, channels, length\)"),
        (lambda model: model.fit(X, y[1:]), "12 series but y has 11"),
        (lambda model: model.fit([[1, 2], []], [0, 1]), "series 1 of X is empty"),
        (lambda model: model.predict([[1, np.nan, 3]]), "series 0 of X has a gap"),
        (lambda model: model.predict(np.zeros((1, 2, 16))), "2 and 1 channels"),
        (lambda model: model.decompose(X, y + 1), "training set's classes"),
        (lambda model: model.decompose(X, y[1:]), "each series"),
        (lambda model: model.top_shapelets(0), "count"),
    ],
)
def test_bad_input_gets_a_clear_error(call, message):
    with pytest.raises(ValueError, match=message):
        call(ShapeletForest(2).fit(X, y))


def test_a_fit_that_fails_leaves_no_forest():
    model = ShapeletForest(2, oob_score=True).fit(X, y)
    with pytest.raises(ValueError, match="out of its bag"):
        model.fit(X[:1], y[:1])
    with pytest.raises(NotFittedError):
        model.top_shapelets()


def test_a_forest_too_large_for_memory_is_refused():
    with pytest.raises(MemoryError, match="a forest of this size"):
        ShapeletForest(10**15).fit(X, y)
