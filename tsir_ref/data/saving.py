"""Write series to a file that `load` reads back exactly, or refuse."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from tsir_ref.data.atomic import destination, write_atomically
from tsir_ref.data.dataset import Dataset, as_dataset
from tsir_ref.data.formats.arff import format_arff_lines
from tsir_ref.data.formats.delimited import format_table_lines, is_long_table
from tsir_ref.data.formats.ts import format_ts_lines
from tsir_ref.data.labels import check_classes
from tsir_ref.data.series import check_bytes, check_paddable, convert_for_saving, pad_series
from tsir_ref.messages import prefix_errors
from tsir_ref.timing.clock import check_sample_rate
lazy from tsir_ref.data.formats.npz import build_metadata_arrays

UCR_SUFFIXES = "", ".tsv", ".txt"

LINE_FORMATTERS: frozendict[str, Callable[[Dataset], Iterator[str]]] = frozendict(
    {
        **dict.fromkeys(UCR_SUFFIXES, partial(format_table_lines, "\t")),
        ".csv": partial(format_table_lines, ","),
        ".ts": format_ts_lines,
        ".arff": format_arff_lines,
    }
)
"""Each checks the labels and names before it yields its first line."""

WRITABLE_SUFFIXES = *LINE_FORMATTERS, ".npz"


def save(path: str | PathLike[str], X: Any, y: Any = None, **metadata: Any) -> None:
    """Write series, with all that is known of them, to a file that ``load`` reads back exactly.

    Args:
        path: The file, which is written whole or not at all. Its extension picks the format:
            ``.tsv``, ``.txt`` or none for a UCR file, ``.csv``, ``.ts``, ``.arff`` or ``.npz``.
        X: Series of any lengths; or all that `load` returned, which brings the rest along.
        y: One label per series, or ``None``.
        **metadata: ``groups`` and ``ids``, with one for each series; ``channel_names``; and
            ``sample_rate``, in Hz. ``.ts`` and ``.arff`` hold none of these. They, and a UCR file
            of one unnamed channel, drop a sample rate that only came with ``X``.

    Raises:
        ValueError: If the format cannot hold the data.
        OSError: If the file cannot be written.
    """
    file = Path(path)
    suffix = file.suffix.lower()
    data = _prepare_dataset(file, X, y=y, **metadata)
    with write_atomically(file) as draft, draft.open("wb") as stream, prefix_errors(file):
        if suffix == ".npz":
            np.savez(stream, X=pad_series(data.X), **build_metadata_arrays(data))
        else:
            stream.writelines(f"{line}\n".encode() for line in LINE_FORMATTERS[suffix](data))
        check_bytes(stream.tell())


def check_saveable(path: str | PathLike[str], X: Any, y: Any = None, **metadata: Any) -> None:
    """Raise what ``save`` would raise for this name and data, without writing anything."""
    file = Path(path)
    suffix = file.suffix.lower()
    data = _prepare_dataset(file, X, y=y, **metadata)
    with prefix_errors(file):
        if suffix == ".npz":
            build_metadata_arrays(data)
        else:
            next(LINE_FORMATTERS[suffix](data))


def _prepare_dataset(
    file: Path, X: Any, channel_names: Any = None, sample_rate: Any = None, **columns: Any
) -> Dataset:
    """Combine the arguments, and check them against the format."""
    destination(file)
    suffix = file.suffix.lower()
    given: dict[str, Any] = {
        name: np.asarray(values) for name, values in columns.items() if values is not None
    }
    if channel_names is not None:
        given["channel_names"] = tuple(map(str, channel_names))
    if sample_rate is not None:
        given["sample_rate"] = sample_rate
    with prefix_errors(file):
        if suffix not in WRITABLE_SUFFIXES:
            choices = " ".join(filter(None, WRITABLE_SUFFIXES))
            raise ValueError(f"cannot write {suffix} files; use one of {choices}")
        data = as_dataset(X) or Dataset(X)
        data = replace(data, X=convert_for_saving(data.X), name=file.stem, **given)
        check_sample_rate(data.sample_rate)
        _check_names(data)
        if suffix in (".ts", ".arff") and (data.groups is not None or set(given) - {"y"}):
            raise ValueError(
                f"{suffix} cannot hold groups, ids, channel names or a sample rate; "
                "use .csv or .npz"
            )
        if suffix != ".ts":
            check_paddable(data.X)
    is_ucr_file = suffix in UCR_SUFFIXES and not is_long_table(data) and sample_rate is None
    return replace(data, sample_rate=None) if is_ucr_file and data.sample_rate else data


def _check_names(data: Dataset) -> None:
    series_count = len(data.X)
    for role, column in {"label": data.y, "group": data.groups, "id": data.ids}.items():
        if column is None:
            continue
        if column.shape != (series_count,):
            raise ValueError(
                f"cannot save {series_count} series with {role}s of shape {column.shape}"
            )
        for index, value in enumerate(column.tolist()):
            if not isinstance(value, str | int | float | np.number) or value != value:
                raise ValueError(f"{role} {index} is {value!r}; {role}s must be text or numbers")
    if data.y is not None:
        check_classes(data.y.astype(str))
    names = data.channel_names
    channel_count = data.schema.channels
    if names and not len(names) == len(set(names)) == channel_count:
        raise ValueError(f"expected {channel_count} different channel names, not {list(names)}")
