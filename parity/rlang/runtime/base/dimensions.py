"""The numbers of rows and columns: ``dim``, ``nrow`` and their kin."""

from typing import Any

import numpy as np
import pandas as pd

from parity.rlang.runtime.base.vectors import length
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, integers


def _shape(x: Any) -> tuple[int, ...]:
    return x.shape if isinstance(x, pd.DataFrame) else lift(x).dim


def dim(x: RValue) -> RValue:
    """R's `dim`: the size of each side, or None for a plain vector."""
    return integers(_shape(x)).python() if _shape(x) else None


def nrow(x: RValue) -> RValue:
    """R's `nrow`: the number of rows, or None for a plain vector."""
    return np.int64(_shape(x)[0]) if _shape(x) else None


def ncol(x: RValue) -> RValue:
    """R's `ncol`: the number of columns, or None for a plain vector."""
    return integers([*_shape(x), np.nan][1]).python() if _shape(x) else None


def row_count(x: RValue) -> np.int64:
    """R's `NROW`: the number of rows, where a vector is one column."""
    return length(x) if dim(x) is None else np.int64(lift(dim(x)).data[0])


def column_count(x: RValue) -> np.int64:
    """R's `NCOL`: the number of columns, where a vector is one column."""
    sizes = lift(dim(x)).data
    return np.int64(sizes[1] if len(sizes) > 1 else x is not None)
