"""Measure cells on one split."""

from collections.abc import Iterator
from itertools import groupby
from math import ceil
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from tsir_ref.backends import BackendLike
from tsir_ref.collection import row_blocks
from tsir_ref.experiments.results import FOREST, FULL
from tsir_ref.experiments.sources import Split
from tsir_ref.models.loading import as_meant
from tsir_ref.models.neighbors import NeighborsModel
from tsir_ref.models.outcome import Outcome
from tsir_ref.paper.steps import budget
from tsir_ref.progress import watched
from tsir_ref.reducers.reducer import Keep, Reducer
from tsir_ref.reducers.reducing import Reduced, check_reducer, reduce
from tsir_ref.types import Ints
from tsir_ref.validation import is_auto

TIMED_QUERIES = 64


class Cell(NamedTuple):
    """One method at one budget."""

    method: str
    budget: Keep
    estimator: Any
    """A reducer, the forest, or None for the full set."""


class Score(NamedTuple):
    """The measured part of a `Row`."""

    series: int
    kept: int
    error: float
    fit_seconds: float
    predict_seconds: float
    osp: float | None
    edited: int | None
    choice: str = ""
    """What "auto" chose, if the settings left anything to it."""


class Scorer:
    """Gives the errors of ``DTWClassifier(reducer)``, without repeating what cells share."""

    def __init__(self, split: Split, backend: BackendLike, threads: int) -> None:
        self.train, self.test, self.asked = split
        self.full = NeighborsModel.fit(self.train, self.asked, backend, threads)

    def scores(self, cells: dict[int, Cell]) -> Iterator[tuple[int, Score]]:
        """Each cell's number and score. Selections wait for one another, to share distances."""
        selections: list[tuple[int, Score, Any]] = []
        for number, reduced in self._reductions(cells):
            score = self._without_error(reduced)
            if reduced.rows is not None and reduced.model.settings == self.full.settings:
                selections.append((number, score, reduced.rows))
            else:
                yield number, score._replace(error=Outcome.of(reduced.model, self.test).error)
        found = self._search_together([rows for _, _, rows in selections])
        for (number, score, _), rows in zip(selections, found, strict=True):
            outcome = Outcome(self.train.labels[rows], self.test.labels, 0)
            yield number, score._replace(error=outcome.error)
        for number, cell in cells.items():
            if cell.method == FOREST:
                yield number, self._score_forest(cell.estimator)

    def _reductions(self, cells: dict[int, Cell]) -> Iterator[tuple[int, Reduced]]:
        for method, group in groupby(cells, lambda number: cells[number].method):
            budgets = {number: cells[number].budget for number in group}
            reducer = cells[min(budgets)].estimator
            if method == FULL:
                everyone = np.arange(len(self.full.y))
                yield min(budgets), Reduced(self.full, self.train, None, everyone, 0.0)
            elif method != FOREST:
                check_reducer(reducer, self.asked, self.full.backend, list(budgets.values()))
                for numbers in self._passes(reducer, budgets):
                    keeps = [budgets[n] for n in numbers] if hasattr(reducer, "keep") else None
                    reduced = reduce(reducer, self.full, self.train, keeps)
                    yield from zip(numbers, reduced, strict=True)

    def _passes(self, reducer: Any, budgets: dict[int, Keep]) -> list[list[int]]:
        """Along a stream the largest budget comes first, so the time so far is each one's cost."""
        streams = isinstance(reducer, Reducer) and reducer.sweeps_in_one_pass()
        shared = [number for number, keep in budgets.items() if streams and not is_auto(keep)]
        shared.sort(key=lambda number: -budget(budgets[number] or 1.0, self.full.y))
        alone = [[number] for number in budgets if number not in shared]
        return [shared, *alone] if shared else alone

    def _search_together(self, selections: list[Ints]) -> list[Ints]:
        """Each selection's nearest row to each query, from one matrix, a block at a time."""
        queries, references = self.full.queries(self.test), self.full.series
        found: list[list[Ints]] = [[] for _ in selections]
        blocks = row_blocks(len(queries), len(references)) if selections else []
        for block in watched(blocks, len(blocks), "test distances"):
            distances = self.full.dtw.matrix(queries.take(block), references)
            for nearest, rows in zip(found, selections, strict=True):
                nearest.append(rows[distances[:, rows].argmin(axis=1)])
        return [np.concatenate(nearest) for nearest in found]

    def _without_error(self, reduced: Reduced) -> Score:
        n, reducer = len(self.test.labels), reduced.reducer
        sample = self.test.take(np.arange(0, n, ceil(n / TIMED_QUERIES)))
        seconds = Outcome.of(reduced.model, sample).seconds * n / len(sample.labels)
        ours = reducer if isinstance(reducer, Reducer) else None
        osp, edited = getattr(ours, "osp_", None), getattr(ours, "n_edited_", None)
        chose = is_auto(self.asked.window) or (
            is_auto(self.asked.normalize) and not self.full.settings.came_normalized
        )
        choice = "; ".join(self.full.settings.described().values()) if chose else ""
        sizes = len(self.full.y), len(reduced.model.y)
        return Score(*sizes, np.nan, reduced.seconds, seconds, osp, edited, choice)

    def _score_forest(self, forest: Any) -> Score:
        n, start = len(self.full.y), perf_counter()
        forest = clone(forest).set_params(backend=self.full.backend, n_jobs=self.full.n_jobs)
        forest.fit(as_meant(self.train, self.asked))
        seconds, outcome = perf_counter() - start, Outcome.of(forest.model_, self.test)
        return Score(n, n, outcome.error, seconds, outcome.seconds, None, None)
