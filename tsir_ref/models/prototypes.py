"""The prototype model: the nearest prototype under a learned distance, with its confidence."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from tsir_ref.backends import resolve_backend
from tsir_ref.collection import Collection, in_range, row_blocks
from tsir_ref.data.dataset import Schema
from tsir_ref.groups import members_by_class
from tsir_ref.models.model import Model, ranked_columns
from tsir_ref.models.model_file import Stored, checked_views, prefix_names, require, serialize_views
from tsir_ref.prototypes.aspect import PICTURED, Aspect, Recipe
from tsir_ref.prototypes.margins import probabilities
from tsir_ref.prototypes.whitening import Whitening
from tsir_ref.text import counted
from tsir_ref.types import Bools, Floats, Ints
from tsir_ref.validation import MAX_POINTS, check_integer

ASPECTS = "shape", "distribution"


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class PrototypeModel(Model):
    """A class's distance is the product of its aspects' distances, each raised to its power."""

    kind = "prototypes"
    aspects: tuple[Aspect, ...]
    powers: Floats
    novelty_scale: Floats
    """The `remoteness` of held-out training series, sorted. There may be none."""
    averages: Floats
    """For pictures: each shape prototype's series, aligned, as (count, channels, points)."""
    durations: Ints
    """Each class's `usual_durations`."""
    background: int | None = None
    """If it was fitted to a stream, the class that is no event."""

    def novelty(self, X: Any) -> Floats:
        if not len(self.novelty_scale):
            raise ValueError(
                "novelty needs held-out series, and this model had too few to hold any out; "
                "train it on at least two different series of each class"
            )
        return self.novelty_of(self.log_distances(self.queries(X, allow_other_units=True)))

    def columns(self, X: Any) -> dict[str, Any]:
        logs = self.log_distances(self.queries(X))
        columns = ranked_columns(self.classes_, probabilities(self.combined(logs)))
        return columns | ({"novelty": self.novelty_of(logs)} if len(self.novelty_scale) else {})

    def log_distances(self, queries: Collection) -> Floats:
        """As (aspects, queries, classes)."""
        backend = resolve_backend(self.backend, self.n_jobs)
        logs = np.empty((len(self.aspects), len(queries), len(self.classes_)))
        for out, aspect in zip(logs, self.aspects, strict=True):
            for rows in row_blocks(len(queries), 8 * aspect.values_per_query):  # to fit a cache
                V = aspect.recipe.views_of(queries.take(rows), backend)
                out[rows] = aspect.log_distances(V, backend)
        return logs

    def combined(self, logs: Floats) -> Floats:
        both: Floats = self.powers[0] * logs[0] + self.powers[1] * logs[1]
        return both

    def remoteness(self, logs: Floats) -> Floats:
        """How far each series lies from any class. Warping lets a shape excuse the most."""
        least: Floats = (logs[0] / 2 + logs[1]).min(axis=1)
        return least

    def novelty_of(self, logs: Floats) -> Floats:
        return np.searchsorted(self.novelty_scale, self.remoteness(logs)) / len(self.novelty_scale)

    def described(self) -> dict[str, str]:
        shape, distribution = (aspect.recipe.described() for aspect in self.aspects)
        share = self.powers[0] / self.powers.sum()
        return {
            "shape": f"{shape}; {share:.0%} of the vote",
            "distribution": f"{distribution}; {1 - share:.0%} of the vote",
        }

    def _size(self) -> str:
        return counted(max(len(aspect.classes) for aspect in self.aspects), "prototype")

    def _find_unnormalized_channels(self) -> Bools:
        """Those that an aspect takes raw, and does not whiten away."""
        is_raw = np.zeros(self.schema.channels, bool)
        for aspect in self.aspects:
            if not aspect.recipe.normalize:
                is_used = (aspect.whiten.scales > 0) & aspect.whiten.mixing.any(axis=0)
                is_raw |= is_used.reshape(self.schema.channels, -1).any(axis=1)
        return is_raw

    def _prepared(self, X: Collection) -> Collection:
        return X

    def _winners(self, queries: Collection) -> Ints:
        winners: Ints = self.combined(self.log_distances(queries)).argmin(axis=1)
        return winners

    def _probabilities(self, queries: Collection) -> Floats:
        return probabilities(self.combined(self.log_distances(queries)))

    def _stored(self) -> Stored:
        fields: dict[str, Any] = {
            "came_normalized": self.came_normalized,
            "background": self.background,
        }
        arrays: dict[str, Any] = {
            "powers": self.powers,
            "novelty_scale": self.novelty_scale,
            "averages": self.averages,
            "durations": self.durations,
        }
        for name, aspect in zip(ASPECTS, self.aspects, strict=True):
            stored = _serialize_aspect(aspect)
            fields[name] = stored.fields
            arrays |= prefix_names(f"{name}_", stored.arrays)
        return Stored(fields, arrays)

    @classmethod
    def from_stored(cls, schema: Schema, stored: Stored) -> Self:
        shape, _ = aspects = tuple(_checked_aspect(name, schema, stored) for name in ASPECTS)
        powers, scale = stored.floats("powers", 2), stored.floats("novelty_scale", -1)
        averages = stored.floats("averages", len(shape.classes), min(schema.channels, PICTURED), -1)
        require(((powers > 0) & (powers < 1e6)).all(), "powers")
        require(np.isfinite(scale).all() and (np.diff(scale) >= 0).all(), "held-out distances")
        require(np.isfinite(averages).all(), "averages")
        require(averages.shape[2] == shape.recipe.views.points, "averages")
        durations = stored.ints("durations", 1, MAX_POINTS, len(schema.classes), 2)
        background = stored.fields["background"]
        require((durations[:, 0] <= durations[:, 1]).all(), "durations")
        if background is not None:
            check_integer(background, "background", 0, len(durations) - 1)
            require(len(durations) > 1, "labels")
        return cls(
            durations=durations, background=background,
            schema=schema, aspects=aspects, powers=powers, novelty_scale=scale, averages=averages,
            came_normalized=stored.fields["came_normalized"] is True,
        )  # fmt: skip


