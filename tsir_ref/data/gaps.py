"""Fill the gaps (NaN) that ``load`` keeps and the estimators refuse."""

from collections.abc import Sequence

import numpy as np

from tsir_ref.types import Floats


def fill_gaps(X: Floats | Sequence[Floats]) -> tuple[Floats | list[Floats], int]:
    """Fill gaps linearly, and those at either end from the nearest value.

    Args:
        X: An array of series or a list of them, as ``load`` returns it. It is left unchanged.

    Returns:
        The filled series in the same form, and how many values were filled.

    >>> fill_gaps(np.array([[np.nan, 2, np.nan, 4]]))
    (array([[2., 2., 3., 4.]]), 2)
    """
    if isinstance(X, np.ndarray) and not np.isnan(X).any():
        return X, 0
    filled = [_filled(series, i) for i, series in enumerate(X)]
    count = sum(int(np.isnan(series).sum()) for series in X)
    return np.array(filled).view(type(X)) if isinstance(X, np.ndarray) else filled, count


def _filled(series: Floats, index: int) -> Floats:
    filled = np.array(series, dtype=np.float64, subok=True)
    for channel in np.atleast_2d(filled):
        gaps, times = np.isnan(channel), np.arange(len(channel))
        if gaps.all():
            raise ValueError(f"series {index} has a channel with no values to fill its gaps from")
        channel[gaps] = np.interp(times[gaps], times[~gaps], channel[~gaps])
    return filled
