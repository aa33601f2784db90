"""The speed of the prototype methods against aeon's k-means, and of the window search."""

from functools import partial
from statistics import mean

import numpy as np
from aeon.clustering import TimeSeriesKMeans
from harness import heading, seconds, show_race, summarize, verdict

from tsir_ref import Centroids, DTWClassifier, LearnedPrototypes, band_radius, dtw_matrix

# From 23 to 1,000 series. No constant was chosen on these.
SETS = (
    "ECGFiveDays GunPoint ItalyPowerDemand Lightning7 Trace Plane WordSynonyms CricketY "
    "FiftyWords ChlorineConcentration TwoPatterns Strawberry"
).split()


def aeon_k_means(data):
    """A tenth of each class, from one start and 10 iterations, in the same band."""
    band = {"window": (data.radius + 0.5) / data.length}
    centres, labels = [], []
    for label in np.unique(data.y):
        members = data.X[data.y == label][:, np.newaxis]
        k_means = TimeSeriesKMeans(
            max(1, round(len(members) / 10)), distance="dtw", n_init=1, max_iter=10,
            distance_params=band, average_params=dict(band), random_state=0,
        )  # fmt: skip
        centres.extend(k_means.fit(members).cluster_centers_[:, 0])
        labels += [label] * k_means.n_clusters
    return np.array(centres), np.array(labels)


def error(reduced, data):
    return 1 - DTWClassifier().fit(*reduced).score(data.queries, data.answers)


def k_means_row(archive):
    heading("Fitting a tenth, against aeon's TimeSeriesKMeans on each class")
    ratios, errors = {Centroids: [], LearnedPrototypes: []}, {"aeon": [], "Centroids": []}
    for name in SETS:
        data = archive(name)
        errors["aeon"].append(error(aeon_k_means(data), data))  # which also compiles it
        errors["Centroids"].append(error(Centroids(0.1).fit_resample(data.X, data.y), data))
        theirs = seconds(partial(aeon_k_means, data))
        for method, found in ratios.items():
            ours = seconds(partial(method(0.1).fit_resample, data.X, data.y))
            found.append(show_race(f"{name[:16]} {method.__name__[:9]}", ours, "aeon", theirs))
    ours, theirs = mean(errors["Centroids"]), mean(errors["aeon"])
    met = [verdict(f"mean error of Centroids {ours:.3f}, of aeon {theirs:.3f}", ours < theirs)]
    for (method, found), target in zip(ratios.items(), (30, 5), strict=True):
        print(f"  {method.__name__}:", end="")
        met.append(summarize(found, target))
    return all(met)


def try_each_window(data):
    """The narrowest radius with the least leave-one-out error, from a matrix for each."""
    errors = {}
    for radius in sorted({band_radius(percent / 100, data.length) for percent in range(101)}):
        D = dtw_matrix(data.X, radius=radius)
        np.fill_diagonal(D, np.inf)
        errors[radius] = np.sum(data.y[D.argmin(axis=1)] != data.y)
    return min(errors, key=errors.get)


def window_row(archive):
    heading('window="auto", against our own matrix at each window')
    ratios = []
    for name in SETS[:-3]:
        data, classifier, found = archive(name), DTWClassifier(window="auto"), []
        theirs = seconds(lambda data=data, found=found: found.append(try_each_window(data)))
        ours = seconds(partial(classifier.fit, data.X, data.y))
        assert classifier.radius_ == found[0]
        ratios.append(show_race(name, ours, "each window", theirs))
    return summarize(ratios, 10)


ROWS = frozendict({"k-means": k_means_row, "window": window_row})
