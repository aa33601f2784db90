"""Detect series that are overlapping windows of one recording, by seed and extend.

A child is linked to a parent if the child's first samples occur in the parent, and the two then
agree until either ends. One hashed seed for each child keeps the search linear in the data.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tsir_ref.collection import Collection, spans
from tsir_ref.types import Bools, Floats, Ints

type Hashes = NDArray[np.uint64]

BATCH_SAMPLE_COUNT = 2**16
HASH_MULTIPLIER = 0x9E3779B97F4A7C15

EXACT_SEED_LENGTHS = (4, 8, 16, 32, 64)
AFFINE_SEED_LENGTHS = (10, 18, 34, 66)
"""A power of two, plus the two samples that slope ratios consume."""

SEED_BIN_COUNT = 7.3
"""Bins for each unit of slope ratio. It is fractional so that simple ratios avoid bin edges."""

MAX_CANDIDATES = 4
"""The most parents that are verified for one child in one batch."""

MAX_CENTRING_ERROR = 0.01
"""The largest mean of a centred series, in standard errors."""

RESCALED_TOLERANCE = 1e-3
"""In standard deviations. It covers series that were scaled to [0, 1] and rounded to 4 decimals."""

MAX_FALSE_LINK_RATE = 0.01
MAX_DECOY_RATE = 0.05


class Links(NamedTuple):
    """``lengths[i]`` samples of series i start at ``offsets[i]`` in series ``parents[i]``.

    A series with no link is its own parent, at offset 0.
    """

    parents: Ints
    offsets: Ints
    lengths: Ints

    def remove(self, mask: Bools) -> None:
        self.parents[mask] = np.flatnonzero(mask)
        self.offsets[mask] = 0
        self.lengths[mask] = 0


class Seeds(NamedTuple):
    """The sorted hashes of the first ``length`` samples of ``children``."""

    length: int
    hashes: Hashes
    children: Ints
    bitmap: Bools
    """Indexed by a hash's high bits. It rejects most positions without a binary search."""


