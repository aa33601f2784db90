"""Find a directory's data files, and account for everything else in it."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".log", ".wav", ".parquet")

MAX_HEADER_BYTES = 512
"""A larger file is not checked for being empty."""

_IGNORED_NAME = re.compile(r"(?i)\..*|__macosx|thumbs\.db|desktop\.ini")
_DOCUMENT_NAME = re.compile(r"(?i)(readme([-_ ]\D*)?|licen[cs]e|notes?)(\.(txt|md|rst))?")
_METADATA_NAME = re.compile(r"(?i)((bluetooth|study)?metadata|annotation)\.csv")
"""Sensor Logger writes these beside the sensors' files."""

_META_DIRECTORY_FILES = frozenset(["device.csv", "time.csv"])
"""phyphox writes these into ``meta/``."""


@dataclass
class Listing:
    """Paths relative to the directory.

    Attributes:
        files: The data files in order of name, with take 2 before take 10.
        skipped: For each reason, the paths that are not read.
    """

    files: list[Path] = field(default_factory=list)
    skipped: dict[str, list[Path]] = field(default_factory=lambda: defaultdict(list))

    @property
    def notes(self) -> list[str]:
        return [
            f"Skipped {format_paths(paths)}: {reason}." for reason, paths in self.skipped.items()
        ]


def format_paths(paths: Sequence[Path], max_count: int = 3) -> str:
    """
    >>> format_paths([Path("a"), Path("b"), Path("c")], 1)
    'a and 2 more'
    """
    text = ", ".join(path.as_posix() for path in paths[:max_count])
    return f"{text} and {len(paths) - max_count:,} more" if len(paths) > max_count else text


def list_directory(root: Path, label_file_name: str | None) -> Listing:
    """Follow symbolic links, and refuse a subdirectory that may be a class but cannot be read."""
    listing = Listing()
    visited: dict[Path, Path] = {}

    def visit(directory: Path, is_beside_data: bool) -> None:
        if (first := visited.setdefault((root / directory).resolve(), directory)) != directory:
            raise ValueError(
                f"{directory} and {first} are the same directory; remove the symbolic link"
            )
        entries = _scan_directory(root / directory)
        file_count = len(listing.files)
        unread = []
        for entry in entries:
            path = directory / entry.name
            if entry.is_symlink() and not Path(entry).exists():
                raise ValueError(f"{path} is a symbolic link to nothing; correct or remove it")
            if entry.is_dir() or entry.name == label_file_name:
                continue
            if reason := _get_skip_reason(entry):
                listing.skipped[reason].append(path)
                unread.append(path)
            else:
                listing.files.append(path)
        is_beside_data = is_beside_data or len(listing.files) > file_count
        subdirectories = [directory / entry.name for entry in entries if entry.is_dir()]
        for subdirectory in subdirectories:
            if _is_meta_directory(root / subdirectory, is_beside_data):
                listing.skipped["metadata"].append(subdirectory)
            else:
                visit(subdirectory, is_beside_data)
        if directory.parts and not entries:
            listing.skipped["empty"].append(directory)
        if unread and len(listing.files) == file_count and not is_beside_data:
            raise ValueError(
                f"{directory if directory.parts else 'this directory'} has no recording among "
                f"{format_paths(unread)}; expected {', '.join(SUFFIXES)} files with rows of data, "
                "so convert its files or move it elsewhere"
            )

    visit(Path(), is_beside_data=False)
    if not listing.files:
        raise ValueError(f"this directory has no {', '.join(SUFFIXES)} files")
    return listing


def _scan_directory(directory: Path) -> list[os.DirEntry[str]]:
    """Return the entries in natural order, without hidden ones, READMEs and licences."""
    with os.scandir(directory) as entries:
        kept = [
            entry
            for entry in entries
            if not _IGNORED_NAME.fullmatch(entry.name)
            and not (_DOCUMENT_NAME.fullmatch(entry.name) and entry.is_file())
        ]
    return sorted(kept, key=lambda entry: (_pad_numbers(entry.name), entry.name))


def _pad_numbers(name: str) -> str:
    return re.sub(r"\d+", lambda match: match[0].zfill(20), name)


def _is_meta_directory(directory: Path, is_beside_data: bool) -> bool:
    """Among class directories, only phyphox's file names show that ``meta`` is no class."""
    if directory.name.casefold() not in ("meta", "metadata"):
        return False
    if is_beside_data:
        return True
    return {entry.name for entry in _scan_directory(directory)} <= _META_DIRECTORY_FILES


def _get_skip_reason(entry: os.DirEntry[str]) -> str | None:
    if not (entry.name.lower().endswith(SUFFIXES) and entry.is_file()):
        return "not a format of recordings"
    if _METADATA_NAME.fullmatch(entry.name):
        return "metadata"
    if entry.stat().st_size <= MAX_HEADER_BYTES and _has_no_rows(Path(entry).read_bytes()):
        return "empty"
    return None


def _has_no_rows(content: bytes) -> bool:
    """Whether a file is blank, or is one line in which no field starts with a digit."""
    is_one_line = len(content.strip().splitlines()) <= 1
    return is_one_line and not re.search(rb"(^|[\s,;|\0])\W*\d", content)
