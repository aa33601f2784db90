"""Write a model as one C header: csrc/device.h, then the model's constants and entry points."""

import re
from os import PathLike
from pathlib import Path
from string import Template
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tsir_ref.collection import Collection
from tsir_ref.data.atomic import write_atomically
from tsir_ref.data.channel_statistics import ChannelStatistics
from tsir_ref.models.model import fitted_model
from tsir_ref.models.neighbors import NeighborsModel
from tsir_ref.models.prototypes import ASPECTS, PrototypeModel
from tsir_ref.prototypes.aspect import Aspect
from tsir_ref.text import printable

SUFFIXES = ".h", ".hpp"

CODE = frozendict(prototypes=4800, neighbors=2000)
"""Bytes of device.h and of the mathematics that it calls, on a Cortex-M4 with -Os, rounded up."""

BYTES = frozendict(query=20, nearest=8, floats=4)
"""Of one item of each buffer."""

LARGEST = 1e15
"""No sum of a few million squares of such floats overflows, or underflows from their inverse."""

MAX_FLOAT32_ERROR = 0.003
"""As a fraction of a channel's variation. Labels begin to change at about twice this."""


class Footprint(NamedTuple):
    """What an exported model needs on a 32-bit device, in bytes.

    Attributes:
        flash: Its constants, and an allowance for the code.
        ram: Its static buffers. The caller's samples and a few hundred bytes of stack come on top.
    """

    flash: int
    ram: int


def export_c(model: Any, path: str | PathLike[str]) -> Footprint:
    """Write a C99 header, whose file name begins the name of everything in it.

    Args:
        model: A fitted `PrototypeClassifier` or `DTWClassifier`, or what `load_model` returns.
        path: Such as ``"gestures.h"``, which then has ``gestures_predict``.

    Raises:
        ValueError: For a forest, CRD, your own DTW, or values that float32 cannot resolve.
    """
    model = fitted_model(model)
    if Path(path).suffix.lower() not in SUFFIXES:
        raise ValueError(f"{path}: a header's name must end in {' or '.join(SUFFIXES)}")
    header = Header(c_name(path))
    if isinstance(model, PrototypeModel):
        fields = _prototypes(model, header)
    elif isinstance(model, NeighborsModel):
        fields = _neighbors(model, header)
    else:
        raise ValueError("a forest cannot be exported; make a model with tsir train or tsir reduce")
    _check_resolution(model)
    (shortest, longest), names = model.schema.query_lengths, model.schema.channel_names
    background = model.background if isinstance(model, PrototypeModel) else None
    sizes = {"channels": model.schema.channels, "classes": len(model.classes_)}
    sizes |= {"min_length": shortest, "max_length": longest}
    text = Template(_source("device_model.h.in")).substitute(
        sizes,
        name=header.name,
        NAME=header.name.upper(),
        kind=model.kind,
        is_prototypes=int(model.kind == "prototypes"),
        background=-1 if background is None else background,
        sample_rate=_literal(np.float32(model.sample_rate or 0)),
        labels=header.strings(model.classes_.tolist()),
        channel_names=header.strings(names or [""] * model.schema.channels),
        model=_braces([[*sizes.values(), model.came_normalized], *fields]),
        constants="\n".join(header.arrays),
        **header.buffers,
    )
    with write_atomically(path) as draft:
        draft.write_text(_source("device.h") + "\n" + text, encoding="ascii")
    ram = sum(BYTES[buffer] * count for buffer, count in header.buffers.items())
    return Footprint(header.flash + CODE[model.kind], ram)


def c_name(path: str | PathLike[str]) -> str:
    """
    >>> c_name("out/My gestures.h"), c_name("3d.h"), c_name("tsir.h")
    ('My_gestures', 'model_3d', 'model_tsir')
    """
    name = "_".join(re.findall(r"[A-Za-z0-9]+", Path(path).stem))
    return name if re.match(r"(?!tsir)[a-z]", name, re.I) else f"model_{name}".rstrip("_")


class Header:
    """Gathers a model's constant arrays, and counts their bytes."""

    def __init__(self, name: str) -> None:
        self.name, self.flash = name, 0
        self.arrays: list[str] = []
        self.buffers = {"query": 0, "nearest": 0, "floats": 0}

    def array(self, name: str, c_type: str, values: Any) -> str:
        """Declare it, and give its name. C has no empty arrays."""
        flat = np.ravel(values) if np.size(values) else np.zeros(1, int)
        dtype = np.dtype(np.float32 if c_type == "float" else c_type.removesuffix("_t"))
        self.flash += flat.size * dtype.itemsize
        items = fill(", ".join(map(_literal, flat.astype(dtype))), 96, subsequent_indent="    ")
        self.arrays.append(f"static const {c_type} {self.name}_{name}[] = {{\n    {items}\n}};")
        return f"{self.name}_{name}"

    def strings(self, texts: Any) -> str:
        """As UTF-8. Whatever could end a string or form a trigraph is written in octal."""
        encoded = [str(text).encode(errors="backslashreplace") for text in texts]
        self.flash += sum(len(text) + 5 for text in encoded)
        safe = (re.sub(rb"[^\w .,:+=()-]", lambda m: b"\\%03o" % m[0][0], text) for text in encoded)
        return ", ".join(f'"{text.decode()}"' for text in safe)


