"""Data frames taken apart and put together by position, as R does and pandas does not."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.typing import DataFrameGroupBy

from parity.base.errors import DataError
from parity.rlang.text.names import made_unique
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.python_forms import R_CLASS
from parity.rlang.values.row_labels import only_counts, renumbered
from parity.rlang.values.shortcuts import own_cells
from parity.rlang.values.vectors import (
    Names,
    RValue,
    Unsupported,
    Vec,
    are_inside,
    joined,
    labels_of,
    matrix_of,
    text_index,
)

Columns = list[tuple[str, Vec]]
#: The key in `attrs` for the names of dplyr's grouping columns.
GROUPS = "r_groups"
#: The key in `attrs` for a table from readr, whose own class some functions keep and others drop.
FROM_READR = "r_from_readr"
#: The key in `attrs` that makes each row a group of its own.
ROWWISE = "r_rowwise"
#: The key in `attrs` for R's classes, such as Hmisc's "labelled", of columns that pandas holds as
#: plain ones, by their names. It lasts while such a column is as R left it.
OWN_CLASSES = "r_own_classes"
_ROW_NUMBER = re.compile(r"[1-9][0-9]{0,8}")


def column_names(data: pd.DataFrame) -> list[str]:
    return [str(name) for name in data.columns.tolist()]


def column_place(data: pd.DataFrame, name: Any) -> int | None:
    """Return at once the position from 0 of the only column with this name, if there is one."""
    if not isinstance(name, str) or not name or (names := data.columns).inferred_type != "string":
        return None
    try:
        return place if isinstance(place := names.get_loc(name), int) else None
    except KeyError:
        return None


def column_at(data: pd.DataFrame, place: int) -> pd.Series:
    """Return the column at a position from 0. pandas is quicker by name."""
    name = data.columns[place]
    return data.iloc[:, place] if column_place(data, name) is None else data[name]


def columns_of(data: pd.DataFrame) -> Columns:
    return [(str(name), lift(column).bare()) for name, column in data.items()]


def is_tibble(data: RValue) -> bool:
    """tibble's `is_tibble`: whether the value is a tibble."""
    return isinstance(data, pd.DataFrame) and data.attrs.get(R_CLASS) == "tibble"


def is_data_table(data: RValue) -> bool:
    """data.table's `is.data.table`: whether the value is a table of that package."""
    return isinstance(data, pd.DataFrame) and data.attrs.get(R_CLASS) == "data.table"


def as_data_table(data: pd.DataFrame) -> pd.DataFrame:
    """Return the table with the class of the package data.table, which has no row names."""
    result = data.reset_index(drop=True)
    result.attrs = {R_CLASS: "data.table"}
    return result


def marked(data: pd.DataFrame, tibble: bool, groups: Sequence[str] = ()) -> pd.DataFrame:
    """Return the table as a tibble, grouped or not, or as a plain data frame."""
    result = data.copy(deep=False)
    result.attrs = {R_CLASS: "tibble"} if tibble or groups else {}
    if groups:
        result.attrs[GROUPS] = list(groups)
    return result


def grouped_table(value: RValue) -> RValue:
    """Return pandas' ``groupby`` of a table as dplyr's grouped table, and all else as it is."""
    if not isinstance(value, DataFrameGroupBy):
        return value
    keys = value.keys if isinstance(value.keys, list) else [value.keys]
    if not all(isinstance(key, str) and key in value.obj.columns for key in keys):
        raise Unsupported("groups that are not given by the names of columns")
    return marked(numbered_anew(value.obj), True, keys)


@lru_cache(maxsize=64)
def _header(names: tuple[str, ...]) -> pd.Index:
    """A loop makes tables with the same names again and again."""
    return text_index(names)


def frame_of(
    columns: Iterable[tuple[str, Vec]], rows: pd.Index | None = None, like: Any = None
) -> pd.DataFrame:
    """Return columns of one length as a data frame, of the class and the groups of `like`."""
    pairs = list(columns)
    if rows is None:
        rows = pd.RangeIndex(len(pairs[0][1]) if pairs else 0)
    cells = {at: column.array() for at, (_, column) in enumerate(pairs)}
    result = pd.DataFrame(cells, rows)
    result.columns = _header(tuple(name for name, _ in pairs)).copy()
    result.attrs = dict(like.attrs) if is_frame(like) else {}
    result.attrs.pop(OWN_CLASSES, None)
    return result


def as_column(value: Any, rows: int) -> Vec:
    """Return a value that is to fill a column, repeated if its length divides the rows."""
    x = lift(value)
    if is_frame(value) or (len(x.dim) > 1 and x.dim[1] != 1):
        raise Unsupported("a column that is itself a matrix or a table")
    if len(x) != rows and (not len(x) or rows % len(x) or (len(x) > max(rows, 1))):
        raise DataError(f"the replacement has {len(x)} rows, and the data has {rows}")
    return x.bare().recycled(rows)


