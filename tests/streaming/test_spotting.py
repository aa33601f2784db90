"""Training from a stream, and spotting: whole, in chunks, and from the command line."""

import csv
import re
import signal
import subprocess
import sys
import tracemalloc
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests import samples
from tests.streaming.examples import (
    CHANNELS,
    LABELS,
    STREAM,
    TRAIN,
    build_log,
    compute_f1,
    find_events,
)
from tsir_ref import DTWClassifier, PrototypeClassifier, Spotter, load_model, make_stream, spot
from tsir_ref.streaming.detector import Event
from tsir_ref.streaming.labelled_stream import Stream
from tsir_ref.streaming.metrics import EventScore
from tsir_ref.streaming.training_windows import Examples

pytestmark = samples.needs_c


def test_it_finds_the_events_and_says_so_of_a_held_out_stretch(classifier):
    events = spot(classifier, STREAM)
    assert compute_f1(events) == 1
    assert all(a.end <= b.start for a, b in pairwise(events))
    assert classifier.event_score_[:3] == (6, 6, 6)
    assert spot(classifier, build_log()[["label", "az", "ax", "ay"]]) == events
    assert spot(classifier, np.ones((3, 500))) == spot(classifier, STREAM[:, :5]) == []


def test_a_model_of_cut_recordings_spots_by_novelty():
    events = find_events(TRAIN[1])
    cuts = [TRAIN[0][:, start:end] for start, end, *_ in events]
    assert (
        compute_f1(spot(PrototypeClassifier().fit(cuts, [e.label for e in events]), STREAM)) > 0.85
    )


@pytest.mark.parametrize("size", [1, 7, 300, 2500])
@pytest.mark.filterwarnings("ignore:the stream has gaps")
def test_chunks_give_the_same_events_within_the_delay(classifier, size):
    stream = STREAM.copy()
    stream[:, :9] = stream[1, 500::37] = stream[:, 1500:1700] = np.nan
    spotter, events = Spotter(classifier), []
    for first in range(0, stream.shape[1], size):
        found = spotter.push(stream[:, first] if size == 1 else stream[:, first : first + size])
        assert all(first < event.end + spotter.delay for event in found)
        events += found + spotter.push(np.empty((3, 0)))
    assert events + spotter.finish() == spot(classifier, stream)
    assert compute_f1(events) > 0.85 and spotter.missing == np.isnan(stream).any(axis=0).sum()


def test_a_gap_is_reported(classifier):
    with pytest.warns(UserWarning, match="first at sample 2"):
        spot(classifier, np.where(np.arange(99) == 2, np.inf, STREAM[:, :99]))


def test_memory_does_not_grow(classifier):
    spotter, held = Spotter(classifier), []
    tracemalloc.start()
    for _ in range(8):
        spotter.push(STREAM)
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[-1] - held[1] < STREAM.nbytes / 4


def test_a_hit_needs_the_label_and_half_the_union():
    actual = [Event(0, 10, "a"), Event(10, 20, "b"), Event(40, 50, "a"), Event(60, 70, "a")]
    spotted = [Event(0, 5, "a"), Event(10, 20, "a"), Event(44, 56, "a"), Event(60, 80, "a")]
    score = EventScore.of([*spotted, Event(90, 99, "b")], actual, 1800)
    assert (score.precision, score.recall, score.false_alarms_an_hour(1)) == (0.4, 0.5, 6)


@pytest.mark.parametrize("grouped", [False, True])
def test_no_window_reaches_into_another_fold(grouped):
    n = len(LABELS)
    clock, groups = (
        np.arange(n, dtype=float)[np.newaxis],
        np.arange(n) * 3 // n if grouped else None,
    )
    examples = Examples(Stream.of(clock, LABELS, groups), "idle")
    data, fold_of = examples.dataset(np.random.default_rng(0)), {}
    for series, fold in zip(data.series, data.groups, strict=True):
        assert all(fold_of.setdefault(t, fold) == fold for t in series[0].tolist())
        assert not grouped or np.ptp(groups[series[0].astype(int)]) == 0
    assert len(set(data.groups)) == (3 if grouped else 5)


