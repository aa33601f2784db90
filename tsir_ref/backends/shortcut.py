"""One query against references that the C core has prepared ahead."""

from collections.abc import Callable
from typing import Any

from tsir_ref.backends.extension import doubles, ffi, struct
from tsir_ref.collection import Collection
from tsir_ref.types import Floats

MOST_INDEXED = 2**22
"""Values in an index, at 16 bytes for each."""

MOST_CELLS = 3e9
"""The search cannot be interrupted, so it must be over well within a second."""


def indexed_search(
    kernels: Any, references: Collection, radius: int
) -> Callable[[Floats], int] | None:
    """`Backend.shortcut`, for a set of one length that is not too large."""
    length = references.longest
    size = max(len(references), 2 * kernels.lanes) * references.channels * length
    small = size <= MOST_INDEXED and size * min(length, 2 * radius + 1) < MOST_CELLS
    if not (kernels.new_index and small and references.shortest == length):
        return None
    if not (index := kernels.new_index(struct(references), radius)):
        return None
    # The destructor's closure keeps the references alive as long as their index.
    index = ffi.gc(index, lambda index, _=references: kernels.free_index(index))
    misses = 0

    def search(query: Floats) -> int:
        """On data that is full of ties, a try only wastes time, so tries become rare."""
        nonlocal misses
        tries = misses < 4 or misses % 16 == 0
        found: int = kernels.sure_nearest(index, doubles(query)) if tries else -1
        misses = misses + 1 if found < 0 else 0
        return found

    return search
