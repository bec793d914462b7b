"""The distributions, row by row: working responses, errors and improvements.

Every sum is taken in the rows' order, and every product as it is written, since R's are.
"""

import math

from parity.engine.gbm.records import (
    ADABOOST,
    BERNOULLI,
    GAUSSIAN,
    LAPLACE,
    MULTINOMIAL,
    POISSON,
    Floats,
    Rules,
    Scores,
    Table,
)
from parity.engine.jit import inlined, kernel
from parity.engine.weights import weight

#: What R divides by in place of 0.
TINY = 1e-8
#: By distribution: the bernoulli's and the poisson's errors are deviances.
_SCALES = (1.0, 1.0, -2.0, 1.0, -2.0, 1.0)


def logistic(t: float) -> float:
    return 1 / (1 + math.exp(-t))


def exponential(y: float, t: float) -> float:
    """Return the loss of adaboost."""
    return math.exp(-(2 * y - 1) * t)


@inlined
def _softplus(t: float) -> float:
    """Where the exponential overflows, R has Inf."""
    power = math.exp(t)
    return t if power == math.inf else math.log(1 + power)


@kernel
def exponentiate(values: Floats) -> None:
    """Apply the C library's exp, which R uses. NumPy's differs in last bits."""
    for i in range(len(values)):
        values[i] = math.exp(values[i])


def fill_chances(table: Table, scores: Scores) -> None:
    f, chance = scores.f, scores.chance
    for row in range(len(table.y)):
        total = 0.0
        for k in range(len(f)):
            chance[k, row] = weight(table.weights, row) * math.exp(f[k, row] + table.offset[row])
            total += chance[k, row]
        for k in range(len(f)):
            chance[k, row] /= total if total > 0 else TINY


def fill_working(k: int, table: Table, rules: Rules, scores: Scores) -> tuple[float, float]:
    """Compute the bag's working responses for class `k`. Return their total, and the weight."""
    kind, total, weights = rules.distribution, 0.0, 0.0
    for row in scores.inside[: rules.bag]:
        y, offset, f = table.y[row], table.offset[row], scores.f[k, row]
        if kind == GAUSSIAN:
            z = y - offset - f
        elif kind == LAPLACE:
            z = 1.0 if y - offset - f > 0 else -1.0
        elif kind == BERNOULLI:
            z = y - logistic(f + offset)
        elif kind == ADABOOST:
            z = -(2 * y - 1) * exponential(y, f + offset)
        elif kind == POISSON:
            z = y - math.exp(f + offset)
        else:
            z = (y == k) - scores.chance[k, row]
        scores.z[row], scores.weighted[row] = z, weight(table.weights, row) * z
        total, weights = total + scores.weighted[row], weights + weight(table.weights, row)
    return total, weights


def error(start: int, stop: int, table: Table, rules: Rules, scores: Scores) -> float:
    """Return the mean loss of some rows. As in R, the multinomial's lags an iteration."""
    kind, result = rules.distribution, 0.0
    for k in range(len(scores.f)):
        total = weights = 0.0
        for row in range(start, stop):
            y, offset, f = table.y[row], table.offset[row], scores.f[k, row]
            w, eta = weight(table.weights, row), f + offset
            weights += w
            if kind == GAUSSIAN:
                total += w * (y - offset - f) * (y - offset - f)
            elif kind == LAPLACE:
                total += w * abs(y - offset - f)
            elif kind == BERNOULLI:
                total += w * (y * eta - _softplus(eta))
            elif kind == ADABOOST:
                total += w * exponential(y, eta)
            elif kind == POISSON:
                total += w * (y * eta - math.exp(eta))
            elif y == k and w > 0:  # R also adds the other rows' zeros, which can be NaN.
                total += -w * math.log(scores.chance[k, row])
        result += _SCALES[kind] * total / weights
    return result


def improvement(table: Table, rules: Rules, scores: Scores) -> float:
    """Return how much the latest tree, not yet added, lowers the loss of the unbagged rows."""
    kind, rate, total, weights = rules.distribution, rules.shrinkage, 0.0, 0.0
    for row in scores.outside[: table.training - rules.bag]:
        y, w, v = table.y[row], weight(table.weights, row), scores.value[0, row]
        eta = scores.f[0, row] + table.offset[row]
        weights += w
        if kind == GAUSSIAN:
            total += w * rate * v * (2 * (y - eta) - rate * v)
        elif kind == LAPLACE:
            total += w * (abs(y - eta) - abs(y - eta - rate * v))
        elif kind == BERNOULLI:
            total += w * rate * v if y == 1 else 0.0
            total += w * (_softplus(eta) - _softplus(eta + rate * v))
        elif kind == ADABOOST:
            total += w * (exponential(y, eta) - exponential(y, eta + rate * v))
        elif kind == POISSON:
            total += w * (y * rate * v - math.exp(eta + rate * v) + math.exp(eta))
        elif kind == MULTINOMIAL and w > 0:
            chance = _chance_after(row, table, rate, scores)
            total += w * (math.log(chance) - math.log(scores.chance[int(y), row]))
    return total / weights


def _chance_after(row: int, table: Table, rate: float, scores: Scores) -> float:
    """Return that of the row's own class. As in R, all but the last class step a second time."""
    own = total = 0.0
    for k in range(len(scores.f)):
        eta = scores.f[k, row] + table.offset[row] + rate * scores.value[k, row]
        part = weight(table.weights, row) * math.exp(eta)
        own, total = part if k == table.y[row] else own, total + part
    return own / (total if total > 0 else TINY)
