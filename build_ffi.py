"""Describe the C core to cffi, which compiles it into ``tsir_ref._core``."""

import re
from pathlib import Path

from cffi import FFI

CSRC = Path("csrc")

ffi = FFI()
ffi.cdef(re.sub(r"(?m)^#.*", "", (CSRC / "tsir.h").read_text(encoding="utf-8")))
ffi.set_source(
    "tsir_ref._core",
    '#include "tsir.h"',
    sources=[str(path) for path in [CSRC / "dispatch.c", *sorted(CSRC.glob("isa/*.c"))]],
    depends=["build_ffi.py", *(str(path) for path in sorted(CSRC.glob("*.[ch]")))],
    include_dirs=[str(CSRC)],
    # A fused multiply-add rounds once where Python rounds twice, and the bits would differ.
    extra_compile_args=["-O3", "-ffp-contract=off", "-g0"],
)
