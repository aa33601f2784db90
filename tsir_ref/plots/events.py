"""Draw the events that were spotted, over their stream."""

from itertools import pairwise
from math import ceil

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from tsir_ref.data.dataset import Schema
from tsir_ref.plots.classes import left_out
from tsir_ref.streaming.detector import Event
from tsir_ref.text import printable
from tsir_ref.types import Floats

MOST_ROWS, EVENTS_IN_A_ROW, MOST_CHANNELS = 8, 15, 3
COLORS = [colormaps["tab20"](k) for k in (*range(0, 20, 2), *range(1, 20, 2))]


def plot_events(
    schema: Schema, values: Floats, samples: int, spotted: list[Event], actual: list[Event]
) -> Figure:
    """``values`` are the first of the stream's samples. True events are bars below the signal."""
    channels, length = min(len(values), MOST_CHANNELS), values.shape[1]
    spotted, actual = ([e for e in events if e.start < length] for events in (spotted, actual))
    rows = int(np.clip(ceil(len(spotted) / EVENTS_IN_A_ROW), 1, MOST_ROWS))
    labels = sorted({event.label for event in spotted + actual}, key=str)
    colors = {label: COLORS[k % len(COLORS)] for k, label in enumerate(labels)}
    figure = Figure(figsize=(13, 1.4 + rows * (0.9 + 0.3 * channels)), layout="constrained")
    edges, lanes = np.linspace(0, length, rows + 1).astype(int), _in_lanes(values[:channels])

    axes = figure.subplots(rows, squeeze=False).flat
    for ax, (first, last) in zip(axes, pairwise(edges), strict=True):
        ax.plot(np.arange(first, last), lanes[:, first:last].T, color="#333a45", linewidth=0.5)
        for events, low, high, alpha in (spotted, 0.1, 1, 0.4), (actual, 0, 0.07, 1):
            for start, end, label, _ in (e for e in events if e.start < last and e.end > first):
                ax.axvspan(start, end, low, high, color=colors[label], alpha=alpha, linewidth=0)
        ax.set(xlim=(first, max(last, first + 1)), ylim=(0.5 - 1.13 * channels, 0.5))
        names = map(schema.channel_title, range(channels))
        ax.set_yticks(-np.arange(channels), list(names), parse_math=False)
        ax.tick_params(labelsize=8)
        ax.spines[["top", "right"]].set_visible(False)
    ax.set_xlabel("time (samples)", size=9)
    title = "Spotted events are shaded" + ", and labelled ones are the bars below" * bool(actual)
    figure.suptitle(title + left_out(samples=(length, samples), channels=(channels, len(values))))
    if shown := labels[: len(COLORS)]:
        handles = [Patch(color=colors[label], alpha=0.7) for label in shown]
        titles = [printable(str(label), 20) for label in shown]
        for text in figure.legend(handles, titles, loc="outside lower center", ncols=7).get_texts():
            text.set_parse_math(False)
    return figure


def _in_lanes(values: Floats) -> Floats:
    """Each channel scaled to a height of 1, below the one before."""
    low, high = np.fmin.reduce(values, axis=1)[:, None], np.fmax.reduce(values, axis=1)[:, None]
    scaled = (values - (low + high) / 2) / np.where(high > low, high - low, 1)
    lanes: Floats = scaled - np.arange(len(values))[:, np.newaxis]
    return lanes
