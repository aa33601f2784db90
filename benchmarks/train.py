"""PrototypeClassifier: accuracy, confidence, robustness, and speed beside aeon's MiniRocket."""

import csv
import pickle
import tracemalloc
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from time import perf_counter
from unittest.mock import patch

import numpy as np
from accuracy import groups
from harness import Split, heading, seconds, show_race, summarize, verdict
from joblib import Parallel, delayed

from tsir_ref import DTWClassifier, LearnedPrototypes, PrototypeClassifier, make_cbf
from tsir_ref.backends import resolve_backend
from tsir_ref.estimators.recipes import Learner, first_recipes
from tsir_ref.prototypes import weighted, whitening
from tsir_ref.validation import as_collection

TIMED = (
    "ItalyPowerDemand MoteStrain GunPoint Coffee Trace CricketY FiftyWords TwoPatterns Plane "
    "Strawberry BasicMotions UWaveGestureLibrary"
).split()


def calibration_error(probabilities, right):
    """Expected calibration error, over ten equal bins of confidence."""
    confidence = probabilities.max(axis=1)
    bins = np.minimum((10 * confidence).astype(int), 9)
    return np.abs(np.bincount(bins, confidence - right)).sum() / len(right)


def impostors(X, rng):
    """Flat lines, white noise and sines, with the level and spread of each channel of X."""
    values = np.concatenate([np.atleast_2d(series) for series in X], axis=1)
    level, spread = values.mean(axis=1, keepdims=True), values.std(axis=1, keepdims=True)
    t, each = np.linspace(0, 1, values.shape[1] // len(X)), (50, len(values), 1)
    sines = np.sqrt(2) * np.sin(2 * np.pi * (rng.uniform(1, 10, each) * t + rng.random(each)))
    shapes = rng.normal(size=each) + 0 * t, rng.normal(size=sines.shape), sines
    return [list(level + spread * shape) for shape in shapes]


def measure(archive, name):
    data = archive(name)
    fitted, one = (PrototypeClassifier(keep).fit(data.X, data.y) for keep in ("auto", 1))
    right = fitted.predict(data.queries) == data.answers
    queries = [data.queries, *impostors(data.X, np.random.default_rng(0))]
    return [
        one.score(data.queries, data.answers),
        right.mean(),
        1 - fitted.held_out_.error,
        calibration_error(fitted.predict_proba(data.queries), right),
        *((fitted.novelty(X) > 0.95).mean() for X in queries),
    ]


def published(archive, collection, column):
    with (archive.folder / f"published/{collection}_accuracy.csv").open() as file:
        return {row["dataset"]: float(row[column]) for row in csv.DictReader(file) if row[column]}


def accuracy_row(archive):
    heading("PrototypeClassifier: accuracy, calibration error, and the share rejected at 5%")
    rocket = published(archive, "ucr", "MiniROCKET") | published(archive, "uea", "ROCKET")
    sets = groups(archive) | {"ucr": archive.names("ucr"), "ucr_hard": archive.names("ucr_hard")}
    sets["uea"] = [name for name in sets["uea"] if name in rocket]
    names = sorted({name for group in sets.values() for name in group})
    found = Parallel(-1)(delayed(measure)(archive, name) for name in names)
    found, means = dict(zip(names, found, strict=True)), {}
    titles = "keep=1", "defaults", "held out", "ECE", "real", "flat", "noise", "sine", "ROCKET"
    print(f"  {'':26}" + "".join(f"{title:>9}" for title in titles))
    for row, group in ({name: [name] for name in names} | sets | {"all": names}).items():
        means[row] = np.mean([[*found[name], rocket.get(name, np.nan)] for name in group], axis=0)
        print(f"  {row:26}" + "".join(f"{value:9.3f}" for value in means[row]))
    ece, real, *unreal = means["all"][3:8]
    targets = ("ucr", 0, 0.885), ("ucr", 1, 0.897), ("ucr_hard", 1, 0.87), ("uea", 1, 0.885)
    met = [verdict(f"{g}, {titles[k]} (target {t})", means[g][k] >= t) for g, k, t in targets]
    met.append(verdict("calibration error (target 0.06)", ece <= 0.06))
    met.append(verdict("rejects at most 10% of real series", real <= 0.1))
    return verdict("rejects at least 95% of the others", min(unreal) >= 0.95) and all(met)


def stepwise(archive, name):
    """Each step switches one more part on. The last column has 2% of noise in the queries alone."""
    data, backend = archive(name), resolve_backend()
    noise = 0.02 * data.queries.std(axis=1, keepdims=True)
    noisy = data.queries + noise * np.random.default_rng(0).normal(size=data.queries.shape)
    classes, y = np.unique(data.y, return_inverse=True)
    learner = Learner(as_collection(data.X), y, [], backend, 0)

    def scores(*recipes, shrinkage=whitening.SHRINKAGE, rate=weighted.WEIGHT_RATE):
        with (
            patch.object(whitening, "SHRINKAGE", shrinkage),
            patch.object(weighted, "WEIGHT_RATE", rate),
        ):
            aspects = list(map(learner.learn, recipes))
        for X in map(as_collection, (data.queries, noisy)):
            logs = sum(a.log_distances(a.recipe.views_of(X, backend), backend) for a in aspects)
            yield np.mean(classes[logs.argmin(axis=1)] == data.answers)

    def fitted(classifier):
        classifier.fit(data.X, data.y)
        return [classifier.score(X, data.answers) for X in (data.queries, noisy)]

    both = first_recipes(learner.X, len(classes))
    shape, distribution = (recipe._replace(noisy=False) for recipe in both)
    steps = {
        "values": scores(shape._replace(views=shape.views._replace(lags=())), rate=0),
        "views": scores(shape, shrinkage=1, rate=0),
        "whitening": scores(shape, rate=0),
        "weights": scores(shape),
        "distribution": scores(shape, distribution),
        "noisy copies": scores(*both),
        "choices": fitted(PrototypeClassifier(1)),
        "more prototypes": fitted(PrototypeClassifier()),
    }
    return {step: list(found) for step, found in steps.items()}


def steps_row(archive):
    heading("Accuracy as each part is added: tuned, held out, and both with noisier queries")
    found = Parallel(-1)(delayed(stepwise)(archive, name) for name in archive.names("ucr"))
    for step in found[0]:
        clean, noisy = np.array([each[step] for each in found]).T
        print(f"  {step:18}{clean[::2].mean():8.3f}{clean[1::2].mean():8.3f}{noisy.mean():8.3f}")
    return True


def nuisances():
    rng = np.random.default_rng(0)

    def each(X):
        return rng.normal(size=(len(X), 1))

    def with_pressure(X):
        return np.concatenate([X, 101_325 + 50 * rng.normal(size=X[:, :1].shape)], axis=1)

    yield "GunPoint", "gain", lambda X: X * np.exp(0.7 * each(X))
    yield "GunPoint", "offset", lambda X: X + 5 * each(X)
    yield "GunPoint", "drift", lambda X: X + 3 * each(X) * np.linspace(-1, 1, X.shape[1])
    yield "NATOPS", "a channel x 1,000", lambda X: X * np.r_[1000, np.ones(23)][:, np.newaxis]
    yield "RacketSports", "air pressure", with_pressure


def robustness_row(archive):
    heading("Accuracy on the clean set, and with a nuisance in both splits")
    met = []
    for name, nuisance, spoil in nuisances():
        clean = archive(name)
        spoilt = Split(spoil(clean.X), clean.y, spoil(clean.queries), clean.answers)
        ours, plain = (
            [kind().fit(d.X, d.y).score(d.queries, d.answers) for d in (clean, spoilt)]
            for kind in (PrototypeClassifier, DTWClassifier)
        )
        text = "{}, {}: {:.3f} to {:.3f}; plain DTW {:.3f} to {:.3f} (target: within 0.03)"
        met.append(verdict(text.format(name, nuisance, *ours, *plain), ours[1] >= ours[0] - 0.03))
    return all(met)


def speed_row(archive):
    from aeon.classification.convolution_based import MiniRocketClassifier

    heading("PrototypeClassifier beside MiniRocket, one thread")
    ratios = {"fit": [], "batch": [], "one": [], "size": []}
    for name in TIMED:
        data = archive(name)
        X, queries = (x.reshape(len(x), -1, data.length) for x in data[::2])
        both = PrototypeClassifier(), MiniRocketClassifier(random_state=0).fit(X, data.y)
        jobs = {"fit": ("fit", X, data.y), "batch": ("predict", queries)}
        for job, (method, *arguments) in (jobs | {"one": ("predict", queries[:1])}).items():
            ours, theirs = (seconds(partial(getattr(c, method), *arguments)) for c in both)
            ratios[job].append(show_race(f"{name[:19]} {job}", ours, "MiniRocket", theirs))
        with TemporaryDirectory() as folder:
            both[0].save(path := Path(folder, "model.tsir"))
            ratios["size"].append(len(pickle.dumps(both[1])) / path.stat().st_size)
    met, slower = [], 1 / geometric_mean(ratios["fit"])
    for job, target in ("batch", 5), ("one", 5), ("size", 20):
        print(f"  {job}:", end="")
        met.append(summarize(ratios[job], target))
    return verdict(f"fit: {slower:.1f}x as long (target 20x)", slower <= 20) and all(met)


def million_row(archive):
    heading("A million series of length 128")
    X, y = make_cbf(333_334)
    met = []
    for estimator, limit in (PrototypeClassifier(), 120), (LearnedPrototypes(300), 300):
        tracemalloc.start()
        start = perf_counter()
        estimator.fit(X, y)
        took, peak = perf_counter() - start, tracemalloc.get_traced_memory()[1] / 1e9
        tracemalloc.stop()
        text = f"{estimator}: {took:.0f} s (target {limit}), {peak:.2f} GB beyond the input"
        met.append(verdict(f"{text} (target 0.5)", took <= limit and peak < 0.5))
    return all(met)


ROWS = frozendict(
    {
        "train-accuracy": accuracy_row,
        "train-steps": steps_row,
        "train-robustness": robustness_row,
        "train-speed": speed_row,
        "train-million": million_row,
    }
)
