"""R's ``scale`` and ``poly``, and the constants that they take from their rows."""

import math
from dataclasses import dataclass, field

import numpy as np

from parity.engine import extended
from parity.rlang.runtime.arithmetic import arithmetic
from parity.rlang.runtime.base.qr import decompose
from parity.rlang.values.coercion import Floats, Refusal, Value, flag, numbers, numeric, single

#: Beyond this degree the powers of any numbers are too nearly dependent for doubles.
MAX_DEGREE = 100


def scaling_of(
    x: Value, center: Value | None = None, scale: Value | None = None
) -> tuple[float | None, float | None]:
    """Return what ``scale`` subtracts and what it then divides by; None for a step left out."""
    present = numbers(x)[~x.missing]
    shift = spread = None
    if center is not None and center.kind != "logical":
        shift = single(center, "center")
    elif flag(center, "center", True):
        shift = extended.mean(present, refine=False)
    if scale is not None and scale.kind != "logical":
        spread = single(scale, "scale")
    elif flag(scale, "scale", True):
        centred = present - (shift or 0.0)
        spread = math.sqrt(extended.total(centred * centred) / max(len(present) - 1, 1))
    if not math.isfinite((shift or 0.0) + (spread or 0.0)):
        raise Refusal("scale() needs finite numbers, and at least one")
    return shift, spread


def scale(x: Value, center: Value | None = None, scale: Value | None = None) -> Value:
    shift, spread = scaling_of(x, center, scale)
    values = x.values if shift is None else x.values - shift
    return numeric(values if spread is None else values / spread)


@dataclass(frozen=True)
class Polynomials(Value):
    """The ``coefs`` of orthogonal polynomials: their centres as `values`, and their sizes."""

    norm2: Floats = field(kw_only=True)


def polynomials(alpha: Value, norm2: Value) -> Polynomials:
    if len(norm2) != len(alpha) + 2:
        raise Refusal("norm2 must have two more numbers than alpha")
    return Polynomials("numeric", numbers(alpha), norm2=numbers(norm2))


def _powers(x: Floats, exponents: range) -> Floats:
    return np.array([arithmetic("^", numeric(x), numeric([k])).values for k in exponents])


def orthogonal(x: Floats, degree: int) -> tuple[Floats, Polynomials]:
    """Return orthonormal polynomials of degree 1 and up at x, as columns, and their constants."""
    if not np.isfinite(x).all():
        raise Refusal("poly() cannot take missing or infinite values; drop those rows first")
    if degree >= len(np.unique(x)):
        raise Refusal("the degree must be less than the number of distinct values")
    mean = extended.mean(x)
    centred = x - mean
    qr = decompose(_powers(centred, range(degree + 1)).T)
    if qr.rank <= degree or not np.isfinite(qr.triangle).all():
        raise Refusal("the degree is too high for these values")
    axes = np.eye(degree + 1, len(x)) * np.diag(qr.triangle)[:, None]
    curves = np.array([qr.rotate_back(axis) for axis in axes])
    sizes = extended.row_totals(curves * curves)
    alpha = extended.row_totals(centred * (curves * curves)) / sizes + mean
    constants = Polynomials("numeric", alpha[:degree], norm2=np.append(1.0, sizes))
    return (curves / np.sqrt(sizes)[:, None])[1:].T, constants


def _by_recurrence(x: Floats, degree: int, coefs: Value) -> Floats:
    """Return the polynomials at new points: p[k+1] = (x - alpha[k]) p[k] - ratio p[k-1]."""
    if not isinstance(coefs, Polynomials) or len(coefs) < degree:
        raise Refusal("coefs must be list(alpha = , norm2 = ), with an alpha for each degree")
    alpha, norm2 = coefs.values, coefs.norm2
    curves = [np.ones(len(x)), x - alpha[0]]
    for k in range(1, degree):
        curves.append((x - alpha[k]) * curves[k] - (norm2[k + 1] / norm2[k]) * curves[k - 1])
    return np.column_stack(curves[1:]) / np.sqrt(norm2[2 : degree + 2])


def degree_of(degree: Value | None) -> int:
    count = 1.0 if degree is None else single(degree, "the degree")
    if count not in range(1, MAX_DEGREE + 1):
        raise Refusal(f"the degree must be a whole number from 1 to {MAX_DEGREE}")
    return int(count)


def poly(
    x: Value, degree: Value | None = None, *, coefs: Value | None = None, raw: Value | None = None
) -> Value:
    count = degree_of(degree)
    if flag(raw, "raw", False):
        columns = _powers(numbers(x), range(1, count + 1)).T
    else:
        # R's fit takes the decomposition's own columns, whose rounding can part equal values.
        coefs = orthogonal(numbers(x), count)[1] if coefs is None else coefs
        columns = _by_recurrence(numbers(x), count, coefs)
    return numeric(columns[:, 0]) if count == 1 else Value("matrix", columns)
