"""Find a table's header and its first row of data, among titles, units and details."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile
from reprlib import repr as brief
from statistics import median_high

from tsir_ref.data.ambiguity import AmbiguityError
from tsir_ref.data.options import ReadOptions
from tsir_ref.data.tables import column_names as names
from tsir_ref.data.tables.fields import is_number, is_word, parse_number_or_nan
from tsir_ref.data.tables.rows import (
    DELIMITERS,
    MAX_INSPECTED_FIELDS,
    Row,
    get_edge_indices,
    get_filled_width,
    is_value,
)
from tsir_ref.data.tables.timestamps import is_timestamp

TYPICAL_ROW_COUNT = 8

_KNOWN_NAMES = names.LABEL_SYNONYM, names.TIME, names.CHANNEL, names.TIME_STEP


@dataclass(frozen=True)
class HeaderPosition:
    """Indices into the sampled rows. Any other row before ``first_data`` is skipped."""

    header: int | None
    first_data: int
    units: int | None = None


@dataclass
class Sample:
    """The first rows of a text, and which of its columns hold numbers."""

    rows: list[Row]
    is_comment: list[bool]

    @cached_property
    def typical_rows(self) -> list[list[str]]:
        """The later half of the rows that have a number, which lie below any preamble."""
        rows = [
            row.fields
            for row, is_comment in zip(self.rows, self.is_comment, strict=True)
            if not is_comment and any(map(is_value, row.fields[:MAX_INSPECTED_FIELDS]))
        ]
        return rows[len(rows) // 2 :][-TYPICAL_ROW_COUNT:]

    @cached_property
    def numeric_columns(self) -> list[int]:
        """Those with more numbers than words."""
        balance = Counter[int]()
        for fields in self.typical_rows:
            for index, field in enumerate(fields[:MAX_INSPECTED_FIELDS]):
                balance[index] += 1 if is_value(field) else -is_word(field)
        return [index for index, count in balance.items() if count > 0]

    @cached_property
    def typical_number_count(self) -> int:
        rows = (fields[:MAX_INSPECTED_FIELDS] for fields in self.typical_rows)
        return median_high([sum(map(is_value, fields)) for fields in rows] or [0])

    @cached_property
    def width(self) -> int:
        return median_high(map(get_filled_width, self.typical_rows))

    def count_types(self, index: int) -> tuple[int, int]:
        """Return how many numbers and how many words a row has in the numeric columns."""
        if self.is_comment[index]:
            return 0, 0
        fields = self.rows[index].fields
        present = [fields[column] for column in self.numeric_columns if column < len(fields)]
        number_count = sum(map(is_value, present))
        return number_count, sum(is_word(field) and not is_value(field) for field in present)

    def is_full_data_row(self, index: int) -> bool:
        number_count, word_count = self.count_types(index)
        return number_count > word_count and 2 * number_count > self.typical_number_count

    def is_word_row(self, index: int) -> bool:
        number_count, word_count = self.count_types(index)
        has_words = number_count == 0 or word_count > number_count
        if self.is_comment[index] or not has_words:
            return has_words
        is_named = word_count and any(map(names.is_role_name, self.rows[index].fields[:3]))
        return bool(is_named or not self.has_used_label(index))

    def has_used_label(self, index: int) -> bool:
        """Whether a data row has one of this row's words as its label. Such a row is data too."""
        fields = self.rows[index].fields
        return any(
            row.fields[column : column + 1] == [fields[column]] and self.is_full_data_row(other)
            for column in {0, len(fields) - 1}
            if is_word(fields[column]) and not is_timestamp(fields[column])
            for other, row in enumerate(self.rows[index:], index)
            if row.fields != fields
        )

    def has_word_over_numbers(self, index: int) -> bool:
        first_field = self.rows[index].fields[0]
        return 0 in self.numeric_columns and is_word(first_field) and not is_value(first_field)


def find_header(sample: Sample, is_space_delimited: bool, options: ReadOptions) -> HeaderPosition:
    """The header is a row of words above the data that is as wide as the data."""
    indices = range(len(sample.rows))
    first_full = next(filter(sample.is_full_data_row, indices), None)
    if first_full is None:
        first_full = next((index for index in indices if sample.count_types(index)[0]), None)
    if first_full is None or _is_other_text(sample, first_full, is_space_delimited):
        raise ValueError(
            f"no series found in this text, which begins {brief(sample.rows[0].fields)}; expected "
            "a table with a row for each series, or with a row for each time step and a column "
            "for each channel"
        )
    # Details such as "Range,-16,16" look like data, but start with a word where data has a number.
    preamble = takewhile(lambda i: i < first_full or sample.has_word_over_numbers(i), indices)
    word_rows = list(filter(sample.is_word_row, preamble))
    if candidates := [index for index in word_rows if _spans_table(sample, index)]:
        if options.header is False:
            return HeaderPosition(None, candidates[0])
        return _choose_header(sample.rows, candidates, first_data=word_rows[-1] + 1)
    if options.header or (
        options.header is None and _is_numeric_header(sample, first_full, options)
    ):
        return HeaderPosition(first_full, first_full + 1)
    titles = [i for i in range(first_full) if i in word_rows or _is_detail(sample, i)]
    return HeaderPosition(None, max(titles, default=-1) + 1)


