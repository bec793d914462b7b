"""Making tables, and changing their columns."""

import ast
import keyword
from typing import Any

from parity.porting.plain.facts import ALWAYS, CARRIED, EMPTY_TABLE, KEPT, Facts, Gap, Rows
from parity.porting.plain.rewrites.subscripts import ANY, as_exact, part_of
from parity.porting.plain.table import (
    HARMLESS,
    NUMERIC,
    Match,
    Value,
    known,
    need,
    rewrite,
    statements,
    tells,
)
from parity.rlang.text.names import make_names

#: The gaps that a column of a table may have.
IN_COLUMNS = KEPT - {Gap.FROM_0, Gap.FORM}
OWN_WORDS = ("row_names", "check_names", "strings_as_factors")


def is_keyword(name: str) -> bool:
    return name.isascii() and name.isidentifier() and not keyword.iskeyword(name) and name != "self"


def as_column(m: Match, x: Value) -> Facts:
    """Return the facts of a value once it is a table's column."""
    facts = m.read(x.facts, IN_COLUMNS).as_column()
    need(x.facts.shape in ("scalar", "list", "array", "series") and x.facts.kind != "NA")
    is_int = (
        facts.cells == "number" and facts.dtype != "float" and x.facts.shape in ("scalar", "list")
    )
    values = x.facts.value if isinstance(x.facts.value, list) else [x.facts.value]
    is_small = all(isinstance(value, int | float) and abs(value) < 1e5 for value in values)
    debts = frozenset(debt for debt in facts.debts if debt.gap is not Gap.LABELS)
    return facts.but(debts=debts | m.owed(*[Gap.SMALL if is_small else Gap.TYPE] * is_int))


def fitted_to(m: Match, rows: Rows | None, x: Value) -> Value:
    """Return a value as a column of these rows. Of another length, pandas refuses it."""
    if x.facts.shape == "series" and m.same_rows(rows, x.facts.rows):
        return x
    if x.facts.shape != "scalar" and not m.same_size(rows, x.facts.rows):
        need(x.facts.is_vector and not isinstance(known(x.facts.rows).size, int))
        m.may_stop()
    return m.unlabelled(x) if x.facts.shape == "series" else x


def with_column(table: Facts, name: str, column: Facts | None) -> Facts:
    columns = {**table.columns, name: column}
    kept = {key: facts for key, facts in columns.items() if facts is not None}
    return table.but(columns=kept, identity=None, owned=True)


def in_place(m: Match, x: Value, facts: Facts, template: str, **parts: Any) -> Value:
    """Return a change of the variable at hand, which is `x` or becomes a copy of it."""
    target = ast.Name(known(m.target))
    is_own = x.name == m.target and x.facts.owned
    reads = {
        n.id
        for part in parts.values()
        if isinstance(part, Value)
        for n in ast.walk(part.tree)
        if isinstance(n, ast.Name)
    }
    need(x.name == m.target or m.target not in reads)
    is_new = x.facts.owned and not x.borrowed
    first = [] if is_own else statements("T = X" if is_new else "T = X.copy()", T=target, X=x)
    result = m.plain("X", facts.but(identity=m.token(), owned=True), settles=CARRIED, X=x)
    return result.but(writes=[*first, *statements(template, T=target, **parts)])


@rewrite("assign", takes=ANY)
def assign(m: Match, x: Value, parts: dict[str, Value]) -> Value:
    need(x.facts.is_table and len(parts) == 1)
    [(name, value)] = parts.items()
    if value.constant is None:
        need(name in x.facts.columns)
        return m.plain(
            "X.drop(columns=N)", with_column(x.facts, name, None), settles=CARRIED, X=x, N=name
        )
    if x.name == m.target and ast.unparse(value.tree) == f"{x.name}[{name!r}]":
        return Value(x.tree, x.facts, writes=[])
    if value.facts.kind == "NA":
        blank = Facts("scalar", "number", dtype="float", about="blank")
        value = m.plain("np.nan", blank, [Gap.BLANK], CARRIED)
    if value.made[0] == "rep" and value.made[1].keys() == {"x", "times"}:
        one, times = value.made[1].values()
        if one.facts.cells == "text" and one.facts.shape == "scalar":
            value = one if m.same_size(x.facts.rows, times.facts.counts) else value
    facts = with_column(x.facts, name, as_column(m, value))
    value = fitted_to(m, x.facts.rows, value)
    if is_keyword(name) and not (x.name == m.target and x.facts.owned):
        return m.plain("X.assign(**K)", facts, settles=CARRIED, X=x, K={name: value})
    return in_place(m, x, facts, "T[N] = V", N=name, V=value)


