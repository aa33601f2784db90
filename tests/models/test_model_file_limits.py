"""Recompressed, corrupt and oversized model files, and what opening a model imports."""

import subprocess
import sys
import tracemalloc
import zipfile

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tsir_ref import DTWClassifier, load_model, make_cbf
from tsir_ref.models import model_file

X, y = make_cbf(4, length=32)
METHODS = [
    zipfile.ZIP_STORED,
    zipfile.ZIP_DEFLATED,
    zipfile.ZIP_BZIP2,
    zipfile.ZIP_LZMA,
    zipfile.ZIP_ZSTANDARD,
]


@pytest.fixture
def path(tmp_path):
    DTWClassifier().fit(X, y).save(tmp_path / "model.tsir")
    return tmp_path / "model.tsir"


def recompress_model(path, method):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
        archive.writestr("__MACOSX/._header.npy", b"metadata")


@pytest.mark.parametrize("method", METHODS)
def test_recompressed_model_opens(path, method):
    recompress_model(path, method)
    assert_array_equal(load_model(path).predict(X), y)


@pytest.mark.parametrize("offset", [0, 12, 500])
@pytest.mark.parametrize("method", METHODS)
def test_corrupt_member_is_named(path, method, offset):
    recompress_model(path, method)
    content = bytearray(path.read_bytes())
    start = content.index(b"values.npy") + len("values.npy") + offset
    content[start : start + 8] = b"\xff" * 8
    path.write_bytes(content)
    with pytest.raises(ValueError, match=r"values\.npy.* is corrupt"):
        load_model(path)


def test_recompressed_model_over_the_limit_is_refused(path, monkeypatch):
    monkeypatch.setattr(model_file, "MAX_DECOMPRESSED_BYTES", 1000)
    DTWClassifier().fit(np.zeros((12, 500)), y).save(path)
    assert load_model(path).schema.longest == 500
    recompress_model(path, zipfile.ZIP_DEFLATED)
    with pytest.raises(ValueError, match=r"recompressed.*limit .* 1,000"):
        load_model(path)


def test_save_and_load_model_share_one_limit(path, monkeypatch):
    content = path.read_bytes()
    classifier = DTWClassifier().fit(X, y)
    monkeypatch.setattr(model_file, "MAX_MODEL_BYTES", len(content))
    classifier.save(path)
    assert_array_equal(load_model(path).predict(X), y)
    monkeypatch.setattr(model_file, "MAX_MODEL_BYTES", len(content) - 1)
    for operation in load_model, classifier.save:
        with pytest.raises(ValueError, match=f"limit .* {len(content) - 1:,}"):
            operation(path)
    assert path.stat().st_size == len(content)


@pytest.mark.parametrize("is_zip", [False, True])
def test_large_file_that_is_no_model_is_refused_unread(path, is_zip):
    with path.open("wb") as stream:
        if is_zip:
            np.savez(stream, X=np.zeros(2_000_000))
        else:
            stream.truncate(10**9)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="not a model"):
            load_model(path)
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak_bytes < 10**6


def test_opening_a_model_and_predicting_import_no_table_reader(path):
    program = (
        f"import sys, tsir_ref; tsir_ref.load_model({str(path)!r}).predict({X.tolist()}); "
        "print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "tsir_ref.models.neighbors" in modules
    assert not [name for name in modules if name.startswith("tsir_ref.data.tables")]
