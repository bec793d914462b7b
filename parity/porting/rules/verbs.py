"""dplyr's verbs. A table's groups are kept in its `Traits` until a verb uses them."""

import keyword
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from parity.porting.rules.summaries import METHODS
from parity.porting.translate.code import Code, Traits, Untranslatable, keywords
from parity.porting.translate.forms import (
    by_position,
    condition,
    count,
    is_name,
    need,
    positions_of,
    series,
    single,
    single_if_one,
)
from parity.porting.translate.lab_syntax import bare, called_in, names_in, word
from parity.porting.translate.rule_registry import RULES, Dots, Rule, rule
from parity.porting.translate.translator import Translator
from parity.porting.translate.values import has_labels, kind_of
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import Argument, Call, Name, Node, call, operands_of

_MATCHERS = {"starts_with": str.startswith, "ends_with": str.endswith, "contains": str.__contains__}
_PER_ROW = {"+", "-", "*", "/", "^", "(", "round", "sqrt"}
_KINDS = {"is.numeric": ("integer", "double"), "is.character": ("text",), "is.factor": ("factor",)}


def assigned(columns: dict[str, str]) -> str:
    """Return keyword arguments, for names that need not be Python's."""
    if all(n.isascii() and n.isidentifier() and not keyword.iskeyword(n) for n in columns):
        return ", ".join(f"{name}={code}" for name, code in columns.items())
    return "**{" + ", ".join(f"{name!r}: {code}" for name, code in columns.items()) + "}"


@contextmanager
def _rows_of(t: Translator, table: Code, in_lambda: bool) -> Iterator[str]:
    """Let names mean the table's columns. Yields what must stand before code that uses them."""
    need(table.is_frame, "a dplyr verb on what is not a table")
    if not in_lambda:
        with t.columns_of(table):
            yield ""
        return
    name = t.names.spare("d", "df", "rows")
    with t.binding(name, table.value) as rows, t.columns_of(rows):
        yield f"lambda {name}: "


def _renumbered(t: Translator, table: Code) -> Code:
    """dplyr numbers the rows of its result afresh, unless they have names."""
    reset = "" if has_labels(table.value) else ".reset_index(drop=True)"
    return t.code(f"{table}{reset}", table.traits)


def _within_groups(t: Translator, table: Code, node: Node) -> Code:
    """Return code for `node`, computed group by group. The table's columns must be in reach."""
    with _rows_of(t, table, in_lambda=True) as start:
        inner = t.expression(node)
    need(inner.kind != "factor", "a factor that is made group by group")
    groups = list(table.traits.groups)
    return t.code(f"rlike.by_group({t.current_table}, {groups!r}, {start}{inner})")


def filtered(t: Translator, table: Code, conditions: list[Node]) -> Code:
    test = conditions[0]
    for more in conditions[1:]:
        test = call("&", test, more)
    with _rows_of(t, table, not is_name(table)) as start:
        truths = _within_groups(t, table, test) if table.traits.groups else t.expression(test)
        mask = by_position(t, condition(t, truths), table.value.index)
    return t.code(f"{table}{'.loc' * bool(start)}[{start}{mask}]", table.traits)


@rule("filter")
def filter_(t: Translator, data: Code, dots: Dots) -> Code:
    need(dots and not any(name for name, _ in dots), "this filter()")
    return _renumbered(t, filtered(t, data, [node for _, node in dots]))


def _spread(t: Translator, data: Code, given: Argument) -> Dots:
    """Write ``across(columns, f)`` as one argument for each column."""
    parts = operands_of(given[1], "across")
    if not parts or given[0]:
        return [given]
    need(len(parts) == 2 and isinstance(parts[1], Name), "this across()")
    return [(n, Call(parts[1], ((None, Name(n)),))) for n in _selection(t, [parts[0]], data)]


@rule("mutate_if")
def mutate_if(t: Translator, tbl: Code, predicate: Node, funs: Node) -> Code:
    return mutate(t, tbl, [(None, call("across", call("where", predicate), funs))])


@rule("mutate_at")
def mutate_at(t: Translator, tbl: Code, vars: Node, funs: Node) -> Code:
    return mutate(t, tbl, [(None, call("across", vars, funs))])


@rule("select_if")
def select_if(t: Translator, tbl: Code, predicate: Node) -> Code:
    return chosen_columns(t, tbl, [(None, call("where", predicate))])