@tells("assign")
def exact_assign(m: Match, x: Value, parts: dict[str, Value]) -> Value:
    need(x.facts.is_table)
    facts = x.facts.but(columns={name: as_exact(c) for name, c in x.facts.columns.items()})
    for name, value in parts.items():
        if value.facts.shape is None and value.facts.cells is None:  # It may be NULL.
            facts = with_column(facts, name, None).but(closed=False)
        else:
            facts = with_column(facts, name, as_exact(value.facts.as_column()))
    return m.exact(facts.but(debts=frozenset()))


@rewrite("own", takes=NUMERIC)
def own(m: Match, x: Value) -> Value:
    need(x.facts.is_vector)
    if x.facts.owned and x.name == m.target:
        return Value(x.tree, x.facts, writes=[])
    return m.plain("X.copy()", x.facts.but(owned=True), X=x)


@rewrite("names", "colnames", takes=KEPT)
def names(m: Match, x: Value) -> Value:
    need(x.facts.is_table)
    return m.plain("list(X.columns)", Facts("list", "text", filled=ALWAYS), settles=CARRIED, X=x)


@rewrite("set_names", "set_colnames", takes=KEPT)
def set_names(m: Match, x: Value, value: Value) -> Value:
    new = value.facts.value
    need(
        x.facts.is_table
        and x.facts.closed
        and value.facts.cells == "text"
        and isinstance(new, list)
    )
    need(len(set(new)) == len(new) == len(x.facts.columns))
    facts = x.facts.but(
        columns=dict(zip(new, x.facts.columns.values(), strict=True)), identity=None
    )
    return in_place(m, x, facts, "T.columns = V", V=value)


@rewrite("Unnamed", "named", takes=KEPT)
def titled(m: Match, **given: Value) -> Value:
    """These only mark a value, so its gaps are judged by the function that gets it."""
    title, x = given.values()
    return m.plain(f"rlike.{m.name}(T, X)", Facts(debts=x.facts.all_debts), T=title, X=x)


def titled_values(
    parts: tuple[Value, ...], named: dict[str, Value]
) -> list[tuple[str | None, Value]]:
    """Return R's dots, each with its name if it has one."""
    found: list[tuple[str | None, Value]] = []
    for part in parts:
        title, x = part.made[1].values() if part.made[0] in ("Unnamed", "named") else (None, part)
        found.append((title and title.constant, x))
    return [*found, *named.items()]


def _new_table(
    m: Match, parts: tuple[Value, ...], named: dict[str, Value], mends: bool = True
) -> tuple[dict[str, Value], Facts]:
    pairs = titled_values(parts, named)
    need(pairs and all(name for name, _ in pairs))
    names = [str(name) for name, _ in pairs]
    given = dict(zip(make_names(names) if mends else names, (x for _, x in pairs), strict=True))
    need(len(given) == len(pairs))
    columns = {name: as_column(m, x) for name, x in given.items()}
    longer = [x.facts.rows for x in given.values() if x.facts.shape != "scalar"]
    rows = known(longer[0]) if longer else Rows(None, 1, some=ALWAYS, count=(1, ALWAYS))
    rows = rows.but(order=m.token(), numbered=True, unique=True, start=0)
    return given, Facts("table", kind="frame", columns=columns, closed=True, rows=rows, owned=True)


@rewrite("data_frame", takes=ANY)
def empty_table(m: Match, named: dict[str, Value] | None = None) -> Value:
    need(all(x.constant is None for x in (named or {}).values()))
    return m.plain("pd.DataFrame()", EMPTY_TABLE)


@rewrite("data_frame", takes=ANY)
def data_frame(
    m: Match, parts: tuple[Value, ...] = (), named: dict[str, Value] | None = None
) -> Value:
    return _frame(m, *_new_table(m, parts, named or {}))


def _frame(m: Match, given: dict[str, Value], facts: Facts) -> Value:
    if all(x.facts.shape == "scalar" for x in given.values()):
        owes = [Gap.LABELS] * any(x.facts.owes(Gap.LABELS) for x in given.values())
        return m.plain("pd.DataFrame([D])", facts, owes, CARRIED, D=given)
    series = [x.facts.rows for x in given.values() if x.facts.shape == "series"]
    # Labels that are no numbers stay too if they are R's names. Else R numbers the rows anew.
    named_rows = (x.facts for x in given.values() if x.facts.owes(Gap.LABELS) and x.facts.rows)
    has_names = any(x.shape == "series" and not known(x.rows).numbered for x in named_rows)
    keeps = bool(series) and (known(series[0]).numbered or has_names)
    need(not has_names or all(m.same_rows(series[0], rows) for rows in series))
    rows = known(series[0] if keeps else facts.rows)
    for name, x in given.items():
        if x.facts.shape == "list":
            need(m.same_size(rows, x.facts.rows))
        elif x.facts.shape != "scalar":
            given[name] = m.beside(rows if keeps else rows.but(start=None), x)
    is_other = rows.start != 0 or any(x.facts.owes(Gap.LABELS) for x in given.values())
    return m.plain(
        "pd.DataFrame(D)", facts.but(rows=rows), [Gap.LABELS] * is_other, CARRIED, D=given
    )


