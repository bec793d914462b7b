"""Tables and vectors, one below or beside the other."""

from parity.porting.plain.facts import ALWAYS, CARRIED, EMPTY_TABLE, KEPT, Facts, Gap, both, join
from parity.porting.plain.rewrites.subscripts import as_exact
from parity.porting.plain.rewrites.tables import (
    OWN_WORDS,
    as_column,
    fitted_to,
    is_keyword,
    titled_values,
    with_column,
)
from parity.porting.plain.table import NUMERIC, Match, Value, known, need, rewrite, tells
from parity.rlang.text.names import make_names


def _tables(parts: tuple[Value, ...]) -> list[Value]:
    need(all(part.made[0] != "named" for part in parts))
    return [x for _, x in titled_values(parts, {})]


def _stacked(m: Match, tables: list[Facts], is_plain: bool) -> tuple[Facts, set[str]]:
    """Return the facts of the whole, and the columns that some table lacks or has blank."""
    kind = "tibble" if all(x.kind == "tibble" for x in tables) else "frame"
    need(all(x.closed and x.kind in (kind, EMPTY_TABLE.kind) for x in tables))
    need(any(x.kind == kind for x in tables))
    full = [x for x in tables if x.columns]
    need(full and (m.name == "bind_rows" or len({frozenset(x.columns) for x in full}) == 1))
    columns, holed = {}, set()
    for name in {name: None for x in full for name in x.columns}:
        parts = [x.columns[name] for x in full if name in x.columns]
        kept = [part for part in parts if not (is_plain and part.about == "blank")] or parts
        column = kept[0]
        for part in kept[1:]:
            column, lost = join(column, part, lambda _: m.token())
            m.refused |= lost
        if len(kept) < len(full):
            need(column.cells == "number" or (column.cells == "text" and len(kept) == len(parts)))
            column = column.but(filled=None, choices=None)
            holed.add(name)
        columns[name] = column.but(identity=m.token(), sorts=None)
    counts = [x.rows and x.rows.count for x in full]
    count = None
    if all(counts):
        count = sum(c[0] for c in counts if c), ALWAYS.union(*(c[1] for c in counts if c))
    some = next((x.rows.some for x in full if x.rows and x.rows.some is not None), None)
    rows = m.new_rows(some=some, count=count)
    return Facts("table", kind=kind, columns=columns, closed=True, rows=rows, owned=True), holed


@rewrite("rbind", "bind_rows", takes=KEPT)
def concat(m: Match, parts: tuple[Value, ...]) -> Value:
    tables = _tables(parts)
    facts, holed = _stacked(m, [x.facts for x in tables], True)
    columns, types = dict(facts.columns), {}
    for name, column in facts.columns.items():
        need(column.cells and (column.cells != "factor" or (column.levels and column.labels)))
        if name in holed and column.cells == "number" and column.dtype in ("int", "int here"):
            m.may_stop()  # Without this, pandas makes floats of them.
            types[name], columns[name] = "Int64", column.but(dtype="int here")
        elif name in holed and column.cells == "number" and column.dtype != "float":
            columns[name] = column.but(debts=column.debts | m.owed(Gap.TYPE))
    need(all(not x.facts.rows or x.facts.rows.numbered for x in tables))
    is_new = all(not x.facts.columns or (x.facts.rows and x.facts.rows.start == 0) for x in tables)
    rows = known(facts.rows).but(numbered=True, unique=True, start=0)
    template = "pd.concat(P, ignore_index=True)" + ".astype(T)" * bool(types)
    debts = frozenset(debt for x in tables for debt in x.facts.debts if debt.gap in CARRIED)
    facts = facts.but(rows=rows, columns=columns, debts=debts)
    return m.plain(
        template,
        facts,
        [Gap.LABELS] * (not is_new or facts.kind == "tibble"),
        CARRIED,
        P=tables,
        T=types,
    )


@tells("rbind", "bind_rows")
def exact_concat(m: Match, parts: tuple[Value, ...]) -> Value:
    tables = [x.facts for x in _tables(parts)]
    facts = _stacked(m, tables, False)[0]
    rows = known(facts.rows)
    if all(x.rows and x.rows.start == 0 for x in tables):
        rows = rows.but(numbered=True, unique=True, start=0)
    columns = {name: as_exact(column) for name, column in facts.columns.items()}
    return m.exact(facts.but(columns=columns, rows=rows))


