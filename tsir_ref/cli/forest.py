"""``tsir forest``: grow a shapelet forest, and report its error and diagnostics."""

from argparse import Namespace
from math import isfinite
from time import perf_counter
from typing import Any

from tsir_ref.backends import resolve_backend
from tsir_ref.cli.inputs import (
    check_query_units,
    count_copies,
    query_notes,
    read_options,
    summary,
    test_set,
)
from tsir_ref.cli.outputs import check_can_plot, check_outputs, save_figure
from tsir_ref.cli.recalls import recall_rows, show_recalls
from tsir_ref.cli.terminal import duration, progress_bars, rate, show_facts, show_json, show_table
from tsir_ref.data import Dataset
from tsir_ref.estimators.forest import ShapeletForest, held_out_outcome
from tsir_ref.models.loading import as_meant, read_training_set
from tsir_ref.models.model_file import check_model_name
from tsir_ref.models.outcome import Outcome
lazy from tsir_ref.plots.forest import plot_forest

SCALING = frozendict(scaled=True, raw=False, mixed="mixed")
MEANINGS = {
    "mse": "one tree's mean squared error",
    "bias": "the part that the whole forest makes too",
    "variance": "the part that averaging removes",
    "strength": "the mean margin of the right class",
    "correlation": "how alike the trees' mistakes are",
    "ratio": "correlation / strength^2; lower is better",
    "bound": "Breiman's loose upper bound on the error",
}


def run(arguments: Namespace) -> None:
    backend = resolve_backend(arguments.backend, arguments.jobs)
    check_can_plot(arguments.plot)
    if arguments.output:
        check_model_name(arguments.output)
    train = as_meant(*read_training_set(arguments.train, read_options(arguments)))
    test = test_set(arguments, train)
    check_outputs([arguments.output, arguments.plot], [train.path, test.path if test else None])

    forest = ShapeletForest(oob_score=True, backend=backend, random_state=arguments.seed)
    given = {name: getattr(arguments, name, None) for name in forest.get_params()}
    given |= {"backend": None, "scale_windows": SCALING.get(arguments.scale_windows)}
    forest.set_params(**{name: value for name, value in given.items() if value is not None})
    with progress_bars():
        start = perf_counter()
        forest.fit(train)
        seconds = perf_counter() - start
        check_query_units(arguments, forest.model_, test)
        report = _report(forest, train, test, seconds)
    if arguments.output:
        forest.save(arguments.output)
    if arguments.plot:
        save_figure(plot_forest(forest, train.series, train.y), arguments.plot)
    report |= {"backend": backend.description, "output": arguments.output, "plot": arguments.plot}
    if arguments.json:
        show_json(report)
    else:
        _show(report, train, test)


def _report(forest: Any, train: Dataset, test: Dataset | None, seconds: float) -> dict[str, Any]:
    diagnostics = {
        "mse": forest.oob_decomposition_.mse,
        "bias": forest.oob_decomposition_.bias,
        "variance": forest.oob_decomposition_.variance,
        "strength": forest.oob_strength_.strength,
        "correlation": forest.oob_strength_.correlation,
        "ratio": forest.oob_strength_.ratio,
        "bound": forest.oob_strength_.bound,
    }
    copies, notes = count_copies(train)
    if test:
        notes += query_notes(forest.model_, test)
    held_out = held_out_outcome(forest, train)
    tested = Outcome.of(forest.model_, test) if test else None
    return {
        "readout": forest.readout,
        "error": held_out and held_out.error,
        "classes": recall_rows(train, held_out, tested),
        "copies": copies,
        "trees": forest.n_estimators,
        "shapelets": forest.n_shapelets_,
        "seconds": seconds,
        "oob_error": 1 - forest.oob_score_ if isfinite(forest.oob_score_) else None,
        "test_error": tested and tested.error,
        "diagnostics": {name: v if isfinite(v) else None for name, v in diagnostics.items()},
        "top_shapelets": [
            {
                "values": shapelet.values.tolist(),
                "series": shapelet.series,
                "channel": shapelet.channel,
                "start": shapelet.start,
                "scaled": shapelet.scaled,
                "gain": shapelet.gain,
                "threshold": shapelet.threshold,
                "labels": shapelet.labels,
            }
            for shapelet in forest.top_shapelets()
        ],
        "channel_importances": forest.importances_.sum(axis=1).tolist(),
        "notes": train.named_notes + notes,
    }


def _show(report: dict[str, Any], train: Dataset, test: Dataset | None) -> None:
    how = "out of bag" if report["readout"] == "votes" else "by cross-validation"
    how += "" if train.groups is None else ", by group"
    on_test = f", {rate(report['test_error'])} on the test set" if test else ""
    how = "with no valid way to hold series out" if report["error"] is None else how
    show_facts([("error", f"{rate(report['error'])} {how}{on_test}")])
    show_recalls(report["classes"], tested=bool(test))
    print()
    size = f"{report['trees']:,} trees, {report['shapelets']:,} candidates a node"
    facts = [("train", summary(train)), *([("test", summary(test))] if test else [])]
    facts += [("backend", report["backend"]), *(("note", note) for note in report["notes"])]
    facts.append(("forest", f"{size}, in {duration(report['seconds'])}"))
    show_facts(facts + [("wrote", report[file]) for file in ("output", "plot") if report[file]])
    rows = [(name, MEANINGS[name], rate(value, 4)) for name, value in report["diagnostics"].items()]
    show_table(["votes out of bag", "meaning", "value"], rows, text_columns=2)
