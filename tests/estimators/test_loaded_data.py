"""Every method that takes X and y takes what `load` returns whole, with its groups."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone

from tsir_ref import (
    IRM,
    Centroids,
    Dataset,
    DTWClassifier,
    Medoids,
    PrototypeClassifier,
    ShapeletForest,
    load,
    make_cbf,
)

pytestmark = pytest.mark.usefixtures("brief_learning")


@pytest.fixture
def data(tmp_path):
    X, y = make_cbf(8, length=32)
    frame = pd.DataFrame(X).add_prefix("t").assign(label=y, subject=np.arange(len(y)) // 6)
    frame.to_csv(tmp_path / "train.csv", index=False)
    loaded = load(tmp_path / "train.csv", group="subject", sample_rate=50)
    assert len(set(loaded.groups)) == 4
    return loaded


@pytest.mark.parametrize(
    "estimator", [DTWClassifier(IRM()), ShapeletForest(10), PrototypeClassifier()], ids=repr
)
def test_classifier_takes_loaded_data_whole(estimator, data):
    X, y = data
    expected = clone(estimator).fit(X, y, data.groups)
    actual = clone(estimator).fit(data)
    assert_array_equal(actual.predict_proba(X + 0.5), expected.predict_proba(X + 0.5))
    assert actual.score(data) == expected.score(*data) == np.mean(expected.predict(X) == y)
    assert actual.model_.sample_rate == 50


def test_held_out_estimate_uses_the_loaded_groups(data):
    assert PrototypeClassifier().fit(data).held_out_.by_group


def test_decompose_takes_loaded_data_whole(data):
    forest = ShapeletForest(10).fit(data)
    assert forest.decompose(data) == forest.decompose(*data)


@pytest.mark.parametrize("reducer", [IRM(), Medoids(6), Centroids(6)], ids=repr)
def test_reducer_takes_loaded_data_whole(reducer, data):
    X, y = data
    results = [reducer.fit_resample(data), *reducer.sweep(data, [9, 6])]
    expected = [reducer.fit_resample(X, y, data.groups), *reducer.sweep(X, y, [9, 6], data.groups)]
    for result, (expected_X, expected_y) in zip(results, expected, strict=True):
        assert_array_equal(result[0], expected_X)
        assert_array_equal(result[1], expected_y)
        assert result.sample_rate == 50
    assert reducer.fit(data) is reducer


def test_dataset_takes_lists(data):
    X, y = data
    from_lists = Dataset(X.tolist(), y.tolist(), data.groups.tolist())
    assert_array_equal(from_lists.take(np.array([23, 0])).groups, data.groups[[23, 0]])
    assert_array_equal(IRM().fit_resample(from_lists)[0], IRM().fit_resample(data)[0])


def test_missing_labels_or_budgets_are_named(data):
    with pytest.raises(ValueError, match="no labels"):
        DTWClassifier().fit(data).score(Dataset(data.X))
    with pytest.raises(ValueError, match="budgets"):
        IRM().sweep(*data)
