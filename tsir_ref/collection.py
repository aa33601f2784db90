"""One container for series of any lengths, in the layout that the C core reads."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from tsir_ref.types import Floats, Ints

ENTRIES_AT_ONCE = 2**20

MAX_MAGNITUDE = 1e100
"""Below this no sum of squares can overflow."""


@dataclass(frozen=True, eq=False)
class Collection:
    """Series laid end to end. ``X[i]`` is series i, with shape (channels, length).

    Each method that brings in new values checks them, so that none reaches C unchecked.
    """

    values: Floats
    starts: Ints
    lengths: Ints
    channels: int

    @classmethod
    def from_array(cls, array: Floats, name: str = "X") -> Self:
        """View an (n, channels, length) array as a collection."""
        n, channels, length = array.shape
        starts = np.arange(0, array.size, channels * length)
        values = array.ravel().astype(np.float64, copy=False)
        return cls(values, starts, np.array([length]).repeat(n), channels)._checked(name)

    @classmethod
    def from_series(cls, series: Iterable[Floats], name: str = "X") -> Self:
        """Copy (channels, length) arrays into a collection."""
        series = list(series)
        for i, s in enumerate(series):
            if s.ndim != 2 or s.size == 0 or len(s) != len(series[0]):
                raise ValueError(
                    f"series {i} of {name} has shape {s.shape} and series 0 has {series[0].shape}; "
                    "each must be (channels, length), with the same channels"
                )
        channels, lengths = len(series[0]), np.array([s.shape[1] for s in series])
        values = np.concatenate(series, axis=None).astype(np.float64, copy=False)
        starts = (np.cumsum(lengths) - lengths) * channels
        return cls(values, starts, lengths, channels)._checked(name)

    def _checked(self, name: str) -> Self:
        if not in_range(self.values):
            i = next(i for i, series in enumerate(self) if not in_range(series))
            raise range_error(self[i], f"series {i} of {name}")
        return self

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, i: int) -> Floats:
        start = self.starts[i]
        return self.values[start : start + self.channels * self.lengths[i]].reshape(
            self.channels, -1
        )

    def __iter__(self) -> Iterator[Floats]:
        return (self[i] for i in range(len(self)))

    @property
    def longest(self) -> int:
        return int(self.lengths.item(self.lengths.argmax()))

    @property
    def shortest(self) -> int:
        return int(self.lengths.item(self.lengths.argmin()))

    @property
    def mean_length(self) -> int:
        """Where series must have one length, this one keeps the set's size."""
        return round(int(self.lengths.sum()) / len(self))

    def take(self, indices: Ints | slice) -> Self:
        """Select series without copying their values."""
        starts, lengths = self.starts[indices], self.lengths[indices]
        # The C core cannot follow the stride of a slice with a step.
        return type(self)(self.values, starts.ravel(), lengths.ravel(), self.channels)

    def holding(self, values: Floats) -> Self:
        """Series of the same shapes, with other values. Learning may overshoot the range."""
        values = np.asarray(values, np.float64)
        if values.shape != self.values.shape or not in_range(values, 1e20 * MAX_MAGNITUDE):
            raise ValueError(f"expected {len(self.values):,} finite values in one dimension")
        return type(self)(values, self.starts, self.lengths, self.channels)

    def to_array(self) -> Floats:
        """Copy series of one length into an (n, channels, length) array."""
        size = self.channels * self.longest
        # This is sliding_window_view, whose checks take longer than a short query does.
        shape = len(self.values) - size + 1, size
        windows: Floats = np.ndarray(shape, np.float64, self.values, strides=(8, 8))
        return windows[self.starts].reshape(len(self), self.channels, -1)

    def arrays(self) -> list[Floats]:
        """The series in order, in as few (n, channels, length) arrays as is simple."""
        return [self.to_array()] if self.shortest == self.longest else [s[np.newaxis] for s in self]

    def as_loaded(self) -> Any:
        """A copy in the form that ``load`` gives: an array unless lengths differ."""
        series = [s[0] if self.channels == 1 else s for s in self]
        return insisting(
            np.array(series) if self.shortest == self.longest else [s.copy() for s in series]
        )

    def map(self, function: Callable[[Floats], Floats]) -> Self:
        """Apply a function that works along the last axis. The result shares no memory."""
        if self.shortest == self.longest:
            return self.from_array(function(self.to_array()))
        order = self.lengths.argsort(kind="stable")
        alike = np.split(order, np.flatnonzero(np.diff(self.lengths[order])) + 1)
        mapped = [series for rows in alike for series in function(self.take(rows).to_array())]
        return self.from_series(mapped[place] for place in order.argsort())

    def copy(self) -> Self:
        """A collection that holds these series' values and no others."""
        sizes = self.lengths * self.channels
        equal = self.shortest == self.longest
        values = self.to_array().ravel() if equal else self.values[spans(self.starts, sizes)]
        return type(self)(values, np.cumsum(sizes) - sizes, self.lengths.copy(), self.channels)


class ChannelsFirst(np.ndarray):
    """An array whose axes are known not to be swapped. Its rows and copies are too."""


def channels_first(X: Any) -> Any:
    """Insist that series are (channels, length), though they have more channels than points.

    Otherwise such series are refused, since Keras and tslearn put time first. `load` does this
    for what it reads.

    Args:
        X: An array, or a list of series.

    >>> from tsir_ref import dtw_matrix
    >>> dtw_matrix(channels_first(np.zeros((2, 963, 144)))).shape
    (2, 2)
    """
    if isinstance(X, list | tuple):
        return list(map(channels_first, X))
    return np.asarray(X).view(ChannelsFirst)


def insisting(X: Any) -> Any:
    """`channels_first`, where it is needed."""
    swapped = not isinstance(X, Collection) and np.ndim(X[0]) == 2 and seem_swapped(*np.shape(X[0]))
    return channels_first(X) if swapped else X


def seem_swapped(channels: int, length: int) -> bool:
    return channels > max(length, 4) or channels > 1 == length


def unpadded_length(series: Floats) -> int:
    """The number of points up to the last at which any channel has a value."""
    missing: Any = np.isnan(series) if series.ndim == 1 else np.isnan(series).all(axis=0)
    return len(missing) - int(missing[::-1].argmin())


def in_range(values: Floats, limit: float = MAX_MAGNITUDE) -> bool:
    # argmin and argmax stop at a NaN, and are far cheaper to call than min and max.
    least: float = values.item(values.argmin())
    most: float = values.item(values.argmax())
    return least >= -limit and most <= limit


def range_error(series: Floats, name: str) -> ValueError:
    channel, t = np.argwhere(~(np.abs(series) <= MAX_MAGNITUDE))[0]
    where = f"at point {t}" + (f" of channel {channel}" if len(series) > 1 else "")
    if np.isnan(series[channel, t]):
        return ValueError(f"{name} has a gap (NaN) {where}; fill it or drop the series")
    return ValueError(
        f"{name} has the value {series[channel, t]:g} {where}; "
        f"values must be finite and at most {MAX_MAGNITUDE:g} in size"
    )


def spans(firsts: Ints, sizes: Ints) -> Ints:
    """Several ranges, end to end.

    >>> spans(np.array([10, 20]), np.array([2, 3]))
    array([10, 11, 20, 21, 22])
    """
    ranges: Ints = np.repeat(firsts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
    return ranges


def row_blocks(rows: int, columns: int) -> list[slice]:
    """Cut a matrix's rows into blocks that are small enough to hold one at a time."""
    step = max(1, ENTRIES_AT_ONCE // columns)
    return [slice(first, first + step) for first in range(0, rows, step)]
