"""Sorting, and the place of the least and the greatest. R and pandas both keep ties in order."""

import ast
from typing import Any

from parity.porting.plain.facts import ALWAYS, CARRIED, KEPT, Facts, Gap
from parity.porting.plain.rewrites.subscripts import ANY, part_of
from parity.porting.plain.table import HARMLESS, Match, Unproved, Value, known, need, rewrite


def _options(decreasing: Value | None) -> dict[str, Any]:
    need(decreasing is None or isinstance(decreasing.constant, bool))
    return ({"ascending": False} if decreasing and decreasing.constant else {}) | {"kind": "stable"}


@rewrite("sort", takes=HARMLESS)
def sort(m: Match, x: Value, decreasing: Value | None = None) -> Value:
    need((x.facts.shape, x.facts.cells) == ("series", "number"))
    m.rely(x.facts.filled)  # R drops what is missing.
    facts = part_of(m, x.facts, known(x.facts.rows).but(order=m.token(), start=None))
    return m.plain("X.sort_values(**K)", facts, [Gap.LABELS], X=x, K=_options(decreasing))


@rewrite("sort", takes=KEPT)
def sort_counts(m: Match, x: Value, decreasing: Value | None = None) -> Value:
    need((x.facts.shape, x.facts.about) == ("counts", 1))
    facts, options = Facts("counts", about=1), _options(decreasing)
    return m.plain("X.sort_values(**K)", facts, [Gap.FORM], CARRIED, X=x, K=options)


@rewrite("rows", takes=ANY)
def sorted_rows(m: Match, x: Value, which: Value) -> Value:
    need(x.facts.kind == "frame" and len(x.facts.columns) > 1 and which.made[0] == "order")
    given = which.made[1]
    need(len(given["keys"]) == 1 and given.keys() <= {"keys", "decreasing"})
    [key], options = given["keys"], _options(given.get("decreasing"))
    if key.made[0] == "negative" and "decreasing" not in given:
        key, options = key.made[1]["x"], {"ascending": False} | options
    match key.tree:
        case ast.Subscript(ast.Name(table), ast.Constant(name)) if table == x.name:
            need(m.read(key.facts, HARMLESS).cells in ("number", "factor", "text"))
            m.rely(key.facts.sorts if key.facts.cells == "text" else ALWAYS)
            facts = part_of(m, x.facts, known(x.facts.rows).but(order=m.token(), start=None))
            return m.plain("X.sort_values(C, **K)", facts, settles=CARRIED, X=x, C=name, K=options)
    raise Unproved


def _positions(m: Match, template: str, facts: Facts, x: Value, from_0: bool) -> Value:
    need(x.facts.is_vector and x.facts.cells == "number")
    facts = facts.but(cells="number", filled=ALWAYS, dtype="int", positions=True)
    owes = [Gap.LABELS] * (x.facts.shape == "series") + [Gap.FROM_0] * from_0
    template += "" if from_0 else " + 1"
    return m.plain(template, facts, owes, CARRIED, X=m.unlabelled(x))


def _order(m: Match, keys: tuple[Value, ...], from_0: bool) -> Value:
    need(len(keys) == 1)
    m.rely(keys[0].facts.filled)
    rows = known(keys[0].facts.rows)
    facts = Facts("array", rows=rows.but(order=m.token()), within=rows, about="distinct")
    return _positions(m, "np.argsort(X, kind='stable')", facts, keys[0], from_0)


@rewrite("order", takes=HARMLESS)
def order_from_0(m: Match, keys: tuple[Value, ...]) -> Value:
    return _order(m, keys, True)


@rewrite("order", takes=HARMLESS)
def order(m: Match, keys: tuple[Value, ...]) -> Value:
    return _order(m, keys, False)


def _best(m: Match, x: Value, from_0: bool) -> Value:
    """Where nothing is left to choose from, R gives no position and NumPy stops."""
    need(x.facts.shape == "array")
    m.may_stop()
    function = f"np.{'' if x.facts.filled == ALWAYS else 'nan'}arg{m.name[-3:]}"
    return _positions(m, f"{function}(X)", Facts("scalar", within=x.facts.rows), x, from_0)


@rewrite("which_min", "which_max", takes=HARMLESS - {Gap.LABELS})
def best_from_0(m: Match, x: Value) -> Value:
    return _best(m, x, True)


@rewrite("which_min", "which_max", takes=HARMLESS - {Gap.LABELS})
def best(m: Match, x: Value) -> Value:
    return _best(m, x, False)
