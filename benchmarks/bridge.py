"""Time the bridge to R: ``python benchmarks/bridge.py``. Exits 1 if a target is missed."""

import statistics
import sys
import time
from collections.abc import Callable

import numpy as np
import pandas as pd

import parity

ROWS, COLUMNS = 1_000_000, 10


def median_seconds(action: Callable[[], object], repeats: int) -> float:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def start_and_stop() -> None:
    with parity.R() as r:
        r.eval("NULL")


def main() -> int:
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(ROWS, COLUMNS))).add_prefix("x")
    size = f"{ROWS:,} x {COLUMNS} doubles"
    missed = False
    with parity.R() as r:
        pd.testing.assert_frame_equal(r.eval("d", d=frame), frame, check_exact=True)
        # Name, action, repeats, and the target in seconds.
        cases = [
            ("start and stop R", start_and_stop, 5, None),
            ("a warm call", lambda: r.call("median", [1, 2, 3]), 1000, 0.005),
            (f"{size} to R", lambda: r.eval("NULL", d=frame), 5, 2),
            (f"{size} from R", lambda: r.eval("d"), 5, 2),
            ("reset between tests", r.reset, 100, None),
        ]
        for name, action, repeats, target in cases:
            seconds = median_seconds(action, repeats)
            late = target is not None and seconds >= target
            verdict = f"  {'MISSES' if late else 'meets'} {1000 * target:g} ms" if target else ""
            print(f"{name:<32}{1000 * seconds:9.2f} ms{verdict}")
            missed |= late
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
