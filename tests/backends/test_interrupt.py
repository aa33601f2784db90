"""Ctrl-C ends, within a second, work that would otherwise take minutes."""

import select
import signal
import subprocess
import sys
import time

import pytest

from tests import samples

PROMISED_SECONDS = 1

PROGRAM = """
import signal
import numpy as np
from tsir_ref import dtw_distance, dtw_matrix, nearest

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
X = np.random.default_rng(0).random((1000, 3000))
print("ready", flush=True)
try:
    {call}
except KeyboardInterrupt:
    print("interrupted, then", dtw_distance([0, 0], [1, 2]), flush=True)
"""


@samples.needs_c
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(
    "call",
    [
        "dtw_matrix(X)",
        "dtw_matrix(X.reshape(4, -1), n_jobs=2)",
        "nearest(X)",
        "nearest(X.reshape(4, -1), n_jobs=2)",
        "dtw_distance(X[:500].ravel(), X[500:].ravel())",
    ],
)
def test_ctrl_c_stops_the_call_within_a_second_and_leaves_the_package_usable(call):
    command = [sys.executable, "-c", PROGRAM.format(call=call)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "ready\n"
            time.sleep(0.4)  # to be inside the kernel, past the input checks
            child.send_signal(signal.SIGINT)
            # Time the report, and not the interpreter's exit.
            assert select.select([child.stdout], [], [], PROMISED_SECONDS)[0], "it is still running"
            assert child.stdout.readline() == "interrupted, then 5.0\n"
            assert child.wait(timeout=20) == 0  # a kernel that ran on would hold up the exit
        finally:
            child.kill()


FROM_A_THREAD = """
import signal, threading, time
import numpy as np
from tsir_ref import dtw_distance

signal.signal(signal.SIGINT, signal.default_int_handler)
q, c = np.random.default_rng(0).random((2, 200_000))
threading.Timer(0.4, signal.raise_signal, [signal.SIGINT]).start()
pressed = time.monotonic() + 0.4
try:
    dtw_distance(q, c)
except KeyboardInterrupt:
    print(time.monotonic() - pressed)
"""


@samples.needs_c
def test_ctrl_c_is_noticed_when_it_reaches_another_thread_as_on_windows():
    assert float(subprocess.check_output([sys.executable, "-c", FROM_A_THREAD])) < PROMISED_SECONDS
