"""``tsir spot`` and ``tsir train --background`` read a file by the rules of `load`."""

import wave
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests import samples
from tests.streaming.examples import CHANNELS, LABELS, STREAM, build_log, find_events, get_events
from tsir_ref import load, make_stream, spot
from tsir_ref.data.options import ReadOptions
from tsir_ref.streaming import lines
from tsir_ref.streaming.labelled_stream import read_stream

pytestmark = samples.needs_c


def save_with_schema(classifier, **changes):
    model = classifier.model_
    replace(model, schema=replace(model.schema, **changes)).save("m.tsir")


def format_rows(template):
    return "".join(template.format(*sample) + "\n" for sample in STREAM.T.tolist())


def format_clock(start, count=STREAM.shape[1], rows_per_stamp=1):
    milliseconds = np.arange(count) // rows_per_stamp * rows_per_stamp * 20
    times = pd.Timestamp(start) + pd.to_timedelta(milliseconds, unit="ms")
    return times.strftime("%H:%M:%S.%f").str[:-3]


def format_serial_monitor():
    times = format_clock("09:15:20", rows_per_stamp=2)
    rows = zip(times, format_rows("{2},{0},{1}").split(), strict=True)
    return "09:15:20.000 -> az,ax,ay\n" + "".join(f"{time} -> {row}\n" for time, row in rows)


def format_with_time(**time):
    return build_log()[CHANNELS].assign(**time).to_csv(index=False)


FORMATS = {
    "serial monitor": format_serial_monitor,
    "name:value": lambda: format_rows("az:{2},ax:{0},ay:{1}"),
    "tuples": lambda: format_rows("({}, {}, {})"),
    "midnight": lambda: format_with_time(time=format_clock("23:59:30")),
    "wraparound": lambda: format_with_time(
        micros=(20_000 * np.arange(len(LABELS)) - 10**7) % 2**32
    ),
    "a row of units": lambda: build_log().to_csv(index=False).replace("\n", "\nms,g,g,g,-\n", 1),
}


@pytest.mark.parametrize("read_size", [2**17, 500])
@pytest.mark.parametrize("format_log", FORMATS.values(), ids=FORMATS)
def test_logger_formats_give_the_same_events(
    format_log, read_size, tsir, classifier, saved, monkeypatch
):
    monkeypatch.setattr(lines, "READ_SIZE", read_size)
    Path("log.txt").write_text(format_log())
    run = tsir("spot m.tsir log.txt --json")
    assert get_events(run.json) == spot(classifier, STREAM)
    assert run.err == "" and run.json["samples"] == len(LABELS)


@pytest.mark.parametrize(
    ("model_names", "header", "template"),
    [
        (("x", "y", "x"), "battery,x,y,x", "3.7,{},{},{}"),
        (("V", "v", "I"), "I,v,V", "{2},{1},{0}"),
    ],
)
def test_channels_match_by_occurrence_and_case(model_names, header, template, tsir, classifier):
    save_with_schema(classifier, channel_names=model_names)
    Path("log.csv").write_text(f"{header}\n{format_rows(template)}")
    assert get_events(tsir("spot m.tsir log.csv --json").json) == spot(classifier, STREAM)


@pytest.mark.parametrize("command", ["spot m.tsir log.csv", "train log.csv --background idle"])
@pytest.mark.parametrize(
    "reorder", [lambda log: log[::-1], lambda log: log.sample(frac=1, random_state=0)]
)
def test_time_out_of_order_is_refused_as_load_refuses_it(command, reorder, tsir, saved):
    reorder(build_log()).to_csv("log.csv", index=False)
    with pytest.raises(ValueError):
        load("log.csv")
    run = tsir(command)
    assert run.status == 1 and "out of order" in run.err and "--time none" in run.err


def test_a_truncated_first_time_does_not_end_the_stream(tsir, saved):
    log = build_log().assign(t_ms=lambda log: log.t_ms + 812_340)
    log.loc[0, "t_ms"] = 340
    log.to_csv("log.csv", index=False)
    run = tsir("spot m.tsir log.csv --json")
    assert run.json["score"]["f1"] == 1 and "line 3:" in run.err


