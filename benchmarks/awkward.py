"""Data that defeats a fast path, against the same set as it comes."""

from functools import partial

import numpy as np
from harness import heading, seconds, verdict

from tsir_ref import DTWClassifier, ShapeletForest

# The thresholds between the shapelet estimates were chosen on the first two.
FOREST_SETS = "SwedishLeaf", "Fish", "ToeSegmentation1", "OSULeaf", "Ham"


def awkward_forms(X):
    rng, (n, length) = np.random.default_rng(0), X.shape
    moments = (np.arange(length) - rng.integers(length, size=(n, 1))) % length
    return {
        "95% zeros": X * (rng.random(X.shape) < 0.05),
        "one burst": X * (moments < length // 10),
        "a spike of 1e9": np.where(moments == 0, 1e9, X),
    }


def show(name, usual, times):
    print(f"  {name:26}" + ", ".join(f"{form} {t / usual:.2f}" for form, t in times.items()))
    return max(times.values()) / usual


def forest_row(archive):
    heading("A forest of 50 trees on awkward forms of a set, in times as long as on the set")
    worst, forest = {"fit": [], "predict": []}, ShapeletForest(50)
    for name in FOREST_SETS:
        X, y = (part[:150] for part in archive(name)[:2])
        times = {"fit": {}, "predict": {}}
        for form, series in ({"usual": X} | awkward_forms(X)).items():
            times["fit"][form] = seconds(partial(forest.fit, series, y), 1)
            times["predict"][form] = seconds(partial(forest.predict, series))
        for job, found in times.items():
            worst[job].append(show(f"{name} {job}", found.pop("usual"), found))
    met = [verdict(f"{job}: {max(w):.2f} (target 2)", max(w) <= 2) for job, w in worst.items()]
    return all(met)


def copies_row(archive):
    heading('window="auto" with exact copies, in times as long as with as many distinct series')
    worst, fit = [], DTWClassifier(window="auto").fit
    for name in "SyntheticControl", "SwedishLeaf", "FaceAll", "CricketX", "Plane":
        X, y, *_ = archive(name)
        i = np.arange(len(X))
        forms = {
            "a tenth": i - (i % 10 == 1),
            "five of each": i // 5 * 5,
            "half are one": i * (i % 2),
        }
        times = {form: seconds(partial(fit, X[rows], y[rows])) for form, rows in forms.items()}
        worst.append(show(name, seconds(partial(fit, X, y)), times))
    return verdict(f"at most {max(worst):.2f} (target 1.5)", max(worst) <= 1.5)


ROWS = frozendict({"forest-awkward": forest_row, "window-copies": copies_row})
