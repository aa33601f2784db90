"""One job through each interface, to show what the estimator and the command line add."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import heading, seconds, show_race, verdict

from tsir_ref import IRM, DTWClassifier, nearest


def tsir(*arguments):
    command = [sys.executable, "-P", "-m", "tsir_ref", *arguments]
    subprocess.run(command, check=True, capture_output=True)


def interfaces_row(archive):
    heading("Milliseconds through each interface, on one thread")
    for name in "Plane", "TwoPatterns", "Crop":
        data = archive(name)
        train, test = archive.file(name, "TRAIN"), archive.file(name, "TEST")
        jobs = {
            "nearest": partial(nearest, data.queries, data.X, radius=data.radius),
            "predict": partial(DTWClassifier().fit(data.X, data.y).predict, data.queries),
            "IRM": partial(IRM().fit_resample, data.X, data.y),
            "tsir reduce": partial(
                tsir, "reduce", train, "--test", test, "--keep", "osp", "--jobs", "1"
            ),
            "with --keep auto": partial(tsir, "reduce", train, "--test", test, "--jobs", "1"),
        }
        times = (f"{job} {seconds(call) * 1e3:.1f}" for job, call in jobs.items())
        print(f"  {name:26}{', '.join(times)}", flush=True)
    answer = seconds(partial(tsir, "--help"), 1)
    return verdict(f"tsir --help answers in {answer:.3f} s (target 0.2 s)", answer <= 0.2)


def start_up_row(archive):
    heading("tsir classify with a saved model, against importing sklearn.ensemble")
    importing = partial(
        subprocess.run, [sys.executable, "-c", "import sklearn.ensemble"], check=True
    )
    train, test, ratios = archive.file("GunPoint", "TRAIN"), archive.file("GunPoint", "TEST"), []
    with TemporaryDirectory() as folder:
        for command in "reduce", "forest":
            tsir(command, train, "-o", model := Path(folder, "model.tsir"))
            ours = seconds(partial(tsir, "classify", model, test), 3)
            ratios.append(1 / show_race(command, ours, "import", seconds(importing, 3)))
    return verdict(f"at most {max(ratios):.2f} times as long (target 0.35)", max(ratios) <= 0.35)


ROWS = frozendict({"interfaces": interfaces_row, "start-up": start_up_row})
