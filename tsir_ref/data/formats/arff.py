"""Weka's ARFF: an attribute for each column, or one relational attribute with a row per channel."""

from collections.abc import Iterator
from dataclasses import replace
from reprlib import repr as brief
from typing import TextIO

import numpy as np

from tsir_ref.data.ambiguity import AmbiguityError
from tsir_ref.data.dataset import Dataset
from tsir_ref.data.formats.arff_syntax import (
    NOMINAL,
    RELATIONAL,
    Attribute,
    detect_delimiter,
    is_plain,
    quote_text,
    read_attributes,
    split_fields,
)
from tsir_ref.data.labels import (
    canonicalize_label,
    check_distinct_classes,
    format_labels,
    regression_error,
)
from tsir_ref.data.options import ReadOptions
from tsir_ref.data.raw_dataset import Layout, RawDataset
from tsir_ref.data.series import format_values, pad_series, parse_channels
from tsir_ref.data.tables import column_names as names
from tsir_ref.data.tables.column_roles import (
    ColumnRoles,
    TableContext,
    assign_named_roles,
    choose_label,
    join_option_values,
)
from tsir_ref.data.tables.dialect import Dialect, infer_column_types
from tsir_ref.data.tables.layout import read_in_layout
from tsir_ref.data.tables.parser import parse_lines, parse_rows
from tsir_ref.data.tables.rows import Row
from tsir_ref.data.tables.table import Column, ColumnType, Table
from tsir_ref.data.tables.text_reader import TableBuilder
from tsir_ref.data.tables.wide import DESCRIPTION
from tsir_ref.messages import build_message, format_options

SAMPLE_ROW_COUNT = 16
"""The rows that show which numeric attributes hold timestamps or ids."""


def read_arff(stream: TextIO, context: TableContext) -> RawDataset:
    options = context.options
    numbered_lines = enumerate((line.strip() for line in stream), 1)
    lines = ((number, line) for number, line in numbered_lines if line and line[0] != "%")
    attributes = read_attributes(lines)
    table, rows = _parse_data(dict(lines), attributes, options)
    roles = assign_named_roles(table, context)
    if not (roles.label or options.unlabelled or options.label_file is not None):
        roles.label = _claim_nominal_label(roles, attributes)
    _check_declarations(roles, attributes)
    relational = [c for c in roles.remaining if attributes[c.index].type == RELATIONAL]
    return _read_relational(roles, relational, rows) if relational else read_in_layout(roles)


def _parse_data(
    lines: dict[int, str], attributes: list[Attribute], options: ReadOptions
) -> tuple[Table, list[Row]]:
    """Return the table, and the fields of its rows unless they are plain delimited text."""
    if not lines:
        raise ValueError("no series found")
    width = len(attributes)
    line_numbers = list(lines)
    first_line = line_numbers[0]
    delimiter = detect_delimiter(lines[first_line])

    def split_lines(numbers: list[int]) -> list[Row]:
        return [Row(number, split_fields(number, lines[number], width)) for number in numbers]

    are_all_plain = all(attribute.type != RELATIONAL for attribute in attributes) and all(
        is_plain(line) and line.count(delimiter) == width - 1 for line in lines.values()
    )
    rows = [] if are_all_plain else split_lines(line_numbers)
    sample = rows[:SAMPLE_ROW_COUNT] or split_lines(line_numbers[:SAMPLE_ROW_COUNT])
    dialect = _build_dialect(attributes, sample, delimiter, options)
    builder = TableBuilder(dialect, len(lines))
    if are_all_plain:
        all_lines = [lines.get(number, "") for number in range(first_line, line_numbers[-1] + 1)]
        builder.add_block(parse_lines(all_lines, first_line, dialect))
    else:
        builder.add_block(parse_rows(rows, dialect))
    return replace(builder.build_table(), block_starts=()), rows


def _build_dialect(
    attributes: list[Attribute], sample: list[Row], delimiter: str, options: ReadOptions
) -> Dialect:
    column_names = [attribute.name for attribute in attributes]
    dialect = infer_column_types(column_names, sample, delimiter, replace(options, decimal="."))
    text_columns = {
        index
        for index, attribute in enumerate(attributes)
        if attribute.type in (NOMINAL, RELATIONAL, "string")
    }
    parsers = dialect.timestamp_parsers
    return replace(
        dialect,
        text_columns=sorted(text_columns.union(dialect.text_columns)),
        timestamp_parsers={index: parsers[index] for index in parsers if index not in text_columns},
    )


