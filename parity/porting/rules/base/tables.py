"""Data frames, matrices and tables of counts, and their files."""

import ast

from parity.porting import rlike
from parity.porting.translate.assignment import stored
from parity.porting.translate.code import (
    DONE,
    NUMBER,
    NUMBERS,
    TABLE,
    Code,
    Type,
    assignment,
    literal,
    need,
    python,
)
from parity.porting.translate.formulas import terms_of
from parity.porting.translate.functions import delayed, function, of_two
from parity.porting.translate.lab_syntax import as_written, assigned_in, word
from parity.porting.translate.readers import (
    TITLED,
    masked,
    over_columns,
    same_rows,
    titled,
    with_text,
)
from parity.porting.translate.rule_table import Context, Rule, invoke, matched, rows, special
from parity.porting.translate.translator import Translator, column
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import Call, Name, Node, call as call_of, operands_of

_RBIND_OPTIONS = ["deparse.level", "make.row.names", "stringsAsFactors"]


def _bound(types: list[Type]) -> Type:
    return TABLE if any(type.shape == "table" for type in types) else Type()


def _by_name(t: Translator, node: Node, context: Context) -> Code:
    """Read an argument of which only a plain name, and no other text, becomes a label."""
    return titled(t, node, context) if isinstance(as_written(node), Name) else t.expression(node)


def _plain_name(node: Node) -> str | None:
    node = as_written(node)
    return (
        node.name
        if isinstance(node, Name) and node.name not in ("names", "use_na", "exclude")
        else None
    )


def _positions(t: Translator, node: Node, context: Context) -> Code:
    """Read ``select=``, in which a column's name stands for its position."""
    assert context.first is not None
    table = context.first.type
    return over_columns(t, node, Type(columns=dict.fromkeys(table.columns), closed=table.closed))


def _has_no_formula(t: Translator, call: Call) -> bool:
    return not any(operands_of(node, "~") for node in call.operands)


_NAMED = {**TITLED, "...": _by_name}

rows(
    Rule(
        "data.frame",
        rlike.data_frame,
        TABLE,
        reads=TITLED,
        refused=["check.rows", "fix.empty.names"],
        any_name=True,
    ),
    Rule(
        "as.data.frame",
        rlike.as_data_frame,
        TABLE,
        reads={"x": with_text},
        ignored=["na.rm", "header"],
    ),
    Rule("expand.grid", rlike.expand_grid, TABLE, any_name=True),
    Rule("cbind", rlike.cbind, _bound, reads=TITLED, refused=["deparse.level"], any_name=True),
    Rule("rbind", rlike.rbind, _bound, reads=_NAMED, any_name=True),
    Rule("subset", rlike.subset, reads={"subset": masked, "select": _positions}),
    Rule(
        "transform",
        rlike.transform,
        TABLE,
        reads={"...": masked},
        any_name=True,
    ),
    Rule("complete.cases", rlike.complete_cases),
    Rule("na.omit", rlike.na_omit, same_rows),
    Rule("matrix", rlike.matrix),
    Rule("as.matrix", rlike.as_matrix),
    Rule("t", rlike.t),
    Rule("diag", rlike.diag),
    Rule("rowSums", rlike.row_sums, NUMBERS),
    Rule("colSums", rlike.col_sums, NUMBERS),
    Rule("rowMeans", rlike.row_means, NUMBERS),
    Rule("colMeans", rlike.col_means, NUMBERS),
    Rule(
        "table",
        rlike.table,
        NUMBERS,
        renamed={"dnn": "names"},
        titles=_plain_name,
        refused=["deparse.level"],
        any_name=True,
    ),
    Rule("prop.table proportions", rlike.prop_table, NUMBERS),
    Rule("margin.table", rlike.margin_table, NUMBERS),
    Rule("addmargins", rlike.add_margins, NUMBERS),
    Rule(
        "ftable",
        rlike.ftable,
        titles=_plain_name,
        refused=["row.vars", "col.vars", "exclude"],
        when=_has_no_formula,
        any_name=True,
    ),
    Rule("merge", rlike.merge, TABLE),
    Rule("stack", rlike.stack, TABLE),
    Rule("as.data.frame.matrix", rlike.as_wide_frame, TABLE),
    Rule("data.matrix", rlike.data_matrix),
    # Arrays.
    Rule("array", rlike.array),
    Rule("as.table", rlike.as_table),
    Rule("dim<-", rlike.set_dim),
    Rule("dimnames", rlike.dimnames),
    Rule("dimnames<-", rlike.set_dimnames),
    Rule("diag<-", rlike.set_diag),
    Rule("row", rlike.row_numbers),
    Rule("col", rlike.col_numbers),
    Rule("upper.tri", rlike.upper_tri),
    Rule("lower.tri", rlike.lower_tri),
    Rule("max.col", rlike.max_col, NUMBERS),
    Rule("combn", rlike.combn, reads={"fun": function}, passes=True),
    Rule("outer %o%", rlike.outer, reads={"fun": of_two}, passes=True),
    Rule("sweep", rlike.sweep, reads={"fun": of_two}, passes=True, ignored=["check.margin"]),
    Rule("%*%", rlike.matmul),
    Rule("crossprod", rlike.crossprod),
    Rule("solve", rlike.solve),
    Rule("det", rlike.det, NUMBER),
)


def _has_options(t: Translator, call: Call) -> bool:
    return any(name in _RBIND_OPTIONS for name, _ in call.arguments)


