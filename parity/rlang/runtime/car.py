"""car's ``recode``."""

import re
from typing import Any

import numpy as np
import pandas as pd

from parity.rlang.reading.type_convert import type_convert
from parity.rlang.runtime.arguments import text
from parity.rlang.runtime.base.factors import factor
from parity.rlang.runtime.base.operators import both, eq, ge, le
from parity.rlang.runtime.base.replacement import replaced
from parity.rlang.text.decimals import read_double
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, Unsupported, Vec

_VALUE = r"""'[^']*'|"[^"]*"|-?[0-9]*\.?[0-9]+|NA"""
_RANGE = re.compile(r"(lo|-?[0-9]*\.?[0-9]+)\s*:\s*(hi|-?[0-9]*\.?[0-9]+)")
_VALUES = re.compile(rf"{_VALUE}|c\(\s*(?:(?:{_VALUE})\s*,\s*)*(?:{_VALUE})\s*\)")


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
    var: RValue,
    recodes: RValue,
    as_factor: RValue = None,
    as_numeric: bool = True,
    levels: RValue = None,
) -> RValue:
    """car's `Recode` and `recode`: new values, as by "lo:5 = 'low'; else = 'high'". The first match
    counts.
    """
    given = lift(var)
    result = x = given.without_levels()
    for part in reversed([part for part in text(recodes).split(";") if part.strip()]):
        old, _, new = (side.strip() for side in part.partition("="))
        result = replaced(result, np.flatnonzero(_is_meant(x, old)), _value(new))
    if given.type == "factor" if as_factor is None else as_factor:
        return factor(result, levels)
    texts = [word for word in result.texts() if word is not None]
    is_text = result.type == "character" and as_numeric
    is_numbers = is_text and lift(type_convert(texts, [], ".")).is_number
    return (result.to("double") if is_numbers else result).python()
