"""Section 4.2 in bulk: the compression rates among many series, a few rows at a time."""

from collections.abc import Iterator

import numpy as np

from tsir_ref.backends import Backend
from tsir_ref.collection import row_blocks
from tsir_ref.measures.compression_rate import rate_from_entropies
from tsir_ref.progress import watched
from tsir_ref.types import Floats, Symbols


class CompressionRates:
    """CR between discrete series of one length."""

    def __init__(self, symbols: Symbols, backend: Backend) -> None:
        # A last series of ones makes each row of differences end in H(T - 1), which is H(T).
        # Zeros would lie outside the symbols' range, and the C core would count a second pass.
        self.symbols = np.ones((len(symbols) + 1, *symbols.shape[1:]), np.int16, order="F")
        self.symbols[:-1], self.backend = symbols, backend
        self.H = backend.difference_entropies(self.symbols[-1:], self.symbols)[0, :-1]

    def __len__(self) -> int:
        return len(self.H)

    def from_others(self, others: Symbols) -> Floats:
        """CR(i, j) for each of those series i, and every j of this set."""
        H = self.backend.difference_entropies(others, self.symbols)
        return rate_from_entropies(H[:, :-1], H[:, -1:], self.H)

    def row(self, i: int, replacement: Symbols | None = None) -> Floats:
        """One row, as a matrix. Any replacement takes the place of series i first."""
        if replacement is not None:
            self.symbols[i] = replacement
        H = self.backend.difference_entropies(self.symbols[i : i + 1], self.symbols)
        self.H[i] = own = H.item(-1)
        return rate_from_entropies(H[:, :-1], own, self.H)

    def blocks(self) -> Iterator[tuple[int, Floats]]:
        """Every row, as (first, rows), without ever holding an n-by-n matrix."""
        blocks = row_blocks(len(self), len(self))
        for rows in watched(blocks, len(blocks), "compressing"):
            yield rows.start, self.from_others(self.symbols[:-1][rows])
