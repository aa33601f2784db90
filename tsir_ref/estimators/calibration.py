"""Turn distances into probabilities that held-out series bear out."""

import numpy as np
from scipy.optimize import minimize

from tsir_ref.prototypes.margins import SHARPNESS, probabilities
from tsir_ref.types import Floats, Ints

MISLABELLED = 0.01
"""The share of labels that may be anything, so that one far outlier cannot flatten every vote."""

PRIOR_SUM, PRIOR_DIFFERENCE = 30.0, 5.0
"""Deviations of the powers' sum from learning's own, and of their difference from none."""


def calibrated(logs: Floats, y: Ints) -> tuple[Floats, Floats]:
    """Each aspect's power, from log distances as (aspects, series, classes), and each log loss.

    This is temperature scaling, with a temperature for each aspect.
    """
    rows = np.arange(len(y))

    def objective(powers: Floats) -> tuple[float, Floats]:
        p = probabilities(np.tensordot(powers, logs, 1))
        right = (1 - MISLABELLED) * p[rows, y]
        losses[:] = -np.log(right + MISLABELLED / p.shape[1])
        slopes = (logs[:, rows, y] - (logs * p).sum(axis=2)) @ (right * np.exp(losses))
        off = prior @ (powers - SHARPNESS)
        return losses.sum() + off @ off / 2, slopes + off @ prior

    losses = np.empty(len(y))
    prior = np.array([[1, 1], [1, -1]]) / [[PRIOR_SUM], [PRIOR_DIFFERENCE]]
    found = minimize(objective, np.full(2, float(SHARPNESS)), jac=True, bounds=[(0.1, None)] * 2)
    objective(found.x)
    return found.x, losses
