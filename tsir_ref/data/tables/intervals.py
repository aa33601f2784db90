"""Parse a label file: a table of labels with start and end times, or an Audacity label track."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from reprlib import repr as brief

import numpy as np

from tsir_ref.data.series import check_bytes
from tsir_ref.data.tables import column_names as names
from tsir_ref.data.tables.fields import normalize_text, parse_number_or_nan, unescape_formula
from tsir_ref.data.tables.rows import DELIMITERS, Row, is_blank, split_rows
from tsir_ref.data.tables.timestamps import is_timestamp, make_timestamp_parser
from tsir_ref.text import counted
from tsir_ref.types import Floats

_START = re.compile(r"(.*_)?(start(time|ed)?|begin(time)?|onset|from|tmin)(_.*)?")
_END = re.compile(r"(.*_)?((end|stop)(time)?|ended|finish|offset|until|to|tmax)(_.*)?")
_DURATION = re.compile(r"(.*_)?(duration|dur|length)(_.*)?")
_ANNOTATION = re.compile(r"annotation|event|behaviou?r|state|stage|(event_|trial_)?type")
_DESCRIPTION = re.compile(r"name|text|description")
_SAMPLE_UNIT = re.compile(r"(?i)(?<![a-z])(samples?|index|idx|rows?)(?![a-z])")
_AUDACITY_LINE = re.compile(r"-?\d[\d.,]*\t-?\d[\d.,]*(\t.*)?")

EVENT_HEADER = ("start", "end", "label", "confidence")
"""The first columns that ``tsir spot`` writes."""


class TimeBase(Enum):
    """What the starts and ends of intervals count."""

    LOG_CLOCK = auto()
    """Numbers with the origin of the log's time column."""
    ELAPSED = auto()
    """Seconds since the log's first row."""
    TIMESTAMP = auto()
    """Seconds since `timestamps.EPOCH`, or since midnight for a time of day."""
    ROW_INDEX = auto()


@dataclass
class Intervals:
    """Labelled, half-open ranges of time, in the order of their file.

    Attributes:
        bounds: The start and the end of each, as (n, 2).
        unit: The seconds in one unit of ``bounds``, if the file gives it.
        may_overlap: Whether they are spotted events, whose edges are estimates.
    """

    bounds: Floats
    labels: list[str]
    line_numbers: list[int]
    time_base: TimeBase
    unit: float | None = None
    may_overlap: bool = False
    notes: list[str] = field(default_factory=list)


def read_intervals(path: Path, log_has_time: bool) -> Intervals:
    check_bytes(path.stat().st_size)
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise ValueError(f"{error}; save the label file as UTF-8") from None
    first_line = next((line for line in lines if not is_blank(line)), "")
    if _AUDACITY_LINE.fullmatch(first_line):
        intervals = _parse_audacity_track(lines)
    else:
        delimiter = max(DELIMITERS, key=first_line.count)
        intervals = _parse_table(list(split_rows(lines, delimiter)), log_has_time)
    if "" in intervals.labels:
        line_number = intervals.line_numbers[intervals.labels.index("")]
        raise ValueError(f"line {line_number}: the label is missing")
    return intervals


def _parse_audacity_track(lines: list[str]) -> Intervals:
    """A line that starts with a backslash holds the frequency range of the label above it."""
    rows = [
        Row(line_number, line.split("\t", 2))
        for line_number, line in enumerate(lines, 1)
        if not (is_blank(line) or line.startswith("\\"))
    ]
    starts = _parse_times(rows, 0, "start")
    ends = _parse_times(rows, 1, "end")
    is_region = starts != ends
    if not is_region.any():
        raise ValueError("it has only point labels, expected region labels with a start and an end")
    regions = [rows[index] for index in np.flatnonzero(is_region)]
    point_count = len(rows) - len(regions)
    return Intervals(
        bounds=np.column_stack([starts, ends])[is_region],
        labels=[_get_field(row, 2) for row in regions],
        line_numbers=[row.line_number for row in regions],
        time_base=TimeBase.ELAPSED,
        unit=1.0,
        notes=[f"Skipped {counted(point_count, 'point label')}."] if point_count else [],
    )


