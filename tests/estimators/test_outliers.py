"""`PrototypeClassifier` learns recurrent spikes, and is not harmed by sentinel values."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests import samples
from tsir_ref import DTWClassifier, PrototypeClassifier, load_model, spot

pytestmark = samples.needs_c
LENGTH = 48


def make_sines(rng, classes):
    """Return (series, 2, LENGTH): a sine whose frequency is the class, and a noise channel."""
    phases = 0.1 * rng.normal(size=(len(classes), 1))
    X = 0.3 * rng.normal(size=(len(classes), 2, LENGTH))
    X[:, 0] += np.sin(2 * np.pi * ((2 + classes[:, None]) * np.linspace(0, 1, LENGTH) + phases))
    return X


def make_spiked(
    seed, class_size, fraction=0.15, heights=(100,), width=1, channel=0, saturated=False
):
    """Return series, labels and a mask of those with a spike. Class k's has height heights[k].

    Unless the heights are equal, only the spike identifies a spiked series' class.
    """
    rng = np.random.default_rng(seed)
    y = np.arange(2 * class_size) % 2
    is_spiked = (np.arange(len(y)) // 2 < round(fraction * class_size)) & (y < len(heights))
    is_disguised = is_spiked & (heights != (heights[0],) * 2)
    X = make_sines(rng, np.where(is_disguised, 1, y))
    for row in np.flatnonzero(is_spiked):
        start = rng.integers(2, LENGTH - width - 2)
        gain = 1 if saturated else rng.uniform(1, 3)
        X[row, channel, start : start + width] = gain * heights[y[row]]
    return X, y, is_spiked


SPIKES = {
    "small": {"heights": (45,)},
    "large and wide": {"heights": (3000,), "width": 4},
    "saturated": {"heights": (3000,), "saturated": True},
    "rare": {"fraction": 0.05},
    "frequent": {"fraction": 0.4, "heights": (3000,)},
    "in a noise channel": {"channel": 1},
    "of opposite signs": {"heights": (300, -300)},
    "alike in both classes": {"heights": (60, 60), "saturated": True, "fraction": 0.3},
}


@pytest.mark.parametrize("options", SPIKES.values(), ids=SPIKES)
def test_spikes_are_learned_as_well_as_by_nearest_neighbor(options):
    X, y, _ = make_spiked(0, 40, **options)
    queries, expected, is_spiked = make_spiked(1, 150, **options | {"fraction": 0.4})
    classifier = PrototypeClassifier().fit(X, y)
    is_correct = classifier.predict(queries) == expected
    is_neighbor_correct = DTWClassifier().fit(X, y).predict(queries) == expected
    assert is_correct[is_spiked].mean() >= is_neighbor_correct[is_spiked].mean() - 0.05
    assert is_correct[~is_spiked].mean() > 0.99
    assert len(classifier.outliers_) == 0
    assert_array_equal(np.sort(classifier.held_out_.rows), np.arange(len(y)))


def test_learned_spikes_survive_saving_and_a_sentinel_beside_them_is_dropped(tmp_path):
    X, y, is_spiked = make_spiked(0, 40)
    X[-2, 0, 5] = -9999
    classifier = PrototypeClassifier().fit(X, y)
    assert classifier.outliers_.tolist() == [len(X) - 2]
    classifier.save(tmp_path / "model.tsir")
    model = load_model(tmp_path / "model.tsir")
    assert_array_equal(model.predict_proba(X), classifier.predict_proba(X))
    assert_array_equal(model.predict(X[is_spiked]), y[is_spiked])
    assert classifier.novelty(np.zeros((1, 2, LENGTH))) == 1


def test_exemplars_count_toward_keep():
    X, y, is_spiked = make_spiked(0, 40)
    classifier = PrototypeClassifier(keep=4).fit(X, y)
    assert repr(classifier.model_) == "4 prototypes in 2 classes"
    assert_array_equal(classifier.predict(X[is_spiked]), y[is_spiked])


def test_dropped_series_count_in_the_held_out_error():
    X, y, is_spiked = make_spiked(0, 40, heights=(1e30, -1e30), fraction=0.2)
    X[is_spiked] = np.abs(X[is_spiked])  # now nothing identifies their class
    classifier = PrototypeClassifier().fit(X, y)
    assert_array_equal(classifier.outliers_, np.flatnonzero(is_spiked))
    assert_array_equal(np.sort(classifier.held_out_.rows), np.arange(len(y)))
    assert classifier.held_out_.error == pytest.approx(is_spiked.mean() / 2, abs=0.04)


@pytest.mark.parametrize("sentinel", [-9999, 32767, 1e30, 3.4e38])
@pytest.mark.parametrize("rows", [[0], [0, 2, 4], [0, 1, 2, 3, 4, 5]], ids=str)
def test_sentinels_do_not_affect_clean_queries(sentinel, rows):
    X, y, _ = make_spiked(0, 30, fraction=0)
    queries, expected, _ = make_spiked(1, 100, fraction=0)
    X[rows, 0, 3 + 7 * np.array(rows)] = sentinel
    classifier = PrototypeClassifier().fit(X, y)
    assert_array_equal(classifier.predict(queries), expected)
    assert_allclose(classifier.predict_proba(queries).max(axis=1), 1, atol=0.05)
    assert np.median(classifier.novelty(queries)) == pytest.approx(0.5, abs=0.2)
    assert classifier.novelty(np.zeros((1, 2, LENGTH))) == 1
    assert set(rows) <= set(classifier.held_out_.rows)


def test_a_group_of_only_outliers_is_held_out():
    X, y, is_spiked = make_spiked(0, 20)
    groups = np.where(is_spiked, 0, 1 + np.arange(len(y)) // 20)
    held_out = PrototypeClassifier().fit(X, y, groups).held_out_
    assert held_out.by_group
    assert_array_equal(np.sort(held_out.rows), np.arange(len(y)))


def test_overlapping_windows_of_one_sentinel_are_held_out(brief_learning):
    recordings = np.random.default_rng(0).normal(size=(2, 400))
    recordings[0, 100] = -9999
    X = np.lib.stride_tricks.sliding_window_view(recordings, 24, axis=1)[:, ::2].reshape(-1, 24)
    classifier = PrototypeClassifier().fit(X, np.arange(2).repeat(len(X) // 2))
    assert_array_equal(classifier.outliers_, np.flatnonzero(X.min(axis=1) == -9999))
    assert set(classifier.outliers_) <= set(classifier.held_out_.rows)


def make_stream(seed):
    """Return a stream of 30 events, 24 samples long and 100 apart, and its samples' labels."""
    stream = 0.1 * np.random.default_rng(seed).normal(size=(30, 100))
    labels = np.full(stream.shape, "idle")
    stream[::2, 40:64] += np.hanning(24)
    labels[::2, 40:64] = "up"
    stream[1::2, 40:64] -= np.hanning(24)
    labels[1::2, 40:64] = "down"
    return stream.reshape(1, -1), labels.ravel()


@pytest.mark.parametrize(
    ("sentinel", "indices"), [(-9999, [250]), (32767, [45, 650, 1255, 1990]), (3.4e38, [50, 2850])]
)
def test_sentinels_in_a_stream_do_not_affect_spotting(sentinel, indices):
    stream, labels = make_stream(0)
    stream[0, indices] = sentinel
    model = PrototypeClassifier().fit_stream(stream, labels).model_
    events = spot(model, make_stream(1)[0])
    assert [event.label for event in events] == ["up", "down"] * 15
