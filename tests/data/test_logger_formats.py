"""Files as logging apps and serial ports write them load as recorded, or are refused."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from tsir_ref import DTWClassifier, load, save

VALUES = np.random.default_rng(0).normal(size=(3, 24)).round(3)
COUNTS = np.round(400 * VALUES).astype(int)
PREAMBLE = (
    'Name,Test\nBorn,"May 5, 1990"\nRecorded,2026-01-02 03:04:05 +0000\nSymptoms,\nVersion,2\n'
    "Sample Rate,512 hertz\n\n\nLead,Lead I\nUnit,µV\n\n"
)


def format_rows(template, values=VALUES, header=""):
    rows = (template.format(*sample, i=i, ms=40 * (i // 2)) for i, sample in enumerate(values.T))
    return header + "\n".join(rows) + "\n"


ARRIVAL = "10:00:01.{ms:03} -> "
LOGS = {
    "serial monitor": format_rows(ARRIVAL + "{},{},{}", header="10:00:01.000 -> ax,ay,az\n"),
    "serial monitor, tabs and a banner": format_rows(
        ARRIVAL + "{}\t{}\t{}", header="10:00:00.900 -> IMU ready\n10:00:00.900 -> ax\tay\taz\n"
    ),
    "plotter": format_rows("ax:{},ay:{},az:{}"),
    "plotter, spaces": format_rows("ax: {} \tay: {} \taz: {} m/s^2", header="Starting up\n"),
    "plotter, equals signs": format_rows("ax={};ay={};az={};"),
    "plotter in the monitor": format_rows(ARRIVAL + "ax:{} ay:{} az:{}"),
    "single quotes": format_rows(
        "'0:00.{i:02}0',{},{},{}",
        header="'Elapsed time','ax','ay','az'\n'hh:mm:ss.mmm','g','g','g'\n",
    ),
    "single quotes in the header only": format_rows(
        "0.{i:02},{},{},{}", header="'Elapsed time','ax','ay','az'\n'seconds','mV','mV','mV'\n"
    ),
    "version column": format_rows("{}\t{}\t{}\t20451.2.17", header="ax\tay\taz\tVersion()\n"),
    "units": format_rows("{}\t{}\t{}\t", header="ax\tay\taz\t\n" + "m/(s^2)\t" * 3 + "\n"),
    "no comments": format_rows("{},{},{}", header="ax,ay,az,Comment\n"),
    "Unix time": format_rows("17000000{i:02}000,{},{},{}", header="epoch (ms),ax,ay,az\n"),
    "details above": format_rows("{},{},{}", header="Range,-16,16\nGain,2,2\nax,ay,az\n"),
    "long boot": format_rows("{} {} {}", header="loading the driver\n" * 300 + "ax ay az\n"),
}


@pytest.mark.parametrize("text", LOGS.values(), ids=LOGS)
def test_a_log_is_one_recording_with_named_channels(read_text, text):
    data = read_text(text)
    assert_array_equal(data.X, [VALUES])
    assert (data.channel_names, data.y) == (("ax", "ay", "az"), None)


@pytest.mark.parametrize("options", [{}, {"layout": "long"}])
def test_tuple_rows_keep_every_axis(read_text, options):
    assert_array_equal(read_text(format_rows("({}, {}, {})", COUNTS), **options).X, [COUNTS])


def test_a_time_before_its_date_gives_the_rate(read_text):
    header = "'Time and date','I','II','V'\n'hh:mm:ss.mmm dd/mm/yyyy','mV','mV','mV'\n"
    data = read_text(format_rows("'[10:00:00.{i:02}0 03/06/2024]',{},{},{}", header=header))
    assert_array_equal(data.X, [VALUES])
    assert data.sample_rate == pytest.approx(100, rel=1e-4)


def test_a_name_may_have_a_dot(read_text):
    data = read_text(format_rows("acc.x:{},acc.y:{},acc.z:{}"))
    assert_array_equal(data.X, [VALUES])
    assert data.channel_names == ("acc.x", "acc.y", "acc.z")


def test_a_name_may_have_several_values(read_text):
    data = read_text(format_rows("acc: {}, {} temp: {} label: tap"))
    assert_array_equal(data.X, [VALUES])
    assert (data.channel_names, data.y.tolist()) == (("acc 1", "acc 2", "temp"), ["tap"])


def test_a_sensor_at_rest_with_no_header_is_not_a_wide_table(read_text):
    with pytest.raises(ValueError, match="layout='long'"):
        read_text(format_rows("{},{},{}", 512 + COUNTS % 4))


@pytest.mark.parametrize("dtype", [int, float])
def test_headerless_beats_have_their_label_last(read_text, dtype):
    beats = np.random.default_rng(1).uniform(900, 1200, (30, 40)).astype(dtype)
    labels = np.arange(30) // 10
    lines = (",".join(map(str, [*beat, label])) for beat, label in zip(beats, labels, strict=True))
    data = read_text("\n".join(lines))
    assert_array_equal(data.X, beats)
    assert_array_equal(data.y, labels)


def test_labels_that_look_like_pairs_stay_labels(read_text):
    data = read_text("label\tt1\tt2\n" + "x:1\t0.5\t1.5\nx:2\t2.5\t3.5\n" * 3)
    assert data.y.tolist() == ["x:1", "x:2"] * 3


def test_rows_that_are_mostly_text_are_no_preamble(read_text):
    notes = ["the arm was held up high over the head for this"] * 100 + ["ok"] * 20
    rows = "".join(f"{index % 5}.5,1.5,{note}\n" for index, note in enumerate(notes))
    assert read_text("ax,ay,note\n" + rows).X.shape == (1, 2, 120)


def test_pairs_in_another_order_are_refused(read_text):
    with pytest.raises(ValueError, match="line 25"):
        read_text(LOGS["plotter"] + "ay:1,ax:2,az:3\nax:1,ay:2,az:3\n")


def test_an_ignored_column_may_hold_anything(read_text):
    text = format_rows("{},{},{},1.5", header="ax,ay,az,firmware\n") + "1,2,3,1.5.2\n"
    assert read_text(text, ignore=["firmware"]).X.shape == (1, 3, 25)


def test_one_column_below_a_preamble(read_text):
    text = format_rows("{}", 100 * np.abs(VALUES[:1]).round(2) + 0.5, PREAMBLE)
    data = read_text(text)
    assert (data.X.shape, data.y) == ((1, 24), None)
    with pytest.raises(ValueError, match="decimal=','"):
        read_text(text.replace(".", ","))
    assert_array_equal(read_text(text.replace(".", ","), decimal=",").X, data.X)


def test_status_text_is_not_a_label(read_text):
    frame = pd.DataFrame({"ax": VALUES[0], "Satellites": np.repeat(["5 / 9", "6 / 9"], 12)})
    with pytest.raises(ValueError, match="ignore='Satellites'"):
        load(frame)
    assert load(frame, ignore="Satellites")[1] is None


def test_headerless_counts_are_not_a_wide_table(read_text):
    posture = 5 * np.eye(3, dtype=int)[:, np.arange(24) // 8]
    text = format_rows("{},{},{},{},{},{}", np.vstack([np.abs(COUNTS), posture]), "-- export --\n")
    with pytest.raises(ValueError, match="layout='long' channels='1,2,3,4,5,6'"):
        read_text(text)


def test_many_columns_of_counts_below_a_preamble_are_not_a_wide_table(read_text):
    counts = np.random.default_rng(2).integers(0, 6, (14, 60))
    counts[:3] *= 150
    text = format_rows(",".join(["{}"] * 14), counts, "-- export --\nSerial Number: A1\n")
    with pytest.raises(ValueError, match="layout='long'"):
        read_text(text)
    assert_array_equal(read_text(text, layout="long").X, [counts])


@pytest.mark.parametrize("step", [1, 7])
@pytest.mark.parametrize("options", [{}, {"label": "none"}])
def test_timestamped_integers_are_a_log(options, step):
    times = pd.date_range("2026-03-01 08:00", periods=30, freq="min").astype(str)
    frame = pd.DataFrame({"Time": times, "Pulse": 60 + step * np.arange(30) % 25, "steps": 0})
    assert load(frame, **options)[0].shape == (1, 2, 30)


def test_a_counter_that_wraps_around_is_one_recording():
    ticks = (2**32 - 100_000 + 10_000 * np.arange(24)) % 2**32
    frame = pd.DataFrame({"PacketCounter": range(24), "time_us": ticks, "Acc_X": VALUES[0]})
    data = load(frame)
    assert_array_equal(data[0], VALUES[:1])
    assert data.sample_rate == 100


def test_a_restart_of_time_is_noted():
    frame = pd.DataFrame({"time": (65_000 + 50 * np.arange(24)) % 2**16, "ax": VALUES[0]})
    assert "1 restart in time" in load(frame).notes[0]


def test_an_arrow_in_a_label_stays(tmp_path):
    labels = ["sit -> stand", "stand -> sit"]
    for series in VALUES[:2], VALUES.reshape(2, 3, 12):
        save(tmp_path / "set.csv", series, labels)
        assert load(tmp_path / "set.csv")[1].tolist() == labels


@pytest.mark.parametrize("set_point", [[1, 2], [1.5, 2.5]])
def test_two_columns_named_as_the_label_are_refused(set_point):
    frame = pd.DataFrame(
        {"ax": VALUES[0], "target": np.repeat(set_point, 12), "activity": np.repeat(["a", "b"], 12)}
    )
    with pytest.raises(ValueError, match=r"label='target'.*label='activity'"):
        load(frame)


@pytest.mark.parametrize("name", ["time_of_flight", "index", "T", "window", "sample"])
@pytest.mark.parametrize("values", [VALUES[1], COUNTS[1]], ids=["floats", "integers"])
def test_a_channel_named_like_a_role_is_kept_or_refused(name, values):
    frame = pd.DataFrame({"t_ms": 20 * np.arange(24), name: values, "ax": VALUES[0]})
    try:
        data = load(frame)
    except ValueError as error:
        assert f"channels='{name},ax'" in str(error)
        data = load(frame, channels=f"{name},ax")
    assert_array_equal(data[0], [[values, VALUES[0]]])


@pytest.mark.parametrize("template", ["({})", "{}-", "{} kg", "{}%", "0x1F"])
def test_a_column_of_decorated_numbers_is_not_left_out(read_text, template):
    text = format_rows("{}," + template, np.abs(VALUES[:2]), "ax,load\n")
    with pytest.raises(ValueError, match=r"line 2, column 2 .*not a number"):
        read_text(text)


@pytest.mark.parametrize(
    ("training_header", "query_header", "order"),
    [
        ("x,y,z,x,y,z", "x,y,z,battery,x,y,z", [0, 1, 2, 0, 3, 4, 5]),
        ("V,v,I,a,b,c", "I,v,V,c,B,A", [2, 1, 0, 5, 4, 3]),
    ],
)
def test_channels_match_by_occurrence_and_case(read_text, training_header, query_header, order):
    values = VALUES.reshape(6, 12)
    train = read_text(
        format_rows("{},{},{},{},{},{},a", values, training_header + ",label\n"), layout="long"
    )
    text = format_rows(",".join(["{}"] * len(order)), values[order], query_header + "\n")
    assert_array_equal(read_text(text, like=train).X, [values])
    classifier = DTWClassifier().fit(train)
    assert not classifier.kneighbors(read_text(text, layout="long"))[0].any()


def test_a_label_that_is_written_only_during_events(read_text):
    lines = format_rows("{},{},{}", header="ax,ay,az,label\n").splitlines()
    lines[5:13] = [f"{line},tap" for line in lines[5:13]]
    assert_array_equal(read_text("\n".join(lines)).X, [VALUES[:, 4:12]])


def test_recordings_that_arrive_in_packets_are_gathered_by_id():
    ids = np.arange(24) // 4 % 2
    data = load(pd.DataFrame({"recording": ids, "ax": VALUES[0]}))
    assert_array_equal(data[0], [VALUES[0][ids == 0], VALUES[0][ids == 1]])
