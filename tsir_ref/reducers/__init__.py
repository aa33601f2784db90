"""The reducers, their automatic budget and their cost, without scikit-learn.

Importing that takes a second, which is longer than most runs of ``tsir reduce``. The classes that
users see add it, in estimators/reducer.py, and are documented there.
"""

from tsir_ref.reducers.irm import IRM
from tsir_ref.reducers.prototypes import Centroids, LearnedPrototypes, Medoids
from tsir_ref.reducers.rankings import Award, Insight, NaiveRank, RandomSubset

__all__ = [
    "IRM",
    "Award",
    "Centroids",
    "Insight",
    "LearnedPrototypes",
    "Medoids",
    "NaiveRank",
    "RandomSubset",
]
