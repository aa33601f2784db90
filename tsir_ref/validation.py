"""Check what callers pass in, once, so that the algorithms can trust their arguments."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from math import isnan
from typing import Any

import numpy as np

from tsir_ref.collection import (
    MAX_MAGNITUDE,
    ChannelsFirst,
    Collection,
    in_range,
    range_error,
    seem_swapped,
    unpadded_length,
)
from tsir_ref.text import counted
from tsir_ref.types import Floats

MAX_POINTS = 10_000_000
"""Values in one series. The pruning margin covers the rounding of a sum this long."""

FLOAT64 = np.dtype(np.float64)


def as_series(series: Any, name: str = "the series") -> Floats:
    """One series of shape (length,) or (channels, length), as (channels, length) float64."""
    array = _as_series(series, name)
    if len(array) > 1:
        _check_axes(series, len(array), array.shape[1], name)
    # One sum of squares passes any ordinary series, and a short DTW takes little longer.
    if not (np.vdot(array, array) <= MAX_MAGNITUDE or in_range(array)):
        raise range_error(array, name)
    return array


def as_collection(X: Any, name: str = "X", channels: int = 0) -> Collection:
    """An (n, length) or (n, channels, length) array, or a list of series, as a collection.

    NaN at the end of a series is padding. ``channels`` is how many are expected, if that is known.
    """
    if isinstance(X, Collection):
        return X
    if is_nested(X):
        return _from_list([list(map(np.asarray, row)) for row in X.to_numpy()], name)
    is_list = is_series_list(X)
    series = _from_list(X, name) if is_list else _from_array(X, name)
    if series.channels not in (1, channels):
        _check_axes(next(iter(X)) if is_list else X, series.channels, series.longest, name)
    return series


def is_frame(X: Any) -> bool:
    return type(X) is not np.ndarray and (is_pandas_frame(X) or is_polars_frame(X))


def is_pandas_frame(X: Any) -> bool:
    return hasattr(X, "iloc") and X.ndim == 2


def is_polars_frame(X: Any) -> bool:
    """polars is optional, and is already imported wherever one of its frames exists."""
    return isinstance(X, getattr(sys.modules.get("polars"), "DataFrame", ()))


def is_lazy_frame(X: Any) -> bool:
    return isinstance(X, getattr(sys.modules.get("polars"), "LazyFrame", ()))


def check_not_lazy(X: Any, name: str) -> None:
    if is_lazy_frame(X):
        raise ValueError(f"{name} is a polars LazyFrame; call its collect(), or read it with load")


def is_nested(X: Any) -> bool:
    """Whether X is one of sktime's data frames with a series in each cell."""
    return is_pandas_frame(X) and X.size > 0 and np.ndim(X.iloc[0, 0]) > 0


def channel_names_of(X: Any) -> tuple[str, ...] | None:
    """The columns of a nested data frame, or of a list of frames, unless they are only numbers."""
    in_list = isinstance(X, list | tuple) and len(X) > 0 and is_frame(X[0])
    names = X[0].columns if in_list else X.columns if is_nested(X) else ()
    return tuple(map(str, names)) if any(isinstance(name, str) for name in names) else None


def is_series_list(X: Any) -> bool:
    """Whether X holds its series as separate objects, which may differ in length."""
    return isinstance(X, list | tuple) or (getattr(X, "ndim", 0) == 1 and X.dtype == object)


def as_stream(X: Any, like: Any = None) -> Floats:
    """A stream, or a chunk of one, as (channels, length). ``like`` is a model's schema."""
    check_not_lazy(X, "the stream")
    if is_frame(X):
        if like:
            order = like.channel_order(channel_names_of([X]), X.shape[1])
            X = X[:, order] if is_polars_frame(X) else X.iloc[:, order]
        X = _as_floats(X, "the stream").T
    values = np.ma.filled(np.asanyarray(X, np.float64), np.nan)
    channels = like.channels if like else 1 if values.ndim < 2 else len(values)
    if values.ndim < 2 and (channels == 1 or values.size in (0, channels)):
        values = values.reshape(channels, -1)  # samples of one channel, or one sample of several
    if values.ndim != 2 or len(values) != channels or not (like or channels < values.shape[1]):
        expected = f"({channels if like else 'channels'}, length)"
        raise ValueError(f"the stream has shape {values.shape}, and not {expected}; try its .T")
    return np.asarray(values)


def check_channels(first: int, second: int) -> None:
    if first != second:
        raise ValueError(f"cannot compare series that have {first} and {second} channels")


def check_scale(X: Collection) -> None:
    """Squares of tiny values round to zero, and every series would tie with every other."""
    if 0 < max(X.values.max(), -X.values.min()) < 1 / MAX_MAGNITUDE:
        raise ValueError(f"every value in X is below {1 / MAX_MAGNITUDE:g} in size; scale them up")