def _spans_table(sample: Sample, index: int) -> bool:
    """Whether a row of words is wide enough to name the columns. A title is not."""
    fields = sample.rows[index].fields
    width = get_filled_width(fields)
    if fields[0].strip() in ("#", "%"):
        return False
    if sample.width == 1:  # above a single column, "Unit,mV" is a detail
        return width == 1 and not set(fields[0]) & set(DELIMITERS)
    has_label = any(names.matches_name(name, names.LABEL) for name in fields[:MAX_INSPECTED_FIELDS])
    return width >= max(sample.width - 1, 2) or (width > 1 and has_label)


def _choose_header(rows: list[Row], candidates: list[int], first_data: int) -> HeaderPosition:
    """Choose the last row that has a known name, or else the last that is not a row of units."""
    name_rows = [index for index in candidates if not _is_unit_row(rows[index].fields)]
    known_rows = [index for index in name_rows if _has_known_name(rows[index].fields)]
    header = (known_rows or name_rows or candidates)[-1]
    has_units = header + 1 < first_data and _is_unit_row(rows[header + 1].fields)
    return HeaderPosition(header, first_data, header + 1 if has_units else None)


def _is_unit_row(fields: list[str]) -> bool:
    filled = [field.strip() for field in fields[:MAX_INSPECTED_FIELDS] if field.strip()]
    return 2 * sum(names.is_unit(field) for field in filled) > len(filled)


def _has_known_name(fields: list[str]) -> bool:
    return any(names.matches_name(fields[i], *_KNOWN_NAMES) for i in get_edge_indices(len(fields)))


def _is_detail(sample: Sample, index: int) -> bool:
    """Whether a short row such as ``Rate,250`` describes the table, and is not a short series."""
    row = sample.rows[index]
    if not is_word(row.fields[0]) or get_filled_width(row.fields) >= sample.width:
        return False
    precedes_blank_line = sample.rows[index + 1].line_number > row.line_number + 1
    is_set_apart = precedes_blank_line or sample.has_word_over_numbers(index)
    return is_set_apart and not sample.has_used_label(index)


def _is_numeric_header(sample: Sample, index: int, options: ReadOptions) -> bool:
    """Whether a row of mostly numbers is a header, as ``label,400,410`` and ``0,1,2`` are."""
    row = sample.rows[index]
    below = [
        other.fields for other in sample.rows[index + 1 : index + 40] if other.fields != row.fields
    ]
    if not below or sample.has_used_label(index):
        return False
    words = [row.fields[i].strip() for i in get_edge_indices(len(row.fields))]
    words = [word for word in words if is_word(word)]
    given_names = {
        str(name).casefold() for name in (options.label, options.group, *options.ignored)
    }
    if any(word.casefold() in given_names for word in words):
        return True
    if sample.has_word_over_numbers(index) and names.is_role_name(words[0]):
        return True

    numbers = _parse_numbers(row.fields)
    has_fractions_below = any(value % 1 > 0 for fields in below for value in _parse_numbers(fields))
    if not words and len(numbers) > 2 and numbers == list(range(len(numbers))):
        is_header = True
        is_doubtful = not has_fractions_below and bool(row.fields[0].strip())
    elif any(names.matches_name(word, names.LABEL, names.LABEL_SYNONYM) for word in words) or (
        sample.has_word_over_numbers(index) and len(numbers) > 2
    ):
        is_header = True
        is_doubtful = not _is_monotonic(numbers)
    else:
        is_header = False
        is_whole = not any(value % 1 for value in numbers)
        min_count = 3 if (is_whole and has_fractions_below) or not row.fields[0].strip() else 6
        is_doubtful = (
            len(numbers) >= min_count
            and _is_monotonic(numbers)
            and not any(_is_monotonic(_parse_numbers(fields)) for fields in below)
        )
    if is_doubtful:
        reason = f"line {row.line_number}: {brief(row.fields)} may be a header or a series"
        raise AmbiguityError(reason, {"header": True}, {"header": False})
    return is_header


def _parse_numbers(fields: list[str]) -> list[float]:
    inspected = fields[:MAX_INSPECTED_FIELDS]
    return [parse_number_or_nan(field) for field in inspected if is_number(field)]


def _is_monotonic(values: list[float]) -> bool:
    steps = [after - before for before, after in pairwise(values)]
    return all(step > 0 for step in steps) or all(step < 0 for step in steps)


def _is_other_text(sample: Sample, first_full: int, is_space_delimited: bool) -> bool:
    """Whether it is prose, or blocks of numbers that each have a title."""
    rows = [row.fields for row in sample.rows]
    is_title = [get_filled_width(fields) == 1 and not is_value(fields[0]) for fields in rows]
    has_inner_title = any(
        is_title[index] and not sample.is_comment[index] and sample.is_full_data_row(index + 1)
        for index in range(first_full + 1, len(rows) - 1)
    )
    if has_inner_title and first_full == 1 and is_title[0] and sample.width > 1:
        return True
    if not is_space_delimited:
        return False
    indices = range(len(rows))[first_full : first_full + TYPICAL_ROW_COUNT]
    fields = [field for index in indices for field in rows[index][:MAX_INSPECTED_FIELDS]]
    data_row_count = sum(map(sample.is_full_data_row, indices)) if first_full else 0
    return 3 * sum(map(is_value, fields)) < len(fields) or data_row_count < min(3, first_full)
