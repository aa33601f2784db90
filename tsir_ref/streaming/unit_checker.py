"""Refuse a stream that is plainly in other units than a model's training set."""

from collections import deque

import numpy as np

from tsir_ref.collection import Collection
from tsir_ref.models.model import Model
from tsir_ref.models.units import UnitMismatch, check_units, find_unit_mismatches
from tsir_ref.types import Floats

MIN_WINDOW_COUNT = 32
MAX_WINDOW_COUNT = 64
"""A stream that has not ended is judged by this many of its latest windows."""

CHECK_INTERVAL = 8
"""In windows."""

MIN_FINAL_WINDOW_COUNT = 8
"""A shorter stream is judged only if it has events."""

ACTIVITY_FACTOR = 3
"""A window is active if its spread is this many times that of the quiet ones, in some channel."""


class UnitChecker:
    """Applies `check_units` to consecutive windows of a stream, until they pass with activity.

    Unlike a batch, a stream may be idle for long, or have one faulty segment. So small values
    count only if active windows have them too, and large ones only if they last.

    Attributes:
        has_passed: Whether the units are known to be right, so that no more checks are needed.
    """

    def __init__(self, model: Model, window_length: int) -> None:
        self.has_passed = False
        self._model = model
        self._window_length = window_length
        self._windows = deque[Floats](maxlen=MAX_WINDOW_COUNT)
        self._window_count = 0
        self._pending_blocks: list[Floats] = []
        self._pending_length = 0

    def push(self, values: Floats) -> None:
        """Take (channels, length) samples at the model's rate, and raise if the units are wrong."""
        self._pending_blocks.append(values)
        self._pending_length += values.shape[1]
        length = self._window_length
        if self._pending_length < length:
            return
        samples = np.hstack(self._pending_blocks)
        *windows, rest = np.split(samples, range(length, samples.shape[1] + 1, length), axis=1)
        self._pending_blocks = [rest]
        self._pending_length = rest.shape[1]
        for window in windows:
            self._add_window(window)

    def is_suspect(self) -> bool:
        """Whether an event should wait, since the windows so far are in other units."""
        return not self.has_passed and self._find_evidence(has_events=True) is not None

    def finish(self, has_events: bool) -> None:
        """Judge a stream that has ended."""
        if not self.has_passed and (has_events or len(self._windows) >= MIN_FINAL_WINDOW_COUNT):
            self._check(has_events)

    def _add_window(self, window: Floats) -> None:
        """A missing value takes its channel's mean. A window with an empty channel is skipped."""
        is_missing = np.isnan(window)
        if self.has_passed or is_missing.all(axis=1).any():
            return
        if is_missing.any():
            window = np.where(is_missing, np.nanmean(window, axis=1, keepdims=True), window)
        self._windows.append(window)
        self._window_count += 1
        if self._window_count >= MIN_WINDOW_COUNT and self._window_count % CHECK_INTERVAL == 0:
            self._check(has_events=False)
            windows = np.array(self._windows)
            is_busy = len(_find_active_windows(windows)) >= CHECK_INTERVAL
            self.has_passed = is_busy and not self._find_mismatches(windows)

    def _check(self, has_events: bool) -> None:
        """Refuse a mismatch that is in both the first and the last third of the windows."""
        evidence = self._find_evidence(has_events)
        if evidence is None:
            return
        windows = np.array(self._windows)
        count = max(1, len(windows) // 3)
        if self._find_mismatches(windows[:count]) and self._find_mismatches(windows[-count:]):
            check_units(self._model, Collection.from_series(evidence))

    def _find_evidence(self, has_events: bool) -> Floats | None:
        """Return (windows, channels, length) values that are in other units, or None."""
        windows = np.array(self._windows)
        if not (len(windows) and (mismatches := self._find_mismatches(windows))):
            return None
        if any(mismatch.factor > 1 for mismatch in mismatches):
            return windows
        active_windows = _find_active_windows(windows)
        if not len(active_windows):
            return windows if has_events else None
        # Repeated up to half of the batch, so that rare activity is not taken for an outlier.
        balanced = np.concatenate([windows, np.resize(active_windows, windows.shape)])
        return windows if self._find_mismatches(balanced) else None

    def _find_mismatches(self, windows: Floats) -> list[UnitMismatch]:
        series = Collection.from_series(windows)
        return find_unit_mismatches(
            self._model.schema, series, self._model.scale_dependent_channels
        )


def _find_active_windows(windows: Floats) -> Floats:
    spreads = windows.std(axis=2)
    quiet_spreads = np.quantile(spreads, 0.1, axis=0)
    active_windows: Floats = windows[(spreads > ACTIVITY_FACTOR * quiet_spreads).any(axis=1)]
    return active_windows
