"""Draw wins, draws and losses against the percentage of the training set that is kept."""

import numpy as np
from matplotlib.axes import Axes

from tsir_ref.experiments.results import Record
from tsir_ref.types import Floats

COLORS = "#7fb5e6", "#dcdfe3", "#f0b273"


def draw_records(ax: Axes, records: dict[float, Record]) -> None:
    """Stack each budget's shares of the sets. The title and legend are the caller's."""
    ax.stackplot(*_percentages(records), labels=Record._fields, colors=COLORS)
    ax.axhline(50, color="white", lw=1)
    ax.set(xlabel="kept (%)", ylabel="sets (%)", ylim=(0, 100))
    ax.margins(x=0.03)
    ax.set_xticks([10, 30, 50, 75, 90])


def mark_wins(ax: Axes, records: dict[float, Record], label: str) -> None:
    """Mark where other records would put the top of the wins."""
    kept, (wins, _, _) = _percentages(records)
    ax.plot(kept, wins, "o", color="0.15", ms=5, clip_on=False, label=label)


def _percentages(records: dict[float, Record]) -> tuple[Floats, Floats]:
    counts = np.transpose(list(records.values()))
    return 100 * np.array(list(records)), 100 * counts / counts.sum(axis=0)
