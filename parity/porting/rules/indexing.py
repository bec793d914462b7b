"""``$``, ``[[`` and ``[``."""

from dataclasses import replace

import numpy as np
import pandas as pd

from parity.porting.rlike.models import LinearModel, ModelSummary
from parity.porting.translate.code import MATRIX, Code, Traits, Untranslatable, shifted
from parity.porting.translate.forms import count, need, series
from parity.porting.translate.lab_syntax import word
from parity.porting.translate.rule_registry import Dots, rule
from parity.porting.translate.subscripts import Subscript, as_labels, as_positions, subscript
from parity.porting.translate.translator import Translator
from parity.porting.translate.values import is_grid, is_vector
from parity.rlang.syntax.expression import EMPTY, Node
from parity.tree.model import Tree

# The parts of fitted objects: R's name, and the Python that follows the object.
_PARTS: dict[type, dict[str, str]] = {
    Tree: {
        "frame": ".frame",
        "cptable": ".cptable",
        "splits": ".splits",
        "csplit": ".csplit",
        "where": ".where",
        "variable.importance": ".variable_importance",
        "method": ".method",
        "y": ".y",
    },
    LinearModel: {"coefficients": ".coefficients", "fitted.values": ".fitted_values"},
    ModelSummary: {"coefficients": ".coefficients"}
    | {name: f".measures[{name!r}]" for name in ("r.squared", "adj.r.squared", "sigma", "aic")},
}
_MATRICES = ("cptable", "splits", "csplit")


def _completed(name: str, names: list[str]) -> str:
    """R's $ takes the start of a name for the name."""
    near = [name] if name in names else [full for full in names if str(full).startswith(name)]
    if len(near) != 1:
        raise Untranslatable(f"no rule for ${name} of this value")
    return near[0]


@rule("$")
def dollar(t: Translator, x: Code, name: Node) -> Code:
    key = word(name) or ""
    if isinstance(x.value, Tree) and key == "control":
        return t.code(f"vars({x}.control).copy()")
    if isinstance(x.value, LinearModel) and key == "residuals" and not x.value.logistic:
        return t.code(f"{x}.residuals")
    if parts := _PARTS.get(type(x.value)):
        key = _completed(key, list(parts))
        matrix = key in _MATRICES or (isinstance(x.value, ModelSummary) and key == "coefficients")
        return t.code(f"{x}{parts[key]}", Traits(matrix=matrix))
    need(isinstance(x.value, pd.DataFrame | dict), f"${key} of this value")
    return t.code(f"{x}[{_completed(key, list(x.value))!r}]")


@rule("[[")
def item(t: Translator, x: Code, i: Node) -> Code | str:
    key = t.expression(i)
    if type(x.value) in _PARTS and key.is_literal:
        return dollar(t, x, i)
    if key.kind == "text":
        return f"{x}[{key}]"
    at = shifted(count(t, key).text, -1)
    if isinstance(x.value, dict):
        return f"list({x}.values())[{at}]"
    if x.is_scalar:
        return x
    need(not x.traits.matrix, "[[ of a matrix")
    return f"{x}.iloc[:, {at}]" if x.is_frame else f"{x}{'.iloc' * x.is_series}[{at}]"


@rule("[")
def select(t: Translator, x: Code, dots: Dots, drop: bool | None = None) -> Code:
    keys = [node for _, node in dots]
    if len(keys) == 2:
        need(is_grid(x.value), "two subscripts on this value")
        return (_of_frame if x.is_frame else _of_array)(t, x, keys, drop)
    need(len(keys) == 1 and drop is None, "these subscripts")
    if x.is_frame and not x.traits.matrix:
        return _of_frame(t, x, [EMPTY, keys[0]], False)
    if is_grid(x.value):
        x = t.code(f"np.ravel({x}, order='F')")
    return _of_vector(t, x, keys[0])


