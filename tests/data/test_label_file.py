"""Labels that another file gives as start and end times. Each log's values are its row indices."""

import json
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from scipy.io import wavfile

from tsir_ref.cli import main
from tsir_ref.data import load

ROW_COUNT = 60
START = datetime(2024, 3, 5, 23, 59, 58)
TIMESTAMPS = [START + timedelta(milliseconds=100 * row) for row in range(ROW_COUNT)]
CLOCKS = {
    "none": {},
    "unitless": {"time": np.cumsum(np.full(ROW_COUNT, 0.1)) - 0.1},
    "float32": {"time_s": np.arange(ROW_COUNT, dtype=np.float32) / 10 + 1000},
    "integer": {"time": 5000 + 100 * np.arange(ROW_COUNT)},
    "milliseconds": {"time_ms": 5000 + 100 * np.arange(ROW_COUNT)},
    "timestamps": {"time": TIMESTAMPS},
}
AUDACITY = "0.300000\t1.100000\tsit\n1.100000\t2.300000\tsit\n4.100000\t5.700000\twalk fast\n"
EXPECTED_ROWS = [[*range(3, 11)], [*range(11, 23)], [*range(41, 57)]]


@pytest.fixture(autouse=True)
def change_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def build_log(clock):
    return pd.DataFrame({**CLOCKS[clock], "x": np.arange(ROW_COUNT, dtype=float)})


def write_log(directory, labels, name="log.csv"):
    directory.mkdir(parents=True, exist_ok=True)
    build_log("unitless").to_csv(directory / name, index=False)
    if labels:
        (directory / "labels.csv").write_text(labels)
    return directory / name


def format_table(header, rows, delimiter=","):
    labelled = zip(["sit", "sit", "walk fast"], rows, strict=True)
    return "\n".join(
        [header, *(delimiter.join([label, *row.split("|")]) for label, row in labelled)]
    )


SECONDS = ["0.3|1.1", "1.1|2.3", "4.1|5.7"]
MILLISECONDS = ["5300|6100", "6100|7300", "9100|10700"]
DATES = [f"{TIMESTAMPS[rows[0]]}|{TIMESTAMPS[rows[-1] + 1]}" for rows in EXPECTED_ROWS]
TIMES_OF_DAY = ["23:59:58.3|23:59:59.1", "23:59:59.1|00:00:00.3", "00:00:02.1|00:00:03.7"]
CASES = [
    ("unitless", format_table("label,start,end", SECONDS), {}),
    ("unitless", format_table("what;from;to", SECONDS, ";").replace(".", ","), {}),
    ("unitless", format_table("trial_type,onset,duration", ["0.3|.8", "1.1|1.2", "4.1|1.6"]), {}),
    ("unitless", AUDACITY, {}),
    ("float32", AUDACITY, {}),
    ("integer", format_table("label,label_start,label_end", MILLISECONDS), {}),
    ("integer", AUDACITY, {"sample_rate": 10.1}),
    ("milliseconds", format_table("label,start,stop", MILLISECONDS), {}),
    (
        "milliseconds",
        format_table("label,Start (s),duration_ms", ["5.3|800", "6.1|1200", "9.1|1600"]),
        {},
    ),
    ("milliseconds", format_table("label,start_sample,end_sample", ["3|11", "11|23", "41|57"]), {}),
    ("milliseconds", AUDACITY, {}),
    ("timestamps", format_table("activity,start_time,end_time", DATES), {}),
    ("timestamps", format_table("activity,start,end", TIMES_OF_DAY), {}),
    ("timestamps", format_table("label,start_s,end_s", SECONDS), {}),
    ("timestamps", AUDACITY, {}),
    ("none", format_table("label,start,end", SECONDS), {"sample_rate": 10}),
    ("none", format_table("label,start,end", ["3|11", "11|23", "41|57"]), {}),
    ("none", AUDACITY, {"sample_rate": 10}),
]


@pytest.mark.parametrize(("clock", "labels", "options"), CASES)
def test_intervals_select_their_rows_in_files_and_frames(tmp_path, clock, labels, options):
    (tmp_path / "labels.txt").write_text(labels)
    build_log(clock).to_csv("log.csv", index=False)
    for source in "log.csv", build_log(clock):
        data = load(source, label_file="labels.txt", **options)
        assert [series.tolist() for series in data.X] == EXPECTED_ROWS
        assert data.y.tolist() == ["sit", "sit", "walk fast"]
        assert any("24 rows" in note for note in data.notes)


def test_audacity_labels_select_exact_audio_samples(tmp_path):
    rate = 44_100
    wavfile.write("a.wav", rate, np.arange(30_000, dtype=np.int16))
    bounds = np.sort(np.random.default_rng(0).choice(3000, 40, replace=False)).reshape(-1, 2) * 10
    lines = [
        f"{start / rate:.6f}\t{end / rate:.6f}\tcall\n\\\t-1.0\t900.5\n" for start, end in bounds
    ]
    (tmp_path / "a.txt").write_text("0.010000\t0.010000\tclick\n" + "".join(lines[::-1]))
    data = load("a.wav", label_file="a.txt")
    assert [(x * 2**15).tolist() for x in data.X] == [[*range(*pair)] for pair in bounds]
    assert data.sample_rate == rate
    assert any("1 point label" in note for note in data.notes)


