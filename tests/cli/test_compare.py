"""tsir compare."""

import csv
import json
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from tsir_ref import make_cbf, save


@pytest.fixture
def sets(tmp_path):
    (tmp_path / "sets").mkdir()
    rng = np.random.default_rng(0)
    for seed, name in enumerate(["=one", "raw"]):
        for part, offset in ("TRAIN", 0), ("TEST", 100):
            X, y = make_cbf(8, 24, random_state=seed + offset)
            levels = rng.normal(0, 50, (len(X), 1)) if name == "raw" else 0
            save(tmp_path / f"sets/{name}_{part}.tsv", X + levels, y)


def test_agrees_with_reduce_on_raw_signals(tsir, sets):
    rows = tsir("compare sets/raw_TRAIN.tsv --methods irm --budgets 25% --json").json["rows"]
    cost = tsir("reduce sets/raw_TRAIN.tsv --test sets/raw_TEST.tsv --keep 25% --json").json["cost"]
    assert [row["error"] for row in rows] == [cost["error_before"], cost["error_after"]]


def test_several_sets_get_statistics_a_table_and_a_plot(tsir, sets):
    pytest.importorskip("matplotlib")
    command = "compare sets --methods irm,random --budgets 25%,osp --jobs 1"
    run = tsir(f"{command} -o rows.csv --plot curves.svg")
    assert "wins/draws/losses against irm" in run.out
    rows = list(csv.DictReader(Path("rows.csv").read_text().splitlines()))
    assert [row["dataset"] for row in rows] == ["'=one"] * 4 + ["raw"] * 4
    assert "OSP" in Path("curves.svg").read_text()
    again = tsir(f"{command} --json").json
    assert again["reused"] == 8
    assert sum(entry["mean_rank"] for entry in again["statistics"] if entry["budget"]) == 6


def test_a_lone_file_is_split_and_the_forest_can_join(tsir, cbf):
    rows = tsir("compare train.tsv --methods random --budgets 6 --forest --json").json["rows"]
    assert [(row["method"], row["kept"]) for row in rows] == [
        ("full", 24),
        ("random", 6),
        ("forest", 24),
    ]


def test_a_failing_set_is_named_and_the_rest_finish(tsir, sets):
    Path("sets/raw_TRAIN.tsv").write_text("bell\t1\t2\nbell\t1\toops\n")
    run = tsir("compare sets --jobs 1 -o rows.csv")
    assert (run.status, run.err.count("\n")) == (1, 1)
    assert "oops" in run.err
    assert "=one" in Path("rows.csv").read_text()


def test_exits_with_the_cause_if_no_set_has_results(tsir):
    Path("bad.tsv").write_text("bell\t1\t2\nbell\t1\toops\n")
    run = tsir("compare bad.tsv -o rows.csv --json")
    assert run.status == 1
    assert "oops" in run.err
    assert "oops" in json.loads(run.out)["failures"]["bad"]
    assert not Path("rows.csv").exists()


def test_reports_how_many_distinct_splits_ran(tsir):
    X, y = make_cbf(6, 24)
    save("three.csv", X, y, groups=np.arange(18) // 2 % 3)
    run = tsir("compare three.csv --methods irm --resamples 9 --jobs 1")
    assert "mean of 3" in run.out


def test_never_replaces_an_input(tsir, sets):
    assert "is an input" in tsir("compare sets -o sets/raw_TEST.tsv").err


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("--methods random,irm --budgets osp", 1, "random has no OSP"),
        ("--methods irmm", 2, "choose from"),
        ("--methods irm,forest", 2, "--forest"),
    ],
)
def test_a_method_is_never_dropped_in_silence(tsir, sets, options, status, cause):
    run = tsir(f"compare sets {options}")
    assert run.status == status
    assert cause in run.err


def test_a_set_counts_once_however_it_is_named(tsir, sets, monkeypatch):
    monkeypatch.setenv("TSIR_DATA", "sets")
    names = "sets/raw_TEST.tsv sets/raw_TRAIN.tsv ./sets/../sets/raw_TRAIN.tsv raw"
    report = tsir(f"compare {names} --methods random --budgets 6 --json").json
    assert [row["dataset"] for row in report["rows"]] == ["raw", "raw"]


def test_says_that_figures_are_means(tsir, cbf):
    assert "mean of 3" in tsir("compare train.tsv --methods irm --resamples 2 --jobs 1").out


def alive(pid):
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


BUSY = """
import os, time
from pathlib import Path
from tsir_ref import compare

class Busy:
    def fit_resample(self, X, y):
        Path(f"{os.getpid()}.pid").touch()
        time.sleep(60)

compare("sets", [Busy()], n_jobs=2)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_workers_end_with_a_killed_parent(sets, tmp_path, name):
    def eventually(condition):
        return any(condition() or time.sleep(0.05) for _ in range(400))

    with subprocess.Popen([sys.executable, "-c", BUSY], cwd=tmp_path) as parent:
        started = eventually(lambda: len(list(tmp_path.glob("*.pid"))) == 2)
        parent.send_signal(getattr(signal, name))
    assert started
    assert eventually(lambda: not any(alive(file.stem) for file in tmp_path.glob("*.pid")))
