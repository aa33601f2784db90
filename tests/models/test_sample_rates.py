"""A model keeps its training set's sample rate, and resamples queries that have another."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from tsir_ref import (
    IRM,
    Centroids,
    Dataset,
    DTWClassifier,
    PrototypeClassifier,
    ShapeletForest,
    compare,
    load,
    load_model,
)

pytestmark = pytest.mark.usefixtures("brief_learning")

FREQUENCIES = {"slow": 2, "fast": 8}
"""In Hz. At 200 Hz, "fast" has as many samples in a period as "slow" has at 50 Hz."""

CLASSIFIERS = [
    DTWClassifier(),
    DTWClassifier(IRM(keep=4)),
    DTWClassifier(Centroids(keep=2)),
    ShapeletForest(20),
    PrototypeClassifier(keep=1),
]


def make_waves(sample_rate, seed=0, count=6):
    """Return one second of each wave, and the labels."""
    rng = np.random.default_rng(seed)
    times = np.arange(sample_rate) / sample_rate
    y = list(FREQUENCIES) * count
    X = [np.sin(2 * np.pi * FREQUENCIES[label] * times + rng.uniform(0, 0.5)) for label in y]
    return np.array(X), y


def make_frames(sample_rate, time_style="column", seed=0):
    X, y = make_waves(sample_rate, seed)
    milliseconds = np.arange(sample_rate) * 1000 / sample_rate
    timestamps = pd.Timestamp("2024-05-01") + pd.to_timedelta(milliseconds, unit="ms")
    frames = [pd.DataFrame({"t_ms": milliseconds, "ax": values}) for values in X]
    if time_style == "named index":
        frames = [frame.set_index("t_ms") for frame in frames]
    elif time_style == "datetime index":
        frames = [frame[["ax"]].set_index(timestamps) for frame in frames]
    elif time_style == "datetime column":
        frames = [frame[["ax"]].assign(logged=timestamps) for frame in frames]
    return frames, y


def write_log(path, sample_rate, seed=0):
    frames, y = make_frames(sample_rate, seed=seed)
    parts = [frame.assign(recording=i, label=y[i]) for i, frame in enumerate(frames)]
    pd.concat(parts).to_csv(path, index=False)
    return y


@pytest.mark.parametrize("classifier", CLASSIFIERS, ids=repr)
def test_saved_model_keeps_its_rate_and_resamples_queries(classifier, tmp_path):
    fitted = clone(classifier).fit(Dataset(*make_waves(50), sample_rate=50))
    fitted.save(tmp_path / "model.tsir")
    model = load_model(tmp_path / "model.tsir")
    assert fitted.model_.sample_rate == model.sample_rate == 50
    for sample_rate in 25, 200:
        queries = Dataset(*make_waves(sample_rate, seed=1), sample_rate=sample_rate)
        assert_array_equal(model.predict(queries), queries.y)
        assert fitted.score(queries) == 1
        assert f"{sample_rate} Hz" in model.notes_on(queries)[0]


def test_resampled_queries_equal_the_signal_at_the_model_rate():
    model = DTWClassifier().fit(Dataset(*make_waves(50), sample_rate=50)).model_
    actual = model.queries(Dataset(make_waves(200)[0], sample_rate=200)).to_array()[:, 0]
    assert_allclose(actual[:, 8:-8], make_waves(50)[0][:, 8:-8], atol=0.01)


@pytest.mark.parametrize("model_rate, query_rate", [(50, 50.5), (50, None), (None, 200)])
def test_queries_are_unchanged_unless_two_known_rates_differ(model_rate, query_rate):
    X, y = make_waves(50)
    model = DTWClassifier().fit(Dataset(X, y, sample_rate=model_rate)).model_
    assert model.sample_rate == model_rate
    assert_array_equal(model.queries(Dataset(X, sample_rate=query_rate)).to_array()[:, 0], X)


def test_loaded_queries_are_resampled_with_or_without_like(tmp_path):
    write_log(tmp_path / "train.csv", 50)
    expected = write_log(tmp_path / "queries.csv", 200, seed=1)
    model = DTWClassifier().fit(load(tmp_path / "train.csv")).model_
    plain = load(tmp_path / "queries.csv")
    matched = load(tmp_path / "queries.csv", like=model)
    assert model.predict(plain).tolist() == expected
    assert_array_equal(model.queries(plain).values, model.queries(matched).values)


def test_like_takes_a_fitted_classifier_and_refuses_an_unfitted_one(tmp_path):
    write_log(tmp_path / "train.csv", 50)
    expected = write_log(tmp_path / "queries.csv", 200, seed=1)
    classifier = DTWClassifier()
    for like in classifier, "train.csv":
        with pytest.raises(ValueError, match="like must be"):
            load(tmp_path / "queries.csv", like=like)
    classifier.fit(load(tmp_path / "train.csv"))
    queries = load(tmp_path / "queries.csv", like=classifier)
    assert queries.sample_rate == 50
    assert classifier.predict(queries[0]).tolist() == expected


@pytest.mark.parametrize("style", ["column", "named index", "datetime index", "datetime column"])
@pytest.mark.parametrize("classifier", CLASSIFIERS[:3], ids=repr)
def test_frames_with_times_give_the_rate_in_fit_and_predict(classifier, style):
    fitted = clone(classifier).fit(*make_frames(50, style))
    assert fitted.model_.sample_rate == 50
    assert fitted.model_.schema.channel_names == ("ax",)
    assert fitted.score(*make_frames(200, style, seed=1)) == 1


def test_frames_at_mixed_rates_with_dropped_or_reversed_rows_are_resampled():
    model = DTWClassifier().fit(*make_frames(50)).model_
    fast = make_frames(200)[0][0]
    frames = [fast, fast.drop(index=range(5, 190, 7)), fast[::-1], make_frames(25)[0][0]]
    for series in model.queries(frames):
        assert_allclose(series[0, 16:-16], make_waves(50)[0][0, 16:-16], atol=0.02)


def test_frame_with_unordered_times_is_refused():
    frames, y = make_frames(50)
    frames[3] = frames[3].sample(frac=1, random_state=0)
    with pytest.raises(ValueError, match=r"series 3 .* out of order"):
        DTWClassifier().fit(frames, y)


@pytest.mark.parametrize("reducer", [IRM(keep=4), Centroids(keep=2)], ids=repr)
def test_reducer_output_keeps_the_rate(reducer):
    from_dataset = clone(reducer).fit_resample(Dataset(*make_waves(50), sample_rate=50))
    from_frames = clone(reducer).fit_resample(*make_frames(50))
    assert DTWClassifier().fit(pickle.loads(pickle.dumps(from_dataset))).model_.sample_rate == 50
    assert DTWClassifier().fit(*from_frames).model_.sample_rate == 50


def test_compare_resamples_a_test_set_in_memory():
    train = Dataset(*make_waves(50), sample_rate=50)
    test = Dataset(*make_waves(200, seed=1), sample_rate=200)
    comparison = compare((train, test), ["random"], [4], resamples=1)
    assert {row.error for row in comparison.rows} == {0}
    assert any("200 Hz" in note for note in comparison.notes)


@pytest.mark.parametrize("sample_rate", [0, -50, np.nan, np.inf, "50", True])
def test_dataset_rejects_an_invalid_rate(sample_rate):
    with pytest.raises(ValueError, match="sample_rate"):
        Dataset(*make_waves(50), sample_rate=sample_rate)


def test_dataset_does_not_merge_numbers_and_text_in_a_list():
    with pytest.raises(ValueError, match="among text"):
        DTWClassifier().fit(Dataset([[0, 1], [1, 0]], [1, "1"]))


@pytest.mark.parametrize(
    "command, model",
    [
        ("train --keep 1", "model.tsir"),
        ("forest --trees 20", "model.tsir"),
        ("reduce --keep 4", "model.tsir"),
        ("reduce --keep 4", "small.csv"),
        ("reduce --keep 2 --method centroids", "small.ts"),
    ],
)
def test_classify_resamples_to_the_rate_of_a_written_model(tsir, command, model):
    write_log("train.csv", 50)
    expected = write_log("queries.csv", 200, seed=1)
    assert "50 Hz" in tsir(f"{command} train.csv -o {model}").out
    assert load_model(model).sample_rate == 50
    report = tsir(f"classify {model} queries.csv --json").json
    assert [row["label"] for row in report["queries"]] == expected
    assert any("200 Hz" in note for note in report["notes"])


def test_classify_notes_that_the_model_has_no_rate(tsir):
    DTWClassifier().fit(*make_waves(50)).save("model.tsir")
    write_log("queries.csv", 100)
    assert any(
        "100 Hz" in note for note in tsir("classify model.tsir queries.csv --json").json["notes"]
    )


def test_export_states_the_rate(tsir):
    DTWClassifier().fit(Dataset(*make_waves(50), sample_rate=12.5)).save("model.tsir")
    assert "12.5 Hz" in tsir("export model.tsir -o waves.h").out
    assert "#define WAVES_SAMPLE_RATE 12.5f" in Path("waves.h").read_text()


def test_settings_file_with_an_invalid_rate_is_refused(tsir):
    write_log("train.csv", 50)
    tsir("reduce train.csv --keep 4 -o small.csv")
    path = Path("small.csv.tsir.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"sample_rate": -1}))
    with pytest.raises(ValueError, match="sample_rate"):
        load_model("small.csv")
