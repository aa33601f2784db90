"""Build a program around exported headers, and run it here or on an emulated Cortex-M4."""

import shutil
import subprocess
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
STRICT = "-Wall -Wextra -Werror -pedantic -Wconversion -Wdouble-promotion -Wshadow".split()
C99, CPP = ["cc", "-std=c99"], ["c++", "-x", "c++", "-std=c++11"]
SANITIZED = [*C99, "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
CORTEX_M4 = "arm-none-eabi-gcc -std=c99 -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -Os".split()
QEMU = "qemu-system-arm -M mps2-an386 -nographic -nic none -semihosting -kernel program".split()
HAS_CORTEX_M4 = all(map(shutil.which, ["arm-none-eabi-gcc", "qemu-system-arm"]))


def classified(folder, queries, compiler=C99):
    """Each query's label, confidence and novelty, by ``folder``'s model.h."""
    with (folder / "queries.bin").open("wb") as file:
        for query in map(np.atleast_2d, queries):
            file.write(np.int32(query.shape[1]).tobytes() + query.T.astype(np.float32).tobytes())
    build, run = [*compiler, *STRICT, "-I.", HERE / "classify.c", "-o", "program"], ["./program"]
    if compiler is CORTEX_M4:
        build += [HERE / "cortex_m4.c", "--specs=rdimon.specs", "-Wl,--section-start=.vectors=0"]
        run = QEMU
    subprocess.run([*build, "-lm", *["-O1"] * (compiler is not CORTEX_M4)], cwd=folder, check=True)
    subprocess.run(run, cwd=folder, check=True, stdin=subprocess.DEVNULL, timeout=600)
    labels, confidence, novelty = np.fromfile(folder / "answers.bin", np.float32).reshape(-1, 3).T
    return labels.astype(int), confidence, novelty


def linked_size(folder):
    """The flash and the RAM of model_classify and all that it calls, by the linker's count."""
    (folder / "only.c").write_text(
        '#include "model.h"\n'
        "int32_t entry(const float *x, int32_t n, float *a, float *b, const char **label)\n"
        "{ *label = model_labels[n]; return model_classify(x, n, a, b); }\n"
    )
    link = "only.c -o only --specs=nano.specs -nostartfiles -Wl,-e,entry,--gc-sections -lm".split()
    subprocess.run([*CORTEX_M4, *link], cwd=folder, check=True)
    sizes = subprocess.check_output(["arm-none-eabi-size", "only"], cwd=folder).split(b"\n")[1]
    text, data, bss = map(int, sizes.split()[:3])
    return text + data, data + bss
