"""Bad input to an estimator gets an error that names the cause."""

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from tests.estimators.examples import CLASSIFIERS, ESTIMATORS, every_estimator, every_reducer
from tsir_ref import IRM, DTWClassifier, Insight, Medoids, NaiveRank, PrototypeClassifier
from tsir_ref.models.model import Model

THREE = [[0, 1], [1, 2], [2, 3]]

BAD_DATA = {
    "a gap": (np.array([[0, 1], [np.nan, 1]]), [0, 1], r"series 1 of X has a gap \(NaN\)"),
    "an infinity": (np.array([[0, 1], [1, np.inf]]), [0, 1], "series 1 of X has the value inf"),
    "an empty series": ([[0, 1], []], [0, 1], "series 1 of X is empty"),
    "no series": ([], [], "X is empty"),
    "one series alone": (np.arange(3.0), [0, 1, 1], r"a single series as \[series\]"),
    "values that underflow": (np.array(THREE) * 1e-170, [0, 1, 1], "scale them up"),
    "swapped axes": (np.ones((10, 20, 1)), [0, 1] * 5, r"\(n, channels, length\)"),
    "too few labels": (THREE, [0, 1], "3 series but y has 2 labels"),
    "no labels": (THREE, None, "requires y"),
    "a NaN label": (THREE, [0, np.nan, 1], "label 1 is NaN"),
    "a missing label": (THREE, ["a", "b", None], "label 2 is missing"),
    "mixed labels": (THREE, ["1", 1, "2"], "label 1 .* a number among text"),
    "measurements for labels": (THREE, [0.1, 0.7, 2.3], "continuous"),
}


@every_estimator
@pytest.mark.parametrize(("series", "labels", "message"), BAD_DATA.values(), ids=BAD_DATA)
def test_bad_data(estimator, series, labels, message):
    with pytest.raises(ValueError, match=message):
        estimator().fit(series, labels)


@every_estimator
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("window", 10),
        ("normalize", "no"),
        ("backend", "gpu"),
        ("n_jobs", 0),
        ("window", "best"),
        ("metric", "euclidean"),
    ],
)
def test_bad_shared_settings(estimator, name, value, X, y):
    with pytest.raises(ValueError, match=f"{name} must be .*, not {value!r}"):
        estimator(**{name: value}).fit(X, y)


@every_reducer
@pytest.mark.parametrize("keep", [0, -1, 0.0, 1.5, 30.0, np.nan, "30%", True])
def test_bad_budgets(reducer, keep, X, y):
    with pytest.raises(ValueError, match=f"keep must be a fraction .*, not {keep!r}"):
        reducer(keep).fit(X, y)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (IRM(strategy="mean"), "strategy must be one of 'keep_one', 'hybrid'"),
        (IRM(bits=9), "bits must be a whole number from 1 to 8"),
        (IRM(edit="no"), "edit must be"),
        (IRM(after_osp="stop"), "after_osp must be one of 'merge', 'insight'"),
        (Medoids(5, refine="no"), "refine must be"),
        (Medoids(1.0, refine="no"), "refine must be"),
        (Medoids(None), "keep must be"),
        (NaiveRank(None), "keep must be"),
        (Insight(5, "best"), "score must be one of 'good', 'relative', 'xi'"),
        (DTWClassifier(n_neighbors=0), "n_neighbors must be"),
        (DTWClassifier(IRM(4), n_neighbors=5), "keeps too few series ever to win"),
        (DTWClassifier(n_neighbors=500), "n_neighbors is 500, but n_samples = "),
        (DTWClassifier(IRM), "reducer must be an object with fit_resample"),
        (DTWClassifier("irm"), "reducer must be an object with fit_resample"),
    ],
)
def test_bad_settings(estimator, message, X, y):
    with pytest.raises(ValueError, match=message):
        estimator.fit(X, y)


@every_reducer
@pytest.mark.parametrize("tolerance", [-0.01, 1, 5.0, np.nan, "1%", None])
def test_bad_tolerances(reducer, tolerance, X, y):
    with pytest.raises(ValueError, match=f"tolerance must be a fraction.*, not {tolerance!r}"):
        reducer("auto", tolerance=tolerance).fit(X, y)


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ([1, 2], "3 series but groups has 2 entries"),
        (5, "groups must have one entry for each series"),
        ([[1, 2]] * 3, "groups must have one entry for each series"),
        ([1, np.nan, 2], "groups has missing entries"),
        (["a", None, "b"], "groups has missing entries"),
    ],
    ids=str,
)
def test_bad_groups(groups, message):
    with pytest.raises(ValueError, match=message):
        Medoids().fit(THREE, [0, 0, 1], groups)


def test_bad_queries(X, y):
    classifier = DTWClassifier().fit(X, y)
    with pytest.raises(ValueError, match="2 and 1 channels"):
        classifier.predict(np.ones((3, 2, 20)))
    with pytest.raises(ValueError, match=r"series 0 of X has a gap \(NaN\) at point 1"):
        classifier.predict([[0, np.nan, 1]])


def test_a_failed_refit_leaves_no_stale_model(X, y):
    classifier = DTWClassifier().fit(X, y)
    with pytest.raises(ValueError, match="window"):
        classifier.set_params(window=5).fit(X, y)
    with pytest.raises(NotFittedError):
        classifier.predict(X)


def interrupt(*_, **__):
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    "estimator", (ESTIMATORS | CLASSIFIERS).values(), ids=ESTIMATORS | CLASSIFIERS
)
@pytest.mark.parametrize("failure", ["parameter", "labels", "Ctrl-C"])
@pytest.mark.usefixtures("brief_learning")
def test_a_failed_fit_leaves_only_the_parameters(estimator, failure, X, y, monkeypatch):
    estimators = estimator(), estimator().fit(X, y)
    settings = {"backend": "none"} if failure == "parameter" else {}
    if failure == "Ctrl-C":
        for kind in Model.__subclasses__():
            monkeypatch.setattr(kind, "__init__", interrupt)
    for each in estimators:
        with pytest.raises((ValueError, KeyboardInterrupt)):
            each.set_params(**settings).fit(X, y[1:] if failure == "labels" else y)
        assert vars(each) == vars(estimator(**settings))
        with pytest.raises(NotFittedError):
            check_is_fitted(each)


@pytest.mark.usefixtures("brief_learning")
def test_a_failed_fit_to_a_stream_leaves_only_the_parameters(X, y):
    classifier = PrototypeClassifier(2).fit(X, y)
    with pytest.raises(ValueError, match="background"):
        classifier.fit_stream(X[:1], ["tap"] * 20)
    assert vars(classifier) == vars(PrototypeClassifier(2))
