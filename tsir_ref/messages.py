"""Messages that name options, in both of their spellings: Python keywords and command-line flags.

>>> message = build_message(t"{'my window=2.csv'}: pass {format_options(window=0.1, header=False)}")
>>> message
'my window=2.csv: pass window=0.1 header=False'
>>> get_command_line_text(message)
'my window=2.csv: pass --window 10% --no-header'
"""

from collections.abc import Iterator
from contextlib import contextmanager
from shlex import quote
from string.templatelib import Template, convert
from typing import Self

FLAG_NAMES = frozendict(sample_rate="rate")
"""Options whose flag is not simply their name."""


class Message(str):
    """The text for a Python caller. ``command_line_text`` is the same with flags for keywords."""

    command_line_text: str

    def __new__(cls, python_text: str, command_line_text: str = "") -> Self:
        message = super().__new__(cls, python_text)
        message.command_line_text = command_line_text
        return message


def format_options(**options: object) -> Message:
    """Spell options that are to be passed together. A value of ``...`` gives only the name."""
    keywords = [
        f"{name}=" if value is ... else f"{name}={value!r}" for name, value in options.items()
    ]
    flags = [_format_flag(name, value) for name, value in options.items()]
    return Message(" ".join(keywords), " ".join(flags))


def _format_flag(name: str, value: object) -> str:
    flag = FLAG_NAMES.get(name, name).replace("_", "-")
    if value is ... or value is True:
        return f"--{flag}"
    if value is False:
        return f"--no-{flag}"
    if name == "window" and isinstance(value, int | float):
        return f"--window {format_percentage(value)}"
    return f"--{flag} {quote(str(value))}"


def format_percentage(fraction: float) -> str:
    """
    >>> format_percentage(0.07), format_percentage(0.0125)
    ('7%', '1.25%')
    """
    return f"{fraction * 100:.10g}%"


def build_message(template: Template) -> Message:
    """Format a t-string. Only the `Message` values in it differ between the two spellings."""
    python_parts = []
    command_line_parts = []
    for item in template:
        if isinstance(item, str):
            text = item
        elif isinstance(item.value, Message):
            text = item.value
        else:
            text = format(convert(item.value, item.conversion), item.format_spec)
        python_parts.append(text)
        command_line_parts.append(get_command_line_text(text))
    return Message("".join(python_parts), "".join(command_line_parts))


def join_messages(separator: str, messages: list[str]) -> Message:
    return Message(separator.join(messages), separator.join(map(get_command_line_text, messages)))


def get_command_line_text(message: str) -> str:
    return message.command_line_text if isinstance(message, Message) else message


def get_error_message(error: BaseException) -> str:
    """Return the error's `Message` if it has one, which ``str(error)`` would not preserve."""
    has_message = len(error.args) == 1 and isinstance(error.args[0], Message)
    return error.args[0] if has_message else str(error)


@contextmanager
def prefix_errors(source: object) -> Iterator[None]:
    """Put ``source``, such as a file's name, in front of any ValueError's message."""
    try:
        yield
    except ValueError as error:
        message = build_message(t"{source}: {get_error_message(error)}")
        if isinstance(error, UnicodeError):  # which formats its own message
            raise ValueError(message) from None
        error.args = (message,)
        raise
