"""The rows that one fit sees."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from parity.models.common.parts import Floats
from parity.rlang.text.names import quote_name
from parity.rlang.values.vector import Vector
from parity.tuning.labels import taken
from parity.tuning.strata import Rows

#: caret's name for the response.
OUTCOME = ".outcome"

Columns = dict[str, Vector]


@dataclass(frozen=True)
class Sample:
    x: Columns
    #: Numbers or a factor, never missing.
    y: Vector
    weights: Floats | None = None
    #: The rows' labels, which only the final fit needs.
    index: pd.Index | None = None

    def __len__(self) -> int:
        return len(self.y.values)

    def take(self, rows: Rows) -> Self:
        weights = None if self.weights is None else self.weights[rows]
        index = None if self.index is None else self.index[rows]
        return type(self)(rows_of(self.x, rows), taken(self.y, rows), weights, index)

    def formula(self) -> str:
        return f"{OUTCOME} ~ {' + '.join(map(quote_name, self.x))}"

    def table(self) -> pd.DataFrame:
        return table_of(self.x | {OUTCOME: self.y}, self.index)


def rows_of(columns: Columns, rows: Rows) -> Columns:
    return {name: taken(vector, rows) for name, vector in columns.items()}


def table_of(columns: Columns, index: pd.Index | None = None) -> pd.DataFrame:
    return pd.DataFrame({name: array_of(v) for name, v in columns.items()}, index, copy=False)


def array_of(vector: Vector) -> Any:
    """Return a vector as a column that reads back the same."""
    if vector.kind == "numeric":
        return vector.values
    if vector.kind == "logical":
        return pd.arrays.BooleanArray(vector.values == 1, vector.missing)
    if vector.kind == "character":
        return np.array([None, *vector.levels], object)[vector.values]
    return pd.Categorical.from_codes(vector.values - 1, vector.levels, vector.kind == "ordered")
