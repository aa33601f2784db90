"""Spot events in a stream at any sample rate, and give them in its own sample numbers."""

import warnings
from math import ceil
from typing import Any

import numpy as np

from tsir_ref.collection import MAX_MAGNITUDE, in_range
from tsir_ref.models.model import fitted_model
from tsir_ref.models.prototypes import PrototypeModel
from tsir_ref.streaming.clock_tracker import (
    MAX_PACKET_LENGTH,
    SECONDS,
    ClockTracker,
    Span,
    TimeFault,
    TimeFormat,
)
from tsir_ref.streaming.detector import Event, EventDetector
from tsir_ref.streaming.samples import convert_to_samples
from tsir_ref.streaming.unit_checker import UnitChecker
from tsir_ref.text import counted
from tsir_ref.timing.clock import check_sample_rate, is_same_rate
from tsir_ref.timing.resampling import check_ratio, get_filter_radius
from tsir_ref.timing.stream_resampler import IndexedSamples, StreamResampler
from tsir_ref.types import Floats
from tsir_ref.validation import FLOAT64, as_stream

MAX_UNRATED_PACKET_LENGTH = 200
"""A model with no rate resamples nothing, so longer runs can safely be taken as packets."""

SLICE_LENGTH = 4096
"""Input samples that are resampled at a time."""


def spot(model: Any, stream: Any, *, sample_rate: float | None = None) -> list[Event]:
    """Return the events in a whole stream, in order, in the stream's own sample numbers.

    Args:
        model: A fitted `PrototypeClassifier`, or its model. Without a background class, it takes
            for background whatever is novel.
        stream: A (channels, length) array; a data frame with a row for each time step and columns
            named as the model's channels; or what `load` returns for one recording. NaN is a gap,
            for which the last value is held. A frame's times are those of a datetime column or
            index, or of one whose name gives a unit, such as ``t_ms``.
        sample_rate: The stream's rate in Hz, if it has no times; by default, the model's. A stream
            at another rate or with uneven times is resampled, if the model has a rate.

    Raises:
        ValueError: If the stream is plainly in other units than the training set, unless the
            model has ``check_units=False``; or if its times are newest first or shuffled.
    """
    spotter = Spotter(model, sample_rate=sample_rate)
    return spotter.push(stream) + spotter.finish()


