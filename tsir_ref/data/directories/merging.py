"""Make one data set of a directory's recordings."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from reprlib import repr as brief

import numpy as np

from tsir_ref.data.ambiguity import AmbiguityError, Reading
from tsir_ref.data.dataset import match_channel_names
from tsir_ref.data.directories.listing import format_paths
from tsir_ref.data.directories.sensors import (
    MAX_UNKNOWN_SENSORS,
    RecordingFiles,
    make_recording_error,
)
from tsir_ref.data.raw_dataset import RawDataset
from tsir_ref.data.sample_rates import SampleRates, check_unitless_periods, get_assumed_rate
from tsir_ref.data.tables.column_roles import TableContext
from tsir_ref.messages import build_message, format_options
from tsir_ref.text import counted
from tsir_ref.timing.clock import RATE_TOLERANCE, STEP_TOLERANCE


def merge_recordings(
    recordings: Sequence[RecordingFiles], parts: list[RawDataset], context: TableContext
) -> RawDataset:
    """Concatenate the series, with the channels in the first recording's order."""
    paths = [recording.path for recording in recordings]
    first = parts[0]
    series = []
    for index, part in enumerate(parts):
        order = _match_channels(recordings, parts, index, context)
        is_in_order = order == list(range(len(order)))
        series += [values if is_in_order else values[order] for values in part.series]
    counts = [len(part.series) for part in parts]
    sources = [
        (part, path, index)
        for part, path in zip(parts, paths, strict=True)
        for index in range(len(part.series))
    ]

    def locate_series(index: int) -> str:
        part, path, part_index = sources[index]
        return f"{path}: {part.locate_series(part_index)}"

    ids = []
    for part, path, index in sources:
        suffix = f":{part.ids[index] if part.ids else index}" if len(part.series) > 1 else ""
        ids.append(path.as_posix() + suffix)
    notes: list[str] = []
    file_count = sum(len(recording.files) for recording in recordings)
    first_file = next(iter(recordings[0].files.values()))
    description = f"{counted(file_count, 'file')}, of which {first_file} has {first.decisions[0]}"
    return replace(
        first,
        series=series,
        locate_series=locate_series,
        labels=_concatenate_labels(parts, paths),
        groups=_concatenate_groups(parts, paths, notes),
        ids=ids,
        rates=_compare_unitless_steps(parts, paths, context, notes)
        or SampleRates.concatenate([part.rates for part in parts], counts),
        times=None,
        decisions=[description, *first.decisions[1:]],
        notes=notes,
    )


def _match_channels(
    recordings: Sequence[RecordingFiles], parts: list[RawDataset], index: int, context: TableContext
) -> list[int]:
    """Return the index of each of the first recording's channels in another's, or refuse."""
    first = parts[0]
    part = parts[index]
    expected_count = len(np.atleast_2d(first.series[0]))
    count = len(np.atleast_2d(part.series[0]))
    if first.channel_names and part.channel_names and first.channel_names != part.channel_names:
        matches = match_channel_names(first.channel_names, part.channel_names)
        order = [match for match in matches if match is not None]
        if len(order) == count == expected_count:
            return order
        if count == expected_count and context.options.channels and not recordings[0].is_joined:
            return list(range(count))  # chosen by number
    elif count == expected_count:
        return list(range(count))

    recording = recordings[index]
    problem = (
        f"{recording.path} has channels {brief(part.channel_names or count)}, and "
        f"{recordings[0].path} has {brief(first.channel_names or expected_count)}"
    )
    sibling_count = sum(other.directory == recording.directory for other in recordings)
    are_siblings = recording.directory == recordings[0].directory
    may_be_sensors = are_siblings and sibling_count <= MAX_UNKNOWN_SENSORS
    if may_be_sensors and not recording.is_joined and context.options.recording is None:
        raise make_recording_error(problem)
    raise AmbiguityError(problem, *_list_shared_channel_readings(parts))


def _list_shared_channel_readings(parts: list[RawDataset]) -> list[Reading]:
    shared = list(parts[0].channel_names or ())
    for names in {part.channel_names or () for part in parts}:
        matches = match_channel_names(shared, names)
        shared = [name for name, match in zip(shared, matches, strict=True) if match is not None]
    return [{"channels": ",".join(shared)}] if shared else []


def _concatenate_labels(parts: list[RawDataset], paths: list[Path]) -> list[str] | None:
    is_labelled = [part.labels is not None for part in parts]
    if any(is_labelled) and not all(is_labelled):
        raise AmbiguityError(
            f"{paths[is_labelled.index(True)]} has labels, and {paths[is_labelled.index(False)]} "
            "has none",
            {"label": "folder"},
            {"label": "file:class"},
            {"label": "none"},
        )
    return list(chain.from_iterable(part.labels for part in parts)) if all(is_labelled) else None


def _concatenate_groups(
    parts: list[RawDataset], paths: list[Path], notes: list[str]
) -> list[str] | None:
    ungrouped = [path for part, path in zip(parts, paths, strict=True) if part.groups is None]
    if not ungrouped:
        return list(chain.from_iterable(part.groups for part in parts))
    if len(ungrouped) < len(parts):
        notes.append(f"Left out the groups, since there are none in {format_paths(ungrouped)}.")
    return None


def _compare_unitless_steps(
    parts: list[RawDataset], paths: list[Path], context: TableContext, notes: list[str]
) -> SampleRates | None:
    """Return the rates, if no file's times have a unit and their steps differ between files.

    As within one file, the median step is at the rate that the options or the model give.
    """
    steps = []
    for part in parts:
        if part.times is None or part.times.seconds_per_unit:
            return None
        steps += [
            (t[-1] - t[0]) / (len(t) - 1) if t[-1] > t[0] else np.nan for t in part.times.values
        ]
    periods = np.array(steps)
    if np.isnan(periods).all() or np.nanmax(periods) <= (1 + STEP_TOLERANCE) * np.nanmin(periods):
        return None
    if rate := get_assumed_rate(context.options, context.like):
        rates = rate * np.nanquantile(periods, 0.5, method="higher") / periods
        return SampleRates(rates, np.full(len(rates), RATE_TOLERANCE))
    check_unitless_periods(periods, context.like)
    owners = [path for part, path in zip(parts, paths, strict=True) for _ in part.series]
    shortest = int(np.nanargmin(periods))
    longest = int(np.nanargmax(periods))
    remedy = format_options(sample_rate=...)
    notes.append(
        build_message(
            t"Took all files as having one rate, though the time step is {periods[shortest]:.4g} "
            t"in {owners[shortest]} and {periods[longest]:.4g} in {owners[longest]}, since its "
            t"unit is unknown; to resample, name the unit as in 't_ms', or pass {remedy}"
        )
    )
    return None
