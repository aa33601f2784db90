"""Join the files of several sensors into one recording, on their times."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf

import numpy as np

from tsir_ref.data.ambiguity import AmbiguityError
from tsir_ref.data.raw_dataset import RawDataset, SampleTimes
from tsir_ref.data.sample_rates import SampleRates
from tsir_ref.data.series import check_values
from tsir_ref.messages import build_message, format_options
from tsir_ref.timing.clock import RATE_TOLERANCE, Clock, estimate_clock
from tsir_ref.timing.resampling import interpolate_to_grid, resample_at
from tsir_ref.types import Floats, Ints

KNOT_SPACING = 64
"""Samples between the timestamps that align sensors: enough to ignore jitter, and follow drift."""


@dataclass(frozen=True)
class Segment:
    """One series of one sensor's file, with its index there."""

    index: int
    values: Floats
    times: Floats


def join_sensors(parts: Mapping[str, RawDataset], joins_by_row: bool) -> RawDataset:
    """Stack the sensors' channels over the time that all cover, at the fastest sensor's times.

    Args:
        parts: What each sensor's file holds, by the sensor's name.
        joins_by_row: Whether an option says that the files have no time column.
    """
    first = next(iter(parts.values()))
    channel_names = tuple(
        f"{sensor} {name}"
        for sensor, part in parts.items()
        for name in part.channel_names or range(1, len(np.atleast_2d(part.series[0])) + 1)
    )
    joined = replace(first, channel_names=channel_names, notes=[])
    if len(parts) == 1:
        return joined
    sensor_names = ", ".join(parts)
    if joins_by_row:
        matches, series = _join_rows(parts)
        joined.notes.append(f"Joined {sensor_names} row by row.")
    else:
        segments, unit = _get_segments(parts)
        overlaps = _match_segments(parts, segments)
        matches = [[segment.index for segment in overlap] for overlap in overlaps]
        results = list(map(_join_segments, overlaps))
        series = [segment.values for segment in results]
        joined.times = SampleTimes([segment.times for segment in results], unit)
        joined.rates = _measure_rates(results, unit)
        joined.notes.append(_describe_join(sensor_names, segments, results))

    def get_shared_values(attribute: str) -> list[str] | None:
        columns = [getattr(part, attribute) for part in parts.values()]
        values = [
            {column[index] for column, index in zip(columns, indices, strict=True) if column}
            for indices in matches
        ]
        if conflict := next((sorted(texts) for texts in values if len(texts) > 1), None):
            raise ValueError(f"{sensor_names} have different {attribute} at one time: {conflict}")
        return [texts.pop() for texts in values] if any(columns) else None

    return replace(
        joined,
        series=series,
        locate_series=lambda index: first.locate_series(matches[index][0]),
        labels=get_shared_values("labels"),
        groups=get_shared_values("groups"),
        ids=[first.ids[indices[0]] for indices in matches] if first.ids else None,
    )


def _join_rows(parts: Mapping[str, RawDataset]) -> tuple[list[list[int]], list[Floats]]:
    lengths = {sensor: [x.shape[-1] for x in part.series] for sensor, part in parts.items()}
    if len(set(map(tuple, lengths.values()))) > 1:
        counts = ", ".join(f"{sensor} has {sum(rows):,}" for sensor, rows in lengths.items())
        raise ValueError(
            f"sensors with no time column must have equal numbers of rows in each recording, but "
            f"{counts}; add a time column to each file"
        )
    series = list(map(np.vstack, zip(*(part.series for part in parts.values()), strict=True)))
    return [[index] * len(parts) for index in range(len(series))], series


def _get_segments(parts: Mapping[str, RawDataset]) -> tuple[list[list[Segment]], float | None]:
    """Return each sensor's segments with times in one unit, and the seconds in it if known."""
    times = {}
    for sensor, part in parts.items():
        if part.times is None:
            option = format_options(time=...)
            raise AmbiguityError(
                build_message(
                    t"{sensor} has no time column to join the sensors on; name it with {option}, "
                    t"or join them row by row, or read each file as a recording"
                ),
                {"time": "none"},
                {"recording": "file"},
            )
        times[sensor] = part.times
    units = [sensor_times.seconds_per_unit for sensor_times in times.values()]
    if None in units and any(units):
        raise ValueError(
            f"the time column of {list(times)[units.index(None)]} has no known unit, and another "
            "sensor's has; name the unit in the header, as in 't_ms'"
        )
    segments = []
    for part, sensor_times in zip(parts.values(), times.values(), strict=True):
        scale = (sensor_times.seconds_per_unit or 1) / (units[0] or 1)
        pairs = enumerate(zip(part.series, sensor_times.values, strict=True))
        segments.append([Segment(index, values, scale * t) for index, (values, t) in pairs])
    return segments, units[0]


