"""Read and parse a stream's lines as they arrive. A bad line is reported, and never raises."""

import codecs
import sys
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from io import IncrementalNewlineDecoder
from itertools import islice, zip_longest
from pathlib import Path
from reprlib import repr as brief
from statistics import mode

from tsir_ref.data.files import get_codec
from tsir_ref.data.options import ReadOptions
from tsir_ref.data.tables.dialect import (
    MAX_PREAMBLE_LINES,
    SAMPLE_ROW_COUNT,
    Dialect,
    has_numbers,
    sniff_dialect,
)
from tsir_ref.data.tables.fields import is_missing, is_number
from tsir_ref.data.tables.parser import Block, get_min_width, parse_lines
from tsir_ref.data.tables.rows import get_filled_width, is_blank, split_rows
from tsir_ref.data.tables.timestamps import is_timestamp
from tsir_ref.messages import build_message, format_options

MIN_HEAD_ROW_COUNT = 30
"""The rows of numbers that must arrive before the dialect and the roles are decided."""

READ_SIZE = 2**17
"""The most bytes that are read at once, and the most characters that are kept of a line."""


@dataclass
class ParsedLines:
    """A block of rows, with what was found among its lines.

    Attributes:
        lines: As they were parsed.
        faults: A message for each line number that has one.
        damaged_lines: The numbers of the lines whose rows were replaced with missing values.
        separator_lines: The numbers of the blank lines and the repeats of the header.
    """

    block: Block
    lines: list[str]
    faults: dict[int, str]
    damaged_lines: list[int]
    separator_lines: list[int]


def read_line_blocks(source: str, encoding: str | None) -> Iterator[list[str]]:
    """Yield whole lines as soon as they have arrived. ``-`` is standard input."""
    byte_decoder = codecs.getincrementaldecoder(get_codec(encoding))("replace")
    decoder = IncrementalNewlineDecoder(byte_decoder, translate=True)
    rest = ""
    with nullcontext(sys.stdin.buffer) if source == "-" else Path(source).open("rb") as file:
        while data := file.read1(READ_SIZE):  # type: ignore[union-attr]
            *lines, rest = (rest[:READ_SIZE] + decoder.decode(data)).split("\n")
            yield lines
    if rest := rest + decoder.decode(b"", final=True):
        yield rest.removesuffix("\n").split("\n")


def read_head(blocks: Iterator[list[str]]) -> list[str]:
    """Return the lines that have arrived once there are enough rows, or the stream has ended."""
    lines: list[str] = []
    row_count = 0
    for block in blocks:
        lines += block
        row_count += len(list(islice(filter(has_numbers, block), MIN_HEAD_ROW_COUNT)))
        if row_count >= MIN_HEAD_ROW_COUNT or len(lines) > MAX_PREAMBLE_LINES + SAMPLE_ROW_COUNT:
            break
    if not row_count:
        option = format_options(encoding=...)
        raise ValueError(
            build_message(t"it has no rows of numbers; if it is not UTF-8 text, pass {option}")
        )
    return lines


def sniff_stream_dialect(lines: list[str], options: ReadOptions) -> Dialect:
    """Apply `sniff_dialect`, leaving out the rows that differ from most in width or in types."""
    lines = ["" if line.count('"') % 2 else line for line in lines]
    dialect = sniff_dialect(lines, options)
    rows = {}
    for index in range(dialect.first_data_line - 1, len(lines)):
        line = dialect.line_format.rewrite(lines[index], dialect.delimiter)
        if not is_blank(line):
            rows[index] = split_line(line, dialect)
        if len(rows) == 2 * SAMPLE_ROW_COUNT:
            break
    outliers = _find_outlier_rows(rows)
    if not outliers or len(outliers) == len(rows):
        return dialect
    lines = ["" if index in outliers else line for index, line in enumerate(lines)]
    refined = sniff_dialect(lines, options)
    return replace(refined, first_data_line=dialect.first_data_line, notes=dialect.notes)


def _find_outlier_rows(rows: dict[int, list[str]]) -> set[int]:
    """Return the rows of an unusual width, or with a word where most have a number or a time."""
    width = mode(map(len, rows.values()))
    outliers = {index for index, fields in rows.items() if len(fields) != width}
    for column in islice(zip_longest(*rows.values(), fillvalue=""), width):
        words = {
            index
            for index, field in zip(rows, column, strict=True)
            if not (is_number(field) or is_missing(field) or is_timestamp(field))
        }
        if 2 * len(words) < sum(not is_missing(field) for field in column):
            outliers |= words
    return outliers


def split_line(line: str, dialect: Dialect) -> list[str]:
    """Return a line's fields. A quoted field may not span lines, so an open quote is plain text."""
    with suppress(ValueError):
        return next((row.fields for row in split_rows([line], dialect.delimiter)), [])
    return line.replace('"', "'").split(dialect.delimiter)


def parse_stream_lines(
    lines: list[str], first_line: int, dialect: Dialect, keeps_damaged_rows: bool = True
) -> ParsedLines:
    """Parse a table's lines. A damaged row is a missing sample, and other text is skipped."""
    delimiter = dialect.delimiter
    lines = dialect.line_format.rewrite("\n".join(lines), delimiter).split("\n")
    faults = {}
    damaged_lines = []
    separator_lines = []
    for index, line in enumerate(lines):
        line_number = first_line + index
        if line == dialect.header_line or is_blank(line):
            separator_lines.append(line_number)
            lines[index] = ""
        elif _has_table_width(line, dialect):
            continue
        elif _is_damaged_row(line, dialect):
            faults[line_number] = f"{brief(line)} is damaged, and was taken as missing"
            damaged_lines.append(line_number)
            missing_row = (delimiter or " ").join(["nan"] * dialect.width)
            lines[index] = missing_row if keeps_damaged_rows else ""
        else:
            faults[line_number] = f"{brief(line)} is not a row, and was skipped"
            lines[index] = ""
    faults = {number: f"line {number}: {message}" for number, message in faults.items()}

    def record_fault(line_number: int, message: str) -> None:
        faults.setdefault(line_number, build_message(t"{message}, and was taken as missing"))

    block = parse_lines(lines, first_line, dialect, record_fault)
    return ParsedLines(block, lines, faults, damaged_lines, separator_lines)


def _has_table_width(line: str, dialect: Dialect) -> bool:
    if '"' not in line:
        fields = line.split(dialect.delimiter)
    else:
        try:
            fields = next(split_rows([line], dialect.delimiter)).fields
        except ValueError:
            return False
    if len(fields) == dialect.width:
        return True
    return len(fields) >= get_min_width(dialect) and get_filled_width(fields) <= dialect.width


def _is_damaged_row(line: str, dialect: Dialect) -> bool:
    """Whether a line that is not a row was meant as one, and so stands for a time step."""
    if dialect.line_format.substitutions and not dialect.line_format.has_arrival_times:
        return has_numbers(line)
    return any(map(is_number, split_line(line, dialect)))
