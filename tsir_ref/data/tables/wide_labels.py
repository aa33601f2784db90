"""The label of a wide table in which no option or name gives it.

``metadata`` is the columns of text or integers that are not time steps, and ``points`` the rest.
"""

import numpy as np

from tsir_ref.data.ambiguity import AmbiguityError
from tsir_ref.data.tables import column_names as names
from tsir_ref.data.tables.column_roles import ColumnRoles, choose_label, list_label_readings
from tsir_ref.data.tables.statistics import (
    MIN_ROW_COUNT,
    count_distinct,
    has_repeats,
    is_counting_up,
)
from tsir_ref.data.tables.table import Column, ColumnType

MAX_SMALL_LABEL = 127
"""Whole numbers up to this size are how classes are usually numbered."""


def is_integer_among_floats(column: Column, points: list[Column]) -> bool:
    """Whether a column's type sets it apart from a sample of the other time steps."""
    if column.type is not ColumnType.INTEGER or names.matches_name(column.name, names.TIME_STEP):
        return False
    others = [c for c in points[:: len(points) // 8 + 1] + points[1:2] if c is not column]
    return any(other.type is ColumnType.FLOAT for other in others)


def claim_training_label(
    roles: ColumnRoles, metadata: list[Column], points: list[Column]
) -> Column | None:
    """Choose by type and position, and refuse a choice that the values make implausible."""
    table = roles.table
    first = points[0]
    last = next((c for c in reversed(points) if c.type is not ColumnType.EMPTY), first)
    ends = [
        c for c in dict.fromkeys([first, last]) if not names.matches_name(c.name, names.TIME_STEP)
    ]
    if table.names:
        candidates = [column for column in metadata if column.name]
        if not candidates:
            candidates = [column for column in ends if is_integer_among_floats(column, points)]
        if not candidates:
            _check_unlabelled(ends, points)
            return None
    elif text_columns := [column for column in metadata if column.is_text]:
        candidates = text_columns
    elif roles.context.is_archive_split:
        candidates = [first]
    else:
        discrete_ends = [column for column in (first, last) if column.is_discrete]
        candidates = (list(filter(_fits_in_byte, discrete_ends)) or discrete_ends)[:1]
    if not candidates:
        raise _make_label_error("no column has words or whole numbers for classes", ends)
    if len(candidates) == 1 and not (roles.context.is_archive_split and candidates[0].is_discrete):
        _check_label(candidates[0], points, ends)
    return choose_label(roles, candidates)


def _check_unlabelled(ends: list[Column], points: list[Column]) -> None:
    """Refuse to read a table as unlabelled if an end column may be the label."""
    for column in ends:
        if not names.is_numbered(column.name) or _has_fewer_values_than_neighbors(column, points):
            raise _make_label_error(
                f"no column is named as the label, but {column.example} may be it", ends
            )


def _check_label(label: Column, points: list[Column], ends: list[Column]) -> None:
    table = label.table
    distinct_count = count_distinct(label)
    second = points[min(1, len(points) - 1)]
    may_be_index = label is points[0] and distinct_count == len(table) > 3
    if may_be_index and has_repeats(second) and is_integer_among_floats(second, points[1:]):
        reason = f"{label.example} may be the label, or an index before the label"
        readings = list_label_readings([second, label])[:1]
        raise AmbiguityError(reason, *readings, {"label": label.option_value})
    if not _is_plausible_label(label, distinct_count):
        rivals = [column for column in ends if column is not label and column.is_discrete]
        reason = (
            f"{label.example} does not look like classes, with {distinct_count:,} different values"
        )
        raise _make_label_error(reason, [label, *rivals])
    is_ucr_format = table.delimiter == "\t" and not table.names and label.index == 0
    if label not in ends or is_ucr_format:
        return
    for rival in ends:
        if rival is label or not (rival.is_discrete and has_repeats(rival)):
            continue
        others = [column for column in points if column is not label]
        stands_out = is_integer_among_floats(rival, others)
        is_filled = not np.isnan(rival.head).any()
        if is_filled and (stands_out or _has_fewer_values_than_neighbors(rival, points)):
            reason = f"{label.example} and {rival.example} may each hold the classes"
            raise _make_label_error(reason, [label, rival])


def _fits_in_byte(column: Column) -> bool:
    return not (np.abs(column.head) > MAX_SMALL_LABEL).any()


def _is_plausible_label(column: Column, distinct_count: int) -> bool:
    """Whether its values repeat, or are few and small enough not to have to."""
    row_count = len(column.table)
    if not column.is_discrete:
        return False
    if distinct_count == 1 and not column.is_text and (column.index > 0 or column.name):
        return False  # it may be padding
    if 2 * distinct_count <= row_count:
        return True
    if column.name:
        return distinct_count < row_count and row_count < MIN_ROW_COUNT
    is_small = distinct_count <= MAX_SMALL_LABEL and _fits_in_byte(column)
    return is_small and not (row_count >= MIN_ROW_COUNT and is_counting_up(column))


def _has_fewer_values_than_neighbors(column: Column, points: list[Column]) -> bool:
    neighbors = points[1:3] if column is points[0] else points[-3:-1]
    counts = [count for count in map(count_distinct, neighbors) if count > 1]
    return has_repeats(column) and 2 * count_distinct(column) <= min(counts, default=0)


def _make_label_error(reason: str, candidates: list[Column]) -> AmbiguityError:
    """A column of fractions that do not repeat is offered only if nothing else can be."""
    plausible = [column for column in candidates if column.is_discrete or has_repeats(column)]
    readings = [{"label": column.option_value} for column in plausible]
    return AmbiguityError(reason, *readings, {"label": "none"})


def claim_query_label(
    roles: ColumnRoles, metadata: list[Column], points: list[Column]
) -> Column | None:
    """The training set's classes and length show whether queries have labels."""
    known_fraction = roles.compute_known_fraction
    like = roles.like
    # An index may pass for classes in a few rows, but hardly in all of them.
    known = [
        column
        for column in metadata
        if (column.name or column.is_text)
        and (known_fraction(column) == 1 or (known_fraction(column) and has_repeats(column)))
    ]
    known = known or [column for column in metadata if column.is_text and known_fraction(column)]
    if known:
        return roles.claim(max(known, key=known_fraction))
    if points[0].distinct_values == ["?"]:  # to be filled in
        return roles.claim(points[0])
    for column in metadata:
        if not column.name and column.index > points[-1].index:
            raise _make_query_label_error(column, "is no class of the training set")
    ends = [c for c in (points[0], points[-1]) if not names.matches_name(c.name, names.TIME_STEP)]
    if not (ends and like):
        return None

    column = max(ends, key=known_fraction)
    fraction = known_fraction(column)
    is_set_apart = is_integer_among_floats(column, points)
    has_fixed_length = like.shortest == like.longest and not np.isnan(points[-1].head).any()
    extra_count = len(points) - like.channels * like.longest if has_fixed_length else None
    if extra_count == 0:
        is_label = False
        is_doubtful = fraction == 1 and is_set_apart and count_distinct(column) > 1
    elif extra_count == 1 or (roles.context.is_archive_split and fraction):
        is_label = True
        is_doubtful = fraction < 1 and not (fraction and has_repeats(column))
    elif fraction == 1:
        neighbor = points[1:2] if column is points[0] else points[-2:-1]
        is_label = True
        is_doubtful = not is_set_apart and all(known_fraction(other) == 1 for other in neighbor)
    else:
        is_label = False
        is_unexplained = extra_count in (2, 3) and not roles.table.names
        is_doubtful = is_unexplained or is_set_apart or (column.is_discrete and fraction > 0.5)
    if extra_count == 2 and known_fraction(points[1]) == 1 and points[0].is_discrete:
        reason = f"{points[0].example} may be an index before the label"
        reading = {"query_label": points[1].option_value, "ignore": points[0].option_value}
        raise AmbiguityError(reason, reading, {"query_label": "none"})
    if is_doubtful and column.type is not ColumnType.EMPTY:
        raise _make_query_label_error(column, "may be a label or a measurement")
    return roles.claim(column) if is_label else None


def _make_query_label_error(column: Column, problem: str) -> AmbiguityError:
    return AmbiguityError(
        f"{column.example} {problem}", {"query_label": column.option_value}, {"query_label": "none"}
    )
