"""Views of a series: its values, and its slope and curvature at several scales."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tsir_ref.types import Floats


class Views(NamedTuple):
    """Which views to take. Each channel gives one for its values, and two for each lag."""

    lags: tuple[int, ...]
    points: int
    sorted: bool = False
    """Whether to forget when each value came, and keep how often."""
    length: int = 0
    """If it is given, the lags are for this length, and stretch with the series."""

    @property
    def per_channel(self) -> int:
        return 1 + 2 * len(self.lags)


def spaced_lags(length: int, count: int = 6) -> tuple[int, ...]:
    """At most ``count``, evenly spaced in ratio from 1 to a sixth of the length.

    >>> spaced_lags(192)
    (1, 2, 4, 8, 16, 32)
    """
    return tuple(sorted(set(map(round, np.geomspace(1, max(1, length * (1 / 6)), count)))))


def views_of(series: Floats, views: Views) -> Floats:
    """A (channels, length) series as (channels * views.per_channel, views.points).

    >>> views_of(np.array([[0.0, 0, 4, 4]]), Views(lags=(1,), points=4))
    array([[0., 0., 4., 4.],
           [0., 4., 4., 0.],
           [0., 2., 2., 0.]])
    """
    rows = [row for x in series for row in channel_views(x, views)]
    return np.array([pooled(np.sort(row) if views.sorted else row, views.points) for row in rows])


def channel_views(x: Floats, views: Views) -> Iterator[Floats]:
    """Roots keep one spike from outweighing all the rest."""
    yield x
    n, t = len(x), np.arange(len(x))
    for lag in views.lags:
        if views.length:
            lag = max(1, (lag * n + views.length // 2) // views.length)
        mean = moving_mean(x, lag)
        before, after = mean.take(t - lag, mode="clip"), mean.take(t + lag, mode="clip")
        slope, curvature = after - before, (after - mean) + (before - mean)
        if views.sorted:
            yield from (np.sign(v) * np.sqrt(np.abs(v)) for v in (slope, curvature))
        else:
            yield from (slope, np.sqrt(np.abs(curvature)))


def moving_mean(x: Floats, width: int) -> Floats:
    """Centred, with the ends repeated, and less x[0], so that an offset costs no precision."""
    ahead = (width - 1) // 2
    t = np.arange(len(x) + ahead)
    totals = np.cumsum(x.take(t, mode="clip") - x.take(t - width, mode="clip"))
    return totals[ahead:] * (1 / width)


def pooled(x: Floats, points: int) -> list[float]:
    """The mean of each of ``points`` stretches. A shorter series has its values repeated."""
    edges = [k * len(x) // points for k in range(points + 1)]
    stretches = [x[edges[k] : max(edges[k] + 1, edges[k + 1])] for k in range(points)]
    return [(np.cumsum(stretch)[-1] + 0) * (1 / len(stretch)) for stretch in stretches]
