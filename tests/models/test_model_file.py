"""The .tsir file: what it keeps, and what becomes of one that is damaged."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.exceptions import NotFittedError

from tests import samples
from tsir_ref import (
    IRM,
    DTWClassifier,
    PrototypeClassifier,
    ShapeletForest,
    load,
    load_model,
    make_cbf,
    save,
)
from tsir_ref.data import Dataset

pytestmark = pytest.mark.usefixtures("brief_learning")
X, y = make_cbf(4, 16)
each_kind = pytest.mark.parametrize(
    "estimator",
    [
        DTWClassifier(n_neighbors=3, metric="crd"),
        ShapeletForest(3, 3),
        ShapeletForest(3, readout="linear"),
        PrototypeClassifier(),
    ],
    ids=["knn", "forest", "linear", "prototypes"],
)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "m.tsir"


def rewrite(file, header=(), **arrays):
    """A whole file with right checksums, as a faulty writer would make it."""
    with np.load(file) as old:
        text = json.dumps(json.loads(old["header"].tobytes()) | dict(header))
        arrays = {**old, "header": np.frombuffer(text.encode(), np.uint8), **arrays}
    with file.open("wb") as stream:
        np.savez(stream, **arrays)


@each_kind
@pytest.mark.parametrize(
    "labels",
    [
        np.array(["é\n", "=1"]), np.array(["b", "a"], object), np.array([True, False]),
        np.array([2**63 + 1, 2**63], np.uint64), np.array([-1, 1], np.int8), np.array([2.0, 1.0]),
    ],
    ids=lambda labels: labels.dtype.name,
)  # fmt: skip
def test_labels_come_back_as_they_went_in(estimator, labels, file):
    estimator.fit(X, np.tile(labels, 6)).save(file)
    assert_array_equal(load_model(file).classes_, estimator.classes_, strict=True)
    assert_array_equal(load_model(file).predict(X + 0.1), estimator.predict(X + 0.1), strict=True)


@each_kind
def test_it_keeps_channel_names_and_the_range_of_lengths(estimator, file):
    series = samples.unequal_multivariate(np.random.default_rng(0), 12, 20)
    estimator.fit(Dataset(series, y, channel_names=("ax", "ay", "az"))).save(file)
    lengths = [s.shape[1] for s in series]
    schema = load_model(file).schema
    assert (schema.channels, schema.channel_names) == (3, ("ax", "ay", "az"))
    assert (schema.shortest, schema.longest) == (min(lengths), max(lengths))


def test_it_keeps_a_data_frames_row_names(file):
    frame = pd.DataFrame(X, index=[f"take {i}" for i in range(12)])
    classifier = DTWClassifier(IRM(5)).fit(frame, y)
    classifier.save(file)
    kept = frame.iloc[classifier.reducer_.sample_indices_]
    assert load_model(file).columns(kept)["nearest"].tolist() == kept.index.tolist()


def test_a_forests_file_holds_only_the_values_of_its_shapelets(file):
    X, y = make_cbf(100)
    forest = ShapeletForest(5, max_length=0.2).fit(X, y)
    forest.save(file)
    with np.load(file) as arrays:
        assert len(arrays["values"]) <= forest.growth_.cuts["length"].sum() < X.size / 10


@each_kind
def test_no_cut_or_changed_byte_changes_an_answer(estimator, file):
    estimator.fit(X, y).save(file)
    whole, expected = file.read_bytes(), estimator.predict_proba(X + 0.1)
    for at in range(0, len(whole), len(whole) // 500 | 1):
        file.write_bytes(whole[:at])
        with pytest.raises(ValueError, match="damaged or cut short"):
            load_model(file)
        file.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :])
        try:
            assert_array_equal(load_model(file).predict_proba(X + 0.1), expected)
        except ValueError as error:
            assert "damaged or cut short" in str(error)


@each_kind
def test_no_array_can_lead_the_core_astray(estimator, file):
    estimator.fit(X, y).save(file)
    whole, refused = file.read_bytes(), 0
    with np.load(file) as stored:
        arrays = {name: stored[name] for name in stored if name != "header"}
    for name, array in arrays.items():
        array = array if array.dtype.kind == "f" else array.astype(np.int64)
        wild = [np.nan, np.inf, 1e300] if array.dtype.kind == "f" else [-2, 0, 2**40, 2**63 - 1]
        changes = [array[:-1], array[:0], array[None], array.astype("f4"), array[::-1]]
        changes += [np.full_like(array, value) for value in wild]
        changes += [np.concatenate([np.full_like(array[:1], v), array[1:]]) for v in wild]
        for changed in changes:
            file.write_bytes(whole)
            rewrite(file, **{name: changed})
            try:
                model = load_model(file)
            except ValueError as error:
                refused += "damaged" in str(error)
            else:
                assert np.allclose(model.predict_proba(X).sum(axis=1), 1)
    assert refused > 7 * len(arrays)


@pytest.mark.parametrize(
    "header",
    [
        {"kind": "other"}, {"classes": []}, {"classes": ["b", "a", "c"]}, {"label_type": "U999"},
        {"channels": 2}, {"channels": 0}, {"channel_names": [1]}, {"k": 13}, {"ids": ["one"]},
        {"settings": {}}, {"format": "1"}, {"longest": 1},
    ],
    ids=str,
)  # fmt: skip
def test_a_header_that_does_not_fit_is_refused(header, file):
    DTWClassifier().fit(X, y).save(file)
    rewrite(file, header)
    with pytest.raises(ValueError, match="damaged"):
        load_model(file)


def test_a_newer_file_asks_for_a_newer_release(file):
    DTWClassifier().fit(X, y).save(file)
    rewrite(file, {"format": 2, "kind": "unheard of"})
    with pytest.raises(ValueError, match=r"format 2.*upgrade"):
        load_model(file)


class Trap:
    def __reduce__(self):
        return Path("sprung").touch, ()


def test_nothing_is_unpickled(file, monkeypatch):
    monkeypatch.chdir(file.parent)
    DTWClassifier().fit(X, y).save(file)
    rewrite(file, y=np.array([Trap()]))
    with pytest.raises(ValueError, match="damaged"):
        load_model(file)
    assert not Path("sprung").exists()


def test_what_cannot_be_saved_or_opened_says_why(file):
    with pytest.raises(NotFittedError):
        DTWClassifier().save(file)
    with pytest.raises(ValueError, match="your own DTW"):
        DTWClassifier(backend=lambda q, c, radius: 0).fit(X, y).save(file)
    with pytest.raises(ValueError, match=r"must end in \.tsir"):
        DTWClassifier().fit(X, y).save(file.with_suffix(".csv"))
    with pytest.raises(FileNotFoundError):
        load_model(file)
    save(file.with_suffix(".csv"), X, y)
    with pytest.raises(ValueError, match=r"no m\.csv\.tsir\.json beside it"):
        load_model(file.with_suffix(".csv"))
    DTWClassifier().fit(X, y).save(file)
    with pytest.raises(ValueError, match="use load_model"):
        load(file)


def test_a_failed_write_leaves_the_old_model(file, monkeypatch):
    DTWClassifier().fit(X, y).save(file)
    before = file.read_bytes()
    monkeypatch.setattr(np, "savez", lambda stream, **_: stream.write(b"PK") / 0)
    with pytest.raises(ZeroDivisionError):
        ShapeletForest(3).fit(X, y).save(file)
    assert (file.read_bytes(), list(file.parent.iterdir())) == (before, [file])


@pytest.mark.parametrize(
    "command", ["reduce -o m.tsir", "reduce -o m.arff", "forest -o m.tsir", "train -o m.tsir"]
)
def test_classifying_imports_no_heavy_library(tsir, cbf, command):
    assert tsir(command, "train.tsv").status == 0
    name = command.split()[-1]
    program = (
        "import sys, tsir_ref.cli; "
        f"tsir_ref.load_model({name!r}).predict([[1, 2, 3] * 11]); "
        f"assert tsir_ref.cli.main(['classify', {name!r}, 'test.tsv', '-o', 'out.csv']) == 0; "
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {"sklearn", "scipy", "pandas", "rich", "joblib"}.isdisjoint(loaded)


def test_a_model_takes_no_other_settings(tsir, cbf):
    tsir("reduce train.tsv -o m.tsir")
    assert "has its own --window" in tsir("classify m.tsir test.tsv --no-normalize").err
    assert "is a model" in tsir("reduce m.tsir").err