@special("rbind", when=_has_options)
def rbind_with_options(t: Translator, call: Call) -> Code:
    given, rest = matched(call, "...", *_RBIND_OPTIONS)
    options = {name: t.expression(node).constant for name, node in given.items()}
    level, keeps_names = options.get("deparse.level", 1), options.get("make.row.names", True)
    is_known = level in (0, 1) and keeps_names is not ...
    need(is_known and not options.get("stringsAsFactors"), "rbind() with these options")
    # In parentheses, a name labels nothing.
    parts = tuple((name, node if level else call_of("(", node)) for name, node in rest)
    bound = t.expression(Call(call.function, parts))
    need(keeps_names or bound.type.shape == "table", "make.row.names= for what may be a matrix")
    return bound if keeps_names else invoke(rlike.set_rownames, bound, literal(None), gives=TABLE)


def within(t: Translator, data: Node | None, node: Node) -> Code:
    """Return the value of code that sees the columns of `data`, if there is any."""
    if data is None:
        return t.expression(node)
    table = t.expression(data)
    if not isinstance(table.tree, ast.Name):
        return python("F(X)", F=over_columns(t, node, table.type), X=table)
    with t.columns_of(table):
        return t.expression(node)


@special("with")
def with_columns(t: Translator, call: Call) -> Code:
    given, _ = matched(call, "data", "expr")
    is_block = len(operands_of(given["expr"], "{")) > 1 or assigned_in(given["expr"])
    return within(t, given["data"], call_of("local", given["expr"]) if is_block else given["expr"])


@special("local")
def local(t: Translator, call: Call) -> Code:
    return invoke(delayed(t, matched(call, "expr")[0]["expr"]))


@special("within")
def changed_within(t: Translator, call: Call) -> Code:
    given, _ = matched(call, "data", "expr")
    table, steps = t.expression(given["data"]), []
    columns = dict(table.type.columns)
    for step in operands_of(given["expr"], "{") or [given["expr"]]:
        need(operands_of(step, "<-"), "within() with more than assignments")
        assert isinstance(step, Call)
        name, value = stored(t, step, step.operands[1])
        need(not assigned_in(value), "within() with an assignment inside another")
        seen = Type(columns=dict.fromkeys(columns), closed=table.type.closed)
        steps.append((name, over_columns(t, value, seen)))
        columns[name] = None
    return invoke(rlike.within, table, dots=steps, gives=TABLE)


def listed(function: str, nodes: list[Node]) -> Call:
    return Call(Name(function), tuple((deparse(node), node) for node in nodes))


@special("xtabs")
def cross(t: Translator, call: Call) -> Code:
    given, _ = matched(call, "formula", "data")
    need(sides := operands_of(given["formula"], "~"), "this xtabs()")
    terms = terms_of(sides[-1])
    need(Name(".") not in terms, "xtabs() with a dot")
    if len(sides) == 1:
        return within(t, given.get("data"), listed("table", terms))
    parts = (within(t, given.get("data"), node) for node in (sides[0], listed("list", terms)))
    return invoke(rlike.xtabs, *parts)


@special("aggregate")
def aggregate(t: Translator, call: Call) -> Code:
    is_formula = any(operands_of(node, "~") for node in call.operands)
    first = "formula" if "formula" in dict(call.arguments) else "x"
    given, passed = matched(call, first, "data" if is_formula else "by", "FUN", "...")
    passed = [
        pair for pair in passed if not (is_formula and pair == ("na.action", Name("na.omit")))
    ]
    need(not {"subset", "na.action", "drop"} & dict(passed).keys(), "this aggregate()")
    fun = function(t, given["FUN"], Context(passed=passed))
    if not is_formula:
        x, by = t.expression(given["x"]), t.expression(given["by"])
        return invoke(rlike.aggregate, x, by, fun, gives=TABLE)
    need(len(operands_of(given[first], "~")) == 2, "this aggregate()")
    left, right = operands_of(given[first], "~")
    measured, keys = operands_of(left, "cbind") or [left], terms_of(right)
    named = [node for node in (*keys, *measured) if node != Name(".")]
    columns = within(t, given.get("data"), listed("list", named))
    if len(named) < len(keys) + len(measured):
        is_plain = [Name(".")] in (keys, measured) and all(map(word, named))
        need(is_plain and "data" in given, "aggregate() with this dot")
        data, as_keys = t.expression(given["data"]), literal(keys == [Name(".")])
        return invoke(rlike.aggregate_others, data, columns, fun, as_keys=as_keys, gives=TABLE)
    return invoke(rlike.aggregate_by_first, columns, literal(len(keys)), fun, gives=TABLE)


@special("data")
def data_sets(t: Translator, call: Call) -> Code:
    asked = [word(node) or "" for key, node in call.arguments if key is None]
    # data(state) makes state.abb, state.area and others.
    for name in dict.fromkeys(
        [*(name for name in asked if name in t.outside), *t.arrived] or asked
    ):
        need(name in t.outside, f"data({name})")
        type, file = t.outside[name]
        t.notes.data[name] = file
        t.emit([assignment(t.bind(name, type), python("rlike.load(P)", P=literal(file)))])
    names = [literal(name).tree for name in asked]
    return Code(names[0] if len(names) == 1 else ast.List(names), visible=False)


@special("::")
def from_package(t: Translator, call: Call) -> Code:
    name = deparse(call)
    return t.variable(name) if name in t.outside else function(t, call)


@special("attach")
def attach(t: Translator, call: Call) -> Code:
    """The columns that the lab names become variables, unless a variable would hide them."""
    table = t.expression(call.operands[0])
    need(table.type.closed and isinstance(table.tree, ast.Name), "attach() of this value")
    attached = t.memory.setdefault("attached", {})
    assert isinstance(attached, dict)
    for name in table.type.columns:
        is_hidden = name in t.scope.types and attached.get(name) is not t.scope.types[name]
        if name in t.names and not is_hidden:
            code = column(table, name)
            t.emit([assignment(t.bind(name, code.type), code)])
            attached[name] = t.scope.types[name]
    return DONE
