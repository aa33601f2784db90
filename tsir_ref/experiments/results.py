"""What a comparison found, and its statistics over several sets (Demšar, 2006)."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from os import PathLike
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from tsir_ref.data import as_cell, write_atomically
from tsir_ref.data.tables.fields import format_csv_line
from tsir_ref.reducers.reducer import Keep
from tsir_ref.types import Floats

FULL, FOREST = "full", "forest"

DIGITS = 12
"""Equal means of different resamples may differ in their last bits, and must still tie."""


class Record(NamedTuple):
    wins: int
    draws: int
    losses: int


class Row(NamedTuple):
    """One method at one budget, on one split of one set."""

    dataset: str
    resample: int
    """0 is the set's own split."""
    method: str
    budget: Keep
    """None for a method's own stop or size, the full set and the forest."""
    series: int
    kept: int
    error: float
    fit_seconds: float
    """What this budget would cost alone."""
    predict_seconds: float
    """A pruned search for up to 64 evenly spaced queries, scaled to all of them."""
    osp: float | None
    edited: int | None


COLUMNS: frozendict[str, Callable[[Row], Any]] = frozendict(
    dataset=lambda row: row.dataset,
    resample=lambda row: row.resample,
    method=lambda row: row.method,
    budget=lambda row: row.budget,
    series=lambda row: row.series,
    kept=lambda row: row.kept,
    error=lambda row: row.error,
    fit_seconds=lambda row: row.fit_seconds,
    predict_seconds=lambda row: row.predict_seconds,
    osp=lambda row: row.osp,
    edited=lambda row: row.edited,
)
"""The CSV columns and JSON keys of a `Row`, in order, each with the getter of its value."""


def serialize_row(row: Row) -> dict[str, Any]:
    return {name: get_value(row) for name, get_value in COLUMNS.items()}


@dataclass(frozen=True)
class Comparison:
    """The result of `compare`.

    The statistics take each set's mean error over its resamples, at one budget. A method that has
    only its own size, such as ``"full"``, takes part at every budget.

    Attributes:
        rows: By set, resample, method and budget, each in the order given.
        failures: For each set that failed, the cause. Such a set has no rows.
        notes: What was decided in reading each set, and in choosing its settings.
        reused: How many cells came from the store.
    """

    rows: list[Row]
    failures: dict[str, str]
    notes: list[str] = field(default_factory=list, compare=False)
    reused: int = field(default=0, compare=False)

    def to_csv(self, path: str | PathLike[str]) -> None:
        """Write the rows. None is an empty cell, and no name can run as a formula."""
        with write_atomically(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            file.write(format_csv_line(list(COLUMNS)))
            for row in self.rows:
                values = serialize_row(row).values()
                file.write(
                    format_csv_line([as_cell(v) if isinstance(v, str) else v for v in values])
                )

    def errors(self, method: str, budget: Keep = None) -> dict[str, float]:
        """Each set's mean error. It is empty if the method did not run at this budget."""
        rows = [row for row in self.rows if row.method == method]
        if any(row.budget is not None for row in rows):
            rows = [row for row in rows if repr(row.budget) == repr(budget)]  # 1 is not 1.0
        return {mean.dataset: mean.error for mean in average(rows)}

    def wins_draws_losses(self, method: str, other: str, budget: Keep = None) -> Record:
        """On how many sets ``method`` has a lower, the same and a higher error than ``other``."""
        signs = np.sign(self._differences(method, other, budget)).tolist()
        return Record(signs.count(-1), signs.count(0), signs.count(1))

    def mean_ranks(self, methods: Sequence[str], budget: Keep = None) -> dict[str, float]:
        """Each method's mean rank. 1 is the lowest error, and tied methods share their ranks."""
        ranks = stats.rankdata(self._table(methods, budget).round(DIGITS), axis=0)
        return dict(zip(methods, ranks.mean(axis=1).tolist(), strict=True))

    def wilcoxon(self, method: str, other: str, budget: Keep = None) -> float:
        """The two-sided p-value of the signed-rank test over the sets, with draws left out."""
        differences = self._differences(method, other, budget)
        differences = differences[differences != 0]
        return float(stats.wilcoxon(differences).pvalue) if len(differences) > 1 else 1.0

    def _differences(self, method: str, other: str, budget: Keep) -> Floats:
        ours, theirs = self._table([method, other], budget)
        differences: Floats = np.round(ours - theirs, DIGITS)
        return differences

    def _table(self, methods: Sequence[str], budget: Keep) -> Floats:
        """Errors by method and set, on the sets that all these methods ran on."""
        errors = [self.errors(method, budget) for method in methods]
        names = [name for name in errors[0] if all(name in by_set for by_set in errors)]
        if not names:
            raise ValueError(f"no set has results for {', '.join(methods)} at budget {budget!r}")
        return np.array([[by_set[name] for name in names] for by_set in errors])


def average(rows: Iterable[Row]) -> list[Row]:
    """One row for each set, method and budget: the mean of its resamples, with counts rounded."""
    groups: dict[tuple[str, str, str], list[Row]] = {}
    for row in rows:
        groups.setdefault((row.dataset, row.method, repr(row.budget)), []).append(row)
    return [_mean(group) for group in groups.values()]


def _mean(rows: list[Row]) -> Row:
    osp_values = [row.osp for row in rows if row.osp is not None]
    edited_counts = [row.edited for row in rows if row.edited is not None]
    return rows[0]._replace(
        series=round(fmean(row.series for row in rows)),
        kept=round(fmean(row.kept for row in rows)),
        error=fmean(row.error for row in rows),
        fit_seconds=fmean(row.fit_seconds for row in rows),
        predict_seconds=fmean(row.predict_seconds for row in rows),
        osp=fmean(osp_values) if osp_values else None,
        edited=round(fmean(edited_counts)) if edited_counts else None,
    )
