"""Long tables, with time down the rows, give the recordings that were written into them."""

import io
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from tsir_ref import DTWClassifier, load, load_model, save
from tsir_ref.data.tables import text_reader

RNG = np.random.default_rng(0)
X = RNG.normal(size=(8, 3, 12)).cumsum(axis=2).round(2)
y = ["wave", "tap"] * 4


def log(X=X, y=y):
    """Every column that a log may have. Tests take some, and rename them."""
    names = ["ax", "ay", "az"] if len(X[0]) == 3 else [f"ch{k}" for k in range(len(X[0]))]
    frames = [
        pd.DataFrame(x.T, columns=names)
        .assign(t_ms=20 * np.arange(x.shape[1]), recording=i, subject=f"s{i // 2}", label=label)
        for i, (x, label) in enumerate(zip(X, y, strict=True))
    ]  # fmt: skip
    frame = pd.concat(frames, ignore_index=True)
    clock = pd.Timestamp("2021-03-05 23:59:30") + pd.to_timedelta(frame.index, "s")
    return frame.assign(
        code=pd.factorize(frame.label)[0] + 1, iso=clock, dmy=clock.strftime("%d.%m.%Y %H:%M:%S"),
        mdy=clock.strftime("%m/%d/%Y %I:%M:%S %p"), sample=frame.index, seconds=frame.index / 50,
        named_month=clock.strftime("%d-%b-%Y %H:%M:%S"), date=clock.strftime("%Y-%m-%d"),
        of_day=clock.strftime("%H:%M:%S.%f"),
    )  # fmt: skip


def columns(spec, frame=None):
    """``"t_ms:Time * label"`` renames one column, and has the channels where the star is."""
    frame, parts = log() if frame is None else frame, {}
    channels = list(frame.columns[: frame.columns.get_loc("t_ms")])
    for part in spec.split():
        for source, _, name in (p.partition(":") for p in (channels if part == "*" else [part])):
            parts[name.replace("+", " ") or source] = frame[source]
    return pd.DataFrame(parts)


SPECS = [
    "t_ms subject recording label *",
    "t_ms * label",
    "recording * label",
    "label *",
    "* label:gesture",
    "code:activity_id label:activity t_ms:Time+(ms) *",
    "code:label label:label_name * t_ms:timestamp",
    "subject:user recording:trial sample * label:class",
    "recording:series_id t_ms:step * label:target",
    *(f"{clock}:date-time * label" for clock in ("iso", "dmy", "mdy", "named_month", "of_day")),
    "iso:when * label",
    "date of_day:time * label",
    "seconds ax:temp ay:flow az:level label",
    "t_ms:Zeit sample:PacketCounter * label",
    "t_ms:time ax:P ay:T az:N label",
    "t_ms:time ax:T1 ay:T2 az:T3 label",
    "t_ms ax:c1 ay:c2 az:c3 label:y",
    "t_ms ax:f1 ay:f2 az:f3 label",
    "t_ms ax:dim_0 ay:dim_1 az:dim_2 label",
]


@pytest.mark.parametrize("spec", SPECS)
@pytest.mark.parametrize("how", [{}, {"sep": ";", "decimal": ","}, {"index": True}, None], ids=str)
def test_layouts_give_the_recordings(tmp_path, spec, how):
    source = frame = columns(spec)
    if how is not None:
        frame.to_csv(source := tmp_path / "log.csv", **{"index": False} | how)
    data = load(source)
    assert (data[0].tolist(), data[1].tolist()) == (X.tolist(), y)
    assert len(data.channel_names) == 3
    assert "a row for each moment, in 8 recordings" in data.decision


