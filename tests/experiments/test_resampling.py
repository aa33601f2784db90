"""compare's splits: they are distinct and keep groups whole, for data in every form."""

import numpy as np
import pytest

from tests.experiments.examples import untimed
from tsir_ref import compare, load, make_cbf, save
from tsir_ref.data import Dataset


def make_subjects(sizes, first_subject=0):
    """Return two classes for each subject. A series starts with its subject's number."""
    rng = np.random.default_rng(first_subject)
    groups = first_subject + np.repeat(np.arange(len(sizes)), sizes)
    X = rng.normal(size=(len(groups), 12))
    X[:, 0] = groups
    return Dataset(X, np.arange(len(groups)) % 2, groups)


def record_training_sets(data, resamples, **options):
    """Return the training series of each split, as a method receives them."""
    training_sets = []

    class Recorder:
        def fit_resample(self, X, y):
            training_sets.append(np.array(X))
            return X, y

    result = compare(data, Recorder(), resamples=resamples, **options)
    assert sorted({row.resample for row in result.rows}) == list(range(len(training_sets)))
    return training_sets


def assert_distinct_and_whole(training_sets, sizes):
    subject_sets = set()
    for X in training_sets:
        subjects, counts = np.unique(X[:, 0].astype(int), return_counts=True)
        assert counts.tolist() == [sizes[subject] for subject in subjects]
        subject_sets.add(tuple(subjects))
    assert len(subject_sets) == len(training_sets)


@pytest.mark.parametrize("resamples", [4, 14])
def test_groups_of_unequal_size_get_distinct_splits(resamples):
    sizes = list(range(4, 28, 2))
    training_sets = record_training_sets(make_subjects(sizes), resamples)
    assert len(training_sets) == resamples + 1
    assert_distinct_and_whole(training_sets, sizes)


def test_three_groups_get_three_splits_and_a_note():
    data = make_subjects([4, 8, 14])
    training_sets = record_training_sets(data, 9)
    assert len(training_sets) == 3
    assert_distinct_and_whole(training_sets, [4, 8, 14])
    assert any("3 distinct splits" in note for note in compare(data, [], resamples=9).notes)


def test_a_small_pair_gets_each_stratified_split_once():
    X = np.arange(16.0).reshape(4, 4)
    training_sets = record_training_sets({"a": (X[:2], [0, 1], X[2:], [0, 1])}, 9)
    first_values = sorted(sorted(X[:, 0]) for X in training_sets)
    assert first_values == [[0, 4], [0, 12], [4, 8], [8, 12]]


def test_a_pair_gets_every_split_of_its_subjects():
    pair = make_subjects([4, 6, 8]), make_subjects([10, 12], first_subject=3)
    training_sets = record_training_sets(pair, 20)
    assert len(training_sets) == 10  # 5 choose 2
    assert_distinct_and_whole(training_sets, [4, 6, 8, 10, 12])


def test_a_subject_in_both_files_is_one_group(tmp_path):
    parts = {"TRAIN": make_subjects([4] * 4), "TEST": make_subjects([6] * 4, first_subject=2)}
    for name, data in parts.items():
        save(tmp_path / f"set_{name}.csv", data.X, data.y, groups=data.groups)
    _, *resampled = record_training_sets(tmp_path / "set_TRAIN.csv", 5)
    assert len(resampled) == 5
    assert_distinct_and_whole(resampled, [4, 4, 10, 10, 6, 6])


def test_cut_recordings_of_two_files_are_distinct_groups(tmp_path):
    X = np.random.default_rng(0).normal(size=(8, 24))
    X[:, ::8] = np.arange(8)[:, np.newaxis]
    save(tmp_path / "set_TRAIN.tsv", X[:4], np.array([0, 0, 1, 1]))
    save(tmp_path / "set_TEST.tsv", X[4:], np.array([0, 0, 1, 1]))
    training_sets = record_training_sets(tmp_path / "set_TRAIN.tsv", 9, cut=8)
    assert len(training_sets) == 10  # joining equal recording numbers would leave 5
    assert_distinct_and_whole(training_sets, [3] * 8)


