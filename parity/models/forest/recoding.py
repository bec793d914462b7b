"""The codes that R's ``predict`` gives to the text and the levels of new rows."""

import warnings

import numpy as np
import pandas as pd

from parity.base.errors import ParityWarning
from parity.models.forest.model import Forest
from parity.rlang.runtime.base.factors import as_factor
from parity.rlang.values.frames import with_column
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import Vec, doubles


def recoded(forest: Forest, table: pd.DataFrame) -> pd.DataFrame:
    """Give each category the training level that has its code, which R counts afresh."""
    present = [variable for variable in forest.variables if variable.name in table.columns]
    complete = table[[variable.name for variable in present]].notna().all(axis=1).to_numpy()
    for variable in present:
        x = lift(table[variable.name]).bare()
        if x.type == "character":
            x = lift(as_factor(x.take(np.where(complete, np.arange(len(x)), -1))))
        if x.type != "factor" or x.levels == variable.levels:
            continue
        codes = x.data
        if not variable.coded:  # R's file does not keep the levels of what it cuts by rank.
            table = with_column(table, variable.name, doubles(codes))
            continue
        if variable.kind == "factor":
            if set(x.levels) != set(variable.levels):
                continue
            inverse = np.array([np.nan, *(x.levels.index(level) + 1 for level in variable.levels)])
            codes = inverse[np.nan_to_num(codes).astype(int)]
        taken = Vec("factor", np.minimum(codes, len(variable.levels)), variable.levels, x.ordered)
        if taken.texts() != x.texts():
            warnings.warn(
                f"as in R, the forest takes some values of {variable.name!r} for others, since the "
                "new rows have other levels than its own; predict without recode=True does not",
                ParityWarning,
                stacklevel=2,
            )
        table = with_column(table, variable.name, taken)
    return table
