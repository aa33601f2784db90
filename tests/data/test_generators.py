"""The generators are seeded, and agree with the archive's sets."""

import numpy as np
import pytest

from tsir_ref.data import BUILT_IN, load, make_cbf, make_control_charts, make_two_patterns

GENERATORS = [make_cbf, make_control_charts, make_two_patterns]


@pytest.mark.parametrize(
    ("make", "n_classes", "length"),
    [(make_cbf, 3, 128), (make_control_charts, 6, 60), (make_two_patterns, 4, 128)],
)
def test_classes_are_balanced_at_the_usual_length(make, n_classes, length):
    X, y = make(5)
    assert X.shape == (5 * n_classes, length)
    assert X.dtype == np.float64
    assert np.unique(y, return_counts=True)[1].tolist() == [5] * n_classes


@pytest.mark.parametrize("make", GENERATORS)
@pytest.mark.parametrize("length", [16, 17, 301])
def test_series_are_z_normalised_at_any_length(make, length):
    X, _ = make(20, length)
    assert X.shape[1] == length
    np.testing.assert_allclose(X.mean(axis=1), 0, atol=1e-12)
    np.testing.assert_allclose(X.std(axis=1), 1)


@pytest.mark.parametrize("make", GENERATORS)
def test_the_seed_fixes_the_series_whatever_their_number(make):
    X, _ = make(2, random_state=7)
    assert np.array_equal(X, make(5, random_state=7)[0][: len(X)])
    assert not np.array_equal(X, make(2, random_state=8)[0])


@pytest.mark.parametrize("make", GENERATORS)
def test_impossible_sizes_are_refused(make):
    with pytest.raises(ValueError, match="n_per_class must be at least 1"):
        make(0)
    with pytest.raises(ValueError, match="length must be at least 16"):
        make(1, 15)


def profile(X):
    """Describe each series by its values, its size at each point, and its roughness."""
    return np.column_stack([X, np.abs(X), np.abs(np.diff(X)).mean(axis=1)])


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (make_control_charts, "SyntheticControl"),
        (make_two_patterns, "TwoPatterns"),
    ],
)
def test_class_means_match_the_archive_within_sampling_error(archive, make, name):
    X_real, y_real = load(archive / "ucr" / name / f"{name}_TEST.tsv")
    X, y = make(400)
    # The classes first appear in the order in which the archive numbers them.
    for number, label in enumerate(dict.fromkeys(y), 1):
        real, drawn = profile(X_real[y_real == number]), profile(X[y == label])
        error = np.sqrt(real.var(axis=0) / len(real) + drawn.var(axis=0) / len(drawn))
        assert np.max(np.abs(real.mean(axis=0) - drawn.mean(axis=0)) / error) < 5, label


def test_drawn_cbf_classifies_the_archives(archive):
    # The archive's events run longer than Saito's, so its class means are not ours.
    X_real, y_real = load(archive / "ucr" / "CBF" / "CBF_TEST.tsv")
    X, y = make_cbf(200)
    nearest = np.argmax(X_real @ X.T, axis=1)  # Euclidean, as both are z-normalised.
    expected = np.array(["cylinder", "bell", "funnel"])[y_real - 1]
    assert np.mean(y[nearest] != expected) < 0.05


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_splits_are_fixed_and_share_no_series(name):
    (train, y_train), (test, y_test) = load(name, split="train"), load(name, split="test")
    assert np.array_equal(train, load(name)[0])
    assert set(y_train) == set(y_test)
    assert not {row.tobytes() for row in train} & {row.tobytes() for row in test}


def test_an_unknown_split_is_refused():
    with pytest.raises(ValueError, match="'train', 'test', not 'dev'"):
        load("demo-cbf", split="dev")


def test_a_file_wins_over_a_built_in_name_but_a_folder_does_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "demo-cbf").write_text("a,1,2\n")
    (tmp_path / "demo-control").mkdir()
    assert load("demo-cbf", split="train")[1].tolist() == ["a"]
    assert "cyclic" in load("demo-control")[1]
