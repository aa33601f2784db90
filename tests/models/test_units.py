"""A batch in other units is refused where that matters, and an ordinary batch never is."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from tsir_ref import (
    IRM,
    Dataset,
    DTWClassifier,
    PrototypeClassifier,
    ShapeletForest,
    compare,
    load_model,
    save,
)
from tsir_ref.measures.normalize import z_normalize

pytestmark = pytest.mark.usefixtures("brief_learning")

CHANNEL_NAMES = ("ax", "az", "gx")
AMPLITUDES = {"soft": 0.3, "medium": 1.0, "hard": 3.0}
RAW_CLASSIFIERS = [
    DTWClassifier(),
    DTWClassifier(IRM(keep=3)),
    ShapeletForest(20),
    ShapeletForest(20, scale_windows=True, readout="linear"),
    PrototypeClassifier(keep=1),
]


def make_motions(seed=0, factors=1.0, amplitudes=AMPLITUDES, count=8):
    """Return classes that differ only in amplitude. Channel az has gravity, in m/s²."""
    rng = np.random.default_rng(seed)
    y = np.tile(list(amplitudes), count)
    X = np.sin(np.linspace(0, 12, 24)) + rng.normal(0, 0.1, (len(y), 3, 24))
    X *= np.array([amplitudes[label] for label in y])[:, np.newaxis, np.newaxis]
    X[:, 1] += 9.81
    return Dataset(X * np.reshape(factors, (-1, 1)), y, channel_names=CHANNEL_NAMES)


def write_motions(path, **options):
    data = make_motions(**options)
    save(path, data.X, data.y, channel_names=CHANNEL_NAMES)


def parse_factors(message):
    """Return each named channel's ratio to the training set's values."""
    factors = {}
    for names, number, size in re.findall(r"of ([\w, ]+) are about ([\d.]+) times (\w+)", message):
        factor = float(number) if size == "larger" else 1 / float(number)
        factors |= dict.fromkeys(names.split(", "), factor)
    return factors


@pytest.fixture(scope="module")
def classifier():
    return DTWClassifier().fit(make_motions())


@pytest.mark.parametrize("estimator", RAW_CLASSIFIERS, ids=repr)
def test_other_units_are_refused_unless_the_check_is_off(estimator, tmp_path):
    fitted = clone(estimator).fit(make_motions())
    fitted.save(tmp_path / "model.tsir")
    model = load_model(tmp_path / "model.tsir")
    queries = make_motions(seed=1, factors=1 / 9.81)
    for method in fitted.predict, fitted.predict_proba, fitted.score, model.predict, model.columns:
        with pytest.raises(ValueError, match="check_units=False"):
            method(queries)
    unchecked = load_model(tmp_path / "model.tsir", check_units=False)
    assert_array_equal(
        fitted.set_params(check_units=False).predict(queries.X), unchecked.predict(queries)
    )


def test_kneighbors_refuses_other_units(classifier):
    with pytest.raises(ValueError, match="other units"):
        classifier.kneighbors(make_motions(factors=1000).X)


@pytest.mark.parametrize(
    "factors",
    [
        [9.81, 9.81, 1],
        [1 / 9.81, 1 / 9.81, 1],
        [1, 1, 57.3],
        [1, 1, 1 / 57.3],
        [1 / 9.81, 1 / 9.81, 57.3],
        [1000, 1000, 1000],
        [0.001, 0.001, 0.001],
    ],
)
def test_refusal_names_the_channels_and_their_factors(classifier, factors):
    with pytest.raises(ValueError, match="other units") as error:
        classifier.predict(make_motions(seed=1, factors=factors))
    expected = {name: f for name, f in zip(CHANNEL_NAMES, factors, strict=True) if f != 1}
    assert parse_factors(str(error.value)) == pytest.approx(expected, rel=0.05)


def test_raw_counts_with_an_offset_are_refused_with_the_factor_of_their_spread(classifier):
    with pytest.raises(ValueError, match="offset") as error:
        classifier.predict(make_motions(seed=1, factors=100).X + 32768)
    expected = dict.fromkeys(CHANNEL_NAMES, 100)
    assert parse_factors(str(error.value)) == pytest.approx(expected, rel=0.05)


def test_large_batch_of_unequal_lengths_is_refused(classifier):
    X = make_motions(seed=1, factors=[1, 1, 1 / 9.81], count=256).X
    with pytest.raises(ValueError, match="gx"):
        classifier.predict([series[:, : 20 + index % 5] for index, series in enumerate(X)])


@pytest.mark.parametrize("amplitude", [0.001, 0.15, 0.3, 3.0, 6.0])
@pytest.mark.parametrize("count", [1, 2, 30])
def test_batch_at_rest_or_of_one_extreme_class_is_classified(classifier, amplitude, count):
    expected = "soft" if amplitude < 1 else "hard"
    queries = make_motions(seed=1, amplitudes={expected: amplitude}, count=count)
    assert classifier.score(queries) == 1


@pytest.mark.parametrize("factor", [0, 0.001, 1000])
@pytest.mark.parametrize("count", [2, 3, 24])
def test_one_odd_query_among_ordinary_ones_is_classified(classifier, factor, count):
    queries = make_motions(seed=1)
    X = queries.X[:count]
    X[0] *= factor
    assert_array_equal(classifier.predict(X)[1:], queries.y[1:count])


def test_disconnected_channel_is_not_another_unit(classifier):
    queries = make_motions(seed=1, factors=[1, 1, 0])
    unchecked = DTWClassifier(check_units=False).fit(make_motions())
    assert_array_equal(classifier.predict(queries), unchecked.predict(queries))


def test_one_array_is_classified_but_a_dataset_of_one_is_checked(classifier):
    X = make_motions(seed=1, factors=1000).X[:1]
    assert classifier.predict(X).tolist() == classifier.predict(list(X)).tolist() == ["hard"]
    with pytest.raises(ValueError, match="other units"):
        classifier.predict(Dataset(X))


@pytest.mark.parametrize(
    "estimator, is_normalized",
    [
        (DTWClassifier(normalize=True), False),
        (DTWClassifier(normalize="auto"), True),
        (ShapeletForest(20, scale_windows=True), False),
        (ShapeletForest(20), True),
        (PrototypeClassifier(keep=1), True),
    ],
    ids=repr,
)
def test_scale_invariant_model_accepts_any_units(estimator, is_normalized):
    train = make_motions()
    fitted = clone(estimator).fit(z_normalize(train.X) if is_normalized else train.X, train.y)
    X = make_motions(seed=1).X
    assert_array_equal(fitted.predict(1024 * X), fitted.predict(X))


def test_cross_validation_holds_out_a_group_in_other_units():
    parts = [make_motions(seed, factor) for seed, factor in enumerate([1, 1, 1000])]
    X = np.concatenate([part.X for part in parts])
    data = Dataset(X, np.tile(parts[0].y, 3), np.repeat([0, 1, 2], len(parts[0].y)))
    assert DTWClassifier(IRM()).fit(data).n_samples_fit_ > 0
    assert not compare(data, ["random"], [6], resamples=2).failures


def test_compare_refuses_a_test_part_in_other_units():
    pair = make_motions(), make_motions(seed=1, factors=1000)
    with pytest.raises(ValueError, match="other units"):
        compare(pair, ["random"], [6])
    assert compare(pair, ["random"], [6], check_units=False).rows
    assert compare(pair, ["random"], [6], normalize=True).rows


def test_two_queries_in_g_are_refused_by_four_training_series(tsir):
    amplitudes = {"soft": 1.0, "hard": 5.0}
    write_motions("train.csv", amplitudes=amplitudes, count=2)
    write_motions("queries.csv", seed=1, factors=1 / 9.81, amplitudes=amplitudes, count=1)
    run = tsir("classify train.csv queries.csv")
    assert run.status == 1
    assert parse_factors(run.err)["az"] == pytest.approx(1 / 9.81, rel=0.05)


@pytest.mark.parametrize(
    "command",
    [
        "classify train.csv test.csv",
        "classify small.csv test.csv",
        "reduce train.csv --keep 3 --test test.csv",
        "forest train.csv --trees 20 --test test.csv",
        "train train.csv --keep 1 --test test.csv",
    ],
)
def test_commands_refuse_other_units_unless_the_flag_is_given(tsir, command):
    write_motions("train.csv")
    write_motions("test.csv", seed=1, factors=[1, 1, 57.3])
    tsir("reduce train.csv --keep 3 --no-check -o small.csv")
    run = tsir(command)
    assert run.status == 1
    assert "--no-check-units" in run.err
    assert parse_factors(run.err) == pytest.approx({"gx": 57.3}, rel=0.05)
    assert tsir(command, "--no-check-units").status == 0


def test_novelty_and_reject_never_refuse(tsir):
    write_motions("queries.csv", seed=1, factors=1000)
    fitted = PrototypeClassifier(keep=1).fit(make_motions())
    fitted.save("model.tsir")
    assert fitted.novelty(make_motions(seed=1, factors=1000)).min() == 1
    assert tsir("classify model.tsir queries.csv --reject 5% --json").json["rejected"] == 24


def test_settings_file_keeps_the_statistics_of_the_whole_set(tsir):
    write_motions("train.csv")
    tsir("reduce train.csv --keep 3 --method centroids --no-check -o small.csv")
    path = Path("small.csv.tsir.json")
    record = json.loads(path.read_text())
    X = make_motions().X
    statistics = record.pop("statistics")
    assert_allclose(statistics["levels"], np.quantile(X.mean(axis=2), [0, 0.5, 1], axis=0))
    assert_allclose(statistics["spreads"][::2], np.quantile(X.std(axis=2), [0, 1], axis=0))
    path.write_text(json.dumps(record))
    assert set(load_model("small.csv").predict(1000 * X)) == {"hard"}


@pytest.mark.parametrize(
    "rows", [[[1, 1, 1]] * 2, [[2, 2, 2], [1, 1, 1], [3, 3, 3]], [[-1] * 3] * 3, [[None] * 3] * 3]
)
def test_load_model_rejects_invalid_statistics(classifier, tmp_path, rows):
    path = tmp_path / "model.tsir"
    classifier.save(path)
    with np.load(path) as archive:
        arrays = dict(archive)
    header = json.loads(arrays["header"].tobytes())
    header["statistics"]["spreads"] = rows
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with path.open("wb") as stream:
        np.savez(stream, **arrays)
    with pytest.raises(ValueError, match="statistics"):
        load_model(path)
