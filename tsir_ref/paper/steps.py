"""A reduction is a stream of steps, each of which leaves one series fewer.

A budget is a rule for where to stop reading, so one stream serves every budget.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from math import floor
from numbers import Integral, Real
from typing import NamedTuple

import numpy as np

from tsir_ref.collection import Collection
from tsir_ref.types import Floats, Ints


class Removal(NamedTuple):
    """Series ``removed`` left the set."""

    removed: int


class Edit(Removal):
    """Editing removed series ``removed``."""


class Merge(NamedTuple):
    """Two series at this compression rate became one, which takes the place of ``kept``."""

    rate: float
    kept: int
    removed: int
    hybrid: Floats | None = None
    """The new series, or None if ``kept`` stays as it was."""


class Refit(NamedTuple):
    """Series ``removed`` left the set, and the rest are best compared in this window."""

    removed: int
    window: float


type Step = Removal | Merge | Refit


class Reduction(NamedTuple):
    """A reduced set."""

    series: Collection
    sources: list[Ints]
    """For each series, the inputs that it was made from, in rising order."""
    indices: Ints
    """For each series, the input whose place and label it takes."""
    window: float | None = None
    """The window to use with it, if the method chose one."""


def budget(keep: object, y: Ints) -> int:
    """How many series to keep: a fraction or a count, and at least one for each class.

    >>> y = np.array([0, 0, 0, 0, 0, 1, 1, 1, 2, 2])
    >>> budget(0.5, y), budget(7, y), budget(0.1, y)
    (5, 7, 3)
    """
    if isinstance(keep, Integral) and not isinstance(keep, bool) and int(keep) >= 1:
        count = int(keep)
    elif isinstance(keep, Real) and not isinstance(keep, Integral) and 0 < float(keep) <= 1:
        count = floor(round(float(keep) * len(y), 7) + 0.5)
    else:
        raise ValueError(
            "keep must be a fraction above 0 and up to 1.0, a count of 1 or more, or 'auto', "
            f"not {keep!r}"
        )
    return min(len(y), max(count, len(np.unique(y))))


def remove_in_order(order: Iterable[int], y: Ints) -> Iterator[Removal]:
    """Remove series in the order given, but never the last of a class."""
    left = np.bincount(y).tolist()
    for i in order:
        if left[y[i]] > 1:
            left[y[i]] -= 1
            yield Removal(int(i))


def remove_worst_first(
    scores: list[Floats], y: Ints, rng: np.random.Generator
) -> Iterator[Removal]:
    """Remove by the first score, then the next. Chance breaks ties, since files come sorted."""
    return remove_in_order(np.lexsort([rng.permutation(len(y)), *scores[::-1]]), y)


def reduce_to(count: int, X: Collection, steps: Iterable[Step]) -> Reduction:
    """Follow the steps until ``count`` series are left. The survivors keep their order."""
    sources = {i: [i] for i in range(len(X))}
    hybrids: dict[int, Floats] = {}
    window = None
    for step in islice(steps, len(X) - count):
        gone = sources.pop(step.removed)
        if isinstance(step, Merge) and step.hybrid is not None:
            sources[step.kept] += gone
            hybrids[step.kept] = step.hybrid
        if isinstance(step, Refit):
            window = step.window
    indices = np.array(list(sources))
    if hybrids:
        series = Collection.from_series(hybrids[i] if i in hybrids else X[i] for i in sources)
    else:
        series = X.take(indices)
    return Reduction(
        series, [np.array(sorted(source)) for source in sources.values()], indices, window
    )
