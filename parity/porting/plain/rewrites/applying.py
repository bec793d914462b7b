"""A function of each element, of each column, or of a table's columns by their names."""

import ast
from typing import Any

from parity.porting.plain.calls import called_by, names_in, rlike_name
from parity.porting.plain.facts import CARRIED, KEPT, Facts, Gap
from parity.porting.plain.rewrites.patterns import SPECIAL, pattern_of
from parity.porting.plain.rewrites.summaries import METHODS, skips, summary_in, summary_of
from parity.porting.plain.rewrites.text import texts
from parity.porting.plain.table import (
    HARMLESS,
    NAMES,
    NUMERIC,
    Match,
    Unproved,
    Value,
    known,
    need,
    renamed,
    rewrite,
    tells,
)

#: These give for a vector what they give for each of its elements.
_OF_EACH = """
    abs add both divide either eq ge grepl gsub gt ifelse is_na le lt multiply nchar ne negate sub
    substr substring subtract trimws
"""


@rewrite("with", takes=KEPT)
def with_columns(m: Match, x: Value, fun: Value) -> Value:
    need(x.facts.is_table)
    body = m.over(x, fun)
    need(body.reads_table)
    result = body.given(x, body.value)
    return Value(
        result.tree if x.name else m.plain("X.pipe(F)", X=x, F=result).tree, body.value.facts
    )


def _parts(fun: Value) -> tuple[str, ast.expr]:
    match fun.tree:
        case ast.Lambda(ast.arguments(args=[own]), body):
            return own.arg, body
    raise Unproved


def _is_of_each(m: Match, node: ast.expr, own: str) -> bool:
    """Tell whether all else in an expression is one value, which is the same for each element."""
    if own not in names_in(node):
        calls = (rlike_name(part.func) for part in ast.walk(node) if isinstance(part, ast.Call))
        is_steady = all(name in (*METHODS, "field") for name in calls)
        return is_steady and m.walker.value(node).facts.shape == "scalar"
    if not isinstance(node, ast.Call):
        return isinstance(node, ast.Name)
    given = [*node.args, *(word.value for word in node.keywords)]
    return rlike_name(node.func) in _OF_EACH.split() and all(_is_of_each(m, x, own) for x in given)


def _need_elements(m: Match, x: Value) -> None:
    """Of no elements R makes a list, and it names the results of texts by those texts."""
    m.rely(known(x.facts.rows).some)
    need(x.facts.cells != "text" or known(x.facts.rows).numbered)


@rewrite("sapply", takes=NUMERIC)
def all_at_once(m: Match, x: Value, fun: Value) -> Value:
    own, body = _parts(fun)
    need(x.facts.shape == "series" and x.facts.cells in ("number", "text"))
    need(own in names_in(body) and _is_of_each(m, body, own))
    need(not any(isinstance(part, ast.Call) for part in ast.walk(x.tree)))
    _need_elements(m, x)
    result = m.inside(fun, x.facts.but(owned=False))[1]
    need(result.facts.is_vector)
    return m.plain("X", result.facts, NAMES, CARRIED, X=renamed(result.tree, own, x.tree))


def _piece_of(x: Value, fun: Value) -> tuple[Value, Value, Value | None, int]:
    """Return the texts, the pattern, whether it is fixed, and the number of the piece taken."""
    own, body = _parts(fun)
    need(isinstance(body, ast.Call) and rlike_name(body.func) == "at" and len(body.args) == 2)
    pieces, number = body.args[0], Value(body.args[1]).constant  # type: ignore[attr-defined]
    need(type(number) is int and number > 0)
    match pieces:
        case ast.Name(name) if name == own and x.made[0] == "strsplit" and "perl" not in x.made[1]:
            return x.made[1]["x"], x.made[1]["split"], x.made[1].get("fixed"), number
        case ast.Call(item, [ast.Call(split, [ast.Name(name), by], words), ast.Constant(1)]):
            options = {word.arg: Value(word.value) for word in words}
            need((rlike_name(item), rlike_name(split), name) == ("item", "strsplit", own))
            need(options.keys() <= {"fixed"} and isinstance(Value(by).constant, str))
            return x, Value(by), options.get("fixed"), number
    raise Unproved


@rewrite("sapply", takes=NAMES)
def piece(m: Match, x: Value, fun: Value) -> Value:
    """R drops a last piece that is empty."""
    x, by, fixed, number = _piece_of(x, fun)
    facts, (text, is_regex) = texts(x).but(filled=None), pattern_of(by, fixed)
    _need_elements(m, x)
    options = {"regex": is_regex} if len(text) > 1 and SPECIAL.search(text) else {}
    parts: dict[str, Any] = {"X": x, "P": text, "K": options, "I": number - 1}
    return m.plain("X.str.split(P, **K).str[I]", facts, [Gap.EMPTY, Gap.LABELS], **parts)


@tells("sapply")
def exact_piece(m: Match, x: Value, fun: Value) -> Value:
    need(known(texts(_piece_of(x, fun)[0]).rows).some is not None)
    return m.exact(Facts(cells="text"))


def _of_each_column(m: Match, x: Value, name: str, skipping: bool) -> Value:
    need(x.facts.is_table and x.facts.closed and name not in ("min", "max"))
    owes = {Gap.TYPE}
    for column in x.facts.columns.values():
        need(m.read(column, NUMERIC - {Gap.WIDE}).cells == "number")
        m.rely(column.filled if not skipping else frozenset())
        owes |= {*summary_of(m, name, column, None)[1]}
    rounded = frozenset(debt for debt in x.facts.all_debts if debt.gap is Gap.LAST_BITS)
    facts = Facts(kind="named", about=(*x.facts.columns,), debts=rounded)
    return m.plain(f"X.{METHODS[name]}()", facts, owes, CARRIED, X=x)


@rewrite("col_means", "col_sums", takes=HARMLESS)
def down_the_columns(m: Match, x: Value, skipna: Value | None = None) -> Value:
    return _of_each_column(m, x, m.name[4:-1], skips(skipna))


@rewrite("sapply", takes=HARMLESS)
def summary_of_each(m: Match, x: Value, fun: Value) -> Value:
    if (name := called_by(fun)) in METHODS:
        return _of_each_column(m, x, str(name), False)
    name, argument, skipping = summary_in(m, fun)
    need(ast.unparse(argument) == _parts(fun)[0])
    return _of_each_column(m, x, name, skipping)


_COUNTS = {("sum", "is_na"): "X.isna().sum()", ("length", "unique"): "X.nunique(dropna=False)"}


@rewrite("sapply", takes=CARRIED)
def count_of_each(m: Match, x: Value, fun: Value) -> Value:
    own, body = _parts(fun)
    match body:
        case ast.Call(outer, [ast.Call(inner, [ast.Name(name)], [])], []) if name == own:
            need(x.facts.is_table and x.facts.columns)
            if rlike_name(inner) == "unique":
                m.read(x.facts, HARMLESS)
            template = known(_COUNTS.get((str(rlike_name(outer)), str(rlike_name(inner)))))
            return m.plain(template, settles=CARRIED, X=x)
    raise Unproved
