"""One of each estimator. Tests get fresh copies, which they may change."""

from functools import partial

import pytest

from tsir_ref import (
    IRM,
    Award,
    Centroids,
    DTWClassifier,
    Insight,
    LearnedPrototypes,
    Medoids,
    NaiveRank,
    PrototypeClassifier,
    RandomSubset,
    ShapeletForest,
)

SELECTORS = {
    "irm": IRM,
    "naive-rank": NaiveRank,
    "insight": Insight,
    "random": RandomSubset,
    "award": Award,
    "medoids": Medoids,
}
REDUCERS = {
    **SELECTORS,
    "irm-hybrid": partial(IRM, strategy="hybrid"),
    "centroids": Centroids,
    "learned": LearnedPrototypes,
}
ESTIMATORS = {
    **{name: partial(reducer, keep=0.5) for name, reducer in REDUCERS.items()},
    "classifier": DTWClassifier,
}
CLASSIFIERS = {
    "classifier": DTWClassifier,
    "forest": partial(ShapeletForest, 5, oob_score=True),
    "prototypes": partial(PrototypeClassifier, 2),
}

every_classifier = pytest.mark.parametrize("classifier", CLASSIFIERS.values(), ids=CLASSIFIERS)
every_selector = pytest.mark.parametrize("reducer", SELECTORS.values(), ids=SELECTORS)
every_reducer = pytest.mark.parametrize("reducer", REDUCERS.values(), ids=REDUCERS)
every_estimator = pytest.mark.parametrize("estimator", ESTIMATORS.values(), ids=ESTIMATORS)