@rewrite("cbind", takes=KEPT)
def side_by_side(
    m: Match, parts: tuple[Value, ...], named: dict[str, Value] | None = None
) -> Value:
    (_, x), *others = titled_values(parts, named or {})
    need(x.facts.kind == "frame" and x.facts.closed and parts[0].made[0] != "named" and others)
    facts, rows, given = x.facts, known(x.facts.rows), {}
    if all(other.facts.is_table for _, other in others):
        need(not named and all(part.made[0] != "named" for part in parts))
        for _, other in others:
            need(other.facts.kind == "frame" and other.facts.closed and rows.unique)
            need(m.same_rows(rows, other.facts.rows))
            need(not other.facts.columns.keys() & facts.columns.keys())
            facts = facts.but(columns={**facts.columns, **other.facts.columns}, identity=None)
        tables = [x, *(other for _, other in others)]
        return m.plain("pd.concat(P, axis=1)", facts.but(owned=True), P=tables)
    for name, other in others:
        need(name and is_keyword(name) and name not in facts.columns)
        facts = with_column(facts, str(name), as_column(m, other))
        given[name] = fitted_to(m, rows, other)
    # If the table's rows have no names, R takes a vector's.
    owes = [Gap.LABELS] * any(other.facts.owes(Gap.LABELS) for _, other in others)
    return m.plain("X.assign(**K)", facts, owes, CARRIED, X=x, K=given)


@rewrite("data_frame", takes=KEPT)
def widened(m: Match, parts: tuple[Value, ...], named: dict[str, Value] | None = None) -> Value:
    """It is ``cbind``, unless it has options or names to mend."""
    whole = side_by_side(m, parts, named)
    names = [*whole.facts.columns]
    need(make_names(names) == names and not (named or {}).keys() & OWN_WORDS)
    return whole


@rewrite("nothing")
def no_numbers(m: Match) -> Value:
    need(f"append to {m.target}" in m.walker.used)
    facts = Facts("array", "number", filled=ALWAYS, rows=m.new_rows(), dtype="float", owned=True)
    return m.plain("np.array([])", facts, [Gap.BLANK])


@rewrite("c", "append", takes=NUMERIC - {Gap.WIDE})
def appended(
    m: Match, parts: tuple[Value, ...] = (), x: Value | None = None, values: Value | None = None
) -> Value:
    parts = parts or (known(x), known(values))
    need(len(parts) == 2)
    old, new = (part.facts for part in parts)
    need(
        (old.shape, old.dtype) == ("array", "float")
        and (new.shape, new.cells) == ("scalar", "number")
    )
    m.read(new, NUMERIC - {Gap.BLANK})
    if new.dtype != "float":  # NumPy takes no missing integer.
        m.rely(new.filled)
    facts = old.but(filled=both(old.filled, new.filled), rows=m.new_rows(some=ALWAYS), owned=True)
    is_double = new.dtype == "float" or (new.native and not new.owes(Gap.TYPE, Gap.SMALL))
    owes = [Gap.TYPE] * (not is_double and old.owes(Gap.BLANK, Gap.TYPE))
    facts = facts.but(identity=None, debts=frozenset())
    return m.plain("np.append(X, V)", facts, owes, [Gap.BLANK], X=parts[0], V=parts[1])


@rewrite("c", takes=NUMERIC - {Gap.BLANK})
def end_to_end(m: Match, parts: tuple[Value, ...]) -> Value:
    first = parts[0].facts
    need(len(parts) > 1 and first.cells in ("number", "text"))
    need(all((x.facts.shape, x.facts.cells) == ("series", first.cells) for x in parts))
    need(len({x.facts.dtype for x in parts}) == 1 and (first.dtype or first.cells == "text"))
    some = next((x.facts.rows.some for x in parts if x.facts.rows and x.facts.rows.some), None)
    rows = m.new_rows(numbered=True, unique=True, start=0, some=some)
    facts = Facts("series", first.cells, None, both(*(x.facts.filled for x in parts)), rows=rows)
    facts = facts.but(dtype=first.dtype, typed=both(*(x.facts.typed for x in parts)), owned=True)
    return m.plain("pd.concat(P, ignore_index=True)", facts, [Gap.LABELS], P=[*parts])
