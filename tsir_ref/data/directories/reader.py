"""Read each recording of a directory, and label it by its path."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from tsir_ref.data.ambiguity import AmbiguityError
from tsir_ref.data.directories.listing import list_directory
from tsir_ref.data.directories.merging import merge_recordings
from tsir_ref.data.directories.notes import summarize_notes
from tsir_ref.data.directories.path_labels import (
    RecordingPaths,
    check_splits,
    choose_label_option,
    find_query_labels,
    is_path_option,
)
from tsir_ref.data.directories.sensors import (
    MOTION_SENSOR,
    RecordingFiles,
    get_sensor_context,
    group_files,
    qualify_reading,
)
from tsir_ref.data.directories.time_join import join_sensors
from tsir_ref.data.options import is_none
from tsir_ref.data.raw_dataset import RawDataset
from tsir_ref.data.tables.column_roles import TableContext
from tsir_ref.messages import build_message, format_options, get_error_message, prefix_errors

type FileReader = Callable[[Path, TableContext], RawDataset]


def read_directory(root: Path, context: TableContext, read_file: FileReader) -> RawDataset:
    """Read every recording below ``root``, each file with ``read_file``."""
    options = context.options
    listing = list_directory(root, Path(options.label_file).name if options.label_file else None)
    recordings = group_files(listing.files, context)
    paths = RecordingPaths.from_recordings(root, recordings)
    if not (is_path_option(options.label) or options.unlabelled):
        check_splits(paths)

    reader = RecordingReader(root, _make_file_context(context), read_file)
    is_joined = recordings[0].is_joined
    parts = reader.read_joined(recordings) if is_joined else reader.read_separate(listing.files)
    dataset = merge_recordings(recordings, parts, context)
    dataset.notes[:0] = listing.notes + summarize_notes(reader.notes)

    def repeat_for_series(values: list[str]) -> list[str]:
        return [value for value, part in zip(values, parts, strict=True) for _ in part.series]

    if is_path_option(options.group):
        dataset.groups = repeat_for_series(paths.select_required("group", str(options.group)))
        dataset.has_subject_groups = False
    if dataset.labels is None and not options.unlabelled:
        has_many_series = len(dataset.series) > len(recordings) or bool(options.cut)
        if labels := _find_labels(paths, context, has_many_series):
            dataset.labels = repeat_for_series(labels)
            dataset.decisions.append(f"labels from the paths, such as {labels[0]!r}")
    return dataset


def _make_file_context(context: TableContext) -> TableContext:
    """Return the context of each file, without the options that refer to paths."""
    options = context.options
    if is_path_option(options.label):
        options = replace(options, label="none")
    if is_path_option(options.group):
        options = replace(options, group="none")
    if options.recording in ("file", "folder"):
        options = replace(options, recording=None)
    return replace(context, options=options, is_in_directory=True)


def _find_labels(
    paths: RecordingPaths, context: TableContext, has_many_series: bool
) -> list[str] | None:
    options = context.options
    if is_path_option(options.label):
        return paths.select_required("label", str(options.label))
    if context.like:
        return find_query_labels(paths, options, context.like.classes)
    option = choose_label_option(paths, options, has_many_series)
    return None if is_none(option) else paths.select(option)


class RecordingReader:
    """Reads recordings, and collects the notes on their files."""

    def __init__(self, root: Path, context: TableContext, read_file: FileReader) -> None:
        self.root = root
        self.context = context
        self.read_file = read_file
        self.notes: list[tuple[Path, str]] = []

    def read_separate(self, paths: Sequence[Path]) -> list[RawDataset]:
        """The largest file shows the layout most clearly, so it decides that of all."""
        largest_path = max(paths, key=lambda path: (self.root / path).stat().st_size)
        largest = self._read_path(largest_path, self.context)
        layout = largest.layout and largest.layout.value
        context = replace(self.context, options=replace(self.context.options, layout=layout))
        parts = [largest if p == largest_path else self._read_path(p, context) for p in paths]
        for path, part in zip(paths, parts, strict=True):
            self.notes += [(path, note) for note in part.notes]
        return parts

    def read_joined(self, recordings: Sequence[RecordingFiles]) -> list[RawDataset]:
        sensors = list(dict.fromkeys(name for recording in recordings for name in recording.files))
        contexts = {sensor: get_sensor_context(sensor, sensors, self.context) for sensor in sensors}
        joined = []
        for recording in recordings:
            parts = {}
            for sensor, path in recording.files.items():
                if context := contexts[sensor]:
                    parts[sensor] = self._read_sensor(path, context, sensor, sensors)
                    self.notes += [(path, note) for note in parts[sensor].notes]
                else:
                    self.notes.append((path, f"Left out {sensor}, as no channel of it is used."))
            with prefix_errors(recording.path):
                if not parts:
                    options = format_options(channels=..., ignore=...)
                    raise ValueError(
                        build_message(
                            t"{options} or the model's channels leave none of the sensors "
                            t"{', '.join(recording.files)}"
                        )
                    )
                joined.append(join_sensors(parts, is_none(self.context.options.time)))
            self.notes += [(recording.path, note) for note in joined[-1].notes]
        return joined

    def _read_sensor(
        self, path: Path, context: TableContext, sensor: str, sensors: list[str]
    ) -> RawDataset:
        """Apps also log sensors that give no series, so a refusal offers to ignore such a one."""
        try:
            return self._read_path(path, context)
        except ValueError as error:
            readings = [
                qualify_reading(reading, sensor, sensors, self.context.options)
                for reading in (error.readings if isinstance(error, AmbiguityError) else ())
            ]
            if not MOTION_SENSOR.match(sensor) and any(map(MOTION_SENSOR.match, sensors)):
                readings.append({"ignore": sensor})
            raise AmbiguityError(get_error_message(error), *readings) from None

    def _read_path(self, path: Path, context: TableContext) -> RawDataset:
        with prefix_errors(path):
            return self.read_file(self.root / path, context)
