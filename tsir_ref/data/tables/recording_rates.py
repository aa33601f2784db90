"""Measure each recording's sample rate, and put uneven samples on an even grid."""

from typing import Any

import numpy as np

from tsir_ref.data.raw_dataset import SampleTimes
from tsir_ref.data.sample_rates import (
    SampleRates,
    check_unitless_periods,
    get_assumed_rate,
    is_resampling_allowed,
)
from tsir_ref.data.tables import column_names as names
from tsir_ref.data.tables.column_roles import ColumnRoles
from tsir_ref.data.tables.recordings import Recordings
from tsir_ref.messages import build_message, format_options
from tsir_ref.text import counted
from tsir_ref.timing.clock import RATE_TOLERANCE, estimate_clock
from tsir_ref.timing.resampling import interpolate_to_grid


def get_sample_times(roles: ColumnRoles, recordings: Recordings) -> SampleTimes | None:
    """Return the times by which a directory's files are compared. A row number is not a time."""
    if not roles.context.is_in_directory or recordings.times is None or roles.time is None:
        return None
    if roles.options.time is None and roles.time.has_name(names.COUNTER):
        return None
    values = np.split(recordings.times.copy(), recordings.starts[1:])
    return SampleTimes(values, roles.time.time_unit)


def even_out_recordings(
    roles: ColumnRoles, recordings: Recordings, series: Any, sample_times: SampleTimes | None = None
) -> tuple[Any, SampleRates | None]:
    """Return the series with even steps, and their rates if those are known.

    Times with no unit are used only if the options or the model give the usual rate.
    ``sample_times`` is updated in place, to match the series that are returned.
    """
    table = roles.table
    times = recordings.times
    starts = recordings.starts
    if times is None or recordings.is_even is None or roles.time is None:
        return series, SampleRates.from_rate(table.sample_rate, len(starts))
    ends = np.append(starts[1:], len(times))
    with np.errstate(invalid="ignore"):  # one row has no period
        periods = (times[ends - 1] - times[starts]) / (ends - starts - 1)
    tolerances = np.full(len(starts), RATE_TOLERANCE)
    uneven_positions = {}
    for index in np.flatnonzero(~recordings.is_even).tolist():
        recording_times = times[starts[index] : ends[index]]
        if clock := estimate_clock(recording_times):
            periods[index] = clock.period
            tolerances[index] = clock.rate_tolerance
            if ((steps := clock.count_periods(np.diff(recording_times))) != 1).any():
                uneven_positions[index] = np.append(0, steps.cumsum())
    periods[periods == 0] = np.nan
    if np.isnan(periods).all():
        return series, None

    seconds_per_unit = roles.time.time_unit
    assumed_rate = table.sample_rate or get_assumed_rate(roles.options, roles.like)
    if seconds_per_unit is None and assumed_rate:
        seconds_per_unit = 1 / (assumed_rate * np.nanquantile(periods, 0.5, method="higher"))
    if seconds_per_unit is None:
        check_unitless_periods(periods, roles.like)
        if uneven_positions or np.nanmax(periods) > 1.1 * np.nanmin(periods):
            remedy = format_options(sample_rate=...)
            table.notes.append(
                build_message(
                    t"Took the rows as evenly spaced, though the steps of {roles.time} differ, "
                    t"since its unit is unknown; to resample, name the unit as in 't_ms', or "
                    t"pass {remedy}"
                )
            )
        return series, None
    if uneven_positions and is_resampling_allowed(roles.like):
        series = list(series)
        for index, positions in uneven_positions.items():
            series[index] = interpolate_to_grid(series[index], positions)
            if sample_times:
                row = sample_times.values[index][np.newaxis]
                sample_times.values[index] = interpolate_to_grid(row, positions)[0]
        count = counted(len(uneven_positions), "recording")
        table.notes.append(f"Resampled {count} with uneven time steps to even ones.")
    return series, SampleRates(1 / (periods * seconds_per_unit), tolerances)
