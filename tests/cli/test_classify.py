"""tsir classify, and the settings that it takes from tsir reduce."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from tests import naive
from tsir_ref import load, save


def rows_of(text):
    return list(csv.DictReader(text.splitlines()))


def with_gains(X, seed=0):
    rng = np.random.default_rng(seed)
    return X * rng.uniform(1, 9, (len(X), 1)) + rng.normal(0, 50, (len(X), 1))


def test_gives_label_neighbour_and_distance(tsir, cbf):
    (X, y), (queries, answers) = cbf
    run = tsir("classify train.tsv test.tsv")
    rows = rows_of(run.out)
    for row, q in zip(rows, queries, strict=True):
        distances = [naive.dtw(q, c, 4) for c in X]
        assert int(row["nearest"]) == np.argmin(distances)
        assert (row["label"], float(row["distance"])) == (y[np.argmin(distances)], min(distances))
    assert f"{np.mean([row['label'] for row in rows] != answers):.5f}" in run.err


def test_unlabelled_queries_get_the_same_answers(tsir, cbf):
    np.savetxt("new.csv", cbf[1][0], delimiter=",")
    labelled, bare = (tsir(f"classify train.tsv {q} --json").json for q in ("test.tsv", "new.csv"))
    assert bare["error"] is None
    for row in labelled["queries"]:
        del row["actual"]
    assert bare["queries"] == labelled["queries"]


def test_a_label_is_not_a_formula_in_the_output(tsir):
    Path("train.tsv").write_text("=1+1\t0.5\t1\nb\t5\t9\n")
    assert tsir("classify train.tsv train.tsv --no-normalize -o out.csv").status == 0
    assert rows_of(Path("out.csv").read_text())[0]["label"] == "'=1+1"


@pytest.mark.parametrize("name", ["small.tsv", "small.csv", "small.ts", "small.arff", "small.npz"])
@pytest.mark.parametrize("method", ["irm", "irm-hybrid"])
def test_a_reduced_file_brings_its_settings(tsir, cbf, name, method):
    for file, (X, y) in zip(["train.tsv", "test.tsv"], cbf, strict=True):
        save(file, with_gains(X), y)
    options = f"--test test.tsv --window 25% --method {method} -o {name} --json"
    reduced = tsir(f"reduce train.tsv {options}").json
    classified = tsir(f"classify {name} test.tsv --json").json
    assert classified["settings"] == reduced["settings"]
    assert (classified["settings"]["radius"], classified["settings"]["normalize"]) == (8, True)
    assert classified["error"] == reduced["cost"]["error_after"]


def test_settings_of_other_series_are_not_used_in_silence(tsir, cbf):
    tsir("reduce train.tsv --window 25% --no-normalize -o small.tsv")
    save("small.tsv", *cbf[0])
    assert "--window 25% --metric dtw --no-normalize" in tsir("classify small.tsv test.tsv").err
    assert tsir("classify small.tsv test.tsv --window 25% --metric dtw --no-normalize").status == 0


@pytest.mark.parametrize("change", [{"format": 2}, {"radius": "wide"}, {"normalize": None}])
def test_damaged_settings_are_named(tsir, cbf, change):
    tsir("reduce train.tsv -o small.tsv")
    path = Path("small.tsv.tsir.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    assert f"{path}: cannot read these settings" in tsir("classify small.tsv test.tsv").err


def test_raw_queries_are_normalised_to_match_a_normalised_set(tsir, cbf):
    save("raw.tsv", with_gains(cbf[1][0]), cbf[1][1])
    clean, raw = (tsir(f"classify train.tsv {q} --json").json for q in ("test.tsv", "raw.tsv"))
    assert [row["nearest"] for row in raw["queries"]] == [q["nearest"] for q in clean["queries"]]


def test_the_level_is_kept_where_it_is_the_signal(tsir):
    y = np.repeat([0, 1], 20)
    save("levels.tsv", np.random.default_rng(0).normal(size=(40, 16)) + 5 * y[:, None], y)
    assert tsir("reduce levels.tsv --json").json["settings"]["normalize"] is False
    assert tsir("reduce levels.tsv --normalize --json").json["settings"]["normalize"] is True


def test_gain_and_offset_cost_nothing_on_two_lead_ecg(tsir, archive):
    paths = [archive / f"ucr/TwoLeadECG/TwoLeadECG_{part}.tsv" for part in ("TRAIN", "TEST")]
    for seed, path in enumerate(paths):
        X, y = load(path)
        save(path.name, with_gains(X, seed), y)
    raw = [path.name for path in paths]
    clean = tsir("classify --json", *paths).json["error"]
    assert tsir("classify --json", *raw).json["error"] == clean
    assert tsir("classify --json --no-normalize", *raw).json["error"] > 0.4
