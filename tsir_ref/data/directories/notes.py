"""Summarize the notes on a directory's files, so that a thousand files give a few lines."""

import re
from collections import defaultdict
from pathlib import Path

from tsir_ref.data.directories.listing import format_paths
from tsir_ref.messages import build_message
from tsir_ref.text import counted

type FileNotes = list[tuple[Path, str]]

MAX_VARIANTS = 4
"""The most lines for notes that differ only in their numbers and their quoted text."""

_NUMBER = re.compile(r"\d+([,.]\d+)*")
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
_NUMBER_OR_QUOTED = re.compile(f"{_QUOTED.pattern}|{_NUMBER.pattern}")


def summarize_notes(notes: FileNotes) -> list[str]:
    """Show one example of notes that differ only in numbers, or if many do, in quoted text.

    >>> summarize_notes([(Path("a"), "Skipped line 7."), (Path("b"), "Skipped line 9.")])
    ['a: Skipped line 7. (2 notes of this kind, in 2 files.)']
    """
    summary: list[str] = []
    for kind in _group_notes(notes, _NUMBER_OR_QUOTED):
        groupings = (_group_notes(kind, pattern) for pattern in (_NUMBER, _QUOTED))
        groups = next((groups for groups in groupings if len(groups) <= MAX_VARIANTS), [kind])
        summary += map(_summarize_group, groups)
    return summary


def _group_notes(notes: FileNotes, ignored: re.Pattern[str]) -> list[FileNotes]:
    groups = defaultdict(list)
    for path, note in notes:
        groups[ignored.sub("", note)].append((path, note))
    return list(groups.values())


def _summarize_group(group: FileNotes) -> str:
    path, note = group[0]
    paths = list(dict.fromkeys(path for path, _ in group))
    if len({text for _, text in group}) == 1:
        return build_message(t"{format_paths(paths, 1)}: {note}")
    counts = f"{len(group):,} notes of this kind, in {counted(len(paths), 'file')}"
    return build_message(t"{path.as_posix()}: {note} ({counts}.)")