def _match_segments(
    parts: Mapping[str, RawDataset], segments: list[list[Segment]]
) -> list[list[Segment]]:
    """Return the sets of one segment from each sensor that overlap in time."""
    is_chronological = all(
        before.times[-1] < after.times[0]
        for sensor_segments in segments
        for before, after in pairwise(sensor_segments)
    )
    if is_chronological:
        overlaps = list(filter(_do_overlap, _sweep_segments(segments)))
    elif len({(len(part.series), tuple(part.ids or ())) for part in parts.values()}) == 1:
        overlaps = list(map(list, zip(*segments, strict=True)))
    else:
        counts = ", ".join(f"{sensor} has {len(part.series)}" for sensor, part in parts.items())
        raise ValueError(f"time restarts, and the sensors' recordings do not pair up: {counts}")
    if not overlaps or not all(map(_do_overlap, overlaps)):
        disjoint = next((o for o in overlaps if not _do_overlap(o)), [s[0] for s in segments])
        spans = ", ".join(
            f"{sensor} runs from {segment.times[0]:.15g} to {segment.times[-1]:.15g}"
            for sensor, segment in zip(parts, disjoint, strict=True)
        )
        option = format_options(ignore=...)
        raise ValueError(
            build_message(
                t"the sensors' times do not overlap: {spans}; give them one clock, or leave a "
                t"sensor out with {option}"
            )
        )
    return overlaps


def _sweep_segments(segments: list[list[Segment]]) -> Iterator[list[Segment]]:
    """Yield the current segment of each sensor, and advance the one that ends first."""
    current = [sensor_segments[0] for sensor_segments in segments]
    while True:
        yield list(current)
        sensor_index = int(np.argmin([segment.times[-1] for segment in current]))
        next_index = current[sensor_index].index + 1
        if next_index == len(segments[sensor_index]):
            return
        current[sensor_index] = segments[sensor_index][next_index]


def _get_common_span(segments: list[Segment]) -> tuple[float, float]:
    return max(s.times[0] for s in segments), min(s.times[-1] for s in segments)


def _do_overlap(segments: list[Segment]) -> bool:
    start, end = _get_common_span(segments)
    return start < end


def _crop_segment(segment: Segment, start: float, end: float) -> Segment:
    """Keep the samples from ``start`` to ``end``, and at least one."""
    margin = 1e-9 * (end - start)  # for rounding in a change of unit
    first = segment.times.searchsorted(start - margin)
    last = max(first + 1, segment.times.searchsorted(end + margin, "right"))
    return Segment(segment.index, segment.values[:, first:last], segment.times[first:last])


def _join_segments(segments: list[Segment]) -> Segment:
    """Samples whose times are those of the result are copied, and any others are resampled."""
    start, end = _get_common_span(segments)
    cropped = [_crop_segment(segment, start, end) for segment in segments]
    if all(np.array_equal(segment.times, cropped[0].times) for segment in cropped):
        return replace(cropped[0], values=np.vstack([segment.values for segment in cropped]))

    segments, clocks = map(list, zip(*map(_even_out_segment, segments), strict=True))
    max_period = (1 + RATE_TOLERANCE) * min(clock.period for clock in clocks)
    fastest = next(index for index, clock in enumerate(clocks) if clock.period <= max_period)
    reference = _crop_segment(segments[fastest], start, end)
    check_values(len(reference.times) * sum(len(segment.values) for segment in segments))
    knots = _select_knots(segments[fastest], clocks[fastest])
    first_position = segments[fastest].times.searchsorted(reference.times[0])
    positions = first_position + np.arange(len(reference.times))
    times = np.interp(positions, knots, segments[fastest].times[knots])
    channels = []
    for segment, clock in zip(segments, clocks, strict=True):
        common = _crop_segment(segment, start, end)
        if np.array_equal(common.times, reference.times):
            channels.append(common.values)
        else:
            knots = _select_knots(segment, clock)
            positions = np.interp(times, segment.times[knots], knots)
            ratio = clock.period / clocks[fastest].period
            channels.append(resample_at(segment.values, positions, ratio))
    return replace(reference, values=np.vstack(channels))


def _even_out_segment(segment: Segment) -> tuple[Segment, Clock]:
    """Fill in dropped samples. A file's reader does not, if the unit of its times is unknown."""
    clock = estimate_clock(segment.times)
    assert clock, "the segment overlaps another, so it spans some time"
    steps = clock.count_periods(np.diff(segment.times))
    if (steps == 1).all():
        return segment, clock
    rows = interpolate_to_grid(
        np.vstack([segment.times, segment.values]), np.append(0, steps.cumsum())
    )
    return Segment(segment.index, rows[1:], rows[0]), clock


def _select_knots(segment: Segment, clock: Clock) -> Ints:
    """Return the indices of the timestamps to trust. Of bursts, those are only the ends."""
    last = len(segment.times) - 1
    spacing = last if clock.tolerance == inf else KNOT_SPACING
    return np.linspace(0, last, max(1, last // spacing) + 1).round().astype(np.int64)


def _measure_rates(segments: list[Segment], seconds_per_unit: float | None) -> SampleRates | None:
    if seconds_per_unit is None:
        return None
    clocks = [estimate_clock(segment.times) or Clock(np.nan) for segment in segments]
    return SampleRates(
        np.array([1 / (clock.period * seconds_per_unit) for clock in clocks]),
        np.array([clock.rate_tolerance for clock in clocks]),
    )


def _describe_join(sensor_names: str, segments: list[list[Segment]], results: list[Segment]) -> str:
    note = f"Joined {sensor_names} on time"
    if all(
        len(sources) == len(results)
        and all(np.array_equal(a.times, b.times) for a, b in zip(sources, results, strict=True))
        for sources in segments
    ):
        return f"{note}."
    kept = sum(np.ptp(segment.times) for segment in results)
    longest = max(sum(np.ptp(segment.times) for segment in sources) for sources in segments)
    return (
        f"{note}, resampled to the fastest one's times, over the {kept / longest:.0%} of the "
        "longest one that all cover."
    )
