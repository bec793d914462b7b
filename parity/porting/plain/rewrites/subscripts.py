"""Rows, columns and elements: by a mask, by positions or by name."""

import ast
from dataclasses import dataclass
from typing import Any

from parity.porting.plain.facts import ALWAYS, CARRIED, KEPT, Facts, Gap, Rows, both
from parity.porting.plain.rewrites.sequences import ends, shifted
from parity.porting.plain.table import (
    HARMLESS,
    Match,
    Value,
    filled_in,
    known,
    need,
    rewrite,
    subscripted,
    tells,
)

#: What a subscript may owe. The value's own gaps stay with its part.
_KEYS = HARMLESS | {Gap.FROM_0}
ANY = frozenset(Gap)


def part_of(m: Match, x: Facts, rows: Rows) -> Facts:
    """Return the facts of some of the rows of a table or a vector."""

    def taken(facts: Facts) -> Facts:
        return facts.but(identity=m.token("rows", facts.identity or m.token(), rows.order))

    columns = {name: taken(column) for name, column in x.columns.items()}
    own = (
        x.but(columns=columns)
        if x.shape == "table"
        else x.as_column().but(shape=x.shape, about=x.about)
    )
    return taken(own).but(rows=rows, owned=x.shape != "array")


def masked(m: Match, x: Facts, mask: Value) -> tuple[Value, Rows]:
    """Return a mask as pandas pairs it with a value's rows, and the rows that it takes."""
    need(mask.facts.cells == "logical" and mask.facts.is_vector)
    m.read(mask.facts, HARMLESS | {Gap.NO_NA})
    rows, key = known(x.rows), mask.facts.identity or m.token()
    taken = Rows(
        m.token("mask", rows.order, key),
        m.token("mask", rows.size, key),
        rows.numbered,
        rows.unique,
    )
    if x.shape == "array":
        m.rely(mask.facts.filled)
    return m.beside(rows, mask), taken.but(needs=rows.needs)


def mask_in(which: Value) -> Value:
    """Return the mask behind ``which(mask)``, and any other subscript as it is."""
    return which.made[1]["x"] if which.made[0] == "which" else which


def need_within(m: Match, rows: Rows | None, key: Facts) -> None:
    """Beyond the end R gives NA, and pandas fewer rows or an error."""
    given = key.value if isinstance(key.value, list) else [key.value]
    if all(isinstance(position, int) for position in given):
        need(min(given) >= 1)
        return m.rely(m.fewest(rows, max(given)))
    within = known(key.within)
    if rows is not None and within.size == rows.size:
        return m.rely(within.needs | rows.needs)
    count, needs = known(within.exactly)
    m.rely(both(needs, within.needs, m.fewest(rows, count)))


def from_0(m: Match, key: Value) -> Value:
    need(key.facts.dtype == "int")
    m.read(key.facts, _KEYS)
    if key.facts.shape == "list":
        need(key.constant is not ...)
        return m.plain("X", X=[position - 1 for position in key.constant])
    return key if key.facts.owes(Gap.FROM_0) else shifted(m, key, -1)


def _by_mask(m: Match, x: Value, mask: Value, taken: Rows) -> Value:
    facts = part_of(m, x.facts, taken)
    match x.tree:
        case ast.Subscript(ast.Name() as table, ast.Constant(str(name))) if x.made[0] == "":
            return m.plain("X.loc[M, C]", facts, settles=CARRIED, X=table, M=mask, C=name)
    return m.plain("X[M]", facts, settles=CARRIED, X=x, M=mask).but(made=("mask", {}))


