"""A file for each sensor is joined on time into one recording."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.data.directory_helpers import format_rows, load_advised_readings, write_file
from tsir_ref import load

X = np.random.default_rng(0).normal(size=(2, 4, 12)).round(3)
TIMES = np.arange(12) / 100


def write_sensors(directory, pattern, sensors=("acc", "gyro"), header="t_s,x,y\n"):
    for label, x in zip(("chop", "stir"), X, strict=True):
        for sensor, values in zip(sensors, (x[:2], x[2:]), strict=True):
            columns = [TIMES, *values][-len(header.split(",")) :]
            path = directory / pattern.format(y=label, sensor=sensor)
            write_file(path, format_rows(header, *columns))
    return directory


def compute_signal(times):
    return np.sin(2 * np.pi * 1.5 * times)


def write_signal(path, times, header="t_s,x\n", scale=1):
    write_file(path, format_rows(header, (times * scale).round(6), compute_signal(times)))


@pytest.mark.parametrize(
    ("pattern", "sensors"),
    [
        ("{y}/{sensor}.csv", ("Accelerometer", "Gyroscope")),
        ("{y}/{sensor}.csv", ("Linear Acceleration", "Location")),
        ("{y}/{sensor}.csv", ("Accelerometer", "AccelerometerUncalibrated")),
        ("{y}/take1/{sensor}.csv", ("acc", "mag")),
        ("{y}-2024-03-09_16-00-00/{sensor}.csv", ("Gravity", "WatchAccelerometer")),
        ("{y}_01_{sensor}.csv", ("acc", "gyro")),
        ("{sensor}_{y}_01.csv", ("acc", "gyro")),
        ("{y}/{sensor}1.txt", ("accel", "gyr")),
        ("{y}{sensor}.csv", ("Acc", "Gyro")),
    ],
)
def test_identical_times_join_exactly(tmp_path, pattern, sensors):
    data = load(write_sensors(tmp_path, pattern, sensors))
    assert_array_equal(data[0], X)
    assert data[1].tolist() == ["chop", "stir"]
    assert data.channel_names == tuple(f"{s} {axis}" for s in sensors for axis in "xy")
    assert data.sample_rate == 100
    assert_array_equal(load(tmp_path, like=data)[0], X)
    assert_array_equal(load(tmp_path, like=data)[1], data[1])


def test_sensor_logger_export_skips_metadata_and_empty_files(tmp_path):
    for index, label in enumerate(("chop", "stir")):
        nanoseconds = 1_700_000_000 * 10**9 + np.arange(12) * 10**7
        for sensor, values in ("Accelerometer", X[index, :2]), ("Gyroscope", X[index, 2:]):
            text = format_rows("time,seconds_elapsed,z,y\n", nanoseconds, TIMES, *values)
            write_file(tmp_path / label / f"{sensor}.csv", text)
        write_file(tmp_path / label / "Metadata.csv", "version,device name\n3,Phone\n")
        write_file(tmp_path / label / "Annotation.csv", "")
        write_file(tmp_path / label / "Pedometer.csv", "time,seconds_elapsed,steps\n")
        write_file(tmp_path / label / "Camera/1700000000000.jpg", "image")
    data = load(tmp_path, label="folder")
    assert_array_equal(data[0], X)
    for name in "Metadata.csv", "Annotation.csv", "Pedometer.csv", "Camera":
        assert name in " ".join(data.notes)

    write_file(tmp_path / "chop/Network.csv", "seconds_elapsed,type\n0.01,wifi\n0.05,wifi\n")
    (reading,) = load_advised_readings(tmp_path)
    assert_array_equal(reading[0], X)


@pytest.mark.parametrize(("header", "scale"), [("t_s,x\n", 1), ("timestamp,x\n", 1000)])
@pytest.mark.parametrize("kind", ["slower", "faster", "shifted", "jitter", "dropped", "drift"])
def test_sensors_are_aligned_over_their_common_span(tmp_path, kind, header, scale):
    rng = np.random.default_rng(1)
    even_times = 1 + np.arange(800) / 100
    times = {
        "slower": 0.503 + np.arange(200) / 25,
        "faster": 0.503 + np.arange(2000) / 250,
        "shifted": even_times + 0.504,
        "jitter": even_times + 0.504 + rng.uniform(-0.001, 0.001, 800),
        "dropped": even_times[rng.random(800) > 0.1] + 0.504,
        "drift": 1.504 + np.cumsum(np.linspace(0.0102, 0.011, 800)),
    }[kind]
    write_signal(tmp_path / "acc.csv", even_times, header, scale)
    write_signal(tmp_path / "gyro.csv", times, header, scale)
    data = load(tmp_path)
    grid = times if kind == "faster" else even_times
    grid = grid[(grid >= max(times[0], 1)) & (grid <= min(times[-1], even_times[-1]))]
    assert data[0].shape == (1, 2, len(grid))
    assert_array_equal(data[0][0, int(kind == "faster")], compute_signal(grid))
    assert_allclose(data[0][0, :, 20:-20], [compute_signal(grid)[20:-20]] * 2, atol=0.04)
    assert data[1] is None
    assert any("acc, gyro" in note for note in data.notes)


def test_join_at_a_lower_rate_does_not_alias(tmp_path):
    times = np.arange(1600) / 400
    write_signal(tmp_path / "acc.csv", np.arange(200) / 50)
    vibration = compute_signal(times) + np.sin(2 * np.pi * 110 * times)
    write_file(tmp_path / "gyro.csv", format_rows("t_ms,x\n", np.arange(1600) * 2.5, vibration))
    (series,) = load(tmp_path, sample_rate=50)[0]
    expected = compute_signal(np.arange(series.shape[1]) / 50)
    assert_allclose(series[:, 10:-10], [expected[10:-10]] * 2, atol=0.02)


def test_gap_in_one_sensor_ends_the_recording(tmp_path):
    times = np.arange(300) / 100
    write_signal(tmp_path / "acc.csv", times)
    write_signal(tmp_path / "gyro.csv", np.delete(times, slice(100, 180)))
    first, second = load(tmp_path)[0]
    assert_array_equal(first, [compute_signal(times[:100])] * 2)
    assert_array_equal(second, [compute_signal(times[180:])] * 2)


@pytest.mark.parametrize("restarts", [False, True])
def test_label_column_of_one_sensor_labels_the_join(tmp_path, restarts):
    times = np.tile(TIMES, 2) if restarts else np.arange(24) / 100
    values = np.hstack(X)
    labels = np.repeat(["sit", "walk"], 12)
    write_file(tmp_path / "acc.csv", format_rows("t_s,x,y\n", times, *values[:2]))
    write_file(tmp_path / "gyro.csv", format_rows("t_s,x,y,label\n", times, *values[2:], labels))
    data = load(tmp_path)
    assert_array_equal(data[0], X)
    assert data[1].tolist() == ["sit", "walk"]


def test_disjoint_times_are_refused(tmp_path):
    write_signal(tmp_path / "acc.csv", TIMES)
    write_signal(tmp_path / "gyro.csv", TIMES + 60)
    with pytest.raises(ValueError, match=r"overlap.*gyro.*60\.11"):
        load(tmp_path)


def test_sensors_without_times_join_only_on_request(tmp_path):
    write_sensors(tmp_path, "{y}/{sensor}.csv", header="x,y\n")
    with pytest.raises(ValueError, match="no time column"):
        load(tmp_path)
    assert_array_equal(load_advised_readings(tmp_path)[0][0], X)
    write_file(tmp_path / "chop/acc.csv", format_rows("x,y\n", *X[0, :2, :6]))
    with pytest.raises(ValueError, match="acc has 6, gyro has 12"):
        load(tmp_path, time="none")


def test_row_numbers_are_not_times(tmp_path):
    write_signal(tmp_path / "acc.csv", np.arange(20), "index,x\n")
    write_signal(tmp_path / "gyro.csv", np.arange(10), "index,x\n")
    with pytest.raises(ValueError, match="no time column"):
        load(tmp_path)


@pytest.mark.parametrize("sensors", [("left", "right"), ("acc", "strain")])
def test_unknown_sensor_names_are_refused_with_both_readings(tmp_path, sensors):
    write_sensors(tmp_path, "{y}/{sensor}.csv", sensors)
    separate, joined = load_advised_readings(tmp_path, label="folder")
    assert_array_equal(separate[0], X.reshape(4, 2, 12))
    assert_array_equal(joined[0], X)
    assert_array_equal(load(tmp_path, like=joined)[0], X)


def test_siblings_with_different_channels_are_offered_the_join(tmp_path):
    write_file(tmp_path / "imu1.csv", format_rows("t_s,ax,ay\n", TIMES, *X[0, :2]))
    write_file(tmp_path / "muscle.csv", format_rows("t_s,emg1,emg2\n", TIMES, *X[0, 2:]))
    (reading,) = load_advised_readings(tmp_path)
    assert_array_equal(reading[0], X[:1])


def test_recording_option_forces_or_forbids_the_join(tmp_path):
    write_sensors(tmp_path / "a", "{y}/{y}_{sensor}.csv", ("imu1", "imu2"))
    assert_array_equal(load(tmp_path / "a", recording="folder")[0], X)
    write_sensors(tmp_path / "b", "{y}/{sensor}.csv")
    data = load(tmp_path / "b", recording="file", label="folder")
    assert_array_equal(data[0], X.reshape(4, 2, 12))


@pytest.mark.parametrize(
    ("options", "indices"),
    [
        ({"channels": "gyro"}, [2, 3]),
        ({"channels": "y"}, [1, 3]),
        ({"channels": ["acc", "gyro y"]}, [0, 1, 3]),
        ({"ignore": "gyro"}, [0, 1]),
        ({"ignore": "acc x"}, [1, 2, 3]),
    ],
)
def test_options_and_models_select_sensors_and_columns(tmp_path, options, indices):
    data = load(write_sensors(tmp_path, "{y}/{sensor}.csv"), **options)
    assert_array_equal(data[0], X[:, indices])
    assert_array_equal(load(tmp_path, like=data)[0], X[:, indices])
    assert_array_equal(load(tmp_path, like=data, **options)[0], X[:, indices])


def test_missing_sensor_is_refused(tmp_path):
    (write_sensors(tmp_path, "{y}/{sensor}.csv") / "stir/gyro.csv").unlink()
    (reading,) = load_advised_readings(tmp_path)
    assert_array_equal(reading[0], X[:, :2])


def test_label_file_beside_each_recording_labels_the_join(tmp_path):
    write_sensors(tmp_path, "{y}/{sensor}.csv")
    write_file(tmp_path / "chop/marks.csv", "start,end,label\n0,0.06,sit\n0.06,0.12,walk\n")
    write_file(tmp_path / "stir/marks.csv", "start,end,label\n0.03,0.09,run\n")
    data = load(tmp_path, label_file="marks.csv")
    assert_array_equal(data[0], [X[0, :, :6], X[0, :, 6:], X[1, :, 3:9]])
    assert data[1].tolist() == ["sit", "walk", "run"]
