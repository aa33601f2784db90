"""Which files are the sensors of one recording, and which options and channels are each one's."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tsir_ref.data.ambiguity import AmbiguityError, Reading
from tsir_ref.data.dataset import Schema
from tsir_ref.data.directories.listing import format_paths
from tsir_ref.data.directories.take_names import remove_shared_parts
from tsir_ref.data.options import ColumnName, ReadOptions
from tsir_ref.data.tables.column_roles import TableContext

MAX_UNKNOWN_SENSORS = 8
"""More files than this in a directory are not suspected of being sensors with unknown names."""


def _compile_sensor(pattern: str) -> re.Pattern[str]:
    """Match between separators or digits, or from a capital, as in ``walkAcc``."""
    start = r"(?:(?<![^\W\d_])|(?<=[a-z])(?=[A-Z]))"
    return re.compile(rf"{start}(?i:(?:watch)?(?:{pattern}))(?![^\W\d_])")


MOTION_SENSOR = _compile_sensor(
    r"((linear|total|user)[-_ ]?)?"
    r"(acc(el(erometer|eration)?)?|gyr(o(scope)?)?|mag(n|netometer|netic[-_ ]?field)?)"
    r"([-_ ]?uncalibrated)?([-_ ]?[xyz])?"
)
_OTHER_SENSOR = _compile_sensor(
    r"gravity|orientation|quaternion|rotation([-_ ]?vector)?|attitude|compass|baro(meter)?"
    r"|pressure|location|gps|light|proximity|temperature|humidity|microphone|pedometer|activity"
    r"|battery([-_ ]?temp)?|brightness|network|wifi|bluetooth|headphone|heart[-_ ]?rate"
    r"|wrist[-_ ]?motion"
)
"""These may be classes too, so they are sensors only beside a motion sensor."""


@dataclass(frozen=True)
class RecordingFiles:
    """A file, or the files that are joined into one recording.

    Attributes:
        name: The files' name, without the extension and the sensor.
        files: By the sensor's name, which is empty for a file that is not joined.
    """

    directory: Path
    name: str
    files: dict[str, Path]

    @property
    def is_joined(self) -> bool:
        return "" not in self.files

    @property
    def path(self) -> Path:
        return self.directory / self.name if self.is_joined else self.files[""]


def group_files(paths: Sequence[Path], context: TableContext) -> list[RecordingFiles]:
    """Group files into recordings by the option ``recording``, the model, or their names."""
    options = context.options
    separate = [RecordingFiles(path.parent, path.stem, {"": path}) for path in paths]
    if options.recording == "file":
        return separate
    by_name = _join_by_name(paths)
    others = [recording.path for recording in by_name if not recording.is_joined]
    has_sensors = any(
        len(recording.files) > 1 and any(map(MOTION_SENSOR.match, recording.files))
        for recording in by_name
    )
    if options.recording == "folder":
        is_one_each = len(by_name) == len({recording.directory for recording in by_name})
        return by_name if is_one_each and not others else _join_by_directory(paths)
    if context.like:
        if not others and _has_model_sensors(by_name, context.like):
            return by_name
        if _has_model_sensors(by_directory := _join_by_directory(paths), context.like):
            return by_directory
    if has_sensors and others:
        raise make_recording_error(
            f"some files are named as sensors, but not {format_paths(others)}"
        )
    if has_sensors:
        return by_name
    uses_names = any(str(option).startswith("file") for option in (options.label, options.group))
    if not (context.like or uses_names) and (names := _find_repeated_names(paths)):
        raise make_recording_error(f"every directory has files named {', '.join(names)}")
    return separate


def make_recording_error(problem: str) -> AmbiguityError:
    return AmbiguityError(
        f"{problem}, so each file may be a recording, or one sensor of its directory's recording",
        {"recording": "file"},
        {"recording": "folder"},
    )


def _split_sensor(path: Path) -> tuple[str, str]:
    """Return the rest of a file's name, and the sensor that it names or "".

    >>> _split_sensor(Path("walk_acc_01.csv")), _split_sensor(Path("Linear Acceleration.csv"))
    (('walk_01', 'acc'), ('', 'Linear Acceleration'))
    """
    stem = path.stem
    matches = list(MOTION_SENSOR.finditer(stem)) or list(_OTHER_SENSOR.finditer(stem))
    if not matches:
        return stem, ""
    match = matches[-1]
    before = stem[: match.start()].rstrip("-_. ")
    after = stem[match.end() :]
    return before + after if before else after.lstrip("-_. "), match[0]


def _join_by_name(paths: Sequence[Path]) -> list[RecordingFiles]:
    """Join the files of a directory whose names differ only in their sensor."""
    recordings: dict[tuple[Path, str], RecordingFiles] = {}
    for path in paths:
        name, sensor = _split_sensor(path)
        directory = path.parent
        key = (directory, name) if sensor else (path, "")
        _add_file(recordings.setdefault(key, RecordingFiles(directory, name, {})), sensor, path)
    return list(recordings.values())


def _join_by_directory(paths: Sequence[Path]) -> list[RecordingFiles]:
    """Join all the files of each directory. What differs between their names is the sensor."""
    recordings = []
    for directory, files in _group_by_directory(paths).items():
        recordings.append(RecordingFiles(directory, "", {}))
        for sensor, path in zip(remove_shared_parts([f.stem for f in files]), files, strict=True):
            _add_file(recordings[-1], sensor, path)
    return recordings


def _add_file(recording: RecordingFiles, sensor: str, path: Path) -> None:
    """A second file of one sensor, as with another extension, goes by its whole name."""
    recording.files[path.name if sensor in recording.files else sensor] = path


def _group_by_directory(paths: Sequence[Path]) -> dict[Path, list[Path]]:
    files = defaultdict(list)
    for path in paths:
        files[path.parent].append(path)
    return files


def _find_repeated_names(paths: Sequence[Path]) -> list[str]:
    """Return the few names, without digits, that each of several directories has, if it does."""
    first, *others = ([f.stem for f in files] for files in _group_by_directory(paths).values())
    may_be_sensors = 1 < len(first) <= MAX_UNKNOWN_SENSORS and not re.search(r"\d", "".join(first))
    return first if may_be_sensors and others and all(names == first for names in others) else []


def _has_model_sensors(recordings: Sequence[RecordingFiles], like: Schema) -> bool:
    """Whether the model's channels are named after these sensors, as a join names them."""
    pairs = [_split_channel_name(name, recordings[0].files) for name in like.channel_names or ()]
    return bool(pairs) and all(sensor and column for sensor, column in pairs)


