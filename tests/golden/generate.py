"""How revision c9d908d wrote data/ and output_keys.toml. Do not run it again: see README.md."""

import json
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from tests.golden.cases import (
    CASES,
    CHANNEL_NAMES,
    fit_stream_classifier,
    make_multichannel_set,
    make_univariate_set,
)
from tests.golden.outputs import COMMANDS, DATA_DIRECTORY, collect_keys, run_command
from tsir_ref import load, load_model, make_stream, save


def write_json(path, value):
    Path(path).write_text(json.dumps(value, indent=1) + "\n", encoding="utf-8")


def write_queries(path, queries):
    groups = np.arange(len(queries.X)) // 4
    names = queries.channel_names
    save(path, queries.X, queries.y, groups=groups, ids=queries.ids, channel_names=names)


def write_series_model(name, case):
    case.estimator.fit(case.make_training_set(seed=1)).save(f"{name}.tsir")
    model = load_model(f"{name}.tsir")
    X, _ = load(case.query_file)
    expected = {
        "classes": model.classes_.tolist(),
        "labels": model.predict(X).tolist(),
        "probabilities": model.predict_proba(X).tolist(),
        "columns": {key: column.tolist() for key, column in model.columns(X).items()},
    }
    write_json(f"{name}.json", expected)


def write_stream_model():
    fit_stream_classifier().save("stream.tsir")
    values, labels = make_stream(6, random_state=2)
    frame = pd.DataFrame(values.T, columns=CHANNEL_NAMES)
    frame.insert(0, "time", np.arange(len(labels)) / 50)
    frame.assign(label=labels).to_csv("stream.csv", index=False)
    events = run_command("spot stream.tsir stream.csv")["events"]
    write_json("stream.json", events)


def write_output_keys(path):
    lines = []
    for name in COMMANDS:
        with TemporaryDirectory() as directory, chdir(directory):
            outputs = collect_keys(name)
        lines.append(f"[{name}]")
        for output, keys in outputs.items():
            lines += [f'"{output}" = [', *(f'    "{key}",' for key in keys), "]"]
        lines.append("")
    path.write_text("\n".join(lines), encoding="utf-8")


def main():
    DATA_DIRECTORY.mkdir()  # Raises if the golden files exist.
    with chdir(DATA_DIRECTORY):
        write_queries("univariate.npz", make_univariate_set(seed=2))
        write_queries("multichannel.npz", make_multichannel_set(seed=2))
        for name, case in CASES.items():
            write_series_model(name, case)
        write_stream_model()
    write_output_keys(DATA_DIRECTORY.with_name("output_keys.toml"))


if __name__ == "__main__":
    main()
