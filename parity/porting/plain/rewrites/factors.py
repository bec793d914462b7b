"""Factors, and tables of counts."""

import ast
from itertools import pairwise
from typing import Any

from parity.porting.plain.calls import called_by, rlike_name
from parity.porting.plain.facts import ALWAYS, CARRIED, KEPT, Facts, Gap, both
from parity.porting.plain.rewrites.logic import comparable
from parity.porting.plain.rewrites.subscripts import from_0, need_within
from parity.porting.plain.rewrites.summaries import METHODS, summary_in, summary_of
from parity.porting.plain.rewrites.tables import titled_values
from parity.porting.plain.table import (
    HARMLESS,
    NAMES,
    NUMERIC,
    Match,
    Value,
    known,
    need,
    rewrite,
    tells,
)


def need_sorted(m: Match, x: Facts) -> None:
    """Rely on pandas giving these values R's levels, in R's order."""
    need(x.is_vector and x.cells is not None)
    if x.cells == "text":
        m.rely(x.sorts)


def _factor(x: Facts, **facts: Any) -> Facts:
    return Facts(x.shape, "factor", filled=x.filled, rows=x.rows, labels=x.cells, owned=True).but(
        **facts
    )


@rewrite("factor", "as_factor", takes=NAMES)
def factor(m: Match, x: Value) -> Value:
    need_sorted(m, x.facts)
    if x.facts.cells == "factor":
        need(x.facts.shape == "series")
        if m.name == "as_factor":
            return x
        facts = _factor(x.facts, labels=x.facts.labels, levels=m.token())
        return m.plain("X.cat.remove_unused_categories()", facts, X=x)
    template = "X.astype('category')" if x.facts.shape == "series" else "pd.Categorical(X)"
    about = "whole" if x.facts.dtype in ("int", "int here") else None
    facts = _factor(x.facts, levels=m.token("levels", x.facts.identity), about=about)
    return m.plain(template, facts, X=x)


@rewrite("factor", takes=NAMES)
def with_labels(m: Match, x: Value, labels: Value) -> Value:
    new = labels.constant
    need(x.facts.shape == "series" and x.facts.cells != "factor" and labels.facts.cells == "text")
    need(isinstance(new, list) and len(set(new)) == len(new) > 1)
    need_sorted(m, x.facts)
    facts = _factor(x.facts, levels=repr(new), labels="text")
    return m.plain("X.astype('category').cat.rename_categories(L)", facts, X=x, L=labels)


@rewrite("factor", takes=NAMES)
def with_levels(m: Match, x: Value, levels: Value, labels: Value | None = None) -> Value:
    levels = comparable(m, x.facts, levels)
    old = levels.constant
    need(x.facts.shape == "series" and x.facts.cells == levels.facts.cells in ("number", "text"))
    need(isinstance(old, list) and len(set(old)) == len(old))
    need(
        all(
            isinstance(level, str) or (isinstance(level, int) and abs(level) < 1e5) for level in old
        )
    )
    filled = x.facts.filled if x.facts.choices is not None and x.facts.choices <= set(old) else None
    if labels is None:
        facts = _factor(x.facts, filled=filled, levels=repr(old))
        return m.plain("X.astype('category').cat.set_categories(L)", facts, X=x, L=levels)
    new = labels.constant
    need(
        labels.facts.cells == "text"
        and isinstance(new, list)
        and len(set(new)) == len(new) == len(old)
    )
    facts = _factor(x.facts, filled=filled, levels=repr(new), labels="text")
    return m.plain(
        "X.map(D).astype(pd.CategoricalDtype(L))",
        facts,
        X=x,
        D=dict(zip(old, new, strict=True)),
        L=labels,
    )


