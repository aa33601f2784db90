"""One field of a table, as people and programs write it: a number, a word, or nothing."""

import csv
import math
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from io import StringIO
from reprlib import repr as brief

from tsir_ref.data.ambiguity import AmbiguityError
from tsir_ref.messages import build_message, format_options

MISSING = frozenset(["", "?", "nan", "na", "n/a", "#n/a", "<na>", "null", "none"])
"""How a missing value is spelled, in lower case."""

_DOTTED_CODE = re.compile(r"(?!\d{1,3}(\.\d{3})+\s*$)\d+(\.\d+){2,}\s*$")
"""A date or a version, such as 5.3.2021, unlike 1.234.567."""
_NUMBER = re.compile(
    rf"\s*+(?!{_DOTTED_CODE.pattern})"
    r"[+\N{MINUS SIGN}-]?[.,]?\d[\d.,\N{NBSP}\N{NNBSP}]*+([eE][+-]?\d+)?\s*"
)
_DECORATED_NUMBER = re.compile(
    r"0[xX][\da-fA-F]+"
    r"|[(\[$€£<>~+-]* ?\d[\d.,]*([eE][+-]?\d+)? ?([)\]%°€-]|[^\W\d][^\s\d]{0,5}|°[CF])?"
)
_THOUSANDS_MARKS = frozendict({".": ",\N{NBSP}\N{NNBSP}", ",": ".\N{NBSP}\N{NNBSP}"})
_GROUPED_NUMBER = frozendict(
    (decimal, re.compile(rf"[+-]?[1-9]\d{{0,2}}([{marks}]\d{{3}})+([{decimal}]\d*)?"))
    for decimal, marks in _THOUSANDS_MARKS.items()
)
_AMBIGUOUS_NUMBER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
# Text that already has apostrophes before a formula gets one more, so that undoing is exact.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=@+-])")
_SIGNED_NUMBER = re.compile(r"[+-]((\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?)?")


def normalize_text(text: str) -> str:
    """Drop invisible differences: outer spaces, and how an accent is encoded."""
    return unicodedata.normalize("NFC", text.replace("\0", "").strip())


def is_missing(field: str) -> bool:
    return field.strip().lower() in MISSING


@lru_cache(maxsize=4096)  # the rules inspect the same few rows many times
def is_number(field: str) -> bool:
    """Whether a field is written as a number, whichever the decimal mark."""
    return _NUMBER.fullmatch(field) is not None


def is_word(field: str) -> bool:
    return not is_number(field) and not is_missing(field)


def is_decorated_number(field: str) -> bool:
    """Whether a field is a number with a unit, a currency or brackets, or a plain one.

    >>> [is_decorated_number(field) for field in ("(1.5)", "5 kg", "12%", "5 / 9", "s1")]
    [True, True, True, False, False]
    """
    return bool(_DECORATED_NUMBER.fullmatch(field.strip())) and not _DOTTED_CODE.match(field)


def parse_number(field: str, decimal: str = ".") -> float:
    """Return a field's value, or NaN if it is marked as missing.

    >>> parse_number("1,234.5"), parse_number("1.234,5", ","), parse_number("n/a")
    (1234.5, 1234.5, nan)
    """
    text = field.strip().replace("\N{MINUS SIGN}", "-")
    if text.lower() in MISSING:
        return math.nan
    if _GROUPED_NUMBER[decimal].fullmatch(text):
        text = re.sub(f"[{_THOUSANDS_MARKS[decimal]}]", "", text)
    try:
        if "_" in text or _THOUSANDS_MARKS[decimal][0] in text:  # float() would take 1_0 and 1.5.
            raise ValueError
        return float(text.replace(decimal, "."))
    except ValueError:
        problem = f"{brief(field.strip())} is not a number"
        if is_number(field):
            problem = build_message(t"{problem} with {format_options(decimal=decimal)}")
        raise ValueError(problem) from None


def parse_number_or_nan(field: str) -> float:
    """Return a field's value before the table's decimal mark is known, or NaN if it has none."""
    try:
        return parse_number(field, _get_decimal_mark(field))
    except ValueError:
        return math.nan


def detect_decimal_mark(columns: list[list[tuple[int, str]]], delimiter: str | None) -> str:
    """Return the decimal mark, or refuse if 1,234 could be either.

    Each column is a list of (line number, field) pairs.
    """
    marked = []
    has_unmarked = False
    has_mixed_column = False
    for column in columns:
        numbers = [(line, field.strip()) for line, field in column if is_number(field)]
        with_marks = [(line, field) for line, field in numbers if "," in field or "." in field]
        has_unmarked |= len(with_marks) < len(numbers)
        has_mixed_column |= 0 < len(with_marks) < len(numbers)
        marked += with_marks
    marks = [
        _get_decimal_mark(field) for _, field in marked if not _AMBIGUOUS_NUMBER.fullmatch(field)
    ]
    if marks or not marked:
        return max(".,", key=marks.count)
    line, field = min(marked, key=lambda number: number[0])
    # A point groups thousands only in locales that do not delimit by commas, and 999 goes unmarked.
    may_group = has_unmarked if delimiter == ";" else has_mixed_column and delimiter != ","
    if "." in field and not may_group:
        return "."
    raise AmbiguityError(
        f"line {line}: the mark in {field!r} may be for decimals or for thousands",
        {"decimal": ","},
        {"decimal": "."},
    )


def _get_decimal_mark(field: str) -> str:
    """Return the decimal mark that one number implies. A mark that comes twice groups thousands."""
    last_mark = "," if field.rfind(",") > field.rfind(".") else "."
    return last_mark if field.count(last_mark) < 2 else _THOUSANDS_MARKS[last_mark][0]


def as_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run.

    >>> [as_cell(text) for text in ("=1+1", "-1", "+", "walk")]
    ["'=1+1", '-1', '+', 'walk']
    """
    return "'" + text if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def unescape_formula(field: str) -> str:
    """Undo `as_cell`, and change nothing else."""
    return field[1:] if field[:1] == "'" and as_cell(field[1:]) == field else field


def format_csv_line(fields: Iterable[object], delimiter: str = ",") -> str:
    r"""The csv module quotes only what ends its own lines, so it is told that both marks do.

    >>> format_csv_line(["a\rb", 1])
    '"a\rb",1\n'
    """
    line = StringIO()
    csv.writer(line, delimiter=delimiter, lineterminator="\r\n").writerow(fields)
    return line.getvalue()[:-2] + "\n"
