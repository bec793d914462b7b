"""Time and memory against size and shape, and start-up: ``python -m benchmarks.scale [--huge]``."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import parity
from benchmarks import workloads
from benchmarks.measure import best_seconds, peak_megabytes, timer

ROWS = 100_000


def fit(table):
    return parity.rpart("y ~ .", table, seed=1, n_jobs=2)


def best_fits(tables, rounds):
    return best_seconds([timer(fit, table) for table in tables], rounds)


def by_rows(sizes, rounds):
    tables = [workloads.mixed(n) for n in sizes]
    for n, table, seconds in zip(sizes, tables, best_fits(tables, rounds), strict=True):
        size, peak = table.memory_usage().sum() / 1e6, peak_megabytes(lambda t=table: fit(t))
        print(f"{n:>10,} rows {seconds:8.3f} s  peak {peak:,.0f} MB, {peak / size:.2f} x the input")


def by_columns():
    widths = (20, 40, 80, 160)
    tables = [workloads.continuous(ROWS, p) for p in widths]
    for p, seconds in zip(widths, best_fits(tables, 5), strict=True):
        print(f"{p:>7} columns {seconds:8.3f} s")


def by_shape():
    """Replace the fifteen columns that carry no signal, so that the tree stays the same."""
    table = workloads.continuous(ROWS)
    noise = [f"x{j}" for j in range(20) if j not in workloads.INFORMATIVE]
    shapes = {
        "random": lambda x: x,
        "sorted": np.sort,
        "reversed": lambda x: np.sort(x)[::-1].copy(),
        "constant": np.ones_like,
        "two-valued": np.round,
    }
    tables = [
        table.assign(**{column: shape(table[column].to_numpy()) for column in noise})
        for shape in shapes.values()
    ]
    for name, seconds in zip(shapes, best_fits(tables, 20), strict=True):
        print(f"{name:>15} {seconds:8.3f} s")


def start_up():
    program = Path(sys.executable).with_name("parity")
    fitting = [program, "fit", "Survived ~ Pclass + Sex + Age", "titanic_train", "--method=class"]
    with tempfile.TemporaryDirectory() as empty:
        environment = {**os.environ, "NUMBA_CACHE_DIR": empty}

        def run(command):
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=environment)

        print(f"{'first ever fit':>15} {timer(run, fitting)():8.3f} s")
        commands = {
            "parity fit": fitting,
            "parity --help": [program, "--help"],
            "import parity": [sys.executable, "-c", "import parity"],
        }
        for name, command in commands.items():
            print(f"{name:>15} {best_seconds([timer(run, command)])[0]:8.3f} s")


if __name__ == "__main__":
    by_rows([ROWS, 10 * ROWS], rounds=10)
    if "--huge" in sys.argv:
        by_rows([100 * ROWS], rounds=1)
    by_columns()
    by_shape()
    start_up()
