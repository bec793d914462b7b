"""Time commands on an empty cache: ``python -m benchmarks.first_fit [--beside DIR]``.

DIR is another checkout with its own `.venv`. Exits 1 on a miss.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.beside import HERE, python_of
from benchmarks.measure import best_seconds, timer

PROGRAM = Path(sys.executable).with_name("parity")
COLUMNS = "Pclass + Sex + SibSp + Parch + Embarked"
FOREST = ("--forest", "--na-action=roughfix")
#: A formula and options, and the most times the warm command that the first may take.
SMALL = {
    "anova": ((f"Survived ~ {COLUMNS} + Age + Fare",), 2.5),
    "class": ((f"Survived ~ {COLUMNS} + Age + Fare", "--method=class"), 2.5),
    "poisson": ((f"Survived ~ {COLUMNS} + Age + Fare", "--method=poisson"), 2.5),
    "exp": ((f"Surv(Age, Survived) ~ {COLUMNS} + Fare",), 2.5),
    "forest, 2 classes": ((f"factor(Survived) ~ {COLUMNS} + Age + Fare", *FOREST), 5),
    "forest, regression": ((f"Fare ~ {COLUMNS} + Age + Survived", *FOREST), 5),
    "tree, 2 classes": ((f"factor(Survived) ~ {COLUMNS} + Age + Fare", "--tree"), 5),
    "tree, regression": ((f"Fare ~ {COLUMNS} + Age + Survived", "--tree"), 5),
    "gbm, 2 classes": ((f"Survived ~ {COLUMNS} + Age + Fare", "--gbm"), 5),
    "gbm, regression": ((f"Fare ~ {COLUMNS} + Age + Survived", "--gbm"), 5),
}
LARGE = {"A anova": "mixed(100_000)", "B 2 classes": "with_classes(mixed(100_000), 2)"}
LARGE_FIT = "import parity; from benchmarks.workloads import *; parity.rpart('y ~ .', {}, seed=1)"


def run(command, cache=None, tier="", checkout=HERE):
    """Run a command on a cache, or else on an empty one."""
    with tempfile.TemporaryDirectory() as empty:
        environment = {**os.environ, "NUMBA_CACHE_DIR": cache or empty, "PARITY_KERNELS": tier}
        subprocess.run(
            command, check=True, stdout=subprocess.DEVNULL, env=environment, cwd=checkout
        )


def row(name, first, other, target):
    met = first <= target * other
    verdict = f"{target:g}{'' if met else ' MISSED'}"
    print(f"| {name} | {first:.2f} | {other:.2f} | {first / other:.2f} | {verdict} |", flush=True)
    return met


def heading(work, other):
    print(f"| {work} | First, s | {other}, s | Ratio | Target |\n|---|--:|--:|--:|--:|")


def small_fits(cache):
    heading("`parity fit`, Titanic", "Warm")
    for name, ((formula, *options), target) in SMALL.items():
        seed = [] if "--tree" in options else ["--seed=1"]  # That fit draws nothing.
        command = [PROGRAM, "fit", formula, "titanic_train", *seed, *options]
        run(command, cache, "optimised")  # The warm command is as quick as it will ever be.
        yield row(name, *best_seconds([timer(run, command), timer(run, command, cache)]), target)


def large_fits(other, cache):
    heading("Program that fits", "First in the other checkout" if other else "Warm")
    for name, table in LARGE.items():
        arguments = ["-c", LARGE_FIT.format(table)]
        here = partial(timer, run, [sys.executable, *arguments])
        if other:
            there = timer(run, [python_of(other), *arguments], checkout=other)
            yield row(name, *best_seconds([here(), there], rounds=2), 0.5)
        else:
            first, warm = best_seconds([here(), here(cache)])
            print(f"| {name} | {first:.2f} | {warm:.2f} | {first / warm:.2f} | none |")


def main(arguments):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", type=Path, metavar="DIR")
    other = parser.parse_args(arguments).beside
    with tempfile.TemporaryDirectory() as cache:
        met = [*small_fits(cache), *large_fits(other, cache)]
    for command in ([sys.executable, "-c", "import parity"], [PROGRAM, "--help"]):
        print(f"{command[-1]}: {best_seconds([timer(run, command)])[0]:.2f} s")
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
