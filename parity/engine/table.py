"""The predictors as the kernels see them, and their rows sorted once for a whole fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.engine.ahead import new_rows
from parity.engine.crew import Crew
from parity.engine.layout import COLUMN, Floats, Rows
from parity.engine.order import sort_column


class Table:
    """Columns of equal length: float64 values, or int32 codes from 1 where `levels` is not 0.

    It keeps the arrays alive, because the kernels know them only by address.
    """

    def __init__(
        self, arrays: Sequence[NDArray[Any]], levels: Sequence[int], cost: Floats | None = None
    ) -> None:
        self.arrays = [
            np.require(array, np.int32 if count else np.float64, ["C", "A"])
            for array, count in zip(arrays, levels, strict=True)
        ]
        self.n_rows = len(self.arrays[0])
        self.levels = list(levels)
        self.columns = np.zeros(len(levels), COLUMN)
        self.columns["address"] = [array.__array_interface__["data"][0] for array in self.arrays]
        self.columns["levels"] = levels
        self.columns["first_level"][1:] = np.cumsum(levels[:-1])
        self.columns["cost"] = 1.0 if cost is None else cost


@dataclass(frozen=True)
class Orders:
    """The lanes of all rows, and the length of each."""

    rows: Rows
    lengths: NDArray[np.int64]


def sort_table(table: Table, crew: Crew) -> Orders:
    """Sort every numeric column, and note each column's lane and whether it has gaps."""
    n, arrays, levels = table.n_rows, table.arrays, table.levels
    addresses = table.columns["address"].tolist()
    first_has_gaps = not levels[0] and not np.isfinite(arrays[0]).all()

    # A lane is named by its numeric column, or by None for the data order of all factors.
    # A first column with gaps needs a lane of its own beside lane 0.
    names = [None if count else j for j, count in enumerate(levels)]
    lane_of = {name: lane for lane, name in enumerate(dict.fromkeys(names), first_has_gaps)}
    rows = new_rows(len(lane_of) + first_has_gaps, n)
    lengths, distinct = np.full(len(rows), n), np.zeros(len(rows), np.int64)

    def fill(name: int | None) -> None:
        lane = lane_of[name]
        if name is None:
            rows[lane] = np.arange(n, dtype=np.uint32)
        elif name == 0 and first_has_gaps:
            sort_column(arrays[0], addresses[0], rows[0], with_missing=True)
            present = rows[0][np.isfinite(arrays[0])[rows[0]]]
            rows[lane, : len(present)], lengths[lane] = present, len(present)
            distinct[lane] = len(np.unique(arrays[0][present]))
        else:
            lengths[lane], distinct[lane] = sort_column(
                arrays[name], addresses[name], rows[lane], False
            )

    crew.each(fill, list(lane_of))
    table.columns["lane"] = lanes = [lane_of[name] for name in names]
    table.columns["distinct"], table.columns["ties"] = distinct[lanes], (distinct < lengths)[lanes]
    table.columns["gaps"] = [
        not array.all() if name is None else lengths[lane_of[name]] < n
        for name, array in zip(names, arrays, strict=True)
    ]
    return Orders(rows, lengths)