def take(m: Match, x: Value, which: Value) -> Value:
    """Return R's ``x[which]`` of a vector, or ``x[which, ]`` of a table."""
    rows, key = known(x.facts.rows), which.facts
    at = "X" if x.facts.shape == "array" else "X.iloc"
    parts: dict[str, Any]
    if which.made[0] == "which" or key.cells == "logical":
        if which.made[0] != "which":  # For NA, R takes a row of NA.
            m.rely(key.filled)
        mask, taken = masked(m, x.facts, mask_in(which))
        return _by_mask(m, x, mask, taken)
    if which.made[0] == "seq":
        first, last = ends(m, which)
        need_within(m, rows, last.facts)
        a, b = first.facts.value, last.facts.value
        need(first.facts.within or (a is not ... and a >= 1))
        count = None if ... in (a, b) else (b - a + 1, ALWAYS)
        span = first.facts.identity, last.facts.identity
        start = None if rows.start is None or a is ... else rows.start + a - 1
        size = count[0] if count else m.token("span", *span)
        taken = Rows(
            m.token("span", rows.order, *span),
            size,
            rows.numbered,
            rows.unique,
            start,
            ALWAYS,
            count,
            rows.needs,
        )
        is_end = last.facts.counts is not None and last.facts.counts.size == rows.size
        template = f"{at}[{'' if first.constant == 1 else 'A'}:{'' if is_end else 'B'}]"
        parts = {"A": shifted(m, first, -1), "B": last}
    elif key.negated:
        chosen = which.made[1]["x"]
        table = x.tree.value if isinstance(x.tree, ast.Subscript) and not x.made[0] else x.tree
        need(chosen.facts.shape == "array")
        need(x.facts.shape == "array" or (isinstance(table, ast.Name) and rows.unique))
        need_within(m, rows, chosen.facts)
        m.rely(known(chosen.facts.rows).some)  # Of no positions, R leaves no rows.
        name = chosen.facts.identity
        taken = Rows(
            m.token("without", rows.order, name),
            m.token("without", rows.size, name),
            rows.numbered,
            True,
            needs=rows.needs,
        )
        without = "X.delete(I)" if x.facts.cells == "factor" else "np.delete(X, I)"
        template = without if x.facts.shape == "array" else "X.drop(index=T.index[I])"
        parts = {"I": from_0(m, chosen), "T": table}
    else:
        is_one = key.shape == "scalar"
        need(key.shape in ("array", "list") or (is_one and x.facts.shape == "table"))
        need_within(m, rows, key)
        is_distinct = key.about == "distinct" or is_one
        is_distinct |= isinstance(key.value, list) and len(set(key.value)) == len(key.value)
        need(is_distinct or rows.numbered or x.facts.shape == "array")
        own = Rows(None, 1, some=ALWAYS) if is_one else known(key.rows)
        taken = own.but(
            order=m.token("positions", rows.order, key.identity), numbered=rows.numbered, start=None
        )
        taken = taken.but(unique=rows.unique and is_distinct, needs=own.needs | rows.needs)
        template, parts = "X.iloc[[I]]" if is_one else f"{at}[I]", {"I": from_0(m, which)}
    return m.plain(template, part_of(m, x.facts, taken), settles=CARRIED, X=x, **parts)


@dataclass(frozen=True)
class Columns:
    names: list[str]
    #: The subscript for `loc` or for `iloc`, and whether it gives a Series.
    key: str
    is_named: bool
    parts: dict[str, Any]
    is_one: bool = False


def columns_of(x: Facts, which: Value, drops: bool) -> Columns:
    need(x.is_table)
    given, every = which.facts.value if which.name else which.constant, [*x.columns]
    if which.made[0] == "seq" and which.made[1].keys() == {"start", "stop"}:
        a, b = (end.constant for end in which.made[1].values())
        need(x.closed and type(a) is type(b) is int and 1 <= a < b <= len(every))
        return Columns(every[a - 1 : b], "A:B" if a > 1 else ":B", False, {"A": a - 1, "B": b})
    items = given if isinstance(given, list) else [given]
    need(len(set(map(repr, items))) == len(items))
    is_one = drops and x.kind == "frame"
    if all(isinstance(item, str) for item in items):
        need(set(items) <= x.columns.keys())
        is_one = is_one and len(items) == 1
        key = "C" if is_one or isinstance(given, list) else "[C]"
        return Columns(items, key, True, {"C": which}, is_one)
    need(
        x.closed
        and not which.name
        and all(type(n) is int and 1 <= abs(n) <= len(every) for n in items)
    )
    if all(n < 0 for n in items):
        names = [name for at, name in enumerate(every, 1) if -at not in items]
        need(len(names) > 1 or not is_one)
        return Columns(
            names, "", False, {"C": [-n - 1 for n in items] if items[1:] else -items[0] - 1}
        )
    need(all(n > 0 for n in items))
    is_one = is_one and len(items) == 1
    return Columns(
        [every[n - 1] for n in items],
        "C",
        False,
        {"C": items[0] - 1 if is_one else [n - 1 for n in items]},
        is_one,
    )


