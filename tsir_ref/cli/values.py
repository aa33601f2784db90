"""Parse the values of options. Nothing heavy is imported here."""

from argparse import ArgumentTypeError
from collections.abc import Callable
from contextlib import suppress

from tsir_ref.methods import METHODS


def share(text: str) -> float:
    """``10%`` as the fraction 0.1."""
    with suppress(ValueError):
        if text.endswith("%") and 0 <= float(text[:-1]) <= 100:
            return round(float(text[:-1]) / 100, 12)
    raise ArgumentTypeError(f"expected a share from 0% to 100%, with its %, not {text!r}")


def share_or_count(text: str) -> float:
    """``30%`` is a share and ``30`` is a count."""
    if not (text.endswith("%") or text.isdecimal()):
        raise ArgumentTypeError(f"expected a share (30%) or a count (30), not {text!r}")
    if keep := int(text) if text.isdecimal() else share(text):
        return keep
    raise ArgumentTypeError("must be more than 0")


def or_auto(parse: Callable[[str], float]) -> Callable[[str], float | str]:
    return lambda text: text if text == "auto" else parse(text)


def budgets(text: str) -> list[float | str | None]:
    """
    >>> budgets("10%, 30,auto,osp")
    [0.1, 30, 'auto', None]
    """
    return [budget(word.strip().lower()) for word in text.split(",")]


def budget(text: str) -> float | str | None:
    return None if text == "osp" else or_auto(share_or_count)(text)


def names(text: str) -> list[str]:
    """Methods, with commas between them. A repeat counts once."""
    methods = list(dict.fromkeys(name.strip() for name in text.split(",")))
    for name in methods:
        if name not in METHODS:
            hint = "pass --forest" if name == "forest" else f"choose from {', '.join(METHODS)}"
            raise ArgumentTypeError(f"{name!r} is not a method; {hint}")
    return methods


def count(text: str) -> int:
    if text.isdecimal() and int(text) > 0:
        return int(text)
    raise ArgumentTypeError(f"expected a whole number above 0, not {text!r}")


def parse_cut(text: str) -> int | str:
    """A number of samples, or a duration that `ReadOptions` checks."""
    return text if text[-1:].isalpha() else count(text)


def hertz(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < 1e12:
            return float(text)
    raise ArgumentTypeError(f"expected samples a second, such as 50, not {text!r}")


def jobs(text: str) -> int:
    return -1 if text == "-1" else count(text)


def seed(text: str) -> int:
    if text.isdecimal() and int(text) < 2**32:
        return int(text)
    raise ArgumentTypeError(f"expected a whole number from 0 to {2**32 - 1}, not {text!r}")
