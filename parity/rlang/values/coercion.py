"""The values inside a term, and R's conversions between their types."""

import datetime
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from parity.base.errors import DataError, ParityWarning
from parity.rlang.text.decimals import NUMBER, matches, read_doubles, trimmed
from parity.rlang.text.number_format import as_character
from parity.rlang.values.columns import MAX_INTEGER, as_vector, coded
from parity.rlang.values.robject import NA_REAL, doubles
from parity.rlang.values.vector import Kind, Vector

Floats = NDArray[np.float64]
#: The most elements that ``a:b`` may give, and the most intervals of ``cut``.
MAX_SEQUENCE = 1_000_000

_TRUTHS = dict.fromkeys(("T", "TRUE", "true", "True"), 1.0) | dict.fromkeys(
    ("F", "FALSE", "false", "False"), 0.0
)


class Refusal(DataError):
    """An operation that its operands do not allow. The evaluator adds where it stands."""


@dataclass(frozen=True)
class Value(Vector):
    """A vector with what R knows of it beyond its kind.

    Numbers keep R's NA apart from NaN, since ``factor`` and ``%in%`` tell them apart.
    """

    #: R writes the integer 100000 in full, and the double as 1e+05.
    integer: bool = False
    #: One of the column's dates, times or durations, if it holds such.
    moment: Any = None

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_factor(self) -> bool:
        return self.kind in ("factor", "ordered")

    @property
    def whole(self) -> bool:
        """Whether R computes with it as an integer."""
        return self.integer or self.kind == "logical"


def warn(message: str) -> None:
    warnings.warn(message, ParityWarning, stacklevel=2)


def numeric(values: ArrayLike, integer: bool = False) -> Value:
    return Value("numeric", np.asarray(values, np.float64), integer=integer)


def integers(values: Floats) -> Value:
    """Return whole numbers as R's integers, which have no NaN, no -0 and a limited range."""
    if (np.isfinite(values) & (np.abs(values) > MAX_INTEGER)).any():
        warn("a result is too large for R's integers and is missing; use as.numeric() first")
    return numeric(np.where(np.abs(values) <= MAX_INTEGER, values + 0.0, NA_REAL), integer=True)


def logical(truths: ArrayLike, missing: ArrayLike = False) -> Value:
    return Value("logical", np.where(missing, NA_REAL, np.asarray(truths, np.float64)))


def labelled(kind: Kind, positions: NDArray[Any], labels: Sequence[str]) -> Value:
    """Return ``labels[positions]``, where -1 is missing. Text keeps only the labels that occur."""
    if kind == "character":
        used = np.flatnonzero(np.bincount(positions + 1, minlength=1)[1:])
        renumbered = np.full(len(labels) + 1, -1)
        renumbered[used] = np.arange(len(used))
        positions, labels = renumbered[positions], [labels[at] for at in used.tolist()]
    vector = coded(kind, positions, labels)
    return Value(kind, vector.values, vector.levels)


def from_column(series: pd.Series) -> Value:
    vector = as_vector(series)
    if vector.coded:
        return Value(vector.kind, vector.values, vector.levels)
    missing = np.isnan(vector.values)
    values = np.where(missing, NA_REAL, vector.values)
    if vector.kind == "logical":
        return Value("logical", values)
    first = None if missing.all() else series.iloc[int(missing.argmin())]
    if isinstance(first, datetime.date | datetime.time | datetime.timedelta | np.datetime64):
        return Value("numeric", values, moment=first)
    whole = series.dtype.kind in "iu" or pd.api.types.infer_dtype(series) == "integer"
    return numeric(values, whole and not (np.abs(values) > MAX_INTEGER).any())


def numbers(value: Value) -> Floats:
    """Return the numbers of an operand that must be numeric or logical."""
    if value.coded:
        kind = "a factor" if value.is_factor else "text"
        example = f", such as {value.levels[0]!r}" if value.levels else ""
        raise Refusal(f"this needs numbers and was given {kind}{example}")
    return value.values


def by_level(value: Value, results: ArrayLike, missing: Any = NA_REAL) -> NDArray[Any]:
    """Spread one result per level over the rows."""
    return np.concatenate(([missing], np.asarray(results, type(missing))))[value.values]


