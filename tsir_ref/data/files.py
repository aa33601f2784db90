"""``read`` and ``load``: find the source, pick its reader, and name it in any error."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from io import BytesIO, TextIOWrapper
from os import PathLike, fspath
from pathlib import Path
from reprlib import repr as brief
from typing import Any, BinaryIO, TextIO

from tsir_ref.data.ambiguity import read_or_list_readings
from tsir_ref.data.dataset import Dataset, Loaded, Schema, as_dataset
from tsir_ref.data.label_paths import resolve_label_file
from tsir_ref.data.options import ReadOptions, is_none
from tsir_ref.data.raw_dataset import RawDataset
from tsir_ref.data.series import MAX_BYTES, check_bytes
from tsir_ref.data.tables.column_roles import TableContext
from tsir_ref.data.tables.layout import read_series
from tsir_ref.data.tables.table import Table
from tsir_ref.data.tables.text_reader import read_table
from tsir_ref.messages import build_message, format_options, prefix_errors
from tsir_ref.text import counted
from tsir_ref.validation import check_choice
lazy from tsir_ref.data import archive
lazy from tsir_ref.data.directories.reader import read_directory
lazy from tsir_ref.data.formats.arff import read_arff
lazy from tsir_ref.data.formats.npz import read_npz
lazy from tsir_ref.data.formats.parquet import read_parquet
lazy from tsir_ref.data.formats.ts import read_ts
lazy from tsir_ref.data.formats.wav import read_wav
lazy from tsir_ref.data.generators import BUILT_IN, DEMO_STREAM, load_built_in
lazy from tsir_ref.data.tables.frames import convert_frame

STANDARD_INPUT = Path("-")

UNREADABLE_SUFFIXES = frozendict(
    {
        ".xlsx .xlsm .xls .ods .numbers .feather .mat .npy .pkl .h5 .hdf5": "save it as CSV",
        ".mp3 .m4a .aac .flac .ogg .opus .aif .aiff": "convert it to uncompressed WAV",
        ".zip .gz .bz2 .xz .7z": "unpack it first",
        ".tsir": "it is a model and not a set of series, so use load_model or tsir classify",
    }
)

BINARY_TABLE_SUFFIXES = frozenset([".wav", ".parquet"])
"""The extensions of the files that `read_table_file` does not read as text."""


def load(source: Any, split: str = "train", *, like: Any = None, **options: Any) -> Loaded:
    """Read series and their labels from a file, a directory, a data frame, or a set given by name.

    Args:
        source: A table, a ``.ts``, ARFF, ``.npz``, WAV or Parquet file, a directory of recordings,
            or a pandas or polars data frame; or, if there is no such file, the name of a built-in
            or archive set.
        split: Which part of a named set, ``"train"`` or ``"test"``. A file is read whole,
            and ``"test"`` is refused unless its name says test or ``like`` is given.
        like: For test series or queries, the training set as ``load`` returned it, or a model. It
            shows whether there are labels and what type they have, which channels to take, and
            the sample rate to resample to.
        **options: How to read a table: ``layout``, ``label``, ``query_label``, ``label_file``,
            ``group``, ``time``, ``recording``, ``channels``, ``ignore``, ``header``, ``decimal``
            and ``encoding``; ``sample_rate``, in Hz; and ``cut``, to split recordings into pieces
            of a number of samples or of a duration such as ``"2s"``.

    Returns:
        ``(X, y)``, with the attributes ``groups``, ``ids``, ``channel_names``, ``sample_rate``,
        ``decision`` and ``notes``. Every ``fit`` and ``score``, and `save`, take it whole. X is an
        ``(n, length)`` or ``(n, channels, length)`` array, or a list if the lengths differ. y holds
        integers if all labels are whole numbers, otherwise text, and is ``None`` if there are none.
        NaN at the end of a series is padding and is dropped. Any other NaN is a gap and is kept.

    Raises:
        ValueError: If the content is bad or ambiguous. The message names the file, the line and
            the value, or lists each possible reading with its options.
        OSError: If the file cannot be opened.
    """
    if split == "test":
        _check_test_split(source, like is not None)
    dataset = read(source, split, ReadOptions(**options), like)
    loaded = Loaded((dataset.X, dataset.y))
    loaded.dataset = dataset
    return loaded


def read(
    source: Any,
    split: str = "train",
    options: ReadOptions = ReadOptions(),  # noqa: B008 (it is frozen)
    like: Any = None,
) -> Dataset:
    """Do as ``load`` does, and return a `Dataset`."""
    check_choice(split, "split", ("train", "test"))
    if isinstance(like, tuple):
        like = as_dataset(like) or Dataset(*like)
    like = getattr(like, "model_", like)
    schema = getattr(like, "schema", like)
    if not isinstance(schema, Schema | None):
        raise ValueError(
            f"like must be what load returned, a model or a fitted classifier, not {brief(like)}"
        )
    path = _find_path(source, split) if isinstance(source, str | PathLike) else None
    read_input = cache(read_standard_input)  # once, however many readings are tried

    def read_dataset(options: ReadOptions) -> Dataset:
        if schema and options.query_label is not None:
            options = replace(options, label=options.query_label)
        context = TableContext(options, schema)
        if path == STANDARD_INPUT:
            with open_text(read_input(), options.encoding) as stream:
                raw = read_series(read_table(stream, options), context)
        elif path and path.is_dir():
            raw = read_directory(path, context, read_file)
        elif path:
            raw = read_file(path, context)
        elif isinstance(source, str | PathLike):
            _refuse_column_options(context)
            X, y = load_built_in(fspath(source), split)
            raw = RawDataset(X, labels=y)
        else:
            raw = read_series(convert_frame(source), context)
        return replace(raw.to_dataset(options, schema), path=path)

    if not isinstance(source, str | PathLike):
        return read_or_list_readings(read_dataset, options, describe_reading)
    with prefix_errors(path or source):
        return read_or_list_readings(read_dataset, options, describe_reading)


def describe_reading(data: Dataset) -> str:
    schema = data.schema
    lengths = " to ".join(map(str, sorted({schema.shortest, schema.longest})))
    text = f"{len(data.X):,} series of length {lengths}"
    if schema.channels > 1:
        text += f" with {schema.channels} channels"
    if schema.classes is None:
        return f"{text}, unlabelled"
    return f"{text} in {counted(len(schema.classes), 'class', 'classes')}"


def has_test_split(source: str | PathLike[str]) -> bool:
    """Whether the source is a bare name, which stands for a set with two splits, and not a path."""
    path = Path(source)
    is_own = path.is_dir() and fspath(source) not in BUILT_IN and not any(path.glob("*_TRAIN*"))
    return bool(re.fullmatch(r"\w[\w-]*", fspath(source))) and not (path.is_file() or is_own)


def _check_test_split(source: Any, has_training_set: bool) -> None:
    """Refuse ``split="test"`` where it would return the series that ``split="train"`` does."""
    is_path = isinstance(source, str | PathLike)
    if is_path and has_test_split(source):
        return
    name = Path(source).stem if is_path else ""
    is_test_data = has_training_set or re.search(r"(?i)(?<![a-z])test", name)
    if name.endswith("_TRAIN") or not is_test_data:
        raise ValueError(
            f"split='test' selects from a named set, and {source if is_path else 'a data frame'} "
            "would be read whole; pass the test file itself, with no split"
        )


def _find_path(source: str | PathLike[str], split: str) -> Path | None:
    """Return the file or directory to read, or None for a built-in set."""
    if not has_test_split(source):
        return Path(source)
    if source == DEMO_STREAM:
        raise ValueError(f"{source} is a stream, for tsir train --background idle and tsir spot")
    return None if fspath(source) in BUILT_IN else archive.locate(fspath(source), split)


def read_file(path: Path, context: TableContext) -> RawDataset:
    """Read one file, in the format of its extension."""
    suffix = path.suffix.lower()
    options = context.options
    check_bytes(path.stat().st_size)
    check_readable_suffix(path)
    if path.stem.endswith(("_TRAIN", "_TEST")):
        if context.is_in_directory:
            raise ValueError("this is one split of a set, and not a recording; name that file")
        context = replace(context, is_archive_split=True)
    if suffix == ".npz":
        _refuse_label_file(options)
        return read_npz(path, options, context.like)
    if suffix == ".ts":
        _refuse_column_options(context)
        with open_text(path, options.encoding) as stream:
            return read_ts(stream, context)
    context = resolve_label_file(path, context)
    if suffix == ".arff":
        with open_text(path, options.encoding) as stream:
            return read_arff(stream, context)
    raw = read_series(read_table_file(path, options), context)
    return raw.unescape_formulas() if suffix == ".csv" else raw


def check_readable_suffix(path: Path) -> None:
    suffix = path.suffix.lower()
    for suffixes, advice in UNREADABLE_SUFFIXES.items():
        if suffix in suffixes.split():
            raise ValueError(f"{suffix} files cannot be read; {advice}")


def read_table_file(path: Path, options: ReadOptions) -> Table:
    """Read a WAV file, a Parquet file, or delimited text under any other extension."""
    check_bytes(path.stat().st_size)
    suffix = path.suffix.lower()
    if suffix in BINARY_TABLE_SUFFIXES:
        return read_wav(path) if suffix == ".wav" else read_parquet(path)
    with open_text(path, options.encoding) as stream:
        return read_table(stream, options, path.stat().st_size)


def _refuse_column_options(context: TableContext) -> None:
    """Queries may lack what the options name."""
    options = context.options
    _refuse_label_file(options)
    names_group = options.group is not None and not is_none(options.group)
    if (names_group or options.ignored or options.channels) and context.like is None:
        spelled = format_options(group=..., ignore=..., channels=...)
        raise ValueError(build_message(t"it has no columns for {spelled} to name"))


def _refuse_label_file(options: ReadOptions) -> None:
    if options.label_file is not None:
        option = format_options(label_file=...)
        raise ValueError(build_message(t"{option} is for a log, and this is a set of series"))


def read_standard_input() -> bytes:
    content = sys.stdin.buffer.read(MAX_BYTES + 1)
    check_bytes(len(content))
    return content


@contextmanager
def open_text(source: Path | bytes, encoding: str | None) -> Iterator[TextIO]:
    """Decode a file or its content, by default as UTF-8 with or without a byte-order mark."""
    file: BinaryIO = BytesIO(source) if isinstance(source, bytes) else source.open("rb")
    with TextIOWrapper(file, get_codec(encoding)) as stream:
        try:
            yield stream
        except UnicodeError as error:
            problem = str(error)
            if isinstance(error, UnicodeDecodeError):  # whose position is within a buffer
                offset = file.tell() - len(error.object) + error.start
                file.seek(0)
                line = file.read(offset).count(b"\n") + 1
                problem = (
                    f"line {line}: byte {error.object[error.start]:#04x} is not {error.encoding}"
                )
            windows = format_options(encoding="cp1252")
            utf16 = format_options(encoding="utf-16")
            raise ValueError(
                build_message(
                    t"{problem}; pass {windows} or {utf16} or another, or save the file as UTF-8"
                )
            ) from None


def get_codec(encoding: str | None) -> str:
    return "utf-8-sig" if (encoding or "utf-8").lower() in ("utf-8", "utf8") else str(encoding)
