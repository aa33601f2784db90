"""The roles of a long table's columns: time, label, ids and channels."""

import numpy as np

from tsir_ref.data.ambiguity import AmbiguityError, Reading
from tsir_ref.data.tables import column_names as names
from tsir_ref.data.tables.column_roles import ColumnRoles, choose_label, join_option_values
from tsir_ref.data.tables.statistics import (
    MIN_ROW_COUNT,
    compute_mean_run_length,
    count_distinct,
    has_repeats,
    is_counting_up,
)
from tsir_ref.data.tables.table import Column, ColumnType
from tsir_ref.data.tables.timestamps import SECONDS_PER_DAY
from tsir_ref.types import Ints

MIN_CODE_RUN_LENGTH = 5
"""Whole numbers that last this many rows on average may be a label or an id."""


def assign_long_roles(roles: ColumnRoles) -> Column | None:
    """Give every column its role, but leave in ``remaining`` those that `check_long_roles` checks.

    Returns:
        The column that names each row's channel, if the table has a row for each value.
    """
    table = roles.table
    if roles.options.time is None:
        roles.time = _claim_time(roles)
    channel_key = _claim_channel_key(roles)
    if roles.options.recording is None:
        roles.keys = list(map(roles.claim, roles.find_named(names.RECORDING)))
        roles.keys = [column for column in roles.keys if column.type is not ColumnType.EMPTY]
    roles.claim_subject_as_group()
    roles.keys += map(roles.claim, roles.find_named(names.SUBJECT))
    if roles.needs_label:
        roles.label = _claim_unnamed_label(roles)
    if not roles.channels:
        roles.channels = list(map(roles.claim, _find_channels(roles)))
        if _has_unnamed_query_time(roles):
            roles.time = roles.channels.pop(0)
    if not roles.channels:
        raise ValueError("no series found: no column holds measurements")
    roles.leave_out([c for c in roles.remaining if table.names and not c.name])
    return channel_key


def rank_time_column(column: Column) -> int:
    """Prefer numbers with a unit, then timestamps, other times, and dates."""
    if column.type is ColumnType.TIMESTAMP:
        return 1 if (column.head % SECONDS_PER_DAY > 0).any() else 3
    return 0 if column.time_unit else 2


def _claim_time(roles: ColumnRoles) -> Column | None:
    """Claim the time column with the lowest rank, or else a row counter."""
    candidates = [
        column
        for column in roles.remaining
        if (column.has_name(names.TIME) or column.type is ColumnType.TIMESTAMP)
        and (not np.isnan(column.head).all() or column.has_decorated_numbers)
    ]
    if candidates:
        return roles.claim(min(candidates, key=rank_time_column))
    counters = [column for column in _find_counters(roles) if column.type is ColumnType.INTEGER]
    if counters:
        _check_counter(roles, counters[0])
    return roles.claim(counters[0]) if counters else None


def _find_counters(roles: ColumnRoles) -> list[Column]:
    """Between the fingers "thumb" and "middle", "index" is a finger too."""
    indices = [c.index for c in roles.remaining if c.name and not (c.has_role or c.is_text)]
    return [
        column
        for column in roles.find_named(names.COUNTER)
        if not (indices and indices[0] < column.index < indices[-1])
    ]


def _claim_channel_key(roles: ColumnRoles) -> Column | None:
    """Claim the column that is named as the channel, or the text beside a lone ``value``."""
    others = [column for column in roles.remaining if column.name and not column.has_role]
    is_pair = len(others) == 2 and not roles.channels
    for column in others:
        may_be_key = column.is_text or (is_pair and column.is_discrete and column is others[0])
        if may_be_key and names.matches_name(column.name, names.CHANNEL_KEY):
            return roles.claim(column)
    if is_pair and others[0].is_text and names.matches_name(others[1].name, names.VALUE):
        return roles.claim(others[0]) if roles.keys or roles.find_named(names.RECORDING) else None
    return None


def _claim_unnamed_label(roles: ColumnRoles) -> Column | None:
    """With no header, claim the text column. In queries, claim the one that holds known classes."""
    like = roles.like
    if like is None:
        text_columns = [c for c in roles.remaining if c.is_text and not c.has_decorated_numbers]
        return None if roles.table.names else choose_label(roles, text_columns)
    has_extra_numbers = bool(roles.channels) or len(_find_channels(roles)) > like.channels
    candidates = [
        column
        for column in roles.remaining
        if (column.is_text or (has_extra_numbers and column.is_discrete and not column.has_role))
        and roles.compute_known_fraction(column) == 1
    ]
    return choose_label(roles, [column for column in candidates if column.is_text] or candidates)


def _find_channels(roles: ColumnRoles) -> list[Column]:
    """Return every numeric column whose name gives it no other role."""
    counters = _find_counters(roles)

    def is_channel(column: Column) -> bool:
        if roles.table.names and not column.name:  # the index of pandas or R
            return False
        if column.has_name(names.TIME, names.METADATA) or column in counters:
            return False
        if column.has_name(names.LABEL, names.LABEL_SYNONYM):
            return column.type is ColumnType.FLOAT  # a set point, since the label is another
        is_numeric = column.type in (ColumnType.INTEGER, ColumnType.FLOAT)
        return is_numeric or column.has_decorated_numbers

    return list(filter(is_channel, roles.remaining))


def _has_unnamed_query_time(roles: ColumnRoles) -> bool:
    """With no header, queries with one more column than the model has channels start with time."""
    if not roles.like or roles.table.names or roles.time or roles.options.time is not None:
        return False
    return len(roles.channels) == roles.like.channels + 1


