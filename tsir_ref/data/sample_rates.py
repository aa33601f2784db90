"""Bring the series of a data set to one sample rate."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from tsir_ref.data.ambiguity import AmbiguityError
from tsir_ref.data.dataset import Schema
from tsir_ref.data.options import ReadOptions
from tsir_ref.data.series import check_values
from tsir_ref.messages import build_message, format_options
from tsir_ref.text import counted
from tsir_ref.timing.clock import RATE_TOLERANCE, round_rate
from tsir_ref.timing.resampling import resample
from tsir_ref.types import Bools, Floats

MAX_UNITLESS_RATIO = 1.25
"""Between the time steps of recordings that cannot be resampled."""


@dataclass(frozen=True)
class SampleRates:
    """Each series' rate in Hz, or NaN, and the fraction by which that may be off.

    A rate that ``is_declared`` was not measured from timestamps, so it is not rounded.
    """

    values: Floats
    tolerances: Floats
    is_declared: bool = False

    @classmethod
    def from_rate(cls, rate: float | None, series_count: int) -> Self | None:
        if rate is None:
            return None
        tolerances = np.full(series_count, RATE_TOLERANCE)
        return cls(np.full(series_count, float(rate)), tolerances, is_declared=True)

    @classmethod
    def concatenate(cls, parts: Sequence[Self | None], series_counts: Sequence[int]) -> Self | None:
        """Join the rates of several files, of which some may have none."""
        if not any(parts):
            return None
        filled = [
            part or cls(np.full(count, np.nan), np.zeros(count))
            for part, count in zip(parts, series_counts, strict=True)
        ]
        values = np.concatenate([part.values for part in filled])
        return cls(values, np.concatenate([part.tolerances for part in filled]))

    def take(self, is_kept: Bools) -> Self:
        return type(self)(self.values[is_kept], self.tolerances[is_kept], self.is_declared)


def get_assumed_rate(options: ReadOptions, like: Schema | None) -> float | None:
    """Return the rate of series whose source does not give one."""
    return options.sample_rate or (like.sample_rate if like else None)


def is_resampling_allowed(like: Schema | None) -> bool:
    """Queries for a model with no rate stay as they are, as its training series did."""
    return like is None or like.sample_rate is not None


def check_unitless_periods(periods: Floats, like: Schema | None) -> None:
    """Refuse training recordings that are at different rates, when nothing gives those rates."""
    shortest = np.nanmin(periods)
    longest = np.nanmax(periods)
    if like is None and longest > MAX_UNITLESS_RATIO * shortest:
        remedy = format_options(sample_rate=...)
        reason = build_message(
            t"the time step is {shortest:.4g} in one recording and {longest:.4g} in another, and "
            t"its unit is unknown. To resample them, name the unit as in 't_ms', or give the rate "
            t"of the median recording in Hz as {remedy}. Otherwise ignore the times"
        )
        raise AmbiguityError(reason, {"time": "none"})


def unify_sample_rates(
    X: Any, rates: SampleRates | None, options: ReadOptions, like: Schema | None
) -> tuple[Any, float | None, list[str]]:
    """Resample to the model's rate, or else to the option's, or else to the median of the series'.

    Returns:
        The series, their rate if it is known, and a note if any were resampled.
    """
    rates = rates or SampleRates.from_rate(get_assumed_rate(options, like), len(X))
    if rates is None or np.isnan(rates.values).all():
        return X, get_assumed_rate(options, like), []
    source_rates = np.where(np.isnan(rates.values), options.sample_rate or np.nan, rates.values)
    median_rate = float(np.nanquantile(source_rates, 0.5, method="lower"))
    if not rates.is_declared:
        median_rate = round_rate(median_rate)
    target_rate = float((like.sample_rate if like else options.sample_rate) or median_rate)
    ratios = target_rate / source_rates
    differs = np.abs(ratios - 1) > np.maximum(rates.tolerances, RATE_TOLERANCE)
    if not differs.any():
        return X, target_rate, []
    if not is_resampling_allowed(like):
        return X, None, []

    sizes = np.array([series.size for series in X])
    check_values(int(np.where(differs, sizes * ratios, sizes).sum()))
    X = [
        resample(series, round(ratio, 9)) if is_resampled else series
        for series, ratio, is_resampled in zip(X, ratios.tolist(), differs, strict=True)
    ]
    if len({series.shape for series in X}) == 1:
        X = np.array(X)
    extremes = source_rates[differs].min(), source_rates[differs].max()
    sources = " to ".join(dict.fromkeys(f"{rate:.5g}" for rate in extremes))
    count = counted(int(differs.sum()), "series", "series")
    return (
        X,
        target_rate,
        [f"Resampled {count} at {sources} Hz, so that all are at {target_rate:g} Hz."],
    )
