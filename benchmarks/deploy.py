"""Spotting in streams, and the exported C beside Python."""

import json
import subprocess
import sys
import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from harness import heading, seconds, verdict
from joblib import Parallel, delayed
from scipy.signal import resample_poly

from tsir_ref import DTWClassifier, LearnedPrototypes, PrototypeClassifier, Spotter, export_c, spot
from tsir_ref.streaming.detector import Event
from tsir_ref.streaming.labelled_stream import Stream
from tsir_ref.streaming.metrics import EventScore

sys.path.append(str(Path(__file__).parents[1] / "tests" / "deploy"))
import device

HERTZ = 32
SPLICED = "ArticularyWordRecognition ERing Epilepsy NATOPS RacketSports UWaveGestureLibrary".split()
EXPORTED = (
    "GunPoint ECG200 Coffee Meat Adiac ItalyPowerDemand PowerCons PickupGestureWiimoteZ "
    "GesturePebbleZ1 JapaneseVowels NATOPS RacketSports BasicMotions UWaveGestureLibrary"
).split()


def events_of(values, labels):
    stream = Stream.of(values, labels)
    return [
        e
        for e in map(Event, stream.starts, stream.ends, stream.labels, strict=True)
        if e.label != "idle"
    ]


def arm_gestures(archive, name="arm_gestures"):
    """The first half of the events, and the rest."""
    log = pd.read_csv(archive.folder / f"streams/{name}.csv")
    values, labels = log.iloc[:, :-1].to_numpy(float).T, log.activity.to_numpy().astype(str)
    events = events_of(values, labels)
    middle = len(events) // 2
    half = (events[middle - 1].end + events[middle].start) // 2
    return (values[:, :half], labels[:half]), (values[:, half:], labels[half:])


