"""Figures 6 and 8 to 15, drawn from our results."""

from io import BytesIO
from itertools import product
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tsir_ref.experiments.results import FULL
from tsir_ref.plots.curves import draw_curves
from tsir_ref.plots.records import draw_records, mark_wins
from tsir_ref.reproduction.design import EDITING, RIVALS, STRATEGIES, VARIANTS
from tsir_ref.reproduction.published import (
    IDEAL_OSP,
    OSP_SETS,
    RIVAL_SETS,
    published_records,
    published_table,
)
from tsir_ref.reproduction.results import Results


class Picture(NamedTuple):
    """A title, a note on how to read it, and the image."""

    title: str
    note: str
    png: bytes


def make_pictures(results: Results) -> dict[str, Picture]:
    """Every figure, by the stem of its file's name."""
    pictures = {6: ideal_osp(results), 8: overall(results)}
    pictures |= {n: against_rivals(results, dataset) for n, dataset in RIVAL_SETS.items()}
    pictures |= {n: found_osp(results, dataset) for n, dataset in OSP_SETS.items()}
    return {f"figure{n}": p._replace(title=f"Figure {n}: {p.title}") for n, p in pictures.items()}


def ideal_osp(results: Results) -> Picture:
    """Figure 6."""
    figure = _figure(1, 2)
    for ax, (dataset, percent) in zip(figure.axes, IDEAL_OSP.items(), strict=True):
        _curves(ax, results, dataset, {label: label for label in VARIANTS.values()}, dataset)
        _mark(ax, percent, "the paper's ideal OSP")
    note = "Test error by share kept. The grey bar is where the paper sees the error start to rise."
    return Picture("the ideal OSP", note, _finish(figure))


def overall(results: Results) -> Picture:
    """Figure 8."""
    figure = _figure(len(RIVALS), len(VARIANTS))
    for ax, (rival, label) in zip(figure.axes, product(RIVALS, VARIANTS.values()), strict=True):
        draw_records(ax, results.records(label, RIVALS[rival]))
        mark_wins(ax, published_records(rival), "the paper's wins")
        ax.set_title(f"{label}\nagainst {RIVALS[rival]}", size=10)
        ax.label_outer()
    note = "IR_M's wins, draws and losses. Blue would reach the dots if the paper's wins recurred."
    return Picture("IR_M against its rivals, over all sets", note, _finish(figure))


def against_rivals(results: Results, dataset: str) -> Picture:
    """Figures 9 to 13."""
    figure = _figure(1, 2)
    for ax, edit in zip(figure.axes, EDITING, strict=True):
        irms = {VARIANTS[strategy, edit]: title for strategy, title in STRATEGIES.items()}
        rivals = {label: label for label in RIVALS.values()}
        _curves(ax, results, dataset, irms | rivals, f"{dataset}, {EDITING[edit]}")
    return Picture(dataset, "Test error by share kept; lower is better.", _finish(figure))


def found_osp(results: Results, dataset: str) -> Picture:
    """Figures 14 and 15."""
    figure, paper = _figure(1, 2), published_table(3)[dataset]
    for ax, strategy in zip(figure.axes, STRATEGIES, strict=True):
        irms = {VARIANTS[strategy, edit]: title for edit, title in EDITING.items()}
        _curves(ax, results, dataset, irms, f"{dataset}, {STRATEGIES[strategy]}")
        _mark(ax, paper[f"{strategy}_osp"], "the paper's OSP")
    note = "Test error by share kept. Dotted lines are our OSPs, and the grey bar is the paper's."
    return Picture(f"the OSP of {dataset}", note, _finish(figure))


def _figure(rows: int, columns: int) -> Figure:
    figure = Figure(figsize=(9, 2.8 + 2 * rows), layout="constrained")
    figure.subplots(rows, columns, sharey=True)
    return figure


def _curves(ax: Axes, results: Results, dataset: str, names: dict[str, str], title: str) -> None:
    """``names`` has the methods to draw, and what the legend calls each."""
    ax.set_title(title, size=11)
    if dataset not in results.sets:
        ax.text(0.5, 0.5, f"{dataset} has no results", ha="center", transform=ax.transAxes)
        ax.set_axis_off()
        return
    rows = results.rows(dataset, [*names, FULL])
    draw_curves(ax, [row._replace(method=names.get(row.method, FULL)) for row in rows])


def _mark(ax: Axes, percent: float, label: str) -> None:
    if ax.has_data():
        ax.axvline(percent, color="0.8", lw=4, zorder=0, label=label)


def _finish(figure: Figure) -> bytes:
    """Add one legend for all panels, at the left where a phone shows it, and render."""
    drawn = next((ax for ax in figure.axes if ax.has_data()), None)
    if drawn is not None:
        entries = drawn.get_legend_handles_labels()
        figure.legend(*entries, loc="outside upper left", ncols=2, frameon=False)
    figure.savefig(png := BytesIO(), format="png", dpi=120)
    return png.getvalue()
