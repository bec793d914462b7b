"""Tables, one below the other."""

from parity.porting.plain.facts import ALWAYS, CARRIED, EMPTY_TABLE, KEPT, Facts, Gap, join
from parity.porting.plain.rewrites.subscripts import as_exact
from parity.porting.plain.rewrites.tables import titled_values
from parity.porting.plain.table import Match, Value, known, need, rewrite, tells


def _tables(parts: tuple[Value, ...]) -> list[Value]:
    need(all(part.made[0] != "named" for part in parts))
    return [x for _, x in titled_values(parts, {})]


def _stacked(m: Match, tables: list[Facts], is_plain: bool) -> tuple[Facts, set[str]]:
    """Return the facts of the whole, and the columns that some table lacks or has blank."""
    need(all(x.closed and x.kind in ("frame", EMPTY_TABLE.kind) for x in tables))
    need(any(x.kind == "frame" for x in tables))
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
    return Facts("table", kind="frame", columns=columns, closed=True, rows=rows, owned=True), holed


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
    return m.plain(template, facts, [Gap.LABELS] * (not is_new), CARRIED, P=tables, T=types)


@tells("rbind", "bind_rows")
def exact_concat(m: Match, parts: tuple[Value, ...]) -> Value:
    tables = [x.facts for x in _tables(parts)]
    facts = _stacked(m, tables, False)[0]
    rows = known(facts.rows)
    if all(x.rows and x.rows.start == 0 for x in tables):
        rows = rows.but(numbered=True, unique=True, start=0)
    columns = {name: as_exact(column) for name, column in facts.columns.items()}
    return m.exact(facts.but(columns=columns, rows=rows))
