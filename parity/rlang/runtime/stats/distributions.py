"""Densities, probabilities and quantiles. They are SciPy's, so their last digits are not R's."""

from typing import Any

import numpy as np

from parity.rlang.runtime.base.operators import on_numbers
from parity.rlang.values.vectors import RValue, Unsupported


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


def dnorm(x: RValue, mean: RValue = 0, sd: RValue = 1, log: bool = False) -> RValue:
    """stats' `dnorm`: the density of the normal distribution."""
    return _law("norm", "logpdf" if log else "pdf", x, mean, sd)


def pnorm(q: RValue, mean: RValue = 0, sd: RValue = 1, lower_tail: bool = True) -> RValue:
    """stats' `pnorm`: the chance that a normal variable is at most `q`."""
    return _chance("norm", lower_tail, q, mean, sd)


def qnorm(p: RValue, mean: RValue = 0, sd: RValue = 1, lower_tail: bool = True) -> RValue:
    """stats' `qnorm`: the quantiles of the normal distribution."""
    return _quantile("norm", lower_tail, p, mean, sd)


def plogis(q: RValue, location: RValue = 0, scale: RValue = 1, lower_tail: bool = True) -> RValue:
    """stats' `plogis`: the logistic function, which turns log odds into probabilities."""
    return _chance("logistic", lower_tail, q, location, scale)


def qlogis(p: RValue, location: RValue = 0, scale: RValue = 1, lower_tail: bool = True) -> RValue:
    """stats' `qlogis`: the inverse of `plogis`, which turns probabilities into log odds."""
    return _quantile("logistic", lower_tail, p, location, scale)


def pt(q: RValue, df: RValue, *, lower_tail: bool = True) -> RValue:
    """stats' `pt`: the chance that Student's t is at most `q`."""
    return _chance("t", lower_tail, q, df)


def qt(p: RValue, df: RValue, *, lower_tail: bool = True) -> RValue:
    """stats' `qt`: the quantiles of Student's t distribution."""
    return _quantile("t", lower_tail, p, df)


def pchisq(q: RValue, df: RValue, *, lower_tail: bool = True) -> RValue:
    """stats' `pchisq`: the chance that a chi-squared variable is at most `q`."""
    return _chance("chi2", lower_tail, q, df)


def qchisq(p: RValue, df: RValue, *, lower_tail: bool = True) -> RValue:
    """stats' `qchisq`: the quantiles of the chi-squared distribution."""
    return _quantile("chi2", lower_tail, p, df)


def pf(q: RValue, df1: RValue, df2: RValue, *, lower_tail: bool = True) -> RValue:
    """stats' `pf`: the chance that an F variable is at most `q`."""
    return _chance("f", lower_tail, q, df1, df2)


def qf(p: RValue, df1: RValue, df2: RValue, *, lower_tail: bool = True) -> RValue:
    """stats' `qf`: the quantiles of the F distribution."""
    return _quantile("f", lower_tail, p, df1, df2)


def dbinom(x: RValue, size: RValue, prob: RValue, log: bool = False) -> RValue:
    """stats' `dbinom`: the chance of just `x` successes in `size` trials."""
    return _law("binom", "logpmf" if log else "pmf", x, size, prob)


def pbinom(q: RValue, size: RValue, prob: RValue, lower_tail: bool = True) -> RValue:
    """stats' `pbinom`: the chance of at most `q` successes in `size` trials."""
    return _chance("binom", lower_tail, q, size, prob)


def dpois(x: RValue, lambda_: RValue, log: bool = False) -> RValue:
    """stats' `dpois`: the chance of just `x` events, where `lambda_` are expected."""
    return _law("poisson", "logpmf" if log else "pmf", x, lambda_)


def ppois(q: RValue, lambda_: RValue, lower_tail: bool = True) -> RValue:
    """stats' `ppois`: the chance of at most `q` events, where `lambda_` are expected."""
    return _chance("poisson", lower_tail, q, lambda_)
