"""Pieces of a class's only recording give no error estimate, but still train a usable model."""

import numpy as np
import pytest

from tsir_ref import PrototypeClassifier, ShapeletForest, compare, load, save


def write_recordings(path, labels):
    """Each recording has its own level, which is all that tells it from the others."""
    noise = np.random.default_rng(0).normal(size=(len(labels), 16 * 10))
    save(path, noise + 10 * np.arange(len(labels))[:, np.newaxis], list(labels))


def test_no_command_reports_an_error(tsir, brief_learning):
    write_recordings("set.ts", "ab")
    report = tsir("train set.ts --cut 16 --json").json
    assert report["held_out"] is None
    assert [row["recall"] for row in report["classes"]] == [None, None]
    assert "one recording" in " ".join(report["notes"])
    assert tsir("reduce set.ts --cut 16 --json").json["cost"] is None
    for readout in "votes", "linear":
        report = tsir(f"forest set.ts --cut 16 --trees 9 --readout {readout} --json").json
        assert report["error"] is report["oob_error"] is None
    for command in "train", "reduce":
        assert "0.000" not in tsir(f"{command} set.ts --cut 16").out
    with pytest.raises(ValueError, match="recordings to hold any out"):
        compare("set.ts", cut=16, store=None)


def test_only_classes_of_several_recordings_are_scored(tsir, brief_learning):
    write_recordings("set.ts", "abbcc")
    for command, key in (
        ("train", "recall"),
        ("forest --trees 30", "recall"),
        ("reduce", "recall_before"),
    ):
        rows = tsir(f"{command} set.ts --cut 16 --json").json["classes"]
        assert [row[key] is None for row in rows] == [True, False, False]


def test_the_models_are_still_trained_and_calibrated(tmp_path, brief_learning):
    write_recordings(tmp_path / "set.ts", "ab")
    data = load(tmp_path / "set.ts", cut=16)
    X, y = data
    classifier = PrototypeClassifier().fit(X, y, groups=data.groups)
    assert classifier.held_out_ is None
    assert classifier.score(X, y) == 1
    assert classifier.novelty(X).mean() < 0.9
    forest = ShapeletForest(30, scale_windows=False, oob_score=True).fit(data)
    assert np.isnan(forest.oob_score_)
    assert forest.predict_proba(X).max(axis=1).mean() > 0.9  # every bag has both classes
