"""Estimate a recording's sample period from its timestamps, and find where recordings end."""

from dataclasses import dataclass
from math import inf, isclose

import numpy as np

from tsir_ref.types import Floats

GAP_FACTOR = 10
"""A time step this many times the usual one ends a recording."""

RATE_TOLERANCE = 0.02
"""Sample rates within this fraction of each other are the same rate: oscillators differ so much."""

BURST_RATE_TOLERANCE = 0.15
"""The same, for a rate that is estimated from the arrival times of bursts."""

STEP_TOLERANCE = 0.1
"""A time step within this many periods of a whole number of periods is that whole number."""

MAX_JITTER = 0.2
"""In periods: how far timestamps may lie from an even grid and still count as evenly sampled."""


@dataclass(frozen=True)
class Clock:
    """How a recording's timestamps map to positions on an even grid.

    Attributes:
        period: The time between samples, in the timestamps' unit.
        tolerance: A time step within this many periods of one period is exactly one. It is 0 for
            irregular sampling, and infinite for bursts, whose timestamps say when samples arrived
            and not when they were taken.
    """

    period: float
    tolerance: float = STEP_TOLERANCE

    @property
    def rate_tolerance(self) -> float:
        return BURST_RATE_TOLERANCE if self.tolerance == inf else RATE_TOLERANCE

    def count_periods(self, steps: Floats) -> Floats:
        """Convert time steps to periods. Jitter is rounded away, so that even steps give 1.0.

        >>> Clock(20.0).count_periods(np.array([19.0, 21, 41, 30]))
        array([1. , 1. , 2. , 1.5])
        """
        periods = steps / self.period
        whole = np.maximum(periods.round(), 1)
        is_whole = np.abs(periods - whole) <= min(self.tolerance, STEP_TOLERANCE)
        periods = np.where(is_whole, whole, periods)
        return np.where(np.abs(periods - 1) <= self.tolerance, 1.0, periods)


def estimate_clock(times: Floats) -> Clock | None:
    """Return the clock of non-decreasing timestamps, or None if they span no time.

    >>> estimate_clock(np.array([0.0, 20, 40, 80, 100, 120])).period
    20.0
    """
    if len(times) < 2 or times[-1] <= times[0]:
        return None
    steps = np.diff(times)
    mean_step = float(steps.mean())
    # Bursts leave many steps far below the mean, where dropped or irregular samples leave few.
    has_bursts = np.mean(steps < mean_step / 10) > 0.2 or np.mean(steps < mean_step / 4) > 0.45
    if has_bursts or np.mean(steps == 0) > 0.1:
        return Clock(_estimate_burst_period(times, steps), inf)
    if _is_evenly_sampled(times, mean_step):
        max_deviation = float(np.abs(steps / mean_step - 1).max())
        return Clock(mean_step, max(STEP_TOLERANCE, 1.1 * max_deviation))
    median_step = float(np.quantile(steps, 0.5, method="lower"))
    periods = (steps / median_step).round()
    is_whole = (periods > 0) & (np.abs(steps / median_step - periods) <= 2 * STEP_TOLERANCE)
    if is_whole.mean() < 0.8:  # irregular sampling, and not a regular clock with dropped samples
        return Clock(median_step, tolerance=0.0)
    return Clock(float(steps[is_whole].sum() / periods[is_whole].sum()))


def _estimate_burst_period(times: Floats, steps: Floats) -> float:
    """Measure between the starts of bursts, since the first and the last burst may be partial."""
    mean_step = float(steps.mean())
    starts = np.flatnonzero(steps > mean_step) + 1
    if len(starts) < 2 or 4 * (starts[-1] - starts[0]) < len(steps):
        return mean_step
    return float((times[starts[-1]] - times[starts[0]]) / (starts[-1] - starts[0]))


def _is_evenly_sampled(times: Floats, period: float) -> bool:
    """Whether the timestamps are an even grid, but for jitter or rounding."""
    offsets = (times - times[0]) / period - np.arange(len(times))
    jitter = np.ptp(offsets) / 2
    if jitter <= MAX_JITTER:
        return True
    # Rounding, as of 400 Hz to whole milliseconds, leaves only two different steps. If one is twice
    # the other, they are as likely to be dropped samples, unless they are 1 and 2 milliseconds.
    steps = np.unique(np.diff(offsets).round(3) + 1) * period
    if jitter >= 0.5 or len(steps) != 2:
        return False
    is_millisecond = any(isclose(steps[0], size, rel_tol=0.01) for size in (1, 1e-3))
    return bool(steps[1] < 1.9 * steps[0] or (is_millisecond and steps[1] < 1.8 * period))


def estimate_max_step(steps: Floats) -> float:
    """Return the longest time step that does not end a recording."""
    forward = steps[steps > 0]
    if not len(forward):
        return inf
    # The usual step is above the median, since samples may come in bursts.
    return GAP_FACTOR * float(np.quantile(forward, 0.8, method="lower"))


def is_same_rate(first: float, second: float, tolerance: float = RATE_TOLERANCE) -> bool:
    return isclose(first, second, rel_tol=tolerance)


def round_rate(rate: float) -> float:
    """Drop the digits that come from rounding in the timestamps.

    >>> round_rate(1 / (0.06 - 0.04))
    50.0
    """
    return float(f"{rate:.6g}")


def check_sample_rate(rate: object) -> None:
    is_number = isinstance(rate, int | float | np.number) and not isinstance(rate, bool)
    if rate is not None and not (is_number and 0 < rate < 1e12):  # type: ignore[operator]
        raise ValueError(f"sample_rate must be a positive number of Hz or None, not {rate!r}")
