"""From a command's arguments to the library's readers, and from what they read to text."""

from argparse import Namespace
from dataclasses import fields
from reprlib import repr as brief
from typing import Any

import numpy as np

from tsir_ref.data import Dataset, ReadOptions, has_test_split
from tsir_ref.groups import find_chains, find_single_recording_classes, first_copies
from tsir_ref.messages import prefix_errors
from tsir_ref.models.model import Model
from tsir_ref.models.queries import read_test_set
from tsir_ref.models.units import check_units
from tsir_ref.text import counted, printable


def read_options(arguments: Namespace) -> ReadOptions:
    return ReadOptions(**{f.name: getattr(arguments, f.name) for f in fields(ReadOptions)})


def given_settings(arguments: Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in ("window", "metric", "normalize")}


def test_set(arguments: Namespace, train: Dataset) -> Dataset | None:
    """The series of ``--test``, or else the test split that a set's name brings along."""
    source = arguments.test or (train.name if has_test_split(train.name) else None)
    return None if source is None else read_test_set(source, read_options(arguments), train)


def check_query_units(arguments: Namespace, model: Model, queries: Dataset | None) -> None:
    """Refuse a query or test file in other units, unless ``--no-check-units`` is given."""
    if queries and arguments.check_units:
        with prefix_errors(queries.name):
            check_units(model, queries.series)


def summary(data: Dataset) -> str:
    schema = data.schema
    text = f"{data.name}: {len(data.series):,} series of length {schema.shortest}"
    if schema.shortest < schema.longest:
        text += f" to {schema.longest}"
    if schema.sample_rate:
        text += f" at {schema.sample_rate:g} Hz"
    if schema.channels > 1:
        text += f" with {schema.channels} channels"
    if schema.channel_names:
        text += f" ({printable(', '.join(schema.channel_names), 60)})"
    if schema.classes is not None:
        text += f" in {counted(len(schema.classes), 'class', 'classes')}"
    return text


def describe_model(path: str, model: Model) -> str:
    rate = f", at {model.sample_rate:g} Hz" if model.sample_rate else ""
    return f"{path}: {model}{rate}"


def query_notes(model: Model, queries: Dataset) -> list[str]:
    """How they were read, and how the model prepares them."""
    return queries.named_notes + [f"{queries.name}: {note}" for note in model.notes_on(queries)]


def count_copies(train: Dataset) -> tuple[int, list[str]]:
    """How many series repeat an earlier one, and the notes on what is held out together."""
    first = first_copies(train.series)
    copy_count = len(first) - len(np.unique(first))
    notes = []
    if copy_count:
        copies = counted(copy_count, "series is an exact copy", "series are exact copies")
        notes.append(f"{copies}; copies are held out together")
    y = np.unique(train.labels, return_inverse=True)[1]
    if (is_single := find_single_recording_classes(y, train.groups)).any():
        labels = brief(np.unique(train.labels[is_single]).tolist())
        notes.append(
            f"each class in {labels} is one recording, so its error on new recordings cannot be "
            "estimated; add a second recording, or give --test"
        )
    if (chains := find_chains(train.series)) is not None:
        recordings = counted(len(np.unique(chains.ids[chains.is_window])), "recording")
        notes.append(
            f"{chains.is_window.sum():,} series are overlapping windows of {recordings}; "
            "none is tested against a window that overlaps it"
        )
        if chains.has_class_drift(train.series, y):
            notes.append(
                "classes are single recordings whose level drifts, so no held-out error holds for "
                "new recordings; add recordings of each class, or give --test"
            )
    return copy_count, [f"{train.name}: {note}" for note in notes]
