"""DTW, 1-NN and IR_M beside the fastest peer, on one thread with a 10% band."""

from functools import partial

import numpy as np
from harness import HELD_OUT, TUNED, UNEQUAL, heading, seconds, show_race, summarize
from peer_client import list_peer_calls

from tsir_ref import IRM, DTWClassifier, dtw_distance, dtw_matrix, dtw_path

MULTIVARIATE = (
    "ArticularyWordRecognition AtrialFibrillation BasicMotions ERing Epilepsy Libras NATOPS "
    "PenDigits RacketSports UWaveGestureLibrary"
).split()
HEAT_CELLS, FINAL_CELLS = 1e7, 5e8


def check_agreement(ours, theirs, view=np.asarray):
    expected = view(ours())
    for name, call in theirs.items():
        got = view(call())
        same = np.allclose(got, expected, 1e-9) if got.dtype.kind == "f" else all(got == expected)
        if not same:
            raise AssertionError(f"{name} gives another answer")


def race(name, heat, final, agree=True):
    """Check and warm up every peer on a small heat; those in reach of its winner run the final.

    Each of ``heat`` and ``final`` is (our call, {peer: its call}).
    """
    for call in heat[0], *heat[1].values():
        call()
    if agree:
        check_agreement(*heat)
    times = {peer: call.measure_seconds(0.02) for peer, call in heat[1].items()}
    finalists = {peer: final[1][peer] for peer in times if times[peer] < 1.5 * min(times.values())}
    times = {peer: call.measure_seconds() for peer, call in finalists.items()}
    peer = min(times, key=times.get)
    if agree:
        check_agreement(final[0], {peer: finalists[peer]})
    return show_race(name, seconds(final[0]), peer, times[peer])


def matrix_job(data, r):
    theirs = list_peer_calls("matrix", data.queries, data.X, r)
    return partial(dtw_matrix, data.queries, data.X, r), theirs


def predict_job(data, r):
    ours = DTWClassifier(window=min(1, r / data.length)).fit(data.X, data.y)
    theirs = list_peer_calls("predict", data.queries, data.X, data.y, r)
    return partial(ours.predict, data.queries), theirs


def one_query_job(data, r):
    queries = data.queries[:10]
    calls = []
    for query in queries:
        classifier = DTWClassifier(window=min(1, r / data.length)).fit(data.X, data.y)
        calls.append(partial(classifier.predict, query[np.newaxis]))

    def predict_each():
        return np.concatenate([call() for call in calls])

    return predict_each, list_peer_calls("predict_singly", queries, data.X, data.y, r)


def race_on(archive, name, job):
    data = archive(name)
    heat, final = data.limited_to(HEAT_CELLS), data.limited_to(FINAL_CELLS)
    if name in UNEQUAL:
        # The peers' bands are narrower than ours here, so answers can only match with no band.
        check_agreement(*job(heat, data.length * 2))
    return race(name, job(heat, data.radius), job(final, data.radius), agree=name not in UNEQUAL)


def row(title, jobs, groups, mean, each=0):
    def run(archive):
        met = []
        for job_name, job in jobs.items():
            for group, names in groups.items():
                heading(", ".join(filter(None, [title, job_name, group])))
                met.append(summarize([race_on(archive, n, job) for n in names], mean, each))
        return all(met)

    return run


def no_band_row(archive):
    heading("The matrix of unequal lengths with no band, where every library fills the same cells")
    ratios = []
    for name in UNEQUAL:
        data = archive(name)
        jobs = (matrix_job(data.limited_to(n), 2 * data.length) for n in (HEAT_CELLS, FINAL_CELLS))
        ratios.append(race(name, *jobs))
    return summarize(ratios, 15)


def irm_row(archive):
    met = []
    for group, names in BOTH.items():
        heading(f"All of IR_M, down to 10%, against a peer's matrix alone, {group}")
        ratios = {"keep_one": [], "hybrid": []}
        for name in names:
            data = archive(name)
            X, y, r = data.X[:2000], data.y[:2000], data.radius
            if len(X) < 150:
                continue
            few = X[: max(4, int((HEAT_CELLS / r / data.length) ** 0.5))]
            heat = list_peer_calls("matrix", None, few, r)
            check_agreement(partial(dtw_matrix, few, None, r), heat)
            peer = min(heat, key=lambda peer: heat[peer].measure_seconds(0.1))
            theirs = list_peer_calls("matrix", None, X, r)[peer].measure_seconds()
            for strategy, found in ratios.items():
                ours = seconds(partial(IRM(0.1, strategy).fit_resample, X, y))
                found.append(show_race(f"{name[:16]} {strategy}", ours, peer, theirs))
        for strategy, found in ratios.items():
            print(f"  {strategy}:", end="")
            met.append(summarize(found, 25, 12))
    return all(met)


def one_pair_row(archive):
    met = []
    for ours, peer_job in (dtw_distance, "distance"), (dtw_path, "path"):
        heading(f"One {ours.__name__}")
        ratios = []
        for name in "CBF", "TwoPatterns", "FiftyWords", "Herring", "CinCECGTorso":
            data = archive(name)
            q, c, r = data.X[0].copy(), data.X[1].copy(), data.radius
            job = partial(ours, q, c, r), list_peer_calls(peer_job, q, c, r)
            # Paths may differ where they tie, so their costs are compared.
            check_agreement(*job, view=partial(cost, q, c))
            ratios.append(race(f"{name} ({len(q)})", job, job, agree=False))
        met.append(summarize(ratios, 1, 1))
    return all(met)


def cost(q, c, answer):
    if np.ndim(answer) == 0:
        return np.float64(answer)
    i, j = np.transpose(answer)
    return np.sum((q[i] - c[j]) ** 2)


BOTH = frozendict({"tuned sets": TUNED, "held-out sets": HELD_OUT})
JOBS = frozendict({"dtw_matrix": matrix_job, "DTWClassifier.predict": predict_job})
ROWS = frozendict(
    {
        "matrix": row("dtw_matrix", {"": matrix_job}, BOTH, mean=20, each=10),
        "predict": row("DTWClassifier.predict", {"": predict_job}, BOTH, mean=20, each=4),
        "irm": irm_row,
        "multivariate": row("Multivariate", JOBS, {"": MULTIVARIATE}, mean=10),
        "unequal": row("Unequal lengths", JOBS, {"": UNEQUAL}, mean=15),
        "unequal-no-band": no_band_row,
        "one-query": row("One query at a time", {"": one_query_job}, BOTH, mean=5, each=5),
        "one-pair": one_pair_row,
    }
)
