"""Section 4.3: the IR_M algorithm."""

from collections.abc import Iterator

from tsir_ref.collection import Collection
from tsir_ref.engine.distance import DTW
from tsir_ref.engine.pairs import BestPartners
from tsir_ref.measures.discretize import dis_norm_each
from tsir_ref.paper.editing import remove_unrepresentative
from tsir_ref.paper.steps import Merge, Step
from tsir_ref.paper.strategies import Scores, average, keep_one, scores_of
from tsir_ref.types import Ints


def irm(
    X: Collection, y: Ints, dtw: DTW, strategy: str = "keep_one", edit: bool = True, bits: int = 3
) -> Iterator[Step]:
    """Figure 5: edit the set, then combine its closest pair for as long as there is one."""
    T = dict(enumerate(X))
    for edited in remove_unrepresentative(X, y, dtw) if edit else ():
        del T[edited.removed]
        yield edited

    length = X.mean_length  # CR compares point with point
    symbols = dis_norm_each(X, length, bits)
    heap, scores = BestPartners(symbols, y, list(T), dtw.backend), Scores()
    for series, CR in heap.fill():  # with each one's rates to its class
        scores |= scores_of(series, CR) if strategy == "keep_one" else {}
    while pair := heap.closest():  # of one class
        rate, i, j = pair
        if strategy == "hybrid":
            T[i] = average(T[i], T.pop(j))
            yield Merge(rate, kept=i, removed=j, hybrid=T[i])
            heap.remove(j)
            heap.replace(i, dis_norm_each([T[i]], length, bits)[0])
        else:
            kept, removed = keep_one(i, j, scores)
            del T[removed]
            yield Merge(rate, kept, removed)
            heap.remove(removed)