def check_long_roles(roles: ColumnRoles, starts: Ints) -> None:
    """Refuse a column whose values contradict its role, and leave out those with no role.

    Args:
        roles: From `assign_long_roles`.
        starts: The first row of each recording.
    """
    like = roles.like
    has_named_channels = (
        roles.options.channels is not None
        or roles.table.has_only_channels
        or names.SAVED_TIME_NAME in roles.table.names
        or (like and (like.channel_names or like.channels == len(roles.channels)))
    )
    for column in roles.remaining:
        if column.is_text and not column.has_role:
            _check_text_column(roles, column, starts)
        elif column.type is ColumnType.EMPTY or has_named_channels:
            continue
        elif column.has_name(names.COUNTER) and not column.is_text:
            _check_counter(roles, column)
        elif column.has_name(names.TIME) and roles.options.time is None:
            _check_other_time(roles, column, starts)
    if not has_named_channels and len(roles.channels) > 1:
        for column in roles.channels:
            _check_channel(roles, column, starts)
    roles.leave_out(roles.remaining)


def list_role_readings(roles: ColumnRoles, column: Column, *options: str) -> list[Reading]:
    """Return a reading for each of these options as the column's role, if it is still open."""
    readings: list[Reading] = []
    for option in options:
        if option == "channels":
            columns = sorted(
                {column, *(roles.channels or _find_channels(roles))}, key=lambda c: c.index
            )
            readings += [] if column.is_text else [{"channels": join_option_values(columns)}]
        elif option == "label":
            readings += [{"label": column.option_value}] if roles.needs_label else []
        elif option == "ignore" or getattr(roles.options, option) is None:
            readings.append({option: column.option_value})
    return readings


def _check_counter(roles: ColumnRoles, column: Column) -> None:
    if len(roles.table) > 3 and np.mean(np.diff(column.head) > 0) < 0.6:
        raise AmbiguityError(
            f"{column.example} is named as a row number, but does not count the rows",
            *list_role_readings(roles, column, "channels", "recording", "ignore"),
        )
    if len(roles.table) >= MIN_ROW_COUNT and not is_counting_up(column):
        raise AmbiguityError(
            f"{column.example} is named as a row number, but its steps are uneven",
            *list_role_readings(roles, column, "channels", "time", "ignore"),
        )


def _decreases_within_recordings(column: Column, starts: Ints) -> bool:
    backward_rows = np.flatnonzero(np.diff(column.head) < 0) + 1
    return len(np.setdiff1d(backward_rows, starts)) > 0


def _check_other_time(roles: ColumnRoles, column: Column, starts: Ints) -> None:
    """A second time that runs backward within a recording may be the one that counts, or data."""
    if _decreases_within_recordings(column, starts):
        raise AmbiguityError(
            f"{column.example} is named as a time, but does not advance with {roles.time}",
            *list_role_readings(roles, column, "time", "channels", "ignore"),
        )


def _check_text_column(roles: ColumnRoles, column: Column, starts: Ints) -> None:
    """Text that varies may hold the classes, or tell recordings apart."""
    if not has_repeats(column):
        return
    changes_within_recordings = not np.isin(column.runs.starts, starts).all()
    if roles.like:
        is_doubtful = compute_mean_run_length(column) < 2 and count_distinct(column) <= 16
    else:
        is_doubtful = changes_within_recordings or roles.needs_label
    if is_doubtful:
        raise AmbiguityError(
            f"{column.example} has no known name, and its text may divide the rows",
            *list_role_readings(roles, column, "label", "recording", "ignore"),
        )


def _check_channel(roles: ColumnRoles, column: Column, starts: Ints) -> None:
    """Refuse a channel of no known name that behaves as a clock, a label or an id."""
    table = roles.table
    if names.is_channel_name(column.name) or len(table) < MIN_ROW_COUNT:
        return
    may_be_clock = column.type is ColumnType.INTEGER or (column.index == 0 and not roles.time)
    if roles.time and _decreases_within_recordings(column, starts):  # a sawtooth, such as a phase
        may_be_clock = False
    if may_be_clock and column.index < 3 and is_counting_up(column):
        problem = "counts up as a time or a row number does"
        options = ["ignore"] if roles.time else ["time"]
    elif not (problem := _describe_code(roles, column, starts)):
        return
    else:
        options = ["label", "recording", "ignore"]
    raise AmbiguityError(
        f"{column.example} {problem}", *list_role_readings(roles, column, "channels", *options)
    )


def _describe_code(roles: ColumnRoles, column: Column, starts: Ints) -> str:
    """Return why a numeric column may be a label or an id, or nothing."""
    run_length = compute_mean_run_length(column)
    if run_length == 1 and column.type is ColumnType.INTEGER:
        period = len(column.distinct_values)
        is_consecutive = np.ptp(column.head) == period - 1
        is_periodic = np.array_equal(column.head[period:], column.head[:-period])
        if is_consecutive and is_periodic and len(column.head) >= 8 * period:
            return "takes turns, as the ids of interleaved recordings do"
    if run_length < 2 or len(column.runs.starts) == 1:
        return ""
    if np.isin(column.runs.starts, starts).all():
        return "changes only between recordings, so it may give the class away"
    if column.type is ColumnType.INTEGER and run_length >= MIN_CODE_RUN_LENGTH:
        never_returns = count_distinct(column) == len(column.runs.starts)
        if never_returns or roles.needs_label:
            return "seldom changes, as a label or an id does"
    return ""