def as_numeric(value: Value) -> Value:
    """R's ``as.numeric``: a factor gives its codes, and text the numbers that it spells."""
    if not value.coded:
        return numeric(value.values)
    if value.is_factor:
        return numeric(by_level(value, np.arange(len(value.levels)) + 1))
    cells = trimmed(pa.array(value.levels, pa.string()))
    valid = matches(cells, NUMBER)
    results = np.full(len(cells), NA_REAL)
    results[valid] = read_doubles(cells.filter(valid))
    if lost := cells.filter(~valid & ~matches(cells, "|NA")).to_pylist():
        warn(f"text that is not a number, such as {lost[0]!r}, became missing")
    return numeric(by_level(value, results))


def as_logical(value: Value) -> Value:
    if value.coded:
        truths = [_TRUTHS.get(level, NA_REAL) for level in value.levels]
        return Value("logical", by_level(value, truths))
    return logical(value.values != 0, value.missing)


def number_labels(value: Value) -> tuple[NDArray[Any], list[str]]:
    """Return each row's position among the ascending distinct numbers, and these as text."""
    distinct, positions = np.unique(value.values, return_inverse=True)
    positions[doubles(value.values).is_na()] = -1
    distinct = distinct[: positions.max(initial=-1) + 1].tolist()
    if value.kind == "logical":
        return positions, ["TRUE" if x else "FALSE" for x in distinct]
    if value.integer:
        return positions, [str(int(x)) for x in distinct]
    return positions, ["NaN" if x != x else as_character(x) for x in distinct]


def as_text(value: Value) -> Value:
    """R's ``as.character``."""
    if value.kind == "character":
        return value
    if value.is_factor:
        return labelled("character", value.values - 1, value.levels)
    return labelled("character", *number_labels(value))


def texts(value: Value) -> list[str | None]:
    """Return a short vector's elements as text."""
    text = as_text(value)
    return [text.levels[code - 1] if code else None for code in text.values.tolist()]


def combine(*parts: Value) -> Value:
    """R's ``c``: the elements in a row, in the most general of their types."""
    if not parts:
        raise Refusal("c() needs at least one value")
    if sum(map(len, parts)) > max(2 * max(map(len, parts)), MAX_SEQUENCE):
        raise Refusal(f"c() can give at most {MAX_SEQUENCE:,} values")
    if any(part.is_factor for part in parts):
        raise Refusal("c() cannot join factors in a formula")
    if not any(part.coded for part in parts):
        values = np.concatenate([part.values for part in parts])
        if all(part.kind == "logical" for part in parts):
            return Value("logical", values)
        return numeric(values, all(part.whole for part in parts))
    labels: list[str] = []
    positions = []
    for text in map(as_text, parts):
        positions.append(np.where(text.missing, -1, text.values + len(labels) - 1))
        labels += text.levels
    return labelled("character", np.concatenate(positions), labels)


def take(value: Value, rows: NDArray[Any]) -> Value:
    if value.kind == "character":
        return labelled("character", value.values[rows] - 1, value.levels)
    return Value(value.kind, value.values[rows], value.levels, value.integer, value.moment)


def recycled(value: Value, length: int) -> Value:
    """Repeat a short vector to the length, as R does."""
    if len(value) == length:
        return value
    if len(value) == 0:
        raise Refusal("this was given no values")
    if len(value) > 1 and length > 1:
        warn(f"{len(value)} values are repeated over {length} rows; %in% tests for any of several")
    return take(value, np.arange(length) % len(value))


def aligned(*parts: Value) -> list[Value]:
    lengths = [len(part) for part in parts]
    return [recycled(part, max(lengths) if all(lengths) else 0) for part in parts]


def single(value: Value, argument: str) -> float:
    """Return the one finite number that an argument must be."""
    if len(value) != 1 or value.coded or not np.isfinite(value.values[0]):
        raise Refusal(f"{argument} must be a single number, or TRUE or FALSE")
    return float(value.values[0])


def flag(value: Value | None, argument: str, default: bool) -> bool:
    return default if value is None else bool(single(value, argument))