class Spotter:
    """Spots events as samples arrive, in constant memory. They are exactly those of `spot`.

    Args:
        model: As for `spot`.
        sample_rate: As for `spot`.
        warn: Whether the first gap, and the first fault in the times, raise a warning.

    Attributes:
        delay: An event is given once this many samples have come after its end, or sooner. If
            the stream's times give its rate, this is updated once they have.
        samples: How many have come.
        missing: How many of them lacked a value.
    """

    def __init__(self, model: Any, *, sample_rate: float | None = None, warn: bool = True) -> None:
        self.model = fitted_model(model)
        if not isinstance(self.model, PrototypeModel) or not len(self.model.novelty_scale):
            raise ValueError(
                "spotting needs a model from PrototypeClassifier or tsir train, "
                "fitted to at least two different series of each class"
            )
        check_sample_rate(sample_rate)
        self._detector = EventDetector(self.model)
        self.delay = self._detector.delay
        self.samples = 0
        self.missing = 0
        self._warns_of_gaps = warn
        self._warns_of_times = warn
        self._given_rate: float | None = None
        self._first_timed_sample = 0
        self._tracker: ClockTracker | None = None
        self._held_values = np.empty((self.model.schema.channels, 0))
        """Samples whose times the tracker has not released."""
        self._resampler: StreamResampler | None = None
        self._input_indices = np.empty(0, np.int64)
        """Of the detector's latest samples. It is unused while ``_is_direct``."""
        self._is_direct = True
        """Whether the detector's samples are the input's, with no times and at the model's rate."""
        self._resampled_rates: tuple[float, ...] = ()
        self._uneven_count = 0
        self._unit_checker: UnitChecker | None = None
        if self.model.check_units and self.model.schema.statistics:
            self._unit_checker = UnitChecker(self.model, self._detector.median_window_length)
        self._held_events: list[Event] = []
        """Those that wait while the stream seems to be in other units."""
        if sample_rate:
            self.set_input_rate(sample_rate)

    @property
    def windows(self) -> int:
        """How many windows were classified. That lags the samples by up to ``delay``."""
        return self._detector.window_count

    @property
    def novel(self) -> int:
        """How many of those were unlike every class."""
        return self._detector.novel_count

    @property
    def notes(self) -> list[str]:
        """What was resampled so far, or why not."""
        notes = []
        model_rate = self.model.sample_rate
        if not model_rate and (input_rate := self.get_mean_rate()):
            notes.append(
                f"not resampled from {input_rate:.4g} Hz, since the model has no sample rate; "
                "it must have been trained at that rate"
            )
        if self._uneven_count:
            steps = counted(self._uneven_count, "uneven time step")
            notes.append(f"resampled {steps} to even ones")
        if self._resampled_rates:
            rates = " to ".join(dict.fromkeys(f"{rate:.5g}" for rate in self._resampled_rates))
            notes.append(f"resampled from {rates} Hz to the model's {model_rate:g} Hz")
        return notes

    def push(self, chunk: Any) -> list[Event]:
        """Take the next samples, in the form that `spot` does, and give the events now certain."""
        is_array = type(chunk) is np.ndarray
        if is_array and chunk.shape == (self.model.schema.channels,) and chunk.dtype == FLOAT64:
            return self.push_values(chunk[:, np.newaxis])  # one sample, which must be quick
        if is_array:
            return self.push_values(as_stream(chunk, self.model.schema))
        samples = convert_to_samples(chunk, self.model.schema)
        if samples.sample_rate:
            self.set_input_rate(samples.sample_rate)
        events = self.push_values(samples.values, samples.times, samples.time_format)
        faults = self.pop_time_faults()
        if faults and self._warns_of_times:
            self._warns_of_times = False
            message = f"the stream's time jumps or steps back, first at sample {faults[0][0]}"
            warnings.warn(message, stacklevel=2)
        return events

    def finish(self) -> list[Event]:
        """Give the events that are left. Later samples are counted on, but begin a new stream."""
        events = self._process_spans(self._tracker.finish()) if self._tracker else []
        events = self._held_events + events + self._finish_recording()
        self._held_events = []
        if self._unit_checker:
            self._unit_checker.finish(has_events=bool(events))
        return events

    def push_values(
        self, values: Floats, times: Floats | None = None, time_format: TimeFormat = SECONDS
    ) -> list[Event]:
        """Do as `push` does, for checked (channels, length) values with optional times."""
        if self._is_direct and times is not None:
            self._start_mapping()
        if times is not None and self._tracker is None:
            self._tracker = self._create_tracker(time_format)
        length = self._detector.batch_length if self._is_direct else SLICE_LENGTH
        events = []
        for first in range(0, values.shape[1], length):
            block = self._copy_values(values[:, first : first + length])
            if self._is_direct:
                events += self._run_detector(block)
                continue
            self._held_values = np.hstack([self._held_values, block])
            if self._tracker is None:
                spans = [Span(np.ones(block.shape[1]), None)]
            elif times is None:
                spans = self._tracker.push(np.full(block.shape[1], np.nan))
            else:
                spans = self._tracker.push(times[first : first + length])
            events += self._process_spans(spans)
        return self._release_events(events) if events or self._held_events else events

    def set_input_rate(self, sample_rate: float) -> None:
        """Set the rate of later samples whose times do not give one."""
        self._given_rate = sample_rate
        ratio = self._compute_ratio(sample_rate)
        if self._is_direct and ratio != 1:
            self._start_mapping()
            self.delay = self._compute_delay(ratio)

    def pop_time_faults(self) -> list[tuple[int, TimeFault]]:
        """Return the sample number and the kind of each fault in the times since the last call."""
        if self._tracker is None:
            return []
        faults = [(self._first_timed_sample + row, fault) for row, fault in self._tracker.faults]
        self._tracker.faults.clear()
        return faults

    def get_first_open_sample(self) -> int:
        """Return a sample number before which no later event starts."""
        if self._held_events:
            return self._held_events[0].start
        if self._is_direct:
            return self.samples - 2 * self.delay
        return int(self._input_indices[0]) if len(self._input_indices) else 0

    def get_mean_rate(self) -> float | None:
        """Return the samples that came in each second, if that is known."""
        model_rate = self.model.sample_rate
        if model_rate and self._detector.sample_count:
            return float(model_rate * self.samples / self._detector.sample_count)
        return self._given_rate or (self._tracker.sample_rate if self._tracker else None)

    def _copy_values(self, values: Floats) -> Floats:
        """Count the samples, and copy them with NaN for any value that is out of range."""
        values = values.copy()  # The caller may fill its buffer again.
        if not in_range(values):
            values[~(np.abs(values) <= MAX_MAGNITUDE)] = np.nan
            is_missing = np.isnan(values).any(axis=0)
            if self._warns_of_gaps and not self.missing:
                first = self.samples + is_missing.argmax()
                warnings.warn(f"the stream has gaps, the first at sample {first}", stacklevel=4)
            self.missing += int(is_missing.sum())
        self.samples += values.shape[1]
        return values

    def _run_detector(self, values: Floats) -> list[Event]:
        if self._unit_checker and not self._unit_checker.has_passed:
            self._unit_checker.push(values)
        return self._detector.push(values)

    def _release_events(self, events: list[Event]) -> list[Event]:
        events = self._held_events + events
        is_suspect = self._unit_checker and self._unit_checker.is_suspect()
        self._held_events = events if is_suspect else []
        return [] if is_suspect else events

    def _start_mapping(self) -> None:
        """From now on, record which input sample each of the detector's samples comes from."""
        self._input_indices = np.arange(max(0, self.samples - 2 * self.delay), self.samples)
        self._is_direct = False

    def _create_tracker(self, time_format: TimeFormat) -> ClockTracker:
        """Its first block is as long as the longest window, so it delays no event."""
        model_rate = self.model.sample_rate
        max_packet_length = MAX_PACKET_LENGTH if model_rate else MAX_UNRATED_PACKET_LENGTH
        self._first_timed_sample = self.samples
        return ClockTracker(time_format, model_rate, self._detector.delay, max_packet_length)

    def _compute_ratio(self, sample_rate: float | None) -> float:
        """Return the ratio of the model's rate to ``sample_rate``, or 1 if none is needed."""
        model_rate = self.model.sample_rate
        if not (model_rate and sample_rate) or is_same_rate(model_rate, sample_rate):
            return 1.0
        ratio = float(model_rate / sample_rate)
        check_ratio(ratio)
        return ratio

    def _process_spans(self, spans: list[Span]) -> list[Event]:
        events = []
        for span in spans:
            if length := len(span.steps):
                first = self.samples - self._held_values.shape[1]
                samples = IndexedSamples(self._held_values[:, :length], first + np.arange(length))
                self._held_values = self._held_values[:, length:]
                events += self._resample_and_detect(samples, span)
            if span.ends_recording:
                events += self._finish_recording()
        return events

    def _resample_and_detect(self, samples: IndexedSamples, span: Span) -> list[Event]:
        if not self.model.sample_rate:
            return self._detect(samples)
        sample_rate = span.sample_rate or self._given_rate or self.model.sample_rate
        ratio = self._compute_ratio(sample_rate)
        events = []
        if self._resampler is None or self._resampler.ratio != ratio:
            events += self._flush_resampler()
            self._resampler = StreamResampler(self.model.schema.channels, ratio)
            self.delay = self._compute_delay(ratio)
            if ratio != 1:
                rates = sample_rate, *self._resampled_rates
                self._resampled_rates = min(rates), max(rates)
        self._uneven_count += int(np.count_nonzero(span.steps != 1))
        return events + self._detect(self._resampler.push(samples, span.steps))

    def _compute_delay(self, ratio: float) -> int:
        if ratio == 1:
            return self._detector.delay
        return ceil(self._detector.delay / ratio) + get_filter_radius(ratio) + 1

    def _flush_resampler(self) -> list[Event]:
        resampler = self._resampler
        self._resampler = None
        return self._detect(resampler.finish()) if resampler else []

    def _finish_recording(self) -> list[Event]:
        if self._is_direct:
            return self._detector.finish()
        return self._flush_resampler() + self._map_to_input(self._detector.finish())

    def _detect(self, samples: IndexedSamples) -> list[Event]:
        detector = self._detector
        events = []
        for first in range(0, len(samples.indices), detector.batch_length):
            batch = slice(first, first + detector.batch_length)
            history = self._input_indices[-2 * detector.delay :]
            self._input_indices = np.concatenate([history, samples.indices[batch]])
            events += self._map_to_input(self._run_detector(samples.values[:, batch]))
        return events

    def _map_to_input(self, events: list[Event]) -> list[Event]:
        """Convert the detector's sample numbers. An event that holds no input sample is dropped."""
        if not events:
            return []
        indices = np.append(self._input_indices, self.samples - self._held_values.shape[1]).tolist()
        offset = self._detector.sample_count - len(self._input_indices)
        events = [
            event._replace(start=indices[event.start - offset], end=indices[event.end - offset])
            for event in events
        ]
        return [event for event in events if event.start < event.end]
