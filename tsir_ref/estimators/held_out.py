"""What cross-validation says of a prototype model, and of its training set's labels."""

from typing import NamedTuple

import numpy as np

from tsir_ref.types import Bools, Floats, Ints

Z = 1.96
"""For an interval of 95%."""


class HeldOut(NamedTuple):
    """Training series, each classified by a model that did not see it or its group.

    Attributes:
        rows: Their places in the training set.
        y: Their classes, as places in ``classes_``.
        probabilities: For each of them and each class.
        groups: Which of them were held out together.
        weights: How many training series each stands for, which is 1 unless they are a sample.
        by_group: Whether the groups are the user's, and not only copies.
    """

    rows: Ints
    y: Ints
    probabilities: Floats
    groups: Ints
    weights: Floats
    by_group: bool

    def select(self, is_selected: Bools) -> HeldOut | None:
        """Return the results of the training series in ``is_selected``, or None for none."""
        if not (keep := is_selected[self.rows]).any():
            return None
        return HeldOut(
            rows=self.rows[keep],
            y=self.y[keep],
            probabilities=self.probabilities[keep],
            groups=self.groups[keep],
            weights=self.weights[keep],
            by_group=self.by_group,
        )

    @property
    def predicted(self) -> Ints:
        winners: Ints = self.probabilities.argmax(axis=1)
        return winners

    @property
    def error(self) -> float:
        """The share that was classified wrongly."""
        return float(np.average(self.predicted != self.y, weights=self.weights))

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the error. Series of one group count for less than one each."""
        p, sizes = self.error, np.bincount(self.groups)
        gaps = np.bincount(self.groups, self.weights * ((self.predicted != self.y) - p))
        groups, variance = np.count_nonzero(sizes), gaps @ gaps / self.weights.sum() ** 2
        n = np.clip(p * (1 - p) / variance, groups, len(self.y)) if variance > 1e-20 else groups
        middle, half = p + Z**2 / (2 * n), Z * np.sqrt(p * (1 - p) / n + (Z / (2 * n)) ** 2)
        low, high = np.clip(np.array([middle - half, middle + half]) / (1 + Z**2 / n), 0, 1)
        return float(low), float(high)

    @property
    def likely_mislabelled(self) -> Ints:
        """Places in ``rows`` of those classified wrongly, the least likely label first."""
        wrong = np.flatnonzero(self.predicted != self.y)
        return wrong[self.probabilities[wrong, self.y[wrong]].argsort(kind="stable")]
