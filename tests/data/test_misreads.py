"""Wide tables and arrays that were once misread, each standing for its kind."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from tsir_ref import (
    IRM,
    Centroids,
    DTWClassifier,
    ShapeletForest,
    channels_first,
    dtw_distance,
    load,
    load_model,
    save,
)

RNG = np.random.default_rng(0)
VALUES, CLASSES = RNG.uniform(0.05, 0.95, (9, 3)).round(2), np.arange(9) % 3


def table(rows, header=""):
    return header + "".join(",".join(map(str, row)) + "\n" for row in rows)


PADDED = np.column_stack([VALUES, np.zeros((9, 2)), CLASSES])


@pytest.mark.parametrize(
    ("header", "label"), [("", None), ("", "last"), ("0,1,2,3,4,5\n", None), ("0,1,2,3,4,5\n", 5)]
)
def test_a_label_after_padding_and_a_name_that_is_a_number(read_text, header, label):
    data = read_text(table(PADDED, header), label=label)
    assert (data.X.tolist(), data.y.tolist()) == (PADDED[:, :5].tolist(), CLASSES.tolist())
    assert "labels in column 6" in data.decision


@pytest.mark.parametrize("header", [None, True])
@pytest.mark.parametrize("names", ["label,low,0,high", "kind,low,50,high", "label,1,0,2"])
def test_a_number_in_the_header(read_text, header, names):
    data = read_text(table(np.column_stack([CLASSES, VALUES]), names + "\n"), header=header)
    assert (data.X.tolist(), data.y.tolist()) == (VALUES.tolist(), CLASSES.tolist())


@pytest.mark.parametrize(
    "names", ["jan,feb,mar,apr,kind", "Mon,Tue,Wed,Thu,site", "q1,q2,q3,q4,region"]
)
def test_the_first_of_a_sequence_is_never_the_label(read_text, names):
    counts = RNG.integers(10, 40, (9, 4))
    data = read_text(table(np.column_stack([counts, CLASSES]), names + "\n"))
    assert (data.X.tolist(), data.y.tolist()) == (counts.tolist(), CLASSES.tolist())


@pytest.mark.parametrize(
    "text",
    [
        "version https://example.org/spec/v1\noid sha256:ab12\nsize 1234\n",
        "<html>\n<body>\nerror 404\n</body>\n",
        "[settings]\nrate = 100\nname = left wrist\n",
        "Notes from the lab\nWe recorded 12 people\nin March 2024\n",
        "up\n\t1\t2\n\t3\t4\n\n\ndown\n\t1\t2\n\t3\t4\n",
        "up\n1,2\n3,4\n\ndown\n1,2\n3,4\n",
    ],
)
def test_text_that_is_no_table_says_what_was_expected(read_text, text):
    with pytest.raises(ValueError, match="expected a table with a row for each series"):
        read_text(text)


def test_legal_arff(read_text):
    header = (
        '@relation r % lifts\n@attribute when date "yyyy-MM-dd"\n@attribute t1 numeric % first\n'
        '@attribute t2 REAL\n@attribute note string\n@attribute class{ "up" , "a %" }\n@data\n'
    )
    data = read_text(
        header + "2024-01-01,1,2,'x, y',up % good\n2024-01-02,2,1,z,'a %',{5}\n", "a.arff"
    )
    assert (data.X.tolist(), data.y.tolist()) == ([[1, 2], [2, 1]], ["up", "a %"])


def arff(attributes, rows):
    return "@relation r\n" + "".join(f"@attribute {a}\n" for a in attributes) + "@data\n" + rows


def test_an_arff_label_is_chosen_by_evidence_and_printed(read_text):
    points, rows = ["t1 real", "t2 real"], "m,.1,.5,1\nf,.2,.6,1\nm,.9,.1,2\nf,.8,.2,2\n"
    data = read_text(arff(["sex {m,f}", *points, "activity numeric"], rows), "a.arff")
    assert (data.y.tolist(), data.X.shape) == ([1, 1, 2, 2], (4, 2))
    assert "labels in column 4 ('activity')" in data.decision
    with pytest.raises(ValueError, match="label='outcome'"):
        read_text(arff(["sex {m,f}", *points, "outcome numeric"], rows), "a.arff")
    rows = "a,x,.1,.5\nb,x,.2,.6\na,y,.9,.1\nb,y,.8,.2\n"
    assert read_text(arff(["star-class {a,b}", "site {x,y}", *points], rows), "a.arff").y[1] == "b"
    with pytest.raises(ValueError, match="may each hold the classes"):
        read_text(arff(["colour {a,b}", "site {x,y}", *points], rows), "a.arff")


def test_time_down_the_rows_is_one_recording(read_text):
    beat = np.sin(np.arange(40) / 5).round(3)
    like = read_text(table(np.column_stack([CLASSES, RNG.normal(size=(9, 40))])))
    for text in table(enumerate(beat), "t_ms,ecg\n"), table(enumerate(beat)), table(beat[:, None]):
        assert read_text(text, like=like).X.tolist() == [beat.tolist()]
    assert read_text(table(enumerate(beat), "time,lead\n")).X.tolist() == [beat.tolist()]


X, y = RNG.normal(size=(12, 3, 20)), np.arange(12) % 2


@pytest.mark.parametrize("form", [np.asarray, list])
def test_time_first_is_refused_until_insisted_on(form, tmp_path):
    swapped = form(X.transpose(0, 2, 1))
    for call in (
        DTWClassifier().fit,
        ShapeletForest().fit,
        IRM().fit,
        lambda X, _: dtw_distance(*X[:2]),
    ):
        with pytest.raises(ValueError, match=r"transpose\(0, 2, 1\).*channels_first\(X\)"):
            call(swapped, y)
    classifier = DTWClassifier(Centroids(4)).fit(channels_first(swapped), y)
    assert classifier.model_.schema.channels == 20
    assert len(classifier.predict(swapped)) == 12
    for name in "a.ts", "a.npz", "a.csv":
        save(tmp_path / name, swapped, y)
        assert (
            DTWClassifier().fit(load(tmp_path / name)[0][::2], y[:6]).model_.schema.channels == 20
        )


def test_data_frames_in_every_layout_give_the_arrays_answers():
    frames = [pd.DataFrame(x.T, columns=list("abc")) for x in X]
    nested = pd.DataFrame([[pd.Series(channel) for channel in x] for x in X], columns=list("abc"))
    expected = DTWClassifier(Centroids(4)).fit(X, y).kneighbors(X)
    for form in frames, nested:
        classifier = DTWClassifier(Centroids(4)).fit(form, y)
        assert_array_equal(classifier.kneighbors(form), expected)
        assert classifier.model_.schema.channel_names == ("a", "b", "c")
    multi = pd.concat(frames, keys=range(12))
    with pytest.raises(ValueError, match=r"MultiIndex.*load\(X\)"):
        DTWClassifier().fit(multi, y)
    for names in [None, None], ["instances", "timepoints"]:
        assert_array_equal(load(multi.rename_axis(names))[0], X)


def test_a_log_is_not_fitted_as_short_series():
    with pytest.raises(ValueError, match=r"look like channels.*load\(X\)"):
        DTWClassifier().fit(pd.DataFrame(X[:, :, 0], columns=["ax", "ay", "az"]), y)


@pytest.mark.parametrize("channels", [0, slice(None)])
def test_nan_padding_is_dropped_as_in_files(channels):
    ragged, padded = [x[channels, : 9 + i] for i, x in enumerate(X)], X[:, channels].copy()
    for i, series in enumerate(padded):
        series[..., 9 + i :] = np.nan
    expected = DTWClassifier(Centroids(4)).fit(ragged, y).kneighbors(ragged)
    assert_array_equal(DTWClassifier(Centroids(4)).fit(padded, y).kneighbors(padded), expected)


@pytest.mark.parametrize(
    "labels",
    [
        pd.Series([2**60, 2**60 + 1], dtype="Int64"), pd.Series([True, False], dtype="boolean"),
        pd.Series([2**60, 2**60 + 1], dtype=object), np.array([7, -1], object),
        pd.Series(["1", "2"]), pd.Series([3, 4], dtype="category"), pd.array([1, 2], "UInt8"),
    ],
    ids=lambda labels: str(labels.dtype),
)  # fmt: skip
@pytest.mark.parametrize("reducer", [None, IRM(2)], ids=repr)
def test_pandas_labels_come_back_as_they_went_in(tsir, labels, reducer):
    classifier = DTWClassifier(reducer).fit(VALUES[:2], labels)
    classifier.save("m.tsir")
    for predictor in classifier, load_model("m.tsir"):
        assert repr(predictor.predict(VALUES[:2]).tolist()) == repr(labels.tolist())
    if labels.dtype != "boolean":
        save("q.csv", VALUES[:2], labels.tolist())
        assert tsir("classify m.tsir q.csv --json").json["error"] == 0


def test_a_table_of_series_may_have_any_other_multiindex():
    index = pd.MultiIndex.from_product([range(6), range(2)], names=["subject", "trial"])
    assert DTWClassifier().fit(pd.DataFrame(X[:, 0], index), y).score(X[:, 0], y) == 1


MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()


@pytest.mark.parametrize(
    "names",
    [
        [f"{month}_{year}" for year in (2022, 2023) for month in MONTHS],
        [f"{2019 + i // 4}Q{i % 4 + 1}" for i in range(24)],
        *(
            [form.format(i) for i in range(24)]
            for form in ("x[{}]", "t[{}]", "ecg_{}ms", "Value ({})")
        ),
    ],
    ids=lambda names: names[0],
)
def test_a_sorted_wide_table_is_no_log_whatever_its_points_are_called(names):
    frame = pd.DataFrame(values := np.random.default_rng(0).normal(size=(30, 24)), columns=names)
    assert_array_equal(load(frame.assign(label=np.arange(30) // 10))[0], values)
