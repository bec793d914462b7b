"""One stream of R's random numbers."""

import os
import threading
from collections.abc import Callable, Iterator
from numbers import Real
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from parity.base.errors import ControlError, did_you_mean
from parity.engine import twister
from parity.engine.twister import Floats, Indices
from parity.rlang import variates
from parity.rlang.values.columns import MAX_INTEGER

#: The first element of ``.Random.seed``: Mersenne-Twister and Inversion, with each sample kind.
_KIND_CODES = {"Rejection": 10403, "Rounding": 403}
_MOST_ITEMS = 4.5e15
# Above this many items, R draws a small sample with replacement and discards repeats.
_LARGE_POPULATION = 10**7
# Above this many items that are not very unlikely, R draws by Walker's alias method.
_ALIAS_ITEMS = 200
# The largest parameters for which the draws are known to be R's.
_MOST_EVENTS, _MOST_TRIALS, _MOST_VARIANCE = 10**9, 10**9, 4 * 10**6


class Stream:
    """R's default generator. Each call is atomic, so threads may share a stream.

    Parameters
    ----------
    seed
        As in R's ``set.seed``. None takes one from the operating system.
    sample_kind
        "Rejection", or "Rounding" for the ``sample`` of R before 3.6.0.

    Examples
    --------
    >>> Stream(1).sample(10).tolist()
    [9, 4, 7, 1, 2, 5, 3, 10, 6, 8]
    >>> Stream(123).folds(3, 8).tolist()
    [1, 2, 3, 3, 2, 1, 2, 1]
    """

    def __init__(self, seed: int | None = None, sample_kind: str = "Rejection") -> None:
        self._lock = threading.RLock()
        self._state = np.empty(twister.WORDS + 1, np.uint32)
        #: How often it has been seeded, which tells apart two visits to one state.
        self.seedings = 0
        self.set_seed(seed, sample_kind)

    def set_seed(self, seed: int | None, sample_kind: str = "Rejection") -> None:
        if not isinstance(sample_kind, str) or sample_kind not in _KIND_CODES:
            raise ControlError(
                f"sample_kind must be 'Rejection' or 'Rounding', not {sample_kind!r}."
                + did_you_mean(str(sample_kind), _KIND_CODES)
            )
        start = (
            int.from_bytes(os.urandom(4)) if seed is None else _whole(seed, "seed", -MAX_INTEGER)
        )
        with self._lock:
            self.sample_kind = sample_kind
            self.seedings += 1
            twister.seed_state(self._state, start)

    def get_state(self) -> NDArray[np.int32]:
        """Return the 626 integers of R's ``.Random.seed``."""
        with self._lock:
            return np.insert(self._state.view(np.int32), 0, _KIND_CODES[self.sample_kind])

    def set_state(self, state: ArrayLike) -> None:
        """Continue from R's ``.Random.seed``, whose NA stands for the word 2^31."""
        words = _floats(state, "the state")
        words = np.where(np.isnan(words), -(2**31), words)
        if len(words) != twister.WORDS + 2 or words[0] not in _KIND_CODES.values():
            raise ControlError(
                "the state must be the 626 integers of .Random.seed under R's default "
                "generators, Mersenne-Twister and Inversion"
            )
        whole = (words == np.trunc(words)) & (words >= -(2**31)) & (words < 2**31)
        if not (whole.all() and 0 < words[1] <= twister.WORDS and words[2:].any()):
            raise ControlError("the state is not one that R's generator can be in")
        with self._lock:
            self.sample_kind = "Rounding" if words[0] == _KIND_CODES["Rounding"] else "Rejection"
            self._state[:] = words[1:].astype(np.int32).view(np.uint32)

    def runif(self, n: int, min: ArrayLike = 0, max: ArrayLike = 1) -> Floats:
        """Return R's ``runif``. See `parity.runif`."""
        low, high = _parameters(n, min=min, max=max)
        if (high < low).any():
            raise ControlError("min must not be greater than max")
        drawn = low < high  # R uses no random number where there is no choice.
        low[drawn] += (high - low)[drawn] * self._uniforms(int(drawn.sum()))
        return low

    def rnorm(self, n: int, mean: ArrayLike = 0, sd: ArrayLike = 1) -> Floats:
        """Return R's ``rnorm``. See `parity.rnorm`."""
        centre, spread = _parameters(n, mean=mean, sd=sd)
        if (spread < 0).any():
            raise ControlError("sd must not be negative")
        drawn = spread > 0
        # The standard library's quantile function is Wichura's AS 241, as R's is.
        quantiles = map(NormalDist().inv_cdf, self._fine_uniforms(int(drawn.sum()), 27).tolist())
        centre[drawn] += spread[drawn] * np.fromiter(quantiles, np.float64)
        return centre

    def rexp(self, n: int, rate: ArrayLike = 1) -> Floats:
        """Return R's ``rexp``. See `parity.rexp`."""
        (rates,) = _parameters(n, rate=rate)
        if (rates <= 0).any():
            raise ControlError("rate must be positive")
        return (1 / rates) * self._variates(variates.exponential, len(rates))

    def rpois(self, n: int, lambda_: ArrayLike) -> Indices:
        """Return R's ``rpois``. See `parity.rpois`."""
        (means,) = _parameters(n, lambda_=lambda_)
        if ((means < 0) | (means > _MOST_EVENTS)).any():
            raise ControlError(f"lambda_ must be from 0 to {_MOST_EVENTS:,}")
        return self._variates(variates.poisson, len(means), means).astype(np.int64)

    def rbinom(self, n: int, size: ArrayLike, prob: ArrayLike) -> Indices:
        """Return R's ``rbinom``. See `parity.rbinom`."""
        trials, chances = _parameters(n, size=size, prob=prob)
        if ((trials < 0) | (trials > _MOST_TRIALS) | (trials != np.floor(trials))).any():
            raise ControlError(f"size must be a whole number from 0 to {_MOST_TRIALS:,}")
        if ((chances < 0) | (chances > 1)).any():
            raise ControlError("prob must be from 0 to 1")
        if (trials * chances * (1 - chances) > _MOST_VARIANCE).any():
            raise ControlError(
                f"size * prob * (1 - prob) must be at most {_MOST_VARIANCE:,}; "
                "beyond that, parity cannot promise R's draws"
            )
        return self._variates(variates.binomial, len(trials), trials, chances).astype(np.int64)

    def sample(
        self,
        x: Any,
        size: float | None = None,
        replace: bool = False,
        prob: ArrayLike | None = None,
    ) -> Any:
        """Return R's ``sample``. See `parity.sample`."""
        if isinstance(x, Real):
            return self.positions(_whole(x, "x", 0, _MOST_ITEMS), size, replace, prob) + 1
        if isinstance(x, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
            return x.take(self.positions(len(x), size, replace, prob))
        if isinstance(x, list | tuple | range):
            x = pd.Series(list(x)).to_numpy()  # numpy alone would turn [1, "a"] into text.
        if not isinstance(x, np.ndarray) or x.ndim != 1:
            raise ControlError(
                f"x must be a number or a sequence of items, not {type(x).__name__}; "
                "sample_rows draws the rows of a table"
            )
        return x[self.positions(len(x), size, replace, prob)]

    def positions(
        self,
        n: int,
        size: float | None = None,
        replace: bool = False,
        prob: ArrayLike | None = None,
    ) -> Indices:
        """Return ``sample.int(n, size, replace, prob) - 1``, to index with in Python."""
        size = _whole(n if size is None else size, "size")
        if not isinstance(replace, bool | np.bool_):
            raise ControlError(f"replace must be True or False, not {replace!r}")
        if size > n and not (replace and n):
            raise ControlError(
                f"cannot draw {size:,} of {n:,} items" + (" without replace=True" if n else "")
            )
        with self._lock:
            if prob is not None:
                p = _probabilities(prob, n, 1 if replace else size)
                return self._weighted_with(p, size) if replace else self._weighted_without(p, size)
            if replace:
                return self._indices(n, size, shrink=0)
            if n > _LARGE_POPULATION and size <= n / 2:
                return self._distinct(n, size)
            return self._dealt(np.arange(_whole(n, "x"), dtype=np.int32), size)

    def folds(self, k: int, n: int) -> NDArray[np.int32]:
        """Return the labels 1..k that rpart's cross-validation gives to `n` rows."""
        k, n = _whole(k, "the number of folds", 1), _whole(n, "the number of rows")
        labels = np.empty((-(-n // k), min(k, n)), np.int32)
        labels[:] = np.arange(1, min(k, n) + 1)
        with self._lock:
            return self._dealt(labels.ravel()[:n], n).astype(np.int32)

    def _uniforms(self, size: int) -> Floats:
        uniforms = np.empty(size)
        with self._lock:
            twister.fill_uniform(self._state, uniforms)
        return uniforms

    def _variates(self, draw: Callable[..., float], n: int, *parameters: Floats) -> Floats:
        """Draw numbers that each take as many uniforms as they need."""
        used = 0

        def ahead(state: NDArray[np.uint32]) -> Iterator[float]:
            nonlocal used
            block = np.empty(min(2 * n, 4096))
            while True:
                twister.fill_uniform(state, block)
                for uniform in block.tolist():
                    used += 1
                    yield uniform

        with self._lock:
            sources = [ahead(self._state.copy()).__next__] * n
            values = np.fromiter(
                map(draw, sources, *(one.tolist() for one in parameters)), float, n
            )
            self._uniforms(used)
        return values

    def _fine_uniforms(self, size: int, bits: int) -> Floats:
        """Return uniforms made of two each: `bits` bits from one, the rest from the next."""
        pairs = self._uniforms(2 * size)
        return (np.floor(2.0**bits * pairs[::2]) + pairs[1::2]) / 2.0**bits

    def _indices(self, n: int, size: int, shrink: int) -> Indices:
        if self.sample_kind == "Rounding":
            uniforms = self._uniforms(size) if n <= MAX_INTEGER else self._fine_uniforms(size, 25)
            return ((n - shrink * np.arange(size)) * uniforms).astype(np.int64)
        indices = np.empty(size, np.int64)
        twister.fill_indices(self._state, indices, n, shrink)
        return indices

    def _dealt(self, pool: NDArray[np.int32], size: int) -> Indices:
        drawn = self._indices(len(pool), size, shrink=1)
        twister.deal(pool, drawn)
        return drawn

    def _distinct(self, n: int, size: int) -> Indices:
        drawn = np.empty(0, np.int64)
        while len(drawn) < size:
            drawn = pd.unique(np.append(drawn, self._indices(n, size - len(drawn), shrink=0)))
        return drawn

    def _weighted_without(self, p: Floats, size: int) -> Indices:
        items, drawn = np.arange(len(p)), np.empty(size, np.int64)
        twister.sort_descending(p, items)
        twister.deal_weighted(p, items, self._uniforms(size), drawn)
        return drawn

    def _weighted_with(self, p: Floats, size: int) -> Indices:
        n = len(p)
        items, q = np.arange(n), n * p
        if (q > 0.1).sum() <= _ALIAS_ITEMS:
            twister.sort_descending(p, items)
            return items[np.searchsorted(np.cumsum(p)[:-1], self._uniforms(size))]
        small, alias = q < 1, items.copy()
        if small.any() and not small.all():
            twister.fill_aliases(
                q, np.append(items[small], items[~small][::-1]), int(small.sum()), alias
            )
        if self.sample_kind == "Rounding":
            scaled = n * self._uniforms(size)
            drawn = scaled.astype(np.int64)
            return np.where(scaled < q[drawn] + drawn, drawn, alias[drawn])
        drawn, uniforms = np.empty(size, np.int64), np.empty(size)
        twister.fill_index_uniform_pairs(self._state, n, drawn, uniforms)
        return np.where(uniforms < q[drawn], drawn, alias[drawn])


def _whole(value: Any, name: str, least: int = 0, most: float = MAX_INTEGER) -> int:
    """Cut the fraction off a number, as R does."""
    if not (isinstance(value, Real) and least <= value < most + 1):  # type: ignore[operator]
        raise ControlError(
            f"{name} must be a number from {least:,} to {most:,.0f}, not {value!r:.60}"
        )
    return int(value)  # type: ignore[call-overload]


def _floats(values: Any, name: str) -> Floats:
    try:
        given = np.atleast_1d(values)
        if given.ndim == 1 and given.dtype.kind in "fiubO":
            return np.where(pd.isna(given), np.nan, given).astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        pass
    raise ControlError(f"{name} must be a number or a sequence of numbers")


def _parameters(n: int, **given: ArrayLike) -> list[Floats]:
    """Return each parameter of a distribution, repeated to `n` values."""
    n = _whole(n, "n")
    repeated = []
    for name, values in given.items():
        numbers = _floats(values, name)
        if not (len(numbers) and np.isfinite(numbers).all()):
            raise ControlError(f"{name} must be finite")
        repeated.append(np.tile(numbers, -(-n // len(numbers)))[:n])
    return repeated


def _probabilities(prob: ArrayLike, n: int, needed: int) -> Floats:
    weights = _floats(prob, "prob")
    if len(weights) != n:
        raise ControlError(f"prob has {len(weights):,} values for {n:,} items")
    with np.errstate(over="ignore"):
        total = np.cumsum(np.append(0, weights))[-1]  # A running sum, where numpy's is pairwise.
    if not np.isfinite(total) or (weights < 0).any():
        raise ControlError("prob must be finite and not negative")
    if (positive := (weights > 0).sum()) < max(needed, 1):
        raise ControlError(
            f"prob has {positive:,} positive values, and {max(needed, 1):,} are needed"
        )
    return weights / total
