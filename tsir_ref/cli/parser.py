"""Every command's arguments. Nothing heavy is imported here, so that --help is quick."""

import argparse
from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any, NoReturn

from tsir_ref.cli import values
from tsir_ref.methods import METHODS
from tsir_ref.text import printable
from tsir_ref.version import __version__
lazy from tsir_ref.backends import resolve_backend

DATA = "a file, a folder, an archive set such as GunPoint, or a built-in set such as demo-cbf"
SCHEDULER = "run on the Dask cluster at this address"


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"tsir: error: {printable(message)} (see {self.prog} --help)\n")


class ShowVersion(argparse.Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        print(f"tsir {__version__}, backend {resolve_backend().description}")
        parser.exit()


def build_parser() -> Parser:
    parser = Parser(
        prog="tsir",
        description="Shrink a time-series training set for 1-NN DTW, and classify with it.",
        epilog=_examples(
            "tsir reduce demo-cbf --keep 30% -o small.tsir", "tsir classify small.tsir demo-cbf"
        ),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "--version", action=ShowVersion, nargs=0, help="name the release and backend"
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for add_command in _reduce, _train, _classify, _spot, _export, _compare, _forest, _reproduce:
        add_command(commands)
    return parser


def _reduce(commands: Any) -> None:
    parser = _command(
        commands, "reduce", "TRAIN", "Shrink a training set, and report what that costs.",
        _methods() + _examples(
            "tsir reduce demo-cbf",
            "tsir reduce GunPoint --method learned --keep 10%",
            "tsir reduce train.csv --test test.csv --keep osp -o small.csv",
            "tsir reduce log.csv --cut 100 --method learned -o walks.tsir --plot kept.png",
        ),
    )  # fmt: skip
    add = parser.add_argument
    add("train", metavar="TRAIN", help=DATA)
    add("--method", choices=METHODS, default="irm", metavar="NAME", help="see below; default: irm")
    add(
        "--keep", type=values.budget, default="auto",
        help="a share (30%%), a count (30), osp for IR_M's own stop, or auto (the default)",
    )  # fmt: skip
    add(
        "--tolerance", type=values.share, default=0.01,
        help="the rise in error that --keep auto accepts; default: 1%%",
    )  # fmt: skip
    add("--no-edit", action="store_true", help="skip IR_M's editing step")
    add("-o", "--output", metavar="OUT", help="write a model (.tsir), or the reduced set as data")
    add("--plot", metavar="IMAGE", help="draw each class with its kept series")
    check = parser.add_mutually_exclusive_group().add_argument
    check("--test", help="measure the cost on these labelled series, not by cross-validation")
    check("--no-check", action="store_true", help="do not measure the cost")
    _distance_options(parser)
    _file_options(parser)
    _run_options(parser, seeded=True)


def _train(commands: Any) -> None:
    parser = _command(
        commands, "train", "TRAIN", "Learn a classifier: a few prototypes, and their distance.",
        _examples(
            "tsir train demo-cbf",
            "tsir train log.csv --cut 100 --keep 1 -o walks.tsir --plot learned.png",
            "tsir train demo-stream --background idle -o gestures.tsir",
        ),
    )  # fmt: skip
    add = parser.add_argument
    add("train", metavar="TRAIN", help=DATA)
    add("--test", help="measure the error on these labelled series too")
    add(
        "--keep", type=values.or_auto(values.share_or_count), default="auto",
        help="prototypes: a count (1 is one for each class), a share, or auto (the default)",
    )  # fmt: skip
    add("--background", metavar="LABEL", help="TRAIN is a stream, in which this label is no event")
    add("-o", "--output", metavar="MODEL", help="write the model to this .tsir file")
    add("--plot", metavar="IMAGE", help="draw each prototype over its class, with its weights")
    _file_options(parser)
    _run_options(parser, seeded=True)


def _classify(commands: Any) -> None:
    parser = _command(
        commands, "classify", "MODEL QUERIES", "Label series with a model or a training set.",
        _examples(
            "tsir classify small.tsir new.csv -o labels.csv",
            "tsir classify GunPoint GunPoint",
        ),
    )  # fmt: skip
    add = parser.add_argument
    add("model", metavar="MODEL", help=f"a .tsir file; or, for 1-NN on a training set, {DATA}")
    add(
        "queries",
        metavar="QUERIES",
        help="a file, a folder, - for standard input, or a set's test split",
    )
    add("-o", "--output", metavar="OUT", help="write the CSV here, not to standard output")
    add(
        "--reject", type=values.share, metavar="SHARE",
        help="give no label to queries stranger than all but this share of the training set",
    )  # fmt: skip
    add("--plot", metavar="IMAGE", help="draw the least certain queries, with the two best classes")
    _distance_options(parser)
    _file_options(parser)
    _run_options(parser)


def _spot(commands: Any) -> None:
    parser = _command(
        commands, "spot", "MODEL STREAM", "Find and label the events in a stream.",
        _examples(
            "tsir spot gestures.tsir log.csv -o events.csv --plot events.png",
            "cat /dev/ttyACM0 | tsir spot gestures.tsir -",
        ),
    )  # fmt: skip
    add = parser.add_argument
    add("model", metavar="MODEL", help="a .tsir file from tsir train")
    add("stream", metavar="STREAM", help="a log, - for standard input, or demo-stream")
    add("-o", "--output", metavar="OUT", help="write the CSV here, not to standard output")
    add("--plot", metavar="IMAGE", help="draw the events over the signal")
    _file_options(parser)
    _run_options(parser)


def _export(commands: Any) -> None:
    parser = _command(
        commands, "export", "MODEL -o NAME.h", "Write a model as a C header for a microcontroller.",
        _examples("tsir export gestures.tsir -o gestures.h"),
    )  # fmt: skip
    add = parser.add_argument
    add("model", metavar="MODEL", help="what tsir train or tsir reduce wrote")
    add("-o", "--output", metavar="NAME.h", required=True, help="it names the functions too")
    add("--json", action="store_true", help="put one JSON object on standard output")


def _compare(commands: Any) -> None:
    parser = _command(
        commands, "compare", "DATA...", "Compare methods and budgets on one or more sets.",
        _methods() + _examples(
            "tsir compare demo-cbf --plot curves.png",
            "tsir compare walks.csv --methods irm,learned --budgets 5%,10%,osp --resamples 9",
            "tsir compare UCRArchive_2018 -o results.csv --scheduler tcp://head:8786",
        ),
    )  # fmt: skip
    add = parser.add_argument
    add("data", metavar="DATA", nargs="+", help=f"a folder of sets, {DATA}")
    add(
        "--methods", type=values.names, metavar="NAMES",
        help="see below; default: irm,naive-rank,insight,random",
    )  # fmt: skip
    add(
        "--budgets", type=values.budgets, metavar="LIST",
        help="shares, counts, auto or osp; default: 10%%,30%%,50%%,osp",
    )  # fmt: skip
    add("--resamples", type=values.seed, default=0, metavar="N", help="add N stratified splits")
    add("--forest", action="store_true", help="add the shapelet forest as a reference")
    add("-o", "--output", metavar="CSV", help="write a row for each set, split, method and budget")
    add("--plot", metavar="IMAGE", help="draw error against the percentage kept")
    store = parser.add_mutually_exclusive_group().add_argument
    store(
        "--store", metavar="FOLDER", default=".tsir-store",
        help="keep finished cells here, to resume from; default: %(default)s",
    )  # fmt: skip
    store("--no-store", dest="store", action="store_const", const=None, help="compute afresh")
    add("--scheduler", metavar="ADDRESS", help=SCHEDULER)
    _distance_options(parser, "comparing series")
    _file_options(parser)
    _run_options(parser, seeded=True)


def _reproduce(commands: Any) -> None:
    parser = _command(
        commands, "reproduce", "-o OUT", "Rerun the paper's evaluation, and write a report.",
        _examples(
            "tsir reproduce --data UCRArchive_2018 -o report",
            "tsir reproduce --sets GunPoint Coffee -o report",
        ),
    )  # fmt: skip
    add = parser.add_argument
    add(
        "--data", metavar="FOLDER", action="append",
        help="may be repeated, and a later folder's sets win; default: fetch the sets by name",
    )  # fmt: skip
    add("-o", "--output", metavar="OUT", required=True, help="the folder for the report")
    add("--sets", metavar="NAME", nargs="+", help="only these; default: the paper's 44")
    add("--scheduler", metavar="ADDRESS", help=SCHEDULER)
    _run_options(parser, any_backend=False)


def _forest(commands: Any) -> None:
    parser = _command(
        commands, "forest", "TRAIN", "Grow a random shapelet forest, and report its diagnostics.",
        _examples("tsir forest demo-cbf", "tsir forest train.csv --test test.csv --plot why.png"),
    )  # fmt: skip
    add = parser.add_argument
    add("train", metavar="TRAIN", help=DATA)
    add("--test", help="measure the error on these labelled series too")
    add("--trees", dest="n_estimators", type=values.count, metavar="N", help="default: 300")
    add(
        "--shapelets",
        dest="n_shapelets",
        type=values.count,
        metavar="N",
        help="candidates at each node; default: 30, or 2 with --readout linear",
    )
    add("--readout", choices=["votes", "linear"], help="default: votes, as in the paper")
    add("--min-length", type=values.share, metavar="SHARE", help="of a shapelet; default: 2.5%%")
    add("--max-length", type=values.share, metavar="SHARE", help="default: 100%%")
    add("--length-distribution", choices=["log", "uniform"], help="default: log")
    add("--scale-windows", choices=["mixed", "scaled", "raw"], help="default: mixed")
    add("-o", "--output", metavar="MODEL", help="write the forest to this .tsir file")
    add("--plot", metavar="IMAGE", help="draw the most useful shapelets, and their importance")
    _file_options(parser)
    _run_options(parser, seeded=True)


def _distance_options(
    parser: ArgumentParser,
    title: str = "comparing series (a file that reduce wrote brings its own settings)",
) -> None:
    add = parser.add_argument_group(title).add_argument
    add("--window", type=values.or_auto(values.share), help="a share, or auto; default: 10%%")
    add("--metric", choices=["dtw", "cid", "crd"], help="default: dtw")
    add(
        "--normalize", action=BooleanOptionalAction, default="auto",
        help="z-normalise each series; default: if that lowers the leave-one-out error",
    )  # fmt: skip


def _file_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(
        "reading tables (a COLUMN is a name, a number from 1, or last)"
    ).add_argument
    add("--layout", choices=["wide", "long"], help="a row for each series, or for each moment")
    add("--label", metavar="COLUMN", help="the classes; in a folder, also folder, file or file:2")
    add("--query-label", metavar="COLUMN", help="the same, or none, for the test or query file")
    add("--group", metavar="COLUMN", help="such as the subject, whose series stay in one fold")
    add("--time", metavar="COLUMN", help="the time stamps of a long table")
    add("--recording", metavar="COLUMN", help="the ids of a long table's recordings")
    add("--channels", metavar="COLUMNS", help="those to take, with commas between them")
    add("--label-file", metavar="FILE", help="labels with start and end times, such as Audacity's")
    add(
        "--cut",
        type=values.parse_cut,
        metavar="LENGTH",
        help="split recordings into pieces of a number of samples, or a duration such as 2s",
    )
    add(
        "--rate",
        dest="sample_rate",
        type=values.hertz,
        metavar="HZ",
        help="the sample rate of data with no timestamps, or the rate to resample to",
    )
    add("--ignore", metavar="COLUMN", action="append", help="leave it out; may be repeated")
    add("--header", action=BooleanOptionalAction, help="whether the first row names the columns")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, . or ,")
    add("--encoding", help="default: UTF-8")
    add(
        "--no-check-units",
        dest="check_units",
        action="store_false",
        help="accept queries, test series or a stream that seem to be in other units",
    )


def _run_options(parser: ArgumentParser, seeded: bool = False, any_backend: bool = True) -> None:
    add = parser.add_argument_group("running").add_argument
    add("--json", action="store_true", help="put one JSON object on standard output")
    if seeded:
        add("--seed", type=values.seed, default=0, help="for folds and random choices; default: 0")
    if any_backend:
        add("--backend", choices=["auto", "c", "python"], default="auto", help="default: auto")
    add("--jobs", type=values.jobs, default=-1, metavar="N", help="cores to use; default: all")


def _command(commands: Any, name: str, operands: str, summary: str, epilog: str) -> ArgumentParser:
    parser: ArgumentParser = commands.add_parser(
        name, prog=f"tsir {name}", usage=f"tsir {name} {operands} [options]", help=summary,
        description=summary, epilog=epilog, formatter_class=argparse.RawDescriptionHelpFormatter,
    )  # fmt: skip
    return parser


def _methods() -> str:
    lines = "".join(f"  {name:13}{method.summary}\n" for name, method in METHODS.items())
    return f"methods:\n{lines}\n"


def _examples(*commands: str) -> str:
    return "examples:\n" + "\n".join(f"  {command}" for command in commands)
