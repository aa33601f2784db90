"""Refuse a batch that is plainly in other units than a model's training set.

A quiet or a vigorous batch lies at one end of the training range. A batch in other units lies
beyond that end, and none of it is near the other end.
"""

from math import ceil, log
from typing import NamedTuple, Protocol

import numpy as np

from tsir_ref.collection import Collection
from tsir_ref.data.channel_statistics import (
    BLOCK_VALUE_COUNT,
    ChannelScales,
    Range,
    compute_geometric_mean,
    measure_series,
)
from tsir_ref.data.dataset import Schema
from tsir_ref.messages import build_message, format_options
from tsir_ref.text import printable
from tsir_ref.types import Bools, Floats

MARGIN = 3.0
"""The factor by which a large batch may exceed the training range. A small one is allowed more."""

TAIL_FRACTION = 0.1
"""A batch's range ends where this fraction of its series, and at least two, lie at or beyond it."""

MAX_SERIES = 256
"""A larger batch is judged by a sample."""

GOLDEN_RATIO = (1 + 5**0.5) / 2

KNOWN_FACTORS = frozendict(
    {
        9.81: "1 g is 9.81 m/s²",
        57.3: "1 radian is 57.3 degrees",
        102.0: "1 m/s² is 102 milli-g",
        1000.0: "1 V is 1000 mV",
    }
)
KNOWN_FACTOR_TOLERANCE = 1.3


class CheckedModel(Protocol):
    """What `check_units` needs of a `Model`."""

    @property
    def schema(self) -> Schema: ...

    @property
    def check_units(self) -> bool: ...

    @property
    def scale_dependent_channels(self) -> Bools: ...


class UnitMismatch(NamedTuple):
    """Channels whose values are about ``factor`` times the training set's."""

    channels: list[int]
    factor: float
    has_offset: bool
    """Whether the factor explains their spread but not their level, as with raw counts."""


def check_units(model: CheckedModel, series: Collection) -> None:
    """Raise a ValueError if the series are plainly in other units, and that matters to the model.

    Args:
        model: Nothing is checked if its ``check_units`` is False, or if it has no statistics.
        series: A batch, or windows of a stream, in the model's channel order and not normalised.
    """
    if not (model.check_units and model.scale_dependent_channels.any()):
        return
    if mismatches := find_unit_mismatches(model.schema, series, model.scale_dependent_channels):
        problems = "; ".join(_describe_mismatch(mismatch, model.schema) for mismatch in mismatches)
        raise ValueError(
            build_message(
                t"the values seem to be in other units than the training set's: {problems}. "
                t"If the units are right, pass {format_options(check_units=False)}"
            )
        )


def find_unit_mismatches(
    schema: Schema, series: Collection, is_checked: Bools | bool = True
) -> list[UnitMismatch]:
    """Return the channels that are in other units, grouped by factor."""
    training = schema.statistics and schema.statistics.scales
    if not training:
        return []
    series = _sample_series(series)
    if _is_within(_measure_magnitudes(series), training.magnitudes, MARGIN).all():
        return []
    levels, spreads = measure_series(series)
    magnitudes = np.hypot(levels, spreads)
    with np.errstate(all="ignore"):  # a channel of zeros has no factor, and compares as False
        return _compare_scales(magnitudes, spreads, training, is_checked)


def _sample_series(series: Collection) -> Collection:
    """An irrational stride covers the batch evenly, even if its classes take turns."""
    if len(series) <= MAX_SERIES:
        return series
    fractions = np.arange(MAX_SERIES) * GOLDEN_RATIO % 1
    return series.take(np.unique((fractions * len(series)).astype(np.int64)))


def _measure_magnitudes(series: Collection) -> Floats:
    """Return the root mean squares. One pass, where it is possible, keeps small batches fast."""
    length = series.longest
    if series.shortest < length or len(series) * series.channels * length > BLOCK_VALUE_COUNT:
        return np.hypot(*measure_series(series))
    values = series.to_array()
    magnitudes: Floats = np.sqrt(np.vecdot(values, values) / length)
    return magnitudes


