"""Whether time runs down a table's rows (long) or along them (wide)."""

from tsir_ref.data.ambiguity import AmbiguityError
from tsir_ref.data.raw_dataset import Layout, RawDataset
from tsir_ref.data.tables import column_names as names
from tsir_ref.data.tables.column_names import NameKind
from tsir_ref.data.tables.column_roles import ColumnRoles, TableContext, assign_named_roles
from tsir_ref.data.tables.statistics import (
    MIN_ROW_COUNT,
    are_rows_autocorrelated,
    compute_mean_run_length,
    has_repeats,
    is_counting_up,
)
from tsir_ref.data.tables.table import Column, ColumnType, Table
from tsir_ref.data.tables.timestamps import SECONDS_PER_DAY
from tsir_ref.data.tables.wide import read_wide
lazy from tsir_ref.data.tables.long import read_long

MAX_UNNAMED_CHANNELS = 32
"""The most columns that are read as channels when their names do not say so."""

MAX_SUSPECT_COLUMNS = 64
"""A wider table is never suspected of being a log."""

MAX_SUSPECT_UCR_COLUMNS = 12
"""The same for a headerless, tab-separated file, which is the UCR archive's format."""


def read_series(table: Table, context: TableContext) -> RawDataset:
    return read_in_layout(assign_named_roles(table, context))


def read_in_layout(roles: ColumnRoles) -> RawDataset:
    return read_long(roles) if choose_layout(roles) is Layout.LONG else read_wide(roles)


def choose_layout(roles: ColumnRoles) -> Layout:
    """Apply the first rule that fits, and refuse if the values contradict it."""
    table = roles.table
    options = roles.options
    if options.layout and not table.has_only_channels:
        return Layout(options.layout)
    if options.names_long_columns or roles.channels or table.is_log:
        return Layout.LONG
    if roles.context.is_archive_split and not table.names:
        return Layout.WIDE

    columns = _find_measurement_columns(roles)
    kind = names.classify_names([column.name for column in columns])
    time_columns = [column for column in roles.remaining if _is_time_column(column)]
    if kind is NameKind.TIME_STEP:
        # t1 to t8 beside a clock may be thermocouples.
        _refuse_if(len(columns) <= 16 and any(map(is_counting_up, time_columns)), table)
        return Layout.WIDE
    if len(table) == 1:
        return Layout.WIDE
    if like := roles.like:
        if like.channels > 1:
            is_long = bool(time_columns) or len(columns) < like.channels * like.shortest
        else:
            is_long = 3 * len(columns) < like.shortest and (bool(time_columns) or len(columns) <= 3)
        return Layout.LONG if is_long else Layout.WIDE
    if kind is NameKind.CHANNEL or len(table.columns) == 1:
        return Layout.LONG
    is_narrow = len(columns) <= MAX_UNNAMED_CHANNELS
    if time_columns and (kind is NameKind.UNKNOWN or is_narrow):
        may_be_windows = kind is not NameKind.UNKNOWN and len(columns) > 6
        _refuse_if(may_be_windows and not are_rows_autocorrelated(columns, roles.label), table)
        return Layout.LONG
    if roles.context.is_in_directory and not roles.label:
        _refuse_if(is_narrow != (len(table) > len(columns)), table)
        return Layout.LONG if is_narrow else Layout.WIDE
    if options.cut and is_narrow:
        return Layout.LONG
    _refuse_if(_may_be_log(roles, columns, kind, bool(time_columns)), table)
    return Layout.WIDE


def _find_measurement_columns(roles: ColumnRoles) -> list[Column]:
    return [
        column
        for column in roles.remaining
        if (column.name or not roles.table.names)
        and not (column.has_role or column.is_text)
        and column.index not in roles.table.timestamp_columns
    ]


def _is_time_column(column: Column) -> bool:
    """A date with no time of day may as well describe a series."""
    if column.has_name(names.TIME):
        return column.type not in (ColumnType.TEXT, ColumnType.EMPTY)
    return column.index in column.table.timestamp_columns and bool(
        (column.head % SECONDS_PER_DAY > 0).any()
    )


def _may_be_log(roles: ColumnRoles, columns: list[Column], kind: NameKind, has_time: bool) -> bool:
    """Whether a table that the rules read as wide has the marks of a long one.

    In a log, a label lasts for many rows, and each row resembles the next.
    """
    table = roles.table
    is_ucr_format = table.delimiter == "\t" and not table.names
    max_columns = MAX_SUSPECT_UCR_COLUMNS if is_ucr_format else MAX_SUSPECT_COLUMNS
    if len(table) < MIN_ROW_COUNT or not columns or (len(columns) > max_columns and not has_time):
        return False
    is_narrow = len(columns) <= MAX_SUSPECT_UCR_COLUMNS
    may_be_counts = not table.names and (is_narrow or table.has_preamble)
    if may_be_counts and all(c.type is ColumnType.INTEGER for c in table.columns):
        return True  # a converter's counts, of which any column may pass for classes
    candidates = [column for column in roles.remaining if column.is_text]
    candidates = candidates or [columns[0], columns[-1]]
    candidates = [column for column in candidates if column.is_discrete and has_repeats(column)]
    label = roles.label or max(candidates, key=compute_mean_run_length, default=None)
    run_length = compute_mean_run_length(label) if label else len(table)
    if run_length < 3:
        return are_rows_autocorrelated(columns, None)
    recordings = roles.find_named(names.RECORDING)
    return (
        has_time
        or kind is NameKind.UNKNOWN
        or (run_length >= 10 and len(columns) <= (16 if table.names else 10))
        or any(2 <= compute_mean_run_length(column) < len(table) for column in recordings)
        or any(map(is_counting_up, columns[:3]))
        or are_rows_autocorrelated(columns, label)
    )


def _refuse_if(is_ambiguous: bool, table: Table) -> None:
    if is_ambiguous:
        raise AmbiguityError(
            f"its {len(table):,} rows may be time steps of a recording, or each may be a series",
            {"layout": "long"},
            {"layout": "wide"},
        )
