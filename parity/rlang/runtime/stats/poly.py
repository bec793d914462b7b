"""R's ``poly``."""

from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.engine import extended
from parity.rlang.runtime.arguments import number
from parity.rlang.runtime.base.operators import binary
from parity.rlang.runtime.base.qr import decompose
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import Floats, Vec, doubles, matrix_of

#: Beyond this degree the powers of any numbers are too nearly dependent for doubles.
MAX_DEGREE = 100


def _powers(x: Floats, exponents: range) -> Floats:
    return np.array([binary("^", doubles(x), doubles([k])).data for k in exponents])


def orthogonal(x: Floats, degree: int) -> tuple[Floats, tuple[Floats, Floats]]:
    """Return orthonormal polynomials of degree 1 and up at x, as columns, and alpha and norm2."""
    if not np.isfinite(x).all():
        raise DataError("poly() cannot take missing or infinite values; drop those rows first")
    if degree >= len(np.unique(x)):
        raise DataError("the degree must be less than the number of distinct values")
    mean = extended.mean(x)
    centred = x - mean
    qr = decompose(_powers(centred, range(degree + 1)).T)
    if qr.rank <= degree or not np.isfinite(qr.triangle).all():
        raise DataError("the degree is too high for these values")
    axes = np.eye(degree + 1, len(x)) * np.diag(qr.triangle)[:, None]
    curves = np.array([qr.rotate_back(axis) for axis in axes])
    sizes = extended.row_totals(curves * curves)
    alpha = extended.row_totals(centred * (curves * curves)) / sizes + mean
    constants = alpha[:degree], np.append(1.0, sizes)
    return (curves / np.sqrt(sizes)[:, None])[1:].T, constants


def _by_recurrence(x: Floats, degree: int, alpha: Floats, norm2: Floats) -> Floats:
    """Return the polynomials at new points: p[k+1] = (x - alpha[k]) p[k] - ratio p[k-1]."""
    curves = [np.ones(len(x)), x - alpha[0]]
    for k in range(1, degree):
        curves.append((x - alpha[k]) * curves[k] - (norm2[k + 1] / norm2[k]) * curves[k - 1])
    return np.array(curves[1:]) / np.sqrt(norm2[2 : degree + 2, None])


def degree_of(degree: Any) -> int:
    count = number(degree, "the degree")
    if count not in range(1, MAX_DEGREE + 1):
        raise DataError(f"the degree must be a whole number from 1 to {MAX_DEGREE}")
    return int(count)


def poly(x: Any, degree: Any = 1, *, coefs: Any = None, raw: bool = False) -> Vec:
    """Return the matrix of R's ``poly``. `coefs` is the list of alpha and norm2."""
    values, count = lift(x).numbers(), degree_of(degree)
    if raw:
        columns = _powers(values, range(1, count + 1))
    elif coefs is None:
        # R's fit takes the decomposition's own columns, whose rounding can part equal values.
        columns = _by_recurrence(values, count, *orthogonal(values, count)[1])
    else:
        parts = [lift(part).numbers() for part in lift(coefs).items()]
        if len(parts) != 2 or not count <= len(parts[0]) == len(parts[1]) - 2:
            raise DataError(
                "coefs must be list(alpha = , norm2 = ), with an alpha for each degree "
                "and two more numbers in norm2"
            )
        columns = _by_recurrence(values, count, *parts)
    return matrix_of(doubles(columns), len(values), count)
