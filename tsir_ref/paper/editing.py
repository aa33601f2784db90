"""Section 4.1: remove the unrepresentative instances."""

from collections.abc import Iterator

from tsir_ref.collection import Collection
from tsir_ref.engine.distance import DTW
from tsir_ref.engine.editing import nearest_class
from tsir_ref.paper.steps import Edit, remove_in_order
from tsir_ref.types import Ints


def unrepresentative(X: Collection, y: Ints, dtw: DTW) -> Iterator[tuple[float, int]]:
    """Section 4.1.1: (ud, u) for each series u whose nearest neighbour has another class."""
    neighbor_class, distance = nearest_class(X, y, dtw)
    for u in range(len(X)):
        if neighbor_class[u] != y[u]:
            yield float(distance[u]), u


def remove_unrepresentative(X: Collection, y: Ints, dtw: DTW) -> Iterator[Edit]:
    """Figure 2: those nearest to another class go first. A budget just stops reading."""
    U = [u for ud, u in sorted(unrepresentative(X, y, dtw))]
    for step in remove_in_order(U, y):
        yield Edit(step.removed)