def test_a_test_file_of_one_subject_keeps_its_group(tmp_path):
    parts = {"TRAIN": make_subjects([4, 6, 8]), "TEST": make_subjects([10], first_subject=3)}
    for name, data in parts.items():
        header = ",".join(["subject", "label", *(f"t{index}" for index in range(12))])
        table = np.column_stack([data.groups, data.y, data.X])
        np.savetxt(tmp_path / f"set_{name}.csv", table, "%g", ",", header=header, comments="")
    training_sets = record_training_sets(tmp_path / "set_TRAIN.csv", 9)
    assert len(training_sets) == 4
    assert_distinct_and_whole(training_sets, [4, 6, 8, 10])


def test_groups_of_one_class_are_stratified():
    train = make_subjects([3, 4, 5, 6])
    test = make_subjects([7, 8], first_subject=4)
    pair = tuple(Dataset(data.X, data.groups % 2, data.groups) for data in (train, test))
    training_sets = record_training_sets(pair, 20)
    assert len(training_sets) == 9  # one test subject of three, for each of two classes
    for X in training_sets:
        assert np.bincount(np.unique(X[:, 0]).astype(int) % 2).tolist() == [2, 2]


def test_resampling_refuses_groups_for_only_one_part():
    train = make_subjects([4, 6])
    test = make_subjects([8], first_subject=2)
    pair = train, Dataset(test.X, test.y)
    assert len(compare(pair, []).rows) == 1
    with pytest.raises(ValueError, match="test part has none"):
        compare(pair, [], resamples=1)


def test_loaded_data_gives_the_rows_of_its_files(tmp_path):
    paths = tmp_path / "set_TRAIN.csv", tmp_path / "set_TEST.csv"
    for path, first_subject in zip(paths, (0, 3), strict=True):
        data = make_subjects([6, 8, 10], first_subject)
        data.X[1, 5] = np.nan
        save(path, data.X, data.y, groups=data.groups)
    train, test = map(load, paths)

    def get_rows(data):
        return untimed(compare(data, "random", 4, resamples=2))

    expected = get_rows(paths[0])
    for data in (train, test), [(train, test)], {"set": (train, test)}:
        assert get_rows(data) == expected
    expected = get_rows(paths[1])
    for data in test, [test], {"set_TEST": test}:
        assert get_rows(data) == expected


def test_a_list_of_two_datasets_is_two_sets():
    rows = compare([make_subjects([4, 6]), make_subjects([6, 8])], []).rows
    assert len({row.dataset for row in rows}) == 2


def test_groups_may_be_a_list_of_names():
    data = make_subjects([4, 6, 8])
    named = Dataset(data.X.tolist(), data.y.tolist(), [f"s{group}" for group in data.groups])
    assert untimed(compare(named, [], resamples=2)) == untimed(compare(data, [], resamples=2))


def test_test_channels_are_matched_by_name():
    X, y = make_cbf(6, 16)
    X = np.stack([X, X + 100], axis=1)
    train = Dataset(X[::2], y[::2], channel_names=("a", "b"))
    test = Dataset(X[1::2], y[1::2], channel_names=("a", "b"))
    swapped = Dataset(X[1::2, ::-1], y[1::2], channel_names=("b", "a"))
    expected = untimed(compare((train, test), [], resamples=3))
    assert untimed(compare((train, swapped), [], resamples=3)) == expected


@pytest.mark.parametrize(
    ("groups", "options", "message"),
    [([0, 1], {}, "groups has 2 entries"), (None, {"group": "subject"}, "apply to files")],
)
def test_bad_groups_are_refused(groups, options, message):
    with pytest.raises(ValueError, match=message):
        compare(Dataset(*make_cbf(4, 16), groups), [], **options)


def test_the_cache_is_keyed_on_the_split(tmp_path):
    data = make_subjects([4, 6, 8, 10])
    regrouped = Dataset(data.X, data.y, np.arange(28) // 4)
    assert compare(data, [], resamples=3, store=tmp_path).reused == 0
    assert compare(data, [], resamples=3, store=tmp_path).reused == 4
    cached = compare(regrouped, [], resamples=3, store=tmp_path)
    assert cached.reused == 0
    assert untimed(cached) == untimed(compare(regrouped, [], resamples=3))
