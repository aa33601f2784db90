"""Which series to learn from: a sample of a large set, and which of them are outliers."""

import numpy as np

from tsir_ref.collection import Collection
from tsir_ref.groups import first_copies, members_by_class
from tsir_ref.types import Bools, Floats, Ints

LEAST = 100
"""Series of each class, if it has them."""

OUTLIER_FACTOR = 10
"""A series whose relative peak exceeds this is an outlier."""

MAX_LEARNED_PEAK = 1e6
"""A relative peak above this is a sentinel value and never a measurement."""


def sample(y: Ints, size: int, rng: np.random.Generator) -> Ints:
    """About ``size`` rows in order, with each class in proportion. A smaller set is taken whole."""
    if len(y) <= size:
        return np.arange(len(y))
    classes = members_by_class(y)
    counts = [max(LEAST, -(-len(members) * size // len(y))) for members in classes]
    chosen = [rng.permutation(members)[:n] for members, n in zip(classes, counts, strict=True)]
    return np.sort(np.concatenate(chosen))


def find_outliers(X: Collection, y: Ints) -> tuple[Bools, Bools]:
    """Return masks of the outliers, and of the recurrent outliers among them.

    An outlier would dominate every mean and variance. At most half of a class can be outliers.
    One is recurrent if a different outlier of its class has a peak within `OUTLIER_FACTOR` of its
    own, so that cross-validation can test whether such peaks predict the class.
    """
    peaks = _compute_relative_peaks(X, y)
    is_outlier = peaks > OUTLIER_FACTOR
    is_recurrent = np.zeros(len(y), bool)
    for members in members_by_class(y):
        if 2 * is_outlier[members].sum() > len(members):  # possible across several channels
            is_outlier[members] = False
        rows = members[is_outlier[members] & (peaks[members] <= MAX_LEARNED_PEAK)]
        if len(rows) > 1:
            originals = rows[first_copies(X.take(rows))]
            is_recurrent[rows] = _has_similar_peak(peaks, np.unique(originals))[originals]
    return is_outlier, is_recurrent


def _compute_relative_peaks(X: Collection, y: Ints) -> Floats:
    """Return each series' largest deviation from a channel's centre, in typical peaks.

    A channel's typical peak is the highest of the classes' 80th percentiles. Peaks far above every
    class's median are excluded from those, so that frequent spikes cannot mask each other.
    """
    ends = np.concatenate([np.stack([T.min(axis=2), T.max(axis=2)], axis=2) for T in X.arrays()])
    peaks = np.abs(ends - np.median(ends, axis=(0, 2))[:, np.newaxis]).max(axis=2)
    classes = members_by_class(y)
    medians = np.max([np.quantile(peaks[rows], 0.5, axis=0, method="lower") for rows in classes], 0)
    is_extreme = (peaks > OUTLIER_FACTOR * medians) & (medians > 0)
    trimmed = np.where(is_extreme, medians, peaks)
    typical = np.max([np.quantile(trimmed[rows], 0.8, 0, method="lower") for rows in classes], 0)
    relative: Floats = (peaks / np.where(typical > 0, typical, np.inf)).max(axis=1)
    return relative


def _has_similar_peak(peaks: Floats, rows: Ints) -> Bools:
    """Return a mask of those ``rows`` whose peak is within `OUTLIER_FACTOR` of another row's."""
    rows = rows[peaks[rows].argsort()]
    is_close = peaks[rows[1:]] <= OUTLIER_FACTOR * peaks[rows[:-1]]
    mask = np.zeros(len(peaks), bool)
    mask[rows[1:][is_close]] = True
    mask[rows[:-1][is_close]] = True
    return mask
