"""Draw distinct train and test splits that keep groups, copies and overlapping windows whole."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from hashlib import sha256
from itertools import chain

import numpy as np

from tsir_ref.data import Dataset
from tsir_ref.data.labels import canonicalize_label
from tsir_ref.groups import distinct, members_by_class, with_copies
from tsir_ref.reducers.folds import make_scoring_folds
from tsir_ref.types import Floats, Ints, Labels

type Indices = tuple[Ints, Ints]
"""The train and test indices of one split."""

MAX_DRAWS = 1000
"""Resampling stops after this many consecutive draws give no new, valid split."""


def split_dataset(data: Dataset, resamples: int, seed: int) -> Iterator[tuple[Dataset, Dataset]]:
    """Yield up to ``resamples + 1`` distinct hold-out splits of a set that has no test part.

    With groups of unequal size every seed gives the same folds, so groups are shuffled once
    those folds are used up.
    """
    seen: set[bytes] = set()
    first: Indices | None = None
    for resample in range(resamples + 1):
        rng = np.random.default_rng([seed, resample])
        folds = make_scoring_folds(data, int(rng.integers(2**32)))
        if first is None:
            if not folds:
                raise ValueError(
                    "there are too few series, groups or recordings to hold any out; a class "
                    "needs at least two independent recordings, or else the set needs a test part"
                )
            first = folds[0]
        split = _find_new_split(chain(folds, _shuffle_groups(data, first[1], rng)), seen)
        if split is None:
            return
        yield data.take(split[0]).noting("one fold is held out"), data.take(split[1])


def resample_pair(
    train: Dataset, test: Dataset, resamples: int, seed: int
) -> Iterator[tuple[Dataset, Dataset]]:
    """Yield the given split, then up to ``resamples`` other distinct splits of the pooled parts."""
    yield train, test
    if not resamples:
        return
    pool = _concatenate_datasets(train, test)
    test_indices = np.arange(len(train.labels), len(pool.labels))
    seen = {_hash_indices(test_indices)}
    for resample in range(1, resamples + 1):
        rng = np.random.default_rng([seed, resample])
        split = _find_new_split(_shuffle_groups(pool, test_indices, rng), seen)
        if split is None:
            return
        yield pool.take(split[0]), pool.take(split[1])


def _find_new_split(candidates: Iterable[Indices], seen: set[bytes]) -> Indices | None:
    """Return the first candidate whose test set is not in ``seen``, and add it to ``seen``."""
    for train, test in candidates:
        if (digest := _hash_indices(test)) not in seen:
            seen.add(digest)
            return train, test
    return None


def _hash_indices(indices: Ints) -> bytes:
    return sha256(np.sort(indices).astype(np.int64).tobytes()).digest()


def _shuffle_groups(
    data: Dataset, test_indices: Ints, rng: np.random.Generator
) -> Iterator[Indices]:
    """Yield random splits that test as many groups of each stratum as ``test_indices`` does.

    A draw is skipped if its training part loses a class.
    """
    _, y = np.unique(data.labels, return_inverse=True)
    first_rows, groups = distinct(with_copies(data.series, data.groups))
    test_shares = np.bincount(groups[test_indices], minlength=len(first_rows)) / np.bincount(groups)
    strata = _make_strata(y, groups, first_rows)
    is_test_slot = np.zeros(len(first_rows), bool)
    for members in strata:
        train_count = len(members) - _count_test_groups(test_shares[members])
        is_test_slot[members[train_count:]] = True
    if is_test_slot.all() or not is_test_slot.any():
        return

    train_classes = np.unique(np.delete(y, test_indices))
    slots = np.empty_like(first_rows)
    for _ in range(MAX_DRAWS):
        for members in strata:
            slots[rng.permutation(members)] = members
        rows = np.argsort(slots[groups], kind="stable")
        is_test = is_test_slot[slots[groups[rows]]]
        if np.isin(train_classes, y[rows[~is_test]]).all():
            yield rows[~is_test], rows[is_test]


def _make_strata(y: Ints, groups: Ints, first_rows: Ints) -> list[Ints]:
    """Return the groups of each class, or one stratum if most groups hold several classes."""
    group_classes = y[first_rows]
    mixed_count = len(np.unique(groups[y != group_classes[groups]]))
    if 2 * mixed_count >= len(first_rows):
        return [np.arange(len(first_rows))]
    return members_by_class(group_classes)


def _count_test_groups(test_shares: Floats) -> int:
    """Round the sum of the shares, leaving a group on each side that has series, train first."""
    count = round(float(test_shares.sum()))
    if (test_shares > 0).any():
        count = max(count, 1)
    if (test_shares < 1).any():
        count = min(count, len(test_shares) - 1)
    return count


def _concatenate_datasets(train: Dataset, test: Dataset) -> Dataset:
    X = train.series.from_series([*train.series, *test.series])
    y = np.concatenate([train.labels, test.labels])
    return replace(train, X=X, y=y, groups=_concatenate_groups(train, test), ids=None)


def _concatenate_groups(train: Dataset, test: Dataset) -> Labels | None:
    """A group id in both parts is one group, such as a subject, unless it is local to its file."""
    has_train_ids = train.groups is not None and not train.has_local_groups
    has_test_ids = test.groups is not None and not test.has_local_groups
    if has_train_ids != has_test_ids:
        raise ValueError(
            "resampling needs groups for both parts or for neither, but the "
            f"{'test' if has_train_ids else 'training'} part has none; "
            "name their column with the group option, or set it to 'none'"
        )
    if train.groups is None and test.groups is None:
        return None
    numbers: dict[object, int] = {}
    groups = []
    for part_index, part in enumerate((train, test)):
        namespace = None if has_train_ids else part_index
        for group in range(len(part.labels)) if part.groups is None else part.groups:
            # One file may hold the ids as integers, and the other the same ids as text.
            groups.append(numbers.setdefault((namespace, canonicalize_label(group)), len(numbers)))
    return np.array(groups)
