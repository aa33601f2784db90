"""The public DTW functions: check the input, pick the backend, and let it compute."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tsir_ref.backends import BackendLike, resolve_backend
from tsir_ref.engine.distance import DTW, own_dtw
from tsir_ref.types import Floats, Ints
from tsir_ref.validation import (
    as_collection,
    as_series,
    check_channels,
    check_integer,
    check_memory,
)


def dtw_distance(
    q: ArrayLike, c: ArrayLike, radius: int | None = None, *, backend: BackendLike = "auto"
) -> float:
    """The DTW distance as the paper defines it: a sum of squares, with no root.

    Args:
        q: A series of shape (length,) or (channels, length).
        c: Another, with as many channels and of any length.
        radius: Point i may meet point j if ``abs(i - j) <= radius``. Unequal lengths widen the
            band by their difference. None means no band.
        backend: ``"auto"``, ``"c"``, ``"python"`` or your own DTW function.

    >>> dtw_distance([0, 1, 0, 0, 0], [0, 0, 0, 1, 0], radius=1)
    2.0
    """
    standard = resolve_backend(backend).dtw_distance
    return (own_dtw(backend) or standard)(*_pair(q, c, radius))


def dtw_path(
    q: ArrayLike, c: ArrayLike, radius: int | None = None, *, backend: BackendLike = "auto"
) -> Ints:
    """The cheapest warping path, one (i, j) to a row. The arguments are `dtw_distance`'s.

    >>> dtw_path([0, 1, 2], [0, 0, 1, 2]).tolist()
    [[0, 0], [0, 1], [1, 2], [2, 3]]
    """
    q, c, radius = _pair(q, c, radius)
    n, m = q.shape[1], c.shape[1]
    check_memory(2 * n * min(m, 2 * (radius + abs(n - m))), "a path in a band this wide")
    return resolve_backend(backend).dtw_path(q, c, radius)


def dtw_matrix(
    X: Any,
    Y: Any = None,
    radius: int | None = None,
    *,
    backend: BackendLike = "auto",
    n_jobs: int | None = None,
) -> Floats:
    """The DTW distance from each series of X to each of Y, or of X if Y is None.

    Args:
        X: An (n, length) or (n, channels, length) array, or a list of series.
        Y: Another collection.
        radius: As for `dtw_distance`.
        backend: As for `dtw_distance`.
        n_jobs: Threads, as in scikit-learn: None is one, and -1 is every core.

    Raises:
        MemoryError: At once, if the matrix is larger than the machine's memory.

    >>> dtw_matrix([[0, 0, 0], [1, 1, 1]])
    array([[0., 3.],
           [3., 0.]])
    """
    X = as_collection(X, "X")
    Y = X if Y is None else as_collection(Y, "Y")
    check_memory(8 * len(X) * len(Y), f"a {len(X):,} by {len(Y):,} matrix")
    return DTW.on(backend, n_jobs, _radius(radius, max(X.longest, Y.longest))).matrix(X, Y)


def nearest(
    queries: Any,
    references: Any = None,
    k: int = 1,
    radius: int | None = None,
    *,
    backend: BackendLike = "auto",
    n_jobs: int | None = None,
) -> tuple[Ints, Floats]:
    """Each query's k nearest references, exactly as brute force would find them.

    Args:
        queries: A collection, as for `dtw_matrix`.
        references: Another. If None, each query searches the other queries (leave-one-out).
        k: How many neighbours to find.
        radius: As for `dtw_distance`.
        backend: As for `dtw_distance`.
        n_jobs: As for `dtw_matrix`.

    Returns:
        Indices and distances, each (n, k), nearest first. Ties go to the lowest index.

    >>> nearest([[0, 0]], [[5, 5], [1, 1], [-1, -1]], k=2)
    (array([[1, 2]]), array([[2., 2.]]))
    """
    X = as_collection(queries, "queries")
    Y = X if references is None else as_collection(references, "references")
    dtw = DTW.on(backend, n_jobs, _radius(radius, max(X.longest, Y.longest)))
    return dtw.k_nearest(X, Y, k, np.arange(len(X)) if references is None else None)


def _pair(q: ArrayLike, c: ArrayLike, radius: int | None) -> tuple[Floats, Floats, int]:
    Q, C = as_series(q, "series q"), as_series(c, "series c")
    check_channels(len(Q), len(C))
    return Q, C, _radius(radius, Q.shape[1] + C.shape[1])


def _radius(radius: int | None, no_band: int) -> int:
    """Any radius as long as the series will do for no band."""
    if radius is None or check_integer(radius, "radius", 0) > no_band:
        return no_band
    return int(radius)
