"""Numbers as the scales package writes them on axes and bars."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from parity.rlang.values.vectors import lift, strings


def _precision(values: Any) -> float:
    """Return the coarsest power of ten that keeps the nearest two values apart."""
    distinct = np.unique(values[np.isfinite(values)])
    gap = np.diff(distinct).min() if len(distinct) > 1 else 0
    if gap < np.finfo(float).eps ** 0.5:
        return 1
    fine = 10 ** (np.floor(np.log10(gap)) - 1)
    return min(fine * 10 if (np.round(distinct / fine) % 10 == 0).all() else fine, 1)


def comma(
    x: Any,
    accuracy: Any = None,
    scale: Any = 1,
    prefix: str = "",
    suffix: str = "",
    big_mark: str = ",",
) -> Any:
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
    x: Any, accuracy: Any = None, scale: Any = 100, prefix: str = "", suffix: str = "%"
) -> Any:
    return comma(x, accuracy, scale, prefix, suffix, " ")


def dollar(
    x: Any, accuracy: Any = None, scale: Any = 1, prefix: str = "$", suffix: str = ""
) -> Any:
    if accuracy is None:
        values = lift(x).numbers() * scale
        values = values[np.isfinite(values)]
        accuracy = 0.01 if (values % 1).any() and np.abs(values).max() < 100_000 else 1
    return comma(x, accuracy, scale, prefix, suffix)


def label_comma(accuracy: Any = None, **options: Any) -> Callable[[Any], Any]:
    return partial(comma, accuracy=accuracy, **options)


def label_percent(accuracy: Any = None, **options: Any) -> Callable[[Any], Any]:
    return partial(percent, accuracy=accuracy, **options)


def label_dollar(accuracy: Any = None, **options: Any) -> Callable[[Any], Any]:
    return partial(dollar, accuracy=accuracy, **options)
