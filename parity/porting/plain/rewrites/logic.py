"""Comparisons and truths. Where R has NA, pandas has False, which is right only for some uses."""

import ast
import re
from typing import Any

from parity.porting.plain.facts import ALWAYS, CARRIED, KEPT, Debt, Facts, Gap, both
from parity.porting.plain.rewrites.arithmetic import paired
from parity.porting.plain.table import HARMLESS, NUMERIC, Match, Value, need, rewrite, tells
from parity.porting.values.plainness import unlike_order

_SIGNS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_UNSURE = frozenset({Gap.NO_NA, Gap.UNDECIDED})
#: R writes these whole numbers in one way only.
_WHOLE = re.compile(r"0|-?[1-9]\d{0,4}")


def cells_of(x: Facts) -> str | None:
    """Return the type that Python compares: for a factor, that of its categories."""
    return x.labels if x.cells == "factor" else x.cells


def comparable(m: Match, x: Facts, constant: Value) -> Value:
    """Return a literal in the type of `x`. R compares a number with text as text."""
    given, wanted = constant.constant, cells_of(x)
    items = given if isinstance(given, list) else [given]
    if wanted == constant.facts.cells or not all(_WHOLE.fullmatch(str(item)) for item in items):
        return constant
    need(wanted in ("text", "number"))
    new = [str(item) if wanted == "text" else int(item) for item in items]
    tree = m.plain("X", X=new if isinstance(given, list) else new[0]).tree
    return Value(tree, constant.facts.but(cells=wanted, value=..., identity=repr(new)))


def _unsure(*operands: Value) -> frozenset[Debt]:
    return frozenset(debt for x in operands for debt in x.facts.debts if debt.gap in _UNSURE)


@rewrite("eq", "ne", takes=HARMLESS | {Gap.NO_NA})
def with_truth(m: Match, x: Value, y: Value) -> Value:
    need(x.facts.cells == "logical" and x.facts.is_vector and isinstance(y.constant, bool))
    if y.constant == (m.name == "eq"):
        return x
    m.read(x.facts, HARMLESS)
    return negate(m, x)


@rewrite(*_SIGNS, takes=HARMLESS | {Gap.CLASSES})
def compare(m: Match, x: Value, y: Value) -> Value:
    is_equality = m.name in ("eq", "ne")
    if is_equality:
        y = comparable(m, x.facts, y)
    kinds = {cells_of(x.facts), cells_of(y.facts)}
    need(kinds == {"number"} or (is_equality and len(kinds) == 1 and None not in kinds))
    factors = [side.facts for side in (x, y) if side.facts.cells == "factor"]
    need(is_equality or not factors)
    if is_equality:  # Of two factors with other levels, both make an error.
        m.rely(both(x.facts.typed, y.facts.typed))
    need(None not in (x.facts.shape, y.facts.shape))
    x, y, facts = paired(m, x, y)
    filled = both(x.facts.filled, y.facts.filled)
    if facts.shape == "scalar":
        debts = m.owed(Gap.UNDECIDED, unless=filled)
    elif m.name == "ne" or factors[1:]:
        debts = frozenset()
        m.rely(filled)
    else:
        debts = m.owed(Gap.NO_NA, unless=filled)
    facts = facts.but(cells="logical", filled=filled, debts=facts.debts | debts, owned=True)
    return m.plain(f"X {_SIGNS[m.name]} Y", facts, settles=CARRIED - {Gap.LABELS}, X=x, Y=y)


@tells(*_SIGNS, "both", "either")
def exact_truths(m: Match, x: Value, y: Value) -> Value:
    need(x.facts.cells and y.facts.cells)
    return m.exact(Facts(cells="logical"))


@rewrite("both", "either", takes=HARMLESS | _UNSURE)
def connect(m: Match, x: Value, y: Value) -> Value:
    need(x.facts.cells == y.facts.cells == "logical" and None not in (x.facts.shape, y.facts.shape))
    x, y, facts = paired(m, x, y)
    for side in (x, y) if facts.shape != "scalar" else ():
        m.read(side.facts, HARMLESS | {Gap.NO_NA})
        if side.facts.shape != "series":  # An array has no NA, and NumPy takes none.
            m.rely(side.facts.filled)
    debts = facts.debts | _unsure(x, y)
    facts = facts.but(
        cells="logical", filled=both(x.facts.filled, y.facts.filled), debts=debts, owned=True
    )
    return m.plain("X & Y" if m.name == "both" else "X | Y", facts, X=x, Y=y)


