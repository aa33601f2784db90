"""Read a stream in chunks: text as it arrives and in constant memory, and other files whole."""

import warnings
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tsir_ref.collection import MAX_MAGNITUDE
from tsir_ref.data.ambiguity import read_or_list_readings
from tsir_ref.data.dataset import Schema
from tsir_ref.data.files import BINARY_TABLE_SUFFIXES, check_readable_suffix
from tsir_ref.data.generators import demo_log
from tsir_ref.data.options import ReadOptions
from tsir_ref.data.tables.column_roles import ColumnRoles, TableContext
from tsir_ref.data.tables.dialect import Dialect
from tsir_ref.data.tables.fields import normalize_text, unescape_formula
from tsir_ref.data.tables.long import get_channel_names
from tsir_ref.data.tables.parser import parse_lines
from tsir_ref.data.tables.recordings import gather_recordings
from tsir_ref.data.tables.table import Column, ColumnType, Runs, Table
from tsir_ref.data.tables.text_reader import TableBuilder
from tsir_ref.data.tables.timestamps import format_timestamp
from tsir_ref.messages import build_message, prefix_errors
from tsir_ref.streaming.clock_tracker import TimeFormat
from tsir_ref.streaming.lines import (
    ParsedLines,
    parse_stream_lines,
    read_head,
    read_line_blocks,
    sniff_stream_dialect,
    split_line,
)
from tsir_ref.streaming.roles import (
    assign_stream_roles,
    check_stream_roles,
    describe_roles,
    is_demo,
    list_notes,
    make_table_reader,
)
from tsir_ref.types import Floats

MAX_UNREADABLE_FRACTION = 0.2
"""Of the first rows. Fewer faults than this are taken for noise on the line."""

MAX_WARNINGS = 10
WARNING_INTERVAL = 10_000
"""There are at most `MAX_WARNINGS` warnings in this many lines."""

TABLE_CHUNK_LENGTH = 4096

type Texts = NDArray[np.object_]


class Chunk(NamedTuple):
    """Consecutive rows. A field is None if the stream has no such column.

    Attributes:
        values: As (channels, length), with NaN for what is missing.
        labels: With None for a damaged row.
        ids: Equal for the rows of one recording.
        get_time_text: Returns a row's time as the source wrote it.
        warn: Reports a fault in a row.
    """

    values: Floats
    times: Floats | None
    labels: Texts | None
    ids: Texts | None
    get_time_text: Callable[[int], str]
    warn: Callable[[int, str], None]


@dataclass(frozen=True)
class StreamSource:
    """An open stream.

    Attributes:
        chunks: Can be iterated once.
        time_format: None if it has no times.
        sample_rate: In Hz, if the file's format or an option gives it.
        is_interleaved: Whether its first rows are those of several ids in turn.
    """

    chunks: Iterator[Chunk]
    time_format: TimeFormat | None
    sample_rate: float | None
    is_interleaved: bool
    notes: list[str]

    @property
    def has_known_rate(self) -> bool:
        return bool(self.sample_rate or (self.time_format and self.time_format.seconds_per_unit))


class Reading(NamedTuple):
    """How the columns are read.

    Attributes:
        channels: In the model's order.
        splits_at_separators: Whether blank lines and repeated headers end recordings.
    """

    roles: ColumnRoles
    channels: list[Column]
    is_interleaved: bool
    splits_at_separators: bool
    dialect: Dialect | None = None

    @property
    def id_columns(self) -> list[Column]:
        return [column for column in (self.roles.group, *self.roles.keys) if column]


