"""The shapelet forest as a scikit-learn classifier."""

from dataclasses import replace
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from tsir_ref.backends import Backend, BackendLike, resolve_backend
from tsir_ref.collection import Collection
from tsir_ref.data.dataset import Dataset
from tsir_ref.estimators.base import Classifier, get_labels
from tsir_ref.estimators.inputs import all_or_nothing
from tsir_ref.forest import explanations
from tsir_ref.forest.candidates import Sampling
from tsir_ref.forest.diagnostics import Decomposition, Strength, decompose, strength_and_correlation
from tsir_ref.forest.ensemble import (
    Growth,
    Votes,
    cross_validate_votes,
    grow_forest,
    mean_probabilities,
    votes,
)
from tsir_ref.forest.linear import Linear, features_of
from tsir_ref.forest.ridge import ridge
from tsir_ref.groups import find_chains, first_copies, merge_copy_groups, split_single_recordings
from tsir_ref.measures.normalize import is_normalized
from tsir_ref.models.forest import ForestModel
from tsir_ref.models.outcome import Outcome
from tsir_ref.reducers.folds import find_scorable_series, make_folds, make_scoring_folds
from tsir_ref.reducers.inputs import as_rng
from tsir_ref.types import Ints
from tsir_ref.validation import check_choice, check_integer, check_memory

SCALED_SHARE = frozendict({True: 1.0, False: 0.0, "mixed": 0.75})
CANDIDATES = frozendict(votes=30, linear=2)

LEAST_SPREAD = 2e-3
"""Of a linear read-out's feature. One that varies only by rounding must not be amplified."""


