"""One exponential, Poisson or binomial number from uniform ones, by the methods that R names.

- Ahrens and Dieter (1972), Computer methods for sampling from the exponential and normal
  distributions: algorithm SA.
- Ahrens and Dieter (1982), Computer generation of Poisson deviates from modified normal
  distributions: algorithm PD.
- Kachitvichyanukul and Schmeiser (1988), Binomial random variate generation: algorithm BTPE.

The constants are the papers', and so are the short names.
"""

import math
from collections.abc import Callable
from itertools import accumulate
from statistics import NormalDist

Uniform = Callable[[], float]

_LN2 = math.log(2)
#: The k-th is the sum of ln(2)^i / i! up to i = k + 1. They approach 1.
_STEPS = [*accumulate(_LN2**i / math.factorial(i) for i in range(1, 16)), 1.0]
#: (log(1 + v) - v) / v^2 for |v| <= 0.25, from the highest power down.
_SERIES = (0.125006, -0.1384794, 0.1421878, -0.1661269, 0.2000118, -0.2500068, 0.3333333, -0.5)
_ROOT_2PI = math.sqrt(2 * math.pi)
_QUANTILE = NormalDist().inv_cdf


def exponential(uniform: Uniform) -> float:
    """Return a standard exponential number."""
    whole, u = 0.0, 2 * uniform()
    while u <= 1:
        whole, u = whole + _LN2, 2 * u
    u -= 1
    if u <= _LN2:
        return whole + u
    count = next(k for k, step in enumerate(_STEPS, 1) if u <= step)
    return whole + min(uniform() for _ in range(count)) * _LN2


def poisson(uniform: Uniform, mu: float) -> int:
    if mu >= 10:
        return _poisson_near_normal(uniform, mu)
    while mu > 0:
        u, chance = uniform(), math.exp(-mu)
        below = chance
        for k in range(36):
            if u <= below:
                return k
            chance *= mu / (k + 1)
            below += chance
    return 0


def _poisson_near_normal(uniform: Uniform, mu: float) -> int:
    s = math.sqrt(mu)
    k = math.floor(mu + s * _QUANTILE((math.floor(2**27 * uniform()) + uniform()) / 2**27))
    if k >= math.floor(mu - 1.1484):
        return k
    if k >= 0:
        u = uniform()
        if 6 * mu * mu * u >= (mu - k) ** 3:
            return k
        px, py, fx, fy = _densities(k, mu)
        if fy - u * fy <= py * math.exp(px - fx):
            return k
    # What the normal law left short is made up from under a double exponential hat.
    while True:
        e, u = exponential(uniform), 2 * uniform() - 1
        t = 1.8 + math.copysign(e, u)
        if t > -0.6744:
            k = math.floor(mu + s * t)
            px, py, fx, fy = _densities(k, mu)
            if 0.1069 / mu * abs(u) <= py * math.exp(px + e) - fy * math.exp(fx + e):
                return k


def _densities(k: int, mu: float) -> tuple[float, float, float, float]:
    """Return the chance of k as py exp(px), and under the discrete normal law as fy exp(fx)."""
    if k < 10:
        px, py = -mu, mu**k / math.factorial(k)
    else:
        delta, v = 1 / (12 * k), (mu - k) / k
        delta -= 4.8 * delta**3
        if abs(v) <= 0.25:
            series = 0.0
            for coefficient in _SERIES:
                series = series * v + coefficient
            px = k * v * v * series - delta
        else:
            px = k * math.log(1 + v) - (mu - k) - delta
        py = 1 / (_ROOT_2PI * math.sqrt(k))
    b1 = 1 / (24 * mu)
    b2 = 0.3 * b1 * b1
    c3 = b1 * b2 / 7
    c2, c1, c0 = b2 - 15 * c3, b1 - 6 * b2 + 45 * c3, 1 - b1 + 3 * b2 - 15 * c3
    xx = (k + 0.5 - mu) ** 2 / mu
    return px, py, -xx / 2, (((c3 * xx + c2) * xx + c1) * xx + c0) / (_ROOT_2PI * math.sqrt(mu))


def binomial(uniform: Uniform, size: float, prob: float) -> int:
    n, p = int(size), min(prob, 1 - prob)
    if n == 0 or p == 0:
        rarer = 0
    elif n * p < 30:
        rarer = _binomial_by_inversion(uniform, n, p)
    else:
        rarer = _binomial_by_rejection(uniform, n, p)
    return n - rarer if prob > 0.5 else rarer


def _binomial_by_inversion(uniform: Uniform, n: int, p: float) -> int:
    odds = p / (1 - p)
    while True:
        u, chance = uniform(), (1 - p) ** n
        for k in range(112):
            if u < chance:
                return k
            u -= chance
            chance *= odds * (n + 1) / (k + 1) - odds


def _binomial_by_rejection(uniform: Uniform, n: int, p: float) -> int:
    """Draw from a triangle, two parallelograms and two exponential tails, with areas p1 to p4."""
    q, peak = 1 - p, n * p + p
    mode = int(peak)
    p1 = int(2.195 * math.sqrt(n * p * q) - 4.6 * q) + 0.5
    middle = mode + 0.5
    left, right, c = middle - p1, middle + p1, 0.134 + 20.5 / (15.3 + mode)
    slopes = (peak - left) / (peak - left * p), (right - peak) / (right * q)
    left_rate, right_rate = (a * (1 + a / 2) for a in slopes)
    p2 = p1 * (1 + 2 * c)
    p3 = p2 + c / left_rate
    p4 = p3 + c / right_rate
    while True:
        u, v = uniform() * p4, uniform()
        if u <= p1:
            return int(middle - p1 * v + u)
        if u <= p2:
            x = left + (u - p1) / c
            k, v = int(x), v * c + 1 - abs(middle - x) / p1
        elif u <= p3:
            k, v = int(left + math.log(v) / left_rate), v * (u - p2) * left_rate
        else:
            k, v = int(right - math.log(v) / right_rate), v * (u - p3) * right_rate
        if 0 <= k <= n and 0 < v <= 1 and _under_the_binomial(v, k, mode, n, p):
            return k


def _under_the_binomial(v: float, k: int, mode: int, n: int, p: float) -> bool:
    """Say whether v is at most the chance of k, as a share of the mode's."""
    q, away = 1 - p, abs(k - mode)
    variance = n * p * q
    if away <= 20 or away >= variance / 2 - 1:
        between = range(min(k, mode) + 1, max(k, mode) + 1)
        ratio = math.prod(p / q * (n + 1) / i - p / q for i in between)
        return v <= ratio if k > mode else v * ratio <= 1
    margin = away / variance * ((away * (away / 3 + 0.625) + 1 / 6) / variance + 0.5)
    normal, height = -away * away / (2 * variance), math.log(v)
    if abs(height - normal) > margin:
        return height < normal
    x1, f1, z, w = k + 1, mode + 1, n + 1 - mode, n - k + 1
    return height <= (
        (mode + 0.5) * math.log(f1 / x1)
        + (n - mode + 0.5) * math.log(z / w)
        + (k - mode) * math.log(w * p / (x1 * q))
        + sum(map(_stirling, (f1, z, x1, w)))
    )


def _stirling(x: float) -> float:
    xx = x * x
    return (13860 - (462 - (132 - (99 - 140 / xx) / xx) / xx) / xx) / x / 166320
