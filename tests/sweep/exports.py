"""The sweep of exports: python -m tests.sweep.exports [--cases N] [--first SEED]."""

import argparse
import sys
import warnings
from collections import Counter

import numpy as np
import pandas as pd

import parity
from tests.models.rpart.export_cases import failures
from tests.sweep.cases import make_case


def export_case(seed):
    """Return a sweep tree, and new rows with 30% of their cells missing. Some lie on its cuts."""
    case = make_case(seed)
    with warnings.catch_warnings(action="ignore"):
        tree = parity.rpart(case.formula, case.data, **case.arguments)
    new = case.new[list(case.predictors)]
    edge, rng = new.head(12).copy(), np.random.default_rng(seed)
    for name, cuts in tree.splits.query("ncat < 2")["index"].groupby(level=0):
        if edge[name].dtype == float:
            chosen = rng.choice(cuts, len(edge))
            near = np.where(rng.random(len(edge)) < 0.5, chosen, np.nextafter(chosen, -np.inf))
            edge[name] = edge[name].mask(edge[name].notna(), near)
    return tree, pd.concat([new, edge], ignore_index=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=500)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    options = parser.parse_args()
    methods, rows, nodes, failed = Counter(), 0, 0, 0
    for seed in range(options.first, options.first + options.cases):
        tree, new = export_case(seed)
        methods[tree.method] += 1
        rows, nodes = rows + len(new), nodes + len(tree.nodes)
        if found := failures(tree, new):
            failed += 1
            print(f"seed {seed} differs from predict: {', '.join(found)}", flush=True)
    print(f"{options.cases - failed} of {options.cases} trees equal predict: {dict(methods)}")
    print(f"in Python, SQLite, DuckDB and explain; {nodes:,} nodes and {rows:,} new rows in all")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
