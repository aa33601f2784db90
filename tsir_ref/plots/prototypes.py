"""Draw what a prototype model has learned, and why it was unsure of some queries."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from tsir_ref.backends import resolve_backend
from tsir_ref.collection import Collection
from tsir_ref.data.dataset import Dataset
from tsir_ref.measures.dtw import warping_path
from tsir_ref.measures.normalize import z_normalize
from tsir_ref.models.prototypes import PrototypeModel
from tsir_ref.plots.classes import FULL, KEPT, MOST_CHANNELS, class_panels, draw, left_out
from tsir_ref.prototypes.margins import probabilities
from tsir_ref.text import counted, printable
from tsir_ref.types import Floats

WEIGHT, RUNNER_UP = "#f2b134", "#d9505c"
MOST_QUERIES = 4


def plot_prototypes(model: PrototypeModel, train: Dataset) -> Figure:
    """Each class's series, under its prototypes, shaded where their weights are greatest."""
    shape, length = model.aspects[0], train.series.mean_length
    X = _as_compared(model, model.queries(train))
    weights = shape.weights.mean(axis=1)
    figure, panels = class_panels(model.schema, f"{Path(train.name).name}: {model}")
    for ax, channel, label in panels:
        own, members = shape.classes == label, np.flatnonzero(train.y == model.classes_[label])
        draw(ax, X.take(members), channel, length, color=FULL, linewidth=0.6, label="series")
        times = _times(weights.shape[1], length)
        style: dict[str, Any] = {"color": KEPT, "linewidth": 2 / own.sum() ** 0.3}
        ax.plot(times, model.averages[own, channel].T, **style)[0].set_label("prototype")
        _shade(ax, weights[own].mean(axis=0), length)
        if channel == 0:
            ax.set_title(f"{ax.get_title()}: {len(members):,} series", size=10, parse_math=False)
    handles = panels[0][0].get_legend_handles_labels()[0]
    handles.append(
        Patch(color=WEIGHT, alpha=0.5, label="when differences count most, over all views")
    )
    figure.legend(handles=handles, loc="outside lower center", ncols=3)
    return figure


def plot_doubts(model: PrototypeModel, queries: Dataset) -> Figure:
    """The least certain queries, each under the winner and the runner-up, warped onto it."""
    shape, logs = model.aspects[0], model.combined(model.log_distances(model.queries(queries)))
    best_two = np.sort(logs, axis=1)[:, :2]  # probabilities would round to 1, and tie
    chosen = np.argsort(best_two[:, -1] - best_two[:, 0], kind="stable")[:MOST_QUERIES]
    X, backend = model.queries(queries.take(chosen)), resolve_backend(model.backend)
    V, channels = shape.recipe.views_of(X, backend), min(X.channels, MOST_CHANNELS)
    size = max(7, 3.3 * len(chosen)), 1.6 + (2.2 if channels == 1 else 1.2) * channels
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots(channels, len(chosen), sharey="row", sharex="col", squeeze=False)
    votes, novelty = probabilities(logs[chosen]), model.columns(queries.take(chosen)).get("novelty")

    for k, (query, column) in enumerate(zip(_as_compared(model, X), axes.T, strict=True)):
        for ax, values in zip(column, query, strict=False):
            ax.plot(values, color="#555b66", linewidth=1)
            ax.spines[["top", "right"]].set_visible(False)
            ax.tick_params(labelsize=8)
        ranked = np.argsort(logs[chosen[k]], kind="stable")
        for label, color, dashes in zip(ranked, (KEPT, RUNNER_UP), ("-", "--"), strict=False):
            name = f"{printable(str(model.classes_[label]), 20)}: {votes[k, label]:.3f}"
            times = _times(V.shape[2], query.shape[1])
            for ax, values in zip(column, _warped(model, V[k : k + 1], label), strict=False):
                ax.plot(times, values, dashes, color=color, label=name)
        _name(column, queries, chosen[k], None if novelty is None else novelty[k])
    for channel, ax in enumerate(axes[:, 0] if channels > 1 or model.schema.channel_names else ()):
        ax.set_ylabel(model.schema.channel_title(channel), size=9, parse_math=False)
    among = counted(len(queries.series), "query", "queries")
    title = f"The least certain of {among}, in grey, beside each class's shape"
    figure.suptitle(title + left_out(channels=(channels, X.channels)))
    return figure


def _name(column: list[Axes], queries: Dataset, row: int, novelty: float | None) -> None:
    name = printable(str(row if queries.ids is None else queries.ids[row]), 20)
    actual = "" if queries.y is None else f", labelled {printable(str(queries.y[row]), 20)}"
    actual += "" if novelty is None else f"\nnovelty {novelty:.2f}"
    column[0].set_title(f"query {name}{actual}", size=10, parse_math=False, pad=32)
    lines = column[0].get_lines()[1:]
    names = [str(line.get_label()) for line in lines]
    options: dict[str, Any] = {"bbox_to_anchor": (0.5, 1), "borderpad": 0, "borderaxespad": 0.1}
    legend = column[0].legend(
        lines, names, loc="lower center", fontsize=9, frameon=False, **options
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    column[-1].set_xlabel("time (samples)", size=9)


def _warped(model: PrototypeModel, V: Floats, label: int) -> Floats:
    """The class's nearest prototype, at the points of the one query whose views are V."""
    shape = model.aspects[0]
    distances = shape.distances(V, resolve_backend(model.backend))[0]
    nearest = int(np.where(shape.classes == label, distances, np.inf).argmin())
    i, j = warping_path(shape.whiten(V)[0], shape.prototypes[nearest], shape.recipe.radius).T
    return np.array([np.bincount(i, row[j]) / np.bincount(i) for row in model.averages[nearest]])


def _as_compared(model: PrototypeModel, X: Collection) -> Collection:
    return X.map(z_normalize) if model.aspects[0].recipe.normalize else X


def _times(points: int, length: int) -> Floats:
    """The middle of each pooled stretch."""
    return (np.arange(points) + 0.5) * length / points - 0.5


def _shade(ax: Axes, weights: Floats, length: int) -> None:
    """Weights have a mean of 1, and only what is above that is shaded."""
    excess = np.maximum(weights - 1, 0) / max(weights.max() - 1, 0.25)
    edges = np.linspace(-0.5, length - 0.5, len(weights) + 1)
    for left, right, alpha in zip(edges, edges[1:], 0.55 * excess, strict=False):
        if alpha > 0:
            ax.axvspan(left, right, color=WEIGHT, alpha=alpha, linewidth=0, zorder=0)
