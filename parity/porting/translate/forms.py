"""Turn translated code into the form that a rule needs: a Series, an array, a single value."""

import ast
from typing import Any

import numpy as np
import pandas as pd

from parity.porting.translate.code import Code, Untranslatable, shifted
from parity.porting.translate.lab_syntax import bare
from parity.porting.translate.translator import Translator
from parity.porting.translate.values import is_grid, is_vector
from parity.rlang.syntax.expression import Node, operands_of


def need(condition: Any, what: str) -> None:
    if not condition:
        raise Untranslatable(f"no rule for {what}")


def array(t: Translator, x: Code) -> Code:
    """Return code on which arithmetic works element by element."""
    return t.code(f"np.array({x})") if isinstance(x.value, list | range) else x


def series(t: Translator, x: Code) -> Code:
    if x.is_series:
        return x
    need(x.is_scalar or is_vector(x.value), "this function of a table or a list")
    return t.code(f"pd.Series([{x}])" if x.is_scalar else f"pd.Series({x})")


def cells(t: Translator, x: Code) -> Code:
    """Return a vector, or all the cells of a table."""
    return t.code(f"{x}.to_numpy()") if x.is_frame else array(t, x)


def single(t: Translator, x: Code) -> Code:
    """Return a scalar for a vector of length one, which is all that R has for a scalar."""
    if x.is_scalar:
        return x
    need(np.size(x.value) == 1, "several values where one is expected")
    return t.code(f"{x}[0]" if isinstance(x.value, list) else f"{cells(t, x)}.item()")


def single_if_one(t: Translator, x: Code) -> Code:
    return single(t, x) if is_vector(x.value) and len(x.value) == 1 else x


def whole(t: Translator, x: Code) -> Code:
    """Return integers, with fractions cut off as R does for a count or a position."""
    if x.kind == "integer":
        return x
    need(x.kind == "double" and not x.has_missing, "a position that is not a number")
    return t.code(f"int({x})" if x.is_scalar else f"{array(t, x)}.astype(int)")


def count(t: Translator, x: Code) -> Code:
    return whole(t, single(t, x))


def numbers(t: Translator, x: Code) -> Code:
    """Return numbers for TRUE and FALSE, on which NumPy's + and - are not arithmetic."""
    if x.kind != "logical" or x.is_scalar:
        return array(t, x)
    return t.code(f"{array(t, x)}.astype({'float' if x.has_missing else 'int'})", x.traits)


def as_list(t: Translator, x: Code) -> Code:
    if isinstance(x.value, list):
        return x
    return t.code(f"[{x}]" if x.is_scalar else f"list({x})")


def text(t: Translator, x: Code) -> Code:
    """Return R's as.character."""
    if x.kind == "text":
        return x
    plain = f"str({x})" if x.is_scalar else f"{series(t, x)}.astype(str)"
    return t.prefer(plain, f"rlike.as_character({x})")


def by_position(t: Translator, x: Code, index: pd.Index | None) -> Code:
    """Keep pandas from aligning by label what R pairs by position."""
    if not x.is_series or index is None:
        return x
    if x.value.index.equals(index) and t.draft.style != "careful":
        return x
    plain = isinstance(x.value.dtype, np.dtype)
    return t.code(f"{x}.to_numpy()" if plain else f"{x}.array")


def paired(t: Translator, a: Code, b: Code) -> tuple[Code, Code]:
    """Return two operands that combine cell by cell."""
    if np.size(a.value) != np.size(b.value):
        a, b = single_if_one(t, a), single_if_one(t, b)
    a, b = array(t, a), array(t, b)
    if is_grid(a.value) != is_grid(b.value):
        need(a.is_scalar or b.is_scalar, "recycling a vector over a table")
    if a.is_frame and b.is_frame:
        return a, t.code(f"{b}.to_numpy()")
    return a, by_position(t, b, a.value.index if a.is_series else None)


def condition(t: Translator, x: Code) -> Code:
    """Return a mask that is False where R's condition is NA."""
    need(x.kind == "logical", "a condition that is not TRUE or FALSE")
    if x.known_true:
        return t.code(x.known_true)
    nullable = isinstance(getattr(x.value, "dtype", None), pd.BooleanDtype)
    return t.code(f"{x}.fillna(False)") if nullable else array(t, x)


def positions_of(t: Translator, x: Code) -> Code:
    """Return R's positions counted from 0."""
    x = whole(t, x)
    if isinstance(x.value, list) and x.is_literal:
        return t.code(repr([number - 1 for number in x.value]))
    return t.code(shifted(array(t, x).text, -1))


def span(t: Translator, node: Node) -> tuple[Code, Code] | None:
    """Return the ends of a rising ``a:b`` of whole numbers."""
    if not (ends := operands_of(bare(node), ":")):
        return None
    first, last = (single(t, t.expression(end)) for end in ends)
    if first.value > last.value or first.value != int(first.value):
        return None
    return whole(t, first), whole(t, last)


def is_name(x: Code) -> bool:
    return isinstance(ast.parse(x.text, mode="eval").body, ast.Name)
