"""How series are prepared and compared, and the automatic choice of that from a training set."""

from typing import Any, NamedTuple, Self

import numpy as np

from tsir_ref.backends import BackendLike
from tsir_ref.collection import Collection
from tsir_ref.engine.distance import DTW, METRICS
from tsir_ref.groups import find_single_recording_classes, split_leave_one_out
from tsir_ref.measures.dtw import band_radius
from tsir_ref.measures.normalize import is_normalized, z_normalize
from tsir_ref.messages import build_message, format_options
from tsir_ref.paper.neighbors import nearest_outside_group
from tsir_ref.types import Ints
from tsir_ref.validation import MAX_POINTS, check_choice, check_integer, is_auto
lazy from tsir_ref.paper.window import best_window

SAMPLE, QUERIES = 4000, 1000
"""``normalize="auto"`` looks at no more series than this, and classifies this many of them."""


class TooLittleEvidence(ValueError):
    """The training set cannot show whether normalising helps."""


class Settings(NamedTuple):
    """As asked for, and once `fitted`, as a model uses them."""

    window: Any = 0.1
    metric: str = "dtw"
    normalize: bool | str = False
    came_normalized: bool = False
    """The training series were z-normalised already, so raw queries need it too."""
    radius: int = -1
    """In samples: the longest series, which the window was measured on, may not have been kept."""
    length: int = 0
    """The training series' mean length, at which "crd" compresses."""
    reason: str = "as asked"
    """For normalising or not."""

    def with_options(
        self, window: Any = None, metric: str | None = None, normalize: bool | str | None = None
    ) -> Self:
        """Override these settings with the user's options. None leaves a setting unchanged."""
        settings = self
        if window is not None and window != self.window:
            settings = settings._replace(window=window, radius=-1)
        if metric is not None:
            settings = settings._replace(metric=metric)
        if normalize is not None:
            settings = settings._replace(
                normalize=normalize, came_normalized=False, reason="as asked"
            )
        return settings

    def checked(self) -> Self:
        check_choice(self.metric, "metric", METRICS)
        check_choice(self.normalize, "normalize", (False, True, "auto"))
        if not is_auto(self.window):
            band_radius(self.window, 1)
        return self

    def fitted(
        self, X: Collection, y: Ints, groups: Any, backend: BackendLike, n_jobs: int | None
    ) -> Settings:
        """Fix all that depends on the training set. What is fixed already stays."""
        settings: Settings = self._replace(length=self.length or X.mean_length)
        if self.radius < 0:
            settings = settings.with_window(0.1 if is_auto(self.window) else self.window, X.longest)
        dtw = settings.distance(backend, n_jobs)
        if is_auto(self.normalize):
            settings = _select_normalization(settings, X, y, groups, dtw)
        if is_auto(self.window):
            window = best_window(settings.prepared(X), y, dtw, groups=groups)
            settings = settings.with_window(window, X.longest)
        return settings

    def with_window(self, window: float, longest: int) -> Self:
        return self._replace(window=window, radius=band_radius(window, longest))

    def distance(self, backend: BackendLike, n_jobs: int | None) -> DTW:
        return DTW.on(backend, n_jobs, self.radius, self.metric, self.length)

    def prepared(self, X: Collection) -> Collection:
        return X.map(z_normalize) if self.normalize else X

    def described(self) -> dict[str, str]:
        """Fitted settings, for people."""
        band = f"window {self.window * 100:.3g}% (radius {self.radius})"
        values = f"{'normalised' if self.normalize else 'as given'} ({self.reason})"
        return {"distance": f"{self.metric.upper()}, {band}", "values": values}

    def record(self) -> dict[str, Any]:
        """Fitted settings, under the keys of model files, settings files and JSON output."""
        return {
            "window": float(self.window),
            "radius": int(self.radius),
            "metric": str(self.metric),
            "length": int(self.length),
            "normalize": bool(self.normalize),
            "came_normalized": bool(self.came_normalized),
        }

    @classmethod
    def from_record(cls, record: Any) -> Self:
        return cls(
            window=_read_field(record, "window", float, int),
            radius=check_integer(_read_field(record, "radius", int), "radius", 0, MAX_POINTS),
            metric=_read_field(record, "metric", str),
            length=check_integer(_read_field(record, "length", int), "length", 1, MAX_POINTS),
            normalize=_read_field(record, "normalize", bool),
            came_normalized=_read_field(record, "came_normalized", bool),
            reason="as when it was fitted",
        ).checked()


def _read_field(record: Any, key: str, *allowed_types: type) -> Any:
    if type(record[key]) not in allowed_types:
        raise ValueError(f"{key} is {record[key]!r:.40}")
    return record[key]


def _select_normalization(
    settings: Settings, X: Collection, y: Ints, groups: Any, dtw: DTW
) -> Settings:
    """Whichever has the lower leave-one-out error, or raw on a tie."""
    if is_normalized(X):
        reason = "they are z-normalised already"
        return settings._replace(normalize=False, came_normalized=True, reason=reason)
    rng, n = np.random.default_rng(0), len(X)
    sample = np.sort(rng.permutation(n)[:SAMPLE])
    X, y, everyone = X.take(sample), y[sample], np.arange(len(sample))
    groups = None if groups is None else np.asarray(groups)[sample]
    has_single_recordings = find_single_recording_classes(y, groups).any()
    groups, is_scored = split_leave_one_out(X, y, groups)
    if len(np.unique(y)) == 1:
        return settings._replace(normalize=False, reason="there is one class")

    # A series with no classmate outside its group is wrong either way.
    groups_of_class = np.bincount(np.unique([y, groups], axis=1)[0])
    telling = everyone[groups_of_class[y] > 1]
    if 2 * len(telling) < len(sample):
        raise TooLittleEvidence(
            build_message(
                t"too few series have a classmate to show whether normalising helps; pass "
                t"{format_options(normalize=True)} or {format_options(normalize=False)}. For a "
                t"reduced set that has lost its settings file, restore that file, or also pass the "
                t"{format_options(window=...)} and {format_options(metric=...)} that it was "
                t"reduced with"
            )
        )
    if is_scored[telling].any():
        telling = telling[is_scored[telling]]
    rows = np.sort(rng.permutation(telling)[:QUERIES])
    raw, normalized = (
        np.mean(y[nearest_outside_group(T, rows, everyone, groups, dtw)[0][:, 0]] != y[rows])
        for T in (X, X.map(z_normalize))
    )
    reason = f"leave-one-out error {raw:.3f} raw, {normalized:.3f} normalised"
    reason += f", on {len(rows):,} of the series" if len(rows) < n else ""
    if has_single_recordings:  # then those errors do not hold for new recordings
        reason = "by leave-one-out within the training recordings"
    return settings._replace(normalize=bool(normalized < raw), reason=reason)
