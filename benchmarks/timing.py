"""The one timer, for this package's process and for the peers'."""

from time import perf_counter

MIN_SECONDS = 0.3


def seconds(work, at_least=MIN_SECONDS):
    """The best of as many runs as fit in ``at_least`` seconds. The caller warms it up."""
    times = []
    while sum(times) < at_least:
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return min(times)
