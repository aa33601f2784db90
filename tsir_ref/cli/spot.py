"""``tsir spot``: write a row for each event in a stream, as soon as it is certain."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tsir_ref.cli.inputs import read_options
from tsir_ref.cli.outputs import (
    TableWriter,
    check_can_plot,
    check_outputs,
    check_table_name,
    save_figure,
)
from tsir_ref.cli.signals import InterruptibleReader, handle_stop_signals
from tsir_ref.cli.terminal import rate, show_facts, show_json
from tsir_ref.messages import prefix_errors
from tsir_ref.models.loading import load_model
from tsir_ref.streaming.event_log import EventRecorder, EventRow
from tsir_ref.streaming.metrics import EventScore
from tsir_ref.streaming.reader import Chunk, open_stream
from tsir_ref.streaming.spotter import Spotter
from tsir_ref.text import counted
lazy from tsir_ref.plots.events import plot_events

PLOT_LENGTH = 240
"""A picture has room for a stream of this many longest windows."""


def run(arguments: Namespace) -> int:
    output = arguments.output
    check_table_name(output)
    check_can_plot(arguments.plot)
    check_outputs([output, arguments.plot], [Path(arguments.model), Path(arguments.stream)])
    model = load_model(
        arguments.model,
        backend=arguments.backend,
        n_jobs=arguments.jobs,
        check_units=arguments.check_units,
    )
    Spotter(model)  # Refuse a model that cannot spot, before waiting for the stream.
    source = open_stream(arguments.stream, read_options(arguments), model.schema)
    create_spotter = partial(Spotter, model, sample_rate=source.sample_rate, warn=False)
    recorder = EventRecorder(create_spotter, source, PLOT_LENGTH if arguments.plot else 0)
    reader = InterruptibleReader()
    with handle_stop_signals(reader.request_stop), prefix_errors(arguments.stream):
        rows = _write_events(arguments, reader.read_items(source.chunks), recorder)
    if arguments.plot:
        track = recorder.tracks[0]
        figure = plot_events(
            model.schema,
            np.hstack(track.plotted_values),
            track.spotter.samples,
            track.spotted,
            track.get_labelled_events(),
        )
        save_figure(figure, arguments.plot)

    _show_report(arguments, source.notes + recorder.list_notes(), recorder, rows)
    if reader.error:
        sample_count = sum(spotter.samples for spotter in recorder.spotters)
        raise OSError(
            f"{arguments.stream}: reading failed after {counted(sample_count, 'sample')}: "
            f"{reader.error.strerror}. The events up to there were written"
        )
    return reader.exit_status


def _write_events(
    arguments: Namespace, chunks: Iterator[Chunk], recorder: EventRecorder
) -> list[EventRow]:
    """Write each event as soon as it is certain, and return the rows that ``--json`` needs."""
    writer = TableWriter(arguments.output, recorder.header)
    writes_csv = arguments.output or not arguments.json
    json_rows = []
    for rows in map(recorder.push, chunks):
        # An existing file is replaced only once there is an event, or the stream has ended.
        if writes_csv and (rows or not arguments.output):
            writer.write_rows(rows)
        if arguments.json:
            json_rows += rows
    last_rows = recorder.finish()
    if writes_csv:
        writer.write_rows(last_rows)
    return json_rows + last_rows


def _show_report(
    arguments: Namespace, notes: list[str], recorder: EventRecorder, rows: list[EventRow]
) -> None:
    spotters = recorder.spotters
    output = arguments.output
    sample_count = sum(spotter.samples for spotter in spotters)
    missing_count = sum(spotter.missing for spotter in spotters)
    delay = max(spotter.delay for spotter in spotters)
    score = score_report(recorder.compute_score(), spotters[0].get_mean_rate())
    if arguments.json:
        counts = {"samples": sample_count, "missing": missing_count, "delay": delay}
        show_json({**counts, "score": score, "notes": notes, "events": rows})
        return
    stream = f"{arguments.stream}: {counted(sample_count, 'sample')}"
    if missing_count:
        stream += f", of which {missing_count:,} lack values"
    facts = [("model", f"{arguments.model}: {spotters[0].model}"), ("stream", stream)]
    facts += [("note", note) for note in notes]
    event_count = sum(len(track.spotted) for track in recorder.tracks)
    facts.append(("events", f"{event_count:,}, each within {delay:,} samples of its end"))
    facts += score_facts(score) + [("wrote", path) for path in (output, arguments.plot) if path]
    show_facts(facts, stderr=not output)


def score_report(score: EventScore | None, hertz: float | None) -> dict[str, Any] | None:
    if score is None:
        return None
    hourly = score.false_alarms_an_hour(hertz) if hertz else None
    return {
        "hits": score.hits,
        "spotted": score.spotted,
        "actual": score.actual,
        "samples": score.samples,
        "precision": score.precision,
        "recall": score.recall,
        "f1": score.f1,
        "false_alarms_an_hour": hourly,
    }


def score_facts(score: dict[str, Any] | None) -> list[tuple[str, str]]:
    if score is None:
        return []
    alarms = f"{score['spotted'] - score['hits']:,} in {counted(score['samples'], 'sample')}"
    hourly = score["false_alarms_an_hour"]
    alarms += "; pass --rate for those an hour" if hourly is None else f", or {hourly:.1f} an hour"
    return [
        ("precision", f"{rate(score['precision'], 3)} of {score['spotted']:,} spotted"),
        ("recall", f"{rate(score['recall'], 3)} of {counted(score['actual'], 'event')}"),
        ("F1", rate(score["f1"], 3)),
        ("false alarms", alarms),
    ]
