"""The distributions of a generalised linear model, each with its usual link."""

import math
import warnings

import numpy as np
import scipy
from scipy import special

from parity.base.errors import DataError, ParityWarning
from parity.models.common.parts import Floats
from parity.rlang.runtime.base.operators import through_libm
from parity.rlang.values.vector import Vector

EPSILON = float(np.finfo(np.float64).eps)
# Past this size of a log-odds, R holds a probability just inside 0 and 1.
_CERTAIN = 30


def _doubt(message: str) -> None:
    warnings.warn(message, ParityWarning, stacklevel=2)


def _exp(x: Floats) -> Floats:
    """With R's last bit, which a fit that all but separates its classes magnifies."""
    return through_libm(math.exp, np.exp(x), x)


class Family:
    """The normal distribution, and the base of the others."""

    name, link_name = "gaussian", "identity"
    #: Whether the mean leaves the variance open, to be estimated.
    dispersed = True

    def prepared(self, name: str, response: Vector, weights: Floats) -> tuple[Floats, Floats]:
        """Return the response as numbers, and the weights that go with them."""
        if response.coded:
            raise DataError(
                f"the response {name!r} is text or categories; for two classes use glm with "
                "family='binomial'"
            )
        if response.values.ndim > 1:
            raise DataError(f"the response {name!r} has several columns; fit each by itself")
        return response.values, weights

    def start(self, y: Floats, weights: Floats) -> Floats:
        return y

    def link(self, mean: Floats) -> Floats:
        return mean

    def mean(self, eta: Floats) -> Floats:
        return eta

    def slope(self, eta: Floats) -> Floats:
        """Return the derivative of `mean`."""
        return np.ones_like(eta)

    def variance(self, mean: Floats) -> Floats:
        return np.ones_like(mean)

    def deviances(self, y: Floats, mean: Floats, weights: Floats) -> Floats:
        return weights * (y - mean) ** 2

    def log_likelihood(self, y: Floats, mean: Floats, weights: Floats, trials: Floats) -> float:
        return normal_log_likelihood(float(self.deviances(y, mean, weights).sum()), weights)

    def check_fitted(self, mean: Floats) -> None:
        """Warn of means at the edge of their range."""


def normal_log_likelihood(deviance: float, weights: Floats) -> float:
    used = weights[weights > 0]
    with np.errstate(divide="ignore"):
        per_row = np.log(2 * math.pi * deviance / len(used)) + 1
    return float(np.log(used).sum() - len(used) * per_row) / 2


class Binomial(Family):
    name, link_name = "binomial", "logit"
    dispersed = False

    def prepared(self, name: str, response: Vector, weights: Floats) -> tuple[Floats, Floats]:
        values = response.values
        if response.coded:
            if len(response.levels) < 2:
                raise DataError(f"{name!r} has only the class {response.levels[0]!r}; it needs two")
            if len(response.levels) > 2:
                _doubt(
                    f"{name!r} has over two levels; all but {response.levels[0]!r} are successes"
                )
            y = np.where(weights > 0, values != 1, 0.0)
        elif values.ndim == 1:
            y = np.where(weights > 0, values, 0.0)
        elif response.kind == "matrix" and values.shape[1] == 2 and (values >= 0).all():
            trials = values.sum(axis=1)
            y, weights = values[:, 0] / np.where(trials > 0, trials, 1), weights * trials
        else:
            raise DataError(f"{name!r} must be two columns of counts: successes and failures")
        if ((y < 0) | (y > 1)).any():
            raise DataError(
                f"a binomial response is from 0 to 1, or has two classes; {name!r} is not"
            )
        if not weights.any():
            raise DataError(f"{name!r} has no trials")
        if (np.abs(y * weights - np.rint(y * weights)) > 1e-3).any():
            _doubt("the numbers of successes, the response times the weights, are not whole")
        return y, weights

    def start(self, y: Floats, weights: Floats) -> Floats:
        return (weights * y + 0.5) / (weights + 1)

    def link(self, mean: Floats) -> Floats:
        return np.log(mean / (1 - mean))

    def mean(self, eta: Floats) -> Floats:
        inside = _exp(np.clip(eta, -_CERTAIN, _CERTAIN))
        odds = np.select([eta < -_CERTAIN, eta > _CERTAIN], [EPSILON, 1 / EPSILON], inside)
        return odds / (1 + odds)

    def slope(self, eta: Floats) -> Floats:
        odds = _exp(np.clip(eta, -_CERTAIN, _CERTAIN))
        return np.where(np.abs(eta) > _CERTAIN, EPSILON, odds / ((1 + odds) * (1 + odds)))

    def variance(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def deviances(self, y: Floats, mean: Floats, weights: Floats) -> Floats:
        return 2 * weights * (_surprise(y, mean) + _surprise(1 - y, 1 - mean))

    def log_likelihood(self, y: Floats, mean: Floats, weights: Floats, trials: Floats) -> float:
        counts = trials if (trials > 1).any() else weights
        copies = weights / np.where(counts > 0, counts, 1)
        return float(
            (copies * scipy.stats.binom.logpmf(np.rint(counts * y), np.rint(counts), mean)).sum()
        )

    def check_fitted(self, mean: Floats) -> None:
        if (np.minimum(mean, 1 - mean) < 10 * EPSILON).any():
            _doubt("some fitted probabilities are 0 or 1: the predictors may separate the classes")


class Poisson(Family):
    name, link_name = "poisson", "log"
    dispersed = False

    def prepared(self, name: str, response: Vector, weights: Floats) -> tuple[Floats, Floats]:
        y, _ = super().prepared(name, response, weights)
        if (y < 0).any():
            raise DataError(f"a poisson response is a count, but {name!r} has negative values")
        if (y != np.rint(y)).any():
            _doubt(f"{name!r} is not whole, so the model has no likelihood and no AIC")
        return y, weights

    def start(self, y: Floats, weights: Floats) -> Floats:
        return y + 0.1

    def link(self, mean: Floats) -> Floats:
        return np.log(mean)

    def mean(self, eta: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.maximum(_exp(eta), EPSILON)

    def slope(self, eta: Floats) -> Floats:
        return self.mean(eta)

    def variance(self, mean: Floats) -> Floats:
        return mean

    def deviances(self, y: Floats, mean: Floats, weights: Floats) -> Floats:
        return 2 * (weights * (_surprise(y, mean) - (y - mean)))

    def log_likelihood(self, y: Floats, mean: Floats, weights: Floats, trials: Floats) -> float:
        used = weights > 0
        return float((weights[used] * scipy.stats.poisson.logpmf(y[used], mean[used])).sum())

    def check_fitted(self, mean: Floats) -> None:
        if (mean < 10 * EPSILON).any():
            _doubt("some fitted rates are 0")


def _surprise(y: Floats, mean: Floats) -> Floats:
    """Return y log(y / mean), which is 0 where y is."""
    return special.xlogy(y, np.divide(y, mean, out=np.ones(len(y)), where=y != 0))


FAMILIES = {family.name: family for family in (Family(), Binomial(), Poisson())}
