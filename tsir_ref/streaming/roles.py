"""The roles of a stream's columns, by the rules that `load` applies to a long table."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from tsir_ref.data.ambiguity import AmbiguityError
from tsir_ref.data.files import STANDARD_INPUT, open_text, read_standard_input, read_table_file
from tsir_ref.data.generators import DEMO_STREAM, demo_log
from tsir_ref.data.label_paths import find_label_file
from tsir_ref.data.options import ReadOptions
from tsir_ref.data.raw_dataset import Layout
from tsir_ref.data.tables.column_roles import ColumnRoles, TableContext, assign_named_roles
from tsir_ref.data.tables.long import drop_truncated_row
from tsir_ref.data.tables.long_roles import assign_long_roles, check_long_roles
from tsir_ref.data.tables.recordings import (
    Recordings,
    find_date_column,
    find_recordings,
    get_times,
    is_restart,
)
from tsir_ref.data.tables.table import Table
from tsir_ref.data.tables.text_reader import read_table
from tsir_ref.messages import build_message, format_options, join_messages
from tsir_ref.streaming.clock_tracker import is_out_of_order
from tsir_ref.types import Floats
lazy from tsir_ref.data.tables.label_file import apply_label_file


def is_demo(source: str) -> bool:
    return source == DEMO_STREAM and not Path(source).is_file()


def make_table_reader(source: str, demo_split: str) -> Callable[[ReadOptions], Table]:
    """Return a function that reads the whole source, and may be called once for each reading."""
    path = Path(source)

    @cache
    def read_content() -> bytes:
        return demo_log(demo_split).encode() if is_demo(source) else read_standard_input()

    def read_whole_table(options: ReadOptions) -> Table:
        if path != STANDARD_INPUT and not is_demo(source):
            return read_table_file(path, options)
        with open_text(read_content(), options.encoding) as text:
            return read_table(text, options)

    return read_whole_table


def assign_stream_roles(source: str, table: Table, context: TableContext) -> ColumnRoles:
    options = context.options
    if options.cut or options.layout == "wide":
        spelled = format_options(cut=...) if options.cut else format_options(layout="wide")
        raise ValueError(
            build_message(t"a stream has a row for each time step, and takes no {spelled}")
        )
    roles = drop_truncated_row(assign_named_roles(table, context))
    if channel_key := assign_long_roles(roles):
        raise ValueError(
            f"{channel_key} names each row's channel; a stream needs a column for each"
        )
    if options.label_file is None:
        return roles
    roles = apply_label_file(roles, find_label_file(Path(source), context))
    return replace(roles, keys=roles.keys[:-1])  # An interval is an event, and not a recording.


def check_stream_roles(roles: ColumnRoles, is_lenient: bool) -> Recordings:
    """Refuse the columns and times that `load` does, and return the recordings.

    Args:
        roles: With the rows of each recording together.
        is_lenient: Whether a few missing or misplaced times or ids are left for the caller.
    """
    notes = list(roles.table.notes)
    recordings = _find_recordings(roles, is_lenient)
    if roles.time:  # The clock tracker decides which of the gaps end a recording.
        roles.table.notes[:] = notes
    label_starts = roles.label.runs.starts if roles.label else recordings.starts
    check_long_roles(roles, np.union1d(recordings.starts, label_starts))
    return recordings


def _find_recordings(roles: ColumnRoles, is_lenient: bool) -> Recordings:
    try:
        return find_recordings(roles, split_at_labels=False)
    except AmbiguityError:
        if not roles.time or is_out_of_order(np.diff(roles.time.head)):
            raise
        recordings = _find_recordings(replace(roles, time=None), is_lenient)
        if is_lenient:
            return recordings
        # Gaps that are close together, as before a short packet, are left to the clock tracker.
        times = get_times(roles.time, find_date_column(roles))
        if not all(map(_is_ordered, np.split(times, recordings.starts[1:]))):
            raise
        return replace(recordings, times=times)
    except ValueError:  # An id has one row, perhaps since the rest have not arrived.
        if not is_lenient:
            raise
        return Recordings(np.zeros(1, np.int64))


def _is_ordered(times: Floats) -> bool:
    """Whether no time is missing, and each step back is a restart."""
    runs = np.split(times, np.flatnonzero(np.diff(times) < 0) + 1)
    return not np.isnan(times).any() and all(
        is_restart(before[0], before[-1], after[0], usual_step=0)
        for before, after in pairwise(runs)
    )


def list_notes(roles: ColumnRoles) -> list[str]:
    """Return the decisions in one line, followed by the table's notes."""
    raw = roles.build_dataset([], np.zeros(1, np.int64), Layout.LONG, "a stream")
    return [join_messages("; ", raw.decisions), *raw.notes]


def describe_roles(roles: ColumnRoles) -> str:
    """Tell one reading of a stream from another."""
    columns = {"time": roles.time, "labels": roles.label, "ids": next(iter(roles.keys), None)}
    parts = [f"a stream of {len(roles.channels)} channels"]
    return ", ".join(parts + [f"{role} in {column}" for role, column in columns.items() if column])
