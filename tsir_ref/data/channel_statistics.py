"""What a model records of each channel's values, to check later input against."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from tsir_ref.collection import Collection
from tsir_ref.types import Floats

MIN_SERIES = 16
MAX_POINTS = 128
TARGET_VALUE_COUNT = 2**14
"""Rounding errors are measured on a sample of about this many values, within those two limits."""


BLOCK_VALUE_COUNT = 2**15
"""Levels and spreads are measured on every series, in blocks of about this many values."""


class Range(NamedTuple):
    """A statistic's minimum, usual value and maximum over the series, for each channel."""

    low: Floats
    usual: Floats
    high: Floats


class ChannelScales(NamedTuple):
    """The ranges of the series' means, standard deviations and root mean squares.

    The usual level is the median. The usual spread and magnitude are geometric means.
    """

    levels: Range
    spreads: Range
    magnitudes: Range

    @classmethod
    def measure(cls, X: Collection) -> Self:
        levels, spreads = measure_series(X)
        magnitudes = np.hypot(levels, spreads)
        return cls(
            _measure_range(levels, np.median(levels, axis=0)),
            _measure_range(spreads, compute_geometric_mean(spreads)),
            _measure_range(magnitudes, compute_geometric_mean(magnitudes)),
        )


@dataclass(frozen=True, eq=False)
class ChannelStatistics:
    """Statistics of a training set before any normalisation, with an entry for each channel."""

    float32_errors: Floats
    """The error of rounding to float32, relative to the channel's variation."""
    scales: ChannelScales | None = None
    """None for a file that was written without them. Its queries' units are not checked."""

    @classmethod
    def measure(cls, X: Collection) -> Self:
        return cls(compute_float32_errors(sample_values(X)), ChannelScales.measure(X))


def measure_series(X: Collection) -> tuple[Floats, Floats]:
    """Return each series' mean and standard deviation, both as (series, channels)."""
    levels = np.empty((len(X), X.channels))
    variances = np.empty_like(levels)
    is_rectangular = X.shortest == X.longest
    measure_block = _measure_rectangular_block if is_rectangular else _measure_ragged_block
    block_length = max(1, BLOCK_VALUE_COUNT // (X.channels * X.longest))
    for start in range(0, len(X), block_length):
        rows = slice(start, start + block_length)
        levels[rows], variances[rows] = measure_block(X.take(rows))
    return levels, np.sqrt(variances)


def _measure_rectangular_block(X: Collection) -> tuple[Floats, Floats]:
    values = X.to_array()
    length = values.shape[2]
    levels = np.einsum("ijk->ij", values) / length  # faster than sum on short rows
    values -= levels[..., np.newaxis]
    return levels, np.vecdot(values, values) / length


def _measure_ragged_block(X: Collection) -> tuple[Floats, Floats]:
    values = X.copy().values
    lengths = X.lengths.repeat(X.channels)
    starts = lengths.cumsum() - lengths
    levels = np.add.reduceat(values, starts) / lengths
    values -= levels.repeat(lengths)
    variances = np.add.reduceat(values * values, starts) / lengths
    return levels.reshape(len(X), -1), variances.reshape(len(X), -1)


def compute_geometric_mean(values: Floats) -> Floats:
    """Return that of each column's positive entries, or 0 if it has none."""
    is_positive = values > 0
    counts = is_positive.sum(axis=0)
    log_sums = np.log(np.where(is_positive, values, 1)).sum(axis=0)
    means: Floats = np.where(counts > 0, np.exp(log_sums / np.maximum(counts, 1)), 0)
    return means


def _measure_range(values: Floats, usual: Floats) -> Range:
    low = values.min(axis=0)
    high = values.max(axis=0)
    return Range(low, usual.clip(low, high), high)


def sample_values(X: Collection) -> Floats:
    """Return evenly spaced points of evenly spaced series, as (series, channels, points)."""
    point_count = min(MAX_POINTS, X.longest)
    series_count = max(MIN_SERIES, TARGET_VALUE_COUNT // (X.channels * point_count))
    rows = np.linspace(0, len(X) - 1, min(series_count, len(X))).astype(np.int64)
    lengths = X.lengths[rows, np.newaxis, np.newaxis]
    channel_starts = X.starts[rows, np.newaxis, np.newaxis] + lengths * np.c_[: X.channels]
    values: Floats = X.values[channel_starts + lengths * np.arange(point_count) // point_count]
    return values


def compute_float32_errors(values: Floats) -> Floats:
    """Return each channel's rounding error, as a fraction of its variation.

    That is the larger of two: the error within a series, for all but the worst twentieth of them,
    and the usual error beside the differences between series. A constant channel has no error, nor
    have integers below 2**24.
    """
    mantissas, exponents = np.frexp(values)  # so that float32's range plays no part
    errors = np.abs(np.ldexp(mantissas - mantissas.astype(np.float32), exponents)).mean(axis=2)
    within_series = (values - values[:, :, :1]).std(axis=2)
    between_series = np.median((values - values[:1]).std(axis=0), axis=1)
    within_ratios = np.sort(errors / np.where(within_series > 0, within_series, np.inf), axis=0)
    between_ratios = np.median(errors, axis=0) / np.where(
        between_series > 0, between_series, np.inf
    )
    ratios: Floats = np.maximum(within_ratios[-1 - len(values) // 20], between_ratios)
    return ratios
