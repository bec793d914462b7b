"""dplyr's verbs. It numbers the rows anew, and pandas keeps their labels."""

import ast
from typing import Any

from parity.porting.plain.calls import names_in
from parity.porting.plain.facts import ALWAYS, CARRIED, KEPT, Facts, Gap
from parity.porting.plain.rewrites.columns import only
from parity.porting.plain.rewrites.factors import by_group
from parity.porting.plain.rewrites.subscripts import as_exact, part_of, where
from parity.porting.plain.rewrites.summaries import METHODS, summary_in
from parity.porting.plain.rewrites.tables import (
    as_column,
    fitted_to,
    in_place,
    is_keyword,
    with_column,
)
from parity.porting.plain.table import (
    HARMLESS,
    NUMERIC,
    Match,
    Unproved,
    Value,
    filled_in,
    known,
    need,
    rewrite,
    statements,
    tells,
)

_KEY = HARMLESS | {Gap.INTERVALS}
_GROUPS = {"as_index": False, "dropna": False, "observed": True}


def _renumbered(m: Match, x: Value) -> Value:
    return m.plain("X", x.facts, [Gap.LABELS], CARRIED, X=x)


@rewrite("filter", takes=KEPT)
def filter_(m: Match, data: Value, conditions: tuple[Value, ...]) -> Value:
    functions: list[Any] = [x.tree for x in conditions]
    need(all(isinstance(x, ast.Lambda) for x in functions))
    body = functions[0].body
    for other in functions[1:]:
        need(ast.dump(other.args) == ast.dump(functions[0].args))
        body = m.walker.built(m.site, other, "rlike.both(A, B)", A=body, B=other.body)
    return _renumbered(m, where(m, data, Value(ast.Lambda(functions[0].args, body))))


@rewrite("mutate", takes=KEPT)
def mutate(m: Match, data: Value, named: dict[str, Value]) -> Value:
    need(data.facts.is_table)
    facts, bodies = data.facts, {}
    for name, function in named.items():
        body = m.over(Value(data.tree, facts), function)
        column = as_column(m, body.value)
        bodies[name] = body, fitted_to(m, facts.rows, body.value)
        facts = with_column(facts, name, column)
    is_own = data.name == m.target and data.facts.owned
    later = [value for _, value in bodies.values()][1 if data.name == m.target else 0 :]
    may_write = m.target is not None and not any(m.target in names_in(x.tree) for x in later)
    if may_write and (is_own or not all(map(is_keyword, named))):
        target = Value(ast.Name(known(m.target)))
        first, *others = [(name, body.given(target, x)) for name, (body, x) in bodies.items()]
        result = in_place(m, data, facts, "T[N] = V", N=first[0], V=first[1])
        more = [
            line for name, x in others for line in statements("T[N] = V", T=target, N=name, V=x)
        ]
        return result.but(writes=[*known(result.writes), *more])
    need(all(map(is_keyword, named)))
    given = {
        name: body.given(Value(ast.Constant(None)) if at else data, x)
        for at, (name, (body, x)) in enumerate(bodies.items())
    }
    return m.plain("X.assign(**K)", facts, settles=CARRIED, X=data, K=given)


@tells("mutate")
def exact_mutate(m: Match, data: Value, named: dict[str, Value]) -> Value:
    need(data.facts.is_table)
    columns = {name: as_exact(x) for name, x in data.facts.columns.items() if name not in named}
    return m.exact(data.facts.but(columns=columns, closed=False, identity=None, debts=frozenset()))


def _names(x: Facts, given: tuple[Value, ...]) -> list[str]:
    """Return the columns that literals name."""
    constants = (part.constant for part in given)
    names = [name for c in constants for name in (c if isinstance(c, list) else [c])]
    need(names and all(isinstance(name, str) and name in x.columns for name in names))
    need(len(set(names)) == len(names))
    return names


@rewrite("select", takes=KEPT)
def select(m: Match, data: Value, choices: tuple[Value, ...]) -> Value:
    need(data.facts.is_table)
    if all(choice.made[0] == "without" for choice in choices):
        gone = tuple(x for choice in choices for x in _parts_of(choice))
        return only(m, data, _names(data.facts, gone), True)
    return only(m, data, _names(data.facts, choices), False)


def _parts_of(call: Value) -> list[Value]:
    return [
        x
        for given in call.made[1].values()
        for x in (given if isinstance(given, tuple) else [given])
    ]


@rewrite("rename", takes=KEPT)
def rename(m: Match, data: Value, named: dict[str, Value]) -> Value:
    need(data.facts.is_table and data.facts.closed and not named.keys() & data.facts.columns.keys())
    new = dict(zip(_names(data.facts, (*named.values(),)), named, strict=False))
    need(len(new) == len(named))
    columns = {new.get(name, name): x for name, x in data.facts.columns.items()}
    facts = data.facts.but(columns=columns, identity=None, owned=True)
    return m.plain("X.rename(columns=D)", facts, settles=CARRIED, X=data, D=new)