class ShapeletForest(Classifier):
    """The generalized random shapelet forest (Karlsson, Papapetrou and Boström, 2016).

    The paper's plain method is
    ``ShapeletForest(100, 10, scale_windows=True, length_distribution="uniform")``.
    If the training series are z-normalised, a query that is not is made so.

    Args:
        n_estimators: How many trees.
        n_shapelets: How many candidates each node draws (the paper's r). The default is 30, or 2
            for the linear read-out, which gains more from varied shapelets than from good ones.
        min_length: The shortest shapelet, as a fraction of its series (l). At least two points.
        max_length: The longest (u).
        scale_windows: Whether shapelets and windows are z-normalised. With ``"mixed"``, one
            candidate in four is compared raw, so that level can count as well as shape.
        oob_score: Whether to work out the out-of-bag attributes. Overlapping windows leak into
            every bag, so for them the votes come from as many more trees, grown on purged folds.
        length_distribution: ``"uniform"``, or ``"log"``, which draws more short shapelets.
        readout: ``"votes"``, the paper's; or ``"linear"``, a ridge classifier over the distances to
            the trees' shapelets. The out-of-bag attributes describe the votes in either case.
        backend: ``"auto"``, ``"c"`` or ``"python"``.
        n_jobs: Threads, as in scikit-learn. Results do not depend on it.
        random_state: The seed.
        check_units: Whether to refuse a batch that is plainly in other units than the training set.

    Attributes:
        classes_: The labels, sorted.
        model_: The fitted `Model`.
        n_shapelets_: How many candidates each node drew.
        importances_: (channels, length), adding up to 1: where useful shapelets were cut from.
        oob_score_: Out-of-bag accuracy; NaN if no estimate would hold for new recordings.
        oob_decision_function_: Out-of-bag probabilities; NaN for a series that every tree saw.
        oob_decomposition_: The ``mse``, ``bias`` and ``variance`` of Appendix 1.
        oob_strength_: The ``strength``, ``correlation``, ``ratio`` and ``bound`` of Appendix 2.

    >>> from tsir_ref import make_cbf
    >>> forest = ShapeletForest(50, oob_score=True).fit(*make_cbf(20))
    >>> forest.oob_score_ > 0.9, forest.importances_.shape
    (True, (1, 128))
    """

    def __init__(
        self,
        n_estimators: int = 300,
        n_shapelets: int | None = None,
        min_length: float = 0.025,
        max_length: float = 1.0,
        scale_windows: bool | str = "mixed",
        oob_score: bool = False,
        *,
        length_distribution: str = "log",
        readout: str = "votes",
        backend: BackendLike = "auto",
        n_jobs: int | None = None,
        random_state: int | None = 0,
        check_units: bool = True,
    ) -> None:
        self.n_estimators = n_estimators
        self.n_shapelets = n_shapelets
        self.min_length = min_length
        self.max_length = max_length
        self.scale_windows = scale_windows
        self.oob_score = oob_score
        self.length_distribution = length_distribution
        self.readout = readout
        self.backend = backend
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.check_units = check_units

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Grow the trees. A bag takes all of a group, or of a series' exact copies, or none."""
        with all_or_nothing(self):
            self._fit(self._training_set(X, y, groups))
        return self

    def _fit(self, train: Dataset) -> None:
        trees, how = check_integer(self.n_estimators, "n_estimators", 1), self._sampling()
        check_choice(self.oob_score, "oob_score", (False, True))
        rng, backend = as_rng(self.random_state), resolve_backend(self.backend, self.n_jobs)
        X, y = train.series, np.searchsorted(train.schema.classes, train.labels)
        check_memory(len(X) * (trees + 16 * how.n_shapelets), "a forest of this size")

        train = _drop_unusable_groups(train)
        groups = merge_copy_groups(X, split_single_recordings(y, train.groups))
        seed = int(rng.integers(2**63))
        forest, growth = grow_forest(X, y, groups, trees, how, seed, backend)
        if self.oob_score and _has_overlap_between_groups(X, groups):
            if folds := make_scoring_folds(train, seed % 2**32):
                fold_votes = cross_validate_votes(X, y, groups, folds, trees, how, seed, backend)
                self._score_out_of_bag(Votes.joined(fold_votes), y)
            else:
                self._clear_out_of_bag(y)
        elif self.oob_score:
            if not growth.out_of_bag.any():
                raise ValueError(
                    "no tree left a series out of its bag: n_samples is too small, "
                    "or all the series are copies or of one group"
                )
            is_scored = growth.out_of_bag & find_scorable_series(train)
            if is_scored.any():
                self._score_out_of_bag(Votes.joined(votes(forest, growth.X, backend, is_scored)), y)
            else:
                self._clear_out_of_bag(y)
        linear = _ridge(growth, train, rng, backend) if self.readout == "linear" else None
        self.model_ = ForestModel(
            schema=train.schema, forest=forest, linear=linear, came_normalized=is_normalized(X),
            **self._running(),
        )  # fmt: skip
        self.growth_, self.classes_ = growth, train.schema.classes
        self.importances_ = explanations.importances(growth)

    def decompose(self, X: Any, y: Any = None) -> Decomposition:
        """The trees' mean squared error on labelled series, with its bias and variance."""
        model = self._model()
        series = model.queries(self._queries(X))
        labels = np.asarray(get_labels(X, y))
        if labels.shape != (len(series),) or not np.isin(labels, self.classes_).all():
            raise ValueError("y must give each series one of the training set's classes")
        all_votes = Votes.joined(model.votes(series))
        return decompose(all_votes, np.searchsorted(self.classes_, labels), len(self.classes_))

    def top_shapelets(self, count: int = 3) -> list[explanations.Shapelet]:
        """The most useful shapelets, at most one from each training series."""
        forest, count = self._model().forest, check_integer(count, "count", 1)
        return explanations.top_shapelets(forest, self.growth_, self.classes_, count)

    def _score_out_of_bag(self, unseen: Votes, y: Ints) -> None:
        classes = int(y.max()) + 1
        self.oob_decision_function_ = mean_probabilities([unseen], len(y), classes)
        voted = np.unique(unseen.rows)
        right = self.oob_decision_function_[voted].argmax(axis=1) == y[voted]
        self.oob_score_ = float(right.mean())
        self.oob_decomposition_ = decompose(unseen, y, classes)
        self.oob_strength_ = strength_and_correlation(unseen, y, classes)

    def _clear_out_of_bag(self, y: Ints) -> None:
        self.oob_decision_function_ = np.full((len(y), y.max() + 1), np.nan)
        self.oob_score_ = np.nan
        self.oob_decomposition_ = Decomposition(np.nan, np.nan, np.nan)
        self.oob_strength_ = Strength(np.nan, np.nan, np.nan, np.nan)

    def _sampling(self) -> Sampling:
        check_choice(self.scale_windows, "scale_windows", SCALED_SHARE)
        check_choice(self.length_distribution, "length_distribution", ("log", "uniform"))
        check_choice(self.readout, "readout", CANDIDATES)
        lengths = self.min_length, self.max_length
        if not all(isinstance(f, Real) for f in lengths) or not 0 <= lengths[0] <= lengths[1] <= 1:
            raise ValueError(
                "min_length and max_length must be fractions with "
                f"0 <= min_length <= max_length <= 1, not {lengths[0]!r} and {lengths[1]!r}"
            )
        r = CANDIDATES[self.readout] if self.n_shapelets is None else self.n_shapelets
        self.n_shapelets_ = r = check_integer(r, "n_shapelets", 1)
        scaled, (least, most) = SCALED_SHARE[self.scale_windows], map(float, lengths)
        return Sampling(r, least, most, scaled, log_lengths=self.length_distribution == "log")