@tells("factor", "as_factor", "cut")
def exact_factor(m: Match, x: Value, **options: Value) -> Value:
    need(x.facts.shape == "series" and "ordered" not in options and "ordered_result" not in options)
    need(m.name != "cut" or "labels" not in options or options["labels"].facts.cells == "text")
    need(x.facts.cells is not None)
    filled = None if options or m.name == "cut" else x.facts.filled
    return m.exact(_factor(x.facts, labels="text", filled=filled, levels=m.token(), owned=False))


@tells("cut")
def exact_cut(m: Match, x: Value, breaks: Value) -> Value:
    return m.exact(Facts(cells="factor"))


@rewrite("cut", takes=HARMLESS)
def cut(m: Match, x: Value, breaks: Value, labels: Value | None = None, **options: Value) -> Value:
    need((x.facts.shape, x.facts.cells) == ("series", "number") and breaks.facts.cells == "number")
    need(breaks.facts.shape in ("list", "array") and known(known(breaks.facts.rows).count)[0] > 1)
    need(options.keys() <= {"right", "include_lowest"})
    need(all(isinstance(option.constant, bool) for option in options.values()))
    if breaks.facts.value is ...:  # R sorts the breaks, and pandas refuses them in another order.
        m.may_stop()
    else:
        need(all(a < b for a, b in pairwise(breaks.facts.value)))
    facts = _factor(x.facts, filled=None, labels=None, levels=m.token("cut", breaks.facts.identity))
    # pandas includes the lowest value, and R the one at the end that is open.
    need("include_lowest" not in options or (labels and "right" not in options))
    if labels is None:
        return m.plain(
            "pd.cut(X, B, **K)", facts, [Gap.INTERVALS], CARRIED - NAMES, X=x, B=breaks, K=options
        )
    new = labels.constant
    need(labels.facts.cells == "text" and isinstance(new, list) and len(set(new)) == len(new))
    given = {"labels": labels, **options, "ordered": False}
    return m.plain(
        "pd.cut(X, B, **K)",
        facts.but(labels="text", levels=repr(new)),
        settles=CARRIED - NAMES,
        X=x,
        B=breaks,
        K=given,
    )


@rewrite("levels", takes=NAMES)
def levels(m: Match, x: Value) -> Value:
    need((x.facts.shape, x.facts.cells, x.facts.labels) == ("series", "factor", "text"))
    return m.plain(
        "list(X.cat.categories)", Facts("list", "text", filled=ALWAYS), settles=CARRIED, X=x
    )


@rewrite("as_numeric", "as_integer", takes=NAMES)
def codes(m: Match, x: Value) -> Value:
    need((x.facts.shape, x.facts.cells) == ("series", "factor"))
    m.rely(x.facts.filled)
    facts = Facts("series", "number", filled=ALWAYS, rows=x.facts.rows, dtype="int", owned=True)
    owes = [Gap.LABELS, *[Gap.SMALL] * (m.name == "as_numeric")]
    return m.plain("X.cat.codes.astype(int) + 1", facts.but(about="code"), owes, X=x)


@rewrite("as_numeric", "as_integer", takes=NAMES)
def code_of_one(m: Match, x: Value) -> Value:
    need(x.made[0] in ("at", "item"))
    given = x.made[1]
    whole, keys = given["x"], given.get("subscripts", (given.get("which"),))
    need((whole.facts.shape, whole.facts.cells) == ("series", "factor") and len(keys) == 1)
    need(keys[0].facts.shape == "scalar" and not whole.facts.owes(Gap.CLASSES))
    m.rely(whole.facts.filled)
    need_within(m, whole.facts.rows, keys[0].facts)
    facts = Facts("scalar", "number", filled=ALWAYS, dtype="int", native=True, about="code")
    template = "int(X.cat.codes.iloc[I]) + 1"
    return m.plain(template, facts, [Gap.SMALL], CARRIED, X=whole, I=from_0(m, keys[0]))


