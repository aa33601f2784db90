"""`PrototypeClassifier`, on data that needs each of its defaults."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests import samples
from tsir_ref import PrototypeClassifier, load_model, make_cbf, make_control_charts
from tsir_ref.backends import c
from tsir_ref.estimators import training

pytestmark = samples.needs_c
X, y = make_cbf(15, 64)
QUERIES, ANSWERS = make_cbf(100, 64, random_state=1)


@pytest.fixture(scope="module")
def fitted():
    return PrototypeClassifier().fit(X, y)


def each(X, rng):
    return rng.normal(size=(len(X), 1))


def beside(X, other):
    return np.stack([X, other], axis=1)


NUISANCES = {
    "gain": lambda X, rng: X * np.exp(each(X, rng)),
    "offset": lambda X, rng: X + 20 * each(X, rng),
    "drift": lambda X, rng: X + each(X, rng) * np.linspace(-1, 1, 64),
    "huge units": lambda X, rng: X * 1e90,
    "tiny units": lambda X, rng: X * 1e-90,
    "a huge channel": lambda X, rng: beside(X, 1e6 * rng.normal(size=X.shape)),
    "air pressure": lambda X, rng: beside(X, 101_325 + rng.normal(size=X.shape)),
    "a dead channel": lambda X, rng: beside(X, 0.1 + 0 * X),
    "unequal lengths": lambda X, rng: [x.repeat(rng.integers(1, 3))[rng.integers(4) :] for x in X],
}


@pytest.mark.parametrize("spoil", NUISANCES.values(), ids=NUISANCES)
def test_a_nuisance_costs_little(spoil, fitted):
    rng = np.random.default_rng(0)
    accuracy = PrototypeClassifier().fit(spoil(X, rng), y).score(spoil(QUERIES, rng), ANSWERS)
    assert accuracy > fitted.score(QUERIES, ANSWERS) - 0.05 > 0.9


def test_level_counts_where_it_is_the_signal():
    level = np.arange(len(X)) % 2
    classifier = PrototypeClassifier().fit(X + 3 * level[:, None], level)
    assert classifier.predict(QUERIES + 3).all() and not classifier.predict(QUERIES).any()


def test_a_rare_class_is_found():
    many, labels = make_cbf(300, 64, random_state=2)
    keep = (labels != "bell") | (np.cumsum(labels == "bell") <= 6)
    predicted = PrototypeClassifier().fit(many[keep], labels[keep]).predict(QUERIES)
    assert np.mean(predicted[ANSWERS == "bell"] == "bell") > 0.9


def test_classes_of_several_shapes_get_several_prototypes():
    rng = np.random.default_rng(0)
    shapes, which = rng.normal(size=(2, 12)).repeat(3, axis=1), rng.integers(2, size=(2, 400))
    series = (2 * which.T - 1) @ shapes + 0.3 * rng.normal(size=(400, 36))
    classifier = PrototypeClassifier().fit(series[:200], (which[0] ^ which[1])[:200])
    assert classifier.score(series[200:], (which[0] ^ which[1])[200:]) > 0.97
    for keep, count in (1, 2), (5, 5), (0.05, 10):
        model = PrototypeClassifier(keep).fit(series[:200], which[0, :200]).model_
        assert repr(model) == f"{count} prototypes in 2 classes"


def test_confidence_matches_accuracy_on_a_hard_problem():
    rng = np.random.default_rng(0)
    series, labels = make_cbf(700, 32)
    series = series + 1.5 * rng.normal(size=series.shape)
    classifier = PrototypeClassifier().fit(series[:300], labels[:300])
    accuracy = classifier.score(series[300:], labels[300:])
    assert 0.5 < accuracy < 0.85
    assert classifier.predict_proba(series[300:]).max(axis=1).mean() == pytest.approx(
        accuracy, abs=0.06
    )
    low, high = classifier.held_out_.interval
    assert low < 1 - accuracy < high


def test_novelty_is_even_for_real_series_and_high_for_others(fitted):
    assert np.mean(fitted.novelty(QUERIES) > 0.95) < 0.1
    assert np.median(fitted.novelty(QUERIES)) == pytest.approx(0.5, abs=0.2)
    noise = np.random.default_rng(0).normal(size=64)
    assert fitted.novelty([np.zeros(64), noise, np.sin(np.arange(64) / 2)]).tolist() == [1, 1, 1]


@pytest.mark.parametrize("copied", [False, True])
def test_siblings_and_copies_do_not_leak(copied):
    rng, groups = np.random.default_rng(0), np.arange(160) // 4
    series = samples.walks(rng, 40, 32)[groups] + (not copied) * 0.01 * rng.normal(size=(160, 32))
    held = PrototypeClassifier().fit(series, groups % 2, None if copied else groups).held_out_
    assert held.error > 0.25 and held.by_group != copied


def test_wrong_labels_are_listed_first():
    series, labels = make_control_charts(20)
    labels[[7, 40]] = labels[[8, 43]]
    held = PrototypeClassifier().fit(series, labels).held_out_
    assert set(held.rows[held.likely_mislabelled[:2]]) == {7, 40}


@pytest.mark.parametrize("wild", [-9999, 1e30])
def test_one_wild_value_spoils_neither_labels_nor_novelty(wild):
    level = np.arange(len(X)) % 2
    series = X + 3 * level[:, None]
    series[3, 10] = wild
    classifier = PrototypeClassifier().fit(series, level)
    assert classifier.outliers_.tolist() == [3] and 3 in classifier.held_out_.rows
    assert classifier.predict(QUERIES + 3).all() and not classifier.predict(QUERIES).any()
    assert classifier.novelty([np.zeros(64)]) == 1


def test_a_class_of_huge_spikes_is_no_outlier():
    series, labels = X.copy(), y.copy()
    series[:2, 10], labels[:2] = 9999, "spike"
    classifier = PrototypeClassifier().fit(series, labels)
    assert len(classifier.outliers_) == 0 and classifier.predict(series[:1]) == "spike"


def test_a_class_that_one_group_holds_is_not_tested():
    held = PrototypeClassifier().fit(X, y, np.where(y == "bell", 0, np.arange(45) // 9)).held_out_
    assert held.by_group and held.error < 0.1 and set(y[held.rows]) == {"cylinder", "funnel"}
    assert PrototypeClassifier().fit(X, y, groups=y).held_out_ is None
    held = PrototypeClassifier().fit(X, y, groups=np.zeros(45)).held_out_
    assert not held.by_group and held.error < 0.1


def test_one_series_of_each_class_classifies_but_cannot_judge_novelty(tmp_path):
    classifier = PrototypeClassifier().fit(X[:3], y[:3])
    classifier.save(tmp_path / "m.tsir")
    assert classifier.held_out_ is None
    assert np.mean(load_model(tmp_path / "m.tsir").predict(QUERIES) == ANSWERS) > 0.6
    with pytest.raises(ValueError, match="at least two different series"):
        classifier.novelty(X)


def test_one_class_is_enough_for_novelty():
    classifier = PrototypeClassifier().fit(QUERIES[::3], ANSWERS[::3])
    assert np.median(classifier.novelty(X[::3])) < 0.8 < np.median(classifier.novelty(X[1::3]))


@samples.every_kind
@pytest.mark.parametrize("length", [2, 3, 20])
def test_awkward_sets_give_probabilities_and_a_file(make, length, brief_learning, tmp_path):
    rng = np.random.default_rng(0)
    series, labels = make(rng, 12, length), samples.labels(rng, 12)
    try:
        classifier = PrototypeClassifier().fit(series, labels)
    except ValueError as error:
        assert make is samples.tiny and "scale them up" in str(error)
        return
    classifier.save(tmp_path / "m.tsir")
    votes = load_model(tmp_path / "m.tsir").predict_proba(series)
    assert_allclose(votes.sum(axis=1), 1)
    assert_array_equal(votes, classifier.predict_proba(series))


def test_no_answer_depends_on_the_batch_the_backend_or_the_threads(brief_learning, monkeypatch):
    monkeypatch.setattr(c, "WORTH_THREADS", 0)
    expected = PrototypeClassifier(backend="python").fit(X[:6, ::8], y[:6]).predict_proba(X[:, ::8])
    for backend in samples.C_BACKENDS:
        classifier = PrototypeClassifier(backend=backend, n_jobs=2).fit(X[:6, ::8], y[:6])
        assert_array_equal(classifier.predict_proba(X[:, ::8]), expected)
        assert_array_equal(classifier.predict_proba(X[7:8, ::8]), expected[7:8])


def test_a_sample_reports_rows_of_the_whole_set(monkeypatch):
    monkeypatch.setattr(training, "SAMPLE", 10)
    series, labels = make_cbf(150, 32)
    classifier = PrototypeClassifier().fit(series, labels)
    held = classifier.held_out_
    assert (len(held.rows), held.weights.sum()) == (300, 450)
    assert_array_equal(classifier.classes_[held.y], labels[held.rows])


@pytest.mark.parametrize(
    ("settings", "word"), [({"keep": 0}, "keep"), ({"backend": lambda q, c, r: 0}, "its distance")]
)
def test_a_wrong_setting_is_named(settings, word):
    with pytest.raises(ValueError, match=word):
        PrototypeClassifier(**settings).fit(X, y)
