"""Uncompressed WAV audio as a `Table`, with a column for each channel and full scale at 1."""

import struct
import warnings
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.io import wavfile

from tsir_ref.data.series import check_values
from tsir_ref.data.tables.table import Table
from tsir_ref.types import Floats

MIN_PLACEHOLDER_SIZE = 0x7FFF0000
"""A program that writes to a pipe cannot know the file's size, and declares at least this."""

# SciPy does not validate the header, so a corrupt one raises any of these.
_PARSE_ERRORS = ValueError, TypeError, ArithmeticError, UnboundLocalError, struct.error


def read_wav(path: Path) -> Table:
    sample_rate, samples = _decode_samples(path.read_bytes())
    if sample_rate == 0:
        raise ValueError("the WAV header gives a sample rate of 0 Hz")
    if samples.size == 0:
        raise ValueError("no series found: the WAV file has no samples")
    check_values(samples.size)
    return Table(
        names=[],
        numbers=_scale_samples(samples).reshape(len(samples), -1),
        texts={},
        locate_row="sample {}".format,
        is_log=True,
        has_only_channels=True,
        sample_rate=float(sample_rate),
    )


def _decode_samples(content: bytes) -> tuple[int, NDArray[Any]]:
    """Decode from memory, so that a corrupt size in the header allocates nothing."""
    declared_size = int.from_bytes(content[4:8], "little")
    with warnings.catch_warnings(action="ignore", category=wavfile.WavFileWarning):
        if not (content.startswith(b"RIFF") and declared_size >= MIN_PLACEHOLDER_SIZE):
            warnings.filterwarnings("error", "Reached EOF", wavfile.WavFileWarning)
        try:
            decoded: tuple[int, NDArray[Any]] = wavfile.read(BytesIO(content))
        except wavfile.WavFileWarning as warning:
            raise ValueError(f"the WAV file is truncated: {warning}") from None
        except _PARSE_ERRORS as error:
            cause = error if isinstance(error, ValueError) else "invalid header"
            raise ValueError(
                f"not a readable WAV file, expected uncompressed PCM or float audio: {cause}"
            ) from None
    return decoded


def _scale_samples(samples: NDArray[Any]) -> Floats:
    """Map integers to [-1, 1). SciPy left-justifies 24-bit samples, and 8-bit ones are unsigned."""
    with np.errstate(invalid="ignore"):  # a signalling NaN
        values = samples.astype(np.float64)
    if samples.dtype.kind in "iu":
        values /= 2.0 ** (8 * samples.itemsize - 1)
    if samples.dtype.kind == "u":
        values -= 1
    return values
