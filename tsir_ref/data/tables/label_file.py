"""Label the rows of a long table with the intervals of a label file."""

from dataclasses import replace
from math import isclose
from os import PathLike
from pathlib import Path

import numpy as np

from tsir_ref.data.sample_rates import get_assumed_rate
from tsir_ref.data.tables.column_roles import ColumnRoles
from tsir_ref.data.tables.intervals import Intervals, TimeBase, read_intervals
from tsir_ref.data.tables.recordings import find_date_column, get_times
from tsir_ref.data.tables.table import Column, ColumnType, Runs
from tsir_ref.data.tables.timestamps import EPOCH, SECONDS_PER_DAY
from tsir_ref.messages import build_message, format_options, prefix_errors
from tsir_ref.text import counted
from tsir_ref.timing.clock import estimate_clock
from tsir_ref.types import Floats, Ints

ROUNDING_SECONDS = 1e-6
"""Audacity writes six decimals, and timestamps hold microseconds."""

ROUNDING_PERIODS = 1e-3
"""A bound this many sample periods after a sample is at that sample."""


def apply_label_file(
    roles: ColumnRoles, path: str | PathLike[str], drop_unlabelled_rows: bool = False
) -> ColumnRoles:
    """Return the roles with a label column, and with a last key that numbers the intervals.

    Args:
        roles: After `assign_long_roles`.
        path: The label file, as `find_label_file` returns it.
        drop_unlabelled_rows: Whether to leave out the rows that are in no interval. Otherwise
            their label and their key are blank.
    """
    path = Path(path)
    with prefix_errors(path):
        intervals = read_intervals(path, roles.time is not None)
        row_ranges = _find_row_ranges(roles, intervals)
        order = row_ranges[:, 0].argsort(kind="stable")
        row_ranges = _resolve_overlaps(row_ranges[order], intervals, order)
    roles.table.notes += intervals.notes
    lengths = row_ranges[:, 1] - row_ranges[:, 0]
    if drop_unlabelled_rows and (dropped_count := len(roles.table) - int(lengths.sum())):
        roles.table.notes.append(
            f"Left out {counted(dropped_count, 'row')} in no interval of {path.name}."
        )
        roles = roles.take_rows(np.concatenate([np.arange(*bounds) for bounds in row_ranges]))
        row_ranges = np.column_stack([lengths.cumsum() - lengths, lengths.cumsum()])
    labels = [intervals.labels[index] for index in order]
    keys = [str(index + 1) for index in order]
    label_runs = _build_runs(row_ranges, labels, len(roles.table))
    key_runs = _build_runs(row_ranges, keys, len(roles.table))
    return _add_columns(roles, label_runs, key_runs, path.name)


def _find_row_ranges(roles: ColumnRoles, intervals: Intervals) -> Ints:
    """Return each interval's first row and the row after its last, as (n, 2)."""
    time = None if intervals.time_base is TimeBase.ROW_INDEX else roles.time
    times = _get_ordered_times(roles, time) if time else np.arange(len(roles.table), dtype=float)
    period = _estimate_period(times) if time else 1.0
    log_unit = _get_log_unit(roles, time, period)
    bounds = _convert_bounds(intervals, time, times, log_unit)
    tolerance = max(
        ROUNDING_PERIODS * period,
        ROUNDING_SECONDS / log_unit if log_unit else 0,
        _get_resolution(time, times),
    )
    row_ranges: Ints = times.searchsorted(bounds - min(tolerance, period / 4))

    def describe_mismatch(index: int) -> str:
        interval = " to ".join(_format_time(bound, time) for bound in bounds[index])
        extent = " to ".join(_format_time(bound, time) for bound in times[[0, -1]])
        return f"it spans {interval}, and {time or 'the row index'} spans {extent}"

    for index in np.flatnonzero(row_ranges[:, 0] >= row_ranges[:, 1]).tolist():
        location = f"line {intervals.line_numbers[index]}"
        if bounds[index, 1] < bounds[index, 0]:
            raise ValueError(f"{location}: the interval ends before it starts")
        raise ValueError(
            f"{location}: the interval holds no sample: {describe_mismatch(index)}; check the unit "
            "and the origin of its times"
        )
    overhangs = np.maximum(times[0] - bounds[:, 0], bounds[:, 1] - times[-1] - period)
    if overhangs[index := int(overhangs.argmax())] > 2 * period:
        intervals.notes.append(
            f"Clipped the interval on line {intervals.line_numbers[index]} of the label file: "
            f"{describe_mismatch(index)}."
        )
    return row_ranges


def _get_ordered_times(roles: ColumnRoles, time: Column) -> Floats:
    times = get_times(time, find_date_column(roles))
    is_missing = np.isnan(times)
    is_faulty = is_missing | (np.diff(times, prepend=times[0]) < 0)
    if is_faulty.any():
        row = int(is_faulty.argmax())
        problem = "is missing" if is_missing[row] else "restarts or steps back"
        raise ValueError(
            f"its intervals need a log whose time only advances, but {time} {problem} on "
            f"{roles.table.locate_row(row)}; correct the log, or split it there"
        )
    return times


def _estimate_period(times: Floats) -> float:
    clock = estimate_clock(times)
    return clock.period if clock else 1.0


