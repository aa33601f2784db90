"""A directory takes its classes from its paths, and leaves nothing out in silence."""

import re
import wave

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.data.directory_helpers import format_rows, load_advised_readings, write_file
from tsir_ref import load

X = np.random.default_rng(0).normal(size=(6, 2, 10)).round(2)


def write_takes(directory, pattern, classes=("sit_down", "wave"), header="ax,ay\n"):
    for i, x in enumerate(X):
        name = pattern.format(y=classes[i // 3], i=i + 8, k=i % 3, who=["ann", "bo", "cy"][i % 3])
        write_file(directory / name, format_rows(header, *x))
    return directory


def write_named(directory, names):
    for index, name in enumerate(names.split()):
        write_file(directory / f"{name}.csv", "ax,ay\n" + f"{index}.5,1.5\n2.5,0.5\n" * 3)
    return directory


def list_advised_labels(directory):
    return [data[1].tolist() for data in load_advised_readings(directory) if data[1] is not None]


@pytest.mark.parametrize(
    "pattern",
    [
        "{y}/{i}.csv",
        "{y}/take{k}.txt",
        "{y}/{y}_{k}.csv",
        "export/{y}/{k}.log",
        "{y}_{i}.csv",
        "{y}-{k:02}.csv",
        "{y}{k}.csv",
        "{y} ({k}).csv",
        "{i}_{y}.csv",
        "take{i}_{y}_imu.csv",
        "{y}_acc_{k}.csv",
        "{y}_{k}_acc.csv",
        "imu_{i}_{y}.csv",
        "{y}_3f9a{i:02}.csv",
        "{y}_2024-01-05_{k}.csv",
        "{y}_2024_01_05_10_11_{i:02}.csv",
        "{y}.9f{k}a.gf.csv",
        "{y}.2tvg3h1{k}.ingestion-6d4.s1.csv",
        "{y}_s{k}_2024-01-{i}.csv",
        "{y}_20240105_1200{i:02}.csv",
        "{y}/take{k}/Raw Data.csv",
        "{y}/{k}/Raw Data.csv",
        "{y}/Acceleration 2024-01-05 10-11-{i:02}/Raw Data.csv",
        "{y}/{y}{k}-2024-01-05_10-11-{i:02}/Accelerometer.csv",
        "{y}-2024-01-05_10-11-{i:02}/Accelerometer.csv",
        "{y}_take{k}/data.csv",
    ],
)
@pytest.mark.parametrize("header", ["ax,ay\n", "flow,level\n", ""])
def test_takes_load_with_no_options(tmp_path, pattern, header):
    write_takes(tmp_path, pattern, header=header)
    write_file(tmp_path / "README.txt", "Recorded in 2024")
    write_file(tmp_path / ".hidden.csv", "nothing")
    data = load(tmp_path)
    assert_array_equal(data[0], X)
    assert data[1].tolist() == ["sit_down"] * 3 + ["wave"] * 3
    assert "6 files" in data.decision
    assert all((tmp_path / name).is_file() for name in data.ids)


@pytest.mark.parametrize("pattern", ["{y}/{k}.csv", "{y}_{k}.csv", "{y}.{i}.csv"])
def test_numbered_classes(tmp_path, pattern):
    data = load(write_takes(tmp_path, pattern, classes=(2, 10)))
    assert data[1].tolist() == [2, 2, 2, 10, 10, 10]


@pytest.mark.parametrize("classes", [("class1", "class2"), ("flex", "punch")])
def test_file_per_class_is_cut_into_one_group_each(tmp_path, classes):
    for name, takes in zip(classes, (X[:3], X[3:]), strict=True):
        write_file(tmp_path / f"{name}.csv", format_rows("ax,ay\n", *np.hstack(takes)))
    data = load(tmp_path, cut=10)
    assert_array_equal(data[0], X)
    assert_array_equal(data[1], np.repeat(classes, 3))
    assert data.groups.tolist() == [0, 0, 0, 1, 1, 1]


def test_file_per_class_may_be_wide(tmp_path):
    series = np.tile(X[:, 0], 4)
    for name, rows in ("a", series[:3]), ("b", series[3:]):
        np.savetxt(tmp_path / f"{name}.csv", rows, delimiter=",")
    assert_array_equal(load(tmp_path)[0], series)


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        ("fault_1_01 fault_1_02 fault_2_01 normal_01", "fault_1 fault_1 fault_2 normal"),
        ("fault_1_take1 fault_2_take1 normal_take1", "fault_1 fault_2 normal"),
        ("eeg_N200 eeg_P300", "N200 P300"),
        ("eeg_N200_1 eeg_P100_1 eeg_P300_1 rest_1", "eeg_N200 eeg_P100 eeg_P300 rest"),
        ("heart_S1_1 heart_S2_1 noise_1", "heart_S1 heart_S2 noise"),
        ("fault1 fault2 normal", "fault1 fault2 normal"),
        ("gesture1_1 gesture1_2 gesture2_1 idle_1", "gesture1 gesture1 gesture2 idle"),
        ("run_10kmh_1 walk_2.5kmh_1 walk_2.7kmh_1", "run_10kmh walk_2.5kmh walk_2.7kmh"),
        ("left_1 left_right_1 right_left_1", "left left_right right_left"),
        ("lie_down_1 sit_down_1 walk_1", "lie_down sit_down walk"),
        ("s1_g1 s1_g2 s2_g1 s2_g2", "g1 g2 g1 g2"),
        ("s2_tap_03 wave.9f3a wave_01", "tap wave wave"),
        ("_idle.7525a76f.gf up2.04e654cb.gf", "_idle up2"),
        ("tap.2tvg3h1k wave.2tvg3h2k wave.hqvrtmab", "tap wave wave"),
        ("go.backward go.straight", "backward straight"),
        ("tap wave(1) wave", "tap wave wave"),
        ("accel brake turn", "accel brake turn"),
        ("take1/chop_1 take1/stir_1 take2/chop_1", "chop stir chop"),
        ("fault_1/data fault_2/data normal/data", "fault_1 fault_2 normal"),
        ("swipe_left/1 swipe_right/1", "swipe_left swipe_right"),
        ("invalid/1 valid/1", "invalid valid"),
        ("bus/1 car/1 train/1", "bus car train"),
        ("licensed/1 meta/1 notes/1 readme/1", "licensed meta notes readme"),
        ("licensed_1 unlicensed_1", "licensed unlicensed"),
    ],
)
def test_names_give_distinct_classes(tmp_path, names, classes):
    assert load(write_named(tmp_path, names))[1].tolist() == classes.split()


