"""Committed model files give their recorded results, and the writer keeps their format."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from tests.deploy.device import classified
from tests.golden.cases import CASES, CHANNEL_NAMES, fit_stream_classifier
from tests.golden.outputs import DATA_DIRECTORY, list_key_paths
from tsir_ref import export_c, load, load_model, save, spot

TOLERANCE = 1e-10
"""Relative. exp, log and matrix products differ in their last bits between platforms."""


def read_expected(name):
    return json.loads((DATA_DIRECTORY / f"{name}.json").read_bytes())


def read_arrays(path):
    with np.load(path) as arrays:
        return dict(arrays)


def read_model_file(path):
    """Return the header and the other arrays, without the package's reader."""
    arrays = read_arrays(path)
    return json.loads(arrays.pop("header").tobytes()), arrays


def assert_same_arrays(actual, expected):
    assert actual.keys() == expected.keys()
    for name in expected:
        assert_array_equal(actual[name], expected[name], err_msg=name, strict=True)


def assert_same_rows(actual, expected):
    """Columns that only ``actual`` has are ignored: the key snapshots cover those."""
    assert len(actual) == len(expected) > 0
    for actual_row, expected_row in zip(actual, expected, strict=True):
        for key, value in expected_row.items():
            if isinstance(value, float):
                assert_allclose(actual_row[key], value, rtol=TOLERANCE, err_msg=key)
            else:
                assert actual_row[key] == value, key


@pytest.mark.parametrize("backend", ["c", "python"])
@pytest.mark.parametrize("name", CASES)
def test_model_predicts_recorded_labels_and_probabilities(name, backend):
    expected = read_expected(name)
    model = load_model(DATA_DIRECTORY / f"{name}.tsir", backend=backend)
    X, _ = load(DATA_DIRECTORY / CASES[name].query_file)
    assert_array_equal(model.predict(X), np.array(expected["labels"]), strict=True)
    assert_allclose(model.predict_proba(X), expected["probabilities"], rtol=TOLERANCE)
    if "novelty" in expected["columns"]:
        assert model.novelty(X).tolist() == expected["columns"]["novelty"]


@pytest.mark.parametrize("name", CASES)
def test_classify_prints_recorded_columns(tsir, name):
    columns = read_expected(name)["columns"]
    model_path = DATA_DIRECTORY / f"{name}.tsir"
    query_path = DATA_DIRECTORY / CASES[name].query_file
    report = tsir("classify --json --query-label none", model_path, query_path).json
    assert_same_rows(report["queries"], pd.DataFrame(columns).to_dict("records"))


def test_spot_returns_recorded_events():
    model = load_model(DATA_DIRECTORY / "stream.tsir")
    frame = pd.read_csv(DATA_DIRECTORY / "stream.csv", usecols=CHANNEL_NAMES)
    events = spot(model, frame.to_numpy().T)
    for (start, end, label, confidence), row in zip(events, read_expected("stream"), strict=True):
        assert (start, end, label) == (row["start"], row["end"], row["label"])
        assert_allclose(confidence, row["confidence"], rtol=TOLERANCE)


def test_spot_command_prints_recorded_events(tsir):
    run = tsir("spot --json", DATA_DIRECTORY / "stream.tsir", DATA_DIRECTORY / "stream.csv")
    assert_same_rows(run.json["events"], read_expected("stream"))


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
@pytest.mark.parametrize("name", ["neighbors", "prototypes_multichannel"])
def test_exported_header_predicts_recorded_labels(name, tmp_path):
    expected = read_expected(name)
    export_c(load_model(DATA_DIRECTORY / f"{name}.tsir"), tmp_path / "model.h")
    X, _ = load(DATA_DIRECTORY / CASES[name].query_file)
    class_indices, _, _ = classified(tmp_path, X)
    assert [expected["classes"][index] for index in class_indices] == expected["labels"]


def test_exported_stream_model_defines_its_background_index(tmp_path):
    export_c(load_model(DATA_DIRECTORY / "stream.tsir"), tmp_path / "model.h")
    header, _ = read_model_file(DATA_DIRECTORY / "stream.tsir")
    macro = re.search(r"#define MODEL_BACKGROUND \(?(-?\d+)", (tmp_path / "model.h").read_text())
    assert int(macro[1]) == header["classes"].index("idle")


@pytest.mark.parametrize("name", [*CASES, "stream"])
def test_saving_a_loaded_model_preserves_header_and_arrays(name, tmp_path):
    golden_path = DATA_DIRECTORY / f"{name}.tsir"
    load_model(golden_path).save(tmp_path / "copy.tsir")
    header, arrays = read_model_file(tmp_path / "copy.tsir")
    expected_header, expected_arrays = read_model_file(golden_path)
    # Compare as text, since 1 == 1.0 == True.
    assert json.dumps(header, sort_keys=True) == json.dumps(expected_header, sort_keys=True)
    assert_same_arrays(arrays, expected_arrays)


@pytest.mark.usefixtures("brief_learning")
@pytest.mark.parametrize("name", [*CASES, "stream"])
def test_newly_fitted_model_has_every_golden_key(name, tmp_path):
    if name == "stream":
        classifier = fit_stream_classifier()
    else:
        case = CASES[name]
        classifier = clone(case.estimator).fit(case.make_training_set(seed=1))
    classifier.save(tmp_path / "new.tsir")
    header, arrays = read_model_file(tmp_path / "new.tsir")
    expected_header, expected_arrays = read_model_file(DATA_DIRECTORY / f"{name}.tsir")
    assert set(list_key_paths(header)) >= set(list_key_paths(expected_header))
    assert arrays.keys() >= expected_arrays.keys()


@pytest.mark.parametrize("name", ["univariate.npz", "multichannel.npz"])
def test_saving_a_loaded_npz_preserves_arrays(name, tmp_path):
    copy_path = tmp_path / name
    save(copy_path, load(DATA_DIRECTORY / name))
    assert_same_arrays(read_arrays(copy_path), read_arrays(DATA_DIRECTORY / name))


def test_npz_with_more_channels_than_time_steps_stores_its_layout(tmp_path):
    save(tmp_path / "set.npz", np.ones((2, 100, 3)))
    assert read_arrays(tmp_path / "set.npz")["layout"] == "wide"
