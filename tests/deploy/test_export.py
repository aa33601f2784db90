"""Exported C gives Python's answers."""

import shutil
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests import samples
from tests.deploy import device
from tsir_ref import (
    DTWClassifier,
    Medoids,
    PrototypeClassifier,
    ShapeletForest,
    export_c,
    load,
    load_model,
    make_cbf,
)

pytestmark = [
    samples.needs_c,
    pytest.mark.skipif(not (shutil.which("cc") and shutil.which("c++")), reason="needs compilers"),
]
needs_cortex_m4 = pytest.mark.skipif(
    not device.HAS_CORTEX_M4, reason="needs arm-none-eabi-gcc and qemu-system-arm"
)
X, y = make_cbf(25, 48)


def ragged(X):
    return [x.reshape(2, -1)[:, i % 9 :] for i, x in enumerate(X)]


SETS = {
    "normalised": lambda: (X, 7 * X + 3),
    "gains": lambda: (X * np.geomspace(0.01, 100, 75)[:, None], X),
    "ragged": lambda: (ragged(X), ragged(X)),
    "pressure": lambda: 2 * (np.stack([X, 101_325 + 40 * X[::-1], 0 * X + 0.1], axis=1),),
    "tight": lambda: 2 * (np.tile(X[:3], (25, 1)) + 1e-3 * X[::-1],),
}
MODELS = {
    "prototypes": PrototypeClassifier(5),
    "1-NN": DTWClassifier(Medoids(6), normalize="auto"),
    "3-NN, CID": DTWClassifier(n_neighbors=3, metric="cid", normalize=True),
}


def check_answers(classifier, queries, folder, compiler):
    export_c(classifier, folder / "model.h")
    queries = [np.float32(query).astype(float) for query in queries]
    labels, confidence, novelty = device.classified(folder, queries, compiler)
    assert_array_equal(classifier.classes_[labels], classifier.predict(queries))
    assert_allclose(confidence, classifier.predict_proba(queries).max(axis=1), atol=5e-3)
    if hasattr(classifier, "novelty"):
        assert_allclose(novelty, classifier.novelty(queries), atol=0.04)
    else:
        assert (novelty == -1).all()


@pytest.mark.parametrize("make", SETS.values(), ids=SETS)
@pytest.mark.parametrize("classifier", MODELS.values(), ids=MODELS)
def test_it_gives_pythons_answers_under_the_sanitizers(classifier, make, tmp_path, brief_learning):
    train, queries = make()
    check_answers(classifier.fit(train[:30], y[:30]), queries[30:], tmp_path, device.SANITIZED)


@pytest.mark.parametrize("classifier", MODELS.values(), ids=MODELS)
@pytest.mark.parametrize(
    "compiler",
    [device.CPP, pytest.param(device.CORTEX_M4, marks=needs_cortex_m4)],
    ids=["c++", "m4"],
)
def test_it_runs_as_cpp_and_on_a_cortex_m4(classifier, compiler, tmp_path):
    check_answers(classifier.fit(ragged(X)[:30], y[:30]), ragged(X)[30:], tmp_path, compiler)


@pytest.mark.parametrize("classifier", MODELS.values(), ids=MODELS)
def test_it_refuses_bad_lengths_and_values(classifier, tmp_path, brief_learning):
    export_c(classifier.fit(X, y), tmp_path / "model.h")
    queries = [np.resize(X[0], n) for n in (0, 15, 145, 16, 144)]
    queries += [np.append(X[0], bad) for bad in (np.nan, np.inf, 1e30)]
    labels, _, _ = device.classified(tmp_path, queries, device.SANITIZED)
    assert np.minimum(labels, 0).tolist() == [-1, -1, -1, 0, 0, -2, -2, -2]


