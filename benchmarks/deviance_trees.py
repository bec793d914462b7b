"""Time `tree` against R's: ``python -m benchmarks.deviance_trees [V1 ...]``. Exits 1 on a miss."""

import argparse
import sys

import parity
from benchmarks import workloads
from benchmarks.measure import best_seconds, peak_megabytes, timer

ROWS, THREADS = 100_000, 2
# Timed inside R, so the transfer of the table does not count.
R_TIMER = """
library(tree)
seconds <- function() system.time(tree(y ~ ., d, mindev = mindev))[["elapsed"]]
"""
#: A title, the table, its number of classes, `mindev`, and the least ratio to R.
WORKS = {
    "V1": ("regression", workloads.continuous, 0, 0.01, 5),
    "V2": ("2 classes", workloads.continuous, 2, 0.01, 5),
    "V3": ("regression, mindev 0.0001", workloads.continuous, 0, 1e-4, 5),
    "V4": ("regression, ties and factors", workloads.mixed, 0, 0.01, 1),
}


def time_work(r, name, rounds):
    """Print a row of the table; return whether it meets its target."""
    title, make, classes, mindev, target = WORKS[name]
    table = workloads.with_classes(make(ROWS), classes) if classes else make(ROWS)

    def fit(threads=THREADS):
        return parity.tree("y ~ .", table, mindev=mindev, n_jobs=threads)

    parity.assert_same(ours := fit(), r.fit("tree", "y ~ .", table, mindev=mindev))
    r.eval(R_TIMER, d=table, mindev=mindev)
    timers = [lambda: r.eval("seconds()"), timer(fit, 1), timer(fit)]
    in_r, alone, shared = seconds = best_seconds(timers, rounds)
    met, times = in_r / shared >= target, " | ".join(f"{1000 * s:,.0f}" for s in seconds)
    print(
        f"| {name} {title} | {ours.n_leaves} | {times} | {in_r / alone:.1f}x "
        f"| {in_r / shared:.1f}x | {target:g}x{'' if met else ' MISSED'} "
        f"| {peak_megabytes(fit):,.1f} |",
        flush=True,
    )
    return met


def main(arguments):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chosen", nargs="*", metavar="WORK", help=", ".join(WORKS))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args(arguments)
    times = "R, ms | 1 thread, ms | 2 threads, ms"
    print(f"| Tree | Leaves | {times} | Ratio, 1 | Ratio, 2 | Target | Peak MB |")
    print("|---|" + "--:|" * 8)
    with parity.R() as r:
        met = [time_work(r, name, options.rounds) for name in options.chosen or WORKS]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
