"""The numbers of rows and columns: ``dim``, ``nrow`` and their kin."""

from typing import Any

import numpy as np
import pandas as pd

from parity.rlang.runtime.base.vectors import length
from parity.rlang.values.vectors import integers, lift


def _shape(x: Any) -> tuple[int, ...]:
    return x.shape if isinstance(x, pd.DataFrame) else lift(x).dim


def dim(x: Any) -> Any:
    return integers(_shape(x)).python() if _shape(x) else None


def nrow(x: Any) -> Any:
    return np.int64(_shape(x)[0]) if _shape(x) else None


def ncol(x: Any) -> Any:
    return integers([*_shape(x), np.nan][1]).python() if _shape(x) else None


def row_count(x: Any) -> np.int64:
    """R's ``NROW``, for which a vector is one column."""
    return length(x) if dim(x) is None else np.int64(lift(dim(x)).data[0])


def column_count(x: Any) -> np.int64:
    """R's ``NCOL``."""
    sizes = lift(dim(x)).data
    return np.int64(sizes[1] if len(sizes) > 1 else x is not None)