@rule("mutate")
def mutate(t: Translator, data: Code, dots: Dots) -> Code:
    table, new = data, dict[str, str]()
    for name, node in (pair for given in dots for pair in _spread(t, data, given)):
        need(name and not name.startswith("."), "mutate() without a name")
        assert name is not None
        if name in new or getattr(node, "value", 0) is None:
            data, new = table, {}
        if getattr(node, "value", 0) is None:
            data = table = t.code(f"{table}.drop(columns={name!r})", data.traits)
            continue
        direct = is_name(data) and not new.keys() & set(names_in(node))
        with _rows_of(t, data if direct else table, not direct) as start:
            value = _within_groups(t, table, node) if data.traits.groups else t.expression(node)
            value = by_position(t, single_if_one(t, value), table.value.index)
            need(np.ndim(value.value) < 2, "a column that is a table")
        new[name] = value.text if value.is_literal else f"{start}{value}"
        table = t.code(f"{data}.assign({assigned(new)})", data.traits)
    return table


@rule("transmute")
def transmute(t: Translator, data: Code, dots: Dots) -> Code:
    table = mutate(t, data, [(name, node) for name, node in dots if name])
    return select(t, table, [(None, Name(name) if name else node) for name, node in dots])


def _selected(t: Translator, node: Node, table: Code) -> list[str]:
    """Return the columns that one term of a selection names."""
    node, columns = bare(node), list(table.value.columns)
    if isinstance(node, Name) and node.name in columns:
        return [node.name]
    name, operands = (node.name, node.operands) if isinstance(node, Call) else ("", [])
    if name in ("c", "vars"):
        return _selection(t, operands, table)
    if name == ":":
        first, last = (columns.index(_selected(t, end, table)[0]) for end in operands)
        return columns[first : last + 1] if first <= last else columns[last : first + 1][::-1]
    if name in _MATCHERS and len(operands) == 1:
        part = t.constant(operands[0]).lower()
        return [column for column in columns if _MATCHERS[name](column.lower(), part)]
    if name == "where" and word(operands[0]) in _KINDS:
        return [c for c in columns if kind_of(table.value[c]) in _KINDS[word(operands[0]) or ""]]
    if name == "everything":
        return columns
    if name in ("-", "!") and len(operands) == 1:
        return [c for c in columns if c not in _selected(t, operands[0], table)]
    given = t.constant(operands[0] if name in ("all_of", "one_of") else node)
    return [n if isinstance(n, str) else columns[int(n) - 1] for n in np.ravel(given).tolist()]


def _selection(t: Translator, nodes: list[Node], table: Code) -> list[str]:
    chosen: list[str] = []
    for at, node in enumerate(nodes):
        found = _selected(t, node, table)
        if at and len(operands_of(node, "-")) == 1:
            chosen = [name for name in chosen if name in found]
        else:
            chosen += [name for name in found if name not in chosen]
    return chosen


def chosen_columns(t: Translator, table: Code, dots: Dots) -> Code:
    columns = list(table.value.columns)
    chosen = _selection(t, [node for _, node in dots], table)
    chosen = [name for name in table.traits.groups if name not in chosen] + chosen
    if all(operands_of(node, "-", "!") for _, node in dots):
        return t.code(
            f"{table}.drop(columns={[c for c in columns if c not in chosen]!r})", table.traits
        )
    return t.code(f"{table}[{chosen!r}]", table.traits)


@rule("select")
def select(t: Translator, data: Code, dots: Dots) -> Code:
    need(data.is_frame and dots, "this select()")
    renamed = [(name, node) for name, node in dots if name]
    table = chosen_columns(t, data, dots)
    return rename(t, table, list(renamed)) if renamed else table


@rule("rename")
def rename(t: Translator, data: Code, dots: Dots) -> Code:
    change = {word(node): name for name, node in dots}
    need(None not in change and not change.keys() & set(data.traits.groups), "this rename()")
    return t.code(f"{data}.rename(columns={change!r})", data.traits)


@rule("pull")
def pull(t: Translator, data: Code, var: Node | None = None) -> str:
    need(not operands_of(var, "-"), "pull() from the end")
    return f"{data}.iloc[:, -1]" if var is None else f"{data}[{_selected(t, var, data)[0]!r}]"


def _keys(t: Translator, data: Code, dots: Dots) -> tuple[Code, list[str]]:
    """Return the table with any computed keys added, and the names of the keys."""
    keys = [name or (node.name if isinstance(node, Name) else deparse(node)) for name, node in dots]
    computed: Dots = [(k, n) for k, (_, n) in zip(keys, dots, strict=True) if n != Name(k)]
    return mutate(t, t.code(data.text, replace(data.traits, groups=())), computed), keys