def with_column(data: pd.DataFrame, place: str | int, value: Any) -> pd.DataFrame:
    """Return the table with one column, named or counted from 0, set or, by None, removed."""
    count, at = data.shape[1], place if isinstance(place, int) else column_place(data, place)
    if at is None:
        at = [*column_names(data), place].index(place)
    if value is None:
        return data.iloc[:, [other for other in range(count) if other != at]]
    if at > count:
        raise DataError("the new column would leave a gap after the last one")
    if (cells := own_cells(value)) is None or len(cells) != len(data):
        cells = as_column(value, len(data)).array()
    result = data.copy(deep=False)
    if at < count:
        result.isetitem(at, cells)
        if own := result.attrs.get(OWN_CLASSES):
            changed = str(data.columns[at])
            result.attrs[OWN_CLASSES] = {name: own[name] for name in own if name != changed}
    else:
        result.insert(at, place if isinstance(place, str) else f"V{at + 1}", cells)
    return result


def take_labels(index: pd.Index, positions: NDArray[Any]) -> pd.Index:
    """Return the labels of the rows at positions from 0. Any other position is a row of NA."""
    if are_inside(positions, len(index)):
        return _distinct(index.take(positions))
    places = np.where((positions >= 0) & (positions < len(index)), positions, -1)
    return _distinct(text_index(lift([*labels_of(index), "NA"]).data[places]))


def _distinct(taken: pd.Index) -> pd.Index:
    if taken.dtype.kind in "iu" or taken.is_unique:
        return taken
    return text_index(made_unique([str(name) for name in taken]))


def take_rows(data: pd.DataFrame, positions: NDArray[Any]) -> pd.DataFrame:
    """Return the rows at positions from 0. Any other position gives a row of NA."""
    if are_inside(positions, len(data)):
        result = data.take(positions)
        if (labels := _distinct(result.index)) is not result.index:
            result.index = labels
        result.attrs.pop(OWN_CLASSES, None)
    else:
        taken = ((name, column.take(positions)) for name, column in columns_of(data))
        result = frame_of(taken, take_labels(data.index, positions), data)
    if is_data_table(data):
        return result.reset_index(drop=True)
    return numbered_anew(result) if is_tibble(data) else result


def numbered_anew(data: pd.DataFrame) -> pd.DataFrame:
    """Return the table with rows that R counts from the start."""
    return data.set_axis(renumbered(data.index))


def counted_anew(data: pd.DataFrame) -> pd.DataFrame:
    """Return the table with its rows counted from the start, unless their names are text."""
    return numbered_anew(data) if data.index.dtype.kind in "iu" else data


def row_index(names: Names | None, rows: int) -> pd.Index:
    """Return R's row names as pandas' labels, in which numbers count from 0."""
    if names is None:
        return pd.RangeIndex(rows)
    if all(name and _ROW_NUMBER.fullmatch(name) for name in names):
        return pd.Index([int(str(name)) - 1 for name in names], np.int64)
    return text_index(names)


def own_row_names(data: pd.DataFrame) -> Names | None:
    """Return the row names, unless they only count the rows."""
    return None if only_counts(data.index) else labels_of(data.index)


def frame_matrix(data: pd.DataFrame) -> Vec:
    """Return the cells of a data frame as one matrix. Any column of text makes them all text."""
    columns = [column for _, column in columns_of(data)]
    if any(column.type in ("character", "factor", "date") for column in columns):
        columns = [column.to("character") for column in columns]
    return matrix_like(data, joined(columns))


def matrix_like(data: pd.DataFrame, cells: Vec) -> Vec:
    """Return cells as a matrix with the rows and the columns of a data frame."""
    matrix = matrix_of(cells, *data.shape, own_row_names(data), [*column_names(data)])
    return matrix.but(row_labels=data.index)


def cells_of(value: Any) -> Vec:
    """Return a vector or a matrix as it is, and a data frame as a matrix."""
    return frame_matrix(value) if is_frame(value) else lift(value)


def cellwise(function: Callable[..., Vec], *operands: Any, as_matrix: bool = False) -> Any:
    """Apply a function of equally long vectors with R's recycling, and keep names and shape.

    A data frame gives a data frame or, with `as_matrix`, a matrix, as R's comparisons do.
    """
    if frames := [operand for operand in operands if is_frame(operand)]:
        return _over_columns(function, operands, frames[0], as_matrix)
    parts = [lift(operand) for operand in operands]
    sizes = [len(part.data) for part in parts]
    length = max(sizes) if all(sizes) else 0
    whole = [part for part in parts if len(part.data) == length]
    if len({part.dim for part in whole if len(part.dim) > 1}) > 1:
        raise DataError("the matrices have different shapes")
    with np.errstate(all="ignore"):
        result = function(*[part.recycled(length) for part in parts])
    return result.shaped_like(max(whole, key=_attributes) if whole[1:] else whole[0]).python()


def _attributes(x: Vec) -> tuple[bool, ...]:
    return bool(x.dim), any(x.dimnames), x.named, x.index is not None, bool(x.column)


def _over_columns(
    function: Callable[..., Vec], operands: Sequence[Any], data: pd.DataFrame, as_matrix: bool
) -> Any:
    rows, count = data.shape

    def split(operand: Any) -> list[Vec]:
        if not is_frame(operand):
            cells = lift(operand).bare().recycled(rows * count)
            return [cells.take(np.arange(rows) + rows * at) for at in range(count)]
        if operand.shape != data.shape:
            raise DataError("the data frames have different sizes")
        return [column for _, column in columns_of(operand)]

    with np.errstate(all="ignore"):
        results = [function(*parts) for parts in zip(*map(split, operands), strict=True)]
    names = column_names(data)
    if as_matrix:
        return matrix_like(data, joined(results)).python()
    return frame_of(zip(names, results, strict=True), data.index)
