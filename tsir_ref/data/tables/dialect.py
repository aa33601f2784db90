"""Work out from the start of a text how its rows are parsed: delimiter, header and column types."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from tsir_ref.data.ambiguity import AmbiguityError
from tsir_ref.data.options import ReadOptions
from tsir_ref.data.tables import column_names as names
from tsir_ref.data.tables.fields import detect_decimal_mark, is_missing, is_number, is_word
from tsir_ref.data.tables.header import Sample, find_header
from tsir_ref.data.tables.line_formats import LineFormat, detect_line_format
from tsir_ref.data.tables.rows import (
    DELIMITERS,
    MAX_INSPECTED_FIELDS,
    Row,
    describe_skipped_line,
    get_edge_indices,
    get_filled_width,
    is_blank,
    may_be_footer,
    split_rows,
)
from tsir_ref.data.tables.timestamps import TimestampParser, is_timestamp, make_timestamp_parser
from tsir_ref.messages import build_message, format_options

SAMPLE_ROW_COUNT = 120
"""The most rows from which the dialect is decided."""

MAX_PREAMBLE_LINES = 10_000


@dataclass(frozen=True)
class Dialect:
    """How to parse the rows of a table.

    Attributes:
        names: The column names. Empty if there are none.
        text_columns: Those that are stored as text. Labels and ids are, since a float would lose
            ``007``. This is only storage: it does not give a column its type or its role.
        header_line: The header as it stands in the text, so that repeats of it can be skipped.
        first_data_line: Counted from 1.
        notes: On the lines above the data.
    """

    names: list[str]
    delimiter: str | None
    decimal: str
    width: int
    text_columns: list[int]
    timestamp_parsers: dict[int, TimestampParser]
    line_format: LineFormat = field(default_factory=LineFormat)
    units: Sequence[str] = ()
    header_line: str = ""
    header_description: str = ""
    first_data_line: int = 1
    notes: Sequence[str] = ()


def sniff_dialect(lines: list[str], options: ReadOptions) -> Dialect:
    """Decide the dialect from the first lines of a text."""
    declaration = re.fullmatch(r'(?i)"?sep=(.)"?[\t;,]*', lines[0])
    first_index = 1 if declaration else _skip_long_preamble(lines)
    filled_lines = (line for line in islice(lines, first_index, None) if not is_blank(line))
    if not (head := list(islice(filled_lines, SAMPLE_ROW_COUNT))):
        raise ValueError("no series found")
    line_format, payloads = detect_line_format(head)
    delimiter = declaration[1] if declaration else _detect_delimiter(payloads, options.decimal)

    def get_line(line_number: int) -> str:
        return line_format.rewrite(lines[line_number - 1], delimiter)

    # Long rows are slow to inspect, and a few of them show as much as many short ones.
    row_count = 16 + 50_000 // len(head[-1]) + sum(len(line) < 200 for line in head)
    plain_lines = map(get_line, range(first_index + 1, len(lines) + 1))
    all_rows = split_rows(plain_lines, delimiter, first_index + 1)
    rows = list(islice(all_rows, min(SAMPLE_ROW_COUNT, row_count)))
    is_comment = [lines[row.line_number - 1].startswith(("# ", "% ", "#\t")) for row in rows]
    header_options = replace(options, header=False) if line_format.names else options
    position = find_header(Sample(rows, is_comment), delimiter is None, header_options)
    if position.first_data == len(rows):
        raise ValueError("no series found below the header")

    notes = [
        describe_skipped_line(row.line_number, lines[row.line_number - 1])
        for index, row in enumerate(rows[: position.first_data])
        if index != position.header
    ]
    if first_index and not declaration:
        notes.insert(0, f"Skipped lines 1 to {first_index}, which hold no rows of numbers.")
    header = None if position.header is None else rows[position.header]
    data_rows = rows[position.first_data :]
    data_rows = [
        row
        for row in data_rows
        if not (header and row.fields == header.fields) and not may_be_footer(row.fields)
    ] or data_rows
    if (
        header
        and options.header is None
        and any(map(is_number, header.fields[:MAX_INSPECTED_FIELDS]))
    ):
        option = format_options(header=False)
        notes.append(
            build_message(
                t"Read line {header.line_number} as a header; if it is data, pass {option}"
            )
        )
    column_names = _get_column_names(header, data_rows, line_format)
    if delimiter == "," and options.decimal is None:
        is_adjacent = header and header.line_number + 1 == data_rows[0].line_number
        _check_decimal_commas(column_names if is_adjacent or line_format.names else [], data_rows)
    description = "names in each row" if line_format.names else "no header"
    return replace(
        infer_column_types(column_names, data_rows, delimiter, options),
        line_format=line_format,
        units=() if position.units is None else rows[position.units].fields,
        header_line=get_line(header.line_number) if header else "",
        header_description=f"header on line {header.line_number}" if header else description,
        first_data_line=rows[position.first_data].line_number,
        notes=notes,
    )


def has_numbers(line: str) -> bool:
    """Whether at least a third of a line's tokens are numbers, whatever its delimiter."""
    tokens = re.findall(r'[^\s,;|"()\[\]:=]+', line[:1000])
    return 3 * sum(map(is_number, tokens)) >= len(tokens) > 0


