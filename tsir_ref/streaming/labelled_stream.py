"""A stream to train on: samples with a label each, brought to one even sample rate."""

from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tsir_ref.collection import MAX_MAGNITUDE, channels_first
from tsir_ref.data.ambiguity import read_or_list_readings
from tsir_ref.data.dataset import Dataset
from tsir_ref.data.files import check_readable_suffix
from tsir_ref.data.gaps import fill_gaps
from tsir_ref.data.labels import canonicalize_label, parse_labels
from tsir_ref.data.options import ReadOptions
from tsir_ref.data.raw_dataset import Layout
from tsir_ref.data.series import check_values
from tsir_ref.data.tables.column_roles import ColumnRoles, TableContext
from tsir_ref.data.tables.fields import unescape_formula
from tsir_ref.data.tables.long import get_channel_names
from tsir_ref.data.tables.recordings import Recordings, gather_recordings, unwrap_times
from tsir_ref.data.tables.table import Runs
from tsir_ref.messages import build_message, format_options, prefix_errors
from tsir_ref.streaming.clock_tracker import ClockTracker, TimeFault, TimeFormat
from tsir_ref.streaming.roles import (
    assign_stream_roles,
    check_stream_roles,
    describe_roles,
    list_notes,
    make_table_reader,
)
from tsir_ref.streaming.samples import Samples
from tsir_ref.text import counted
from tsir_ref.timing.clock import Clock, estimate_clock, is_same_rate, round_rate
from tsir_ref.timing.stream_resampler import IndexedSamples, StreamResampler
from tsir_ref.types import Floats, Ints, Labels

CLOCK_BLOCK_LENGTH = 256
"""Rows among which a timestamp gap is compared with the usual step."""


class Stream(NamedTuple):
    """A labelled stream, as consecutive segments that each have one label.

    Attributes:
        values: As (channels, length).
        starts: The first sample of each segment.
        labels: Of each segment, as ``groups`` are.
        breaks: The segments that start a recording, such as the first.
        sample_rate: Of ``values``, in Hz, if it is known.
        input_length: The number of samples before resampling.
    """

    values: Floats
    starts: Ints
    labels: Labels
    breaks: Ints
    input_length: int
    groups: Labels | None = None
    channel_names: tuple[str, ...] | None = None
    sample_rate: float | None = None
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, values: Floats, labels: Labels, groups: Labels | None = None) -> Stream:
        """From a label, and perhaps a group, for each sample."""
        firsts = np.zeros(1, np.int64) if groups is None else Runs.from_values(groups).starts
        starts = np.union1d(Runs.from_values(labels).starts, firsts)
        groups = None if groups is None else groups[starts]
        return cls(values, starts, labels[starts], starts.searchsorted(firsts), len(labels), groups)

    @property
    def ends(self) -> Ints:
        return np.append(self.starts[1:], self.values.shape[1])

    @property
    def input_rate(self) -> float | None:
        """The mean number of input samples in a second."""
        return self.sample_rate and self.sample_rate * self.input_length / self.values.shape[1]

    def split_segments(self) -> Dataset:
        """Return each segment as a series, with its gaps filled."""
        series = np.split(fill_gaps(self.values[np.newaxis])[0][0], self.starts[1:], axis=1)
        return Dataset(channels_first(series), self.labels, channel_names=self.channel_names)


def find_class_index(classes: Labels, label: object) -> int | None:
    """Return the index of ``label`` in ``classes``, or None. ``2`` and ``"2.0"`` compare equal."""
    canonical_labels = [canonicalize_label(name) for name in classes]
    target = canonicalize_label(label)
    return canonical_labels.index(target) if target in canonical_labels else None


def read_stream(source: str, options: ReadOptions, background: str) -> Stream:
    """Read a whole log to train on. A blank label is the background's."""
    read_table = make_table_reader(source, "train")

    def read_roles(options: ReadOptions) -> tuple[ColumnRoles, Recordings]:
        roles = assign_stream_roles(source, read_table(options), TableContext(options))
        roles = gather_recordings(roles)
        recordings = check_stream_roles(roles, is_lenient=False)
        if not roles.label:
            remedies = t"{format_options(label=...)}, or give {format_options(label_file=...)}"
            raise ValueError(build_message(t"it has no labels; name their column with " + remedies))
        return roles, recordings

    with prefix_errors(source):
        check_readable_suffix(Path(source))
        roles, recordings = read_or_list_readings(
            read_roles, options, lambda reading: describe_roles(reading[0])
        )
        stream = _build_stream(roles, recordings, background)
        samples = Samples(
            stream.values,
            recordings.times,
            TimeFormat(roles.time.time_unit if roles.time else None),
            roles.table.sample_rate,
        )
        return resample_stream(stream, samples, options.sample_rate)


def _build_stream(roles: ColumnRoles, recordings: Recordings, background: str) -> Stream:
    assert roles.label
    firsts = recordings.starts
    if recordings.times is not None:  # `resample_stream` finds the gaps that end a recording
        key_starts = [column.runs.starts for column in (roles.group, *roles.keys) if column]
        restarts = np.flatnonzero(np.diff(recordings.times) < 0) + 1
        firsts = np.unique(np.concatenate([[0], restarts, *key_starts]))
    starts = np.union1d(firsts, roles.label.runs.starts)
    raw = roles.build_dataset([], starts, Layout.LONG, "a stream")
    notes = list_notes(roles)
    if "" in raw.labels:
        notes.append("Took the samples with no label as background.")
    texts = [unescape_formula(text) or background for text in raw.labels]
    return Stream(
        roles.table.get_values(roles.channels).T,
        starts,
        parse_labels(texts, raw.locate_series),
        breaks=starts.searchsorted(firsts),
        input_length=len(roles.table),
        groups=None if raw.groups is None else np.array(raw.groups),
        channel_names=get_channel_names(roles),
        notes=tuple(notes),
    )


