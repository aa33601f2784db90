"""Compare the events that were spotted with those that happened."""

from bisect import bisect
from typing import NamedTuple

from tsir_ref.streaming.detector import Event
from tsir_ref.streaming.windows import overlap


class EventScore(NamedTuple):
    """An event is a hit if it has a true one's label, and overlaps it by half of their union.

    Attributes:
        hits: How many were.
        spotted: How many events were reported.
        actual: How many there were.
        samples: The length of the stream.
    """

    hits: int
    spotted: int
    actual: int
    samples: int

    @classmethod
    def of(cls, spotted: list[Event], actual: list[Event], samples: int) -> EventScore:
        """Each list is in order, with no overlaps, so a hit's middle lies in its true event."""
        starts, hit = [event.start for event in actual], set()
        for start, end, label, _ in spotted if actual else ():
            at = bisect(starts, (start + end) / 2)
            near = range(max(0, at - 2), at)
            true = ((i, actual[i]) for i in near if actual[i].label == label)
            hit |= {i for i, event in true if overlap(start, end, event.start, event.end) >= 0.5}
        return cls(len(hit), len(spotted), len(actual), samples)

    @property
    def precision(self) -> float | None:
        """The share of the reported events that were hits, if there were any."""
        return self.hits / self.spotted if self.spotted else None

    @property
    def recall(self) -> float | None:
        """The share of the true events that were hit, if there were any."""
        return self.hits / self.actual if self.actual else None

    @property
    def f1(self) -> float | None:
        """The harmonic mean of those two."""
        return 2 * self.hits / total if (total := self.spotted + self.actual) else None

    def false_alarms_an_hour(self, rate: float) -> float:
        """At this many samples a second."""
        return (self.spotted - self.hits) * 3600 * rate / self.samples