class WarningLimiter:
    """Issues at most `MAX_WARNINGS` warnings in `WARNING_INTERVAL` lines."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._line_numbers = deque[int](maxlen=MAX_WARNINGS)

    def warn(self, line_number: int, message: str) -> None:
        recent = self._line_numbers
        if len(recent) == MAX_WARNINGS and line_number - recent[0] < WARNING_INTERVAL:
            return
        recent.append(line_number)
        # Unlike warn, this keeps no registry of messages, which would grow without end.
        warning = UserWarning(build_message(t"{self._source}: {message}"))
        warnings.warn_explicit(warning, UserWarning, __file__, 0)


def open_stream(source: str, options: ReadOptions, like: Schema) -> StreamSource:
    """Decide how to read a stream for a model, from its first rows if it is text."""
    limiter = WarningLimiter(source)
    is_binary = Path(source).suffix.lower() in BINARY_TABLE_SUFFIXES
    with prefix_errors(source):
        check_readable_suffix(Path(source))
        if is_binary or options.label_file is not None:
            read_table = make_table_reader(source, "test")
            reading = _choose_reading(
                lambda options: _assign_columns(source, read_table(options), options, like), options
            )
            chunks = _split_table(reading, limiter)
        else:
            if is_demo(source):
                blocks = iter([demo_log("test").splitlines()])
            else:
                blocks = read_line_blocks(source, options.encoding)
            head = read_head(blocks)
            reading = _choose_reading(
                lambda options: _read_head(source, head, options, like), options
            )
            line_reader = LineReader(reading, limiter)
            line_reader.check_head(head)
            chunks = line_reader.read_chunks(head, blocks)
    roles = reading.roles
    return StreamSource(
        chunks,
        time_format=TimeFormat.from_column(roles.time) if roles.time else None,
        sample_rate=roles.table.sample_rate or options.sample_rate,
        is_interleaved=reading.is_interleaved,
        notes=list_notes(roles),
    )


def _choose_reading(read: Callable[[ReadOptions], Reading], options: ReadOptions) -> Reading:
    def read_queries(options: ReadOptions) -> Reading:
        if options.query_label is not None:
            options = replace(options, label=options.query_label)
        return read(options)

    return read_or_list_readings(read_queries, options, lambda read: describe_roles(read.roles))


def _read_head(source: str, lines: list[str], options: ReadOptions, like: Schema) -> Reading:
    dialect = sniff_stream_dialect(lines, options)
    first_line = dialect.first_data_line
    parsed = parse_stream_lines(
        lines[first_line - 1 :], first_line, dialect, keeps_damaged_rows=False
    )
    builder = TableBuilder(dialect)
    builder.add_block(parsed.block)
    table = builder.build_table()
    rows = np.unique(np.searchsorted(parsed.block.line_numbers, parsed.separator_lines))
    table.block_starts = rows[(rows > 0) & (rows < len(table))].tolist()
    return _assign_columns(source, table, options, like)._replace(dialect=dialect)


def _assign_columns(source: str, table: Table, options: ReadOptions, like: Schema) -> Reading:
    roles = assign_stream_roles(source, table, TableContext(options, like))
    gathered = gather_recordings(roles)
    recordings = check_stream_roles(gathered, is_lenient=True)
    are_chosen = bool(options.channels)
    order = like.channel_order(get_channel_names(roles), len(roles.channels), are_chosen)
    is_unkeyed = not (roles.time or roles.group or roles.keys)
    return Reading(
        roles,
        channels=[roles.channels[index] for index in order],
        is_interleaved=gathered is not roles,
        splits_at_separators=is_unkeyed and len(recordings.starts) > 1,
    )


def _expand_runs(runs: Runs, row_count: int) -> Texts:
    values = [unescape_formula(normalize_text(value)) for value in runs.values]
    return np.array(values, object).repeat(runs.get_lengths(row_count))


def _join_ids(columns: list[Texts]) -> Texts | None:
    ids = columns[0] if columns else None
    for column in columns[1:]:
        ids = ids + "/" + column  # type: ignore[operator]
    return ids


def _split_table(reading: Reading, limiter: WarningLimiter) -> Iterator[Chunk]:
    roles = reading.roles
    table = roles.table
    values = table.get_values(reading.channels).T
    times = roles.time.get_numbers() if roles.time else None
    is_timestamp = roles.time and roles.time.type is ColumnType.TIMESTAMP
    labels = _expand_runs(roles.label.runs, len(table)) if roles.label else None
    ids = _join_ids([_expand_runs(column.runs, len(table)) for column in reading.id_columns])
    if reading.splits_at_separators:
        ids = np.searchsorted(table.block_starts, np.arange(len(table)), "right").astype(object)

    def build_chunk(first: int) -> Chunk:
        def get_time_text(row: int) -> str:
            time = float(np.nan if times is None else times[first + row])
            return format_timestamp(time) if is_timestamp else str(time).removesuffix(".0")

        def warn(row: int, fault: str) -> None:
            limiter.warn(first + row, f"{table.locate_row(first + row)}: {fault}")

        rows = slice(first, first + TABLE_CHUNK_LENGTH)
        return Chunk(
            values[:, rows],
            times=None if times is None else times[rows],
            labels=None if labels is None else labels[rows],
            ids=None if ids is None else ids[rows],
            get_time_text=get_time_text,
            warn=warn,
        )

    return map(build_chunk, range(0, len(table), TABLE_CHUNK_LENGTH))


class LineReader:
    """Turns blocks of lines into chunks. Each fault is a warning."""

    def __init__(self, reading: Reading, limiter: WarningLimiter) -> None:
        assert reading.dialect
        self._reading = reading
        self._limiter = limiter
        time = reading.roles.time
        numeric = sorted(column.index for column in (*reading.channels, time) if column)
        parsers = reading.dialect.timestamp_parsers
        # Every other column is text, so that nothing in it is a fault.
        self._dialect = replace(
            reading.dialect,
            text_columns=sorted(set(range(reading.dialect.width)) - set(numeric)),
            timestamp_parsers={index: parsers[index] for index in numeric if index in parsers},
        )
        self._channel_positions = [numeric.index(column.index) for column in reading.channels]
        self._time_position = numeric.index(time.index) if time else None
        self._is_in_gap = False
        self._separator_count = 0
        self._last_id: object = None

    def check_head(self, head: list[str]) -> None:
        """Refuse, as `load` does, if a channel or the time is unreadable in too many rows."""
        first_line = self._dialect.first_data_line
        parsed = parse_stream_lines(
            head[first_line - 1 :], first_line, self._dialect, keeps_damaged_rows=False
        )
        line_numbers = parsed.block.line_numbers
        unreadable = [number for number in line_numbers if number in parsed.faults]
        if len(unreadable) > MAX_UNREADABLE_FRACTION * len(line_numbers):
            # With no fault handler, this raises the row's fault.
            parse_lines([parsed.lines[unreadable[0] - first_line]], unreadable[0], self._dialect)

    def read_chunks(self, head: list[str], blocks: Iterator[list[str]]) -> Iterator[Chunk]:
        line_number = self._dialect.first_data_line
        for lines in filter(None, chain([head[line_number - 1 :]], blocks)):
            parsed = parse_stream_lines(lines, line_number, self._dialect)
            chunk = self._build_chunk(parsed, line_number) if len(parsed.block.numbers) else None
            for number, message in sorted(parsed.faults.items()):
                self._limiter.warn(number, message)
            self._separator_count += len(parsed.separator_lines)
            line_number += len(lines)
            if chunk:
                yield chunk

    def _build_chunk(self, parsed: ParsedLines, first_line: int) -> Chunk:
        roles = self._reading.roles
        block = parsed.block
        line_numbers = block.line_numbers
        damaged_rows = [bisect_left(line_numbers, number) for number in parsed.damaged_lines]
        values = block.numbers[:, self._channel_positions].T
        self._add_gap_faults(values, parsed)
        labels = None
        if roles.label:
            labels = _expand_runs(block.texts[roles.label.index], len(line_numbers))
            labels[damaged_rows] = None

        def get_time_text(row: int) -> str:
            if not roles.time or row in damaged_rows:
                return ""
            fields = split_line(parsed.lines[line_numbers[row] - first_line], self._dialect)
            return normalize_text(fields[roles.time.index])

        def warn(row: int, fault: str) -> None:
            self._limiter.warn(line_numbers[row], f"line {line_numbers[row]}: {fault}")

        times = None if self._time_position is None else block.numbers[:, self._time_position]
        ids = self._get_ids(parsed, damaged_rows)
        return Chunk(values, times, labels, ids, get_time_text, warn)

    def _add_gap_faults(self, values: Floats, parsed: ParsedLines) -> None:
        """Report the first row of each run of rows that lack values."""
        is_missing = ~(np.abs(values) <= MAX_MAGNITUDE).all(axis=0)
        for row in np.flatnonzero(is_missing & ~np.append(self._is_in_gap, is_missing[:-1])):
            number = parsed.block.line_numbers[int(row)]
            parsed.faults.setdefault(number, f"line {number}: values are missing from here")
        self._is_in_gap = bool(is_missing[-1])

    def _get_ids(self, parsed: ParsedLines, damaged_rows: list[int]) -> Texts | None:
        """A damaged row has the id of the row before it."""
        block = parsed.block
        if self._reading.splits_at_separators:
            counts = np.searchsorted(parsed.separator_lines, block.line_numbers)
            return (self._separator_count + counts).astype(object)
        columns = self._reading.id_columns
        ids = _join_ids([_expand_runs(block.texts[c.index], len(block.numbers)) for c in columns])
        if ids is not None:
            for row in damaged_rows:
                ids[row] = ids[row - 1] if row else self._last_id
            self._last_id = ids[-1]
        return ids
