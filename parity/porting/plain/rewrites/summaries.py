"""Few numbers for many. pandas skips what is missing unless told not to, and R the reverse."""

import ast
from typing import Any

from parity.porting.plain.calls import rlike_name
from parity.porting.plain.facts import ALWAYS, CARRIED, KEPT, Facts, Gap, Needs, both
from parity.porting.plain.table import HARMLESS, NUMERIC, Match, Value, known, need, rewrite

#: By R's name, pandas' method.
METHODS = {"sum": "sum", "mean": "mean", "median": "median", "sd": "std", "var": "var"}
METHODS |= {"min": "min", "max": "max"}
_SCALAR = CARRIED - {Gap.LAST_BITS}


def skips(skipna: Value | None) -> bool:
    need(skipna is None or isinstance(skipna.constant, bool))
    return skipna is not None and skipna.constant


def summary_in(m: Match, function: Value) -> tuple[str, ast.expr, bool]:
    """Take ``lambda x: rlike.mean(X, skipna=True)`` apart: the name, X, and whether it skips."""
    need(isinstance(function.tree, ast.Lambda) and isinstance(function.tree.body, ast.Call))
    call: Any = function.tree.body  # type: ignore[attr-defined]
    options = {word.arg: Value(word.value) for word in call.keywords}
    need(rlike_name(call.func) in METHODS and len(call.args) == 1 and options.keys() <= {"skipna"})
    return known(rlike_name(call.func)), call.args[0], skips(options.get("skipna"))


def summary_of(m: Match, name: str, x: Facts, some: Needs | None) -> tuple[Facts, list[Gap]]:
    """Return the facts of a summary that skips gaps, and the gaps of its value."""
    need(x.cells == "number" or (x.cells == "logical" and name in ("sum", "mean")))
    if name in ("median", "min", "max"):
        m.read(x, HARMLESS if name == "median" else NUMERIC)
        owes = [Gap.TYPE] * (
            x.dtype not in ("float", "float here") and (name == "median" or x.owes(Gap.TYPE))
        )
        dtype = "float" if name == "median" else x.dtype
        return Facts("scalar", "number", filled=both(x.filled, some), dtype=dtype), owes
    if name == "sum" and x.cells == "logical":
        return Facts("scalar", "number", filled=ALWAYS, dtype="int"), []
    if name == "sum":
        m.read(x, NUMERIC - {Gap.WIDE})
        dtype = x.dtype if x.dtype in ("int", "float") else None
        owes = [Gap.LAST_BITS] * (dtype != "int") + [Gap.TYPE] * x.owes(Gap.TYPE, Gap.SMALL)
        return Facts("scalar", "number", filled=x.filled, dtype=dtype), owes
    filled = both(x.filled, some) if name == "mean" else None
    return Facts("scalar", "number", filled=filled, dtype="float"), [Gap.LAST_BITS]


@rewrite(*METHODS, takes=NUMERIC | {Gap.NO_NA})
def without_gaps(m: Match, skipna: Value | None = None, **given: Any) -> Value:
    x = _only(**given)
    if x.facts.shape == "series" and not skips(skipna):
        m.rely(x.facts.filled)
    return _of_vector(m, x, skipna, keeps_gaps=False)


@rewrite(*METHODS, takes=NUMERIC)
def with_gaps(m: Match, skipna: Value | None = None, **given: Any) -> Value:
    need(not skips(skipna))
    return _of_vector(m, _only(**given), skipna, keeps_gaps=True)


def _only(x: Value | None = None, parts: tuple[Value, ...] = (), **others: Value) -> Value:
    need(len(parts) + (x is not None) == 1 and not others)
    return x or parts[0]


def _of_vector(m: Match, x: Value, skipna: Value | None, keeps_gaps: bool) -> Value:
    facts, skipping, method = x.facts, skips(skipna), METHODS[m.name]
    need(facts.is_vector or facts.shape == "list")
    some = facts.rows.some if facts.rows else None
    result, owes = summary_of(m, m.name, facts, some)
    if not (skipping and m.name == "sum"):
        m.read(facts, NUMERIC)
    if m.name in ("min", "max"):  # Of nothing, R's is infinite.
        m.rely(some if keeps_gaps and facts.shape == "series" else both(facts.filled, some))
    if facts.shape == "series":
        template = f"X.{method}(skipna=False)" if keeps_gaps else f"X.{method}()"
        result = result.but(filled=None) if keeps_gaps else result
    else:
        function = f"np.nan{method}" if skipping else f"np.{method}"
        template = f"{function}(X, ddof=1)" if method in ("std", "var") else f"{function}(X)"
        if facts.shape == "array" and not skipping and method in ("sum", "mean", "min", "max"):
            template = f"X.{method}()"
        owes += [Gap.TYPE] * (facts.shape == "list" and result.dtype != "float")
    return m.plain(template, result, owes, _SCALAR, X=x)


