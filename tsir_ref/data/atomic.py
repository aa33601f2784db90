"""Write a file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def write_atomically(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a draft with the same name, which replaces ``path`` if the block succeeds."""
    with _draft(path) as (draft, target):
        yield draft
        _replace(draft, target)


@contextmanager
def write_pair(small: Path, large: Path) -> Iterator[tuple[Path, Path]]:
    """Yield two drafts, which replace both files or neither."""
    with _draft(small) as (first, first_target), _draft(large) as (second, second_target):
        yield first, second
        backup = first.with_name(f"old {first.name}"[:100])
        if first_target.exists():
            shutil.copy2(first_target, backup)
        try:
            _replace(first, first_target)
            _replace(second, second_target)
        finally:
            if second.exists() and not first.exists():  # stopped between the two
                backup.replace(first_target) if backup.exists() else first_target.unlink()


@contextmanager
def _draft(path: str | os.PathLike[str]) -> Iterator[tuple[Path, Path]]:
    target = destination(path)
    # A rename is atomic only within one file system, so the draft sits beside its target.
    with TemporaryDirectory(dir=target.parent, prefix=".tsir-") as folder:
        yield Path(folder, Path(path).name), target


def _replace(draft: Path, target: Path) -> None:
    with draft.open("r+b") as file:  # or a power cut could leave the new name on an empty file
        os.fsync(file.fileno())
    if target.exists():
        shutil.copymode(target, draft)
    draft.replace(target)


def destination(path: str | os.PathLike[str]) -> Path:
    """Return the file that a write to ``path`` replaces, or say why there can be none."""
    target = Path(path).resolve()  # Write through a symbolic link, not over it.
    if target.is_dir() or os.fspath(path).endswith((os.sep, "/")):
        raise ValueError(f"{path} is a folder; give a file name")
    if target.exists() and not target.is_file():
        raise ValueError(f"{path}: not a regular file")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"{path}: no such folder")
    if not os.access(target.parent, os.W_OK):
        raise PermissionError(f"{path}: the folder is read-only")
    if target.exists() and not os.access(target, os.W_OK):  # A rename would not ask.
        raise PermissionError(f"{path}: the file is read-only")
    return target
