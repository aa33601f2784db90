"""Statistics of a table's values. They may cause a refusal, and never choose a reading."""

import numpy as np

from tsir_ref.data.tables.table import SAMPLE_ROW_COUNT, Column
from tsir_ref.types import Floats

MIN_ROW_COUNT = 8
"""Fewer rows show no pattern."""


def count_distinct(column: Column) -> int:
    """Return the number of different values, not counting blanks."""
    if column.position is None:
        return len(set(column.runs.values) - {""})
    numbers = column.get_numbers()
    return len(np.unique(numbers[~np.isnan(numbers)]))


def has_repeats(column: Column) -> bool:
    """Whether the column varies, and some value comes twice."""
    return 1 < count_distinct(column) < len(column.table)


def compute_mean_run_length(column: Column) -> float:
    """Return for how many rows a value lasts, on average."""
    if column.position is None:
        return len(column.table) / len(column.runs.starts)
    numbers = column.get_numbers()[: 100 * SAMPLE_ROW_COUNT]
    return len(numbers) / (1 + np.count_nonzero(numbers[1:] != numbers[:-1]))


def is_counting_up(column: Column) -> bool:
    """Whether it rises in steady steps, as a clock or an index does, but for restarts and gaps."""
    steps = np.diff(column.head)
    if len(steps) < 2 or (usual_step := np.median(steps)) <= 0:
        return False
    is_steady = np.abs(steps - usual_step) <= usual_step / 3
    return bool(is_steady.mean() >= 0.75 or (len(steps) >= 20 and (steps > 0).all()))


@np.errstate(all="ignore")
def are_rows_autocorrelated(columns: list[Column], label: Column | None) -> bool:
    """Whether rows resemble the next far more than the rest of their class, as time steps do."""
    rows: Floats = np.nan_to_num([column.head for column in columns[:32]]).T
    label_changes = label.runs.starts[1:] if label else np.empty(0, np.int64)
    runs = np.split(rows, label_changes[label_changes < len(rows)])
    squared_steps = np.sum([np.square(np.diff(run, axis=0)).sum(axis=0) for run in runs], axis=0)
    expected_if_unrelated = np.sum([2 * len(run) * run.var(axis=0) for run in runs], axis=0)
    # Unrelated rows give a ratio of 1, give or take one over the root of their number.
    max_ratio = min(0.8, 1 - 4 / np.sqrt(len(rows)))
    return bool(np.mean(squared_steps < max_ratio * expected_if_unrelated) > 0.5)
