"""``keep="auto"``: the smallest budget that cross-validation cannot tell from the full set."""

from collections.abc import Callable, Iterator

import numpy as np

from tsir_ref.data.dataset import Dataset
from tsir_ref.groups import first_copies
from tsir_ref.models.neighbors import NeighborsModel
from tsir_ref.paper.steps import budget
from tsir_ref.progress import watched
from tsir_ref.reducers.folds import make_folds
from tsir_ref.types import Bools, Ints

type Models = Callable[[Dataset, list[float]], Iterator[NeighborsModel]]
"""The model of a whole training set, then one method's for each share, as it would be deployed."""

SHARES = (0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.75)

RECALL_TOLERANCE = 0.1
"""The fall in one class's recall that is accepted, unless the tolerance is larger."""


def smallest_budget(models: Models, train: Dataset, y: Ints, tolerance: float, seed: int) -> int:
    """Try each share, smallest first. If none will do, or nothing can be held out, keep all."""
    folds = make_folds(train, seed)
    if not folds:
        return len(y)
    share_of = {budget(share, y): share for share in SHARES[::-1]}  # the least for each count
    counts = sorted(share_of)
    sweeps = [models(train.take(fitted), [share_of[c] for c in counts]) for fitted, _ in folds]
    tests, tested = [train.take(t) for _, t in folds], np.concatenate([t for _, t in folds])
    first = first_copies(train.series)[tested] * len(y) + y[tested]
    _, distinct = np.unique(first, return_index=True)  # a copy is no further evidence

    def mistakes(fold_models: tuple[NeighborsModel, ...]) -> Bools:
        pairs = zip(fold_models, tests, strict=True)
        return np.concatenate([model.predict(test) != test.y for model, test in pairs])[distinct]

    candidates = zip(*sweeps, strict=True)
    full, rows = mistakes(next(candidates)), tested[distinct]
    recall_tolerance, rare = max(tolerance, RECALL_TOLERANCE), is_rare(y[rows])[y[rows]]

    def final_model_spares_rare_classes(count: int) -> bool:
        """Which few of them survive is luck, so the folds cannot vouch for the final reduction."""
        *_, model = models(train, [count])
        wrong, some = full.copy(), train.take(rows[rare])
        wrong[rare] = model.predict(some) != some.y
        return spares_each_class(wrong, full, y[rows], recall_tolerance)

    for count, fold_models in watched(zip(counts, candidates, strict=True), len(counts), "budgets"):
        if any(len(model.outvoted_classes()) for model in fold_models):
            continue
        reduced = mistakes(fold_models)
        if (
            cautious_loss(reduced, full) <= tolerance
            and spares_each_class(reduced, full, y[rows], recall_tolerance)
            and (not rare.any() or final_model_spares_rare_classes(count))
        ):
            return count
    return len(y)


def is_rare(y: Ints) -> Bools:
    """For each class, whether it has under a fifth of an even share of the series."""
    sizes = np.bincount(y)
    rare: Bools = 5 * sizes * np.count_nonzero(sizes) < len(y)
    return rare


def cautious_loss(reduced: Bools, full: Bools) -> float:
    """The rise in error, counting one mistake more than was seen. Few series prove little.

    >>> cautious_loss(np.zeros(10, bool), np.zeros(10, bool))
    0.1
    """
    return int(reduced.sum() - full.sum() + 1) / len(full)


def spares_each_class(reduced: Bools, full: Bools, y: Ints, tolerance: float) -> bool:
    """Whether each class's recall holds. The overall error would hide the loss of a rare class.

    A class on which the full set makes m mistakes may make root m more by chance alone. A rare
    class is not allowed that, since it would be a large part of it.

    >>> y = np.repeat([0, 1], [990, 10])
    >>> [spares_each_class(np.arange(1000) >= first, y < 0, y, 0.1) for first in (999, 998)]
    [True, False]
    """
    before, after = np.bincount(y, full), np.bincount(y, reduced)
    chance = np.sqrt(before) * ~is_rare(y)
    return bool(np.all(after - before <= tolerance * np.bincount(y) + chance))
