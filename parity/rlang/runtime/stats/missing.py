"""Rows with missing values: ``complete.cases`` and ``na.omit``."""

from typing import Any

import numpy as np

from parity.rlang.runtime.base.subscripts import at
from parity.rlang.values.frames import columns_of
from parity.rlang.values.vectors import is_frame, lift, logicals


def complete_cases(*parts: Any) -> Any:
    gaps = []
    for part in parts:
        for x in [column for _, column in columns_of(part)] if is_frame(part) else [lift(part)]:
            gaps.append(x.missing.reshape(x.grid().shape[0], -1, order="F").any(axis=1))
    return logicals(~np.any(gaps, axis=0)).python()


def na_omit(object: Any) -> Any:
    kept = complete_cases(object)
    return (
        at(object, kept, ..., drop=False) if getattr(object, "ndim", 0) == 2 else at(object, kept)
    )
