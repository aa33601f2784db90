"""How a model did on labelled queries."""

from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from tsir_ref.data.dataset import Dataset
from tsir_ref.models.model import Model
from tsir_ref.types import Labels


class Outcome(NamedTuple):
    """A model's answers to some queries, beside the right ones."""

    predicted: Labels
    actual: Labels
    seconds: float = 0.0

    @classmethod
    def of(cls, model: Model, test: Dataset) -> Outcome:
        start = perf_counter()
        return cls(model.predict(test), test.labels, perf_counter() - start)

    @classmethod
    def pooled(cls, outcomes: list[Outcome]) -> Outcome:
        predicted, actual, seconds = zip(*outcomes, strict=True)
        return cls(np.concatenate(predicted), np.concatenate(actual), sum(seconds))

    @property
    def error(self) -> float:
        return float(np.mean(self.predicted != self.actual))

    def recall(self, label: Any) -> float | None:
        """The share of a class's queries that it got right, or None if there were none."""
        answers = self.predicted[self.actual == label]
        return float(np.mean(answers == label)) if len(answers) else None
