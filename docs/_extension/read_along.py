"""The figures of the read-along pages. Each is computed from `ten_series` by the code it shows."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np
from matplotlib.figure import Figure

from tsir_ref.distances import dtw_path
from tsir_ref.engine.distance import METRICS
from tsir_ref.estimators.reducer import Centroids, LearnedPrototypes, Medoids
from tsir_ref.measures.compression_rate import SIMILAR_UP_TO, compression_rate
from tsir_ref.measures.description_length import description_length
from tsir_ref.measures.discretize import dis_norm
from tsir_ref.measures.dtw import band
from tsir_ref.measures.entropy import entropy
from tsir_ref.paper.editing import unrepresentative
from tsir_ref.paper.insight import occurrences
from tsir_ref.paper.irm import irm
from tsir_ref.paper.naive_rank import rank
from tsir_ref.paper.neighbors import nearest_other
from tsir_ref.paper.osp import until_osp
from tsir_ref.paper.steps import Merge, Removal, reduce_to
from tsir_ref.paper.strategies import STRATEGIES
from tsir_ref.plots.canvas import BAD, CLASS_COLORS, GOOD, GREY, SERIES_COLORS, X, panels, sketch, y
from tsir_ref.plots.example import CLASS_NAMES, RADIUS, ten_series_and_dtw

SERIES, _, DISTANCE = ten_series_and_dtw()
SYMBOLS = [dis_norm(series) for series in X]
NEIGHBOR = nearest_other(SERIES, DISTANCE)[0]


def overview() -> Figure:
    """The ten series, a class to a row."""
    figure, axes = panels(2, 5, height=2.3, sharey=True)
    for i, ax in enumerate(axes):
        sketch(ax, i, f"{i}: {CLASS_NAMES[y[i]]}")
    return figure


def warping(q: int = 1, c: int = 4) -> Figure:
    """The points that DTW matches, and the same path inside the band."""
    figure, (lines, grid) = panels(1, 2, height=2.4, width_ratios=[3, 2])
    path, n = dtw_path(X[q], X[c], RADIUS), X.shape[1]
    for i, j in path:
        lines.plot([i, j], [X[q, i] + 1.2, X[c, j]], color=GREY, linewidth=0.6)
    for i, lift in ((q, 1.2), (c, 0)):
        lines.plot(X[i] + lift, color=SERIES_COLORS[i])
        lines.text(n - 1, lift + (0.15 if lift else -0.3), f"series {i}", ha="right")
    lines.set_axis_off()
    lines.set_ylim(-0.4, 2.3)
    rows = [band(i, n, n, RADIUS) for i in range(n)]
    starts, widths = [row.start - 0.5 for row in rows], [len(row) for row in rows]
    grid.barh(range(n), widths, 1, starts, color=GREY, alpha=0.3)
    grid.plot(path[:, 1], path[:, 0], ".-", color=GOOD, markersize=4)
    grid.set(xlabel=f"j, in series {c}", ylabel=f"i, in series {q}", ylim=(-0.5, n - 0.5))
    return figure


def neighbors() -> Figure:
    """Each series over its nearest neighbour."""
    figure, axes = panels(2, 5, height=2.3, sharey=True)
    for i, ax in enumerate(axes):
        sketch(ax, i, f"{i} \N{RIGHTWARDS ARROW} {NEIGHBOR[i]}", beside=NEIGHBOR[i])
    return figure


def discretized(i: int = 1) -> Figure:
    """One series before and after Dis_Norm."""
    figure, (raw, discrete) = panels(1, 2)
    raw.plot(X[i], ".-", color=SERIES_COLORS[i])
    raw.set(title=f"series {i}", xlabel="time")
    discrete.plot(SYMBOLS[i], drawstyle="steps-mid", color=SERIES_COLORS[i])
    discrete.set(title="in 3 bits", xlabel="time", yticks=range(1, 9))
    return figure


def histograms(shown: Iterable[int] = (5, 8)) -> Figure:
    """How often each symbol occurs, and the entropy that follows."""
    figure, axes = panels(1, 2, sharey=True)
    for ax, i in zip(axes, shown, strict=True):
        ax.bar(*np.unique(SYMBOLS[i], return_counts=True), color=SERIES_COLORS[i])
        title = f"series {i}: H = {entropy(SYMBOLS[i]):.2f}"
        ax.set(title=title, xlabel="symbol", xticks=range(1, 9))
    axes[0].set(ylabel="frequency", yticks=range(0, 20, 5))
    return figure


def differences(i: int = 1, hypotheses: Iterable[int] = (2, 4)) -> Figure:
    """A series, and what is left of it given a good hypothesis and a poor one."""
    figure, axes = panels(1, 3, sharey=True)
    shown = {f"series {i}": SYMBOLS[i]} | {
        f"given {h}": SYMBOLS[i] - SYMBOLS[h] for h in hypotheses
    }
    for ax, (name, T) in zip(axes, shown.items(), strict=True):
        ax.plot(T, drawstyle="steps-mid", color=SERIES_COLORS[i])
        ax.set(title=f"{name}: {description_length(T):.1f} bits", xlabel="time")
    return figure


def ranks() -> Figure:
    """Equation 1 for each series."""
    figure, (ax,) = panels(1, 1)
    ax.bar_label(ax.bar(range(len(X)), rank(NEIGHBOR, y), color=SERIES_COLORS))
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.set(xlabel="series", ylabel="rank", xticks=range(len(X)), ylim=(-3.5, 4))
    return figure


def hubs() -> Figure:
    """Each series' good and bad 1-occurrences."""
    figure, (ax,) = panels(1, 1)
    good, bad = occurrences(NEIGHBOR, y)
    ax.bar(range(len(X)), good, color=GOOD, label="good")
    ax.bar(range(len(X)), bad, bottom=good, color=BAD, label="bad", hatch="//")
    ax.set(xlabel="series", ylabel="1-occurrences", xticks=range(len(X)), yticks=range(4))
    ax.legend(frameon=False)
    return figure


