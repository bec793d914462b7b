"""Is a value of the Python lab the same as R's?

Types, levels, names and missing values must be the same, and numbers within `RTOL`. Row numbers
are not names. `parity.porting.verify.comparing` enters the comparisons of models and charts.
"""

import math
import re
from collections.abc import Callable
from functools import singledispatch
from typing import Any

import numpy as np
import pandas as pd

from parity.check.same import RTOL
from parity.check.same.same_cells import Cells, Tolerance, unequal
from parity.models.common.parts import Fault
from parity.porting.values.forms import has_form, python_form
from parity.rlang.runtime.base.printing import Overview
from parity.rlang.values.lifting import is_data, lift
from parity.rlang.values.robject import RObject
from parity.rlang.values.vectors import Names, Vec, labels_of

_NUMERAL = re.compile(r"(-?\d+\.?\d*(?:e[-+]?\d+)?)")
_ROW_NUMBER = re.compile(r"(\d+|NA)(\.\d+)*|")


@singledispatch
def compare_model(ours: Any, theirs: RObject, match: "Matcher", path: str) -> list[str]:
    """Return the differences of a model from what R's `portable` made of its own."""
    if "port_opaque" not in theirs.classes:
        return [said(path, _described(ours), theirs)]
    if not (callable(ours) and theirs.data == ["function"]):
        match.uncompared.append(f"a value of class {theirs.data[0]}")
    return []


def said(path: str, ours: Any, theirs: Any) -> str:
    return f"{path}   Python: {ours!s:.120}   R: {theirs!s:.120}"


def same_text(ours: str, theirs: str, rtol: float = RTOL) -> bool:
    """Compare text, with the tolerance of numbers for the decimals inside it."""
    a, b = _NUMERAL.split(ours), _NUMERAL.split(theirs)
    return a[::2] == b[::2] and all(
        x == y or (not (x + y).isdigit() and math.isclose(float(x), float(y), rel_tol=rtol))
        for x, y in zip(a[1::2], b[1::2], strict=True)
    )


def close_text(ours: str, theirs: str) -> bool:
    """R's paste() writes 15 digits, the last of which depend on the order of a sum."""
    return ours == theirs or (bool(re.search(r"\d{9}", ours)) and same_text(ours, theirs))