@rewrite("as_numeric", takes=NAMES)
def numbers_again(m: Match, x: Value) -> Value:
    need(x.made[0] == "as_character")
    old = (x := x.made[1]["x"]).facts
    need((old.shape, old.cells, old.labels) == ("series", "factor", "number"))
    facts = Facts("series", "number", filled=old.filled, rows=old.rows, dtype="float", owned=True)
    owes = [Gap.LABELS, *[Gap.LAST_BITS] * (old.about != "whole")]  # R's labels have 15 digits.
    return m.plain("X.astype(float)", facts, owes, X=x)


@rewrite("as_character", takes=NAMES)
def as_text(m: Match, x: Value) -> Value:
    need(x.facts.shape == "series")
    if x.facts.cells == "text":
        return x
    need((x.facts.cells, x.facts.labels) == ("factor", "text"))
    m.rely(x.facts.filled)
    return m.plain(
        "X.astype(str)", Facts("series", "text", filled=ALWAYS, rows=x.facts.rows), NAMES, X=x
    )


def _classes(m: Match, x: Value) -> ast.expr | None:
    """Return all the classes of the model that predicted these, unless pandas knows them."""
    if not x.facts.owes(Gap.CLASSES):
        return None
    name, identity = known(x.facts.about)
    need(m.walker.variables.get(name, Facts()).identity == identity)
    return m.plain("M.classes", M=ast.Name(name)).tree


@rewrite("table", takes=NAMES | {Gap.CLASSES})
def table(
    m: Match, columns: tuple[Value, ...] = (), named: dict[str, Value] | None = None
) -> Value:
    pairs = titled_values(columns, named or {})
    need(len(pairs) in (1, 2))
    for _, x in pairs:
        need_sorted(m, m.read(x.facts, NAMES | {Gap.CLASSES}))
    facts = Facts("counts", about=len(pairs))
    if len(pairs) == 1:
        x = pairs[0][1]
        start, classes = "X" if x.facts.shape == "series" else "pd.Series(X)", _classes(m, x)
        end = "(sort=False)" if x.facts.cells == "factor" else "().sort_index()"
        end = "().reindex(C, fill_value=0)" if classes else end
        return m.plain(f"{start}.value_counts{end}", facts, [Gap.FORM], CARRIED, X=x, C=classes)
    (down, x), (across, y) = pairs
    m.rely(both(x.facts.filled, y.facts.filled))
    x = x if known(x.facts.rows).unique else m.unlabelled(x)
    if x.facts.shape == "array" or not m.same_rows(x.facts.rows, y.facts.rows):
        y = m.unlabelled(y)  # Of other lengths, both make an error.
    titles = {"rownames": [down] if down else None, "colnames": [across] if across else None}
    options: dict[str, Any] = {name: title for name, title in titles.items() if title}
    every = {side: _classes(m, part) for side, part in (("index", x), ("columns", y))}
    if any(part.facts.cells == "factor" and not part.facts.owes(Gap.CLASSES) for part in (x, y)):
        options["dropna"] = False  # Which keeps a level that never occurs.
    result = m.plain("pd.crosstab(X, Y, **K)", facts, [Gap.FORM], CARRIED, X=x, Y=y, K=options)
    if not (sides := {side: found for side, found in every.items() if found}):
        return result
    return m.plain(
        "X.reindex(**K)", result.facts, settles=CARRIED, X=result, K={**sides, "fill_value": 0}
    )


@tells("table")
def exact_table(
    m: Match, columns: tuple[Value, ...] = (), named: dict[str, Value] | None = None, **others: Any
) -> Value:
    pairs = titled_values(columns, named or {})
    need(len(pairs) == 2 or (len(pairs) == 1 and pairs[0][1].facts.is_vector))
    return m.exact(Facts("counts", about=len(pairs)))


_COUNT = Facts("scalar", "number", filled=ALWAYS, dtype="int")


