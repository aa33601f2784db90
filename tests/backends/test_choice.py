"""Which backend runs, with and without the C core."""

import os
import shutil
import subprocess
import sys
from importlib.machinery import EXTENSION_SUFFIXES

import pytest

from tests import samples
from tsir_ref import CBackend, PythonBackend, dtw_distance
from tsir_ref.backends import resolve_backend
from tsir_ref.backends.extension import instruction_sets

HIDE_THE_EXTENSION = """
import sys, warnings
sys.modules["tsir_ref._core"] = None
warnings.simplefilter("always")
from tsir_ref import dtw_distance, dtw_matrix, nearest
"""


def run(program):
    command = [sys.executable, "-c", program]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def without_c(program):
    return run(HIDE_THE_EXTENSION + program)


def check_warning_and_error(setup, message):
    """Run ``setup`` in a new process, and ask for any backend and then for C."""
    result = run(
        f"import sys, tsir_ref\n{setup}\n"
        "print(tsir_ref.dtw_distance([0], [2]))\ntsir_ref.CBackend()"
    )
    assert result.stdout == "4.0\n"
    assert f"Running on the far slower Python backend: {message}\n" in result.stderr
    assert result.stderr.endswith(f"ImportError: {message}\n")


def test_the_c_core_is_built_wherever_it_can_be():
    has_compiler = sys.platform == "win32" or any(map(shutil.which, ["cc", "gcc", "clang"]))
    if not os.environ.get("CI") and not has_compiler:
        pytest.skip("there is no C compiler")
    assert "plain" in instruction_sets()
    assert resolve_backend("auto") == CBackend(instruction_sets()[0], threads=None)


def test_without_it_python_runs_and_says_so_once():
    result = without_c(
        "print(dtw_distance([0, 0], [1, 2]), dtw_matrix([[0], [2]], n_jobs=2)[0, 1],"
        " nearest([[0], [2]], n_jobs=3)[0][0, 0])"
    )
    assert result.stdout == "5.0 4.0 1\n"
    assert result.stderr.count("Python backend") == 1


def test_asking_for_python_or_a_function_gives_no_warning():
    result = without_c(
        "print(dtw_distance([0], [2], backend='python'),"
        " dtw_distance([0], [2], backend=lambda q, c, radius: 7))"
    )
    assert (result.stdout, result.stderr) == ("4.0 7.0\n", "")


def test_asking_for_c_never_falls_back():
    result = without_c("print(dtw_distance([0], [2], backend='c'))")
    assert result.stdout == ""
    assert "ImportError: tsir_ref has no C core" in result.stderr


@pytest.mark.parametrize(
    ("system", "advice"),
    [
        ("linux", "Install GCC or Clang with Python's headers, and"),
        ("darwin", "Run xcode-select --install, and"),
        ("win32", "Allow the zig.exe that the build fetches to run, and"),
    ],
)
def test_the_advice_for_a_missing_core_suits_the_system(system, advice):
    check_warning_and_error(
        f"{HIDE_THE_EXTENSION}sys.platform = {system!r}",
        f"tsir_ref has no C core here. {advice} reinstall with pip's --no-cache-dir",
    )


def test_a_damaged_core_is_reported_with_the_loaders_reason(tmp_path):
    (tmp_path / f"_core{EXTENSION_SUFFIXES[0]}").write_bytes(b"cut short")
    setup = f"tsir_ref.__path__.insert(0, {str(tmp_path)!r})"
    traceback = run(f"import tsir_ref; {setup}; import tsir_ref._core").stderr
    reason = traceback.splitlines()[-1].removeprefix("ImportError: ")
    assert "_core" in reason
    check_warning_and_error(setup, f"tsir_ref's C core is installed, but failed to load: {reason}")


@samples.needs_c
def test_a_core_that_lacks_cffi_is_not_reported_as_missing():
    check_warning_and_error(
        "sys.modules['_cffi_backend'] = None",
        "tsir_ref's C core is installed, but failed to load: "
        "import of _cffi_backend halted; None in sys.modules",
    )


@pytest.mark.parametrize("backend", ["gpu", "C", None, 3, object, PythonBackend])
def test_anything_else_is_refused(backend):
    with pytest.raises(ValueError, match=r"backend must be .*'auto', 'c', 'python'"):
        dtw_distance([0], [1], backend=backend)


@samples.needs_c
def test_an_instruction_set_that_the_cpu_lacks_is_refused():
    for name in {"avx512", "avx2", "neon", "mmx"} - set(instruction_sets()):
        with pytest.raises(ValueError, match=r"instruction_set must be one of .*'plain'"):
            CBackend(name)