@rewrite("data_frame", takes=KEPT)
def by_keywords(m: Match, parts: tuple[Value, ...], named: dict[str, Value] | None = None) -> Value:
    """A vector needs no mark that says how its column came by its name."""
    pairs = titled_values(parts, named or {})
    need(all(name and is_keyword(name) and name not in OWN_WORDS for name, _ in pairs))
    need(len(dict(pairs)) == len(pairs) and all(part.made[0] != "" for part in parts))
    for part, (_, x) in zip(parts, pairs, strict=False):
        need(part.made[0] == "named" or x.facts.is_vector or x.facts.kind == "by group")
    for _, x in pairs:
        m.read(x.facts)
    return m.plain("rlike.data_frame(**K)", Facts("table"), K=dict(pairs))


@rewrite("as_data_frame", takes=KEPT)
def same_table(m: Match, x: Value) -> Value:
    [(_, x)] = titled_values((x,), {})
    need(x.facts.kind == "frame" and x.facts.shape == "table")
    if x.name and x.name == m.target:
        return Value(x.tree, x.facts, writes=[])
    return Value(x.tree, x.facts, x.borrowed)


@rewrite("as_data_frame", takes=ANY)
def from_list(m: Match, x: Value) -> Value:
    [(_, x)] = titled_values((x,), {})
    need(x.made[0] == "list" and isinstance(x.tree, ast.Dict))
    return data_frame(m, (), x.made[1])


@rewrite("as_data_frame", takes=KEPT)
def untitled(m: Match, x: Value) -> Value:
    """The parts of a list have names of their own."""
    need(x.made[0] == "Unnamed")
    [(_, x)] = titled_values((x,), {})
    need(isinstance(x.tree, ast.Dict))
    m.read(x.facts, {Gap.LABELS})
    return m.plain("rlike.as_data_frame(X)", Facts("table"), X=x)


@rewrite("as_data_frame", takes=ANY)
def one_column(m: Match, x: Value) -> Value:
    return _frame(m, *_new_table(m, (x,), {}, mends=False))


@rewrite("na_omit", "drop_na", takes=KEPT)
def complete_rows(m: Match, object: Value | None = None, data: Value | None = None) -> Value:
    x = known(object or data)
    need(x.facts.is_table and x.facts.closed and all(c.cells for c in x.facts.columns.values()))
    old = known(x.facts.rows)
    facts = part_of(m, x.facts, m.new_rows(numbered=old.numbered, unique=old.unique))
    columns = {
        n: c if c.cells == "number" else c.but(filled=ALWAYS) for n, c in facts.columns.items()
    }
    owes = [Gap.LABELS] * (m.name == "drop_na" or x.facts.kind != "frame")
    return m.plain("X.dropna()", facts.but(columns=columns), owes, CARRIED, X=x)


@rewrite("rows", takes=KEPT)
def complete_cases(m: Match, x: Value, which: Value) -> Value:
    need(which.made[0] == "complete_cases" and x.name)
    need([part.name for part in which.made[1]["parts"]] == [x.name] and x.facts.kind == "frame")
    return complete_rows(m, x)


@tells("expand_grid")
def exact_grid(
    m: Match, parts: tuple[Value, ...] = (), named: dict[str, Value] | None = None
) -> Value:
    given = {f"Var{at}": x for at, x in enumerate(parts, 1)} | (named or {})
    need(not (parts and named) and all(x.facts.cells == "number" for x in given.values()))
    columns = {
        n: Facts(cells="number", identity=m.token(), filled=x.facts.filled)
        for n, x in given.items()
    }
    rows = m.new_rows(numbered=True, unique=True, start=0)
    return m.exact(
        Facts("table", kind="frame", columns=columns, closed=True, rows=rows, owned=True)
    )


@rewrite("unique", takes=HARMLESS)
def unique(m: Match, x: Value) -> Value:
    need(x.facts.shape == "series" and x.facts.cells in ("number", "text"))
    facts = x.facts.as_column().but(shape="series", identity=None, rows=m.new_rows(), about=None)
    return m.plain("X.drop_duplicates()", facts, [Gap.LABELS], X=x)
