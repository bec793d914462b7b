"""Is a value of the Python lab the same as R's?

The cells are compared by `parity.check.same`. What is added here is only that R has one kind of
vector where Python has scalars, lists, arrays and Series, and that row numbers are not labels.
"""

import math
import re
from dataclasses import asdict, fields
from typing import Any

import numpy as np
import pandas as pd

from parity.check.same import RTOL, differences
from parity.porting.rlike.models import LinearModel, ModelSummary
from parity.porting.rlike.vectors import as_character
from parity.porting.translate.values import (
    as_series,
    has_labels,
    is_empty,
    is_grid,
    is_scalar,
    is_vector,
    kind_of,
    python_form,
)
from parity.rlang.values.robject import RObject
from parity.tree.faults import Fault, r_faults
from parity.tree.fitting.control import make_control
from parity.tree.model import Tree
from parity.tree.parts import Control

#: Lets rounding noise pass where the true value is zero.
ATOL = 1e-12
CONTROLS = {part.name for part in fields(Control)}
_NUMERAL = re.compile(r"(-?\d+\.?\d*(?:e[-+]?\d+)?)")
_REPEATED_ROW = re.compile(r"\d+(\.\d+)*")
_SPOILED = {
    "tree": r"",
    "probabilities": r"\.yval2",
    "xerror": r"'xerror'|'xstd'|\.control\.xval",
    "cptable": r"\.cptable|'complexity'",
}


def reference(value: RObject) -> Any:
    """Return what a translation's value is held against. A linear model's is its coefficients."""
    if "port_digest" in value.classes:
        return python_form(value.data[0])
    if value.type == "list" and not value.classes and value.data:
        items = [reference(item) for item in value.data]
        return (
            dict(zip(value.names, items, strict=True))
            if value.names and all(value.names)
            else items
        )
    if "port_formula" in value.attributes:
        return _Formula(value.data[0])
    return python_form(value)


class _Formula(str):
    """A formula, whose spacing means nothing."""


def same_text(ours: str, theirs: str, rtol: float = RTOL) -> bool:
    """Compare text, with the tolerance of numbers for the decimals inside it."""
    a, b = _NUMERAL.split(ours), _NUMERAL.split(theirs)
    return a[::2] == b[::2] and all(
        x == y
        or (not (x + y).isdigit() and math.isclose(float(x), float(y), rel_tol=rtol, abs_tol=ATOL))
        for x, y in zip(a[1::2], b[1::2], strict=True)
    )


def same_numerals(ours: str, theirs: str, rtol: float) -> bool:
    a, b = _NUMERAL.findall(ours), _NUMERAL.findall(theirs)
    return len(a) == len(b) and all(
        math.isclose(float(x), float(y), rel_tol=rtol, abs_tol=ATOL)
        for x, y in zip(a, b, strict=True)
    )


