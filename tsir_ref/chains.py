"""Hold out overlapping windows: whole chains where a class has several, or else blocks of one."""

from typing import NamedTuple, Self

import numpy as np

from tsir_ref.collection import Collection
from tsir_ref.overlaps import locate_windows
from tsir_ref.types import Bools, Floats, Ints

BLOCK_COUNT = 5

MAX_WHOLE_CHAIN_SHARE = 2 / 3
"""A chain that holds more of a class than this is split into blocks."""

MAX_WHOLE_SEGMENT_SHARE = 0.4
"""A run of one label stays in one block if it is at most this share of its class in the chain."""

MIN_DRIFT = 0.25
"""The share of a recording's variance that lies between its blocks, from which it drifts."""

MIN_CONTIGUITY = 0.6
"""From 0 for a class that alternates with the others, to 1 for a class in a single run."""

MAX_DRIFTING_SHARE = 0.2
"""The share of the series in drifting recordings above which no error is reported."""

MAX_DRIFT_SAMPLE_COUNT = 200


class Chains(NamedTuple):
    """Each series' chain, and its interval on one time axis where chains lie end to end."""

    ids: Ints
    starts: Ints
    ends: Ints
    is_window: Bools
    """Whether the series overlaps another that is not its exact copy."""

    @classmethod
    def find(cls, X: Collection, first_copies: Ints) -> Self | None:
        """Return None if no series overlap, other than as exact copies."""
        rows, inverse = np.unique(first_copies, return_inverse=True)
        if (windows := locate_windows(X.take(rows))) is None:
            return None
        roots, starts, ends = windows
        ids = np.unique(roots, return_inverse=True)[1]
        origins = ids * ends.max()
        return cls(
            ids=ids[inverse],
            starts=(origins + starts)[inverse],
            ends=(origins + ends)[inverse],
            is_window=np.bincount(ids)[ids[inverse]] > 1,
        )

    def find_overlapping(self, rows: Ints) -> Bools:
        """Return which series share a sample with any of ``rows``."""
        started = np.sort(self.starts[rows]).searchsorted(self.ends, "left")
        ended = np.sort(self.ends[rows]).searchsorted(self.starts, "right")
        return started > ended

    def find_isolated(self, groups: Ints) -> Bools:
        """Return which series share no sample with a series of another group."""
        order = np.lexsort([groups, self.starts])
        starts = self.starts[order]
        ends = self.ends[order]
        runs = _number_runs(groups[order])
        boundaries = np.flatnonzero(np.diff(runs)) + 1
        previous_ends = np.append(0, np.maximum.accumulate(ends)[boundaries - 1])
        next_starts = np.append(starts[boundaries], ends.max())
        is_isolated = np.empty(len(order), bool)
        is_isolated[order] = (starts >= previous_ends[runs]) & (ends <= next_starts[runs])
        return is_isolated

    def assign_folds(self, y: Ints, rng: np.random.Generator | None = None) -> Ints:
        """Return each series' fold, below `BLOCK_COUNT`. Every class is spread over the folds."""
        chain_count = int(self.ids.max()) + 1
        pairs, sizes = np.unique(y * chain_count + self.ids, return_counts=True)
        classes, chains = np.divmod(pairs[sizes.argsort(kind="stable")], chain_count)
        last = len(chains) - 1 - np.unique(chains[::-1], return_index=True)[1]
        majority_classes = classes[last]
        order = np.arange(chain_count) if rng is None else rng.permutation(chain_count)
        quantiles = _compute_quantiles(majority_classes, order)[self.ids]
        for rows in self._list_split_parts(y):
            quantiles[rows] = self._compute_block_quantiles(rows)
        phase = 0.0 if rng is None else rng.random()
        return ((quantiles + phase) * BLOCK_COUNT).astype(np.int64) % BLOCK_COUNT

    def assign_blocks(self, y: Ints) -> Ints:
        """Number from 0 the units that can be held out: whole chains, and blocks of split ones."""
        return np.unique(self.ids * BLOCK_COUNT + self.assign_folds(y), return_inverse=True)[1]

    def has_class_drift(self, X: Collection, y: Ints) -> bool:
        """Return whether classes are single recordings whose level drifts, as a random walk does.

        The level then identifies the recording in every block, so that a held-out error says
        nothing about a new recording.
        """
        all_starts = np.sort(self.starts)
        class_shares = np.bincount(y) / len(y)
        drifting_count = 0
        for rows in self._list_split_parts(y):
            if len(rows) < 2 * BLOCK_COUNT:
                continue
            blocks = np.array_split(rows, BLOCK_COUNT)
            firsts = all_starts.searchsorted([self.starts[block[0]] for block in blocks], "left")
            lasts = all_starts.searchsorted([self.starts[block[-1]] for block in blocks], "right")
            purity = np.median([len(block) for block in blocks] / (lasts - firsts))
            share = class_shares[y[rows[0]]]
            is_contiguous = purity - share > MIN_CONTIGUITY * (1 - share)
            if is_contiguous and _measure_drift(X, blocks) > MIN_DRIFT:
                drifting_count += len(rows)
        return drifting_count > MAX_DRIFTING_SHARE * len(y)

    def _list_split_parts(self, y: Ints) -> list[Ints]:
        """Return the series of each class in each chain that must be split, in time order."""
        class_count = int(y.max()) + 1
        keys = self.ids * class_count + y
        pairs, sizes = np.unique(keys, return_counts=True)
        chains, classes = np.divmod(pairs, class_count)
        is_dominant = (sizes > 1) & (sizes > MAX_WHOLE_CHAIN_SHARE * np.bincount(y)[classes])
        rows = np.flatnonzero(np.isin(self.ids, chains[is_dominant]))
        rows = rows[np.lexsort([self.starts[rows], keys[rows]])]
        return np.split(rows, np.flatnonzero(np.diff(keys[rows])) + 1) if len(rows) else []

    def _compute_block_quantiles(self, rows: Ints) -> Floats:
        """Return the time quantile of each of ``rows``, or that of its segment's middle."""
        starts = self.starts[rows]
        quantiles = (starts.searchsorted(starts) + 0.5) / len(rows)
        # A segment ends where the next series does not overlap it.
        is_gap = starts[1:] >= np.maximum.accumulate(self.ends[rows])[:-1]
        segments = np.append(0, np.cumsum(is_gap))
        sizes = np.bincount(segments)
        middles = np.bincount(segments, quantiles) / sizes
        is_whole = sizes <= MAX_WHOLE_SEGMENT_SHARE * len(rows)
        return np.where(is_whole[segments], middles[segments], quantiles)


def _number_runs(keys: Ints) -> Ints:
    return np.append(0, np.cumsum(np.diff(keys) != 0))


def _compute_quantiles(classes: Ints, sort_keys: Ints) -> Floats:
    """Return each entry's quantile within its class, in the order of ``sort_keys``."""
    sizes = np.bincount(classes)
    ranks = np.lexsort([sort_keys, classes]).argsort() - (np.cumsum(sizes) - sizes)[classes]
    quantiles: Floats = (ranks + 0.5) / sizes[classes]
    return quantiles


def _measure_drift(X: Collection, blocks: list[Ints]) -> float:
    """Return the largest share of a channel's variance that lies between the blocks' means."""
    samples = [
        np.hstack(list(X.take(block[:: len(block) // MAX_DRIFT_SAMPLE_COUNT + 1])))
        for block in blocks
    ]
    samples = [sample - X[blocks[0][0]][:, :1] for sample in samples]  # constant channels become 0
    between = np.var([sample.mean(axis=1) for sample in samples], axis=0)
    within = np.mean([sample.var(axis=1) for sample in samples], axis=0)
    return float(np.max(between / (between + within + 1e-300)))
