"""Single functions that labs borrow from car, knitr, Hmisc and their kin."""

import re
from typing import Any

import numpy as np
import pandas as pd

from parity.rlang.reading.type_convert import type_convert
from parity.rlang.runtime.base.categories import factor
from parity.rlang.runtime.base.counting import add_margins, prop_table, table
from parity.rlang.runtime.base.operators import both, eq, ge, le
from parity.rlang.runtime.base.printing import Overview, show
from parity.rlang.runtime.base.replacement import replaced
from parity.rlang.runtime.data.arguments import count, text, words
from parity.rlang.runtime.data.vectors import Unsupported, Vec, is_data, lift
from parity.rlang.text.decimals import read_double

__all__ = ["car_recode", "cross_table", "kable", "overview"]

_VALUE = r"""'[^']*'|"[^"]*"|-?[0-9]*\.?[0-9]+|NA"""
_RANGE = re.compile(r"(lo|-?[0-9]*\.?[0-9]+)\s*:\s*(hi|-?[0-9]*\.?[0-9]+)")
_VALUES = re.compile(rf"{_VALUE}|c\(\s*(?:(?:{_VALUE})\s*,\s*)*(?:{_VALUE})\s*\)")


def _as_table(x: Any) -> pd.DataFrame:
    if not is_data(x):
        raise Unsupported(f"a table of a {type(x).__name__}")
    return x if isinstance(x, pd.DataFrame) else pd.DataFrame(x if np.ndim(x) else [x])


def kable(x: Any, *, digits: Any = None, col_names: Any = None, caption: Any = None) -> Overview:
    """Return a whole table as text, in the place of the functions that lay one out for a page."""
    cells = _as_table(x)
    if len(lift(digits)) == 1:
        cells = cells.round(count(digits))
    if len(names := words(col_names)) >= cells.shape[1] > 0:
        cells = cells.set_axis(names[-cells.shape[1] :], axis=1)
    return Overview("\n".join([*words(caption), cells.to_string()]))


def overview(x: Any) -> Overview:
    """Return pandas' figures for each column, in the place of ``describe`` and ``skim``."""
    return Overview(_as_table(x).describe(include="all").transpose().to_string())


def _value(code: str) -> Vec:
    if not re.fullmatch(_VALUE, code):
        raise Unsupported("recode() with code among its values")
    return lift(pd.NA if code == "NA" else code[1:-1] if code[0] in "'\"" else read_double(code))


def _is_meant(x: Vec, code: str) -> Any:
    if code == "else":
        return np.ones(len(x), bool)
    if ends := _RANGE.fullmatch(code):
        low = -np.inf if ends[1] == "lo" else _value(ends[1])
        high = np.inf if ends[2] == "hi" else _value(ends[2])
        return lift(both(ge(x, low), le(x, high))).data == 1
    if not _VALUES.fullmatch(code):
        raise Unsupported("recode() with code among its values")
    values = map(_value, re.findall(_VALUE, code))
    return np.any([x.missing if v.missing[0] else lift(eq(x, v)).data == 1 for v in values], axis=0)


def car_recode(
    var: Any, recodes: Any, as_factor: Any = None, as_numeric: bool = True, levels: Any = None
) -> Any:
    """Return car's ``recode``, as by "lo:5 = 'low'; else = 'high'". The first match counts."""
    given = lift(var)
    result = x = given.to("character") if given.type == "factor" else given
    for part in reversed([part for part in text(recodes).split(";") if part.strip()]):
        old, _, new = (side.strip() for side in part.partition("="))
        result = replaced(result, np.flatnonzero(_is_meant(x, old)), _value(new))
    if given.type == "factor" if as_factor is None else as_factor:
        return factor(result, levels)
    texts = [word for word in result.texts() if word is not None]
    is_text = result.type == "character" and as_numeric
    is_numbers = is_text and lift(type_convert(texts, [], ".")).is_number
    return (result.to("double") if is_numbers else result).python()


def cross_table(x: Any, y: Any = None, *, dnn: Any = None) -> Any:
    """Print counts with their totals, and their shares, in the place of gmodels' ``CrossTable``."""
    counts = x if lift(x).dim else table(*([x] if y is None else [x, y]), names=dnn)
    totals = add_margins(counts) if len(lift(counts).dim) == 2 else counts
    return show(Overview(f"{totals}\n\n{prop_table(counts).round(3)}"))
