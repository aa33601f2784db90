"""Whatever a user's own reducer returns is checked before it is used."""

import gc
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone

from tests import samples
from tsir_ref import IRM, DTWClassifier, Insight, Medoids, RandomSubset, make_cbf
from tsir_ref.backends import extension
from tsir_ref.collection import Collection
from tsir_ref.estimators.reducer import Reducer, StepReducer
from tsir_ref.paper.steps import Merge, Reduction

X, y = make_cbf(5, 16)
BUILDERS = {
    "from_series": lambda X, array: X.from_series(array),
    "from_array": lambda X, array: X.from_array(array),
    "map": lambda X, array: X.map(lambda _: array),
    "holding": lambda X, array: X.copy().holding(array.ravel()),
    "array": lambda X, array: array,
}


def reducer_that(change, build):
    class Changing(Reducer):
        def _reductions(self, X, y, dtw):
            def reduce(count):
                chosen = np.unique(y, return_index=True)[1]
                series = BUILDERS[build](X.take(chosen), change(X.take(chosen).to_array()))
                if isinstance(series, Collection):
                    dtw.nearest(X, series)
                return Reduction(series, list(chosen[:, None]), chosen)

            return reduce

        def _selects(self):
            return False

    return Changing(tolerance=0.9)


@pytest.mark.parametrize("build", BUILDERS)
@pytest.mark.parametrize("dtype", [np.int8, np.int64, np.float32, bool, ">f8"])
def test_series_of_any_type_count_as_their_values(build, dtype):
    def distances(change, backend):
        classifier = DTWClassifier(reducer_that(change, build), backend=backend).fit(X, y)
        return classifier.kneighbors(X, 3)

    expected = distances(lambda T: (9 * T).astype(dtype).astype(float), "python")
    assert_array_equal(distances(lambda T: (9 * T).astype(dtype), "auto"), expected)


@pytest.mark.parametrize("build", BUILDERS)
@pytest.mark.parametrize(
    "change", [lambda T: T * np.nan, lambda T: T + np.inf, lambda T: T.repeat(2, axis=1)]
)
def test_series_that_cannot_be_compared_are_refused(build, change):
    with pytest.raises(ValueError, match=r"gap|finite|channels"):
        DTWClassifier(reducer_that(change, build)).fit(X, y)


def test_a_hybrid_with_a_gap_is_refused():
    class Gappy(StepReducer):
        def _steps(self, X, y, dtw):
            yield Merge(0.5, 0, 1, X[0] * np.nan)

        def _selects(self):
            return False

    with pytest.raises(ValueError, match="gap"):
        Gappy(14).fit(X, y)


@samples.needs_c
def test_a_struct_keeps_its_arrays_alive_and_takes_no_other_type():
    series = Collection.from_array(np.ones((2, 1, 3)))
    struct, starts = extension.struct(series), weakref.ref(series.starts)
    with pytest.raises(TypeError, match="float32"):
        extension.struct(Collection(np.ones(6, "f4"), series.starts, series.lengths, 1))
    del series
    gc.collect()
    assert starts() is not None
    del struct
    assert starts() is None


class Returning:
    def __init__(self, *result):
        self.result = result

    def fit_resample(self, X, y):
        return self.result


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ((X[:2], ["bell", "cone"]), "label 'cone', which y does not have"),
        ((X[:2], [0, 1]), "label 0"),
        ((X[:2], y[:3]), "a label for each series"),
        ((X[:2, None].repeat(2, axis=1), y[:2]), "expected 1 channels"),
    ],
)
def test_labels_and_series_must_belong_to_the_training_set(result, message):
    with pytest.raises(ValueError, match=message):
        DTWClassifier(Returning(*result)).fit(X, y)


class Power:
    def __init__(self, p):
        self.p = p

    def dtw_distance(self, q, c, radius):
        return np.sum(np.abs(q - c) ** self.p)


def first_point(q, c, radius):
    return abs(q[0] - c[0])


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        (first_point, "auto"),
        ("python", first_point),
        (Power(1), Power(2)),
        (first_point, lambda *_: 0),
    ],
)
def test_a_reducer_and_its_classifier_need_the_same_dtw(theirs, ours):
    with pytest.raises(ValueError, match="different DTWs"):
        DTWClassifier(IRM(6, backend=theirs), backend=ours).fit(X, y)
    for same in theirs, ours:
        classifier = clone(DTWClassifier(IRM(6, backend=same), backend=same))
        assert classifier.fit(X, y).n_samples_fit_ == 6


@pytest.mark.parametrize(
    "reducer",
    [
        IRM(0),
        IRM(strategy="x"),
        IRM(bits=9),
        Insight(score="x"),
        Medoids(refine=2),
        RandomSubset(None),
    ],
    ids=range(6),
)
def test_every_parameter_is_checked_before_any_search(reducer):
    settings = {
        "window": "auto",
        "normalize": "auto",
        "backend": lambda *_: pytest.fail("searched"),
    }
    for estimator in DTWClassifier(reducer, **settings), clone(reducer).set_params(**settings):
        with pytest.raises(ValueError, match="must be"):
            estimator.fit(X + 1, y)


@pytest.mark.parametrize(
    ("labels", "k", "refused"),
    [
        ("aabbbbb", 5, True),
        ("aaabbbb", 5, False),
        ("aabbcc", 5, False),
        ("abbb", 2, False),
        ("ab", 3, True),
    ],
)
def test_a_k_that_some_class_cannot_win_is_refused(labels, k, refused):
    series = np.arange(len(labels), dtype=float)[:, None]
    classifier = DTWClassifier(Returning(series, list(labels)), n_neighbors=k)
    training = np.arange(9.0)[:, None], list("abc" * 3)
    if refused:
        with pytest.raises(ValueError, match="class 'a' keeps too few"):
            classifier.fit(*training)
    else:
        assert classifier.fit(*training).predict([[0]]).tolist() == ["a"]
