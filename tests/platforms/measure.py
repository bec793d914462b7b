"""What another platform's C library changes: python -m tests.platforms.measure FILE.

The first run writes FILE. A run on another platform then compares its own results with it.
"""

import math
import pickle
import sys
import warnings
from collections import Counter
from pathlib import Path

import numpy as np

import parity
from parity.check.same import differences, platforms
from tests.models.gbm.sweep import cases as boosting
from tests.sweep.cases import make_case

FUNCTIONS = {"log": math.log, "exp": math.exp, "pow": lambda x: math.pow(x, 1.7)}
VALUES, CASES, BOOSTED_CASES = 200_000, 400, 240


def fit(function, formula, data, options):
    try:
        return getattr(parity, function)(formula, data, **options)
    except parity.DataError:
        return None


def results(cases):
    x = np.random.default_rng(0).integers(1, 2**53, VALUES) / 2**48
    values = {name: np.array(list(map(function, x))) for name, function in FUNCTIONS.items()}
    with warnings.catch_warnings(action="ignore"):
        return values, [fit(*case) for case in cases]


def main(file):
    if not file.exists():
        made = [make_case(seed, rows=(20, 500)) for seed in range(CASES)]
        cases = [("rpart", case.formula, case.data, case.arguments) for case in made]
        made = [boosting.make_case(seed, rows=(30, 500)) for seed in range(BOOSTED_CASES)]
        cases += [("gbm", *case.form(), case.options | {"verbose": False}) for case in made]
        file.write_bytes(pickle.dumps((cases, results(cases))))
        return
    cases, (values, fits) = pickle.loads(file.read_bytes())
    own_values, own_fits = results(cases)
    for name, theirs in values.items():
        gaps = np.abs(own_values[name].view(np.int64) - theirs.view(np.int64))
        print(
            f"{name}: {np.count_nonzero(gaps):,} of {VALUES:,} differ, by at most {gaps.max()} ulp"
        )
    outcomes = Counter()
    for ours, theirs in zip(own_fits, fits, strict=True):
        if theirs is None:
            continue
        platforms.replaying_from(None)
        exact = not differences(ours, theirs)
        platforms.replaying_from("another platform")
        outcome = (
            "equal" if exact else "differ" if differences(ours, theirs) else "within the allowance"
        )
        if theirs.kind == "gbm":
            outcomes[f"gbm, {theirs.distribution}", outcome] += 1
        else:
            outcomes[getattr(ours.parms, "split", ours.method), outcome] += 1
    for (method, outcome), count in sorted(outcomes.items()):
        print(f"{method}: {count} {outcome}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