class Matcher:
    """Finds differences. It keeps the faults of R that account for others, and what it skipped."""

    def __init__(self, rtol: float = RTOL) -> None:
        self.rtol = rtol
        self.faults: list[Fault] = []
        self.uncompared: list[str] = []

    def __call__(self, ours: Any, theirs: RObject, path: str) -> list[str]:
        if isinstance(ours, Overview):
            return self.values(ours, None, path)
        is_registered = compare_model.dispatch(type(ours)) is not compare_model.dispatch(object)
        if is_registered or not is_data(ours):
            return compare_model(ours, theirs, self, path)
        return self.data(ours, theirs, path)

    def data(self, ours: Any, theirs: RObject, path: str) -> list[str]:
        """Return the differences of what is no model."""
        if "port_formula" in theirs.attributes and isinstance(ours, str):
            same = "".join(ours.split()) == "".join(theirs.data[0].split())
            return [] if same else [said(path, ours, theirs.data[0])]
        if theirs.type == "list" and not theirs.classes and "dim" not in theirs.attributes:
            return self._lists(ours, theirs.names, theirs.data, path, self)
        if not has_form(theirs):
            return [said(path, _described(ours), f"a {(theirs.classes or [theirs.type])[0]}")]
        return self.values(ours, python_form(theirs), path)

    def values(self, ours: Any, theirs: Any, path: str) -> list[str]:
        """Return the differences of two pieces of data in their Python forms."""
        if isinstance(ours, Overview):
            self.uncompared.append("an overview in pandas' own words")
            return []
        grids = [getattr(side, "ndim", 0) == 2 for side in (ours, theirs)]
        if all(grids):
            return self._grids(pd.DataFrame(ours), pd.DataFrame(theirs), path)
        a, b = lift(ours), lift(theirs)
        if not len(a) and not len(b):
            return []
        if any(grids):
            return [said(path, _described(ours), _described(theirs))]
        if b.type == "list":
            return self._lists(ours, b.names or [], list(b.data), path, self.values)
        if len(a) != len(b):
            return [said(f"len({path})", len(a), len(b))]
        if len(b.dim) > 2 and (a.dim, a.dimnames) != (b.dim, b.dimnames):
            return [said(f"{path}.index", a.dimnames, b.dimnames)]
        given = ours.index if isinstance(ours, pd.Series) else pd.RangeIndex(len(a))
        found = _labels(given, b.names, f"{path}.index", rows=not b.dim)
        return found + self._cells(a, b, path, single=not hasattr(ours, "shape") or not ours.shape)

    def _lists(
        self, ours: Any, names: Names, items: list[Any], path: str, match: Callable[..., list[str]]
    ) -> list[str]:
        x = lift(ours)
        if len(x) != len(items):
            return [said(f"len({path})", len(x), len(items))]
        if items and (x.names or []) != names:
            return [said(f"{path}.keys()", x.names, names)]
        keys = [repr(name) for name in names] if names and all(names) else range(len(x))
        triples = zip(x.items(), items, keys, strict=True)
        return [found for a, b, key in triples for found in match(a, b, f"{path}[{key}]")]

    def _grids(self, ours: pd.DataFrame, theirs: pd.DataFrame, path: str) -> list[str]:
        if ours.shape != theirs.shape:
            return [said(f"{path}.shape", ours.shape, theirs.shape)]
        sides = [None if side.dtype.kind == "i" else labels_of(side) for side in theirs.axes]
        is_table = theirs.attrs.get("r_class") == "table"
        found = _labels(ours.index, sides[0], f"{path}.index", not is_table)
        # The rows of a table that has been transposed.
        are_rows = isinstance(ours.columns, pd.RangeIndex) and not is_table
        found += _labels(ours.columns, sides[1], f"{path}.columns", are_rows)
        for (name, a), (_, b) in zip(ours.items(), theirs.items(), strict=True):
            found += self._cells(lift(a), lift(b), f"{path}[{name!r}]")
        return found

    def _cells(self, ours: Vec, theirs: Vec, path: str, single: bool = False) -> list[str]:
        if "list" in (ours.type, theirs.type):
            return self._lists(ours.bare(), [], theirs.items(), path, self.values)
        a, b = _as_cells(ours), _as_cells(theirs)
        if (a.missing | b.missing).all() and theirs.type != "factor":
            apart = a.missing != b.missing  # What is missing has no type to compare.
        elif a.kind != b.kind:
            return [said(f"the type of {path}", ours.type, theirs.type)]
        elif (ours.levels, ours.ordered) != (theirs.levels, theirs.ordered):
            return [said(f"the levels of {path}", _levels(ours), _levels(theirs))]
        else:
            apart = unequal(a, b, Tolerance(self.rtol))
        for at in np.flatnonzero(apart):
            texts = ours.data[at], theirs.data[at]
            if not (self.rtol and all(isinstance(x, str) for x in texts) and close_text(*texts)):
                place = path if single and len(ours) == 1 else f"{path}.iloc[{at}]"
                return [said(place, _cell(ours, at), _cell(theirs, at))]
        return []


def _as_cells(x: Vec) -> Cells:
    missing = x.missing
    values = x.data if x.type == "character" else np.where(missing, 0, x.data)
    whole = values if x.type == "integer" else None
    return Cells("numbers" if x.is_number else x.type, values, missing, missing, whole=whole)


def _cell(x: Vec, at: Any) -> str:
    if x.missing[at]:
        return "NA"
    return repr(float(x.data[at]) if x.type == "double" else x.take(np.array([at])).texts()[0])


def _levels(x: Vec) -> str:
    return (" < " if x.ordered else ", ").join(x.levels)


def _labels(ours: pd.Index, theirs: Names | None, path: str, rows: bool) -> list[str]:
    if theirs is None or (rows and all(_ROW_NUMBER.fullmatch(str(name)) for name in theirs)):
        return []
    given = lift(pd.Series(ours.tolist())).texts() if len(ours) else []
    if [name or "" for name in given] == [name or "" for name in theirs]:
        return []
    return [said(path, given, theirs)]


def _described(value: Any) -> str:
    return f"{type(value).__name__} {getattr(value, 'shape', '') or ''}".strip()
