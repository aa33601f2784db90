"""Let long loops be watched, without their knowing who watches or how."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any

type Watcher = Callable[[Iterable[Any], int, str], Iterable[Any]]

watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def watched[Item](items: Iterable[Item], total: int, description: str) -> Iterable[Item]:
    """The same items, at most ``total`` of them, by way of the watcher if there is one."""
    watch = watcher.get()
    return items if watch is None else watch(items, total, description)
