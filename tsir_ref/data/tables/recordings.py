"""Which rows of a long table belong to each recording."""

from dataclasses import dataclass
from itertools import compress
from reprlib import repr as brief

import numpy as np

from tsir_ref.data.ambiguity import AmbiguityError
from tsir_ref.data.tables import column_names as names
from tsir_ref.data.tables.column_roles import ColumnRoles
from tsir_ref.data.tables.long_roles import list_role_readings
from tsir_ref.data.tables.table import Column, ColumnType
from tsir_ref.data.tables.timestamps import SECONDS_PER_DAY
from tsir_ref.messages import build_message, format_options
from tsir_ref.text import counted
from tsir_ref.timing.clock import GAP_FACTOR, STEP_TOLERANCE, estimate_max_step
from tsir_ref.types import Bools, Floats, Ints

MIN_RECORDING_LENGTH = 3
"""Time that restarts or jumps within fewer rows than this is out of order."""

MIN_BLOCK_LENGTH = 8
"""Rows between blank lines, for those lines to end recordings."""

COUNTER_MODULUS = 2**32
"""A device's microsecond counter wraps around after about 71 minutes."""


@dataclass(frozen=True)
class Recordings:
    """Consecutive ranges of a table's rows.

    Attributes:
        starts: The first row of each.
        times: Each row's time in its column's unit, if there is a time column.
        is_even: For each recording, whether its time steps are all about equal.
    """

    starts: Ints
    times: Floats | None = None
    is_even: Bools | None = None


def gather_recordings(roles: ColumnRoles) -> ColumnRoles:
    """Put rows with the same ids together, for recordings that are interleaved."""
    keys = [column for column in (roles.group, *roles.keys) if column]
    if not keys or names.SAVED_TIME_NAME in roles.table.names:
        return roles
    starts = _find_changes(keys)
    numbers: dict[tuple[str, ...], int] = {}
    ids = zip(*(column.runs.get_values_at(starts) for column in keys), strict=True)
    codes = np.array([numbers.setdefault(key, len(numbers)) for key in ids])
    if len(numbers) == len(starts):
        return roles
    if roles.label:  # ids may be numbered afresh in each class
        labels = roles.label.runs.get_values_at(starts)
        if len(set(zip(codes.tolist(), labels, strict=True))) == len(starts):
            return roles
    row_codes = codes.repeat(np.diff(starts, append=len(roles.table)))
    return roles.take_rows(row_codes.argsort(kind="stable"))


def find_recordings(roles: ColumnRoles, split_at_labels: bool = True) -> Recordings:
    """A recording ends where an id or the label changes, or where time restarts or jumps."""
    table = roles.table
    label = roles.label if split_at_labels else None
    keys = [column for column in (label, roles.group, *roles.keys) if column]
    starts = _find_changes(keys)
    if roles.time and roles.time.name == names.SAVED_TIME_NAME:
        return Recordings(np.union1d(starts, np.flatnonzero(roles.time.get_numbers() == 0)))
    if 2 * len(starts) > len(table) > 1:
        column = max(keys, key=lambda column: len(column.runs.starts))
        options = ["ignore", "channels"] if roles.time else ["time", "ignore", "channels"]
        raise AmbiguityError(
            f"{column} changes on most rows, so they cannot be the time steps of its recordings",
            *([] if column is label else list_role_readings(roles, column, *options)),
            *([] if roles.options.layout else [{"layout": "wide"}]),
        )
    for column in keys:
        _check_run_lengths(column)
    if roles.time:
        return _split_by_time(roles, roles.time, starts)
    block_lengths = np.diff([0, *table.block_starts, len(table)])
    if not roles.keys and len(block_lengths) > 2 and block_lengths.min() >= MIN_BLOCK_LENGTH:
        table.notes.append("Ended a recording at each blank line or repeated header.")
        return Recordings(np.union1d(starts, table.block_starts))
    return Recordings(starts)


def _find_changes(columns: list[Column]) -> Ints:
    """Return the first row, and each row at which any of the columns changes."""
    return np.unique(np.concatenate([[0], *(column.runs.starts for column in columns)]))


def _check_run_lengths(column: Column) -> None:
    """A misspelled label or id would make a recording of one row, and cut its own in two."""
    runs = column.runs
    lasting_values = set(compress(runs.values, runs.get_lengths(len(column.table)) > 1))
    for row, value in zip(runs.starts.tolist(), runs.values, strict=True):
        if value and lasting_values and value not in lasting_values:
            raise ValueError(
                f"{column.table.locate_row(row)}, {column}: {brief(value)} has a run length of "
                "1 row, expected at least 2; correct it"
            )


