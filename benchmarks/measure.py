"""How the benchmarks measure."""

import timeit
import tracemalloc


def best_seconds(action, repeats=1):
    """Return the time of one call, in the best of three runs."""
    return min(timeit.repeat(action, "import gc; gc.enable()", repeat=3, number=repeats)) / repeats


def peak_megabytes(action):
    """Return the most memory that an action holds. Kernels allocate none, so Python sees it all."""
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()
