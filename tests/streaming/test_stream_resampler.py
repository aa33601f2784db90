"""The streaming resampler, against formulas and NumPy's interpolation."""

from itertools import pairwise

import numpy as np
import pytest

from tsir_ref.timing.stream_resampler import IndexedSamples, StreamResampler


def resample_in_chunks(values, ratio, steps=None, chunk_length=None):
    length = values.shape[1]
    resampler = StreamResampler(len(values), ratio)
    parts = []
    for start, end in pairwise([*range(0, length, chunk_length or length), length]):
        chunk = IndexedSamples(values[:, start:end], np.arange(start, end))
        parts.append(resampler.push(chunk, None if steps is None else steps[start:end]))
    parts.append(resampler.finish())
    return np.hstack([part.values for part in parts]), np.hstack([part.indices for part in parts])


@pytest.mark.parametrize("ratio", [0.13, 0.5, 0.64, 2, 3.125])
def test_a_slow_wave_is_kept_and_its_indices_follow_it(ratio):
    values, indices = resample_in_chunks(np.sin(0.1 * np.arange(1000.0))[np.newaxis], ratio)
    positions = np.arange(round(1000 * ratio)) / ratio
    is_inner = (positions > 70) & (positions < 930)
    np.testing.assert_allclose(values[0, is_inner], np.sin(0.1 * positions[is_inner]), atol=0.005)
    assert np.abs(indices - positions).max() < 1


def test_a_wave_above_the_new_nyquist_rate_does_not_alias():
    values, _ = resample_in_chunks(np.sin(2 * np.pi * 0.24 * np.arange(2000.0))[np.newaxis], 0.25)
    assert np.abs(values[0, 10:-10]).max() < 0.005


def test_uneven_steps_are_interpolated():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(1, 300))
    steps = rng.uniform(0.2, 3, 300)
    positions = steps.cumsum() - steps[0]
    expected = np.interp(np.arange(int(positions[-1]) + 1), positions, values[0])
    np.testing.assert_allclose(resample_in_chunks(values, 1, steps)[0][0], expected, atol=1e-9)


@pytest.mark.parametrize("ratio", [0.13, 0.64, 1, 3.125])
@pytest.mark.parametrize("length", [2, 11, 400])
@pytest.mark.parametrize("is_uneven", [False, True])
def test_output_does_not_depend_on_the_chunks(ratio, length, is_uneven):
    rng = np.random.default_rng(1)
    values = rng.normal(size=(3, length))
    values[0, :1] = np.nan
    values[1, 5::7] = np.nan
    values[2, 100:300] = np.nan
    steps = rng.choice([0, 0.3, 1, 1, 1, 2], length) if is_uneven else None
    expected = resample_in_chunks(values, ratio, steps)
    for chunk_length in 1, 7, 150:
        np.testing.assert_equal(resample_in_chunks(values, ratio, steps, chunk_length), expected)
