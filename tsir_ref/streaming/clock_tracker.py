"""Follow a stream's timestamps: its sample rate, its uneven steps, and where recordings end."""

from collections import deque
from dataclasses import dataclass, replace
from enum import Enum, auto
from math import inf, nan
from typing import NamedTuple

import numpy as np

from tsir_ref.data.tables.recordings import COUNTER_MODULUS, is_wraparound
from tsir_ref.data.tables.table import Column, ColumnType
from tsir_ref.data.tables.timestamps import SECONDS_PER_DAY
from tsir_ref.timing.clock import (
    MAX_JITTER,
    Clock,
    estimate_clock,
    estimate_max_step,
    is_same_rate,
    round_rate,
)
from tsir_ref.timing.resampling import MAX_UPSAMPLING, check_ratio
from tsir_ref.types import Floats

MAX_PACKET_LENGTH = 64
"""Timestamp gaps that recur within this many rows separate packets, and not recordings."""

MAX_PACKET_PERIODS = 640
"""A gap between packets lasts at most this many periods of the expected rate."""

MIN_BLOCK_LENGTH = 16
MAX_BLOCK_LENGTH = 2**16
"""The limits on the number of rows from which a clock is estimated."""

SLICE_LENGTH = 1024
"""Rows that are added to the current block at a time, so that time stays linear."""


@dataclass(frozen=True)
class TimeFormat:
    """The unit of a stream's times, if it is known, and the value at which they wrap around."""

    seconds_per_unit: float | None = 1.0
    modulus: float = inf

    @classmethod
    def from_column(cls, time: Column) -> TimeFormat:
        if time.type is not ColumnType.TIMESTAMP:
            return cls(time.time_unit, COUNTER_MODULUS)
        has_dates = ((time.head < 0) | (time.head >= SECONDS_PER_DAY)).any()
        return cls(1.0, inf if has_dates else SECONDS_PER_DAY)


SECONDS = TimeFormat()


class Span(NamedTuple):
    """Consecutive rows at one sample rate.

    Attributes:
        steps: The number of periods before each row.
        sample_rate: In Hz, if the times give it. A rate close to the expected one is that one.
        ends_recording: Whether time jumps after the last row.
    """

    steps: Floats
    sample_rate: float | None
    ends_recording: bool = False


class TimeFault(Enum):
    JUMP = auto()
    """A gap or a restart, which ends a recording."""
    STEP_BACK = auto()
    """A small step back, which is taken as a step of 0."""