@pytest.mark.parametrize(
    ("arguments", "word"),
    [
        ((STREAM.T, LABELS), r"\.T"),
        ((STREAM, LABELS[1:]), "labels"),
        ((STREAM, LABELS, "rest"), "background's label"),
        ((STREAM, np.full_like(LABELS, "idle")), "no events"),
        ((STREAM, np.where(np.arange(len(LABELS)) % 99, "idle", "tap")), "label every sample"),
    ],
)
def test_a_bad_training_stream_is_named(arguments, word):
    with pytest.raises(ValueError, match=word):
        PrototypeClassifier().fit_stream(*arguments)


def test_a_wrong_model_or_chunk_is_named(classifier):
    with pytest.raises(ValueError, match="tsir train"):
        Spotter(DTWClassifier().fit(STREAM, [0, 1, 2]))
    with pytest.raises(ValueError, match=r"not \(3, length\)"):
        Spotter(classifier).push(STREAM.T)


def test_the_command_trains_the_estimators_model(tsir, classifier):
    log = build_log(*TRAIN)
    log.to_csv("log.csv", index=False)
    report = tsir("train log.csv --background idle --keep 6 -o m.tsir --plot m.png --json").json
    assert spot(load_model("m.tsir"), STREAM) == spot(classifier, STREAM)
    assert report["held_out"]["hits"] == 6 and report["held_out"]["false_alarms_an_hour"] == 0
    assert [row["events"] for row in report["classes"]] == [10, 10, 10]


def test_blank_and_numbered_labels(tsir, brief_learning):
    codes = pd.Series(LABELS).map({"idle": "", "circle": "1", "knock": "2", "shake": "3"})
    build_log(labels=codes).to_csv("log.csv", index=False)
    assert "no label as background" in tsir("train log.csv --background 0 --keep 1 -o m.tsir").out
    report = tsir("spot m.tsir log.csv --json").json
    assert report["score"]["actual"] == 24 and report["score"]["f1"] > 0.8
    assert {event["label"] for event in report["events"]} == {1, 2, 3}


def test_the_command_writes_the_events_with_their_times(tsir, classifier, saved):
    Path("log.csv").write_text("\n".join(saved))
    run = tsir("spot m.tsir log.csv --plot events.png")
    expected = [[*e, 20 * e.start, 20 * e.end - 20] for e in spot(classifier, STREAM)]
    assert list(csv.reader(run.out.splitlines()))[1:] == [list(map(str, row)) for row in expected]
    assert "0.0 an hour" in run.err and Path("events.png").stat().st_size


DIALECTS = {
    "reordered": lambda log: log[["az", "ay", "ax"]].assign(battery=3.7).to_csv(index=False),
    "no header": lambda log: log[CHANNELS].to_csv(index=False, header=False, sep=" "),
    "decimal commas": lambda log: log.to_csv(index=False, sep=";", decimal=","),
    "Excel": lambda log: "\N{BOM}" + log.to_csv(index=False, lineterminator="\r\n", quoting=1),
    "a banner": lambda log: "Booting...\n\n" + log.to_csv(index=False, sep="\t"),
    "a long boot": lambda log: "boot step 1 is done\n" * 200 + log.to_csv(index=False),
    "labels only in events": lambda log: log.to_csv(index=False).replace(",idle", ""),
    "thousands": lambda log: log.assign(t_ms=log.t_ms.map("{:,}".format)).to_csv(index=False),
    "stamps": lambda log: log.assign(t_ms=pd.to_datetime(log.t_ms, unit="ms")).to_csv(index=False),
}


@pytest.mark.parametrize("write", DIALECTS.values(), ids=DIALECTS)
def test_other_dialects_give_the_same_events(write, tsir, classifier, saved):
    Path("log.csv").write_bytes(write(build_log()).encode())
    run = tsir("spot m.tsir log.csv --json")
    assert [tuple(e.values())[:4] for e in run.json["events"]] == spot(classifier, STREAM)
    assert run.err == ""


@pytest.mark.parametrize("at", [2, 20, 2000])
@pytest.mark.parametrize(
    "bad",
    [b"I2C error", b"\xff\xfe\x00", b'"oops', b"7,0.1", b"{t},0.1,oops,1,idle", b"{t},,,,idle"],
)
def test_a_bad_line_is_reported_and_does_not_end_the_stream(bad, at, tsir, saved):
    lines = [line.encode() for line in saved]
    is_sample = b"," in bad
    lines[at : at + is_sample] = [bad.replace(b"{t}", lines[at].split(b",")[0])]
    Path("log.csv").write_bytes(b"\n".join(lines))
    run = tsir("spot m.tsir log.csv --json")
    assert re.search(rf"line {at + 1}\b", run.err) and run.err.count("\n") == 1
    assert (run.json["samples"], run.json["missing"]) == (len(LABELS), is_sample)
    assert run.json["score"]["f1"] == 1


