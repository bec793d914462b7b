"""Time and memory against size and shape, and start-up: ``python -m benchmarks.scale [--huge]``."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import parity
from benchmarks import workloads
from benchmarks.measure import best_seconds, peak_megabytes

ROWS = 100_000


def fit(table):
    return parity.rpart("y ~ .", table, seed=1, n_jobs=2)


def by_rows(sizes):
    fit(workloads.mixed(ROWS))
    for n in sizes:
        table = workloads.mixed(n)
        size = table.memory_usage().sum() / 1e6
        seconds, peak = best_seconds(lambda t=table: fit(t)), peak_megabytes(lambda t=table: fit(t))
        print(f"{n:>10,} rows {seconds:8.3f} s  peak {peak:,.0f} MB, {peak / size:.2f} x the input")


def by_columns():
    for p in (20, 40, 80, 160):
        table = workloads.continuous(ROWS, p)
        print(f"{p:>7} columns {best_seconds(lambda t=table: fit(t)):8.3f} s")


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
    for name, shape in shapes.items():
        shaped = table.assign(**{column: shape(table[column].to_numpy()) for column in noise})
        print(f"{name:>15} {best_seconds(lambda t=shaped: fit(t)):8.3f} s")


def start_up():
    program = Path(sys.executable).with_name("parity")
    fitting = [program, "fit", "Survived ~ Pclass + Sex + Age", "titanic_train", "--method=class"]
    with tempfile.TemporaryDirectory() as empty:
        environment = {**os.environ, "NUMBA_CACHE_DIR": empty}

        def run(command):
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=environment)

        start = time.perf_counter()
        run(fitting)
        print(f"{'first ever fit':>15} {time.perf_counter() - start:8.3f} s")
        commands = {
            "parity fit": fitting,
            "parity --help": [program, "--help"],
            "import parity": [sys.executable, "-c", "import parity"],
        }
        for name, command in commands.items():
            print(f"{name:>15} {best_seconds(lambda c=command: run(c)):8.3f} s")


if __name__ == "__main__":
    by_rows([ROWS, 10 * ROWS] + [100 * ROWS] * ("--huge" in sys.argv))
    by_columns()
    by_shape()
    start_up()
