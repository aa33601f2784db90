"""Draw each class of a training set, with the series that a reduction kept."""

from math import ceil, sqrt
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from tsir_ref.collection import Collection
from tsir_ref.data.dataset import Schema
from tsir_ref.models.neighbors import NeighborsModel
from tsir_ref.prototypes.aspect import PICTURED
from tsir_ref.text import printable

MOST_PANELS, MOST_CHANNELS, MOST_LINES = 100, PICTURED, 150
"""Past these a picture is only slower, and no clearer."""

FULL, KEPT = "#b4b9c2", "#1f6fbf"


def plot_classes(full: NeighborsModel, kept: NeighborsModel, title: str) -> Figure:
    """A panel for each class and channel: all its series in grey, and those kept in blue."""
    figure, panels = class_panels(full.schema, title)
    for ax, channel, label in panels:
        before, after = (part.series.take(np.flatnonzero(part.y == label)) for part in (full, kept))
        draw(ax, before, channel, color=FULL, linewidth=0.6, label="all series")
        width = max(0.2, 1.4 / sqrt(len(after)))  # many thick lines would hide the rest
        draw(ax, after, channel, color=KEPT, linewidth=width, label="kept", alpha=0.8)
        if channel == 0:
            counts = f"{len(after)} of {len(before)}"
            ax.set_title(f"{ax.get_title()}: {counts}", size=10, parse_math=False)
    figure.legend(*panels[0][0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def class_panels(schema: Schema, title: str) -> tuple[Figure, list[tuple[Axes, int, int]]]:
    """A figure, and its named but empty panels, each with its channel and class."""
    channels = min(schema.channels, MOST_CHANNELS)
    classes = min(len(schema.classes), MOST_PANELS // channels)
    columns = ceil(sqrt(classes)) if channels == 1 and classes > 3 else classes
    rows = channels * ceil(classes / columns)
    width = max(7, (2.8 if columns < 7 else 2) * columns)
    size = width, 1.3 + (1.9 if channels == 1 else 1.2) * rows
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots(rows, columns, sharey=channels > 1 and "row", squeeze=False).ravel()
    places = zip(axes, np.ndindex(channels, classes), strict=False)
    panels = [(ax, channel, label) for ax, (channel, label) in places]
    for ax, channel, label in panels:
        if channel == 0:
            ax.set_title(printable(str(schema.classes[label]), 24), size=10, parse_math=False)
        if label == 0 and (channels > 1 or schema.channel_names):
            ax.set_ylabel(schema.channel_title(channel), size=9, parse_math=False)
        if channel == channels - 1 and label + columns >= classes:
            ax.set_xlabel("time (samples)", size=9)
    for ax in axes[channels * classes :]:
        ax.remove()
    some = left_out(classes=(classes, len(schema.classes)), channels=(channels, schema.channels))
    figure.suptitle(printable(title) + some, parse_math=False)
    return figure, panels


def left_out(**shown: tuple[int, int]) -> str:
    """A title's second line, if fewer of anything are shown than there are."""
    some = [f"the first {n} of {of} {what}" for what, (n, of) in shown.items() if n < of]
    return f"\n{', and '.join(some)}" * bool(some)


def draw(ax: Axes, X: Collection, channel: int, length: int = 0, **style: Any) -> None:
    """Series as lines, each stretched to ``length`` if that is given."""
    sample = X.take(slice(None, None, ceil(len(X) / MOST_LINES)))
    rows = [series[channel] for series in sample]
    lines = [np.column_stack([np.linspace(0, (length or len(x)) - 1, len(x)), x]) for x in rows]
    ax.add_collection(LineCollection(lines, **style))
    ax.autoscale()
    ax.tick_params(labelsize=8)
    ax.spines[["top", "right"]].set_visible(False)
