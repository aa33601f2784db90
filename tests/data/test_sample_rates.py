"""Loaded data has one sample rate. The oracle is the continuous signal that was sampled."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tsir_ref import load
from tsir_ref.timing.resampling import resample


def evaluate_signal(seconds):
    return 9.81 + np.sin(2 * np.pi * 1.5 * seconds) + 0.5 * np.cos(2 * np.pi * 3.2 * seconds)


def make_log(seconds, name="seconds", scale=1, **columns):
    return pd.DataFrame({name: seconds * scale, "ax": evaluate_signal(seconds), **columns})


def assert_matches_signal(series, rate, tolerance=0.01):
    """Within the filter's radius of either end, samples depend on how the ends are extended."""
    expected = evaluate_signal(np.arange(len(series)) / rate)
    assert_allclose(
        series[rate // 2 : -rate // 2], expected[rate // 2 : -rate // 2], atol=tolerance
    )


@pytest.mark.parametrize(
    ("name", "scale"),
    [
        ("Time (s)", 1),
        ("t_ms", 1e3),
        ("micros", 1e6),
        ("timestamp_ns", 1e9),
        ("time [min]", 1 / 60),
    ],
)
def test_a_time_unit_in_the_name_gives_the_rate(name, scale):
    frame = make_log(np.arange(100) / 50, name, scale)
    data = load(frame)
    assert data.sample_rate == 50
    assert_array_equal(data[0], [frame.ax])
    assert not data.notes


def test_timestamps_and_a_row_of_units_give_the_rate(read_text):
    frame = make_log(np.arange(100) / 50)
    stamps = pd.Timestamp("2026-12-31 23:59:59", tz="Europe/Oslo") + pd.to_timedelta(
        frame.seconds, "s"
    )
    assert load(frame[["ax"]].set_index(stamps)).sample_rate == 50
    assert read_text(frame.assign(seconds=stamps).to_csv(index=False)).sample_rate == 50
    assert read_text("time,ax\nms,g\n0,1.5\n20,2.5\n40,1.5\n").sample_rate == 50


@pytest.mark.parametrize("rate", [32, 60, 104, 128, 416, 833])
def test_rounded_timestamps_leave_the_samples_unchanged(rate):
    frame = make_log(np.arange(600) / rate, "t_ms", 1000)
    data = load(frame.assign(t_ms=frame.t_ms.round()))
    assert_array_equal(data[0], [frame.ax])
    assert data.sample_rate == pytest.approx(rate, rel=0.002)


def test_jitter_bursts_and_oscillator_drift_leave_the_samples_unchanged():
    frame = make_log(np.arange(600) / 50)
    jitter = np.random.default_rng(0).uniform(-0.003, 0.003, 600)
    for seconds in frame.seconds + jitter, frame.seconds // 0.1 * 0.1, frame.seconds * 1.01:
        assert_array_equal(load(frame.assign(seconds=seconds), sample_rate=50)[0], [frame.ax])


@pytest.mark.parametrize(("first_index", "length"), [(0, 150), (35, 130), (0, 2000)])
def test_whole_second_timestamps_give_the_true_rate(first_index, length):
    frame = make_log((first_index + np.arange(length)) / 50)
    data = load(frame.assign(seconds=frame.seconds // 1))
    assert data.sample_rate == 50
    assert_array_equal(data[0], [frame.ax])


@pytest.mark.parametrize(("burst_length", "step_ms"), [(2, 2), (3, 2), (4, 1)])
def test_steps_within_a_burst_are_not_the_sample_period(burst_length, step_ms):
    frame = make_log(np.arange(600) / 100, "t_ms", 1000)
    bursts, offsets = np.divmod(np.arange(600), burst_length)
    data = load(frame.assign(t_ms=10 * burst_length * bursts + step_ms * offsets))
    assert data.sample_rate == 100
    assert_array_equal(data[0], [frame.ax])


@pytest.mark.parametrize("rate", [16, 44, 64, 200, 8000])
def test_queries_are_resampled_to_the_training_rate(rate):
    train = load(make_log(np.arange(200) / 50))
    queries = load(make_log(np.arange(4 * rate) / rate), like=train)
    assert (queries[0].shape, queries.sample_rate) == ((1, 200), 50)
    assert_matches_signal(queries[0][0], 50, 0.02)
    assert f"at {rate} Hz" in queries.notes[0]


@pytest.mark.parametrize(("rate", "frequency"), [(200, 47), (200, 90), (70, 33), (44_100, 10_003)])
def test_frequencies_above_the_new_nyquist_rate_are_removed(rate, frequency):
    tone = np.sin(2 * np.pi * frequency * np.arange(2 * rate) / rate)
    assert np.abs(resample(tone, 50 / rate)[10:-10]).max() < 0.02


@pytest.mark.parametrize("kind", ["random drops", "regular drops", "irregular"])
def test_uneven_steps_are_resampled(kind):
    rng = np.random.default_rng(0)
    rows = np.arange(800)
    seconds = {
        "random drops": rows[(rng.random(800) > 0.2) | (rows == 0)] / 200,
        "regular drops": rows[rows % 5 != 3] / 200,
        "irregular": np.append(0, rng.uniform(0.001, 0.009, 800).cumsum()),
    }[kind]
    data = load(make_log(seconds), sample_rate=50)
    assert abs(data[0].shape[1] - 50 * seconds[-1]) <= 1
    assert_matches_signal(data[0][0], 50, 0.02)
    assert "uneven" in data.notes[0]


def test_recordings_take_the_median_rate_and_those_at_it_are_unchanged():
    rates = [50, 1000, 50, 20]
    logs = [make_log(np.arange(4 * rate) / rate, recording=i) for i, rate in enumerate(rates)]
    data = load(pd.concat(logs, ignore_index=True))
    assert (data[0].shape, data.sample_rate) == ((4, 200), 50)
    assert_array_equal(data[0][0], logs[0].ax)
    for series in data[0]:
        assert_matches_signal(series, 50, 0.02)


def test_the_option_gives_the_rate_of_data_with_no_time_unit():
    frame = make_log(np.delete(np.arange(400), [50, 51, 90]) / 100, "timestamp", 1000)
    unknown = load(frame)
    assert (unknown.sample_rate, unknown[0].shape) == (None, (1, 397))
    assert "sample_rate=" in unknown.notes[0]
    assert load(frame, sample_rate=100)[0].shape == (1, 400)
    train = load(make_log(np.arange(200) / 50))
    queries = load(make_log(np.arange(400) / 100)[["ax"]], like=train, sample_rate=100)
    assert_matches_signal(queries[0][0], 50)


def test_different_rates_in_an_unknown_unit_need_the_option():
    logs = [
        make_log(np.arange(4 * rate) / rate, "time", recording=i)
        for i, rate in enumerate([50, 200, 50])
    ]
    frame = pd.concat(logs, ignore_index=True)
    with pytest.raises(ValueError, match="sample_rate="):
        load(frame)
    assert_matches_signal(load(frame, sample_rate=50)[0][1], 50)


def test_queries_for_a_model_with_no_rate_are_not_resampled():
    train = load(make_log(np.arange(200) / 50)[["ax"]])
    frame = make_log(np.delete(np.arange(400), 50) / 100)
    assert_array_equal(load(frame, like=train)[0], [frame.ax])


def test_a_gap_stays_a_gap_of_the_same_duration():
    frame = make_log(np.arange(800) / 200)
    frame.loc[400:439, "ax"] = np.nan
    (series,) = load(frame, sample_rate=50)[0]
    assert np.flatnonzero(np.isnan(series)).tolist() == list(range(100, 110))


@pytest.mark.parametrize(("cut", "length"), [("2s", 100), ("500ms", 25), ("0.05min", 150)])
def test_cut_takes_a_duration(cut, length):
    frame = make_log(np.arange(300) / 50)
    assert_array_equal(load(frame, cut=cut)[0], frame.ax.to_numpy().reshape(-1, length))
    with pytest.raises(ValueError, match="needs the sample rate"):
        load(frame[["ax"]], cut=cut)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sample_rate": 0}, "sample_rate must be"),
        ({"sample_rate": "50"}, "sample_rate must be"),
        ({"sample_rate": 1e9}, "limit"),
        ({"cut": "2 weeks"}, "a duration such as"),
        ({"cut": "1ms"}, "less than one sample"),
    ],
)
def test_bad_rates_and_durations_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        load(make_log(np.arange(300) / 50), **options)
