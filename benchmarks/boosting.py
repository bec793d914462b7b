"""Time gbm at two threads: ``python -m benchmarks.boosting [B1 ...]``. Exits 1 on a miss."""

import argparse
import sys
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec

import pandas as pd
from sklearn.ensemble import GradientBoostingRegressor

import parity
from benchmarks import workloads
from benchmarks.measure import best_seconds, peak_megabytes, timer

THREADS, SPLITS, FEWEST, RATE, BAG = 2, 4, 10, 0.1, 0.5
# Timed inside R, so the transfer of the table does not count. R's gbm has one thread.
R_TIMER = """
suppressPackageStartupMessages(library(gbm))
seconds <- function() system.time({
  set.seed(1)
  gbm(y ~ ., distribution, d, n.trees = trees, interaction.depth = splits)
})[["elapsed"]]
"""


def scikit_learn(table, trees):
    """It too splits the best leaf first, if it is given a number of leaves."""
    model = GradientBoostingRegressor(
        n_estimators=trees,
        max_leaf_nodes=SPLITS + 1,
        max_depth=None,
        min_samples_leaf=FEWEST,
        learning_rate=RATE,
        subsample=BAG,
        random_state=1,
    )
    return model.fit(table.drop(columns="y"), table["y"])


def xgboost_exact(table, trees):
    """Its exact method grows by levels. Two levels have three splits, so it has less to do."""
    import xgboost

    settings = {"tree_method": "exact", "max_depth": 2, "min_child_weight": FEWEST, "lambda": 0}
    settings |= {"eta": RATE, "subsample": BAG, "nthread": THREADS}
    data = xgboost.DMatrix(table.drop(columns="y"), table["y"], nthread=THREADS)
    return xgboost.train(settings, data, num_boost_round=trees)


@dataclass
class Work:
    title: str
    table: pd.DataFrame
    distribution: str = "gaussian"
    trees: int = 100
    #: How many times the speed of R, and of each other library, parity must reach; or None.
    target: float | None = None
    rivals: dict = field(default_factory=dict)


def works():
    large, boston = workloads.continuous(50_000), parity.load_dataset("boston")
    two = large.assign(y=(large["y"] > large["y"].median()) * 1.0)
    rivals = {scikit_learn: 1} | ({xgboost_exact: None} if find_spec("xgboost") else {})
    return {
        "B1": Work("50,000 x 20", large, target=8, rivals=rivals),
        "B2": Work("2 classes", two, "bernoulli"),
        "B3": Work("factors and gaps", workloads.mixed(50_000)),
        "B4": Work("Boston", boston.rename(columns={"medv": "y"}), trees=5000),
    }


def time_work(r, name, work, rounds):
    """Print a row of the table for each rival; return whether it meets its targets."""
    options = {"distribution": work.distribution, "n_trees": work.trees, "seed": 1}
    options["interaction_depth"] = SPLITS
    fit = partial(parity.gbm, "y ~ .", work.table, n_jobs=THREADS, **options)
    parity.assert_same(fit(), r.fit("gbm", "y ~ .", work.table, **options))
    r.eval(R_TIMER, d=work.table, distribution=work.distribution, trees=work.trees, splits=SPLITS)
    others = [timer(rival, work.table, work.trees) for rival in work.rivals]
    ours, *theirs = best_seconds([timer(fit), lambda: r.eval("seconds()"), *others], rounds)
    targets = {"R": work.target} | {rival.__name__: own for rival, own in work.rivals.items()}
    met, memory = [], peak_megabytes(fit)
    for (rival, target), seconds in zip(targets.items(), theirs, strict=True):
        met.append(seconds / ours > (target or 0))
        verdict = f"{target:g}x{'' if met[-1] else ' MISSED'}" if target else "none"
        print(
            f"| {name} {work.title} | {work.trees:,} | {rival} | {1000 * seconds:,.0f} "
            f"| {1000 * ours:,.0f} | {seconds / ours:.1f}x | {verdict} | {memory:,.1f} |",
            flush=True,
        )
    return all(met)


def main(arguments):
    every = works()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chosen", nargs="*", metavar="WORK", help=", ".join(every))
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args(arguments)
    print("| gbm | Trees | Rival | Rival, ms | parity, ms | Ratio | Target | Peak MB |")
    print("|---|--:|---|" + "--:|" * 5)
    with parity.R() as r:
        met = [time_work(r, name, every[name], options.rounds) for name in options.chosen or every]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
