"""The splitters of caret, caTools and rsample, with R's shapes and names. Rows count from 0."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.base.errors import ControlError, DataError
from parity.rlang.random_stream import Stream
from parity.rlang.values.vector import Vector
from parity.tuning.strata import Rows, fold_strata, partition_strata, rows_by_code

Resamples = dict[str, Rows]
Mask = NDArray[np.bool_]


def numbered(stem: str, items: Sequence[Rows]) -> Resamples:
    """Name the items ``Fold01``, ``Fold02`` and so on, with numbers of one width."""
    width = len(str(len(items)))
    return {f"{stem}{number:0{width}}": item for number, item in enumerate(items, 1)}


def mask_of(rows: Rows, n: int) -> Mask:
    mask = np.zeros(n, bool)
    mask[rows] = True
    return mask


def _draw(rows: Rows, size: int, stream: Stream, replace: bool = False) -> Rows:
    return rows[stream.positions(len(rows), size, replace)]


def partitions(y: Vector, times: int, p: float, groups: int | None, stream: Stream) -> Resamples:
    """Return ``createDataPartition(y, times, p, groups = groups)``."""
    if len(y.values) < 2:
        raise DataError("y must have at least 2 values to be split")
    strata = partition_strata(y, min(5, len(y.values)) if groups is None else groups)

    def drawn(rows: Rows) -> Rows:
        return rows if len(rows) == 1 else _draw(rows, math.ceil(len(rows) * p), stream)

    return numbered(
        "Resample", [np.sort(np.concatenate([*map(drawn, strata)])) for _ in range(times)]
    )


def fold_numbers(y: Vector, k: int, stream: Stream) -> NDArray[np.int64]:
    """Return ``createFolds(y, k, list = FALSE)``: folds from 1, and 0 for a missing label."""
    n = len(y.values)
    if k >= n:
        return np.arange(1, n + 1)
    folds = np.zeros(n, np.int64)
    for rows in fold_strata(y, k):
        rounds, spare = divmod(len(rows), k)
        numbers = np.concatenate((np.tile(np.arange(k), rounds), stream.positions(k, spare))) + 1
        folds[rows] = _draw(numbers, len(rows), stream) if rounds else numbers
    return folds


def folds(y: Vector, k: int, return_train: bool, stream: Stream) -> Resamples:
    """Return ``createFolds(y, k, returnTrain = return_train)``."""
    numbers = fold_numbers(y, k, stream)
    return numbered(
        "Fold", [np.flatnonzero((numbers == fold) != return_train) for fold in np.unique(numbers)]
    )


def multi_folds(y: Vector, k: int, times: int, stream: Stream) -> Resamples:
    """Return ``createMultiFolds(y, k, times)``, which are training rows."""
    width = len(str(times))
    return {
        f"{name}.Rep{repeat:0{width}}": rows
        for repeat in range(1, times + 1)
        for name, rows in folds(y, k, True, stream).items()
    }


def bootstraps(n: int, times: int, stream: Stream) -> Resamples:
    """Return ``createResample(y, times)`` for a y of length `n`."""
    return numbered("Resample", [np.sort(stream.positions(n, n, True)) for _ in range(times)])


def down_sampled(classes: Vector, stream: Stream) -> Rows:
    """Return the rows of ``downSample``, in its order. Those without a class are a last group."""
    unknown, *groups = rows_by_code(classes)
    size = min(map(len, groups))
    if size == 0:
        absent = classes.levels[[*map(len, groups)].index(0)]
        raise DataError(f"the class {absent!r} has no rows, so down-sampling would leave none")
    if 0 < len(unknown) < size:
        raise DataError(f"fewer rows lack a class than the {size:,} to draw; drop such rows")
    return np.concatenate([_draw(rows, size, stream) for rows in (*groups, unknown) if len(rows)])


def up_sampled(classes: Vector, stream: Stream) -> Rows:
    """Return the rows of ``upSample``, in its order."""
    unknown, *groups = rows_by_code(classes)
    size = max(map(len, groups))
    return np.concatenate(
        [
            np.append(rows, _draw(rows, max(size - len(rows), 0), stream, replace=True))
            for rows in (*groups, unknown)
            if len(rows)
        ]
    )


def split_marks(y: Vector, ratio: float, stream: Stream) -> Mask:
    """Return ``sample.split(y, ratio)``. For a data frame, y is the numbers of its columns."""
    n = len(y.values)
    if not 0 < ratio < n:
        raise ControlError(
            f"split_ratio must be a share above 0, or a count below {n:,}, not {ratio:g}"
        )
    marks, is_count = np.zeros(n, bool), ratio >= 1

    def mark(rows: Rows, count: int) -> None:
        marks[rows[np.argsort(stream.runif(len(rows)), kind="stable")[: max(count, 1)]]] = True

    distinct = pd.unique(y.values)
    if 2 * len(distinct) > n or len(distinct) == 1:
        mark(np.arange(n), math.floor((ratio if is_count else ratio * n) + 2.0**-23))
    else:
        appearance = pd.factorize(np.where(y.missing, np.nan, y.values))[0] + 1
        for rows in rows_by_code(Vector("factor", appearance))[1:]:
            mark(rows, round(len(rows) * (ratio / n if is_count else ratio)))
    if is_count and (surplus := marks.sum() - ratio):
        candidates = np.flatnonzero(marks == (surplus > 0))
        marks[_draw(candidates, int(abs(surplus)), stream)] = surplus < 0
    return marks


def training_rows(n: int, prop: float, strata: list[Rows] | None, stream: Stream) -> Rows:
    """Return the rows of ``training(initial_split(...))``, in its order."""
    if strata is None:
        rows = stream.positions(n, math.floor(n * prop))
    else:
        parts = [np.sort(_draw(rows, math.floor(len(rows) * prop), stream)) for rows in strata]
        rows = np.concatenate(parts)
    if len(rows) == 0:
        raise DataError(f"prop={prop:g} of {n:,} rows leaves none to train on")
    return rows


def v_folds(n: int, v: int, strata: list[Rows] | None, stream: Stream) -> Resamples:
    """Return the analysis rows of one repeat of ``vfold_cv``."""
    if not 2 <= v < n:
        raise ControlError(f"v must be at least 2, and less than the {n:,} rows, not {v}")
    numbers = np.empty(n, np.int64)
    for rows in strata or [np.arange(n)]:
        numbers[rows] = stream.folds(v, len(rows))
    if (numbers == 1).all():
        raise DataError("every stratum has one row, so the one fold leaves none to train on")
    return numbered("Fold", [np.flatnonzero(numbers != fold) for fold in np.unique(numbers)])
