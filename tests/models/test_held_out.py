"""Copies and groups stay on one side of every fold, bag and leave-one-out."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.model_selection import StratifiedKFold

from tests import naive, samples
from tsir_ref import Award, DTWClassifier, ShapeletForest, compare, make_cbf, save
from tsir_ref.data import Dataset, ReadOptions
from tsir_ref.experiments.sources import Arrays, splits_of
from tsir_ref.groups import with_copies
from tsir_ref.reducers.folds import make_folds
from tsir_ref.validation import as_collection

X, y = make_cbf(12, 32)
X = X * np.random.default_rng(0).uniform(1, 9, (36, 1))
X += np.random.default_rng(1).normal(0, 50, (36, 1))
SUBJECTS = np.tile(np.arange(36), 2)
SIBLINGS = X[SUBJECTS] + np.random.default_rng(2).normal(0, 1e-6, (72, 32))


def write_siblings():
    rows = [[f"s{s}", y[s], *map(str, x)] for s, x in zip(SUBJECTS, SIBLINGS, strict=True)]
    header = ["subject", "label", *(f"t{t}" for t in range(32))]
    Path("siblings.csv").write_text("\n".join(map(",".join, [header, *rows])))


@pytest.mark.parametrize("twice", ["copies.csv", "siblings.csv --group subject"])
def test_a_second_row_for_each_series_changes_no_choice(tsir, twice):
    save("once.csv", X, y)
    save("copies.csv", X[SUBJECTS], y[SUBJECTS])
    write_siblings()
    once, found = (
        tsir(f"reduce {f} --window auto --keep 100% --json").json for f in ("once.csv", twice)
    )
    assert found["settings"] == once["settings"]
    assert once["settings"]["normalize"] and once["settings"]["window"] > 0
    assert found["cost"]["error_before"] == found["cost"]["error_after"] > 0
    if twice == "copies.csv":
        assert found["cost"]["error_before"] == once["cost"]["error_before"]
        assert (found["copies"], once["copies"]) == (36, 0)
        assert "36 series are exact copies" in tsir("reduce copies.csv --no-check").out


@pytest.mark.parametrize("twice", ["copies.csv", "siblings.csv --group subject"])
def test_the_forests_bags_do_not_leak(tsir, twice):
    noise = samples.labels(np.random.default_rng(0), 36, 2)
    save("copies.csv", X[SUBJECTS], noise[SUBJECTS])
    write_siblings()
    lines = Path("siblings.csv").read_text().splitlines()
    lines[1:] = [
        line.replace(y[s], str(noise[s])) for line, s in zip(lines[1:], SUBJECTS, strict=True)
    ]
    Path("siblings.csv").write_text("\n".join(lines))
    assert tsir(f"forest {twice} --trees 50 --json").json["oob_error"] > 0.3
    assert tsir("forest siblings.csv --group none --trees 50 --json").json["oob_error"] < 0.3


def test_a_bag_takes_whole_groups_of_any_size():
    groups = np.minimum(np.arange(36), 5)
    unseen = ShapeletForest(20, oob_score=True).fit(X, y, groups).growth_.out_of_bag
    assert_array_equal(unseen, unseen[:, groups])
    assert unseen.any(axis=0).all()


@samples.every_backend
def test_the_window_is_chosen_by_leaving_groups_out(backend):
    series, labels = make_cbf(5, 16)
    groups = samples.labels(np.random.default_rng(0), 15, 4)
    matrix = lambda radius: naive.dtw_matrix(series, series, radius)  # noqa: E731
    expected = naive.best_window(matrix, labels, 16, None, groups.tolist())
    assert (
        DTWClassifier(window="auto", backend=backend).fit(series, labels, groups).window_
        == expected
    )


def test_awards_refits_leave_groups_out():
    (series, labels), groups = make_cbf(12, 32), SUBJECTS
    siblings = series[groups] + np.random.default_rng(0).normal(0, 1e-6, (72, 32))
    reducer = Award(54).fit(siblings, labels[groups], groups)
    kept, dtw = reducer.sample_indices_.tolist(), samples.distance(0)
    T = as_collection(siblings)
    matrix = lambda radius: dtw._replace(radius=radius).matrix(T, T).tolist()  # noqa: E731
    assert (
        reducer.window_ == naive.best_window(matrix, labels[groups], 32, kept, groups.tolist()) > 0
    )


@pytest.mark.parametrize("groups", [None, np.arange(60) // 3])
def test_no_fold_parts_copies_even_under_other_labels_or_groups(groups):
    rng = np.random.default_rng(0)
    rows = np.append(np.arange(52), rng.integers(52, size=8))
    folds = make_folds(Dataset(samples.walks(rng, 52, 5)[rows], samples.labels(rng, 60), groups))
    assert len(folds) == 5
    assert not any(set(rows[train]) & set(rows[test]) for train, test in folds)


def test_groups_that_share_a_series_are_one_unless_it_is_flat():
    series = as_collection([[1, 2], [3, 4], [3, 4], [5, 6], [5, 6], [0, 0], [0, 0]])
    assert with_copies(series, list("aabbccd")).tolist() == [0, 0, 0, 0, 0, 0, 1]


def test_resampling_keeps_copies_together():
    source = Arrays(X[:20].repeat(2, axis=0), y[:20].repeat(2), X[20:], y[20:])
    for train, test, _ in splits_of(source, ReadOptions(), {}, 3, 0):
        assert len(train.X) + len(test.X) == 56
        assert not {x.tobytes() for x in train.X} & {x.tobytes() for x in test.X}


def test_compare_honours_groups(tsir):
    write_siblings()
    leaking, honest = (
        compare("siblings.csv", [], **options).rows[0] for options in ({"group": "none"}, {})
    )
    assert leaking.error < 0.3 < honest.error


@pytest.mark.parametrize("seed", range(20))
def test_folds_without_groups_are_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(list("abcd"), rng.integers(2, 14, size=4)))
    folds = make_folds(Dataset(rng.random((len(y), 3)), y), seed)
    expected = StratifiedKFold(len(folds), shuffle=True, random_state=seed).split(y, y)
    assert [test.tolist() for _, test in folds] == [test.tolist() for _, test in expected]
