"""What a column's name says it is for. Names are matched as lower-case words joined by ``_``."""

import re
from enum import Enum, auto
from functools import lru_cache
from statistics import mode


def _compile(*alternatives: str, suffix: str = "") -> re.Pattern[str]:
    return re.compile(f"({'|'.join(' '.join(alternatives).split())}){suffix}")


ID_SUFFIX = "(_?(id|no|nr|num|number|index|idx|name|code))?"

LABEL = _compile("label class target class_?(label|val)")
LABEL_SYNONYM = _compile(
    "(.*_)?(label|class) target activity gesture category action exercise", suffix=ID_SUFFIX
)
SUBJECT = _compile("group subject subj patient participant user person volunteer", suffix=ID_SUFFIX)
RECORDING = _compile(
    "(?!dim|chan|read|sens|row|packet)(.*_)?id recording record rec series sequence seq case",
    "instances? take trial run rep repetition segment window session sample_name epoch",
    "file(_?name)? name key",
    suffix=ID_SUFFIX,
)
COUNTER = _compile(
    r"idx index row(_?id)? unnamed(_0(_\d+)?)? level_0 (.*_)?counter",
    "(sample|packet)(_?(no|nr|num|number|index|idx|count))? packet_?id",
)
"""A column that numbers the rows."""

TIME = _compile(
    r".*_timestamp(_\D*)?",
    r"(\D*_)?(time_?stamps?|(date_?)?time|elapsed|millis|micros|nanos)(_(?!to_|of_(?!day))\D*)?",
    r"(\D*_)?(milli|micro|nano)?seconds(_\D*)? t(_?[mun]?s(ec)?)? [mu]s secs? zeit",
    "(time_?)?step(_id)? time_?points? reading_id ticks? frame time_index",
)
METADATA = _compile("date fold notes? comments? remarks?")

CHANNEL_KEY = _compile("channel dim dimension variable sensor signal axis lead", suffix=ID_SUFFIX)
"""In a table with a row for each value, the column that says which channel it belongs to."""

VALUE = _compile("values?")

NUMBERED_CHANNEL = _compile(r"(ch|chan|channel|dim|dimension|axis|lead)_\d+")
CHANNEL = _compile(
    r"(\D*_)?[agmq]?[xyz](_\D*)? (\D*_)?(roll|pitch|yaw) values? lead(_.*)?",
    r"(.*_)?(acc|gyr|mag|imu|ecg|ekg|emg|eeg|eog|ppg|adc|sensor|signal|volt).*",
)
TIME_STEP = _compile(
    r"(t|time|step|point|pt|sample|frame|lag|h|hour|day|week|month|min|minute)_\d+ \d+_\d+_\d+.*",
    "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(uary|ruary|ch|il|e|y|ust|t|t?ember|ober)?(_\d+)?",
    "(mon|tue|wed|thu|fri|sat|sun)((s|nes|rs|ur)?day)?",
)
"""In a wide table, a column that holds one time step of every series."""

ROLES = LABEL, LABEL_SYNONYM, SUBJECT, RECORDING, COUNTER, TIME, METADATA
"""Every kind of name that is not a measurement's."""

SAVED_TIME_NAME = "time_index"
"""What `save` calls the time. Every column after it is a channel."""

SAVED_RATE_NAME = "sample_rate"
"""The column just before that time, in which `save` repeats the sample rate in Hz."""

MAX_NUMBERED_SENSORS = 12
"""``emg_1`` to ``emg_8`` are channels, but ``ecg_1`` to ``ecg_187`` are one heartbeat."""

_UNIT = re.compile(
    r"[(\[].*[)\]]|-|%|°.*|deg.*|hh:mm.*|(milli)?sec(ond)?s?|counts?|rad|\w{1,4}/\(?s.*"
    r"|[kmunµ\N{GREEK SMALL LETTER MU}h]?(s|g|V|A|N|T|Hz|Pa|m)"
)
_SECONDS_PER_UNIT = frozendict(
    {
        "ms(ec)?|millis.*": 1e-3,
        "[u\N{GREEK SMALL LETTER MU}]s(ec)?|micros.*": 1e-6,
        "ns(ec)?|nanos.*": 1e-9,
        "s(ec(ond)?s?)?": 1.0,
        "min(ute)?s?": 60.0,
        "h|hours?": 3600.0,
    }
)


