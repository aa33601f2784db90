"""Install this package and its peers in environments of their own, and run the benchmarks.

    python3 benchmarks/run.py --data FOLDER [ROW ...]

This file needs nothing but the standard library. See --help for the rows.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv-bench"
PEER_VENV = ROOT / ".venv-peers"
PEER_PYTHON = "python3.14"  # wildboar and dtaidistance have no wheels for 3.15
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}


def install_environment(directory, interpreter, *requirements):
    """Create the environment if it is missing, install ``requirements``, and return its Python."""
    python = directory / "bin" / "python"
    if not python.exists():
        subprocess.run([interpreter, "-m", "venv", directory], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *requirements], cwd=ROOT, check=True)
    return python


def main():
    install_environment(PEER_VENV, PEER_PYTHON, "--group", "bench")
    # The rows that have aeon as their only peer call it in the same process.
    python = install_environment(VENV, sys.executable, ROOT, "--group", "aeon")
    command = [python, ROOT / "benchmarks" / "suite.py", *sys.argv[1:]]
    return subprocess.run(command, env={**os.environ, **ONE_THREAD}).returncode


if __name__ == "__main__":
    sys.exit(main())
