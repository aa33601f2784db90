"""The reducers as scikit-learn estimators. tsir_ref.reducers has what they do."""

from collections.abc import Iterator, Sequence
from inspect import signature
from typing import Any

from tsir_ref.estimators.inputs import SeriesEstimator, all_or_nothing
from tsir_ref.reducers import irm, prototypes, rankings, reducer


class Reducer(SeriesEstimator, reducer.Reducer):
    """The parameters and methods that all reducers have.

    Args:
        keep: A fraction (float), a count (int) or ``"auto"``. A fraction rounds to the nearest
            count, and every class keeps at least one series. ``"auto"`` is the smallest budget
            whose cross-validated error is within ``tolerance`` of the full set's, and at which no
            class loses much of its recall.
        window: The band's radius, as a fraction of the longest training series. ``"auto"`` is
            the whole percentage with the lowest leave-one-out error.
        metric: ``"dtw"``, or DTW corrected as ``"cid"`` or ``"crd"``.
        normalize: Whether to z-normalise each series before comparing, or ``"auto"`` as for
            `DTWClassifier`. Selected series come back as they went in; averages are made of the
            normalised series.
        tolerance: The rise in error that ``keep="auto"`` accepts. 0.01 is one point.
        backend: ``"auto"``, ``"c"``, ``"python"`` or your own DTW function.
        n_jobs: Threads, as in scikit-learn. Results do not depend on it.
        random_state: The seed, for folds and for methods that break ties or sample.

    Attributes:
        sample_indices_: For a method that selects, the rows that it kept, in input order.
        sources_: For each series returned, the rows of the input that it was made from.
        window_: The window to classify with.
        normalize_: Whether to normalise when classifying.
    """

    # imbalanced-learn makes set_fit_resample_request only for classes defined after its import.
    __metadata_request__fit_resample = __metadata_request__fit = {"groups": True}  # noqa: RUF012

    def _sweep(
        self, X: Any, y: Any, budgets: Sequence[reducer.Keep], groups: Any
    ) -> Iterator[tuple[Any, Any]]:
        with all_or_nothing(self):
            yield from super()._sweep(X, y, budgets, groups)


class StepReducer(reducer.StepReducer, Reducer):
    """A reducer that follows a stream of steps until it meets its budget."""


class IRM(irm.IRM, StepReducer):
    """Instance reduction by Minimum Description Length (Vinh and Anh).

    The keywords that are not listed here are those of every `Reducer`.

    Args:
        keep: As for every reducer, or None to stop at the OSP, where no similar pair is left.
        strategy: ``"keep_one"`` keeps one real series of each pair; ``"hybrid"`` averages them.
        edit: Whether to remove unrepresentative series first.
        bits: The resolution of Dis_Norm, from 1 to 8.
        after_osp: How to meet a budget below the OSP: ``"merge"`` on, or rank by ``"insight"``.

    Attributes:
        osp_: The fraction of the set that is left at the OSP, whatever ``keep`` is.
        n_edited_: How many series editing removed.
        edited_indices_: Their rows, nearest to another class first. Check these for wrong labels.

    >>> from tsir_ref import make_cbf
    >>> X, y = make_cbf(10)
    >>> X_small, y_small = IRM(keep=0.3).fit_resample(X, y)
    >>> X_small.shape
    (9, 128)
    """


class NaiveRank(rankings.NaiveRank, StepReducer):
    """Naive Rank Reduction (Xi et al., 2006): keep the series that classify their neighbours.

    Its parameters are those of every `Reducer`.
    """


class Insight(rankings.Insight, StepReducer):
    """INSIGHT (Buza et al., 2011): keep the series that are most often a good neighbour.

    The keywords that are not listed here are those of every `Reducer`.

    Args:
        score: ``"good"``, ``"relative"`` or ``"xi"``.
    """

    @property
    def score(self) -> str:
        # scikit-learn calls any attribute of this name, so the parameter stays out of its sight.
        raise AttributeError("Insight has no score method; the parameter is in get_params()")

    @score.setter
    def score(self, name: str) -> None:
        self.__dict__["score"] = name

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, ``score`` among them."""
        return {name: vars(self)[name] for name in sorted(signature(type(self)).parameters)}


class Award(rankings.Award, StepReducer):
    """AWARD (Xi et al., 2006): Naive Rank, ranked afresh after each removal.

    Its parameters are those of every `Reducer`. ``window`` is only where it starts: it refits
    the window as the set shrinks, and `DTWClassifier` takes up the last one, ``window_``.
    """


class RandomSubset(rankings.RandomSubset, StepReducer):
    """A random sample with the classes in proportion.

    Its parameters are those of every `Reducer`.
    """


class Medoids(prototypes.Medoids, Reducer):
    """Real series only, chosen greedily by how much each lowers the summed same-class distance.

    The keywords that are not listed here are those of every `Reducer`.

    Args:
        refine: Whether each medoid may then be swapped for a classmate that classifies better.
    """


class Centroids(prototypes.Centroids, Reducer):
    """DTW barycentre k-means within each class (Petitjean et al., 2014).

    Its parameters are those of every `Reducer`.
    """


class LearnedPrototypes(prototypes.LearnedPrototypes, Centroids):
    """Centroids, refined to separate the classes. The most accurate reducer at small budgets.

    Its parameters are those of every `Reducer`. ``sources_`` lists the series of its class that
    each prototype is nearest to.

    >>> from tsir_ref import make_cbf
    >>> X_small, y_small = LearnedPrototypes(keep=3).fit_resample(*make_cbf(10))
    >>> X_small.shape, sorted(y_small.tolist())
    ((3, 128), ['bell', 'cylinder', 'funnel'])
    """
