"""Finished cells, one small JSON file each, named by the digest of all that they depend on.

A user's own method or DTW is never stored: it may depend on any module or file.
"""

import hashlib
import json
from contextlib import suppress
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from tsir_ref.data import write_atomically
from tsir_ref.data.atomic import destination
from tsir_ref.experiments.scoring import Cell, Score
from tsir_ref.experiments.sources import Split

PACKAGE = Path(__file__).parents[1]
FORMAT = 1


class Store(NamedTuple):
    """With no folder, or for a cell with no key, it keeps nothing."""

    folder: Path | None

    @classmethod
    def at(cls, folder: str | PathLike[str] | None) -> Self:
        """Make the folder, so that a bad name is refused before any work."""
        if folder is None:
            return cls(None)
        Path(folder).mkdir(parents=True, exist_ok=True)
        destination(Path(folder, "cell.json"))
        return cls(Path(folder).resolve())

    def load(self, key: str | None) -> Score | None:
        """The cell's score, unless its file is missing, torn or of another format."""
        if self.folder and key:
            with suppress(OSError, ValueError, KeyError, TypeError):
                record = json.loads((self.folder / f"{key}.json").read_bytes())
                score = _deserialize_score(record["score"])
                if record == _record(key, score):
                    return score
        return None

    def save(self, key: str | None, score: Score) -> None:
        if self.folder and key:
            with write_atomically(self.folder / f"{key}.json") as draft:
                draft.write_text(json.dumps(_record(key, score)) + "\n", encoding="utf-8")


def _record(key: str, score: Score) -> dict[str, object]:
    fields = {
        "series": score.series,
        "kept": score.kept,
        "error": score.error,
        "fit_seconds": score.fit_seconds,
        "predict_seconds": score.predict_seconds,
        "osp": score.osp,
        "edited": score.edited,
        "choice": score.choice,
    }
    check = _digest(key, json.dumps(list(fields.values())))
    return {"format": FORMAT, "score": fields, "check": check}


def _deserialize_score(fields: dict[str, Any]) -> Score:
    return Score(
        series=fields["series"],
        kept=fields["kept"],
        error=fields["error"],
        fit_seconds=fields["fit_seconds"],
        predict_seconds=fields["predict_seconds"],
        osp=fields["osp"],
        edited=fields["edited"],
        choice=fields["choice"],
    )


def cell_keys(split: Split, cells: list[Cell], backend: Any) -> list[str | None]:
    """Each cell's name in the store, or None if it must not be stored."""
    parts = [package_digest(), package_digest("_core.*"), np.__version__, backend, split.settings]
    for data in split.train, split.test:
        groups = None if data.groups is None else data.groups.tolist()
        X = data.series.copy()
        parts += [X.channels, X.lengths.tobytes(), X.values.tobytes(), data.labels.tolist(), groups]
    shared, methods = _digest(*parts), [_described(cell.estimator) for cell in cells]
    return [
        _digest(shared, method, cell.budget) if method and isinstance(backend, str) else None
        for cell, method in zip(cells, methods, strict=True)
    ]


@cache
def package_digest(pattern: str = "*.py") -> str:
    """The same on Windows, where Git may change the line ends, and paths sort in another order."""
    files = sorted(PACKAGE.rglob(pattern), key=Path.as_posix)
    return _digest(*(file.read_bytes().replace(b"\r\n", b"\n") for file in files))


def _described(estimator: Any) -> str | None:
    """One of this package's methods in full, if all its parameters are plain values."""
    if estimator is None:
        return "the full set"
    kind = type(estimator)
    if kind.__module__.partition(".")[0] != PACKAGE.name:
        return None
    state = {name: value for name, value in vars(estimator).items() if not name.endswith("_")}
    plain = all(
        isinstance(value, str | int | float | np.generic | None) for value in state.values()
    )
    return f"{kind.__name__}{sorted(state.items())}" if plain else None


def _digest(*parts: Any) -> str:
    sha = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else ascii(part).encode()
        sha.update(b"%d:" % len(data))
        sha.update(data)
    return sha.hexdigest()
