"""The text of an ARFF file: attribute declarations, and the fields of a row."""

import re
from collections.abc import Iterator
from reprlib import repr as brief
from typing import NamedTuple

NOMINAL = "nominal"
RELATIONAL = "relational"

_QUOTED = r"""'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)\""""
_FIELDS = frozendict(
    (
        delimiter,
        re.compile(
            rf"""\s*(?:{_QUOTED}|(\{{[^}}]*\}}|[^{delimiter}%'"]*))"""
            rf"[^\S{delimiter}]*({delimiter}|%.*|$)"
        ),
    )
    for delimiter in ",\t"
)
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+(?:{_QUOTED}|([^\s{{]+))\s*(\{{|\w+)")
_NOMINAL_VALUE = re.compile(rf"""{_QUOTED}|([^\s,'"}}][^\t,'"}}]*)|\}}.*""")
_SPECIAL_CHARACTER = re.compile(r"""['"%{]""")
_ESCAPES = frozendict(n="\n", r="\r", t="\t")


class Attribute(NamedTuple):
    name: str
    type: str
    """In lower case."""
    values: list[str]
    """Those that a nominal attribute declares."""


def read_attributes(lines: Iterator[tuple[int, str]]) -> list[Attribute]:
    """Read up to ``@data``. The attributes within a relational one are skipped."""
    attributes: list[Attribute] = []
    is_nested = False
    for line_number, line in lines:
        if match := _ATTRIBUTE.match(line):
            if not is_nested:
                attributes.append(_parse_attribute(match))
                is_nested = attributes[-1].type == RELATIONAL
            continue
        tag = line.split()[0].lower()
        if tag.startswith("@data") and attributes:
            return attributes
        if tag == "@end":
            is_nested = False
        elif tag != "@relation":
            raise ValueError(f"line {line_number}: expected @attribute or @data, not {brief(line)}")
    raise ValueError("no series found: there is no @data line")


def _parse_attribute(match: re.Match[str]) -> Attribute:
    if match[4] != "{":
        return Attribute(_unescape(match), match[4].lower(), [])
    values = _NOMINAL_VALUE.finditer(match.string, match.end())
    declared = [_unescape(value).strip() for value in values if value.lastindex]
    return Attribute(_unescape(match), NOMINAL, declared)


def detect_delimiter(line: str) -> str:
    """Return a tab if a row has one and no comma, outside quotes and comments."""
    if "\t" not in line:
        return ","
    unquoted = re.sub(_QUOTED, "", line).partition("%")[0]
    return "," if "," in unquoted else "\t"


def is_plain(line: str) -> bool:
    """Whether a row has no quote, comment, weight or missing value."""
    return not any(character in line for character in "'\"%{?")


def split_fields(line_number: int, line: str, width: int) -> list[str]:
    """Return a row's fields, with a missing value as an empty one."""
    if line[0] == "{":
        raise ValueError(f"line {line_number}: sparse rows cannot be read")
    delimiter = detect_delimiter(line)
    # Most of a row is usually plain numbers, which need no pattern.
    special = _SPECIAL_CHARACTER.search(line)
    position = line.rfind(delimiter, 0, special.start() if special else None) + 1
    fields = line[:position].split(delimiter)[:-1]
    if "?" in line:
        fields = ["" if field.strip() == "?" else field for field in fields]
    while match := _FIELDS[delimiter].match(line, position):
        if match[3] is None:
            fields.append(_unescape(match))
        else:
            fields.append("" if match[3].strip() == "?" else match[3].strip())
        if match[4] != delimiter:
            break
        position = match.end()
    else:
        raise ValueError(f"line {line_number}: bad quotes in {brief(line)}")
    if len(fields) == width + 1 and fields[-1].startswith("{"):  # the row's weight
        fields.pop()
    if len(fields) != width:
        quantity = "few" if len(fields) < width else "many"
        raise ValueError(f"line {line_number}: {brief(line)} has too {quantity} values")
    return fields


def _unescape(match: re.Match[str]) -> str:
    text = match[1] or match[2] or match[3] or ""
    if "\\" not in text:
        return text
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text)


def quote_text(text: str, quote: str) -> str:
    if re.fullmatch(r"[\w.+-]+", text):
        return text
    escaped = re.sub(r"""["'\\]""", r"\\\g<0>", text).replace("\n", r"\n").replace("\t", r"\t")
    return quote + escaped + quote