@rewrite("negate", takes=HARMLESS | {Gap.UNDECIDED})
def negate(m: Match, x: Value) -> Value:
    need(x.facts.cells == "logical" and (x.facts.is_vector or _is_decided(x)))
    if x.made[0] == "is_na" and x.made[1]["x"].facts.shape == "series":
        template, part = "X.notna()", x.made[1]["x"]
    else:
        template, part = "not X" if x.facts.shape == "scalar" else "~X", x
    debts = frozenset(debt for debt in x.facts.debts if debt.gap is Gap.UNDECIDED)
    facts = Facts(
        x.facts.shape, "logical", filled=x.facts.filled, rows=x.facts.rows, debts=debts, owned=True
    )
    return m.plain(template, facts, X=part)


def _is_decided(x: Value) -> bool:
    """Tell whether Python takes a truth without an error, where R does."""
    is_truth = (x.facts.shape, x.facts.cells) == ("scalar", "logical")
    return is_truth and (
        x.facts.filled == ALWAYS or x.facts.owes(Gap.UNDECIDED) or x.facts.about == "flag"
    )


@rewrite("truth", takes=HARMLESS | {Gap.UNDECIDED})
def truth(m: Match, x: Value) -> Value:
    """Where R would stop at NA, Python may go either way."""
    need(_is_decided(x))
    return x


@rewrite("scalar_and", "scalar_or", takes=HARMLESS | {Gap.UNDECIDED})
def lazily(m: Match, x: Value, later: Value) -> Value:
    y = m.inside(later)[1]
    need(_is_decided(x) and _is_decided(y))
    m.read(y.facts, HARMLESS | {Gap.UNDECIDED})
    facts = Facts("scalar", "logical", debts=_unsure(x, y), about="flag")
    return m.plain("X and Y" if m.name == "scalar_and" else "X or Y", facts, X=x, Y=y)


@rewrite("is_na", takes=NUMERIC - {Gap.WIDE} | {Gap.CLASSES, Gap.INTERVALS})
def is_na(m: Match, x: Value) -> Value:
    need(x.facts.is_vector or x.facts.shape == "scalar")
    facts = Facts(x.facts.shape, "logical", filled=ALWAYS, rows=x.facts.rows, owned=True)
    template = "X.isna()" if x.facts.shape == "series" else "pd.isna(X)"
    return m.plain(template, facts, settles=CARRIED - {Gap.LABELS}, X=x)


@rewrite("is_na", takes=NUMERIC - {Gap.WIDE})
def gaps_of_table(m: Match, x: Value) -> Value:
    need(x.facts.is_table and m.use == "print")
    m.read(x.facts, KEPT - {Gap.WIDE, Gap.EMPTY})
    return m.plain("X.isna()", Facts(), [Gap.FORM], CARRIED, X=x)


@rewrite("complete_cases", takes=NUMERIC - {Gap.WIDE})
def is_there(m: Match, parts: tuple[Value, ...]) -> Value:
    need(len(parts) == 1 and parts[0].facts.shape == "series" and parts[0].facts.cells)
    facts = Facts("series", "logical", filled=ALWAYS, rows=parts[0].facts.rows, owned=True)
    return m.plain("X.notna()", facts, [Gap.LABELS], CARRIED, X=parts[0])


@rewrite("is_in", takes=HARMLESS | {Gap.CLASSES})
def is_in(m: Match, x: Value, table: Value) -> Value:
    table = comparable(m, x.facts, table)
    need(x.facts.shape == "series" and table.facts.shape in ("scalar", "list", "array", "series"))
    need(cells_of(x.facts) == table.facts.cells is not None)
    m.rely(both(table.facts.filled, x.facts.typed, table.facts.typed))
    facts = Facts("series", "logical", filled=ALWAYS, rows=x.facts.rows, owned=True)
    template = "X.isin([Y])" if table.facts.shape == "scalar" else "X.isin(Y)"
    return m.plain(
        template,
        facts,
        [Gap.LABELS] * (not x.facts.rows or not x.facts.rows.numbered),
        CARRIED - {Gap.LABELS},
        X=x,
        Y=table,
    )


