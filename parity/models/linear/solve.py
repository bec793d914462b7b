"""Least squares on plain arrays, once for ``lm`` and reweighted until it settles for ``glm``."""

from dataclasses import dataclass, replace

import numpy as np
import scipy
from numpy.typing import NDArray

from parity.base.errors import DataError
from parity.engine import extended
from parity.models.common.parts import Floats
from parity.models.linear.families import Family
from parity.rlang.runtime.base.qr import decompose

#: A column is aliased once it shrinks to this share of its length.
_TOLERANCE = 1e-7
_TOO_LARGE = "the numbers are too large to fit; rescale the columns"
_ASK_FOR_START = "give start, a first value for each coefficient, or choose another link"


@dataclass(frozen=True)
class Stopping:
    """R's ``glm.control``."""

    #: The relative change of the deviance at which a fit has converged.
    epsilon: float = 1e-8
    maxit: int = 25


@dataclass(frozen=True, eq=False)
class Solution:
    #: NaN for an aliased column, one that the earlier columns determine.
    coefficients: Floats
    #: R of the weighted QR decomposition of the other columns.
    triangle: Floats
    #: Each aliased column as a combination of the others.
    aliases: Floats
    #: The weighted response along each direction of Q that is fitted.
    effects: Floats
    #: Per row: the linear predictor, and the residual on its scale.
    eta: Floats
    residuals: Floats
    deviance: float
    iterations: int = 0
    converged: bool = True
    #: The sum of the squared `residuals`, each with its weight in the last step.
    pearson: float = np.nan
    #: Whether the last step was shortened, to keep the means in their range.
    at_edge: bool = False

    @property
    def rank(self) -> int:
        return len(self.triangle)


def _solved(x: Floats, y: Floats, roots: Floats, tolerance: float) -> Solution:
    """Fit rows that are each multiplied by a positive root of a weight."""
    weighted = x * roots[:, None]
    qr = decompose(weighted, tolerance)
    rotated = qr.rotate(y * roots)
    effects = rotated[: qr.rank].copy()
    found = _substituted(qr.triangle, effects)
    if not np.isfinite(found).all():
        raise DataError(_TOO_LARGE)
    coefficients = np.full(x.shape[1], np.nan)
    coefficients[qr.kept] = found
    spare = [qr.rotate(column)[: qr.rank] for column in weighted.T[np.isnan(coefficients)]]
    aliases = combinations(qr.triangle, np.reshape(spare, (len(spare), qr.rank)).T)
    rotated[: qr.rank] = 0
    left = qr.rotate_back(rotated)
    fitted, residuals = (y * roots - left) / roots, left / roots
    return Solution(coefficients, qr.triangle, aliases, effects, fitted, residuals, np.nan)


def _substituted(triangle: Floats, effects: Floats) -> Floats:
    """Solve from the last column to the first. In this order the estimates round as R's do."""
    found, columns = effects.copy(), np.array(triangle.T, order="C")
    for at in reversed(range(len(found))):
        found[at] /= columns[at, at]
        if at:
            scipy.linalg.blas.daxpy(columns[at, :at], found[:at], a=-found[at])
    return found


def combinations(triangle: Floats, rotated: Floats) -> Floats:
    """Return the coefficients that give columns whose rotations by Q are known."""
    if not rotated.size:
        return rotated
    return scipy.linalg.solve_triangular(triangle, rotated, check_finite=False)


@np.errstate(over="ignore")
def least_squares(
    x: Floats, y: Floats, weights: Floats | None = None, offset: Floats | None = None
) -> Solution:
    """Fit finite numbers as R's ``lm`` does.

    Examples
    --------
    >>> x = np.array([[1.0, 2, 0], [1, 2, 1], [1, 2, 2]])
    >>> least_squares(x, np.array([1.0, 3, 5])).coefficients.round(9).tolist()
    [1.0, nan, 2.0]
    """
    weights = np.ones(len(y)) if weights is None else weights
    offset = np.zeros(len(y)) if offset is None else offset
    used = _rows(weights)
    fit = _solved(x[used], (y - offset)[used], np.sqrt(weights[used]), _TOLERANCE)
    eta = x @ np.nan_to_num(fit.coefficients)
    residuals = y - offset - eta
    eta[used], residuals[used] = fit.eta, fit.residuals
    deviance = extended.total(weights * residuals**2)
    if not np.isfinite(deviance):
        raise DataError(_TOO_LARGE)
    return replace(fit, eta=eta + offset, residuals=residuals, deviance=deviance)


def _rows(weights: Floats) -> slice | NDArray[np.bool_]:
    return slice(None) if weights.all() else weights > 0


@np.errstate(all="ignore")
def reweighted(
    x: Floats,
    y: Floats,
    weights: Floats,
    offset: Floats,
    family: Family,
    stopping: Stopping,
    means: Floats | None = None,
    start: Floats | None = None,
) -> Solution:
    """Fit finite numbers as R's ``glm`` does, by Fisher scoring.

    It begins at the coefficients `start`, or else at `means`, or else where the family does.
    """

    def at(eta: Floats) -> tuple[Floats, Floats, float]:
        mean = family.mean(eta)
        return eta, mean, extended.total(family.deviances(y, mean, weights))

    def is_sound() -> bool:
        return bool(np.isfinite(deviance) and family.allows(eta, mean).all())

    first = family.start(y, weights) if means is None else means
    eta, mean, deviance = at(family.link(first) if start is None else x @ start + offset)
    if not family.allows(eta, mean).all():
        source = "the response" if start is None else "start"
        raise DataError(f"{source} gives means that {family} cannot have; {_ASK_FOR_START}")
    last, converged, iterations = start, False, 0
    while not converged and iterations < stopping.maxit:
        iterations += 1
        slope = family.slope(eta)
        working = (eta - offset) + (y - mean) / slope
        roots = np.sqrt(weights * slope**2 / family.variance(mean))
        used = _rows(weights * (slope != 0))
        if not np.isfinite(roots[used]).all():
            raise DataError(
                f"the fit reaches means at which {family} has no variance; {_ASK_FOR_START}"
            )
        fit = _solved(x[used], working[used], roots[used], min(_TOLERANCE, stopping.epsilon / 1000))
        found, before, halvings = np.nan_to_num(fit.coefficients), deviance, 0
        eta, mean, deviance = at(x @ found + offset)
        while not is_sound():
            if last is None or halvings == stopping.maxit:
                raise DataError(
                    f"the fit leads to means that {family} cannot have; {_ASK_FOR_START}"
                    if not np.isinf(mean).any()
                    else "the fit diverges: its means are too large; is an offset not logged?"
                )
            found, halvings = (found + last) / 2, halvings + 1
            eta, mean, deviance = at(x @ found + offset)
        last = found
        converged = abs(deviance - before) / (abs(deviance) + 0.1) < stopping.epsilon
    residuals = (y - mean) / family.slope(eta)
    return replace(
        fit,
        coefficients=np.where(np.isnan(fit.coefficients), np.nan, found),
        eta=eta,
        residuals=residuals,
        deviance=deviance,
        iterations=iterations if x.shape[1] else 0,
        converged=converged,
        pearson=extended.total((roots**2 * residuals**2)[used]),
        at_edge=halvings > 0,
    )