class NameKind(Enum):
    """What a measurement column's name suggests."""

    TIME_STEP = auto()
    CHANNEL = auto()
    NUMBERED = auto()
    """One of a sequence that may be either, as ``v1`` and ``400nm`` are."""
    UNKNOWN = auto()
    UNNAMED = auto()


def strip_unit(name: str) -> str:
    """
    >>> strip_unit("Time (s)"), strip_unit("x[0]")
    ('Time', 'x[0]')
    """
    return re.sub(r"\s*[(\[](?!\d+[)\]]).*[)\]]\s*$", "", name) or name


@lru_cache(maxsize=4096)
def normalize_name(name: str) -> str:
    """
    >>> normalize_name("accX (m/s²)"), normalize_name("Record ID"), normalize_name("ch12")
    ('acc_x', 'record_id', 'ch_12')
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", strip_unit(name[:100])).casefold()
    return "_".join(re.findall(r"\d+|[^\W\d_]+", spaced))


def matches_name(name: str, *patterns: re.Pattern[str]) -> bool:
    """A capital T, alone or with a number, matches nothing: it is as often a temperature."""
    if name[:1] == "T" and re.fullmatch(r"T[ _]?\d*", strip_unit(name)):
        return False
    normalized = normalize_name(name)
    if normalized.startswith("epoc") and parse_time_unit(name):  # Unix time, not an EEG epoch
        normalized = "time"
    return any(pattern.fullmatch(normalized) for pattern in patterns)


def is_role_name(name: str) -> bool:
    return bool(name) and not name[1:].isdigit() and matches_name(name, *ROLES)


def is_channel_name(name: str) -> bool:
    return matches_name(name, CHANNEL, NUMBERED_CHANNEL)


def is_unit(name: str) -> bool:
    return bool(_UNIT.fullmatch(name.strip()))


def is_numbered(name: str) -> bool:
    """Whether the name is one of a sequence, as t3, 400nm and March are."""
    if name[-1:].isdigit():
        return True
    return bool(re.search(r"\d", strip_unit(name))) or matches_name(name, TIME_STEP)


def remove_id_suffix(name: str) -> str:
    """
    >>> remove_id_suffix("activity_id"), remove_id_suffix("ActivityName")
    ('activity', 'activity')
    """
    return re.sub(f"{ID_SUFFIX}$", "", normalize_name(name))


def parse_time_unit(name: str) -> float | None:
    """Return the seconds in a time column's unit, if its name gives one.

    >>> parse_time_unit("t_ms"), parse_time_unit("Time (s)"), parse_time_unit("time")
    (0.001, 1.0, None)
    """
    words = normalize_name(re.sub(r"[][()]", " ", name)).split("_")
    for pattern, seconds in _SECONDS_PER_UNIT.items():
        if any(re.fullmatch(pattern, word) for word in words):
            return seconds
    return None


def classify_names(names: list[str]) -> NameKind:
    """Return the kind of most of a table's measurement names."""

    def classify_name(name: str) -> NameKind:
        if matches_name(name, TIME_STEP) or re.fullmatch(r"\d\d?:\d\d", name):
            return NameKind.TIME_STEP
        if matches_name(name, NUMBERED_CHANNEL):
            return NameKind.CHANNEL
        if matches_name(name, CHANNEL) and (
            len(names) <= MAX_NUMBERED_SENSORS or not is_numbered(name)
        ):
            return NameKind.CHANNEL
        return NameKind.NUMBERED if is_numbered(name) else NameKind.UNKNOWN

    sample = names[:: len(names) // 20 + 1]
    return mode([classify_name(name) for name in sample if name] or [NameKind.UNNAMED])
