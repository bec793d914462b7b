"""Making tables, and changing their columns and cells."""

import ast
import keyword
from typing import Any

from parity.porting.plain.facts import (
    ALWAYS,
    CARRIED,
    EMPTY_TABLE,
    KEPT,
    Facts,
    Gap,
    Rows,
    both,
    join,
)
from parity.porting.plain.rewrites.subscripts import (
    ANY,
    as_exact,
    columns_of,
    from_0,
    masked,
    need_within,
    part_of,
)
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
    return facts.but(debts=debts | m.owed(*[Gap.TYPE] * (is_int and not is_small)))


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
    if value.facts.kind == "NA":
        blank = Facts("scalar", "number", dtype="float")
        value = m.plain("np.nan", blank, [Gap.BLANK], CARRIED)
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


def _with_cells(m: Match, old: Facts, value: Value, is_all_gaps: bool) -> Facts:
    """Return the facts of a vector of which some cells get one value."""
    new = m.read(value.facts, NUMERIC - {Gap.BLANK})
    need(
        new.shape == "scalar"
        and new.cells == old.cells
        and old.cells in ("number", "text", "logical")
    )
    debts = old.debts | {debt for debt in new.debts if debt.gap is Gap.LAST_BITS}
    if old.cells == "number" and old.dtype != "float":
        need(old.dtype == "float here" or (new.dtype == "int" and old.dtype in ("int", "int here")))
        if new.dtype != "int":  # pandas refuses a fraction among integers.
            m.may_stop()
        debts |= m.owed(*[Gap.TYPE] * (old.dtype != "float here"))
    elif old.cells != "number":
        m.rely(new.filled)
    filled = new.filled if is_all_gaps and old.cells != "number" else both(old.filled, new.filled)
    return Facts(cells=old.cells, identity=m.token(), filled=filled, dtype=old.dtype, debts=debts)


def _mask(m: Match, x: Facts, which: Value) -> Value:
    """Both pass over a row for which the mask is missing."""
    return masked(m, x, which.made[1]["x"] if which.made[0] == "which" else which)[0]


@rewrite("set_in_column", takes=ANY)
def set_in_column(m: Match, x: Value, column: Value, which: Value, value: Value) -> Value:
    need(x.facts.is_table)
    old = known(x.facts.column(column.constant))
    is_all_gaps = which.made[0] == "is_na" and which.made[1]["x"].facts.identity == old.identity
    facts = with_column(x.facts, column.constant, _with_cells(m, old, value, is_all_gaps))
    if which.facts.shape != "scalar":
        return in_place(
            m, x, facts, "T.loc[M, C] = V", M=_mask(m, x.facts, which), C=column, V=value
        )
    need_within(m, x.facts.rows, which.facts)
    need(known(x.facts.rows).unique)
    row = "I" if known(x.facts.rows).start == 0 else "T.index[I]"
    return in_place(m, x, facts, f"T.loc[{row}, C] = V", I=from_0(m, which), C=column, V=value)


def _exact_cells(m: Match, x: Facts, which: Value, names: list[str], value: Facts) -> Value:
    """Return the facts of a table after the runtime has changed cells of some columns."""
    need(x.is_table and (which.is_all or which.facts.cells == "logical"))
    facts = x.but(columns={name: as_exact(column) for name, column in x.columns.items()})
    for name in names:
        old = known(x.column(name))
        cells = old.cells if old.cells == value.cells != "factor" else None
        facts = with_column(
            facts, name, Facts(None, cells, m.token(), debts=old.debts | value.debts)
        )
    return m.exact(facts.but(debts=frozenset()))


@tells("set_in_column")
def exact_in_column(m: Match, x: Value, column: Value, which: Value, value: Value) -> Value:
    return _exact_cells(m, x.facts, which, [column.constant], value.facts)


@tells("set_at")
def exact_cells(m: Match, x: Value, subscripts: tuple[Value, ...], value: Value) -> Value:
    need(len(subscripts) == 2 and value.constant is not None)
    names = columns_of(x.facts, subscripts[1], False).names
    return _exact_cells(m, x.facts, subscripts[0], names, value.facts)


