"""The figures of the forest's read-along pages, each computed from `ten_series`."""

import numpy as np
from matplotlib.figure import Figure

from tsir_ref.estimators.forest import ShapeletForest
from tsir_ref.forest.diagnostics import margins
from tsir_ref.measures.entropy import integer_logs
from tsir_ref.measures.shapelet import shapelet_distance, window_distances
from tsir_ref.measures.split import best_threshold
from tsir_ref.plots.canvas import GOOD, GREY, SERIES_COLORS, X, panels, sketch, y
from tsir_ref.plots.forest import plot_forest

CLIFF = X[5, 17:24]
"""The top of a ramp, and its drop."""


def matches() -> Figure:
    """The window of each series that is nearest to the cliff."""
    figure, axes = panels(2, 5, height=2.3, sharey=True)
    for i, ax in enumerate(axes):
        distances = window_distances(CLIFF, X[i], scaled=True)
        times = distances.argmin() + np.arange(len(CLIFF))
        sketch(ax, i, f"{i}: {distances.min():.3f}")
        ax.plot(times, X[i, times], color=GOOD, linewidth=3)
    return figure


def split() -> Figure:
    """Each series' distance to the cliff, and the best threshold."""
    figure, (ax,) = panels(1, 1, height=2)
    distances = np.array([shapelet_distance(CLIFF, series, scaled=True) for series in X])
    best = best_threshold(distances, y, np.ones_like(y), integer_logs(len(y))[0])
    ax.scatter(range(len(y)), distances, color=SERIES_COLORS)
    ax.axhline(best.threshold, color=GREY, linestyle="--")
    ax.set(xlabel="series", ylabel="distance", xticks=range(len(y)))
    return figure


def explanations() -> Figure:
    """What the pages' forest looks at."""
    return plot_forest(_forest(), X, y, count=2)


def decomposition() -> Figure:
    """Each series' out-of-bag bias and variance. Leaves are pure, so each b_k has length 1."""
    figure, (ax,) = panels(1, 1, height=2.2)
    b_mean = _forest().oob_decision_function_
    bias, variance = np.sum((np.eye(2)[y] - b_mean) ** 2, axis=1), 1 - np.sum(b_mean**2, axis=1)
    ax.bar(range(len(y)), bias, color=GOOD, label="bias")
    ax.bar(range(len(y)), variance, bottom=bias, color=GREY, label="variance")
    ax.set(xlabel="series", ylabel="squared error", xticks=range(len(y)))
    figure.legend(frameon=False, loc="outside right upper")
    return figure


def strength() -> Figure:
    """Each series' out-of-bag margin, and their mean. Leaves are pure, so shares are votes."""
    figure, (ax,) = panels(1, 1, height=2)
    forest = _forest()
    ax.bar(range(len(y)), margins(forest.oob_decision_function_, y)[0], color=SERIES_COLORS)
    ax.axhline(forest.oob_strength_.strength, color=GREY, linestyle="--")
    ax.set(xlabel="series", ylabel="margin", xticks=range(len(y)))
    return figure


def _forest() -> ShapeletForest:
    return ShapeletForest(100, 5, oob_score=True).fit(X, y)
