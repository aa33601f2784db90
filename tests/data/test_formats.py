"""Reading .ts, ARFF and .npz files."""

import io
import re
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZIP_LZMA, ZIP_STORED, ZIP_ZSTANDARD, ZipFile

import numpy as np
import pytest

from tsir_ref.data import ReadOptions, load, read, series

TS = "@classLabel true a b\n@data\n"
ARFF = "@relation r\n@attribute x numeric\n@attribute y real\n@attribute kind {a,b}\n@data\n"


def declare_attributes(*attributes):
    return "".join(["@relation r\n", *(f"@attribute {text}\n" for text in attributes), "@data\n"])


def format_timestamped(seconds, values):
    pairs = zip(seconds, values, strict=True)
    return ",".join(f"(2007-01-01 00:00:{second:06.3f},{value})" for second, value in pairs)


def test_ts_dates_give_the_sample_rate_and_numbers_do_not(read_text):
    case = "(2007-01-01 00:00:00,-1.5),(2007-01-01 00:01:00,1.0e3):a"
    data = read_text("@timeStamps true\n" + TS + case, "a.ts")
    assert data.X.tolist() == [[-1.5, 1000]]
    assert data.sample_rate == pytest.approx(1 / 60, rel=1e-5)
    data = read_text("@timeStamps true\n" + TS + "(0,4),(2,?),(3,6):a", "a.ts")
    np.testing.assert_array_equal(data.X, [[4, np.nan, 6]])
    assert data.sample_rate is None


def test_ts_dropped_samples_are_interpolated(read_text):
    steps = np.array([0, 1, 2, 4, 5, 6, 7])
    channels = [format_timestamped(steps / 50, slope * steps) for slope in (1, -2)]
    data = read_text("@timeStamps true\n" + TS + ":".join([*channels, "a"]), "a.ts")
    np.testing.assert_allclose(data.X, [[np.arange(8), -2 * np.arange(8)]])
    assert data.sample_rate == pytest.approx(50, rel=1e-5)


@pytest.mark.parametrize("clocks", [[[0, 2, 1, 3]], [[0, 1, 2, 50]], [[0, 1, 2, 3], [0, 2, 4, 6]]])
def test_ts_timestamps_that_are_no_clock_are_refused_unless_ignored(read_text, clocks):
    channels = [format_timestamped(seconds, [5, 6, 7, 8]) for seconds in clocks]
    text = "@timeStamps true\n" + TS + ":".join([*channels, "a"])
    with pytest.raises(ValueError, match=r"line 4: .* pass time='none'"):
        read_text(text, "a.ts")
    assert read_text(text, "a.ts", time="none").X.ravel().tolist() == [5, 6, 7, 8] * len(clocks)


@pytest.mark.parametrize(
    ("declared", "label"),
    [("1 2", "2.0"), ("up down", "Up"), ("sit down walk", "sit down"), ("a,b", "b"), ("", "c")],
)
def test_ts_labels_match_their_declaration_loosely(read_text, declared, label):
    data = read_text(f"@seriesLength -1\n@classLabel true {declared}\n@data\n1,2:{label}", "a.ts")
    assert str(data.y[0]) == label.removesuffix(".0")


@pytest.mark.parametrize(
    "rows",
    [
        "1\t2\tup\n3\t4\tdown",
        "1\t2\t'up'\t{2}\n3\t4\tdown % a, b",
        "1,\t2, up\n\n% note\n3,4,down\n\n",
        "1,2,up\n3\t4\tdown",
    ],
)
def test_arff_rows_may_be_delimited_by_commas_or_tabs(read_text, rows):
    data = read_text(
        declare_attributes("t1 real", "t2 real", 'class{ "up" , down } % two') + rows, "a.arff"
    )
    assert data.X.tolist() == [[1, 2], [3, 4]]
    assert data.y.tolist() == ["up", "down"]


@pytest.mark.parametrize(
    ("first", "last", "expected_labels"),
    [
        ("site {7,8}", "activity numeric", [1, 1, 2, 2]),
        ("site {7,8}", "kind {1,2}", [1, 1, 2, 2]),
        ("fault-class {7,8}", "site {1,2}", [7, 8, 7, 8]),
        ("kind {7,8}", "t4 numeric", [7, 8, 7, 8]),
    ],
)
def test_arff_label_is_named_or_else_last_or_else_the_only_nominal(
    read_text, first, last, expected_labels
):
    rows = "7,0.5,1.5,2.5,1\n8,0.1,1.1,2.1,1\n7,0.2,1.2,2.2,2\n8,0.3,1.3,2.3,2"
    data = read_text(
        declare_attributes(first, "t1 real", "t2 real", "t3 real", last) + rows, "a.arff"
    )
    assert data.y.tolist() == expected_labels
    assert data.X[0, :3].tolist() == [0.5, 1.5, 2.5]
    assert "labels in column" in data.decision


