"""An x86 CPU gets the kernels that it can run, and no others."""

import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests import samples
from tsir_ref.backends.extension import instruction_sets

CSRC = Path(__file__).parents[2] / "csrc"
X86 = ["avx512", "avx2"]

PROGRAM = """
from tsir_ref._core import lib
print(*(name for name in ["avx512", "avx2", "plain"] if lib.tsir_kernels_for(name.encode())))
"""

on_x86_linux = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="needs x86-64 Linux"
)


def compiled_for(name):
    source = (CSRC / f"isa/{name}.c").read_text("utf-8")
    return set(re.search(r'target\("(.*?)"\)', source)[1].split(","))


@pytest.mark.parametrize("name", X86)
def test_dispatch_asks_for_each_feature_that_the_compiler_may_use(name):
    """From the source, because QEMU cannot emulate a CPU with only a part of AVX-512."""
    asked = re.search(rf"usable\((.*)\) \? &tsir_{name} ", (CSRC / "dispatch.c").read_text("utf-8"))
    assert set(re.findall(r"bit_(\w+)", asked[1].lower())) == compiled_for(name)


@samples.needs_c
@on_x86_linux
def test_this_cpu_gets_all_that_linux_says_it_has():
    flags = set(Path("/proc/cpuinfo").read_text().split())
    assert instruction_sets() == (*(name for name in X86 if compiled_for(name) <= flags), "plain")


@samples.needs_c
@on_x86_linux
@pytest.mark.skipif(not shutil.which("qemu-x86_64"), reason="needs QEMU")
@pytest.mark.parametrize(
    ("cpu", "expected"),
    [
        ("Haswell", "avx2 plain"),
        ("Haswell,-avx2", "plain"),
        ("Haswell,-fma", "plain"),
        ("Haswell,-xsave", "plain"),  # xgetbv is illegal
        ("Haswell,-avx", "plain"),  # the wide registers are not saved
        ("Nehalem", "plain"),
    ],
)
def test_an_older_cpu_gets_only_what_it_has(cpu, expected):
    command = ["qemu-x86_64", "-cpu", cpu, sys.executable, "-c", PROGRAM]
    assert subprocess.check_output(command, text=True).strip() == expected
