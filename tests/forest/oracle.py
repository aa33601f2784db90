"""The forest's definitions as plain loops. Nothing here comes from the package."""

from math import fsum, inf, sqrt

import numpy as np


def normalized(values):
    shifted = [value - values[0] for value in values]
    mean = fsum(shifted) / len(values)
    deviation = sqrt(fsum((value - mean) ** 2 for value in shifted) / len(values))
    return [(value - mean) / (deviation or 1) for value in shifted]


def distance(shapelet, series, scaled):
    prepare, length, least = normalized if scaled else list, len(shapelet), inf
    target, points = prepare(shapelet.tolist()), series.tolist()
    for start in range(len(points) - length + 1):
        window = prepare(points[start : start + length])
        least = min(least, fsum((a - b) ** 2 for a, b in zip(target, window, strict=True)))
    return sqrt(least) / length


def leaf(trees, cuts, node, training, series):
    """Walk one series down one tree. Of a shapelet and a series, the shorter slides."""
    while trees.near[node] >= 0:
        source, channel, start, length, scaled = cuts[node].tolist()
        pair = sorted([training[source][channel, start : start + length], series[channel]], key=len)
        node = trees.near[node] + (distance(*pair, scaled) > trees.thresholds[node])
    return node


def tree_probabilities(fitted, X):
    """A dense (trees, series, classes) array, from shapelets cut afresh."""
    (trees, _, spreads), growth, rows = fitted.model_.forest, fitted.growth_, []
    weights = np.zeros((len(trees.near), len(fitted.classes_)))
    for node, label, weight in trees.leaves:
        weights[node, label] += weight
    for root in trees.roots:
        ends = [leaf(trees, growth.cuts, root, growth.X, x / spreads[:, None]) for x in X]
        rows.append([weights[end] / weights[end].sum() for end in ends])
    return np.array(rows)


def decomposition(b, y, asked):
    """Equations 5 and 6, over the (trees, series) pairs that are ``asked``."""
    terms = []
    for i in np.flatnonzero(asked.any(axis=0)):
        said, truth = b[asked[:, i], i], np.eye(b.shape[2])[y[i]]
        mean = said.mean(axis=0)
        pairs = (said, truth), (mean, truth), (said, mean)
        terms.append([np.mean(np.sum((u - v) ** 2, axis=-1)) for u, v in pairs])
    return np.mean(terms, axis=0)
