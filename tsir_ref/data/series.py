"""Convert series to and from padded arrays. Trailing NaN is padding, and any other is a gap.

Each limit is checked before the memory for it is allocated.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from tsir_ref.collection import unpadded_length
from tsir_ref.data.dataset import Series
from tsir_ref.data.tables.fields import parse_number
from tsir_ref.messages import prefix_errors
from tsir_ref.types import Floats
from tsir_ref.validation import check_memory

MAX_BYTES = 4_000_000_000
"""The size of a file, or of an ``.npz`` once decompressed."""

MAX_VALUES = 500_000_000
"""The values in a file, padding included."""

MAX_PADDING = 100
"""How many times larger padding may make a set, once it passes a million values."""


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"holds {size:,} bytes; the limit is {MAX_BYTES:,}")
    check_memory(3 * size, "reading the file")  # Its text, its lines and their values.


def check_values(count: int) -> None:
    if count > MAX_VALUES:
        raise ValueError(f"holds {count:,} values; the limit is {MAX_VALUES:,}")
    check_memory(8 * count, "holding the values")


def check_padding(value_count: int, padded_count: int) -> None:
    if padded_count > max(MAX_PADDING * value_count, 1_000_000):
        raise ValueError(
            f"padding would turn {value_count:,} values into {padded_count:,}; "
            "the .ts format needs none"
        )
    check_values(padded_count)


def remove_padding(rows: Series, locate_series: Callable[[int], str]) -> Series:
    """Drop the padding, and return one array if that leaves one length.

    >>> remove_padding(np.array([[1, 2, np.nan], [1, np.nan, 3]]), str)
    [array([1., 2.]), array([ 1., nan,  3.])]
    """
    if len(rows) == 0:
        raise ValueError("no series found")
    if isinstance(rows, np.ndarray) and rows.size and np.isfinite(rows).all():
        check_values(rows.size)
        return rows[:, 0] if rows.shape[1:-1] == (1,) else rows
    series = []
    for index, row in enumerate(rows):
        values = _squeeze_single_channel(row)
        if not (values.size and np.isfinite(values).all()):
            if problem := _describe_problem(values):
                raise ValueError(f"{locate_series(index)}: the series {problem}")
            values = values[..., : unpadded_length(values)].copy()  # A view would keep the padding.
        series.append(values)
    check_values(sum(values.size for values in series))
    has_one_shape = len({values.shape for values in series}) == 1
    return np.array(series, order="C") if has_one_shape else list(map(np.ascontiguousarray, series))


def pad_series(series: list[Floats]) -> Floats:
    """Stack series into one array, with NaN after the shorter ones."""
    padded = np.full((len(series), *series[0].shape[:-1], max(s.shape[-1] for s in series)), np.nan)
    for row, values in zip(padded, series, strict=True):
        row[..., : values.shape[-1]] = values
    return padded


def check_paddable(series: list[Floats]) -> None:
    sizes = [values.size for values in series]
    check_padding(sum(sizes), len(sizes) * max(sizes))


def parse_channels(cases: dict[int, list[str]]) -> Series:
    """Parse each line's channels, which are numbers or ``?`` with commas between them."""
    channel_count = len(next(iter(cases.values()), []))
    for line, channel_texts in cases.items():
        if len(channel_texts) != channel_count:
            raise ValueError(
                f"line {line}: {len(channel_texts)} channels, but the first has {channel_count}"
            )
    with suppress(ValueError):
        return _parse_equal_cases(list(cases.values()))
    lines_by_length = defaultdict[int, list[int]](list)
    for line, channel_texts in cases.items():
        lines_by_length[channel_texts[0].count(",")].append(line)
    parsed: dict[int, Floats] = {}
    for lines in lines_by_length.values():
        with suppress(ValueError):
            values = _parse_equal_cases([cases[line] for line in lines])
            parsed.update(zip(lines, values, strict=True))
    return [parsed[line] if line in parsed else _parse_case(line, cases[line]) for line in cases]


def _parse_equal_cases(cases: list[list[str]]) -> Floats:
    """Parse cases of one shape with one call, or raise ValueError."""
    channel_texts = list(chain.from_iterable(cases))
    return _parse_rectangle(channel_texts).reshape(len(cases), len(cases[0]), -1)


def _parse_case(line: int, channel_texts: list[str]) -> Floats:
    with suppress(ValueError):
        return _parse_rectangle(channel_texts)
    with prefix_errors(f"line {line}"):
        rows = [[parse_number(field) for field in text.split(",")] for text in channel_texts]
        if len(lengths := set(map(len, rows))) > 1:
            raise ValueError(f"channels of {min(lengths)} and {max(lengths)} points")
    return np.array(rows)


def _parse_rectangle(channel_texts: list[str]) -> Floats:
    """Parse plain numbers in rows of one length, or raise ValueError."""
    if not channel_texts or not all(map(str.strip, channel_texts)):
        raise ValueError("loadtxt would skip an empty row")
    lines = [text.replace("?", "nan") for text in channel_texts]
    return np.loadtxt(lines, delimiter=",", comments=None, ndmin=2)


def convert_for_saving(X: Iterable[ArrayLike]) -> list[Floats]:
    """Return each series as float64, refusing any that ``remove_padding`` would not give back."""
    if hasattr(X, "__array__"):  # Iterating over a data frame gives its column names.
        X = np.asanyarray(X)
        check_values(X.size)
        is_plain = type(X) is np.ndarray and X.dtype == np.float64 and X.ndim in (2, 3)
        if is_plain and X.size and np.isfinite(X).all():
            return list(map(_squeeze_single_channel, X))
    series = [_squeeze_single_channel(_convert_to_floats(values)) for values in X]
    if not series:
        raise ValueError("there are no series to save")
    check_values(sum(values.size for values in series))
    for index, values in enumerate(series):
        if values.ndim not in (1, 2) or values.shape[:-1] != series[0].shape[:-1]:
            raise ValueError(
                f"series {index} has shape {values.shape}; "
                "all must be (length,), or (channels, length) with the same channels"
            )
        if problem := _describe_problem(values):
            raise ValueError(f"series {index} {problem}")
        if unpadded_length(values) < values.shape[-1]:
            raise ValueError(f"series {index} ends in NaN, which would load as padding")
    return series


def format_values(values: Floats, delimiter: str, missing: str) -> str:
    """Join one channel's values, each as the shortest text that parses to the same float."""
    return delimiter.join(map(repr, values.tolist())).replace("nan", missing)


def _convert_to_floats(values: ArrayLike) -> Floats:
    if np.iscomplexobj(values):
        raise ValueError("series must hold real numbers")
    return np.asarray(np.ma.filled(np.asanyarray(values, dtype=np.float64), np.nan))


def _squeeze_single_channel(values: Floats) -> Floats:
    return values[0] if values.shape[:-1] == (1,) else values


def _describe_problem(values: Floats) -> str | None:
    if np.isinf(values).any():
        return f"holds {values[np.isinf(values)][0]}, which is not a finite number"
    return "has no values" if np.isnan(values).all() else None
