"""``tsir compare``: methods by budgets, on one or more sets."""

from argparse import Namespace
from collections import Counter
from itertools import groupby
from typing import Any

from tsir_ref.cli.inputs import given_settings, read_options
from tsir_ref.cli.outputs import check_can_plot, check_outputs, save_figure
from tsir_ref.cli.terminal import duration, progress_bars, rate, show_facts, show_json, show_table
from tsir_ref.experiments.grid import DEFAULT_BUDGETS, DEFAULT_METHODS, NoResultsError, compare
from tsir_ref.experiments.results import FOREST, FULL, Comparison, Row, average, serialize_row
from tsir_ref.experiments.sources import files_of, find_sources
from tsir_ref.messages import build_message, format_percentage
from tsir_ref.text import counted
lazy from tsir_ref.plots.curves import plot_curves


def run(arguments: Namespace) -> int:
    """The status is 1 if a set failed."""
    check_can_plot(arguments.plot)
    check_outputs([arguments.output, arguments.plot], files_of(find_sources(arguments.data)))
    try:
        with progress_bars():
            comparison = compare(
                arguments.data,
                arguments.methods or DEFAULT_METHODS,
                arguments.budgets or DEFAULT_BUDGETS,
                resamples=arguments.resamples,
                forest=arguments.forest,
                random_state=arguments.seed,
                store=arguments.store,
                n_jobs=arguments.jobs,
                scheduler=arguments.scheduler,
                backend=arguments.backend,
                check_units=arguments.check_units,
                **given_settings(arguments),
                **vars(read_options(arguments)),
            )
    except NoResultsError as error:  # --json reports the failures too
        comparison = error.comparison
    if comparison.rows and arguments.output:
        comparison.to_csv(arguments.output)
    if comparison.rows and arguments.plot:
        save_figure(plot_curves(comparison.rows), arguments.plot)
    if comparison.rows or arguments.json:
        _show(arguments, comparison)
    failures = comparison.failures.items()
    show_facts((("failed", build_message(t"{name}: {why}")) for name, why in failures), stderr=True)
    return 1 if comparison.failures else 0


def _show(arguments: Namespace, comparison: Comparison) -> None:
    notes, reused = comparison.notes, comparison.reused
    statistics = _statistics(comparison)
    if arguments.json:
        rows = [serialize_row(row) for row in comparison.rows]
        found = {"rows": rows, "statistics": statistics, "failures": comparison.failures}
        show_json(found | {"notes": notes, "reused": reused})
        return
    show_facts(("note", note) for note in notes)
    if arguments.resamples:
        show_facts([("splits", _format_split_counts(comparison.rows))])
    for name, of_set in groupby(average(comparison.rows), lambda row: row.dataset):
        header = [name, "budget", "kept", "share", "error", "fit", "predict"]
        show_table(header, map(_cells, of_set), text_columns=2)
    for _, at_budget in groupby(statistics, lambda entry: repr(entry["budget"])):
        _show_statistics(list(at_budget))
    facts = [("reused", f"{counted(reused, 'cell')} from {arguments.store}")] if reused else []
    facts += [("wrote", path) for path in (arguments.output, arguments.plot) if path]
    if facts:
        print()
        show_facts(facts)


def _format_split_counts(rows: list[Row]) -> str:
    split_counts = Counter(row.dataset for row in rows if row.method == FULL).values()
    limits = sorted({min(split_counts), max(split_counts)})
    return "each figure is the mean of " + " to ".join(f"{limit:,}" for limit in limits)


def _cells(row: Row) -> list[object]:
    budget = "" if row.method in (FULL, FOREST) else _budget_name(row.budget)
    times = duration(row.fit_seconds), duration(row.predict_seconds)
    return [row.method, budget, row.kept, f"{row.kept / row.series:.1%}", rate(row.error), *times]


def _budget_name(budget: object) -> str:
    return format_percentage(budget) if isinstance(budget, float) else str(budget or "osp")


def _statistics(comparison: Comparison) -> list[dict[str, Any]]:
    """With several sets: at each budget, each method's rank, and the first one's record on it."""
    rows, entries = comparison.rows, []
    if len({row.dataset for row in rows}) < 2:
        return []
    reducing = [row for row in rows if row.method not in (FULL, FOREST)]
    references = [name for name in (FULL, FOREST) if comparison.errors(name)]
    for key, budget in {repr(row.budget): row.budget for row in reducing}.items():
        methods = list(dict.fromkeys(row.method for row in reducing if repr(row.budget) == key))
        for method, rank in comparison.mean_ranks(methods + references, budget).items():
            errors = comparison.errors(method, budget).values()
            record = comparison.wins_draws_losses(method, methods[0], budget)
            entries.append(
                {
                    "budget": budget,
                    "method": method,
                    "mean_error": sum(errors) / len(errors),
                    "mean_rank": rank,
                    "against": methods[0],
                    "wins": record.wins,
                    "draws": record.draws,
                    "losses": record.losses,
                    "wilcoxon_p": comparison.wilcoxon(method, methods[0], budget),
                }
            )
    return entries


def _show_statistics(entries: list[dict[str, Any]]) -> None:
    first = entries[0]["against"]
    title = f"all sets at {_budget_name(entries[0]['budget'])}"
    header = [title, "mean error", "mean rank", f"wins/draws/losses against {first}", "Wilcoxon p"]
    rows = []
    for entry in entries:
        record = ["{wins}/{draws}/{losses}".format(**entry), f"{entry['wilcoxon_p']:.2g}"]
        means = rate(entry["mean_error"]), rate(entry["mean_rank"], 2)
        rows.append([entry["method"], *means, *(["", ""] if entry["method"] == first else record)])
    show_table(header, rows)
