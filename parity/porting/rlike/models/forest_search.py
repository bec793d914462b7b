"""randomForest's ``tuneRF``, which looks for the mtry with the least out-of-bag error.

What its help page leaves open was observed, and tests/porting/test_forest_search.py asks R again.
"""

import math
from typing import Any

import numpy as np
import pandas as pd

from parity.porting.rlike.charts.device import new_axes
from parity.porting.rlike.models.forests import random_forest
from parity.rlang.runtime.arguments import count, number
from parity.rlang.runtime.base.printing import cat
from parity.rlang.runtime.stats.models import by_row
from parity.rlang.text.number_format import format_number, round_to
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue


def tune_rf(
    x: RValue,
    y: RValue,
    mtry_start: RValue = None,
    ntree_try: RValue = 50,
    step_factor: RValue = 2,
    improve: RValue = 0.05,
    trace: RValue = True,
    plot: RValue = True,
    do_best: RValue = False,
    **options: Any,
) -> RValue:
    """randomForest's `tuneRF`: lower mtry, then raise it, each for as long as the error falls by a
    share.

    Returns the errors or, with `do_best`, a forest with the best mtry.
    """
    columns, has_classes, factor = x.shape[1], lift(y).type == "factor", number(step_factor)
    usual = math.isqrt(columns) if has_classes else columns // 3
    start, errors = usual if mtry_start is None else count(mtry_start), dict[int, float]()

    def tell(*words: Any) -> None:
        if number(trace):
            cat(*words, sep="")

    def error_at(mtry: int, gap: str) -> float:
        forest = random_forest(x, y, mtry=mtry, ntree=ntree_try, **options)
        errors[mtry] = error = (forest.err_rate["OOB"] if has_classes else forest.mse).iloc[-1]
        shown = f"{format_number(round_to(100 * error, 2))}%" if has_classes else error
        tell("mtry = ", mtry, gap, "OOB error = ", shown, " \n")
        return error

    least = error_at(start, "  ")
    steps = {
        "left": lambda mtry: max(math.ceil(mtry / factor), 1),
        "right": lambda mtry: min(math.floor(mtry * factor), columns),
    }
    for side, step in steps.items():
        tell(f"Searching {side} ...\n")
        mtry, gain = start, math.inf
        while gain >= number(improve) and step(mtry) != mtry:
            error = error_at(mtry := step(mtry), " \t")
            gain = 1 - np.float64(error) / least
            cat(gain, improve, "\n")
            least = error if gain > number(improve) else least
    tried = sorted(errors)
    if number(plot):
        ax = new_axes()
        ax.plot(tried, [errors[mtry] for mtry in tried], "o-", color="black")
        ax.set(xlabel="mtry", ylabel="OOB Error", xticks=tried)
    if number(do_best):
        return random_forest(x, y, mtry=min(tried, key=errors.__getitem__), **options)
    names = [f"{mtry}.OOB" if has_classes else str(mtry) for mtry in tried]
    return by_row(pd.DataFrame([(m, errors[m]) for m in tried], names, ["mtry", "OOBError"], float))