def usual_durations(lengths: Ints, y: Ints) -> Ints:
    """For each class, the lengths between which nine in ten of its series lie."""
    bounds = [np.quantile(lengths[members], [0.05, 0.95]) for members in members_by_class(y)]
    return np.round(bounds).astype(np.int64)


def _serialize_aspect(aspect: Aspect) -> Stored:
    fields = {
        **serialize_views(aspect.recipe.views),
        "radius": aspect.recipe.radius,
        "step": aspect.step,
        "normalize": aspect.recipe.normalize,
        "noisy": aspect.recipe.noisy,
    }
    arrays: dict[str, Any] = {
        "classes": aspect.classes,
        "levels": aspect.levels,
        "roots": aspect.roots,
        "centres": aspect.whiten.centres,
        "scales": aspect.whiten.scales,
        "mixing": aspect.whiten.mixing,
    }
    return Stored(fields, arrays)


def _checked_aspect(name: str, schema: Schema, stored: Stored) -> Aspect:
    fields, last = stored.fields[name], len(schema.classes) - 1
    views, stored = checked_views(fields, schema), stored.under(f"{name}_")
    points = views.points
    raw = schema.channels * views.per_channel

    centres, scales = (stored.floats(key, raw) for key in ("centres", "scales"))
    mixing = stored.ints("mixing", -127, 127, -1, raw)
    classes = stored.ints("classes", 0, last, -1)
    levels = stored.ints("levels", -32767, 32767, len(classes), len(mixing), points)
    roots = stored.ints("roots", 1, 255, *levels.shape)
    require(mixing.size and in_range(centres, 1e102) and in_range(scales, 1e200), "views")
    require(len(np.unique(classes)) > last and (np.diff(classes) >= 0).all(), "prototypes")
    require(type(fields["step"]) is float and 0 < fields["step"] < 1e30, "steps")
    radius = check_integer(fields["radius"], "radius", 0, points)
    recipe = Recipe(views, radius, len(classes), fields["normalize"] is True, bool(fields["noisy"]))
    whiten = Whitening(centres, scales, mixing)
    return Aspect(recipe, whiten, classes, levels, fields["step"], roots)
