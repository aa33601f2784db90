"""``tsir reduce``: shrink a training set, and report what 1-NN DTW loses."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from tsir_ref import reducers
from tsir_ref.cli import reduce_report
from tsir_ref.cli.inputs import check_query_units, given_settings, read_options, test_set
from tsir_ref.cli.outputs import check_can_plot, check_outputs, save_figure
from tsir_ref.cli.terminal import progress_bars
from tsir_ref.data import Dataset, check_saveable
from tsir_ref.methods import METHODS
from tsir_ref.models.loading import read_training_set
from tsir_ref.models.model_file import is_model_file
from tsir_ref.models.neighbors import NeighborsModel
from tsir_ref.models.outcome import Outcome
from tsir_ref.models.reduced_file import extras, save_reduced, settings_path
from tsir_ref.reducers.cost import Cost, cost
from tsir_ref.reducers.reducing import Reduced, reduce
lazy from tsir_ref.plots.classes import plot_classes


def run(arguments: Namespace) -> None:
    reducer, output = _reducer(arguments), arguments.output
    check_can_plot(arguments.plot)
    options, given = read_options(arguments), given_settings(arguments)
    train, asked = read_training_set(arguments.train, options, **given)
    test = None if arguments.no_check else test_set(arguments, train)
    beside = settings_path(Path(output)) if output and not is_model_file(output) else None
    check_outputs([output, beside, arguments.plot], [train.path, test.path if test else None])
    if beside:
        check_saveable(output, train.series.as_loaded(), train.y, **extras(Path(output), train))

    with progress_bars():
        full = NeighborsModel.fit(train, asked, arguments.backend, arguments.jobs)
        check_query_units(arguments, full, test)
        reduced = next(reduce(reducer, full, train))
        if test:
            measured: Cost | None = Cost(Outcome.of(full, test), Outcome.of(reduced.model, test))
        else:
            measured = None if arguments.no_check else cost(reducer, full, train, asked)

    if beside:
        save_reduced(Path(output), reduced.data, reduced.model, reduced.rows is not None)
    elif output:
        reduced.model.save(output)
    if arguments.plot:
        _plot(arguments, train, full, reduced)
    reduce_report.show(arguments, train, test, reduced, measured)


def _reducer(arguments: Namespace) -> Any:
    name, keep = arguments.method, arguments.keep
    reducer = METHODS[name].build(
        reducers, keep=keep, tolerance=arguments.tolerance, random_state=arguments.seed
    )
    if isinstance(reducer, reducers.IRM):
        reducer.edit = not arguments.no_edit
        return reducer
    if arguments.no_edit:
        raise ValueError(f"{name} has no editing step for --no-edit to skip")
    if keep is None:
        raise ValueError(f"{name} has no OSP to stop at; give --keep a share, a count or auto")
    return reducer


def _plot(arguments: Namespace, train: Dataset, full: NeighborsModel, reduced: Reduced) -> None:
    title = f"{Path(train.name).name}, reduced by {arguments.method}"
    title += ", z-normalised" if full.settings.normalize else ""
    save_figure(plot_classes(full, reduced.model, title), arguments.plot)
