import numpy as np
import pytest

from tests import samples


@pytest.fixture
def X():
    return samples.walks(np.random.default_rng(0), 30, 20)


@pytest.fixture
def y(X):
    """Labels that neighbours often share, but not always."""
    return np.where(X[:, 10] > np.median(X[:, 10]), "high", "low")
