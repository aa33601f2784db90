"""From what a user calls the data to named sets, and from each set to its splits."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from itertools import chain, count
from os import PathLike, environ, fspath
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tsir_ref.data import BUILT_IN, Dataset, ReadOptions, archive, has_test_split
from tsir_ref.data.dataset import Loaded, as_dataset
from tsir_ref.estimators.base import check_test_labels
from tsir_ref.experiments.resampling import resample_pair, split_dataset
from tsir_ref.groups import as_groups
from tsir_ref.models.loading import read_training_set
from tsir_ref.models.neighbors import NeighborsModel
from tsir_ref.models.queries import filled, read_test_set
from tsir_ref.models.settings import Settings
from tsir_ref.models.units import check_units, find_unit_mismatches
from tsir_ref.validation import as_collection, check_channels


class Files(NamedTuple):
    """Two sources for ``read``. A lone file has no test split."""

    train: str
    test: str | None


class Arrays(NamedTuple):
    X: Any
    y: Any
    X_test: Any
    y_test: Any


class Datasets(NamedTuple):
    """Data in memory, with its groups. A lone dataset has no test split."""

    train: Dataset | Loaded
    test: Dataset | Loaded | None = None


type Source = Files | Arrays | Datasets


class Split(NamedTuple):
    train: Dataset
    test: Dataset
    settings: Settings
    """Whatever they leave to "auto" is chosen later, from these training series alone."""


def find_sources(data: Any) -> dict[str, Source]:
    """The sets by name, in the order given. Of two sets with one name, the later takes its path."""
    if isinstance(data, Mapping):
        return {str(name): _parse_source(name, parts) for name, parts in data.items()}
    is_single = isinstance(data, str | PathLike) or _parse_datasets(data, tuple) is not None
    sources: dict[str, Source] = {}
    for entry in [data] if is_single else data:
        if datasets := _parse_datasets(entry, tuple | list):
            sources[_make_unique_name(datasets.train, sources)] = datasets
        elif isinstance(entry, str | PathLike):
            for name, files in _expand(fspath(entry)):
                other = sources.get(name, files)
                is_free = isinstance(other, Files) and other == files
                sources[name if is_free else files.train] = files
        else:
            raise ValueError(
                f"data holds a {type(entry).__name__}; expected a path, a set's name, what load "
                "returns, or a Dataset. Pass arrays as Dataset(X, y, groups) or as "
                "{name: (X, y, X_test, y_test)}"
            )
    return _each_once(sources)


def _parse_datasets(value: Any, pair_types: Any) -> Datasets | None:
    """Return ``value`` as a source, if it is a dataset or a (train, test) pair of datasets."""
    if as_dataset(value):
        return Datasets(value)
    if isinstance(value, pair_types) and len(value) == 2 and all(map(as_dataset, value)):
        return Datasets(*value)
    return None


def _make_unique_name(data: Dataset | Loaded, used_names: Container[str]) -> str:
    """Return the stem of the dataset's file, or "data", with a number if that name is used."""
    stem = "data" if data.path is None else data.path.stem.removesuffix("_TRAIN")
    candidates = chain([stem], (f"{stem} {number}" for number in count(2)))
    return next(name for name in candidates if name not in used_names)


def _each_once(sources: dict[str, Source]) -> dict[str, Source]:
    """A set that is named twice, or through its test file too, would count twice in a test."""
    all_files = [source for source in sources.values() if isinstance(source, Files)]
    named = any(has_test_split(files.train) for files in all_files)
    local = _local_sets() if named else {}
    seen = {_identity(files.test, "test", local) for files in all_files if files.test}
    distinct: dict[str, Source] = {}
    for name, source in sources.items():
        if isinstance(source, Files):
            identity = _identity(source.train, "train", local)
            if identity in seen:
                continue
            seen.add(identity)
        distinct[name] = source
    return distinct


def _identity(source: str, split: str, local: dict[str, tuple[Path, Path]]) -> object:
    if not has_test_split(source):
        return Path(source).resolve()
    name = archive.canonical_name(source)
    return local[name][split == "test"].resolve() if name in local else (name, split)


def files_of(sources: dict[str, Source]) -> list[Path]:
    """Those of the user's files that a run will read."""
    files = [source for source in sources.values() if isinstance(source, Files)]
    local, splits = _local_sets(), Files._fields
    found = (
        _identity(f, s, local) for pair in files for f, s in zip(pair, splits, strict=True) if f
    )
    return [path for path in found if isinstance(path, Path)]


