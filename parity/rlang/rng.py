"""R's random numbers, from one shared stream that cross-validation draws from too."""

from __future__ import annotations

import threading
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from parity.base.errors import DataError
from parity.rlang.random_stream import Stream

__all__ = [
    "Stream",
    "get_state",
    "rbinom",
    "rexp",
    "rnorm",
    "rpois",
    "runif",
    "sample",
    "sample_rows",
    "set_seed",
    "set_state",
    "shared_stream",
]

_shared: Stream | None = None
_creating = threading.Lock()


def shared_stream() -> Stream:
    """Return the stream of `set_seed`. Until that is called, the operating system seeds it."""
    global _shared
    with _creating:
        if _shared is None:
            _shared = Stream()
        return _shared


def set_seed(seed: int | None, sample_kind: str = "Rejection") -> None:
    """Seed the shared stream, as R's ``set.seed`` does.

    Parameters
    ----------
    seed
        A whole number, or None for a seed from the operating system.
    sample_kind
        "Rejection", or "Rounding" to repeat what R drew before version 3.6.0.

    Examples
    --------
    >>> set_seed(1, sample_kind="Rounding")
    >>> sample(10).tolist()
    [3, 4, 5, 7, 2, 8, 9, 6, 10, 1]
    """
    shared_stream().set_seed(seed, sample_kind)


def get_state() -> NDArray[np.int32]:
    """Return the shared stream's state as the 626 integers of R's ``.Random.seed``.

    Examples
    --------
    >>> set_seed(1)
    >>> get_state()[:3].tolist()
    [10403, 624, -169270483]
    """
    return shared_stream().get_state()


def set_state(state: ArrayLike) -> None:
    """Put the shared stream where `get_state`, or R's ``.Random.seed``, says.

    Examples
    --------
    >>> saved, first = get_state(), runif(1)
    >>> set_state(saved)
    >>> runif(1) == first
    array([ True])
    """
    shared_stream().set_state(state)


def sample(
    x: Any, size: float | None = None, replace: bool = False, prob: ArrayLike | None = None
) -> Any:
    """Draw what R's ``sample`` draws.

    Parameters
    ----------
    x
        A number, to draw from 1..x as in R, or a sequence of the items to draw from.
    size
        How many to draw; all by default. A fraction is cut off.
    replace
        Whether an item can be drawn again.
    prob
        A weight for each item. The weights need not sum to 1.

    Returns
    -------
    numpy.ndarray
        Or a Series with its labels, if `x` is one.

    Examples
    --------
    >>> set_seed(1)
    >>> sample(10, 3).tolist()
    [9, 4, 7]
    >>> set_seed(123)
    >>> sample(["train", "test"], 4, replace=True, prob=[0.7, 0.3]).tolist()
    ['train', 'test', 'train', 'test']
    """
    return shared_stream().sample(x, size, replace, prob)


def sample_rows(
    data: pd.DataFrame, size: float, replace: bool = False, prob: ArrayLike | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Split a table as R's ``i <- sample(nrow(d), size); d[i, ]; d[-i, ]`` does.

    Parameters
    ----------
    data
        The table.
    size, replace, prob
        As in `sample`. `size` is a number of rows, such as ``0.7 * len(data)``.

    Returns
    -------
    chosen, rest : DataFrame
        The rows drawn, in the order drawn, and the others in their own order. Both keep the index.

    Examples
    --------
    >>> set_seed(1)
    >>> chosen, rest = sample_rows(pd.DataFrame({"x": [10, 20, 30, 40, 50]}), 3)
    >>> chosen["x"].tolist(), rest["x"].tolist()
    ([10, 40, 30], [20, 50])
    """
    if not isinstance(data, pd.DataFrame | pd.Series):
        raise DataError(f"data must be a pandas DataFrame, not {type(data).__name__}")
    if isinstance(size, float) and 0 < size < 1:
        raise DataError(f"size is a number of rows; for a share, pass {size} * len(data)")
    rows = shared_stream().positions(len(data), size, replace, prob)
    left = np.ones(len(data), bool)
    left[rows] = False
    return data.iloc[rows], data.iloc[left]


def runif(n: int, min: ArrayLike = 0, max: ArrayLike = 1) -> NDArray[np.float64]:
    """Draw what R's ``runif`` draws.

    Parameters
    ----------
    n
        How many numbers to draw.
    min, max
        The limits. Sequences are repeated to the length `n`.

    Examples
    --------
    >>> set_seed(1)
    >>> runif(2).tolist()
    [0.2655086631421, 0.37212389963679016]
    """
    return shared_stream().runif(n, min, max)


def rnorm(n: int, mean: ArrayLike = 0, sd: ArrayLike = 1) -> NDArray[np.float64]:
    """Draw what R's ``rnorm`` draws.

    Parameters
    ----------
    n
        How many numbers to draw.
    mean, sd
        The mean and the standard deviation. Sequences are repeated to the length `n`.

    Examples
    --------
    >>> set_seed(1)
    >>> rnorm(2).tolist()
    [-0.6264538107423324, 0.18364332422208224]
    """
    return shared_stream().rnorm(n, mean, sd)


def rexp(n: int, rate: ArrayLike = 1) -> NDArray[np.float64]:
    """Draw what R's ``rexp`` draws: `n` waiting times with the mean 1 / `rate`.

    Examples
    --------
    >>> set_seed(1)
    >>> rexp(2).round(7).tolist()
    [0.7551818, 1.1816428]
    """
    return shared_stream().rexp(n, rate)


def rpois(n: int, lambda_: ArrayLike) -> NDArray[np.int64]:
    """Draw what R's ``rpois`` draws: `n` counts with the mean `lambda_`.

    Examples
    --------
    >>> set_seed(1)
    >>> rpois(5, 3).tolist()
    [2, 2, 3, 5, 2]
    """
    return shared_stream().rpois(n, lambda_)


def rbinom(n: int, size: ArrayLike, prob: ArrayLike) -> NDArray[np.int64]:
    """Draw what R's ``rbinom`` draws: `n` counts of successes in `size` trials of chance `prob`.

    Examples
    --------
    >>> set_seed(1)
    >>> rbinom(5, 1, 0.5).tolist()
    [0, 0, 1, 1, 0]
    """
    return shared_stream().rbinom(n, size, prob)
