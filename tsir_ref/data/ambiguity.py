"""Refuse a source that can be read in several ways, and list the options of each reading."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice

from tsir_ref.data.options import ReadOptions
from tsir_ref.messages import build_message, format_options, get_error_message, join_messages

type Reading = Mapping[str, object]
"""Options to add to those that the caller gave."""

MAX_QUESTIONS = 4
"""How many ambiguities in a row are followed to complete a reading."""

MAX_COMPLETIONS = 4
"""How many complete readings are listed for each answer to the first ambiguity."""


class AmbiguityError(ValueError):
    """The rules do not settle how a source is read. Each of ``readings`` settles this question.

    The message is only the reason. `read_or_list_readings` adds the readings to it.
    """

    def __init__(self, reason: str, *readings: Reading) -> None:
        super().__init__(reason)
        self.readings = readings


def read_or_list_readings[Result](
    read: Callable[[ReadOptions], Result], options: ReadOptions, describe: Callable[[Result], str]
) -> Result:
    """Return ``read(options)``, or turn its `AmbiguityError` into a list of complete readings.

    Each reading is tried, so that none is listed which would fail or raise another question.
    """
    try:
        return read(options)
    except AmbiguityError as error:
        ambiguity = error
    failures: list[ValueError] = []

    def complete(reading: Reading, question_count: int) -> Iterator[str]:
        try:
            description = describe(read(options.merge(reading)))
        except AmbiguityError as error:
            for answer in error.readings if question_count < MAX_QUESTIONS else ():
                if (merged := _merge_readings(reading, answer)) != reading:
                    yield from complete(merged, question_count + 1)
        except ValueError as error:
            failures.append(error)
        else:
            yield build_message(t"{format_options(**reading)} for {description}")

    choices = [
        choice
        for reading in ambiguity.readings
        for choice in islice(complete(reading, 1), MAX_COMPLETIONS)
    ]
    reason = get_error_message(ambiguity)
    if not choices:
        raise failures[0] if failures else ValueError(reason)
    listed = join_messages("; or ", list(dict.fromkeys(choices)))
    raise ValueError(build_message(t"{reason}; pass {listed}"))


def _merge_readings(first: Reading, second: Reading) -> Reading:
    """Combine two answers. The columns that they ignore add up."""
    merged = {**first, **second}
    if "ignore" in first and "ignore" in second:
        merged["ignore"] = f"{first['ignore']},{second['ignore']}"
    return merged
