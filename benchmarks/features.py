"""Each step from a logger's file to a device, through each interface, at two sizes."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from harness import heading, seconds
from interfaces import tsir

from tsir_ref import (
    DTWClassifier,
    PrototypeClassifier,
    ShapeletForest,
    Spotter,
    export_c,
    load,
    load_model,
    make_stream,
    save,
    spot,
)


def command(*arguments):
    return partial(tsir, *arguments, *["--jobs", "1"] * (arguments[0] != "export"))


def on_series(archive, folder, scale):
    """Nothing was tuned on Crop, whose 24 classes make for large models."""
    data, rng = archive("Crop"), np.random.default_rng(0)
    rows, others = (rng.permutation(len(X))[: 700 * scale] for X in (data.X, data.queries))
    X, y, queries = data.X[rows], data.y[rows], data.queries[others]
    save(train := folder / "train.tsv", X, y)
    save(test := folder / "test.tsv", queries, data.answers[others])
    classifier, linear = PrototypeClassifier(), ShapeletForest(readout="linear")
    file, header = folder / "series.tsir", folder / "model.h"

    yield "PrototypeClassifier.fit", partial(classifier.fit, X, y)
    yield "tsir train", command("train", train, "-o", file)
    yield "save", partial(classifier.save, file)
    yield "load_model", partial(load_model, file)
    yield "PrototypeClassifier.predict", partial(classifier.predict, queries)
    yield "Model.predict", partial(load_model(file).predict, queries)
    yield "Model.predict, singly", lambda: [classifier.model_.predict(q) for q in queries[:, None]]
    yield "tsir classify", command("classify", file, test)
    yield "export_c", partial(export_c, classifier, header)
    yield "export_c, of 1-NN", partial(export_c, DTWClassifier().fit(X, y), header)
    yield "tsir export", command("export", file, "-o", header)
    yield "linear forest's fit", partial(linear.fit, X, y)
    yield "linear forest's predict", partial(linear.predict, queries)
    yield "tsir forest --readout linear", command("forest", train, "--readout", "linear")


def on_streams(archive, folder, scale):
    values, labels = make_stream(90 * scale, random_state=1)
    log = pd.DataFrame(
        {"time": np.arange(len(labels)) / 50, **dict(zip("xyz", values, strict=True))}
    )
    log.assign(label=labels).to_csv(path := folder / "log.csv", index=False)
    for take, rows in enumerate(np.array_split(np.arange(len(log)), 100 * scale)):
        (kind := folder / "takes" / "ab"[take % 2]).mkdir(parents=True, exist_ok=True)
        log.iloc[rows].to_csv(kind / f"{take}.csv", index=False)
    classifier, file = PrototypeClassifier(), folder / "stream.tsir"

    yield "load, a log", partial(load, path)
    yield "load, a folder", partial(load, folder / "takes")
    yield "fit_stream", partial(classifier.fit_stream, values, labels)
    yield "tsir train --background", command("train", path, "--background", "idle", "-o", file)
    yield "spot", partial(spot, classifier, values)
    yield "Spotter.push, singly", lambda: list(map(Spotter(classifier).push, values.T))
    yield "tsir spot", command("spot", file, path)


def features_row(archive):
    heading("Milliseconds for 700 series, or a stream of 90 events; for ten times that; the ratio")
    times = {}
    for scale in 1, 10:
        with TemporaryDirectory() as folder:
            for jobs in on_series, on_streams:
                for name, job in jobs(archive, Path(folder), scale):
                    times.setdefault(name, []).append(seconds(job))
    for name, (usual, large) in times.items():
        print(f"  {name:32}{usual * 1e3:10.1f}{large * 1e3:10.1f}{large / usual:7.1f}")
    return True


ROWS = frozendict(features=features_row)
