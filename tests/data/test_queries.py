"""A query file may or may not have labels, and no column is ever shifted."""

import pytest

from tsir_ref import DTWClassifier, load

TRAIN = "1,0.5,1.5,2.25\n2,3.5,0.25,1.5\n1,0.75,2.5,0.5\n"
RAGGED = TRAIN + "2,0.5\n"
QUERIES = [[1.0, 0.5, 2.5], [2.5, 1.5, 0.25]]


@pytest.mark.parametrize("train", [TRAIN, RAGGED])
@pytest.mark.parametrize("options", [{}, {"label": 1}, {"label": "kind", "group": "who"}])
@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("1,0.5,2.5\n2.5,1.5,0.25\n", None),
        ("t1,t2,t3\n1,0.5,2.5\n2.5,1.5,0.25\n", None),
        (",0,1,2\n0,1,0.5,2.5\n1,2.5,1.5,0.25\n", None),
        ("?,1,0.5,2.5\n?,2.5,1.5,0.25\n", None),
        ("2.0000000e+00,1,0.5,2.5\n1,2.5,1.5,0.25\n", [2, 1]),
        ("kind,t1,t2,t3\n2,1,0.5,2.5\n1,2.5,1.5,0.25\n", [2, 1]),
    ],
)
def test_queries_with_and_without_labels(read_text, train, options, text, labels):
    data = read_text(text, like=read_text(train), **options)
    assert (data.X.tolist(), None if data.y is None else data.y.tolist()) == (QUERIES, labels)


def test_the_width_tells_a_measurement_that_equals_a_class(read_text):
    data = read_text("1,0,1\n2,1,1\n", like=read_text(TRAIN))
    assert (data.X.shape, data.y) == ((2, 3), None)


def test_labels_may_come_last(read_text):
    data = read_text("1,0.5,2.5,2\n2.5,1.5,0.25,2\n", like=read_text(TRAIN))
    assert (data.X.tolist(), data.y.tolist()) == (QUERIES, [2, 2])


def test_an_unnamed_index_before_the_label_needs_options(read_text):
    like = read_text(TRAIN)
    text = "0,2,1,0.5,2.5\n1,2,2.5,1.5,0.25\n"
    with pytest.raises(ValueError, match="query_label=2 ignore=1"):
        read_text(text, like=like)
    data = read_text(text, like=like, query_label=2, ignore=1)
    assert (data.X.tolist(), data.y.tolist()) == (QUERIES, [2, 2])


def test_names_that_are_no_class_are_ids(read_text):
    data = read_text("q1,1,0.5,2.5\nq2,2.5,1.5,0.25\n", like=read_text(TRAIN))
    assert (data.X.tolist(), data.y, data.ids.tolist()) == (QUERIES, None, ["q1", "q2"])


def test_labels_take_the_training_sets_type(read_text):
    like = read_text("2,0.5\n007,1.5\nother,2.5\n")
    assert read_text("2.0e+00,1.5\n7,0.5\n", like=like).y.tolist() == ["2", "007"]
    with pytest.raises(ValueError, match="line 3: the label 'x' is not a whole number"):
        read_text("label,t1\n1,0.5\nx,0.5\n", like=read_text(TRAIN))


@pytest.mark.parametrize(
    ("train", "text"),
    [
        (TRAIN, "1,0.5,1.5\n2,0.5,2.5\n"),  # Labelled and a point short, or unlabelled?
        (TRAIN, "0,1,0.5,2.5\n1,2.5,1.5,0.25\n"),  # An index, or a new class?
        (TRAIN, "0.5,1,0.5,2.5\n"),
        (RAGGED, "1,2,1\n2,1,1,2\n"),
    ],
)
def test_a_real_doubt_is_refused(read_text, train, text):
    like = read_text(train)
    with pytest.raises(ValueError, match="query_label='none'"):
        read_text(text, like=like)
    assert read_text(text, like=like, label="none").y is None


def test_numbered_options_never_take_a_measurement_from_a_narrower_file(read_text):
    like = read_text(TRAIN)
    data = read_text("1,0.5,2.5\n2.5,1.5,0.25\n", like=like, label=1, group=2)
    assert (data.X.tolist(), data.y, data.groups) == (QUERIES, None, None)
    with pytest.raises(ValueError, match="add a header"):
        read_text("7,1,0.5,2.5\n8,2.5,1.5,0.25\n", like=like, label=1, group=2)


def test_load_matches_a_test_file_to_its_training_set(tmp_path):
    (tmp_path / "train.csv").write_text(TRAIN + "other,9.5,9.5,9.5\n")
    (tmp_path / "test.csv").write_text(TRAIN)
    train = load(tmp_path / "train.csv")
    assert DTWClassifier().fit(*train).score(*load(tmp_path / "test.csv", like=train)) == 1


def test_a_guess_at_a_named_column_is_noted(read_text):
    data = read_text("Trace,t1,t2,t3\n1,1,0.5,2.5\n2,2.5,1.5,0.25\n", like=read_text(TRAIN))
    assert data.decision.endswith("labels in column 1 ('Trace')")


@pytest.mark.parametrize("label", ["", "unknown"])
def test_queries_with_unusable_labels_are_told_the_way_out(read_text, label):
    with pytest.raises(ValueError, match=r"line 3: .*you may delete that column"):
        read_text(f"label,t1,t2,t3\n1,1,0.5,2.5\n{label},2.5,1.5,0.25\n", like=read_text(TRAIN))


def test_queries_that_are_a_little_longer_are_told_the_way_out(read_text):
    like, text = read_text(TRAIN), "0.5,9.5,2.5,3.5,1.5\n0.25,1.5,0.5,3.5,4.5\n"
    with pytest.raises(ValueError, match="query_label='none'"):
        read_text(text, like=like)
    assert read_text(text, like=like, label="none").X.shape == (2, 5)