@rewrite("set_at", "set_item", takes=ANY)
def set_cells(
    m: Match, x: Value, subscripts: tuple[Value, ...], value: Value, **options: Value
) -> Value:
    need(options.keys() <= {"in_place"})
    if x.facts.is_table:
        need(len(subscripts) == 2 and m.name == "set_at")
        return set_in_column(m, x, subscripts[1], subscripts[0], value)
    need(x.facts.is_vector and len(subscripts) == 1 and x.name)
    [which], old = subscripts, m.read(x.facts, NUMERIC)
    need(old.shape == "series" or old.dtype == "float")  # An array of text has a fixed width.
    facts = _with_cells(m, old, value, False).but(shape=old.shape, rows=old.rows)
    if which.facts.shape != "scalar":
        need(m.name == "set_at")
        return in_place(m, x, facts, "T[M] = V", M=_mask(m, old, which), V=value)
    need_within(m, old.rows, which.facts)
    if old.shape == "array" and value.facts.filled != ALWAYS:  # NumPy refuses pandas' NA.
        m.may_stop()
    return in_place(
        m,
        x,
        facts,
        "T[I] = V" if old.shape == "array" else "T.iloc[I] = V",
        I=from_0(m, which),
        V=value,
    )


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
    m: Match, parts: tuple[Value, ...], named: dict[str, Value]
) -> tuple[dict[str, Value], Facts]:
    pairs = titled_values(parts, named)
    need(pairs and all(name for name, _ in pairs))
    given = dict(
        zip(make_names([str(name) for name, _ in pairs]), (x for _, x in pairs), strict=True)
    )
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
    given, facts = _new_table(m, parts, named or {})
    if all(x.facts.shape == "scalar" for x in given.values()):
        owes = [Gap.LABELS] * any(x.facts.owes(Gap.LABELS) for x in given.values())
        return m.plain("pd.DataFrame([D])", facts, owes, CARRIED, D=given)
    series = [x.facts.rows for x in given.values() if x.facts.shape == "series"]
    # Where the columns have other labels than numbers, R numbers the rows anew.
    keeps = bool(series) and known(series[0]).numbered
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


@rewrite("as_data_frame", takes=ANY)
def one_column(m: Match, x: Value) -> Value:
    return data_frame(m, (x,))


@rewrite("rbind", takes=KEPT)
def rbind(m: Match, parts: tuple[Value, ...]) -> Value:
    tables = [x.facts for x in parts]
    facts = _stacked(m, tables)
    for column in facts.columns.values():
        need(
            column.cells is not None
            and (column.cells != "factor" or (column.levels and column.labels))
        )
    is_new = all(not x.columns or (x.rows and x.rows.start == 0) for x in tables)
    rows = known(facts.rows).but(numbered=True, unique=True, start=0)
    need(all(not x.rows or x.rows.numbered for x in tables))
    return m.plain(
        "pd.concat(P, ignore_index=True)",
        facts.but(rows=rows),
        [Gap.LABELS] * (not is_new),
        P=[*parts],
    )


def _stacked(m: Match, tables: list[Facts]) -> Facts:
    need(all(x.closed and x.kind in ("frame", EMPTY_TABLE.kind) for x in tables))
    need(any(x.kind == "frame" for x in tables))
    full, visit = [x for x in tables if x.columns], m.token()
    need(full and all(x.columns.keys() == full[0].columns.keys() for x in full))
    columns = dict(full[0].columns)
    for table in full[1:]:
        for name, column in table.columns.items():
            columns[name], lost = join(columns[name], column, lambda part: m.token())
            columns[name] = columns[name].but(identity=m.token(visit, name), sorts=None)
            m.refused |= lost
    counts = [x.rows and x.rows.count for x in full]
    count = None
    if all(counts):
        count = sum(c[0] for c in counts if c), ALWAYS.union(*(c[1] for c in counts if c))
    some = next((x.rows.some for x in full if x.rows and x.rows.some is not None), None)
    return Facts(
        "table",
        kind="frame",
        columns=columns,
        closed=True,
        rows=m.new_rows(some=some, count=count),
        owned=True,
    )


@tells("rbind")
def exact_rbind(m: Match, parts: tuple[Value, ...]) -> Value:
    facts = _stacked(m, [x.facts for x in parts])
    rows = known(facts.rows)
    if all(x.facts.rows and x.facts.rows.start == 0 for x in parts):
        rows = rows.but(numbered=True, unique=True, start=0)
    return m.exact(
        facts.but(columns={name: as_exact(x) for name, x in facts.columns.items()}, rows=rows)
    )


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
