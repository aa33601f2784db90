"""Run jobs on a Dask cluster, on workers that are known to run the same code."""

import pickle
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from queue import Empty, SimpleQueue
from socket import gethostname
from time import monotonic
from typing import Any
from uuid import uuid4

from tsir_ref.backends import BackendLike, PythonBackend, extension
from tsir_ref.experiments import store
from tsir_ref.experiments.running import Done, Job, Save, cause, run_job
from tsir_ref.experiments.scoring import Score

PATIENCE = 3
"""Seconds to wait for the scheduler to answer."""

POLL_SECONDS = 1
"""How soon it is noticed that workers have come or gone."""

REMINDER_SECONDS = 300


def run_on_cluster(
    jobs: Iterable[Job], save: Save, address: str, backend: BackendLike
) -> Iterator[Done]:
    """Dask gives a lost worker's jobs to another."""
    topic = f"tsir-{uuid4()}"
    with connected(address, backend) as client:
        client.subscribe_topic(
            topic, lambda event: save(event[1]["key"], Score(*event[1]["score"]))
        )
        for job, future in _completed(client, address, iter(jobs), topic):
            done = _outcome(job, future)
            for number, score in done.scores.items():  # their events may still be on the way
                save(job.keys[number], score)
            yield done


@contextmanager
def connected(address: str, backend: BackendLike) -> Iterator[Any]:
    """A client of the scheduler, once the workers that it has so far are checked."""
    with _connect(address) as client:
        # A worker may be leaving. If it stays, it is checked with its first job.
        for fault in client.run(_guard(backend), on_error="ignore").values():
            if fault:
                raise OSError(fault)
        yield client


def _connect(address: str) -> Any:
    class Client(_dask().Client):  # type: ignore[misc]
        def start(self, **options: Any) -> None:
            # Dask's timeout leaves out the handshake, which the dashboard's port never answers.
            try:
                super().start(callback_timeout=5 * PATIENCE, **options)
            except BaseException:
                self.status = "closed"  # or collecting it would block some thread, closing it
                raise

    try:
        return Client(address, timeout=PATIENCE, set_as_default=False)
    except OSError, ValueError:
        raise OSError(f"no Dask scheduler answers at {address}") from None


def _dask() -> Any:
    try:
        import distributed
    except ImportError:
        raise ImportError("a scheduler needs Dask: pip install 'dask[distributed]'") from None
    return distributed


def _guard(backend: BackendLike) -> Callable[..., Any]:
    """A function that returns, as text, what is wrong with a worker, or else runs a pickled task.

    A worker dies of a task that it cannot unpickle. So tasks travel as bytes, and the function is
    nested, which makes it travel by value. It must use no global name from this package.
    """
    digest, has_core = store.package_digest(), bool(extension.instruction_sets())
    uses_core = backend != "python" and not isinstance(backend, PythonBackend)

    def guard(task: bytes | None = None) -> Any:
        worker = f"the Dask worker on {gethostname()}, run by {sys.executable},"
        try:
            from tsir_ref.backends.extension import instruction_sets
            from tsir_ref.experiments.store import package_digest
        except Exception as error:  # a broken dependency may raise anything
            return f"{worker} lacks this version of tsir-ref ({error})"
        if package_digest() != digest:
            return f"{worker} has another version of tsir-ref"
        if uses_core and bool(instruction_sets()) != has_core:
            return f"{worker} has {'no' if has_core else 'a'} C core, unlike this machine"
        return task and pickle.loads(task)()

    return guard


def _completed(
    client: Any, address: str, jobs: Iterator[Job], topic: str
) -> Iterator[tuple[Job, Any]]:
    """Only enough jobs to keep the workers busy are loaded at a time.

    Some are submitted even with no workers, since that is what makes an adaptive cluster grow.
    """
    running: dict[Any, Job] = {}
    finished: SimpleQueue[Any] = SimpleQueue()
    quiet_until = 0.0
    while True:
        threads = _threads(client, address)
        for job in islice(jobs, max(0, 2 * max(1, threads) - len(running))):
            future = _submit(client, job, topic)
            running[future] = job
            future.add_done_callback(finished.put)
        if not running:
            return
        if threads:
            quiet_until = 0
        elif monotonic() >= quiet_until:
            quiet_until = monotonic() + REMINDER_SECONDS
            print(f"Waiting for a worker to join the Dask scheduler at {address}", file=sys.stderr)
        with suppress(Empty):
            future = finished.get(timeout=POLL_SECONDS)
            yield running.pop(future), future


def _threads(client: Any, address: str) -> int:
    with suppress(OSError):
        if client.status == "running":
            return int(sum(client.nthreads().values()))
    raise OSError(f"lost the Dask scheduler at {address}")


def _submit(client: Any, job: Job, topic: str) -> Any:
    task = _dask().protocol.pickle.dumps(partial(_work, job, topic))
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # a large graph
        return client.submit(_guard(job.backend), task, key=f"tsir-{uuid4()}")


def _outcome(job: Job, future: Any) -> Done:
    try:
        done: Done | str = future.result()
    except Exception as error:  # such as a job that kills every worker that takes it
        return Done(job.place, {}, cause(error))
    if isinstance(done, str):
        raise OSError(done)
    return done


def _work(job: Job, topic: str) -> Done:
    """What a worker runs."""
    log = _dask().get_worker().log_event
    return run_job(job, lambda key, score: log(topic, {"key": key, "score": list(score)}))
