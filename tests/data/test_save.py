"""Saving loses nothing, or writes nothing."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import arff

from tsir_ref.data import Dataset, as_cell, check_saveable, load, save, write_atomically

TABLES = ["set.tsv", "set.csv", "set.txt", "set"]
WORDS = (
    "N VEB Walk walk 007 1.5 NA True label target id total =1+1 '=x - @a #1 % é $20 ?! {a}".split()
)
PHRASES = [
    "sit down",
    "a, b",
    "a;b",
    "1 2 3",
    '5" disk',
    "it's",
    "a\tb",
    "a\nb",
    "# x",
    "a\\n",
    "?",
    "sit -> stand",
]


def draw_series(rng, channels):
    """Ramps and small integers are there because they look like headers and labels."""
    n, length = rng.integers(1, 9), rng.integers(1, 9)
    lengths = rng.integers(1, 9, n) if rng.random() < 0.3 else [length] * n
    kind = rng.integers(3)
    X = []
    for length in lengths:
        shape = (length,) if channels == 1 else (channels, length)
        wild = rng.normal(size=shape) * 10.0 ** rng.integers(-320, 300, size=shape)
        x = [wild, rng.integers(0, 3, shape) * -1.0, rng.normal(size=shape).round(3)][kind]
        x[..., :-1][rng.random(x[..., :-1].shape) < 0.1] = np.nan
        X.append(np.zeros(shape) + np.arange(1, length + 1) if rng.random() < 0.1 else x)
    return X


def draw_labels(rng, n, name):
    words = WORDS + ([] if name == "set.ts" else PHRASES)
    choices = [
        None,
        rng.integers(-1, 3, n),
        np.arange(n),
        2**62 + np.arange(n),
        rng.choice(words, n),
    ]
    return choices[rng.choice([0, 1, 2, 3, 4, 4, 4])]


@pytest.mark.parametrize("name", [*TABLES, "set.ts", "set.arff", "set.npz"])
def test_every_format_round_trips_bit_for_bit(tmp_path, name):
    rng = np.random.default_rng(0)
    for _ in range(150):
        X = draw_series(rng, channels=rng.choice([1, 1, 2, 3]))
        y = draw_labels(rng, len(X), name)
        save(tmp_path / name, X, y)
        loaded, labels = load(tmp_path / name)
        assert [(x.shape, x.tobytes()) for x in loaded] == [(x.shape, x.tobytes()) for x in X]
        assert labels is None if y is None else labels.tolist() == y.tolist()


@pytest.mark.parametrize("name", [*TABLES, "set.npz"])
@pytest.mark.parametrize("sample_rate", [50, 100 / 3, 1 / 86_400, 44_100.0])
def test_the_sample_rate_round_trips_exactly(tmp_path, name, sample_rate):
    rng = np.random.default_rng(0)
    for _ in range(10):
        X = draw_series(rng, channels=rng.choice([1, 2]))
        save(tmp_path / name, X, draw_labels(rng, len(X), name), sample_rate=sample_rate)
        data = load(tmp_path / name)
        assert [(x.shape, x.tobytes()) for x in data.X] == [(x.shape, x.tobytes()) for x in X]
        assert data.sample_rate == sample_rate
        assert data.channel_names is None


@pytest.mark.parametrize(
    ("name", "channel_count", "expected_rate"),
    [
        ("a.npz", 1, 50),
        ("a.csv", 1, 50),
        ("a.tsv", 2, 50),
        ("a.tsv", 1, None),
        ("a.ts", 2, None),
        ("a.arff", 2, None),
    ],
)
def test_a_loaded_sample_rate_is_kept_where_it_fits(tmp_path, name, channel_count, expected_rate):
    X = np.random.default_rng(0).normal(size=(4, channel_count, 20))
    save(tmp_path / name, Dataset(X, np.array([1, 2, 1, 2]), sample_rate=50))
    data = load(tmp_path / name)
    assert data.sample_rate == expected_rate
    np.testing.assert_array_equal(data.X, X.squeeze())


@pytest.mark.parametrize(("name", "sample_rate"), [("a.ts", 50), ("a.arff", 50), ("a.npz", -1)])
def test_a_sample_rate_that_cannot_be_kept_is_refused(tmp_path, name, sample_rate):
    with pytest.raises(ValueError, match=r"sample.rate"):
        save(tmp_path / name, [[1, 2]], [1], sample_rate=sample_rate)


def test_a_saved_table_is_resampled_to_a_requested_rate(tmp_path):
    save(tmp_path / "a.csv", np.ones((2, 2, 40)), [1, 2], channel_names=["V", "v"], sample_rate=100)
    assert pd.read_csv(tmp_path / "a.csv")["sample_rate"].unique().tolist() == [100]
    data = load(tmp_path / "a.csv", sample_rate=50)
    assert data.X.shape == (2, 2, 20)
    assert data.channel_names == ("V", "v")


@pytest.mark.parametrize("length", [4, 30])
@pytest.mark.parametrize("last_label", ["2", "other", "007", str(2**60 + 1)])
def test_rows_beyond_the_readers_sample_round_trip(tmp_path, length, last_label):
    X = np.random.default_rng(0).normal(size=(4500, length))
    y = ["1", "2"] * 1000 + ["1"] * 2499 + [last_label]
    save(tmp_path / "a.tsv", X, y)
    loaded, labels = load(tmp_path / "a.tsv")
    np.testing.assert_array_equal(loaded, X)
    assert labels.astype(str).tolist() == y


@pytest.mark.parametrize("name", ["demo-cbf", "demo-control"])
def test_an_ordinary_set_is_saved_with_no_header(tmp_path, name):
    X, y = load(name)
    save(tmp_path / "a.tsv", X, y)
    assert len((tmp_path / "a.tsv").read_text().splitlines()) == len(X)


@pytest.mark.parametrize("name", TABLES)
def test_labels_that_resemble_named_values_round_trip(tmp_path, name):
    X = np.random.default_rng(0).normal(size=(4, 6))
    save(tmp_path / name, X, ["level:1", "level:2"] * 2)
    loaded, labels = load(tmp_path / name)
    np.testing.assert_array_equal(loaded, X)
    assert labels.tolist() == ["level:1", "level:2"] * 2


def test_other_tools_read_saved_files(tmp_path):
    X, y = np.random.default_rng(0).normal(size=(4, 3)), [1, 2, 1, 2]
    for name in "set.tsv", "set.csv", "set.arff", "set.npz":
        save(tmp_path / name, pd.DataFrame(X), y)
    table = np.column_stack([y, X]).tolist()
    assert np.loadtxt(tmp_path / "set.tsv").tolist() == table
    np.testing.assert_allclose(pd.read_csv(tmp_path / "set.csv"), table)
    assert [[int(c), *x] for *x, c in arff.loadarff(tmp_path / "set.arff")[0].tolist()] == table
    with np.load(tmp_path / "set.npz") as arrays:
        assert np.column_stack([arrays["y"], arrays["X"]]).tolist() == table


def test_csv_has_a_header_and_padding_and_no_live_formula(tmp_path):
    save(tmp_path / "set.csv", [[[1, 2]], [[3]]], ["=a", "-1"])
    assert (tmp_path / "set.csv").read_text() == "label,t1,t2\n'=a,1.0,2.0\n-1,3.0,NaN\n"


def test_only_what_a_spreadsheet_would_run_gets_an_apostrophe():
    assert all(as_cell(text) == "'" + text for text in ["=A1", "+x", "-1+1", "@a", "\tx", "'=A1"])
    assert all(as_cell(text) == text for text in ["-1", "+1.5e3", "+", "-", "a=b", "'tis", ""])


@pytest.mark.parametrize("action", [save, check_saveable])
@pytest.mark.parametrize(
    ("name", "X", "y", "message"),
    [
        ("a.ts", [np.ones((2, 4)), np.ones((3, 4))], [1, 2], "the same channels"),
        ("a.csv", [[1], []], [1, 2], "series 1 has no values"),
        ("a.csv", [[1], [np.inf]], [1, 2], "series 1 holds inf"),
        ("a.npz", [[1], [1, np.nan]], [1, 2], "series 1 ends in NaN"),
        ("a.npz", [[1j]], [1], "real numbers"),
        ("a.ts", [[1], [2]], ["a", "b:c"], "cannot hold the ':'"),
        ("a.csv", [[1], [2]], ["a", ""], "the label is missing"),
        ("a.csv", [[1], [2]], ["a", None], "label 1 is None"),
        ("a.csv", [[1], [2]], ["7", "7.0"], "label '7.0' would load as 7"),
        ("a.arff", [[1], [2]], ["a", " a"], "would load as 'a'"),
        ("a.csv", [[1], [2]], [1], r"2 series with labels of shape \(1,\)"),
        ("a.csv", [], [], "no series"),
        ("a.xlsx", [[1]], [1], "cannot write .xlsx"),
        ("a.npz", [np.ones(10**5)] + [[1]] * 999, None, "padding would turn 100,999 values"),
    ],
)
def test_a_refusal_leaves_the_old_file_and_nothing_else(tmp_path, action, name, X, y, message):
    file = tmp_path / name
    file.write_text("old")
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        action(file, X, y)
    assert file.read_text() == "old"
    assert list(tmp_path.iterdir()) == [file]


def test_a_bad_destination_is_named(tmp_path):
    with pytest.raises(ValueError, match="is a folder"):
        save(tmp_path, [[1]], [1])
    with pytest.raises(FileNotFoundError, match=r"set\.tsv: no such folder"):
        check_saveable(tmp_path / "missing" / "set.tsv", [[1]], [1])


def test_a_draft_replaces_the_file_only_on_success_and_keeps_its_permissions(tmp_path):
    file = tmp_path / "plot.png"
    file.write_text("old")
    file.chmod(0o600)
    with pytest.raises(KeyboardInterrupt), write_atomically(file) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert (file.read_text(), list(tmp_path.iterdir())) == ("old", [file])
    with write_atomically(file) as draft:
        draft.write_text("new")
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("new", 0o600)
