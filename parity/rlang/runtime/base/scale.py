"""R's ``scale``."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.engine import extended
from parity.rlang.runtime.base.matrices import as_grid
from parity.rlang.runtime.base.operators import divide, subtract
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import Floats, RValue


def _per_column(given: Any, grid: Any, default: Callable[[Any], float]) -> Any:
    value = lift(given)
    if value.type == "logical" and len(value) == 1:
        return np.array([default(v[~np.isnan(v)]) for v in grid.T]) if value.data[0] else None
    if len(value) != grid.shape[1]:
        raise DataError("scale() needs one centre and one scale for each column")
    return value.numbers()


def _root_mean_square(present: Any) -> float:
    return math.sqrt(extended.total(present * present) / max(len(present) - 1, 1))


def scaling_of(
    x: Any, center: Any = True, scale: Any = True
) -> tuple[Floats | None, Floats | None]:
    """Return what `scale` subtracts from each column and then divides it by; None for no step."""
    value = as_grid(x)
    grid = value.numbers().reshape(value.dim, order="F")
    centres = _per_column(center, grid, lambda v: extended.mean(v, refine=False))
    with np.errstate(invalid="ignore"):
        centred = grid if centres is None else grid - centres
    return centres, _per_column(scale, centred, _root_mean_square)


def scale(x: RValue, center: RValue = True, scale: RValue = True) -> RValue:
    """R's `scale`: a matrix whose columns have been centred and then divided."""
    value = as_grid(x)
    for step, constants in zip((subtract, divide), scaling_of(value, center, scale), strict=True):
        if constants is not None:
            value = lift(step(value, np.repeat(constants, value.dim[0])))
    return value.python()
