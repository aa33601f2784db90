"""The baselines, which rank the series and keep the best."""

from collections.abc import Iterator, Sequence

from tsir_ref.backends import BackendLike
from tsir_ref.collection import Collection
from tsir_ref.engine.distance import DTW
from tsir_ref.paper.award import award
from tsir_ref.paper.insight import SCORES, insight
from tsir_ref.paper.naive_rank import naive_rank
from tsir_ref.paper.random_subset import random_subset
from tsir_ref.paper.steps import Step
from tsir_ref.reducers.reducer import Keep, StepReducer
from tsir_ref.types import Ints
from tsir_ref.validation import check_choice


class NaiveRank(StepReducer):
    def _steps(self, X: Collection, y: Ints, dtw: DTW) -> Iterator[Step]:
        return naive_rank(X, y, dtw, self._rng())


class Insight(StepReducer):
    def __init__(
        self,
        keep: float | str = "auto",
        score: str = "good",
        *,
        window: float | str = 0.1,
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
        self.score = score

    def _check_parameters(self, budgets: Sequence[Keep]) -> None:
        super()._check_parameters(budgets)
        check_choice(vars(self)["score"], "score", SCORES)

    def _steps(self, X: Collection, y: Ints, dtw: DTW) -> Iterator[Step]:
        return insight(X, y, dtw, self._rng(), vars(self)["score"])


class Award(StepReducer):
    def _steps(self, X: Collection, y: Ints, dtw: DTW) -> Iterator[Step]:
        return award(X, y, dtw, self._rng(), self._groups_)


class RandomSubset(StepReducer):
    def _steps(self, X: Collection, y: Ints, dtw: DTW) -> Iterator[Step]:
        return random_subset(y, self._rng())
