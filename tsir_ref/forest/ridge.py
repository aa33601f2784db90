"""Ridge regression whose penalty is chosen by held-out error, from one eigendecomposition.

On principal axes the columns are orthogonal, so each penalty's fit is one division.
"""

from collections.abc import Sequence

import numpy as np

from tsir_ref.types import Floats, Ints

PENALTIES = np.logspace(-1, 4, 11)


def ridge(
    F: Floats, Y: Floats, copy_of: Ints, folds: Sequence[Ints] = (), train_rows: Sequence[Ints] = ()
) -> Floats:
    """The coefficients, for columns of F with mean 0. The intercepts are the means of Y.

    Each of ``folds`` is held out in turn, or else each row with its copies. A fold is fitted on
    its entry of ``train_rows``, by default all the other rows.
    """
    is_wide = F.shape[1] > len(F)
    sizes, axes = np.linalg.eigh(F @ F.T if is_wide else F.T @ F)
    sizes = sizes.clip(0)
    Z = axes * np.sqrt(sizes) if is_wide else F @ axes

    # The intercept is one more column, and has no penalty.
    Z = np.column_stack([Z, np.ones(len(F))])
    penalties = PENALTIES[::2] if folds else PENALTIES
    diagonals = [np.append(sizes + penalty, len(F)) for penalty in penalties]
    if folds:
        excluded = [np.setdiff1d(np.arange(len(F)), rows) for rows in train_rows] or folds
        pairs = zip(excluded, folds, strict=True)
        errors = sum(_fold_errors(Z, Y, rows, test, diagonals) for rows, test in pairs)
    else:
        errors = _leave_one_out_errors(Z, Y, copy_of, diagonals)

    shrunk = axes / (sizes + penalties[np.argmin(errors)])
    Y = Y - Y.mean(axis=0)
    fit: Floats = F.T @ (shrunk @ (axes.T @ Y)) if is_wide else shrunk @ (axes.T @ (F.T @ Y))
    return fit


def _fold_errors(Z: Floats, Y: Floats, rows: Ints, test: Ints, diagonals: list[Floats]) -> Floats:
    """Take ``rows`` out of the normal equations, solve what is left, and score on ``test``."""
    gram, right = Z[rows].T @ Z[rows], Z.T @ Y - Z[rows].T @ Y[rows]
    fits = (np.linalg.solve(np.diag(diagonal) - gram, right) for diagonal in diagonals)
    return np.array([np.mean((Y[test] - Z[test] @ fit) ** 2) for fit in fits])


def _leave_one_out_errors(Z: Floats, Y: Floats, copy_of: Ints, diagonals: list[Floats]) -> Floats:
    """Leaving rows out enlarges their residuals by an amount that their leverage gives."""
    right, squares, copies, errors = Z.T @ Y, Z * Z, np.bincount(copy_of)[copy_of], []
    for diagonal in diagonals:
        residuals, leverage = Y - Z @ (right / diagonal[:, np.newaxis]), squares @ (1 / diagonal)
        totals = np.zeros_like(Y)
        np.add.at(totals, copy_of, residuals)
        residuals += (leverage / (1 - copies * leverage))[:, np.newaxis] * totals[copy_of]
        errors.append(np.mean(residuals**2))
    return np.array(errors)
