"""What every format's reader returns, and how that becomes a `Dataset`."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any, Self

import numpy as np

from tsir_ref.collection import insisting
from tsir_ref.data.cutting import cut_recordings
from tsir_ref.data.dataset import Dataset, Schema
from tsir_ref.data.labels import MAX_LABEL, check_classes, list_label_warnings, parse_labels
from tsir_ref.data.options import ReadOptions
from tsir_ref.data.sample_rates import SampleRates, unify_sample_rates
from tsir_ref.data.series import remove_padding
from tsir_ref.data.tables.fields import is_missing, normalize_text, unescape_formula
from tsir_ref.messages import get_error_message, join_messages
from tsir_ref.types import Floats, Labels


class Layout(Enum):
    WIDE = "wide"
    """A row for each series."""
    LONG = "long"
    """A row for each time step."""


@dataclass(frozen=True)
class SampleTimes:
    """The time of each sample of each series, and the seconds in their unit if that is known."""

    values: list[Floats]
    seconds_per_unit: float | None


@dataclass
class RawDataset:
    """Series that may still be padded or at different rates, and labels that may still be text.

    Attributes:
        locate_series: Says where a series is, for a message: ``"line 12"``.
        times: For a directory's file that has a time column.
        layout: For a table.
        decisions: For a table, how its layout, header and roles were read.
        has_subject_groups: Whether the groups are there only because a column is named as the
            subject.
    """

    series: Any
    locate_series: Callable[[int], str] = "series {}".format
    labels: Any = None
    groups: Any = None
    ids: Sequence[str] | None = None
    channel_names: tuple[str, ...] | None = None
    rates: SampleRates | None = None
    times: SampleTimes | None = None
    layout: Layout | None = None
    decisions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    has_subject_groups: bool = False

    def unescape_formulas(self) -> Self:
        """Remove the apostrophes that keep a spreadsheet from running text."""

        def unescape_all(texts: Sequence[str] | None) -> list[str] | None:
            if texts is None:
                return None
            return [unescape_formula(text) if text[:1] == "'" else text for text in texts]

        return replace(
            self,
            labels=unescape_all(self.labels),
            groups=unescape_all(self.groups),
            ids=unescape_all(self.ids),
            channel_names=self.channel_names and tuple(map(unescape_formula, self.channel_names)),
        )

    def to_dataset(self, options: ReadOptions, like: Schema | None) -> Dataset:
        notes = list(self.notes)
        X = remove_padding(self.series, self.locate_series)
        y = self._parse_labels(options, like, notes)
        groups = self._parse_groups(None if like else y, notes)
        X, channel_names = self._match_channels(X, like, bool(options.channels))
        X, sample_rate, rate_notes = unify_sample_rates(X, self.rates, options, like)
        ids = [normalize_text(name)[:MAX_LABEL] for name in self.ids or ()]
        lacks_labels = self.decisions and self.labels is None
        dataset = Dataset(
            insisting(X),
            y,
            groups,
            ids=np.array(ids) if ids else None,
            notes=(*notes, *rate_notes),
            channel_names=channel_names,
            decision="; ".join([*self.decisions, "no labels"] if lacks_labels else self.decisions),
            sample_rate=sample_rate,
        )
        return cut_recordings(dataset, options) if options.cut else dataset

    def _match_channels(self, X: Any, like: Schema | None, are_chosen: bool) -> tuple[Any, Any]:
        """Take the training set's channels by name; or in order, if an option chose them."""
        names = self.channel_names
        if not (names and like and like.channel_names):
            return X, names
        order = like.channel_order(names, len(names), are_chosen)
        if order != list(range(len(names))):
            X = remove_padding([np.atleast_2d(series)[order] for series in X], self.locate_series)
        return X, like.channel_names

    def _parse_labels(
        self, options: ReadOptions, like: Schema | None, notes: list[str]
    ) -> Labels | None:
        labels = self.labels
        if labels is None or options.unlabelled:
            return None
        if not isinstance(labels, np.ndarray):
            classes = like.classes if like else None
            are_placeholders = (
                classes is not None
                and all(map(is_missing, set(labels)))
                and set(labels).isdisjoint(classes.tolist())
            )
            if are_placeholders or not any(map(str.strip, labels)):
                notes.append("Every label is blank, so the series were read as unlabelled.")
                return None
            try:
                labels = parse_labels(labels, self.locate_series, classes)
            except ValueError as error:
                advice = ["queries need no labels, so you may delete that column"] if like else []
                raise ValueError(join_messages("; ", [get_error_message(error), *advice])) from None
        if like is None:
            if options.label is None:
                check_classes(labels)
            notes += list_label_warnings(labels, self.layout is Layout.WIDE)
        parsed: Labels = labels
        return parsed

    def _parse_groups(self, training_labels: Labels | None, notes: list[str]) -> Labels | None:
        groups: Labels | None = self.groups
        if groups is not None and not isinstance(groups, np.ndarray):
            groups = parse_labels(groups, self.locate_series, what="group")
        if groups is not None and training_labels is not None and self.has_subject_groups:
            pairs = set(zip(training_labels, groups, strict=True))
            if min(Counter(label for label, _ in pairs).values()) < 2:
                notes.append("Some class has only one subject, so they are not held out.")
                return None
        return groups
