"""Time parity and its rivals: ``python -m benchmarks.speed [A B ...]``. Exits 1 on a miss."""

import sys
from dataclasses import dataclass, field

import pandas as pd

import parity
from benchmarks import rivals, workloads
from benchmarks.measure import best_seconds, peak_megabytes, timer

ROWS = 100_000
TITANIC = "Survived ~ Pclass + Sex + Age + SibSp + Parch + Fare + Embarked"
FULL = {"cp": 0, "xval": 0, "maxcompete": 0, "maxsurrogate": 0}

# Timed inside R, so the transfer of the table does not count.
R_TIMER = """
library(rpart)
seconds <- function(action, repeats) {
  system.time(for (i in seq_len(repeats)) action())[["elapsed"]] / repeats
}
"""


@dataclass
class Fitting:
    title: str
    table: pd.DataFrame
    target: float
    arguments: dict = field(default_factory=dict)
    formula: str = "y ~ ."
    repeats: int = 1


def fittings():
    mixed = workloads.mixed(ROWS)
    titanic = parity.load_dataset("titanic_train")
    return {
        "A": Fitting("anova", mixed, 20),
        "B": Fitting("2 classes", workloads.with_classes(mixed, 2), 20),
        "C": Fitting("full tree", workloads.continuous(2 * ROWS), 35, FULL),
        "D": Fitting("Titanic", titanic, 4, {"method": "class"}, TITANIC, repeats=200),
        "F1": Fitting("5 classes", workloads.with_classes(mixed, 5), 6),
        "F2": Fitting("poisson", workloads.with_counts(mixed), 6, {"method": "poisson"}),
        "F3": Fitting("weighted", mixed, 6, {"weights": workloads.weights(ROWS)}),
        "G": Fitting("A with cp=0", mixed, 14, {"cp": 0}),
    }


def report(name, rival, theirs, ours, target, megabytes):
    """Print a row of the table; return whether it meets its target."""
    ratios = [theirs / seconds for seconds in ours]
    met = ratios[-1] >= (target or 0)
    times = " | ".join(f"{1000 * seconds:,.1f}" for seconds in (theirs, *ours))
    verdict = f"{target:g}x{'' if met else ' MISSED'}" if target else "none"
    print(
        f"| {name} | {rival} | {times} | {ratios[0]:.1f}x | {ratios[1]:.1f}x | {verdict} "
        f"| {megabytes:,.1f} |",
        flush=True,
    )
    return met


def time_fitting(r, name, work):
    def fit(n_jobs):
        return parity.rpart(work.formula, work.table, seed=1, n_jobs=n_jobs, **work.arguments)

    theirs = r.rpart(work.formula, work.table, seed=1, **work.arguments)
    parity.assert_same(fit(1), theirs)
    parity.assert_same(fit(2), theirs)
    r.eval(
        """a <- c(list(as.formula(f), quote(d)), a)
        fit <- function() { set.seed(1); do.call(rpart, a) }""",
        f=work.formula,
        d=work.table,
        a=work.arguments,
    )
    timers = [timer(fit, n, repeats=work.repeats) for n in (1, 2)]
    timers.append(lambda: r.eval("seconds(fit, n)", n=work.repeats))
    targets = {"R": work.target}
    if name == "C":
        for rival, (fit_rival, target) in rivals.FULL_TREE.items():
            timers.append(timer(fit_rival, work.table))
            targets[rival] = target
    times, megabytes, met = best_seconds(timers), peak_megabytes(lambda: fit(2)), True
    for (rival, target), seconds in zip(targets.items(), times[2:], strict=True):
        met &= report(f"{name} {work.title}", rival, seconds, times[:2], target, megabytes)
    return met


def time_predicting(r):
    table, new = workloads.mixed(ROWS), workloads.mixed(10 * ROWS)
    fit = parity.rpart("y ~ .", table, cp=0.0001, xval=0)
    theirs = r.eval("(fit <- rpart(y ~ ., d, cp = 0.0001, xval = 0))", d=table)
    parity.assert_same(fit, theirs)
    predicted = r.eval("unname(predict(fit, new))", new=new)
    parity.assert_same(fit.predict(new).to_numpy(), predicted, rtol=0, atol=0)
    timers = [timer(fit.predict, new, n_jobs=n) for n in (1, 2)]
    *ours, in_r = best_seconds(
        [*timers, lambda: r.eval("seconds(function() predict(fit, new), 1)")]
    )
    return report("E predict", "R", in_r, ours, 5, peak_megabytes(lambda: fit.predict(new)))


def print_heading():
    times = "Rival, ms | 1 thread, ms | 2 threads, ms"
    print(f"| Work | Rival | {times} | Ratio, 1 | Ratio, 2 | Target | Peak MB |")
    print("|---|---|" + "--:|" * 7)


def main(chosen):
    works = fittings()
    print_heading()
    met = True
    for name in chosen or sorted([*works, "E"]):
        with parity.R() as r:
            r.eval(R_TIMER)
            met &= time_predicting(r) if name == "E" else time_fitting(r, name, works[name])
    return int(not met)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
