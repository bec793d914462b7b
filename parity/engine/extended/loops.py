"""Loops that are interpreted until compiling them would pay."""

from collections.abc import Callable
from typing import Any

import numpy as np

from parity.engine.jit import kernel

# Interpreting this many values takes about as long as loading compiled code.
PATIENCE = 50_000


class Loop:
    """A function over arrays of integers, with one source and two ways to run.

    It is interpreted until it has been given `PATIENCE` values in all, and compiled from then on.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.interpreted = function
        self.compiled = kernel(function)
        self.seen = 0

    def expect(self, values: int) -> None:
        if values > PATIENCE:
            self.seen += values

    def __call__(self, values: int, *inputs: Any, out: tuple[Any, ...] = ()) -> Any:
        """Run on inputs that hold so many `values`. The arrays `out` follow them, to be filled."""
        self.seen += values
        if self.seen > PATIENCE:
            return self.compiled(*map(_read_only, inputs), *out)
        plain = [given.tolist() if isinstance(given, np.ndarray) else given for given in inputs]
        return self.interpreted(*plain, *out)


def _read_only(given: Any) -> Any:
    """Spare numba compiling twice, for arrays that may be written and those that may not."""
    if isinstance(given, np.ndarray):
        given = given.view()
        given.flags.writeable = False
    return given
