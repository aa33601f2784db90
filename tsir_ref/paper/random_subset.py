"""The baseline that any method should beat: a stratified random sample."""

from collections.abc import Iterator

import numpy as np

from tsir_ref.groups import members_by_class
from tsir_ref.paper.steps import Removal, remove_worst_first
from tsir_ref.types import Ints


def random_subset(y: Ints, rng: np.random.Generator) -> Iterator[Removal]:
    """Space each class's series evenly through the order, so that every budget is in proportion."""
    score = np.empty(len(y))
    for members in members_by_class(y):
        score[members] = (rng.permutation(len(members)) + 0.5) / len(members)
    return remove_worst_first([score], y, rng)