@rewrite("pull", takes=KEPT)
def pull(m: Match, data: Value, var: Value) -> Value:
    need(data.facts.is_table)
    return m.plain("X[N]", known(data.facts.column(var.constant)), settles=CARRIED, X=data, N=var)


@rewrite("arrange", takes=KEPT)
def arrange(m: Match, data: Value, keys: tuple[Value, ...]) -> Value:
    """dplyr sorts text as Python does, keeps the order of ties, and puts what is missing last."""
    need(data.facts.is_table)
    ascending = [key.made[0] != "Descending" for key in keys]
    names = _names(
        data.facts,
        tuple(key if up else _parts_of(key)[0] for key, up in zip(keys, ascending, strict=True)),
    )
    need(
        len(names) == len(keys)
        and all(m.read(data.facts.columns[name], _KEY).cells for name in names)
    )
    options: dict[str, Any] = (
        {} if all(ascending) else {"ascending": ascending if names[1:] else False}
    )
    options |= {} if names[1:] else {"kind": "stable"}
    rows = known(data.facts.rows).but(order=m.token(), start=None)
    facts = part_of(m, data.facts, rows)
    return m.plain(
        "X.sort_values(C, **K)",
        facts,
        [Gap.LABELS],
        CARRIED,
        X=data,
        C=names if names[1:] else names[0],
        K=options,
    )


@rewrite("sample_n", "sample_frac", takes=KEPT)
def sample_rows(m: Match, tbl: Value, size: Value) -> Value:
    old = known(tbl.facts.rows)
    need(tbl.facts.is_table and tbl.name and m.read(size.facts, HARMLESS).shape == "scalar")
    m.rely(old.some)
    facts = part_of(m, tbl.facts, m.new_rows(numbered=old.numbered, unique=old.unique))
    count = "N" if m.name == "sample_n" else "round(N * len(X))"
    template = f"X.iloc[parity.sample(len(X), {count}) - 1]"
    return m.plain(template, facts, [Gap.LABELS], CARRIED, X=tbl, N=size)


@rewrite("group_by", takes=KEPT)
def named_groups(m: Match, data: Value, keys: tuple[Value, ...]) -> Value:
    """A groupby object holds its table, so it gets a copy of one that has a name."""
    names = [key.constant for key in keys]
    need(m.target and data.facts.is_table and all(isinstance(name, str) for name in names))
    need(names and len(set(names)) == len(names))
    try:
        facts = group_by(m, data, keys).facts.but(debts=data.facts.all_debts)
    except Unproved:  # Then only the exact verbs know its groups.
        facts = Facts(debts=data.facts.all_debts)
    table = "X.copy()" if data.name and data.name != m.target else "X"
    by = names if names[1:] else names[0]
    return m.plain(
        f"{table}.groupby(C, **K)", facts, [Gap.GROUPS], CARRIED, X=data, C=by, K=_GROUPS
    )


@rewrite("group_by", takes=KEPT)
def group_by(m: Match, data: Value, keys: tuple[Value, ...]) -> Value:
    need(data.facts.is_table)
    names = _names(data.facts, keys)
    need(all(m.read(data.facts.columns[name], _KEY).cells for name in names))
    facts = Facts(kind="grouped", about=(data.facts, names), debts=data.facts.all_debts)
    return m.plain(
        "X.groupby(C, **K)",
        facts,
        [Gap.PASSING],
        CARRIED,
        X=data,
        C=names if names[1:] else names[0],
        K=_GROUPS,
    )


def _summary_table(m: Match, columns: dict[str, Facts], kind: str = "tibble") -> Facts:
    rows = m.new_rows(numbered=True, unique=True, start=0)
    columns = {name: x.but(identity=m.token()) for name, x in columns.items()}
    return Facts("table", kind=kind, columns=columns, closed=True, rows=rows, owned=True)