@pytest.mark.parametrize(
    ("names", "readings"),
    [
        ("ann.sit.1 ann.walk.1 bo.sit.1 bo.walk.1", ["ann ann bo bo", "sit walk sit walk"]),
        ("ann_sit_down_1 ann_walk_1 bo_sit_down_1 bo_walk_1", ["ann ann bo bo"]),
        ("D01_SA01_R01 D01_SA02_R01 D02_SA01_R01 D02_SA02_R01", ["D01 D01 D02 D02"]),
        (
            "go_left_1 go_right_1 idle_1 idle_2 turn_left_1",
            ["go_left go_right idle idle turn_left"],
        ),
        ("fault_1 fault_2 normal", ["fault_1 fault_2 normal", "fault fault normal"]),
        ("tap_1_01 tap_2_01 wave_3_01 wave_4_01", ["tap tap wave wave"]),
        ("N1 P1 P2", ["N1 P1 P2"]),
        ("data_1 data_2", ["data_1 data_2"]),
        ("subject1/walk subject2/run", ["walk run", "subject1 subject2"]),
        ("ann/run ann/walk bo/run bo/walk", ["ann ann bo bo", "run walk run walk"]),
        ("ann/run/1 ann/walk/1 bo/run/2", ["ann ann bo", "run walk run"]),
        ("ann/chop/data bo/stir/data", ["ann bo", "chop stir"]),
        ("chop_1/data chop_2/data stir_1/data", ["chop chop stir", "chop_1 chop_2 stir_1"]),
        ("tap/1 wave/2 wave/old/3", ["tap wave wave"]),
    ],
)
def test_ambiguous_paths_are_refused_with_each_reading(tmp_path, names, readings):
    advised = list_advised_labels(write_named(tmp_path, names))
    for reading in readings:
        assert reading.split() in advised


