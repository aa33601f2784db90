"""Streams at another rate than the model's, or with uneven times."""

import gc
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.signal import resample_poly

from tests import samples
from tests.streaming.examples import (
    CHANNELS,
    LABELS,
    STREAM,
    TRAIN,
    build_log,
    compute_f1,
    find_events,
    get_events,
)
from tsir_ref import PrototypeClassifier, Spotter, load, load_model, spot
from tsir_ref.data.options import ReadOptions
from tsir_ref.streaming.labelled_stream import read_stream

pytestmark = samples.needs_c


def build_log_at(rate, stream=STREAM, labels=LABELS):
    values = resample_poly(stream, rate, 50, axis=1, padtype="edge")
    return build_log(values, labels[np.arange(values.shape[1]) * 50 // rate], 1000 / rate)


def drop_rows(log):
    return log[np.random.default_rng(0).random(len(log)) >= 0.2].reset_index(drop=True)


def add_jitter(log, max_ms):
    return log.assign(t_ms=log.t_ms + np.random.default_rng(0).uniform(-max_ms, max_ms, len(log)))


def change_rate_midway():
    fast = build_log_at(200)
    return fast[(fast.index % 4 == 0) | (fast.index > len(fast) // 2)].reset_index(drop=True)


LOGS = {
    "40 Hz": lambda: build_log_at(40),
    "200 Hz": lambda: build_log_at(200),
    "400 Hz in whole milliseconds": lambda: build_log_at(400).round({"t_ms": 0}),
    "dropped rows": lambda: drop_rows(build_log()),
    "dropped rows at 128 Hz": lambda: drop_rows(build_log_at(128)),
    "irregular": lambda: add_jitter(build_log_at(100), 4.5),
    "packets at 200 Hz": lambda: build_log_at(200).assign(t_ms=lambda log: log.index // 20 * 100),
    "a change of rate": change_rate_midway,
}


@pytest.mark.parametrize("build", LOGS.values(), ids=LOGS)
def test_events_are_found_in_the_inputs_sample_numbers(build, tsir, classifier, saved):
    log = build()
    events = spot(classifier, log)
    assert compute_f1(events, log.label.to_numpy()) > 0.95
    log.to_csv("log.csv", index=False)
    report = tsir("spot m.tsir log.csv --json").json
    assert get_events(report) == events
    assert report["samples"] == len(log) and report["score"]["f1"] > 0.95
    assert any("resampled" in note for note in report["notes"])
    for row in report["events"]:
        assert float(row["start_time"]) == log.t_ms[row["start"]]
        assert float(row["end_time"]) == log.t_ms[row["end"] - 1]


@pytest.mark.parametrize("build", LOGS.values(), ids=LOGS)
def test_chunks_give_the_same_events(build, classifier):
    log = build()[["t_ms", *CHANNELS]]
    spotter = Spotter(classifier)
    edges = np.random.default_rng(0).integers(len(log), size=150)
    events = []
    for rows in np.split(np.arange(len(log)), np.sort(edges)):
        events += spotter.push(log.iloc[rows])
    assert events + spotter.finish() == spot(classifier, log)


@pytest.mark.parametrize("rate", [40, 125])
def test_a_given_rate_is_resampled_within_the_delay(rate, tsir, classifier, saved):
    log = build_log_at(rate)
    values = log[CHANNELS].to_numpy().T
    expected = spot(classifier, values, sample_rate=rate)
    assert compute_f1(expected, log.label.to_numpy()) > 0.95
    spotter = Spotter(classifier, sample_rate=rate)
    events = []
    for sample in values.T:
        found = spotter.push(sample)
        assert all(spotter.samples <= event.end + spotter.delay for event in found)
        events += found
    assert events + spotter.finish() == expected
    log[CHANNELS].to_csv("log.csv", index=False)
    assert get_events(tsir(f"spot m.tsir log.csv --rate {rate} --json").json) == expected
    assert spot(classifier, load("log.csv", sample_rate=rate)) == expected


@pytest.mark.parametrize(
    "times",
    [
        20.0 * np.arange(len(LABELS)),
        20.3 * np.arange(len(LABELS)),
        add_jitter(build_log(), 3).t_ms,
        (np.arange(len(LABELS)) + 17) // 50 * 1000,
    ],
    ids=["exact", "a slow oscillator", "jitter", "whole seconds"],
)
def test_an_even_stream_at_the_models_rate_is_unchanged(times, classifier):
    spotter = Spotter(classifier)
    events = spotter.push(build_log().assign(t_ms=times)) + spotter.finish()
    assert events == spot(classifier, STREAM)
    assert spotter.notes == [] and spotter.delay == Spotter(classifier).delay


@pytest.mark.parametrize(
    ("time_name", "option", "has_note"),
    [("time", "", True), ("time", "--rate 50", False), ("t_ms", "", False)],
)
def test_an_assumed_rate_has_a_note(time_name, option, has_note, tsir, saved):
    build_log().rename(columns={"t_ms": time_name}).to_csv("log.csv", index=False)
    run = tsir(f"spot m.tsir log.csv {option}")
    assert run.status == 0 and ("--rate" in run.err) == has_note


def test_times_do_not_delay_an_event(classifier):
    log = build_log()[find_events(LABELS)[0].start - 2 :][:400]
    spotter = Spotter(classifier)
    delays = []
    for row in range(len(log)):
        delays += [spotter.samples - event.end for event in spotter.push(log[row : row + 1])]
    assert set(delays) == {Spotter(classifier).delay}


FRAMES = {
    "DatetimeIndex": lambda log: log[CHANNELS].set_index(
        pd.to_datetime(log.t_ms.values, unit="ms")
    ),
    "named index": lambda log: log.set_index("t_ms"),
    "timedeltas": lambda log: log[CHANNELS].assign(when=pd.to_timedelta(log.t_ms, unit="ms")),
    "text": lambda log: log[CHANNELS].assign(time=pd.to_datetime(log.t_ms, unit="ms").astype(str)),
    "polars": lambda log: pl.DataFrame(log.to_dict("list")),
}


@pytest.mark.parametrize("convert", FRAMES.values(), ids=FRAMES)
def test_a_frame_gives_its_times(convert, classifier):
    log = build_log_at(200)
    assert spot(classifier, convert(log)) == spot(classifier, log[CHANNELS], sample_rate=200)


def test_a_model_with_no_rate_resamples_nothing(classifier):
    model = replace(classifier.model_, schema=replace(classifier.model_.schema, sample_rate=None))
    log = drop_rows(build_log_at(64))
    expected = spot(model, log[CHANNELS].to_numpy().T)
    assert spot(model, log) == spot(model, log[CHANNELS], sample_rate=64) == expected


def test_memory_does_not_grow_while_resampling(classifier):
    log = drop_rows(build_log_at(100))
    spotter = Spotter(classifier)
    sizes = []
    tracemalloc.start()
    for repeat in range(6):
        spotter.push(log.assign(t_ms=log.t_ms + repeat * 20 * len(LABELS)))
        gc.collect()
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[-1] - sizes[1] < STREAM.nbytes / 4


@pytest.mark.parametrize("rate", [0, -5, "fast", 0.01])
def test_a_bad_rate_is_refused(rate, classifier):
    with pytest.raises(ValueError, match="rate"):
        Spotter(classifier, sample_rate=rate)


def test_frames_with_times_out_of_order_are_refused(classifier):
    with pytest.raises(ValueError, match="sort"):
        spot(classifier, build_log()[::-1])
    with pytest.raises(ValueError, match="sort"):
        PrototypeClassifier().fit_stream(build_log().drop(columns="label")[::-1], LABELS)


def test_several_loaded_recordings_are_refused(classifier):
    with pytest.raises(ValueError, match="1 recording"):
        spot(classifier, load(build_log()))


@pytest.mark.parametrize(("rate", "option"), [(50, None), (200, 50)])
def test_a_training_stream_is_evened_out_with_its_labels(rate, option, tmp_path):
    drop_rows(build_log_at(rate)).to_csv(tmp_path / "log.csv", index=False)
    stream = read_stream(str(tmp_path / "log.csv"), ReadOptions(sample_rate=option), "idle")
    length = stream.values.shape[1]
    assert stream.sample_rate == 50 and abs(length - len(LABELS)) <= 2
    assert np.median(np.abs(stream.values - STREAM[:, :length])) < 0.02
    assert np.mean(stream.labels.repeat(stream.ends - stream.starts) == LABELS[:length]) > 0.99


@pytest.mark.parametrize("recording_count", [1, 2])
def test_a_training_stream_may_end_in_a_short_packet(recording_count, tmp_path):
    log = build_log()[:2001].assign(t_ms=lambda log: log.index // 20 * 400 + log.index % 20 // 4)
    pd.concat([log] * recording_count).to_csv(tmp_path / "log.csv", index=False)
    stream = read_stream(str(tmp_path / "log.csv"), ReadOptions(), "idle")
    assert stream.sample_rate == 50 and len(stream.breaks) == recording_count
    assert stream.values == pytest.approx(np.tile(STREAM[:, :2001], recording_count))


@pytest.mark.parametrize("time", [17_950, np.nan])
def test_a_faulty_time_in_a_training_stream_is_refused(time, tmp_path):
    log = build_log(period_ms=20.0)
    log.loc[900, "t_ms"] = time
    log.to_csv(tmp_path / "log.csv", index=False)
    with pytest.raises(ValueError, match="line 902"):
        read_stream(str(tmp_path / "log.csv"), ReadOptions(), "idle")


def test_train_resamples_to_the_given_rate(tsir, brief_learning):
    log = build_log_at(200, *TRAIN)
    log.to_csv("log.csv", index=False)
    report = tsir("train log.csv --background idle --rate 50 --keep 1 -o m.tsir --json").json
    model = load_model("m.tsir")
    assert model.sample_rate == 50 and report["samples"] == len(log)
    assert compute_f1(spot(model, STREAM)) > 0.8


def test_a_frames_time_is_the_rate_and_not_a_channel(classifier):
    assert classifier.model_.sample_rate == 50
    assert classifier.model_.schema.channel_names == tuple(CHANNELS)
