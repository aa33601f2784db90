"""Parquet files and polars frames give what the same pandas frame gives."""

import subprocess
import sys
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest

from tsir_ref import IRM, DTWClassifier
from tsir_ref.data import Dataset, load, series
from tsir_ref.validation import as_stream

VALUES = np.random.default_rng(0).normal(size=(2, 24))
VALUES[0, 5] = np.nan
STEPS = [timedelta(milliseconds=20 * step) for step in range(24)]
START = datetime(2024, 3, 5, 9, 30)
TIME_COLUMNS = {
    "naive": [START + step for step in STEPS],
    "zoned": [START.replace(tzinfo=UTC) + step for step in STEPS],
    "duration": STEPS,
    "text": [(START + step).isoformat(timespec="milliseconds") for step in STEPS],
    "time of day": [(START + step).time() for step in STEPS],
}


def build_columns(times):
    return {
        "time": times,
        "id": [2**60 + 1] * 12 + [2**60 + 2] * 12,
        "x": [None if np.isnan(value) else value for value in VALUES[0].tolist()],
        "y": VALUES[1].tolist(),
        "unused": [None] * 24,
        "label": ["sit"] * 12 + ["walk"] * 12,
    }


@pytest.mark.parametrize("times", TIME_COLUMNS.values(), ids=TIME_COLUMNS)
def test_every_kind_of_frame_gives_the_same_log(tmp_path, times):
    pandas_frame = pd.DataFrame(build_columns(times)).astype({"label": "category"})
    polars_frame = pl.DataFrame(build_columns(times)).cast({"label": pl.Categorical})
    pandas_frame.set_index("time").to_parquet(tmp_path / "pandas.parquet")
    polars_frame.write_parquet(tmp_path / "polars.parquet")
    for source in pandas_frame, polars_frame, polars_frame.lazy(), *tmp_path.iterdir():
        data = load(source)
        np.testing.assert_array_equal(data.X, [VALUES[:, :12], VALUES[:, 12:]])
        assert data.y.tolist() == ["sit", "walk"]
        assert data.ids.tolist() == [str(2**60 + 1), str(2**60 + 2)]
        assert data.channel_names == ("x", "y")
        assert data.sample_rate == pytest.approx(50, rel=1e-5)


def test_null_integers_are_padding_in_a_wide_table():
    frame = pl.DataFrame({"label": [1, 2], "t1": [3, 4], "t2": [5, None]})
    X, y = load(frame)
    assert [row.tolist() for row in X] == [[3, 5], [4]]
    assert y.tolist() == [1, 2]


def test_without_pyarrow_polars_frames_load_and_parquet_names_the_extra(tmp_path):
    path = tmp_path / "a.parquet"
    pl.DataFrame(build_columns(TIME_COLUMNS["zoned"])).write_parquet(path)
    program = (
        "import sys; sys.modules['pyarrow'] = None\n"
        "import polars; from tsir_ref.data import load\n"
        "print(load(polars.read_parquet(sys.argv[1])).X.shape)\n"
        "load(sys.argv[1])"
    )
    result = subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True)
    assert result.stdout == "(2, 2, 12)\n"
    assert "pip install pyarrow" in result.stderr.splitlines()[-1]


def test_nested_columns_are_refused(tmp_path):
    frame = pl.DataFrame({"label": ["a", "b"], "series": [[1.0, 2.0], [3.0, 4.0]]})
    frame.write_parquet(tmp_path / "a.parquet")
    for source in frame, tmp_path / "a.parquet":
        with pytest.raises(ValueError, match="column 'series' holds lists"):
            load(source)


def test_corrupt_and_oversized_parquet_files_are_refused(tmp_path, read_text, monkeypatch):
    path = tmp_path / "a.parquet"
    pl.DataFrame({"x": np.zeros(1000)}).write_parquet(path)
    content = path.read_bytes()
    for corrupt in b"x,y\n1,2\n", content[:-9], content[:4] + bytes(40) + content[44:]:
        with pytest.raises(ValueError, match=r"b\.parquet: not a readable Parquet file"):
            read_text(corrupt, "b.parquet")
    monkeypatch.setattr(series, "MAX_VALUES", 999)
    with pytest.raises(ValueError, match="1,000 values; the limit is 999"):
        load(path)


def test_estimators_take_a_polars_table_of_series():
    X = np.random.default_rng(0).normal(size=(6, 5))
    y = list("aabbcc")
    frame = pl.DataFrame(X, schema=[f"t{step}" for step in range(5)])
    classifier = DTWClassifier(window=0).fit(frame, pl.Series(y))
    assert classifier.predict(frame).tolist() == y
    with pytest.raises(ValueError, match="collect"):
        classifier.predict(frame.lazy())
    with pytest.raises(ValueError, match="look like channels"):
        classifier.fit(pl.DataFrame(X[:, :3], schema=["x", "y", "z"]), y)


def test_estimators_take_polars_recordings_by_channel_name():
    X = np.random.default_rng(0).normal(size=(6, 9, 2))
    y = list("aabbcc")
    frames = [pl.DataFrame(values, schema=["x", "y"]) for values in X]
    classifier = DTWClassifier(window=0).fit(frames, y)
    assert classifier.predict(X.swapaxes(1, 2)).tolist() == y
    assert classifier.predict([frame.select("y", "x") for frame in frames]).tolist() == y
    kept, _ = IRM(keep=3, window=0).fit_resample(frames, y)
    expected, _ = IRM(keep=3, window=0).fit_resample(X.swapaxes(1, 2), y)
    assert [frame.columns for frame in kept] == [["x", "y"]] * 3
    np.testing.assert_array_equal([frame.to_numpy().T for frame in kept], expected)


def test_estimators_take_the_sample_rate_from_polars_timestamps():
    frames = [pl.DataFrame({"time": TIME_COLUMNS["zoned"], "x": VALUES[1] + k}) for k in range(2)]
    classifier = DTWClassifier(window=0, normalize=False).fit(frames, ["low", "high"])
    assert classifier.model_.sample_rate == pytest.approx(50)
    assert classifier.predict(frames).tolist() == ["low", "high"]


def test_a_polars_stream_is_matched_by_channel_name():
    schema = Dataset(np.ones((1, 2, 5)), channel_names=("y", "x")).schema
    frame = pl.DataFrame(build_columns(TIME_COLUMNS["naive"]))
    np.testing.assert_array_equal(as_stream(frame, schema), VALUES[::-1])
    with pytest.raises(ValueError, match="column 'time' is Datetime"):
        as_stream(frame.select("time", "x"))