@rule("group_by")
def group_by(t: Translator, data: Code, dots: Dots) -> Code:
    table, keys = _keys(t, data, dots)
    return t.code(table.text, Traits(tibble=True, groups=tuple(keys)))


@rule("ungroup")
def ungroup(t: Translator, x: Code) -> Code:
    return t.code(x.text, replace(x.traits, groups=()))


def _aggregation(t: Translator, data: Code, node: Node) -> str | None:
    """Return the pair that pandas' agg() takes, if the measure is that simple."""
    if not isinstance(node, Call) or node.name in t.functions or t.draft.style != "plain":
        return None
    if node.name == "n":
        return repr((data.traits.groups[0], "size"))
    column = node.operands[0] if node.operands else None
    options = dict(node.arguments[1:])
    if node.name not in METHODS or not isinstance(column, Name) or column.name not in data.value:
        return None
    if options.keys() - {"na.rm"}:
        return None
    skips = "na.rm" in options and t.constant(options["na.rm"])
    complete = not data.value[column.name].isna().any()
    return repr((column.name, METHODS[node.name])) if skips or complete else None


@rule("summarize", "summarise")
def summarize(t: Translator, data: Code, dots: Dots) -> Code:
    keep = dict(dots).get(".groups")
    measures = {name or deparse(node): node for name, node in dots if name != ".groups"}
    need(not any(name.startswith(".") for name in measures), "summarize() with .by")
    earlier: set[str] = set()
    for name, node in measures.items():
        if earlier & set(names_in(node)):
            return _in_two_steps(t, data, dots, name, earlier)
        earlier.add(name)
    groups = list(data.traits.groups)
    if not groups:
        with _rows_of(t, data, not is_name(data)) as start:
            cells = (f"{n!r}: [{single(t, t.expression(v))}]" for n, v in measures.items())
            row = f"pd.DataFrame({{{', '.join(cells)}}})"
        return t.code(f"{data}.pipe({start}{row})" if start else row, data.traits)
    left = {None: groups[:-1], "drop_last": groups[:-1], "drop": [], "keep": groups}[word(keep)]
    traits = Traits(tibble=True, groups=tuple(left))
    pairs = {name: _aggregation(t, data, node) or "" for name, node in measures.items()}
    if all(pairs.values()):
        by = groups[0] if len(groups) == 1 else groups
        return t.code(
            f"{data}.groupby({by!r}, dropna=False, as_index=False).agg({assigned(pairs)})", traits
        )
    with _rows_of(t, data, in_lambda=True) as start:
        functions = [f"{name!r}: {start}{t.expression(node)}" for name, node in measures.items()]
    return t.code(f"rlike.summarize({data}, {groups!r}, {{{', '.join(functions)}}})", traits)


def _in_two_steps(t: Translator, data: Code, dots: Dots, first: str, earlier: set[str]) -> Code:
    """Measures that are computed from earlier measures are a mutate() of the summary."""
    later: Dots = [pair for pair in dots if pair[0] not in {*earlier, ".groups"}]
    if any(set(names_in(node)) & {*data.value, "n"} - earlier for _, node in later):
        raise Untranslatable(f"no rule for {first}, which mixes columns with earlier measures")
    need(all(called_in(node) <= _PER_ROW for _, node in later), "a summary of a summary")
    summary = summarize(t, data, [pair for pair in dots if pair not in later])
    return t.code(mutate(t, t.code(summary.text), later).text, summary.traits)


@rule("n")
def n(t: Translator) -> str:
    return f"len({t.current_table})"


@rule("row_number")
def row_number(t: Translator) -> str:
    return f"np.arange(1, len({t.current_table}) + 1)"


@rule("n_distinct")
def n_distinct(t: Translator, x: Code) -> str:
    return f"{series(t, x)}.nunique(dropna=False)"


@rule("count", "tally")
def count_rows(t: Translator, x: Code, dots: Dots, sort: bool = False) -> Code:
    need(not {"wt", "name"} & dict(dots).keys(), "count() with wt or name")
    table, keys = _keys(t, x, dots)
    grouped = t.code(table.text, Traits(groups=(*x.traits.groups, *keys)))
    counts = t.code(summarize(t, grouped, [("n", call("n"))]).text, x.traits)
    return arrange(t, counts, [(None, call("desc", Name("n")))]) if sort else counts


