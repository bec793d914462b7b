"""Rows with missing values: ``complete.cases`` and ``na.omit``."""

import numpy as np

from parity.rlang.runtime.base.subscripts import rows_or_elements
from parity.rlang.values.frames import columns_of
from parity.rlang.values.keeping import row_by_row
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.vectors import RValue, logicals


@row_by_row("parts")
def complete_cases(*parts: RValue) -> RValue:
    """stats' `complete.cases`: whether each row has no missing value."""
    gaps = []
    for part in parts:
        for x in [column for _, column in columns_of(part)] if is_frame(part) else [lift(part)]:
            gaps.append(x.missing.reshape(x.grid().shape[0], -1, order="F").any(axis=1))
    return logicals(~np.any(gaps, axis=0)).python()


def na_omit(object: RValue) -> RValue:
    """stats' `na.omit`: the elements that are not missing, or the rows in which nothing is."""
    return rows_or_elements(object, complete_cases(object))