def get_times(time: Column, date: Column | None = None) -> Floats:
    """Return a time column's numbers, continued past midnight or a counter's wraparound.

    A time of day takes its date from ``date``, if there is such a column.
    """
    times = time.get_numbers()
    if time.type is ColumnType.TIMESTAMP:
        if not 0 <= times.min() <= times.max() < SECONDS_PER_DAY:
            return times
        return times + date.get_numbers() if date else unwrap_times(times, SECONDS_PER_DAY)
    return unwrap_times(times, COUNTER_MODULUS) if times.max() > COUNTER_MODULUS / 4 else times


def unwrap_times(times: Floats, modulus: float) -> Floats:
    """Add ``modulus`` wherever time falls by nearly that much.

    >>> unwrap_times(np.array([998.0, 999, 0, 1]), 1000)
    array([ 998.,  999., 1000., 1001.])
    """
    steps = np.diff(times, prepend=times[:1])
    is_wrap = is_wraparound(steps, modulus)
    return times + modulus * np.cumsum(is_wrap) if is_wrap.any() else times


def is_wraparound(steps: Floats, modulus: float) -> Bools:
    return (steps > -modulus) & (steps < -0.99 * modulus)


def find_date_column(roles: ColumnRoles) -> Column | None:
    """Return the column of dates, with no time of day, that goes with the time column."""
    columns = (roles.table.columns[index] for index in roles.table.timestamp_columns)
    dates = (c for c in columns if c is not roles.time and not (c.head % SECONDS_PER_DAY).any())
    return next(dates, None)


def is_restart(start_time: float, last_time: float, new_time: float, usual_step: float) -> bool:
    """Whether a step back in time returns to about where the recording began."""
    return new_time < start_time + max(usual_step, (last_time - start_time) / 20)


def make_time_order_error(roles: ColumnRoles, time: Column, row: int, problem: str) -> ValueError:
    is_numeric = time.type is not ColumnType.TIMESTAMP and roles.options.time is None
    is_noise = is_numeric and np.mean(np.diff(time.head) < 0) > 0.2
    return AmbiguityError(
        f"{time.table.locate_row(row)}, {time}: {problem}. Sort or correct the rows, or take them "
        "as evenly spaced in their present order",
        *([{"time": "none"}] if roles.options.time is None else []),
        *(list_role_readings(roles, time, "channels") if is_noise else []),
    )


def _split_by_time(roles: ColumnRoles, time: Column, starts: Ints) -> Recordings:
    """End a recording where time restarts or jumps, and refuse time that merely steps back."""
    times = get_times(time, find_date_column(roles))
    if np.isnan(times.sum()):
        raise make_time_order_error(
            roles, time, int(np.isnan(times).argmax()), "the time is missing"
        )
    restarts = np.setdiff1d(np.flatnonzero(times[1:] < times[:-1]) + 1, starts)
    bounds = np.append(np.union1d(starts, restarts), len(times))
    min_steps, max_steps = _measure_steps(times, bounds)
    may_have_gap = max_steps > GAP_FACTOR * min_steps
    gaps = [np.empty(0, np.int64)]
    for start, end in zip(bounds[:-1][may_have_gap], bounds[1:][may_have_gap], strict=True):
        steps = np.diff(times[start:end])
        gaps.append(np.flatnonzero(steps > estimate_max_step(steps)) + start + 1)
    gap_rows = np.concatenate(gaps)
    if len(gap_rows):
        bounds = np.union1d(bounds, gap_rows)
        min_steps, max_steps = _measure_steps(times, bounds)

    for row in np.union1d(restarts, gap_rows).tolist():
        index = int(bounds.searchsorted(row))
        before = times[bounds[index - 1] : row]
        after = times[row : bounds[index + 1]]
        if min(len(before), len(after)) < MIN_RECORDING_LENGTH or not (
            after[0] > before[-1]
            or is_restart(before[0], before[-1], after[0], (after[-1] - after[0]) / len(after))
        ):
            raise make_time_order_error(roles, time, row, "the time is out of order")
    remedy = format_options(time="none")
    for rows, event in (restarts, "restart"), (gap_rows, "long gap"):
        if len(rows):
            first_row = time.table.locate_row(int(rows[0]))
            where = f"{counted(len(rows), event)} in time, the first before {first_row}"
            note = build_message(t"Ended a recording at {where}; to join them, pass {remedy}")
            time.table.notes.append(note)
    is_uneven = max_steps - min_steps > STEP_TOLERANCE * (max_steps + min_steps)
    return Recordings(bounds[:-1], times, ~is_uneven)


def _measure_steps(times: Floats, bounds: Ints) -> tuple[Floats, Floats]:
    """Return the shortest and the longest time step in each range, or NaN for a single row."""
    steps = np.empty(len(times), np.float32)  # half the memory, and exact enough to compare
    np.subtract(times[1:], times[:-1], out=steps[1:], casting="same_kind")
    steps[bounds[:-1]] = np.nan
    return np.fmin.reduceat(steps, bounds[:-1]), np.fmax.reduceat(steps, bounds[:-1])
