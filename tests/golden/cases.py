"""The synthetic data and the estimator of each golden model."""

from typing import Any, NamedTuple

import numpy as np

from tsir_ref import (
    DTWClassifier,
    Medoids,
    PrototypeClassifier,
    ShapeletForest,
    make_cbf,
    make_stream,
)
from tsir_ref.data import Dataset

CHANNEL_NAMES = ("ax", "ay", "az")


def make_univariate_set(seed):
    """Equal lengths and text labels."""
    return Dataset(*make_cbf(4, 24, random_state=seed))


def make_normalized_set(seed):
    """Z-normalised series and integer labels."""
    X, y = make_cbf(4, 24, random_state=seed)
    X = (X - X.mean(axis=1, keepdims=True)) / X.std(axis=1, keepdims=True)
    return Dataset(X, np.array([-1, 7, 300])[np.unique(y, return_inverse=True)[1]])


def make_multichannel_set(seed):
    """Unequal lengths, named channels, ids and non-ASCII labels. Gain and offset are random."""
    rng = np.random.default_rng(seed)
    X = []
    for index in range(12):
        phases = np.linspace(0, 2 * np.pi, rng.integers(16, 25)) + np.arange(3)[:, np.newaxis]
        values = np.sin((1 + index % 2) * phases) + rng.normal(0, 0.5, phases.shape)
        X.append((10 ** rng.uniform(0, 2) * values + rng.uniform(-300, 300)).round(2))
    ids = np.array([f"recording {index}" for index in range(12)])
    return Dataset(X, np.tile(["lent", "pressé"], 6), ids=ids, channel_names=CHANNEL_NAMES)


class Case(NamedTuple):
    estimator: Any
    make_training_set: Any
    query_file: str


CASES = frozendict(
    neighbors=Case(
        DTWClassifier(Medoids(6), window=0.2, normalize="auto"),
        make_normalized_set,
        "univariate.npz",
    ),
    neighbors_cid=Case(
        DTWClassifier(n_neighbors=3, metric="cid", normalize=True),
        make_multichannel_set,
        "multichannel.npz",
    ),
    neighbors_crd=Case(DTWClassifier(metric="crd"), make_univariate_set, "univariate.npz"),
    forest=Case(ShapeletForest(6, 3), make_multichannel_set, "multichannel.npz"),
    forest_linear=Case(ShapeletForest(4, readout="linear"), make_normalized_set, "univariate.npz"),
    prototypes=Case(PrototypeClassifier(1), make_normalized_set, "univariate.npz"),
    prototypes_multichannel=Case(PrototypeClassifier(4), make_multichannel_set, "multichannel.npz"),
)


def fit_stream_classifier():
    return PrototypeClassifier(1).fit_stream(*make_stream(9, random_state=1), background="idle")
