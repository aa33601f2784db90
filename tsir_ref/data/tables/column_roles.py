"""The role of each column of a table, and the roles that options and names give in any layout."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from reprlib import repr as brief
from typing import Any, Self

import numpy as np

from tsir_ref.data.ambiguity import AmbiguityError, Reading
from tsir_ref.data.dataset import Schema, match_channel_names
from tsir_ref.data.labels import canonicalize_label
from tsir_ref.data.options import ColumnName, ReadOptions, is_none
from tsir_ref.data.raw_dataset import Layout, RawDataset
from tsir_ref.data.tables import column_names as names
from tsir_ref.data.tables.fields import is_number, normalize_text
from tsir_ref.data.tables.table import Column, ColumnType, Table
from tsir_ref.messages import build_message, format_options
from tsir_ref.types import Ints


@dataclass(frozen=True)
class TableContext:
    """What is known of a table from outside it.

    Attributes:
        like: The training set's schema, if these are queries, which may lack what options name.
        is_archive_split: Whether the file is named ``*_TRAIN`` or ``*_TEST``.
        is_in_directory: Whether the file is one of a directory's, whose path may give its label.
    """

    options: ReadOptions
    like: Schema | None = None
    is_archive_split: bool = False
    is_in_directory: bool = False


@dataclass
class ColumnRoles:
    """The roles assigned so far.

    Attributes:
        remaining: The columns with no role yet.
        keys: The columns that identify a row or a recording.
        channels: A long table's measurements, once they are known.
    """

    table: Table
    context: TableContext
    remaining: list[Column]
    label: Column | None = None
    group: Column | None = None
    time: Column | None = None
    keys: list[Column] = field(default_factory=list)
    channels: list[Column] = field(default_factory=list)

    @property
    def options(self) -> ReadOptions:
        return self.context.options

    @property
    def like(self) -> Schema | None:
        return self.context.like

    @property
    def needs_label(self) -> bool:
        """Whether the label is still open: no column, option, label file or path gives it."""
        is_settled = self.options.unlabelled or self.options.label_file is not None
        return not (self.label or is_settled or self.context.is_in_directory)

    def find_named(self, *patterns: re.Pattern[str]) -> list[Column]:
        return [column for column in self.remaining if column.has_name(*patterns)]

    def claim(self, column: Column) -> Column:
        self.remaining.remove(column)
        return column

    def leave_out(self, columns: Sequence[Column]) -> None:
        for column in map(self.claim, list(columns)):
            if column.name or column.type is not ColumnType.EMPTY:
                self.table.notes.append(f"Left out {column}, which is not a measurement.")

    def compute_known_fraction(self, column: Column) -> float:
        """Return the fraction of a column's different values that are known classes."""
        if not self.like or self.like.classes is None or not column.distinct_values:
            return 0.0
        classes = set(map(canonicalize_label, self.like.classes))
        values = column.distinct_values
        return sum(canonicalize_label(value) in classes for value in values) / len(values)

    def claim_subject_as_group(self) -> None:
        """Series of one subject resemble each other, so they are held out together."""
        subjects = [column for column in self.find_named(names.SUBJECT) if all(column.runs.values)]
        if self.options.group is None and subjects:
            self.group = self.claim(subjects[0])

    def take_rows(self, rows: Ints) -> Self:
        """Return the same roles, in a table of these rows."""
        return self.with_table(self.table.take_rows(rows))

    def with_table(self, table: Table) -> Self:
        """Return the same roles, in a table whose columns have the same indices."""
        columns = table.columns
        return replace(
            self,
            table=table,
            remaining=[columns[column.index] for column in self.remaining],
            label=self.label and columns[self.label.index],
            group=self.group and columns[self.group.index],
            time=self.time and columns[self.time.index],
            keys=[columns[column.index] for column in self.keys],
            channels=[columns[column.index] for column in self.channels],
        )

    def build_dataset(
        self, series: Any, rows: Ints, layout: Layout, description: str
    ) -> RawDataset:
        """Each series takes its label, group and id from one of ``rows``."""
        table = self.table
        key = next(iter(self.keys), None)

        def get_values(column: Column | None) -> list[str] | None:
            return column.runs.get_values_at(rows).tolist() if column else None

        labels = get_values(self.label)
        if labels and table.decimal == ",":
            labels = [label.replace(",", ".") if is_number(label) else label for label in labels]
        columns = {"labels": self.label, "groups": self.group, "ids": key, "time": self.time}
        decisions = [description, table.header_description]
        decisions += [f"{role} in {column}" for role, column in columns.items() if column]
        prefix = "the recording from " if len(rows) < len(table) else ""
        locate_row = table.locate_row
        return RawDataset(
            series,
            locate_series=lambda index: prefix + locate_row(int(rows[index])),
            labels=labels,
            groups=get_values(self.group),
            ids=get_values(key),
            layout=layout,
            decisions=list(filter(None, decisions)),
            notes=table.notes,
            has_subject_groups=self.options.group is None and "group" not in table.names,
        )


