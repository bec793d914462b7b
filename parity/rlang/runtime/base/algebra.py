"""Products and inverses. Their last digits depend on the BLAS, in R as here."""

from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.rlang.runtime.base.matrices import as_grid, transposed
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, Vec, doubles, matrix_of


def _numbers(x: Any) -> Vec:
    value = as_grid(x)
    value.numbers()
    return (
        value
        if len(lift(x).dim) != 0 or lift(x).type == "list"
        else value.but(dimnames=(None, None))
    )


def _matrix(grid: Any, *sides: Any) -> Any:
    return matrix_of(doubles(grid.ravel(order="F")), *grid.shape, *sides).python()


def matmul(x: RValue, y: RValue) -> RValue:
    """R's `%*%`: the matrix product, in which a vector is a row or a column, whichever fits."""
    a, b = _numbers(x), _numbers(y)
    if len(lift(x).dim) < 2 and len(a) == b.dim[0]:
        a = transposed(a)
    elif len(lift(y).dim) < 2 and a.dim[1] != len(b):
        b = transposed(b)
    if a.dim[1] != b.dim[0]:
        raise DataError("the matrices do not fit together")
    with np.errstate(all="ignore"):
        return _matrix(a.grid() @ b.grid(), a.dimnames[0], b.dimnames[1])


def crossprod(x: RValue, y: RValue = None) -> RValue:
    """R's `crossprod`: the product of `x`, transposed, and `y` or else `x` itself."""
    return matmul(transposed(_numbers(x)), x if y is None else y)


def solve(a: RValue, b: RValue = None) -> RValue:
    """R's `solve`: the solution of ``a %*% x == b`` or, without `b`, the inverse of `a`."""
    left = _numbers(a)
    right = np.eye(left.dim[0]) if b is None else _numbers(b).grid()
    try:
        grid = np.linalg.solve(left.grid(), right)
    except (np.linalg.LinAlgError, ValueError):
        raise DataError("solve() needs a square matrix that is not singular") from None
    if b is not None and len(lift(b).dim) < 2:
        return doubles(grid).with_names(left.dimnames[1]).python()
    columns = left.dimnames[0] if b is None else lift(b).dimnames[1]
    return _matrix(grid, left.dimnames[1], columns)


def det(x: RValue) -> np.float64:
    """R's `det`: the determinant of a square matrix."""
    return np.float64(np.linalg.det(_numbers(x).grid()))
