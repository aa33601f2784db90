"""compare: its errors, its store, and failing sets."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from joblib import parallel_config
from scipy import stats

from tests.experiments.examples import Elsewhere
from tsir_ref import IRM, DTWClassifier, compare, make_cbf, save
from tsir_ref.methods import METHODS


def make_set(seed, n=8):
    return (*make_cbf(n, 24, random_state=seed), *make_cbf(25, 24, random_state=seed + 100))


SETS = {f"set{seed}": make_set(seed) for seed in range(3)}


def table(comparison):
    return [row._replace(fit_seconds=0, predict_seconds=0) for row in comparison.rows]


class EveryOther:
    def fit_resample(self, X, y):
        return X[::2], y[::2]


class NeedsManySeries:
    def fit_resample(self, X, y):
        if len(y) < 20:
            raise ValueError("too few")
        return X, y


@pytest.mark.parametrize("settings", [{}, {"window": 0.3, "metric": "cid", "normalize": True}])
def test_every_error_is_the_classifiers(settings):
    X, y, X_test, y_test = SETS["set0"]
    result = compare({"one": SETS["set0"]}, list(METHODS), [0.25, 12, None], **settings)
    assert {row.method for row in result.rows} == {"full", *METHODS}
    for row in result.rows:
        reducer = None if row.method == "full" else METHODS[row.method].build(keep=row.budget)
        classifier = DTWClassifier(reducer, **settings).fit(X, y)
        assert row.kept == classifier.n_samples_fit_
        assert row.error == np.mean(classifier.predict(X_test) != y_test), row


def test_a_users_object_joins_at_its_own_size():
    X, y, X_test, y_test = SETS["set0"]
    _, row = compare({"one": SETS["set0"]}, [EveryOther()], [0.1, 0.5]).rows
    expected = np.mean(DTWClassifier().fit(X[::2], y[::2]).predict(X_test) != y_test)
    assert (row.method, row.kept, row.error) == ("EveryOther", 12, expected)


def test_parallel_gives_the_serial_table():
    serial, parallel = (compare(SETS, resamples=1, n_jobs=n_jobs) for n_jobs in (1, 2))
    assert table(parallel) == table(serial)
    assert {row.resample for row in serial.rows} == {0, 1}


@pytest.mark.parametrize("backend", ["threading", "multiprocessing"])
def test_joblib_sets_how_many_processes_but_not_their_kind(backend):
    with parallel_config(backend, n_jobs=2):
        result = compare(SETS, Elsewhere(), [0.1])
    assert not result.failures


def test_test_labels_in_another_spelling_fail_their_set():
    X, y, X_test, y_test = SETS["set0"]
    with pytest.raises(ValueError, match=r"one: .*'bell' is 'BELL' in the training set"):
        compare({"one": (X, np.char.upper(y), X_test, y_test)}, "random", 3)


def test_statistics_over_sets():
    result = compare(SETS, ["irm", "random"], [0.2])
    ours, theirs = (np.array(list(result.errors(m, 0.2).values())) for m in ("irm", "random"))
    record = sum(ours < theirs), sum(ours == theirs), sum(ours > theirs)
    assert result.wins_draws_losses("irm", "random", 0.2) == record
    assert result.mean_ranks(["irm", "random"], 0.2)["irm"] == pytest.approx(
        (record[0] + 1.5 * record[1] + 2 * record[2]) / 3
    )
    assert result.wilcoxon("irm", "random", 0.2) == pytest.approx(stats.wilcoxon(ours, theirs)[1])


def test_one_failing_set_leaves_the_others():
    result = compare({"small": make_set(0, n=3), **SETS}, [NeedsManySeries()])
    assert result.failures == {"small": "too few"}
    assert {row.dataset for row in result.rows} == set(SETS)


def test_raises_with_every_cause_if_no_set_has_results():
    sets = {"small": make_set(0, n=3), "absent": ("absent.tsv", "absent_too.tsv")}
    with pytest.raises(ValueError, match=r"small: too few.*absent\.tsv"):
        compare(sets, [NeedsManySeries()])
    with pytest.raises(ValueError, match="empty"):
        compare({})


def test_stored_cells_are_reused_and_torn_ones_are_not(tmp_path):
    first = compare(SETS, store=tmp_path)
    assert compare(SETS, store=tmp_path).rows == first.rows  # timings too, so nothing ran
    for cell in sorted(tmp_path.iterdir())[::2]:
        cell.write_text(cell.read_text()[:30])
    assert table(compare(SETS, store=tmp_path)) == table(first)


def test_changed_data_or_settings_are_never_served(tmp_path):
    X, y, X_test, y_test = SETS["set0"]
    base = {"data": {"one": SETS["set0"]}, "methods": {"m": IRM()}, "budgets": [0.3]}
    old = compare(**base, store=tmp_path).rows[-1]
    for change in [
        {"data": {"one": (X[:, ::-1], y, X_test, y_test)}},
        {"data": {"one": (X, y, X_test, np.roll(y_test, 1))}},
        {"methods": {"m": IRM(strategy="hybrid")}},
        {"window": 0.5},
        {"metric": "cid"},
        {"normalize": True},
    ]:
        served = compare(**base | change, store=tmp_path)
        assert served.rows[-1].predict_seconds != old.predict_seconds, change
        assert table(served) == table(compare(**base | change))


KILLED = """
import os, signal, sys
from tsir_ref import compare
from tsir_ref.experiments.store import Store

save, saved = Store.save, []

def save_then_die(*arguments):
    saved.append(save(*arguments))
    if len(saved) == 20:
        os.kill(os.getpid(), signal.SIGKILL)

Store.save = save_then_die
compare(sys.argv[1], store=sys.argv[2])
"""


def test_a_killed_run_resumes_to_the_same_table(tmp_path):
    data, store = tmp_path / "data", tmp_path / "store"
    data.mkdir()
    for name, parts in SETS.items():
        save(data / f"{name}_TRAIN.tsv", *parts[:2])
        save(data / f"{name}_TEST.tsv", *parts[2:])
    assert subprocess.run([sys.executable, "-c", KILLED, data, store]).returncode == -9
    finished = {cell: cell.read_bytes() for cell in store.iterdir()}
    assert len(finished) == 20
    assert table(compare(data, store=store)) == table(compare(data))
    assert all(Path(cell).read_bytes() == content for cell, content in finished.items())
