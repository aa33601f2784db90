"""Section 4.5's heap in linear memory."""

from collections.abc import Iterator
from heapq import heappop, heappush
from math import inf, nan

import numpy as np

from tsir_ref.backends import Backend
from tsir_ref.engine.rates import CompressionRates
from tsir_ref.groups import members_by_class
from tsir_ref.types import Floats, Ints, Symbols

SHORTLIST = 16
"""Partners remembered for each series. Many share a favourite, and all need another if it goes."""


class BestPartners:
    """`AllPairs`, with a `ClassHeap` for each class. The closest pair is some class's closest."""

    def __init__(self, symbols: Symbols, y: Ints, kept: list[int], backend: Backend) -> None:
        classes = [np.array(kept)[members] for members in members_by_class(y[kept])]
        self.heaps = [ClassHeap(CompressionRates(symbols[rows], backend)) for rows in classes]
        self.members: list[list[int]] = [rows.tolist() for rows in classes]
        self.places = {i: (c, k) for c, rows in enumerate(self.members) for k, i in enumerate(rows)}
        self.tops: list[tuple[float, int, int]] = []
        self.changed = set(range(len(classes)))

    def fill(self) -> Iterator[tuple[list[int], Floats]]:
        """A few series at a time, so that the rates of all pairs are never held at once."""
        for heap, members in zip(self.heaps, self.members, strict=True):
            for first, CR in heap.rates.blocks():
                yield members[first : first + len(CR)], CR
                heap.rank_partners(first, CR)

    def closest(self) -> tuple[float, int, int] | None:
        """One of the pair must be removed before the next call."""
        while self.changed:
            heap, members = self.heaps[c := self.changed.pop()], self.members[c]
            if heap.size > 1:
                rate, i, j = heap.closest()
                heappush(self.tops, (rate, members[i], members[j]))
        return heappop(self.tops) if self.tops else None

    def remove(self, i: int) -> None:
        c, place = self.places[i]
        self.heaps[c].remove(place)
        self.changed.add(c)

    def replace(self, i: int, symbols: Symbols) -> None:
        c, place = self.places[i]
        self.heaps[c].replace(place, symbols)


class ClassHeap:
    """It holds only each series' best partner: n entries, and not n^2.

    An entry is stale once its partner has gone or changed. A stale entry's rate is a lower bound
    on its owner's, so it may wait until it reaches the top, and be updated there (lazy deletion).
    A changed series ranks its partners afresh, so its new pairs are never missed.
    """

    def __init__(self, rates: CompressionRates) -> None:
        self.rates, self.size = rates, len(rates)
        self.gone = np.zeros(len(rates))  # NaN once removed, and added to rows of rates
        self.now = 0
        self.changed_at: list[float] = [0] * len(rates)
        self.shortlists: dict[int, Iterator[tuple[float, int]]] = {}
        self.heap: list[tuple[float, int, int, int, int]] = []

    def closest(self) -> tuple[float, int, int]:
        """The lowest (rate, i, j) with i < j. At least two series must be left."""
        heap, changed_at = self.heap, self.changed_at
        while True:
            rate, i, j, owner, ranked_at = heap[0]
            if changed_at[i] <= ranked_at >= changed_at[j]:
                return rate, i, j
            heappop(heap)
            if changed_at[owner] <= ranked_at and not self._push_next(owner, ranked_at):
                self.rank_partners(owner, self.rates.row(owner))

    def remove(self, i: int) -> None:
        self.gone[i] = nan
        self.changed_at[i] = inf
        self.size -= 1

    def replace(self, i: int, symbols: Symbols) -> None:
        self.now += 1
        self.changed_at[i] = self.now
        self.rank_partners(i, self.rates.row(i, symbols))

    def rank_partners(self, first: int, CR: Floats) -> None:
        """For the series from ``first`` on, given a row of rates for each."""
        if self.size > 1:
            partners, rates = self.rates.backend.lowest(
                CR + self.gone, min(SHORTLIST + 1, self.size)
            )
            for owner, shortlist in enumerate(
                map(zip, rates.tolist(), partners.tolist(), strict=True), first
            ):
                self.shortlists[owner] = shortlist
                self._push_next(owner, self.now)

    def _push_next(self, owner: int, ranked_at: int) -> bool:
        """Put the owner's best unchanged partner on the heap, if its shortlist has one left."""
        for rate, partner in self.shortlists[owner]:
            if self.changed_at[partner] <= ranked_at and partner != owner:
                i, j = (owner, partner) if owner < partner else (partner, owner)
                heappush(self.heap, (rate, i, j, owner, ranked_at))
                return True
        return False
