"""Splitting rows as caret, caTools and rsample do. After the same seed, the rows are R's.

With `seed`, a function draws as after R's ``set.seed(seed)`` and leaves the shared stream alone.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from parity.base.errors import ControlError, DataError, did_you_mean
from parity.models.common.arguments import finite_number, refuse_unknown, stream_for
from parity.models.common.inputs.tables import as_table
from parity.models.common.rows import check_per_row
from parity.rlang.random_stream import Stream
from parity.rlang.values.vector import Vector
from parity.tuning import resamples
from parity.tuning.arguments import count, share
from parity.tuning.labels import as_classes, read_column
from parity.tuning.resamples import Mask, Resamples, mask_of
from parity.tuning.strata import Rows, rsample_strata


def _masks(named: Resamples, n: int) -> dict[str, Mask]:
    return {name: mask_of(rows, n) for name, rows in named.items()}


def create_data_partition(
    y: ArrayLike,
    *,
    p: float = 0.5,
    times: int = 1,
    groups: int | None = None,
    seed: int | None = None,
    **unknown: Any,
) -> Any:
    """Choose a share `p` of each class of `y`, as caret's ``createDataPartition`` does.

    Numbers are cut at `groups` quantiles, 5 by default, so into four classes.

    Returns
    -------
    array of bool
        True for the training rows. If `times` is above 1, a dict of such masks by name.

    Examples
    --------
    >>> create_data_partition(list("aaaabbbb"), p=0.5, seed=1).astype(int).tolist()
    [1, 0, 1, 0, 1, 1, 0, 0]
    """
    refuse_unknown(create_data_partition, unknown)
    vector, bounds = read_column("y", y), None if groups is None else count("groups", groups)
    drawn = resamples.partitions(
        vector, count("times", times), share("p", p), bounds, stream_for(seed)
    )
    masks = _masks(drawn, len(vector.values))
    return masks if times > 1 else masks["Resample1"]


def create_folds(
    y: ArrayLike, k: int = 10, *, seed: int | None = None, **unknown: Any
) -> NDArray[np.int64]:
    """Return each row's fold, from 1, as caret's ``createFolds(y, k, list = FALSE)`` does.

    The folds have like shares of each class of `y`. A row with a missing class gets fold 0.

    Examples
    --------
    >>> create_folds(list("aaaabbbb"), k=2, seed=1).tolist()
    [1, 1, 2, 2, 1, 1, 2, 2]
    """
    refuse_unknown(create_folds, unknown)
    return resamples.fold_numbers(read_column("y", y), count("k", k), stream_for(seed))


def create_multi_folds(
    y: ArrayLike, k: int = 10, times: int = 5, *, seed: int | None = None, **unknown: Any
) -> dict[str, Mask]:
    """Return a mask of training rows per fold and repeat, as caret's ``createMultiFolds`` does.

    Examples
    --------
    >>> list(create_multi_folds(list("aaaabbbb"), k=2, times=2, seed=1))
    ['Fold1.Rep1', 'Fold2.Rep1', 'Fold1.Rep2', 'Fold2.Rep2']
    """
    refuse_unknown(create_multi_folds, unknown)
    vector = read_column("y", y)
    drawn = resamples.multi_folds(vector, count("k", k), count("times", times), stream_for(seed))
    return _masks(drawn, len(vector.values))


def create_resample(
    y: ArrayLike, times: int = 10, *, seed: int | None = None, **unknown: Any
) -> Resamples:
    """Return bootstrap samples as caret's ``createResample`` does: positions for ``.iloc``.

    Examples
    --------
    >>> create_resample(list("abcde"), times=1, seed=1)["Resample1"].tolist()
    [0, 0, 1, 3, 4]
    """
    refuse_unknown(create_resample, unknown)
    n = len(read_column("y", y).values)
    return resamples.bootstraps(n, count("times", times), stream_for(seed))


def down_sample(
    x: pd.DataFrame, y: ArrayLike, *, yname: str = "Class", seed: int | None = None, **unknown: Any
) -> pd.DataFrame:
    """Draw as many rows of every class as the rarest has, as caret's ``downSample`` does.

    Returns those rows of `x`, numbered afresh, with `y` as the column `yname`.

    Examples
    --------
    >>> down_sample(pd.DataFrame({"x": [1, 2, 3]}), ["a", "a", "b"], seed=1)["x"].tolist()
    [1, 3]
    """
    refuse_unknown(down_sample, unknown)
    x, classes = _classified(x, y, yname)
    return _with_classes(x, classes, yname, resamples.down_sampled(classes, stream_for(seed)))


def up_sample(
    x: pd.DataFrame, y: ArrayLike, *, yname: str = "Class", seed: int | None = None, **unknown: Any
) -> pd.DataFrame:
    """Repeat rows until every class is as large as the commonest, as caret's ``upSample`` does.

    Returns those rows of `x`, numbered afresh, with `y` as the column `yname`.

    Examples
    --------
    >>> up_sample(pd.DataFrame({"x": [1, 2, 3]}), ["a", "a", "b"], seed=1)["x"].tolist()
    [1, 2, 3, 3]
    """
    refuse_unknown(up_sample, unknown)
    x, classes = _classified(x, y, yname)
    return _with_classes(x, classes, yname, resamples.up_sampled(classes, stream_for(seed)))


def check_sampled_columns(names: Any) -> None:
    if "y" in names:
        raise DataError(
            "caret would take the column 'y' for the classes and then drop it; leave it out if it "
            "is the classes, and rename it otherwise"
        )


def _classified(x: Any, y: Any, yname: str) -> tuple[pd.DataFrame, Vector]:
    table, classes = as_table(x), as_classes(read_column("y", y))
    check_per_row("y", y, table)
    check_sampled_columns(table.columns)
    if yname in table.columns:
        raise DataError(f"x has a column {yname!r} already; leave it out, or give another yname")
    if classes.missing.any():
        raise DataError(f"y is missing in row {table.index[classes.missing][0]}; drop such rows")
    return table, classes


def _with_classes(x: pd.DataFrame, classes: Vector, yname: str, rows: Rows) -> pd.DataFrame:
    labels = pd.Categorical.from_codes(
        classes.values[rows] - 1, classes.levels, ordered=classes.kind == "ordered"
    )
    return x.iloc[rows].reset_index(drop=True).assign(**{yname: labels})


def sample_split(
    y: ArrayLike, split_ratio: float = 2 / 3, *, seed: int | None = None, **unknown: Any
) -> Mask:
    """Return a mask of training rows, as caTools' ``sample.split`` does.

    `split_ratio` is a share of each value of `y` or, from 1 on, a number of rows in all.

    Examples
    --------
    >>> sample_split([0, 0, 0, 0, 1, 1], 0.5, seed=1).astype(int).tolist()
    [1, 1, 0, 0, 1, 0]
    """
    refuse_unknown(sample_split, unknown)
    ratio = finite_number("split_ratio", split_ratio)
    return resamples.split_marks(read_column("y", y), ratio, stream_for(seed))


def initial_split(
    data: pd.DataFrame,
    prop: float = 3 / 4,
    strata: str | None = None,
    *,
    breaks: int = 4,
    pool: float = 0.1,
    seed: int | None = None,
    **unknown: Any,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return ``training`` and ``testing`` of rsample's ``initial_split``. Both keep the index.

    Parameters
    ----------
    prop
        The share of the rows to train on.
    strata
        A column whose classes are each split in that share.
    breaks, pool
        Numbers are cut into `breaks` classes. A class with a share below `pool` joins the others.

    Examples
    --------
    >>> learn, test = initial_split(pd.DataFrame({"x": [10, 20, 30, 40]}), seed=1)
    >>> learn["x"].tolist(), test["x"].tolist()
    ([10, 30, 40], [20])
    """
    refuse_unknown(initial_split, unknown)
    data, stream = as_table(data), stream_for(seed)
    if share("prop", prop) == 1:
        raise ControlError("prop must be below 1, to leave rows for the test")
    groups = _strata(data, strata, breaks, pool, stream)
    rows = resamples.training_rows(len(data), prop, groups, stream)
    return data.iloc[rows], data.iloc[~mask_of(rows, len(data))]


