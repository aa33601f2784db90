"""A slow oracle, written from the paper. It imports nothing from the package.

A series is `(length,)` or `(channels, length)`. Ties decide most of these algorithms, so nothing
here compares within a tolerance:

- DTW adds its terms in path order. Rounding is monotonic, so the cheapest enumerated path and the
  recurrence give the same float.
- Dis_Norm and the ranking scores use exact fractions.
- Logarithms are worked to 60 digits and compared at 40, so that rates which are equal on paper
  are equal here.
"""

import math
from collections import Counter
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise

import numpy as np

WORKING, COMPARED = Context(prec=60), Context(prec=40)
HALF = Fraction(1, 2)


def channels(series):
    return np.atleast_2d(np.asarray(series, dtype=float)).tolist()


def length(series):
    return np.shape(series)[-1]


# Section 2.4: DTW


def band_radius(window, size):
    return math.ceil(Fraction(str(window)) * size)


def cell_costs(q, c, radius):
    """The squared difference at each cell of the band, row by row."""
    q, c = (list(zip(*channels(series), strict=True)) for series in (q, c))
    reach = math.inf if radius is None else radius + abs(len(q) - len(c))
    costs = {}
    for i, j in np.ndindex(len(q), len(c)):
        if abs(i - j) <= reach:
            costs[i, j] = in_order((a - b) * (a - b) for a, b in zip(q[i], c[j], strict=True))
    return costs


def in_order(terms):
    """Add from left to right. The built-in sum compensates for rounding from Python 3.12."""
    total = 0.0
    for term in terms:
        total += term
    return total


def warping_paths(cells, end):
    """Every path from (0, 0) to `end` that stays on `cells`."""
    if end == (0, 0):
        yield [end]
    elif end in cells:
        i, j = end
        for before in (i - 1, j - 1), (i - 1, j), (i, j - 1):
            for path in warping_paths(cells, before):
                yield [*path, end]


def dtw_by_enumeration(q, c, radius=None):
    costs = cell_costs(q, c, radius)
    return min(in_order(map(costs.get, path)) for path in warping_paths(costs, max(costs)))


def cumulative_costs(q, c, radius):
    gamma = {(-1, -1): 0.0}
    for (i, j), cost in cell_costs(q, c, radius).items():
        before = (i - 1, j - 1), (i - 1, j), (i, j - 1)
        gamma[i, j] = cost + min(gamma.get(cell, math.inf) for cell in before)
    return gamma


def dtw(q, c, radius=None):
    return cumulative_costs(q, c, radius)[length(q) - 1, length(c) - 1]


def dtw_path(q, c, radius=None):
    """The cheapest path, from its end. Ties go to the diagonal, then left, then up."""
    gamma, (i, j) = cumulative_costs(q, c, radius), (length(q) - 1, length(c) - 1)
    while i >= 0:
        yield i, j
        before = (i - 1, j - 1), (i, j - 1), (i - 1, j)
        i, j = min(before, key=lambda cell: gamma.get(cell, math.inf))


def dtw_matrix(X, Y, radius=None):
    return [[dtw(q, c, radius) for c in Y] for q in X]


# Section 2.2: nearest neighbours


def neighbors(row, skip=None):
    """The indices of a row of distances, nearest first, and lowest first among equals."""
    return sorted((j for j in range(len(row)) if j != skip), key=lambda j: (row[j], j))


def classify(X, y, query, radius, k=1):
    labels = [y[j] for j in neighbors([dtw(query, c, radius) for c in X])[:k]]
    return max(labels, key=labels.count)  # the first, which is the nearest, on a tie


# Sections 2.5 and 4.2: description lengths


def dis_norm(series, bits=3):
    """One tuple of symbols for each channel."""
    symbols = []
    for channel in channels(series):
        low, span = Fraction(min(channel)), Fraction(max(channel)) - Fraction(min(channel))
        scaled = [(Fraction(t) - low) / (span or 1) * (2**bits - 1) for t in channel]
        symbols.append(tuple(math.floor(t + HALF) + 1 for t in scaled))
    return tuple(symbols)


