"""``tsir classify``: label each query with a model, or by its nearest training series."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np

from tsir_ref.cli.inputs import (
    check_query_units,
    describe_model,
    given_settings,
    query_notes,
    read_options,
    summary,
)
from tsir_ref.cli.outputs import (
    TableWriter,
    check_can_plot,
    check_outputs,
    check_table_name,
    save_figure,
)
from tsir_ref.cli.terminal import as_rows, progress_bars, rate, show_facts, show_json
from tsir_ref.data import Dataset
from tsir_ref.data.label_paths import get_query_options
from tsir_ref.models.loading import load_model, read_training_set
from tsir_ref.models.model import Model
from tsir_ref.models.model_file import is_model_file
from tsir_ref.models.neighbors import NeighborsModel
from tsir_ref.models.outcome import Outcome
from tsir_ref.models.queries import read_queries
from tsir_ref.text import counted
lazy from tsir_ref.models.prototypes import PrototypeModel
lazy from tsir_ref.plots.prototypes import plot_doubts


def run(arguments: Namespace) -> None:
    check_table_name(arguments.output)
    check_can_plot(arguments.plot)
    with progress_bars():
        model, train, queries = _read(arguments)
        if arguments.reject is None:
            check_query_units(arguments, model, queries)
        columns = _columns(model, queries, arguments.reject)
    rows, report = as_rows(columns), _scores(columns)
    notes = (train.named_notes if train else []) + query_notes(model, queries)
    if arguments.plot and isinstance(model, PrototypeModel):
        save_figure(plot_doubts(model, queries), arguments.plot)
    if arguments.output or not arguments.json:
        TableWriter(arguments.output, list(columns)).write_rows(rows)
    if arguments.json:
        settings = model.settings.record() if isinstance(model, NeighborsModel) else None
        show_json({"settings": settings, **report, "notes": notes, "queries": rows})
        return
    if train:
        facts = [("train", summary(train))]
    else:
        facts = [("model", describe_model(arguments.model, model))]
    facts += [("queries", summary(queries)), *model.described().items()]
    _show(arguments, facts + [("note", note) for note in notes], report, len(rows))


def _show(
    arguments: Namespace, facts: list[tuple[str, str]], report: dict[str, Any], count: int
) -> None:
    rejecting = arguments.reject is not None
    for row in report["classes"]:
        labelled = f"{row['queries'] - row['rejected']:,} labelled of " * rejecting
        among = labelled + counted(row["queries"], "query", "queries")
        facts.append(("recall", f"{rate(row['recall'], 3)} for {row['label']} ({among})"))
    facts += [("rejected", f"{report['rejected']:,} of {count:,}, as novel")] * rejecting
    if report["error"] is not None:
        facts.append(("error", rate(report["error"]) + " on the rest" * rejecting))
    facts += [("wrote", path) for path in (arguments.output, arguments.plot) if path]
    show_facts(facts, stderr=not arguments.output)  # standard output may be holding the CSV


def _read(arguments: Namespace) -> tuple[Model, Dataset | None, Dataset]:
    """The model, the training set if it had to be fitted, and the queries."""
    source, options, given = arguments.model, read_options(arguments), given_settings(arguments)
    running = {"backend": arguments.backend, "n_jobs": arguments.jobs}
    if is_model_file(source):
        if list(given.values()) != [None, None, "auto"]:
            raise ValueError(
                f"{source} has its own --window, --metric and --normalize; leave them out"
            )
        model = load_model(source, **running)
        _check_options(arguments, model)
        queries = read_queries(arguments.queries, options, model.schema)
        check_outputs([arguments.output, arguments.plot], [Path(source), queries.path])
        return model, None, queries
    _check_options(arguments, None)
    train, settings = read_training_set(source, options, **given)
    options = get_query_options(options, train.path, arguments.queries)
    queries = read_queries(arguments.queries, options, train.schema)
    check_outputs([arguments.output], [train.path, queries.path])
    return NeighborsModel.fit(train, settings, **running), train, queries


def _check_options(arguments: Namespace, model: Model | None) -> None:
    if (arguments.plot or arguments.reject is not None) and not isinstance(model, PrototypeModel):
        raise ValueError(f"--reject and --plot need a model from tsir train, not {arguments.model}")


def _columns(model: Model, queries: Dataset, reject: float | None) -> dict[str, Any]:
    """A query goes by the file's own id, or else by its place counted from 0."""
    names = np.arange(len(queries.series)) if queries.ids is None else queries.ids
    columns = {"query": names, **model.columns(queries)}
    if reject is not None:
        novelty = columns["novelty"] if "novelty" in columns else model.novelty(queries)
        unlike = novelty > round(1 - reject, 12)
        for name in {"label", "confidence", "runner_up"} & set(columns):
            columns[name] = np.where(unlike, np.array(None), columns[name])
    return columns | ({} if queries.y is None else {"actual": queries.y})


def _scores(columns: dict[str, Any]) -> dict[str, Any]:
    """The error and the recalls are of the queries that got a label."""
    kept = np.array([label is not None for label in columns["label"]])
    report: dict[str, Any] = {"error": None, "rejected": int((~kept).sum()), "classes": []}
    if (actual := columns.get("actual")) is None:
        return report
    outcome = Outcome(columns["label"][kept], actual[kept])
    for label in np.unique(actual).tolist():
        own = actual == label
        counts = {"queries": int(own.sum()), "rejected": int((own & ~kept).sum())}
        report["classes"].append({"label": label, **counts, "recall": outcome.recall(label)})
    return report | {"error": outcome.error if kept.any() else None}
