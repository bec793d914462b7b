"""R's vector, and the values that a ported lab holds for it. `lifting` is the way back.

============================== ==============================================================
R                              Python
============================== ==============================================================
NULL                           None
one element without a name     bool, number or str; NaN for a missing number, else ``pd.NA``
vector, factor, one-way table  Series. Arrays and plain lists of scalars are taken too.
matrix, two-way table          DataFrame with ``attrs["r_class"]``, or an array if unnamed
table or array of more ways    Series with a MultiIndex, or an array if unnamed
list                           dict if every element has a name of its own, else `RList`
data frame                     DataFrame. Row 1 has the label 0.
============================== ==============================================================

Python's own numbers are R's doubles, as R's literals are. NumPy's integers are R's integers.
A Series that has a name is a column, so its index labels rows and is not R's ``names``.
No function of the runtime changes its arguments, so values may share memory. None returns or keeps
the very DataFrame that it was given, which the lab may change; see `keeping`.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from parity.base.errors import DataError, ParityWarning
from parity.rlang.text.collate import sort_key
from parity.rlang.text.decimals import NUMBER, matches, read_doubles, trimmed
from parity.rlang.text.names import made_unique
from parity.rlang.values.columns import MAX_INTEGER
from parity.rlang.values.keeping import unshared
from parity.rlang.values.number_options import number_text
from parity.rlang.values.python_forms import R_CLASS, RList
from parity.rlang.values.robject import NA_REAL
from parity.rlang.values.row_labels import is_renumbered, renumbered, row_numbers

#: Only a formula has the last three, which are seconds. See `from_column`.
Type = Literal[
    "NULL", "logical", "integer", "double", "character", "list", "factor", "date",
    "time", "zoned time", "duration",
]  # fmt: skip
Floats = NDArray[np.float64]
Names = list[str | None]
#: A value of a lab: data in any of the Python forms above, a function, or a model. As in R, which
#: of these will do is known only when the lab runs.
RValue: TypeAlias = Any

NA = NA_REAL
#: R's NaN. pandas has one missing number for both, so every other NaN counts as NA.
NAN = np.array([0xFFF8000000000000], np.uint64).view(np.float64)[0]
#: The key in `attrs` that marks a Series whose row numbers are R's names, as a prediction's are.
NAMED = "r_named"
MOMENTS = ("date", "time", "zoned time", "duration")
_RANKS: tuple[Type, ...] = ("NULL", "logical", "integer", "double", "character", "list")
_UNDERLYING: dict[Type, Type] = {"factor": "integer", "date": "double"}
_TRUTHS = dict.fromkeys(("T", "TRUE", "true", "True"), 1.0) | dict.fromkeys(
    ("F", "FALSE", "false", "False"), 0.0
)


_WRITERS: dict[Type, Callable[[float], str]] = {
    "logical": lambda cell: "TRUE" if cell else "FALSE",
    "integer": lambda cell: str(int(cell)),
    "date": lambda cell: str(np.datetime64(int(cell), "D")),
}


class Unsupported(DataError):
    """Something that R can do and this runtime cannot."""


@dataclass(frozen=True, eq=False)
class Vec:
    """A vector or a list with R's attributes."""

    type: Type
    #: Objects for text (None is NA) and for lists. Otherwise float64, NaN where missing: a factor
    #: holds its codes from 1, and a date its days since 1970. A matrix is flat, column by column.
    data: NDArray[Any]
    levels: tuple[str, ...] = ()
    ordered: bool = False
    #: The names if `named`; else the row labels and the name of the column that it came from.
    index: pd.Index | None = None
    named: bool = False
    column: Any = None
    #: A matrix's or a table's sizes; the names along each side, or None; each side's title.
    dim: tuple[int, ...] = ()
    dimnames: tuple[Names | None, ...] = ()
    titles: tuple[str, ...] = ()
    is_table: bool = False
    #: pandas' labels for the rows of a matrix. They count only while they fit its `dimnames`.
    row_labels: pd.Index | None = None
    #: Some `data` with what `labelled` gives for it, if a column came with that.
    encoding: tuple[NDArray[Any], NDArray[np.intp], list[str]] | None = None
    #: Some `data` that is known to have no missing element.
    complete: NDArray[Any] | None = None

    def __len__(self) -> int:
        return len(self.data)

    def but(self, **changes: Any) -> Vec:
        other = object.__new__(Vec)  # dataclasses' `replace` would be much of a short loop's time.
        vars(other).update(vars(self), **changes)
        return other

    @property
    def is_number(self) -> bool:
        return self.type in ("integer", "double")

    @property
    def is_text(self) -> bool:
        """Whether it is text or a factor, which R compares by their labels."""
        return self.type in ("character", "factor")

    @property
    def missing(self) -> NDArray[np.bool_]:
        """R's ``is.na``."""
        if self.complete is self.data:
            return np.zeros(len(self.data), bool)
        if self.type == "list":
            return np.array([is_scalar(item) and pd.isna(item) for item in self.data], bool)
        return pd.isna(self.data) if self.type == "character" else np.isnan(self.data)

    @property
    def undefined(self) -> NDArray[np.bool_]:
        """R's ``is.nan``."""
        if self.type != "double":
            return np.zeros(len(self), bool)
        return np.ascontiguousarray(self.data).view(np.uint64) == NAN.view(np.uint64)

    @property
    def names(self) -> Names | None:
        if len(self.dim) == 1:
            return self.dimnames[0]
        return labels_of(self.index) if self.named and self.index is not None else None

    def with_names(self, names: Iterable[str | None] | None) -> Vec:
        if len(self.dim) == 1 and names is not None:
            return self.but(dimnames=(list(names),))
        index = None if names is None else text_index(names)
        return Vec(self.type, self.data, self.levels, self.ordered, index, names is not None)

    def bare(self) -> Vec:
        """Return the elements without names or shape. A factor keeps its levels."""
        return Vec(self.type, self.data, self.levels, self.ordered)

    def unnamed(self) -> Vec:
        """Return the elements without R's names or shape, but with labels for pandas to align."""
        return self.bare() if self.dim or (self.named and len(self) == 1) else self.but(named=False)

    def shaped_like(self, other: Vec) -> Vec:
        """Return these elements with the names and the shape of as many others."""
        return other.but(type=self.type, data=self.data, levels=self.levels, ordered=self.ordered)

    def named_like(self, other: Vec) -> Vec:
        """Like `shaped_like`, but of a matrix or a table it keeps only R's ``names``."""
        return self.with_names(other.names) if other.dim else self.shaped_like(other)

    def take(self, positions: NDArray[Any]) -> Vec:
        """Return the elements at positions from 0, with their names. Any other position is NA."""
        names = text_index(self.names or []) if len(self.dim) == 1 else self.index
        named = self.named or (len(self.dim) == 1 and self.names is not None)
        if are_inside(positions, len(self)):
            index = names[positions] if named and names is not None else None
            return Vec(self.type, self.data[positions], self.levels, self.ordered, index, named)
        inside = (positions >= 0) & (positions < len(self))
        data = np.full(len(positions), None if self.data.dtype == object else NA)
        data[inside] = self.data[positions[inside]]
        taken = Vec(self.type, data, self.levels, self.ordered)
        if (given := self.names) is None:
            return taken
        return taken.with_names(np.array([*given, None], object)[np.where(inside, positions, -1)])

    def recycled(self, length: int) -> Vec:
        if len(self) == length:
            return self
        if length and not len(self):
            raise DataError("a value of length zero cannot be repeated")
        times = -(-length // max(len(self), 1))
        data = self.data.repeat(times) if len(self) == 1 else np.tile(self.data, times)[:length]
        return Vec(self.type, data, self.levels, self.ordered)

    def to(self, type: Type) -> Vec:
        """Return the elements in a basic type, as ``as.numeric`` and its kin do. Names stay."""
        if type == self.type:
            return self
        return Vec(type, _converted(self, type)).shaped_like(self)

    def without_levels(self) -> Vec:
        """Return a factor as text, and anything else as it is."""
        return self.to("character") if self.type == "factor" else self

    def texts(self) -> Names:
        return self.to("character").data.tolist()

    def numbers(self) -> Floats:
        """Return the data of something that must be numeric or logical."""
        if self.type in ("NULL", "logical", "integer", "double"):
            return self.data
        labels = self.labelled()[1] if self.is_text else []
        example = f", such as {min(labels, key=sort_key)!r}" if labels else ""
        kind = "text" if self.type == "character" else f"a {self.type}"
        raise DataError(f"this needs numbers and was given {kind}{example}")

    def labelled(self) -> tuple[NDArray[np.intp], list[str]]:
        """Return each element's position among some labels, or -1 for NA, and those labels.

        They are a factor's levels, the distinct texts, or the distinct numbers in ascending order.
        """
        if self.type == "factor":
            return np.nan_to_num(self.data).astype(np.intp) - 1, list(self.levels)
        if self.encoding is not None and self.encoding[0] is self.data:
            return self.encoding[1:]
        if self.data.dtype == object:
            positions, texts = pd.factorize(self.to("character").data)
            return positions, texts.tolist()
        positions, distinct = pd.factorize(self.data, sort=True)
        labels = list(map(_WRITERS.get(self.type, number_text), distinct.tolist()))
        if (undefined := self.undefined).any():
            return np.where(undefined, len(labels), positions), [*labels, "NaN"]
        return positions, labels

    def grid(self) -> NDArray[Any]:
        return self.data.reshape(self.dim or (len(self), 1), order="F")

    def columns(self) -> list[tuple[str, Vec]]:
        """Return each column of a matrix with its name, which is empty if it has none."""
        pairs = zip(self.dimnames[1] or [""] * self.dim[1], self.grid().T, strict=True)
        return [(name or "", self.bare().but(data=column)) for name, column in pairs]

    def parts(self) -> list[tuple[str, Any]]:
        """Return each element of a list with its name, which is empty if it has none."""
        pairs = zip(self.names or [""] * len(self), self.data, strict=True)
        return [(name or "", part) for name, part in pairs]

    def items(self) -> list[Any]:
        """Return each element as R's ``x[[i]]`` gives it."""
        if self.type == "list":
            return list(map(unshared, self.data))
        if self.type in ("factor", "date"):
            return [self.bare().take(np.array([at])).python() for at in range(len(self))]
        return [_scalar(self.type, cell) for cell in self.data]

    def marked(self) -> Floats:
        """Return the numbers with R's own NA, which stays NA when pandas changes its sign."""
        missing = np.isnan(self.data)
        return np.where(missing & ~self.undefined, NA, self.data) if missing.any() else self.data

    def array(self) -> Any:
        """Return the elements as pandas holds them in a column."""
        if self.type == "list":
            return self.data
        if self.type == "double":
            return self.marked()
        missing = self.missing
        if self.type == "character":
            return pd.array(self.data, "string") if missing.all() else self.data
        if self.type == "date":
            days = np.floor(np.nan_to_num(self.data)).astype(np.int64).astype("M8[D]")
            return np.where(missing, np.datetime64("NaT", "D"), days)
        has_gaps = np.count_nonzero(missing)
        known = np.where(missing, 0, self.data) if has_gaps else self.data
        whole = known.astype(bool if self.type == "logical" else np.int64)
        if self.type == "factor":
            return pd.Categorical.from_codes(
                whole - 1, dtype=_factor_type(self.levels, self.ordered)
            )
        if not has_gaps:
            return whole
        masked = pd.arrays.BooleanArray if self.type == "logical" else pd.arrays.IntegerArray
        return masked(whole, missing)

    def series(self) -> pd.Series:
        if len(self.dim) == 1:
            result = pd.Series(self.array(), self._side(0))
            result.attrs[R_CLASS] = "table" if self.is_table else "array"
            return result
        is_column = self.index is not None and not self.named
        name = ("" if self.column is None else self.column) if is_column else None
        dtype = object if self.type == "list" else None
        cells = self.array()
        result = pd.Series(
            cells, self.index, dtype, name, copy=None if cells is self.data else False
        )
        if self.named and self.index is not None and self.index.dtype.kind in "iu":
            result.attrs[NAMED] = True
        return result

    def python(self) -> Any:
        """Return the value as a lab holds it."""
        if self.type == "NULL":
            return None
        if len(self.dim) > 1:
            return self._matrix()
        if self.type == "list":
            return as_list(list(self.data), self.names)
        is_plain = self.index is None and not self.dim and self.type in _RANKS
        # No scalar says that it is missing text, so that stays a Series.
        if is_plain and len(self) == 1 and self.data[0] is not None:
            return _scalar(self.type, self.data[0])
        return self.series()

    def labels(self) -> pd.Index | None:
        """Return a matrix's `row_labels`, if they are still those of its rows."""
        index, names = self.row_labels, self.dimnames[0]
        if index is None or len(self.dim) != 2 or len(index) != self.dim[0] or self.is_table:
            return None
        if names is None:
            return renumbered(index)
        is_plain = index.dtype.kind in "iu" and not isinstance(index, pd.RangeIndex)
        return index if is_plain and labels_of(index) == names else None

    def _side(self, axis: int) -> pd.Index:
        if not axis and not any(self.titles) and (labels := self.labels()) is not None:
            return labels
        names = self.dimnames[axis]
        side = pd.RangeIndex(self.dim[axis]) if names is None else text_index(names)
        title = self.titles[axis] if self.titles else ""
        return side.rename(title if title or self.is_table else None)

    def _many_ways(self) -> Any:
        if not any(self.dimnames) and isinstance(cells := self.array(), np.ndarray):
            return cells.reshape(self.dim, order="F")
        if not len(self) or any(side and len(set(side)) < len(side) for side in self.dimnames):
            raise Unsupported(
                "an array of more than two dimensions that is empty or repeats a name"
            )
        index = pd.MultiIndex.from_product([self._side(axis) for axis in range(len(self.dim))])
        result = pd.Series(Vec(self.type, self.grid().ravel()).array(), index)
        result.attrs[R_CLASS] = "table" if self.is_table else "array"
        return result

    def _matrix(self) -> Any:
        if self.type in ("list", "factor", "date"):
            raise Unsupported(f"an array of {len(self.dim)} dimensions and type {self.type}")
        if len(self.dim) > 2:
            return self._many_ways()
        cells = self.marked() if self.type == "integer" and self.missing.any() else self.array()
        if isinstance(cells, np.ndarray) and self.dimnames == (None, None) and not self.is_table:
            return cells.reshape(self.dim, order="F")
        result = grid_frame(cells, self._side(0), self._side(1))
        result.attrs[R_CLASS] = "table" if self.is_table else "matrix"
        if self.dimnames[0] is not None and is_renumbered(result.index):
            result.attrs[NAMED] = True
        return result


NULL = Vec("NULL", np.empty(0))


def warn(message: str) -> None:
    warnings.warn(message, ParityWarning, stacklevel=2)


def are_inside(positions: NDArray[Any], size: int) -> bool:
    """Tell whether all positions are from 0 to below `size`."""
    return not np.count_nonzero((positions < 0) | (positions >= size))


@lru_cache(maxsize=64)
def _factor_type(levels: tuple[str, ...], ordered: bool) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(text_index(levels), ordered)


def objects(items: Iterable[Any]) -> NDArray[np.object_]:
    return np.fromiter(items, object)


def doubles(values: Any) -> Vec:
    return Vec("double", np.asarray(values, float).reshape(-1))


def integers(values: Any) -> Vec:
    return Vec("integer", np.asarray(values, float).reshape(-1))


def within_integers(values: Floats) -> Vec:
    """Return whole numbers as R's integers, which have no NaN, no -0 and a limited range."""
    if (np.isfinite(values) & (np.abs(values) > MAX_INTEGER)).any():
        warn("a result is too large for R's integers and is missing; use as.numeric() first")
    return integers(np.where(np.abs(values) <= MAX_INTEGER, values + 0.0, NA))


def logicals(values: Any, missing: Any = False) -> Vec:
    return Vec("logical", np.where(missing, NA, np.asarray(values, float)).reshape(-1))


def strings(texts: Iterable[str | None]) -> Vec:
    return Vec("character", objects(texts))


def list_of(items: Iterable[Any], names: Iterable[str | None] | None = None) -> Vec:
    return Vec("list", objects(items)).with_names(names)


def matrix_of(cells: Vec, rows: int, columns: int, *dimnames: Names | None) -> Vec:
    """Return a matrix of cells that are given column by column."""
    return cells.without_levels().bare().but(dim=(rows, columns), dimnames=dimnames or (None, None))


def grid_frame(cells: Any, rows: pd.Index, columns: pd.Index, dtype: Any = None) -> pd.DataFrame:
    """Return an array of NumPy's or of pandas', given column by column, as a DataFrame."""
    size = len(rows)
    if isinstance(cells, np.ndarray):
        return pd.DataFrame(cells.reshape((size, len(columns)), order="F"), rows, columns, dtype)
    parts = {j: cells[j * size : (j + 1) * size] for j in range(len(columns))}
    return pd.DataFrame(parts, index=pd.RangeIndex(size)).set_axis(rows).set_axis(columns, axis=1)


def as_list(items: list[Any], names: Sequence[str | None] | None) -> Any:
    items = list(map(unshared, items))
    if names and all(names) and len(set(names)) == len(names):
        return dict(zip(names, items, strict=True))
    return RList(items, names)


def text_index(texts: Iterable[str | None]) -> pd.Index:
    return pd.Index(objects(texts))


def labels_of(index: pd.Index) -> Names:
    """Return labels as R's names. Row numbers count from 1 there, and the copies of a row too."""
    if index.dtype.kind not in "iu":
        return [None if pd.isna(label) else str(label) for label in index.tolist()]
    return list(made_unique([str(label + 1) for label in row_numbers(index).tolist()]))


def is_scalar(value: Any) -> bool:
    return value is not None and pd.api.types.is_scalar(value)


def joined(parts: Sequence[Vec]) -> Vec:
    """Return the elements in a row, in the most general of their types, as R's ``c`` does."""
    parts = [part for part in parts if part.type != "NULL"]
    if not parts:
        return NULL
    if all(part.type == "factor" for part in parts):
        levels = tuple(dict.fromkeys(level for part in parts for level in part.levels))
        ordered = all(part.ordered and part.levels == levels for part in parts)
        codes = np.concatenate([coded(part, levels) for part in parts])
        return Vec("factor", codes, levels, ordered)
    if parts[0].type == "date" and all(p.type == "date" or p.missing.all() for p in parts):
        return Vec("date", np.concatenate([part.to("double").data for part in parts]))
    if not any(part.type == "list" for part in parts):
        parts = [unclassed(part) for part in parts]
    type = most_general(parts)
    return Vec(type, np.concatenate([part.to(type).data for part in parts]))


def unclassed(x: Vec) -> Vec:
    """Return a factor's codes, a date's days, and anything else as it is."""
    return x if x.type in _RANKS else x.to(_UNDERLYING[x.type])


def most_general(parts: Iterable[Vec]) -> Type:
    return max((_UNDERLYING.get(part.type, part.type) for part in parts), key=_RANKS.index)


def coded(x: Vec, levels: Sequence[str]) -> Floats:
    """Return each element's place among the levels, from 1, and NA if it is none of them."""
    place = {level: at for at, level in reversed(list(enumerate(levels, 1)))}
    return by_label(x, lambda label: place.get(label, NA))


def by_label(x: Vec, number: Callable[[str], float]) -> Floats:
    """Return a number for each element, which is computed once for each label. NA stays."""
    positions, labels = x.labelled()
    return np.array([*map(number, labels), NA], float)[positions]


def _scalar(type: Type, cell: Any) -> Any:
    if type == "character":
        return pd.NA if cell is None else cell
    if cell != cell:
        return pd.NA if type == "logical" else cell
    return bool(cell) if type == "logical" else np.int64(cell) if type == "integer" else cell


def _converted(x: Vec, type: Type) -> NDArray[Any]:
    if type == "list":
        return objects(x.items())
    if x.type == "list":
        from parity.rlang.values.lifting import lift  # A list holds a lab's values.

        items = [lift(item) for item in x.data]
        if any(len(item) != 1 or item.type == "list" for item in items):
            raise Unsupported(f"a list of longer elements as {type}")
        return np.concatenate([_converted(unclassed(item), type) for item in [NULL, *items]])
    if type == "character" != x.type:
        positions, labels = x.labelled()
        return objects([*labels, None])[positions]
    if type == "logical" and x.is_text:
        return by_label(x, lambda label: _TRUTHS.get(label, NA))
    data = _spelled_numbers(x) if x.type == "character" != type else x.data
    if type == "logical":
        return np.where(np.isnan(data), NA, data != 0)
    return within_integers(np.trunc(data)).data if type == "integer" else data


def _spelled_numbers(x: Vec) -> Floats:
    positions, labels = x.labelled()
    cells = trimmed(pa.array(labels, pa.string()))
    valid = matches(cells, NUMBER)
    numbers = np.full(len(cells) + 1, NA)
    numbers[:-1][valid] = read_doubles(cells.filter(valid))
    if lost := cells.filter(~valid & ~matches(cells, "|NA")).to_pylist():
        warn(f"text that is not a number, such as {min(lost, key=sort_key)!r}, became missing")
    return np.where(np.isnan(numbers) & np.append(valid, False), NAN, numbers)[positions]