def _narrowed(x: Facts, chosen: Columns) -> Facts:
    if chosen.is_one:
        return known(x.column(chosen.names[0]))
    return x.but(
        columns={name: x.columns[name] for name in chosen.names},
        closed=True,
        identity=None,
        owned=True,
    )


def select(m: Match, x: Value, which: Value, drops: bool) -> Value:
    chosen = columns_of(x.facts, which, drops)
    need(chosen.key or x.name)
    facts = _narrowed(x.facts, chosen)
    if chosen.is_named:
        part = subscripted(x, filled_in(chosen.key, **chosen.parts))
        return m.plain("X", facts, settles=CARRIED, X=part)
    template = f"X.iloc[:, {chosen.key}]" if chosen.key else "X.drop(columns=X.columns[C])"
    return m.plain(template, facts, settles=CARRIED, X=x, **chosen.parts)


@rewrite("rows", takes=ANY)
def rows(m: Match, x: Value, which: Value) -> Value:
    need(x.facts.is_table and (len(x.facts.columns) > 1 or x.facts.kind == "tibble"))
    taken = take(m, x, which)
    return (
        taken
        if x.facts.kind == "frame"
        else m.plain("X", taken.facts, [Gap.LABELS], CARRIED, X=taken)
    )


@rewrite("columns", takes=ANY)
def columns(m: Match, x: Value, which: Value) -> Value:
    return select(m, x, which, drops=True)


@rewrite("at", takes=ANY)
def at(m: Match, x: Value, subscripts: tuple[Value, ...]) -> Value:
    key = subscripts[0]
    if x.facts.is_table and len(subscripts) == 1:
        return select(m, x, key, drops=False)
    if x.facts.is_table and len(subscripts) == 2:
        need(x.facts.kind == "frame")
        chosen = columns_of(x.facts, subscripts[1], True)
        if key.facts.shape == "scalar":
            need(chosen.is_one)
            cell = element(m, select(m, x, subscripts[1], drops=True), key)
            if chosen.is_named:
                return cell
            parts = {"X": x, "I": from_0(m, key), **chosen.parts}
            return m.plain("X.iloc[I, C]", cell.facts, settles=CARRIED, **parts)
        if not chosen.key:
            return take(m, select(m, x, subscripts[1], drops=True), key)
        return select(m, take(m, x, key), subscripts[1], drops=True)
    need(x.facts.is_vector and len(subscripts) == 1 and not x.facts.owes(Gap.FORM, Gap.FROM_0))
    m.read(x.facts, KEPT)
    return element(m, x, key) if key.facts.shape == "scalar" else take(m, x, key)


@rewrite("item", takes=KEPT)
def element(m: Match, x: Value, which: Value) -> Value:
    need(x.facts.is_vector and x.facts.cells in ("number", "text", "logical"))
    m.read(x.facts, CARRIED - {Gap.BLANK, Gap.NOISE})
    need(which.facts.shape == "scalar")
    need_within(m, x.facts.rows, which.facts)
    if x.facts.dtype not in ("float", "float here") and m.use != "print":
        m.rely(x.facts.filled)
    facts = x.facts.as_column().but(shape="scalar", identity=None, about=None)
    template, key = "X[I]" if x.facts.shape == "array" else "X.iloc[I]", from_0(m, which)
    if x.facts.shape == "series" and known(x.facts.rows).start == 1 and key is not which:
        m.rely(known(x.facts.rows).needs)
        template, key = "X.loc[I]", which
    return m.plain(template, facts, [Gap.LABELS] * (m.name == "at"), CARRIED, X=x, I=key)


@rewrite("at", "item", takes=KEPT)
def of_list(
    m: Match, x: Value, subscripts: tuple[Value, ...] = (), which: Value | None = None
) -> Value:
    keys = [key for key in (*subscripts, which) if key]
    need(x.facts.shape == "list" and len(keys) == 1 and keys[0].facts.shape == "scalar")
    need_within(m, m.read(x.facts, CARRIED).rows, keys[0].facts)
    facts = x.facts.as_column().but(shape="scalar", identity=None, native=True)
    return m.plain("X[I]", facts, settles=CARRIED, X=x, I=from_0(m, keys[0]))


