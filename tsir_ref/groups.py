"""Which series must be held out together: exact copies, overlapping windows, and groups.

A series that is tested against its own copy is always right, and one that is tested against its
siblings nearly always, so every fold, bag and leave-one-out keeps them on one side.
"""

from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary
lazy from hashlib import sha256

import numpy as np

from tsir_ref.chains import BLOCK_COUNT, Chains
from tsir_ref.collection import Collection
from tsir_ref.types import Bools, Ints

MIN_ISOLATED_SHARE = 0.1
"""Groups are of no use for leave-one-out if fewer series than this overlap no other group."""

_chain_cache = WeakKeyDictionary[Collection, Chains | None]()
"""One fit asks for the same chains many times, as at each of AWARD's refits."""


def as_groups(groups: Any, count: int) -> Ints | None:
    """A user's groups, numbered from 0."""
    if groups is None:
        return None
    entries = np.asarray(groups, dtype=None if isinstance(groups, np.ndarray) else object)
    if entries.ndim != 1:
        raise ValueError(f"groups must have one entry for each series, not shape {entries.shape}")
    if len(entries) != count:
        raise ValueError(f"X has {count} series but groups has {len(entries)} entries")
    with suppress(TypeError):  # such entries cannot be sorted
        if (entries == entries).all():  # NaN is unequal to itself
            return np.unique(entries, return_inverse=True)[1]
    raise ValueError("groups has missing entries, or numbers among text")


def first_copies(X: Collection) -> Ints:
    """For each series, the index of the first that has exactly its values.

    >>> first_copies(Collection.from_array(np.array([[[1, 2]], [[3, 4]], [[1, 2]]])))
    array([0, 1, 0])
    """
    # A few values tell most series apart, and only the rest need hashing whole.
    glance = sum(X.values[X.starts + X.lengths * k // 4] * np.sqrt(k + 1) for k in range(4))
    _, alike, counts = np.unique(glance, return_inverse=True, return_counts=True)
    first, seen = np.arange(len(X)), dict[bytes, int]()
    for i in np.flatnonzero(counts[alike] > 1).tolist():
        first[i] = seen.setdefault(sha256((X[i] + 0.0).data).digest(), i)  # + 0 makes -0.0 0.0
    return first


def distinct(keys: Ints) -> tuple[Ints, Ints]:
    """Where each key first appears, in order; and for each entry, which of those it equals.

    >>> distinct(np.array([7, 3, 7]))
    (array([0, 1]), array([0, 1, 0]))
    """
    _, first, same = np.unique(keys, return_index=True, return_inverse=True)
    return np.unique(first[same], return_inverse=True)


def find_chains(X: Collection) -> Chains | None:
    """Return the chains of overlapping windows in ``X``, or None if it has none."""
    if X not in _chain_cache:
        _chain_cache[X] = Chains.find(X, first_copies(X))
    return _chain_cache[X]


def merge_copy_groups(X: Collection, groups: Any = None) -> Ints:
    """Number the groups from 0, once those that share an exact copy have been joined."""
    first, numbers = first_copies(X), as_groups(groups, len(X))
    if numbers is None:
        return np.unique(first, return_inverse=True)[1]
    for i in np.flatnonzero(first != np.arange(len(X))).tolist():
        # Every subject's sensor may drop out to the same flat line, which is no shared recording.
        if numbers[i] != numbers[first[i]] and np.ptp(X[i], axis=1).any():
            numbers[numbers == numbers[i]] = numbers[first[i]]
    return np.unique(numbers, return_inverse=True)[1]


def find_single_recording_classes(y: Ints, groups: Any) -> Bools:
    """Return which series are of a class that is exactly one group, such as one cut recording.

    Such a class can be tested only within that group, which says nothing about a new recording.

    >>> find_single_recording_classes(np.array([0, 0, 1, 1]), ["a", "a", "b", "c"])
    array([ True,  True, False, False])
    """
    if (numbers := as_groups(groups, len(y))) is None:
        return np.zeros(len(y), bool)
    pair_classes, pair_groups = np.unique([y, numbers], axis=1)
    is_single: Bools = (np.bincount(pair_classes)[y] == 1) & (
        np.bincount(pair_groups)[numbers] == 1
    )
    return is_single


def split_single_recordings(y: Ints, groups: Any) -> Ints | None:
    """Return groups in which each single-recording class is split into consecutive blocks.

    Bags, calibration and automatic choices need to hold some of every class out.
    """
    numbers = as_groups(groups, len(y))
    is_single = find_single_recording_classes(y, groups)
    if numbers is None or not is_single.any():
        return numbers
    numbers = numbers * BLOCK_COUNT
    for members in members_by_class(y):
        if is_single[members].any():
            numbers[members] += np.arange(len(members)) * BLOCK_COUNT // len(members)
    return np.unique(numbers, return_inverse=True)[1]


def with_copies(X: Collection, groups: Any = None) -> Ints:
    """Number the groups from 0, once those that share a series or a run of samples are joined."""
    numbers = merge_copy_groups(X, groups)
    if (chains := find_chains(X)) is None:
        return numbers
    if groups is None:
        return chains.ids
    rows = np.flatnonzero(chains.is_window)
    links = np.unique([chains.ids[rows], numbers[rows]], axis=1)
    roots = np.arange(numbers.max() + 1)
    for members in np.split(links[1], np.flatnonzero(np.diff(links[0])) + 1):
        if len(members) > 1:
            roots[np.isin(roots, roots[members])] = roots[members[0]]
    return np.unique(roots[numbers], return_inverse=True)[1]


def left_out_together(X: Collection, groups: Any, kept: Ints | slice = slice(None)) -> Ints:
    """`merge_copy_groups`, for choosing a setting. One group cannot be left out; its series are."""
    numbers = merge_copy_groups(X, groups)
    return numbers if groups is None or np.ptp(numbers[kept]) else merge_copy_groups(X)


def split_leave_one_out(
    X: Collection, y: Ints, groups: Any, kept: Ints | slice = slice(None)
) -> tuple[Ints, Bools]:
    """Return the groups to leave out, and which series to score: those that overlap no other group.

    Overlapping windows are grouped by chain, or by block of a chain, unless ``groups`` holds them.
    A set whose only overlaps are truncated copies keeps the paper's leave-one-out.
    """
    numbers = left_out_together(X, split_single_recordings(y, groups), kept)
    chains = find_chains(X)
    if chains is not None and len(np.unique(chains.starts)) > chains.ids.max() + 1:
        candidates = [chains.assign_blocks(y)]
        if groups is not None:
            candidates.insert(0, numbers)
        for candidate in candidates:
            is_scored = chains.find_isolated(candidate) | ~chains.is_window
            if is_scored.mean() >= MIN_ISOLATED_SHARE and np.ptp(candidate[kept]):
                return candidate, is_scored
    return numbers, np.ones(len(X), bool)


def members_by_class(y: Ints, at_least: int = 0) -> list[Ints]:
    """The indices of each class in turn. Throughout, classes are numbered from 0.

    There are ``at_least`` this many classes, though the last may be empty.

    >>> members_by_class(np.array([1, 0, 1]))
    [array([1]), array([0, 2])]
    """
    return np.split(
        np.argsort(y, kind="stable"), np.cumsum(np.bincount(y, minlength=at_least))[:-1]
    )
