"""Section 4.4: the Optimal Selection Percentage, where IR_M stops if it has no budget."""

from collections.abc import Iterable, Iterator

from tsir_ref.measures.compression_rate import SIMILAR_UP_TO
from tsir_ref.paper.steps import Edit, Merge, Step


def until_osp(steps: Iterable[Step]) -> Iterator[Step]:
    """Figure 7: go on until even the closest pair is not similar.

    >>> steps = [Edit(4), Merge(0.6, 0, 1), Merge(1.1, 2, 3), Merge(0.9, 0, 2)]
    >>> [step.removed for step in until_osp(steps)]
    [4, 1]
    """
    for step in steps:
        is_similar = isinstance(step, Merge) and step.rate <= SIMILAR_UP_TO  # SIM(Q, C)
        if not (isinstance(step, Edit) or is_similar):
            return
        yield step
