"""Labels and groups from the paths of recordings, by an option or by convention."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from pathlib import Path
from reprlib import repr as brief

from tsir_ref.data.ambiguity import AmbiguityError
from tsir_ref.data.directories import take_names
from tsir_ref.data.directories.sensors import RecordingFiles
from tsir_ref.data.labels import canonicalize_label, whole_number
from tsir_ref.data.options import ReadOptions
from tsir_ref.messages import build_message, format_options
from tsir_ref.types import Labels

MAX_NAME_PARTS = 4
"""How many leading parts of a name are offered as the label."""

MAX_READINGS = 6

_PATH_OPTION = re.compile(r"folder(:\d+)?|file(:class|:\d+(-\d+)?)?")
_DIGIT = re.compile(r"\d")
_TRAINING_SPLITS = frozenset(["train", "training"])
_SPLITS = _TRAINING_SPLITS | {"test", "testing", "val", "valid", "validation"}
_SUBJECT_NAME = re.compile(r"(?i)(s|subj?|subject|user|p|participant|person)[-_ ]?\d+")


def is_path_option(option: object) -> bool:
    """Whether a ``label`` or a ``group`` names a part of the path, and not a column."""
    return isinstance(option, str) and bool(_PATH_OPTION.fullmatch(option))


@dataclass(frozen=True)
class RecordingPaths:
    """The paths of a directory's recordings.

    Attributes:
        names: Each file's name without its extension and its sensor; or, if that is the same for
            all, the name of its directory, which is then a take.
        has_take_directories: Whether ``names`` are those of directories.
    """

    root: Path
    recordings: Sequence[RecordingFiles]
    names: list[str]
    has_take_directories: bool

    @classmethod
    def from_recordings(cls, root: Path, recordings: Sequence[RecordingFiles]) -> RecordingPaths:
        names = [recording.name for recording in recordings]
        directory_names = [recording.directory.name for recording in recordings]
        if len(set(names)) == 1 and all(directory_names) and (len(names) > 1 or not names[0]):
            return cls(root, recordings, directory_names, has_take_directories=True)
        return cls(root, recordings, names, has_take_directories=False)

    def get_levels(self) -> list[tuple[str, ...]]:
        """Return the directories of each recording, without the one that is a take."""
        end = -1 if self.has_take_directories else None
        return [recording.directory.parts[:end] for recording in self.recordings]

    def select(self, option: str) -> list[str]:
        """Return the part of each path that an option names, or "" where there is none."""
        source, _, selector = option.partition(":")
        if source == "folder":
            directories = [recording.directory for recording in self.recordings]
            if selector:
                level = int(selector)
                return ["".join(directory.parts[level - 1 : level]) for directory in directories]
            if not any(directory.parts for directory in directories):
                return [self.root.resolve().name] * len(directories)
            return [directory.name for directory in directories]
        if selector == "class":
            return take_names.parse_classes(self.names)
        if not selector:
            return self.names
        first, _, last = selector.partition("-")
        parts = slice(int(first) - 1, int(last or first))
        return ["_".join(take_names.split_name(name)[parts]) for name in self.names]

    def select_required(self, parameter: str, option: str) -> list[str]:
        values = self.select(option)
        if "" in values:
            path = self.recordings[values.index("")].path
            spelled = format_options(**{parameter: option})
            raise ValueError(
                build_message(t"{spelled}: {path} has no such part; parts count from 1")
            )
        return values


def check_splits(paths: RecordingPaths) -> None:
    """Refuse sibling directories or files that are named as a training set and a test set."""
    children: dict[Path, dict[str, Path]] = {}
    for recording in paths.recordings:
        children.setdefault(recording.directory, {})[recording.name.lower()] = recording.path
    for directory in list(children):
        for path in (directory, *directory.parents)[:-1]:
            children.setdefault(path.parent, {})[path.name.lower()] = path
    for siblings in children.values():
        splits = {name: path for name, path in siblings.items() if name in _SPLITS}
        if len(splits) > 1 and (len(splits) == len(siblings) or splits.keys() & _TRAINING_SPLITS):
            example = next(
                (splits[n] for n in splits if n in _TRAINING_SPLITS), min(splits.values())
            )
            is_directory = (paths.root / example).is_dir()
            remedy = format_options(
                label=f"folder:{len(example.parts)}" if is_directory else "file"
            )
            raise ValueError(
                build_message(
                    t"{' and '.join(map(str, splits.values()))} are named as splits, not classes; "
                    t"name one, as {paths.root / example}, or if they are classes, pass {remedy}"
                )
            )


def choose_label_option(paths: RecordingPaths, options: ReadOptions, has_many_series: bool) -> str:
    """Return the ``label`` that the conventions give, or refuse.

    Args:
        paths: Those of the recordings.
        options: The level that ``group`` names is not the class.
        has_many_series: Whether a file holds or is cut into several series, as a class does.
    """
    names = paths.names
    if level := _choose_class_level(paths, options):
        return f"folder:{level}"
    if paths.has_take_directories and _are_directories_classes(paths):
        return "folder"
    is_one_class = len(set(take_names.remove_take_ids(names))) == 1
    if is_one_class and has_many_series and not paths.has_take_directories:
        return "file"
    if len(names) == 1:
        return "none"
    if conflict := take_names.find_name_conflict(names):
        raise _make_label_error(paths, conflict)
    return "file:class"


def _choose_class_level(paths: RecordingPaths, options: ReadOptions) -> int | None:
    """Return the one level of directories that varies and is not takes or groups, if any is."""
    names = paths.names
    levels = paths.get_levels()
    if len(set(map(len, levels))) > 1:
        raise _make_label_error(paths, "the recordings are at different depths")
    columns = {
        level: column
        for level, column in enumerate(map(list, zip(*levels, strict=True)), 1)
        if len(set(column)) > 1 and not all(map(_is_take_name, column))
    }
    # With nothing else to give the classes, one level may be both the group and the class.
    group = str(options.group)
    if is_path_option(group) and (len(columns) > 1 or not take_names.find_name_conflict(names)):
        groups = paths.select(group)
        columns = {level: column for level, column in columns.items() if column != groups}
    if not columns:
        return None
    level, column = columns.popitem()
    has_unnumbered_takes = paths.has_take_directories and not all(map(_DIGIT.search, names))
    if columns or has_unnumbered_takes:
        raise _make_label_error(paths, "several levels of directories may be the classes")
    _check_subjects(paths, column)
    if not group.startswith("file") and _do_names_recur(names, column):
        raise _make_label_error(paths, "the same names recur in several directories")
    return level


def _are_directories_classes(paths: RecordingPaths) -> bool:
    """Whether directories that hold one recording each are classes, and not a class's takes."""
    names = paths.names
    _check_subjects(paths, names)
    if all(take_names.TAKE.search(name) or take_names.TIMESTAMP.search(name) for name in names):
        return False
    stems = take_names.remove_take_ids(names)
    if len(set(stems)) in (1, len(set(names))) or set(stems) & set(names):
        return True
    if not paths.recordings[0].is_joined:
        raise _make_label_error(paths, "the directories' numbers may be of classes or of takes")
    return False