@pytest.mark.parametrize(
    ("pattern", "options"),
    [
        ("{who}_{y}_1.csv", {"label": "file:2", "group": "file:1"}),
        ("{who}/{y}/{i}.csv", {"label": "folder:2", "group": "folder:1"}),
        ("{who}/{y}/{i}.csv", {"label": "folder", "group": "folder:1"}),
        ("{who}/{y}/{i}.csv", {"group": "folder:1"}),
        ("{who}/{y}.csv", {"label": "file", "group": "folder"}),
        ("{who}/{y}_{k}.csv", {"group": "folder"}),
        ("{y}/{who}.csv", {"group": "file"}),
    ],
)
def test_options_select_parts_of_the_path(tmp_path, pattern, options):
    data = load(write_takes(tmp_path, pattern, ("tap", "wave")), **options)
    indices = [X.tolist().index(x.tolist()) for x in data[0]]
    assert data[1].tolist() == [["tap", "wave"][index // 3] for index in indices]
    assert data.groups.tolist() == [["ann", "bo", "cy"][index % 3] for index in indices]


@pytest.mark.parametrize("label", ["folder:0", "folder:2", "file:0", "file:3"])
def test_missing_path_part_is_refused(tmp_path, label):
    with pytest.raises(ValueError, match=f"{label}.*sit_down/a_8.csv"):
        load(write_takes(tmp_path, "{y}/a_{i}.csv"), label=label)


@pytest.mark.parametrize(
    "names", ["test/1 train/1", "test/a/1 train/a/1 train/b/1", "x/val/1 x/Train/1", "test train"]
)
def test_splits_are_refused_unless_label_is_given(tmp_path, names):
    with pytest.raises(ValueError, match="splits") as error:
        load(write_named(tmp_path, names))
    label = re.search(r"label='(.*)'", str(error.value))[1]
    assert "train" in map(str.lower, load(tmp_path, label=label)[1])


def test_linked_class_directory_is_loaded(tmp_path):
    write_named(tmp_path, "data/tap/1 elsewhere/1")
    (tmp_path / "data/wave").symlink_to(tmp_path / "elsewhere")
    assert load(tmp_path / "data")[1].tolist() == ["tap", "wave"]


@pytest.mark.parametrize("target", ["..", "../tap", "missing", "link"])
def test_looping_or_broken_link_is_refused(tmp_path, target):
    (write_named(tmp_path, "tap/1 wave/1") / "wave/link").symlink_to(target)
    with pytest.raises(ValueError, match="wave/link"):
        load(tmp_path)


@pytest.mark.parametrize("name", ["shake/1.xlsx", "shake/take1/1.json", "shake/1.csv"])
def test_class_directory_without_recordings_is_refused(tmp_path, name):
    write_file(write_named(tmp_path, "tap/1 wave/1") / name, "ax,ay\n")
    with pytest.raises(ValueError, match=name):
        load(tmp_path)


def test_skipped_files_are_named_in_notes(tmp_path):
    write_named(tmp_path, "chop/data stir/data")
    write_file(tmp_path / "chop/meta/device.csv", '"property","value"\n"version","1.1"\n')
    write_file(tmp_path / "chop/meta/time.csv", '"event","experiment time"\n"START",0.0\n')
    write_file(tmp_path / "chop/video.mp4", "video")
    write_file(tmp_path / "stir/aborted.csv", "")
    (tmp_path / "whisk").mkdir()
    for label in None, "folder":
        data = load(tmp_path, label=label)
        assert data[1].tolist() == ["chop", "stir"]
        for name in "chop/meta", "video.mp4", "aborted.csv", "whisk":
            assert name in " ".join(data.notes)


@pytest.mark.parametrize("name", ["meta", "Metadata"])
def test_metadata_directory_is_skipped_only_beside_recordings(tmp_path, name):
    write_named(tmp_path, f"chop/data {name}/data")
    write_file(tmp_path / f"chop/{name}/info.csv", "property,value\nversion,1.1\nbuild,12\n")
    data = load(tmp_path, label="folder")
    assert sorted(data[1]) == sorted(["chop", name])
    assert f"chop/{name}" in " ".join(data.notes)


def test_wav_files_are_recordings(tmp_path):
    for name, length in ("clap_1", 40), ("snap_1", 50):
        with wave.open(str(tmp_path / f"{name}.wav"), "wb") as file:
            file.setparams((1, 2, 8000, 0, "NONE", ""))
            file.writeframes(np.arange(length, dtype="<i2").tobytes())
    data = load(tmp_path)
    assert list(map(len, data[0])) == [40, 50]
    assert data[1].tolist() == ["clap", "snap"]
    assert data.sample_rate == 8000


def test_channels_are_matched_across_files(tmp_path):
    write_takes(tmp_path, "{y}/{i}.csv", header="V,v\n")
    write_file(tmp_path / "wave/13.csv", format_rows("v,V\n", *X[5, ::-1]))
    assert_array_equal(load(tmp_path)[0], X)
    write_file(tmp_path / "wave/13.csv", format_rows("gz,v,V\n", X[0, 0], *X[5, ::-1]))
    (reading,) = load_advised_readings(tmp_path)
    assert_array_equal(reading[0], X)
    write_file(tmp_path / "wave/13.csv", format_rows("gy,gz\n", *X[5]))
    with pytest.raises(ValueError, match=r"13\.csv.*gy"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        ("query1 query2", None),
        ("ann_a ann_b bo_a bo_b", None),
        ("monday/1 tuesday/1", None),
        ("tap1 wave1 wave2", ["tap", "wave", "wave"]),
        ("wave_1 wave_2", ["wave", "wave"]),
        ("wave_imu_1", ["wave"]),
        ("wave/1", ["wave"]),
        ("shake/1 wave/1", ["shake", "wave"]),
        ("ann/tap ann/wave bo/tap bo/wave", ["tap", "wave", "tap", "wave"]),
    ],
)
def test_queries_are_labelled_only_by_known_classes(tmp_path, names, labels):
    train = load(write_named(tmp_path / "train", "tap_1 wave_1"))
    y = load(write_named(tmp_path / "new", names), like=train)[1]
    assert (y if y is None else y.tolist()) == labels


@pytest.mark.parametrize("names", ["query_1 query_2", "1 2"])
def test_take_numbers_of_queries_are_not_labels(tmp_path, names):
    train = load(write_named(tmp_path / "train", "1/1 2/2"))
    assert load(write_named(tmp_path / "new", names), like=train)[1] is None


def write_sines(directory, header, scale):
    """Write one second of a 2 Hz sine at 50, 50 and 200 Hz."""
    for name, rate in ("chop/1", 50), ("stir/1", 50), ("stir/2", 200):
        times = np.arange(rate) / rate
        text = format_rows(header, (times * scale).round(6), np.sin(4 * np.pi * times))
        write_file(directory / f"{name}.csv", text)
    return directory


@pytest.mark.parametrize(
    ("header", "scale", "options"),
    [("Time (s),ax\n", 1, {}), ("t_ms,ax\n", 1000, {}), ("time,ax\n", 1000, {"sample_rate": 50})],
)
def test_mixed_rates_are_resampled_to_one(tmp_path, header, scale, options):
    data = load(write_sines(tmp_path, header, scale), **options)
    assert data.sample_rate == 50
    assert_array_equal(data[0][0], np.sin(4 * np.pi * (np.arange(50) / 50)))
    assert_allclose(data[0][2, 5:-5], data[0][0, 5:-5], atol=0.01)
    assert "200 Hz" in " ".join(data.notes)


def test_different_unitless_steps_need_the_sample_rate(tmp_path):
    directory = write_sines(tmp_path, "time,ax\n", 1000)
    with pytest.raises(ValueError, match="sample_rate="):
        load(directory)
    assert "Resampled" in load(directory, sample_rate=50).notes[-1]


def test_decimal_commas_below_a_preamble_are_not_two_columns(tmp_path):
    values = np.random.default_rng(1).uniform(-9, 9, (2, 16)).round(3)
    for label, series in zip(("irregular", "regular"), values, strict=True):
        rows = "".join(f"{value:.3f}\n".replace(".", ",") for value in series)
        preamble = 'Name,Kim\nDevice,"Watch6,1"\nSample Rate,512 hertz\n\nLead,Lead I\nUnit,µV\n\n'
        write_file(tmp_path / label / "ecg_1.csv", preamble + rows)
    assert_array_equal(load_advised_readings(tmp_path)[0][0], values)


def test_notes_are_summarized_and_none_is_dropped(tmp_path):
    for index in range(60):
        title = "Logger " + "".join(chr(97 + digit) for digit in divmod(index, 26))
        text = format_rows(f"{title}\nax,ay,comment\n", *X[0], ["ok"] * 10)
        footer = "Battery low.\n" if index == 17 else ""
        write_file(tmp_path / "ab"[index % 2] / f"{index}.csv", text + footer)
    write_file(tmp_path / "a/0.csv", format_rows("ax,ay,remark\n", *X[0], ["ok"] * 10))
    notes = load(tmp_path).notes
    assert len(notes) < 10
    for text in "comment", "remark", "Logger", "Battery low":
        assert text in " ".join(notes)


def test_slow_sensor_is_not_the_label(tmp_path):
    steps = np.arange(20)
    for name in "run", "walk":
        text = format_rows("time,x,battery\n", steps, steps % 3 + 0.5, 90 - steps // 10)
        write_file(tmp_path / name / "1.csv", text)
    assert ["run", "walk"] in list_advised_labels(tmp_path)


def test_largest_file_decides_the_layout(tmp_path):
    takes = [np.random.default_rng(n).integers(510, 514, (n, 6)) for n in (40, 4, 6)]
    for name, take in zip(("a/1", "a/2", "b/1"), takes, strict=True):
        write_file(tmp_path / f"{name}.csv", format_rows("", *take.T))
    assert [x.T.tolist() for x in load(tmp_path)[0]] == [take.tolist() for take in takes]


def test_file_per_subject_gives_groups(tmp_path):
    for subject, name in enumerate(("one", "two")):
        text = format_rows("subject,x,label\n", [subject] * 10, X[0, 0], "aaaaabbbbb")
        write_file(tmp_path / f"{name}.csv", text)
    assert load(tmp_path).groups.tolist() == [0, 0, 1, 1]


def test_commands_take_a_directory_by_its_bare_name(tsir, tmp_path):
    write_takes(tmp_path / "takes", "{y}/{i}.csv")
    assert tsir("reduce takes --json").json["series"] == 6
    rows = tsir("compare takes --methods random --budgets 2 --json").json["rows"]
    assert rows[0]["dataset"] == "takes"


def test_commands_never_write_a_recording_into_an_input_directory(tsir, tmp_path):
    write_takes(tmp_path / "takes", "{y}/{i}.csv")
    (tmp_path / "takes/wave").rename(tmp_path / "elsewhere")
    (tmp_path / "takes/wave").symlink_to(tmp_path / "elsewhere")
    for name in "sit_down/small.csv", "wave/small.csv":
        assert "would be read as one" in tsir(f"reduce takes -o takes/{name}").err
