"""Find the paper's sets, in folders or by name."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from tsir_ref.data.archive import PAPER_SETS, canonical_name, find_sets, locate

type Folder = str | os.PathLike[str]
type Files = tuple[Path, Path]


def paper_sets(names: str | Iterable[str] | None) -> list[str]:
    """Today's names for some of the 44 sets, or for all of them.

    >>> paper_sets(["gun_point", "50words"])
    ['FiftyWords', 'GunPoint']
    """
    if names is None:
        return list(PAPER_SETS)
    wanted = set(map(canonical_name, [names] if isinstance(names, str) else names))
    if not wanted:
        raise ValueError("name at least one set")
    if unknown := wanted - set(PAPER_SETS):
        raise ValueError(f"not among the paper's 44 sets: {', '.join(sorted(unknown))}")
    return [name for name in PAPER_SETS if name in wanted]


def gather(names: list[str], folders: Sequence[Folder]) -> tuple[dict[str, Files], dict[str, str]]:
    """The files of the sets that can be had, and the reason for each that cannot."""
    return _in_folders(names, folders) if folders else _by_name(names)


def by_reason(absent: dict[str, str]) -> list[str]:
    """One line for each reason that sets have no results.

    >>> by_reason({"Beef": "lost", "CBF": "torn", "Yoga": "lost"})
    ['Beef, Yoga: lost', 'CBF: torn']
    """
    return [
        ", ".join(name for name in absent if absent[name] == reason) + f": {reason}"
        for reason in dict.fromkeys(absent.values())
    ]


def _in_folders(
    names: list[str], folders: Sequence[Folder]
) -> tuple[dict[str, Files], dict[str, str]]:
    local = {name: files for folder in folders for name, files in find_sets(folder).items()}
    found = {name: local[name] for name in names if name in local}
    return found, {name: "not in the data folders" for name in names if name not in local}


def _by_name(names: list[str]) -> tuple[dict[str, Files], dict[str, str]]:
    found, missing = {}, {}
    for name in names:
        try:
            found[name] = locate(name, "train"), locate(name, "test")
        except OSError as error:
            missing[name] = str(error)
    return found, missing
