"""Compare the structure of two values, down to their cells."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd

from parity.bridge.results import result_value
from parity.check.same.rules import Rules
from parity.check.same.same_cells import (
    Cells,
    Difference,
    Locate,
    Words,
    cells_of,
    comparable,
    list_cells,
    matches,
    plain,
    unequal,
)
from parity.check.same.same_frames import compare_frames
from parity.check.same.same_labels import pair_labels
from parity.check.same.slips import TRANSPOSED, joined, slip
from parity.models.common.inputs.classes import as_factor
from parity.models.common.kinds import KINDS, kind_of
from parity.models.common.model import Model
from parity.rlang.values.python_forms import RList
from parity.rlang.values.record import RRecord
from parity.rlang.values.robject import RObject
from parity.rlang.values.to_r import is_default

_SEQUENCES = list | tuple | range
_FACTORS = ("a factor", "an ordered factor")


@dataclass(frozen=True)
class _Grid:
    """A scalar, a vector or an array, with the labels of each axis and the way to them."""

    cells: Cells
    axes: tuple[pd.Index | None, ...]
    axis_paths: tuple[str, ...]
    locate: Locate
    scalar: bool = False


def compare_values(ours: Any, theirs: Any, path: str, rules: Rules) -> list[Difference]:
    """Return the differences of two values, which are found at `path` in the whole."""
    ours, theirs = _opened(ours), _opened(theirs)

    def both(kind: Any) -> bool:
        return isinstance(ours, kind) and isinstance(theirs, kind)

    if ours is None and theirs is None:
        return []
    ours, theirs = _like(ours, theirs, rules), _like(theirs, ours, rules)
    rules = rules.inside(*(side.name for side in (ours, theirs) if isinstance(side, pd.Series)))
    if both(Model) and ours.kind == theirs.kind:
        return _models(ours, theirs, path, rules)
    if both(pd.DataFrame):
        return _frames(ours, theirs, path, rules)
    our_grid, their_grid = _grid(ours), _grid(theirs)
    if our_grid and their_grid:
        return _grids(our_grid, their_grid, path, rules)
    # A plain list of scalars can stand for R's vector or for R's list.
    listed = (_is_list(ours) or not our_grid) and (_is_list(theirs) or not their_grid)
    if listed or both(pd.Series):
        our_items, their_items = _items(ours), _items(theirs)
        if our_items and their_items:
            return _lists(our_items, their_items, path, rules)
    return [Difference(path, _summary(ours, our_grid), _summary(theirs, their_grid))]


def _opened(value: Any) -> Any:
    """Return R's object, or a result that knows its form in R, as the bridge hands it over."""
    if hasattr(type(value), "as_r_object") and not isinstance(value, Model | RRecord):
        value = value.as_r_object()
    return result_value(value) if isinstance(value, RObject) else value


def _models(ours: Model, theirs: Model, path: str, rules: Rules) -> list[Difference]:
    if (exact := KINDS[ours.kind].exact) is None:
        return compare_values(ours.compared_parts(), theirs.compared_parts(), path, rules)
    rules.tally.models = True
    rules.tally.values += theirs.extent[0]
    return [replace(d, path=path + d.path) for d in resolve_name(exact)(ours, theirs)]


def _like(value: Any, other: Any, rules: Rules) -> Any:
    """Give labelled values the other side's form, unless labels are to be exact.

    Predicted classes are a factor beside a factor, and R's fit is a model beside a model.
    """
    if isinstance(value, RRecord) and isinstance(other, Model):
        kind = kind_of(fit := value.as_r_object())
        return value if kind is None else kind.model.from_r(fit)
    if isinstance(getattr(other, "dtype", None), pd.CategoricalDtype):
        value = as_factor(value, value)
    if rules.labels == "exact" and not rules.keys:
        return value
    if isinstance(value, Mapping) and isinstance(other, pd.Series):
        return pd.Series(list(value.values()), pd.Index(list(value), tupleize_cols=False))
    grouped = isinstance(value, pd.Series) and None not in value.index.names
    return value.to_frame() if grouped and isinstance(other, pd.DataFrame) else value


def _summary(value: Any, grid: _Grid | None) -> Any:
    if value is None or (grid and not hasattr(value, "__len__")) or isinstance(value, str):
        return value
    if isinstance(value, Model):
        return Words(f"a {type(value).__name__}")
    return Words(
        f"{type(value).__name__} of {_size(getattr(value, 'shape', None) or (len(value),))}"
    )


def _size(shape: tuple[int, ...]) -> str:
    return f"length {shape[0]:,}" if len(shape) == 1 else f"shape {tuple(shape)}"


def size_of(value: Any) -> str:
    """Return a value's shape in a few words."""
    if isinstance(value, Model):
        count, unit = value.extent
        return f"{count:,} {unit.removesuffix('s') if count == 1 else unit}"
    shape = getattr(value, "shape", None)
    if isinstance(value, Mapping):
        return f"{len(value):,} field{'' if len(value) == 1 else 's'}"
    if shape is None and isinstance(value, _SEQUENCES):
        shape = (len(value),)
    return " x ".join(f"{length:,}" for length in shape or (1,))


def _subscript(axes: tuple[pd.Index, ...], position: tuple[int, ...]) -> str:
    labels = [plain(axis[at]) for axis, at in zip(axes, position, strict=True)]
    if all(axis.is_unique for axis in axes) and all(type(v) in (str, int) for v in labels):
        return f".loc[{', '.join(map(repr, labels))}]"
    return f".iloc[{', '.join(map(str, position))}]"