def assign_named_roles(table: Table, context: TableContext) -> ColumnRoles:
    """Follow the options, and then take the column that is named as the label."""
    roles = ColumnRoles(table, context, remaining=list(table.columns))
    options = context.options
    for name in dict.fromkeys(_split_column_list(table, options.ignored)):
        _claim_option(roles, "ignore", name)
    roles.group = _claim_option(roles, "group", options.group)
    roles.time = _claim_option(roles, "time", options.time)
    if recording := _claim_option(roles, "recording", options.recording):
        roles.keys.append(recording)
    roles.label = _claim_option(roles, "label", options.label)
    _claim_saved_rate(roles)
    roles.channels = _claim_channels(roles)
    if table.has_only_channels:
        roles.channels = roles.channels or roles.remaining
        roles.remaining = []
    if not (roles.label or options.unlabelled or options.label_file is not None):
        roles.label = _claim_named_label(roles)
    return roles


def join_option_values(columns: Sequence[Column]) -> str | int:
    """Name several columns in one option."""
    if len(columns) == 1:
        return columns[0].option_value
    return ",".join(str(column.option_value) for column in columns)


def list_label_readings(candidates: Sequence[Column]) -> list[Reading]:
    """Return a reading for each candidate as the label, with the others ignored."""
    readings: list[Reading] = []
    for column in candidates:
        others = [other for other in candidates if other is not column]
        ignored = {"ignore": join_option_values(others)} if others else {}
        readings.append({"label": column.option_value, **ignored})
    return readings


def choose_label(roles: ColumnRoles, candidates: list[Column]) -> Column | None:
    """Claim the one candidate, or refuse several."""
    if len(candidates) > 1:
        examples = " and ".join(column.example for column in candidates[:3])
        reason = f"{examples} may each hold the classes"
        raise AmbiguityError(reason, *list_label_readings(candidates)[:4])
    return roles.claim(candidates[0]) if candidates else None


def _claim_named_label(roles: ColumnRoles) -> Column | None:
    candidates = roles.find_named(names.LABEL, names.LABEL_SYNONYM)
    if not candidates and not roles.context.is_in_directory:
        candidates = _find_lone_y(roles)
    if len(candidates) > 1:
        candidates = [c for c in candidates if c.type is not ColumnType.EMPTY] or candidates[:1]
    if len(candidates) == 2 and _are_code_and_name(*candidates):
        label = max(candidates, key=lambda c: (roles.compute_known_fraction(c), c.is_text))
        roles.leave_out([column for column in candidates if column is not label])
        return roles.claim(label)
    if len(candidates) == 1 and candidates[0].type is ColumnType.FLOAT:
        column = candidates[0]
        if not column.has_name(names.LABEL):
            raise AmbiguityError(
                f"{column.example} is named as the label, but has fractions as a measurement does",
                {"label": column.option_value},
                {"label": "none"},
            )
    return choose_label(roles, candidates)


def _find_lone_y(roles: ColumnRoles) -> list[Column]:
    """Return a discrete column ``y`` that is no axis, as in ``X, y``."""
    if "y" not in roles.table.names or {"x", "z"} & set(map(str.casefold, roles.table.names)):
        return []
    others = [column for column in roles.remaining if not column.has_role]
    return [c for c in others if c.name == "y" and c.is_discrete] if len(others) > 2 else []


def _are_code_and_name(first: Column, second: Column) -> bool:
    """Whether two columns are one label, as ``activity_id`` and ``activity`` are."""
    has_same_stem = names.remove_id_suffix(first.name) == names.remove_id_suffix(second.name)
    if not (has_same_stem and first.is_text != second.is_text):
        return False
    rows = np.union1d(first.runs.starts, second.runs.starts)
    pairs = set(zip(first.runs.get_values_at(rows), second.runs.get_values_at(rows), strict=True))
    # Columns that disagree are left to be refused.
    return len(pairs) == len(set(first.runs.values)) == len(set(second.runs.values))


