"""Look up the cells of the finished comparison."""

from tsir_ref.experiments.results import Comparison, Record, Row
from tsir_ref.reproduction.design import BUDGETS


class Results:
    """A comparison's rows by set, method and budget."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._cells = {(row.dataset, row.method, row.budget): row for row in comparison.rows}
        self.sets = list(dict.fromkeys(row.dataset for row in comparison.rows))

    def cell(self, dataset: str, method: str, budget: float | None = None) -> Row:
        """With no budget, where the method stops by itself."""
        return self._cells[dataset, method, budget]

    def rows(self, dataset: str, methods: list[str]) -> list[Row]:
        """Every row of these methods on one set, in the order of the methods."""
        on_set = [row for row in self._comparison.rows if row.dataset == dataset]
        return [row for method in methods for row in on_set if row.method == method]

    def records(self, method: str, rival: str) -> dict[float, Record]:
        """Wins, draws and losses over the sets, at each budget."""
        return {keep: self._comparison.wins_draws_losses(method, rival, keep) for keep in BUDGETS}