@pytest.mark.parametrize("name", ["BasicMotions", "JapaneseVowels"])
def test_archive_sets_written_as_logs_and_folders(archive, tmp_path, name):
    series, labels = load(archive / f"uea/{name}/{name}_TRAIN.ts")
    frame = log(series, labels)
    sources = [columns(spec, frame) for spec in SPECS[:3]]
    sources.append(sources[0].melt(["t_ms", "subject", "recording", "label"], var_name="channel"))
    for i, source in enumerate(sources[:]):
        source.to_csv(tmp_path / f"{i}.csv", index=False)
        sources.append(tmp_path / f"{i}.csv")
    for i, pattern in enumerate(["{y}/{i}.csv", "{y}_{i}.csv", "{y}.{i}.csv", "{y}.csv"]):
        for n, take in frame.groupby("recording"):
            file = tmp_path / f"folder{i}" / pattern.format(y=take.label.iloc[0], i=n)
            file.parent.mkdir(parents=True, exist_ok=True)
            columns("t_ms *", take).to_csv(file, index=False, mode="a", header=not file.exists())
        sources.append(tmp_path / f"folder{i}")
    for source in sources:
        found = sorted((label, x.tolist()) for x, label in zip(*load(source), strict=True))
        assert found == sorted((label, x.tolist()) for x, label in zip(series, labels, strict=True))


def test_groups_ids_and_names_can_be_had():
    data = load(columns(SPECS[0]))
    assert data.groups.tolist() == [f"s{i // 2}" for i in range(8)]
    assert (data.ids.tolist(), data.channel_names) == (list("01234567"), ("ax", "ay", "az"))
    assert load(columns(SPECS[0]), group="none").groups is None
    assert_array_equal(load(columns(SPECS[0]), channels="az,AX")[0], X[:, [2, 0]])


def test_recordings_of_one_class_end_where_time_restarts():
    ragged = [x[:, : 5 + i] for i, x in enumerate(X)]
    found, _ = load(columns("t_ms * label", log(ragged, sorted(y))))
    assert [x.tolist() for x in found] == [x.tolist() for x in ragged]


def test_interleaved_recordings_are_parted_by_their_ids():
    assert_array_equal(load(columns(SPECS[0]).sort_values("t_ms", kind="stable"))[0], X)


@pytest.mark.parametrize("order", ["case_id dim_id", "dim_id case_id", "case_id reading_id"])
def test_a_row_for_each_value(order):
    frame = columns("recording:case_id t_ms:reading_id label ax:0 ay:1 az:2")
    frame = frame.melt(["case_id", "reading_id", "label"], var_name="dim_id")
    data = load(frame.sort_values(order.split(), kind="stable"))
    assert (data[0].tolist(), data[1].tolist()) == (X.tolist(), y)
    with pytest.raises(ValueError, match="'2' has other recordings or times"):
        load(frame[:-1])


def test_a_long_gap_ends_a_recording_and_says_so():
    frame = columns("seconds * label", log(X[:1], y[:1]))
    frame.loc[7:, "seconds"] += 60
    data = load(frame)
    assert [x.shape for x in data[0]] == [(3, 7), (3, 5)]
    assert "1 long gap in time, the first before row 7" in data.notes[0]
    assert_array_equal(load(frame, ignore="seconds")[0], X[:1])


@pytest.mark.parametrize("spec", [SPECS[0], "seconds * label", "dmy:time * label"])
@pytest.mark.parametrize(
    "rows", [[0, 1], [1, 2], [3, 4], [10, 11], [2, 9], list(range(12))], ids=str
)
def test_time_out_of_order_is_refused(spec, rows):
    order = np.arange(96)
    order[rows] = rows[::-1]
    with pytest.raises(ValueError, match=r"row \d+, column 1 .*out of order"):
        load(columns(spec).iloc[order].reset_index(drop=True))


def test_a_last_line_that_was_cut_short_is_dropped_and_no_other(read_text):
    lines = columns("t_ms * label").to_csv(index=False).splitlines()
    data = read_text("\n".join([*lines, "240,0.5"]))
    assert (data.X.tolist(), data.notes) == (
        X.tolist(),
        ("Skipped line 98, the last, which was cut short.",),
    )
    with pytest.raises(ValueError, match="line 4 has too few fields"):
        read_text("\n".join([*lines[:3], "50,0.5", *lines[3:]]))


def test_blank_lines_part_takes_that_have_no_time(read_text):
    takes = ["".join(f"{a},{b},{c}\n" for a, b, c in x.T) for x in X]
    assert_array_equal(read_text("aX,aY,aZ\n" + "\n".join(takes)).X, X)


