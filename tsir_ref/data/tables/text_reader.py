"""Read delimited text as a `Table`, a chunk at a time, so that a long log is never held as text."""

from bisect import bisect
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from math import isclose
from typing import NamedTuple, TextIO
lazy from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from tsir_ref.data.options import ReadOptions
from tsir_ref.data.series import check_padding, check_values
from tsir_ref.data.tables.dialect import Dialect, sniff_dialect
from tsir_ref.data.tables.fields import normalize_text, parse_number_or_nan
from tsir_ref.data.tables.parser import Block, parse_lines, parse_rows, parse_with_pandas
from tsir_ref.data.tables.rows import describe_skipped_line, is_remark, split_footer, split_rows
from tsir_ref.data.tables.table import Runs, Table

CHUNK_SIZE = 2**21
"""Characters that are parsed at a time."""

MIN_BYTES_FOR_PANDAS = 30_000_000
"""The file size from which pandas' faster parser repays its import."""

MAX_PENDING_CHUNKS = 3
MAX_SKIP_NOTES = 4


class Chunk(NamedTuple):
    """Whole lines. The last chunk is long enough to hold any footer."""

    text: str
    is_last: bool


def read_table(stream: TextIO, options: ReadOptions, byte_count: int = 0) -> Table:
    """Read a stream to its end. ``byte_count``, if it is known, saves growing the arrays."""
    chunks = _read_chunks(stream)
    first_chunk = next(chunks)
    lines = first_chunk.text.split("\n")
    dialect = sniff_dialect(lines, options)
    estimated_row_count = int(1.2 * byte_count * len(lines) / len(first_chunk.text))
    builder = TableBuilder(dialect, min(estimated_row_count, byte_count // dialect.width))
    first_chunk = Chunk("\n".join(lines[dialect.first_data_line - 1 :]), first_chunk.is_last)
    uses_pandas = byte_count > MIN_BYTES_FOR_PANDAS and dialect.delimiter and dialect.width < 100
    footer: list[str] = []

    def get_texts() -> Iterator[str]:
        for chunk in chain([first_chunk], chunks):
            text = dialect.line_format.rewrite(chunk.text, dialect.delimiter)
            if chunk.is_last:
                text, footer[:] = split_footer(text, dialect.delimiter)
            yield text

    line_number = dialect.first_data_line
    parsed = (
        _parse_ahead(get_texts(), dialect)
        if uses_pandas
        else ((text, None) for text in get_texts())
    )
    for text, block in parsed:
        if block:
            line_count = len(block.numbers)
            block.line_numbers = range(line_number, line_number + line_count)
        else:
            lines = text.removesuffix("\n").split("\n")
            line_count = len(lines)
            block = parse_lines(lines, line_number, dialect)
        builder.add_block(block)
        line_number += line_count
    for row in split_rows(footer, dialect.delimiter, line_number):
        if is_remark(row.fields) or builder.is_totals_row(row.fields):
            line = footer[row.line_number - line_number]
            builder.notes.append(describe_skipped_line(row.line_number, line))
        else:
            builder.add_block(parse_rows([row], dialect))
    return builder.build_table()


def _read_chunks(stream: TextIO) -> Iterator[Chunk]:
    text = stream.read(CHUNK_SIZE) + "".join(islice(stream, 8))
    while len(following := stream.read(CHUNK_SIZE)) == CHUNK_SIZE:
        following += stream.readline()
        ends_inside_quotes = '"' in text and text.count('"') % 2
        if ends_inside_quotes and len(text) < 4 * CHUNK_SIZE:
            text += following
        else:
            yield Chunk(text, is_last=False)
            text = following
    yield Chunk(text + following, is_last=True)


def _parse_ahead(texts: Iterable[str], dialect: Dialect) -> Iterator[tuple[str, Block | None]]:
    """pandas parses without the GIL, so later chunks are under way while one is stored."""
    pending = deque[tuple[str, Future[Block | None]]]()
    with ThreadPoolExecutor(2) as pool:
        for text in texts:
            pending.append((text, pool.submit(parse_with_pandas, text, dialect)))
            if len(pending) > MAX_PENDING_CHUNKS:
                text, future = pending.popleft()
                yield text, future.result()
        for text, future in pending:
            yield text, future.result()


class TableBuilder:
    """Joins parsed blocks into a `Table`."""

    def __init__(self, dialect: Dialect, estimated_row_count: int = 0) -> None:
        self.dialect = dialect
        self.notes = list(dialect.notes)
        self._texts: dict[int, list[Runs]] = {index: [] for index in dialect.text_columns}
        # Memory costs nothing until it is written to, and growing would hold the numbers twice.
        self._numbers = np.empty((estimated_row_count, dialect.width - len(self._texts)))
        self._row_count = 0
        self._short_rows: list[int] = []
        self._offset_rows: list[int] = []
        self._line_offsets: list[int] = []
        """A row's line number less its index, from each of ``_offset_rows`` on."""

    def add_block(self, block: Block) -> None:
        self.notes += block.notes
        if not len(block.numbers):
            return
        first_row = self._row_count
        lines = block.line_numbers
        for row, line in enumerate(lines[:1] if isinstance(lines, range) else lines, first_row):
            if self._line_offsets[-1:] != [line - row]:
                self._offset_rows.append(row)
                self._line_offsets.append(line - row)
        self._short_rows += [first_row + row for row in block.short_rows[:1]]
        for index, parts in self._texts.items():
            parts.append(Runs(block.texts[index].starts + first_row, block.texts[index].values))
        self._append_numbers(block.numbers)

    def is_totals_row(self, fields: list[str]) -> bool:
        """Whether a row's largest number is that column's sum or mean. "Average" may be a class."""
        numeric_fields = [field for index, field in enumerate(fields) if index not in self._texts]
        values = np.nan_to_num(list(map(parse_number_or_nan, numeric_fields)))
        values = values[: self._numbers.shape[1]]
        if self._row_count < 2 or not values.any():
            return False
        column = np.abs(values).argmax()
        total = np.nansum(self._numbers[: self._row_count, column])
        expected = total, total / self._row_count
        return any(isclose(values[column], value, rel_tol=0.005) for value in expected)

    def build_table(self) -> Table:
        if not self._row_count:
            raise ValueError("no series found")
        notes = list(dict.fromkeys(self.notes))
        if len(notes) > MAX_SKIP_NOTES:
            notes[MAX_SKIP_NOTES - 1 :] = [f"Skipped {len(notes) - MAX_SKIP_NOTES + 1} more lines."]
        offset_rows = self._offset_rows
        line_offsets = self._line_offsets
        return Table(
            names=self.dialect.names,
            numbers=self._numbers[: self._row_count],
            texts={
                index: Runs.concatenate(parts).map_values(normalize_text)
                for index, parts in self._texts.items()
            },
            locate_row=lambda row: f"line {row + line_offsets[bisect(offset_rows, row) - 1]}",
            timestamp_columns=list(self.dialect.timestamp_parsers),
            units=self.dialect.units,
            delimiter=self.dialect.delimiter,
            decimal=self.dialect.decimal,
            is_log=self.dialect.line_format.is_log,
            has_preamble=self.dialect.first_data_line > 1 and not self.dialect.names,
            header_description=self.dialect.header_description,
            first_short_row=min(self._short_rows, default=None),
            block_starts=offset_rows[1:],
            notes=notes,
        )

    def _append_numbers(self, numbers: np.ndarray) -> None:
        """Rows of a table with no header may grow longer, and shorter ones are padded with NaN."""
        capacity, width = self._numbers.shape
        start = self._row_count
        end = start + len(numbers)
        new_width = max(width, numbers.shape[1])
        check_values(end * new_width)
        if end > capacity or new_width > width:
            check_padding(start * width + numbers.size, end * new_width)
            grown = np.empty((2 * end, new_width))
            grown[:start, :width] = self._numbers[:start]
            grown[:start, width:] = np.nan
            self._numbers = grown
        self._numbers[start:end, : numbers.shape[1]] = numbers
        self._numbers[start:end, numbers.shape[1] :] = np.nan
        self._row_count = end
