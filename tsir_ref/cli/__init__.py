"""The ``tsir`` command: arguments and printing only."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from tsir_ref.cli.parser import build_parser
from tsir_ref.cli.signals import StopRequested, handle_stop_signals, raise_stop_requested
from tsir_ref.messages import get_command_line_text, get_error_message
from tsir_ref.text import printable


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    arguments = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A locale's encoding may not hold the labels.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with warnings.catch_warnings(), handle_stop_signals(raise_stop_requested):
            warnings.showwarning = lambda message, *_, **__: _print_message("warning", message)
            # Imported only now, so that --help need not wait for NumPy and scikit-learn.
            status = import_module(f"tsir_ref.cli.{arguments.command}").run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        _print_message("error", f"{error.filename}: {error.strerror}" if error.filename else error)
        return 1
    except (ValueError, MemoryError, ImportError) as error:
        _print_message("error", error)
        return 1
    except StopRequested as stop:
        return stop.exit_status
    except KeyboardInterrupt:
        return 130
    return int(status or 0)


def _print_message(kind: str, message: str | BaseException) -> None:
    text = get_command_line_text(
        message if isinstance(message, str) else get_error_message(message)
    )
    print(f"tsir: {kind}:", printable(" ".join(text.splitlines())), file=sys.stderr)
