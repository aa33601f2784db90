"""Tables, notes and progress bars. Users' text is shown as text, never as markup."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from time import monotonic
from typing import Any

lazy from rich import box
lazy from rich.console import Console
lazy from rich.progress import Progress
lazy from rich.table import Table
lazy from rich.text import Text

from tsir_ref.messages import get_command_line_text
from tsir_ref.progress import watcher
from tsir_ref.text import printable

PATIENCE = 0.5
"""Seconds that a loop runs before it gets a bar."""


def show_facts(facts: Iterable[tuple[str, str]], stderr: bool = False) -> None:
    facts = list(facts)
    width = max([9, *(len(name) for name, _ in facts)])
    for name, fact in facts:
        print(
            f"{name:{width}} {printable(get_command_line_text(fact))}",
            file=sys.stderr if stderr else sys.stdout,
        )


def show_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1
) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for place, title in enumerate(header):
        side: Any = "left" if place < text_columns else "right"
        table.add_column(Text(printable(title)), justify=side, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(str(cell), 60)) for cell in row))
    print()
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def show_json(report: dict[str, Any]) -> None:
    report |= (
        {"notes": list(map(get_command_line_text, report["notes"]))} if "notes" in report else {}
    )
    print(json.dumps(report, allow_nan=False))


def as_rows(columns: dict[str, Any]) -> list[dict[str, Any]]:
    """Arrays as rows of plain values."""
    cells = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in cells]


def rate(value: float | None, digits: int = 5) -> str:
    return "-" if value is None else f"{value:.{digits}f}"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 1 else f"{seconds:.2f} s"


@contextmanager
def progress_bars() -> Iterator[None]:
    """Show a bar for each long loop, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    stack = ExitStack()

    @cache
    def bars() -> Any:
        progress = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
        return stack.enter_context(progress)

    def watch(items: Iterable[Any], total: int, description: str) -> Iterator[Any]:
        started, task = monotonic(), None
        try:
            for done, item in enumerate(items):
                if task is None and monotonic() - started > PATIENCE:
                    task = bars().add_task(description, total=total)
                if task is not None:
                    bars().update(task, completed=done)
                yield item
        finally:
            if task is not None:
                bars().remove_task(task)

    token = watcher.set(watch)
    try:
        with stack:
            yield
    finally:
        watcher.reset(token)
