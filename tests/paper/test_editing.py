"""Section 4.1."""

import numpy as np
import pytest

from tests import naive, samples
from tsir_ref import IRM, make_cbf
from tsir_ref.backends import resolve_backend
from tsir_ref.engine import editing
from tsir_ref.engine.distance import DTW
from tsir_ref.paper.editing import remove_unrepresentative
from tsir_ref.validation import as_collection


def removed(X, y, radius=0, backend="auto"):
    dtw = DTW(radius, resolve_backend(backend))
    return [step.removed for step in remove_unrepresentative(as_collection(X), np.array(y), dtw)]


def flat(*levels):
    return [[level] * 3 for level in levels]


@samples.every_kind
@pytest.mark.parametrize("radius", [0, 7])
@pytest.mark.parametrize("first", [1, 2, editing.FIRST_CLASSMATES])
def test_removes_what_the_oracle_does_in_the_same_order(make, radius, first, monkeypatch):
    monkeypatch.setattr(editing, "FIRST_CLASSMATES", first)
    rng = np.random.default_rng(radius)
    X, y = make(rng, 12, 7), [*samples.labels(rng, 11), 3]
    left = naive.edit(X, y, radius)
    expected = [i for i in naive.unrepresentative(X, y, radius) if i not in left]
    for backend in samples.BACKENDS:
        assert removed(X, y, radius, backend) == expected, backend


def test_the_last_of_a_class_survives():
    assert removed(flat(0, 1, 10), [0, 0, 1]) == []
    assert "b" in IRM().fit_resample(flat(0, 1, 10), ["a", "a", "b"])[1]


def test_a_tie_with_another_class_counts_against_a_series():
    assert removed(flat(0, 1, 2), [0, 0, 1]) == [1]
    assert removed(flat(2, 1, 0), [1, 0, 0]) == [1]


def test_neighbours_are_found_once():
    """Series 2 would be next to another class only after series 1 had gone."""
    assert removed(flat(0, 1, 3, 20, 21), [1, 0, 0, 0, 0]) == [1]


def test_one_class_has_nothing_to_edit():
    assert removed(flat(0, 0, 5), [0, 0, 0]) == []


@pytest.mark.parametrize("copy_count", [2, 3])
@pytest.mark.parametrize("class_size", [20, editing.FIRST_CLASSMATES + 20])
def test_repeating_every_row_changes_neither_edits_nor_result(copy_count, class_size):
    X, y = make_cbf(class_size, 32, random_state=0)
    y[::10] = np.random.default_rng(0).permutation(y[::10])
    once = IRM(keep=9).fit(X, y)
    repeated = IRM(keep=9).fit(X.repeat(copy_count, axis=0), y.repeat(copy_count))
    assert once.n_edited_ > 0
    expected = once.edited_indices_.repeat(copy_count)
    assert (repeated.edited_indices_ // copy_count).tolist() == expected.tolist()
    assert (repeated.sample_indices_ // copy_count).tolist() == once.sample_indices_.tolist()


@samples.every_backend
def test_copies_with_conflicting_labels_are_judged_by_other_series(backend):
    X = flat(0, 1, 4, 4, 4, 20, 21)
    assert removed(X, [0, 0, 1, 1, 0, 1, 1], backend=backend) == [2, 3]


@samples.every_backend
def test_copies_with_no_other_series_are_not_edited(backend):
    assert removed(flat(3, 3, 3, 3), [0, 0, 1, 1], backend=backend) == []


def test_a_class_of_copies_keeps_one():
    assert removed(flat(0, 1, 9, 9, 9), [0, 0, 1, 1, 1]) == [2, 3]


def test_distinct_series_at_distance_zero_are_neighbours():
    X = [[0, 0, 1], [0, 1, 1], [0, 1, 2], [9, 9, 9]]
    assert removed(X, [0, 0, 1, 1], radius=1) == [2]


def test_a_budget_stops_editing_at_the_nearest():
    X, y = flat(0, 3, 10, 11, 20, 22), [0, 1, 0, 1, 0, 1]
    reducer = IRM(keep=4).fit(X, y)
    assert (reducer.sample_indices_.tolist(), reducer.n_edited_) == ([0, 1, 4, 5], 2)