def test_numbers_that_are_mostly_unreadable_are_refused(tsir, saved):
    Path("log.csv").write_text(re.sub(r"-([\d.]+)", r"(\1)", "\n".join(saved)))
    run = tsir("spot m.tsir log.csv")
    assert run.status == 1 and "is not a number" in run.err


def test_a_channel_that_starts_unreadable_is_refused(tsir, saved):
    log = build_log()
    channel = log.columns[1]
    log[channel] = log[channel].abs().map("({:.3f})".format)
    log.to_csv("log.csv", index=False)
    run = tsir("spot m.tsir log.csv")
    assert run.status == 1 and f"line 2, column 2 ('{channel}')" in run.err


def test_no_event_spans_a_leap_in_time(tsir, saved):
    log, middle = build_log(), sum(find_events(LABELS)[5][:2]) // 2
    log.loc[middle:, "t_ms"] += 60_000
    log.to_csv("log.csv", index=False)
    run = tsir("spot m.tsir log.csv --json")
    assert f"line {middle + 2}: time jumps" in run.err
    assert not any(e["start"] < middle < e["end"] for e in run.json["events"])
    assert run.json["score"]["hits"] >= 23


def test_standard_input_gives_each_event_before_the_stream_ends(classifier, saved, tmp_path):
    first, *rest = spot(classifier, STREAM)
    enough = 1 + first.end + Spotter(classifier).delay
    command = [sys.executable, "-m", "tsir_ref", "spot", tmp_path / "m.tsir", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        print(*saved[:enough], sep="\n", file=run.stdin, flush=True)
        assert run.stdout.readline().startswith("start,end,label,confidence")
        assert run.stdout.readline().startswith(f"{first.start},{first.end},{first.label},")
        assert len(run.communicate("\n".join(saved[enough:]))[0].splitlines()) == len(rest)


def test_a_channel_at_half_the_rate_is_held_in_training_as_in_spotting():
    train, stream = TRAIN[0].copy(), STREAM.copy()
    train[2, 1::2] = stream[2, 1::2] = np.nan
    spotter = Spotter(PrototypeClassifier(6).fit_stream(train, TRAIN[1]), warn=False)
    assert compute_f1(spotter.push(stream) + spotter.finish()) > 0.95


@pytest.mark.parametrize(
    "clock", [lambda k: np.maximum(k, 20 * k - 1140), lambda k: k // 25 * 475 + k]
)
def test_a_backlog_or_packets_do_not_break_every_event(clock, tsir, saved):
    build_log().assign(t_ms=lambda log: clock(log.index)).to_csv("log.csv", index=False)
    run = tsir("spot m.tsir log.csv --json")
    assert run.json["score"]["hits"] >= 23 and run.err.count("\n") <= 2


def test_an_unchecked_stream_in_other_units_or_with_other_labels_gets_a_note(tsir, saved):
    build_log(100 * STREAM, np.where(LABELS == "idle", "none", LABELS)).to_csv(
        "log.csv", index=False
    )
    notes = " ".join(tsir("spot m.tsir log.csv --json --no-check-units").json["notes"])
    assert "units" in notes and "['none']" in notes


def test_ctrl_c_loses_no_event_that_was_found(tsir, classifier, saved, monkeypatch):
    Path("log.csv").write_text("\n".join(saved))
    add = Spotter.push_values
    monkeypatch.setattr(
        Spotter, "push_values", lambda *a: (add(*a), signal.raise_signal(signal.SIGINT))[0]
    )
    assert tsir("spot m.tsir log.csv -o events.csv").status == 130
    assert pd.read_csv("events.csv").label[:9].tolist() == [
        e.label for e in find_events(LABELS)[:9]
    ]


def test_a_buffer_may_be_filled_again_and_events_come_on_time(classifier):
    stream, _ = make_stream(6, random_state=5)
    spotter, buffer, events = Spotter(classifier), np.empty(3), []
    for sample in stream.T:
        buffer[:] = sample
        events += (found := spotter.push(buffer))
        assert all(spotter.samples == event.end + spotter.delay for event in found)
    assert len(events) >= 5
    assert events + spotter.finish() == spot(classifier, stream)