def locate_windows(X: Collection) -> tuple[Ints, Ints, Ints] | None:
    """Return each series' chain, and its start and end in that chain; or None if none overlap.

    A chain is a connected set of overlapping series. ``X`` must have no exact copies.

    >>> recording = np.random.default_rng(0).random((1, 40))
    >>> locate_windows(Collection.from_series(recording[:, t : t + 20] for t in (12, 0, 5)))
    (array([1, 1, 1]), array([12,  0,  5]), array([32, 20, 25]))
    """
    sample = X.take(slice(None, None, len(X) // 16 + 1))
    tolerance = _estimate_tolerance(sample)
    tolerances = [tolerance]
    if not tolerance and _has_constant_statistic(sample):
        # Raw counts may have a constant minimum too, so exact matching is still tried.
        tolerances.append(RESCALED_TOLERANCE)
    results = [windows for value in tolerances if (windows := _match_windows(X, sample, value))]
    return min(results, key=lambda windows: len(np.unique(windows[0])), default=None)


def _match_windows(
    X: Collection, sample: Collection, tolerance: float
) -> tuple[Ints, Ints, Ints] | None:
    """`locate_windows` at one ``tolerance``. Above 0, runs match up to scale and offset."""
    signal = _trim_constant_ends(_extract_signal(X, sample, tolerance))
    links = _find_links(signal, signal, tolerance)
    if not links.lengths.any():
        return None
    is_periodic = _find_cycles(links)
    is_periodic |= is_periodic[links.parents]
    links.remove(is_periodic)
    _remove_chance_links(links, signal, is_periodic, tolerance)
    if not links.offsets.any() and (signal.lengths == signal.lengths[links.parents]).all():
        return None  # near copies alone are no evidence of windowing
    roots = links.parents
    starts = links.offsets
    for _ in range(len(X).bit_length()):  # pointer jumping
        starts = starts + starts[roots]
        roots = roots[roots]
    return roots, starts, starts + np.maximum(signal.lengths, 1)


def _estimate_tolerance(sample: Collection) -> float:
    """Return 0 for exact matching, unless every series was centred after it was cut.

    Such series match up to scale and offset. The residue of their means measures the rounding
    of their values, from which comes the tolerance, in standard deviations.
    """
    errors = [0.0]
    for series in sample:
        if np.ptp(series):
            residue = np.abs(series.mean(axis=1)).max() * np.sqrt(series.shape[1])
            errors.append(residue / max(series.std(), 1e-300))
        if errors[-1] > MAX_CENTRING_ERROR:
            return 0.0
    return max(1e-9, 20 * float(np.mean(errors))) if len(errors) > 1 else 0.0


def _has_constant_statistic(sample: Collection) -> bool:
    """Return whether all series share a statistic that scaling each of them would have set."""
    varying = [series for series in sample if np.ptp(series)]
    if len(varying) < 2:
        return False
    margin = RESCALED_TOLERANCE * np.ptp(varying[0]) / 10
    statistics: list[Callable[[Floats], Any]] = [
        lambda series: series[0, 0],
        lambda series: np.abs(series).max(),
        np.min,
        np.max,
        np.mean,
        np.median,
        np.std,
        np.linalg.norm,
    ]
    return any(
        all(abs(statistic(left) - statistic(right)) <= margin for left, right in pairwise(varying))
        for statistic in statistics
    )


def _extract_signal(X: Collection, sample: Collection, tolerance: float) -> Collection:
    """Return the one channel on which series are matched."""
    if tolerance:  # each channel has its own scale, so only the most varied one is used
        change_counts = sum(np.count_nonzero(np.diff(series), axis=1) for series in sample)
        channel = int(np.argmax(change_counts))
        return Collection(X.values, X.starts + channel * X.lengths, X.lengths, 1)
    # Adding a large constant rounds off the last bits, in which the periods of a sine differ.
    biases = 2**20 * np.median([np.ptp(series, axis=1) for series in sample], axis=0)
    signal = Collection(np.zeros(X.lengths.sum()), np.cumsum(X.lengths) - X.lengths, X.lengths, 1)
    for batch in _split_batches(X.lengths):
        lengths = X.lengths[batch]
        total = signal.values[signal.starts[batch[0]] :][: lengths.sum()]
        for channel, bias in enumerate(biases):
            values = X.values[spans(X.starts[batch] + channel * lengths, lengths)]
            total += (values + bias - bias) * np.exp(channel / X.channels)
    return signal


def _trim_constant_ends(signal: Collection) -> Collection:
    """Drop constant runs from both ends, since padding and saturation identify no recording."""
    leading = _measure_constant_runs(signal, signal.starts, 1)
    trailing = _measure_constant_runs(signal, signal.starts + signal.lengths - 1, -1)
    lengths = np.maximum(signal.lengths - leading - trailing, 0)
    return Collection(signal.values, signal.starts + leading, lengths, 1)


def _measure_constant_runs(signal: Collection, origins: Ints, direction: int) -> Ints:
    """Return the length of the constant run at each of ``origins``, or 0 if it is under 3."""
    counts = np.ones(len(signal), np.int64)
    rows = np.arange(len(signal))
    while len(rows):
        width = min(int(counts[rows[0]]), BATCH_SAMPLE_COUNT // len(rows) + 1)
        steps = counts[rows, np.newaxis] + np.arange(width)
        values = signal.values.take(origins[rows, np.newaxis] + direction * steps, mode="clip")
        equal = values == signal.values[origins[rows], np.newaxis]
        equal &= steps < signal.lengths[rows, np.newaxis]
        counts[rows] += np.logical_and.accumulate(equal, axis=1).sum(axis=1)
        rows = rows[equal.all(axis=1)]
    return np.where(counts < 3, 0, counts)


def _split_batches(lengths: Ints) -> list[Ints]:
    """Split the indices of ``lengths`` into batches of about `BATCH_SAMPLE_COUNT` samples."""
    boundaries = np.flatnonzero(np.diff(np.cumsum(lengths) // BATCH_SAMPLE_COUNT)) + 1
    return np.split(np.arange(len(lengths)), boundaries)


def _compute_slope_ratios(values: Floats) -> Floats:
    """Return features in [-1, 1] that scale and offset do not change, two fewer than ``values``."""
    slopes = np.diff(values)
    magnitudes = np.abs(slopes)
    ratios: Floats = slopes[..., 1:] / (magnitudes[..., 1:] + magnitudes[..., :-1] + 1e-300)
    return ratios


def _tokenize(values: Floats, tolerance: float) -> Hashes:
    if tolerance:
        return (_compute_slope_ratios(values) * SEED_BIN_COUNT + 16.45).astype(np.uint64)
    bits = values.view(np.uint64)
    return bits ^ (bits >> 32)


def _combine_hashes(left: Hashes, right: Hashes) -> Hashes:
    combined = left * HASH_MULTIPLIER
    combined += right
    combined *= HASH_MULTIPLIER
    return combined


def _hash_prefixes(signal: Collection, rows: Ints, length: int, tolerance: float) -> Hashes:
    parts = []
    for batch in _split_batches(np.full(len(rows), length)):
        indices = signal.starts[rows[batch], np.newaxis] + np.arange(length)
        hashes = _tokenize(signal.values[indices], tolerance)
        while hashes.shape[1] > 1:
            hashes = _combine_hashes(hashes[:, ::2], hashes[:, 1::2])
        parts.append(hashes[:, 0])
    return np.concatenate(parts)


def _select_seeds(signal: Collection, tolerance: float) -> tuple[list[Seeds], Ints]:
    """Give each series its shortest seed that no other series starts with.

    Of the series that share even their longest seed, the longest series owns it. Also return each
    series' owner.
    """
    seed_lengths = AFFINE_SEED_LENGTHS if tolerance else EXACT_SEED_LENGTHS
    tables = []
    owners = np.arange(len(signal))
    rows = np.flatnonzero(signal.lengths >= seed_lengths[0])
    for length, next_length in zip(seed_lengths, (*seed_lengths[1:], np.inf), strict=True):
        if not len(rows):
            break
        rows = rows[np.lexsort([rows, -signal.lengths[rows]])]
        hashes = _hash_prefixes(signal, rows, length, tolerance)
        _, inverse, counts = np.unique(hashes, return_inverse=True, return_counts=True)
        is_final = (counts[inverse] == 1) | (signal.lengths[rows] < next_length)
        final = rows[is_final]
        hashes, first, inverse = np.unique(hashes[is_final], return_index=True, return_inverse=True)
        owners[final] = final[first][inverse]
        if len(final):
            bitmap = np.zeros(2 ** min(26, len(hashes).bit_length() + 8), bool)
            bitmap[_get_buckets(hashes, bitmap)] = True
            tables.append(Seeds(length, hashes, final[first], bitmap))
        rows = rows[~is_final]
    return tables, owners


def _get_buckets(hashes: Hashes, bitmap: Bools) -> Ints:
    return (hashes >> (65 - len(bitmap).bit_length())).view(np.int64)


def _find_links(children: Collection, parents: Collection, tolerance: float) -> Links:
    """Link each child to the parent with which it shares the most samples.

    A child that holds two periods of a periodic signal is linked to itself.
    """
    count = len(children)
    links = Links(np.arange(count), np.zeros(count, np.int64), np.zeros(count, np.int64))
    tables, owners = _select_seeds(children, tolerance)
    is_periodic = np.zeros(count, bool)

    def verify_candidates(child: Ints, parent: Ints, offset: Ints, seed_length: int) -> None:
        length = np.minimum(parents.lengths[parent] - offset, children.lengths[child])
        is_valid = (length >= seed_length) & (length > links.lengths[child])
        is_self = np.zeros(len(child), bool)
        if parents is children:
            # Of two series with the same start, the longer or else the earlier is the parent.
            surplus = parents.lengths[parent] - children.lengths[child]
            is_valid &= (offset > 0) | (surplus > 0) | ((surplus == 0) & (parent < child))
            is_self = (child == parent) & (offset > 0) & (offset <= length)
            is_valid &= child != parent
        left = Collection(children.values, children.starts[child], length, 1)
        right = Collection(parents.values, parents.starts[parent] + offset, length, 1)
        is_periodic[child[_find_best_matches(left, right, child, is_self, tolerance)]] = True
        best = _find_best_matches(left, right, child, is_valid, tolerance)
        links.parents[child[best]] = parent[best]
        links.offsets[child[best]] = offset[best]
        links.lengths[child[best]] = length[best]

    shared = np.flatnonzero(owners != np.arange(count))
    if parents is children and len(shared):
        verify_candidates(shared, owners[shared], np.zeros_like(shared), tables[0].length)
    for batch in _split_batches(parents.lengths):
        lengths = parents.lengths[batch]
        starts = np.cumsum(lengths) - lengths
        hashes = _tokenize(parents.values[spans(parents.starts[batch], lengths)], tolerance)
        width = 1
        for seeds in tables:
            while 2 * width <= seeds.length:
                hashes = _combine_hashes(hashes[:-width], hashes[width:])
                width *= 2
            positions, child = _look_up_seeds(seeds, hashes)
            row = starts.searchsorted(positions, "right") - 1
            verify_candidates(child, batch[row], positions - starts[row], seeds.length)
    links.remove(is_periodic)
    links.lengths[is_periodic] = children.lengths[is_periodic]
    return links


def _look_up_seeds(seeds: Seeds, hashes: Hashes) -> tuple[Ints, Ints]:
    """Return the positions in ``hashes`` that equal a seed, and that seed's child."""
    positions = np.flatnonzero(seeds.bitmap[_get_buckets(hashes, seeds.bitmap)])
    positions = positions[hashes[positions].argsort()]  # sorted keys are faster to search for
    indices = seeds.hashes[:-1].searchsorted(hashes[positions])
    found = seeds.hashes[indices] == hashes[positions]
    return positions[found], seeds.children[indices[found]]


def _find_best_matches(
    left: Collection, right: Collection, child: Ints, is_candidate: Bools, tolerance: float
) -> Ints:
    """Return, for each child, the index of its longest candidate where the two runs agree."""
    pending = np.flatnonzero(is_candidate)
    if not len(pending):
        return pending
    # Five samples reject most candidates.
    probes = (left.lengths[pending, np.newaxis] - 1) * np.arange(5) // 4
    left_probes = left.values[left.starts[pending, np.newaxis] + probes].ravel()
    right_probes = right.values[right.starts[pending, np.newaxis] + probes].ravel()
    pending = pending[_compare_runs(left_probes, right_probes, np.full(len(pending), 5), tolerance)]
    pending = pending[np.lexsort([pending, -left.lengths[pending]])]
    matches = [pending[:0]]
    for _ in range(MAX_CANDIDATES):
        if not len(pending):
            break
        tried = pending[np.unique(child[pending], return_index=True)[1]]
        for batch in _split_batches(left.lengths[tried]):
            rows = tried[batch]
            lengths = left.lengths[rows]
            left_values = left.values[spans(left.starts[rows], lengths)]
            right_values = right.values[spans(right.starts[rows], lengths)]
            matches.append(rows[_compare_runs(left_values, right_values, lengths, tolerance)])
        is_resolved = np.isin(child[pending], child[np.concatenate(matches)])
        pending = pending[~is_resolved & ~np.isin(pending, tried)]
    return np.concatenate(matches)


def _compare_runs(left: Floats, right: Floats, lengths: Ints, tolerance: float) -> Bools:
    """Return whether each pair of concatenated runs agrees."""
    starts = np.cumsum(lengths) - lengths
    if not tolerance:
        return np.logical_and.reduceat(left == right, starts)

    def standardize_runs(values: Floats) -> Floats:
        values = values - (np.add.reduceat(values, starts) / lengths).repeat(lengths)
        deviations = np.sqrt(np.add.reduceat(values**2, starts) / lengths)
        standardized: Floats = values / (deviations + 1e-300).repeat(lengths)
        return standardized

    residuals = standardize_runs(left) - standardize_runs(right)
    return np.add.reduceat(residuals**2, starts) <= lengths * tolerance**2


def _find_cycles(links: Links) -> Bools:
    """Return which series lie on a cycle of links, which only a periodic signal has."""
    ancestors = links.parents
    for _ in range(len(ancestors).bit_length()):
        ancestors = ancestors[ancestors]
    return (np.bincount(ancestors, minlength=len(ancestors)) > 0) & (links.lengths > 0)


def _remove_chance_links(
    links: Links, signal: Collection, is_periodic: Bools, tolerance: float
) -> None:
    """Keep the most informative links, while few of them are expected to be chance matches.

    Chance is estimated twice: from the runs' information content, and from decoys, which are
    matches against the series reversed in time. Decoys catch regular signals, such as a quantized
    sine, whose information is overestimated.
    """
    bits = _measure_information(signal, links.lengths, tolerance)
    sorted_bits = np.sort(bits)[::-1]
    link_counts = np.arange(1, len(bits) + 1)
    expected_counts = len(signal) * float(signal.lengths.sum()) * np.exp2(-sorted_bits)
    is_accepted = expected_counts <= MAX_FALSE_LINK_RATE * link_counts
    if is_accepted.any():
        reversed_starts = len(signal.values) - signal.starts - signal.lengths
        reversed_signal = Collection(signal.values[::-1], reversed_starts, signal.lengths, 1)
        decoy_lengths = _find_links(signal, reversed_signal, tolerance).lengths
        decoy_lengths[is_periodic] = 0
        decoy_bits = np.sort(_measure_information(signal, decoy_lengths, tolerance))
        decoy_counts = len(bits) - decoy_bits.searchsorted(sorted_bits)
        outnumbers_decoys = decoy_counts + 1 <= MAX_DECOY_RATE * link_counts
        is_accepted &= outnumbers_decoys | (sorted_bits > 2 * decoy_bits[-1])
    links.remove(bits < sorted_bits[is_accepted].min(initial=np.inf))


def _measure_information(signal: Collection, lengths: Ints, tolerance: float) -> Floats:
    """Return the bits in the first ``lengths`` samples of each series, by symbol frequency.

    Of several encodings the shortest counts. A repeated symbol, as in a constant run or a ramp,
    adds nothing.
    """

    def encode_symbols(values: Floats) -> list[Floats]:
        if tolerance:
            return [np.rint(_compute_slope_ratios(values) * 120)]
        mantissas, exponents = np.frexp(np.diff(values[1:]))
        slopes = np.ldexp(mantissas.round(4), exponents)  # merges those that differ by rounding
        return [values[2:], slopes]

    bits = np.zeros(len(signal))
    rows = np.flatnonzero(lengths)
    if not len(rows):
        return bits
    sample = signal.take(rows[:: signal.lengths[rows].sum() // (4 * BATCH_SAMPLE_COUNT) + 1])
    sample_values = signal.values[spans(sample.starts, sample.lengths)]
    tables = [np.unique(symbols, return_counts=True) for symbols in encode_symbols(sample_values)]
    for batch in _split_batches(lengths[rows]):
        run_lengths = lengths[rows[batch]]
        starts = np.cumsum(run_lengths) - run_lengths
        values = signal.values[spans(signal.starts[rows[batch]], run_lengths)]
        totals = []
        encodings = encode_symbols(np.concatenate([values[:1], values[:1], values]))
        is_repeat = np.diff(encodings[-1], prepend=np.nan) == 0
        for symbols, (alphabet, counts) in zip(encodings, tables, strict=True):
            distinct_symbols, inverse = np.unique(symbols, return_inverse=True)
            indices = alphabet[:-1].searchsorted(distinct_symbols)
            frequencies = np.where(alphabet[indices] == distinct_symbols, counts[indices], 1)
            totals.append(np.log2(len(sample_values) / frequencies)[inverse])
        # The first symbols of a run have no predecessor within it.
        if tolerance:
            totals[0][np.append(starts, starts + 1)] = 0
        else:
            totals[1][starts] = totals[0][starts]
        is_repeat[starts] = False
        sums = [np.add.reduceat(np.where(is_repeat, 0, total), starts) for total in totals]
        bits[rows[batch]] = np.min(sums, axis=0)
    return bits
