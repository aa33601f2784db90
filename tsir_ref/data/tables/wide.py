"""A wide table: a row for each series."""

import re

import numpy as np

from tsir_ref.data.raw_dataset import Layout, RawDataset
from tsir_ref.data.tables import column_names as names
from tsir_ref.data.tables.column_roles import ColumnRoles
from tsir_ref.data.tables.statistics import MIN_ROW_COUNT, count_distinct, is_counting_up
from tsir_ref.data.tables.table import Column, ColumnType
from tsir_ref.data.tables.wide_labels import (
    claim_query_label,
    claim_training_label,
    is_integer_among_floats,
)
from tsir_ref.messages import build_message, format_options

DESCRIPTION = "a series in each row"


def read_wide(roles: ColumnRoles) -> RawDataset:
    table = roles.table
    metadata = _find_metadata_columns(roles)
    points = [column for column in roles.remaining if column not in metadata]
    if roles.needs_label and points:
        candidates = [c for c in metadata if c.is_discrete and not c.has_role]
        claim_label = claim_query_label if roles.like else claim_training_label
        roles.label = claim_label(roles, candidates, points)
    roles.claim_subject_as_group()
    _claim_metadata(roles, [column for column in metadata if column in roles.remaining])
    if not (points := roles.remaining):
        raise ValueError("no series found: no column holds measurements")
    _note_possible_codes(points)

    columns_by_channel = _group_by_channel(points)
    arrays = [table.get_values(columns) for columns in columns_by_channel.values()]
    series = np.stack(arrays, axis=1) if len(arrays) > 1 else np.ascontiguousarray(arrays[0])
    dataset = roles.build_dataset(series, np.arange(len(table)), Layout.WIDE, DESCRIPTION)
    if len(arrays) > 1:
        dataset.channel_names = tuple(columns_by_channel)
    return dataset


def _find_metadata_columns(roles: ColumnRoles) -> list[Column]:
    """Return the columns that are not time steps, by their names, types and positions."""
    table = roles.table
    columns = roles.remaining
    metadata = set(_find_columns_outside_sequence(columns)) if table.names else set()
    if columns and not columns[0].name:
        is_pandas_index = bool(table.names)
        precedes_label = len(columns) > 2 and columns[0].is_discrete and columns[1].is_text
        if is_pandas_index or precedes_label:
            metadata.add(columns[0])
    numeric = [c for c in columns if c.position is not None and not (c.has_role or c in metadata)]
    for column in columns:
        is_inner = bool(numeric) and numeric[0].index < column.index < numeric[-1].index
        if _is_metadata(column, is_inner, is_first=column is columns[0]):
            metadata.add(column)
    return [column for column in columns if column in metadata]


def _is_metadata(column: Column, is_inner: bool, is_first: bool) -> bool:
    """``is_inner`` is whether the column stands between numeric ones."""
    if column.index in column.table.timestamp_columns:
        return True
    if column.has_role:
        # Between the fingers "thumb" and "middle", "index" is a finger too.
        return column.is_text or not (is_inner and column.has_name(names.COUNTER))
    if column.is_text:
        # Where a time step belongs, words are faults.
        is_in_sequence = is_inner and (not column.name or names.is_numbered(column.name))
        is_measured = bool(column.name) and column.has_decorated_numbers
        return is_first or not (is_in_sequence or is_measured)
    may_be_margin = not column.name and (is_first or column.position is None)
    return may_be_margin and column.type is ColumnType.EMPTY


def _find_columns_outside_sequence(columns: list[Column]) -> list[Column]:
    """Return the named columns before and after numbered ones, as in ``age,t1,t2,t3,site``."""
    numbered = [i for i, c in enumerate(columns) if c.name and names.is_numbered(c.name)]
    if len(numbered) < 2 or 2 * len(numbered) <= sum(not column.has_role for column in columns):
        return []
    first_name = names.normalize_name(columns[numbered[0]].name)
    stem = re.split(r"_?\d", first_name)[0]  # t, in t-2, t-1, t
    outside = columns[: numbered[0]] + columns[numbered[-1] + 1 :]
    return [column for column in outside if names.normalize_name(column.name) not in ("", stem)]


def _claim_metadata(roles: ColumnRoles, columns: list[Column]) -> None:
    """The first id, index or text column that identifies every row gives the row names."""
    for column in columns:
        may_be_id = (
            column.is_text or not column.name or column.has_name(names.RECORDING, names.COUNTER)
        )
        may_be_id = may_be_id and column.is_discrete and not roles.keys
        if may_be_id and count_distinct(column) == len(roles.table):
            roles.keys.append(roles.claim(column))
            roles.table.notes.append(f"Read {column} as row names.")
        else:
            roles.leave_out([column])


def _note_possible_codes(points: list[Column]) -> None:
    table = points[0].table
    for column in dict.fromkeys([points[0], points[-1]]) if len(table) > 3 else ():
        if not column.is_discrete or not np.isfinite(column.head).all():
            continue
        is_index = len(table) >= MIN_ROW_COUNT and is_counting_up(column)
        if is_index or (np.ptp(column.head) > 0 and is_integer_among_floats(column, points)):
            remedy = format_options(ignore=column.option_value)
            table.notes.append(
                build_message(
                    t"Read {column} as a measurement, though it may be a code; "
                    t"{remedy} leaves it out"
                )
            )


def _group_by_channel(points: list[Column]) -> dict[str, list[Column]]:
    """Columns such as x1, y1, x2, y2 make channels. A pivot table's t1, t10, t2 are sorted."""
    single_channel = {"": points}
    grid: dict[str, dict[int, Column]] = {}
    for column in points:
        match = re.fullmatch(r"(\D*?[^\W\d_])(?:[ _.]|_t_?)?(\d{1,9})", column.name)
        if not match or grid.setdefault(match[1], {}).setdefault(int(match[2]), column) != column:
            return single_channel
    if len({frozenset(steps) for steps in grid.values()}) > 1 or len(points) <= len(grid) ** 2:
        return single_channel
    if len(grid) > 1 and names.matches_name(points[0].name, names.TIME_STEP):  # Jan_1, Feb_1
        return single_channel
    channels = {stem: [steps[step] for step in sorted(steps)] for stem, steps in grid.items()}
    if len(channels) == 1 and points not in channels.values():
        points[0].table.notes.append("Put the columns in the order of their numbers.")
    return channels
