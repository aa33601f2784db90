"""The options of `load`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, Self

from tsir_ref.messages import build_message, format_options
from tsir_ref.timing.clock import check_sample_rate
from tsir_ref.validation import check_choice, check_integer

type ColumnName = str | int
"""A column's name in any letter case; or else its number counting from 1, or ``"last"``."""

_DURATION = re.compile(r"(\d+\.?\d*|\.\d+) ?(ms|s|min|h)")
_SECONDS_PER_UNIT = frozendict(ms=1e-3, s=1.0, min=60.0, h=3600.0)


@dataclass(frozen=True)
class ReadOptions:
    """How to read a source. None leaves the decision to the rules in the docs on file formats."""

    label: ColumnName | None = None
    group: ColumnName | None = None
    ignore: ColumnName | Sequence[ColumnName] | None = None
    header: bool | None = None
    decimal: str | None = None
    encoding: str | None = None
    layout: str | None = None
    time: ColumnName | None = None
    recording: ColumnName | None = None
    channels: ColumnName | Sequence[ColumnName] | None = None
    cut: int | str | None = None
    query_label: ColumnName | None = None
    sample_rate: float | None = None
    label_file: str | PathLike[str] | None = None

    def __post_init__(self) -> None:
        check_choice(self.decimal, "decimal", (None, ".", ","))
        check_choice(self.layout, "layout", (None, "wide", "long"))
        check_choice(self.header, "header", (None, True, False))
        check_sample_rate(self.sample_rate)
        if isinstance(self.cut, str):
            parse_duration(self.cut)
        elif self.cut is not None:
            check_integer(self.cut, "cut", 1)
        if self.layout == "wide" and self.names_long_columns:
            wide = format_options(layout="wide")
            long = format_options(time=..., recording=..., channels=..., label_file=...)
            raise ValueError(build_message(t"{long} are for a long table, and not for {wide}"))
        if self.label_file is not None and not (self.label is None or is_none(self.label)):
            both = format_options(label=..., label_file=...)
            raise ValueError(build_message(t"{both} both give the labels; pass only one"))
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            option = format_options(encoding=self.encoding)
            raise ValueError(build_message(t"there is no {option}")) from None

    @property
    def names_long_columns(self) -> bool:
        """Whether an option is set that only a long table takes."""
        options = self.time, self.recording, self.channels, self.label_file
        return any(option is not None for option in options)

    @property
    def unlabelled(self) -> bool:
        return is_none(self.label)

    @property
    def ignored(self) -> list[ColumnName]:
        return _as_list(self.ignore)

    @property
    def channel_list(self) -> list[ColumnName]:
        return _as_list(self.channels)

    def merge(self, options: Mapping[str, Any]) -> Self:
        """Return a copy with more options set. Ignored columns add up."""
        merged = replace(self, **options)
        if "ignore" in options:
            return replace(merged, ignore=self.ignored + merged.ignored)
        return merged


def is_none(option: object) -> bool:
    """Whether an option is the text ``"none"``, which says that there is no such column."""
    return isinstance(option, str) and option.lower() == "none"


def parse_duration(text: str) -> float:
    """Return a duration in seconds.

    >>> parse_duration("2s"), parse_duration("250ms")
    (2.0, 0.25)
    """
    match = _DURATION.fullmatch(text)
    if not match or not float(match[1]):
        raise ValueError(
            "cut must be a whole number of samples, or a duration such as '2s' or '250ms', "
            f"not {text!r}"
        )
    return float(match[1]) * _SECONDS_PER_UNIT[match[2]]


def _as_list(columns: ColumnName | Sequence[ColumnName] | None) -> list[ColumnName]:
    if columns is None:
        return []
    return [columns] if isinstance(columns, str | int) else list(columns)