def test_a_number_that_describes_a_recording_needs_a_role():
    frame = columns("t_ms * label").assign(age=30 + log().recording // 2)
    with pytest.raises(ValueError, match=r"channels='ax,ay,az,age'.*ignore='age'"):
        load(frame)
    assert_array_equal(load(frame, ignore="age")[0], X)


def test_pieces_of_one_recording_form_a_group():
    data = load(columns("recording * label"), cut=5)
    assert_array_equal(data[0], [x[:, start : start + 5] for x in X for start in (0, 5)])
    assert (
        np.unique(data.groups, return_inverse=True)[1].tolist() == np.repeat(range(8), 2).tolist()
    )
    assert (data.ids[3], "left out 16" in data.notes[-1]) == ("1:5", True)
    assert load(columns(SPECS[0]), cut=5, group="subject").groups.tolist()[3:5] == ["s0", "s1"]
    assert load(columns(SPECS[0]), cut=5, group="none").groups is None


def test_thermocouples_are_not_taken_for_points_in_time(tmp_path):
    noise = np.random.default_rng(0).normal(size=(200, 8))
    names, labels = [f"T{i}" for i in range(1, 9)], np.repeat(["idle", "load"], 100)
    drifting = pd.DataFrame(noise.cumsum(axis=0), columns=names).assign(label=labels)
    with pytest.raises(ValueError, match="layout='long'"):
        load(drifting)
    assert_array_equal(load(drifting, layout="long")[0][1], drifting[names][100:].T)
    save(tmp_path / "wide.csv", drifting[names].to_numpy(), labels)
    assert_array_equal(load(tmp_path / "wide.csv")[0], drifting[names])


@pytest.mark.parametrize("pandas", [False, True])
@pytest.mark.parametrize("spec", [SPECS[0], "iso:time * label", "dmy:time * label"])
def test_a_log_is_the_same_in_any_parts_and_by_any_parser(read_text, monkeypatch, pandas, spec):
    series = RNG.normal(size=(8, 3, 12))
    series[2, 1, 5] = np.nan
    lines = columns(spec, log(series)).to_csv(index=False).splitlines()
    lines[60:60], lines[30:30] = lines[:1], [""]
    monkeypatch.setattr(text_reader, "CHUNK_SIZE", 300)
    monkeypatch.setattr(text_reader, "MIN_BYTES_FOR_PANDAS", 0 if pandas else 10**9)
    assert_array_equal(read_text("\n".join(lines)).X, series)
    lines[80] = lines[80].replace(",", ",oops,", 1)
    with pytest.raises(ValueError, match="line 81"):
        read_text("\n".join(lines))


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.npz"])
@pytest.mark.parametrize("channels", [("=x", "button", "é, ü"), ("ecg",), None])
def test_grouped_named_data_is_saved_and_read_back(tmp_path, name, channels):
    series = [np.round(x[: len(channels or "x"), : 5 + i]) for i, x in enumerate(X)]
    known = {"groups": list("aabbccdd"), "ids": list("ppqrstuv" if channels else "opqrstuv")}
    save(tmp_path / name, series, y, channel_names=channels, **known)
    save(tmp_path / f"again-{name}", load(tmp_path / name))
    data = load(tmp_path / f"again-{name}")
    assert [x.tolist() for x in data[0]] == [x.squeeze().tolist() for x in series]
    assert (data[1].tolist(), data.channel_names) == (y, channels)
    assert {"groups": data.groups.tolist(), "ids": data.ids.tolist()} == known
    with pytest.raises(ValueError, match=r"cannot hold groups.*\.csv or \.npz"):
        save(tmp_path / "a.ts", data)


@pytest.fixture
def model(tsir):
    columns(SPECS[0]).to_csv("log.csv", index=False)
    assert tsir("reduce log.csv --keep 100% --no-normalize -o m.tsir").status == 0
    return load_model("m.tsir")


@pytest.mark.parametrize(
    "spec", ["*", "t_ms *", "az ax:AX seconds code:battery ay", "seconds * label"]
)
@pytest.mark.parametrize("source", ["one.csv", "-"])
def test_one_recording_is_one_query(tsir, model, monkeypatch, spec, source):
    text = columns(spec, log(X[3:4], y[3:4])).to_csv(index=False)
    Path("one.csv").write_text(text)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    (row,) = tsir(f"classify m.tsir {source} --json").json["queries"]
    assert (row["label"], row["nearest"], row["distance"]) == ("tap", "3", 0)


def test_queries_that_do_not_fit_the_model_are_refused(tsir, model):
    def error(frame):
        frame.to_csv("q.csv", index=False)
        return tsir("classify m.tsir q.csv").err

    assert "has no channel named 'az'" in error(columns("ax ay az:gz")[:12])
    assert "query 0 has 96 points, expected 4 to 36" in error(columns("*"))
    assert len(tsir("classify m.tsir q.csv --cut 12 --json").json["queries"]) == 8
    assert "query 0 has 3 points" in error(columns("*")[:3])
    with pytest.raises(ValueError, match="query 0 has 96 points"):
        model.predict([np.hstack(X)])


def test_python_matches_channels_by_name_too(model):
    shuffled = [pd.DataFrame(x.T, columns=["ax", "ay", "az"])[["az", "ax", "ay"]] for x in X]
    classifier = DTWClassifier().fit(load("log.csv"))
    for queries in shuffled, load(columns("recording az ax ay")):
        assert not model.columns(queries)["distance"].any()
        assert not classifier.kneighbors(queries)[0].any()


@pytest.mark.parametrize("bare", [X[0], X[0].T, pd.DataFrame(X[0].T, columns=["ax", "ay", "az"])])
def test_predict_on_one_bare_recording_says_what_to_do(model, bare):
    for predictor in model, DTWClassifier().fit(X, y):
        with pytest.raises(ValueError, match=r"pass one recording as \[X\]"):
            predictor.predict(bare)


def test_the_real_recordings(tsir, archive):
    folder = archive / "recordings/one_file_per_class"
    report = tsir("reduce --cut 119 --method medoids --keep 2 --json", folder).json
    assert [(c["label"], c["series"]) for c in report["classes"]] == [("flex", 15), ("punch", 20)]
    assert report["cost"] is None  # each class is one recording
    takes, labels = load(archive / "recordings/one_file_per_take")
    assert (takes.shape, labels.tolist()) == ((4, 6, 150), ["_idle", "alpha", "beta", "gamma"])


@pytest.mark.parametrize("row", [0, 5, 95])
@pytest.mark.parametrize("column", ["label", "subject"])
def test_a_misspelled_label_or_id_is_refused(row, column):
    frame = columns(SPECS[0])
    frame.loc[row, column] = "WAVE"
    with pytest.raises(ValueError, match=f"row {row}, .*'WAVE' has a run length of 1"):
        load(frame)


@pytest.mark.parametrize("name", ["kind", "feature", "metric"])
@pytest.mark.parametrize("order", [["id"], ["id", "time"]])
def test_a_row_for_each_value_under_any_name(name, order):
    frame = columns("recording:id t_ms:time *").melt(["id", "time"], var_name=name)
    data = load(frame.sort_values(order, kind="stable"))
    assert (data[0].tolist(), data[1], data.channel_names) == (X.tolist(), None, ("ax", "ay", "az"))


@pytest.mark.parametrize("spec", ["date clock:time *", "clock:time *"])
def test_a_time_of_day_goes_on_past_midnight_and_takes_its_date(spec):
    frame = log().assign(clock=log().iso.dt.strftime("%H:%M:%S"))
    assert load(columns(spec, frame))[0].shape == (1, 3, 96)
    frame.loc[60:, "date"] = "2021-03-09"
    assert len(load(columns(spec, frame))[0]) == len(spec.split()) - 1


def test_segments_with_no_label_and_empty_columns_are_left_out():
    data = load(columns("seconds * label", log(X, ["wave", None] * 4)).assign(latitude=np.nan))
    assert (data[0].tolist(), data.notes[-1]) == (
        X[::2].tolist(),
        "Left out 4 segments with no label.",
    )


def test_the_marks_that_loggers_add_to_a_line(read_text):
    lines = columns("of_day * label").to_csv(index=False, header=False).splitlines()
    for text in ";\n".join(lines) + ";", "\n".join(line.replace(",", " -> ", 1) for line in lines):
        assert_array_equal(read_text(text, layout="long").X, X)


@pytest.mark.parametrize("names", [["c1", "c2"], ["flow", "level"], ["x", "y"]])
def test_a_channel_that_ramps_is_still_a_channel(names):
    ramps = np.linspace([0, 5], [1, 7], 30)
    frame = pd.DataFrame(ramps, columns=names).rename_axis("time").reset_index()
    assert_array_equal(load(frame)[0], [ramps.T])
