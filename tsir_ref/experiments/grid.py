"""``compare``: every method at every budget, on every split of every set."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import product
from numbers import Integral
from os import PathLike
from typing import Any

import numpy as np

from tsir_ref.backends import BackendLike, resolve_backend
from tsir_ref.data import ReadOptions
from tsir_ref.estimators.forest import ShapeletForest
from tsir_ref.estimators.reducer import IRM
from tsir_ref.experiments.cluster import run_on_cluster
from tsir_ref.experiments.results import FOREST, FULL, Comparison, Row
from tsir_ref.experiments.running import Job, Place, cause, run_locally
from tsir_ref.experiments.scoring import Cell, Score
from tsir_ref.experiments.sources import Files, Source, find_sources, size_of, splits_of
from tsir_ref.experiments.store import Store, cell_keys
from tsir_ref.messages import build_message, join_messages
from tsir_ref.methods import METHODS
from tsir_ref.models.settings import Settings
from tsir_ref.paper.steps import budget
from tsir_ref.progress import watched
from tsir_ref.reducers.reducer import Keep
from tsir_ref.text import counted
from tsir_ref.validation import check_choice, check_integer, is_auto

ARCHIVE_LAYOUT = "a series in each row; no header; labels in column 1"
DEFAULT_METHODS = ("irm", "naive-rank", "insight", "random")
DEFAULT_BUDGETS = (0.1, 0.3, 0.5, None)


class NoResultsError(ValueError):
    """Every set failed. The attribute ``comparison`` has the failures and the notes."""

    comparison: Comparison


def compare(
    data: Any,
    methods: Any = DEFAULT_METHODS,
    budgets: Any = DEFAULT_BUDGETS,
    *,
    window: float | str | None = None,
    metric: str | None = None,
    normalize: bool | str | None = None,
    resamples: int = 0,
    forest: bool = False,
    random_state: int = 0,
    store: str | PathLike[str] | None = None,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    backend: BackendLike = "auto",
    check_units: bool = True,
    **options: Any,
) -> Comparison:
    """Measure the error, size and time of 1-NN DTW after each method, at each budget.

    Args:
        data: A set, a list of sets, or a dict from names to sets. A set is a training file, a
            folder of sets, an archive or built-in name, what `load` returns, a
            ``Dataset(X, y, groups)``, or a ``(train, test)`` tuple of the last two.
            A dict's values are data in memory in those forms, ``(X, y, X_test, y_test)`` or
            ``(train path, test path)``. A set with no test part or ``_TEST`` sibling gets a
            stratified hold-out.
        methods: Command-line names and objects with ``fit_resample``, or a dict from labels to
            either. An object with no ``keep`` runs once, at its own size.
        budgets: Fractions, counts, ``"auto"``, and None or ``"osp"`` for IR_M's own stop.
        window: As for `DTWClassifier`. None is its default, or a reduced file's own setting.
        metric: Likewise.
        normalize: Likewise. For a reduced file, ``"auto"`` is its own setting too.
        resamples: How many stratified splits to add to each set's own. They keep groups, copies
            and overlapping windows on one side; a group id in both parts of a pair is one group.
            No split repeats: a set with too few distinct splits gets fewer rows, and a note.
        forest: Whether to add a `ShapeletForest`, as the method ``"forest"``.
        random_state: The seed of the splits, the forest and the methods that are given by name.
        store: A folder of finished cells, from which a later call resumes. Your own methods
            and DTWs are never stored.
        n_jobs: Cores, as in scikit-learn. Results do not depend on it.
        scheduler: The address of a Dask scheduler to run on. Its workers need this version of
            the package, and no shared disk.
        backend: As for `DTWClassifier`.
        check_units: Whether a set fails if its own test part is plainly in other units.
        **options: How to read the files, as for `load`.

    Raises:
        ValueError: If no set has results. The message gives the cause for each.

    >>> result = compare("demo-cbf", ["irm"], [0.1])
    >>> [(row.method, row.kept) for row in result.rows]
    [('full', 300), ('irm', 30)]
    """
    given = {"window": window, "metric": metric, "normalize": normalize}
    given = {name: value for name, value in given.items() if value is not None}
    Settings().with_options(window, metric, normalize).checked()
    resolve_backend(backend, n_jobs)
    check_choice(check_units, "check_units", (False, True))
    seed = check_integer(random_state, "random_state", 0)
    resamples = check_integer(resamples, "resamples", 0)
    cells = make_cells(methods, budgets, forest, seed)
    sources = find_sources(data)
    read_options = ReadOptions(**options)
    has_files = any(isinstance(source, Files) for source in sources.values())
    if read_options != ReadOptions() and not has_files:
        raise ValueError(
            f"the options {sorted(options)} apply to files, but data is in memory; pass them to "
            "load, or give groups as Dataset(X, y, groups)"
        )
    grid = Grid(sources, cells, read_options, given, resamples, seed, backend, check_units)
    comparison = grid.run(store, n_jobs, scheduler)
    if not comparison.rows:
        causes = join_messages(
            "; ", [build_message(t"{name}: {why}") for name, why in comparison.failures.items()]
        )
        error = NoResultsError(build_message(t"no set has results; {causes or 'data is empty'}"))
        error.comparison = comparison
        raise error
    return comparison


@dataclass
class Grid:
    """One run: its plan, and the scores and failures so far."""

    sources: dict[str, Source]
    cells: list[Cell]
    options: ReadOptions
    given: dict[str, Any]
    resamples: int
    seed: int
    backend: BackendLike
    check_units: bool
    scores: dict[Place, dict[int, Score]] = field(default_factory=dict)
    failures: dict[Place, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    reused: int = 0

    def run(
        self, folder: str | PathLike[str] | None, n_jobs: int | None, scheduler: str | None
    ) -> Comparison:
        store = Store.at(folder)
        jobs, most = self._jobs(store), len(self.sources) * (self.resamples + 1)
        if scheduler is None:
            finished = run_locally(jobs, most, store.save, n_jobs)
        else:
            finished = run_on_cluster(jobs, store.save, scheduler, self.backend)
        for place, scores, failure in watched(finished, most, "comparing"):
            self.scores[place] |= scores
            if failure:
                self.failures[place] = failure
        return self._comparison()

    def _jobs(self, store: Store) -> Iterator[Job]:
        """A set is read only when its turn comes."""
        for name in self._largest_first():
            with self._failing(name):
                plan = self.sources[name], self.options, self.given, self.resamples, self.seed
                for resample, split in enumerate(splits_of(*plan, self.check_units)):
                    notes = [*split.train.named_notes, *split.test.named_notes]
                    self.notes += (note for note in notes if not note.endswith(ARCHIVE_LAYOUT))
                    keys = cell_keys(split, self.cells, self.backend)
                    if cells := self._unfinished((name, resample), keys, store):
                        yield Job((name, resample), split, cells, keys, self.backend)

    def _largest_first(self) -> list[str]:
        sizes = {}
        for name, source in self.sources.items():
            with self._failing(name):
                sizes[name] = size_of(source)
        return sorted(sizes, key=lambda name: -sizes[name])

    def _unfinished(self, place: Place, keys: list[str | None], store: Store) -> dict[int, Cell]:
        stored = {number: score for number, score in enumerate(map(store.load, keys)) if score}
        self.scores[place] = stored
        self.reused += len(stored)
        return {number: cell for number, cell in enumerate(self.cells) if number not in stored}

    @contextmanager
    def _failing(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.failures[name, -1] = cause(error)

    def _comparison(self) -> Comparison:
        first = {name: why for (name, _), why in sorted(self.failures.items(), reverse=True)}
        split_counts = Counter(name for name, _ in self.scores)
        rows = []
        notes = self.notes
        for name in (name for name in self.sources if name not in first):
            resamples = range(split_counts[name])
            if len(resamples) <= self.resamples:
                notes.append(
                    f"{name}: found {counted(len(resamples), 'distinct split')} of the "
                    f"{self.resamples + 1:,} requested; it has too few groups or series for more"
                )
            for resample, (number, cell) in product(resamples, enumerate(self.cells)):
                score = self.scores[name, resample][number]
                rows.append(Row(name, resample, cell.method, cell.budget, *score[:-1]))
                notes += [f"{name}: {score.choice}"] if score.choice else []
        failures = {name: first[name] for name in self.sources if name in first}
        return Comparison(rows, failures, list(dict.fromkeys(notes)), self.reused)


def make_cells(methods: Any, budgets: Any, forest: bool, seed: int) -> list[Cell]:
    """The full set, then each method at each budget that it can take, then the forest."""
    keeps = list({repr(keep): keep for keep in map(_checked, _listed(budgets))}.values())
    cells = [Cell(FULL, None, None)]
    for label, method in _by_label(methods).items():
        reducer = _reducer(method, seed)
        if not (its_keeps := _budgets_for(reducer, keeps)):
            raise ValueError(
                f"{label} has no OSP to stop at; add a share or a count to the budgets"
            )
        cells += [Cell(label, keep, reducer) for keep in its_keeps]
    return cells + ([Cell(FOREST, None, ShapeletForest(random_state=seed))] if forest else [])


def _by_label(methods: Any) -> dict[str, Any]:
    if isinstance(methods, Mapping):
        pairs = [(str(label), method) for label, method in methods.items()]
    else:
        pairs = [(m if isinstance(m, str) else type(m).__name__, m) for m in _listed(methods)]
    labels = [FULL, FOREST, *(label for label, _ in pairs)]
    for label in labels:
        if labels.count(label) > 1:
            raise ValueError(f"each method needs a label of its own, and {label!r} is taken")
    return dict(pairs)


def _reducer(method: Any, seed: int) -> Any:
    if isinstance(method, str):
        check_choice(method, "a method", tuple(METHODS))
        return METHODS[method].build(random_state=seed)
    if isinstance(method, type) or not hasattr(method, "fit_resample"):
        raise ValueError(f"a method must be a name or an object with fit_resample, not {method!r}")
    return method


def _budgets_for(reducer: Any, keeps: list[Keep]) -> list[Keep]:
    if not hasattr(reducer, "keep"):
        return [None]
    can_stop = isinstance(reducer, IRM) or reducer.keep is None
    return [keep for keep in keeps if keep is not None or can_stop]


def _checked(keep: Any) -> Keep:
    if keep is None or (isinstance(keep, str) and keep == "osp"):
        return None
    if is_auto(keep):
        return "auto"
    budget(keep, np.zeros(1, dtype=int))
    return int(keep) if isinstance(keep, Integral) else float(keep)


def _listed(items: Any) -> list[Any]:
    alone = isinstance(items, str) or hasattr(items, "fit_resample")
    return list(items) if isinstance(items, Iterable) and not alone else [items]
