"""Predictions and both appendices, against dense arrays and votes counted on paper."""

from math import inf, sqrt

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests import samples
from tests.forest import oracle
from tsir_ref import ShapeletForest, collection
from tsir_ref.forest import ensemble
from tsir_ref.forest.diagnostics import strength_and_correlation
from tsir_ref.validation import as_collection


@samples.each(
    "make", samples.walks, samples.duplicates, samples.multivariate, samples.unequal_multivariate
)
@pytest.mark.parametrize("batches", [1, 3])
def test_the_forest_agrees_with_its_trees_taken_one_by_one(make, batches, monkeypatch):
    if batches > 1:
        monkeypatch.setattr(ensemble, "DISTANCES_AT_ONCE", 2 * 12 * 4)
        monkeypatch.setattr(collection, "ENTRIES_AT_ONCE", 10)
    rng = np.random.default_rng(0)
    X, y = make(rng, 20, 12), samples.labels(rng, 20)
    model = ShapeletForest(5, 4, oob_score=True).fit(X[:12], y[:12])
    assert np.count_nonzero(np.diff(model.model_.forest.trees.roots) > 1) == batches - 1
    b = oracle.tree_probabilities(model, as_collection(X))
    assert_allclose(model.predict_proba(X), b.mean(axis=0), atol=1e-12)

    unseen = model.growth_.out_of_bag
    everyone = np.ones((5, 20), bool)
    for found, asked in (model.decompose(X, y), everyone), (model.oob_decomposition_, unseen):
        assert_allclose(found, oracle.decomposition(b, y, asked), atol=1e-12)
        assert found.variance > 0
        assert found.mse == pytest.approx(found.bias + found.variance, abs=1e-12)

    voted = np.flatnonzero(unseen.any(axis=0))
    means = np.array([b[unseen[:, i], i].mean(axis=0) for i in voted])
    assert_allclose(model.oob_decision_function_[voted], means, atol=1e-12)
    assert_array_equal(np.isnan(model.oob_decision_function_[:, 0]), ~unseen.any(axis=0))
    assert model.oob_score_ == np.mean(means.argmax(axis=1) == y[voted])


def strength(ballots, y):
    """One string for each tree: its vote on each series, or a dot if that was in its bag."""
    cast = [(k, i, int(c)) for k, row in enumerate(ballots) for i, c in enumerate(row) if c != "."]
    votes = ensemble.Votes(*np.array(cast).T, np.ones(len(cast)))
    return strength_and_correlation(votes, np.array(y), 3)


def test_strength_and_correlation_of_known_votes():
    # Margins 1/2, 1 and 1/4, with rivals 1, 0 and 0. The last series has no votes.
    # (b, b_hat) by tree: (1, 0), (2/3, 1/3), none, (1/2, 1/2) and (1/2, 0).
    found = strength(["012.", "010.", "....", "1.2.", "0.1."], y=[0, 1, 2, 0])
    s, variance = 7 / 12, 7 / 72
    rho = variance / ((0 + sqrt(8 / 9) + 1 + 1 / 2) / 4) ** 2
    assert found == pytest.approx((s, rho, rho / s**2, rho * (1 - s**2) / s**2))


def test_trees_that_are_always_right_or_always_wrong():
    assert strength(["01.", ".12"], y=[0, 1, 2]) == (1, 0, 0, 0)
    assert strength(["12.", ".20"], y=[0, 1, 2]) == (-1, 0, inf, inf)


def test_a_mixed_leaf_votes_for_its_likeliest_class():
    votes = ensemble.Votes(*map(np.array, ([0, 0], [0, 0], [0, 1], [0.25, 0.75])))
    assert strength_and_correlation(votes, np.array([1]), 2).strength == 1
