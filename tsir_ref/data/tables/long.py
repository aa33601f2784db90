"""A long table, as loggers write it: a row for each time step, or for each value."""

from dataclasses import replace
from itertools import compress, pairwise
from reprlib import repr as brief
from typing import Any

import numpy as np

from tsir_ref.data.ambiguity import AmbiguityError
from tsir_ref.data.raw_dataset import Layout, RawDataset
from tsir_ref.data.tables import column_names as names
from tsir_ref.data.tables.column_roles import ColumnRoles
from tsir_ref.data.tables.long_roles import assign_long_roles, check_long_roles, list_role_readings
from tsir_ref.data.tables.recording_rates import even_out_recordings, get_sample_times
from tsir_ref.data.tables.recordings import find_recordings, gather_recordings
from tsir_ref.data.tables.table import Column
from tsir_ref.text import counted
lazy from tsir_ref.data.tables.label_file import apply_label_file


def read_long(roles: ColumnRoles) -> RawDataset:
    roles = drop_truncated_row(roles)
    channel_key = assign_long_roles(roles)
    if channel_key:
        return _read_value_rows(roles, channel_key)
    return _read_time_step_rows(roles, "a row for each moment")


def drop_truncated_row(roles: ColumnRoles) -> ColumnRoles:
    """Drop a last row that lacks fields, as when a logger lost power, and refuse any other."""
    table = roles.table
    if table.first_short_row is None:
        return roles
    location = table.locate_row(table.first_short_row)
    if not 0 < table.first_short_row == len(table) - 1:
        raise ValueError(f"{location} has too few fields, so their columns are in doubt")
    table.notes.append(f"Skipped {location}, the last, which was cut short.")
    return roles.take_rows(np.arange(table.first_short_row))


def get_channel_names(roles: ColumnRoles) -> tuple[str, ...] | None:
    channel_names = tuple(column.name for column in roles.channels)
    is_saved_unnamed = names.SAVED_TIME_NAME in roles.table.names and channel_names[0] == "dim_0"
    return channel_names if roles.table.names and not is_saved_unnamed else None


def _read_time_step_rows(roles: ColumnRoles, description: str) -> RawDataset:
    if roles.options.label_file is not None:
        roles = apply_label_file(roles, roles.options.label_file, drop_unlabelled_rows=True)
    roles = gather_recordings(roles)
    table = roles.table
    recordings = find_recordings(roles)
    starts = recordings.starts
    check_long_roles(roles, starts)
    values = table.get_values(roles.channels)
    bounds = [*starts.tolist(), len(table)]
    series: Any
    if len(set(np.diff(bounds))) == 1:
        series = values.reshape(len(starts), -1, len(roles.channels)).swapaxes(1, 2).copy()
    else:
        series = [values[start:end].T for start, end in pairwise(bounds)]
    times = get_sample_times(roles, recordings)
    series, rates = even_out_recordings(roles, recordings, series, times)

    if roles.label and any(roles.label.runs.values) and "" in roles.label.runs.values:
        is_labelled = roles.label.runs.get_values_at(starts) != ""
        table.notes.append(
            f"Left out {counted(int((~is_labelled).sum()), 'segment')} with no label."
        )
        series = list(compress(series, is_labelled))
        starts = starts[is_labelled]
        rates = rates and rates.take(is_labelled)
        times = times and replace(times, values=list(compress(times.values, is_labelled)))
    description += f", in {counted(len(starts), 'recording')}"
    dataset = roles.build_dataset(series, starts, Layout.LONG, description)
    return replace(dataset, channel_names=get_channel_names(roles), rates=rates, times=times)


def _read_value_rows(roles: ColumnRoles, channel_key: Column) -> RawDataset:
    """Read each channel's rows as a table of its own, and stack them if they agree."""
    keys = list(dict.fromkeys(channel_key.runs.values))
    numbers = {key: number for number, key in enumerate(keys)}
    run_codes = np.array([numbers[key] for key in channel_key.runs.values])
    codes = run_codes.repeat(channel_key.runs.get_lengths(len(roles.table)))
    row_groups = np.split(codes.argsort(kind="stable"), np.bincount(codes).cumsum()[:-1])
    parts = []
    outlines = []
    for key, rows in zip(keys, row_groups, strict=True):
        part_roles = roles.take_rows(rows)
        part = _read_time_step_rows(part_roles, f"a row for each value of {channel_key}")
        times = part_roles.time and np.sort(part_roles.time.get_numbers()).tobytes()
        outlines.append((part.labels, part.ids, [series.shape for series in part.series], times))
        if outlines[-1] != outlines[0]:
            raise AmbiguityError(
                f"{channel_key} is named as each row's channel, but {brief(key)} has other "
                "recordings or times than the first",
                *list_role_readings(roles, channel_key, "recording", "channels"),
            )
        parts.append(part)
    value_names = [column.name for column in roles.channels] if len(roles.channels) > 1 else [""]
    return replace(
        parts[0],
        series=list(map(np.concatenate, zip(*(part.series for part in parts), strict=True))),
        channel_names=tuple(f"{key} {name}".strip() for key in keys for name in value_names),
        notes=list(dict.fromkeys(parts[0].notes)),
    )
