"""From the name of a set to its files: in the user's folder, or else in the download cache."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from tsir_ref.data.download import fetch
from tsir_ref.data.generators import BUILT_IN
from tsir_ref.data.names import ARCHIVE_SETS, PAPER_SETS, SUFFIXES, canonical_name, closest_name

__all__ = ["PAPER_SETS", "canonical_name", "find_sets", "locate"]

_SPLITS = ("train", "test")


def locate(name: str, split: str = "train", folder: str | os.PathLike[str] | None = None) -> Path:
    """Find one split of a set on disk, or else download it.

    Args:
        name: A UCR or UEA set, by today's name or the paper's, or any set in ``folder``.
            Letter case and underscores do not count.
        split: ``"train"`` or ``"test"``.
        folder: Where to look first, as ``find_sets`` does. The default is ``TSIR_DATA``.

    Raises:
        FileNotFoundError: If there is no such set. The message suggests a close name.
        OSError: If the download fails.
        ValueError: If there is no such split.
    """
    if split not in _SPLITS:
        raise ValueError(f"split must be 'train' or 'test', not {split!r}")
    folder = folder or os.environ.get("TSIR_DATA")
    local = find_sets(folder) if folder else {}
    known = name if name in local else canonical_name(name, local)
    if known not in local and known not in ARCHIVE_SETS:
        raise FileNotFoundError(_no_such_set(name, local))
    files = local.get(known) or fetch(known)
    return files[_SPLITS.index(split)]


def find_sets(folder: str | os.PathLike[str]) -> dict[str, tuple[Path, Path]]:
    """Map today's name of each set in a folder to its training file and its test file.

    A set is ``<Name>_TRAIN`` and ``<Name>_TEST``, side by side and with the same suffix. They lie
    in the folder itself, in ``<Name>/`` or in ``<collection>/<Name>/``. Of several copies the
    shallowest wins, and then the first in sorted order.
    """
    root = Path(folder).expanduser()
    if not root.is_dir():
        raise FileNotFoundError(f"{folder}: no such folder of data sets")
    sets: dict[str, tuple[Path, Path]] = {}
    for name, train, test in sorted(_pairs(root), key=lambda pair: _preference(pair[1])):
        sets.setdefault(name, (train, test))
    return dict(sorted(sets.items()))


def _pairs(root: Path) -> Iterator[tuple[str, Path, Path]]:
    for train in (file for depth in range(3) for file in root.glob("*/" * depth + "?*_TRAIN*")):
        stem, _, suffix = train.name.rpartition("_TRAIN")
        name, test = canonical_name(stem), train.with_name(f"{stem}_TEST{suffix}")
        # Matching the folder's name leaves out extras, such as UEA's one file per channel.
        in_place = train.parent == root or canonical_name(train.parent.name, [name]) == name
        is_data = suffix.lower() in SUFFIXES and not stem.startswith(".")
        if in_place and is_data and train.is_file() and test.is_file():
            yield name, train, test


def _preference(train: Path) -> tuple[int, Path, int, str]:
    suffix = train.name.rpartition("_TRAIN")[2]
    return len(train.parts), train.parent, SUFFIXES.index(suffix.lower()), train.name


def _no_such_set(name: str, local: Iterable[str]) -> str:
    guess = closest_name(name, [*local, *BUILT_IN])
    hint = f"; did you mean {guess}?" if guess else ""
    return f"{name}: no such file, and no data set of that name{hint}"