def resample_stream(stream: Stream, samples: Samples, sample_rate: float | None) -> Stream:
    """Split a stream at the gaps in its times, and resample each recording with its labels.

    Args:
        stream: In the input's samples.
        samples: Their times, or their rate.
        sample_rate: The rate to resample to; by default, the one that most samples have. It is
            also the rate of samples that have none.
    """
    bounds = np.append(stream.starts[stream.breaks], stream.input_length)
    notes = list(stream.notes)
    clocks: list[Clock | None] = [None] * (len(bounds) - 1)
    rates = np.full(len(clocks), samples.sample_rate or np.nan)
    times = np.empty(0)
    if samples.times is not None:
        times = unwrap_times(samples.times, samples.time_format.modulus)
        if len(jumps := _find_jumps(times, bounds)):
            notes.append(f"No window spans the {counted(len(jumps), 'gap')} in time.")
        bounds = np.union1d(bounds, jumps)
        clocks = [estimate_clock(times[start:end]) for start, end in pairwise(bounds)]
        rates = _compute_rates(clocks, np.diff(bounds), samples.time_format, sample_rate)
    if not (sample_rate or np.isnan(rates).all()):
        sample_rate = round_rate(_compute_weighted_median(rates, np.diff(bounds)))

    ratios = np.ones(len(clocks))
    steps = np.ones(stream.input_length)
    for index, (clock, rate) in enumerate(zip(clocks, rates.tolist(), strict=True)):
        if np.isnan(rate) or not sample_rate:
            continue
        if not is_same_rate(rate, sample_rate, (clock or Clock(1)).rate_tolerance):
            ratios[index] = round(sample_rate / rate, 9)
        if clock:
            start, end = bounds[index : index + 2]
            steps[start + 1 : end] = clock.count_periods(np.diff(times[start:end]))
    if uneven_count := int(np.count_nonzero(steps != 1)):
        notes.append(f"Resampled {counted(uneven_count, 'uneven time step')} to even ones.")
    if (ratios != 1).any():
        extremes = rates[ratios != 1].min(), rates[ratios != 1].max()
        sources = " to ".join(dict.fromkeys(f"{rate:.5g}" for rate in extremes))
        notes.append(f"Resampled from {sources} Hz to {sample_rate:g} Hz.")

    resampled = IndexedSamples(stream.values, np.arange(stream.input_length))
    if uneven_count or (ratios != 1).any():
        resampled = _resample_recordings(resampled, bounds, ratios, steps)
    return _relabel(stream, resampled, bounds)._replace(sample_rate=sample_rate, notes=tuple(notes))


def _find_jumps(times: Floats, bounds: Ints) -> Ints:
    """Return the rows at which time restarts or has a gap, and refuse any other fault in it."""
    if not (is_known := np.isfinite(times)).all():
        raise ValueError(f"the time of sample {is_known.argmin()} is missing")
    tracker = ClockTracker(TimeFormat(None), None, CLOCK_BLOCK_LENGTH)
    for start, end in pairwise(bounds):
        tracker.push(times[start:end])
        tracker.finish()
    for row, fault in tracker.faults:
        if fault is TimeFault.STEP_BACK:
            raise ValueError(f"the time steps back at sample {row}; sort or correct the rows")
    return np.array([row for row, _ in tracker.faults], np.int64)


def _compute_rates(
    clocks: list[Clock | None], lengths: Ints, time_format: TimeFormat, usual_rate: float | None
) -> Floats:
    """Return each recording's rate, or NaN. Times with no unit need ``usual_rate``."""
    frequencies = np.array([1 / clock.period if clock else np.nan for clock in clocks])
    if time_format.seconds_per_unit:
        return frequencies / time_format.seconds_per_unit
    if usual_rate is None or not any(clocks):
        return np.full(len(clocks), np.nan)
    return frequencies * usual_rate / _compute_weighted_median(frequencies, lengths)


def _compute_weighted_median(values: Floats, weights: Ints) -> float:
    return float(np.nanquantile(values, 0.5, weights=weights, method="inverted_cdf"))


def _resample_recordings(
    samples: IndexedSamples, bounds: Ints, ratios: Floats, steps: Floats
) -> IndexedSamples:
    """Use the resampler that a spotter does, so that a model learns what it will be given."""
    values = np.where(np.abs(samples.values) <= MAX_MAGNITUDE, samples.values, np.nan)
    check_values(int(len(values) * np.add.reduceat(steps, bounds[:-1]) @ ratios))
    parts = []
    for (start, end), ratio in zip(pairwise(bounds), ratios.tolist(), strict=True):
        resampler = StreamResampler(len(values), ratio)
        recording = IndexedSamples(values[:, start:end], samples.indices[start:end])
        parts += [resampler.push(recording, steps[start:end]), resampler.finish()]
    return IndexedSamples(
        np.hstack([part.values for part in parts]), np.concatenate([part.indices for part in parts])
    )


def _relabel(stream: Stream, samples: IndexedSamples, bounds: Ints) -> Stream:
    """Return the stream of ``samples``. Each has the label of the input sample that it indexes."""
    firsts = samples.indices.searchsorted(bounds[:-1])
    starts = np.union1d(firsts, samples.indices.searchsorted(stream.starts))
    starts = starts[starts < len(samples.indices)]
    segments = stream.starts.searchsorted(samples.indices[starts], "right") - 1
    return stream._replace(
        values=samples.values,
        starts=starts,
        labels=stream.labels[segments],
        breaks=starts.searchsorted(firsts),
        groups=None if stream.groups is None else stream.groups[segments],
    )