def edited() -> Figure:
    """Each unrepresentative series over the neighbour that makes it so."""
    heap = sorted(unrepresentative(SERIES, y, DISTANCE))
    figure, axes = panels(1, len(heap), height=1.8, sharey=True)
    for ax, (ud, u) in zip(axes, heap, strict=True):
        sketch(ax, u, f"{u} \N{RIGHTWARDS ARROW} {NEIGHBOR[u]}, ud = {ud:.2f}", beside=NEIGHBOR[u])
    return figure


def rates() -> Figure:
    """The compression rate of every pair, with the similar pairs shaded."""
    figure, (ax,) = panels(1, 1, height=3.2)
    n = len(X)
    for j, i in combinations(range(n), 2):
        rate = compression_rate(SYMBOLS[i], SYMBOLS[j])
        ax.text(j, i, f"{rate:.2f}", ha="center", va="center")
        if rate <= SIMILAR_UP_TO:
            ax.bar(j, 0.9, 0.94, i - 0.45, color=GOOD if y[i] == y[j] else GREY, alpha=0.4)
    ax.set(xticks=range(n - 1), yticks=range(1, n), xlim=(-0.6, n - 1.4), ylim=(n - 0.4, 0.4))
    ax.set(xlabel="series", ylabel="series")
    return figure


def strategies() -> Figure:
    """What each strategy leaves at the OSP."""
    left = []
    for strategy in STRATEGIES:
        steps = list(until_osp(irm(SERIES, y, DISTANCE, strategy)))
        reduced = reduce_to(len(X) - len(steps), SERIES, steps)
        left += [(strategy, *pair) for pair in zip(reduced.series, reduced.sources, strict=True)]
    figure, axes = panels(2, len(left) // 2, height=2.3, sharey=True)
    for ax, (strategy, series, sources) in zip(axes, left, strict=True):
        ax.plot(series[0], color=SERIES_COLORS[sources[0]])
        ax.set_title(f"{strategy}: {'+'.join(map(str, sources))}")
        ax.set_axis_off()
    return figure


def stopping() -> Figure:
    """The rate of each merge as the set shrinks."""
    figure, (ax,) = panels(1, 1, height=2.5)
    steps = list(irm(SERIES, y, DISTANCE))
    left = np.arange(len(X) - 1, len(X) - 1 - len(steps), -1)
    editing = sum(isinstance(step, Removal) for step in steps)
    at_osp = len(X) - len(list(until_osp(steps)))
    merged = [step.rate for step in steps if isinstance(step, Merge)]
    colors = [GOOD if count >= at_osp else BAD for count in left[editing:]]
    ax.bar_label(ax.bar(left[editing:], merged, color=colors), fmt="%.2f")
    ax.axhline(SIMILAR_UP_TO, color=GREY, linestyle="--", linewidth=1)
    ax.axvline(at_osp - 0.5, color="black", linewidth=1)
    ax.text(at_osp - 0.4, 1.35, "OSP", ha="right")
    ax.text(left[:editing].mean(), 0.1, "editing", ha="center")
    ax.set(xlabel="series left after the step", ylabel="CR of the merge", xticks=left)
    ax.set(xlim=(left[0] + 0.5, left[-1] - 0.6), ylim=(0, 1.5))
    return figure


def windows() -> Figure:
    """Leave-one-out mistakes at each radius."""
    figure, (ax,) = panels(1, 1)
    radii = range(11)
    neighbors = [nearest_other(SERIES, DISTANCE._replace(radius=r))[0] for r in radii]
    mistakes = [np.count_nonzero(y[neighbor] != y) for neighbor in neighbors]
    best = int(np.argmin(mistakes))
    ax.plot(radii, mistakes, ".-", color=GREY)
    for radius, name, color in ((RADIUS, "10%", BAD), (best, "auto", GOOD)):
        ax.plot(radius, mistakes[radius], "o", color=color)
        ax.text(radius + 0.1, mistakes[radius] + 0.25, name)
    ax.set(xlabel="radius", ylabel="series wrong", xticks=radii, yticks=range(max(mistakes) + 1))
    return figure


def corrected(i: int = 8) -> Figure:
    """One series over its nearest neighbour by each metric."""
    figure, axes = panels(1, len(METRICS), height=1.8, sharey=True)
    for ax, metric in zip(axes, METRICS, strict=True):
        neighbor, _ = nearest_other(SERIES, DISTANCE._replace(metric=metric))
        title = f"{metric.upper()}: {i} \N{RIGHTWARDS ARROW} {neighbor[i]}"
        sketch(ax, i, title, beside=neighbor[i])
    return figure


def prototypes() -> Figure:
    """One prototype for each class by each method, over the series of that class."""
    methods = Medoids, Centroids, LearnedPrototypes
    figure, axes = panels(2, len(methods), height=2.9, sharey=True)
    for column, method in enumerate(methods):
        axes[column].set_title(method.__name__)
        for prototype, c in zip(*method(keep=2).fit_resample(X, y), strict=True):
            ax = axes[c * len(methods) + column]
            ax.plot(X[y == c].T, color=GREY, linewidth=0.6, alpha=0.6)
            ax.plot(prototype, color=CLASS_COLORS[c], linewidth=2)
            ax.set_axis_off()
    return figure
