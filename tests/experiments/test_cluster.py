"""compare on a real Dask scheduler and worker processes, all on loopback."""

import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests import samples
from tests.experiments.examples import ClassMeans, Fatal, small_set, untimed
from tsir_ref import PythonBackend, compare, make_cbf, reproduce, save
from tsir_ref.experiments import cluster as module
from tsir_ref.experiments.store import Store

distributed = pytest.importorskip("distributed")

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
SETS = {"one": small_set()}

NO_PACKAGE = "import sys; sys.modules['tsir_ref'] = None"
NO_CORE = "import sys; sys.modules['tsir_ref._core'] = None"
OTHER_CODE = "from tsir_ref.experiments import store; store.package_digest = lambda: 'other'"
UNFIT = [
    pytest.param(NO_PACKAGE, "lacks this version of tsir-ref", id="no package"),
    pytest.param(OTHER_CODE, "has another version of tsir-ref", id="other code"),
    pytest.param(NO_CORE, "has no C core", id="no core", marks=samples.needs_c),
]


@pytest.fixture
def cluster():
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as cluster:
        yield cluster


@pytest.fixture
def empty():
    with distributed.LocalCluster(n_workers=0, threads_per_worker=1, **LOOPBACK) as cluster:
        yield cluster


@pytest.fixture
def join(empty):
    """Start a worker that first runs some code, and that nothing restarts. Wait until it is in."""
    workers = []

    def start(code="import tests.experiments.examples"):
        flags = "--no-nanny --nthreads 1 --host 127.0.0.1 --dashboard-address 127.0.0.1:0"
        command = [sys.executable, "-m", "distributed.cli.dask_worker", empty.scheduler_address]
        root = Path(__file__).parents[2]
        workers.append(subprocess.Popen([*command, *flags.split(), "--preload", code], cwd=root))
        with distributed.Client(empty, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=120)

    start.workers = workers
    yield start
    for worker in workers:
        worker.kill()
        worker.wait()


@pytest.fixture
def when_waiting(monkeypatch):
    """Do something each time that compare says it is waiting."""
    return lambda act: monkeypatch.setattr(module, "print", lambda *_, **__: act(), raising=False)


def test_a_worker_may_die_midway(cluster, tmp_path, monkeypatch):
    # The workers started in another folder, so these relative paths mean nothing to them.
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    for seed in range(8):
        save(f"data/set{seed}_TRAIN.tsv", *make_cbf(8, 24, random_state=seed))
        save(f"data/set{seed}_TEST.tsv", *make_cbf(8, 24, random_state=seed + 100))
    with distributed.Client(cluster, set_as_default=False) as client:
        victims = list(client.run(os.getpid).values())[:1]
    store_cell = Store.save

    def store_and_kill(*arguments):
        store_cell(*arguments)
        for pid in [victims.pop()] if victims else []:
            os.kill(pid, signal.SIGKILL)

    monkeypatch.setattr(Store, "save", store_and_kill)
    result = compare("data", scheduler=cluster.scheduler_address, store="store")
    assert (victims, result.failures) == ([], {})
    assert untimed(result) == untimed(compare("data"))
    assert len(list(Path("store").iterdir())) == len(result.rows)


@pytest.mark.parametrize(("code", "fault"), UNFIT)
def test_an_unfit_worker_is_refused_early_or_late(code, fault, empty, join, when_waiting, tmp_path):
    when_waiting(lambda: join(code))
    # First it joins a run. Then it is there from the start, and no set need even be read.
    for data in SETS, tmp_path / "unread.tsv":
        with pytest.raises(OSError, match=f"the Dask worker on .*, run by .*, {fault}"):
            compare(data, scheduler=empty.scheduler_address, store=tmp_path)
    assert [worker.poll() for worker in join.workers] == [None]
    assert not list(tmp_path.iterdir())


def test_the_python_backend_needs_no_core(empty, join):
    join(NO_CORE)
    for backend in "python", PythonBackend():
        result = compare(SETS, "random", 3, scheduler=empty.scheduler_address, backend=backend)
        assert untimed(result) == untimed(compare(SETS, "random", 3))


def test_it_waits_again_when_every_worker_has_left(
    empty, join, when_waiting, tmp_path, monkeypatch
):
    monkeypatch.setattr(module, "REMINDER_SECONDS", 10)  # a worker may come and go between polls
    when_waiting(join)
    (tmp_path / "fuse").touch()
    result = compare(SETS, {"m": Fatal(tmp_path / "fuse")}, scheduler=empty.scheduler_address)
    assert untimed(result) == untimed(compare(SETS, {"m": ClassMeans()}))
    assert len(join.workers) == 2


def test_a_method_that_a_worker_cannot_import_fails_only_its_set(empty, join):
    join("import sys; sys.modules['tests'] = None")
    with pytest.raises(ValueError, match=r"one: .*No module named 'tests"):
        compare(SETS, ClassMeans(), scheduler=empty.scheduler_address)
    assert [worker.poll() for worker in join.workers] == [None]


def test_an_adaptive_cluster_grows_from_nothing(empty, capsys):
    empty.adapt(minimum=0, maximum=1, interval="2s")
    assert untimed(compare(SETS, scheduler=empty.scheduler_address)) == untimed(compare(SETS))
    said = f"Waiting for a worker to join the Dask scheduler at {empty.scheduler_address}\n"
    assert capsys.readouterr().err.count(said) == 1


def test_a_stored_run_needs_no_worker(empty, tmp_path, capsys):
    first = compare(SETS, store=tmp_path)
    assert compare(SETS, store=tmp_path, scheduler=empty.scheduler_address).rows == first.rows
    assert "Waiting" not in capsys.readouterr().err


def test_a_scheduler_that_goes_away(empty, when_waiting):
    when_waiting(empty.close)
    with pytest.raises(OSError, match="lost the Dask scheduler at tcp://127"):
        compare(SETS, scheduler=empty.scheduler_address)


@pytest.mark.parametrize("listens", [False, True], ids=["closed", "silent"])
def test_a_scheduler_that_is_not_there(listens, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(module, "PATIENCE", 0.2)
    monkeypatch.delenv("TSIR_DATA", raising=False)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listens:
            port.listen()
        address = f"tcp://127.0.0.1:{port.getsockname()[1]}"
        with pytest.raises(OSError, match="no Dask scheduler answers"):
            compare("demo-cbf", scheduler=address)
        with pytest.raises(OSError, match="no Dask scheduler answers"):
            reproduce(tmp_path, scheduler=address)
    assert "Downloading" not in capsys.readouterr().err
