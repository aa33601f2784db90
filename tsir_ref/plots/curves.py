"""Draw error against the percentage of the training set that is kept."""

from collections.abc import Iterable
from itertools import cycle
from math import ceil, sqrt
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tsir_ref.experiments.results import FOREST, FULL, Row, average
from tsir_ref.text import printable

REFERENCES = frozendict({FULL: ("full set", "--"), FOREST: ("shapelet forest", "-.")})
MARKERS = "os^DvPX<>h"


def plot_curves(rows: list[Row]) -> Figure:
    """One panel to a set."""
    names = list(dict.fromkeys(row.dataset for row in rows))
    columns = ceil(sqrt(len(names)))
    lines = ceil(len(names) / columns)
    size = max(7, 3.6 * columns), max(4.8, 1 + 2.8 * lines)
    figure = Figure(figsize=size, layout="constrained")
    for place, name in enumerate(names, 1):
        ax = figure.add_subplot(lines, columns, place)
        draw_curves(ax, [row for row in rows if row.dataset == name])
        ax.set_title(printable(name, 40), size=11, parse_math=False)
    legend = figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure


def draw_curves(ax: Axes, rows: Iterable[Row]) -> None:
    """Draw one set's rows, averaged over resamples. The title and legend are the caller's."""
    methods: dict[str, list[Row]] = {}
    for row in average(rows):
        methods.setdefault(row.method, []).append(row)
    curves = [points for method, points in methods.items() if method not in REFERENCES]
    for number, (points, marker) in enumerate(zip(curves, cycle(MARKERS))):
        _draw_method(ax, points, number, color=f"C{number}", marker=marker)
    for method, (label, dashes) in REFERENCES.items():
        if method in methods:
            ax.axhline(methods[method][0].error, color="0.25", ls=dashes, lw=1, label=label)
    if any(points[0].osp is not None for points in curves):
        ax.plot([], [], color="0.25", ls=":", lw=1, label="OSP")
    ax.set(xlabel="kept (%)", ylabel="error", xlim=(0, None))
    ax.spines[["top", "right"]].set_visible(False)


def _draw_method(ax: Axes, points: list[Row], number: int, **style: Any) -> None:
    kept, errors = zip(*sorted((100 * p.kept / p.series, p.error) for p in points), strict=True)
    ax.plot(kept, errors, ms=4, lw=1.3, label=printable(points[0].method, 40), **style)
    if points[0].osp is not None:
        dots = (2 * number, (1, 3))  # staggered, since two methods may share an OSP
        ax.axvline(100 * points[0].osp, color=style["color"], ls=dots, lw=1.2)
