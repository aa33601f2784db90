"""A reduced set as a plain data file that other tools can read, with its settings beside it."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
lazy import hashlib

import numpy as np

from tsir_ref.data.atomic import write_pair
from tsir_ref.data.channel_statistics import ChannelStatistics
from tsir_ref.data.dataset import Dataset
from tsir_ref.models.model_file import (
    read_sample_rate,
    read_statistics,
    require,
    serialize_statistics,
)
from tsir_ref.models.neighbors import NeighborsModel
from tsir_ref.models.settings import Settings
lazy from tsir_ref.data.saving import save

FORMAT = 1


class SettingsFile(NamedTuple):
    settings: Settings
    sha256: str
    selected: bool
    """Whether the series are known to be real ones, and not averages or learned."""
    ids: list[str] | None
    channel_names: list[str] | None
    sample_rate: float | None
    statistics: ChannelStatistics | None

    def describes(self, data: Dataset) -> bool:
        return self.sha256 == fingerprint(data.X)

    def completing(self, data: Dataset) -> Dataset:
        """The data, with what its format could not hold."""
        ids = self.ids or []
        names = self.channel_names or []
        statistics = self.statistics
        if not statistics or len(statistics.float32_errors) != data.schema.channels:
            # The reduced series do not show the training range, so they give no scales.
            statistics = replace(ChannelStatistics.measure(data.series), scales=None)
        return replace(
            data,
            ids=np.array(ids) if len(ids) == len(data.X) else None,
            channel_names=tuple(names) if len(names) == data.schema.channels else None,
            sample_rate=self.sample_rate,
            statistics=statistics,
        )


def settings_path(data: Path) -> Path:
    return Path(f"{data}.tsir.json")


def fingerprint(X: Any) -> str:
    """A digest of the values, which other line endings or corrected labels do not change."""
    digest = hashlib.sha256()
    for series in X:
        digest.update(np.asarray(series, dtype="<f8").tobytes())
    return digest.hexdigest()


def save_reduced(path: Path, data: Dataset, model: NeighborsModel, selected: bool) -> None:
    """Write both files or neither."""
    X, ids = data.series.as_loaded(), None if data.ids is None else data.ids.tolist()
    record = {"format": FORMAT, **model.settings.record(), "sha256": fingerprint(X)}
    record |= {"selected": selected, "ids": ids, "channel_names": data.channel_names}
    if model.sample_rate:
        record["sample_rate"] = model.sample_rate
    if model.schema.statistics:
        record["statistics"] = serialize_statistics(model.schema.statistics)
    with write_pair(settings_path(path), path) as (settings_draft, data_draft):
        save(data_draft, X, data.y, **extras(path, data))
        settings_draft.write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")


def extras(path: Path, data: Dataset) -> dict[str, Any]:
    """What a CSV file holds beside the series. Other formats stay as other tools expect them."""
    named = data.channel_names if data.schema.channels > 1 else None
    return {"ids": data.ids, "channel_names": named} if path.suffix.lower() == ".csv" else {}


def read_settings(data: Path) -> SettingsFile | None:
    """What stands beside a data file, if anything."""
    path = settings_path(data)
    if not path.is_file():
        return None
    try:
        record = json.loads(path.read_bytes())
        if record["format"] != FORMAT:
            raise ValueError(f"its format is {record['format']!r} and this release reads {FORMAT}")
        names = record.get("ids"), record.get("channel_names")
        require(all(type(name) is str for some in names for name in some or ()), "names")
        settings = Settings.from_record(record)._replace(reason="as when the set was reduced")
        statistics = record.get("statistics")
        if statistics is not None:
            statistics = read_statistics(statistics, len(statistics["float32_errors"]))
        return SettingsFile(
            settings,
            record["sha256"],
            record.get("selected") is True,
            *names,
            read_sample_rate(record),
            statistics,
        )
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        problem = f"it has no {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{path}: cannot read these settings: {problem}") from None
