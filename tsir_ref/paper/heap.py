"""Section 4.5: the min-heap of every pair, as the paper has it."""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import combinations

import numpy as np

from tsir_ref.measures.compression_rate import compression_rate
from tsir_ref.types import Floats, Ints, Symbols


class AllPairs:
    """Every pair of one class, by compression rate. `BestPartners` must give the same order."""

    def __init__(self, symbols: Symbols, y: Ints, kept: list[int], backend: object = None) -> None:
        self.symbols, self.y = {i: symbols[i] for i in kept}, y
        self.heap: list[tuple[float, int, int]] = []

    def fill(self) -> Iterator[tuple[list[int], Floats]]:
        """Push every pair, and show each series' rates to its class."""
        for i, j in combinations(self.symbols, 2):
            self.push(i, j)
        for i in self.symbols:
            yield [i], np.array([[self.rate(i, j) for j in self.symbols if self.y[j] == self.y[i]]])

    def push(self, i: int, j: int) -> None:
        if self.y[i] == self.y[j]:
            heappush(self.heap, (self.rate(i, j), i, j))

    def rate(self, i: int, j: int) -> float:
        return compression_rate(self.symbols[i], self.symbols[j])

    def closest(self) -> tuple[float, int, int] | None:
        """The lowest (rate, i, j). An entry whose series has gone or changed is passed over."""
        while self.heap:
            rate, i, j = heappop(self.heap)
            if i in self.symbols and j in self.symbols and rate == self.rate(i, j):
                return rate, i, j
        return None

    def remove(self, i: int) -> None:
        del self.symbols[i]

    def replace(self, i: int, symbols: Symbols) -> None:
        self.symbols[i] = symbols
        for j in self.symbols.keys() - {i}:
            self.push(min(i, j), max(i, j))