def test_two_models_share_a_program_and_their_labels_stay_text(tmp_path, brief_learning):
    labels = np.array(['"*/ \\', "??/é\n$name", "%s\x017"])[np.arange(75) % 3]
    export_c(PrototypeClassifier().fit(X, labels), tmp_path / "2 b.h")
    export_c(DTWClassifier().fit(X, labels), tmp_path / "a.h")
    (tmp_path / "main.c").write_text(
        '#include <stdio.h>\n#include "a.h"\n#include "2 b.h"\n#include "a.h"\n'
        "int main(void) {\n"
        "    static const float x[48] = {0};\n"
        "    for (int c = 0; c < A_CLASSES; c++)\n"
        '        printf("%s|%s|", a_labels[c], model_2_b_labels[c]);\n'
        "    return a_predict(x, 48) < 0 || model_2_b_predict(x, 48) < 0;\n"
        "}\n"
    )
    subprocess.run([*device.C99, *device.STRICT, "main.c", "-lm"], cwd=tmp_path, check=True)
    printed = subprocess.check_output(tmp_path / "a.out").decode()
    assert printed == "".join(f"{label}|{label}|" for label in np.unique(labels))


@pytest.mark.parametrize(
    ("classifier", "scale", "word"),
    [
        (ShapeletForest(2), 1, "forest"),
        (DTWClassifier(metric="crd"), 1, "CRD"),
        (DTWClassifier(backend=lambda q, c, radius: 0), 1, "your own DTW"),
        (DTWClassifier(), 1e30, "float"),
        (DTWClassifier(), 1e-30, "float"),
    ],
)
def test_what_cannot_be_exported_says_why(classifier, scale, word, tmp_path):
    with pytest.raises(ValueError, match=word):
        export_c(classifier.fit(scale * X, y), tmp_path / "model.h")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("classifier", MODELS.values(), ids=MODELS)
@pytest.mark.parametrize(("offset", "scale"), [(47.3769, 1e-6), (1e8, 1), (-1e8, 1)])
def test_data_that_float32_cannot_resolve_is_refused(
    classifier, offset, scale, tmp_path, brief_learning
):
    series = np.stack([X, offset + scale * X[::-1]], axis=1)
    classifier.fit(series[:30], y[:30]).save(tmp_path / "model.tsir")
    for model in classifier, load_model(tmp_path / "model.tsir"):
        with pytest.raises(ValueError, match=r"float32 cannot resolve channel 1:.*Subtract"):
            export_c(model, tmp_path / "model.h")
    series[:, 1] -= offset
    check_answers(classifier.fit(series[:30], y[:30]), series[30:], tmp_path, device.C99)


def test_an_offset_in_one_class_is_refused(tmp_path):
    series = X + 1e8 * (y == "bell")[:, np.newaxis]
    with pytest.raises(ValueError, match="float32 cannot resolve"):
        export_c(DTWClassifier(normalize=True).fit(series, y), tmp_path / "model.h")


@pytest.mark.parametrize("classifier", MODELS.values(), ids=MODELS)
def test_counts_of_a_24_bit_converter_are_exported(classifier, tmp_path, brief_learning):
    counts = 8_000_000 + np.round(40 * X)
    check_answers(classifier.fit(counts[:30], y[:30]), counts[30:], tmp_path, device.C99)


@needs_cortex_m4
@pytest.mark.parametrize("command", ["train", "reduce --keep 9"])
def test_the_command_gives_the_linkers_sizes(command, tsir, cbf, tmp_path):
    tsir(f"{command} train.tsv -o m.tsir")
    report = tsir("export m.tsir -o model.h --json").json
    flash, ram = device.linked_size(tmp_path)
    assert flash <= report["flash"] <= flash + 1000
    assert report["ram"] == pytest.approx(ram, abs=128)  # the mathematics library has errno
    assert f"{report['flash'] / 1000:.1f} kB" in tsir("export m.tsir -o model.h").out
    assert "must end in .h" in tsir("export m.tsir -o model.c").err


@needs_cortex_m4
def test_eight_gestures_fit_in_32_kb_of_flash_and_8_of_ram(archive, tmp_path):
    folder = archive / "uea/UWaveGestureLibrary"
    train, (queries, _) = (load(*folder.glob(f"*_{split}.ts")) for split in ("TRAIN", "TEST"))
    check_answers(PrototypeClassifier(1).fit(train), queries[::8], tmp_path, device.CORTEX_M4)
    flash, ram = device.linked_size(tmp_path)
    assert flash <= 32_000 and ram <= 8_000