@rewrite("cor", "cov", takes=NUMERIC)
def of_two(m: Match, x: Value, y: Value) -> Value:
    need(x.facts.shape == y.facts.shape == "series" and x.facts.cells == y.facts.cells == "number")
    need(m.same_rows(x.facts.rows, y.facts.rows))
    m.rely(both(x.facts.filled, y.facts.filled))
    template = "X.corr(Y)" if m.name == "cor" else "X.cov(Y)"
    return m.plain(
        template, Facts("scalar", "number", dtype="float"), [Gap.LAST_BITS], _SCALAR, X=x, Y=y
    )


@rewrite("cor", takes=NUMERIC)
def correlations(m: Match, x: Value) -> Value:
    need(x.facts.is_table and x.facts.closed and len(x.facts.columns) > 1)
    for column in x.facts.columns.values():
        need(m.read(column, NUMERIC).cells == "number")
        m.rely(column.filled)
    return m.plain("X.corr()", Facts(), [Gap.LAST_BITS, Gap.FORM], _SCALAR, X=x)


@rewrite("any", "all", takes=HARMLESS | {Gap.NO_NA})
def of_truths(m: Match, parts: tuple[Value, ...]) -> Value:
    need(len(parts) == 1 and parts[0].facts.is_vector and parts[0].facts.cells == "logical")
    m.rely(parts[0].facts.filled)
    return m.plain(
        f"X.{m.name}()", Facts("scalar", "logical", filled=ALWAYS), settles=CARRIED, X=parts[0]
    )


def _gaps_of(m: Match, x: Value) -> Value:
    name, arguments = x.made
    need(name == "is_na" and arguments["x"].facts.is_table)
    return known(arguments.get("x"))


@rewrite("sum", takes=CARRIED)
def all_gaps(m: Match, parts: tuple[Value, ...]) -> Value:
    facts = Facts("scalar", "number", filled=ALWAYS, dtype="int")
    need(len(parts) == 1)
    return m.plain("X.isna().sum().sum()", facts, settles=CARRIED, X=_gaps_of(m, parts[0]))


@rewrite("col_sums", takes=CARRIED)
def gaps_by_column(m: Match, x: Value) -> Value:
    return m.plain("X.isna().sum()", Facts(), [Gap.TYPE], CARRIED, X=_gaps_of(m, x))


@rewrite("summary", takes=frozenset(Gap))
def overview(m: Match, x: Value) -> Value:
    """pandas neither counts the levels nor names the gaps."""
    need(x.facts.is_table and x.facts.closed and m.use == "print")
    need(all(c.cells == "number" and c.filled is not None for c in x.facts.columns.values()))
    m.walker.overview = True
    return m.plain("X.describe()", settles=CARRIED, X=x)


@rewrite("summary", takes=NUMERIC - {Gap.BLANK})
def six_numbers(m: Match, x: Value) -> Value:
    """pandas gives R's six, with the count and the standard deviation."""
    need(x.facts.shape == "series" and x.facts.cells in ("number", "factor") and m.use == "print")
    m.rely(both(x.facts.filled, known(x.facts.rows).some))
    template = "X.describe()" if x.facts.cells == "number" else "X.value_counts(sort=False)"
    return m.plain(template, owes=[Gap.FORM], X=x)


@rewrite("describe", takes=frozenset(Gap))
def structure(m: Match, x: Value) -> Value:
    need((x.facts.is_table or x.facts.shape == "series") and m.use == "top")
    m.walker.overview = True
    return m.plain("X.info()", settles=CARRIED, X=x)


@rewrite("any", "any_na", takes=CARRIED - {Gap.WIDE})
def any_gap(m: Match, x: Value | None = None, parts: tuple[Value, ...] = ()) -> Value:
    need(len(parts) < 2)
    x = x or _gaps_of(m, parts[0])
    need(x.facts.is_table or x.facts.shape == "series")
    m.read(x.facts, KEPT - {Gap.WIDE, Gap.EMPTY})
    template = "X.isna().any(axis=None)" if x.facts.is_table else "X.isna().any()"
    return m.plain(template, Facts("scalar", "logical", filled=ALWAYS), settles=CARRIED, X=x)
