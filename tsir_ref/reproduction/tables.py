"""Tables 1 to 3 and the counts of Section 5.3, with the paper's number beside ours."""

import csv
from collections.abc import Mapping
from io import StringIO
from typing import NamedTuple

from tsir_ref.experiments.results import FULL
from tsir_ref.reproduction.design import (
    BUDGETS,
    EDITING,
    EDITING_ALONE,
    RIVALS,
    STRATEGIES,
    VARIANTS,
)
from tsir_ref.reproduction.published import published_records, published_table
from tsir_ref.reproduction.results import Results

PAPER = "paper"

type Line = dict[str, dict[str, str]]
"""A table's row: for each quantity, its value according to each source."""


class Table(NamedTuple):
    """A title, a note on how to read it, and lines by name."""

    title: str
    note: str
    subject: str
    lines: dict[str, Line]

    @property
    def columns(self) -> dict[str, list[str]]:
        """The sources of each quantity."""
        first = next(iter(self.lines.values()), {})
        return {quantity: list(values) for quantity, values in first.items()}

    def as_csv(self) -> str:
        columns = [(name, source) for name, sources in self.columns.items() for source in sources]
        writer = csv.writer(text := StringIO(), lineterminator="\n")
        writer.writerow([self.subject, *(f"{name} ({source})" for name, source in columns)])
        for subject, line in self.lines.items():
            writer.writerow([subject, *(line[name][source] for name, source in columns)])
        return text.getvalue()


def make_tables(results: Results) -> dict[str, Table]:
    """Every table, by the stem of its file's name."""
    return {
        "table1": table_1(results),
        "table2": table_2(results),
        "table3": table_3(results),
        "section5_3": section_5_3(results),
    }


def table_1(results: Results) -> Table:
    note = (
        "Ours is the time to reduce a set to 10%, with editing on. The paper ran MATLAB on a "
        "1.73 GHz PC and names no budget. Only the first 19 of its rows were at hand."
    )
    paper = published_table(1)
    lines = {name: _times(results, name, paper.get(name, {})) for name in results.sets}
    return Table("Table 1: seconds to reduce", note, "set", lines)


def _times(results: Results, dataset: str, paper: dict[str, float]) -> Line:
    labels = {strategy: VARIANTS[strategy, True] for strategy in STRATEGIES} | RIVALS
    ours = {key: results.cell(dataset, labels[key], 0.1).fit_seconds for key in labels}
    titles = STRATEGIES | RIVALS
    return {titles[key]: _beside(paper.get(key), {"ours": ours[key]}, ".4f") for key in ours}


def table_2(results: Results) -> Table:
    note = (
        "Test error before and after removing every unrepresentative series. "
        "IR_M itself may remove fewer, since it keeps the last series of a class."
    )
    paper = published_table(2)
    lines = {name: _editing(results, name, paper[name]) for name in results.sets if name in paper}
    return Table("Table 2: editing alone", note, "set", lines)


def _editing(results: Results, dataset: str, paper: dict[str, float]) -> Line:
    full, edited = results.cell(dataset, FULL), results.cell(dataset, EDITING_ALONE)
    ours = {
        "series": (full.series, ".0f"),
        "unrepresentative": (full.series - edited.kept, ".0f"),
        "left": (edited.kept, ".0f"),
        "error_before": (full.error, ".5f"),
        "error_after": (edited.error, ".5f"),
    }
    return {
        key.replace("_", " "): _beside(paper[key], {"ours": value}, style)
        for key, (value, style) in ours.items()
    }


def table_3(results: Results) -> Table:
    note = "Series kept at the OSP, their share of the training set, and their test error."
    paper = published_table(3)
    lines = {
        name: _at_osp(results, name, "hybrid", paper[name])
        | _at_osp(results, name, "keep_one", paper[name])
        for name in results.sets
    }
    return Table("Table 3: IR_M at the OSP", note, "set", lines)


def _at_osp(results: Results, dataset: str, strategy: str, paper: dict[str, float]) -> Line:
    rows = {EDITING[edit]: results.cell(dataset, VARIANTS[strategy, edit]) for edit in EDITING}
    kept = {source: row.kept for source, row in rows.items()}
    osp = {source: 100 * row.kept / row.series for source, row in rows.items()}
    error = {source: row.error for source, row in rows.items()}
    title = STRATEGIES[strategy]
    return {
        f"{title} kept": _beside(paper[f"{strategy}_kept"], kept, ".0f"),
        f"{title} OSP %": _beside(paper[f"{strategy}_osp"], osp, ".2f"),
        f"{title} error": _beside(paper[f"{strategy}_error"], error, ".5f"),
    }


def section_5_3(results: Results) -> Table:
    note = (
        f"The paper counts 44 sets and does not name the strategy. Ours count {len(results.sets)}. "
        "A draw is exactly the same test error."
    )
    against = {f"against {title}": _records(results, rival) for rival, title in RIVALS.items()}
    lines = {f"{keep:.0%}": {name: against[name][keep] for name in against} for keep in BUDGETS}
    return Table("Section 5.3: IR_M's wins/draws/losses", note, "kept", lines)


def _records(results: Results, rival: str) -> dict[float, dict[str, str]]:
    ours = {label: results.records(label, RIVALS[rival]) for label in VARIANTS.values()}
    sources = {PAPER: published_records(rival), **ours}
    return {
        keep: {source: "/".join(map(str, sources[source].get(keep, ()))) for source in sources}
        for keep in BUDGETS
    }


def _beside(paper: float | None, ours: Mapping[str, float], style: str) -> dict[str, str]:
    """
    >>> _beside(0.053333, {"ours": 0.06}, ".3f")
    {'paper': '0.053', 'ours': '0.060'}
    """
    values = {PAPER: paper, **ours}
    return {source: "" if v is None else format(v, style) for source, v in values.items()}
