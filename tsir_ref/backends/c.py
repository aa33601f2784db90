"""The C backend: each call cuts its work into blocks for a kernel that csrc/tsir.h documents."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from operator import setitem
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np

from tsir_ref.backends.extension import (
    doubles,
    fastest,
    ffi,
    instruction_sets,
    ints,
    kernels_for,
    struct,
    symbols,
)
from tsir_ref.backends.protocol import Backend
from tsir_ref.backends.shortcut import indexed_search
from tsir_ref.backends.threads import run_blocks, split, thread_count
from tsir_ref.collection import Collection
from tsir_ref.measures.entropy import integer_logs
from tsir_ref.measures.shapelet import Shapelets
from tsir_ref.measures.split import RESOLUTION
from tsir_ref.measures.views import Views
from tsir_ref.types import Floats, Ints, Symbols
from tsir_ref.validation import check_choice, check_integer

WORTH_THREADS = 2e7
"""Cells of work, about a millisecond or two, that repay starting threads."""

WORTH_WATCHING = 3e8
"""Cells of work from which a call could outlast a reader's patience for Ctrl-C."""

_NEVER = ffi and ffi.new("int *")  # the stop flag of calls too short to interrupt

_RUNNING_SUMS: WeakKeyDictionary[Collection, tuple[Ints, Floats]] = WeakKeyDictionary()


