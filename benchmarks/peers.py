"""Each library's own way to do each job, at one inclusive radius and on one thread.

This file is a program for the peers' own Python, which cannot import tsir_ref. It answers the
requests of peer_client.py, and times each call itself, so that no time includes the transfer.

A job's function returns {library: a call to time}, and each call gives squared distances, labels
or a path. A library is left out of a job that it defines otherwise or cannot do.
"""

import os
import pickle
import sys
import warnings
from functools import partial
from importlib.metadata import version

import aeon.distances
import numpy as np
import tslearn.metrics
import wildboar.distance
import wildboar.distance.dtw
from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier
from dtaidistance import dtw, dtw_ndim
from timing import seconds
from wildboar.ensemble import ShapeletForestClassifier

LIBRARIES = ["wildboar", "aeon", "dtaidistance", "tslearn"]


def matrix(queries, X, r):
    """With ``queries`` None, the symmetric matrix of X."""
    length = max(s.shape[-1] for s in X)
    calls = {
        "aeon": lambda: aeon.distances.dtw_pairwise_distance(
            *([X] if queries is None else [queries, X]), window=_aeon_window(r, length)
        ),
        "dtaidistance": _dtaidistance_matrix(queries, X, r),
        "tslearn": _tslearn_matrix(queries, X, r),
    }
    if _is_table(X):  # wildboar warps each channel by itself, and needs one length
        sets = [X] if queries is None else [queries, X]
        calls["wildboar"] = lambda: np.square(
            wildboar.distance.pairwise_distance(*sets, **_wildboar_dtw(r, length))
        )
    return calls


def predict(queries, X, y, r):
    length = max(s.shape[-1] for s in X)
    by_aeon = KNeighborsTimeSeriesClassifier("dtw", {"window": _aeon_window(r, length)})
    by_aeon.fit(_with_channels(X), y)
    calls = {"aeon": lambda: by_aeon.predict(_with_channels(queries))}
    for name, build in ("dtaidistance", _dtaidistance_matrix), ("tslearn", _tslearn_matrix):
        distances = build(queries, X, r)
        calls[name] = lambda distances=distances: y[distances().argmin(axis=1)]
    if _is_table(X):
        by_wildboar = wildboar.distance.KNeighborsClassifier(1, **_wildboar_dtw(r, length))
        by_wildboar.fit(X, y)
        calls["wildboar"] = lambda: by_wildboar.predict(queries)
    return calls


def predict_singly(queries, X, y, r):
    jobs = [predict(query[np.newaxis], X, y, r) for query in queries]

    def predict_each(library):
        return np.concatenate([job[library]() for job in jobs])

    return {library: partial(predict_each, library) for library in jobs[0]}


def distance(q, c, r):
    return {
        "wildboar": lambda: wildboar.distance.dtw.dtw_distance(q, c, r=(r + 1.5) / len(q)) ** 2,
        "aeon": lambda: aeon.distances.dtw_distance(q, c, window=_aeon_window(r, len(q))),
        "dtaidistance": lambda: dtw.distance_fast(q, c, window=r + 1, use_pruning=False) ** 2,
        "tslearn": lambda: tslearn.metrics.dtw(q, c, "sakoe_chiba", r) ** 2,
    }


def path(q, c, r):
    mapping = wildboar.distance.dtw.dtw_mapping
    return {
        "wildboar": lambda: np.transpose(mapping(q, c, r=(r + 1.5) / len(q), return_index=True)[1]),
        "aeon": lambda: aeon.distances.dtw_alignment_path(q, c, _aeon_window(r, len(q)))[0],
        "dtaidistance": lambda: dtw.warping_path_fast(q, c, window=r + 1, use_pruning=False),
        "tslearn": lambda: tslearn.metrics.dtw_path(q, c, "sakoe_chiba", r)[0],
    }


def list_libraries(job, arguments):
    return list(globals()[job](*arguments))


def run_job(job, arguments, library):
    return globals()[job](*arguments)[library]()


def time_job(job, arguments, library, at_least):
    return seconds(globals()[job](*arguments)[library], at_least)


def measure_forest(X, y, queries, answers):
    """Return the seconds that wildboar's forest takes to fit and to predict, and its accuracy."""
    forest = ShapeletForestClassifier(
        100, n_shapelets=10, min_shapelet_size=0.025, metric="scaled_euclidean", random_state=0
    )
    return {
        "fit": seconds(partial(forest.fit, X, y)),
        "predict": seconds(partial(forest.predict, queries)),
        "accuracy": forest.score(queries, answers),
    }


def format_versions():
    return ", ".join(f"{library} {version(library)}" for library in LIBRARIES)


def serve_requests():
    """Answer each pickled (function name, arguments) on standard input, until it closes."""
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as responses:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a peer may print
        while sys.stdin.buffer.peek():
            function_name, arguments = pickle.load(sys.stdin.buffer)
            pickle.dump(globals()[function_name](*arguments), responses)
            responses.flush()


def _dtaidistance_matrix(queries, X, r):
    series = _time_major([*([] if queries is None else queries), *X])
    module = dtw if series[0].ndim == 1 else dtw_ndim
    options = {"window": r + 1, "parallel": False, "use_c": True, "use_pruning": False}
    if queries is None:
        return lambda: module.distance_matrix(series, **options) ** 2
    block = (0, len(queries)), (len(queries), len(series))
    return lambda: np.square(
        module.distance_matrix(series, block=block, compact=True, **options)
    ).reshape(len(queries), -1)


def _tslearn_matrix(queries, X, r):
    sets = [_time_major(X), None] if queries is None else [_time_major(queries), _time_major(X)]
    return lambda: tslearn.metrics.cdist_dtw(*sets, "sakoe_chiba", r) ** 2


def _wildboar_dtw(r, length):
    return {"metric": "dtw", "metric_params": {"r": (r + 1.5) / length}}


def _aeon_window(r, length):
    return (r + 0.5) / length if r < length else None


def _is_table(X):
    return isinstance(X, np.ndarray) and X.ndim == 2


def _with_channels(X):
    return X if isinstance(X, np.ndarray) else [np.atleast_2d(series) for series in X]


def _time_major(X):
    series = [np.ascontiguousarray(s.T) for s in X]
    return np.array(series) if len({s.shape for s in series}) == 1 else series


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # the peers warn while they compile
    serve_requests()
