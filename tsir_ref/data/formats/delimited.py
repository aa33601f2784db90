"""Write series as delimited text: a UCR file, a wide table with a header, or a long table."""

import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from tsir_ref.data.dataset import Dataset
from tsir_ref.data.labels import format_labels
from tsir_ref.data.options import ReadOptions
from tsir_ref.data.series import format_values, pad_series
from tsir_ref.data.tables.column_names import SAVED_RATE_NAME, SAVED_TIME_NAME, is_role_name
from tsir_ref.data.tables.column_roles import TableContext
from tsir_ref.data.tables.dialect import SAMPLE_ROW_COUNT, sniff_dialect
from tsir_ref.data.tables.fields import as_cell
from tsir_ref.data.tables.layout import read_series
from tsir_ref.data.tables.line_formats import LineFormat
from tsir_ref.data.tables.rows import TOTALS_TITLE
from tsir_ref.data.tables.table import Runs, Table

MAX_NUMERIC_LABEL_LENGTH = 15
"""A float64 holds every integer of this many digits."""

_NEEDS_QUOTES = re.compile(r'[\t\n;,|"#%\N{BOM}]|^[^\W\d][^.:=]*[:=]')


def is_long_table(data: Dataset) -> bool:
    """Whether a table needs a row for each time step, whatever the sample rate."""
    return bool(data.channel_names) or data.schema.channels > 1


def format_table_lines(delimiter: str, data: Dataset) -> Iterator[str]:
    if is_long_table(data) or data.sample_rate is not None:
        return _format_long_table(delimiter, data)
    return _format_wide_table(delimiter, data)


def _format_long_table(delimiter: str, data: Dataset) -> Iterator[str]:
    channel_names = data.channel_names or [f"dim_{index}" for index in range(data.schema.channels)]
    for name in channel_names:
        if is_role_name(name) or not name or name != name.strip():
            raise ValueError(f"a channel named {name!r} would load as something else; save as .npz")
    ids = range(len(data.X)) if data.ids is None else data.ids.tolist()
    columns = {"recording": list(map(str, ids)), **_format_label_columns(data)}
    if data.sample_rate is not None:
        columns[SAVED_RATE_NAME] = [repr(float(data.sample_rate)).removesuffix(".0")] * len(data.X)
    quoted_names = (_quote_field(name, delimiter) for name in channel_names)
    yield delimiter.join([*columns, SAVED_TIME_NAME, *quoted_names])
    for prefix, series in zip(_format_prefixes(columns, delimiter, data), data.X, strict=True):
        for step, sample in enumerate(np.atleast_2d(series).T):
            yield f"{prefix}{step}{delimiter}{format_values(sample, delimiter, 'NaN')}"


def _format_wide_table(delimiter: str, data: Dataset) -> Iterator[str]:
    columns = {} if data.ids is None else {"id": list(map(str, data.ids.tolist()))}
    columns |= _format_label_columns(data)
    length = data.schema.longest
    padding = f"{delimiter}NaN"
    rows = (
        prefix + format_values(series, delimiter, "NaN") + padding * (length - len(series))
        for prefix, series in zip(_format_prefixes(columns, delimiter, data), data.X, strict=True)
    )
    may_be_ucr = delimiter == "\t" and list(columns) == ["label"]
    first_rows = list(islice(rows, SAMPLE_ROW_COUNT)) if may_be_ucr else []
    if not (may_be_ucr and _loads_without_header(first_rows, columns["label"], data)):
        yield delimiter.join([*columns, *(f"t{step}" for step in range(1, length + 1))])
    yield from chain(first_rows, rows)


def _format_label_columns(data: Dataset) -> dict[str, list[str]]:
    columns = {"group": data.groups, "label": data.y}
    return {name: format_labels(values) for name, values in columns.items() if values is not None}


def _format_prefixes(columns: dict[str, list[str]], delimiter: str, data: Dataset) -> list[str]:
    """Return the fields that start each series' rows, with a delimiter after each."""
    texts = set(chain.from_iterable(columns.values()))
    fields = {text: _quote_field(text, delimiter) + delimiter for text in texts}
    return [
        "".join(fields[values[index]] for values in columns.values())
        for index in range(len(data.X))
    ]


def _quote_field(text: str, delimiter: str) -> str:
    """Quote all that a reader may take for a delimiter, a comment, ``name:value`` or totals."""
    text = as_cell(text) if delimiter == "," else text
    needs_quotes = _NEEDS_QUOTES.search(text) or TOTALS_TITLE.fullmatch(text)
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text


def _loads_without_header(first_rows: list[str], labels: list[str], data: Dataset) -> bool:
    """Whether `load` would read a UCR file back as it is, with no options.

    The reader's rules are applied to the first rows' text, and then to all of the values.
    """
    options = ReadOptions()
    try:
        dialect = sniff_dialect("\n".join(first_rows).split("\n"), options)
        is_plain = (
            dialect.delimiter == "\t"
            and dialect.decimal == "."
            and dialect.first_data_line == 1
            and dialect.line_format == LineFormat()
            and not (dialect.names or dialect.timestamp_parsers)
        )
        if not is_plain:
            return False
        table = _build_table(labels, data, 0 in dialect.text_columns)
        raw = read_series(table, TableContext(options))
    except ValueError:
        return False
    return bool(raw.labels == labels and np.shape(raw.series) == (len(labels), data.schema.longest))


def _build_table(labels: list[str], data: Dataset, has_text_labels: bool) -> Table:
    """Return the table that the parser would make of a UCR file, without parsing it."""
    numbers = pad_series(data.X)
    texts = {0: Runs.from_values(np.array(labels, object))} if has_text_labels else {}
    if not has_text_labels:
        if max(map(len, labels)) > MAX_NUMERIC_LABEL_LENGTH:
            raise ValueError("a label would lose digits as a float")
        numbers = np.column_stack([np.array(labels, float), numbers])
    return Table([], numbers, texts, "line {}".format, delimiter="\t")
