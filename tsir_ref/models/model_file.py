"""The ``.tsir`` file: a NumPy ``.npz`` of plain arrays, one of which is a JSON header.

Header keys and array names are string literals, so renaming an attribute cannot change a file.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile, ZipInfo

import numpy as np
from numpy.typing import NDArray

from tsir_ref.collection import Collection, in_range
from tsir_ref.data.atomic import write_atomically
from tsir_ref.data.channel_statistics import ChannelScales, ChannelStatistics, Range
from tsir_ref.data.dataset import Schema
from tsir_ref.measures.views import Views
from tsir_ref.timing.clock import check_sample_rate
from tsir_ref.validation import MAX_POINTS, check_integer, check_memory

FORMAT = 1
SUFFIX = ".tsir"

MAX_MODEL_BYTES = 16_000_000_000
"""Four times the values of the largest data file, all of which a k-NN model may hold."""

MAX_DECOMPRESSED_BYTES = 250_000_000
"""For a model whose zip was recompressed. `write_model` does not compress."""

STORED_AS: frozendict[type, tuple[str, ...]] = frozendict(
    {np.float64: ("<f8",), np.int64: ("|u1", "|i1", "<i2", "<i4", "<i8")}
)


class Stored(NamedTuple):
    """One kind of model's part of a file."""

    fields: dict[str, Any]
    arrays: dict[str, NDArray[Any]]

    def under(self, prefix: str) -> Stored:
        """The arrays whose names begin so, by the rest of their names."""
        names = (name for name in self.arrays if name.startswith(prefix))
        return Stored(self.fields, {name.removeprefix(prefix): self.arrays[name] for name in names})

    def floats(self, name: str, *shape: int) -> NDArray[Any]:
        return self._array(name, np.float64, shape)

    def ints(self, name: str, least: int, most: int, *shape: int) -> NDArray[Any]:
        array = self._array(name, np.int64, shape)
        require(((least <= array) & (array <= most)).all(), name)
        return array

    def series(self, channels: int, shortest: int) -> Collection:
        """What `series_arrays` stored."""
        values = self.floats("values", -1)
        lengths = self.ints("lengths", shortest, MAX_POINTS // channels, -1)
        starts = self.ints("starts", 0, len(values), len(lengths))
        require(len(lengths) and (starts + channels * lengths <= len(values)).all(), "lengths")
        require(len(values) == 0 or in_range(values), "values")
        return Collection(values, starts, lengths, channels)

    def _array(self, name: str, dtype: type, shape: tuple[int, ...]) -> NDArray[Any]:
        """A size of -1 may be any."""
        array = self.arrays[name]
        require(array.dtype.str in STORED_AS[dtype] and array.ndim == len(shape), name)
        sizes = zip(shape, array.shape, strict=True)
        require(all(wanted in (-1, found) for wanted, found in sizes), name)
        return np.ascontiguousarray(array, dtype)


def series_arrays(X: Collection) -> dict[str, NDArray[Any]]:
    return {"values": X.values, "starts": X.starts, "lengths": X.lengths}


def prefix_names(prefix: str, arrays: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """Prepend ``prefix`` to each array name. This is the inverse of `Stored.under`."""
    return {prefix + name: array for name, array in arrays.items()}


def serialize_views(views: Views) -> dict[str, Any]:
    return {
        "lags": views.lags,
        "points": views.points,
        "sorted": views.sorted,
        "length": views.length,
    }


def checked_views(record: dict[str, Any], schema: Schema) -> Views:
    length = check_integer(record["length"], "length", 0, schema.longest)
    lags = tuple(check_integer(lag, "lag", 1, length or schema.longest) for lag in record["lags"])
    points = check_integer(record["points"], "points", 1, schema.longest)
    return Views(lags, points, record["sorted"] is True, length)


def narrowest(array: NDArray[Any]) -> np.dtype[Any]:
    """The smallest stored type that holds every value."""
    kinds = map(np.dtype, STORED_AS[array.dtype.type])
    return next(k for k in kinds if k.kind == "f" or (array.astype(k) == array).all())


def require(condition: Any, what: str) -> None:
    if not condition:
        raise ValueError(f"its {what} do not fit")


def is_model_file(path: str | PathLike[str]) -> bool:
    return Path(path).suffix.lower() == SUFFIX


def check_model_name(path: str | PathLike[str]) -> None:
    if not is_model_file(path):
        raise ValueError(f"{path}: a model's name must end in {SUFFIX}")


def write_model(path: str | PathLike[str], kind: str, schema: Schema, stored: Stored) -> None:
    check_model_name(path)
    dtype = schema.classes.dtype
    header = {
        "format": FORMAT,
        "kind": kind,
        "classes": np.array(schema.classes, object).tolist(),
        "channels": schema.channels,
        "shortest": schema.shortest,
        "longest": schema.longest,
        "channel_names": schema.channel_names,
        **stored.fields,
        "label_type": dtype.name if dtype.kind in "biufO" else "str",
    }
    if schema.sample_rate:
        header["sample_rate"] = schema.sample_rate
    if schema.statistics:
        header["statistics"] = serialize_statistics(schema.statistics)
    text = json.dumps(header, default=np.generic.item).encode()
    arrays: dict[str, Any] = {"header": np.frombuffer(text, np.uint8)}
    arrays |= {name: a.astype(narrowest(a)) for name, a in stored.arrays.items()}
    _check_size(path, sum(array.nbytes for array in arrays.values()))
    with write_atomically(path) as draft, draft.open("wb") as stream:
        np.savez(stream, **arrays)
        _check_size(path, stream.tell())  # with the zip's own records


@contextmanager
def read_model(path: Path) -> Iterator[tuple[str, Schema, Stored]]:
    """Yield a file's kind, schema and the rest. Any fault in the block is put down to damage.

    The sizes and the header are checked before any array is read.
    """
    file_size = path.stat().st_size
    _check_size(path, file_size)
    with path.open("rb") as stream:
        with _as_damage(path):
            archive = ZipFile(stream)
            members = {
                member.filename.removesuffix(".npy"): member
                for member in archive.infolist()
                if "/" not in member.filename  # such as __MACOSX/, which an archiver added
            }
            header_member = members["header"]
        _check_unpacked_size(path, sum(m.file_size for m in members.values()), file_size)
        with _as_damage(path):
            header = json.loads(_read_array(archive, header_member).tobytes())
            version = check_integer(header["format"], "format", 1)
        if version > FORMAT:
            raise ValueError(
                f"{path}: this model has format {version}, and this release reads up to {FORMAT}; "
                "upgrade tsir-ref"
            )
        with _as_damage(path):
            schema = _schema(header)
            arrays = {name: _read_array(archive, member) for name, member in members.items()}
            yield header["kind"], schema, Stored(header, arrays)


def _check_size(path: str | PathLike[str], byte_count: int) -> None:
    if byte_count > MAX_MODEL_BYTES:
        raise ValueError(
            f"{path} takes {byte_count:,} bytes; the limit for a model is {MAX_MODEL_BYTES:,}"
        )


def _check_unpacked_size(path: Path, byte_count: int, file_size: int) -> None:
    if byte_count > max(file_size, MAX_DECOMPRESSED_BYTES):
        raise ValueError(
            f"{path} was recompressed, or is damaged or cut short: it unpacks to {byte_count:,} "
            f"bytes, and the limit for a compressed model is {MAX_DECOMPRESSED_BYTES:,}; use the "
            "original file, or zip its members with no compression"
        )
    check_memory(2 * byte_count, f"opening {path}")


@contextmanager
def _as_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise ValueError(f"{path} needs more memory than is available, or is damaged") from None
    except Exception as error:  # zipfile and NumPy raise a dozen kinds between them
        problem = f"it has no {error}" if isinstance(error, KeyError) else f"{error!s:.200}"
        raise ValueError(f"{path} is not a model, or is damaged or cut short: {problem}") from None


def _read_array(archive: ZipFile, member: ZipInfo) -> NDArray[Any]:
    try:
        with archive.open(member) as stream:
            # The size bounds decompression, and reading to the end tests the checksum.
            content = stream.read(member.file_size + 1)
    except MemoryError:
        raise
    except Exception as error:  # each compression method has its own kind
        raise ValueError(f"its member {member.filename!r:.60} is corrupt ({error})") from None
    array: NDArray[Any] = np.lib.format.read_array(BytesIO(content), allow_pickle=False)
    return array


def _classes(header: dict[str, Any]) -> NDArray[Any]:
    require(header["label_type"] in np.sctypeDict, "labels")
    classes = np.array(header["classes"], header["label_type"])
    require(classes.ndim == 1 and len(classes) and (classes[:-1] < classes[1:]).all(), "labels")
    return classes


def _schema(record: dict[str, Any]) -> Schema:
    channels = check_integer(record["channels"], "channels", 1, MAX_POINTS)
    shortest = check_integer(record["shortest"], "shortest", 1, MAX_POINTS)
    longest = check_integer(record["longest"], "longest", shortest, MAX_POINTS)
    names = record["channel_names"]
    require(names is None or list(map(type, names)) == [str] * channels, "channel names")
    return Schema(
        classes=_classes(record),
        channels=channels,
        shortest=shortest,
        longest=longest,
        channel_names=names and tuple(names),
        sample_rate=read_sample_rate(record),
        statistics=read_statistics(record.get("statistics"), channels),
    )


def read_sample_rate(record: dict[str, Any]) -> float | None:
    rate = record.get("sample_rate")
    check_sample_rate(rate)
    return None if rate is None else float(rate)


def serialize_statistics(statistics: ChannelStatistics) -> dict[str, Any]:
    record = {"float32_errors": statistics.float32_errors.tolist()}
    if scales := statistics.scales:
        record["levels"] = np.array(scales.levels).tolist()
        record["spreads"] = np.array(scales.spreads).tolist()
        record["magnitudes"] = np.array(scales.magnitudes).tolist()
    return record


def read_statistics(record: dict[str, Any] | None, channels: int) -> ChannelStatistics | None:
    if record is None:
        return None
    float32_errors = np.array(record["float32_errors"], np.float64)
    require(float32_errors.shape == (channels,) and (float32_errors >= 0).all(), "statistics")
    if "levels" not in record:
        return ChannelStatistics(float32_errors)
    scales = ChannelScales(
        levels=_read_range(record["levels"], channels, -np.inf),
        spreads=_read_range(record["spreads"], channels, 0),
        magnitudes=_read_range(record["magnitudes"], channels, 0),
    )
    return ChannelStatistics(float32_errors, scales)


def _read_range(rows: Any, channels: int, minimum: float) -> Range:
    array = np.array(rows, np.float64)
    require(array.shape == (3, channels) and np.isfinite(array).all(), "statistics")
    require((array >= minimum).all() and (array[:-1] <= array[1:]).all(), "statistics")
    return Range(*array)