@rewrite("sum", takes=KEPT | {Gap.PASSING})
def total(m: Match, parts: tuple[Value, ...]) -> Value:
    need(len(parts) == 1)
    if parts[0].made[0] == "diag":
        need(parts[0].facts.kind == "diagonal")
        return m.plain("np.trace(X)", _COUNT, settles=CARRIED, X=parts[0].made[1]["x"])
    need(parts[0].facts.shape == "counts")
    template = "X.to_numpy().sum()" if parts[0].facts.about == 2 else "X.sum()"
    return m.plain(template, _COUNT, settles=CARRIED, X=parts[0])


@rewrite("max", "min", takes=KEPT)
def extreme_count(m: Match, parts: tuple[Value, ...]) -> Value:
    need(len(parts) == 1 and (parts[0].facts.shape, parts[0].facts.about) == ("counts", 1))
    m.may_stop()  # Of no counts at all, R's is infinite.
    return m.plain(f"X.to_numpy().{m.name}()", _COUNT, settles=CARRIED, X=parts[0])


@rewrite("diag", takes=KEPT)
def diagonal(m: Match, x: Value) -> Value:
    need((x.facts.shape, x.facts.about) == ("counts", 2))
    # R names these by the classes, so only their sum is the same.
    return m.plain("np.diag(X)", Facts(kind="diagonal"), [Gap.PASSING], CARRIED, X=x)


def _is_word(label: Any) -> bool:
    """Tell whether a label of R's is text in pandas too, and no number or truth."""
    return isinstance(label, str) and label[:1].isalpha() and label not in ("TRUE", "FALSE", "Inf")


@rewrite("at", takes=KEPT)
def cell(m: Match, x: Value, subscripts: tuple[Value, ...]) -> Value:
    keys = [key.constant for key in subscripts]
    need((x.facts.shape, x.facts.about) == ("counts", 2) and len(keys) == 2)
    if all(map(_is_word, keys)):
        return m.plain("X.loc[I, J]", _COUNT, settles=CARRIED, X=x, I=keys[0], J=keys[1])
    need(all(type(key) is int and key > 0 for key in keys))
    return m.plain("X.iloc[I, J]", _COUNT, settles=CARRIED, X=x, I=keys[0] - 1, J=keys[1] - 1)


@rewrite("prop_table", takes=KEPT)
def shares(m: Match, x: Value, margin: Value | None = None) -> Value:
    need(x.facts.shape == "counts" and x.facts.about in (1, 2))
    side: Any = margin.constant if margin else None
    need(side is None or (side in (1, 2) and x.facts.about == 2))
    whole = "T / T.sum()" if x.facts.about == 1 else "T / T.to_numpy().sum()"
    body = {1: "T.div(T.sum(axis=1), axis=0)", 2: "T / T.sum()"}.get(side, whole)
    template = body.replace("T", "X") if x.name else f"X.pipe(lambda n: {body.replace('T', 'n')})"
    return m.plain(template, Facts(), [Gap.FORM], CARRIED, X=x)


def by_group(m: Match, name: str, x: Facts, skipping: bool) -> tuple[Facts, list[Gap]]:
    """Return the facts of a summary of each group. pandas skips gaps there."""
    m.read(x, NUMERIC)
    if not skipping or name in ("min", "max"):
        m.rely(x.filled)
    return summary_of(m, name, x, ALWAYS)


@rewrite("tapply", takes=NUMERIC)
def tapply(m: Match, x: Value, index: Value, fun: Value) -> Value:
    name, argument, skipping = summary_in(m, fun)
    need(ast.unparse(argument) == fun.tree.args.args[0].arg and x.facts.shape == "series")  # type: ignore[attr-defined]
    need_sorted(m, m.read(index.facts, NAMES))
    need(index.facts.cells != "factor" or name != "sum")  # Of no rows, R's is NA.
    owes = by_group(m, name, x.facts, skipping)[1]
    options = {"observed": False} if index.facts.cells == "factor" else {}
    template, keys = "X.groupby(G, **K)", m.beside(x.facts.rows, index)
    parts: dict[str, Any] = {"X": x, "G": keys}
    match x.tree, keys.tree:
        case ast.Subscript(ast.Name(a), ast.Constant(y)), ast.Subscript(ast.Name(b), by) if a == b:
            if isinstance(y, str) and isinstance(Value(by).constant, str):
                template, parts = f"{template}[Y]", {"X": ast.Name(a), "G": by, "Y": y}
    need("Y" in parts or keys.facts.shape == "array" or known(x.facts.rows).unique)
    return m.plain(f"{template}.{METHODS[name]}()", Facts(), [*owes, Gap.FORM], K=options, **parts)


