"""Data frames, matrices and tables of counts, and their files."""

import ast

from parity.porting import rlike
from parity.porting.translate.code import (
    DONE,
    NOTHING,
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
from parity.porting.translate.functions import function
from parity.porting.translate.lab_syntax import word
from parity.porting.translate.readers import (
    TITLED,
    masked,
    over_columns,
    path,
    same_rows,
    target,
    titled,
    with_text,
)
from parity.porting.translate.rule_table import (
    Context,
    Reader,
    Rule,
    invoke,
    matched,
    rows,
    special,
)
from parity.porting.translate.translator import Translator, column
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import Call, Name, Node, operands_of

_FILE = {"file": "path", "fileEncoding": "encoding"}
_READS: dict[str, Reader] = {"path": path}
_NULLABLE: dict[str, bool | float | str] = {"nullable": True}
_RBIND_OPTIONS = ["deparse.level", "make.row.names", "stringsAsFactors"]
_UNUSED = ["encoding", "fill"]


def _bound(types: list[Type]) -> Type:
    return TABLE if any(type.shape == "table" for type in types) else Type()


def _by_name(t: Translator, node: Node, context: Context) -> Code:
    """Read an argument of which only a plain name, and no other text, becomes a label."""
    return titled(t, node, context) if isinstance(node, Name) else t.expression(node)


def _written(t: Translator, node: Node, context: Context) -> Code:
    code = t.expression(node)
    return code if code.type.shape == "table" else invoke(rlike.unlabelled, code)


def _plain_name(node: Node) -> str | None:
    return node.name if isinstance(node, Name) and node.name not in ("names", "use_na") else None


def _positions(t: Translator, node: Node, context: Context) -> Code:
    """Read ``select=``, in which a column's name stands for its position."""
    assert context.first is not None
    table = context.first.type
    return over_columns(t, node, Type(columns=dict.fromkeys(table.columns), closed=table.closed))


_NAMED = {**TITLED, "...": _by_name}

rows(
    Rule(
        "data.frame",
        rlike.data_frame,
        TABLE,
        reads=TITLED,
        refused=["check.rows", "fix.empty.names"],
    ),
    Rule("as.data.frame", rlike.as_data_frame, TABLE, reads={"x": with_text}),
    Rule("expand.grid", rlike.expand_grid, TABLE),
    Rule("cbind", rlike.cbind, _bound, reads=TITLED, refused=["deparse.level"]),
    Rule("rbind", rlike.rbind, _bound, reads=_NAMED, refused=_RBIND_OPTIONS),
    Rule("subset", rlike.subset, reads={"subset": masked, "select": _positions}),
    Rule(
        "transform",
        rlike.transform,
        TABLE,
        reads={"...": masked},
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
        refused=["exclude", "deparse.level"],
    ),
    Rule("prop.table proportions", rlike.prop_table, NUMBERS),
    Rule("margin.table", rlike.margin_table, NUMBERS),
    Rule("addmargins", rlike.add_margins, NUMBERS),
    Rule("read.table", rlike.read_table, TABLE, _FILE, _UNUSED, _READS, preset=_NULLABLE),
    Rule(
        "write.csv",
        rlike.write_csv,
        NOTHING,
        _FILE | {"x": "data"},
        reads={"path": target, "data": _written},
        verb=True,
    ),
    Rule("file.path", rlike.file_path),
    *(
        Rule(
            name,
            rlike.read_csv,
            TABLE,
            _FILE,
            _UNUSED,
            _READS,
            preset=own | _NULLABLE,
            like=rlike.read_table,
        )
        for name, own in (
            ("read.csv", {}),
            ("read.csv2", {"sep": ";", "dec": ","}),
            ("read.delim", {"sep": "\t"}),
        )
    ),
)


@special("file.choose")
def chosen_file(t: Translator, call: Call) -> Code:
    need("file.choose()" in t.places, "file.choose() that has not run")
    return literal(t.places["file.choose()"])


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
    return within(t, given["data"], given["expr"])


def _listed(function: str, nodes: list[Node]) -> Call:
    return Call(Name(function), tuple((deparse(node), node) for node in nodes))


@special("xtabs")
def cross(t: Translator, call: Call) -> Code:
    given, _ = matched(call, "formula", "data")
    need(len(sides := operands_of(given["formula"], "~")) == 1, "xtabs() with a left side")
    return within(t, given.get("data"), _listed("table", terms_of(sides[0])))


@special("aggregate")
def aggregate(t: Translator, call: Call) -> Code:
    is_formula = any(operands_of(node, "~") for node in call.operands)
    first = "formula" if "formula" in dict(call.arguments) else "x"
    given, passed = matched(call, first, "data" if is_formula else "by", "FUN", "...")
    need(not {"subset", "na.action", "drop"} & dict(passed).keys(), "this aggregate()")
    fun = function(t, given["FUN"], Context(passed=passed))
    if not is_formula:
        x, by = t.expression(given["x"]), t.expression(given["by"])
        return invoke(rlike.aggregate, x, by, fun, gives=TABLE)
    need(len(operands_of(given[first], "~")) == 2, "this aggregate()")
    left, right = operands_of(given[first], "~")
    measured, keys = operands_of(left, "cbind") or [left], terms_of(right)
    need(Name(".") not in (*measured, *keys), "aggregate() with a dot")
    columns = within(t, given.get("data"), _listed("list", [*keys, *measured]))
    return invoke(rlike.aggregate_by_first, columns, literal(len(keys)), fun, gives=TABLE)


@special("data")
def data_sets(t: Translator, call: Call) -> Code:
    for name in (word(node) or "" for key, node in call.arguments if key is None):
        need(name in t.outside, f"data({name})")
        type, file = t.outside[name]
        t.notes.data[name] = file
        t.emit([assignment(t.bind(name, type), python("rlike.load(P)", P=literal(file)))])
    return DONE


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