@pytest.mark.parametrize(
    ("attributes", "expected_options"),
    [
        (["site {1,2}", "t1 real", "t2 real", "outcome numeric"], "label='site'.*label='outcome'"),
        (["site {1,2}", "kind {1,2}", "t1 real", "t2 real"], "label='site'.*label='kind'"),
    ],
)
def test_arff_with_two_possible_labels_is_refused(read_text, attributes, expected_options):
    with pytest.raises(ValueError, match=expected_options):
        read_text(declare_attributes(*attributes) + "1,1,3,1\n2,1,4,2\n1,2,5,2", "a.arff")


def test_ts_beyond_its_spec_loads(read_text):
    text = "\ufeff% note\n@DIMENSIONS 2\n@CLASSLABEL True Up up\n@Data\n1,2:3,4:Up\n5,6:7,8:up\n\n"
    data = read_text(text, "a.TS")
    assert (data.X.tolist(), data.y.tolist()) == (
        [[[1, 2], [3, 4]], [[5, 6], [7, 8]]],
        ["Up", "up"],
    )


def test_ts_may_be_unlabelled_and_unequal_with_gaps(read_text):
    data = read_text("@classLabel false\n@data\n1,?,3:4,5,?\n1,?:2,?\n", "a.ts")
    np.testing.assert_equal(
        data.X, [np.array([[1, np.nan, 3], [4, 5, np.nan]]), np.array([[1], [2]])]
    )
    assert data.y is None


def test_arff_labels_may_be_quoted_on_any_row(read_text):
    header = declare_attributes("t1 real", "t2 real", r"kind {a, 'à pied', 'it\'s, $20'}")
    data = read_text(header + "1,2,a\n% note\n3, ?, 'à pied'\n5,6,\"it's, $20\"\n", "a.arff")
    assert [x.tolist() for x in data.X] == [[1, 2], [3], [5, 6]]
    assert data.y.tolist() == ["a", "à pied", "it's, $20"]


def test_arff_attributes_take_roles_as_columns_do(read_text):
    text = ARFF.replace("@attribute x", "@attribute id numeric\n@attribute x") + "7,1,2,a\n"
    data = read_text(text, "a.arff", group="x")
    assert (data.X.tolist(), data.groups.tolist(), data.ids.tolist()) == ([[2]], [1], ["7"])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.ts", "1,2:a", "line 1: expected a tag or @data, not '1,2:a'"),
        ("a.ts", TS, "no series found"),
        ("a.ts", TS + "1,2:a\n1,x:b", "line 4: 'x' is not a number"),
        ("a.ts", TS + "1,2:a\n1,2", "line 4: no ':' and label at the end of '1,2'"),
        ("a.ts", TS + "1:2:a\n1:b", "line 4: 1 channels, but the first has 2"),
        ("a.ts", TS + "1,2:3:a", "line 3: channels of 1 and 2 points"),
        ("a.ts", "@targetLabel true\n@data\n1,2:0.5", "a regression file"),
        ("a.ts", "@dimensions 3\n" + TS + "1,2:3,4:a", "is 2, but the header says @dimensions 3"),
        ("a.ts", "@univariate true\n" + TS + "1:2:a", "says @univariate true"),
        ("a.ts", "@univariate false\n@data\n1:2", "says @univariate false"),
        ("a.ts", "@equalLength true\n" + TS + "1,2:a\n1:b", "line 5: the series has length 1"),
        ("a.ts", "@seriesLength 3\n" + TS + "1,2:a", "length 2, expected 3"),
        ("a.ts", TS + "1,2:a\n1,2:c", "line 4: 'c' is not one of the classes"),
        ("a.ts", "@classLabel true 1 2\n@data\n3,4:1,2", "line 3: '1,2' is not one of the"),
        ("a.ts", "@data\n3,4:1,2", "needs @classLabel false"),
        ("a.ts", "@classLabel false\n@data\n3,4:1", "channels of 1 and 2 points"),
        ("a.ts", "@classLabel true 1 1.0\n@data\n3:1\n4:1.0", "'1' and '1.0' are the same"),
        ("a.arff", ARFF + "1,2,a\n1,2,A", "line 7, column 3 ('kind'): 'A' is not one of the"),
        ("a.arff", ARFF.replace("a,b", "1,1.0") + "1,2,1\n3,4,1.0", "'1' and '1.0' are the same"),
        ("a.arff", "@relation r", "no @data line"),
        ("a.arff", ARFF + "1,2,a\n1,x,b", "line 7, column 2 ('y'): 'x' is not a number"),
        ("a.arff", ARFF + "1,2", "line 6: '1,2' has too few values"),
        ("a.arff", ARFF + "1,2,a,3", "line 6: '1,2,a,3' has too many values"),
        ("a.arff", ARFF + "1,2,a\n1,2,?", "line 7: the label is missing"),
        ("a.arff", ARFF + "{0 1,2 a}", "sparse rows"),
        ("a.arff", ARFF.replace("kind {a,b}", "target real") + "1,2,0.5", "a regression file"),
        ("a.npz", "1,2", "not a readable .npz file"),
        ("a.xlsx", "PK", "save it as CSV"),
    ],
)
def test_faults_are_named(read_text, name, text, message):
    with pytest.raises(ValueError, match=f"{name}: .*{re.escape(message)}"):
        read_text(text, name)


