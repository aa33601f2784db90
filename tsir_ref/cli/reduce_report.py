"""What ``tsir reduce`` prints, for people and as JSON."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np

from tsir_ref.cli.inputs import count_copies, query_notes, summary
from tsir_ref.cli.terminal import duration, rate, show_facts, show_json, show_table
from tsir_ref.data import Dataset
from tsir_ref.models.model_file import is_model_file
from tsir_ref.models.reduced_file import settings_path
from tsir_ref.reducers.cost import Cost
from tsir_ref.reducers.reducing import Reduced


def show(
    arguments: Namespace, train: Dataset, test: Dataset | None, reduced: Reduced, cost: Cost | None
) -> None:
    report = _report(arguments, train, test, reduced, cost)
    if arguments.json:
        show_json(report)
        return
    facts = [("train", summary(train))]
    if test:
        facts.append(("test", summary(test)))
    elif cost:
        by_group = "" if train.groups is None else ", by group"
        facts.append(("test", f"{cost.folds}-fold cross-validation{by_group}"))
    facts += [*reduced.model.settings.described().items(), ("backend", report["backend"])]
    show_facts(facts + [("note", note) for note in report["notes"]])
    header = ["class", "series", "kept", *(["recall before", "after"] if cost else [])]
    rows = [
        [row["label"], row["series"], row["kept"]]
        + [rate(row[f"recall_{when}"], 3) for when in ("before", "after") if cost]
        for row in report["classes"]
    ]
    show_table(header, rows)
    print()
    show_facts(_summary(report))


def _report(
    arguments: Namespace, train: Dataset, test: Dataset | None, reduced: Reduced, cost: Cost | None
) -> dict[str, Any]:
    model, reducer, (copies, notes) = reduced.model, reduced.reducer, count_copies(train)
    notes = train.named_notes + notes
    if test:
        notes += query_notes(model, test)
    elif not (cost or arguments.no_check):
        notes.append("too few series, groups or recordings to cross-validate; give --test")
    if arguments.keep == "auto" and 2 * len(model.y) > len(train.labels):
        notes.append(_advice(arguments.method))
    edited = getattr(reducer, "edited_indices_", None)
    return {
        "method": arguments.method,
        "backend": model.dtw.backend.description,
        "settings": model.settings.record(),
        "series": len(train.labels),
        "copies": copies,
        "kept": len(model.y),
        "ids": None if model.ids is None else model.ids.tolist(),
        "edited": None if edited is None else len(edited),
        "edited_indices": None if edited is None else edited.tolist(),
        "edited_ids": None if edited is None or train.ids is None else train.ids[edited].tolist(),
        "osp": getattr(reducer, "osp_", None),
        "seconds": reduced.seconds,
        "cost": cost and {
            "folds": cost.folds,
            "error_before": cost.before.error,
            "error_after": cost.after.error,
            "seconds_before": cost.before.seconds,
            "seconds_after": cost.after.seconds,
        },
        "classes": _classes(train, reduced.data, cost),
        "sources": [source.tolist() for source in reducer.sources_],
        "notes": notes,
        "output": arguments.output,
        "plot": arguments.plot,
    }  # fmt: skip


def _advice(method: str) -> str:
    stronger = (
        "" if method == "learned" else "try --method learned, which usually needs far fewer, or "
    )
    return (
        f"{method} could not be shown to do as well with half of these series; "
        f"{stronger}raise --tolerance, or name a budget with --keep"
    )


def _classes(train: Dataset, small: Dataset, cost: Cost | None) -> list[dict[str, Any]]:
    labels, sizes = np.unique(train.labels, return_counts=True)
    return [
        {
            "label": label,
            "series": size,
            "kept": int(np.sum(small.y == label)),
            "recall_before": cost and cost.before.recall(label),
            "recall_after": cost and cost.after.recall(label),
        }
        for label, size in zip(labels.tolist(), sizes.tolist(), strict=True)
    ]


def _summary(report: dict[str, Any]) -> list[tuple[str, str]]:
    n, kept, cost = report["series"], report["kept"], report["cost"]
    how = f"by {report['method']}, in {duration(report['seconds'])}"
    facts = [("kept", f"{kept:,} of {n:,} series ({kept / n:.1%}) {how}")]
    if report["osp"] is not None:
        facts.append(("editing", f"removed {report['edited']:,}"))
        facts.append(("OSP", f"{report['osp']:.1%} ({round(report['osp'] * n):,} series)"))
    if cost:
        errors = rate(cost["error_before"]), rate(cost["error_after"])
        times = duration(cost["seconds_before"]), duration(cost["seconds_after"])
        facts.append(("error", "{} before, {} after".format(*errors)))
        facts.append(("predict", "{} before, {} after".format(*times)))
    if output := report["output"]:
        beside = f", with its settings in {settings_path(Path(output))}"
        facts.append(("wrote", output + ("" if is_model_file(output) else beside)))
    return facts + ([("wrote", report["plot"])] if report["plot"] else [])
