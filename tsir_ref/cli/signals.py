"""Treat SIGTERM and SIGHUP as Ctrl-C, so that a command removes its temporary files and exits."""

import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from types import FrameType

STOP_SIGNALS = [
    number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")
]
"""Windows has no SIGHUP."""


class StopRequested(KeyboardInterrupt):
    """One of `STOP_SIGNALS` arrived. ``exit_status`` follows the shell's convention."""

    def __init__(self, signal_number: int) -> None:
        super().__init__(signal_number)
        self.exit_status = 128 + signal_number


def raise_stop_requested(signal_number: int, _frame: FrameType | None) -> None:
    raise StopRequested(signal_number)


@contextmanager
def handle_stop_signals(handler: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    """Install ``handler`` for the block. A signal that is ignored, as under nohup, stays so."""
    previous_handlers = {
        number: signal.signal(number, handler)
        for number in STOP_SIGNALS
        if signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        yield
    finally:
        for number, previous_handler in previous_handlers.items():
            signal.signal(number, previous_handler)


class InterruptibleReader:
    """Ends an iteration at a stop signal or a read error, but never while an item is in use.

    Install `request_stop` with `handle_stop_signals`.

    Attributes:
        exit_status: That of the first stop signal, or 0.
        error: The read error that ended the iteration, as when a device is unplugged.
    """

    def __init__(self) -> None:
        self.exit_status = 0
        self.error: OSError | None = None
        self._is_reading = False

    def request_stop(self, signal_number: int, _frame: FrameType | None) -> None:
        stop = StopRequested(signal_number)
        self.exit_status = self.exit_status or stop.exit_status
        if self._is_reading:
            self._is_reading = False
            raise stop

    def read_items[Item](self, items: Iterable[Item]) -> Iterator[Item]:
        iterator = iter(items)
        while True:
            try:
                self._is_reading = True
                if self.exit_status:
                    return
                item = next(iterator)
                self._is_reading = False
            except StopIteration, StopRequested:
                return
            except OSError as error:
                self.error = error
                return
            finally:
                self._is_reading = False
            yield item