def _split_channel_name(name: str, sensors: Iterable[str]) -> tuple[str, str]:
    """Return the sensor that a name starts with, or "", and the rest of the name."""
    prefixes = (s for s in sensors if f"{name} ".casefold().startswith(f"{s} ".casefold()))
    sensor = max(prefixes, key=len, default="")
    return sensor, name[len(sensor) :].strip()


def get_sensor_context(
    sensor: str, sensors: Sequence[str], context: TableContext
) -> TableContext | None:
    """Return the context of one sensor's file, or None if the options or the model leave it out.

    An entry of ``channels`` or ``ignore`` is a sensor, a sensor and a column, or a column of all.
    """

    def select_columns(entries: Iterable[str]) -> list[str]:
        pairs = (_split_channel_name(entry, sensors) for entry in entries)
        return [column for owner, column in pairs if owner.casefold() in ("", sensor.casefold())]

    options = context.options
    ignored = select_columns(_split_entries(options.ignored))
    channels = select_columns(_split_entries(options.channel_list))
    if "" in ignored or (options.channel_list and not channels):
        return None
    like = context.like
    if like and like.channel_names and not options.channel_list:
        if not (columns := select_columns(like.channel_names)):
            return None
        like = replace(like, channels=len(columns), channel_names=tuple(columns))
    options = replace(
        options,
        layout=options.layout or "long",
        ignore=ignored,
        channels=channels if channels and "" not in channels else None,
    )
    return replace(context, options=options, like=like)


def _split_entries(entries: list[ColumnName]) -> list[str]:
    return [name.strip() for entry in entries for name in str(entry).split(",")]


def qualify_reading(
    reading: Reading, sensor: str, sensors: Sequence[str], options: ReadOptions
) -> Reading:
    """Rewrite options for one sensor's file so that they leave the other sensors as they are."""
    qualified = dict(reading)
    for option in {"ignore", "channels"} & reading.keys():
        entries = [f"{sensor} {column}" for column in str(reading[option]).split(",")]
        if option == "channels":
            entries += [
                entry
                for entry in _split_entries(options.channel_list) or sensors
                if _split_channel_name(entry, sensors)[0] != sensor
            ]
        qualified[option] = ",".join(entries)
    return qualified