def _neighbors(model: NeighborsModel, header: Header) -> list[Any]:
    settings, X = model.settings, model.series
    if model.dtw.own or settings.metric == "crd":
        what = "your own DTW" if model.dtw.own else "the metric CRD"
        raise ValueError(f"a model with {what} cannot be exported; use plain DTW or CID")
    values = np.concatenate([series.T for series in X], axis=None)
    _check_range(np.abs(values).max(keepdims=True))
    header.buffers = {"query": X.channels, "nearest": model.k + 1, "floats": X.longest}
    return [
        len(X), model.k, settings.radius, settings.normalize, settings.metric == "cid",
        header.array("values", "float", values),
        header.array("lengths", "int32_t", X.lengths),
        header.array("classes", "int32_t", model.y),
    ]  # fmt: skip


def _prototypes(model: PrototypeModel, header: Header) -> list[Any]:
    longest = model.schema.query_lengths[1]
    header.buffers["floats"] = 2 * len(model.classes_) + longest
    header.buffers["floats"] += max(aspect.levels[0].size for aspect in model.aspects)
    aspects = zip(ASPECTS, model.aspects, model.powers, strict=True)
    return [
        *(_aspect(*aspect, header) for aspect in aspects),
        len(model.novelty_scale),
        header.array("novelty_scale", "float", model.novelty_scale),
    ]


def _aspect(name: str, aspect: Aspect, power: float, header: Header) -> list[Any]:
    (views, radius, count, normalize, _), (centres, scales, mixing) = aspect.recipe, aspect.whiten
    _check_range(scales * aspect.step**-1)
    wide = not np.array_equal(aspect.levels, aspect.levels.astype(np.int8))
    arrays: dict[str, tuple[str, Any]] = {
        "lags": ("int32_t", views.lags),
        "classes": ("int32_t", aspect.classes),
        "centres": ("float", np.where(scales > 0, centres, 0)),
        "scales": ("float", scales),
        "mixing": ("int8_t", mixing.T),
        "levels": ("int16_t" if wide else "int8_t", aspect.levels.swapaxes(1, 2)),
        "roots": ("uint8_t", aspect.roots.swapaxes(1, 2)),
    }
    return [
        len(views.lags), views.length, views.points, views.sorted, normalize, radius, len(mixing),
        count, wide, np.float32(aspect.step), np.float32(power),
        *(header.array(f"{name}_{key}", *array) for key, array in arrays.items()),
    ]  # fmt: skip


def _check_resolution(model: PrototypeModel | NeighborsModel) -> None:
    """Refuse data whose variation would be lost when the device's input is rounded to float32."""
    statistics = model.schema.statistics or ChannelStatistics.measure(
        model.series if isinstance(model, NeighborsModel) else Collection.from_array(model.averages)
    )
    if len(channels := np.flatnonzero(statistics.float32_errors > MAX_FLOAT32_ERROR).tolist()):
        names = printable(", ".join(map(model.schema.channel_title, channels)), 200)
        raise ValueError(
            f"float32 cannot resolve {names}: the offset is so large that rounding changes values "
            f"by {statistics.float32_errors.max():.1%} of their variation, and the limit is "
            f"{MAX_FLOAT32_ERROR:.1%}. Subtract a constant near that offset from the training data "
            "and train again; on the device, subtract the same constant before converting to float"
        )


def _check_range(sizes: NDArray[Any]) -> None:
    if ((sizes > LARGEST) | ((sizes > 0) & (sizes < 1 / LARGEST))).any():
        raise ValueError("its values are too large or too small for a float; train in other units")


def _literal(value: Any) -> str:
    if isinstance(value, np.float32):
        return f"{value!s}f"  # the shortest digits that give the same float
    return value if isinstance(value, str) else str(int(value))


def _braces(fields: list[Any], indent: str = "") -> str:
    """A struct's initialiser, by position, since C++ had no other before 2020."""
    inner = indent + "    "
    items = (_braces(f, inner) if isinstance(f, list) else _literal(f) for f in fields)
    return f"{{\n{inner}" + f",\n{inner}".join(items) + f"\n{indent}}}"


def _source(name: str) -> str:
    """An installed package has a copy, and a checkout has the original."""
    copy = Path(__file__).with_name(name)
    return (copy if copy.exists() else copy.parents[2] / "csrc" / name).read_text(encoding="ascii")
