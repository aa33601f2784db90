"""Cross-validation folds that fit the data, however small its classes are."""

import warnings

import numpy as np
lazy from sklearn.model_selection import StratifiedGroupKFold

from tsir_ref.chains import Chains
from tsir_ref.data.dataset import Dataset
from tsir_ref.groups import (
    distinct,
    find_chains,
    find_single_recording_classes,
    members_by_class,
    merge_copy_groups,
    split_single_recordings,
)
from tsir_ref.types import Bools, Ints

MOST_FOLDS = 5

type Folds = list[tuple[Ints, Ints]]


def make_folds(data: Dataset, seed: int = 0, every_class: bool = True) -> Folds:
    """Stratified (train, test) indices that part no group and no copies. There may be none.

    There are no more folds than the groups allow, or the smallest class if each fold must test
    ``every_class``. A class of one series could only be got wrong, so without groups it stays in
    training and is never tested. Series that overlap a fold's test series are purged from its
    training series.

    >>> data = Dataset([[0], [1], [2], [3], [4]], np.array(["a", "a", "b", "b", "c"]))
    >>> [(len(train), len(test)) for train, test in make_folds(data)]
    [(3, 2), (3, 2)]
    """
    _, y = np.unique(data.labels, return_inverse=True)
    chains = find_chains(data.series)
    if chains is None:
        return _split_stratified(data, y, seed, every_class)
    if data.groups is None:
        return _split_chains(chains, y, seed)
    folds = _split_stratified(data, y, seed, every_class)
    return [fold for train, test in folds for fold in _purge_fold(chains, y, train, test)]


def make_scoring_folds(data: Dataset, seed: int = 0) -> Folds:
    """Return the folds of `make_folds`, with only the test series that may be reported."""
    is_scorable = find_scorable_series(data)
    folds = [(train, test[is_scorable[test]]) for train, test in make_folds(data, seed)]
    return [(train, test) for train, test in folds if len(test)]


def find_scorable_series(data: Dataset) -> Bools:
    """Return which series give a held-out result that holds for new recordings.

    A class that is one recording gives none, and nor do overlapping windows whose level drifts.
    """
    chains = find_chains(data.series)
    y = np.unique(data.labels, return_inverse=True)[1]
    if chains is not None and chains.has_class_drift(data.series, y):
        return np.zeros(len(y), bool)
    return ~find_single_recording_classes(y, data.groups)


def _split_chains(chains: Chains, y: Ints, seed: int) -> Folds:
    folds = []
    fold_indices = chains.assign_folds(y, np.random.default_rng(seed))
    # Copies follow the first of them, whatever their labels.
    _, first, inverse = np.unique(chains.starts, return_index=True, return_inverse=True)
    for test in members_by_class(fold_indices[first[inverse]]):
        # A class that purging would remove from training is not tested in this fold.
        untestable = np.setdiff1d(y, y[~chains.find_overlapping(test)])
        excluded = np.flatnonzero(np.isin(y, untestable))
        test = test[~np.isin(chains.starts[test], chains.starts[excluded])]
        folds += _purge_fold(chains, y, np.setdiff1d(np.arange(len(y)), test), test)
    return folds


def _purge_fold(chains: Chains, y: Ints, train: Ints, test: Ints) -> Folds:
    """Return the purged fold, or none if it loses a class or has no class left to test."""
    purged = train[~(chains.find_overlapping(test) & chains.is_window)[train]]
    test = test[np.isin(y[test], y[purged])]
    return [(purged, test)] if len(test) and np.isin(y[train], y[purged]).all() else []


def _split_stratified(data: Dataset, y: Ints, seed: int, every_class: bool) -> Folds:
    groups = merge_copy_groups(data.series, split_single_recordings(y, data.groups))
    if data.groups is None:  # one of each series is dealt, and its copies follow it
        dealt = np.unique(groups, return_index=True)[1]
        dealt = dealt[np.bincount(y[dealt])[y[dealt]] > 1]
        sizes = np.bincount(y[dealt])[y[dealt]].tolist()
        count = (min if every_class else max)(sizes, default=0)
    else:
        dealt, count = np.arange(len(y)), min(groups.max() + 1, np.bincount(y).max())
    if count < 2:
        return []
    count = int(min(count, MOST_FOLDS))
    folds = (
        _deal(y[dealt], count, seed)
        if data.groups is None
        else _deal_groups(y, groups, count, seed)
    )
    tests = [np.isin(groups, groups[dealt[rows]]) for rows in folds]
    return [(np.flatnonzero(~test), np.flatnonzero(test)) for test in tests if 0 < test.mean() < 1]


def _deal(y: Ints, count: int, seed: int) -> list[Ints]:
    """Class after class, round the folds. They are the folds of a shuffled StratifiedKFold."""
    rng, fold, dealt = np.random.RandomState(seed), np.empty_like(y), 0
    for members in members_by_class(distinct(y)[1]):
        fold[members] = rng.permutation(np.sort((dealt + np.arange(len(members))) % count))
        dealt += len(members)
    return members_by_class(fold, at_least=count)


def _deal_groups(y: Ints, groups: Ints, count: int, seed: int) -> list[Ints]:
    splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about small classes
        return [test for _, test in splitter.split(y, y, groups)]
