"""No series is tested against a window that overlaps it."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_array_equal

from tsir_ref import PrototypeClassifier, ShapeletForest, save
from tsir_ref.data import Dataset
from tsir_ref.groups import first_copies, split_leave_one_out, with_copies
from tsir_ref.reducers.folds import find_scorable_series, make_folds
from tsir_ref.validation import as_collection

LENGTH = 24


def cut_windows(recording, step=2):
    return sliding_window_view(recording, LENGTH)[::step]


def make_recordings(rng, window_count, walk=False):
    """Return windows of one recording for each of two classes, from the same process."""
    noise = rng.normal(size=(2, 2 * window_count + LENGTH - 2))
    X = np.vstack([cut_windows(row) for row in (noise.cumsum(axis=1) if walk else noise)])
    return X, np.repeat([0, 1], window_count)


def normalize_rows(X):
    return (X - X.mean(axis=-1, keepdims=True)) / X.std(axis=-1, keepdims=True)


def assert_same_partition(actual, expected):
    assert_array_equal(actual[:, None] == actual, expected[:, None] == expected)


TRANSFORMS = {
    "raw": lambda x: x[0],
    "multichannel": lambda x: x,
    "integer": lambda x: np.rint(512 + 40 * x[0]),
    "offset": lambda x: 1e8 + x[0],
    "centred": lambda x: x[0] - x[0].mean(),
    "normalized": lambda x: normalize_rows(x).round(6),
    "min_max": lambda x: ((x[0] - x[0].min()) / np.ptp(x[0])).round(6),
    "max_abs": lambda x: x / np.abs(x).max(axis=1, keepdims=True),
    "minus_first": lambda x: x - x[:, :1],
    "minus_median": lambda x: x[0] - np.median(x[0]),
    "unit_norm": lambda x: x[0] / np.linalg.norm(x[0]),
    "unit_variance": lambda x: x[0] / x[0].std(),
    "unit_mean": lambda x: (9 + x[0]) / (9 + x[0]).mean(),
    "padded": lambda x: np.append(x[0], np.zeros(9)),
}


@pytest.mark.parametrize("transform", TRANSFORMS)
@pytest.mark.parametrize("step", [1, 2, 12])
@pytest.mark.parametrize("length_range", [1, 9])
def test_windows_are_grouped_by_recording(transform, step, length_range):
    rng = np.random.default_rng(step)
    recordings = rng.normal(size=(4, 3, 30 * step + 40))
    sources, starts = np.divmod(rng.permutation(120), 30)
    windows = [
        TRANSFORMS[transform](recordings[source, :, start : start + 32 + extra])
        for source, start, extra in zip(
            sources, starts * step, rng.integers(length_range, size=120), strict=True
        )
    ]
    assert_same_partition(with_copies(as_collection(windows)), sources)


def test_four_shared_samples_join_real_valued_windows():
    X = cut_windows(np.random.default_rng(0).normal(size=2000), step=LENGTH - 4)
    assert not with_copies(as_collection(X)).any()


@pytest.mark.parametrize("length", [24, 128])
@pytest.mark.parametrize(
    "kind", ["binary", "integer_walk", "saturated", "padded", "sine", "quantized_sine", "square"]
)
def test_independent_series_are_not_joined(kind, length):
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(300, length))
    times = np.arange(length) + rng.integers(100, size=(300, 1))
    X = {
        "binary": np.sign(noise),
        "integer_walk": noise.cumsum(axis=1).round(),
        "saturated": noise.cumsum(axis=1).clip(-2, 2),
        "padded": np.where(times < 100, noise, 0),
        "sine": np.sin(times * np.pi / 8),
        "quantized_sine": np.rint(5 * np.sin(times / 3 + rng.random((300, 1)))),
        "square": np.sign(times % 16 - 7.5),
    }[kind]
    series = as_collection(X)
    assert_same_partition(with_copies(series), first_copies(series))


def test_groups_that_share_samples_are_joined():
    X, y = make_recordings(np.random.default_rng(0), 30)
    assert_same_partition(with_copies(as_collection(X), np.arange(60) // 10), y)


LABELS = {
    "one_change": np.arange(300) // 150,
    "many_changes": np.arange(300) // 15 % 3,
    "random": np.random.default_rng(0).integers(2, size=300),
    "rare_class": np.minimum(np.arange(300), 1),
}


@pytest.mark.parametrize("labels", LABELS)
@pytest.mark.parametrize("groups", [None, np.arange(300) // 30 % 5])
def test_no_fold_shares_a_sample_between_train_and_test(labels, groups):
    rng = np.random.default_rng(0)
    rows = rng.permutation(np.append(np.arange(300), [40, 200]))
    X = cut_windows(rng.normal(size=622))[rows]
    y = LABELS[labels][rows]
    folds = make_folds(Dataset(X, y, None if groups is None else groups[rows]))
    assert len(folds) >= 4
    for train, test in folds:
        assert not np.isin(X[test], X[train]).any()
        assert np.isin(y[test], y[train]).all()
        assert len(train) > 120


def test_several_recordings_of_a_class_are_held_out_whole():
    recordings = np.random.default_rng(0).normal(size=(6, 102)).cumsum(axis=1)
    sources = np.arange(240) // 40
    data = Dataset(np.vstack([cut_windows(row) for row in recordings]), sources % 2)
    folds = make_folds(data)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(240))
    assert not any(np.isin(sources[test], sources[train]).any() for train, test in folds)
    assert find_scorable_series(data).all()


def test_leave_one_out_scores_no_series_that_overlaps_another_group():
    X, y = make_recordings(np.random.default_rng(0), 200)
    groups, is_scored = split_leave_one_out(as_collection(X), y, None)
    assert is_scored.sum() > 200
    for group in np.unique(groups):
        assert not np.isin(X[is_scored & (groups == group)], X[groups != group]).any()


@pytest.mark.parametrize("by_recording", [False, True])
def test_forest_estimate_is_near_chance_and_its_model_fits(by_recording):
    X, y = make_recordings(np.random.default_rng(0), 150)
    forest = ShapeletForest(30, 5, oob_score=True).fit(X, y, y if by_recording else None)
    if by_recording:  # each class is declared to be one recording
        assert np.isnan(forest.oob_score_)
    else:
        assert 0.3 < forest.oob_score_ < 0.7
    assert forest.score(X, y) > 0.95


def test_estimates_are_small_where_classes_differ():
    X, y = make_recordings(np.random.default_rng(0), 60)
    X[y == 1] += 3 * (-1) ** np.arange(LENGTH)
    assert ShapeletForest(30, 5, oob_score=True).fit(X, y).oob_score_ > 0.95
    assert ShapeletForest(10, readout="linear").fit(X, y).score(X, y) > 0.95
    assert PrototypeClassifier().fit(X, y).held_out_.error < 0.05


def test_commands_report_an_error_near_chance(tsir):
    save("windows.csv", *make_recordings(np.random.default_rng(0), 100))
    report = tsir("reduce windows.csv --window 20% --keep 50% --json").json
    assert 0.3 < report["cost"]["error_before"] < 0.7
    assert report["copies"] == 0
    assert any("overlapping" in note for note in report["notes"])
    assert 0.3 < tsir("train windows.csv --json").json["held_out"]["error"] < 0.7


@pytest.mark.parametrize("seed", range(5))
def test_one_random_walk_for_each_class_gives_no_estimate(tsir, seed):
    X, y = make_recordings(np.random.default_rng(seed), 100, walk=True)
    assert np.isnan(ShapeletForest(5, 2, oob_score=True).fit(X, y).oob_score_)
    save("windows.csv", X, y)
    assert tsir("reduce windows.csv --keep 50% --json").json["cost"] is None
    assert tsir("forest windows.csv --trees 5 --json").json["oob_error"] is None


def test_one_random_walk_for_each_class_is_still_calibrated(tsir):
    X, y = make_recordings(np.random.default_rng(0), 60, walk=True)
    save("windows.csv", X, y)
    assert tsir("train windows.csv --json").json["held_out"] is None
    assert np.median(PrototypeClassifier().fit(X, y).novelty(X)) < 0.9
