"""The ``.ts`` format of aeon and sktime: tags, then ``channel:channel:label`` on each line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from reprlib import repr as brief
from typing import TextIO

import numpy as np

from tsir_ref.data.dataset import Dataset, Series
from tsir_ref.data.labels import (
    canonicalize_label,
    check_distinct_classes,
    format_labels,
    regression_error,
)
from tsir_ref.data.raw_dataset import RawDataset
from tsir_ref.data.series import format_values, parse_channels
from tsir_ref.data.tables.column_roles import TableContext
from tsir_ref.data.tables.fields import is_missing, is_number
lazy from tsir_ref.data.formats.ts_timestamps import apply_timestamps, split_timestamps

_BOOLEAN_TAGS = "classlabel", "targetlabel", "timestamps", "univariate", "equallength"


@dataclass(frozen=True)
class Tags:
    """What the header declares. None, or no words, means that it does not say."""

    has_labels: bool
    is_regression: bool
    has_timestamps: bool
    is_univariate: bool | None
    has_equal_lengths: bool | None
    channel_count: int | None
    length: int | None
    class_words: list[str]


def read_ts(stream: TextIO, context: TableContext) -> RawDataset:
    options = context.options
    numbered_lines = enumerate((line.strip() for line in stream), 1)
    lines = ((number, line) for number, line in numbered_lines if line and line[0] not in "#%")
    tags = _read_tags(lines)
    if tags.is_regression and not options.unlabelled:
        raise regression_error("it says @targetLabel true")
    cases = dict(lines)
    if not cases:
        raise ValueError("no series found")
    line_numbers = list(cases)
    labels = _remove_labels(cases) if tags.has_labels else None
    timestamps = split_timestamps(cases) if tags.has_timestamps else None
    series = parse_channels({number: case.split(":") for number, case in cases.items()})
    _check_shapes(series, tags, line_numbers)
    if labels and not tags.is_regression:
        _check_labels(labels, tags.class_words, line_numbers)
    dataset = RawDataset(series, lambda index: f"line {line_numbers[index]}", labels)
    return apply_timestamps(dataset, timestamps, context) if timestamps else dataset


def _read_tags(lines: Iterator[tuple[int, str]]) -> Tags:
    """Read up to ``@data``."""
    flags: dict[str, bool] = {}
    sizes: dict[str, int] = {}
    class_words: list[str] = []
    for line_number, line in lines:
        if not line.startswith("@"):
            raise ValueError(f"line {line_number}: expected a tag or @data, not {brief(line)}")
        tag, *words = line.split()
        tag = tag[1:].lower()
        value = words[0].lower() if words else ""
        if tag == "data":
            break
        if tag in _BOOLEAN_TAGS:
            if value not in ("true", "false"):
                raise ValueError(f"line {line_number}: expected true or false in {brief(line)}")
            flags[tag] = value == "true"
        elif re.fullmatch(r"[1-9][0-9]{0,17}", value):  # some writers give -1 for an unknown size
            sizes[tag] = int(value)
        if tag == "classlabel":
            class_words = words[1:]
    else:
        raise ValueError("no series found: there is no @data line")
    return Tags(
        has_labels=flags.get("targetlabel") or flags.get("classlabel", True),
        is_regression=flags.get("targetlabel", False),
        has_timestamps=flags.get("timestamps", False),
        is_univariate=flags.get("univariate"),
        has_equal_lengths=flags.get("equallength"),
        channel_count=sizes.get("dimensions") or sizes.get("dimension"),
        length=sizes.get("serieslength"),
        class_words=class_words,
    )


def _remove_labels(cases: dict[int, str]) -> list[str]:
    """Remove the label from the end of each case, and return the labels."""
    labels = []
    for line_number, case in cases.items():
        cases[line_number], colon, label = case.rpartition(":")
        if not colon:
            raise ValueError(f"line {line_number}: no ':' and label at the end of {brief(case)}")
        labels.append(label)
    return labels


def _check_shapes(series: Series, tags: Tags, line_numbers: list[int]) -> None:
    """Refuse series that contradict the tags. All have the same number of channels."""
    channel_count, first_length = series[0].shape
    declaration = None
    if tags.channel_count not in (None, channel_count):
        declaration = f"@dimensions {tags.channel_count}"
    elif tags.is_univariate and channel_count > 1:
        declaration = "@univariate true"
    elif tags.is_univariate is False and channel_count == 1 and tags.channel_count is None:
        declaration = "@univariate false"
    if declaration:
        scope = " before the label" if tags.has_labels else ""
        raise ValueError(
            f"line {line_numbers[0]}: the channel count{scope} is {channel_count}, but the header "
            f"says {declaration}"
        )
    if tags.has_equal_lengths is False or not (tags.has_equal_lengths or tags.length):
        return
    expected_length = tags.length or first_length
    for line_number, values in zip(line_numbers, series, strict=True):
        if values.shape[1] != expected_length:
            declaration = "@seriesLength" if tags.length else "@equalLength true"
            raise ValueError(
                f"line {line_number}: the series has length {values.shape[1]}, expected "
                f"{expected_length} since the header says {declaration}"
            )


def _check_labels(labels: list[str], class_words: list[str], line_numbers: list[int]) -> None:
    """Refuse a label that is not declared, as the last channel of a case with no label is.

    Letter case is ignored, as aeon and sktime ignore it. Some writers declare classes that contain
    spaces, or put commas between them.
    """
    declaration = f" {' '.join(class_words)} ".casefold()
    declared = set(map(canonicalize_label, declaration.replace(",", " ").split()))
    distinct_labels = [label for label in dict.fromkeys(labels) if not is_missing(label)]
    for label in distinct_labels:
        text = label.strip().casefold()
        if class_words:
            is_valid = canonicalize_label(text) in declared or f" {text} " in declaration
        else:
            is_valid = "," not in text or not all(map(is_number, text.split(",")))
        if not is_valid:
            raise ValueError(
                f"line {line_numbers[labels.index(label)]}: {brief(label)} is not one of the "
                f"classes of @classLabel, {brief(class_words)}; a file with no labels needs "
                "@classLabel false"
            )
    check_distinct_classes(distinct_labels, class_words)


def format_ts_lines(data: Dataset) -> Iterator[str]:
    labels = [] if data.y is None else format_labels(data.y)
    for label in labels:
        if match := re.search(r"[\s:]", label):
            raise ValueError(f".ts cannot hold the {match[0]!r} in label {label!r}; save as .arff")
    schema = data.schema
    has_gaps = any(np.isnan(values).any() for values in data.X)
    has_equal_lengths = schema.shortest == schema.longest
    yield f"@problemName {'_'.join(data.name.split())}"
    yield "@timeStamps false"
    yield f"@missing {str(has_gaps).lower()}"
    yield f"@univariate {str(schema.channels == 1).lower()}"
    if schema.channels > 1:
        yield f"@dimensions {schema.channels}"
    yield f"@equalLength {str(has_equal_lengths).lower()}"
    if has_equal_lengths:
        yield f"@seriesLength {schema.longest}"
    yield " ".join(["@classLabel", "true" if labels else "false", *dict.fromkeys(labels)])
    yield "@data"
    for index, values in enumerate(data.X):
        channels = [format_values(channel, ",", "?") for channel in np.atleast_2d(values)]
        yield ":".join(channels + labels[index : index + 1])