def spliced(X, y, rng):
    """Series in random order, with a noisy glide from the end of each to the start of the next."""
    order, parts, labels = rng.permutation(len(X))[:200], [], []
    for i, following in zip(order, np.roll(order, -1), strict=True):
        length = rng.integers(X.shape[2] // 3, 2 * X.shape[2])
        glide = np.linspace(X[i, :, -1], X[following, :, 0], length).T
        parts += [X[i], glide + 0.1 * X.std(axis=(0, 2))[:, None] * rng.normal(size=glide.shape)]
        labels += [f"class {y[i]}"] * X.shape[2] + ["idle"] * length
    return np.hstack(parts), np.array(labels)


def both_models(values, labels):
    events = events_of(values, labels)
    cuts = [values[:, start:end] for start, end, *_ in events]
    return [
        PrototypeClassifier().fit_stream(values, labels),
        PrototypeClassifier().fit(cuts, [event.label for event in events]),
    ]


def f1_scores(train, test):
    return [EventScore.of(spot(m, test[0]), events_of(*test), 1).f1 for m in both_models(*train)]


def accuracy_row(archive):
    heading("Event F1, trained on a stream, and on its cut events alone")
    rng, streams = np.random.default_rng(0), {"arm gestures": arm_gestures(archive)}
    for name, data in zip(SPLICED, map(archive, SPLICED), strict=True):
        streams[name] = spliced(data.X, data.y, rng), spliced(data.queries, data.answers, rng)
    found = Parallel(-1)(delayed(f1_scores)(*pair) for pair in streams.values())
    for name, scores in zip(streams, found, strict=True):
        print("  {:28}{:8.3f}{:8.3f}".format(name, *scores))
    return verdict("arm gestures (targets 0.97, 0.90)", found[0][0] >= 0.97 and found[0][1] >= 0.9)


def list_rate_variants(values, rng):
    """Yield a name, samples, their times in seconds, and their rate if they are evenly spaced."""
    times = np.arange(values.shape[1]) / HERTZ
    yield "32 Hz, unchanged", values, times, HERTZ
    yield "16 Hz, decimated", values[:, ::2], times[::2], 16
    for rate in 16, 64, 100:
        filtered = resample_poly(values, rate, HERTZ, axis=1, padtype="edge")
        new_times = np.arange(filtered.shape[1]) / rate
        yield f"{rate} Hz, resample_poly", filtered, new_times, rate
        if rate > HERTZ:
            interpolated = np.array([np.interp(new_times, times, channel) for channel in values])
            yield f"{rate} Hz, linear", interpolated, new_times, rate
    is_kept = rng.random(len(times)) >= 0.2
    yield "a fifth dropped", values[:, is_kept], times[is_kept], None


def compute_rate_scores(train, test):
    """Return each variant's F1 through `spot`, and through the command."""
    model = PrototypeClassifier().fit_stream(*train, sample_rate=HERTZ)
    return score_rate_variants(model, *test)


def score_rate_variants(model, values, labels):
    scores = {}
    with TemporaryDirectory() as directory:
        model.save(model_path := Path(directory, "model.tsir"))
        log_path = Path(directory, "log.csv")
        command = [sys.executable, "-m", "tsir_ref", "spot", model_path, log_path, "--json"]
        for name, samples, times, rate in list_rate_variants(values, np.random.default_rng(0)):
            new_labels = labels[(times * HERTZ).astype(int).clip(max=len(labels) - 1)]
            frame = pd.DataFrame(samples.T).add_prefix("ch").assign(t_ms=(1000 * times).round())
            events = spot(model, samples, sample_rate=rate) if rate else spot(model, frame)
            frame.assign(label=new_labels).to_csv(log_path, index=False)
            report = json.loads(subprocess.check_output([*command, "--jobs", "1"]))
            python_score = EventScore.of(events, events_of(samples, new_labels), len(times))
            scores[name] = python_score.f1, report["score"]["f1"]
    return scores


def rate_row(archive):
    heading("Event F1 of a 32 Hz model at other rates: spot and tsir spot, for each person")
    streams = [arm_gestures(archive, name) for name in ("arm_gestures", "arm_gestures_2")]
    first, second = Parallel(-1)(delayed(compute_rate_scores)(*pair) for pair in streams)
    for name in first:
        print("  {:28}{:8.3f}{:8.3f}{:8.3f}{:8.3f}".format(name, *first[name], *second[name]))
    scores = np.array([[*first[name], *second[name]] for name in first])
    return verdict("within 0.02 of the unchanged stream", (scores >= scores[0] - 0.02).all())


def peak_memory(model, values, repeats):
    spotter = Spotter(model)
    tracemalloc.start()
    for _ in range(repeats):
        spotter.push(values)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def speed_row(archive):
    heading("Times real time on the arm gestures, one thread")
    train, (values, _) = arm_gestures(archive)
    (model, of_cuts), real = both_models(*train), values.shape[1] / HERTZ
    log, spotter = archive.folder / "streams/arm_gestures.csv", Spotter(model)
    speeds = {
        "spot": real / seconds(lambda: spot(model, values), 2),
        "spot, by a model of cut events": real / seconds(lambda: spot(of_cuts, values), 2),
        "push, a sample at a time": real / seconds(lambda: list(map(spotter.push, values.T))),
    }
    with TemporaryDirectory() as folder:
        model.save(file := Path(folder, "m.tsir"))
        command = [sys.executable, "-m", "tsir_ref", "spot", file, log, "--jobs", "1"]
        took = seconds(lambda: subprocess.run(command, check=True, capture_output=True), 2)
    speeds["tsir spot, from its start"] = (real + len(train[1]) / HERTZ) / took
    for name, speed in speeds.items():
        print(f"  {name:32}{speed:8,.0f}")
    once, tenfold = (peak_memory(model, values, repeats) for repeats in (2, 20))
    flat = verdict(
        f"{once:.1f} MB, and {tenfold:.1f} for ten times the length", tenfold < 1.1 * once
    )
    return verdict("spot (target 1,000)", speeds["spot"] >= 1000) and flat


def agreement(archive, name):
    data, found = archive(name), []
    for classifier in (
        PrototypeClassifier(),
        DTWClassifier(LearnedPrototypes(0.1), normalize="auto"),
    ):
        with TemporaryDirectory() as folder:
            export_c(classifier.fit(data.X, data.y), Path(folder, "model.h"))
            labels, _, _ = device.classified(Path(folder), data.queries)
        found.append(np.sum(classifier.classes_[labels] != classifier.predict(data.queries)))
    return len(labels), *found


def export_row(archive):
    heading("Test series, and those that the exported C labels otherwise: prototypes, reduced set")
    found = np.array(Parallel(-1)(delayed(agreement)(archive, name) for name in EXPORTED))
    for name, counts in zip([*EXPORTED, "all"], [*found, found.sum(axis=0)], strict=True):
        print("  {:28}{:8}{:8}{:8}".format(name, *counts))
    met = verdict("at most 0.5% on each", (found[:, 1:] <= 0.005 * found[:, :1]).all())
    if not device.HAS_CORTEX_M4:
        return met
    data = archive("UWaveGestureLibrary")
    classifier = PrototypeClassifier(1).fit(data.X, data.y)
    with TemporaryDirectory() as folder:
        export_c(classifier, Path(folder, "model.h"))
        labels, _, _ = device.classified(Path(folder), data.queries, device.CORTEX_M4)
        flash, ram = device.linked_size(Path(folder))
    scores = np.mean(classifier.classes_[labels] == data.answers), classifier.score(*data[2:])
    text = "UWave on a Cortex-M4: {:,} B of flash, {:,} of RAM, accuracy {:.3f} ({:.3f} in Python)"
    return verdict(text.format(flash, ram, *scores), flash <= 32_000 and ram <= 8_000) and met


ROWS = frozendict(
    {
        "spot-accuracy": accuracy_row,
        "spot-rates": rate_row,
        "spot-speed": speed_row,
        "export": export_row,
    }
)