def _skip_long_preamble(lines: list[str]) -> int:
    """Return the index at which to start sampling, so that the sample is mostly data."""
    indices = range(min(len(lines), MAX_PREAMBLE_LINES))
    first = next((i for i in indices if all(map(has_numbers, lines[i : i + 3]))), 0)
    if first <= SAMPLE_ROW_COUNT // 2:
        return 0
    # Lines with as many delimiters as the data are rows, however much text they hold.
    delimiter = max(DELIMITERS, key=lines[first].count)
    delimiter_count = lines[first].count(delimiter)
    row_count = sum(line.count(delimiter) >= delimiter_count > 0 for line in lines[: first - 10])
    return 0 if 4 * row_count > first else first - 10


def _get_column_names(header: Row | None, rows: list[Row], line_format: LineFormat) -> list[str]:
    column_names = list(header.fields if header else line_format.names)
    if not column_names:
        return []
    if line_format.has_arrival_times:
        return ["arrival time", *(column_names[1:] if header else column_names)]
    column_names[0] = column_names[0].removeprefix("# ")  # numpy.savetxt comments its header out.
    width = len(column_names) + 1
    has_extra_column = all(len(row.fields) == get_filled_width(row.fields) == width for row in rows)
    # R gives its row names no heading. If they repeat, the header is too short and is refused.
    has_row_names = has_extra_column and len({row.fields[0] for row in rows}) == len(rows)
    if has_row_names and not is_number(column_names[0]):
        return ["", *column_names]
    return column_names


def _check_decimal_commas(column_names: list[str], rows: list[Row]) -> None:
    """Refuse lines such as ``0,137``, which are one number or two, unless two names stand above."""
    has_names = len(column_names) == 2 and not names.is_unit(column_names[1])
    if has_names or len(rows) < 3:  # so few rows are no recording
        return
    lines = [",".join(row.fields) for row in rows]
    if all(re.fullmatch(r"-?\d+(,\d+)?", line) for line in lines) and "," in "".join(lines):
        raise AmbiguityError(
            f"line {rows[0].line_number}: {lines[0]!r} may be one number with a decimal comma, "
            "or two columns",
            {"decimal": ","},
            {"decimal": "."},
        )