def _get_resolution(time: Column | None, times: Floats) -> float:
    """Return the rounding error of the largest time. A data frame's may have been float32."""
    largest = max(abs(times[0]), abs(times[-1]))
    if time and time.type is ColumnType.FLOAT:
        with np.errstate(over="ignore"):
            if (time.head.astype(np.float32) == time.head).all():
                return float(largest * np.finfo(np.float32).eps)
    return float(4 * np.spacing(largest))


def _get_log_unit(roles: ColumnRoles, time: Column | None, period: float) -> float | None:
    """Return the seconds in one unit of ``time``, or in one row if there is no time column."""
    if time and time.time_unit:
        return time.time_unit
    rate = roles.table.sample_rate or get_assumed_rate(roles.options, roles.like)
    if not (time and rate):
        return 1 / rate if rate else None
    # A nominal rate is a little off, and the error would grow along the log.
    unit = 1 / (rate * period)
    usual_units = (usual for usual in (1, 1e-3, 1e-6, 1e-9) if isclose(unit, usual, rel_tol=0.1))
    return unit if period == 1 else next(usual_units, unit)


def _convert_bounds(
    intervals: Intervals, time: Column | None, times: Floats, log_unit: float | None
) -> Floats:
    """Return the starts and ends in the unit and origin of ``times``."""
    bounds = intervals.bounds
    time_base = intervals.time_base
    has_timestamps = time is not None and time.type is ColumnType.TIMESTAMP
    if time_base is TimeBase.ROW_INDEX:
        return bounds
    if time_base is TimeBase.TIMESTAMP:
        has_dates = not 0 <= bounds.min() <= bounds[:, 0].max() < SECONDS_PER_DAY
        if has_timestamps:
            return bounds if has_dates else _add_dates(bounds, times)
        if has_dates:
            raise ValueError("its times are dates, and the log has no column of timestamps")

    unit = intervals.unit
    if unit is None and (time is None or has_timestamps) and log_unit:
        unit = 1.0
    if unit and log_unit:
        bounds = bounds * (unit / log_unit)
    elif unit and (time is None or (unit >= 1 and time.type is ColumnType.INTEGER)):
        cause = f"the unit of {time} is unknown" if time else "the log has no time column"
        remedy = format_options(sample_rate=...)
        raise ValueError(build_message(t"its times have a unit, but {cause}; pass {remedy} in Hz"))
    elif unit:
        intervals.notes.append(f"Took {time} to have the unit of the label file's times.")
    return bounds + times[0] if time_base is TimeBase.ELAPSED or has_timestamps else bounds


def _add_dates(times_of_day: Floats, times: Floats) -> Floats:
    """Put each time of day on the day that brings it closest to the log."""
    if times[-1] - times[0] >= SECONDS_PER_DAY:
        raise ValueError("its times have no date, and the log lasts for more than a day")
    days = np.round(((times[0] + times[-1]) / 2 - times_of_day) / SECONDS_PER_DAY)
    dated: Floats = times_of_day + SECONDS_PER_DAY * days
    return dated


def _format_time(value: float, time: Column | None) -> str:
    if not (time and time.type is ColumnType.TIMESTAMP and abs(value) < 1e11):
        return f"{value:.13g}"
    timestamp = np.datetime64(EPOCH) + np.timedelta64(round(value * 1000), "ms")
    return str(timestamp).removeprefix(f"{EPOCH}T")


def _resolve_overlaps(row_ranges: Ints, intervals: Intervals, order: Ints) -> Ints:
    """Refuse sorted ranges that share a row. Spotted events share out such rows equally."""
    for index in np.flatnonzero(row_ranges[1:, 0] < row_ranges[:-1, 1]).tolist():
        first, second = row_ranges[index : index + 2]
        middle = (second[0] + first[1]) // 2
        if not (intervals.may_overlap and first[0] < middle and first[1] < second[1]):
            lines = sorted(intervals.line_numbers[other] for other in order[index : index + 2])
            raise ValueError(
                f"the intervals on lines {lines[0]} and {lines[1]} overlap, and a sample can have "
                "only one label; an interval's end is exclusive"
            )
        first[1] = middle
        second[0] = middle
    return row_ranges


def _build_runs(row_ranges: Ints, values: list[str], row_count: int) -> Runs:
    """Return a column with a value in each range, and blanks between them."""
    starts = np.append(0, row_ranges.ravel())
    texts = np.full(len(starts), "", object)
    texts[1::2] = values
    has_rows = np.diff(starts, append=row_count) > 0
    return Runs(starts[has_rows], texts[has_rows].tolist()).map_values(str)


def _add_columns(roles: ColumnRoles, labels: Runs, keys: Runs, file_name: str) -> ColumnRoles:
    label_index = len(roles.table.columns)
    key_index = label_index + 1
    table = replace(
        roles.table,
        texts={**roles.table.texts, label_index: labels, key_index: keys},
        column_titles={label_index: file_name, key_index: f"the order of {file_name}"},
    )
    roles = roles.with_table(table)
    return replace(
        roles, label=table.columns[label_index], keys=[*roles.keys, table.columns[key_index]]
    )
