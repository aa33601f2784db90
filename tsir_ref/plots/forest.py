"""Draw what a shapelet forest looks at."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tsir_ref.collection import Collection
from tsir_ref.data.dataset import Schema
from tsir_ref.forest.explanations import Shapelet
from tsir_ref.measures.normalize import z_normalize
from tsir_ref.measures.shapelet import window_distances
from tsir_ref.text import printable
from tsir_ref.types import Floats
from tsir_ref.validation import as_collection

SERIES, SHAPELET, IMPORTANCE = "#8a8f98", "#dd7a1c", "#2f86d6"
MOST_SEARCHED = 200


def plot_forest(forest: Any, X: Any, y: Any, count: int = 3) -> Figure:
    """The most useful shapelets on their best and worst matches, and importance over time.

    Args:
        forest: A fitted `ShapeletForest`.
        X: Its training series.
        y: Their labels.
        count: How many shapelets to draw.
    """
    series, labels, shapelets = as_collection(X), np.asarray(y), forest.top_shapelets(count)
    fitted = forest.growth_.X
    same = series.channels == fitted.channels and np.array_equal(series.lengths, fitted.lengths)
    if not same or len(labels) != len(series):
        raise ValueError("X and y must be the series and labels that the forest was fitted to")
    if not shapelets:
        figure = Figure(figsize=(7, 1))
        figure.text(0.5, 0.5, "no shapelet separates the classes", ha="center", va="center")
        return figure

    figure = Figure(figsize=(max(7, 3 * len(shapelets)), 7), layout="constrained")
    grid = figure.add_gridspec(3, len(shapelets))
    for column, shapelet in enumerate(shapelets):
        matches = _matches(shapelet, series)
        for row, (name, (distance, i, start)) in enumerate(
            [("best", matches[0]), ("worst", matches[-1])]
        ):
            ax = figure.add_subplot(grid[row, column])
            _draw_match(ax, shapelet, series[i][shapelet.channel], start)
            title = f"{name} match: series {i}, at {distance:.2g}\n"
            title += f"class {printable(str(labels[i]), 16)}"
            heading = _heading(column, shapelet, forest.model_.schema) if row == 0 else ""
            ax.set_title(heading + title, size=9, parse_math=False)
    _draw_importances(figure.add_subplot(grid[2, :]), forest.importances_, forest.model_.schema)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    for ax in figure.axes:
        ax.tick_params(labelsize=8)
        ax.spines[["top", "right"]].set_visible(False)
    return figure


def _heading(place: int, shapelet: Shapelet, schema: Schema) -> str:
    channel = f", {schema.channel_title(shapelet.channel)}" if schema.channels > 1 else ""
    kind = "shape" if shapelet.scaled else "raw"
    labels = printable(", ".join(map(str, shapelet.labels)), 22)
    rule = f"within {shapelet.threshold:.2g}: class {labels}"
    return f"shapelet {place + 1} ({kind}{channel}): {shapelet.gain:.2f} bits\n{rule}\n\n"


def _matches(shapelet: Shapelet, X: Collection) -> list[tuple[float, int, int]]:
    """(distance, series, start) for a sample of the other series, nearest first."""
    others = np.flatnonzero(X.lengths >= len(shapelet.values))
    others = others[others != shapelet.series] if len(others) > 1 else others
    matches = []
    for i in others[:: -(-len(others) // MOST_SEARCHED)].tolist():
        distances = window_distances(shapelet.values, X[i][shapelet.channel], shapelet.scaled)
        matches.append((float(distances.min()), i, int(distances.argmin())))
    return sorted(matches)


def _draw_match(ax: Axes, shapelet: Shapelet, channel: Floats, start: int) -> None:
    times, values = start + np.arange(len(shapelet.values)), shapelet.values
    if shapelet.scaled:  # drawn at the level and size of the window that it matches
        values = z_normalize(values) * channel[times].std() + channel[times].mean()
    ax.plot(channel, color=SERIES, linewidth=1, label="series")
    ax.plot(times, values, color=SHAPELET, linewidth=2, label="shapelet")


def _draw_importances(ax: Axes, importances: Floats, schema: Schema) -> None:
    ax.set_title("importance: where the useful shapelets were cut from", size=9)
    ax.set_xlabel("time (samples)", size=9)
    if len(importances) == 1:
        ax.fill_between(np.arange(importances.shape[1]), importances[0], color=IMPORTANCE, lw=0)
        ax.margins(0, 0.05)
        ax.set_ylim(bottom=0)
        return
    image = ax.imshow(importances, aspect="auto", cmap="Blues", interpolation="nearest", vmin=0)
    ax.figure.colorbar(image, ax=ax, pad=0.01)
    named = range(0, schema.channels, -(-schema.channels // 10))  # more would overlap
    ax.set_yticks(named, list(map(schema.channel_title, named)), parse_math=False)
