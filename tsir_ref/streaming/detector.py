"""Find events in samples at a model's rate: classify windows, then suppress the non-maxima."""

from typing import Any, NamedTuple

import numpy as np

from tsir_ref.models.prototypes import PrototypeModel
from tsir_ref.prototypes.margins import probabilities
from tsir_ref.streaming.windows import STEPS, cut, suits, window_lengths, windows_ending
from tsir_ref.timing.forward_fill import MAX_HOLD_LENGTH, find_last_valid_indices, forward_fill
from tsir_ref.types import Bools, Floats, Ints

WINDOWS_PER_BATCH = 64
"""About this many of the shortest windows are classified at a time."""

NMS_OVERLAP_THRESHOLD = 0.2
"""Two windows cannot both be events if they share more than this fraction of the shorter."""

MAX_STALE_FRACTION = 0.25
"""A window with a larger fraction of stale samples is not classified."""


class Event(NamedTuple):
    """Something that happened from sample ``start`` up to, but not including, ``end``."""

    start: int
    end: int
    label: Any
    confidence: float = 1.0


class Candidate(NamedTuple):
    event: Event
    score: float

    def overlaps_with(self, other: Candidate) -> bool:
        first = self.event
        second = other.event
        min_length = min(first.end - first.start, second.end - second.start)
        overlap_length = min(first.end, second.end) - max(first.start, second.start)
        return overlap_length > NMS_OVERLAP_THRESHOLD * min_length


class EventDetector:
    """Takes evenly spaced samples, with NaN for missing values, and counts positions in them.

    Attributes:
        delay: The length of the longest window.
        batch_length: The most samples that `push` should be given at once, to bound memory.
        window_count: How many windows were classified.
        novel_count: How many of those were unlike every class.
    """

    def __init__(self, model: PrototypeModel) -> None:
        self._model = model
        self._classes = np.flatnonzero(np.arange(len(model.classes_)) != model.background)
        self._lengths = window_lengths(model.durations[self._classes])
        self.delay = self._lengths[-1]
        self.median_window_length = self._lengths[len(self._lengths) // 2]
        self.batch_length = max(self.delay, WINDOWS_PER_BATCH * self._lengths[0] // STEPS)
        self.sample_count = 0
        self.window_count = 0
        self.novel_count = 0
        self._last_event_end = 0
        self._start_recording()

    def push(self, values: Floats) -> list[Event]:
        """Keep the (channels, length) array, and return the events that are now certain."""
        self._pending_blocks.append(values)
        self.sample_count += values.shape[1]
        # Windows are far cheaper in bulk, so they wait until an event could be due.
        earliest_end = self._candidates[0].event.end if self._candidates else self._classified + 1
        if earliest_end > self.sample_count - self.delay:
            return []
        return self._apply_non_max_suppression(self.sample_count - self.delay)

    def finish(self) -> list[Event]:
        """Return the remaining events. No later window includes an earlier sample."""
        events = self._apply_non_max_suppression(self.sample_count)
        self._start_recording()
        return events

    def _start_recording(self) -> None:
        self._origin = self.sample_count
        self._classified = self.sample_count
        self._recent = np.empty((self._model.schema.channels, 0))
        self._is_missing: Bools = np.empty(self._recent.shape, bool)
        self._pending_blocks: list[Floats] = []
        self._candidates: list[Candidate] = []

    def _classify_windows(self) -> None:
        """Keep as many samples as the longest window, and classify each new complete window."""
        block = np.hstack(self._pending_blocks)
        is_missing = np.isnan(block)
        history = slice(-self.delay - MAX_HOLD_LENGTH, None)
        recent = np.hstack([self._recent[:, history], block])
        self._recent = forward_fill(recent) if is_missing.any() else recent
        self._is_missing = np.hstack([self._is_missing[:, history], is_missing])

        first = self._classified - self._origin
        bounds = windows_ending(first, self.sample_count - self._origin, self._lengths)
        self._classified = self.sample_count
        self._pending_blocks = []
        offset = self.sample_count - self._is_missing.shape[1]
        starts, ends = bounds + self._origin - offset
        if (is_usable := self._find_usable_windows(starts, ends)).any():
            self._candidates += self._find_candidates(starts[is_usable], ends[is_usable], offset)
            self._candidates.sort(
                key=lambda candidate: (candidate.event.end, candidate.event.start)
            )

    def _find_usable_windows(self, starts: Ints, ends: Ints) -> Bools:
        if not self._is_missing.any():
            return np.ones(len(starts), bool)
        ages = np.arange(self._is_missing.shape[1]) - find_last_valid_indices(self._is_missing)
        stale_counts = np.append(0, np.cumsum((ages > MAX_HOLD_LENGTH).any(axis=0)))
        max_counts = MAX_STALE_FRACTION * (ends - starts)
        is_fresh: Bools = stale_counts[ends] - stale_counts[starts] <= max_counts
        return is_fresh & ~np.isnan(self._recent[:, starts]).any(axis=0)  # no value to hold yet

    def _find_candidates(self, starts: Ints, ends: Ints, offset: int) -> list[Candidate]:
        model = self._model
        rows = np.arange(len(starts))
        logs = model.log_distances(model.queries(cut(self._recent, starts, ends)))
        distances = model.combined(logs)
        matches_duration = suits(ends - starts, model.durations[self._classes])
        event_distances = np.where(matches_duration, distances[:, self._classes], np.inf)
        best = self._classes[event_distances.argmin(axis=1)]
        max_remoteness = model.novelty_scale[-1]
        margins = max_remoteness - model.remoteness(logs[:, rows, best, np.newaxis])
        self.window_count += len(starts)
        self.novel_count += int((model.remoteness(logs) > max_remoteness).sum())
        if model.background is None:
            scores = margins
        else:
            scores = distances[:, model.background] - distances[rows, best]
        is_candidate = (margins >= 0) & (distances[rows, best] <= distances.min(axis=1))
        confidences = probabilities(distances)[rows, best]
        columns = starts + offset, ends + offset, model.classes_[best], confidences, scores
        records = zip(*(column[is_candidate].tolist() for column in columns), strict=True)
        return [Candidate(Event(*event), score) for *event, score in records]

    def _apply_non_max_suppression(self, max_end: int) -> list[Event]:
        """Decide the candidates that end by ``max_end``, which no later window can overlap."""
        if self._pending_blocks:
            self._classify_windows()
        events = []
        while self._candidates and self._candidates[0].event.end <= max_end:
            first, *others = self._candidates
            self._candidates = others
            if any(other.score > first.score and first.overlaps_with(other) for other in others):
                continue
            self._candidates = [other for other in others if not first.overlaps_with(other)]
            if (start := max(first.event.start, self._last_event_end)) < first.event.end:
                events.append(first.event._replace(start=start))
                self._last_event_end = first.event.end
        return events
