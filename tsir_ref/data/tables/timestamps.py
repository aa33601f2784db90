"""Dates and times of day, parsed to seconds since 2000-01-01."""

import re
import warnings
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import partial

import numpy as np
lazy import pandas as pd
lazy from pandas.tseries.api import guess_datetime_format

from tsir_ref.types import Floats

type TimestampParser = Callable[[Sequence[str]], Floats]
"""Gives NaN for a field that is no timestamp."""

SECONDS_PER_DAY = 86_400
EPOCH = "2000-01-01"
"""A time of day with no date falls on this day. Near it, float64 keeps microseconds."""

_TIMESTAMP = re.compile(
    r"(?i)\[?(\d\d?:\d\d|\d{4}([-/.])\d\d?\2\d\d?(?![\d.])|\d\d?([-/.])\d\d?\3\d\d(\d\d)?\b"
    r"|(\w{3},? )?(\d\d?[- ])?(jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)"
    r"\w*[-. ]+\d\d?[-, \d]\W*\d)"
)
_TIME_BEFORE_DATE = re.compile(r"\[([\d:.]+) (\d\d)/(\d\d)/(\d{4})\]")
"""PhysioNet writes ``[hh:mm:ss.mmm dd/mm/yyyy]``."""


def is_timestamp(field: str) -> bool:
    """
    >>> [is_timestamp(field) for field in ("3/5/2021 9:00", "12:00:01.25", "5 Mar 2021", "1.5")]
    [True, True, True, False]
    """
    return bool(_TIMESTAMP.match(field.strip()))


def make_timestamp_parser(sample: list[str]) -> TimestampParser:
    """Return a parser for timestamps like ``sample``.

    A date such as 3/5/2021 is read in the order of day and month that puts the rows closest.
    """
    if _TIME_BEFORE_DATE.fullmatch(sample[0].strip()):
        return _parse_times_before_dates
    if re.match(r"\[?\d\d?:", sample[0]):
        return _parse_times_of_day
    if re.match(r"\d{4}", sample[0]):
        return partial(_parse_timestamps, "ISO8601", False)
    with warnings.catch_warnings(action="ignore"):
        orders = (True, False) if "." in sample[0][:6] else (False, True)
        parsers = [
            partial(_parse_timestamps, guess_datetime_format(sample[0], day_first), day_first)
            for day_first in orders
        ]
        return min(parsers, key=lambda parse: np.ptp(np.nan_to_num(parse(sample))))


def _parse_times_before_dates(fields: Sequence[str]) -> Floats:
    texts = [_TIME_BEFORE_DATE.sub(r"\4-\3-\2 \1", field.strip()) for field in fields]
    return _parse_timestamps("ISO8601", False, texts)


def _parse_times_of_day(fields: Sequence[str]) -> Floats:
    texts = pd.Series(fields, dtype=object).str.strip(" \t[]")
    texts = texts.str.replace(r"(:..:..)[:,]", r"\1.", regex=True)  # 9:15:20:040
    if re.match(r"\d\d?:\d\d\.", next(filter(None, texts), "")):  # minutes and seconds
        texts = texts.str.replace(r"^(\d\d?:\d\d\.)", r"0:\1", regex=True)
    return _parse_timestamps("ISO8601", False, (f"{EPOCH} " + texts).where(texts != "", ""))


def _parse_timestamps(date_format: str | None, day_first: bool, fields: Sequence[str]) -> Floats:
    texts = pd.Series(fields, dtype=object)
    times = pd.to_datetime(texts, "coerce", day_first, utc=True, format=date_format or "mixed")
    seconds = convert_to_seconds(times)
    if date_format and (is_unparsed := np.isnan(seconds)).any():  # as whole seconds among fractions
        seconds[is_unparsed] = _parse_timestamps(None, day_first, texts[is_unparsed].tolist())
    return seconds


def format_timestamp(seconds: float) -> str:
    """Return parsed seconds in ISO 8601, without the date if they are a time of day.

    >>> format_timestamp(90_000.25), format_timestamp(61)
    ('2000-01-02T01:00:00.250000', '00:01:01')
    """
    if not np.isfinite(seconds):
        return ""
    time = datetime.fromisoformat(EPOCH) + timedelta(seconds=seconds)
    return time.isoformat().removeprefix(f"{EPOCH}T")


def convert_to_seconds(times: pd.Series) -> Floats:
    """Convert pandas datetimes or timedeltas. A datetime with no time zone counts as UTC."""
    if times.dtype.kind == "M":
        times = times - pd.Timestamp(EPOCH, tz=None if times.dt.tz is None else "UTC")
    return np.array(times.dt.total_seconds(), np.float64)
