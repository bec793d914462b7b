"""Translate an assignment, to a variable or to a part of one."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from parity.porting.translate.code import Code, Untranslatable
from parity.porting.translate.forms import (
    as_list,
    by_position,
    is_name,
    need,
    series,
    single_if_one,
    text,
)
from parity.porting.translate.lab_syntax import word
from parity.porting.translate.subscripts import Subscript, as_labels, as_positions, subscript
from parity.porting.translate.translator import Translator
from parity.porting.translate.values import is_empty, is_grid, is_vector, kind_of
from parity.porting.verify.matching import CONTROLS
from parity.rlang.syntax.expression import EMPTY, Call, Node, call, operands_of

_MUTABLE = pd.DataFrame | pd.Series | np.ndarray | list | dict


def assign(t: Translator, target: Node, value: Code) -> list[str]:
    if isinstance(target, Call):
        if target.name not in _SETTERS:
            raise Untranslatable(f"no rule for assigning to {target.name}()")
        need(not any(name for name, _ in target.arguments), "this assignment")
        return _SETTERS[target.name](t, value, *target.operands)
    name, source = word(target) or "", value.text
    if source == "None":
        source = "[]"  # A lab sets NULL in order to append to it.
    elif (is_name(value) and isinstance(value.value, _MUTABLE)) or _is_view(value):
        source = f"{value}.copy()"
    t.variables[name] = value.traits
    t.absent.discard(name)
    return [f"{t.names[name]} = {source}"]


def _is_view(value: Code) -> bool:
    sliced = value.text.endswith("]") and ":" in value.text.rpartition("[")[2]
    return sliced and isinstance(value.value, np.ndarray)


def _owner(t: Translator, node: Node) -> Code:
    """Return a variable, or an item of a list, that can be changed in place."""
    owner = t.expression(node)
    if isinstance(node, Call):
        inner = operands_of(node, "$", "[[")
        need(inner and isinstance(t.expression(inner[0]).value, dict), "this assignment")
    return owner


def _item(t: Translator, value: Code, node: Node, key: Code) -> list[str]:
    owner = _owner(t, node)
    if owner.is_frame:
        return _column(t, value, node, key)
    if key.kind == "text" and is_empty(owner.value) and not isinstance(owner.value, dict):
        return assign(t, node, t.code(f"{{**dict({owner}), {key}: {value}}}"))
    if isinstance(owner.value, dict) and key.kind == "text":
        need(not owner.value or not owner.value.keys() <= CONTROLS, "changing rpart's controls")
        return [f"{owner}[{key}] = {value}"]
    raise Untranslatable("no rule for assigning to a part of this value")


def _column(t: Translator, value: Code, node: Node, key: Code) -> list[str]:
    table = _owner(t, node)
    if key.kind != "text":
        key = t.code(f"{table}.columns[{key} - 1]")
    if value.text == "None":
        lenient = "" if np.isin(key.value, table.value.columns).all() else ", errors='ignore'"
        return [f"{table} = {table}.drop(columns={key}{lenient})"]
    if value.is_frame:
        need(not key.is_scalar, "a column that is a table")
        if not value.value.index.equals(table.value.index):
            value = t.code(f"{value}.set_axis({table}.index)")
        return [f"{table}[{key}] = {value}"]
    need(value.is_scalar or is_vector(value.value), "a column that is a table or a list")
    value = single_if_one(t, value) if len(table.value) != 1 else value
    return [f"{table}[{key}] = {by_position(t, value, table.value.index)}"]


def _dollar(t: Translator, value: Code, node: Node, name: Node) -> list[str]:
    if len(rows := operands_of(node, "[")) == 3 and rows[2] == EMPTY:
        return _cells(t, value, rows[0], rows[1], t.code(repr(word(name))))
    return _item(t, value, node, t.code(repr(word(name))))


def _double_bracket(t: Translator, value: Code, node: Node, key: Node) -> list[str]:
    owner, index = _owner(t, node), t.expression(key)
    if index.kind != "text" and not owner.is_frame:
        return _vector(t, value, node, key)
    return _item(t, value, node, index)


def _widened(t: Translator, old: Code, value: Code) -> str | None:
    """Return `old` in a type that can hold the value too, if its own cannot."""
    held, new = old.kind, value.kind
    if held == "text" and getattr(getattr(old.value, "dtype", None), "kind", "") == "U":
        return f"{old}.astype(object)"
    if new == "text" and held not in ("text", "factor"):
        return f"{old}.astype(object)" if pd.isna(old.value).all() else text(t, old).text
    if held in ("integer", "logical") and new in ("integer", "double") and held != new:
        return f"{old}.astype({'int' if new == 'integer' else 'float'})"
    # A loop may come to a fraction later.
    return (
        f"{old}.astype(float)" if held == new == "integer" and t.draft.style == "careful" else None
    )


def _settled(t: Translator, s: Subscript, value: Code, lines: list[str]) -> Subscript:
    """Choose the cells before numbers become text, since the choice may depend on them."""
    if value.kind != "text" or s.kind not in ("mask", "positions", "without") or s.one:
        return s
    name = t.names.spare("chosen", "selected")
    lines.append(f"{name} = {s}")
    return replace(s, text=name)


def _fitting(t: Translator, value: Code, old: Code | None, one: bool) -> Code:
    """Return the value in the type of the cells that it goes into, and without labels."""
    value = single_if_one(t, value)
    need(not one or value.is_scalar, "several values for one place")
    missing = value.is_scalar and value.has_missing
    if old is not None and old.kind in ("text", "factor") and not missing:
        value = text(t, value)
    return t.code(f"{value}.to_numpy()") if value.is_series or value.is_frame else value


def _cells(t: Translator, value: Code, node: Node, rows: Node, column: Code) -> list[str]:
    """Assign to some rows of one column of a data frame."""
    table = _owner(t, node)
    need(table.is_frame and column.is_scalar, "this assignment")
    chosen, lines = subscript(t, rows, table.value.index), list[str]()
    old = t.code(f"{table}[{column}]") if column.value in table.value else None
    if old is not None and (wider := _widened(t, old, value)):
        chosen = _settled(t, chosen, value, lines)
        lines.append(f"{old} = {wider}")
    need(chosen.kind == "mask" or table.value.index.is_unique, "rows that repeat")
    place = f"{table}.loc[{as_labels(chosen, f'{table}.index')}, {column}]"
    return [*lines, f"{place} = {_fitting(t, value, old, chosen.one)}"]


def _vector(t: Translator, value: Code, node: Node, key: Node) -> list[str]:
    if len(parts := operands_of(node, "$", "[[")) == 2 and t.expression(parts[0]).is_frame:
        named = isinstance(node, Call) and node.name == "$"
        column = t.code(repr(word(parts[1]))) if named else t.expression(parts[1])
        return _cells(t, value, parts[0], key, column)
    if operands_of(node, "names", "colnames", "levels"):
        return _some_labels(t, value, node, key)
    x = _owner(t, node)
    if x.is_frame:
        return _whole_columns(t, value, node, key)
    axis = (
        x.value.index
        if x.is_series
        else pd.RangeIndex(np.size(x.value) if x.is_scalar else len(x.value))
    )
    s = subscript(t, key, axis)
    if s.kind == "labels":
        if not x.is_series:
            need(is_empty(x.value) and s.one, "names where there are none")
            return assign(t, node, t.code(f"pd.Series({{**dict({x}), {s}: {value}}})"))
        return [f"{x}[{s}] = {value}"]
    grows = s.one and (len(axis) <= 1 or t.code(s.text).value >= len(axis))
    if s.one and (grows or t.draft.style == "careful") and not x.is_series:
        start = f"np.atleast_1d({x})" if x.is_scalar else f"{x}"
        return assign(t, node, t.code(f"rlike.put({start}, {s}, {single_if_one(t, value)})"))
    if isinstance(x.value, list) and s.one:
        return [f"{x}[{s}] = {value}"]
    lines = []
    if isinstance(x.value, list):
        lines.append(f"{x} = pd.Series({x})")
        x = t.code(f"pd.Series({x})")
    if wider := _widened(t, x, value):
        s = _settled(t, s, value, lines)
        lines.append(f"{_owner(t, node)} = {wider}")
    new, owner = _fitting(t, value, x, s.one), _owner(t, node)
    if s.kind in ("mask", "all"):
        return [*lines, f"{owner}[{s}] = {new}"]
    return [*lines, f"{owner}{'.iloc' * x.is_series}[{as_positions(s, f'len({owner})')}] = {new}"]


def _whole_columns(t: Translator, value: Code, node: Node, key: Node) -> list[str]:
    table = _owner(t, node)
    if key != EMPTY and is_grid((where := t.expression(key)).value):
        need(value.is_scalar, "this assignment")
        return assign(t, node, t.code(f"{table}.mask({where}, {value})", table.traits))
    need(not (value.is_frame and value.kind == "logical"), "filling columns with truth values")
    s = subscript(t, key, table.value.columns)
    labels = as_labels(s, f"{table}.columns")
    names = t.code(f"{table}.columns[{labels}]" if s.kind in ("all", "mask") else labels)
    if isinstance(value.value, dict):
        value = t.code(f"pd.DataFrame({value})")
    return _column(t, value, node, names)


def _bracket(t: Translator, value: Code, node: Node, *keys: Node) -> list[str]:
    if len(keys) == 1:
        return _vector(t, value, node, keys[0])
    table = _owner(t, node)
    need(len(keys) == 2 and is_grid(table.value), "this assignment")
    frame = pd.DataFrame(table.value)
    if table.is_frame and keys[0] == EMPTY:
        return _whole_columns(t, value, node, keys[1])
    columns = subscript(t, keys[1], frame.columns)
    if table.is_frame and columns.one:
        return _cells(t, value, node, keys[0], t.code(as_labels(columns, f"{table}.columns")))
    rows = subscript(t, keys[0], frame.index)
    if table.is_frame and rows.one and columns.kind == "all" and not table.traits.matrix:
        numbered = frame.index.equals(pd.RangeIndex(len(frame))) and rows.kind == "positions"
        if numbered and (is_vector(value.value) and value.kind != "text"):
            return [f"{table}.loc[{rows}] = {as_list(t, value)}"]  # It may be a new row.
    lines = (
        [f"{table} = {wider}"]
        if not table.is_frame and (wider := _widened(t, table, value))
        else []
    )
    at = _place(table, rows, columns)
    return [*lines, f"{table}{'.iloc' * table.is_frame}[{at}] = {_fitting(t, value, None, False)}"]


def _place(table: Code, rows: Subscript, columns: Subscript) -> str:
    return f"{as_positions(rows, f'len({table})')}, {as_positions(columns, f'{table}.shape[1]')}"


def _some_labels(t: Translator, value: Code, node: Node, key: Node) -> list[str]:
    """``names(d)[2] <- "x"`` and the like."""
    labels = t.expression(node)
    s = subscript(t, key, pd.RangeIndex(len(labels.value)))
    old = f"np.array({labels})[{as_positions(s, f'len({labels})')}]"
    if s.size == 1 and value.is_scalar and not t.within:
        change = f"{{{str(np.ravel(t.code(old).value)[0])!r}: {value}}}"
    else:
        change = f"dict(zip(np.atleast_1d({old}), {as_list(t, value)}))"
    assert isinstance(node, Call)
    x = t.expression(node.operands[0])
    if node.name == "levels":
        return assign(t, node.operands[0], t.code(f"{x}.cat.rename_categories({change})"))
    renamed = f"{x}.rename({'columns=' * x.is_frame}{change})"
    return assign(t, node.operands[0], t.code(renamed, x.traits))


def _names(t: Translator, value: Code, node: Node) -> list[str]:
    x, labels = t.expression(node), as_list(t, text(t, value))
    if x.is_frame:
        return [f"{_owner(t, node)}.columns = {labels}"]
    if is_grid(x.value):
        return assign(t, node, t.code(f"pd.DataFrame({x}, columns={labels})", x.traits))
    return assign(t, node, t.code(f"{series(t, x)}.set_axis({labels})"))


def _row_names(t: Translator, value: Code, node: Node) -> list[str]:
    x = t.expression(node)
    table = f"{x}" if x.is_frame else f"pd.DataFrame({x})"
    if value.text == "None":
        return assign(t, node, t.code(f"{table}.reset_index(drop=True)", x.traits))
    labels = f"np.array({value}) - 1" if value.kind == "integer" else as_list(t, text(t, value))
    return assign(t, node, t.code(f"{table}.set_axis({labels})", x.traits))


def _levels(t: Translator, value: Code, node: Node) -> list[str]:
    x, labels = t.expression(node), as_list(t, text(t, value))
    need(kind_of(x.value) == "factor", "levels of what is not a factor")
    if len(labels.value) > len(x.value.cat.categories):
        renamed = f"{x}.cat.rename_categories({labels}[: len({x}.cat.categories)])"
        return assign(t, node, t.code(f"{renamed}.cat.set_categories({labels})"))
    faithful = f"rlike.factor({x}, {t.expression(call('levels', node))}, {labels})"
    return assign(t, node, t.prefer(f"{x}.cat.rename_categories({labels})", faithful))


_SETTERS: dict[str, Callable[..., list[str]]] = {
    "$": _dollar,
    "[[": _double_bracket,
    "[": _bracket,
    "names": _names,
    "colnames": _names,
    "rownames": _row_names,
    "row.names": _row_names,
    "levels": _levels,
}
