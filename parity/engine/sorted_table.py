"""The predictors as the kernels see them, and their rows sorted once for a whole fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.engine.prefetch import new_rows
from parity.engine.records import COLUMN, Floats, Rows
from parity.engine.row_order import sort_column
from parity.engine.threads import ThreadPool


class Table:
    """Columns of equal length: float64 values, or int32 codes from 1 where `levels` is not 0.

    It keeps the arrays alive, because the kernels know them only by address.
    """

    def __init__(
        self, arrays: Sequence[NDArray[Any]], levels: Sequence[int], cost: Floats | None = None
    ) -> None:
        self.arrays = [
            _aligned(np.ascontiguousarray(array, np.int32 if count else np.float64))
            for array, count in zip(arrays, levels, strict=True)
        ]
        self.n_rows = len(self.arrays[0])
        self.levels = list(levels)
        self.columns = np.zeros(len(levels), COLUMN)
        self.columns["address"] = [array.__array_interface__["data"][0] for array in self.arrays]
        self.columns["levels"] = levels
        self.columns["first_level"][1:] = self.columns["levels"][:-1].cumsum()
        self.columns["cost"] = 1.0 if cost is None else cost


def _aligned(array: NDArray[Any]) -> NDArray[Any]:
    return array if array.flags.aligned else array.copy()


@dataclass(frozen=True)
class Orders:
    """The lists of all rows, and the length of each."""

    rows: Rows
    lengths: NDArray[np.int64]


def sort_table(table: Table, pool: ThreadPool) -> Orders:
    """Sort every numeric column, and note each column's list and whether it has gaps."""
    n, arrays, levels = table.n_rows, table.arrays, table.levels
    addresses = table.columns["address"].tolist()
    first_has_gaps = not levels[0] and not np.isfinite(arrays[0]).all()

    # A list is named by its numeric column, or by None for the data order of all factors.
    # A first column with gaps needs a list of its own beside list 0.
    names = [None if count else j for j, count in enumerate(levels)]
    list_of = {name: row_list for row_list, name in enumerate(dict.fromkeys(names), first_has_gaps)}
    rows = new_rows(n, len(list_of) + first_has_gaps, n)
    lengths, distinct = np.full(len(rows), n), np.zeros(len(rows), np.int64)

    def fill(name: int | None) -> None:
        row_list = list_of[name]
        if name is None:
            rows[row_list] = np.arange(n, dtype=rows.dtype)
        elif name == 0 and first_has_gaps:
            sort_column(arrays[0], addresses[0], rows[0], with_missing=True)
            present = rows[0][np.isfinite(arrays[0])[rows[0]]]
            rows[row_list, : len(present)], lengths[row_list] = present, len(present)
            distinct[row_list] = len(np.unique(arrays[0][present]))
        else:
            lengths[row_list], distinct[row_list] = sort_column(
                arrays[name], addresses[name], rows[row_list], False
            )

    pool.each(fill, list(list_of))
    table.columns["row_list"] = lists = [list_of[name] for name in names]
    table.columns["distinct"], table.columns["ties"] = distinct[lists], (distinct < lengths)[lists]
    table.columns["gaps"] = [
        not array.all() if name is None else lengths[list_of[name]] < n
        for name, array in zip(names, arrays, strict=True)
    ]
    return Orders(rows, lengths)
