"""Changing some cells of a table or a vector."""

from typing import Any

from parity.porting.plain.calls import called_by
from parity.porting.plain.facts import ALWAYS, CARRIED, Facts, Gap, both
from parity.porting.plain.rewrites.factors import need_sorted
from parity.porting.plain.rewrites.subscripts import (
    ANY,
    as_exact,
    columns_of,
    from_0,
    mask_in,
    masked,
    need_within,
)
from parity.porting.plain.rewrites.tables import in_place, with_column
from parity.porting.plain.table import NUMERIC, Match, Value, known, need, rewrite, tells
from parity.porting.values.plainness import unlike_order


def _with_cells(m: Match, old: Facts, value: Value, is_all_gaps: bool = False) -> Facts:
    """Return the facts of a vector of which some cells get other values."""
    new = m.read(value.facts, NUMERIC - {Gap.BLANK})
    need(new.cells == old.cells and old.cells in ("number", "text", "logical"))
    debts = old.debts | {debt for debt in new.debts if debt.gap is Gap.LAST_BITS}
    added = new.as_column().choices
    choices = old.choices | added if old.choices and added else None
    if old.cells == "number" and old.dtype != "float":
        need(old.dtype == "float here" or (new.dtype == "int" and old.dtype in ("int", "int here")))
        if new.dtype != "int":  # pandas refuses a fraction among integers.
            m.may_stop()
        is_small = choices is not None and all(abs(x) < 1e5 for x in choices)
        debts |= m.owed(*[Gap.SMALL if is_small else Gap.TYPE] * (old.dtype != "float here"))
    elif old.cells == "logical" or (old.cells == "text" and new.shape == "scalar"):
        m.rely(new.filled)
    filled = new.filled if is_all_gaps and old.cells != "number" else both(old.filled, new.filled)
    sorts = ALWAYS if old.cells == "text" and choices and not unlike_order(choices) else None
    facts = Facts(None, old.cells, m.token(), filled, sorts, dtype=old.dtype, choices=choices)
    return facts.but(typed=old.typed, debts=debts)


@rewrite("set_in_column", takes=ANY)
def set_in_column(m: Match, x: Value, column: Value, which: Value, value: Value) -> Value:
    need(x.facts.is_table)
    old, rows = known(x.facts.column(column.constant)), known(x.facts.rows)
    if value.facts.kind == "NA":
        need(old.cells == "text" or old.dtype == "float")
        value = m.plain("np.nan", Facts("array", old.cells, dtype=old.dtype), settles=CARRIED)
    elif value.facts.shape != "scalar":  # One value for each of the rows, under its label.
        need(value.facts.shape == "series" and old.cells != "logical")
        need(m.same_rows(masked(m, x.facts, mask_in(which))[1], value.facts.rows))
        value = value if rows.unique else m.unlabelled(value)
    is_all_gaps = which.made[0] == "is_na" and which.made[1]["x"].facts.identity == old.identity
    facts = with_column(x.facts, column.constant, _with_cells(m, old, value, is_all_gaps))
    if which.facts.cells == "logical" or which.made[0] == "which":
        mask = masked(m, x.facts, mask_in(which))[0]
        return in_place(m, x, facts, "T.loc[M, C] = V", M=mask, C=column, V=value)
    need_within(m, rows, which.facts)
    need(rows.unique and not which.facts.negated)
    row = "I" if rows.start == 0 else "T.index[I]"
    return in_place(m, x, facts, f"T.loc[{row}, C] = V", I=from_0(m, which), C=column, V=value)


@rewrite("set_in_column", takes=ANY)
def start_column(m: Match, x: Value, column: Value, which: Value, value: Value) -> Value:
    """The other rows of a new column are missing. R would also take the start of a longer name."""
    need(x.facts.is_table and x.facts.closed)
    need(not any(name.startswith(column.constant) for name in x.facts.columns))
    need(type(value.constant) in (str, int, float))
    m.rely(known(x.facts.rows).some)
    dtype: Any = "float" if value.facts.cells == "number" else None
    new = Facts(cells=value.facts.cells, identity=m.token(), dtype=dtype)
    new = new.but(choices=frozenset([value.constant]), sorts=None if dtype else ALWAYS)
    facts, mask = with_column(x.facts, column.constant, new), masked(m, x.facts, which)[0]
    return in_place(m, x, facts, "T.loc[M, C] = V", M=mask, C=column, V=value)