def _claim_saved_rate(roles: ColumnRoles) -> None:
    """Take the table's sample rate from the column in which `save` writes it."""
    table = roles.table
    if names.SAVED_TIME_NAME not in table.names[1:]:
        return
    column = table.columns[table.names.index(names.SAVED_TIME_NAME, 1) - 1]
    if column.name == names.SAVED_RATE_NAME and column in roles.remaining:
        rates = roles.claim(column).get_numbers()
        if not 0 < rates.min() == rates.max() < 1e12:
            remedy = format_options(ignore=column.option_value)
            raise ValueError(
                build_message(t"{column} must hold one positive rate; correct it, or pass {remedy}")
            )
        table.sample_rate = float(rates[0])


def _claim_channels(roles: ColumnRoles) -> list[Column]:
    """Claim those that the option, the header that `save` writes, or the training set names."""
    if given := _split_column_list(roles.table, roles.options.channel_list):
        return list(filter(None, (_claim_option(roles, "channels", name) for name in given)))
    if roles.options.layout == "wide":
        return []
    remaining = list(roles.remaining)
    remaining_names = [column.name for column in remaining]
    if names.SAVED_TIME_NAME in remaining_names:
        return list(map(roles.claim, remaining[remaining_names.index(names.SAVED_TIME_NAME) + 1 :]))
    expected_names = (roles.like and roles.like.channel_names) or ()
    indices = match_channel_names(expected_names, remaining_names) if expected_names else []
    if None in indices:
        return []
    return [roles.claim(remaining[index]) for index in indices if index is not None]


def _split_column_list(table: Table, given: list[ColumnName]) -> list[str]:
    """Split each entry at its commas, unless it is a column's whole name."""
    column_names = {column.name for column in table.columns} if given else set()
    return [
        name
        for entry in map(str, given)
        for name in ([entry] if entry in column_names else entry.split(","))
    ]


def _claim_option(roles: ColumnRoles, option: str, given: ColumnName | None) -> Column | None:
    """Claim the column that an option names."""
    if given is None or is_none(given):
        return None
    table = roles.table
    matches = _find_columns(table, normalize_text(str(given)))
    if str(given).isdigit():
        matches = [column for column in matches if _is_present_in_queries(roles, option, column)]
    spelled = format_options(**{option: given})
    if len(matches) > 1:
        raise ValueError(build_message(t"{spelled}: several columns have that name; give a number"))
    if not matches and roles.like is None:
        header = f"named {brief(table.names)}" if table.names else "with no header"
        count = len(table.columns)
        raise ValueError(build_message(t"{spelled}: no such column among {count}, {header}"))
    if matches and matches[0] not in roles.remaining:
        name = format_options(**{option: ...})
        raise ValueError(build_message(t"{matches[0]} is given to {name} and to another option"))
    return roles.claim(matches[0]) if matches else None


def _find_columns(table: Table, text: str) -> list[Column]:
    """Match a name exactly, in any case, or without its unit; or else a number, or ``last``."""
    columns = table.columns
    folded = text.casefold()
    matches = (
        [column for column in columns if column.name == text]
        or [column for column in columns if column.name.casefold() == folded]
        or [column for column in columns if names.strip_unit(column.name).casefold() == folded]
        or [column for column in columns if str(column.index + 1) == text]
    )
    if not matches and folded == "last":
        return next(([c] for c in reversed(columns) if c.type is not ColumnType.EMPTY), [])
    return matches


def _is_present_in_queries(roles: ColumnRoles, option: str, column: Column) -> bool:
    """Whether queries have the column that an option numbers for the training set's sake."""
    like = roles.like
    columns = roles.table.columns
    if not like or (option == "label" and roles.options.query_label):
        return True
    if like.shortest == like.longest == len(columns) and not any(c.is_text for c in columns):
        return False
    is_present = option != "label" or column.is_text or roles.compute_known_fraction(column) > 0.5
    if not is_present and len(roles.remaining) < len(columns) and not roles.table.names:
        remedy = format_options(query_label=column.option_value)
        raise ValueError(
            build_message(
                t"{column.example} is no label, so later columns have other numbers than in the "
                t"training file; add a header, or pass {remedy}"
            )
        )
    return is_present