def interleave_devices(id_name, run_length=1):
    other = make_stream(20, random_state=2)
    logs = [build_log().assign(**{id_name: "left"}), build_log(*other).assign(**{id_name: "right"})]
    return pd.concat(logs).sort_index(key=lambda rows: rows // run_length, kind="stable")


@pytest.mark.parametrize("read_size", [2**17, 700])
@pytest.mark.parametrize("run_length", [1, 10])
def test_ids_that_take_turns_are_spotted_apart(
    run_length, read_size, tsir, classifier, saved, monkeypatch
):
    monkeypatch.setattr(lines, "READ_SIZE", read_size)
    log = interleave_devices("device_id", run_length)
    log.to_csv("log.csv", index=False)
    report = tsir("spot m.tsir log.csv --json --plot events.png").json
    assert report["samples"] == len(log) and report["score"]["actual"] == 44
    for name in "left", "right":
        rows = np.flatnonzero(log.device_id == name)
        events = spot(classifier, log[CHANNELS].iloc[rows])
        expected = [(rows[e.start], rows[e.end - 1] + 1, e.label) for e in events]
        found = [(e["start"], e["end"], e["label"]) for e in report["events"] if e["id"] == name]
        assert found == expected and len(found) >= 19


def test_an_ambiguous_column_lists_readings_that_work(tsir, saved):
    interleave_devices("wrist").to_csv("log.csv", index=False)
    run = tsir("spot m.tsir log.csv")
    assert run.status == 1 and "--recording wrist" in run.err
    assert tsir("spot m.tsir log.csv --recording wrist --json").json["score"]["f1"] > 0.95


@pytest.mark.parametrize("separator", ["id", "blank line"])
def test_no_event_spans_two_recordings(separator, tsir, saved):
    middles = [(event.start + event.end) // 2 for event in find_events(LABELS)[1:4]]
    takes = np.searchsorted(middles, np.arange(len(LABELS)), "right")
    log = build_log()[CHANNELS]
    if separator == "id":
        log.assign(take=takes).to_csv("log.csv", index=False)
    else:
        blocks = [rows.to_csv(index=False, header=False) for _, rows in log.groupby(takes)]
        Path("log.csv").write_text("ax,ay,az\n" + "\n".join(blocks))
    events = get_events(tsir("spot m.tsir log.csv --json").json)
    assert len(events) >= 21
    assert not any(event.start < middle < event.end for event in events for middle in middles)


def test_a_label_file_labels_a_stream(tsir, saved):
    build_log().drop(columns="label").to_csv("log.csv", index=False)
    intervals = (f"{e.start / 50}\t{e.end / 50}\t{e.label}\n" for e in find_events(LABELS))
    Path("labels.txt").write_text("".join(intervals))
    score = tsir("spot m.tsir log.csv --label-file labels.txt --json").json["score"]
    assert (score["actual"], score["f1"]) == (24, 1)
    stream = read_stream("log.csv", ReadOptions(label_file="labels.txt"), "idle")
    assert stream.labels.repeat(stream.ends - stream.starts).tolist() == LABELS.tolist()
    assert stream.breaks.tolist() == [0]


def test_a_parquet_file_is_a_stream(tsir, classifier, saved):
    log = build_log()
    log.assign(t_ms=pd.to_datetime(log.t_ms, unit="ms")).to_parquet("log.parquet")
    report = tsir("spot m.tsir log.parquet --json").json
    assert get_events(report) == spot(classifier, STREAM) and report["score"]["f1"] == 1
    first = report["events"][0]
    assert pd.Timestamp(first["start_time"]) == pd.to_datetime(20 * first["start"], unit="ms")


def test_a_wav_file_gives_its_rate(tsir, classifier):
    save_with_schema(classifier, channel_names=None)
    with wave.open("log.wav", "wb") as file:
        file.setparams((3, 2, 100, 0, "NONE", ""))
        file.writeframes((1000 * STREAM.T).repeat(2, axis=0).astype("<i2").tobytes())
    report = tsir("spot m.tsir log.wav --no-check-units --json").json
    assert report["samples"] == 2 * len(LABELS)
    assert any("100 Hz" in note for note in report["notes"])
