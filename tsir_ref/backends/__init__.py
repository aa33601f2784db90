"""Backends do the bulk arithmetic. Everything above them is written once, in Python."""

import warnings
from functools import cache
from typing import Protocol

from tsir_ref.backends.c import CBackend
from tsir_ref.backends.extension import absence, instruction_sets
from tsir_ref.backends.protocol import Backend
from tsir_ref.backends.python import PairDistance, PythonBackend
from tsir_ref.backends.threads import thread_count
from tsir_ref.types import Floats
from tsir_ref.validation import check_choice

__all__ = ["Backend", "BackendLike", "CBackend", "PythonBackend", "resolve_backend"]


class HasDTW(Protocol):
    def dtw_distance(self, q: Floats, c: Floats, radius: int, /) -> float: ...


type BackendLike = str | HasDTW | PairDistance


def resolve_backend(backend: BackendLike = "auto", n_jobs: int | None = None) -> Backend:
    """Turn a ``backend=`` argument into machine code. A user's own DTW is no part of that."""
    threads = None if n_jobs is None else thread_count(n_jobs)
    if isinstance(backend, str):
        return _named(backend, threads)
    if isinstance(backend, Backend):
        return backend if threads is None else backend.on_threads(threads)
    if not callable(getattr(backend, "dtw_distance", backend)) or isinstance(backend, type):
        raise ValueError(
            "backend must be 'auto', 'c', 'python', a function of (q, c, radius), or an instance "
            f"with such a method named dtw_distance, not {backend!r}"
        )
    return _named("c" if instruction_sets() else "python", threads)


@cache
def _named(name: str, threads: int | None) -> Backend:
    check_choice(name, "backend", ("auto", "c", "python"))
    if name == "auto" and not instruction_sets():
        return _fallback()
    return PythonBackend() if name == "python" else CBackend(threads=threads)


@cache
def _fallback() -> Backend:
    """Cached, so that the warning comes once."""
    warnings.warn(f"Running on the far slower Python backend: {absence()}", stacklevel=5)
    return PythonBackend()
