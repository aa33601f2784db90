"""Work that is shared among threads gives the same bits as one thread."""

import os
import subprocess
import sys
from unittest.mock import patch

import numpy as np
import pytest
from joblib import Parallel, delayed, parallel_config
from numpy.testing import assert_array_equal

from tests import samples
from tsir_ref import IRM, DTWClassifier, Insight, NaiveRank, dtw_matrix, nearest
from tsir_ref.backends import c
from tsir_ref.backends.threads import split, thread_count

THREADS = 2, 3, 7
long_enough = samples.each("make", samples.duplicates, samples.unequal_multivariate)


@pytest.fixture
def pools(monkeypatch):
    """The number of threads in each pool that has run."""
    sizes, run_blocks = [], c.run_blocks

    def recording(task, blocks, threads, cancel):
        sizes.append(threads)
        return run_blocks(task, blocks, threads, cancel)

    monkeypatch.setattr(c, "run_blocks", recording)
    return sizes


@samples.needs_c
@long_enough
@pytest.mark.parametrize("function", [dtw_matrix, nearest])
@pytest.mark.parametrize("count", [None, 131], ids=["against itself", "against others"])
def test_distances_and_neighbours(make, function, count, pools):
    X = make(np.random.default_rng(0), 203, 40)
    Y = count and X[-count:]
    expected = function(X, Y, radius=10)
    for backend in samples.C_BACKENDS:
        for n_jobs in THREADS:
            pools.clear()
            assert_array_equal(function(X, Y, radius=10, backend=backend, n_jobs=n_jobs), expected)
            assert pools == [n_jobs]


@samples.needs_c
def test_entropies(pools):
    A = np.random.default_rng(0).integers(1, 9, size=(301, 2, 70), dtype=np.int16)
    expected = c.CBackend().difference_entropies(A, A)
    for backend in samples.C_BACKENDS:
        for threads in THREADS:
            pools.clear()
            assert_array_equal(backend.on_threads(threads).difference_entropies(A, A), expected)
            assert pools == [threads]


@samples.needs_c
@pytest.mark.parametrize(
    "reducer", [IRM(0.6), IRM(0.6, "hybrid"), NaiveRank(0.3), Insight(0.3)], ids=repr
)
def test_reducers(reducer, pools):
    rng = np.random.default_rng(0)
    X = samples.duplicates(rng, 800, 100)
    y = X[:, -1] > 0
    X_expected, y_expected = reducer.set_params(backend="c", n_jobs=1).fit_resample(X, y)
    for backend, n_jobs in zip(samples.C_BACKENDS, THREADS, strict=False):
        X_small, y_small = reducer.set_params(backend=backend, n_jobs=n_jobs).fit_resample(X, y)
        assert_array_equal(X_small, X_expected)
        assert_array_equal(y_small, y_expected)
        assert n_jobs in pools


@pytest.mark.parametrize("count", [1, 2, 7, 64, 65, 1000, 20_001])
def test_blocks_cover_the_work_once(count):
    for threads in 1, 2, 3, 100:
        for multiple in 1, 8, 64:
            blocks = sorted(split(count, threads, multiple))
            assert [i for block in blocks for i in range(*block)] == list(range(count))


@pytest.fixture
def eight_cores(monkeypatch, tmp_path):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setattr("tsir_ref.backends.threads.CGROUP", tmp_path)
    monkeypatch.delenv("LOKY_MAX_CPU_COUNT", raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # It counts only in a joblib worker.


def counts():
    return [thread_count(n) for n in (None, 1, 3, -1, -2, -100)]


def test_n_jobs_counts_as_in_scikit_learn(eight_cores, monkeypatch):
    assert counts() == [1, 1, 3, 8, 7, 1]
    with parallel_config(n_jobs=-3):
        assert counts() == [6, 1, 3, 8, 7, 1]
    with parallel_config("sequential"):
        assert counts() == [1] * 6
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "4")
    assert counts() == [1, 1, 3, 4, 3, 1]


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "250000 100000"}, 3),
        ({"cpu.max": "10000 100000"}, 1),
        ({"cpu.max": "6400000 100000"}, 8),
        ({"cpu.max": "max 100000"}, 8),
        ({"cpu/cpu.cfs_quota_us": "200000", "cpu/cpu.cfs_period_us": "100000"}, 2),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 8),
    ],
)
def test_every_core_means_a_containers_quota(files, cores, eight_cores, tmp_path):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text + "\n")
    assert (thread_count(-1), thread_count(5)) == (cores, 5)


def test_a_joblib_worker_keeps_to_its_share(eight_cores):
    def in_worker():
        with patch("os.sched_getaffinity", lambda _: range(8), create=True):
            return [thread_count(n) for n in (None, 3, -1)]

    with parallel_config("loky", n_jobs=2, inner_max_num_threads=1):
        assert Parallel()([delayed(in_worker)()]) == [[1, 3, 1]]


@samples.needs_c
def test_joblibs_setting_reaches_a_model_that_is_already_fitted(pools):
    X = samples.walks(np.random.default_rng(0), 203, 100)
    classifier = DTWClassifier(window=0.5).fit(X, X[:, -1] > 0)
    classifier.predict(X)
    with parallel_config(n_jobs=3):
        classifier.predict(X)
    assert pools[-1] == 3


def test_counting_threads_does_not_import_joblib():
    program = "import sys, tsir_ref; [tsir_ref.nearest([[0], [1]], n_jobs=n) for n in (None, -1)]"
    subprocess.run(
        [sys.executable, "-c", f"{program}; assert 'joblib' not in sys.modules"], check=True
    )