def _drop_unusable_groups(train: Dataset) -> Dataset:
    """Drop the groups of overlapping windows if no group can be held out."""
    if train.groups is None or find_chains(train.series) is None or make_folds(train):
        return train
    return replace(train, groups=None)


def _has_overlap_between_groups(X: Collection, groups: Ints) -> bool:
    chains = find_chains(X)
    return chains is not None and not chains.find_isolated(groups)[chains.is_window].all()


def _ridge(
    growth: Growth, train: Dataset, rng: np.random.Generator, backend: Backend
) -> Linear | None:
    """None if no tree found a shapelet. The penalty is chosen on held-out series."""
    if not growth.cuts["length"].any():
        return None
    features, X = features_of(growth, rng, backend), growth.X
    check_memory(
        32 * len(X) * sum(len(f.shapelets.channels) for f in features), "a linear read-out"
    )
    F = np.hstack([each(X, backend) for each in features])
    means, scales = F.mean(axis=0), np.maximum(F.std(axis=0), LEAST_SPREAD)
    targets = 2.0 * (train.labels[:, np.newaxis] == train.schema.classes) - 1
    needs_folds = train.groups is not None or find_chains(train.series) is not None
    folds = make_folds(train, int(rng.integers(2**32))) if needs_folds else []
    train_rows = [rows for rows, _ in folds]
    test_rows = [rows for _, rows in folds]
    fit = ridge((F - means) / scales, targets, first_copies(X), test_rows, train_rows)
    coefficients = fit / scales[:, np.newaxis]
    return Linear(features, coefficients, targets.mean(axis=0) - means @ coefficients)


def held_out_outcome(forest: Any, train: Dataset) -> Outcome | None:
    """The votes' out of bag. A linear read-out has seen every series, so it is cross-validated."""
    if forest.readout == "votes":
        voted = ~np.isnan(forest.oob_decision_function_[:, 0])
        winners = forest.oob_decision_function_[voted].argmax(axis=1)
        return Outcome(forest.classes_[winners], train.labels[voted]) if voted.any() else None
    refit = clone(forest).set_params(oob_score=False)
    folds = make_scoring_folds(_drop_unusable_groups(train), forest.random_state)
    outcomes = [Outcome.of(refit.fit(train.take(a)).model_, train.take(b)) for a, b in folds]
    return Outcome.pooled(outcomes) if folds else None
