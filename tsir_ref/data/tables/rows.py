"""Split lines into fields, and tell the rows of a table from the remarks below it."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from reprlib import repr as brief
from typing import NamedTuple

from tsir_ref.data.tables.fields import is_number

DELIMITERS = "\t;,|"
"""In the order that settles a tie. A delimiter of None stands for runs of spaces."""

BLANK_CHARACTERS = DELIMITERS + ' "\n\N{NBSP}'

TOTALS_TITLE = re.compile(r"(?i)\s*((grand )?totals?|sum|mean|average|avg):?\s*")

MAX_INSPECTED_FIELDS = 40
"""How many fields, at either end of a row, a decision looks at."""

MAX_FOOTER_LINES = 20


class Row(NamedTuple):
    line_number: int
    fields: list[str]


def is_blank(line: str) -> bool:
    return not line.strip(BLANK_CHARACTERS)


def split_rows(lines: Iterable[str], delimiter: str | None, first_line: int = 1) -> Iterator[Row]:
    """Yield the rows that are not blank. A quoted field may span lines."""
    numbered_lines = enumerate(lines if delimiter else map(str.strip, lines), first_line)
    for line_number, line in numbered_lines:
        if is_blank(line):
            continue
        if '"' not in line:
            yield Row(line_number, line.split(delimiter))
            continue
        # The reader takes further lines only while a quote is open.
        rest = chain([line + "\n"], (text + "\n" for _, text in numbered_lines))
        reader = csv.reader(rest, delimiter=delimiter or " ", skipinitialspace=True, strict=True)
        try:
            yield Row(line_number, next(reader))
        except csv.Error as error:
            raise ValueError(f"line {line_number}: bad quotes in {brief(line)}: {error}") from None


def get_filled_width(fields: list[str]) -> int:
    """Return the number of fields up to the last that is not empty."""
    width = len(fields)
    while width and not fields[width - 1].strip():
        width -= 1
    return width


def get_edge_indices(width: int) -> list[int]:
    """Return the indices of the fields that a decision looks at."""
    head_count = min(width, MAX_INSPECTED_FIELDS)
    return [*range(head_count), *range(max(head_count, width - MAX_INSPECTED_FIELDS), width)]


def is_value(field: str) -> bool:
    """Whether a field is a number, or is NaN or an infinity in place of one."""
    return is_number(field) or field.strip().lower() in ("nan", "na", "inf", "-inf")


def is_remark(fields: list[str]) -> bool:
    """A lone word is no remark, since it may be a label whose values were cut off."""
    text = fields[0].strip()
    return get_filled_width(fields) == 1 and not is_value(text) and not text.isalnum()


def may_be_footer(fields: list[str]) -> bool:
    """Whether a row is a remark, or is titled as totals."""
    return is_remark(fields) or any(map(TOTALS_TITLE.fullmatch, (*fields[:3], fields[-1])))


def split_footer(text: str, delimiter: str | None) -> tuple[str, list[str]]:
    """Return the table, and the last lines that may be no part of it."""
    body, *last_lines = text.rstrip("\n").rsplit("\n", MAX_FOOTER_LINES)
    end = len(last_lines)
    while end and (
        is_blank(last_lines[end - 1]) or _may_be_footer_line(last_lines[end - 1], delimiter)
    ):
        end -= 1
    return "\n".join([body, *last_lines[:end]]), last_lines[end:]


def _may_be_footer_line(line: str, delimiter: str | None) -> bool:
    """`save` quotes a label that looks like a title of totals, so only a remark may be quoted."""
    if '"' not in line:
        return may_be_footer(line.split(delimiter))
    match = re.fullmatch(r'"([^"]*)"[\s,;|"]*', line)
    return bool(match and is_remark([match[1]]))


def describe_skipped_line(line_number: int, line: str) -> str:
    return f"Skipped line {line_number}: {brief(line.strip())}."