@cache
def log2(count):
    return WORKING.divide(WORKING.ln(count), WORKING.ln(2))


def description_length(symbols):
    """Length times entropy, summed over channels."""
    with localcontext(WORKING):
        return sum(
            count * (log2(len(channel)) - log2(count))
            for channel in symbols
            for count in Counter(channel).values()
        )


@cache
def compression_rate(q, c):
    difference = [[a - b for a, b in zip(*pair, strict=True)] for pair in zip(q, c, strict=True)]
    numerator = description_length(difference)
    denominator = min(description_length(q), description_length(c))
    if numerator == 0:
        return Decimal(0)
    return Decimal("Infinity") if denominator == 0 else WORKING.divide(numerator, denominator)


def resample(series, size):
    old = length(series)
    if old == size:
        return np.asarray(series, dtype=float)
    at = np.linspace(0, old - 1, size)
    rows = [np.interp(at, np.arange(old), channel) for channel in channels(series)]
    return np.reshape(rows, (*np.shape(series)[:-1], size))


# Section 4.1: editing


def unrepresentative(X, y, radius):
    """The series to which another class is at least as near as their own, nearest first.

    A series' exact copies are not its neighbours, whatever their labels.
    """
    found = []
    for i, row in enumerate(dtw_matrix(X, X, radius)):
        candidates = [j for j in range(len(X)) if not np.array_equal(X[j], X[i])]
        own = min((row[j] for j in candidates if y[j] == y[i]), default=math.inf)
        other = min((row[j] for j in candidates if y[j] != y[i]), default=None)
        if other is not None and other <= own:
            found.append((other, i))
    return [i for _, i in sorted(found)]


def edit(X, y, radius, budget=0):
    """The indices that editing leaves."""
    left = list(range(len(X)))
    for i in unrepresentative(X, y, radius):
        if len(left) > budget and sum(y[j] == y[i] for j in left) > 1:
            left.remove(i)
    return left


# Section 4.3: IR_M


def irm(X, y, radius, budget=None, strategy="keep_one", editing=True, bits=3):
    """Map the place of each output to its series and the inputs that were merged into it."""
    left = edit(X, y, radius, budget or 0) if editing else range(len(X))
    size = round(Fraction(sum(map(length, X)), len(X)))
    series = {i: np.asarray(X[i], dtype=float) for i in left}
    members = {i: [i] for i in left}
    symbols = {i: dis_norm(resample(series[i], size), bits) for i in left}
    scores = {i: keep_one_scores(i, symbols, y) for i in left}

    while len(series) > (budget or 0):
        pairs = [
            (COMPARED.plus(compression_rate(symbols[i], symbols[j])), i, j)
            for i, j in combinations(sorted(series), 2)
            if y[i] == y[j]
        ]
        if not pairs or (budget is None and min(pairs)[0] > 1):
            break
        _, kept, gone = min(pairs)
        if strategy == "hybrid":
            common = math.ceil((length(series[kept]) + length(series[gone])) / 2)
            series[kept] = (resample(series[kept], common) + resample(series[gone], common)) / 2
            symbols[kept] = dis_norm(resample(series[kept], size), bits)
        elif scores[gone] > scores[kept]:
            kept, gone = gone, kept
        members[kept] += members.pop(gone)
        del series[gone]
    return {i: (series[i], sorted(members[i])) for i in sorted(series)}


def keep_one_scores(i, symbols, y):
    """Equations 6 and 7."""
    rates = [compression_rate(symbols[i], symbols[j]) for j in symbols if j != i and y[j] == y[i]]
    with localcontext(WORKING):
        return sum(COMPARED.plus(rate) <= 1 for rate in rates), COMPARED.minus(sum(rates))


