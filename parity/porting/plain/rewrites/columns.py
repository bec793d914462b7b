"""Choosing, renaming and replacing a table's columns by their names."""

import ast
from typing import Any

from parity.porting.plain.calls import rlike_name
from parity.porting.plain.facts import CARRIED, KEPT
from parity.porting.plain.rewrites.subscripts import ANY, columns_of, select as by_subscript, where
from parity.porting.plain.rewrites.tables import as_column, fitted_to, in_place, with_column
from parity.porting.plain.table import Match, Unproved, Value, need, rewrite, subscripted, tree_of


def only(m: Match, x: Value, names: list[str], leaves_out: bool) -> Value:
    """Return a table with these columns, or without them."""
    old = x.facts.columns
    need(x.facts.is_table and len(set(names)) == len(names) and set(names) <= old.keys())
    kept = [name for name in old if name not in names] if leaves_out else names
    facts = x.facts.but(columns={name: old[name] for name in kept}, identity=None, owned=True)
    if not leaves_out:
        part = subscripted(x, tree_of(names))
        return m.plain("X", facts.but(closed=True), settles=CARRIED, X=part)
    given = names if names[1:] else names[0]
    return m.plain("X.drop(columns=C)", facts, settles=CARRIED, X=x, C=given)


def _are_its_names(names: Value, x: Value) -> bool:
    is_names = names.made[0] in ("names", "colnames")
    return is_names and x.name is not None and names.made[1]["x"].name == x.name


def _named_by(x: Value, test: Value) -> tuple[list[str], bool]:
    """Return the names in a test such as ``names(x) %in% c(...)``, and whether it is reversed."""
    function, given = test.made
    if function == "negate":
        names, is_reversed = _named_by(x, given["x"])
        return names, not is_reversed
    need(function in ("eq", "ne", "is_in") and _are_its_names(given["x"], x))
    wanted = given["table" if function == "is_in" else "y"].constant
    names = wanted if isinstance(wanted, list) and function == "is_in" else [wanted]
    need(all(isinstance(name, str) for name in names))
    return names, function == "ne"


@rewrite("columns", "at", takes=KEPT)
def but_for(
    m: Match, x: Value, which: Value | None = None, subscripts: tuple[Value, ...] = ()
) -> Value:
    keys = [key for key in (which, *subscripts) if key]
    need(len(keys) == 1)
    names, leaves_out = _named_by(x, keys[0])
    need(leaves_out and len(x.facts.columns) - len(names) > 1)
    return only(m, x, names, True)


def _listed(node: ast.expr, table: str) -> list[str]:
    match node:
        case ast.Subscript(ast.Name(own), ast.Constant(str(name))) if own == table:
            return [name]
        case ast.Call(function, parts, []) if rlike_name(function) == "c":
            return [name for part in parts for name in _listed(part, table)]
    raise Unproved


@rewrite("subset", takes=KEPT)
def subset_columns(m: Match, x: Value, select: Value, subset: Value | None = None) -> Value:
    need(x.facts.kind == "frame")
    leaves_out, names = False, select.constant
    x = where(m, x, subset) if subset else x
    match select.tree:
        case ast.Lambda(_, ast.List() as positions):
            return by_subscript(m, x, m.walker.value(positions), drops=False)
        case ast.Lambda(ast.arguments(args=[own]), body):
            leaves_out = isinstance(body, ast.Call) and rlike_name(body.func) == "negative"
            names = _listed(body.args[0] if leaves_out else body, own.arg)  # type: ignore[attr-defined]
    names = names if isinstance(names, list) else [names]
    return only(m, x, names, leaves_out)


@rewrite("set_names", "set_colnames", takes=KEPT)
def rename_one(m: Match, x: Value, value: Value) -> Value:
    need(x.facts.is_table and x.facts.closed and value.made[0] == "set_at")
    change, every = value.made[1], [*x.facts.columns]
    need(_are_its_names(change["x"], x) and len(change["subscripts"]) == 1)
    [key], new = change["subscripts"], change["value"].constant
    label: Any
    if type(key.constant) is int and 1 <= key.constant <= len(every):
        old, label = every[key.constant - 1], m.plain("X.columns[I]", X=x, I=key.constant - 1)
    else:
        names, is_reversed = _named_by(x, key.made[1]["x"] if key.made[0] == "which" else key)
        need(len(names) == 1 and not is_reversed)
        old = label = names[0]
    need(old in every and isinstance(new, str) and new not in every)
    columns = {new if name == old else name: each for name, each in x.facts.columns.items()}
    facts = x.facts.but(columns=columns, identity=None, owned=True)
    return m.plain("X.rename(columns={A: B})", facts, settles=CARRIED, X=x, A=label, B=new)


@rewrite("set_at", "set_item", takes=ANY)
def whole_column(
    m: Match, x: Value, subscripts: tuple[Value, ...], value: Value, **options: Value
) -> Value:
    *rows, key = subscripts
    need(x.facts.is_table and options.keys() <= {"in_place"} and key.facts.shape == "scalar")
    need(len(rows) <= (m.name == "set_at") and all(row.is_all for row in rows))
    if isinstance(name := key.facts.value, str):
        template, label = "T[N] = V", key
    else:
        need(type(key.constant) is int and key.constant > 0)
        [name] = columns_of(x.facts, key, True).names
        template, label = "T[T.columns[N]] = V", m.plain("N", N=key.constant - 1)
    facts = with_column(x.facts, name, as_column(m, value))
    return in_place(m, x, facts, template, N=label, V=fitted_to(m, x.facts.rows, value))
