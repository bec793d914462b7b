"""Arithmetic, and the functions of each number."""

import ast
import math
import operator
from typing import Any

from parity.porting.plain.facts import ALWAYS, CARRIED, Facts, Gap, Needs, both
from parity.porting.plain.table import HARMLESS, NUMERIC, Match, Value, known, need, rewrite

_OPERATORS = {
    "add": ("X + Y", operator.add),
    "subtract": ("X - Y", operator.sub),
    "multiply": ("X * Y", operator.mul),
    "divide": ("X / Y", operator.truediv),
}
_AS_DOUBLE = (Gap.TYPE, Gap.SMALL, Gap.WIDE, Gap.BLANK)


def is_number(x: Value) -> bool:
    return x.facts.cells == "number" and x.facts.shape in ("scalar", "array", "series", None)


def paired(m: Match, x: Value, y: Value) -> tuple[Value, Value, Facts]:
    """Return two operands that pandas pairs as R does, and the shape of their result."""
    need("list" not in (x.facts.shape, y.facts.shape))
    if "scalar" in (x.facts.shape, y.facts.shape):
        longer = y.facts if x.facts.shape == "scalar" else x.facts
    elif y.facts.shape == "series" and x.facts.shape == "array":
        longer, x = y.facts, m.beside(y.facts.rows, x)
    else:
        need(x.facts.is_vector)
        longer, y = x.facts, m.beside(x.facts.rows, y)
    # The runtime takes the labels of a Series without a name for R's names.
    is_named = longer.shape == "series" and not (longer.rows and longer.rows.numbered)
    return x, y, Facts(longer.shape, rows=longer.rows, debts=m.owed(*[Gap.LABELS] * is_named))


def _not_zero(x: Facts) -> Needs | None:
    if x.counts is not None:
        return x.counts.some
    return ALWAYS if x.value is not ... and x.value != 0 else None


def _arithmetic(m: Match, x: Value, y: Value) -> Value:
    sides = x.facts, y.facts
    need(any(map(is_number, (x, y))) and all(s.cells in ("number", "logical") for s in sides))
    x, y, facts = paired(m, x, y)
    (template, compute), native = _OPERATORS[m.name], x.facts.native and y.facts.native
    filled, owes, value = both(x.facts.filled, y.facts.filled), [], ...
    if m.name == "divide":
        filled = both(filled, _not_zero(y.facts))
        if native and _not_zero(y.facts) != ALWAYS:
            need(y.facts.counts)
            m.may_stop()
    if facts.shape == "scalar" and ... not in (x.facts.value, y.facts.value):
        need(m.name != "divide" or y.facts.value)
        value = compute(x.facts.value, y.facts.value)
        need(abs(value) < 2**53)
    is_double = m.name == "divide" or any(
        s.dtype == "float" and not s.owes(Gap.TYPE) for s in sides
    )
    if not is_double and not (native and value is not ...):
        owes += [Gap.TYPE] * any(side.native or side.owes(Gap.SMALL) for side in sides)
        if m.name == "multiply":
            owes.append(Gap.WIDE)
            for side in sides:
                m.read(side, CARRIED - {Gap.WIDE})
    is_sum = m.name in ("add", "subtract") and facts.shape != "scalar"
    owes += [Gap.NOISE] * (is_sum and any(side.owes(Gap.LAST_BITS) for side in sides))
    is_int = all(side.dtype == "int" for side in sides)
    facts = facts.but(cells="number", filled=filled, native=native, value=value, owned=True)
    facts = facts.but(dtype="float" if is_double else "int" if is_int else None)
    settles = _AS_DOUBLE if is_double else [Gap.BLANK]
    return m.plain(template, _of_rows(m.name, x.facts, y.facts, facts), owes, settles, X=x, Y=y)


def _of_rows(name: str, x: Facts, y: Facts, result: Facts) -> Facts:
    """Follow a share of a table's rows, and the row after that many."""
    count, other = (x, y) if x.counts else (y, x)
    if count.counts and isinstance(other.value, int | float) and other.value > 0:
        share = other.value if name == "multiply" else 1 / other.value
        if (name == "multiply" or (name, count) == ("divide", x)) and share < 1:
            return result.but(about=("share", count.counts, share))
    if name == "add" and x.about == "short" and y.value == 1:
        return result.but(within=x.within)
    return result


@rewrite(*_OPERATORS, takes=CARRIED)
def as_written(m: Match, x: Value, y: Value) -> Value:
    match m.name, x.tree, y.constant:
        case "subtract", ast.BinOp(code, ast.Add(), ast.Constant(1)), 1 if x.facts.about == "code":
            return m.plain("X", x.facts.but(identity=None, about=None), [Gap.SMALL], X=code)
    return _arithmetic(m, x, y)


@rewrite("add", "subtract", "multiply", takes=CARRIED)
def with_a_float(m: Match, x: Value, y: Value) -> Value:
    """R's literals are doubles, and make doubles of integers."""
    need(int in (type(x.constant), type(y.constant)))
    return _arithmetic(m, *(_as_float(m, side) for side in (x, y)))


def _as_float(m: Match, x: Value) -> Value:
    if type(x.constant) is not int:
        return x
    return Value(m.plain("X", X=float(x.constant)).tree, x.facts.but(dtype="float"))


def _like(x: Value, **facts: Any) -> Facts:
    """The facts of a number for each element."""
    need(is_number(x))
    own = Facts(x.facts.shape, "number", rows=x.facts.rows, filled=x.facts.filled, owned=True)
    return own.but(**facts)


