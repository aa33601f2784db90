"""How time and memory grow with threads and with the number of series."""

import json
import pickle
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
from harness import heading, seconds, show_race, summarize, verdict

from tsir_ref import DTWClassifier, dtw_matrix, make_cbf


def threads_row(archive):
    heading("Two threads against one")
    patterns, crop, haptics = archive("TwoPatterns"), archive("Crop"), archive("Haptics")

    def predict(data, n_jobs):
        DTWClassifier(n_jobs=n_jobs).fit(data.X, data.y).predict(data.queries)

    jobs = {
        "dtw_matrix TwoPatterns": partial(dtw_matrix, patterns.queries, None, patterns.radius),
        "dtw_matrix Haptics": partial(dtw_matrix, haptics.queries, haptics.X, haptics.radius),
        "predict Crop": partial(predict, crop),
        "predict Haptics": partial(predict, haptics),
    }
    ratios = []
    for name, job in jobs.items():
        one, two = (seconds(partial(job, n_jobs=n_jobs), 3) for n_jobs in (1, 2))
        ratios.append(show_race(name, two, "one thread", one))
    return summarize(ratios, 1.8)


def reduce_alone(X, y, strategy):
    """Seconds and peak bytes, from a process of its own."""
    command = [sys.executable, Path(__file__).with_name("reduce_alone.py")]
    job = pickle.dumps((X, y, strategy))
    return json.loads(subprocess.run(command, input=job, stdout=subprocess.PIPE, check=True).stdout)


def growth_row(archive):
    heading("IRM(keep=0.1) on a large set, against a tenth of it")
    crop = archive("Crop")
    X, y = make_cbf(10_000)
    sets = {
        "Crop, 24,000": (np.vstack([crop.X, crop.queries]), np.hstack([crop.y, crop.answers])),
        "two classes, 20,000": (X[y != y[0]], y[y != y[0]]),
    }
    met = []
    for name, (X, y) in sets.items():
        tenth = np.random.default_rng(0).permutation(len(y))[: len(y) // 10]
        for strategy in "keep_one", "hybrid":
            small, _ = reduce_alone(X[tenth], y[tenth], strategy)
            large, peak = reduce_alone(X, y, strategy)
            text = (
                f"{name}, {strategy}: {large:.1f} s, {large / small:.0f}x the tenth "
                f"(target 100x or less), {peak / 1e6:.0f} MB (target 1,000)"
            )
            met.append(verdict(text, large <= 100 * small and peak < 1e9))
    return all(met)


ROWS = frozendict(threads=threads_row, growth=growth_row)