@rewrite("field", "item", takes=KEPT)
def column(m: Match, x: Value, name: Value | None = None, which: Value | None = None) -> Value:
    key = known(name or which)
    facts = known(x.facts.column(key.facts.value))
    return m.plain("X", facts, settles=CARRIED, X=subscripted(x, key.tree))


@rewrite("head", "tail", takes=KEPT)
def head(m: Match, x: Value, n: Value | None = None) -> Value:
    is_grid = x.facts.kind == "probabilities"
    need(
        (x.facts.is_table or x.facts.shape == "series" or is_grid)
        and (n is None or n.facts.dtype == "int")
    )
    need(n is None or n.facts.counts or (n.facts.value is not ... and n.facts.value > 0))
    need(is_grid or not x.facts.owes(Gap.FORM))
    old = x.facts.rows or m.new_rows()
    facts = part_of(m, x.facts, m.new_rows(numbered=old.numbered, unique=old.unique))
    owes = [Gap.LABELS] * (x.facts.kind == "tibble")
    return m.plain(
        f"X.{m.name}(N)",
        x.facts.but(rows=None, identity=None) if is_grid else facts,
        owes,
        CARRIED,
        X=x,
        N=n or 6,
    )


def positions_of(m: Match, x: Value, from_0: bool) -> Value:
    need(x.facts.cells == "logical" and x.facts.is_vector)
    # NumPy takes no NA. A mask that stands for these positions does, so its gap stays a debt.
    debts = m.owed(Gap.NO_NA, unless=x.facts.filled)
    facts = Facts(
        "array",
        "number",
        filled=ALWAYS,
        dtype="int",
        within=x.facts.rows,
        positions=True,
        debts=debts,
    )
    facts = facts.but(rows=Rows(m.token(), m.token("which", x.facts.identity)), about="distinct")
    template = "np.flatnonzero(X)" if from_0 else "np.flatnonzero(X) + 1"
    owes = [Gap.LABELS] * (x.facts.shape == "series") + [Gap.FROM_0] * from_0
    return m.plain(template, facts, owes, X=x)


@rewrite("which", takes=HARMLESS | {Gap.NO_NA})
def which_from_0(m: Match, x: Value) -> Value:
    return positions_of(m, x, True)


@rewrite("which", takes=HARMLESS | {Gap.NO_NA})
def which(m: Match, x: Value) -> Value:
    return positions_of(m, x, False)


@rewrite("subset", takes=KEPT)
def subset(m: Match, x: Value, subset: Value) -> Value:
    need(x.facts.kind == "frame")
    return where(m, x, subset)


def where(m: Match, x: Value, condition: Value) -> Value:
    """Return the rows for which a function of the table is true."""
    need(x.facts.is_table)
    body = m.over(x, condition)
    mask, taken = masked(m, x.facts, body.value)
    mask = body.given(x, mask)
    if x.name or not body.reads_table:
        return _by_mask(m, x, mask, taken)
    return m.plain("X.loc[M]", part_of(m, x.facts, taken), settles=CARRIED, X=x, M=mask)


@tells("rows", "subset", "na_omit", "head", "tail", "sample_n", "sample_frac", "filter", "arrange")
def exact_rows(m: Match, x: Value | None = None, **others: Any) -> Value:
    table = (x or others.get("data") or others.get("tbl") or others["object"]).facts
    need(table.is_table and len(table.columns) > 1 and not others.keys() & {"drop", "select"})
    facts = part_of(m, table, m.new_rows(numbered=known(table.rows).numbered))
    # A row beyond the end, or for NA, is all missing.
    gaps = {"filled": None, "sorts": None, "dtype": None} if m.name == "rows" else {}
    columns = {name: as_exact(column).but(**gaps) for name, column in facts.columns.items()}
    return m.exact(facts.but(columns=columns, debts=frozenset()))


def as_exact(column: Facts) -> Facts:
    """Return the facts of a column that the runtime may have taken apart and built again."""
    return column.but(labels=column.labels if column.labels == "text" else None)
