"""A sequence from the caller, as the numbers or the classes that R would see."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import DataError
from parity.models.common.inputs.tables import as_series
from parity.rlang.values.columns import as_vector, coded, label_of, moment_type
from parity.rlang.values.vector import Vector


@dataclass(frozen=True)
class Moments(Vector):
    """Dates, times or durations, as numbers. To caret each distinct one is a class."""

    classes: Vector = field(kw_only=True)


def read_column(name: str, values: Any) -> Vector:
    """Return one flat, non-empty sequence as a vector."""
    if isinstance(values, pd.DataFrame):
        raise DataError(f"{name} must be one column, such as data['y'], not a whole table")
    if np.ndim(values) != 1:
        raise DataError(f"{name} must be a flat sequence, not {values!r:.40}")
    if len(values) == 0:
        raise DataError(f"{name} is empty")
    series = as_series(values, name)
    vector = as_vector(series)
    if (kind := moment_type(series, vector)) is None:
        return vector
    positions, distinct = pd.factorize(vector.values if kind == "duration" else series, sort=True)
    classes = as_vector(pd.Series(pd.Categorical.from_codes(positions, distinct)))
    return Moments("numeric", vector.values, classes=classes)


def read_pair(names: tuple[str, str], first: Any, second: Any) -> tuple[Vector, Vector]:
    """Return two sequences that describe the same rows."""
    vectors = read_column(names[0], first), read_column(names[1], second)
    if len(first) != len(second):
        raise DataError(f"{names[0]} has {len(first):,} values, but {names[1]} {len(second):,}")
    both_labelled = isinstance(first, pd.Series) and isinstance(second, pd.Series)
    if both_labelled and not first.index.equals(second.index):
        raise DataError(
            f"{names[0]} and {names[1]} have different indexes; use .reindex() on one to match "
            "by label, or .to_numpy() to match by position"
        )
    return vectors


def as_classes(vector: Vector) -> Vector:
    """Return a vector as codes. Numbers become classes in ascending order."""
    if vector.coded:
        return vector
    if isinstance(vector, Moments):
        return vector.classes
    positions, distinct = pd.factorize(vector.values, sort=True)
    if vector.kind == "logical":
        return coded("factor", positions, [label_of(bool(value)) for value in distinct])
    whole = (distinct == np.trunc(distinct)).all() and (np.abs(distinct) < 2**53).all()
    return coded("factor", positions, [label_of(int(x) if whole else x) for x in distinct])


def taken(vector: Vector, rows: Any) -> Vector:
    """Return some rows of a vector, with all its levels."""
    return Vector(vector.kind, vector.values[rows], vector.levels)