class Matcher:
    """Finds differences, and keeps the faults of R that account for others."""

    def __init__(self, exact: bool = False) -> None:
        self.rtol, self.atol = (0.0, 0.0) if exact else (RTOL, ATOL)
        self.faults: list[Fault] = []

    def __call__(self, ours: Any, theirs: Any, path: str) -> list[str]:
        if isinstance(ours, LinearModel | ModelSummary):
            ours = ours.coefficients
        if isinstance(theirs, Tree) and isinstance(ours, Tree):
            return self._trees(ours, theirs, path)
        if isinstance(theirs, _Formula) and isinstance(ours, str):
            ours, theirs = "".join(ours.split()), "".join(theirs.split())
        if is_grid(theirs) and is_grid(ours):
            return self._grids(pd.DataFrame(ours), pd.DataFrame(theirs), path)
        if is_empty(theirs) and is_empty(ours):
            return []
        if isinstance(theirs, dict) and isinstance(ours, dict | pd.DataFrame):
            return self._named(dict(ours.items()), theirs, path)
        if all(is_scalar(value) or is_vector(value) for value in (ours, theirs)):
            return self._vectors(ours, theirs, path)
        if isinstance(theirs, list) and isinstance(ours, list) and len(ours) == len(theirs):
            pairs = enumerate(zip(ours, theirs, strict=True))
            return [found for at, (a, b) in pairs for found in self(a, b, f"{path}[{at}]")]
        if getattr(theirs, "ndim", 0) > 2:
            return [_said(path + d.path, d.ours, d.theirs) for d in differences(ours, theirs)]
        return [_said(path, _described(ours), _described(theirs))]

    def _trees(self, ours: Tree, theirs: Tree, path: str) -> list[str]:
        # R's fit does not keep the response if it was told y = FALSE or model = TRUE.
        found = [
            d
            for d in differences(ours, theirs)
            if d.path != ".where.index" and (d.path != ".training.y" or d.theirs is not None)
        ]
        if found and ours.training is not None:
            for fault in r_faults(ours, theirs.frame):
                pattern = _SPOILED.get(fault.spoils)
                rest = [d for d in found if pattern is None or not re.search(pattern, d.path)]
                if len(rest) < len(found):
                    self.faults.append(fault)
                found = rest
        return [_said(path + d.path, repr(d.ours), repr(d.theirs)) for d in found]

    def _named(self, ours: dict[Any, Any], theirs: dict[str, Any], path: str) -> list[str]:
        if theirs.keys() == CONTROLS and ours.keys() <= CONTROLS:
            # rpart.control() spells out the defaults that a dict of controls leaves out.
            ours = asdict(make_control(ours))
            theirs = asdict(make_control(theirs))
        if list(ours) != list(theirs):
            return [_said(f"{path}.keys()", list(ours), list(theirs))]
        return [d for key in theirs for d in self(ours[key], theirs[key], f"{path}[{key!r}]")]

    def _grids(self, ours: pd.DataFrame, theirs: pd.DataFrame, path: str) -> list[str]:
        if ours.index.name == "node":  # A Tree holds the matrix column of R's frame apart.
            theirs = theirs.loc[:, [not str(n).startswith("yval2.") for n in theirs.columns]]
        if ours.shape != theirs.shape:
            return [_said(f"{path}.shape", ours.shape, theirs.shape)]
        found = _row_labels(ours, theirs, path)
        if theirs.columns.dtype.kind != "i":
            found += _labels(ours.columns, theirs.columns, f"{path}.columns")
        for at, name in enumerate(ours.columns.tolist()):
            found += self._cells(ours.iloc[:, at], theirs.iloc[:, at], f"{path}[{name!r}]")
        return found

    def _vectors(self, ours: Any, theirs: Any, path: str) -> list[str]:
        a, b = as_series(ours), as_series(theirs)
        if len(a) != len(b):
            return [_said(f"len({path})", len(a), len(b))]
        if is_scalar(ours):
            return [found.replace(".iloc[0]", "", 1) for found in self._cells(a, b, path)]
        return _row_labels(a, b, path) + self._cells(a, b, path)

    def _cells(self, ours: pd.Series, theirs: pd.Series, path: str) -> list[str]:
        if ours.isna().all() and theirs.isna().all():
            return []
        a, b = (column.reset_index(drop=True).infer_objects() for column in (ours, theirs))
        if a.dtype == b.dtype == "str" and a.equals(b):
            return []
        texts = kind_of(a) == kind_of(b) == "text" and self.rtol > 0
        if texts and a.isna().equals(b.isna()) and all(map(_close_text, a.dropna(), b.dropna())):
            return []
        return [
            _said(path + d.path.replace(".loc[", ".iloc["), repr(d.ours), repr(d.theirs))
            for d in differences(a, b, self.rtol, self.atol)
        ]


def _close_text(ours: str, theirs: str) -> bool:
    """R's paste() writes 15 digits, the last of which depend on the order of a sum, and 1e+05."""
    return ours == theirs or (
        bool(re.search(r"\d{9}|\de\+", ours + theirs)) and same_text(ours, theirs)
    )


def _row_labels(ours: Any, theirs: Any, path: str) -> list[str]:
    if not has_labels(theirs):
        return []
    if theirs.index.name is None and all(_REPEATED_ROW.fullmatch(str(n)) for n in theirs.index):
        return []
    labels = theirs.index
    if not ours.index.is_unique and labels.dtype == "str":
        # R numbers the copies of a row: "Fiat", "Fiat.1".
        copies = ours.index.duplicated(keep=False)
        stems = labels.str.replace(r"\.+\d+$", "", regex=True)
        labels = labels.where(~copies | (labels == ours.index), stems)
    return _labels(ours.index, labels, f"{path}.index")


def _labels(ours: pd.Index, theirs: pd.Index, path: str) -> list[str]:
    a, b = (as_character(pd.Series(side.tolist())).fillna("NA").tolist() for side in (ours, theirs))
    return [] if a == b else [_said(path, a, b)]


def _described(value: Any) -> str:
    shape = np.shape(value) if hasattr(value, "shape") else ""
    return f"{type(value).__name__} {shape or ''}".strip()


def _said(path: str, ours: Any, theirs: Any) -> str:
    return f"{path}   Python: {ours!s:.120}   R: {theirs!s:.120}"
