"""The splitters of caret, caTools and rsample, with R's shapes. Rows count from 1."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from parity.porting.rlike.models.parts import offer_parts, plain_column
from parity.rlang.rng import shared_stream
from parity.rlang.runtime.arguments import count, number, text
from parity.rlang.runtime.stats.models import model_table
from parity.rlang.values.frames import counted_anew, marked, take_rows, with_column
from parity.rlang.values.keeping import row_by_row, unshared
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.vector import Vector
from parity.rlang.values.vectors import (
    RValue,
    Unsupported,
    integers,
    list_of,
    logicals,
    matrix_of,
    strings,
)
from parity.tuning import resamples, splits
from parity.tuning.labels import read_column
from parity.tuning.strata import Rows


def _outcome(y: Any) -> Vector:
    x = lift(y)
    return read_column("y", x.bare().series() if x.type == "date" else plain_column(y))


def _shaped(drawn: resamples.Resamples, as_list: Any = True) -> Any:
    if number(as_list):
        return {name: integers(rows + 1).python() for name, rows in drawn.items()}
    cells = integers(np.concatenate([*drawn.values()]) + 1)
    return matrix_of(cells, len(cells) // len(drawn), len(drawn), None, [*drawn]).python()


def create_data_partition(
    y: RValue, times: RValue = 1, p: RValue = 0.5, list: RValue = True, groups: RValue = None
) -> RValue:
    """caret's `createDataPartition`: the rows, from 1, of a share `p` of each class or range of
    `y`.
    """
    bounds = None if groups is None else count(groups)
    drawn = resamples.partitions(_outcome(y), count(times), number(p), bounds, shared_stream())
    return _shaped(drawn, list)


def create_folds(
    y: RValue, k: RValue = 10, list: RValue = True, return_train: RValue = False
) -> RValue:
    """caret's `createFolds`: the rows, from 1, of each of `k` folds or, without `list`, each row's
    fold.
    """
    if not number(list):
        return integers(resamples.fold_numbers(_outcome(y), count(k), shared_stream())).python()
    training = bool(number(return_train))
    return _shaped(resamples.folds(_outcome(y), count(k), training, shared_stream()))


def create_multi_folds(y: RValue, k: RValue = 10, times: RValue = 5) -> RValue:
    """caret's `createMultiFolds`: the training rows, from 1, of `k` folds that are drawn several
    times.
    """
    return _shaped(resamples.multi_folds(_outcome(y), count(k), count(times), shared_stream()))


def create_resample(y: RValue, times: RValue = 10, list: RValue = True) -> RValue:
    """caret's `createResample`: the rows, from 1, of samples that are drawn with replacement."""
    return _shaped(resamples.bootstraps(len(lift(y)), count(times), shared_stream()), list)


def down_sample(x: RValue, y: RValue, *, yname: RValue = "Class") -> pd.DataFrame:
    """caret's `downSample`: a table with as few rows of each class as the rarest has."""
    return _balanced(resamples.down_sampled, x, y, yname)


def up_sample(x: RValue, y: RValue, *, yname: RValue = "Class") -> pd.DataFrame:
    """caret's `upSample`: a table with as many rows of each class as the commonest has."""
    return _balanced(resamples.up_sampled, x, y, yname)


def _balanced(sampler: Any, x: Any, y: Any, yname: Any) -> pd.DataFrame:
    table, classes = model_table(x), lift(y)
    if table is None or classes.type != "factor" or text(yname) in table.columns:
        raise Unsupported("sampling of these values")
    splits.check_sampled_columns(table.columns)
    rows = sampler(_outcome(y), shared_stream())
    drawn = marked(table, tibble=False).take(rows).reset_index(drop=True)
    return with_column(drawn, text(yname), classes.take(rows))


@row_by_row("y")
def sample_split(y: RValue, split_ratio: RValue = 2 / 3) -> RValue:
    """caTools' `sample.split`: true for a share of each class.

    For a data frame it marks the columns.
    """
    labels = _outcome(np.arange(y.shape[1]) if is_frame(y) else y)
    return logicals(resamples.split_marks(labels, number(split_ratio), shared_stream())).python()


@dataclass(frozen=True, eq=False, repr=False)
class Split:
    """A table, and the positions of its rows to train on."""

    data: pd.DataFrame
    rows: Rows
    titles: str = "Training/Testing"

    def __repr__(self) -> str:
        total = len(self.data)
        return f"<{self.titles}/Total>\n<{len(self.rows)}/{total - len(self.rows)}/{total}>"


@dataclass(frozen=True, eq=False, repr=False)
class Folds:
    splits: dict[str, Split]

    def __repr__(self) -> str:
        sizes = {name: repr(split).split("\n")[1] for name, split in self.splits.items()}
        return "\n".join(f"{name} {size}" for name, size in sizes.items())


def _numbered(data: Any) -> pd.DataFrame:
    if not is_frame(data):
        raise Unsupported("a split of other than a data frame")
    return data.reset_index(drop=True)


def initial_split(
    data: RValue,
    prop: RValue = 0.75,
    strata: str | None = None,
    breaks: RValue = 4,
    pool: RValue = 0.1,
) -> Split:
    """rsample's `initial_split`: a table's rows, divided for `training` and `testing`."""
    bins: dict[str, Any] = {"breaks": count(breaks), "pool": number(pool)}
    rows = splits.initial_split(_numbered(data), number(prop), strata, **bins)[0].index
    return Split(unshared(data), rows.to_numpy())


def vfold_cv(
    data: RValue,
    v: RValue = 10,
    repeats: RValue = 1,
    strata: str | None = None,
    breaks: RValue = 4,
    pool: RValue = 0.1,
) -> Folds:
    """rsample's `vfold_cv`: a split of the table for each of `v` folds."""
    bins: dict[str, Any] = {"breaks": count(breaks), "pool": number(pool)}
    masks = splits.vfold_cv(_numbered(data), count(v), count(repeats), strata, **bins)
    titles = "Analysis/Assess"
    return Folds(
        {name: Split(unshared(data), np.flatnonzero(mask), titles) for name, mask in masks.items()}
    )


def _side(split: Any, is_training: bool) -> pd.DataFrame:
    if not isinstance(split, Split):
        raise Unsupported(f"the rows of a {type(split).__name__}")
    rows = split.rows if is_training else np.setdiff1d(np.arange(len(split.data)), split.rows)
    return counted_anew(take_rows(split.data, rows))


def training(x: RValue) -> pd.DataFrame:
    """rsample's `training` and `analysis`: the rows that a split has to train on."""
    return _side(x, True)


def testing(x: RValue) -> pd.DataFrame:
    """rsample's `testing` and `assessment`: the rows that a split holds out."""
    return _side(x, False)


offer_parts(
    Split,
    "a split",
    {
        "in_id": lambda split: integers(split.rows + 1).python(),
        "data": lambda split: split.data,
    },
)
offer_parts(
    Folds,
    "folds",
    {
        "splits": lambda folds: list_of(folds.splits.values()).python(),
        "id": lambda folds: strings(name.partition(".")[0] for name in folds.splits).python(),
    },
)
