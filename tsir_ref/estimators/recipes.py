"""Choose each aspect's recipe from the training set, by the loss on held-out series."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from math import ceil

import numpy as np

from tsir_ref.backends import Backend
from tsir_ref.collection import Collection
from tsir_ref.estimators.calibration import calibrated
from tsir_ref.measures.normalize import is_normalized
from tsir_ref.measures.views import Views, spaced_lags
from tsir_ref.progress import watched
from tsir_ref.prototypes.aspect import Aspect, Recipe
from tsir_ref.types import Floats, Ints

SHAPE, DISTRIBUTION = 0, 1

POINTS, QUANTILES, BAND = 32, 16, 0.25
LAGS = 6
MOST_RAW_VIEWS = 400
"""Many channels get fewer lags each."""

NOISE = 0.02
"""The most that a noisy copy gets, as a share of its own deviation."""

SERIES_EACH = 5
"""The fewest for which a prototype is added."""

ENOUGH_HELD_OUT = 600
"""Recipes are compared on only as many folds as hold out this many series."""

LEAST_GAIN = 0.005
"""In log loss. A smaller one does not repay a change, however steady it is."""

ABSENT = 1e3
"""The log distance to a class that a fold has no training series of."""


def first_recipes(X: Collection, count: int, raw_views: int = MOST_RAW_VIEWS) -> list[Recipe]:
    """For the shape, whose lags stretch with the series, and for the distribution."""
    length = X.mean_length
    many = min(LAGS, max(0, (raw_views // X.channels - 1) // 2))
    lags, points = spaced_lags(length, many), min(POINTS, length)
    return [
        Recipe(Views(lags, points, length=length), ceil(BAND * points), count),
        Recipe(Views(lags, min(QUANTILES, length), sorted=True), 0, count),
    ]


@dataclass(frozen=True, eq=False)
class Learner:
    """Learns any recipe from any part of one training set."""

    X: Collection
    y: Ints
    folds: list[tuple[Ints, Ints]]
    backend: Backend
    seed: int

    @cached_property
    def copies(self) -> tuple[Ints, Collection]:
        """Half of the series, and noisy copies of them."""
        rng = np.random.default_rng(self.seed)
        sources = np.sort(rng.permutation(len(self.X))[: ceil(len(self.X) / 2)])

        def noisy(T: Floats) -> Floats:
            spread = (T - T[..., :1]).std(axis=-1, keepdims=True)
            noise: Floats = NOISE * spread * rng.random(spread.shape) * rng.normal(size=T.shape)
            return T + noise

        return sources, self.X.take(sources).map(noisy)

    def learn(self, recipe: Recipe, rows: Ints | slice = slice(None)) -> Aspect:
        return self._learn(recipe, self._views(recipe), np.arange(len(self.X))[rows])

    def held_out(self, recipe: Recipe, first: int = 0) -> Iterator[Floats]:
        """For each fold from the ``first``, its test series' log distances to each class."""
        V = self._views(recipe) if self.folds[first:] else np.empty(0)
        for fitted, test in self.folds[first:]:
            logs = np.full((len(test), self.y.max() + 1), ABSENT)
            aspect = self._learn(recipe, V, fitted)
            logs[:, np.unique(self.y[fitted])] = aspect.log_distances(V[test], self.backend)
            yield logs

    def _views(self, recipe: Recipe) -> Floats:
        """Of the series, and then of their noisy copies if the recipe has them."""
        sets = [self.X, self.copies[1]] if recipe.noisy else [self.X]
        return np.concatenate([recipe.views_of(X, self.backend) for X in sets])

    def _learn(self, recipe: Recipe, V: Floats, rows: Ints) -> Aspect:
        sources = np.arange(len(self.X))
        sources = np.concatenate([sources, self.copies[0]]) if recipe.noisy else sources
        rows, rng = np.flatnonzero(np.isin(sources, rows)), np.random.default_rng(self.seed)
        return Aspect.learn(recipe, V[rows], self.y[sources[rows]], self.backend, rng)


def choose(
    learner: Learner, recipes: list[Recipe], grow: bool
) -> tuple[list[Recipe], Ints, Floats]:
    """Try one change at a time, and keep it if it clearly lowers the held-out loss.

    Also gives the rows that were held out, and their log distances as (aspects, rows, classes).
    """
    tests = [test for _, test in learner.folds]
    if not tests:
        return recipes, np.empty(0, np.int64), np.empty((len(recipes), 0, learner.y.max() + 1))
    rows, ends = np.concatenate(tests), np.cumsum([len(test) for test in tests])
    used = min(len(tests), int(np.searchsorted(ends, ENOUGH_HELD_OUT)) + 1)
    logs = np.array([np.concatenate([*islice(learner.held_out(r), used)]) for r in recipes])
    y = learner.y[rows[: logs.shape[1]]]

    def trial(recipe: Recipe) -> Iterator[Floats]:
        return islice(learner.held_out(recipe), used)

    # Neither raw nor normalised is the safer default, so the least gain decides between them.
    for aspect in () if is_normalized(learner.X) else (DISTRIBUTION, SHAPE):
        recipe, tried = recipes[aspect]._replace(normalize=True), logs.copy()
        tried[aspect] = np.concatenate([*trial(recipe)])
        if _gains(logs, tried, y).mean() > 0:
            recipes[aspect], logs = recipe, tried
    changes = _changes(learner.X, grow)
    for aspect, change in watched(changes, len(changes), "choosing"):
        while (recipe := change(recipes[aspect])) != recipes[aspect]:
            if (better := _if_better(logs, y, aspect, trial(recipe))) is None:
                break
            recipes[aspect], logs = recipe, better
    whole = [
        np.concatenate([so_far, *learner.held_out(recipe, used)])
        for recipe, so_far in zip(recipes, logs, strict=True)
    ]
    return recipes, rows, np.array(whole)


def _if_better(logs: Floats, y: Ints, aspect: int, folds: Iterator[Floats]) -> Floats | None:
    """The logs with one aspect's replaced, if that gains a standard error. Hopeless trials end."""
    tried, done = logs.copy(), 0
    if calibrated(logs, y)[1].mean() < 2 * LEAST_GAIN:
        return None
    for fold in folds:
        tried[aspect, done : done + len(fold)] = fold
        done += len(fold)
        if 3 * done < len(y):
            continue
        gains = _gains(logs[:, :done], tried[:, :done], y[:done])
        if gains.mean() < 0:
            return None
    return tried if gains.mean() > max(LEAST_GAIN, gains.std() / np.sqrt(len(y))) else None


def _gains(before: Floats, after: Floats, y: Ints) -> Floats:
    return calibrated(before, y)[1] - calibrated(after, y)[1]


def _changes(X: Collection, grow: bool) -> list[tuple[int, Callable[[Recipe], Recipe]]]:
    """Each is made to one aspect, and again for as long as it changes the recipe and helps."""

    def more(recipe: Recipe) -> Recipe:
        enough = grow and 3 * recipe.prototypes * SERIES_EACH <= len(X)
        return recipe._replace(prototypes=3 * recipe.prototypes) if enough else recipe

    def finer(recipe: Recipe) -> Recipe:
        return recipe._replace(views=recipe.views._replace(points=min(2 * POINTS, X.mean_length)))

    def clean(recipe: Recipe) -> Recipe:
        return recipe._replace(noisy=False)

    def rigid(recipe: Recipe) -> Recipe:
        return recipe._replace(radius=0)

    both = [(aspect, change) for change in (clean, more) for aspect in (DISTRIBUTION, SHAPE)]
    return [*both, (SHAPE, finer), (SHAPE, rigid)]
