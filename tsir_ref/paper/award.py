"""Section 3.3: AWARD (Xi et al., 2006), Naive Rank that re-ranks and refits its band."""

from collections.abc import Iterator

import numpy as np

from tsir_ref.collection import Collection
from tsir_ref.engine.distance import DTW
from tsir_ref.engine.window import next_refit
from tsir_ref.groups import first_copies
from tsir_ref.measures.dtw import band_radius
from tsir_ref.paper.naive_rank import priority, rank
from tsir_ref.paper.neighbors import nearest_other
from tsir_ref.paper.steps import Refit, Removal, remove_in_order
from tsir_ref.paper.window import best_window
from tsir_ref.types import Bools, Floats, Ints


def award(
    X: Collection, y: Ints, dtw: DTW, rng: np.random.Generator, groups: Ints | None = None
) -> Iterator[Removal | Refit]:
    """Remove the lowest-ranked series, one at a time. Copies of an earlier series go first."""
    kept = np.arange(len(X))
    for step in remove_in_order(np.setdiff1d(kept, first_copies(X)), y):
        kept = kept[kept != step.removed]
        yield step

    chance, classes = rng.permutation(len(X)), y.max() + 1
    while len(kept) > classes:
        neighbor, distance = nearest_other(X.take(kept), dtw)
        refit_at = next_refit(len(kept))
        while len(kept) > classes:
            spare = np.bincount(y[kept])[y[kept]] > 1
            worst = _lowest(
                spare, rank(neighbor, y[kept]), priority(neighbor, distance), chance[kept]
            )
            removed, kept = int(kept[worst]), np.delete(kept, worst)
            if len(kept) <= refit_at:
                window = best_window(X, y, dtw, kept, groups)
                dtw = dtw._replace(radius=band_radius(window, X.longest))
                yield Refit(removed, window)
                break
            yield Removal(removed)
            neighbor, distance = _without(worst, neighbor, distance, X.take(kept), dtw)


def _lowest(allowed: Bools, *scores: Floats | Ints) -> int:
    """The allowed place with the lowest first score, then the lowest next."""
    places = np.flatnonzero(allowed)
    for score in scores:
        places = places[score[places] == score[places].min()]
    return int(places[0])


def _without(
    gone: int, neighbor: Ints, distance: Floats, rest: Collection, dtw: DTW
) -> tuple[Ints, Floats]:
    """Only the series whose neighbour has gone need to search again."""
    neighbor, distance = np.delete(neighbor, gone), np.delete(distance, gone)
    stale = np.flatnonzero(neighbor == gone)
    neighbor[neighbor > gone] -= 1
    if len(stale):
        neighbor[stale], distance[stale] = dtw.nearest(rest.take(stale), rest, exclude=stale)
    return neighbor, distance
