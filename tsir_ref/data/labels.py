"""Labels to and from their text in a file, whatever its format."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from decimal import Decimal
from reprlib import repr as brief

import numpy as np

from tsir_ref.data.tables.fields import is_missing, is_number, normalize_text
from tsir_ref.messages import build_message, format_options
from tsir_ref.types import Labels

MAX_LABEL = 256
"""Characters in a label, group or id. NumPy gives each the room of the longest."""

type Place = Callable[[int], str]
"""Says where series i is, for a message: ``"line 12"``."""

_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]*)?([eE][+-]?[0-9]{1,3})?")
_CODE = re.compile(r"0[0-9]")


def parse_labels(
    texts: Sequence[str],
    place: Place = "series {}".format,
    like: Labels | None = None,
    what: str = "label",
) -> Labels:
    """Return integers if every label is a whole number, and otherwise text; or ``like``'s type.

    >>> parse_labels(["2.0000000e+00", "-1"]).tolist(), parse_labels(["2", "007"]).tolist()
    ([2, -1], ['2', '007'])
    """
    codes = {text: code for code, text in enumerate(dict.fromkeys(texts))}
    names = [normalize_text(text) for text in codes]
    convert = _own_type(names) if like is None else _type_of(like)
    labels = []
    for text, name in zip(codes, names, strict=True):
        try:
            labels.append(convert(_checked(name)))
        except ValueError as error:
            raise ValueError(f"{place(texts.index(text))}: the {what} {error}") from None
    return np.array(labels)[np.fromiter(map(codes.__getitem__, texts), np.intp, len(texts))]


def format_labels(y: Labels) -> list[str]:
    """Return each label's text, refusing any that would load as something else."""
    texts = [str(label) for label in y]
    for label, text, loaded in zip(y, texts, parse_labels(texts).tolist(), strict=True):
        if "\r" in text or (isinstance(label, str) and text != str(loaded)):
            loaded = loaded.replace("\r", "\n") if isinstance(loaded, str) else loaded
            raise ValueError(f"label {text!a} would load as {loaded!a}; save as .npz to keep it")
    return texts


def check_classes(y: Labels) -> None:
    """Refuse a target that is a quantity: fractions, most of which come only once."""
    if y.dtype.kind != "U":
        return
    names = set(y.tolist())
    if len(names) > max(len(y) / 2, 10) and all(map(is_number, names)):
        fraction = next((name for name in y.tolist() if whole_number(name) is None), None)
        if fraction is not None:
            raise regression_error(f"{len(names)} different labels such as {fraction}")


def check_distinct_classes(labels: Sequence[str], declared: Sequence[str]) -> None:
    """Refuse two classes that a header declares and that would load as one, such as 1 and 1.0."""
    declared_texts = set(declared)
    texts = [text for text in dict.fromkeys(labels) if text and not is_missing(text)]
    convert = _own_type(texts)
    first_spellings: dict[int | str, str] = {}
    for text in filter(declared_texts.__contains__, texts):
        if (first := first_spellings.setdefault(convert(text), text)) != text:
            raise ValueError(
                f"the declared classes {first!r} and {text!r} are the same number; rename one"
            )


def regression_error(sign: str) -> ValueError:
    return ValueError(f"this is a regression file ({sign}), and classes are needed")


def list_label_warnings(y: Labels, in_rows: bool) -> list[str]:
    """Point out labels that are legal but may be a slip."""
    names = np.unique(y).tolist()
    if in_rows and len(names) == len(y) > 2:
        option = format_options(label=...)
        return [
            build_message(
                t"No two series share a label. If those are ids, name the classes with {option}"
            )
        ]
    first: dict[str, str] = {}
    for name in names if y.dtype.kind == "U" else []:
        twin = first.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), name)
        if twin != name:
            return [f"The labels {twin!r} and {name!r} look alike, and are separate classes."]
    return []


def whole_number(text: str) -> int | None:
    if not _NUMBER.fullmatch(text):
        return None
    number = Decimal(text)  # A float would merge long ids that differ in the last digit.
    return int(number) if abs(number) < 2**63 and number == int(number) else None


def canonicalize_label(label: object) -> Decimal | str:
    """What two spellings of one class share, such as ``2``, ``"2"`` and ``"2.0e+00"``."""
    text = normalize_text(str(label))
    return Decimal(text) if _NUMBER.fullmatch(text) else text


def _checked(name: str) -> str:
    if not name:
        raise ValueError("is missing")
    if len(name) > MAX_LABEL:
        raise ValueError(f"{brief(name)} is longer than {MAX_LABEL} characters")
    return name


def _own_type(names: list[str]) -> Callable[[str], int | str]:
    """NA is a class among words, but a missing label among numbers. 007 is a code."""
    present = [name for name in names if not is_missing(name)]
    whole = all(whole_number(name) is not None and not _CODE.match(name) for name in present)
    return _as_integer if present and whole else str


def _type_of(classes: Labels) -> Callable[[str], int | str]:
    if classes.dtype.kind not in "UO":
        return _as_integer
    known = set(classes.tolist())
    spelling = {canonicalize_label(name): name for name in sorted(known)}
    return lambda name: name if name in known else spelling.get(canonicalize_label(name), name)


def _as_integer(name: str) -> int:
    number = whole_number(name)
    if number is None:
        problem = "marks a missing value" if is_missing(name) else "is not a whole number"
        raise ValueError(f"{brief(name)} {problem}, and the classes are whole numbers")
    return number
