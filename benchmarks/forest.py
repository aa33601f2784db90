"""The shapelet forest: speed beside wildboar's, scaling, and accuracy."""

import csv
from functools import partial
from statistics import mean

import numpy as np
from harness import heading, seconds, show_race, summarize, verdict
from joblib import Parallel, delayed
from peer_client import call_peers

from tsir_ref import ShapeletForest, make_cbf

SETS = (
    "ItalyPowerDemand MoteStrain ECG200 Plane GunPoint ToeSegmentation1 FaceFour Beef Lightning2 "
    "CinCECGTorso BasicMotions ERing Epilepsy"
).split()


def plain(**settings):
    return ShapeletForest(100, 10, 0.025, 1.0, True, length_distribution="uniform", **settings)


def speed_row(archive):
    heading("Forests of 100 trees, 10 z-normalised candidates a node, one thread")
    ratios, accuracies = {"fit": [], "predict": []}, []
    for name in SETS:
        data = archive(name)
        queries, answers = data.queries[:300], data.answers[:300]
        wildboar = call_peers("measure_forest", data.X, data.y, queries, answers)
        forest = plain()
        for job, arguments in ("fit", (data.X, data.y)), ("predict", (queries,)):
            ours = seconds(partial(getattr(forest, job), *arguments))
            ratios[job].append(show_race(f"{name[:17]} {job}", ours, "wildboar", wildboar[job]))
        accuracies.append([forest.score(queries, answers), wildboar["accuracy"]])
    print("  mean accuracy: {:.3f}, and {:.3f} for wildboar".format(*np.mean(accuracies, axis=0)))
    met = []
    for job, found in ratios.items():
        print(f"  {job}:", end="")
        met.append(summarize(found, 12, 3))
    return all(met)


def scaling_row(archive):
    heading("The forest on two threads against one")
    ratios = []
    for name in "CricketX", "OSULeaf":
        data = archive(name)
        forests = plain(n_jobs=1), plain(n_jobs=2)
        for job, arguments in ("fit", (data.X, data.y)), ("predict", (data.queries,)):
            one, two = (seconds(partial(getattr(f, job), *arguments), 2) for f in forests)
            ratios.append(show_race(f"{name} {job}", two, "one thread", one))
    met = summarize(ratios, 1.7)
    small, large = (seconds(partial(plain().fit, *make_cbf(n))) for n in (200, 2000))
    text = f"6,000 series take {large / small:.1f}x as long as 600 (near linear: 20x or less)"
    return verdict(text, large <= 20 * small) and met


def accuracy_of(archive, name, readout="votes"):
    data = archive(name)
    forest = ShapeletForest(oob_score=True, readout=readout).fit(data.X, data.y)
    return forest.oob_score_, forest.score(data.queries, data.answers)


def linear_accuracy_row(archive):
    heading("The linear read-out's mean accuracy")
    ucr, means = archive.names("ucr"), {}
    for group, names in ("tuned", ucr[::2]), ("held out", ucr[1::2]):
        scores = Parallel(-1)(delayed(accuracy_of)(archive, name, "linear") for name in names)
        means[group] = np.mean(scores, axis=0)[1]
        print(f"  {group}: {means[group]:.3f}")
    return verdict(
        f"all 36: {mean(means.values()):.3f} (target 0.89)", mean(means.values()) >= 0.89
    )


def linear_speed_row(archive):
    from aeon.classification.shapelet_based import RDSTClassifier

    heading("The linear read-out beside RDST: fit and prediction together, one thread")
    ratios = []
    for name in SETS:
        data = archive(name)
        X, queries = (x.reshape(len(x), -1, data.length) for x in (data.X, data.queries[:300]))
        RDSTClassifier(max_shapelets=10).fit(X, data.y).predict(queries[:2])  # it compiles
        ours, theirs = (
            seconds(lambda c=c, X=X, y=data.y, queries=queries: c.fit(X, y).predict(queries))
            for c in (ShapeletForest(readout="linear"), RDSTClassifier(random_state=0))
        )
        ratios.append(show_race(name, ours, "RDST", theirs))
    return summarize(ratios, 3)


def accuracy_row(archive):
    heading("The default forest's mean accuracy")
    met = []
    for collection in "ucr", "uea":
        with (archive.folder / f"published/{collection}_accuracy.csv").open() as file:
            published = {row["dataset"]: float(row["RSF"]) for row in csv.DictReader(file)}
        names = [name for name in archive.names(collection) if name in published]
        scores = Parallel(-1)(delayed(accuracy_of)(archive, name) for name in names)
        out_of_bag, test = np.mean(scores, axis=0)
        text = (
            f"{len(names)} {collection} sets: {test:.3f} on test (target 0.86), {out_of_bag:.3f} "
            f"out of bag; published RSF {mean(published[name] for name in names):.3f}"
        )
        met.append(verdict(text, test >= 0.86))
    return all(met)


ROWS = frozendict(
    {
        "forest": speed_row,
        "forest-scaling": scaling_row,
        "forest-accuracy": accuracy_row,
        "linear-accuracy": linear_accuracy_row,
        "linear-speed": linear_speed_row,
    }
)