def vfold_cv(
    data: pd.DataFrame,
    v: int = 10,
    repeats: int = 1,
    strata: str | None = None,
    *,
    breaks: int = 4,
    pool: float = 0.1,
    seed: int | None = None,
    **unknown: Any,
) -> dict[str, Mask]:
    """Return a mask of analysis rows per fold of rsample's ``vfold_cv``. See `initial_split`.

    Examples
    --------
    >>> list(vfold_cv(pd.DataFrame({"x": range(9)}), v=2, repeats=2, seed=1))
    ['Repeat1.Fold1', 'Repeat1.Fold2', 'Repeat2.Fold1', 'Repeat2.Fold2']
    """
    refuse_unknown(vfold_cv, unknown)
    data, stream, v = as_table(data), stream_for(seed), count("v", v, 2)
    repeats, named = count("repeats", repeats), {}
    for repeat in range(1, repeats + 1):
        prefix = f"Repeat{repeat:0{len(str(repeats))}}." if repeats > 1 else ""
        groups = _strata(data, strata, breaks, pool, stream)
        for name, rows in resamples.v_folds(len(data), v, groups, stream).items():
            named[prefix + name] = rows
    return _masks(named, len(data))


def _strata(
    data: pd.DataFrame, name: str | None, breaks: int, pool: float, stream: Stream
) -> list[Rows] | None:
    if name is None:
        return None
    if not pd.api.types.is_hashable(name) or name not in data.columns:
        hint = did_you_mean(str(name), map(str, data.columns))
        raise DataError(f"strata must be the name of a column, not {name!r:.40}.{hint}")
    column = read_column("strata", data[name])
    return rsample_strata(column, count("breaks", breaks), finite_number("pool", pool), stream)
