"""This checkout beside an earlier revision, in turns, with a check that they answer alike.

Run as a program, this file times each job with whichever tsir_ref it imports.
"""

import json
import os
import subprocess
import sys
from functools import partial
from hashlib import sha256
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

import numpy as np
from harness import HELD_OUT, TUNED, UNEQUAL, Archive, heading, seconds, show_race, verdict
from interfaces import tsir

from tsir_ref import IRM, DTWClassifier, dtw_distance, dtw_matrix, nearest

ROOT = Path(__file__).resolve().parent.parent
RELEASE = "8ed433f"
TURNS = 3


def singly(classifier, queries):
    return [classifier.predict(query) for query in queries[:10, np.newaxis]]


def jobs(archive):
    """As (group, set, a call that returns the answer)."""
    for kind, names in ("tuned", TUNED), ("held out", HELD_OUT):
        for name in names:
            X, y, queries, _ = data = archive(name).limited_to(2e9)
            classifier, few = DTWClassifier().fit(X, y), data.limited_to(2e8).queries
            yield f"nearest, {kind}", name, partial(nearest, queries, X, radius=data.radius)
            yield f"predict, {kind}", name, partial(classifier.predict, queries)
            yield f"one query, {kind}", name, partial(singly, classifier, queries)
            yield f"matrix, {kind}", name, partial(dtw_matrix, few, X, data.radius)
    for name in "SyntheticControl", "MedicalImages", "Crop", "FaceAll", "Wafer":
        X, y, *_ = data = archive(name)
        yield "one pair", name, partial(dtw_distance, X[0], X[1], data.radius)
        for strategy in "keep_one", "hybrid":
            reduce = partial(IRM(0.1, strategy).fit_resample, X[:2000], y[:2000])
            yield f"IR_M, {strategy}", name, lambda reduce=reduce: reduce()[0]
    for name in UNEQUAL:
        data = archive(name)
        yield "unequal matrix", name, partial(dtw_matrix, data.queries, data.X, data.radius)
        yield "unequal nearest", name, partial(nearest, data.queries, data.X, radius=data.radius)
    for name in "GunPoint", "Plane":
        yield "tsir reduce", name, partial(tsir, "reduce", archive.file(name, "TRAIN"))


def timings(archive):
    for group, name, job in jobs(archive):
        answer = sha256(repr(np.asarray(job()).tolist()).encode()).hexdigest()
        yield group, name, seconds(job, 0.15), answer


def run(archive, path=""):
    command, environment = [sys.executable, __file__, archive.folder], {**os.environ}
    environment |= {"PYTHONPATH": path} if path else {}
    return json.loads(subprocess.check_output(command, env=environment))


def revision_row(archive):
    revision = os.environ.get("TSIR_REVISION", RELEASE)
    with TemporaryDirectory() as folder:
        source = f"git+{ROOT.as_uri()}@{revision}"
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", folder]
        subprocess.run([*pip, source, "lazy-loader"], check=True)  # which RELEASE imports
        turns = [run(archive, path) for _ in range(TURNS) for path in ("", folder)]
    groups = {}
    for rows in zip(*turns, strict=True):
        group, name, times, answers = zip(*rows, strict=True)
        alike = len(set(answers)) == 1
        groups.setdefault(group[0], []).append((name[0], min(times[::2]), min(times[1::2]), alike))
    for group, rows in groups.items():
        heading(f"Beside {revision}: {group}")
        ratios = [show_race(name, ours, revision, theirs) for name, ours, theirs, _ in rows]
        print(f"  geometric mean {geometric_mean(ratios):.2f}x, least {min(ratios):.2f}x")
    return verdict("the same answers", all(row[-1] for rows in groups.values() for row in rows))


ROWS = frozendict(revision=revision_row)

if __name__ == "__main__":
    json.dump(list(timings(Archive(Path(sys.argv[1])))), sys.stdout)
