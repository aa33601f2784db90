"""Python, the command line, compare and a reloaded file give the same predictions."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests import naive, samples
from tsir_ref import DTWClassifier, ShapeletForest, compare, load_model, make_cbf, save
from tsir_ref.measures.normalize import z_normalize
from tsir_ref.methods import METHODS

pytestmark = pytest.mark.usefixtures("brief_learning")

SHAPES = [samples.walks, samples.multivariate, samples.unequal, samples.unequal_multivariate]
NORMALIZE = {"auto": "", True: "--normalize", False: "--no-normalize"}


def labels_of(run):
    return [row["label"] for row in run.json["queries"]]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("case", range(6))
def test_every_interface_predicts_alike(tsir, method, case):
    rng = np.random.default_rng([case, list(METHODS).index(method)])
    make, metric = SHAPES[rng.integers(4)], ["dtw", "cid", "crd"][case % 3]
    window, normalize = [0.1, 0.3, "auto"][rng.integers(3)], ["auto", "auto", True, False][case % 4]
    keep = [7, 7, "auto"][rng.integers(3)]
    X, y, queries = list(make(rng, 24, 14)), samples.labels(rng, 24), list(make(rng, 30, 14))
    X = [z_normalize(x) if case % 2 else x * rng.uniform(1, 9) for x in X]

    settings = {"window": window, "metric": metric, "normalize": normalize}
    classifier = DTWClassifier(METHODS[method].build(keep=keep), **settings).fit(X, y)
    expected = classifier.predict(queries)
    save("set_TRAIN.ts", X, y)
    save("set_TEST.ts", queries, expected)  # so that an error of 0 means the same predictions
    classifier.save("python.tsir")

    window = window if window == "auto" else f"{window:.0%}"
    flags = f"--window {window} --metric {metric} {NORMALIZE[normalize]} --json"
    for output in "small.tsir", "small.ts":
        command = f"reduce set_TRAIN.ts --test set_TEST.ts --method {method} --keep {keep}"
        assert tsir(f"{command} {flags} -o {output}").json["cost"]["error_after"] == 0
    for file in "python.tsir", "small.tsir", "small.ts":
        assert_array_equal(load_model(file).predict(queries), expected)
        assert_array_equal(
            load_model(file).predict_proba(queries), classifier.predict_proba(queries)
        )
        assert labels_of(tsir(f"classify {file} set_TEST.ts --json")) == expected.tolist()

    rows = tsir(f"compare set_TRAIN.ts --methods {method} --budgets {keep} {flags}").json["rows"]
    assert (rows[1]["kept"], rows[1]["error"]) == (classifier.n_samples_fit_, 0)
    assert compare({"a": (X, y, queries, expected)}, method, [keep], **settings).rows[1].error == 0
    assert compare({"a": ("small.ts", "set_TEST.ts")}, []).rows[0].error == 0


@samples.each("make", *SHAPES)
@pytest.mark.parametrize("came_normalized", [False, True])
def test_every_interface_to_the_forest_predicts_alike(tsir, make, came_normalized):
    rng = np.random.default_rng(0)
    X, y, queries = list(make(rng, 20, 14)), samples.labels(rng, 20), list(make(rng, 30, 14))
    X = [z_normalize(x) for x in X] if came_normalized else X
    forest = ShapeletForest().fit(X, y)
    save("set_TRAIN.ts", X, y)
    save("set_TEST.ts", queries, forest.predict(queries))
    assert tsir("forest set_TRAIN.ts --test set_TEST.ts -o f.tsir --json").json["test_error"] == 0
    assert_array_equal(load_model("f.tsir").predict_proba(queries), forest.predict_proba(queries))
    assert tsir("classify f.tsir set_TEST.ts --json").json["error"] == 0
    assert compare("set_TRAIN.ts", [], forest=True).rows[1].error == 0


@pytest.mark.parametrize(
    "estimator", [ShapeletForest(30), DTWClassifier(normalize="auto")], ids=str
)
def test_raw_queries_are_prepared_as_a_normalised_training_set_was(estimator):
    (X, y), (queries, _) = make_cbf(10, 32), make_cbf(10, 32, random_state=1)
    expected = estimator.fit(X, y).predict_proba(queries)
    half_raw = np.where(np.arange(30)[:, None] % 2, queries, 40 * queries + 900)
    assert_array_equal(estimator.predict_proba(half_raw), expected)


def test_the_forest_takes_a_reduced_files_settings(tsir):
    rng = np.random.default_rng(0)
    for name, (X, y) in zip(
        "ab", (make_cbf(20, 32), make_cbf(20, 32, random_state=1)), strict=True
    ):
        save(f"{name}.csv", X * rng.uniform(1, 9, (60, 1)) + rng.normal(0, 50, (60, 1)), y)
        save(f"z{name}.csv", X, y)
    tsir("reduce a.csv --keep 100% --normalize --no-check -o small.csv")
    clean = tsir("forest za.csv --test zb.csv --scale-windows raw --json").json["test_error"]
    found = tsir("forest small.csv --test b.csv --scale-windows raw --json").json["test_error"]
    assert found == pytest.approx(clean, abs=0.04)


@pytest.mark.parametrize("gain", [False, True])
def test_auto_normalises_if_that_lowers_the_leave_one_out_error(gain):
    rng = np.random.default_rng(0)
    X, y = make_cbf(6, 16)
    X = X * rng.uniform(1, 9, (18, 1)) + (
        rng.normal(0, 50, (18, 1)) if gain else 99 * (y == "bell")[:, None]
    )
    raw, normalized = (
        sum(naive.classify(np.delete(T, i, 0), np.delete(y, i), T[i], 2) != y[i] for i in range(18))
        for T in (X, z_normalize(X))
    )
    classifier = DTWClassifier(normalize="auto").fit(X, y)
    assert classifier.normalize_ == (normalized < raw) == gain
    assert f"{raw / 18:.3f} raw, {normalized / 18:.3f}" in classifier.model_.settings.reason


def test_auto_decides_from_a_sample_of_a_large_set(monkeypatch):
    monkeypatch.setattr("tsir_ref.models.settings.SAMPLE", 30)
    pairs, (X, y) = [], make_cbf(100, 16)

    def counting(q, c, radius):
        pairs.append(None)
        return np.sum((q - c) ** 2)

    X = X + np.random.default_rng(0).normal(0, 50, (300, 1))
    assert DTWClassifier(normalize="auto", backend=counting).fit(X, y).normalize_
    assert len(pairs) == 2 * 30 * 29
