"""Bad input to the DTW functions gets an error that names the cause."""

import numpy as np
import pytest

from tsir_ref import dtw_distance, dtw_matrix, dtw_path, nearest

GOOD = [[1, 2, 3], [4, 5, 6]]

BAD_SERIES = {
    "empty": ([], "is empty"),
    "NaN": ([1, np.nan, 3], r"has a gap \(NaN\) at point 1"),
    "None": ([1, None, 3], r"has a gap \(NaN\) at point 1"),
    "masked": (np.ma.masked_equal([1, 2, 3], 2), r"has a gap \(NaN\) at point 1"),
    "infinity": ([1, 2, np.inf], "has the value inf at point 2"),
    "minus infinity": ([-np.inf, 2, 3], "has the value -inf at point 0"),
    "would overflow": ([1, 1e200, 3], r"has the value 1e\+200 at point 1"),
    "text": (["1", "2", "3"], "must hold real numbers"),
    "complex": ([1j, 2, 3], "must hold real numbers"),
    "too many axes": (np.ones((2, 2, 2)), r"has shape \(2, 2, 2\)"),
}
every_bad_series = pytest.mark.parametrize(
    ("series", "message"), BAD_SERIES.values(), ids=BAD_SERIES
)


@every_bad_series
@pytest.mark.parametrize("function", [dtw_distance, dtw_path])
def test_a_bad_series_is_named(function, series, message):
    with pytest.raises(ValueError, match=f"series q {message}"):
        function(series, GOOD[0])
    with pytest.raises(ValueError, match=f"series c {message}"):
        function(GOOD[0], series)


@every_bad_series
def test_a_bad_series_in_a_list_is_numbered(series, message):
    with pytest.raises(ValueError, match=f"series 2 of Y {message}"):
        dtw_matrix(GOOD, [*GOOD, series])
    with pytest.raises(ValueError, match=f"series 2 of queries {message}"):
        nearest([*GOOD, series], GOOD)


def test_a_gap_in_an_array_is_located():
    X = np.ones((4, 3, 5))
    X[2, 1, 4] = np.nan
    with pytest.raises(
        ValueError, match=r"series 2 of X has a gap \(NaN\) at point 4 of channel 1"
    ):
        dtw_matrix(X)


@pytest.mark.parametrize("X", [[], np.empty((0, 5)), [1, 2, 3], np.ones(3), 7, np.ones((2,) * 4)])
def test_what_is_no_collection_is_told_the_shapes(X):
    with pytest.raises(ValueError, match=r"expected \(n, length\), \(n, channels, length\)"):
        dtw_matrix(X)


def test_swapped_axes_are_suggested():
    with pytest.raises(ValueError, match=r"swapped.*\(n, channels, length\)"):
        dtw_matrix(np.ones((10, 20, 1)))


def test_channels_must_match():
    two, three = np.ones((2, 5)), np.ones((3, 5))
    for function, a, b in (dtw_distance, two, three), (nearest, [two], [three]):
        with pytest.raises(ValueError, match="2 and 3 channels"):
            function(a, b)
    with pytest.raises(ValueError, match=r"series 1 of X has shape \(3, 5\) and series 0 has \(2"):
        dtw_matrix([two, three])


@pytest.mark.parametrize(
    ("name", "value"),
    [("radius", value) for value in (-1, 0.1, "2", True)]
    + [("k", value) for value in (0, -1, 1.5, None)]
    + [("n_jobs", value) for value in (0, 1.5, "2")],
)
def test_a_bad_argument_is_named(name, value):
    with pytest.raises(ValueError, match=f"{name} must be .*whole number.*, not {value!r}"):
        nearest(GOOD, **{name: value})


def test_too_many_neighbours():
    with pytest.raises(ValueError, match="3 neighbours among 2 series"):
        nearest(GOOD, GOOD, k=3)
    with pytest.raises(ValueError, match="2 neighbours among 1 series"):
        nearest(GOOD, k=2)
