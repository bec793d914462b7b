"""The rows that a model is fitted on: `subset`, `weights`, and what else is given for each row."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.base.errors import ControlError, DataError
from parity.models.common.inputs.tables import as_series
from parity.models.common.parts import Floats
from parity.rlang.formula.terms import parse_term
from parity.rlang.text.names import quote_name
from parity.rlang.values.columns import as_vector
from parity.rlang.values.vector import Vector

#: Rows are numbered in 32 bits.
MAX_ROWS = 2**31 - 1

Positions = NDArray[np.intp]


def check_table(data: Any) -> None:
    if not isinstance(data, pd.DataFrame):
        raise DataError(
            f"the data must be a pandas DataFrame, not {type(data).__name__}; "
            "parity.read_table reads one from a file"
        )


def retain(vector: Vector, rows: Positions | None) -> Vector:
    """Take these rows. Text has only the levels that remain."""
    if rows is None:
        return vector
    values, levels = vector.values[rows], vector.levels
    if vector.kind == "character":
        seen = np.bincount(values, minlength=len(levels) + 1)[1:] > 0
        values = np.concatenate(([0], np.cumsum(seen))).astype(np.int32)[values]
        levels = tuple(level for level, present in zip(levels, seen, strict=True) if present)
    return Vector(vector.kind, values, levels)


def _as_vector(name: str, values: Any, data: pd.DataFrame) -> Vector:
    """Read an argument that is a column's name, an R expression, or a sequence."""
    if isinstance(values, str):
        return parse_term(quote_name(values) if values in data.columns else values).evaluate(data)
    if np.ndim(values) != 1:
        raise ControlError(f"{name} must be a column name, an R expression or a flat sequence")
    return as_vector(as_series(values, name))


def per_row(name: str, values: Any, data: pd.DataFrame) -> Vector:
    vector = _as_vector(name, values, data)
    check_per_row(name, values, data)
    return vector


def check_per_row(name: str, values: Any, data: pd.DataFrame) -> None:
    if isinstance(values, str):
        return  # Evaluating an expression checks its length.
    if len(values) != len(data):
        raise DataError(f"{name} has {len(values)} values for {len(data)} rows")
    if isinstance(values, pd.Series) and not values.index.equals(data.index):
        raise DataError(
            f"{name} is a Series whose index is not the table's; "
            "use .reindex(data.index) to match by label or .to_numpy() to match by position"
        )


def subset_rows(subset: Any, data: pd.DataFrame) -> tuple[Positions, NDArray[np.bool_]]:
    """Return the chosen rows, and for each whether the choice was known: R deletes the others."""
    vector = _as_vector("subset", subset, data)
    if vector.kind == "logical":
        check_per_row("subset", subset, data)
        mask = vector.values
        rows = np.flatnonzero(mask != 0)
        return rows, mask[rows] == 1
    values = vector.values
    if vector.kind != "numeric" or not np.isin(np.abs(values), np.arange(1, len(data) + 1)).all():
        raise ControlError(
            "subset must be true or false for each row, or R's row numbers "
            f"from 1 to {len(data)}; for positions from 0, pass data.iloc[positions]"
        )
    rows = np.abs(values).astype(np.intp) - 1
    if (values < 0).any():
        if (values > 0).any():
            raise ControlError("subset mixes positive and negative row numbers")
        rows = np.delete(np.arange(len(data)), rows)
    return rows, np.ones(len(rows), bool)


def finite(name: str, vector: Vector, index: pd.Index) -> Floats:
    if vector.kind not in ("numeric", "logical"):
        raise DataError(f"{name} must be numbers, not {'text' if vector.coded else 'a matrix'}")
    bad = np.flatnonzero(~np.isfinite(vector.values))
    if len(bad):
        raise DataError(f"{name} has a missing or infinite value in row {index[bad[0]]}")
    return vector.values


def checked_weights(vector: Vector, index: pd.Index) -> Floats:
    weights = np.array(finite("weights", vector, index))
    if (weights < 0).any():
        row = int(np.argmax(weights < 0))
        raise DataError(f"weights must not be negative, but row {index[row]} has {weights[row]:g}")
    if not weights.any():
        raise DataError("all weights are zero")
    return weights
