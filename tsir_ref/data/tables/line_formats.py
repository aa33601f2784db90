"""Lines as serial ports and loggers write them, rewritten as plain delimited text."""

import re
from collections import Counter
from dataclasses import dataclass, field

from tsir_ref.data.tables.fields import is_number

type ValueCounts = tuple[tuple[str, int], ...]
"""Each name of a row, and how many values follow it."""

ARRIVAL_TIME = r"\d\d:\d\d:\d\d\.\d+"
"""Arduino's serial monitor puts this and an arrow before each line."""

_ARRIVAL_PREFIX = re.compile(rf"(?m)^({ARRIVAL_TIME}) -> ?")
_BRACKETED_ROW = re.compile(r"(?m)^[ \t]*[(\[]([^][()\n]*)[)\]],?[ \t]*$")
_NAME = re.compile(r"(?:^|(?<=[\s,;|]))([^\W\d][\w .()/°-]{0,40}?) *[:=]")
_VALUE = r"([^\s,;|:=]+)"
_SEPARATOR = r"[ \t,;|]+"
_SINGLE_QUOTED = re.compile(r"(?m)(?:^|(?<=[,;\t]))'([^'\"\n]*)'(?=[,;\t]|$)")
_SINGLE_QUOTED_ROW = re.compile(r"'[^'\"]*'([,;\t]'[^'\"]*')+")
_FINAL_SEMICOLON = re.compile(r"(?m);$")


@dataclass
class LineFormat:
    """Substitutions that turn a file's lines into delimited text, and what the format implies.

    Attributes:
        names: The column names of ``name:value`` rows, which have no header.
        has_arrival_times: Whether each line starts with the serial monitor's time.
        is_log: Whether the format is one in which each line is a time step.
    """

    substitutions: list[tuple[re.Pattern[str], str]] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    has_arrival_times: bool = False
    is_log: bool = False

    def rewrite(self, text: str, delimiter: str | None) -> str:
        """Rewrite whole lines. Their number stays the same."""
        if not self.has_arrival_times:
            return self.rewrite_payloads(text)
        lines = []
        for line in text.split("\n"):
            prefix = _ARRIVAL_PREFIX.match(line)
            payload = self.rewrite_payloads(line[prefix.end() :] if prefix else line)
            has_both = prefix and payload.strip()
            lines.append(
                f"{prefix[1]}{delimiter or ' '}{payload}" if prefix and has_both else payload
            )
        return "\n".join(lines)

    def rewrite_payloads(self, text: str) -> str:
        """Rewrite lines that have no arrival times."""
        for pattern, replacement in self.substitutions:
            text = pattern.sub(replacement, text)
        return text


def detect_line_format(lines: list[str]) -> tuple[LineFormat, list[str]]:
    """Return the format of a sample of non-blank lines, and their rewritten payloads."""
    line_format = LineFormat()
    # Under a header such as save writes, "a:1" is a label.
    has_label_header = re.match(r"(\w+[,\t])*label[,\t]", lines[0])
    has_quoted_header = _SINGLE_QUOTED_ROW.fullmatch(lines[0])
    lines = [line[:1000] + line[1000:][-1:] for line in lines[-30:]]

    def count_matches(pattern: re.Pattern[str]) -> int:
        return sum(map(bool, map(pattern.match, lines)))

    if 2 * count_matches(_ARRIVAL_PREFIX) > len(lines):
        line_format.has_arrival_times = line_format.is_log = True
        lines = [_ARRIVAL_PREFIX.sub("", line) for line in lines]
    if 2 * count_matches(_BRACKETED_ROW) > len(lines):
        line_format.substitutions.append((_BRACKETED_ROW, r"\1"))
        line_format.is_log |= lines[-1].lstrip().startswith("(")
    elif has_quoted_header or count_matches(_SINGLE_QUOTED) == len(lines) > 1:
        line_format.substitutions.append((_SINGLE_QUOTED, r'"\1"'))
    elif not has_label_header and (value_counts := _find_named_values(lines)):
        for name, count in value_counts:
            line_format.names += [f"{name} {i + 1}" for i in range(count)] if count > 1 else [name]
        groups = ",".join(rf"\g<{index + 1}>" for index in range(len(line_format.names)))
        line_format.substitutions.append((_compile_named_values(value_counts), groups))
        line_format.is_log = True
    elif 2 * sum(line.count(";") == 1 and line.endswith(";") for line in lines) > len(lines) > 1:
        line_format.substitutions.append((_FINAL_SEMICOLON, ""))
    return line_format, [line_format.rewrite_payloads(line) for line in lines]


def _find_named_values(lines: list[str]) -> ValueCounts:
    """Return the names, if most lines are like ``ax:0.1,ay:0.2`` or ``acc: 1 2 3``."""
    candidates = Counter(filter(None, map(_count_named_values, lines)))
    for value_counts, _ in candidates.most_common(1):
        pattern = _compile_named_values(value_counts)
        if 2 * sum(bool(pattern.match(line)) for line in lines) > len(lines) > 1:
            return value_counts
    return ()


def _count_named_values(line: str) -> ValueCounts:
    """A name is followed by numbers, or by one word."""
    if not _NAME.match(line := line.strip()):
        return ()
    # A word after a colon is a value, and so must not begin the next name.
    parts = _NAME.split(re.sub(r"([:=]) +", r"\1", line))[1:]
    counts = [sum(map(is_number, re.split(_SEPARATOR, values))) for values in parts[1::2]]
    pairs = zip(parts[::2], counts, strict=True)
    return tuple((name, max(count, 1)) for name, count in pairs) if any(counts) else ()


def _compile_named_values(value_counts: ValueCounts) -> re.Pattern[str]:
    """Match a line with exactly these names in this order, and perhaps a unit at its end."""
    pairs = _SEPARATOR.join(
        rf"{re.escape(name)} *[:=] *{_SEPARATOR.join([_VALUE] * count)}"
        for name, count in value_counts
    )
    return re.compile(rf"(?m)^[ \t]*{pairs}(?: [^\W\d][^\s:=]*)?[ \t,;]*$")
