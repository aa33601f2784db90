"""tsir reduce."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests import naive
from tsir_ref import IRM, load, save
from tsir_ref.methods import METHODS


def error_of(X, y, queries, answers, radius):
    nearest = [np.argmin([naive.dtw(q, c, radius) for c in X]) for q in queries]
    return np.mean(y[nearest] != answers)


def test_reports_and_writes_what_the_estimator_does(tsir, cbf):
    (X, y), test = cbf
    report = tsir("reduce train.tsv --test test.tsv --keep 30% -o small.tsv --json").json
    reducer = IRM(0.3)
    X_small, y_small = reducer.fit_resample(X, y)
    assert_array_equal(load("small.tsv")[0], X_small)
    assert_array_equal(load("small.tsv")[1], y_small)
    assert (report["kept"], report["osp"], report["edited"]) == (9, reducer.osp_, reducer.n_edited_)
    assert report["cost"]["error_before"] == error_of(X, y, *test, radius=4)
    assert report["cost"]["error_after"] == error_of(X_small, y_small, *test, radius=4)
    assert [row["kept"] for row in report["classes"]] == [sum(y_small == c) for c in np.unique(y)]


def test_the_text_report_has_every_figure(tsir, cbf):
    out = tsir("reduce train.tsv --test test.tsv --keep 9").out
    for part in "9 of 30 series", "editing", "OSP", "error", "predict", "recall", "funnel":
        assert part in out


@pytest.mark.parametrize("method", METHODS)
def test_every_method(tsir, cbf, method):
    assert tsir(f"reduce train.tsv --method {method} --keep 6 -o small.csv").status == 0
    assert load("small.csv")[0].shape == (6, 32)


def test_cross_validation_never_scores_a_fitted_series(tsir):
    rng = np.random.default_rng(0)
    save("noise.tsv", rng.normal(size=(200, 12)), rng.integers(2, size=200))
    cost = tsir("reduce noise.tsv --keep 100% --json").json["cost"]
    assert cost["folds"] == 5
    assert cost["error_before"] == cost["error_after"] > 0.35


def test_folds_shrink_and_a_class_of_one_is_kept(tsir):
    save("tiny.tsv", np.random.default_rng(0).normal(size=(8, 9)), list("aaaabbbc"))
    report = tsir("reduce tiny.tsv --json").json
    assert report["cost"]["folds"] == 3
    assert (report["classes"][2]["kept"], report["classes"][2]["recall_after"]) == (1, None)


def test_says_when_there_is_nothing_to_hold_out(tsir):
    Path("two.tsv").write_text("a\t1\t2\nb\t3\t5\n")
    assert "too few series" in tsir("reduce two.tsv --no-normalize").out


def test_groups_stay_in_one_fold(tsir):
    # Each subject repeats one random shape, so only a subject seen in training can be classified.
    rng = np.random.default_rng(0)
    rows = [
        f"s{subject},{'ab'[subject % 2]}," + ",".join(map(str, shape + rng.normal(0, 0.01, 8)))
        for subject, shape in enumerate(rng.normal(size=(40, 8)))
        for _ in range(4)
    ]
    header = "subject,label," + ",".join(f"t{t}" for t in range(8))
    Path("people.csv").write_text("\n".join([header, *rows]))
    assert tsir("reduce people.csv --ignore subject --json").json["cost"]["error_before"] < 0.05
    assert tsir("reduce people.csv --group subject --json").json["cost"]["error_before"] > 0.3


def test_no_check_measures_nothing(tsir, cbf):
    assert tsir("reduce train.tsv --no-check --json").json["cost"] is None


def test_a_name_brings_its_test_split(tsir):
    assert tsir("reduce demo-control --json").json["cost"]["folds"] is None


def test_gaps_are_filled_and_counted(tsir):
    Path("gaps.tsv").write_text("a\tNaN\t2\tNaN\t4\nb\t9\t7\t5\t3\n")
    assert "filled 2 gaps" in tsir("reduce gaps.tsv --no-normalize -o out.tsv").out
    assert load("out.tsv")[0][0].tolist() == [2, 2, 3, 4]


def test_labels_stay_text(tsir, cbf):
    pytest.importorskip("matplotlib")
    (X, _), _ = cbf
    save("odd.tsv", X, np.repeat(["[/red]", "$x^$", "\x1b[2J"], 10))
    run = tsir("reduce odd.tsv --plot odd.svg")
    assert "[/red]" in run.out
    assert "\x1b" not in run.out
    assert "$x^$" in Path("odd.svg").read_text()


BAD = {
    "missing.tsv": "missing.tsv",
    "bad.tsv": "line 2",
    "train.tsv --test bad.tsv": "oops",
    "train.tsv --test train.tsv": "is in the training set",
    "train.tsv --keep 0.3": "a share (30%) or a count",
    "train.tsv --keep 130%": "0% to 100%",
    "train.tsv --window 10": "with its %",
    "train.tsv --jobs 0": "above 0",
    "train.tsv --method random --keep 3 --no-edit": "no editing step",
    "train.tsv --plot kept.txt": ".png",
    "train.tsv --plot nowhere/kept.png": "no such folder",
}


@pytest.mark.parametrize(("arguments", "cause"), BAD.items())
def test_bad_input_gets_one_line_and_no_file(tsir, cbf, arguments, cause):
    Path("bad.tsv").write_text("bell\t0.5\t2\nbell\t0.5\toops\n")
    before = set(Path().iterdir())
    run = tsir(f"reduce {arguments} -o out.tsv")
    assert run.status != 0
    assert (run.out, run.err.count("\n")) == ("", 1)
    assert cause in run.err
    assert set(Path().iterdir()) == before


@pytest.mark.parametrize("output", ["train.tsv", "./test.tsv", "link.tsv"])
def test_never_replaces_an_input(tsir, cbf, output):
    Path("link.tsv").symlink_to("train.tsv")
    before = Path(output).read_bytes()
    assert "is an input" in tsir(f"reduce train.tsv --test test.tsv -o {output}").err
    assert Path(output).read_bytes() == before


def test_fifty_words(tsir, archive):
    train, test = (archive / f"ucr/FiftyWords/FiftyWords_{part}.tsv" for part in ("TRAIN", "TEST"))
    report = tsir("reduce --keep 30% -o small.tsv --json", train, "--test", test).json
    assert round(report["cost"]["error_before"], 5) == 0.23956
    assert len(load("small.tsv")[0]) == 135


def test_every_classification_specimen(tsir, archive):
    specimens = sorted(archive.glob("formats/*/*"))
    assert specimens
    for path in specimens:
        run = tsir("reduce", path)
        assert ("regression" in run.err) if "regression" in path.parent.name else not run.err, path


@pytest.mark.parametrize("method", METHODS)
def test_the_default_budget_is_auto(tsir, cbf, method):
    report = tsir(f"reduce train.tsv --method {method} --no-check --json").json
    assert report["kept"] == len(METHODS[method].build(keep="auto").fit(*cbf[0]).sources_)
    if report["kept"] > 15:
        assert ("--method learned" in report["notes"][-1]) == (method != "learned")


def test_osp_asks_for_the_papers_stop(tsir, cbf):
    assert tsir("reduce train.tsv --keep osp --json").json["kept"] == len(
        IRM().fit(*cbf[0]).sources_
    )
    assert "no OSP" in tsir("reduce train.tsv --keep osp --method medoids").err


def test_the_default_avoids_the_osps_loss_on_italy_power_demand(tsir, archive, monkeypatch):
    monkeypatch.setenv("TSIR_DATA", str(archive / "ucr"))
    auto, osp = (
        tsir(f"reduce ItalyPowerDemand --json {o}").json["cost"] for o in ("", "--keep osp")
    )
    assert auto["error_after"] < 0.07 < 0.3 < osp["error_after"]
