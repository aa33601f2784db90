"""Run each command on small inputs, and list the keys and columns of what it writes."""

import csv
import json
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from shutil import copytree

import numpy as np

from tsir_ref import load, make_cbf, save
from tsir_ref.cli import main

DATA_DIRECTORY = Path(__file__).parent / "data"

COMMANDS = frozendict(
    reduce="reduce sets/GunPoint_TRAIN.tsv --keep 6 -o out/reduced.csv",
    reduce_multichannel="reduce multichannel.npz --keep 4 --no-check -o out/reduced.csv",
    train="train mislabelled.tsv --keep 1",
    train_stream="train stream.csv --background idle --keep 1",
    classify_neighbors="classify neighbors_cid.tsir multichannel.npz -o out/labels.csv",
    classify_forest="classify forest.tsir multichannel.npz -o out/labels.csv",
    classify_prototypes="classify prototypes_multichannel.tsir multichannel.npz -o out/labels.csv",
    spot="spot stream.tsir stream.csv -o out/events.csv",
    spot_without_times="spot stream.tsir stream.csv --ignore time -o out/events.csv",
    export="export prototypes.tsir -o model.h",
    compare="compare sets --methods irm --budgets 6 --jobs 1 --store out/cache -o out/results.csv",
    forest="forest sets/GunPoint_TRAIN.tsv --trees 10",
    reproduce="reproduce --data sets --sets GunPoint --jobs 1 -o out",
)

MAPPINGS = frozenset(["failures", "folders", "missing"])
"""JSON objects whose keys are data, such as the names of data sets."""


def run_command(command):
    """Run ``tsir COMMAND --json`` in this process, and return its parsed standard output."""
    with redirect_stdout(StringIO()) as stdout:
        status = main([*command.split(), "--json"])
    assert status == 0
    return json.loads(stdout.getvalue())


def list_key_paths(value, path=""):
    """Return the path of each leaf of a JSON value.

    >>> list_key_paths({"cost": {"folds": 5}, "rows": [{"kept": 1}, {"kept": 2}], "notes": ["a"]})
    ['cost.folds', 'notes', 'rows[].kept']
    """
    if isinstance(value, dict) and path not in MAPPINGS:
        children = [(item, f"{path}.{key}".removeprefix(".")) for key, item in value.items()]
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        children = [(item, f"{path}[]") for item in value]
    else:
        return [path]
    return sorted({leaf for child in children for leaf in list_key_paths(*child)})


def write_inputs():
    copytree(DATA_DIRECTORY, ".", dirs_exist_ok=True)
    Path("out").mkdir()
    Path("sets").mkdir()
    X, y = load("univariate.npz")
    for name in "GunPoint", "Beef":
        save(f"sets/{name}_TRAIN.tsv", X, y)
        save(f"sets/{name}_TEST.tsv", *make_cbf(2, 24))
    # Series 0 has the wrong one of two well-separated classes, so that train reports it.
    X = np.random.default_rng(0).normal(size=(20, 8))
    X[10:] += 20
    save("mislabelled.tsv", X, ["high"] + 9 * ["low"] + 10 * ["high"])


def collect_keys(name):
    """Run a command in the empty working directory, and return the keys of each output."""
    write_inputs()
    keys = {"stdout": list_key_paths(run_command(COMMANDS[name]))}
    for path in sorted(Path("out").glob("*.csv")):
        keys[path.name] = next(csv.reader(path.read_text("utf-8").splitlines()))
    for path in Path("out").glob("*.json"):
        keys[path.name] = list_key_paths(json.loads(path.read_bytes()))
    if cache_files := list(Path("out").glob("*/*.json")):
        keys["cache"] = list_key_paths(json.loads(cache_files[0].read_bytes()))
    return keys
