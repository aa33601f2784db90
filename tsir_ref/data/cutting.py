"""Cut recordings into pieces of one length."""

from dataclasses import replace

import numpy as np

from tsir_ref.collection import insisting
from tsir_ref.data.dataset import Dataset
from tsir_ref.data.options import ReadOptions, parse_duration
from tsir_ref.messages import build_message, format_options
from tsir_ref.text import counted


def cut_recordings(data: Dataset, options: ReadOptions) -> Dataset:
    """Pieces of one recording are alike, so they form a group unless there are other groups."""
    piece_length = _get_piece_length(options.cut, data.sample_rate)
    lengths = np.array([series.shape[-1] for series in data.X])
    _check_piece_length(piece_length, lengths, data)
    piece_counts = lengths // piece_length
    sources = np.repeat(np.arange(len(lengths)), piece_counts)
    first_pieces = np.cumsum(piece_counts) - piece_counts
    starts = (np.arange(len(sources)) - first_pieces[sources]) * piece_length
    pieces = list(zip(sources.tolist(), starts.tolist(), strict=True))
    source_ids = range(len(lengths)) if data.ids is None else data.ids
    X = np.array([data.X[source][..., start : start + piece_length] for source, start in pieces])
    data = replace(
        data,
        X=insisting(X),
        y=None if data.y is None else data.y[sources],
        groups=None if data.groups is None else data.groups[sources],
        ids=np.array([f"{source_ids[source]}:{start}" for source, start in pieces]),
    )
    needs_groups = options.group is None and data.groups is None and data.y is not None
    if needs_groups and piece_counts.max() > 1:
        data = replace(data, groups=sources, has_local_groups=True)

    note = f"Cut it into {counted(len(X), 'piece')} of {piece_length:,} samples"
    if remainder := (lengths % piece_length).sum():
        note += f", and left out {remainder:,} that fill none"
    return data.noting(f"{note}.")


def _get_piece_length(cut: int | str | None, sample_rate: float | None) -> int:
    if not isinstance(cut, str):
        return int(cut or 1)
    option = format_options(cut=cut)
    if sample_rate is None:
        remedy = format_options(sample_rate=...)
        raise ValueError(
            build_message(
                t"{option} needs the sample rate, and no time column with a known unit gives it; "
                t"pass {remedy} in Hz, or a number of samples"
            )
        )
    if not (piece_length := round(parse_duration(cut) * sample_rate)):
        raise ValueError(build_message(t"{option} is less than one sample at {sample_rate:g} Hz"))
    return piece_length


def _check_piece_length(piece_length: int, lengths: np.ndarray, data: Dataset) -> None:
    """Refuse pieces so long that a class would have none."""
    labels = np.zeros(len(lengths)) if data.y is None else data.y
    max_length = int(min(lengths[labels == label].max() for label in np.unique(labels)))
    if max_length < piece_length:
        scope = "" if (labels == labels[0]).all() else " of one class"
        remedy = format_options(cut=max_length)
        raise ValueError(
            build_message(
                t"pieces of {piece_length:,} samples are longer than every recording{scope}; "
                t"pass {remedy} or less"
            )
        )