def check_integer(value: Any, name: str, least: int, most: int | None = None) -> int:
    whole = type(value) is int or isinstance(value, np.integer)
    if not whole or value < least or (most is not None and value > most):
        limits = f"of at least {least}" if most is None else f"from {least} to {most}"
        raise ValueError(f"{name} must be a whole number {limits}, not {value!r}")
    return int(value)


def is_auto(value: Any) -> bool:
    return isinstance(value, str) and value == "auto"


def check_choice(value: Any, name: str, choices: Iterable[Any]) -> None:
    if value not in list(choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def check_memory(size: int, what: str) -> None:
    """Refuse at once what the system would grant on credit and then kill the process for."""
    if size < 2**28:
        return
    memory = _physical_memory()
    if size > memory:
        raise MemoryError(
            f"{what} needs {size / 1e9:,.1f} GB, and this machine has {memory / 1e9:,.1f} GB"
        )


def _physical_memory() -> int:
    if sys.platform == "win32":
        import ctypes

        status = (ctypes.c_uint64 * 8)(64)  # a MEMORYSTATUSEX: its own size, then ullTotalPhys
        ctypes.windll.kernel32.GlobalMemoryStatusEx(status)
        return int(status[1])
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def _from_array(X: Any, name: str) -> Collection:
    if is_pandas_frame(X) and X.index.nlevels > 1 and "time" in str(X.index.names[-1] or "time"):
        raise ValueError(f"{name} has sktime's MultiIndex of cases and times; read it with load(X)")
    array = _as_floats(X, name)
    if array.ndim not in (2, 3) or len(array) == 0:
        raise _shape_error(name, f"has shape {array.shape}")
    first = _shaped(array[0], f"series 0 of {name}")
    array = array.reshape(len(array), *first.shape)
    try:
        return Collection.from_array(array, name)
    except ValueError:  # a gap, unless it is padding
        return _from_list(array, name)


def _from_list(X: Any, name: str) -> Collection:
    names = list(next(iter(X)).columns) if len(X) and is_frame(next(iter(X))) else None
    if len(X) and all(map(_is_plain, X)):
        with suppress(ValueError):  # the long way drops padding, and names any fault
            return Collection.from_series((s if s.ndim > 1 else s[np.newaxis] for s in X), name)
    series = []
    for i, values in enumerate(X):
        if names and set(getattr(values, "columns", ())) != set(names):
            raise ValueError(f"series {i} of {name} does not have the columns of series 0, {names}")
        if np.isscalar(values):
            raise _shape_error(name, "holds single numbers")
        series.append(_as_series(values[names] if names else values, f"series {i} of {name}"))
    if not series:
        raise _shape_error(name, "is empty")
    return Collection.from_series(series, name)


def _is_plain(s: Any) -> bool:
    return type(s) is np.ndarray and s.dtype == FLOAT64 and s.ndim > 0 and s.size <= MAX_POINTS


def _as_series(values: Any, name: str) -> Floats:
    """Without its padding. In a data frame, rows are time and columns are channels."""
    array = _as_floats(values, name)
    array = _shaped(array.T if is_frame(values) else array, name)
    return array[:, : unpadded_length(array)] if isnan(array.item(-1)) else array


def _check_axes(given: Any, channels: int, length: int, name: str) -> None:
    if seem_swapped(channels, length) and not (isinstance(given, ChannelsFirst) or is_frame(given)):
        raise ValueError(
            f"{name} has {channels} channels of {counted(length, 'point')} each. Are the axes "
            "swapped? A collection is (n, channels, length), so use X.transpose(0, 2, 1), or x.T "
            "for each series. If they are right, pass channels_first(X)"
        )


def _as_floats(values: Any, name: str) -> Floats:
    if type(values) is np.ndarray and values.dtype == FLOAT64 and values.flags.aligned:
        return values
    check_not_lazy(values, name)
    if is_polars_frame(values):  # which would convert a date among numbers to a number
        for column, dtype in values.schema.items():
            if dtype.is_temporal():
                raise ValueError(f"{name} must hold real numbers: column {column!r} is {dtype}")
    try:
        array = np.asanyarray(values)
        if array.dtype.kind not in "biufO":
            raise ValueError(f"found {array.dtype.name}")
        return np.asarray(np.ma.filled(array.astype(np.float64), np.nan))
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must hold real numbers: {error}") from None


def _shaped(series: Floats, name: str) -> Floats:
    if series.size == 0:
        raise ValueError(f"{name} is empty")
    if series.size > MAX_POINTS:
        raise ValueError(f"{name} has {series.size:,} values; the limit is {MAX_POINTS:,}")
    if series.ndim == 1:
        return series[np.newaxis]
    if series.ndim != 2:
        raise ValueError(f"{name} has shape {series.shape}, not (length,) or (channels, length)")
    return series


def _shape_error(name: str, problem: str) -> ValueError:
    return ValueError(
        f"{name} {problem}; expected (n, length), (n, channels, length) or a list of series, "
        "with at least one series. Pass a single series as [series]"
    )
