import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests import naive, samples
from tests.estimators.examples import every_reducer
from tsir_ref import IRM, DTWClassifier, nearest
from tsir_ref.measures.normalize import z_normalize

pytestmark = pytest.mark.usefixtures("brief_learning")


@samples.each("make", samples.walks, samples.small_integers, samples.unequal_multivariate)
@pytest.mark.parametrize("k", [1, 2, 5])
@pytest.mark.parametrize("window", [0, 0.2, 1])
def test_predicts_as_the_oracle(make, k, window):
    rng = np.random.default_rng(k)
    X, y, queries = make(rng, 12, 8), samples.labels(rng, 12), make(rng, 8, 8)
    radius = naive.band_radius(window, max(map(naive.length, X)))
    expected = [naive.classify(X, y, query, radius, k) for query in queries]
    for backend in samples.BACKENDS:
        classifier = DTWClassifier(None, k, window, backend=backend).fit(X, y)
        assert classifier.predict(queries).tolist() == expected


def test_tied_distances_go_to_the_lower_index_and_tied_votes_to_the_nearer_neighbour():
    X, y = [[1, 1], [-1, -1]], ["b", "a"]
    assert DTWClassifier().fit(X, y).predict([[0, 0]]).tolist() == ["b"]
    assert DTWClassifier(n_neighbors=2).fit(X, y).predict([[1, 1], [-1, -1]]).tolist() == y


@pytest.mark.parametrize("y", [["N", "VEB"], [1, -1], ["walk", "Walk"], [True, False]], ids=str)
@pytest.mark.parametrize("reducer", [None, IRM()], ids=repr)
def test_labels_come_back_as_they_went_in(y, reducer):
    X = [[0, 0], [5, 5]]
    assert_array_equal(DTWClassifier(reducer).fit(X, y).predict(X), np.array(y), strict=True)


def test_probabilities_are_shares_of_the_vote():
    classifier = DTWClassifier(n_neighbors=4).fit([[0], [1], [2], [3], [50]], list("cbccA"))
    assert classifier.classes_.tolist() == ["A", "b", "c"]
    assert classifier.predict_proba([[0]]).tolist() == [[0, 0.25, 0.75]]


def test_kneighbors_gives_distances_first(X, y):
    classifier = DTWClassifier(n_neighbors=3).fit(X, y)
    assert_array_equal(classifier.kneighbors(X + 1)[::-1], nearest(X + 1, X, k=3, radius=2))
    others = classifier.kneighbors(n_neighbors=2, return_distance=False)
    assert_array_equal(others, nearest(X, k=2, radius=2)[0])


def test_the_radius_is_fixed_by_the_longest_training_series():
    rng = np.random.default_rng(0)
    X, query = [rng.normal(size=length) for length in (12, 30, 21)], rng.normal(size=60)
    classifier = DTWClassifier().fit(X, [0, 1, 2])
    distances, _ = classifier.kneighbors([query], 3)
    assert classifier.radius_ == 3
    assert distances[0].tolist() == sorted(naive.dtw(query, series, 3) for series in X)


def test_only_a_table_must_match_the_training_width(X, y):
    classifier = DTWClassifier().fit(X, y)
    with pytest.raises(ValueError, match=r"19 features.*expecting 20"):
        classifier.predict(X[:, 1:])
    assert_array_equal(classifier.predict(list(X[:, 1:])), classifier.predict(X[:, None, 1:]))


def test_normalize_ignores_the_scale_and_offset_of_a_query(X, y):
    assert_array_equal(DTWClassifier(normalize=True).fit(X, y).predict(1000 + 50 * X), y)


def test_the_training_set_is_copied(X, y):
    queries, classifier = X.copy(), DTWClassifier().fit(X, y)
    X[:] = 0
    assert_array_equal(classifier.predict(queries), y)


@every_reducer
@pytest.mark.parametrize(
    "settings",
    [{}, {"window": 0.5}, {"window": "auto"}, {"normalize": True}, {"metric": "cid"}],
    ids=str,
)
def test_a_reducer_inside_works_with_the_classifiers_settings(reducer, settings, X, y):
    given = reducer(8)
    inside = DTWClassifier(given, **settings).fit(X, y)
    alone = reducer(8, **settings)
    small = alone.fit_resample(X, y)
    outside = DTWClassifier(**settings | {"window": alone.window_}).fit(*small)
    assert_array_equal(inside.kneighbors(X, 8), outside.kneighbors(X, 8))
    assert_array_equal(inside.predict(X), outside.predict(X))
    chosen = {"window": DTWClassifier(**settings).fit(X, y).window_}
    assert inside.reducer_.get_params() == reducer(8, **settings | chosen).get_params()
    assert vars(given) == vars(reducer(8))


@pytest.mark.parametrize(("name", "value"), [("window", 0.3), ("normalize", True)])
def test_a_reducer_may_agree_but_not_disagree(name, value, X, y):
    reducer = IRM(8, **{name: value})
    assert DTWClassifier(reducer, **{name: value}).fit(X, y).n_samples_fit_ == 8
    with pytest.raises(ValueError, match=f"the reducer has {name}={value} and the classifier"):
        DTWClassifier(reducer).fit(X, y)


@samples.each(
    "make", samples.walks, samples.small_integers, samples.duplicates, samples.multivariate
)
@pytest.mark.parametrize("normalize", [False, True, "auto"])
def test_one_query_at_a_time_gets_the_batchs_answers(make, normalize):
    rng = np.random.default_rng(0)
    X, y, queries = make(rng, 60, 16), samples.labels(rng, 60), make(rng, 40, 16)
    X = z_normalize(X) if normalize == "auto" else X
    classifier = DTWClassifier(normalize=normalize).fit(X, y)
    expected = classifier.predict(queries).tolist()
    for form in np.array, np.asfortranarray, list, lambda one: one.repeat(2, axis=-1)[..., ::2]:
        assert [classifier.predict(form(q[np.newaxis])).item() for q in queries] == expected
    restored = pickle.loads(pickle.dumps(classifier))
    assert [restored.predict(q[np.newaxis]).item() for q in queries] == expected
    by_three = classifier.set_params(n_neighbors=3).predict(queries).tolist()
    assert [classifier.predict(q[np.newaxis]).item() for q in queries] == by_three


@pytest.mark.parametrize(
    ("value", "message"), [(np.nan, "gap"), (np.inf, "inf"), (1e101, "finite")]
)
def test_one_query_is_checked_like_any_other(value, message):
    classifier = DTWClassifier().fit(np.eye(4), [0, 1, 0, 1])
    with pytest.raises(ValueError, match=message):
        classifier.predict(np.array([[0, value, 0, 0]]))
    for model in classifier, classifier.model_:
        assert model.predict(np.array([[0, 1, 0, np.nan]])).tolist() == [1]  # padding
