"""Checking rpart's controls and filling in their defaults."""

import math
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parity.base.errors import ControlError, ParityWarning, did_you_mean
from parity.models.common.arguments import finite_number, numbers
from parity.models.common.parts import Floats, Ints
from parity.models.rpart.parts import Control
from parity.rlang.rng import Stream
from parity.rlang.values.columns import MAX_INTEGER

_DEFAULT = Control()

#: The range of each count, and what R puts in place of a value outside it, with a warning.
_RANGES: dict[str, tuple[int, int, int | None]] = {
    "minsplit": (0, MAX_INTEGER, None),
    "minbucket": (0, MAX_INTEGER, None),
    "maxdepth": (1, 30, None),
    "maxsurrogate": (0, MAX_INTEGER, None),
    "maxcompete": (0, MAX_INTEGER, 0),
    "usesurrogate": (0, 2, _DEFAULT.usesurrogate),
    "surrogatestyle": (0, 1, _DEFAULT.surrogatestyle),
    "xval": (0, MAX_INTEGER, 0),
}


def _count(name: str, value: Any) -> int:
    low, high, substitute = _RANGES[name]
    number = finite_number(name, value)
    if low <= number <= high:
        return int(number)
    limits = f"at least {low}" if number < low and high == MAX_INTEGER else f"from {low} to {high}"
    message = f"{name} must be {limits}, not {value!r}"
    if substitute is None or number > MAX_INTEGER:
        raise ControlError(message)
    warnings.warn(f"{message}; using {substitute}, as R does", ParityWarning, stacklevel=4)
    return substitute


def make_control(given: Mapping[str, Any]) -> Control:
    """Return the controls for the values that were given; `xval` must be a count."""
    values: dict[str, Any] = {}
    for name, value in given.items():
        values[name] = finite_number(name, value) if name == "cp" else _count(name, value)
    if "minbucket" not in given:
        values["minbucket"] = round(float(given.get("minsplit", _DEFAULT.minsplit)) / 3)
    elif "minsplit" not in given:
        values["minsplit"] = min(int(given["minbucket"] * 3), MAX_INTEGER)
    return Control(**values)


def cost_list(cost: Mapping[str, float], names: list[str]) -> list[float]:
    """Return a cost per predictor: 1 where none is given."""
    for name in cost:
        if name not in names:
            hint = did_you_mean(str(name), names)
            raise ControlError(f"cost names {name!r}, which is not a predictor.{hint}")
    return [cost.get(name, 1.0) for name in names]


def make_cost(cost: ArrayLike | Mapping[str, float], names: list[str]) -> Floats:
    if isinstance(cost, Mapping):
        cost = cost_list(cost, names)
    values = np.atleast_1d(numbers("cost", cost))
    if values.shape != (len(names),):
        raise ControlError(
            f"cost needs a number for each of {len(names)} predictors, not {values.size}"
        )
    for name, value in zip(names, values, strict=True):
        if not 0 < value < math.inf:
            raise ControlError(f"cost must be positive and finite, but is {value:g} for {name!r}")
    return values


def drawn_folds(k: int, n: int, stream: Stream) -> Ints:
    """Return each row's fold from 0, drawn as R draws them. One fold means no cross-validation."""
    return stream.folds(k, n) - 1 if k > 0 else np.zeros(n, np.int32)


def retained_labels(labels: ArrayLike, n: int, dropped: Ints) -> NDArray[Any]:
    """Return the fold labels of the retained rows, from labels for them or for all rows."""
    values = numbers("xval", labels)
    if values.shape == (n + len(dropped),):
        values = np.delete(values, dropped - 1)
    if values.shape != (n,):
        raise ControlError(
            f"xval must be a count or a fold label for each of {n} rows, not {values.size}"
        )
    if not np.isfinite(values).all():
        raise ControlError("xval has a missing fold label")
    return values


def given_folds(labels: ArrayLike, n: int, dropped: Ints) -> Ints:
    """Return each row's fold from 0. Every label is a fold, not only 1 to k as in R."""
    return np.unique(retained_labels(labels, n, dropped), return_inverse=True)[1].astype(np.int32)