# Vectors and arrays.


def _by_position(position: tuple[int, ...]) -> str:
    return f"[{', '.join(map(str, position))}]"


def _grid(value: Any) -> _Grid | None:
    if value is None or isinstance(value, Model | Mapping | RList):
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
    return _grid_of(cells, (None,), ("",), _by_position if sized else lambda at: "", not sized)


def _grid_of(cells: Cells | None, *labelling: Any) -> _Grid | None:
    return None if cells is None else _Grid(cells, *labelling)


def _shaped(flat: Any, shape: tuple[int, ...]) -> Cells | None:
    cells = cells_of(flat)
    return cells and cells.arranged(lambda values: values.reshape(shape, order="F"))


def _grids(ours: _Grid, theirs: _Grid, path: str, rules: Rules) -> list[Difference]:
    a, b, found = ours.cells, theirs.cells, []
    places = [np.arange(length) for length in a.values.shape]
    # A scalar cannot have the name that R gives to a statistic.
    if a.values.ndim == b.values.ndim and not (ours.scalar or theirs.scalar):
        for axis, axes in enumerate(zip(ours.axes, theirs.axes, strict=True)):
            pairing = pair_labels(*axes, path + ours.axis_paths[axis], rules.labels, not axis)
            found += pairing.found
            if pairing.positions is not None:
                places[axis] = np.array(pairing.positions[0], np.intp)
                a, b = a.taken(places[axis], axis), b.taken(pairing.positions[1], axis)
    if a.values.shape != b.values.shape:
        a, b = ours.cells, theirs.cells
        hint = TRANSPOSED if matches(a.arranged(np.transpose), b, rules) else ""
        if not hint and matches(a.arranged(np.squeeze), b.arranged(np.squeeze), rules):
            hint = "The values are the same; one side has an extra axis of length 1."
        return [Difference(path, Words(_size(a.values.shape)), Words(_size(b.values.shape)), hint)]

    def locate(position: tuple[int, ...]) -> str:
        return ours.locate(tuple(int(axis[at]) for axis, at in zip(places, position, strict=True)))

    return found + _cells(_as_ruled(a, rules), _as_ruled(b, rules), path, locate, rules)


def _as_ruled(cells: Cells, rules: Rules) -> Cells:
    """A factor's levels are labels too. Their order is more than that if the factor is ordered."""
    as_text = {"exact": (), "align": ("a factor",), "ignore": _FACTORS}[rules.labels]
    return replace(cells, kind="text", levels=()) if cells.kind in as_text else cells


def _cells(ours: Cells, theirs: Cells, path: str, locate: Locate, rules: Rules) -> list[Difference]:
    """Return the differences of two arrays of the same shape."""
    if not comparable(ours, theirs):
        hint = "R's factors are pandas categoricals, with the levels as categories."
        factor = ours.kind in _FACTORS or theirs.kind in _FACTORS
        return [Difference(path, Words(ours.kind), Words(theirs.kind), hint if factor else "")]
    found = []
    if ours.kind == theirs.kind and ours.levels != theirs.levels:
        reordered = sorted(ours.levels) == sorted(theirs.levels)
        hint = "The levels are the same, in another order." if reordered else ""
        found.append(Difference(f"{path}.dtype", list(ours.levels), list(theirs.levels), hint))
    if ours.kind == theirs.kind == "times" and (ours.zone or "UTC") != (theirs.zone or "UTC"):
        zones = (Words(f"times in {cells.zone or 'UTC'}") for cells in (ours, theirs))
        found.append(Difference(path, next(zones), next(zones)))
    differing = unequal(ours, theirs, rules)
    rules.tally.add(ours, theirs, path, not differing.any())
    if not differing.any():
        return found
    listed = list_cells(
        differing, lambda at: Difference(path + locate(at), ours.at(at), theirs.at(at))
    )
    return [*found, replace(listed[0], hint=slip(ours, theirs, rules)), *listed[1:]]


# Data frames.


def _frames(ours: pd.DataFrame, theirs: pd.DataFrame, path: str, rules: Rules) -> list[Difference]:
    found = compare_frames(ours, theirs, path, rules, compare_values)
    if not found or ours.shape != theirs.shape[::-1]:
        return found
    our_grid, their_grid = _grid(ours), _grid(theirs)
    if (
        our_grid
        and their_grid
        and matches(our_grid.cells.arranged(np.transpose), their_grid.cells, rules)
    ):
        return [replace(found[0], hint=TRANSPOSED), *(replace(d, hint="") for d in found[1:])]
    return found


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
        return _Items(list(value.values()), names, ".keys()", [f"[{plain(k)!r}]" for k in value])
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


def _lists(ours: _Items, theirs: _Items, path: str, rules: Rules) -> list[Difference]:
    sizes = len(ours.values), len(theirs.values)
    pairing = pair_labels(ours.names, theirs.names, path + ours.names_path, rules.labels)
    if pairing.positions is None and sizes[0] != sizes[1]:
        return [Difference(path, Words(_size(sizes[:1])), Words(_size(sizes[1:])))]
    parts = []
    for a, b in zip(*(pairing.positions or [range(sizes[0])] * 2), strict=True):
        names = (side.names[at] for side, at in ((ours, a), (theirs, b)) if side.names is not None)
        place = path + ours.subscripts[a]
        parts.append(compare_values(ours.values[a], theirs.values[b], place, rules.inside(*names)))
    return pairing.found + joined(parts)
