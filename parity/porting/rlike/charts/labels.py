"""Numbers as the scales package writes them on axes and bars."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, strings


def _precision(values: Any) -> float:
    """Return the coarsest power of ten that keeps the nearest two values apart."""
    distinct = np.unique(values[np.isfinite(values)])
    gap = np.diff(distinct).min() if len(distinct) > 1 else 0
    if gap < np.finfo(float).eps ** 0.5:
        return 1
    fine = 10 ** (np.floor(np.log10(gap)) - 1)
    return min(fine * 10 if (np.round(distinct / fine) % 10 == 0).all() else fine, 1)


def comma(
    x: RValue,
    accuracy: RValue = None,
    scale: RValue = 1,
    prefix: str = "",
    suffix: str = "",
    big_mark: str = ",",
) -> RValue:
    """scales' `comma`: numbers as text, with a mark between their thousands."""
    given = lift(x)
    accuracy = _precision(given.numbers() * scale) if accuracy is None else accuracy
    rounded = np.round(given.data / (accuracy / scale)) * (accuracy / scale) * scale
    decimals = max(int(-np.floor(np.log10(accuracy))), 0)

    def written(value: float) -> str:
        digits = f"{abs(value):,.{decimals}f}".replace(",", big_mark)
        return f"{'-' if value < 0 else ''}{prefix}{digits}{suffix}"

    texts = strings(None if np.isnan(value) else written(value) for value in rounded)
    return texts.with_names(given.names).python()


def percent(
    x: RValue, accuracy: RValue = None, scale: RValue = 100, prefix: str = "", suffix: str = "%"
) -> RValue:
    """scales' `percent`: shares as text, in per cent."""
    return comma(x, accuracy, scale, prefix, suffix, " ")


def dollar(
    x: RValue, accuracy: RValue = None, scale: RValue = 1, prefix: str = "$", suffix: str = ""
) -> RValue:
    """scales' `dollar`: numbers as text, after a dollar sign."""
    if accuracy is None:
        values = lift(x).numbers() * scale
        values = values[np.isfinite(values)]
        accuracy = 0.01 if (values % 1).any() and np.abs(values).max() < 100_000 else 1
    return comma(x, accuracy, scale, prefix, suffix)


def label_comma(accuracy: RValue = None, **options: Any) -> Callable[[Any], Any]:
    """scales' `comma_format` and `label_comma`: `comma` as a function with these options."""
    return partial(comma, accuracy=accuracy, **options)


def label_percent(accuracy: RValue = None, **options: Any) -> Callable[[Any], Any]:
    """scales' `percent_format` and `label_percent`: `percent` as a function with these options."""
    return partial(percent, accuracy=accuracy, **options)


def label_dollar(accuracy: RValue = None, **options: Any) -> Callable[[Any], Any]:
    """scales' `dollar_format` and `label_dollar`: `dollar` as a function with these options."""
    return partial(dollar, accuracy=accuracy, **options)
