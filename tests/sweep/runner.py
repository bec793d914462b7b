"""The command line of a sweep, which fits seeded cases here and in R and counts the equal ones."""

import argparse
import sys
from collections import Counter
from dataclasses import dataclass, field
from itertools import count

import numpy as np
import pandas as pd

import parity
from parity.engine import jit


@dataclass
class Outcome:
    #: The rules that set the case aside. The first one counts it.
    faults: list = field(default_factory=list)
    differences: list = field(default_factory=list)
    #: Both refuse the case.
    refused: bool = False


def r_numbers(table):
    """Return a table as R stores it: column by column, with classes as their numbers."""
    columns = [column for _, column in pd.DataFrame(table).items()]
    coded = [c.cat.codes.mask(c.isna()) + 1 if c.dtype == "category" else c for c in columns]
    return np.concatenate([column.to_numpy(float, na_value=np.nan) for column in coded])


def sweep(description, cases, make_case, load, run_case):
    """Return the exit status. `load(r)` prepares R, and `run_case(r, case)` gives an Outcome."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--cases", type=int, default=cases, help="not counting faults of R")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--draft", action="store_true", help="run the kernels unoptimised")
    options = parser.parse_args()
    jit.TIER = "draft" if options.draft else "optimised"

    equal, plain, failed, refused, faults = 0, 0, 0, 0, Counter()
    with parity.R(timeout=300) as r:
        load(r)
        for seed in count(options.first):
            if plain == options.cases:
                break
            case = make_case(seed)
            outcome = run_case(r, case)
            faults.update(outcome.faults[:1])
            refused += outcome.refused
            if not (outcome.faults or outcome.refused):
                plain += 1
                equal += not outcome.differences
            if outcome.differences:
                failed += 1
                print(case, *outcome.differences[:3], sep="\n  ", flush=True)
                load(r)  # R may have crashed.
            if seed % 500 == 499:
                print(f"{plain:,} cases, {failed} differ", file=sys.stderr)
    print(f"{equal:,} of {plain:,} cases equal R. Both refuse another {refused}.")
    print(f"{faults.total():,} more meet a fault of R: {dict(faults.most_common())}")
    print(f"{failed - (plain - equal)} of those differ in a part that the fault does not touch.")
    return int(failed > 0)
