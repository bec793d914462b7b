"""Has a value R's contents, in whatever type, index or container the user holds it?"""

import math
import re
from collections.abc import Callable
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import ParityError
from parity.check.same import RTOL
from parity.porting.rlike.charts.grammar import Picture
from parity.porting.values.matching import Matcher, said
from parity.porting.verify.checks import CAT_RTOL, as_in_r
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.robject import RObject
from parity.rlang.values.vectors import Names, Vec

Word = str | float
_NUMERAL = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
_WORD = re.compile(rf"({_NUMERAL})|-?inf\b|-?Inf\b|[^\W\d]+")
_SPELLINGS = {
    "True": "TRUE", "False": "FALSE", "nan": "NA", "NaN": "NA", "None": "NULL", "inf": "Inf",
    "-inf": "-Inf",
}  # fmt: skip


def words_in(text: str) -> list[Word]:
    """Return the numbers and the words of some output, without its spacing and punctuation."""
    return [float(m[1]) if m[1] else _SPELLINGS.get(m[0], m[0]) for m in _WORD.finditer(text)]


def same_word(ours: Word, theirs: Word, rtol: float = CAT_RTOL) -> bool:
    if isinstance(ours, str) or isinstance(theirs, str):
        return ours == theirs
    is_whole = ours.is_integer() and theirs.is_integer() and abs(theirs) < 1 / CAT_RTOL * 10
    return ours == theirs or (not is_whole and math.isclose(ours, theirs, rel_tol=rtol))


def file_difference(path: str, ours: str | None, theirs: str) -> str:
    """Compare files cell by cell, however each spells numbers, truths and missing values."""
    if ours is None:
        return f"Python did not write {path}"
    for number, (a, b) in enumerate(zip_longest(ours.splitlines(), theirs.splitlines()), 1):
        if a is None or b is None or not (a == b or _same_cells(a, b)):
            return said(f"{path}, line {number}", a, b)
    return ""


def _same_cells(ours: str, theirs: str) -> bool:
    a, b = (re.split(r"[,;\t ]", line.replace('"', "")) for line in (ours, theirs))
    return len(a) == len(b) and all(map(_same_cell, a, b))


def _same_cell(ours: str, theirs: str) -> bool:
    if re.fullmatch(_NUMERAL, ours) and re.fullmatch(_NUMERAL, theirs):
        a, b = float(ours), float(theirs)
        return a == b if theirs.isdigit() and ours.isdigit() else math.isclose(a, b, rel_tol=RTOL)
    return (_SPELLINGS.get(ours, ours) or "NA") == (_SPELLINGS.get(theirs, theirs) or "NA")


def difference(ours: Any, theirs: RObject, path: str) -> str:
    """Return the first way in which a value's contents are not R's, or nothing."""
    if "port_digest" in theirs.classes and not isinstance(ours, Picture):
        return ""  # The user draws that chart with another library.
    try:
        found = _Contents()(_container(as_in_r(ours, theirs)), theirs, path)
    # The comparisons of models are written for a model of their own kind on R's side.
    except (ParityError, AttributeError, LookupError, TypeError, ValueError):
        kind = (theirs.classes or [theirs.type])[0]
        found = [said(path, f"a {type(ours).__name__}", f"a {kind}")]
    return found[0] if found else ""


def _container(value: Any) -> Any:
    if isinstance(value, type({}.keys()) | type({}.values())):
        return list(value)
    return sorted(value) if isinstance(value, set | frozenset) else value


class _Contents(Matcher):
    def values(self, ours: Any, theirs: Any, path: str) -> list[str]:
        found = super().values(ours, theirs, path)
        if not found or not isinstance(theirs, pd.Series | pd.DataFrame | np.ndarray):
            return found if not found or theirs is None else self._vectors(ours, theirs, path)
        if theirs.ndim == 2 and (is_frame(theirs) or 1 not in theirs.shape):
            return self._tables(ours, theirs, path)
        return found if theirs.ndim > 2 else self._vectors(ours, theirs, path)

    def _vectors(self, ours: Any, theirs: Any, path: str) -> list[str]:
        if isinstance(ours, dict):
            ours = pd.Series(ours)
        if isinstance(ours, pd.DataFrame) and ours.shape[1] == 1:
            ours = ours.iloc[:, 0]
        if isinstance(ours, pd.Series) and isinstance(theirs, pd.Series):
            ours = ours.iloc[_order(ours.index, theirs.index)]
        a, b = lift(ours), lift(theirs)
        if len(a) != len(b):
            return [said(f"len({path})", len(a), len(b))]
        if sum(size > 1 for size in a.dim) > max(1, len(b.dim)):
            return [said(f"{path}.shape", a.dim, (len(b),))]
        return self._cells(a, b, path, single=len(b) == 1)

    def _tables(self, ours: Any, theirs: Any, path: str) -> list[str]:
        a, b = pd.DataFrame(ours if np.ndim(ours) or isinstance(ours, dict) else [ours]), theirs
        b = pd.DataFrame(b)
        if a.shape[1] < b.shape[1] and all(a.index.names):  # The keys of groups.
            a = a.reset_index()
        if a.shape != b.shape:
            return [said(f"{path}.shape", a.shape, b.shape)]
        a = a.iloc[_order(a.index, b.index), _order(a.columns, b.columns)]
        has_names = isinstance(ours, pd.DataFrame | dict) and a.columns.dtype.kind not in "iu"
        if is_frame(theirs) and has_names and list(a.columns) != list(b.columns):
            return [said(f"{path}.columns", list(a.columns), list(b.columns))]
        pairs = zip(a.items(), b.items(), strict=True)
        return [
            found
            for (_, x), (name, y) in pairs
            for found in self._cells(lift(x), lift(y), f"{path}[{name!r}]")
        ]

    def _lists(
        self, ours: Any, names: Names, items: list[Any], path: str, match: Callable[..., list[str]]
    ) -> list[str]:
        x = lift(ours)
        if x.names and names:
            x = x.take(_order(pd.Index(x.names), pd.Index(names)))
        is_named = bool(x.names and names)
        return super()._lists(x if is_named else x.bare(), names * is_named, items, path, match)

    def _cells(self, ours: Vec, theirs: Vec, path: str, single: bool = False) -> list[str]:
        a, b = ours.without_levels(), theirs.without_levels()
        if "list" not in (a.type, b.type) and a.type != b.type:
            # The levels of a factor are text in R, even where they were numbers or truths.
            is_text = "factor" in (ours.type, theirs.type) or {a.type, b.type} == _DATES
            if is_text or "character" not in (a.type, b.type):
                a, b = (x.to("character" if is_text else "double") for x in (a, b))
        return super()._cells(a, b, path, single)


_DATES = {"date", "character"}


def _order(ours: pd.Index, theirs: pd.Index) -> Any:
    """Return the positions that pair equal names, if both have the same; else those in order."""
    if theirs.dtype.kind not in "iu" and len(ours) == len(theirs) > 0 and ours.nlevels == 1:
        names = pd.Index(lift([str(x) if isinstance(x, pd.Interval) else x for x in ours]).texts())
        if names.is_unique and theirs.is_unique and (at := names.get_indexer(theirs)).min() >= 0:
            return at
    return np.arange(len(ours))
