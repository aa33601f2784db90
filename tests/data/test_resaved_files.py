"""A table that another program saved again loads equal to the original, or is refused."""

import csv
from io import StringIO

import numpy as np
from hypothesis import HealthCheck, assume, event, given, settings
from hypothesis import strategies as st

from tsir_ref import load

CLASSES = [["walk", "run", "sit down"], [1, 2, 3], [0, -1, 7], ["a, b", "x;y", 'é "1"']]


@st.composite
def draw_table(draw):
    """Return a header, rows, and the series and labels that they hold."""
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    series_count = draw(st.integers(4, 12))
    channel_count = draw(st.integers(0, 4))  # 0 is a wide table
    length = draw(st.integers(5, 20))
    values = rng.normal(size=(series_count, max(1, channel_count), length))
    if draw(st.booleans()):
        values = values.cumsum(axis=2)
    scale, digits = draw(st.sampled_from([(1, 3), (1, 2), (3000, 3), (3000, 0), (1e-6, 12)]))
    values = (scale * values).round(digits)
    classes = draw(st.sampled_from(CLASSES))
    labels = [classes[index % 2 + (index > 8)] for index in range(series_count)]
    if channel_count:
        header = ["t_ms", *["ax", "ay", "az", "gx"][:channel_count]]
        rows = [[20 * step, *sample] for x in values for step, sample in enumerate(x.T.tolist())]
        row_labels = [label for label in labels for _ in range(length)]
    else:
        header = [f"t{step}" for step in range(1, length + 1)]
        rows = values[:, 0].tolist()
        row_labels = labels
    index = draw(st.sampled_from([0, len(header)]))
    header.insert(index, "label")
    for row, label in zip(rows, row_labels, strict=True):
        row.insert(index, label)
    return header, rows, values[:, 0] if channel_count < 2 else values, labels


@st.composite
def draw_text(draw, header, rows):
    """Write the table as some spreadsheet, library or logger would."""
    delimiter = draw(st.sampled_from(",;\t|"))
    number_format = draw(st.sampled_from(["{!r}", "{:.17e}", "{:,}"]))
    marks = str.maketrans(".,", ",.") if draw(st.booleans()) else {}
    assume(not (marks and delimiter == "," and number_format == "{:,}"))  # no locale writes that

    def format_field(field):
        if not isinstance(field, float):
            return str(field)
        is_grouped_integer = number_format == "{:,}" and field % 1 == 0
        return number_format.format(int(field) if is_grouped_integer else field).translate(marks)

    table = [list(header), *([format_field(field) for field in row] for row in rows)]
    if draw(st.booleans()):  # the index of pandas
        table = [["" if i == 0 else i - 1, *row] for i, row in enumerate(table)]
    if draw(st.booleans()):  # a delimiter at the end of each line
        table = [[*row, ""] for row in table]
    padding = [""] * (len(table[0]) - 1) if draw(st.booleans()) else []
    titles = draw(st.lists(st.sampled_from(["Study 7", "Exported 2026-01-02", ""]), max_size=3))
    footers = draw(st.lists(st.sampled_from(["Source: the lab", ""]), max_size=2))
    text = StringIO()
    writer = csv.writer(
        text,
        delimiter=delimiter,
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
        lineterminator=draw(st.sampled_from(["\n", "\r\n", "\r"])),
    )
    writer.writerows([[title, *padding] for title in titles])
    writer.writerows(table)
    writer.writerows([[footer, *padding] for footer in footers])
    return draw(st.sampled_from(["", "\N{BOM}"])) + text.getvalue()


@settings(
    max_examples=300,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(table=draw_table(), data=st.data())
def test_a_resaved_table_loads_equal_or_asks_for_the_decimal_mark(tmp_path, table, data):
    header, rows, series, labels = table
    path = tmp_path / "table.csv"
    path.write_text(data.draw(draw_text(header, rows)), encoding="utf-8", newline="")
    try:
        X, y = load(path)
    except ValueError as error:
        event("refused")
        assert "decimal=" in str(error)
    else:
        assert (np.asarray(X).tolist(), y.tolist()) == (series.tolist(), labels)
