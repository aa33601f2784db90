"""Call the functions of peers.py, which runs in a subprocess on the peers' own Python."""

import atexit
import pickle
from functools import cache
from pathlib import Path
from subprocess import PIPE, Popen
from typing import NamedTuple

from run import PEER_VENV
from timing import MIN_SECONDS


class PeerCall(NamedTuple):
    """One library's way to do a job. Calling it returns the answer."""

    job: str
    arguments: tuple
    library: str

    def __call__(self):
        return call_peers("run_job", *self)

    def measure_seconds(self, at_least=MIN_SECONDS):
        return call_peers("time_job", *self, at_least)


def list_peer_calls(job, *arguments):
    """Return {library: PeerCall} for the libraries that can do ``job`` on ``arguments``."""
    libraries = call_peers("list_libraries", job, arguments)
    return {library: PeerCall(job, arguments, library) for library in libraries}


def call_peers(function_name, *arguments):
    """Return the function's result. If it raises, the subprocess prints the traceback and exits."""
    process = start_peer_process()
    pickle.dump((function_name, arguments), process.stdin)
    process.stdin.flush()
    return pickle.load(process.stdout)


@cache
def start_peer_process():
    """Start one process for the whole run, so that each peer compiles only once."""
    command = [PEER_VENV / "bin" / "python", Path(__file__).with_name("peers.py")]
    process = Popen(command, stdin=PIPE, stdout=PIPE)
    atexit.register(process.communicate)
    return process