def infer_column_types(
    column_names: list[str], rows: list[Row], delimiter: str | None, options: ReadOptions
) -> Dialect:
    """Decide from sampled rows which columns are parsed as text, timestamps or numbers."""
    sample = [row.fields for row in rows[:: len(rows) // 16 + 1]]
    width = len(column_names) or max(len(row.fields) for row in rows)
    if all(len(fields) == width + 1 and not fields[-1].strip() for fields in sample):
        width += 1  # a delimiter ends each line
    last_filled = max(map(get_filled_width, sample)) - 1
    has_equal_rows = all(len(fields) == width for fields in sample)
    ignored = {
        name.casefold() for item in options.ignored for name in (str(item), *str(item).split(","))
    }
    named_indices = (index for index, name in enumerate(column_names) if not name[-1:].isdigit())
    text_columns = []
    timestamp_parsers = {}
    for index in sorted({*get_edge_indices(width), *named_indices}):
        name = column_names[index].strip() if index < len(column_names) else ""
        fields = [row[index].strip() for row in sample if index < len(row)]
        fields = [field for field in fields if not is_missing(field)]
        key = name or str(index + 1)
        is_end_column = index == 0 or (index == last_filled and not name)
        if (
            names.matches_name(name, names.LABEL_SYNONYM)
            or str(options.label) == key
            or key.casefold() in ignored
        ):
            text_columns.append(index)
        elif fields and all(map(is_timestamp, fields)):
            timestamp_parsers[index] = make_timestamp_parser(fields)
        elif (
            any(map(is_word, fields))
            or (index > last_filled and not name and has_equal_rows)
            or _may_hold_codes(name, is_end_column, fields, len(sample))
        ):
            text_columns.append(index)

    decimal = options.decimal or "."
    numeric_columns = set(get_edge_indices(width)) - {*text_columns, *timestamp_parsers}
    if not options.decimal and not _has_only_decimal_points(rows, delimiter):
        columns = [
            [(row.line_number, row.fields[index]) for row in rows if index < len(row.fields)]
            for index in sorted(numeric_columns)
        ]
        decimal = detect_decimal_mark(columns, delimiter)
    return Dialect(column_names, delimiter, decimal, width, text_columns, timestamp_parsers)


def _has_only_decimal_points(rows: list[Row], delimiter: str | None) -> bool:
    """A quick test for the usual case: no comma, and a point that cannot group thousands."""
    text = " ".join(" ".join(row.fields[:MAX_INSPECTED_FIELDS]) for row in rows)
    if "," in text or delimiter == ";":
        return False
    return delimiter == "," or "." not in text or bool(re.search(r"\b0\.|\.(?!\d{3}\b)", text))


def _may_hold_codes(name: str, is_end_column: bool, fields: list[str], row_count: int) -> bool:
    """Whether a column of numbers may be labels or ids, whose spelling must be kept."""
    if names.matches_name(name, names.TIME, names.CHANNEL):
        return False
    if not (is_end_column or names.is_role_name(name)):
        return False
    if any(re.fullmatch(r"0\d+|\d{16,}", field) for field in fields):
        return True
    # Text is stored as runs, so it is cheap only where values repeat.
    return 2 * len(set(fields)) <= row_count and not any("," in field for field in fields)


def _detect_delimiter(lines: list[str], decimal: str | None) -> str | None:
    """Return the one that uncovers the most numbers, since counting fails on decimal commas."""
    prefixes = [line[:200].strip() for line in lines[:: len(lines) // 12 + 1] + lines[-1:]]
    has_quotes = any('"' in prefix for prefix in prefixes[len(prefixes) // 2 :])
    marks = DELIMITERS.replace(",", "") if decimal == "," and not has_quotes else DELIMITERS
    # A quoted field is one number or one word, whatever marks it holds.
    prefixes = [
        re.sub(r'(?<!\w)"([^"]*)"', lambda match: "0" if is_number(match[1]) else "x", prefix)
        for prefix in prefixes
    ]
    candidates: dict[str | None, list[str]] = {
        mark: [prefix for prefix in prefixes if mark in prefix] for mark in marks
    }
    candidates[None] = [prefix for prefix in prefixes if set(prefix).isdisjoint(marks)]

    def count_numbers(mark: str | None) -> tuple[int, int]:
        fields = (field for prefix in candidates[mark] for field in prefix.split(mark))
        return sum(map(is_number, fields)), len(candidates[mark])

    return max(candidates, key=count_numbers)
