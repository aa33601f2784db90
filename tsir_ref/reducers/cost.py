"""What a reduction costs, on series that neither it nor the full set has seen."""

from typing import Any, NamedTuple

from tsir_ref.data.dataset import Dataset
from tsir_ref.models.neighbors import NeighborsModel
from tsir_ref.models.outcome import Outcome
from tsir_ref.models.settings import Settings, TooLittleEvidence
from tsir_ref.progress import watched
from tsir_ref.reducers.folds import make_scoring_folds
from tsir_ref.reducers.reducing import reduce


class Cost(NamedTuple):
    before: Outcome
    after: Outcome
    folds: int | None = None
    """None if it was measured on a test set."""


def cost(reducer: Any, full: NeighborsModel, train: Dataset, asked: Settings) -> Cost | None:
    """Cross-validate, or give None if nothing can be held out or no estimate would be valid.

    Both sides are fitted inside each fold, with its own choice of all that was left to "auto".
    """
    folds = make_scoring_folds(train, reducer.random_state)
    before = []
    after = []
    for fitted, held_out in watched(folds, len(folds), "folds"):
        part, test = train.take(fitted), train.take(held_out)
        try:
            whole = NeighborsModel.fit(part, asked, full.backend, full.n_jobs)
        except TooLittleEvidence:  # a fold may be left with one series of each class
            settings = asked._replace(normalize=full.settings.normalize)
            whole = NeighborsModel.fit(part, settings, full.backend, full.n_jobs)
        before.append(Outcome.of(whole, test))
        after.append(Outcome.of(next(reduce(reducer, whole, part)).model, test))
    return Cost(Outcome.pooled(before), Outcome.pooled(after), len(folds)) if folds else None
