"""Resampling in two steps: uneven samples onto an even grid, and then to another rate."""

from math import ceil

import numpy as np

from tsir_ref.types import Floats, Ints

ZERO_CROSSINGS = 8
"""Of the windowed sinc on each side. Its stop band starts at 1.25 times the lower Nyquist rate."""

MAX_UPSAMPLING = 100
"""The highest ratio of output rate to input rate."""

BLOCK_SIZE = 2**18
"""Products of a sample and a weight that are held at a time."""


def interpolate_to_grid(values: Floats, positions: Floats) -> Floats:
    """Interpolate (channels, length) samples at ``positions`` linearly at 0, 1, 2, ....

    >>> interpolate_to_grid(np.array([[1.0, 2.0, 6.0]]), np.array([0.0, 1.0, 3.0]))
    array([[1., 2., 4., 6.]])
    """
    grid = np.arange(round(positions[-1]) + 1)
    return np.array([np.interp(grid, positions, channel) for channel in values])


def resample(values: Floats, ratio: float, start: float = 0.0) -> Floats:
    """Resample evenly spaced (..., length) samples to ``ratio`` times their rate, without aliasing.

    The result starts at input position ``start``, and lasts until the input ends. An output sample
    is NaN where the nearest input sample is.

    >>> resample(np.full(12, 3.0), 1 / 4)
    array([3., 3., 3.])
    """
    check_ratio(ratio)
    length = values.shape[-1]
    positions = start + np.arange(count_output_samples(length - start, ratio)) / ratio
    return resample_at(values, positions, ratio)


def resample_at(values: Floats, positions: Floats, ratio: float) -> Floats:
    """Do as `apply_sinc_filter` does, but give NaN only where the nearest input sample is NaN."""
    length = values.shape[-1]
    is_missing = np.isnan(values)
    if not is_missing.any():
        return apply_sinc_filter(values, positions, ratio)
    output = apply_sinc_filter(_interpolate_missing(values), positions, ratio)
    output[is_missing[..., positions.round().astype(np.int64).clip(0, length - 1)]] = np.nan
    return output


def check_ratio(ratio: float) -> None:
    if ratio > MAX_UPSAMPLING:
        raise ValueError(
            f"resampling would raise the sample rate {ratio:,.0f} times, and the limit is "
            f"{MAX_UPSAMPLING}; check the rate, and the unit of the timestamps"
        )


def count_output_samples(input_length: float, ratio: float) -> int:
    """Return how many output samples last as long as ``input_length`` input samples."""
    return max(1, round(input_length * ratio))


def get_filter_radius(ratio: float) -> int:
    """Return how many input samples on each side an output sample depends on."""
    return ceil(ZERO_CROSSINGS / min(ratio, 1))


def apply_sinc_filter(values: Floats, positions: Floats, ratio: float) -> Floats:
    """Evaluate (..., length) samples at fractional ``positions``, low-pass filtered for ``ratio``.

    The samples are mirrored beyond their ends.
    """
    length = values.shape[-1]
    radius = min(get_filter_radius(ratio), 2 * length)
    offsets = np.arange(1 - radius, radius + 1)
    output = np.empty((*values.shape[:-1], len(positions)))
    block_length = max(1, BLOCK_SIZE // (len(offsets) * (values.size // length)))
    for first in range(0, len(positions), block_length):
        block = positions[first : first + block_length, np.newaxis]
        centres = np.floor(block).astype(np.int64)
        # A rational ratio has few different phases, so the weights are computed once for each.
        phases, phase_indices = np.unique((block - centres).round(6), return_inverse=True)
        weights = _compute_weights(offsets - phases[:, np.newaxis], ratio)[phase_indices.ravel()]
        windows = values[..., _mirror_indices(centres + offsets, length)]
        # Filtering the differences from one sample keeps a constant channel exactly constant.
        levels = windows[..., radius - 1]
        changes = np.vecdot(windows - levels[..., np.newaxis], weights)
        output[..., first : first + block_length] = levels + changes
    return output


def _compute_weights(distances: Floats, ratio: float) -> Floats:
    """A sinc with its cutoff at the lower Nyquist rate, under a Hann window. Each row sums to 1."""
    phases = distances * min(ratio, 1)
    window = np.cos(np.pi / 2 * (phases / ZERO_CROSSINGS).clip(-1, 1)) ** 2
    weights = np.sinc(phases) * window
    normalized: Floats = weights / weights.sum(axis=1, keepdims=True)
    return normalized


def _mirror_indices(indices: Ints, length: int) -> Ints:
    if indices[0, 0] >= 0 and indices[-1, -1] < length:
        return indices
    period = max(1, 2 * (length - 1))
    return np.minimum(indices % period, -indices % period)


def _interpolate_missing(values: Floats) -> Floats:
    filled = values.copy()
    for channel in filled.reshape(-1, filled.shape[-1]):
        is_missing = np.isnan(channel)
        if not is_missing.all():
            known = np.flatnonzero(~is_missing)
            channel[is_missing] = np.interp(np.flatnonzero(is_missing), known, channel[known])
    return filled
