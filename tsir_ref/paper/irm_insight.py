"""Section 6: the hybrid that the paper proposes, IR_M down to the OSP and INSIGHT from there."""

from collections.abc import Iterable, Iterator

import numpy as np

from tsir_ref.collection import Collection
from tsir_ref.engine.distance import DTW
from tsir_ref.paper.insight import insight
from tsir_ref.paper.osp import until_osp
from tsir_ref.paper.steps import Removal, Step, reduce_to
from tsir_ref.types import Ints


def then_insight(
    steps: Iterable[Step], X: Collection, y: Ints, dtw: DTW, rng: np.random.Generator
) -> Iterator[Step]:
    """Follow IR_M's steps while pairs are similar, then rank what is left."""
    before = list(until_osp(steps))
    yield from before
    left = reduce_to(len(X) - len(before), X, before)
    places = left.indices
    for step in insight(left.series, y[places], dtw, rng):
        yield Removal(int(places[step.removed]))
