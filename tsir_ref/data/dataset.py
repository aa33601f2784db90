"""A set of series with all that is known of it, and the schema that its queries must match."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from reprlib import repr as brief
from typing import Any, Self

import numpy as np

from tsir_ref.collection import Collection, insisting
from tsir_ref.data.channel_statistics import ChannelStatistics
from tsir_ref.messages import build_message, format_options
from tsir_ref.text import counted, printable
from tsir_ref.timing.clock import check_sample_rate, is_same_rate
from tsir_ref.types import Floats, Ints, Labels
from tsir_ref.validation import as_collection, check_memory, is_series_list
lazy from tsir_ref.timing.resampling import check_ratio, resample

type Series = Floats | list[Floats]
"""An ``(n, length)`` or ``(n, channels, length)`` array, or a list if the lengths differ."""

FAR = 3
"""A query this many times longer or shorter than any training series is not one like them."""


@dataclass(frozen=True, eq=False)
class Schema:
    """What queries need to know of a training set."""

    classes: Any
    """The labels, sorted; or None."""
    channels: int
    shortest: int
    longest: int
    channel_names: tuple[str, ...] | None = None
    sample_rate: float | None = None
    """In Hz."""
    statistics: ChannelStatistics | None = field(default=None, repr=False)

    def channel_title(self, k: int) -> str:
        return printable(self.channel_names[k], 20) if self.channel_names else f"channel {k}"

    @property
    def channel_titles(self) -> str:
        return ", ".join(self.channel_names or [counted(self.channels, "channel")])

    def channel_order(
        self, names: Sequence[str] | None, count: int, chosen: bool = False
    ) -> list[int]:
        """Where these channels are among others: by name if both have names, or else in order.

        Those that a user has ``chosen`` under other names stand for these in order too.
        """
        expected_names = self.channel_names or ()
        indices = match_channel_names(expected_names, names or ())
        is_renamed = chosen and None in indices
        if not (expected_names and names) or is_renamed:
            if count != self.channels:
                raise ValueError(f"it has {counted(count, 'channel')}, and not {self.channels}")
            return list(range(count))
        if None in indices:
            missing_name = expected_names[indices.index(None)]
            remedy = format_options(channels=",".join(names[: self.channels]))
            raise ValueError(
                build_message(
                    t"it has no channel named {missing_name!r}; rename its own, or if they stand "
                    t"for a model's {brief(expected_names)} in that order, pass {remedy}"
                )
            )
        return [index for index in indices if index is not None]

    @property
    def query_lengths(self) -> tuple[int, int]:
        """The least and the most. The more the training lengths differ, the less the least."""
        return -(-(self.shortest**2) // (FAR * self.longest)), FAR * self.longest

    def check_lengths(self, X: Collection, advice: str, ids: Labels | None = None) -> None:
        """Refuse the first query whose length is outside ``query_lengths``."""
        min_length, max_length = self.query_lengths
        if min_length <= X.shortest and X.longest <= max_length:
            return
        index = int(np.argmax((X.lengths < min_length) | (X.lengths > max_length)))
        name = f"query {index}" if ids is None else f"query {index} ({brief(str(ids[index]))})"
        training_lengths = " to ".join(map(str, sorted({self.shortest, self.longest})))
        raise ValueError(
            build_message(
                t"{name} has {counted(int(X.lengths[index]), 'point')}, expected {min_length} to "
                t"{max_length}, since the training series have {training_lengths}; {advice}"
            )
        )


def match_channel_names(expected: Sequence[str], available: Sequence[str]) -> list[int | None]:
    """Return the index of each expected name among the available ones, or None.

    A repeated name is matched by its occurrence. Case counts only where it tells names apart.

    >>> match_channel_names(["V", "v", "x", "x", "ay"], ["x", "v", "AY", "V", "x"])
    [3, 1, 0, 4, 2]
    """
    spellings = Counter(name.casefold() for name in set(expected))
    matches: list[int | None] = [None] * len(expected)
    unused = list(range(len(available)))
    for spell in str, str.casefold:
        indices = defaultdict[str, deque[int]](deque)
        for index in unused:
            indices[spell(available[index])].append(index)
        for position, name in enumerate(expected):
            may_match = matches[position] is None and (spell is str or spellings[spell(name)] == 1)
            if may_match and indices[spell(name)]:
                matches[position] = indices[spell(name)].popleft()
        unused = sorted(set(unused) - set(matches))
    return matches


@dataclass(frozen=True, eq=False)
class Dataset:
    """Series, with whatever is known about each. Every ``fit`` and ``score`` takes one whole.

    >>> Dataset([[0, 1, 0], [1, 0, 1]], ["up", "down"], sample_rate=50).sample_rate
    50.0
    """

    X: Any
    y: Labels | None = None
    groups: Labels | None = None
    ids: Labels | None = None
    """The name of each row, as text, if the file has an index or id column."""
    path: Path | None = None
    """The file that was read, or ``None`` for a built-in set."""
    notes: tuple[str, ...] = ()
    """Short sentences on what was decided, such as a column left out."""
    channel_names: tuple[str, ...] | None = None
    name: str = "X"
    """What the user called it, for messages."""
    decision: str = ""
    """For a table, its layout, header and roles in one line."""
    has_local_groups: bool = False
    """Whether ``groups`` only numbers this file's recordings, so another file's are unrelated."""
    sample_rate: float | None = None
    """In Hz, if it is known."""
    statistics: ChannelStatistics | None = field(default=None, repr=False)
    """For a reduced set, those of the set that it was reduced from."""

    def __post_init__(self) -> None:
        check_sample_rate(self.sample_rate)
        if self.sample_rate is not None:
            object.__setattr__(self, "sample_rate", float(self.sample_rate))
        object.__setattr__(self, "y", _convert_to_array(self.y))
        object.__setattr__(self, "groups", _convert_to_array(self.groups))

    @cached_property
    def series(self) -> Collection:
        """X as the algorithms take it, which is without gaps."""
        return as_collection(insisting(self.X), self.name)

    @property
    def labels(self) -> Labels:
        """y, where there must be one."""
        if self.y is None:
            option = format_options(label=...)
            raise ValueError(
                build_message(t"{self.name} has no labels; name their column with {option}")
            )
        return self.y

    @cached_property
    def schema(self) -> Schema:
        X = self.X
        statistics = self.statistics
        if isinstance(X, Collection):
            statistics = statistics or ChannelStatistics.measure(X)
            channels = X.channels
            lengths = [X.shortest, X.longest]
        else:
            channels = len(np.atleast_2d(X[0]))
            lengths = [np.shape(series)[-1] for series in (X if is_series_list(X) else X[:1])]
        return Schema(
            classes=None if self.y is None else np.unique(self.y),
            channels=channels,
            shortest=min(lengths),
            longest=max(lengths),
            channel_names=self.channel_names,
            sample_rate=self.sample_rate,
            statistics=statistics,
        )

    def take(self, rows: Ints) -> Self:
        y, groups, ids = (None if c is None else c[rows] for c in (self.y, self.groups, self.ids))
        statistics = self.schema.statistics  # the whole set's, which spares measuring each fold
        X = self.series.take(rows)
        return replace(self, X=X, y=y, groups=groups, ids=ids, statistics=statistics)

    def needs_resampling(self, sample_rate: float | None) -> bool:
        """Whether both this rate and ``sample_rate`` are known, and they differ."""
        if self.sample_rate is None or sample_rate is None:
            return False
        return not is_same_rate(self.sample_rate, sample_rate)

    def resample_to(self, sample_rate: float | None) -> Self:
        """Return the series at ``sample_rate``, with a note; or self, unless `needs_resampling`."""
        if not (self.sample_rate and sample_rate and self.needs_resampling(sample_rate)):
            return self
        ratio = round(sample_rate / self.sample_rate, 9) or sample_rate / self.sample_rate
        check_ratio(ratio)
        series = self.series
        check_memory(int(8 * ratio * series.channels * series.lengths.sum()), "resampling")
        # One at a time, so that a series' rounding does not depend on the rest of the batch.
        X = Collection.from_series(resample(values, ratio) for values in series)
        note = describe_resampling(self.sample_rate, sample_rate)
        return replace(self, X=X, sample_rate=sample_rate).noting(note)

    @property
    def named_notes(self) -> list[str]:
        return [
            build_message(t"{self.name}: {note}") for note in (self.decision, *self.notes) if note
        ]

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=self.notes + notes)


def describe_resampling(source_rate: float, target_rate: float) -> str:
    return f"resampled from {source_rate:g} Hz to the training set's {target_rate:g} Hz"


def _convert_to_array(entries: Any) -> Labels | None:
    """Numbers or missing entries among text stay objects, so that validation can find them."""
    if entries is None or isinstance(entries, np.ndarray):
        return entries
    array = np.asarray(entries)
    if array.dtype.kind == "U":
        objects = np.asarray(entries, dtype=object)
        if not all(isinstance(entry, str) for entry in objects.flat):
            return objects
    return array


class Loaded(tuple[Any, Any]):
    """``(X, y)``, which also has the rest of a `Dataset` as attributes, such as ``groups``."""

    dataset: Dataset

    @classmethod
    def from_dataset(cls, dataset: Dataset) -> Self:
        loaded = cls((dataset.X, dataset.y))
        loaded.dataset = dataset
        return loaded

    def __getattr__(self, name: str) -> Any:
        if name not in Dataset.__dataclass_fields__:
            raise AttributeError(f"what load returned has no {name!r}")
        return getattr(self.dataset, name)


def as_dataset(X: Any) -> Dataset | None:
    """X, if it is all that `load` or `read` returned."""
    return X.dataset if type(X) is Loaded else X if type(X) is Dataset else None