def _compare_scales(
    magnitudes: Floats, spreads: Floats, training: ChannelScales, is_checked: Bools | bool
) -> list[UnitMismatch]:
    tail_count = min(len(magnitudes), max(2, ceil(TAIL_FRACTION * len(magnitudes))))
    range_ratios = training.magnitudes.high / training.magnitudes.low
    margin: float | Floats = MARGIN * 2 ** (1 / tail_count)
    if len(magnitudes) == 1:  # the wider the range, the farther one ordinary series may stray
        margin = margin * range_ratios
    ordered = np.sort(magnitudes, axis=0)
    low_ratios = ordered[tail_count - 1] / training.magnitudes.low
    high_ratios = ordered[-tail_count] / training.magnitudes.high
    # The usual ratio, moved as far as is needed to bring the batch into the training range.
    factors = compute_geometric_mean(magnitudes) / training.magnitudes.usual
    factors = np.median([factors, low_ratios, high_ratios], axis=0)
    is_smaller = (low_ratios < 1 / margin) & (high_ratios < 1 / MARGIN)
    is_larger = (high_ratios > margin) & (low_ratios > MARGIN)

    # Another level with the usual spread is a tilted sensor or a drift, and not another unit.
    usual_spreads = np.median(spreads, axis=0)
    is_scaled = _is_within(usual_spreads / factors, training.spreads, MARGIN)
    has_offset = ~is_scaled & np.where(
        is_larger,
        usual_spreads > training.spreads.high * margin,
        usual_spreads < training.spreads.low / margin,
    )
    # A sensor at rest keeps the level of a channel such as gravity, and loses its spread.
    if ((usual_spreads < training.spreads.low / 2) & (factors > 0.5)).any():
        is_smaller[:] = False
    factors = np.where(has_offset, usual_spreads / training.spreads.usual, factors)
    has_factor = is_checked & (is_scaled | has_offset) & (factors > 0) & np.isfinite(factors)
    is_plain = has_factor & (is_smaller | is_larger)
    is_outside = has_factor & np.where(factors < 1, low_ratios < 1, high_ratios > 1)
    return _group_by_factor(factors, is_plain, is_outside, has_offset, np.log(range_ratios))


def _is_within(values: Floats, expected: Range, margin: float) -> Bools:
    return (values * margin >= expected.low) & (values <= expected.high * margin)


def _group_by_factor(
    factors: Floats, is_plain: Bools, is_outside: Bools, has_offset: Bools, widths: Floats
) -> list[UnitMismatch]:
    """Group the plain channels, each with any that is out of range by a similar factor.

    The narrower a channel's training range (``widths``), the more precise its factor.
    """
    log_factors = np.log(factors)
    weights = 1 / (0.1 + np.minimum(widths, 10)) ** 2
    is_ungrouped = is_plain | is_outside
    mismatches = []
    for channel in np.argsort(widths, kind="stable"):
        if not (is_plain[channel] and is_ungrouped[channel]):
            continue
        is_member = is_ungrouped & (np.abs(log_factors - log_factors[channel]) < log(MARGIN))
        is_ungrouped &= ~is_member
        factor = np.exp(np.average(log_factors[is_member], weights=weights[is_member]))
        channels = np.flatnonzero(is_member).tolist()
        mismatches.append(UnitMismatch(channels, float(factor), bool(has_offset[channel])))
    return sorted(mismatches)


def _describe_mismatch(mismatch: UnitMismatch, schema: Schema) -> str:
    names = printable(", ".join(map(schema.channel_title, mismatch.channels)), 400)
    factor = max(mismatch.factor, 1 / mismatch.factor)
    size = "larger" if mismatch.factor > 1 else "smaller"
    operation = "divide" if mismatch.factor > 1 else "multiply"
    text = f"those of {names} are about {float(f'{factor:.3g}'):g} times {size}"
    for known_factor, example in KNOWN_FACTORS.items():
        if abs(log(factor / known_factor)) < log(KNOWN_FACTOR_TOLERANCE):
            text += f" ({example})"
    if mismatch.has_offset and schema.statistics and schema.statistics.scales:
        level = schema.statistics.scales.levels.usual[mismatch.channels[0]]
        name = schema.channel_title(mismatch.channels[0])
        return (
            f"{text} in spread, so {operation} them by that factor and correct their offset "
            f"(the usual level of {name} is {level:.3g})"
        )
    return f"{text}, so {operation} them by that factor"
