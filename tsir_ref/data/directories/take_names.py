"""The conventions by which a name such as ``s2_tap_03`` gives a class."""

import re
from collections.abc import Sequence

_SEPARATORS = "-_. ()"
_SEPARATOR = re.compile(r"(?<=.)[-_. ()]+")


def _compile_part(pattern: str) -> re.Pattern[str]:
    """Match whole parts of a name, with the separators before them."""
    return re.compile(rf"(?i)(?:^|(?<=.)[-_. (]+)(?:{pattern})(?:\)|$|(?=[-_. (]))")


SUBJECT = _compile_part(r"(subject|subj?|user|participant|person)[-_ ]?\d+|(?<!.)s\d\d?")
TAKE = _compile_part(r"(take|trial|rep|session|recording|rec)[-_ ]?\d+")
TIMESTAMP = _compile_part(
    r"(\d{4}[-_]\d\d[-_]\d\d?|\d{8})([-_ T]\d\d[-_.:]?\d\d([-_.:]?\d\d)?)?([-_ ]\d+$)?"
    r"|(?=[a-f]*\d)[\da-f]{8,}|(?=[a-f]*\d+[a-f])[\da-f]{6,}"
)
"""A date, with any time of day and number after it; or a long decimal or hexadecimal id."""

_EDGE_IMPULSE_ID = re.compile(r"(\.json)?\.((?=[a-f]*\d)[\da-f]{4,}|[\da-v]{8})(\..*)?$")
_WORDS_AFTER_NUMBER = re.compile(r"(?<=\d)([-_. ]+[^\W\d_]+)+$")
_WORDS_BEFORE_NUMBER = re.compile(r"^([^\W\d_]+[-_. ]+)+(?=\d+[-_. ]+[^\W\d_])")
_LETTER = re.compile(r"[^\W\d_]")
_COPY_NUMBER = re.compile(r" ?\(\d+\)$")
_LAST_NUMBER = re.compile(r"(^|[-_. ]+)\d+$")
_FIRST_NUMBER = re.compile(r"^\d+[-_. ]+")
_ATTACHED_NUMBER = re.compile(r"(?<=[^\W\d_]{2})\d+$")
_ABBREVIATED_SUBJECTS = [_compile_part(rf"{letter}\d\d?") for letter in "sp"]
_ABBREVIATED_TAKES = [_compile_part(rf"{letter}\d\d?") for letter in "tr"]


def split_name(name: str) -> list[str]:
    """
    >>> split_name("_idle.7a (2)")
    ['_idle', '7a', '2']
    """
    return list(filter(None, _SEPARATOR.split(name)))


def remove_take_ids(names: Sequence[str]) -> list[str]:
    """Remove from each name its subject, its timestamp and one take number.

    >>> remove_take_ids(["s1_sit-down_01", "fault_1_01", "3_tap", "up2.9f3a.gf", "eeg_P300"])
    ['sit-down', 'fault_1', 'tap', 'up2', 'eeg_P300']
    >>> remove_take_ids(["wave1", "wave2", "tap1"]), remove_take_ids(["fault1", "fault2", "idle"])
    (['wave', 'wave', 'tap'], ['fault1', 'fault2', 'idle'])
    """
    subjects = [SUBJECT, *_find_shared_patterns(_ABBREVIATED_SUBJECTS, names)]
    takes = [TAKE, *_find_shared_patterns(_ABBREVIATED_TAKES, names), _COPY_NUMBER]
    # An id may happen to have no digit, but then so may a word of 8 letters.
    ids = [match[2] for match in map(_EDGE_IMPULSE_ID.search, names) if match]
    if not all(map(str.isalpha, ids)):
        takes.insert(0, _EDGE_IMPULSE_ID)
    classes = []
    has_take_numbers = False
    for name in _remove_shared_words([_remove_parts(name, *subjects) for name in names]):
        patterns = takes if TIMESTAMP.search(name) else [*takes, _LAST_NUMBER, _FIRST_NUMBER]
        if take := next((pattern for pattern in patterns if pattern.search(name)), None):
            name = _remove_parts(name, take)
            has_take_numbers = True
        classes.append(_remove_parts(name, TIMESTAMP))
    if has_take_numbers or not all(map(_ATTACHED_NUMBER.search, classes)):
        return classes
    stems = [_ATTACHED_NUMBER.sub("", name) for name in classes]
    are_numbered_classes = len(set(stems)) == 1 and len(set(classes)) < len(classes)
    return classes if are_numbered_classes else stems


def _remove_shared_words(names: list[str]) -> list[str]:
    """Bring the number to the end of ``walk_01_acc``, if every name has that word beyond it."""
    for pattern in _WORDS_AFTER_NUMBER, _WORDS_BEFORE_NUMBER:
        words = {match and match[0] for match in map(pattern.search, names)}
        stripped = [pattern.sub("", name) for name in names]
        if len(words) == 1 and all(map(_LETTER.search, stripped)):
            names = stripped
    return names


def _find_shared_patterns(
    patterns: list[re.Pattern[str]], names: Sequence[str]
) -> list[re.Pattern[str]]:
    return [pattern for pattern in patterns if all(map(pattern.search, names))]


def _remove_parts(name: str, *patterns: re.Pattern[str]) -> str:
    for pattern in patterns:
        if match := pattern.search(name):
            before = name[: match.start()]
            after = name[match.end() :]
            name = before + after if before else after.lstrip(_SEPARATORS)
    return name


def remove_shared_parts(classes: Sequence[str]) -> list[str]:
    """Remove the leading and trailing parts that several classes all have.

    >>> remove_shared_parts(["imu_sit_down_raw", "imu_tap_raw"])
    ['sit_down', 'tap']
    """
    classes = list(classes)
    for pattern in r"^[^-_. ]+[-_. ]+(?=[^-_. ])", r"(?<=[^-_. ])[-_. ]+[^-_. ]+$":
        while len(distinct := set(classes)) > 1:
            ends = {match and match[0] for match in (re.search(pattern, name) for name in distinct)}
            if len(ends) > 1 or None in ends:
                break
            classes = [re.sub(pattern, "", name, count=1) for name in classes]
    return classes


def parse_classes(names: Sequence[str]) -> list[str]:
    return remove_shared_parts(remove_take_ids(names))


def find_name_conflict(names: Sequence[str]) -> str | None:
    """Return why `parse_classes` might merge or invent classes, if it might."""
    stems = remove_take_ids(names)
    classes = set(remove_shared_parts(stems))
    if len(classes) < 2 or "" in classes:
        return "the names do not give several classes once their take numbers are removed"
    numbered = [stem for name, stem in zip(names, stems, strict=True) if name != stem]
    unnumbered = [name for name, stem in zip(names, stems, strict=True) if name == stem]
    has_only_copies = all(_COPY_NUMBER.search(name) for name in set(names) - set(unnumbered))
    if unnumbered and len(set(stems)) < len(set(names)) and not has_only_copies:
        return f"{unnumbered[0]!r} has no take number, so {numbered[0]!r} may be several classes"
    parts = [split_name(name) for name in classes]
    shares_first_part = len({words[0] for words in parts}) < len(parts)
    endings = [tuple(words[1:]) for words in parts if words[1:]]
    if shares_first_part and len(set(endings)) < len(endings):
        return "both the first part of the names and the rest recur, so either may be the class"
    words = {tuple(filter(None, (word.rstrip("0123456789") for word in name))) for name in parts}
    has_numbers = all(any(word[-1].isdigit() for word in name) for name in parts)
    if has_numbers and 1 < len(words) < len(parts):
        return "every class would have a number, which may be a take's or a subject's"
    return None
