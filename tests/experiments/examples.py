"""Small sets, and users' own methods, which worker processes can import too."""

import os
import signal
from pathlib import Path

import numpy as np

from tsir_ref import make_cbf


def small_set(seed=1):
    return (*make_cbf(8, 32, random_state=seed), *make_cbf(10, 32, random_state=seed + 100))


def untimed(result):
    assert not result.failures
    return [row._replace(fit_seconds=0, predict_seconds=0) for row in result.rows]


class ClassMeans:
    def fit_resample(self, X, y):
        labels = np.unique(y)
        return np.array([X[y == label].mean(axis=0) for label in labels]), labels


class Elsewhere(ClassMeans):
    """Fails in the process that made it."""

    def __init__(self):
        self.home = os.getpid()

    def fit_resample(self, X, y):
        assert os.getpid() != self.home
        return super().fit_resample(X, y)


class Fatal(ClassMeans):
    """Kills the process that runs it, if it is the one to take the fuse."""

    def __init__(self, fuse):
        self.fuse = str(fuse)

    def fit_resample(self, X, y):
        try:
            Path(self.fuse).unlink()
        except FileNotFoundError:
            return super().fit_resample(X, y)
        return os.kill(os.getpid(), signal.SIGKILL)