class ClockTracker:
    """Turns timestamps into `Span`s, which do not depend on how the stream is chunked.

    Rows are grouped into blocks that last ``block_length`` periods of ``expected_rate``, or that
    have that many rows if either rate is unknown. A recording's first block is held back, to
    estimate the clock from. Later rows are released at once, and the clock is replaced when two
    blocks in a row agree on another period.

    Attributes:
        sample_rate: The latest estimate, in Hz.
        faults: The row and the kind of each fault. The caller may clear the list.
    """

    def __init__(
        self,
        time_format: TimeFormat,
        expected_rate: float | None,
        block_length: int,
        max_packet_length: int = MAX_PACKET_LENGTH,
    ) -> None:
        unit = time_format.seconds_per_unit
        self.sample_rate: float | None = None
        self.faults: list[tuple[int, TimeFault]] = []
        self._time_format = time_format
        self._expected_rate = expected_rate
        self._expected_period = 1 / (expected_rate * unit) if expected_rate and unit else None
        self._block_length = block_length
        self._max_packet_length = max_packet_length
        self._last_time = nan
        self._untimed_count = 0
        self._steps = np.empty(0)
        """Of the rows from ``_block_start`` on, of which ``_released_count`` were returned."""
        self._block_start = 0
        self._released_count = 0
        self._is_first_block = True
        self._clock: Clock | None = None
        self._last_estimate: Clock | None = None
        self._max_step = inf
        self._max_packet_step = 0.0
        self._gap_rows = deque[int](maxlen=2)

    def push(self, times: Floats) -> list[Span]:
        """Take the next rows' times. A row whose time is NaN is one period after the last."""
        spans = []
        for first in range(0, len(times), SLICE_LENGTH):
            steps = self._compute_steps(times[first : first + SLICE_LENGTH])
            self._steps = np.concatenate([self._steps, steps])
            spans += self._release_rows(is_final=False)
        return spans

    def finish(self) -> list[Span]:
        """Release the rows that were held back. The next row starts a recording."""
        spans = self._release_rows(is_final=True)
        self._drop_rows(len(self._steps))
        self._is_first_block = True
        self._last_time = nan
        return spans

    def _compute_steps(self, times: Floats) -> Floats:
        """Return the time before each row, divided among any rows with no time that precede it."""
        rows = np.flatnonzero(np.isfinite(times))
        elapsed = np.diff(times[rows], prepend=self._last_time)
        elapsed[is_wraparound(elapsed, self._time_format.modulus)] += self._time_format.modulus
        steps = np.full(len(times), nan)
        steps[rows] = elapsed / np.diff(rows, prepend=-1 - self._untimed_count)
        self._untimed_count += len(times)
        if len(rows):
            self._last_time = float(times[rows[-1]])
            self._untimed_count = len(times) - 1 - int(rows[-1])
        return steps

    def _release_rows(self, is_final: bool) -> list[Span]:
        spans = []
        while len(self._steps) > self._released_count:
            block_end = self._find_block_end()
            block = self._steps[:block_end]
            is_first_block = self._is_first_block
            if is_first_block:
                if block_end is None and not is_final:
                    break
                self._check_order(block)
                self._update_max_step(block)
            jump = self._find_jump(block)
            if is_first_block:
                self._start_recording(block[:jump])
            spans.append(self._build_span(block[self._released_count : jump], jump is not None))

            if jump is not None:
                self.faults.append((self._block_start + jump, TimeFault.JUMP))
                self._drop_rows(jump)
                self._steps[0] = nan
                self._is_first_block = True
            elif block_end is None:
                self._released_count = len(block)
            else:
                if not is_first_block:
                    self._update_max_step(block)
                    self._update_clock(block)
                self._drop_rows(block_end)
        return spans

    def _drop_rows(self, count: int) -> None:
        self._steps = self._steps[count:]
        self._block_start += count
        self._released_count = 0

    def _find_block_end(self) -> int | None:
        """Return the length of the current block, or None if it is not complete."""
        length = self._block_length
        if self._expected_period:
            periods = np.abs(self._steps) / self._expected_period
            length = 1 + int(np.where(np.isnan(periods), 1, periods).cumsum().searchsorted(length))
        length = min(max(length, MIN_BLOCK_LENGTH), MAX_BLOCK_LENGTH)
        return length if length <= len(self._steps) else None

    def _check_order(self, block: Floats) -> None:
        if self._block_start == 0 and is_out_of_order(block):
            raise ValueError(
                f"the time steps back on {np.count_nonzero(block < 0)} of the first {len(block)} "
                "rows; sort the rows by time, oldest first"
            )

    def _update_max_step(self, block: Floats) -> None:
        self._max_step = max(self._max_packet_step, estimate_max_step(block))

    def _find_jump(self, block: Floats) -> int | None:
        """Return the first unreleased row of ``block`` that starts a recording."""
        rows = np.flatnonzero(np.abs(block) > self._max_step)
        for row in rows[rows >= self._released_count].tolist():
            if abs(block[row]) <= self._max_step:
                continue
            if block[row] < 0:
                return int(row)
            if not self._is_packet_gap(block, row):
                self._gap_rows.append(self._block_start + row)
                return int(row)
            self._max_step = self._max_packet_step = 3 * block[row]
        return None

    def _is_packet_gap(self, block: Floats, row: int) -> bool:
        """Whether the gap is one of three close together, or gives a burst the expected rate."""
        period = self._expected_period
        if period and block[row] > MAX_PACKET_PERIODS * period:
            return False
        gap_rows = [row, *(earlier - self._block_start for earlier in self._gap_rows)]
        if self._is_first_block:  # In any other block, later rows may not have arrived.
            gap_rows += (row + 1 + np.flatnonzero(block[row + 1 :] > self._max_step)).tolist()
            clock = measure_clock(block)
            is_burst = clock and clock.tolerance == inf
            if period and clock and is_burst and is_same_period(clock, period):
                return True
        return sum(abs(other - row) <= 2 * self._max_packet_length for other in gap_rows) >= 3

    def _start_recording(self, block: Floats) -> None:
        """A recording too short to show its clock keeps that of the one before."""
        self._is_first_block = False
        self._last_estimate = None
        if len(block) >= MIN_BLOCK_LENGTH // 2 and (clock := measure_clock(block)):
            if self._expected_period and self._clock is None:
                check_ratio(clock.period / self._expected_period)
            self._set_clock(clock)

    def _update_clock(self, block: Floats) -> None:
        previous = self._last_estimate
        estimate = self._last_estimate = measure_clock(block)
        if estimate is None:
            return
        is_confirmed = previous and is_same_period(estimate, previous.period)
        if self._clock is None or (
            is_confirmed and not is_same_period(estimate, self._clock.period)
        ):
            self._set_clock(estimate)
        else:
            self._clock = replace(self._clock, tolerance=estimate.tolerance)

    def _set_clock(self, clock: Clock) -> None:
        expected_period = self._expected_period
        if expected_period and clock.period > MAX_UPSAMPLING * expected_period:
            return
        self._clock = clock
        if expected_period and is_same_period(clock, expected_period):
            self.sample_rate = self._expected_rate
        elif unit := self._time_format.seconds_per_unit:
            self.sample_rate = round_rate(1 / (clock.period * unit))

    def _build_span(self, steps: Floats, ends_recording: bool) -> Span:
        first_row = self._block_start + self._released_count
        for row in np.flatnonzero(steps < 0).tolist():
            self.faults.append((first_row + row, TimeFault.STEP_BACK))
        periods = np.ones(len(steps))
        if self._clock:
            periods = np.where(np.isnan(steps), 1.0, self._clock.count_periods(steps.clip(0)))
        return Span(periods, self.sample_rate, ends_recording)


