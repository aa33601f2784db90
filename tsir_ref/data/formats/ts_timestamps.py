"""The ``(timestamp,value)`` pairs of a ``.ts`` file. Dates give a sample rate, and numbers none."""

import re
from dataclasses import replace
from itertools import chain

import numpy as np

from tsir_ref.data.ambiguity import AmbiguityError
from tsir_ref.data.options import is_none
from tsir_ref.data.raw_dataset import RawDataset
from tsir_ref.data.sample_rates import SampleRates, is_resampling_allowed
from tsir_ref.data.tables.column_roles import TableContext
from tsir_ref.data.tables.timestamps import is_timestamp, make_timestamp_parser
from tsir_ref.text import counted
from tsir_ref.timing.clock import RATE_TOLERANCE, estimate_clock, estimate_max_step
from tsir_ref.timing.resampling import interpolate_to_grid
from tsir_ref.types import Floats

_PAIR = re.compile(r"\(([^(),]*+(?:,[^(),]*+(?=,))*+),([^()]*+)\)")
"""A timestamp may hold commas. Nothing is backtracked."""


def split_timestamps(cases: dict[int, str]) -> list[list[str]]:
    """Leave only the values in each case, and return its timestamps, channel after channel."""
    timestamps = []
    for line_number, case in cases.items():
        parts = _PAIR.split(case)  # a separator, a timestamp and a value, in turn
        timestamps.append(parts[1::3])
        del parts[1::3]
        cases[line_number] = "".join(parts)
    return timestamps


def apply_timestamps(
    dataset: RawDataset, timestamps: list[list[str]], context: TableContext
) -> RawDataset:
    """Measure each series' sample rate, and put uneven samples on an even grid."""
    texts = list(dict.fromkeys(chain.from_iterable(timestamps)))
    if is_none(context.options.time) or not (texts and is_timestamp(texts[0])):
        note = "Left out the timestamps, and took the points as evenly spaced."
        return replace(dataset, notes=[note])
    fields = list(map(str.strip, texts))
    seconds = dict(zip(texts, make_timestamp_parser(fields[:100])(fields).tolist(), strict=True))
    series = list(dataset.series)
    rates = SampleRates(np.full(len(series), np.nan), np.full(len(series), RATE_TOLERANCE))
    resampled_count = 0
    for index, case_timestamps in enumerate(timestamps):
        times = np.array(list(map(seconds.__getitem__, case_timestamps)))
        if problem := _describe_problem(times, series[index]):
            raise AmbiguityError(f"{dataset.locate_series(index)}: {problem}", {"time": "none"})
        times = times[: series[index].shape[1]]
        steps = np.diff(times)
        if len(steps) and steps.min() == steps.max() > 0:  # the usual case, and quick
            rates.values[index] = 1 / steps[0]
        elif clock := estimate_clock(times):
            rates.values[index] = 1 / clock.period
            rates.tolerances[index] = clock.rate_tolerance
            periods = clock.count_periods(steps)
            if (periods != 1).any() and is_resampling_allowed(context.like):
                series[index] = interpolate_to_grid(series[index], np.append(0, periods.cumsum()))
                resampled_count += 1
    if not resampled_count:
        return replace(dataset, rates=rates)
    count = counted(resampled_count, "series", "series")
    note = f"Resampled {count} with uneven time steps to even ones."
    return replace(dataset, series=series, rates=rates, notes=[note])


def _describe_problem(times: Floats, values: Floats) -> str | None:
    """Return why these times cannot be the clock of a (channels, length) series, or None."""
    if times.size != values.size or np.isnan(times).any():
        return "a timestamp is missing or invalid"
    channel_times = times.reshape(values.shape)
    if (channel_times != channel_times[0]).any():
        return "the channels have different timestamps"
    steps = np.diff(channel_times[0])
    if (steps < 0).any():
        return "the timestamps are out of order"
    if len(steps) and steps.min() < steps.max() and steps.max() > estimate_max_step(steps):
        return "the timestamps have a gap that is too long to interpolate"
    return None