@rewrite("summarise", takes=KEPT | {Gap.PASSING, Gap.GROUPS})
def summarise_groups(
    m: Match, data: Value, named: dict[str, Value], _groups: Value | None = None
) -> Value:
    need(data.facts.kind == "grouped")
    table, keys = data.facts.about
    # With several keys dplyr leaves groups behind, which make no difference to what is printed.
    need(len(keys) == 1 or m.use == "print" or (_groups and _groups.constant == "drop"))
    need(_groups is None or _groups.constant in ("drop", "drop_last"))
    columns, given = {name: table.columns[name] for name in keys}, {}
    for name, function in named.items():
        need(name not in keys and isinstance(function.tree, ast.Lambda))
        own = function.tree.args.args[0].arg  # type: ignore[attr-defined]
        if ast.unparse(function.tree.body) == f"np.int64(len({own}))":  # type: ignore[attr-defined]
            column, method = keys[0], "size"
            columns[name] = Facts(cells="number", filled=ALWAYS, dtype="int")
        else:
            summary, argument, skipping = summary_in(m, function)
            need(isinstance(argument, ast.Subscript) and ast.unparse(argument.value) == own)
            column, method = Value(argument.slice).constant, METHODS[summary]  # type: ignore[attr-defined]
            need(column not in columns)
            source = known(table.column(column))
            facts, owes = by_group(m, summary, source, skipping)
            kept = {debt for debt in source.debts if debt.gap is Gap.LAST_BITS}
            columns[name] = facts.as_column().but(debts=m.owed(*owes) | kept)
        given[name] = filled_in("(C, F)", C=column, F=method)
    words = "K" if all(map(is_keyword, given)) else "D"
    facts, parts = _summary_table(m, columns), {"X": data, words: given}
    return m.plain(f"X.agg(**{words})", facts, [Gap.LABELS], CARRIED, **parts)


@rewrite("count", takes=KEPT)
def count(m: Match, data: Value, keys: tuple[Value, ...]) -> Value:
    grouped = group_by(m, data, keys)
    table, names = grouped.facts.about
    need("n" not in names)
    columns = {name: table.columns[name] for name in names}
    facts = _summary_table(
        m, columns | {"n": Facts(cells="number", filled=ALWAYS, dtype="int")}, table.kind
    )
    return m.plain("X.agg(n=(C, 'size'))", facts, [Gap.LABELS], CARRIED, X=grouped, C=names[0])


@rewrite("summarise", takes=KEPT)
def summarise(m: Match, data: Value, named: dict[str, Value]) -> Value:
    need(data.facts.is_table and not any(name in data.facts.columns for name in [*named][:-1]))
    bodies = {name: m.over(data, function) for name, function in named.items()}
    need(all(body.value.facts.shape == "scalar" for body in bodies.values()))
    columns = {name: as_column(m, body.value) for name, body in bodies.items()}
    facts = _summary_table(m, columns, known(data.facts.kind))
    first = next(iter(bodies.values()))
    row = Value(
        filled_in("pd.DataFrame([D])", D={name: body.value for name, body in bodies.items()})
    )
    whole = first.but_reading(any(body.reads_table for body in bodies.values()))
    template = "Y" if data.name else "X.pipe(Y)"
    need(data.name or whole.reads_table)
    result = m.plain(template, facts, [Gap.LABELS], CARRIED, X=data, Y=whole.given(data, row))
    if len(bodies) > 1:
        return result
    alone = m.plain(
        template, first.value.facts, settles=CARRIED, X=data, Y=first.given(data, first.value)
    )
    return result.but(made=("one cell", {"x": alone}))


@rewrite("as_numeric", takes=KEPT)
def only_cell(m: Match, x: Value) -> Value:
    need(x.made[0] == "one cell" and (cell := x.made[1]["x"]).facts.dtype == "float")
    m.read(cell.facts, NUMERIC)
    return Value(cell.tree, cell.facts)


@rewrite("left_join", "inner_join", takes=KEPT)
def join_tables(m: Match, x: Value, y: Value, by: Value | None = None) -> Value:
    """Both match a missing key with a missing key, and keep the order of the left table."""
    left, right = x.facts, y.facts
    need(left.is_table and right.is_table and left.closed and right.closed)
    shared = [name for name in left.columns if name in right.columns]
    keys = shared if by is None else _names(left, (by,))
    need(keys and set(keys) == set(shared) and known(left.rows).numbered)
    for key in keys:
        a, b = (m.read(side.columns[key], _KEY) for side in (left, right))
        need(
            a.cells == b.cells is not None
            and (a.cells != "factor" or a.levels == b.levels is not None)
        )
    columns = dict(left.columns)
    for name, column in right.columns.items():
        if name not in keys and m.name == "left_join":  # pandas makes floats of integers with gaps.
            need(column.cells in ("number", "text", "factor") and not column.owes(Gap.CLASSES))
            owes = m.owed(*[Gap.TYPE] * (column.cells == "number" and column.dtype != "float"))
            dtype = "float" if column.dtype == "float" else None
            column = column.but(filled=None, sorts=None, dtype=dtype, debts=column.debts | owes)
        columns.setdefault(name, column)
    facts = _summary_table(m, columns, known(left.kind))
    options = {"how": m.name.removesuffix("_join"), "on": keys if keys[1:] else keys[0]}
    return m.plain("X.merge(Y, **K)", facts, [Gap.LABELS], X=x, Y=y, K=options)