def measure_clock(steps: Floats) -> Clock | None:
    """Return the clock of some time steps, in a form that also holds for the steps after them."""
    steps = steps[~np.isnan(steps)].clip(0)
    clock = estimate_clock(np.append(0, steps.cumsum()))
    if clock is None:
        return None
    if clock.tolerance == inf:  # Only whole bursts give the rate.
        first, last = np.flatnonzero(steps >= min(clock.period, steps.max()))[[0, -1]]
        return Clock(float(steps[first + 1 : last + 1].mean()), inf) if first < last else clock
    # In few steps, jitter at the ends tilts the grid; and later steps may stray more than these.
    even_clock = Clock(float(steps.mean()), 2 * MAX_JITTER)
    deviations = steps / even_clock.period - 1
    if max(np.abs(deviations).max(), np.ptp(deviations.cumsum()) / 2) <= even_clock.tolerance:
        return even_clock
    return clock


def is_same_period(clock: Clock, period: float) -> bool:
    return is_same_rate(clock.period, period, clock.rate_tolerance)


def is_out_of_order(steps: Floats) -> bool:
    """Whether time steps back so often that the rows are newest first or shuffled."""
    backward_count = np.count_nonzero(steps < 0)
    return bool(backward_count >= 3 and 4 * backward_count > np.count_nonzero(steps > 0))