@rule("arrange")
def arrange(t: Translator, data: Code, dots: Dots) -> Code:
    falling = [operands_of(node, "desc", "-") for _, node in dots]
    keys = [
        word(down[0] if len(down) == 1 else node)
        for down, (_, node) in zip(falling, dots, strict=True)
    ]
    need(all(key in data.value for key in keys), "arrange() by a computed value")
    rising = [not down for down in falling]
    order = keywords(ascending=None if all(rising) else repr(rising if keys[1:] else False))
    by = keys if keys[1:] else keys[0]
    return _renumbered(t, t.code(f"{data}.sort_values({by!r}{order}, kind='stable')", data.traits))


@rule("distinct")
def distinct(t: Translator, data: Code, dots: Dots) -> Code:
    need(not any(name for name, _ in dots), "this distinct()")
    table = chosen_columns(t, data, dots) if dots else data
    return _renumbered(t, t.code(f"{table}.drop_duplicates()", data.traits))


@rule("slice")
def slice_(t: Translator, data: Code, rows: Node) -> Code:
    need(not data.traits.groups, "slice() by groups")
    negated = operands_of(rows, "-")
    at = positions_of(t, t.expression(negated[0] if len(negated) == 1 else rows))
    kept = (
        f"np.delete(np.arange(len({data})), {at})" if len(negated) == 1 else f"np.atleast_1d({at})"
    )
    return _renumbered(t, t.code(f"{data}.iloc[{kept}]", data.traits))


@rule("slice_head")
def slice_head(t: Translator, data: Code, dots: Dots, n: Code | None = None) -> Code:
    need(not data.traits.groups and not dots, "this slice_head()")
    return t.code(f"{data}.head({count(t, n) if n else 1})", data.traits)


def _sampled(t: Translator, data: Code, size: str, replace: Code | None) -> Code:
    need(not data.traits.groups, "sampling by groups")
    drawn = f"parity.sample_rows({data}, {size}{keywords(replace=replace)})[0]"
    return _renumbered(t, t.code(drawn, data.traits))


@rule("sample_n")
def sample_n(t: Translator, tbl: Code, size: Code, replace: Code | None = None) -> Code:
    return _sampled(t, tbl, count(t, size).text, replace)


@rule("sample_frac")
def sample_frac(
    t: Translator, tbl: Code, size: Code | None = None, replace: Code | None = None
) -> Code:
    return _sampled(t, tbl, f"round({size or 1} * len({tbl}))", replace)


@rule("slice_sample")
def slice_sample(
    t: Translator,
    data: Code,
    dots: Dots,
    n: Code | None = None,
    prop: Code | None = None,
    replace: Code | None = None,
) -> Code:
    need(not dots, "this slice_sample()")
    size = f"int({prop} * len({data}))" if prop else count(t, n).text if n else "1"
    return _sampled(t, data, size, replace)


def joined(t: Translator, x: Code, y: Code, how: str, keys: dict[str, str]) -> Code:
    other = {theirs: ours for ours, theirs in keys.items() if ours != theirs}
    right = f"{y}.rename(columns={other!r})" if other else f"{y}"
    shared = (set(x.value) & set(y.value)) - set(keys)
    on = list(keys) if len(keys) > 1 else next(iter(keys))
    suffixes = ", suffixes=('.x', '.y')" * bool(shared)
    return t.code(f"{x}.merge({right}, how={how!r}, on={on!r}{suffixes})", x.traits)


def _join(how: str) -> Rule:
    def translate(t: Translator, x: Code, y: Code, by: Node | None = None) -> Code:
        if by is None:
            keys = {name: name for name in x.value if name in y.value}
        else:
            given = t.constant(by)
            pairs = (
                given.items() if has_labels(given) else ((k, k) for k in np.ravel(given).tolist())
            )
            keys = dict(pairs)
        need(
            all(
                x.value[a].dtype == y.value[b].dtype
                or "category" not in (x.value[a].dtype, y.value[b].dtype)
                for a, b in keys.items()
            ),
            "joining factors with other levels",
        )
        if how in ("left", "inner"):
            return joined(t, x, y, how, keys)
        sides = (
            f"pd.MultiIndex.from_frame({x}[{list(keys)!r}])",
            f"pd.MultiIndex.from_frame({y}[{list(keys.values())!r}])",
        )
        if len(keys) == 1:
            sides = f"{x}[{next(iter(keys))!r}]", f"{y}[{next(iter(keys.values()))!r}]"
        return _renumbered(
            t, t.code(f"{x}[{'~' * (how == 'anti')}{sides[0]}.isin({sides[1]})]", x.traits)
        )

    return translate


for _how in ("left", "inner", "semi", "anti"):
    RULES[f"{_how}_join"] = _join(_how)
