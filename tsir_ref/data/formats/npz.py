"""NumPy's ``.npz``: an array ``X``, padded with NaN, and ``y``. Nothing is ever unpickled."""

import math
import zlib
from compression.zstd import ZstdError
from lzma import LZMAError
from pathlib import Path
from reprlib import repr as brief
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from tsir_ref.collection import seem_swapped
from tsir_ref.data.ambiguity import AmbiguityError
from tsir_ref.data.dataset import Dataset, Schema
from tsir_ref.data.labels import format_labels
from tsir_ref.data.options import ColumnName, ReadOptions, is_none
from tsir_ref.data.raw_dataset import RawDataset
from tsir_ref.data.sample_rates import SampleRates
from tsir_ref.data.series import check_bytes, check_values
from tsir_ref.timing.clock import check_sample_rate

_ZIP_ERRORS = BadZipFile, EOFError, OSError, RuntimeError, zlib.error, LZMAError, ZstdError
_ARRAY_HEADER_ERRORS = SyntaxError, TokenError


def read_npz(path: Path, options: ReadOptions, like: Schema | None) -> RawDataset:
    with path.open("rb") as stream:
        try:
            return _read_dataset(ZipFile(stream), options, like)
        except (*_ZIP_ERRORS, *_ARRAY_HEADER_ERRORS) as error:
            cause = str(error) or "a member is truncated"
            raise ValueError(f"not a readable .npz file: {cause}") from None


def _read_dataset(archive: ZipFile, options: ReadOptions, like: Schema | None) -> RawDataset:
    check_bytes(sum(member.file_size for member in archive.infolist()))
    X = _read_series(archive, options.layout)

    def read_option(option: ColumnName | None, default_names: list[str], kinds: str) -> Any:
        """Queries may lack an array that an option names."""
        if is_none(option):
            return None
        names = default_names if option is None else [str(option)]
        return _read_names(archive, names, len(X), kinds, option is not None and like is None)

    # Labels that are returned as text are parsed to the training set's type.
    label_kinds = "iuU"
    if like and like.classes is not None:
        label_kinds = "U" if like.classes.dtype.kind == "U" else ""
    channel_names = _read_names(archive, ["channel_names"], X.shape[1] if X.ndim == 3 else 1)
    return RawDataset(
        np.ascontiguousarray(X, np.float64),
        labels=read_option(options.label, ["y", "Y", "labels", "arr_1"], label_kinds),
        groups=read_option(options.group, ["groups"], "iuU"),
        ids=_read_names(archive, ["ids"], len(X)),
        channel_names=channel_names and tuple(channel_names),
        rates=SampleRates.from_rate(_read_sample_rate(archive), len(X)),
    )


def _read_series(archive: ZipFile, layout: str | None) -> NDArray[Any]:
    """Return X as (n, length) or (n, channels, length)."""
    X: NDArray[Any] = _read_array(archive, ["X", "x", "arr_0"], is_required=True)
    if X.ndim not in (2, 3) or X.dtype.kind not in "biuf":
        raise ValueError(
            f"X is {X.dtype}{X.shape}; it must hold numbers, with shape (n, length) or "
            "(n, channels, length)"
        )
    if X.ndim == 2:
        return X
    if seem_swapped(*X.shape[1:]) and not layout and "layout.npy" not in archive.namelist():
        raise AmbiguityError(
            f"X has shape {X.shape}, which may be (n, length, channels) or (n, channels, length)",
            {"layout": "long"},
            {"layout": "wide"},
        )
    return X.swapaxes(1, 2) if layout == "long" else X


def _read_names(
    archive: ZipFile, names: list[str], count: int, kinds: str = "", is_required: bool = False
) -> Any:
    """Return ``count`` values as a list of text, or as an array if its dtype is of ``kinds``."""
    array = _read_array(archive, names, is_required)
    if array is None:
        return None
    if array.shape not in ((count,), (count, 1)) or array.dtype.kind not in "biufSU":
        raise ValueError(f"{names[0]} must hold {count} names, not {array.dtype}{array.shape}")
    array = np.char.decode(array.ravel()) if array.dtype.kind == "S" else array.ravel()
    return array if array.dtype.kind in kinds else array.astype(str).tolist()


def _read_sample_rate(archive: ZipFile) -> float | None:
    array = _read_array(archive, ["sample_rate"])
    if array is None:
        return None
    if array.dtype.kind not in "iuf" or len(np.unique(array)) != 1:
        raise ValueError(f"sample_rate must be one number of Hz, not {brief(array)}")
    sample_rate = float(array.flat[0])
    check_sample_rate(sample_rate)
    return sample_rate


def _read_array(archive: ZipFile, names: list[str], is_required: bool = False) -> Any:
    """Return the first array that has one of the names, once its header passes the limits."""
    available = [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]
    if not (name := next((name for name in names if name in available), None)):
        if is_required:
            raise ValueError(f"no array named {names[0]!r} among {brief(available)}")
        return None
    with archive.open(f"{name}.npy") as stream:
        is_version_1 = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_version_1 else npy.read_array_header_2_0
        shape, _, dtype = read_header(stream)
        if dtype.hasobject:
            raise ValueError(f"{name} holds pickled objects, which are unsafe to load")
        check_values(math.prod(max(size, 1) for size in shape))
        check_bytes(math.prod(shape) * dtype.itemsize)
        stream.seek(0)
        array = npy.read_array(stream, allow_pickle=False)
        # The checksum is verified only at the end of a member.
        if stream.read(1):
            raise BadZipFile(f"{name} is longer than its shape, {shape}")
        return array


def build_metadata_arrays(data: Dataset) -> dict[str, Any]:
    """Return everything but the series, in arrays that need no pickle."""
    metadata = {
        "y": data.y,
        "groups": data.groups,
        "ids": data.ids,
        "channel_names": data.channel_names,
        "layout": "wide" if seem_swapped(data.schema.channels, data.schema.longest) else None,
    }
    arrays = {}
    for name, values in metadata.items():
        if values is None:
            continue
        original = np.asarray(values)
        array = np.array(original.tolist()) if original.dtype.kind in "OT" else original
        if array.dtype.kind not in "biufU" or array.tolist() != original.tolist():
            raise ValueError(f"{name} must be all text or all numbers, and none missing")
        if array.dtype.kind not in "iuU":
            format_labels(array)  # Floats and booleans load through their text.
        arrays[name] = array
    if data.sample_rate is not None:
        arrays["sample_rate"] = np.array(data.sample_rate, np.float64)
    return arrays
