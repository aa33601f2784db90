"""``keep="auto"``, and the folds that it is judged on."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from tests import samples
from tests.estimators.examples import every_reducer
from tsir_ref import IRM, Award, DTWClassifier, Medoids, NaiveRank, RandomSubset, make_cbf
from tsir_ref.data import Dataset
from tsir_ref.reducers import auto_budget
from tsir_ref.reducers.folds import make_folds

pytestmark = pytest.mark.usefixtures("brief_learning")


def far_apart(n, classes=2):
    """Any one series of each class classifies all the rest."""
    y = np.arange(n) % classes
    return 100 * y[:, np.newaxis] + np.random.default_rng(0).normal(size=(n, 5)), y


def count(reducer, *data):
    return len(reducer.fit(*data).sources_)


@every_reducer
def test_scarce_data_keeps_more(reducer):
    assert count(reducer("auto"), *far_apart(120)) == 2
    assert count(reducer("auto"), *far_apart(20)) == 20
    assert count(reducer("auto", tolerance=0.06), *far_apart(20)) == 2


def test_the_margin_is_one_mistake():
    """Nothing is misclassified, and one mistake in 100 is just the default tolerance."""
    assert count(Medoids(), *far_apart(100)) == 2
    assert count(Medoids(), *far_apart(99)) == 99


@every_reducer
def test_the_result_is_that_of_the_count_that_was_chosen(reducer):
    X, y = make_cbf(6, 24)
    X_small, _ = reducer("auto", tolerance=0.25).fit_resample(X, y)
    assert len(X_small) < len(X)
    assert_array_equal(X_small, reducer(len(X_small)).fit_resample(X, y)[0])


@pytest.mark.parametrize("reducer", [NaiveRank, Award, Medoids, partial(IRM, strategy="hybrid")])
@pytest.mark.parametrize("normalize", [False, True])
def test_it_is_the_smallest_budget_at_which_what_is_deployed_passes(
    reducer, normalize, monkeypatch
):
    X, y = make_cbf(14, 16)
    X = X * np.random.default_rng(0).uniform(1, 3, (len(X), 1))
    folds = make_folds(Dataset(X, y))
    monkeypatch.setattr(auto_budget, "make_folds", lambda *_: folds)
    monkeypatch.setattr(auto_budget, "RECALL_TOLERANCE", 1)

    def mistakes(inner):
        classifier = DTWClassifier(inner, normalize=normalize)
        fits = ((classifier.fit(X[train], y[train]), test) for train, test in folds)
        return np.concatenate([fit.predict(X[test]) != y[test] for fit, test in fits])

    full, losses = mistakes(None), {}
    for share, size in [(0.01, 3), (0.1, 4), (0.15, 6), (0.2, 8), (0.3, 13)]:
        losses[size] = np.mean(mistakes(reducer(share))) - np.mean(full) + 1 / len(y)
    for loss in min(losses.values()), np.median(list(losses.values())):
        tolerance = max(loss, 0) + 1e-9
        expected = min(size for size in losses if losses[size] <= tolerance)
        assert count(reducer("auto", tolerance=tolerance, normalize=normalize), X, y) == expected


def test_groups_keep_siblings_from_vouching_for_each_other():
    """The labels are noise, so the full set is right only when it has seen a sibling."""
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(40), 4)
    X, y = samples.walks(rng, 40, 6)[groups] + rng.normal(0, 1e-6, (160, 6)), groups % 2
    reducer = Medoids(tolerance=0.1)
    grouped = count(reducer, X, y, groups)
    assert grouped < 10 < 30 < count(reducer, X, y)
    assert DTWClassifier(reducer).fit(X, y, groups).n_samples_fit_ == grouped
    names = [f"{group:02}" for group in groups]
    assert count(reducer, X, y, pd.Series(names, index=range(160, 0, -1))) == grouped


@every_reducer
@pytest.mark.parametrize("rare", [0, 2])
def test_a_class_may_lie_wholly_in_one_group(reducer, rare):
    X, y = far_apart(30, classes=3)
    groups = np.where(y == rare, 9, np.arange(30) % 4)
    _, y_small = reducer("auto", tolerance=0.1).fit_resample(X, y, groups)
    assert sorted(y_small) == [0, 1, 2]


@every_reducer
def test_all_is_kept_if_nothing_can_be_held_out(reducer):
    X, y = far_apart(12)
    assert count(reducer("auto", tolerance=0.9), X, y, [7] * 12) == 12


@pytest.mark.parametrize(("sizes", "expected"), [([20, 11], 5), ([9, 3], 3), ([7, 1, 6], 5)])
def test_folds_are_stratified_and_never_test_a_class_of_one(sizes, expected):
    y = np.repeat(np.arange(len(sizes)), sizes)
    folds = make_folds(Dataset(np.arange(len(y))[:, None], y))
    assert len(folds) == expected
    tested = np.concatenate([test for _, test in folds])
    assert sorted(tested) == [i for i, label in enumerate(y) if sizes[label] > 1]
    for train, test in folds:
        assert sorted([*train, *test]) == list(range(len(y)))
        assert (abs(np.bincount(y[test]) - np.divide(sizes, expected)) < 1).all()


@pytest.mark.parametrize("number", [2, 3, 12])
def test_folds_never_part_a_group(number):
    groups = samples.labels(np.random.default_rng(0), 40, number)
    folds = make_folds(Dataset(np.arange(40)[:, None], np.arange(40) % 3, groups))
    assert len(folds) == min(number, 5)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(40))
    for train, test in folds:
        assert not set(groups[train]) & set(groups[test])


def with_a_rare_class(seed):
    """Twelve among 800, in four shapes, each nearer to a common class than to the others."""
    rng = np.random.default_rng(seed)
    y = np.repeat([0, 1, 2], [394, 394, 12])
    centres = 10.0 * y[:, None] * np.ones(4)
    centres[y == 2] = 6 * np.tile(np.eye(4), (3, 1))
    return centres + rng.normal(0, 0.3, centres.shape), y


@pytest.mark.parametrize("reducer", [IRM, RandomSubset, Medoids])
def test_a_rare_class_keeps_its_recall(reducer):
    (X, y), (queries, answers) = with_a_rare_class(0), with_a_rare_class(1)
    classifier = DTWClassifier(reducer("auto", tolerance=0.02), window=0).fit(X, y)
    assert np.mean(classifier.predict(queries[answers == 2]) == 2) == 1


def test_the_budget_is_one_at_which_every_class_can_win_the_vote():
    X, y = far_apart(120)
    classifier = DTWClassifier(RandomSubset(), n_neighbors=7).fit(X, y)
    assert 8 <= classifier.n_samples_fit_ < 30
    assert classifier.score(X, y) == 1