def _parse_table(rows: list[Row], log_has_time: bool) -> Intervals:
    if len(rows) < 2:
        raise ValueError("no intervals found, expected a header and a row for each interval")
    header = list(map(normalize_text, rows[0].fields))
    rows = rows[1:]
    for row in rows:
        if any(map(str.strip, row.fields[len(header) :])):
            raise ValueError(
                f"line {row.line_number}: {len(row.fields)} fields, expected {len(header)}"
            )
    line_numbers = [row.line_number for row in rows]
    # spot adds start_time and end_time exactly where its stream has a time column.
    if tuple(header[:4]) == EVENT_HEADER and ("start_time" in header or not log_has_time):
        bounds = np.column_stack([_parse_times(rows, 0, "start"), _parse_times(rows, 1, "end")])
        if not (bounds % 1).any():
            labels = _parse_labels(rows, 2)
            return Intervals(bounds, labels, line_numbers, TimeBase.ROW_INDEX, may_overlap=True)

    start_index = _find_column(header, "start", _START)
    end_index = _find_column(header, "end or duration", _END, _DURATION)
    labels = _parse_labels(rows, _find_label_column(header, {start_index, end_index}))
    start_name = header[start_index]
    end_name = header[end_index]
    starts = _parse_times(rows, start_index, start_name)
    ends = _parse_times(rows, end_index, end_name)
    time_base, unit = _get_time_base(start_name, _get_field(rows[0], start_index))
    end_base, end_unit = _get_time_base(end_name, _get_field(rows[0], end_index))
    is_duration = not names.matches_name(end_name, _END)
    if is_duration:
        # A start with no unit is on the log's clock, whose unit may not be the duration's.
        is_mixed = end_base is TimeBase.ROW_INDEX and time_base is not end_base
        is_mixed = is_mixed or (unit is None and end_unit is not None)
    else:
        is_mixed = time_base is not end_base
    if is_mixed:
        raise ValueError(
            f"{start_name!r} and {end_name!r} may count different things; name the unit of both, "
            "as in start_ms"
        )
    if unit and end_unit:
        ends *= end_unit / unit
    if is_duration:
        ends += starts
    bounds = np.column_stack([starts, ends])
    return Intervals(bounds, labels, line_numbers, time_base, unit or end_unit)


def _find_column(header: list[str], role: str, *patterns: re.Pattern[str]) -> int:
    """Return the index of the one column whose name matches the first pattern that any does."""
    for pattern in patterns:
        indices = [index for index, name in enumerate(header) if names.matches_name(name, pattern)]
        if len(indices) > 1:
            candidates = " and ".join(repr(header[index]) for index in indices)
            raise ValueError(f"{candidates} may each be the {role}; keep only one")
        if indices:
            return indices[0]
    raise ValueError(
        f"no column of {brief(header)} is named as the {role}; expected a header such as "
        "label,start,end, or Audacity's tab-separated start, end and label"
    )


def _find_label_column(header: list[str], time_indices: set[int]) -> int:
    """Return the column that is named as the label, or the only one that is not a time."""
    others = [
        "" if index in time_indices or names.matches_name(name, _DURATION) else name
        for index, name in enumerate(header)
    ]
    if len(named := list(filter(None, others))) == 1:
        return others.index(named[0])
    patterns = names.LABEL, names.LABEL_SYNONYM, _ANNOTATION, _DESCRIPTION
    return _find_column(others, "label", *patterns)


def _get_time_base(name: str, first_field: str) -> tuple[TimeBase, float | None]:
    """Return what a column counts, and the seconds in its unit if that is known."""
    if is_timestamp(first_field):
        return TimeBase.TIMESTAMP, 1.0
    if _SAMPLE_UNIT.search(f"{names.normalize_name(name)} {name}"):
        return TimeBase.ROW_INDEX, None
    return TimeBase.LOG_CLOCK, names.parse_time_unit(name)


def _get_field(row: Row, index: int) -> str:
    return normalize_text(row.fields[index]) if index < len(row.fields) else ""


def _parse_labels(rows: list[Row], index: int) -> list[str]:
    return [unescape_formula(_get_field(row, index)) for row in rows]


def _parse_times(rows: list[Row], index: int, name: str) -> Floats:
    fields = [_get_field(row, index) for row in rows]
    if is_timestamp(fields[0]):
        times = make_timestamp_parser(fields)(fields)
    else:
        times = np.array(list(map(parse_number_or_nan, fields)))
    for row, text, time in zip(rows, fields, times, strict=True):
        if not np.isfinite(time):
            raise ValueError(f"line {row.line_number}, {name!r}: {brief(text)} is not a time")
    return times