@rewrite("power", takes=CARRIED)
def square(m: Match, x: Value, y: Value) -> Value:
    need(y.constant == 2 and type(y.constant) is int)
    value = x.facts.value**2 if isinstance(x.facts.value, int | float) else ...
    is_exact = x.facts.dtype == "float" or (x.facts.native and value is not ... and value < 2**53)
    if not is_exact:
        m.read(x.facts, CARRIED - {Gap.WIDE})
    facts = _like(
        x, dtype="float" if x.facts.dtype == "float" else None, native=x.facts.native, value=value
    )
    return m.plain(
        "X ** 2", facts, [] if is_exact else [Gap.TYPE, Gap.WIDE], [Gap.NOISE, Gap.BLANK], X=x
    )


@rewrite("power", takes=CARRIED)
def square_as_float(m: Match, x: Value, y: Value) -> Value:
    need(y.constant == 2)
    facts = _like(x, dtype="float", native=x.facts.native)
    return m.plain("X ** 2.0", facts, settles=[Gap.NOISE, *_AS_DOUBLE], X=x)


@rewrite("power", takes=NUMERIC)
def power_of_constant(m: Match, x: Value, y: Value) -> Value:
    """R multiplies where the exponent is whole, and so rounds otherwise."""
    need(
        isinstance(x.constant, float) and x.constant > 0 and isinstance(y.facts.value, int | float)
    )
    need(abs(y.facts.value * math.log2(x.constant)) < 1000)
    facts = _like(y, dtype="float", native=True, value=x.constant**y.facts.value)
    is_exact = math.frexp(x.constant)[0] == 0.5 and y.facts.dtype == "int"
    return m.plain("X ** Y", facts, [Gap.LAST_BITS] * (not is_exact), _AS_DOUBLE, X=x, Y=y)


@rewrite("modulo", "floor_divide", takes=HARMLESS)
def whole_division(m: Match, x: Value, y: Value) -> Value:
    need(x.facts.dtype == "int" and type(y.constant) is int and y.constant > 0)
    facts = _like(x, dtype="int", native=x.facts.native)
    return m.plain("X % Y" if m.name == "modulo" else "X // Y", facts, [Gap.TYPE], X=x, Y=y)


@rewrite("negative", takes=CARRIED | {Gap.FROM_0})
def negative(m: Match, x: Value) -> Value:
    value = -x.facts.value if isinstance(x.facts.value, int | float) else ...
    facts = _like(x, dtype=x.facts.dtype, native=x.facts.native, value=value)
    if (x.facts.within is not None or x.facts.owes(Gap.FROM_0)) and not x.facts.negated:
        facts = facts.but(negated=True, debts=x.facts.debts, within=x.facts.within)
    else:
        m.read(x.facts, CARRIED)
    return m.plain("-X", facts, X=x)


@rewrite("abs", takes=CARRIED)
def absolute(m: Match, x: Value) -> Value:
    facts = _like(x, dtype=x.facts.dtype, native=x.facts.native)
    return m.plain(
        "X.abs()" if x.facts.shape == "series" else "abs(X)", facts, settles=[Gap.NOISE], X=x
    )


@rewrite("sqrt", "exp", "log", "log2", "log10", "log1p", takes=NUMERIC)
def function(m: Match, x: Value) -> Value:
    """Only NumPy's square root is sure to be the C library's, to the last bit."""
    need(x.facts.shape is not None)
    owes = [Gap.LAST_BITS] * (m.name != "sqrt")
    return m.plain(f"np.{m.name}(X)", _like(x, dtype="float", filled=None), owes, _AS_DOUBLE, X=x)


@rewrite("floor", "round", takes=HARMLESS)
def share_of_rows(m: Match, x: Value) -> Value:
    need(isinstance(x.facts.about, tuple) and x.facts.about[0] == "share")
    _, rows, share = x.facts.about
    facts = _like(x, dtype="int", native=True, filled=ALWAYS)
    smaller = share if m.name == "floor" else min(share, 1 - share)
    if rows.count is not None and rows.count[0] * smaller >= 2:
        least = m.fewest(rows, math.ceil(1 / smaller) + 1)
        facts = facts.but(within=rows.but(needs=known(least)), about="short")
    template = "int(X)" if m.name == "floor" else "round(X)"
    return m.plain(template, facts, settles=_AS_DOUBLE, X=x)


@rewrite("floor", "ceiling", "round", takes=HARMLESS)
def to_whole(m: Match, x: Value, digits: Value | None = None) -> Value:
    """Both round a half to the even number. To decimals, R rounds otherwise."""
    need(x.facts.shape is not None and (digits is None or digits.constant == 0))
    name = {"ceiling": "ceil"}.get(m.name, m.name)
    template = "X.round()" if (name, x.facts.shape) == ("round", "series") else f"np.{name}(X)"
    is_float = x.facts.dtype == "float"
    facts = _like(x, dtype="float" if is_float else None)
    return m.plain(template, facts, [Gap.TYPE] * (not is_float), [Gap.BLANK], X=x)


@rewrite("as_numeric", "as_integer", takes=NUMERIC)
def truths_as_numbers(m: Match, x: Value) -> Value:
    need(x.facts.cells == "logical" and x.facts.is_vector)
    m.rely(x.facts.filled)
    facts = Facts(
        x.facts.shape, "number", filled=ALWAYS, rows=x.facts.rows, dtype="int", owned=True
    )
    return m.plain(
        "X.astype(int)", facts, [Gap.LABELS, *[Gap.SMALL] * (m.name == "as_numeric")], X=x
    )


@rewrite("as_numeric", "as_vector", takes=NUMERIC)
def same_numbers(m: Match, x: Value) -> Value:
    need(is_number(x) and x.facts.shape is not None)
    owes = [Gap.LABELS] * (x.facts.shape == "series")
    owes += [Gap.TYPE] * (m.name == "as_numeric" and x.facts.dtype != "float")
    return m.plain("X", x.facts, owes, X=x).but(borrowed=x.borrowed)
