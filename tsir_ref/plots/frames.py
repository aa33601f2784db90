"""IR_M's stream of steps as still frames, for a reader to move back and forth through."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from tsir_ref.collection import Collection
from tsir_ref.engine.distance import DTW
from tsir_ref.measures.compression_rate import compression_rate
from tsir_ref.measures.discretize import dis_norm
from tsir_ref.paper.editing import unrepresentative
from tsir_ref.paper.irm import irm
from tsir_ref.paper.osp import until_osp
from tsir_ref.paper.steps import Merge, Removal, Step
from tsir_ref.types import Floats, Ints


class Frame(NamedTuple):
    """The set as it stands before a step."""

    series: dict[int, Floats]
    heap: list[tuple[float, list[int]]]
    """In order: (ud, [u]) before a removal, and (CR, [i, j]) before a merge."""
    step: Step | None
    """What happens next, or None at the end."""
    at_osp: bool
    """A pause at the OSP. The next frame has the same step, and takes it."""


def frames(X: Collection, y: Ints, dtw: DTW, strategy: str) -> Iterator[Frame]:
    """A frame before each step, at the OSP and at the end. For a few series of equal length."""
    steps = list(irm(X, y, dtw, strategy))
    osp = len(list(until_osp(steps)))
    edited = sorted(unrepresentative(X, y, dtw))
    series = dict(enumerate(X))
    for taken, step in enumerate(steps):
        if isinstance(step, Removal):
            heap = [(ud, [u]) for ud, u in edited if u in series]
        else:
            heap = _every_pair(series, y)
        if taken == osp:
            yield Frame(series.copy(), heap, step, at_osp=True)
        yield Frame(series.copy(), heap, step, at_osp=False)
        del series[step.removed]
        if isinstance(step, Merge) and step.hybrid is not None:
            series[step.kept] = step.hybrid
    yield Frame(series, [], None, osp == len(steps))


def _every_pair(series: dict[int, Floats], y: Ints) -> list[tuple[float, list[int]]]:
    """The heap as the paper has it. `BestPartners` has the same top, but not every pair."""
    pairs = [[i, j] for i, j in combinations(series, 2) if y[i] == y[j]]
    return sorted((compression_rate(*(dis_norm(series[i]) for i in pair)), pair) for pair in pairs)
