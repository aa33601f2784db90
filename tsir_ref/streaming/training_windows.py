"""Turn a labelled stream into series to learn from, and stretches to hold out."""

from dataclasses import dataclass, replace
from functools import cached_property
from reprlib import repr as brief
from typing import Any

import numpy as np

from tsir_ref.data.dataset import Dataset
from tsir_ref.data.gaps import fill_gaps
from tsir_ref.groups import as_groups
from tsir_ref.models.prototypes import PrototypeModel, usual_durations
from tsir_ref.prototypes.sampling import sample
from tsir_ref.reducers.folds import MOST_FOLDS
from tsir_ref.reducers.inputs import as_labels
from tsir_ref.streaming.detector import Event
from tsir_ref.streaming.labelled_stream import Stream, find_class_index, resample_stream
from tsir_ref.streaming.metrics import EventScore
from tsir_ref.streaming.samples import convert_to_samples
from tsir_ref.streaming.spotter import spot
from tsir_ref.streaming.windows import cut, overlap, window_lengths
from tsir_ref.timing.clock import check_sample_rate
from tsir_ref.timing.forward_fill import forward_fill
from tsir_ref.types import Ints

SHORTEST = 4
"""Samples in a usual event."""

JITTER = 0.1
"""How far a copy's borders move, as a share of its event: about as far as a window's may miss."""

COPIES, BACKGROUND_EACH = 3, 5
"""Windows for each event: of it, and of the background."""

FEWEST, MOST = 300, 2000
"""Windows of the events, and again of the background."""

MISS = 0.4
"""A window that overlaps no event by this much is background, so a part of an event is too."""


