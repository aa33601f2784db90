"""One way of comparing series with prototypes: by their shape, or by their distribution."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from tsir_ref.backends import Backend
from tsir_ref.collection import Collection
from tsir_ref.engine.distance import DTW
from tsir_ref.groups import members_by_class
from tsir_ref.measures.normalize import z_normalize
from tsir_ref.measures.views import Views
from tsir_ref.prototypes.centroids import barycentres, centroids
from tsir_ref.prototypes.weighted import WeightedDTW, learn_weighted, with_weights
from tsir_ref.prototypes.whitening import Whitening, whitening
from tsir_ref.text import counted
from tsir_ref.types import Floats, Ints

MOST_VIEWS, MOST_VALUES = 24, 832
"""In a prototype, however many channels there are. Finer points leave room for fewer views."""

WHITENED, AVERAGED = 2000, 300
"""Series from which the whitening is estimated, and those of a class that a picture averages."""

PICTURED = 8
"""Channels."""

NEAREST = 1e-8
"""Added to every distance, so that a perfect match has a logarithm."""

WEIGHT_STEP = 1 / 32
"""Weights are stored as their roots, in whole steps of this."""


class Recipe(NamedTuple):
    """What is chosen before an aspect is learned."""

    views: Views
    radius: int
    prototypes: int
    """How many, over all the classes."""
    normalize: bool = False
    noisy: bool = True
    """Whether it learns from noisy copies too, and so does not rely on faint detail."""

    def views_of(self, X: Collection, backend: Backend) -> Floats:
        return backend.views(X.map(z_normalize) if self.normalize else X, self.views)

    def described(self) -> str:
        points = counted(self.views.points, "point")
        parts = [f"{counted(self.prototypes, 'prototype')} of {points}"]
        parts += [] if self.views.sorted else [f"radius {self.radius}"]
        parts += ["normalised"] * self.normalize + ["with faint detail"] * (not self.noisy)
        return ", ".join(parts)


@dataclass(frozen=True, eq=False)
class Aspect:
    """Prototypes and weights over whitened views. Both are small whole numbers, to fit a device."""

    recipe: Recipe
    whiten: Whitening
    classes: Ints
    """Each prototype's, in order."""
    levels: Ints
    """The prototypes as (count, views, points), in multiples of ``step``."""
    step: float
    roots: Ints

    @classmethod
    def learn(
        cls, recipe: Recipe, V: Floats, y: Ints, backend: Backend, rng: np.random.Generator
    ) -> Self:
        """From the recipe's views V. The classes need not be numbered without gaps."""
        present, y, sizes = np.unique(y, return_inverse=True, return_counts=True)
        # A rare class is seen more often, though not so often that its few series pass for all.
        rows = np.repeat(np.arange(len(y)), np.sqrt(sizes.max() / sizes).round().astype(int)[y])
        some = np.union1d(rng.permutation(len(y))[:WHITENED], np.unique(y, return_index=True)[1])
        most = min(MOST_VIEWS, MOST_VALUES // recipe.views.points)
        whiten = whitening(V[some], y[some], most)
        X = whiten(V)

        counts = apportioned(recipe.prototypes, sizes)
        classes = np.repeat(np.arange(len(sizes)), counts)
        seeds = [rng.choice(*c, False) for c in zip(members_by_class(y), counts, strict=True)]
        start = centroids(X, y, np.concatenate(seeds), DTW(0, backend)).to_array()
        dtw = WeightedDTW(recipe.radius, backend)
        values, weights = learn_weighted(X.take(rows), y[rows], start, classes, dtw, rng)

        # Quantize to one byte if that is fine enough, or else to two.
        max_magnitude = float(np.abs(values).max())
        step = float(max(np.clip(max_magnitude / 127, 1e-3, 1 / 8), max_magnitude / 32767))
        levels, roots = (values / step).round(), (np.sqrt(weights) / WEIGHT_STEP).round()
        # Distances are scaled to a mean of 1, so that a fold's compare with the whole set's.
        unit = float(np.sqrt(dtw.matrix(X.take(some), with_weights(values, weights)).mean())) or 1
        return cls(
            recipe._replace(prototypes=len(classes)), whiten._replace(scales=whiten.scales / unit),
            present[classes], levels.astype(np.int64), step / unit,
            roots.clip(1, 255).astype(np.int64),
        )  # fmt: skip

    @property
    def weights(self) -> Floats:
        return (self.roots * WEIGHT_STEP) ** 2

    @cached_property
    def prototypes(self) -> Collection:
        return with_weights(self.levels.astype(np.float64) * self.step, self.weights)

    @property
    def values_per_query(self) -> int:
        """About how many numbers comparing one series takes."""
        return len(self.whiten.centres) * self.recipe.views.points + 4 * len(self.classes)

    @cached_property
    def firsts(self) -> Ints:
        """Where each class's prototypes begin."""
        return np.flatnonzero(np.diff(self.classes, prepend=-1))

    def distances(self, V: Floats, backend: Backend) -> Floats:
        """From the series with these views to each prototype."""
        return WeightedDTW(self.recipe.radius, backend).matrix(self.whiten(V), self.prototypes)

    def log_distances(self, V: Floats, backend: Backend) -> Floats:
        """To the nearest prototype of each class that has one."""
        nearest = np.minimum.reduceat(self.distances(V, backend), self.firsts, axis=1)
        return np.log(nearest + NEAREST)

    def averages(self, X: Collection, y: Ints, backend: Backend) -> Floats:
        """For each prototype, the mean values of the series of its class that it is nearest to.

        Learning exaggerates a prototype, and mixes its views, so this stands for it in pictures.
        """
        averages = []
        for label, members in enumerate(members_by_class(y)):
            V = self.recipe.views_of(X.take(members[:: -(-len(members) // AVERAGED)]), backend)
            values = Collection.from_array(V[:, :: self.recipe.views.per_channel][:, :PICTURED])
            D = self.distances(V, backend)[:, self.classes == label]
            for own, distances in zip((D.min(axis=1, keepdims=True) == D).T, D.T, strict=True):
                nearest = distances.argmin(keepdims=True)
                cluster = values.take(np.union1d(np.flatnonzero(own), nearest))
                mean = Collection.from_array(cluster.to_array().mean(axis=0, keepdims=True))
                dtw = DTW(self.recipe.radius // 2, backend)
                averages.append(barycentres(cluster, np.zeros(len(cluster), int), mean, dtw)[0])
        return np.array(averages)


def apportioned(count: int, sizes: Ints) -> Ints:
    """One prototype for each class, then each in turn to the class with the most series for it.

    >>> apportioned(6, np.array([50, 20, 2]))
    array([4, 1, 1])
    """
    counts = np.ones_like(sizes)
    for _ in range(min(count, int(sizes.sum())) - len(sizes)):
        counts[(sizes / (counts + 1)).argmax()] += 1
    return counts