def _claim_nominal_label(roles: ColumnRoles, attributes: list[Attribute]) -> Column | None:
    """Claim the last attribute if it is nominal, as Weka does, or else the only nominal one."""
    last = roles.table.columns[-1]
    nominal = [c for c in roles.remaining if attributes[c.index].type == NOMINAL and not c.has_role]
    if last in nominal:
        return roles.claim(last)
    if any(attribute.type == RELATIONAL for attribute in attributes):
        candidates = nominal
    elif roles.like or not roles.needs_label:
        return None
    else:
        candidates = [
            column
            for column in nominal
            if (column.is_text or not names.is_numbered(column.name))
            and not names.matches_name(column.name, names.CHANNEL_KEY)
        ]
    is_measurement = names.is_numbered(last.name) or names.is_channel_name(last.name)
    may_be_class = last.type is ColumnType.INTEGER and not (is_measurement or last.has_role)
    if candidates and may_be_class and last in roles.remaining:
        raise AmbiguityError(
            f"{candidates[0].example} is nominal, but Weka's class is the last attribute, {last}",
            *({"label": column.option_value} for column in [*candidates, last]),
        )
    return choose_label(roles, candidates)


def _check_declarations(roles: ColumnRoles, attributes: list[Attribute]) -> None:
    """Refuse values that contradict the type of an attribute that is not ignored."""
    label = roles.label
    used = {label, roles.group, *roles.keys, *roles.channels, *roles.remaining}
    for column, attribute in zip(roles.table.columns, attributes, strict=True):
        if attribute.type != NOMINAL or column not in used:
            continue
        declared = set(map(canonicalize_label, attribute.values))
        for value in dict.fromkeys(column.runs.values):
            if value and canonicalize_label(value) not in declared:
                row = int(column.runs.starts[column.runs.values.index(value)])
                raise ValueError(
                    f"{roles.table.locate_row(row)}, {column}: {brief(value)} is not one of the "
                    f"declared values, {brief(attribute.values)}"
                )
        if column in (label, roles.group):
            check_distinct_classes(column.runs.values, attribute.values)
    if label and attributes[label.index].type != NOMINAL and (label.head % 1 > 0).any():
        raise regression_error(f"its target is {label.example}")


def _read_relational(roles: ColumnRoles, columns: list[Column], rows: list[Row]) -> RawDataset:
    if roles.options.label_file is not None:
        option = format_options(label_file=...)
        raise ValueError(build_message(t"{option} is for a log, and this is a set of series"))
    if len(columns) > 1:
        raise AmbiguityError(
            f"it has {len(columns)} relational attributes, expected one",
            *(
                {"ignore": join_option_values([other for other in columns if other is not column])}
                for column in columns[:4]
            ),
        )
    index = columns[0].index
    roles.keys += map(roles.claim, roles.find_named(names.RECORDING, names.COUNTER))
    roles.leave_out([column for column in roles.remaining if column.index != index])
    series = parse_channels({row.line_number: row.fields[index].split("\n") for row in rows})
    return roles.build_dataset(series, np.arange(len(rows)), Layout.WIDE, DESCRIPTION)


def format_arff_lines(data: Dataset) -> Iterator[str]:
    is_relational = data.schema.channels > 1
    # aeon needs ' around a relational value. SciPy takes one quote for a file, and " by default.
    quote = "'" if is_relational else '"'
    labels = [] if data.y is None else [quote_text(text, quote) for text in format_labels(data.y)]
    yield "@relation " + quote_text(data.name, '"')
    if is_relational:
        yield "@attribute series relational"
    for step in range(1, data.schema.longest + 1):
        yield f"@attribute t{step} numeric"
    if is_relational:
        yield "@end series"
    if labels:
        yield "@attribute class {" + ",".join(dict.fromkeys(labels)) + "}"
    yield "@data"
    for index, values in enumerate(pad_series(data.X)):
        text = "\\n".join(format_values(channel, ",", "?") for channel in np.atleast_2d(values))
        yield ",".join([f"'{text}'" if is_relational else text, *labels[index : index + 1]])
