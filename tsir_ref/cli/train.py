"""``tsir train``: learn prototypes and their distance, and report how well they do."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from reprlib import repr as brief
from time import perf_counter
from typing import Any

import numpy as np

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
from tsir_ref.cli.spot import score_facts, score_report
from tsir_ref.cli.terminal import (
    as_rows,
    duration,
    progress_bars,
    rate,
    show_facts,
    show_json,
    show_table,
)
from tsir_ref.data import Dataset
from tsir_ref.estimators.held_out import HeldOut
from tsir_ref.estimators.prototype_classifier import PrototypeClassifier
from tsir_ref.messages import build_message
from tsir_ref.models.loading import as_meant, read_training_set
from tsir_ref.models.model_file import check_model_name
from tsir_ref.models.outcome import Outcome
from tsir_ref.streaming.labelled_stream import read_stream
from tsir_ref.text import counted, printable
lazy from tsir_ref.plots.prototypes import plot_prototypes

MOST_TO_CHECK = 5

Fitted = tuple[Dataset, dict[str, Any], Callable[[dict[str, Any]], None]]
"""The series for a picture, the report, and what prints it."""


def run(arguments: Namespace) -> None:
    backend = resolve_backend(arguments.backend, arguments.jobs)
    check_can_plot(arguments.plot)
    if arguments.output:
        check_model_name(arguments.output)
    classifier = PrototypeClassifier(arguments.keep, backend=backend, random_state=arguments.seed)
    with progress_bars():
        fit = _fit_series if arguments.background is None else _fit_stream
        train, report, show = fit(classifier, arguments)
    if arguments.output:
        classifier.save(arguments.output)
    if arguments.plot:
        save_figure(plot_prototypes(classifier.model_, train), arguments.plot)
    report |= {"backend": backend.description, "output": arguments.output, "plot": arguments.plot}
    if arguments.json:
        show_json(report)
    else:
        show(report)


def _fit_series(classifier: Any, arguments: Namespace) -> Fitted:
    train = as_meant(*read_training_set(arguments.train, read_options(arguments)))
    test = test_set(arguments, train)
    check_outputs([arguments.output, arguments.plot], [train.path, test.path if test else None])
    start = perf_counter()
    classifier.fit(train)
    check_query_units(arguments, classifier.model_, test)
    report = {"seconds": perf_counter() - start} | _report(classifier, train, test)
    return train, report, partial(_show, train=train, test=test)


def _fit_stream(classifier: Any, arguments: Namespace) -> Fitted:
    if arguments.test:
        raise ValueError("a stream takes no --test; give the model and that stream to tsir spot")
    check_outputs([arguments.output, arguments.plot], [Path(arguments.train)])
    stream = read_stream(arguments.train, read_options(arguments), arguments.background)
    start = perf_counter()
    model = classifier.fit_stream(stream, background=arguments.background).model_
    gaps, score = int(np.isnan(stream.values).sum()), classifier.event_score_
    notes = [*stream.notes, *[f"filled {counted(gaps, 'gap')}"] * bool(gaps)]
    notes += [] if score else ["nothing was held out, since some event would be left untaught"]
    wild = counted(len(classifier.outliers_), "window")
    notes += [f"did not learn {wild} with extreme values"] * bool(len(classifier.outliers_))
    columns = {"label": model.classes_, "events": np.unique(stream.labels, return_counts=True)[1]}
    columns |= dict(zip(("shortest", "longest"), model.durations.T, strict=True))
    report = {
        "seconds": perf_counter() - start,
        "samples": stream.input_length,
        "settings": model.described(),
        "classes": [row for k, row in enumerate(as_rows(columns)) if k != model.background],
        "held_out": score_report(score, stream.input_rate),
        "notes": [build_message(t"{arguments.train}: {note}") for note in notes],
    }
    pieces = replace(stream.split_segments(), name=arguments.train)
    return pieces, report, partial(_show_stream, train=pieces)


def _show_stream(report: dict[str, Any], train: Dataset) -> None:
    channels = printable(train.schema.channel_titles, 60)
    facts = [("stream", f"{train.name}: {report['samples']:,} samples of {channels}")]
    facts += [*report["settings"].items(), ("backend", report["backend"])]
    show_facts(facts + [("note", note) for note in report["notes"]])
    rows = [
        [r["label"], r["events"], f"{r['shortest']} to {r['longest']}"] for r in report["classes"]
    ]
    show_table(["event", "count", "usual samples"], rows)
    print()
    facts = [("trained", f"in {duration(report['seconds'])}")]
    facts += [
        ("held out", "the last fifth of each kind of event, or a fifth of the groups")
    ] * bool(report["held_out"])
    facts += score_facts(report["held_out"])
    show_facts(facts + [("wrote", report[file]) for file in ("output", "plot") if report[file]])


def _report(classifier: Any, train: Dataset, test: Dataset | None) -> dict[str, Any]:
    model, held, (copies, notes) = classifier.model_, classifier.held_out_, count_copies(train)
    if test:
        notes += query_notes(model, test)
    if not held:
        if not len(model.novelty_scale):
            notes.append("too few series to hold any out, so confidence is not calibrated")
    elif train.groups is not None and not held.by_group:
        notes.append("no class has two groups, so series were held out singly: errors may be low")
    elif len(np.unique(held.y)) < len(model.classes_):
        notes.append("a class of one series or one group cannot be held out, and has no recall")
    if len(wild := classifier.outliers_):
        names = brief((wild if train.ids is None else train.ids[wild]).tolist())
        notes.append(f"did not learn {len(wild):,} series with extreme values: {names}")
    folded = held and Outcome(model.classes_[held.predicted], model.classes_[held.y])
    tested = Outcome.of(model, test) if test else None
    return {
        "copies": copies,
        "settings": model.described(),
        "held_out": held and {
            "series": len(held.y), "by_group": held.by_group, "error": held.error,
            "interval": held.interval,
        },
        "test_error": tested and tested.error,
        "classes": recall_rows(train, folded, tested),
        "likely_mislabelled": _likely_mislabelled(held, train) if held else [],
        "notes": train.named_notes + notes,
    }  # fmt: skip


def _likely_mislabelled(held: HeldOut, train: Dataset) -> list[dict[str, Any]]:
    places, classes = held.likely_mislabelled[:MOST_TO_CHECK], train.schema.classes
    columns = {
        "series": held.rows[places] if train.ids is None else train.ids[held.rows[places]],
        "label": classes[held.y[places]],
        "predicted": classes[held.predicted[places]],
        "confidence": held.probabilities[places].max(axis=1),
    }
    return as_rows(columns)


def _show(report: dict[str, Any], train: Dataset, test: Dataset | None) -> None:
    facts = [("train", summary(train)), *([("test", summary(test))] if test else [])]
    facts += [*report["settings"].items(), ("backend", report["backend"])]
    show_facts(facts + [("note", note) for note in report["notes"]])
    show_recalls(report["classes"], tested=bool(test))
    if doubtful := report["likely_mislabelled"]:
        rows = [[*list(row.values())[:3], rate(row["confidence"], 3)] for row in doubtful]
        show_table(["check series", "labelled", "looks like", "confidence"], rows, text_columns=3)
    print()
    facts = [("trained", f"in {duration(report['seconds'])}")]
    if held := report["held_out"]:
        low, high = held["interval"]
        how = f"on {held['series']:,} series held out" + " by group" * held["by_group"]
        facts.append(("error", f"{held['error']:.3f} (95%: {low:.3f} to {high:.3f}) {how}"))
    facts += [("error", f"{rate(report['test_error'], 3)} on the test set")] if test else []
    show_facts(facts + [("wrote", report[file]) for file in ("output", "plot") if report[file]])
