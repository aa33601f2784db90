"""A table, whether from text, ARFF, WAV or a data frame, and the type of each column."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from itertools import chain
from reprlib import repr as brief
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tsir_ref.data.tables import column_names as names
from tsir_ref.data.tables.fields import (
    is_decorated_number,
    is_missing,
    is_number,
    normalize_text,
    parse_number,
    parse_number_or_nan,
)
from tsir_ref.messages import prefix_errors
from tsir_ref.types import Floats, Ints

SAMPLE_ROW_COUNT = 2000
"""The rows from which a text column's type is decided, and statistics are taken."""


class Runs(NamedTuple):
    """A run-length encoded column of text: the first row and the value of each run."""

    starts: Ints
    values: list[str]

    @classmethod
    def from_values(cls, values: NDArray[Any]) -> Self:
        starts = np.append(0, np.flatnonzero(values[1:] != values[:-1]) + 1)[: len(values)]
        return cls(starts, values[starts].tolist())

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Join runs whose starts already count from the same row."""
        starts = np.concatenate([part.starts for part in parts])
        return cls(starts, list(chain.from_iterable(part.values for part in parts)))

    def map_values(self, function: Callable[[Any], str]) -> Self:
        """Apply a function to each value. Adjacent runs that become equal are merged."""
        results = {value: function(value) for value in set(self.values)}
        merged = self.from_values(np.array(list(map(results.get, self.values)), object))
        return type(self)(self.starts[merged.starts], merged.values)

    def get_values_at(self, rows: Ints) -> NDArray[np.object_]:
        run_indices = self.starts.searchsorted(rows, "right") - 1
        values: NDArray[np.object_] = np.array(self.values, object)[run_indices]
        return values

    def get_lengths(self, row_count: int) -> Ints:
        return np.diff(self.starts, append=row_count)


class ColumnType(Enum):
    EMPTY = auto()
    TEXT = auto()
    INTEGER = auto()
    """Every number is whole, however it is spelled."""
    FLOAT = auto()
    TIMESTAMP = auto()


@dataclass
class Table:
    """Each column is either one of ``texts``, or the next column of ``numbers``.

    Attributes:
        names: Empty if there is no header.
        numbers: NaN is a missing value, and timestamps are seconds.
        locate_row: Says where a row is, for a message: ``"line 12"``.
        units: The row of units below the header, if there is one.
        is_log: Whether the format itself says that time runs down the rows.
        has_preamble: Whether lines were skipped above data that has no header.
        has_only_channels: Whether the format itself says that every column is a channel.
        sample_rate: In Hz, if the format itself gives it.
        block_starts: The rows that follow a blank line or a repeat of the header.
        column_titles: What messages call the columns that come from another file, by index.
    """

    names: list[str]
    numbers: Floats
    texts: dict[int, Runs]
    locate_row: Callable[[int], str]
    timestamp_columns: Sequence[int] = ()
    units: Sequence[str] = ()
    delimiter: str | None = None
    decimal: str = "."
    is_log: bool = False
    has_preamble: bool = False
    has_only_channels: bool = False
    sample_rate: float | None = None
    header_description: str = ""
    first_short_row: int | None = None
    block_starts: Sequence[int] = ()
    column_titles: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.numbers)

    @cached_property
    def columns(self) -> list[Column]:
        columns = []
        positions = iter(range(self.numbers.shape[1]))
        for index in range(self.numbers.shape[1] + len(self.texts)):
            name = normalize_text(self.names[index]) if index < len(self.names) else ""
            position = None if index in self.texts else next(positions)
            columns.append(Column(self, index, name, position))
        return columns

    def take_rows(self, rows: Ints) -> Self:
        return replace(
            self,
            numbers=self.numbers[rows],
            texts={i: Runs.from_values(runs.get_values_at(rows)) for i, runs in self.texts.items()},
            locate_row=lambda row: self.locate_row(int(rows[row])),
            first_short_row=None,
            block_starts=(),
        )

    def get_values(self, columns: Sequence[Column]) -> Floats:
        """Return these columns as (rows, columns) numbers, without a copy if they are adjacent."""
        positions = [column.position for column in columns if column.position is not None]
        if len(positions) < len(columns):
            return np.array([column.get_numbers() for column in columns]).T
        if positions == list(range(positions[0], positions[-1] + 1)):
            return self.numbers[:, positions[0] : positions[-1] + 1]
        return self.numbers[:, positions]


@dataclass(eq=False, repr=False)
class Column:
    table: Table
    index: int
    name: str
    position: int | None
    """Its column in the table's numbers, or None if it is stored as text."""

    def __str__(self) -> str:
        if self.index in self.table.column_titles:
            return self.table.column_titles[self.index]
        return f"column {self.index + 1}" + (f" ({brief(self.name)})" if self.name else "")

    @property
    def option_value(self) -> str | int:
        """How an option names this column: by its name if that is unique and plain."""
        all_names = [column.name for column in self.table.columns]
        if all_names.count(self.name) == 1 and re.fullmatch(r"[^,'\"\\]+", self.name):
            return self.name
        return self.index + 1

    @property
    def example(self) -> str:
        return f"{self} with {brief(self.runs.values[0])} on {self.table.locate_row(0)}"

    @cached_property
    def runs(self) -> Runs:
        if self.position is None:
            return self.table.texts[self.index]
        return Runs.from_values(self.get_numbers()).map_values(_format_number)

    def get_numbers(self) -> Floats:
        if self.position is not None:
            return self.table.numbers[:, self.position]
        numbers = {}
        for value in dict.fromkeys(self.runs.values):
            try:
                numbers[value] = parse_number(value, self.table.decimal)
            except ValueError:
                row = self.runs.starts[self.runs.values.index(value)]
                with prefix_errors(f"{self.table.locate_row(row)}, {self}"):
                    raise
        run_numbers = [numbers[value] for value in self.runs.values]
        return np.repeat(run_numbers, self.runs.get_lengths(len(self.table)))

    @cached_property
    def head(self) -> Floats:
        """The first rows as numbers, with NaN for words."""
        if self.position is not None:
            return self.get_numbers()[:SAMPLE_ROW_COUNT]
        rows = np.arange(min(len(self.table), SAMPLE_ROW_COUNT))
        run_indices = self.runs.starts.searchsorted(rows, "right") - 1
        values = self.runs.values[: run_indices[-1] + 1]
        numbers = {value: parse_number_or_nan(value) for value in set(values)}
        return np.array([numbers[value] for value in values])[run_indices]

    @cached_property
    def distinct_values(self) -> list[str]:
        """A sample of its different values, as text and without blanks."""
        if self.position is None:
            return [value for value in dict.fromkeys(self.runs.values[:SAMPLE_ROW_COUNT]) if value]
        numbers = self.get_numbers()[:: len(self.table) // SAMPLE_ROW_COUNT + 1]
        return list(map(_format_number, np.unique(numbers[~np.isnan(numbers)]).tolist()))

    @cached_property
    def type(self) -> ColumnType:
        """One number makes a column numeric, so that its words are faults and not skipped."""
        if self.index in self.table.timestamp_columns:
            return ColumnType.TIMESTAMP
        if self.position is not None:
            for numbers in self.head, self.get_numbers():
                if (np.floor(numbers) < numbers).any():
                    return ColumnType.FLOAT
            return ColumnType.EMPTY if np.isnan(numbers).all() else ColumnType.INTEGER
        values = [value for value in self.distinct_values if not is_missing(value)]
        if not values:
            return ColumnType.EMPTY
        if not (numbers_as_text := list(filter(is_number, values))):
            return ColumnType.TEXT
        has_fractions = any(parse_number_or_nan(value) % 1 > 0 for value in numbers_as_text)
        return ColumnType.FLOAT if has_fractions else ColumnType.INTEGER

    @property
    def is_text(self) -> bool:
        return self.position is None and self.type is ColumnType.TEXT

    @property
    def is_discrete(self) -> bool:
        return self.type in (ColumnType.TEXT, ColumnType.INTEGER)

    @property
    def has_decorated_numbers(self) -> bool:
        """Whether its text is numbers such as ``(1.5)`` or ``5 kg``, which must not be skipped."""
        values = [value for value in self.distinct_values[:100] if not is_missing(value)]
        return self.is_text and all(map(is_decorated_number, values))

    def has_name(self, *patterns: re.Pattern[str]) -> bool:
        return self.has_role and names.matches_name(self.name, *patterns)

    @cached_property
    def has_role(self) -> bool:
        """Whether its name gives it a role. Ids and counters must also be text or integers."""
        if not names.is_role_name(self.name):
            return False
        return self.type is not ColumnType.FLOAT or names.matches_name(
            self.name, names.LABEL_SYNONYM, names.LABEL, names.TIME, names.METADATA
        )

    @property
    def time_unit(self) -> float | None:
        """The seconds in one unit of this column as a time, if its type or its name gives that."""
        if self.index in self.table.timestamp_columns:
            return 1.0
        unit = self.table.units[self.index] if self.index < len(self.table.units) else ""
        return names.parse_time_unit(self.name) or names.parse_time_unit(unit)


def _format_number(number: float) -> str:
    return "" if number != number else str(number).removesuffix(".0")