def test_npz_arrays_are_found_by_name_or_by_position(tmp_path):
    file = tmp_path / "a.npz"
    np.savez_compressed(file, np.eye(2, dtype=np.int8), np.array([1.0, 2.0]), who=[b"a", b"b"])
    data = read(file, options=ReadOptions(group="who"))
    assert (data.X.dtype, data.y.tolist(), data.groups.tolist()) == (float, [1, 2], ["a", "b"])


@pytest.mark.parametrize(
    "compression", [ZIP_STORED, ZIP_DEFLATED, ZIP_BZIP2, ZIP_LZMA, ZIP_ZSTANDARD]
)
def test_a_corrupt_npz_is_refused_or_loads_unchanged(read_text, compression):
    X = np.random.default_rng(0).normal(size=(2, 3))
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", compression) as archive, archive.open("X.npy", "w") as member:
        np.save(member, X)
    refusal_count = 0
    for index in range(buffer.tell()):
        content = bytearray(buffer.getvalue())
        content[index] ^= 0x11
        try:
            np.testing.assert_array_equal(read_text(bytes(content), "a.npz").X, X)
        except ValueError:
            refusal_count += 1
    assert refusal_count > X.nbytes


def test_npz_with_doubtful_axes_lists_both_layouts(tmp_path):
    X = np.arange(600.0).reshape(2, 100, 3)
    np.savez(tmp_path / "a.npz", X=X)
    with pytest.raises(ValueError, match=r"layout='long' for 2 series of length 100.*='wide'"):
        load(tmp_path / "a.npz")
    np.testing.assert_array_equal(load(tmp_path / "a.npz", layout="long").X, X.swapaxes(1, 2))


def test_the_test_split_of_a_training_file_is_refused(tmp_path):
    for name in "A_TRAIN.ts", "A_TEST.ts", "latest.ts":
        (tmp_path / name).write_text(TS + "1,2:a")
    train = load(tmp_path / "A_TRAIN.ts")
    for name, like in ("A_TRAIN.ts", None), ("A_TRAIN.ts", train), ("latest.ts", None):
        with pytest.raises(ValueError, match="split='test' selects from a named set"):
            load(tmp_path / name, split="test", like=like)
        assert read(tmp_path / name, "test").X.tolist() == [[1, 2]]
    assert load(tmp_path / "A_TEST.ts", split="test").X.tolist() == [[1, 2]]
    assert load(tmp_path / "latest.ts", split="test", like=train).X.tolist() == [[1, 2]]


def test_npz_is_never_unpickled(tmp_path):
    np.savez(tmp_path / "a.npz", X=np.eye(2), y=np.array([{}, {}]))
    with pytest.raises(ValueError, match="y holds pickled objects"):
        load(tmp_path / "a.npz")


def test_npz_is_refused_by_the_shape_that_it_declares(tmp_path):
    header = io.BytesIO()
    fields = {"descr": "|i1", "fortran_order": False, "shape": (10**6, 10**6)}
    np.lib.format.write_array_header_1_0(header, fields)
    with ZipFile(tmp_path / "a.npz", "w") as archive:
        archive.writestr("X.npy", header.getvalue())
    with pytest.raises(ValueError, match="1,000,000,000,000 values; the limit is"):
        load(tmp_path / "a.npz")


def test_the_size_limit_counts_unpacked_bytes(tmp_path, read_text, monkeypatch):
    monkeypatch.setattr(series, "MAX_BYTES", 5000)
    np.savez_compressed(tmp_path / "a.npz", X=np.zeros((100, 100)))
    with pytest.raises(ValueError, match="bytes; the limit is 5,000"):
        load(tmp_path / "a.npz")
    with pytest.raises(ValueError, match="6,000 bytes; the limit is 5,000"):
        read_text("a,1\n" * 1500)
