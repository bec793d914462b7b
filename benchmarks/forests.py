"""Time forests on one core: ``python -m benchmarks.forests [G1 ...]``. Exits 1 on a miss."""

import argparse
import sys
import time
from dataclasses import dataclass

import pandas as pd

import parity
from benchmarks import workloads
from benchmarks.measure import best_seconds, peak_megabytes
from benchmarks.speed import TITANIC
from parity.scikit.forest_counterpart import counterpart

# Timed inside R, so the transfer of the table does not count.
R_TIMER = """
library(randomForest)
seconds <- function() {
  taken <- system.time({ set.seed(1); randomForest(as.formula(f), d, ntree = trees) })
  taken[["user.self"]] + taken[["sys.self"]]
}
"""


@dataclass
class Work:
    title: str
    formula: str
    table: pd.DataFrame
    trees: int
    target: float


def works():
    titanic = parity.load_dataset("titanic_train")
    titanic = titanic.astype(dict.fromkeys(["Survived", "Sex", "Embarked"], "category"))
    titanic["Age"] = titanic["Age"].fillna(titanic["Age"].median())
    large = workloads.continuous(20_000)
    return {
        "G1": Work("Boston", "medv ~ .", parity.load_dataset("boston"), 500, 2),
        "G2": Work("Titanic", TITANIC, titanic.dropna(subset="Embarked"), 500, 4),
        "G3": Work("2 classes", "y ~ .", workloads.with_classes(large, 2), 50, 5),
        "G4": Work("regression", "y ~ .", large, 50, 12),
    }


def processor_timer(action):
    def seconds():
        start = time.process_time()
        action()
        return time.process_time() - start

    return seconds


def time_work(r, name, work, rounds):
    """Print a row of the table; return whether it meets its targets."""

    def fit():
        return parity.random_forest(work.formula, work.table, ntree=work.trees, seed=1)

    parity.assert_same(fit(), r.random_forest(work.formula, work.table, ntree=work.trees, seed=1))
    r.eval(R_TIMER, f=work.formula, d=work.table, trees=work.trees)
    other = counterpart(work.formula, work.table, {"ntree": work.trees})
    timers = [
        processor_timer(fit),
        lambda: r.eval("seconds()"),
        processor_timer(lambda: other.model.fit(other.features, other.response)),
    ]
    ours, in_r, in_sklearn = best_seconds(timers, rounds)
    met = in_r / ours >= work.target and in_sklearn > ours
    times = " | ".join(f"{1000 * seconds:,.0f}" for seconds in (in_r, in_sklearn, ours))
    print(
        f"| {name} {work.title} | {work.trees} | {times} | {in_r / ours:.1f}x "
        f"| {work.target:g}x{'' if met else ' MISSED'} | {in_sklearn / ours:.1f}x "
        f"| {peak_megabytes(fit):,.1f} |",
        flush=True,
    )
    return met


def main(arguments):
    every = works()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chosen", nargs="*", metavar="WORK", help=", ".join(every))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args(arguments)
    times = "R, ms | scikit-learn, ms | parity, ms"
    print(f"| Forest | Trees | {times} | Ratio to R | Target | To scikit-learn | Peak MB |")
    print("|---|" + "--:|" * 8)
    with parity.R() as r:
        met = [time_work(r, name, every[name], options.rounds) for name in options.chosen or every]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
