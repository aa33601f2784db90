"""A stream as a Python caller gives it: an array, a data frame, or a loaded recording."""

from typing import Any, NamedTuple

import numpy as np

from tsir_ref.data.dataset import Dataset, Schema, as_dataset
from tsir_ref.data.timed_frames import split_time_column
from tsir_ref.streaming.clock_tracker import SECONDS, TimeFormat
from tsir_ref.types import Floats
from tsir_ref.validation import as_stream, channel_names_of, is_frame


class Samples(NamedTuple):
    """(channels, length) values, with their times or their rate in Hz if known."""

    values: Floats
    times: Floats | None = None
    time_format: TimeFormat = SECONDS
    sample_rate: float | None = None
    channel_names: tuple[str, ...] | None = None


def convert_to_samples(stream: Any, like: Schema | None = None) -> Samples:
    """With ``like``, the values have that schema's channels, in its order."""
    if data := as_dataset(stream):
        return _convert_recording(data, like)
    return _convert_frame(stream, like) if is_frame(stream) else Samples(as_stream(stream, like))


def _convert_frame(frame: Any, like: Schema | None) -> Samples:
    """Columns and index levels that are times with a known unit are not channels."""
    if like and not len(frame):
        return Samples(np.empty((like.channels, 0)))
    frame, time = split_time_column(frame, (like and like.channel_names) or ())
    samples = Samples(as_stream(frame, like), channel_names=channel_names_of([frame]))
    if time is None:
        return samples
    return samples._replace(times=time.get_numbers(), time_format=TimeFormat.from_column(time))


def _convert_recording(data: Dataset, like: Schema | None) -> Samples:
    if len(data.X) != 1:
        raise ValueError(
            f"the data has {len(data.X):,} series, and a stream is 1 recording; load it with "
            "its label column in ignore=, or pass each recording in turn"
        )
    values = np.atleast_2d(np.asarray(data.X[0], np.float64))
    if like:
        values = values[like.channel_order(data.channel_names, len(values))]
    return Samples(values, sample_rate=data.sample_rate, channel_names=data.channel_names)
