"""Choose benchmark rows and run them. run.py starts this once the environments exist."""

import argparse
import os
import platform
import sys
import warnings
from pathlib import Path

import accuracy
import against_peers
import awkward
import deploy
import features
import forest
import interfaces
import loading
import prototypes
import revision
import scaling
import train
from harness import Archive
from peer_client import call_peers

from tsir_ref import CBackend
from tsir_ref.backends import extension

MODULES = [against_peers, scaling, loading, prototypes, train, deploy, forest, awkward]
MODULES += [interfaces, features, revision, accuracy]
ROWS = frozendict({name: row for module in MODULES for name, row in module.ROWS.items()})


def main():
    parser = argparse.ArgumentParser(prog="benchmarks/run.py")
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of: {', '.join(ROWS)}")
    parser.add_argument("--data", default=os.environ.get("TSIR_DATA"), help="default: TSIR_DATA")
    parser.add_argument("--instruction-set", choices=extension.instruction_sets())
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(unknown)}")
    if not arguments.data or not Path(arguments.data).is_dir():
        parser.error("give the folder of archive data as --data or TSIR_DATA")

    if arguments.instruction_set:  # in this process, and not in the commands that it starts
        extension.instruction_sets = lambda: (arguments.instruction_set,)
    warnings.simplefilter("ignore")  # the peers' compilers are talkative
    peers = call_peers("format_versions")
    print(f"{platform.machine()}, {CBackend().instruction_set}, {os.cpu_count()} cores; {peers}")
    met = [ROWS[row](Archive(Path(arguments.data))) for row in arguments.rows or ROWS]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