@tells("tapply")
def exact_tapply(m: Match, x: Value, index: Value, fun: Value) -> Value:
    summary_in(m, fun)
    need(index.facts.cells is not None)
    return m.exact(Facts(kind="by group"))


def _is_mean(function: ast.expr) -> bool:
    """Tell whether it is ``function(x) sum(x) / length(x)``."""
    match function:
        case ast.Lambda(own, ast.Call(divide, [_, _] as parts, [])) if (
            rlike_name(divide) == "divide"
        ):
            return [called_by(Value(ast.Lambda(own, x))) for x in parts] == ["sum", "length"]
    return False


@rewrite("aggregate_by_first", takes=KEPT)
def aggregate(m: Match, columns: Value, keys: Value, fun: Value) -> Value:
    """R's first key changes fastest, and pandas' last."""
    need(isinstance(columns.tree, ast.Dict) and isinstance(keys.constant, int))
    cells: Any = columns.tree.values  # type: ignore[attr-defined]
    need(all(isinstance(x, ast.Subscript) and isinstance(x.value, ast.Name) for x in cells))
    need(len({x.value.id for x in cells}) == 1 and len(cells) == keys.constant + 1)
    table = m.walker.value(cells[0].value)
    *by, measured = names = [Value(x.slice).constant for x in cells]
    need(names == [Value(x).constant for x in columns.tree.keys])  # type: ignore[attr-defined]
    need(table.facts.is_table and len(set(names)) == len(names))
    name = called_by(fun) or ("mean" if _is_mean(fun.tree) else "")
    need(name in METHODS or name == "length")
    source = known(table.facts.column(measured))
    m.rely(source.filled)
    facts, owes = by_group(m, name, source, False) if name in METHODS else (_COUNT, [])
    result = {key: m.read(known(table.facts.column(key)), HARMLESS) for key in by}
    for key in result.values():
        need_sorted(m, key)
    carried = {debt for debt in source.debts if debt.gap is Gap.LAST_BITS}
    result[measured] = facts.but(debts=m.owed(*owes) | carried)
    made = {key: x.as_column().but(identity=m.token()) for key, x in result.items()}
    rows = m.new_rows(numbered=True, unique=True, start=0)
    whole = Facts("table", kind="frame", columns=made, closed=True, rows=rows, owned=True)
    options = {"observed": True} if any(x.cells == "factor" for x in made.values()) else {}
    template = f"X.groupby(G, as_index=False, **K)[Y].{METHODS.get(name, 'count')}()"
    parts: dict[str, Any] = {"G": by[::-1] if by[1:] else by[0], "Y": measured, "C": names}
    return m.plain(template + "[C]" * bool(by[1:]), whole, X=table, K=options, **parts)


@rewrite("rows", "columns", takes=KEPT)
def margin(m: Match, x: Value, which: Value) -> Value:
    need((x.facts.shape, x.facts.about) == ("counts", 2))
    facts = Facts("counts", about=1)
    if _is_word(which.constant):
        template = "X.loc[I]" if m.name == "rows" else "X[I]"
        return m.plain(template, facts, [Gap.FORM], CARRIED, X=x, I=which)
    need(type(which.constant) is int and which.constant > 0)
    template = "X.iloc[I]" if m.name == "rows" else "X.iloc[:, I]"
    return m.plain(template, facts, [Gap.FORM], CARRIED, X=x, I=which.constant - 1)