def _local_sets() -> dict[str, tuple[Path, Path]]:
    folder = environ.get("TSIR_DATA")
    return archive.find_sets(folder) if folder and Path(folder).is_dir() else {}


def size_of(source: Source) -> int:
    """Roughly the bytes of the training set, to start the longest jobs first."""
    if isinstance(source, Arrays):
        return as_collection(source.X).values.nbytes
    if isinstance(source, Datasets):
        return 8 * sum(map(np.size, source.train.X))
    if not has_test_split(source.train):
        return Path(source.train).stat().st_size
    return 0 if source.train in BUILT_IN else archive.locate(source.train).stat().st_size


def _parse_source(name: object, parts: Any) -> Source:
    if datasets := _parse_datasets(parts, tuple | list):
        return datasets
    if isinstance(parts, tuple | list) and len(parts) == 4:
        return Arrays(*parts)
    is_pair = isinstance(parts, tuple | list) and len(parts) == 2
    if is_pair and all(isinstance(part, str | PathLike) for part in parts):
        return Files(*map(fspath, parts))
    raise ValueError(
        f"{name}: give (train path, test path), (X, y, X_test, y_test), what load returns, "
        "a Dataset, or a (train, test) pair of those"
    )


def _expand(entry: str) -> Iterator[tuple[str, Files]]:
    sets = archive.find_sets(entry) if Path(entry).is_dir() else None
    if sets:
        yield from ((name, Files(*map(str, pair))) for name, pair in sets.items())
    elif sets is not None and any(Path(entry).glob("*_TRAIN*")):
        raise ValueError(f"{entry}: this folder has no <Name>_TRAIN file beside a <Name>_TEST")
    elif has_test_split(entry):
        yield archive.canonical_name(entry), Files(entry, entry)
    else:
        yield _with_sibling(Path(entry))


def _with_sibling(train: Path) -> tuple[str, Files]:
    stem, marker, suffix = train.name.rpartition("_TRAIN")
    test = train.parent / f"{stem}_TEST{suffix}"
    if stem and marker and test.is_file():
        return archive.canonical_name(stem), Files(str(train), str(test))
    return train.resolve().name if train.is_dir() else train.stem, Files(str(train), None)


def splits_of(
    source: Source,
    options: ReadOptions,
    given: dict[str, Any],
    resamples: int,
    seed: int,
    refuse_other_units: bool = True,
) -> Iterator[Split]:
    """The set's own split comes first. No split repeats, so there may be fewer than asked for."""
    if isinstance(source, Files):
        train, settings = read_training_set(source.train, options, **given)
        test = read_test_set(source.test, options, train) if source.test else None
    else:
        train, test = _prepare_in_memory(source)
        settings = Settings().with_options(**given)
    if test is None:
        pairs = split_dataset(train, resamples, seed)
    else:
        # Only fitting shows whether series are normalised, so fit only if the units differ.
        if refuse_other_units and find_unit_mismatches(train.schema, test.series):
            check_units(NeighborsModel.fit(train, settings), test.series)
        pairs = resample_pair(train, test, resamples, seed)
    return (Split(*pair, settings) for pair in pairs)


def _prepare_in_memory(source: Arrays | Datasets) -> tuple[Dataset, Dataset | None]:
    """Validate both parts, and give the test part the training part's rate and channel order."""
    if isinstance(source, Arrays):
        source = Datasets(Dataset(source.X, source.y), Dataset(source.X_test, source.y_test))
    train = _validate_dataset(source.train)
    if source.test is None:
        return train, None
    test = _validate_dataset(source.test).resample_to(train.sample_rate)
    if test.channel_names and train.channel_names:
        order = train.schema.channel_order(test.channel_names, test.series.channels)
        X = test.series.map(lambda T: T[..., order, :])
        test = replace(test, X=X, channel_names=train.channel_names)
    check_channels(train.series.channels, test.series.channels)
    check_test_labels(test.labels, train.schema.classes)
    return train, test


def _validate_dataset(data: Dataset | Loaded) -> Dataset:
    """Return a dataset of checked arrays. Gaps in what `load` returned are filled, as in a file."""
    if isinstance(data, Loaded):
        data = filled(data.dataset, str(data.path or data.name))
    X = as_collection(data.X, data.name)
    y = np.ravel(np.asarray(data.labels).tolist())  # pandas' text is objects
    if len(y) != len(X):
        raise ValueError(f"there are {len(X)} series but {len(y)} labels")
    as_groups(data.groups, len(X))
    groups = None if data.groups is None else np.asarray(data.groups)
    return replace(data, X=X, y=y, groups=groups, ids=None)