@rewrite("set_at", "set_item", takes=ANY)
def set_cells(
    m: Match, x: Value, subscripts: tuple[Value, ...], value: Value, **options: Value
) -> Value:
    need(options.keys() <= {"in_place"})
    if x.facts.is_table:
        need(len(subscripts) == 2 and m.name == "set_at")
        return set_in_column(m, x, subscripts[1], subscripts[0], value)
    need(x.facts.is_vector and len(subscripts) == 1 and x.name and value.facts.shape == "scalar")
    [which], old = subscripts, m.read(x.facts, NUMERIC)
    need(old.shape == "series" or old.dtype == "float")  # An array of text has a fixed width.
    facts = _with_cells(m, old, value).but(shape=old.shape, rows=old.rows)
    if which.facts.shape != "scalar":
        need(m.name == "set_at")
        return in_place(m, x, facts, "T[M] = V", M=masked(m, old, mask_in(which))[0], V=value)
    need_within(m, old.rows, which.facts)
    if old.owes(Gap.BLANK):  # In R it now has the type of the value.
        new = value.facts
        is_double = (new.native or new.dtype == "float") and not new.owes(Gap.TYPE)
        owes = m.owed(*[Gap.SMALL] * new.owes(Gap.SMALL), *[Gap.TYPE] * (not is_double))
        facts = facts.but(debts=owes | {debt for debt in facts.debts if debt.gap != Gap.BLANK})
    if old.shape == "array" and value.facts.filled != ALWAYS:  # NumPy refuses pandas' NA.
        m.may_stop()
    template = "T[I] = V" if old.shape == "array" else "T.iloc[I] = V"
    return in_place(m, x, facts, template, I=from_0(m, which), V=value)


def _whole_columns(x: Value, subscripts: tuple[Value, ...]) -> tuple[list[str], Value]:
    """Return the names in ``x[names]`` or ``x[, names]``, and their list."""
    *rows, names = subscripts
    need(len(rows) < 2 and all(key.is_all for key in rows) and names.facts.shape == "list")
    chosen = columns_of(x.facts, names, False)
    need(chosen.is_named)
    return chosen.names, names


@rewrite("set_at", takes=ANY)
def without_columns(m: Match, x: Value, subscripts: tuple[Value, ...], value: Value) -> Value:
    need(value.constant is None)
    (names, given), facts = _whole_columns(x, subscripts), x.facts
    for name in names:
        facts = with_column(facts, name, None)
    return m.plain("X.drop(columns=C)", facts, settles=CARRIED, X=x, C=given)


@rewrite("set_at", takes=ANY)
def as_factors(m: Match, x: Value, subscripts: tuple[Value, ...], value: Value) -> Value:
    """``d[names] <- lapply(d[names], factor)``."""
    (names, given), facts = _whole_columns(x, subscripts), x.facts
    need(value.made[0] == "lapply")
    source, function = value.made[1]["x"].facts, called_by(value.made[1]["fun"])
    need(function in ("factor", "as_factor") and [*source.columns] == names)
    need(m.same_rows(facts.rows, source.rows))
    for name in names:
        old = m.read(known(facts.column(name)), {Gap.LABELS})
        need(old.cells != "factor" and old.identity == source.columns[name].identity is not None)
        need_sorted(m, old)
        new = Facts(None, "factor", m.token(), old.filled, labels=old.cells, levels=m.token())
        facts = with_column(facts, name, new)
    return in_place(m, x, facts, "T[C] = T[C].astype('category')", C=given)


def _exact_cells(m: Match, x: Facts, names: list[str], value: Facts) -> Value:
    """Return the facts of a table after the runtime has changed cells of some columns."""
    need(x.is_table)
    facts = x.but(columns={name: as_exact(column) for name, column in x.columns.items()})
    for name in names:
        old = x.column(name) or Facts()
        cells = old.cells if old.cells == value.cells != "factor" else None
        new = Facts(None, cells, m.token(), debts=old.debts | value.debts)
        facts = with_column(facts, name, new)
    return m.exact(facts.but(debts=frozenset()))


@tells("set_in_column")
def exact_in_column(m: Match, x: Value, column: Value, which: Value, value: Value) -> Value:
    return _exact_cells(m, x.facts, [column.constant], value.facts)


@tells("set_at")
def exact_cells(m: Match, x: Value, subscripts: tuple[Value, ...], value: Value) -> Value:
    need(len(subscripts) == 2 and value.constant is not None)
    need(subscripts[0].is_all or subscripts[0].facts.cells == "logical")
    return _exact_cells(m, x.facts, columns_of(x.facts, subscripts[1], False).names, value.facts)


@tells("set_at")
def exact_in_vector(m: Match, x: Value, subscripts: tuple[Value, ...], value: Value) -> Value:
    """It grows only if a subscript lies beyond its end."""
    old, key = x.facts, subscripts[0].facts
    need(old.shape == "series" and len(subscripts) == 1)
    need(old.cells == value.facts.cells in ("number", "text"))
    rows, reach = known(old.rows), known(key.rows if key.cells == "logical" else key.within)
    need(rows.size == reach.size and reach.needs <= rows.needs and rows.numbered)
    return m.exact(Facts("series", old.cells, rows=rows))


@tells("set_at")
def exact_growth(m: Match, x: Value, subscripts: tuple[Value, ...], value: Value) -> Value:
    """After a change of one cell it may be an array."""
    key = subscripts[0].facts
    need(key.shape != "scalar" and (key.positions or key.is_vector or key.cells == "logical"))
    need(x.facts.shape == "series" or x.facts.kind == "runtime")
    return m.exact(Facts(kind="runtime"))
