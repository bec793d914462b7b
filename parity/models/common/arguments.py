"""Checks of the arguments that models share."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np

from parity.base.errors import ControlError, did_you_mean
from parity.engine.threads import usable_cores
from parity.models.common.parts import Floats
from parity.rlang.rng import Stream, shared_stream


def finite_number(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not math.isfinite(value):
        raise ControlError(f"{name} must be a finite number, not {value!r}")
    return float(value)


def numbers(name: str, values: Any) -> Floats:
    """Return a new array of doubles."""
    try:
        return np.array(values, np.float64)
    except (TypeError, ValueError) as error:
        raise ControlError(f"{name} must hold numbers: {error}") from None


def choose(name: str, given: Any, choices: Iterable[str]) -> Any:
    """Return the one choice that starts with `given`, as R's partial matching does."""
    choices = list(choices)
    matches = [c for c in choices if isinstance(given, str) and given and c.startswith(given)]
    if len(matches) != 1:
        hint = did_you_mean(str(given), choices)
        raise ControlError(f"{name} must be one of {', '.join(choices)}, not {given!r}.{hint}")
    return matches[0]


def thread_count(n_jobs: int | None) -> int:
    """Read `n_jobs`: None and -1 mean every usable core, -2 all but one, and so on."""
    if n_jobs is None:
        return usable_cores()
    if not isinstance(n_jobs, int | np.integer) or n_jobs == 0:
        raise ControlError(
            f"n_jobs must be a positive integer, or -1 for all cores, not {n_jobs!r}"
        )
    return int(n_jobs) if n_jobs > 0 else max(1, usable_cores() + 1 + int(n_jobs))


def stream_for(seed: int | Stream | None) -> Stream:
    if isinstance(seed, Stream):
        return seed
    return shared_stream() if seed is None else Stream(seed)