def _of_vector(t: Translator, x: Code, key: Node) -> Code:
    need(x.is_scalar or is_vector(x.value), "[ of a list")
    x = series(t, x) if x.is_scalar else x
    s = subscript(t, key, x.value.index if x.is_series else pd.RangeIndex(len(x.value)))
    need(not s.unknown, "a condition with NA in [ ], which selects NA")
    if not x.is_series:
        if s.kind == "without":
            return t.code(f"np.delete({x}, {s})")
        need(s.kind != "labels", "names where there are none")
        listed = isinstance(x.value, list) and not s.one and s.kind != "slice"
        return t.code(f"np.array({x})[{s}]" if listed else f"{x}[{s}]")
    if s.one and x.kind == "factor":
        s = replace(s, text=f"[{s}]")  # One item of a factor is still a factor.
    if s.kind in ("mask", "labels"):
        return t.code(f"{x}{'.loc' * (x.value.index.dtype.kind == 'b')}[{s}]")
    return _rows(t, x, s)


def _rows(t: Translator, x: Code, s: Subscript) -> Code:
    if s.kind == "all":
        return x
    if s.kind in ("mask", "labels"):
        plain = s.kind == "mask" and x.text.isidentifier()
        return t.code(f"{x}[{s}]" if plain else f"{x}.loc[{s}]", x.traits)
    if s.kind == "without" and x.value.index.is_unique and t.draft.style != "careful":
        return t.code(f"{x}.drop({x}.index[{s}])", x.traits)
    return t.code(f"{x}.iloc[{as_positions(s, f'len({x})')}]", x.traits)


def _columns(t: Translator, x: Code, s: Subscript, drop: bool) -> Code:
    if s.kind == "all":
        return x
    if s.one and not drop:
        s = replace(s, text=f"[{s}]")
    if s.kind == "labels":
        chosen = f"{x}[{s}]"
    elif s.kind == "without":
        chosen = f"{x}.drop(columns={x}.columns[{s}])"
    else:
        chosen = f"{x}.{'loc' if s.kind == 'mask' else 'iloc'}[:, {s}]"
    if drop and s.size == 1:
        return t.code(chosen if s.one else f"{chosen}.iloc[:, 0]")
    return t.code(chosen, x.traits)


def _of_frame(t: Translator, x: Code, keys: list[Node], drop: bool | None) -> Code:
    rows, columns = subscript(t, keys[0], x.value.index), subscript(t, keys[1], x.value.columns)
    need(not rows.unknown, "a condition with NA in [ ], which selects rows of NA")
    drop = not x.traits.tibble if drop is None else drop
    if rows.one and columns.one and drop and rows.kind == columns.kind:
        cell = t.code(f"{x}.{'loc' if rows.kind == 'labels' else 'iloc'}[{rows}, {columns}]")
        if _columns(t, x, columns, drop).kind != "factor":
            return cell
    if rows.kind == "mask" and columns.kind == "labels" and (drop or not columns.one):
        return t.code(
            f"{x}.loc[{rows}, {as_labels(columns, '')}]", Traits() if columns.one else x.traits
        )
    part = _columns(t, x, columns, drop)
    keeps_shape = not (x.traits.matrix and drop) if part.is_frame else part.kind == "factor"
    if rows.one and keeps_shape:
        rows = replace(rows, text=f"[{rows}]")
    result = _rows(t, part, rows)
    if x.traits.matrix and drop and result.is_frame and len(result.value) == 1:
        return t.code(f"{result}.iloc[0]")
    return result if result.is_frame else t.code(result.text)


def _of_array(t: Translator, x: Code, keys: list[Node], drop: bool | None) -> Code:
    need(drop is not False, "drop = FALSE on a matrix")
    rows, columns = (
        subscript(t, k, pd.RangeIndex(n)) for k, n in zip(keys, x.value.shape, strict=True)
    )
    first, second = as_positions(rows, f"len({x})"), as_positions(columns, f"{x}.shape[1]")
    simple = any(s.one or s.kind in ("all", "slice") for s in (rows, columns))
    result = t.code(f"{x}[{first}, {second}]" if simple else f"{x}[{first}][:, {second}]")
    return t.code(result.text, MATRIX) if np.ndim(result.value) == 2 else result
