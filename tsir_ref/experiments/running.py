"""Run jobs, each of which is one split's unfinished cells, on this machine."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from threading import Thread
from typing import NamedTuple

from joblib import Parallel, delayed

from tsir_ref.backends import BackendLike
from tsir_ref.backends.threads import thread_count
from tsir_ref.experiments.scoring import Cell, Score, Scorer
from tsir_ref.experiments.sources import Split
from tsir_ref.messages import Message, get_error_message

type Save = Callable[[str | None, Score], None]
type Place = tuple[str, int]
"""A set's name, and the number of a resample."""


class Job(NamedTuple):
    """It carries its data, so whoever runs it needs no files."""

    place: Place
    split: Split
    cells: dict[int, Cell]
    keys: list[str | None]
    backend: BackendLike


class Done(NamedTuple):
    place: Place
    scores: dict[int, Score]
    failure: str | None = None


def run_job(job: Job, save: Save, threads: int = 1) -> Done:
    """Save each cell as it finishes. Any exception fails this set and no other."""
    scores = {}
    try:
        for number, score in Scorer(job.split, job.backend, threads).scores(job.cells):
            save(job.keys[number], score)
            scores[number] = score
    except Exception as error:
        return Done(job.place, scores, cause(error))
    return Done(job.place, scores)


def run_locally(jobs: Iterable[Job], most: int, save: Save, n_jobs: int | None) -> Iterator[Done]:
    """A process for each job at hand. Cores that are left over become threads within them."""
    cores = thread_count(n_jobs)
    processes = max(1, min(cores, most))
    # Whatever joblib is set to: threads would spoil the times, and other machines lack the store.
    parallel = Parallel(
        processes, "loky", return_as="generator_unordered", batch_size=1, max_nbytes=None,
        initializer=_follow, initargs=(os.getpid(),),
    )  # fmt: skip
    yield from parallel(delayed(run_job)(job, save, cores // processes) for job in jobs)


def _follow(parent: int) -> None:
    """On Ctrl-C the parent ends its workers. Killed, it cannot, so they watch for it to go."""

    def watch() -> None:
        if sys.platform == "win32":  # where getppid never changes
            import _winapi

            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)
            _winapi.WaitForSingleObject(handle, _winapi.INFINITE)
        else:
            while os.getppid() == parent:
                time.sleep(0.2)
        os._exit(1)

    Thread(target=watch, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # or each would print a traceback


def cause(error: BaseException) -> str:
    """One line, which names the exception unless its message was written for users."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    text = get_error_message(error)
    text = text if isinstance(text, Message) else " ".join(text.split())
    return text if text and isinstance(error, ValueError | OSError) else repr(error)
