"""Time `train` against caret's: ``python -m benchmarks.train``. Exits 1 on a miss."""

import sys

import parity
from benchmarks import workloads
from benchmarks.measure import best_seconds, peak_megabytes, timer
from benchmarks.speed import print_heading, report

ROWS = 20_000
TITANIC = "factor(Survived) ~ Pclass + Sex + Age + SibSp + Parch + Fare + Embarked"
SETTINGS = {"tune_length": 10, "resampling": "repeatedcv", "number": 10, "repeats": 3, "seed": 1}

# Timed inside R, with caret already loaded.
R_TRAIN = """
suppressMessages(library(caret))
control <- trainControl("repeatedcv", number = 10, repeats = 3)
seconds <- function() {
  set.seed(1)
  system.time(suppressWarnings(model <<- train(
    as.formula(f), d, method = "rpart", tuneLength = 10, trControl = control, na.action = na.pass
  )))[["elapsed"]]
}
"""


def works():
    """Yield a title, a formula, a table and the target."""
    yield "T1 train, Titanic", TITANIC, parity.load_dataset("titanic_train"), 5
    continuous = workloads.continuous(ROWS)
    yield "T2 train, anova", "y ~ .", continuous, 10
    yield "T3 train, 2 classes", "y ~ .", workloads.with_classes(continuous, 2), 10
    yield "T4 train, mixed", "y ~ .", workloads.with_classes(workloads.mixed(ROWS), 2), 10


def time_training(r, title, formula, table, target):
    def fit(n_jobs):
        options = {"method": "rpart", "na_action": "pass", "n_jobs": n_jobs}
        return parity.train(formula, table, **options, **SETTINGS)

    r.eval(R_TRAIN, f=formula, d=table)
    fit(1)
    *ours, theirs = best_seconds([timer(fit, 1), timer(fit, 2), lambda: r.eval("seconds()")])
    for n_jobs in (1, 2):
        parity.assert_same(fit(n_jobs).results, r.eval("model$results"), rtol=0)
    return report(title, "caret", theirs, ours, target, peak_megabytes(lambda: fit(2)))


def main(chosen):
    print_heading()
    with parity.R() as r:
        met = [time_training(r, *work) for work in works() if not chosen or work[0][:2] in chosen]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
