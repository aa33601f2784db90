"""The methods and budgets of the one comparison that every table and figure is read from."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tsir_ref.backends import resolve_backend
from tsir_ref.engine.distance import DTW
from tsir_ref.estimators.reducer import IRM, Insight, NaiveRank
from tsir_ref.measures.dtw import band_radius
from tsir_ref.paper.editing import unrepresentative
from tsir_ref.validation import as_collection

WINDOW = 0.1
BUDGETS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.75, 0.9)

STRATEGIES = frozendict(hybrid="Strategy 1", keep_one="Strategy 2")
EDITING = frozendict({True: "editing on", False: "editing off"})
RIVALS = frozendict(naive_rank="Naive Rank", insight="INSIGHT")
EDITING_ALONE = "editing alone"

VARIANTS = frozendict(
    {
        (strategy, edit): f"{STRATEGIES[strategy]}, {EDITING[edit]}"
        for strategy in STRATEGIES
        for edit in EDITING
    }
)
"""IR_M's label for each strategy, with editing and without."""


@dataclass
class EditingAlone:
    """Table 2: remove every unrepresentative series, even the last of a class, and no other."""

    window: float

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        series, (_, classes) = as_collection(X), np.unique(y, return_inverse=True)
        dtw = DTW(band_radius(self.window, series.longest), resolve_backend())
        kept = np.delete(np.arange(len(y)), [u for _, u in unrepresentative(series, classes, dtw)])
        if len(kept) == 0:
            raise ValueError("every training series is unrepresentative")
        return series.take(kept), y[kept]


def methods() -> dict[str, Any]:
    """The reducers to compare, by label."""
    irms = {label: IRM(None, strategy, edit) for (strategy, edit), label in VARIANTS.items()}
    rivals = {RIVALS["naive_rank"]: NaiveRank(), RIVALS["insight"]: Insight()}
    return irms | rivals | {EDITING_ALONE: EditingAlone(WINDOW)}
