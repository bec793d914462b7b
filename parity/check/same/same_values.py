"""Compare the structure and the labels of two values, down to their cells."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from parity.bridge.results import python_value
from parity.check.same.same_cells import (
    REORDERED_ROWS,
    TRANSPOSED,
    Cells,
    Difference,
    Locate,
    Tolerance,
    Words,
    cells_of,
    compare_cells,
    matches,
    sort_keys,
)
from parity.check.same.same_forests import compare_forest_parts
from parity.check.same.same_trees import compare_tree_parts
from parity.forest.model import Forest
from parity.rlang.values.python_forms import RList
from parity.rlang.values.robject import RObject
from parity.rlang.values.to_r import is_default, is_row_numbers, label_of
from parity.tree.model import Tree

_SEQUENCES = list | tuple | range


@dataclass(frozen=True)
class _Grid:
    """A scalar, a vector or an array, with the labels of each axis and the way to them."""

    cells: Cells
    axes: tuple[pd.Index | None, ...]
    axis_paths: tuple[str, ...]
    locate: Locate


def compare_values(ours: Any, theirs: Any, path: str, tolerance: Tolerance) -> list[Difference]:
    """Return the differences of two values, which are found at `path` in the whole."""
    ours, theirs = (python_value(v) if isinstance(v, RObject) else v for v in (ours, theirs))

    def both(kind: Any) -> bool:
        return isinstance(ours, kind) and isinstance(theirs, kind)

    if ours is None and theirs is None:
        return []
    if both(Tree):
        return [replace(d, path=path + d.path) for d in compare_tree_parts(ours, theirs)]
    if both(Forest):
        return [replace(d, path=path + d.path) for d in compare_forest_parts(ours, theirs)]
    if both(pd.DataFrame):
        return _frames(ours, theirs, path, tolerance)
    our_grid, their_grid = _grid(ours), _grid(theirs)
    if our_grid and their_grid:
        return _grids(our_grid, their_grid, path, tolerance)
    # A plain list of scalars can stand for R's vector or for R's list.
    listed = (_is_list(ours) or not our_grid) and (_is_list(theirs) or not their_grid)
    if listed or both(pd.Series):
        our_items, their_items = _items(ours), _items(theirs)
        if our_items and their_items:
            return _lists(our_items, their_items, path, tolerance)
    return [Difference(path, _summary(ours, our_grid), _summary(theirs, their_grid))]


def _summary(value: Any, grid: _Grid | None) -> Any:
    if value is None or (grid and not hasattr(value, "__len__")) or isinstance(value, str):
        return value
    if isinstance(value, Tree | Forest):
        return Words(f"a {type(value).__name__}")
    return Words(
        f"{type(value).__name__} of {_size(getattr(value, 'shape', None) or (len(value),))}"
    )


def _size(shape: tuple[int, ...]) -> str:
    return f"length {shape[0]:,}" if len(shape) == 1 else f"shape {tuple(shape)}"


# Labels.


def _plain(label: Any) -> Any:
    return label.item() if isinstance(label, np.generic) else label


def _texts(index: pd.Index) -> list[str | None]:
    return [str(label) if isinstance(label, tuple) else label_of(label) for label in index.tolist()]


def _only_counts(index: pd.Index | None) -> bool:
    """R labels rows "1", "2", ... when they have no names, as pandas does 0, 1, ..."""
    if index is None or is_default(index):
        return True
    if index.name is not None:
        return False
    return index.dtype.kind == "O" and index.tolist() == list(map(str, range(1, len(index) + 1)))


def _row_labels(
    ours: pd.Index | None, theirs: pd.Index | None, path: str
) -> tuple[list[Difference], Any]:
    """Like `_labels`, but row numbers are not compared: each language has its own."""
    if all(axis is None or is_row_numbers(axis) or _only_counts(axis) for axis in (ours, theirs)):
        return [], None
    if ours is not None and theirs is not None:
        # R writes the row numbers as text in the names of residuals and predictions.
        for numbers, names in ((ours, theirs), (theirs, ours)):
            as_text = is_row_numbers(numbers) and names.name is None and names.dtype.kind == "O"
            if as_text and _texts(numbers + 1) == _texts(names):
                return [], None
    return _labels(ours, theirs, path)


def _labels(
    ours: pd.Index | None, theirs: pd.Index | None, path: str
) -> tuple[list[Difference], Any]:
    """Compare two axes of one length. If they differ only in order, say which of theirs is each."""
    if _only_counts(ours) and _only_counts(theirs):
        return [], None
    if ours is None or theirs is None:
        shown = [Words("no labels") if axis is None else axis.tolist() for axis in (ours, theirs)]
        hint = "Only one side has labels: add them, or drop them with .to_numpy() or R's unname()."
        return [Difference(path, shown[0], shown[1], hint)], None
    if ours.dtype == theirs.dtype and ours.equals(theirs):
        return [], None
    a, b = _texts(ours), _texts(theirs)
    if a == b:
        return [], None
    hint, order = "", None
    if len(set(a)) == len(a) and set(a) == set(b):
        position = {label: at for at, label in enumerate(b)}
        hint, order = "The labels are the same, in another order.", [position[label] for label in a]
    elif ours.dtype.kind in "iu" and b in (_texts(ours + 1), _texts(ours - 1)):
        hint = "The labels are off by one: R counts from 1 and Python from 0."
    return [Difference(path, ours.tolist(), theirs.tolist(), hint)], order


def _subscript(axes: tuple[pd.Index, ...], position: tuple[int, ...]) -> str:
    labels = [_plain(axis[at]) for axis, at in zip(axes, position, strict=True)]
    if all(axis.is_unique for axis in axes) and all(type(v) in (str, int) for v in labels):
        return f".loc[{', '.join(map(repr, labels))}]"
    return f".iloc[{', '.join(map(str, position))}]"


# Vectors and arrays.


def _by_position(position: tuple[int, ...]) -> str:
    return f"[{', '.join(map(str, position))}]"


def _grid(value: Any) -> _Grid | None:
    if value is None or isinstance(value, Tree | Forest | Mapping | RList):
        return None
    if isinstance(value, pd.Series):
        cells, index = cells_of(value), (value.index,)
        return _grid_of(cells, index, (".index",), lambda at: _subscript(index, at))
    if isinstance(value, pd.DataFrame):
        columns = [column for _, column in value.items()] or [pd.Series([], dtype=object)]
        cells, axes = _shaped(pd.concat(columns), value.shape), (value.index, value.columns)
        return _grid_of(cells, axes, (".index", ".columns"), lambda at: _subscript(axes, at))
    if "xarray" in sys.modules and isinstance(value, sys.modules["xarray"].DataArray):
        labels = tuple(value.indexes.get(title) for title in value.dims)
        paths = tuple(f".get_index({title!r})" for title in value.dims)
        cells = _shaped(value.to_numpy().ravel(order="F"), value.shape)
        return _grid_of(cells, labels, paths, _by_position)
    if isinstance(value, np.ndarray) and value.ndim:
        flat = np.asarray(value) if isinstance(value, np.matrix) else value
        cells = _shaped(flat.ravel(order="F"), value.shape)
        return _grid_of(cells, (None,) * value.ndim, ("",) * value.ndim, _by_position)
    if isinstance(value, _SEQUENCES) and not all(map(pd.api.types.is_scalar, value)):
        return None
    sized = hasattr(value, "__len__") and not isinstance(value, str | np.ndarray)
    cells = cells_of(value)
    return _grid_of(cells, (None,), ("",), _by_position if sized else lambda at: "")


def _grid_of(cells: Cells | None, *labelling: Any) -> _Grid | None:
    return None if cells is None else _Grid(cells, *labelling)


def _shaped(flat: Any, shape: tuple[int, ...]) -> Cells | None:
    cells = cells_of(flat)
    return cells and cells.arranged(lambda values: values.reshape(shape, order="F"))


def _grids(ours: _Grid, theirs: _Grid, path: str, tolerance: Tolerance) -> list[Difference]:
    a, b = ours.cells, theirs.cells
    if a.values.shape != b.values.shape:
        hint = TRANSPOSED if matches(a.arranged(np.transpose), b, tolerance) else ""
        if not hint and matches(a.arranged(np.squeeze), b.arranged(np.squeeze), tolerance):
            hint = "The values are the same; one side has an extra axis of length 1."
        return [Difference(path, Words(_size(a.values.shape)), Words(_size(b.values.shape)), hint)]
    found = []
    for axis, (our_axis, their_axis) in enumerate(zip(ours.axes, theirs.axes, strict=True)):
        compare = _labels if axis else _row_labels
        more, order = compare(our_axis, their_axis, path + ours.axis_paths[axis])
        found += more
        if order is not None:
            b = _taken(b, order, axis)
    return found + compare_cells(a, b, path, ours.locate, tolerance)


def _taken(cells: Cells, order: Any, axis: int = 0) -> Cells:
    return cells.arranged(lambda values: values.take(order, axis))


# Data frames.


def _frames(
    ours: pd.DataFrame, theirs: pd.DataFrame, path: str, tol: Tolerance
) -> list[Difference]:
    found = _frame_parts(ours, theirs, path, tol)
    if not found or ours.shape != theirs.shape[::-1]:
        return found
    our_grid, their_grid = _grid(ours), _grid(theirs)
    if (
        our_grid
        and their_grid
        and matches(our_grid.cells.arranged(np.transpose), their_grid.cells, tol)
    ):
        return [replace(found[0], hint=TRANSPOSED), *(replace(d, hint="") for d in found[1:])]
    return found


def _frame_parts(
    ours: pd.DataFrame, theirs: pd.DataFrame, path: str, tolerance: Tolerance
) -> list[Difference]:
    found = []
    if ours.shape != theirs.shape:
        found.append(Difference(f"{path}.shape", ours.shape, theirs.shape))
    names, pairs = _pairs(ours.columns, theirs.columns, f"{path}.columns")
    found += names
    if len(ours) != len(theirs):
        return found
    rows, order = _row_labels(ours.index, theirs.index, f"{path}.index")
    theirs = theirs if order is None else theirs.iloc[order]
    values, columns = [], []
    for our_at, their_at in pairs:
        a, b = ours.iloc[:, our_at], theirs.iloc[:, their_at]
        name = _plain(ours.columns[our_at])
        by_name = ours.columns.is_unique and type(name) in (str, int)
        column_path = path + (f"[{name!r}]" if by_name else f".iloc[:, {our_at}]")
        values += compare_values(a, b.set_axis(a.index), column_path, tolerance)
        columns.append((a, b))
    if values and len(columns) > 1 and _same_rows(columns, tolerance):
        values = [replace(difference, hint=REORDERED_ROWS) for difference in values]
    elif len(columns) > 1:
        # Within one column of several, another order is a coincidence or a deeper fault.
        values = [replace(d, hint="") if d.hint.startswith("The values") else d for d in values]
    return found + rows + values


def _pairs(ours: pd.Index, theirs: pd.Index, path: str) -> tuple[list[Difference], Any]:
    """Compare two sets of names, and pair up the positions of those that can be compared."""
    if len(ours) == len(theirs):
        found, order = _labels(ours, theirs, path)
        if not found or order is not None:
            return found, list(enumerate(order or range(len(ours))))
    else:
        found = [Difference(path, ours.tolist(), theirs.tolist())]
    position = {label: at for at, label in enumerate(_texts(theirs))}
    shared = [(at, position[label]) for at, label in enumerate(_texts(ours)) if label in position]
    return found, shared


def _same_rows(columns: list[tuple[pd.Series, pd.Series]], tolerance: Tolerance) -> bool:
    sides = []
    for side in zip(*columns, strict=True):
        cells = [found for column in side if (found := cells_of(column))]
        if len(cells) < len(side):
            return False
        order = np.lexsort([sort_keys(column) for column in reversed(cells)])
        sides.append([_taken(column, order) for column in cells])
    return all(matches(a, b, tolerance) for a, b in zip(*sides, strict=True))


# Lists.


@dataclass(frozen=True)
class _Items:
    values: list[Any]
    names: pd.Index | None
    names_path: str
    subscripts: list[str]


def _is_list(value: Any) -> bool:
    return isinstance(value, _SEQUENCES)


def _items(value: Any) -> _Items | None:
    if isinstance(value, Mapping):
        names = pd.Index(list(value), object, tupleize_cols=False)
        return _Items(list(value.values()), names, ".keys()", [f"[{_plain(k)!r}]" for k in value])
    if isinstance(value, pd.Series):
        subscripts = [_subscript((value.index,), (at,)) for at in range(len(value))]
        names = None if is_default(value.index) else value.index
        return _Items(value.tolist(), names, ".index", subscripts)
    if isinstance(value, _SEQUENCES) or (isinstance(value, np.ndarray) and value.ndim == 1):
        given = value.names if isinstance(value, RList) else None
        names = None if given is None else pd.Index(given, object)
        subscripts = [f"[{at}]" for at in range(len(value))]
        return _Items(list(value), names, "" if given is None else ".names", subscripts)
    return None


def _lists(ours: _Items, theirs: _Items, path: str, tolerance: Tolerance) -> list[Difference]:
    sizes = len(ours.values), len(theirs.values)
    if ours.names is not None and theirs.names is not None:
        found, pairs = _pairs(ours.names, theirs.names, path + ours.names_path)
    elif sizes[0] != sizes[1]:
        return [Difference(path, Words(_size(sizes[:1])), Words(_size(sizes[1:])))]
    else:
        found, _ = _labels(ours.names, theirs.names, path + ours.names_path)
        pairs = [(at, at) for at in range(sizes[0])]
    for a, b in pairs:
        place = path + ours.subscripts[a]
        found += compare_values(ours.values[a], theirs.values[b], place, tolerance)
    return found