def _check_subjects(paths: RecordingPaths, directory_names: list[str]) -> None:
    if all(map(_SUBJECT_NAME.fullmatch, directory_names)):
        raise _make_label_error(paths, "the directories are named as subjects")


def _is_take_name(name: str) -> bool:
    return bool(take_names.TAKE.fullmatch(name) or take_names.TIMESTAMP.fullmatch(name))


def _do_names_recur(names: list[str], directories: list[str]) -> bool:
    """In ann/run, ann/walk, bo/run and bo/walk, the names may as well be the classes."""
    words = [name.rstrip("0123456789") for name in take_names.remove_take_ids(names)]
    pairs = set(zip(words, directories, strict=True))
    return all(words) and len(pairs) > max(len(set(words)), len(set(directories)))


def _list_label_options(paths: RecordingPaths) -> dict[str, list[str]]:
    """Return each option that labels every recording in a way of its own, and its labels."""
    depth = max(len(recording.directory.parts) for recording in paths.recordings)
    part_count = min(MAX_NAME_PARTS, *(len(take_names.split_name(name)) for name in paths.names))
    ranges = combinations_with_replacement(range(1, part_count + 1), 2)
    options = [f"folder:{level}" for level in range(1, depth + 1)]
    options += ["folder"] if depth else []
    options += [
        f"file:{first}" if first == last else f"file:{first}-{last}"
        for first, last in sorted(ranges, key=lambda pair: pair[1] - pair[0])
    ]
    options += ["file:class"]
    first_options = {tuple(paths.names): "file"}
    if paths.has_take_directories:
        first_options.clear()
    for option in options:
        first_options.setdefault(tuple(paths.select(option)), option)
    return {option: list(labels) for labels, option in first_options.items() if all(labels)}


def _make_label_error(paths: RecordingPaths, problem: str) -> AmbiguityError:
    """Offer the labels that are words and that recur before those that are numbers or unique."""

    def get_rank(option: str) -> tuple[bool, bool, bool]:
        labels = classes[option]
        is_numeric = any(label.isdigit() or _is_take_name(label) for label in labels)
        return is_numeric, len(labels) == len(paths.names), "-" in option

    classes = {
        option: list(dict.fromkeys(labels))
        for option, labels in _list_label_options(paths).items()
        if len(set(labels)) > 1
    }
    options = sorted(classes, key=get_rank)[:MAX_READINGS]
    examples = ", ".join(f"{option} gives {brief(classes[option][:3])}" for option in options)
    reason = f"paths such as {paths.recordings[0].path} do not settle the classes: {problem}"
    return AmbiguityError(
        f"{reason} ({examples})" if examples else reason,
        *({"label": option} for option in [*options, "none"]),
    )


def find_query_labels(
    paths: RecordingPaths, options: ReadOptions, classes: Labels | None
) -> list[str] | None:
    """Return the labels of queries, if their paths name the training set's classes.

    The conventions' labels may include new classes. Any other part of the path may not.
    """
    if classes is None:
        return None
    known = set(map(canonicalize_label, classes))

    def is_known(label: str) -> bool:
        return canonicalize_label(label) in known

    try:
        option = choose_label_option(paths, options, has_many_series=False)
    except AmbiguityError:
        option = "none"
    labels = [] if option == "none" else paths.select(option)
    if labels and all(map(is_known, labels)):
        return labels
    # A number in a file's name is a take's, unless it is left when the take's is removed.
    candidates = [take_names.remove_take_ids(paths.names)] + [
        other
        for option, other in _list_label_options(paths).items()
        if option.startswith("folder") or not any(map(str.isdigit, other))
    ]
    matches = {tuple(other) for other in candidates if all(map(is_known, other))}
    if len(matches) == 1:
        return list(matches.pop())
    has_class_type = classes.dtype.kind in "UO" or None not in map(whole_number, labels)
    return labels if has_class_type and any(map(is_known, labels)) else None