@pytest.mark.parametrize(
    ("clock", "names", "times"),
    [("none", "", ""), ("milliseconds", ",start_time,end_time", ",0,0")],
)
def test_spotted_events_are_row_indices_and_may_overlap(tmp_path, clock, names, times):
    events = f"start,end,label,confidence{names}\n3,12,a,0.9{times}\n10,23,'=b,0.8{times}\n"
    (tmp_path / "events.csv").write_text(events)
    X, y = load(build_log(clock), label_file="events.csv", sample_rate=10)
    assert [series.tolist() for series in X] == EXPECTED_ROWS[:2]
    assert y.tolist() == ["a", "=b"]


@pytest.mark.parametrize(
    ("clock", "labels", "message"),
    [
        ("unitless", "label,start,end\na,0,2\nb,1.5,3", "lines 2 and 3 overlap"),
        ("unitless", "label,start,end\na,2,1", "line 2: .* ends before it starts"),
        ("unitless", "label,start,end\na,0,2000\nb,2000,4000", "line 3: .* holds no sample"),
        ("milliseconds", "label,start_s,end_s\na,0,2", "holds no sample.* 5000 to 10900"),
        ("unitless", "label,start,end\na,0,soon", "line 2, 'end': 'soon' is not a time"),
        ("unitless", "label,start,end\n,0,1", "line 2: the label is missing"),
        ("unitless", "label,start\na,0", "named as the end or duration"),
        ("unitless", "a,0,1\nb,1,2", "expected a header"),
        ("unitless", "", "no intervals"),
        ("unitless", "1.0\t1.0\tclick", "only point labels"),
        ("unitless", format_table("label,start,end", DATES), "no column of timestamps"),
        ("milliseconds", "label,start,duration_s\na,5000,1", "name the unit of both"),
        ("integer", AUDACITY, "pass sample_rate="),
        ("none", AUDACITY, "pass sample_rate="),
    ],
)
def test_bad_label_files_are_refused(tmp_path, clock, labels, message):
    (tmp_path / "labels.txt").write_text(labels)
    with pytest.raises(ValueError, match=rf"labels\.txt: .*{message}"):
        load(build_log(clock), label_file="labels.txt")


def test_a_log_whose_time_restarts_is_refused(tmp_path):
    (tmp_path / "labels.txt").write_text(AUDACITY)
    with pytest.raises(ValueError, match=r"restarts .* on row 60"):
        load(pd.concat([build_log("unitless")] * 2), label_file="labels.txt")


def test_a_set_of_series_takes_no_label_file():
    np.savez("a.npz", X=np.eye(3))
    for source in "a.npz", "demo-cbf":
        with pytest.raises(ValueError, match="label_file= is for a log"):
            load(source, label_file="labels.txt")


def test_a_relative_path_is_sought_in_the_working_directory_and_then_beside_the_log(tmp_path):
    log = write_log(tmp_path / "take", "label,start,end\nbeside,0,2")
    with pytest.raises(ValueError, match=r"there is no file .*other\.csv"):
        load(log, label_file="other.csv")
    assert load(log, label_file="labels.csv").y.tolist() == ["beside"]
    (tmp_path / "labels.csv").write_text("label,start,end\nworking,0,2")
    assert load(log, label_file="labels.csv").y.tolist() == ["working"]


def test_each_log_of_a_directory_takes_the_label_file_beside_it(tmp_path):
    write_log(tmp_path / "takes" / "1", "label,start,end\nsit,0,2\nwalk,2,4")
    write_log(tmp_path / "takes" / "2", "label,start,end\nwalk,1,3")
    (tmp_path / "labels.csv").write_text("label,start,end\nworking,0,2")
    X, y = load(tmp_path / "takes", label_file="labels.csv")
    assert X[:, 0].tolist() == [0, 20, 10]
    assert y.tolist() == ["sit", "walk", "walk"]


@pytest.mark.parametrize(
    ("queries", "expected_count"), [("train/new.csv", 1), ("other/log.csv", 1), ("own/log.csv", 3)]
)
def test_queries_never_take_the_training_intervals(tmp_path, capsys, queries, expected_count):
    write_log(tmp_path / "train", "label,start,end\nsit,0,3\nwalk,3,6")
    write_log(tmp_path / "train", None, "new.csv")
    write_log(tmp_path / "other", None)
    write_log(tmp_path / "own", "label,start,end\nsit,0,2\nsit,2,4\nwalk,4,6")
    (tmp_path / "labels.csv").write_text("label,start,end\nsit,0,3\nwalk,3,6")
    options = ["--label-file", "labels.csv", "--no-normalize", "--window", "10%", "--json"]
    assert not main(["classify", "train/log.csv", queries, *options])
    assert len(json.loads(capsys.readouterr().out)["queries"]) == expected_count


def test_a_test_log_with_no_labels_of_its_own_is_refused(tmp_path, capsys):
    write_log(tmp_path, "label,start,end\nsit,0,1.5\nsit,1.5,3\nwalk,3,4.5\nwalk,4.5,6")
    build_log("unitless")[:30].to_csv("new.csv", index=False)
    assert main(["reduce", "log.csv", "--test", "new.csv", "--label-file", "labels.csv"])
    assert "new.csv has no labels" in " ".join(capsys.readouterr().err.split())
