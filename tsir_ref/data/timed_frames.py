"""A list of data frames with timestamps, as evenly sampled series at one sample rate."""

from typing import Any

import numpy as np

from tsir_ref.collection import insisting
from tsir_ref.data.dataset import Dataset, Schema
from tsir_ref.messages import prefix_errors
from tsir_ref.timing.clock import RATE_TOLERANCE, Clock, estimate_clock, estimate_max_step
from tsir_ref.timing.resampling import interpolate_to_grid
from tsir_ref.types import Floats
from tsir_ref.validation import as_collection, channel_names_of, is_frame, is_polars_frame
lazy from tsir_ref.data.options import ReadOptions
lazy from tsir_ref.data.sample_rates import SampleRates, unify_sample_rates
lazy from tsir_ref.data.tables import column_names
lazy from tsir_ref.data.tables.frames import convert_frame
lazy from tsir_ref.data.tables.long_roles import rank_time_column
lazy from tsir_ref.data.tables.table import Column


def read_timed_frames(X: Any, like: Schema | None = None) -> Dataset | None:
    """Return X as a dataset if it is a list of frames with times of a known unit, or else None.

    Each frame is one series, and its time column is not a channel. With ``like``, the series are
    resampled to that rate. For a model with no rate the result is None.
    """
    if not (isinstance(X, list | tuple) and X and all(map(is_frame, X))):
        return None
    if like and like.sample_rate is None:
        return None
    channel_names = (like and like.channel_names) or ()
    if split_time_column(X[0], channel_names)[1] is None:
        return None
    frames, time_columns = zip(
        *(split_time_column(frame, channel_names) for frame in X), strict=True
    )

    series = list(as_collection(frames))
    rates = np.full(len(X), np.nan)
    tolerances = np.full(len(X), RATE_TOLERANCE)
    for index, time in enumerate(time_columns):
        if time is None:
            continue
        seconds = time.get_numbers() * time.time_unit
        with prefix_errors(f"series {index} of X"):
            series[index], clock = _even_out(series[index], seconds[: series[index].shape[1]])
        if clock:
            rates[index] = 1 / clock.period
            tolerances[index] = clock.rate_tolerance
    series, rate, notes = unify_sample_rates(
        series, SampleRates(rates, tolerances), ReadOptions(), like
    )
    return Dataset(
        insisting(series),
        channel_names=channel_names_of(frames),
        sample_rate=rate,
        notes=tuple(notes),
    )


def split_time_column(frame: Any, channel_names: tuple[str, ...]) -> tuple[Any, Column | None]:
    """Return a frame without its times of known unit, and the best of those or of its index."""
    positions = [k for k, name in enumerate(frame.columns) if str(name) not in channel_names]
    has_plain_index = is_polars_frame(frame) or (
        frame.index.name is None and frame.index.dtype.kind == "i"
    )
    if not len(frame) or (has_plain_index and not positions):
        return frame, None
    table = convert_frame(_select_columns(frame, positions or [0]))  # a table needs a column
    time_columns = list(filter(_is_time_with_unit, table.columns[0 if positions else 1 :]))
    if dropped := {positions[c.index] for c in time_columns if c.index < len(positions)}:
        frame = _select_columns(frame, [k for k in range(frame.shape[1]) if k not in dropped])
    return frame, min(time_columns, key=rank_time_column, default=None)


def _select_columns(frame: Any, positions: list[int]) -> Any:
    return frame[:, positions] if is_polars_frame(frame) else frame.iloc[:, positions]


def _is_time_with_unit(column: Column) -> bool:
    if column.index in column.table.timestamp_columns:
        return True
    return column.has_name(column_names.TIME) and not column.is_text and bool(column.time_unit)


def _even_out(values: Floats, times: Floats) -> tuple[Floats, Clock | None]:
    """Put (channels, length) samples on an even grid. A timestamp gap counts as one time step."""
    if times[-1] < times[0]:  # newest first
        values = values[:, ::-1]
        times = times[::-1]
    steps = np.diff(times)
    if not (np.isfinite(steps) & (steps >= 0)).all():
        raise ValueError(
            "its times are missing or out of order; sort its rows by time, or rename the time "
            "column if it is a channel"
        )
    if (is_gap := steps > estimate_max_step(steps)).any():
        steps[is_gap] = steps[~is_gap].mean()
    clock = estimate_clock(np.append(0, steps.cumsum()))
    if clock and ((periods := clock.count_periods(steps)) != 1).any():
        values = interpolate_to_grid(values, np.append(0, periods.cumsum()))
    return values, clock
