"""The methods by their command-line names. Reading this table loads no estimator."""

from types import ModuleType
from typing import Any, NamedTuple

import tsir_ref


class Method(NamedTuple):
    estimator: str
    settings: dict[str, Any]
    summary: str

    def build(self, package: ModuleType = tsir_ref, **settings: Any) -> Any:
        return getattr(package, self.estimator)(**(self.settings | settings))


METHODS = frozendict(
    {
        "irm": Method("IRM", {}, "IR_M, keeping one real series of each similar pair"),
        "irm-hybrid": Method("IRM", {"strategy": "hybrid"}, "IR_M, averaging each similar pair"),
        "irm-insight": Method(
            "IRM", {"after_osp": "insight"}, "IR_M down to the OSP, then INSIGHT"
        ),
        "naive-rank": Method("NaiveRank", {}, "keep the series that classify their neighbours"),
        "insight": Method("Insight", {}, "keep the series that are most often a good neighbour"),
        "award": Method("Award", {}, "Naive Rank, ranked afresh and with its window refitted"),
        "random": Method("RandomSubset", {}, "a random sample with the classes in proportion"),
        "medoids": Method("Medoids", {}, "the real series that best stand for their class"),
        "centroids": Method("Centroids", {}, "DTW averages of each class's clusters"),
        "learned": Method("LearnedPrototypes", {}, "averages refined to separate the classes"),
    }
)
