"""From the name of a file to a model, or to the series and settings to fit one with."""

from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from tsir_ref.backends import BackendLike, resolve_backend
from tsir_ref.data.dataset import Dataset
from tsir_ref.measures.normalize import z_normalize
from tsir_ref.messages import build_message, format_options
from tsir_ref.models.model import Model
from tsir_ref.models.model_file import is_model_file, read_model
from tsir_ref.models.neighbors import NeighborsModel
from tsir_ref.models.settings import Settings
from tsir_ref.validation import check_choice, check_scale, is_auto
lazy from tsir_ref.data.files import read
lazy from tsir_ref.data.options import ReadOptions
lazy from tsir_ref.models.forest import ForestModel
lazy from tsir_ref.models.prototypes import PrototypeModel
lazy from tsir_ref.models.queries import filled
lazy from tsir_ref.models.reduced_file import SettingsFile, read_settings, settings_path


def load_model(
    path: str | PathLike[str],
    *,
    backend: BackendLike = "auto",
    n_jobs: int | None = None,
    check_units: bool = True,
) -> Model:
    """Open a ``.tsir`` file, or a reduced data file that has its settings file beside it.

    It needs only NumPy and cffi, and runs no code from the file.

    Args:
        path: The file.
        backend: ``"auto"``, ``"c"`` or ``"python"``.
        n_jobs: Threads, as in scikit-learn. Results do not depend on it.
        check_units: Whether to refuse a batch or stream that is plainly in other units.

    Raises:
        ValueError: If the file is damaged, is from a newer release, or is no model.
        OSError: If it cannot be opened.
    """
    file = Path(path)
    file.stat()
    resolve_backend(backend, n_jobs)
    check_choice(check_units, "check_units", (False, True))
    if is_model_file(file):
        with read_model(file) as (kind, schema, stored):
            model = _get_model_class(kind).from_stored(schema, stored)
        return replace(model, backend=backend, n_jobs=n_jobs, check_units=check_units)
    if not settings_path(file).is_file():
        raise ValueError(
            f"{path} is not a .tsir file, and has no {settings_path(file).name} beside it. Restore "
            "that file, or fit a DTWClassifier with the window, metric and normalize that it needs"
        )
    model = NeighborsModel.fit(*read_training_set(str(file), ReadOptions()), backend, n_jobs)
    return replace(model, check_units=check_units)


def _get_model_class(kind: str) -> type[Model]:
    """Only the class that is returned gets imported."""
    match kind:
        case "neighbors":
            return NeighborsModel
        case "forest":
            return ForestModel
        case "prototypes":
            return PrototypeModel
    raise ValueError(f"its kind {kind!r} is unknown")


def read_training_set(source: str, options: ReadOptions, **given: Any) -> tuple[Dataset, Settings]:
    """A source's series, and how to compare them: as ``given``, or as its settings file says.

    A setting that is None was not given, and ``normalize="auto"`` yields to the file too.
    """
    given = {name: value for name, value in given.items() if value is not None}
    beside = read_settings(Path(source)) if Path(source).is_file() else None
    train = _read_as_reduced(source, options, beside) or read(source, "train", options)
    settings = Settings().with_options(**given)
    if beside:
        given = {k: v for k, v in given.items() if not (k == "normalize" and is_auto(v))}
        if beside.describes(train):
            train = beside.completing(train)
            settings = beside.settings.with_options(**given)
        elif len(given) < 3:
            raise _changed_error(source, beside)
        else:
            train = replace(train, sample_rate=train.sample_rate or beside.sample_rate)
    train = filled(train, source)
    # Unlike a file, a folder of templates cannot be a reduced set that has lost its settings.
    are_templates = Path(source).is_dir() and len({*train.labels}) == len(train.X)
    if are_templates and is_auto(settings.normalize):
        settings = settings._replace(normalize=False, reason="one recording of each class")
    check_scale(train.series)
    return replace(train, y=train.labels), settings.checked()


def as_meant(train: Dataset, settings: Settings) -> Dataset:
    """A set that is meant to be compared normalised, such as a reduced one, as it is meant."""
    normalize = not is_auto(settings.normalize) and (settings.normalize or settings.came_normalized)
    if not normalize:
        return train
    return replace(train, X=train.series.map(z_normalize), statistics=None)


def _read_as_reduced(
    source: str, options: ReadOptions, beside: SettingsFile | None
) -> Dataset | None:
    """Options meant for the user's own files, such as the encoding, would misread such a file.

    The digest shows when a reading is right, even of a table that might also be a log.
    """
    for plain in (
        (ReadOptions(), ReadOptions(layout="wide", label=1, header=False)) if beside else ()
    ):
        with suppress(ValueError):
            if beside and beside.describes(train := read(source, options=plain)):
                note = "read as reduce wrote it, without the options for tables"
                return train if options == ReadOptions() else train.noting(note)
    return None


def _changed_error(source: str, beside: SettingsFile) -> ValueError:
    """Real series among averaged or learned ones draw queries away, whatever the settings."""
    settings = beside.settings
    normalize = settings.normalize or settings.came_normalized
    message = (
        f"{source} has changed since it was reduced. Make the change in the set that it was "
        "reduced from, and reduce that again"
    )
    if beside.selected:
        options = format_options(
            window=settings.window, metric=settings.metric, normalize=normalize
        )
        message = build_message(t"{message}. Or, if its settings still hold, pass {options}")
    return ValueError(message)