@dataclass(frozen=True, eq=False)
class Examples:
    stream: Stream
    background: Any

    @classmethod
    def of(
        cls, stream: Any, labels: Any, background: Any, groups: Any, sample_rate: float | None
    ) -> Examples:
        """From what `fit_stream` was given, checked and resampled."""
        check_sample_rate(sample_rate)
        if not isinstance(stream, Stream):
            samples = convert_to_samples(stream)
            length = samples.values.shape[1]
            y = as_labels(labels)
            if len(y) != length:
                raise ValueError(f"the stream has {length} samples but {len(y)} labels")
            stream = Stream.of(samples.values, y, as_groups(groups, length))
            stream = stream._replace(channel_names=samples.channel_names)
            stream = resample_stream(stream, samples, sample_rate)
        classes = np.unique(stream.labels)
        if (place := find_class_index(classes, background)) is None:
            listed = brief(classes.tolist())
            raise ValueError(f"no sample has the background's label {background!r}, only {listed}")
        held_values = forward_fill(stream.values)  # as a spotter will see them
        (values,), _ = fill_gaps(held_values[np.newaxis])
        return cls(stream._replace(values=values), classes.tolist()[place])

    def __post_init__(self) -> None:
        if not len(self.events):
            raise ValueError(f"the stream has no events: every label is {self.background!r}")
        for label in np.unique(self.stream.labels[self.events]).tolist():
            lengths = (self.stream.ends - self.stream.starts)[self.stream.labels == label]
            if np.median(lengths) < SHORTEST:
                raise ValueError(
                    f"the label {label!r} mostly lasts under {SHORTEST} samples; "
                    "label every sample of an event, and mend any slips"
                )

    @cached_property
    def events(self) -> Ints:
        return np.flatnonzero(self.stream.labels != self.background)

    @cached_property
    def durations(self) -> Ints:
        lengths, labels = self.stream.ends - self.stream.starts, self.stream.labels
        return usual_durations(lengths, np.unique(labels, return_inverse=True)[1])

    @cached_property
    def borders(self) -> Ints:
        """Each event owns the stream from its border to the next, half-way between events."""
        starts, ends = self.stream.starts[self.events], self.stream.ends[self.events]
        return np.hstack([0, (ends[:-1] + starts[1:]) // 2, self.stream.ends[-1]], dtype=np.int64)

    @cached_property
    def folds(self) -> Ints:
        """Of each event: its group's, or else its fifth of its class. Fold 0 comes last in time."""
        stream = self.stream
        if stream.groups is not None and len(set(groups := stream.groups[self.events])) > 1:
            numbers = np.unique(groups, return_inverse=True)[1]
            return np.asarray((numbers[-1] - numbers) % (numbers.max() + 1) % MOST_FOLDS)
        labels, folds = stream.labels[self.events], np.empty(len(self.events), np.int64)
        for label in np.unique(labels):
            count = np.count_nonzero(labels == label)
            folds[labels == label] = np.arange(count)[::-1] * MOST_FOLDS // count + (count == 1)
        return folds

    @cached_property
    def pieces(self) -> Ints:
        """Rows of (start, end, fold). No window reaches from one piece into another."""
        stream, changes = self.stream, np.flatnonzero(np.diff(self.folds, prepend=-1))
        starts = np.union1d(self.borders[changes], stream.starts[stream.breaks])
        folds = self.folds[self.borders.searchsorted(starts, "right") - 1]
        return np.column_stack([starts, np.append(starts[1:], self.borders[-1]), folds])

    def dataset(self, rng: np.random.Generator) -> Dataset:
        """Windows, with their folds as their groups."""
        (*inside, labels), outside = self._of_events(rng), self._of_background(rng)
        starts, ends = np.concatenate([inside, outside], axis=1)
        background = self.stream.labels[self.stream.labels == self.background][:1]
        labels = np.concatenate([labels, background.repeat(outside.shape[1])])
        order = np.argsort(ends - starts, kind="stable")  # like lengths are quickest together
        X = cut(self.stream.values, starts[order], ends[order])
        folds = self._piece_at(starts[order])[:, 2]
        return Dataset(
            X,
            labels[order],
            folds,
            channel_names=self.stream.channel_names,
            sample_rate=self.stream.sample_rate,
        )

    def score(self, model: PrototypeModel) -> EventScore:
        """On fold 0, which the model must not have seen."""
        stream, spotted, unseen = self.stream, [], self.pieces[self.pieces[:, 2] == 0]
        model = replace(model, check_units=False)
        for start, end, _ in unseen.tolist():
            found = spot(model, stream.values[:, start:end])
            spotted += [e._replace(start=e.start + start, end=e.end + start) for e in found]
        at = self.events[self.folds == 0]
        actual = list(
            map(Event, stream.starts[at], stream.ends[at], stream.labels[at], strict=True)
        )
        unseen_fraction = (unseen[:, 1] - unseen[:, 0]).sum() / stream.values.shape[1]
        return EventScore.of(spotted, actual, round(unseen_fraction * stream.input_length))

    def _piece_at(self, samples: Ints) -> Ints:
        rows: Ints = self.pieces[self.pieces[:, 0].searchsorted(samples, "right") - 1]
        return rows

    def _of_events(self, rng: np.random.Generator) -> tuple[Ints, Ints, Ints]:
        stream = self.stream
        _, y = np.unique(stream.labels[self.events], return_inverse=True)
        events = self.events[sample(y, MOST, rng)]
        events = np.tile(events, max(1, np.clip(COPIES * len(y), FEWEST, MOST) // len(events)))
        bounds = np.array([stream.starts[events], stream.ends[events]])
        moves = JITTER * (bounds[1] - bounds[0]) * rng.normal(size=bounds.shape).clip(-2, 2)
        first, last, _ = self._piece_at(bounds[0]).T
        starts, ends = (bounds + moves.round().astype(np.int64)).clip(first, last)
        return starts, np.maximum(ends, starts + 1), stream.labels[events]

    def _of_background(self, rng: np.random.Generator) -> Ints:
        """The windows that a spotter would try, at random places."""
        stream = self.stream
        others = np.unique(stream.labels) != self.background
        lengths = np.array(window_lengths(self.durations[others]))
        sizes = rng.choice(lengths, 4 * MOST, p=1 / lengths / (1 / lengths).sum())
        starts = rng.integers(stream.values.shape[1], size=len(sizes))
        # Half lie about an event, where mistakes are likeliest, however rare events are.
        near = rng.choice(self.events, len(sizes) // 2)
        starts[::2] = rng.integers(stream.starts[near] - sizes[::2], stream.ends[near]).clip(0)
        ends, first = starts + sizes, stream.ends[self.events].searchsorted(starts, "right")
        met = self.events[(first[:, np.newaxis] + np.arange(8)).clip(max=len(self.events) - 1)]
        most = overlap(starts[:, None], ends[:, None], stream.starts[met], stream.ends[met]).max(1)
        misses = np.flatnonzero((most < MISS) & (ends <= self._piece_at(starts)[:, 1]))
        if not len(misses):
            raise ValueError("the stream has too little background between its events")
        count = np.clip(BACKGROUND_EACH * len(self.events), FEWEST, MOST)
        return np.array([starts, ends])[:, misses[:count]]
