"""The estimators inside scikit-learn's and imbalanced-learn's machinery."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, LeaveOneOut, StratifiedKFold, cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from tests import samples
from tests.estimators.examples import ESTIMATORS, every_classifier, every_estimator, every_reducer
from tsir_ref import IRM, DTWClassifier, Insight, Medoids, PrototypeClassifier, RandomSubset

FOLDS = StratifiedKFold(3)
pytestmark = pytest.mark.usefixtures("brief_learning")


@pytest.fixture
def imblearn():
    return pytest.importorskip("imblearn", reason="needs the imbalanced-learn dependency group")


def scores_by_hand(reducer, X, y, inside=True):
    """Reduce each training fold by itself, and score on the whole of its test fold.

    Only a reducer that is inside the classifier can hand it a window.
    """
    scores = []
    for train, test in FOLDS.split(X, y):
        small = reducer.fit_resample([X[i] for i in train], y[train])
        settings = {"window": reducer.window_} if inside else {}
        scores.append(DTWClassifier(**settings).fit(*small).score([X[i] for i in test], y[test]))
    return scores


@parametrize_with_checks(
    [
        *(estimator() for estimator in ESTIMATORS.values()),
        IRM(),
        Medoids(),
        PrototypeClassifier(),
        DTWClassifier(window="auto", metric="cid"),
        DTWClassifier(IRM(0.9), n_neighbors=3),
    ]
)
def test_estimator_checks(estimator, check):
    check(estimator)


@every_estimator
def test_a_clone_has_the_settings_and_nothing_fitted(estimator, X, y):
    settings = {"window": 0.3, "normalize": True, "n_jobs": 2}
    assert vars(clone(estimator(**settings).fit(X, y))) == vars(estimator(**settings))


def test_insights_score_is_a_parameter_and_no_method():
    reducer = pickle.loads(pickle.dumps(clone(Insight(5).set_params(score="xi"))))
    assert repr(reducer) == "Insight(keep=5, score='xi')"
    assert not hasattr(reducer, "score")


@every_reducer
@samples.every_backend
def test_a_fitted_classifier_pickles(reducer, backend, X, y):
    classifier = DTWClassifier(reducer(4), backend=backend).fit(X[:10], y[:10])
    copy = pickle.loads(pickle.dumps(classifier))
    assert_array_equal(copy.kneighbors(X), classifier.kneighbors(X))
    assert_array_equal(copy.predict(X), classifier.predict(X))


@pytest.fixture(params=["table", "channels", "unequal"])
def collection(request, X):
    unequal = [series[index % 3 :] for index, series in enumerate(X)]
    return {"table": X, "channels": X[:, None], "unequal": unequal}[request.param]


@every_reducer
def test_cross_validation_reduces_only_the_training_folds(reducer, collection, y):
    classifier = DTWClassifier(reducer(6))
    scores = cross_val_score(classifier, collection, y, cv=FOLDS, error_score="raise")
    assert scores.tolist() == scores_by_hand(reducer(6), collection, y)


@every_reducer
def test_imblearn_pipeline_reduces_only_the_training_folds(imblearn, reducer, collection, y):
    pipeline = imblearn.pipeline.make_pipeline(reducer(6), DTWClassifier())
    scores = cross_val_score(pipeline, collection, y, cv=FOLDS, error_score="raise")
    assert scores.tolist() == scores_by_hand(reducer(6), collection, y, inside=False)


def test_grid_search_reaches_the_reducer(X, y):
    grid = {"window": [0, 0.3], "reducer__keep": [4, 0.5], "reducer__score": ["good", "xi"]}
    search = GridSearchCV(DTWClassifier(Insight(1)), grid, cv=FOLDS, error_score="raise").fit(X, y)
    for i, point in enumerate(search.cv_results_["params"]):
        reducer = Insight(point["reducer__keep"], point["reducer__score"], window=point["window"])
        found = [search.cv_results_[f"split{fold}_test_score"][i] for fold in range(3)]
        assert found == scores_by_hand(reducer, X, y)


def test_imblearn_sampler_can_be_the_reducer(imblearn, X, y):
    counts = {"high": 3, "low": 4}
    sampler = imblearn.under_sampling.RandomUnderSampler(sampling_strategy=counts, random_state=0)
    expected = DTWClassifier().fit(*sampler.fit_resample(X, y)).predict(X)
    assert_array_equal(DTWClassifier(sampler).fit(X, y).predict(X), expected)


@every_reducer
def test_a_classifier_takes_data_frames_and_checks_their_columns(reducer, X, y):
    frame = pd.DataFrame(X).add_prefix("t")
    classifier = DTWClassifier(reducer(8)).fit(frame, pd.Series(y))
    assert_array_equal(classifier.predict(frame), DTWClassifier(reducer(8)).fit(X, y).predict(X))
    with pytest.raises(ValueError, match="same order"):
        classifier.predict(frame.iloc[:, ::-1])


def test_no_seed_follows_numpys_global_one(X, y):
    def kept(seed, random_state):
        np.random.seed(seed)  # noqa: NPY002
        return RandomSubset(5, random_state=random_state).fit(X, y).sample_indices_.tolist()

    assert kept(0, None) == kept(0, None) == kept(1, np.random.RandomState(0)) != kept(1, None)


@every_classifier
@pytest.mark.parametrize(
    ("classes", "labels", "message"),
    [
        (["Run", "Walk"], ["run", "walk"], "'run' is 'Run' in the training set.*aeon and sktime"),
        (["run", "Walk"], ["run", "walk"], "'walk' is 'Walk'"),
        ([0, 1], ["0", "1"], "'0' is 0 in"),
        (["1.0", "2.0"], [1, 2], "1 is '1.0' in"),
        (["1.0", "2.0"], ["1", "2"], "'1' is '1.0' in"),
        (["run", "walk"], [0, 1], "like 0, and the classes like 'run'; text never equals"),
        (["run", "walk"], ["sit", "lie"], "no test label is a class .* like 'lie'"),
        (["Run", "Walk"], ["run", "run"], "no test label is a class .* like 'run'.* like 'Run'"),
    ],
)
def test_score_refuses_labels_that_could_never_be_right(classifier, classes, labels, message, X):
    fitted = classifier().fit(X, classes * 15)
    for y in labels * 15, pd.Series(labels * 15):
        with pytest.raises(ValueError, match=message):
            fitted.score(X, y)


@pytest.mark.filterwarnings("error")
def test_score_counts_other_unseen_labels_as_errors(X):
    fitted = DTWClassifier().fit(X, ["a", "b"] * 15)
    assert fitted.score(X[:4], ["a", "b", "A", "c"]) == 0.5  # y itself tells a from A
    assert fitted.score(X[:2], ["a", "c"], sample_weight=[3, 1]) == 0.75
    assert DTWClassifier().fit(X, [0, 1] * 15).score(X[:2], [0.0, 1.0]) == 1


@pytest.mark.parametrize("rare", ["rare", "A"])
def test_a_fold_may_hold_the_only_series_of_a_class(X, rare):
    y = [rare, *"a" * 14, *"b" * 15]
    with pytest.warns(UserWarning, match=f"no test label is a class .* like '{rare}'"):
        scores = cross_val_score(DTWClassifier(), X, y, cv=LeaveOneOut(), error_score="raise")
    assert scores[0] == 0 < scores.mean()
