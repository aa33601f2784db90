"""A pandas or polars data frame as a `Table`, so that it is read by the same rules as a file."""

from itertools import islice
from typing import Any

import numpy as np
lazy import pandas as pd

from tsir_ref.data.series import check_values
from tsir_ref.data.tables import column_names as names
from tsir_ref.data.tables.fields import normalize_text
from tsir_ref.data.tables.table import Runs, Table
from tsir_ref.data.tables.timestamps import convert_to_seconds, is_timestamp, make_timestamp_parser
from tsir_ref.types import Floats
from tsir_ref.validation import is_frame, is_lazy_frame, is_nested, is_polars_frame

MAX_EXACT_INTEGER = 2**53
"""A float64 holds every integer up to this."""

TIMESTAMP_SAMPLE_SIZE = 100


def convert_frame(frame: Any) -> Table:
    if is_lazy_frame(frame):
        frame = frame.collect()
    if not is_frame(frame):
        raise ValueError(
            "expected a path, the name of a set, or a pandas or polars data frame, "
            f"not {type(frame).__name__}"
        )
    if 0 in frame.shape:
        raise ValueError(f"no series found: the table has shape {frame.shape}")
    check_values(frame.shape[0] * frame.shape[1])
    if is_polars_frame(frame):
        frame = convert_to_pandas(frame)
    if is_nested(frame):
        raise ValueError("this is sktime's nested layout, which estimators take without load")
    columns = [(str(name), frame.iloc[:, index]) for index, name in enumerate(frame.columns)]
    columns += _get_index_columns(frame)  # last, so that the columns keep their numbers
    numbers: list[Floats] = [np.empty((len(frame), 0))]
    texts = {}
    timestamp_columns = []
    for index, (name, column) in enumerate(columns):
        kind = column.dtype.kind
        is_label = names.matches_name(name, names.LABEL_SYNONYM)
        if kind in "Mm":
            timestamp_columns.append(index)
            numbers.append(convert_to_seconds(column))
        elif kind == "f" or (kind in "iu" and not is_label and not _has_long_ids(name, column)):
            numbers.append(column.to_numpy(float, na_value=np.nan))
        else:
            runs = _convert_to_text(name, column)
            sample = list(islice(filter(None, runs.values), TIMESTAMP_SAMPLE_SIZE))
            if sample and not is_label and all(map(is_timestamp, sample)):
                timestamp_columns.append(index)
                seconds = make_timestamp_parser(sample)(runs.values)
                numbers.append(seconds.repeat(runs.get_lengths(len(frame))))
            else:
                texts[index] = runs
    return Table(
        names=[name for name, _ in columns],
        numbers=np.column_stack(numbers),
        texts=texts,
        locate_row="row {}".format,
        timestamp_columns=timestamp_columns,
    )


def convert_to_pandas(frame: Any) -> pd.DataFrame:
    """Convert a polars frame through NumPy, since its own ``to_pandas`` needs pyarrow."""
    return pd.DataFrame({column.name: _convert_polars_column(column) for column in frame})


def _convert_polars_column(column: Any) -> Any:
    if column.dtype.is_nested():
        raise _make_nested_error(column.name)
    if column.dtype.is_integer() and column.has_nulls():  # NumPy would round them to floats
        return pd.array(column.to_list())
    return column.to_numpy()


def _convert_to_text(name: str, column: Any) -> Runs:
    values = column.astype(object).where(column.notna(), "").to_numpy()
    if column.dtype.kind == "O" and {list, dict, np.ndarray} & set(map(type, values)):
        raise _make_nested_error(name)
    return Runs.from_values(values).map_values(lambda value: normalize_text(str(value)))


def _make_nested_error(name: str) -> ValueError:
    return ValueError(
        f"column {name!r} holds lists or structs, expected one value in each row; "
        "explode or unnest it, or drop it"
    )


def _has_long_ids(name: str, column: Any) -> bool:
    return not names.matches_name(name, names.TIME) and (column.abs() > MAX_EXACT_INTEGER).any()


def _get_index_columns(frame: Any) -> list[tuple[str, Any]]:
    """Return the index's levels, unless it only numbers the rows. sktime's is a case and a time."""
    columns = []
    for level, name in enumerate(frame.index.names):
        values = frame.index.get_level_values(level).to_series()
        is_integer = values.dtype.kind in "iu"
        is_time = values.dtype.kind in "Mmf" or (level > 0 and is_integer)
        if name or is_time or frame.index.nlevels > 1 or not is_integer:
            columns.append((str(name or ("time" if is_time else "id")), values))
    return columns
