"""Densities, probabilities and quantiles. They are SciPy's, so their last digits are not R's."""

from typing import Any

import numpy as np

from parity.rlang.runtime.base.operators import on_numbers
from parity.rlang.values.vectors import Unsupported


def _law(name: str, method: str, x: Any, *parameters: Any) -> Any:
    import scipy.stats

    def compute(values: Any, *given: Any) -> Any:
        law = getattr(scipy.stats, name)
        if np.isinf(given).any() or (np.isnan(law.support(*given)[0]) > np.isnan(sum(given))).any():
            raise Unsupported("a distribution at the limit of its parameters")
        return getattr(law, method)(values, *given)

    return on_numbers(compute, x, *parameters)


def _chance(name: str, lower_tail: bool, q: Any, *parameters: Any) -> Any:
    return _law(name, "cdf" if lower_tail else "sf", q, *parameters)


def _quantile(name: str, lower_tail: bool, p: Any, *parameters: Any) -> Any:
    return _law(name, "ppf" if lower_tail else "isf", p, *parameters)


def dnorm(x: Any, mean: Any = 0, sd: Any = 1, log: bool = False) -> Any:
    return _law("norm", "logpdf" if log else "pdf", x, mean, sd)


def pnorm(q: Any, mean: Any = 0, sd: Any = 1, lower_tail: bool = True) -> Any:
    return _chance("norm", lower_tail, q, mean, sd)


def qnorm(p: Any, mean: Any = 0, sd: Any = 1, lower_tail: bool = True) -> Any:
    return _quantile("norm", lower_tail, p, mean, sd)


def plogis(q: Any, location: Any = 0, scale: Any = 1, lower_tail: bool = True) -> Any:
    return _chance("logistic", lower_tail, q, location, scale)


def qlogis(p: Any, location: Any = 0, scale: Any = 1, lower_tail: bool = True) -> Any:
    return _quantile("logistic", lower_tail, p, location, scale)


def pt(q: Any, df: Any, *, lower_tail: bool = True) -> Any:
    return _chance("t", lower_tail, q, df)


def qt(p: Any, df: Any, *, lower_tail: bool = True) -> Any:
    return _quantile("t", lower_tail, p, df)


def pchisq(q: Any, df: Any, *, lower_tail: bool = True) -> Any:
    return _chance("chi2", lower_tail, q, df)


def qchisq(p: Any, df: Any, *, lower_tail: bool = True) -> Any:
    return _quantile("chi2", lower_tail, p, df)


def pf(q: Any, df1: Any, df2: Any, *, lower_tail: bool = True) -> Any:
    return _chance("f", lower_tail, q, df1, df2)


def qf(p: Any, df1: Any, df2: Any, *, lower_tail: bool = True) -> Any:
    return _quantile("f", lower_tail, p, df1, df2)


def dbinom(x: Any, size: Any, prob: Any, log: bool = False) -> Any:
    return _law("binom", "logpmf" if log else "pmf", x, size, prob)


def pbinom(q: Any, size: Any, prob: Any, lower_tail: bool = True) -> Any:
    return _chance("binom", lower_tail, q, size, prob)


def dpois(x: Any, lambda_: Any, log: bool = False) -> Any:
    return _law("poisson", "logpmf" if log else "pmf", x, lambda_)


def ppois(q: Any, lambda_: Any, lower_tail: bool = True) -> Any:
    return _chance("poisson", lower_tail, q, lambda_)
