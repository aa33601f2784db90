"""The IR_M estimator."""

from collections.abc import Iterator, Sequence
from copy import copy
from itertools import tee
from typing import Any

import numpy as np

from tsir_ref.backends import BackendLike
from tsir_ref.collection import Collection
from tsir_ref.engine.distance import DTW
from tsir_ref.measures.discretize import MAX_BITS
from tsir_ref.paper.irm import irm
from tsir_ref.paper.irm_insight import then_insight
from tsir_ref.paper.osp import until_osp
from tsir_ref.paper.steps import Edit, Reduction, Step, reduce_to
from tsir_ref.paper.strategies import STRATEGIES
from tsir_ref.progress import watched
from tsir_ref.reducers.reducer import Keep, StepReducer
from tsir_ref.types import Ints
from tsir_ref.validation import check_choice, check_integer


class IRM(StepReducer):
    """IR_M's steps, with the OSP and the edits noted on the way."""

    def __init__(
        self,
        keep: float | str | None = None,
        strategy: str = "keep_one",
        edit: bool = True,
        bits: int = 3,
        window: float | str = 0.1,
        *,
        after_osp: str = "merge",
        metric: str = "dtw",
        normalize: bool | str = False,
        tolerance: float = 0.01,
        backend: BackendLike = "auto",
        n_jobs: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        super().__init__(
            keep, window=window, metric=metric, normalize=normalize, tolerance=tolerance,
            backend=backend, n_jobs=n_jobs, random_state=random_state,
        )  # fmt: skip
        self.strategy = strategy
        self.edit = edit
        self.bits = bits
        self.after_osp = after_osp

    def _check_parameters(self, budgets: Sequence[Keep]) -> None:
        super()._check_parameters([keep for keep in budgets if keep is not None])
        check_choice(self.strategy, "strategy", STRATEGIES)
        check_choice(self.edit, "edit", (False, True))
        check_integer(self.bits, "bits", 1, MAX_BITS)
        check_choice(self.after_osp, "after_osp", ("merge", "insight"))

    def _steps(self, X: Collection, y: Ints, dtw: DTW) -> Iterator[Step]:
        steps = irm(X, y, dtw, self.strategy, self.edit, int(self.bits))
        return steps if self.after_osp == "merge" else then_insight(steps, X, y, dtw, self._rng())

    def _to_counts(
        self, X: Collection, y: Ints, dtw: DTW, counts: list[Any]
    ) -> Iterator[Reduction]:
        steps, preview = tee(watched(self._steps(X, y, dtw), len(X), "reducing"))
        before_osp = list(until_osp(preview))
        at_osp = len(X) - len(before_osp)
        self.osp_ = at_osp / len(X)
        for count in (count or at_osp for count in counts):
            edits = [s.removed for s in before_osp[: len(X) - count] if isinstance(s, Edit)]
            self.edited_indices_, self.n_edited_ = np.array(edits, np.int64), len(edits)
            yield reduce_to(count, X, copy(steps))

    def _selects(self) -> bool:
        return self.strategy == "keep_one"
