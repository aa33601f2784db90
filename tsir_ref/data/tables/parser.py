"""Parse lines into arrays, by ``numpy.loadtxt`` or, for large logs, by pandas."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from io import BytesIO
from itertools import pairwise
from reprlib import repr as brief
from typing import Any

import numpy as np
lazy import pandas as pd

from tsir_ref.data.series import check_padding
from tsir_ref.data.tables import column_names as names
from tsir_ref.data.tables.dialect import Dialect
from tsir_ref.data.tables.fields import is_missing, parse_number
from tsir_ref.data.tables.rows import (
    Row,
    describe_skipped_line,
    get_filled_width,
    is_blank,
    split_rows,
)
from tsir_ref.data.tables.table import Runs
from tsir_ref.messages import build_message, get_error_message
from tsir_ref.types import Floats

type FaultHandler = Callable[[int, str], None]
"""Takes a line number and a message. If it returns, the field is read as missing."""

_SWAPPED_MARKS = str.maketrans(".,", ",.")
_PLAIN_NUMBER = r" *+(?:-?\d++(?:\.\d*+)?(?:[eE][+-]?\d++)?|nan) *+"
_PLAIN_ROW = re.compile(rf"{_PLAIN_NUMBER}(?:\|{_PLAIN_NUMBER})*+", re.ASCII)


@dataclass
class Block:
    """Parsed rows.

    Attributes:
        numbers: The columns that are not text, with timestamps as seconds.
        texts: The text columns and the timestamps as they were written, by column index.
        line_numbers: The line on which each row starts.
        short_rows: The indices of the rows that lack fields.
    """

    numbers: Floats
    texts: dict[int, Runs]
    line_numbers: Sequence[int]
    short_rows: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def raise_fault(_line_number: int, message: str) -> None:
    raise ValueError(message)


def parse_lines(
    lines: list[str], first_line: int, dialect: Dialect, on_fault: FaultHandler = raise_fault
) -> Block:
    """Parse lines that `LineFormat` has rewritten. Blank lines and comments give no rows."""
    with suppress(ValueError):
        return _load_plain(lines, range(first_line, first_line + len(lines)), dialect)
    notes = []
    lines = list(lines)
    for index, line in enumerate(lines):
        if dialect.header_line and line == dialect.header_line:
            notes.append("Skipped the lines that repeat the header.")
            lines[index] = ""
        elif line[:2] in ("# ", "% ") and not re.search(r'[\t;,|"]', line):
            notes.append(describe_skipped_line(first_line + index, line))
            lines[index] = ""
    line_numbers = [number for number, line in enumerate(lines, first_line) if not is_blank(line)]
    block = None
    if len(line_numbers) < len(lines):
        with suppress(ValueError):
            filled_lines = [lines[number - first_line] for number in line_numbers]
            block = _load_plain(filled_lines, line_numbers, dialect)
    if block is None:
        block = parse_rows(
            list(split_rows(lines, dialect.delimiter, first_line)), dialect, on_fault
        )
    block.notes = notes
    return block


def parse_rows(rows: list[Row], dialect: Dialect, on_fault: FaultHandler = raise_fault) -> Block:
    """Parse rows that are ragged or quoted, or spell numbers in other ways, and name any fault."""
    other_columns = _get_other_columns(dialect)
    width = dialect.width
    # Rows may differ in length, unless a header or a column after the series fixes the width.
    if not dialect.names and not (width > 1 and width - 1 in other_columns):
        width = max([width, *(len(row.fields) for row in rows)])
    check_padding(sum(len(row.fields) for row in rows), len(rows) * width)
    padding = ["" if index in other_columns else "nan" for index in range(width)]
    for row in rows:
        if extra := [field for field in row.fields[width:] if not is_missing(field)]:
            message = f"line {row.line_number}: {brief(extra[0])} lies beyond the {width} columns"
            on_fault(row.line_number, message)
    numeric_columns = [index for index in range(width) if index not in other_columns]
    numeric_rows = []
    text_columns = {index: np.empty(len(rows), object) for index in other_columns}
    for row_index, row in enumerate(rows):
        fields = row.fields[:width] + padding[len(row.fields) :]
        for index in reversed(other_columns):
            text_columns[index][row_index] = fields.pop(index)
        numeric_rows.append(Row(row.line_number, fields))
    numbers = _load_respelled(numeric_rows, numeric_columns, dialect, on_fault)
    texts = {index: Runs.from_values(values) for index, values in text_columns.items()}
    line_numbers = [row.line_number for row in rows]
    block = _build_block(numbers, texts, line_numbers, dialect)
    min_width = get_min_width(dialect)
    block.short_rows = [index for index, row in enumerate(rows) if len(row.fields) < min_width]
    return block


def get_min_width(dialect: Dialect) -> int:
    """Return how many fields a row needs. A logger may leave off a last label or comment."""
    width = get_filled_width(dialect.names)
    if width and names.matches_name(dialect.names[width - 1], names.LABEL_SYNONYM, names.METADATA):
        return width - 1
    return width or dialect.width


def parse_with_pandas(text: str, dialect: Dialect) -> Block | None:
    """Parse a plain rectangle without holding the GIL, or return None. Lines count from 0."""
    encoded = text.encode()
    characters = np.frombuffer(encoded, np.uint8)
    row_count = np.count_nonzero(characters[:-1] == ord("\n")) + 1
    # pandas pads a short row in silence, so the delimiters are counted.
    delimiter_count = np.count_nonzero(characters == ord(str(dialect.delimiter)))
    if delimiter_count != row_count * (dialect.width - 1):
        return None
    if dialect.header_line and dialect.header_line in text:
        return None
    other_columns = _get_other_columns(dialect)
    numeric_columns = [index for index in range(dialect.width) if index not in other_columns]
    with suppress(ValueError):
        frame = pd.read_csv(
            BytesIO(encoded),
            sep=dialect.delimiter,
            header=None,
            decimal=dialect.decimal,
            dtype=dict.fromkeys(numeric_columns, float) | dict.fromkeys(other_columns, object),
            low_memory=False,
            keep_default_na=False,
            na_values={index: ["", "NaN", "nan"] for index in numeric_columns},
        )
        if frame.shape == (row_count, dialect.width):
            texts = {index: Runs.from_values(frame[index].to_numpy()) for index in other_columns}
            _check_no_quotes(texts)
            return _build_block(frame[numeric_columns].to_numpy(), texts, range(row_count), dialect)
    return None


def _get_other_columns(dialect: Dialect) -> list[int]:
    """Return the columns that are not parsed as numbers."""
    return sorted({*dialect.text_columns, *dialect.timestamp_parsers})


def _load_plain(lines: list[str], line_numbers: Sequence[int], dialect: Dialect) -> Block:
    """Parse a rectangle with a row on each line and plain numbers, or raise ValueError."""
    if not lines or is_blank(lines[0]) or (dialect.header_line and dialect.header_line in lines):
        raise ValueError("not every line is a row")
    has_decimal_commas = dialect.decimal == ","
    if has_decimal_commas:  # swap the marks, here and back in the text columns
        if dialect.delimiter == ",":
            raise ValueError("the decimal commas are inside quotes")
        lines = _swap_marks("\n".join(lines)).split("\n")
    other_columns = _get_other_columns(dialect)
    run_widths = [end - start - 1 for start, end in pairwise([-1, *other_columns, dialect.width])]
    dtype: list[Any] = [("numbers 0", float, (run_widths[0],))]
    for run, index in enumerate(other_columns, 1):
        dtype += [(f"text {index}", object), (f"numbers {run}", float, (run_widths[run],))]
    records = np.loadtxt(lines, dtype, None, dialect.delimiter, ndmin=1, quotechar='"')
    if len(records) != len(lines):
        raise ValueError("not every line is a row")
    numbers = np.hstack([records[f"numbers {run}"] for run in range(len(run_widths))])
    texts = {index: Runs.from_values(records[f"text {index}"]) for index in other_columns}
    _check_no_quotes(texts)
    if has_decimal_commas:
        texts = {index: runs.map_values(_swap_marks) for index, runs in texts.items()}
    return _build_block(numbers, texts, line_numbers, dialect)


def _swap_marks(text: str) -> str:
    return text.translate(_SWAPPED_MARKS)


def _check_no_quotes(texts: dict[int, Runs]) -> None:
    """Both parsers keep a quote that follows a space, which `split_rows` removes."""
    if any('"' in "".join(runs.values) for runs in texts.values()):
        raise ValueError("a text field holds a quote")


def _load_respelled(
    rows: list[Row], columns: list[int], dialect: Dialect, on_fault: FaultHandler
) -> Floats:
    """Parse the fields of the numeric ``columns``, once other spellings have been made plain."""
    if not rows or not columns:
        return np.empty((len(rows), len(columns)))

    def respell_field(line_number: int, index: int, text: str) -> str:
        try:
            return repr(parse_number(text, dialect.decimal))
        except ValueError as error:
            where = f"line {line_number}, column {index + 1}"
            if index < len(dialect.names):
                where += f" ({brief(dialect.names[index].strip())})"
            on_fault(line_number, build_message(t"{where}: {get_error_message(error)}"))
            return "nan"

    lines = ["|".join([field or "nan" for field in row.fields]) for row in rows]
    with suppress(ValueError):
        plain_lines = lines if dialect.decimal == "." else list(map(_swap_marks, lines))
        return np.loadtxt(plain_lines, float, None, "|").reshape(len(rows), len(columns))
    for index, row in enumerate(rows):
        is_plain = _PLAIN_ROW.fullmatch(lines[index]) and lines[index].count("|") < len(columns)
        if dialect.decimal != "." or not is_plain:
            fields = zip(columns, row.fields, strict=True)
            lines[index] = "|".join(respell_field(row.line_number, *field) for field in fields)
    return np.loadtxt(lines, float, None, "|").reshape(len(rows), len(columns))


def _build_block(
    numbers: Floats, texts: dict[int, Runs], line_numbers: Sequence[int], dialect: Dialect
) -> Block:
    """Add the timestamps to the numbers, as seconds."""
    for index, parse in sorted(dialect.timestamp_parsers.items()) if len(numbers) else ():
        runs = texts[index]
        seconds = parse(runs.values).repeat(runs.get_lengths(len(numbers)))
        position = index - sum(other < index for other in dialect.text_columns)
        numbers = np.insert(numbers, position, seconds, axis=1)
    return Block(numbers, texts, line_numbers)
