"""Resample a stream as it arrives. The output does not depend on how the input is chunked."""

from math import ceil
from typing import NamedTuple

import numpy as np

from tsir_ref.timing.forward_fill import MAX_HOLD_LENGTH, find_last_valid_indices, forward_fill
from tsir_ref.timing.resampling import (
    apply_sinc_filter,
    check_ratio,
    count_output_samples,
    get_filter_radius,
)
from tsir_ref.types import Floats, Ints


class IndexedSamples(NamedTuple):
    """(channels, length) values, each with the index of the first input sample not before it."""

    values: Floats
    indices: Ints

    @classmethod
    def create_empty(cls, channel_count: int) -> IndexedSamples:
        return cls(np.empty((channel_count, 0)), np.empty(0, np.int64))

    def concatenate(self, other: IndexedSamples) -> IndexedSamples:
        values = np.hstack([self.values, other.values])
        return IndexedSamples(values, np.concatenate([self.indices, other.indices]))

    def drop_first(self, count: int) -> IndexedSamples:
        return IndexedSamples(self.values[:, count:].copy(), self.indices[count:].copy())


class StreamResampler:
    """Puts samples on an even grid, and converts that to ``ratio`` times its rate.

    With even steps and a ratio of 1, the output is the input, with no delay.
    """

    def __init__(self, channel_count: int, ratio: float) -> None:
        check_ratio(ratio)
        self.ratio = ratio
        self._channel_count = channel_count
        self._interpolator = GridInterpolator(channel_count)
        self._converter = None if ratio == 1 else RateConverter(channel_count, ratio)

    def push(self, samples: IndexedSamples, steps: Floats | None = None) -> IndexedSamples:
        """``steps`` has the number of periods before each sample, and is 1 by default."""
        if len(samples.indices):
            samples = self._interpolator.push(samples, steps)
        if self._converter and len(samples.indices):
            return self._converter.push(samples)
        return samples

    def finish(self) -> IndexedSamples:
        """Return the output that was waiting for later input. Do not push afterwards."""
        if self._converter:
            return self._converter.finish()
        return IndexedSamples.create_empty(self._channel_count)


class GridInterpolator:
    """Interpolates linearly at whole periods from the first sample."""

    def __init__(self, channel_count: int) -> None:
        self._last_sample = IndexedSamples.create_empty(channel_count)
        self._last_position = -1.0

    def push(self, samples: IndexedSamples, steps: Floats | None) -> IndexedSamples:
        count = len(samples.indices)
        previous = self._last_sample
        self._last_sample = samples.drop_first(count - 1)
        if self._last_position.is_integer() and (steps is None or (steps == 1).all()):
            self._last_position += count
            return samples

        increments = np.append(self._last_position, np.ones(count) if steps is None else steps)
        if not len(previous.indices):  # The first sample is at position 0, whatever its step.
            previous = self._last_sample
            increments[1] = 1
        positions = increments.cumsum()
        self._last_position = float(positions[-1])
        values, indices = previous.concatenate(samples)
        grid = np.arange(np.floor(positions[0]) + 1, np.floor(positions[-1]) + 1)
        right = positions.searchsorted(grid)
        weights = (positions[right] - grid) / (positions[right] - positions[right - 1])
        right_values = values[:, right]
        interpolated = right_values + weights * (values[:, right - 1] - right_values)
        return IndexedSamples(np.where(weights == 0, right_values, interpolated), indices[right])


class RateConverter:
    """Applies the windowed sinc filter to evenly spaced samples, in constant memory.

    A missing value is forward-filled first. The output is NaN where the filled value is stale.
    """

    def __init__(self, channel_count: int, ratio: float) -> None:
        self._ratio = ratio
        self._radius = get_filter_radius(ratio)
        self._max_hold_length = ceil(MAX_HOLD_LENGTH / ratio)
        self._buffer = IndexedSamples.create_empty(channel_count)
        self._is_missing = np.empty((channel_count, 0), bool)
        self._buffer_start = 0
        self._output_count = 0

    def push(self, samples: IndexedSamples) -> IndexedSamples:
        self._is_missing = np.hstack([self._is_missing, np.isnan(samples.values)])
        self._buffer = self._buffer.concatenate(samples)
        if self._is_missing.any():
            self._buffer = self._buffer._replace(values=forward_fill(self._buffer.values))
        # An output sample is ready once the filter's last input has arrived.
        max_position = self._get_input_count() - self._radius
        positions = self._get_positions(ceil(max_position * self._ratio) + 1)
        output = self._evaluate(positions[positions < max_position])

        next_position = int(self._output_count / self._ratio)
        expired_count = next_position - self._radius - 1 - self._buffer_start
        if expired_count > 0:
            self._buffer = self._buffer.drop_first(expired_count)
            self._is_missing = self._is_missing[:, expired_count:].copy()
            self._buffer_start += expired_count
        return output

    def finish(self) -> IndexedSamples:
        input_count = self._get_input_count()
        output_count = count_output_samples(input_count, self._ratio) if input_count else 0
        return self._evaluate(self._get_positions(output_count))

    def _get_input_count(self) -> int:
        return self._buffer_start + len(self._buffer.indices)

    def _get_positions(self, output_end: int) -> Floats:
        """Return the input positions of the next output samples, up to index ``output_end``."""
        return np.arange(self._output_count, output_end) / self._ratio

    def _evaluate(self, positions: Floats) -> IndexedSamples:
        values, indices = self._buffer
        if not len(positions):
            return IndexedSamples.create_empty(len(values))
        self._output_count += len(positions)
        positions = positions - self._buffer_start
        output = apply_sinc_filter(values, positions, self._ratio)
        sources = np.ceil(positions.round(6)).astype(np.int64).clip(max=len(indices) - 1)
        if self._is_missing.any():
            ages = sources - find_last_valid_indices(self._is_missing)[:, sources]
            output[ages > self._max_hold_length] = np.nan
        return IndexedSamples(output, indices[sources])
