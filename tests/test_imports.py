import subprocess
import sys

import pytest

import tsir_ref
from tsir_ref.methods import METHODS

EDGE_LIBRARIES = {"sklearn", "scipy", "joblib", "rich", "pooch", "matplotlib", "pandas", "dask"}


@pytest.mark.parametrize(
    "program",
    [
        "import tsir_ref",
        "from tsir_ref import compression_rate, nearest; nearest([[0], [1]])",
        "import tsir_ref.paper.irm",
    ],
)
def test_the_core_loads_no_edge_library(program):
    command = [sys.executable, "-c", f"{program}; import sys; print(*sys.modules)"]
    loaded = set(subprocess.check_output(command, text=True).split())
    assert "tsir_ref" in loaded
    assert not loaded & EDGE_LIBRARIES


def test_every_public_name_imports():
    names = {}
    exec("from tsir_ref import *", names)
    assert {"IRM", "dtw_distance", "entropy"} <= set(tsir_ref.__all__) <= set(names)
    assert all(callable(names[name]) for name in set(tsir_ref.__all__) - {"__version__"})


def test_an_unknown_name_is_an_attribute_error():
    assert not hasattr(tsir_ref, "no_such_name")


@pytest.mark.parametrize("method", METHODS)
def test_reducing_from_the_command_line_does_not_wait_for_scikit_learn(method, tmp_path):
    tsir_ref.save(tmp_path / "train.tsv", *tsir_ref.make_cbf(4, length=24))
    command = [sys.executable, "-X", "importtime", "-m", "tsir_ref", "reduce", "train.tsv"]
    command += ["--method", method, "-o", "small.tsv"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    assert set(log.split()) & EDGE_LIBRARIES <= {"rich"}
    assert "numpy" in log.split()
