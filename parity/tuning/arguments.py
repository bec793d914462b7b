"""Checks of single arguments."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

from parity.base.errors import ControlError, did_you_mean

_MOST = 2**31 - 1


def count(name: str, value: Any, least: int = 1) -> int:
    if not isinstance(value, Real) or not least <= float(value) <= _MOST or float(value) % 1:
        raise ControlError(f"{name} must be a whole number, at least {least}, not {value!r:.40}")
    return int(float(value))


def share(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 < float(value) <= 1:
        raise ControlError(f"{name} must be a share, above 0 and at most 1, not {value!r:.40}")
    return float(value)


def one_of(name: str, value: Any, choices: Iterable[str]) -> str:
    """Return a choice that is spelt in full."""
    choices = list(choices)
    if not isinstance(value, str) or value not in choices:
        hint = did_you_mean(str(value), choices)
        raise ControlError(f"{name} must be one of {', '.join(choices)}, not {value!r:.40}.{hint}")
    return value
