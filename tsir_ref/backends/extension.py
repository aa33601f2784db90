"""Load the C extension, if it was built, and lend arrays to it. Nothing else imports it."""

import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from tsir_ref.collection import Collection

__all__ = [
    "absence",
    "doubles",
    "fastest",
    "ffi",
    "instruction_sets",
    "ints",
    "kernels_for",
    "struct",
    "symbols",
]

_COMPILERS = frozendict(
    win32="Allow the zig.exe that the build fetches to run, and",
    darwin="Run xcode-select --install, and",
)

try:
    from tsir_ref._core import ffi, lib
except ImportError as error:
    ffi = lib = None
    _failure = error


def absence() -> str:
    """Why there is no core to run, and what to do about it."""
    if not (isinstance(_failure, ModuleNotFoundError) and _failure.name == "tsir_ref._core"):
        return f"tsir_ref's C core is installed, but failed to load: {_failure}"
    compiler = _COMPILERS.get(sys.platform, "Install GCC or Clang with Python's headers, and")
    # pip would otherwise reuse the wheel that it built without the core.
    return f"tsir_ref has no C core here. {compiler} reinstall with pip's --no-cache-dir"


@cache
def instruction_sets() -> tuple[str, ...]:
    """The kernels that this CPU can run, fastest first. Empty without the C core."""
    names = ("avx512", "avx2", "neon", "plain")
    return tuple(name for name in names if lib and kernels_for(name))


def fastest() -> str:
    if not instruction_sets():
        raise ImportError(absence())
    return instruction_sets()[0]


@cache
def kernels_for(instruction_set: str) -> Any:
    return lib.tsir_kernels_for(instruction_set.encode())


def struct(X: Collection, rows: slice | None = None) -> Any:
    starts = ints(X.starts, rows)
    fields = doubles(X.values), starts, ints(X.lengths, rows), len(starts), X.channels
    # A struct holds bare pointers. The destructor's closure keeps their arrays alive as long as it.
    return ffi.gc(ffi.new("tsir_collection *", fields), lambda _: fields)


def _lender(c_type: str, dtype: np.dtype[Any]) -> Callable[..., Any]:
    """cffi checks that an array is contiguous, but would take its bytes for any type."""

    def lend(array: Any, rows: slice | None = None) -> Any:
        if array is None:
            return ffi.NULL
        if array.dtype is not dtype and array.dtype != dtype:
            raise TypeError(f"the C core takes {dtype}, not {array.dtype}")
        return ffi.from_buffer(c_type, array[rows] if rows else array)

    return lend


doubles = _lender("double[]", np.dtype(np.float64))
ints = _lender("int64_t[]", np.dtype(np.int64))
symbols = _lender("int16_t[]", np.dtype(np.int16))
