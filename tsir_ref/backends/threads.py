"""Share a kernel's work among threads. cffi releases the GIL, so they run side by side."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from math import ceil
from numbers import Integral
from pathlib import Path
from typing import Any
lazy from concurrent.futures import Future, ThreadPoolExecutor, wait

from tsir_ref.progress import watched

BLOCKS_PER_THREAD = 32
"""Enough that threads finish together, though blocks differ in cost."""

CGROUP = Path("/sys/fs/cgroup")


def thread_count(n_jobs: int | None) -> int:
    """As in scikit-learn: None is joblib's setting or else one, -1 every core, -2 all but one."""
    # joblib is slow to import, and has no settings until someone else has imported it.
    joblib = sys.modules.get("joblib.parallel")
    outer, configured = joblib.get_active_backend() if joblib else (None, None)
    n_jobs = configured if n_jobs is None else n_jobs
    if n_jobs is None:
        return 1
    if isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None or a whole number other than 0, not {n_jobs!r}")
    if joblib and isinstance(outer, joblib.SequentialBackend):  # as in loops nested two deep
        return 1
    count, in_worker = int(n_jobs), bool(outer and outer.nesting_level)
    return count if count > 0 else max(1, _cores(in_worker) + 1 + count)


def _cores(in_worker: bool) -> int:
    """Those that this process may use. joblib gives a worker its share in OMP_NUM_THREADS."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    names = ["LOKY_MAX_CPU_COUNT", "OMP_NUM_THREADS"] if in_worker else ["LOKY_MAX_CPU_COUNT"]
    limits = [int(text) for name in names if (text := os.environ.get(name, "")).isdecimal()]
    return min(cores or 1, *limits, _quota(CGROUP))


@cache
def _quota(cgroup: Path) -> int:
    """A container's CPU quota in cores, under cgroup v2 or v1. They write none as max and -1."""
    for files in ["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]:
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join((cgroup / f).read_text() for f in files).split())
            if quota > 0:
                return ceil(quota / period)
    return sys.maxsize


def split(count: int, threads: int, multiple: int) -> list[tuple[int, int]]:
    """Cut ``range(count)`` into (first, last) blocks, from the end backward.

    Kernels do best on a ``multiple`` of items, and a triangle's longest rows should start first.

    >>> split(20, threads=2, multiple=8)
    [(12, 20), (4, 12), (0, 4)]
    """
    multiple = min(multiple, ceil(count / threads))
    size = multiple * ceil(count / (threads * BLOCKS_PER_THREAD * multiple))
    return [(max(0, last - size), last) for last in range(count, 0, -size)]


def run_blocks[Result](
    task: Callable[..., Result],
    blocks: Sequence[tuple[Any, ...]],
    threads: int,
    cancel: Callable[[], None],
) -> list[Result]:
    """Call ``task(*block)`` in worker threads, which leaves this one free to notice Ctrl-C."""
    pool = ThreadPoolExecutor(threads)
    try:
        futures = [pool.submit(task, *block) for block in blocks]
        return [_result(future) for future in watched(futures, len(futures), "comparing")]
    except BaseException:
        cancel()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _result[Result](future: Future[Result]) -> Result:
    """Wake now and then: on Windows, Ctrl-C does not end a wait for a lock."""
    while not future.done():
        wait([future], timeout=0.1)
    return future.result()