# Sections 3.1 and 3.2: the rankings


def followers(X, radius, among):
    """For each series in `among`, those whose nearest neighbour it is, with their distances."""
    found = {i: [] for i in among}
    for j in among:
        others = [(dtw(X[j], X[i], radius), i) for i in among if i != j]
        if others:
            distance, i = min(others)
            found[i].append((j, distance))
    return found


def naive_rank_scores(X, y, radius):
    """Equations 1 and 2 for each series. A copy of an earlier series ranks last."""
    distinct = [i for i in range(len(X)) if not any(np.array_equal(X[i], c) for c in X[:i])]
    scores = [(-math.inf, 0)] * len(X)
    for i, found in followers(X, radius, distinct).items():
        rank = sum(1 if y[j] == y[i] else -2 for j, _ in found)
        scores[i] = rank, sum(1 / Fraction(d) if d else math.inf for _, d in found)
    return scores


def insight_scores(X, y, radius, score="good"):
    """A copy of an earlier series scores lowest."""
    scores = [-math.inf] * len(X)
    for i, found in followers(X, radius, sorted(set(first_copies(X)))).items():
        good = sum(bool(y[j] == y[i]) for j, _ in found)
        bad = len(found) - good
        relative = Fraction(good, good + bad + 1)
        scores[i] = {"good": good, "relative": relative, "xi": good - 2 * bad}[score]
    return scores


def is_a_best_choice(kept, scores, y):
    """Whether `kept` holds a best series of each class and then the best of the rest.

    Equal scores fall in a seeded order, so any choice among them is right.
    """
    kept, rest = set(kept), set(range(len(y)))
    for label in set(y):
        members = [i for i in range(len(y)) if y[i] == label]
        best = max(scores[i] for i in members)
        leaders = [i for i in members if i in kept and scores[i] == best]
        if not leaders:
            return False
        rest.remove(leaders[0])
    return all(scores[i] >= scores[j] for i in rest & kept for j in rest - kept)


# Section 6: CID and CRD, squared as DTW is. An infinite factor counts as 1e12.


def cid_factor(q, c):
    low, high = sorted(
        sum((Fraction(b) - Fraction(a)) ** 2 for row in channels(s) for a, b in pairwise(row))
        for s in (q, c)
    )
    return 1.0 if high == 0 else 1e12 if low == 0 else float(min(high / low, 1e12))


def crd_factor(q, c, size):
    rate = compression_rate(*(dis_norm(resample(series, size)) for series in (q, c)))
    return min(float(rate) ** 2, 1e12)


# Section 3.3: the best window, and AWARD. `matrix(radius)` gives the distances among all series.


def first_copies(X):
    return [next(j for j in range(len(X)) if np.array_equal(X[j], x)) for x in X]


def best_window(matrix, y, size, kept=None, groups=None):
    kept, groups = kept or range(len(y)), groups or range(len(y))
    if len({groups[j] for j in kept}) < 2:
        return 0.0

    @cache
    def errors(radius):
        rows = enumerate(matrix(radius))
        others = ([(row[j], j) for j in kept if groups[j] != groups[i]] for i, row in rows)
        return sum(y[min(row)[1]] != y[i] for i, row in enumerate(others) if row)

    return min((p / 100 for p in range(101)), key=lambda w: errors(band_radius(w, size)))


def award(X, y, matrix, window, chance):
    """Yield the series that are left, and the window, after each removal."""
    size, left = max(map(length, X)), list(range(len(X)))

    def spare(i):
        return sum(y[j] == y[i] for j in left) > 1

    for i in range(len(X)):
        if spare(i) and any(np.array_equal(X[i], c) for c in X[:i]):
            left.remove(i)
            yield list(left), window

    last_fit = len(left)
    while any(map(spare, left)):
        D = matrix(band_radius(window, size))
        ranks, priorities = dict.fromkeys(left, 0), dict.fromkeys(left, 0.0)
        for j in left:
            distance, i = min((D[j][i], i) for i in left if i != j)
            ranks[i] += 1 if y[i] == y[j] else -2
            priorities[i] += 1 / distance if distance else math.inf
        left.remove(min(filter(spare, left), key=lambda i: (ranks[i], priorities[i], chance[i])))
        if 4 * len(left) <= 3 * last_fit:
            window, last_fit = best_window(matrix, y, size, left, first_copies(X)), len(left)
        yield list(left), window


