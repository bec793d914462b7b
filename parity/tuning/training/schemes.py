"""The ways of resampling, and the seeds of the fits."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from parity.base.errors import ControlError
from parity.rlang.random_stream import Stream
from parity.rlang.text.number_format import as_character
from parity.rlang.values.vector import Vector
from parity.tuning import resamples
from parity.tuning.arguments import count, one_of, share
from parity.tuning.strata import Rows

SCHEMES = ("boot", "cv", "repeatedcv", "LOOCV", "LGOCV", "none")
_LARGEST_SEED = 1_000_000


class _AllButOne(Mapping[str, Rows]):
    """Leave-one-out's training rows, made on demand: together they would be n squared."""

    def __init__(self, n: int) -> None:
        self.n = n

    def __len__(self) -> int:
        return self.n

    def __iter__(self) -> Iterator[str]:
        return (f"Fold{row:0{len(str(self.n))}}" for row in range(1, self.n + 1))

    def __getitem__(self, name: str) -> Rows:
        return np.delete(np.arange(self.n), int(name.removeprefix("Fold")) - 1)


class Scheme:
    """``trainControl``'s method, with its numbers checked and its defaults filled in."""

    def __init__(self, name: str, number: Any, repeats: Any, p: Any) -> None:
        self.name = one_of("resampling", name, SCHEMES)
        folded = name in ("cv", "repeatedcv")
        default, least = (10, 2) if folded else (25, 1)
        self.number = default if number is None else count("number", number, least)
        self.repeats = 1 if repeats is None else count("repeats", repeats)
        self.p = share("p", p)
        if self.repeats > 1 and name != "repeatedcv":
            raise ControlError(f"repeats needs resampling='repeatedcv', not {name!r}")

    def draw(self, y: Vector, stream: Stream) -> Mapping[str, Rows]:
        """Return each resample's training rows."""
        if self.name == "boot":
            return resamples.bootstraps(len(y.values), self.number, stream)
        if self.name == "cv":
            return resamples.folds(y, self.number, True, stream)
        if self.name == "repeatedcv":
            return resamples.multi_folds(y, self.number, self.repeats, stream)
        if self.name == "LGOCV":
            return resamples.partitions(y, self.number, self.p, None, stream)
        return _AllButOne(len(y.values)) if self.name == "LOOCV" else {}


def scheme_title(name: str, number: float, repeats: float, p: float, drawn: int) -> str:
    """Return the words after ``Resampling:``, for `drawn` resamples."""
    titles = {
        "boot": f"Bootstrapped ({drawn} reps)",
        "cv": f"Cross-Validated ({number:g} fold)",
        "repeatedcv": f"Cross-Validated ({number:g} fold, repeated {repeats:g} times)",
        "LOOCV": "Leave-One-Out Cross-Validation",
        "LGOCV": f"Repeated Train/Test Splits Estimated ({drawn} reps, "
        f"{as_character(round(p * 100, 1))}%)",
        "none": "None",
    }
    return titles.get(name, name)


def given_index(index: Any, n: int) -> Mapping[str, Rows]:
    """Read the caller's training rows: by name or in a list, each a mask or positions from 0."""
    if not isinstance(index, Mapping):
        index = resamples.numbered("Resample", index if isinstance(index, list | tuple) else [])
    if not index:
        raise ControlError("index must be a dict or a list of training rows, one per resample")
    return {str(name): _rows(name, np.asarray(rows), n) for name, rows in index.items()}


def _rows(name: str, given: Any, n: int) -> Rows:
    if given.dtype == bool and given.shape == (n,):
        given = np.flatnonzero(given)
    if given.size == 0:
        raise ControlError(f"the resample {name!r} of index has no rows to train on")
    if given.ndim != 1 or given.dtype.kind not in "iu" or given.min() < 0 or given.max() >= n:
        raise ControlError(
            f"the resample {name!r} of index must be a mask of the {n:,} rows that are used, "
            f"or positions from 0 to {n - 1:,}"
        )
    if resamples.mask_of(given, n).all():
        raise ControlError(f"the resample {name!r} of index holds no row out")
    return given


def fit_seeds(
    given: Sequence[Any] | None, n_resamples: int, fits: int, stream: Stream
) -> tuple[list[list[int]], int]:
    """Return the seeds of each resample's fits, and that of the final fit."""
    if given is None:
        drawn = stream.positions(_LARGEST_SEED, n_resamples * fits + 1) + 1
        return drawn[:-1].reshape(n_resamples, fits).tolist(), int(drawn[-1])
    listed = [np.ravel(seeds).tolist() for seeds in given] if np.iterable(given) else []
    if len(listed) <= n_resamples or min(map(len, listed[:-1])) < fits or not listed[-1]:
        raise ControlError(
            f"seeds must have {fits} for each of {n_resamples} resamples, then the final fit's"
        )
    least = -(2**31) + 1
    listed = [[count("a seed", seed, least) for seed in seeds] for seeds in listed]
    return listed[:n_resamples], listed[-1][0]


def skip_trial_draws(y: Vector, weighted: bool, class_probs: bool, stream: Stream) -> None:
    """Draw what caret does to try out the summary function. It shows only without resampling."""
    n = len(y.values)
    size = min(10, n)
    for _ in range(2):
        stream.positions(size if y.coded else n, size)
    stream.runif(size * len(y.levels) * int(class_probs))
    for _ in range(2 if weighted else 1):
        stream.positions(n, size)
