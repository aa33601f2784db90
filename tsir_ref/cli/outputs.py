"""Check where a command will write before it starts work, and write tables and pictures."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import Any

lazy from matplotlib.figure import Figure

from tsir_ref.data import as_cell, write_atomically
from tsir_ref.data.atomic import destination
from tsir_ref.data.directories.listing import SUFFIXES
from tsir_ref.data.tables.fields import format_csv_line
from tsir_ref.models.reduced_file import settings_path
from tsir_ref.text import printable

IMAGES = (".png", ".svg", ".pdf")
DELIMITERS = frozendict({".csv": ",", ".tsv": "\t", ".txt": ",", "": ","})


def check_outputs(outputs: Iterable[str | Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse a path that cannot be written, or that would replace an input or another output."""
    sources = list(filter(None, inputs))
    read = [p for path in sources for p in (path, settings_path(path)) if p.exists()]
    input_stats = [path.stat() for path in read]
    if Path("-") in sources:
        with suppress(OSError):  # standard input may have no file descriptor
            input_stats.append(os.fstat(sys.stdin.fileno()))
    written: set[Path] = set()
    for path in filter(None, outputs):
        if path == "-":
            raise ValueError("an output needs a file name, and - is not one")
        if Path(path).exists() and any(
            os.path.samestat(Path(path).stat(), stat) for stat in input_stats
        ):
            raise ValueError(f"{path} is an input; write somewhere else")
        if Path(path).suffix.lower() in SUFFIXES and _is_inside_any(Path(path), read):
            raise ValueError(f"{path} would be read as one of the recordings; write elsewhere")
        if (target := destination(path)) in written:
            raise ValueError(f"{path} is named for two outputs")
        written.add(target)


def _is_inside_any(path: Path, directories: list[Path]) -> bool:
    """Whether a path lies in one of the directories, or below a symbolic link that does."""
    parents = {*path.resolve().parents}
    if ".." not in path.parts:
        parents.update(parent.resolve() for parent in path.parents)
    return any(directory.resolve() in parents for directory in directories)


def check_table_name(path: str | None) -> None:
    if Path(path or "").suffix.lower() not in DELIMITERS:
        raise ValueError(f"{path}: predictions are written as .csv or .tsv")


class TableWriter:
    """Writes CSV rows to a file, or to standard output if ``path`` is None.

    The first call of `write_rows` replaces the file atomically. Later calls append to it, so that
    rows already written survive whatever ends the process.
    """

    def __init__(self, path: str | None, header: list[str]) -> None:
        self._path = path
        self._header = header
        self._delimiter = DELIMITERS[Path(path or "").suffix.lower()]
        self._escape = printable if path is None and sys.stdout.isatty() else as_cell
        self._has_header = False

    def write_rows(self, rows: Iterable[dict[str, Any]]) -> None:
        lines = [self._format_row(row.values()) for row in rows]
        is_first_call = not self._has_header
        if is_first_call:
            lines.insert(0, format_csv_line(self._header, self._delimiter))
            self._has_header = True
        if self._path is None:
            sys.stdout.writelines(lines)
            sys.stdout.flush()
        elif is_first_call:
            with write_atomically(self._path) as temporary_path:
                temporary_path.write_text("".join(lines), encoding="utf-8", newline="")
        elif lines:
            with Path(self._path).open("a", encoding="utf-8", newline="") as file:
                file.writelines(lines)

    def _format_row(self, values: Iterable[Any]) -> str:
        fields = (self._escape(value) if isinstance(value, str) else value for value in values)
        return format_csv_line(fields, self._delimiter)


def check_can_plot(path: str | None) -> None:
    if path and Path(path).suffix.lower() not in IMAGES:
        raise ValueError(f"{path}: a picture's name must end in {', '.join(IMAGES)}")
    if path and not find_spec("matplotlib"):
        raise ImportError("plots need matplotlib: pip install matplotlib")


def save_figure(figure: Figure, path: str | Path) -> None:
    """Drawn in memory first, since matplotlib hides a full disk behind other errors."""
    figure.savefig(picture := BytesIO(), format=Path(path).suffix[1:].lower(), dpi=120)
    with write_atomically(Path(path)) as draft:
        draft.write_bytes(picture.getvalue())