@dataclass(frozen=True)
class CBackend(Backend):
    """The SIMD kernels.

    Args:
        instruction_set: ``"avx512"``, ``"avx2"``, ``"neon"`` or ``"plain"``. The default is the
            fastest that this CPU has. All give the same bits.
        threads: How many threads share large calls, unless ``n_jobs`` says otherwise. None
            follows ``joblib.parallel_config``.
    """

    instruction_set: str = field(default_factory=fastest)
    threads: int | None = 1
    name = "c"

    def __post_init__(self) -> None:
        check_choice(self.instruction_set, "instruction_set", instruction_sets() or [fastest()])
        check_integer(1 if self.threads is None else self.threads, "threads", 1)

    @property
    def description(self) -> str:
        return f"c ({self.instruction_set})"

    def on_threads(self, threads: int) -> Self:
        return replace(self, threads=threads)

    def dtw_distance(self, q: Floats, c: Floats, radius: int) -> float:
        return self._dtw_pair(q, c, radius, ffi.NULL, ffi.NULL)

    def dtw_path(self, q: Floats, c: Floats, radius: int) -> Ints:
        path, steps = np.empty((q.shape[1] + c.shape[1], 2), np.int64), ffi.new("int64_t *")
        self._dtw_pair(q, c, radius, ints(path), steps)
        return path[-steps[0] :]

    def _dtw_pair(self, q: Floats, c: Floats, radius: int, path: Any, steps: Any) -> float:
        (channels, n), m = q.shape, c.shape[1]
        distance = ffi.new("double *")
        Q, C = doubles(q.ravel()), doubles(c.ravel())
        # One pair uses one lane. For long series, the idle lanes' memory outweighs the gain.
        kernels = kernels_for(self.instruction_set if q.size + c.size < 4096 else "plain")

        def kernel(first: int, last: int, stop: Any) -> Any:
            return kernels.dtw_pair(Q, n, C, m, channels, radius, distance, path, steps, stop)

        self._run(kernel, 1, cells=channels * n * m)
        return float(distance[0])

    def dtw_matrix(self, X: Collection, Y: Collection, radius: int) -> Floats:
        out = np.empty((len(X), len(Y)))
        strides = len(Y), 1
        if len(Y) < len(X):  # the second side fills the lanes, and DTW is symmetric
            X, Y, strides = Y, X, (1, len(Y))
        order = np.argsort(Y.lengths, kind="stable")  # lanes of like length waste least
        references = struct(Y)
        queries = references if X is Y else struct(X)

        def kernel(first: int, last: int, stop: Any) -> Any:
            return kernels_for(self.instruction_set).dtw_matrix(
                queries, references, radius, ints(order), first, last, doubles(out), *strides,
                stop,
            )  # fmt: skip

        self._run(kernel, len(Y), _cells(X, Y, radius), multiple=8)
        return out

    def dtw_pairs(self, X: Collection, Y: Collection, radius: int) -> Floats:
        return self._dtw_pairs(X, Y, radius, np.arange(len(X) + 1))

    def narrowest_radii(self, X: Collection, Y: Collection, radius: int) -> tuple[Floats, Ints]:
        widths = np.empty(len(X), np.int64)
        distances = self._dtw_pairs(X, Y, radius, np.arange(len(X) + 1), widths)
        return distances, widths - np.abs(X.lengths - Y.lengths)

    def path_sums(
        self, X: Collection, P: Collection, targets: Ints, weights: Floats, radius: int
    ) -> tuple[Floats, Floats]:
        sums = np.zeros_like(P.values), np.zeros_like(P.values)
        # One thread takes all of a target's pairs, so that its sums always run in one order.
        cuts = np.searchsorted(targets, np.arange(len(P) + 1))
        self._dtw_pairs(X, P.take(targets), radius, cuts, np.empty_like(targets), weights, sums)
        return sums

    def _dtw_pairs(
        self,
        X: Collection,
        Y: Collection,
        radius: int,
        cuts: Ints,
        widths: Ints | None = None,
        weights: Floats | None = None,
        sums: tuple[Floats, Floats] | tuple[None, None] = (None, None),
    ) -> Floats:
        """Threads may part the pairs only at ``cuts``."""
        distances = np.empty(len(X))

        def kernel(first: int, last: int, stop: Any) -> Any:
            block = slice(cuts[first], cuts[last])
            return block.stop > block.start and kernels_for(self.instruction_set).dtw_pairs(
                struct(X, block), struct(Y, block), radius,
                doubles(distances, block), ints(widths, block), doubles(weights, block),
                *map(doubles, sums), stop,
            )  # fmt: skip

        if len(X):
            cells = _cells(X, Y, radius) // len(X) * (1 if widths is None else 4)
            self._run(kernel, len(cuts) - 1, cells, multiple=64)
        return distances

    def views(self, X: Collection, views: Views) -> Floats:
        out = np.empty((len(X), X.channels * views.per_channel, views.points))
        longest = X.longest
        kernels = kernels_for(self.instruction_set if longest < 2**18 else "plain")  # for memory

        def kernel(first: int, last: int, stop: Any) -> Any:
            block = slice(first, last)
            return kernels.views(
                struct(X, block), views.lags, len(views.lags), views.length, views.points,
                views.sorted, doubles(out, block), stop,
            )  # fmt: skip

        self._run(kernel, len(X), out.size // views.points * longest * 20, multiple=64)
        return out

    def nearest(
        self,
        queries: Collection,
        references: Collection,
        radius: int,
        k: int,
        exclude: Ints,
        factors: Floats | None = None,
    ) -> tuple[Ints, Floats]:
        distances = np.empty((len(queries), k))
        return self._nearest(queries, references, radius, k, exclude, factors, distances), distances

    def nearest_indices(
        self, queries: Collection, references: Collection, radius: int, k: int, exclude: Ints
    ) -> Ints:
        return self._nearest(queries, references, radius, k, exclude, None, None)

    def _nearest(
        self,
        queries: Collection,
        references: Collection,
        radius: int,
        k: int,
        exclude: Ints,
        factors: Floats | None,
        distances: Floats | None,
    ) -> Ints:
        indices, screening = np.empty((len(queries), k), np.int64), ffi.new("int *", 1)

        def kernel(first: int, last: int, stop: Any) -> Any:
            block = slice(first, last) if last - first < len(indices) else None
            return kernels_for(self.instruction_set).nearest(
                struct(queries, block), struct(references), radius, k,
                ints(exclude, block), doubles(factors, block), ints(indices, block),
                doubles(distances, block), screening, stop,
            )  # fmt: skip

        self._run(kernel, len(indices), _cells(queries, references, radius), multiple=64)
        return indices

    def shortcut(self, references: Collection, radius: int) -> Callable[[Floats], int] | None:
        return indexed_search(kernels_for(self.instruction_set), references, radius)

    def difference_entropies(self, A: Symbols, B: Symbols) -> Floats:
        """Fastest if B is in Fortran order, where one point of every series lies together."""
        _, channels, length = A.shape
        log, unit = integer_logs(length, channels)
        b, out = symbols(B.ravel("F")), np.empty((len(A), len(B)))

        def kernel(first: int, last: int, stop: Any) -> Any:
            return kernels_for(self.instruction_set).difference_entropies(
                symbols(A[first:last].ravel()), last - first, b, len(B), channels, length,
                ints(log), unit, doubles(out[first:last]), stop,
            )  # fmt: skip

        self._run(kernel, len(A), cells=2 * A.size * len(B), multiple=64)
        return out

    def lowest(self, values: Floats, k: int) -> tuple[Ints, Floats]:
        columns, found = np.empty((len(values), k), np.int64), np.empty((len(values), k))
        kernel = kernels_for(self.instruction_set).lowest
        kernel(doubles(values), *values.shape, k, ints(columns), doubles(found))
        return columns, found

    def shapelet_distances(
        self, shapelets: Shapelets, X: Collection, rows: Ints, firsts: Ints, sizes: Ints
    ) -> Floats:
        sum_starts, sums = self._running_sums(X)
        starts = np.concatenate([[0], np.cumsum(sizes)])
        out, series = np.empty(starts[-1]), struct(X)

        def kernel(first: int, last: int, stop: Any) -> Any:
            block = slice(first, last)
            values, channels, scaled = shapelets.take(block)
            return kernels_for(self.instruction_set).shapelet_distances(
                struct(values), ints(channels), ffi.from_buffer("uint8_t[]", scaled), series,
                ints(sum_starts), doubles(sums), ints(rows), ints(firsts, block),
                ints(sizes, block), doubles(out[starts[first] :]), stop,
            )  # fmt: skip

        self._run(kernel, len(sizes), cells=len(out) * (X.longest**2 // 6 + 1000), multiple=64)
        return out

    def _running_sums(self, X: Collection) -> tuple[Ints, Floats]:
        """Worked out once for as long as X lives, since every level of every tree needs them."""
        if X not in _RUNNING_SUMS:
            starts = np.empty(len(X), np.int64)
            fill = partial(kernels_for("plain").running_sums, struct(X), ints(starts))
            fill(doubles(sums := np.zeros(fill(ffi.NULL))))
            _RUNNING_SUMS[X] = starts, sums
        return _RUNNING_SUMS[X]

    def best_thresholds(
        self, distances: Floats, labels: Ints, weights: Ints, firsts: Ints, sizes: Ints, log: Ints
    ) -> tuple[Ints, Floats, Floats]:
        starts, classes = np.cumsum(sizes) - sizes, labels.max() + 1
        costs, (gaps, thresholds) = np.empty_like(sizes), np.empty((2, len(sizes)))

        def kernel(first: int, last: int, stop: Any) -> Any:
            block = slice(first, last)
            return kernels_for(self.instruction_set).best_thresholds(
                doubles(distances[starts[first] :]), ints(labels), ints(weights),
                ints(firsts, block), ints(sizes, block), last - first, classes, ints(log),
                RESOLUTION, ints(costs, block), doubles(gaps, block), doubles(thresholds, block),
                stop,
            )  # fmt: skip

        self._run(kernel, len(sizes), cells=400 * len(distances), multiple=64)
        return costs, gaps, thresholds

    def _run(
        self, kernel: Callable[[int, int, Any], int], count: int, cells: int, multiple: int = 1
    ) -> None:
        """Call ``kernel(first, last, stop)`` on blocks that cover ``range(count)``."""
        shared = count > 1 and cells >= WORTH_THREADS
        threads = self.threads or thread_count(None) if shared else 1  # asking joblib takes a while
        if threads == 1 and cells < WORTH_WATCHING:
            failed = kernel(0, count, _NEVER)
        else:
            stop = ffi.new("int *")
            blocks = [(*block, stop) for block in split(count, threads, multiple)]
            failed = any(run_blocks(kernel, blocks, threads, partial(setitem, stop, 0, 1)))
        if failed:
            raise MemoryError("there is not enough memory for series of this length")


def _cells(X: Collection, Y: Collection, radius: int) -> int:
    """An upper bound on the cells of all the pairs."""
    n, m = X.longest, Y.longest
    reach = radius + max(n - Y.shortest, m - X.shortest)
    return len(X) * len(Y) * X.channels * n * min(m, 2 * reach + 6)