@rewrite("ifelse", takes=NUMERIC)
def fill_gaps(m: Match, test: Value, yes: Value, no: Value) -> Value:
    need(test.made[0] == "is_na" and (no.facts.shape, yes.facts.shape) == ("series", "scalar"))
    need(test.made[1]["x"].facts.identity == no.facts.identity is not None)
    need(no.facts.cells == yes.facts.cells in ("number", "text"))
    is_number, is_float = no.facts.cells == "number", no.facts.dtype in ("float", "float here")
    facts = Facts("series", no.facts.cells, rows=no.facts.rows, owned=True)
    if not is_number:
        m.rely(yes.facts.filled)
        return m.plain("X.fillna(V)", facts.but(filled=ALWAYS), [Gap.LABELS], X=no, V=yes)
    if no.facts.dtype != "float" and is_float:  # pandas refuses a fraction among integers.
        m.may_stop()
    template = "X.fillna(V)" if is_float else "X.astype(float).fillna(V)"
    facts = facts.but(dtype=no.facts.dtype if is_float else "float")
    return m.plain(template, facts, [Gap.LABELS, *[Gap.TYPE] * (not is_float)], X=no, V=yes)


@rewrite("ifelse", takes=NUMERIC)
def ifelse(m: Match, test: Value, yes: Value, no: Value) -> Value:
    need(test.facts.is_vector and test.facts.cells == "logical")
    cells = yes.facts.cells
    need(cells == no.facts.cells and cells in ("number", "text", "logical"))
    m.rely(test.facts.filled)
    choices: set[Any] | None = set()
    for side in (yes.facts, no.facts):
        need(side.shape == "scalar" or (side.is_vector and m.same_size(test.facts.rows, side.rows)))
        if side.dtype not in ("float", "float here") or side.filled == ALWAYS:
            m.rely(side.filled)
        own = side.as_column().choices
        choices = None if own is None or choices is None else choices | own
    is_float = all(side.facts.dtype == "float" for side in (yes, no))
    sorts = ALWAYS if cells == "text" and choices and not unlike_order([*choices]) else None
    facts = Facts(
        "array", cells, None, both(yes.facts.filled, no.facts.filled), sorts, test.facts.rows
    )
    facts = facts.but(
        choices=frozenset(choices) if choices else None, dtype="float" if is_float else None
    )
    is_small = all(isinstance(x, int | float) and abs(x) < 1e5 for x in choices or [None])
    owes = [
        Gap.LABELS,
        *[Gap.SMALL if is_small else Gap.TYPE] * (cells == "number" and not is_float),
    ]
    return m.plain("np.where(T, Y, N)", facts, owes, T=test, Y=yes, N=no)


@rewrite("ifelse", takes=NUMERIC | {Gap.NO_NA})
def ifelse_with_gaps(m: Match, test: Value, yes: Value, no: Value) -> Value:
    need(test.made[0] in _SIGNS and test.facts.shape == "series")
    x, y = test.made[1].values()
    need(x.facts.shape == "series" and y.facts.shape == "scalar" and not _has_call(x))
    choices = [yes.constant, no.constant]
    need(
        all(type(c) in (int, float) and abs(c) < 1e5 for c in choices)
        or {*map(type, choices)} == {str}
    )
    m.rely(y.facts.filled)
    sorts = ALWAYS if yes.facts.cells == "text" and not unlike_order(choices) else None
    facts = Facts("series", yes.facts.cells, sorts=sorts, rows=x.facts.rows, owned=True)
    owes = [Gap.LABELS, *[Gap.SMALL] * (yes.facts.cells == "number")]
    template = "T.map({True: Y, False: N}).where(X.notna())"
    return m.plain(template, facts.but(choices=frozenset(choices)), owes, T=test, Y=yes, N=no, X=x)


def _has_call(x: Value) -> bool:
    return any(isinstance(part, ast.Call) for part in ast.walk(x.tree))