# Beyond the paper: medoids, barycentres and votes


def greedy_medoids(D, y):
    """Every series, in the order chosen: each class's medoid, then the greatest saving."""
    D = [[Fraction(d) for d in row] for row in D]
    members = {label: [i for i in range(len(y)) if y[i] == label] for label in sorted(set(y))}

    def cost(label, chosen):
        return sum(min(D[i][j] for i in chosen if y[i] == label) for j in members[label])

    chosen = [min(members[label], key=lambda i: cost(label, [i])) for label in members]
    while rest := [i for i in range(len(y)) if i not in chosen]:
        chosen.append(min(rest, key=lambda i: cost(y[i], [*chosen, i]) - cost(y[i], chosen)))
    return chosen


def barycentre(members, centre, radius):
    """One step of DBA: each point becomes the mean of the points that are warped onto it."""
    met = [[] for _ in range(length(centre))]
    for series in members:
        for i, j in dtw_path(series, centre, radius):
            met[j].append(np.atleast_2d(series)[:, i])
    return np.transpose([np.mean(points, axis=0) for points in met])


def vote_loss(D, own):
    """The sum, over rows of distances, of 1 - sqrt(the share of the vote that is right)."""
    total = 0
    with localcontext(WORKING):
        for row, sides in zip(D, own, strict=True):
            votes = [Decimal(float(distance)) ** -8 for distance in row]
            right = sum(vote for vote, is_own in zip(votes, sides, strict=True) if is_own)
            total += 1 - (right / sum(votes)).sqrt()
    return float(total)


def shortlist(row, own):
    """The two nearest on each side, and then the nearest of the rest, up to six in all."""
    order = neighbors(row)
    held = [p for p in order if own[p]][:2] + [p for p in order if not own[p]][:2]
    return set((held + [p for p in order if p not in held])[:6])


def weighted_dtw(q, values, weights, radius):
    """The cheapest of all paths, found by listing them."""
    n, m = q.shape[1], values.shape[1]
    cells = {
        (i, j): float(weights[:, j] @ (q[:, i] - values[:, j]) ** 2)
        for i in range(n)
        for j in range(m)
        if abs(i - j) <= radius + abs(n - m)
    }
    return min(sum(cells[cell] for cell in path) for path in warping_paths(cells, (n - 1, m - 1)))


def views(x, lags, points, is_sorted):
    """Of one channel, with every mean taken afresh."""
    n = len(x)

    def clamped(t):
        return min(max(t, 0), n - 1)

    def mean(t, lag):
        last = clamped(t) + (lag - 1) // 2
        return sum(x[clamped(u)] for u in range(last - lag + 1, last + 1)) / lag

    rows = [list(x)]
    for d in lags:
        slope = [mean(t + d, d) - mean(t - d, d) for t in range(n)]
        bend = [mean(t + d, d) - 2 * mean(t, d) + mean(t - d, d) for t in range(n)]
        signed = [[math.copysign(abs(v) ** 0.5, v) for v in row] for row in (slope, bend)]
        rows += signed if is_sorted else [slope, [abs(v) for v in signed[1]]]
    edges = [(k * n // points, (k + 1) * n // points) for k in range(points)]
    rows = [sorted(row) if is_sorted else row for row in rows]
    return [[np.mean(row[a : max(b, a + 1)]) for a, b in edges] for row in rows]
