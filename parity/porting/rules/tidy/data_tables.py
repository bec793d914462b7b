"""data.table, whose brackets are a language of their own."""

import ast

from parity.porting import rlike
from parity.porting.rules.tidy.columns import by_name, key, listed, selection
from parity.porting.translate.code import (
    FLAG,
    NOTHING,
    NUMBER,
    TABLE,
    UNKNOWN,
    Code,
    Type,
    function_of,
    literal,
    need,
    python,
)
from parity.porting.translate.lab_syntax import bare, names_in, word
from parity.porting.translate.readers import TITLED, over_columns, path
from parity.porting.translate.rule_table import Context, Rule, invoke, matched, rows, special
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import Call, Constant, Name, Node, operands_of, walk

DATA_TABLE = Type("table", kind="data.table")
_OPTIONS = ("by", "keyby", "with", ".SDcols")
_SYMBOLS = {".I", ".GRP", ".NGRP", ".BY", ".EACHI", ".ROW"}
_BINDING = {"fill", "use.names", "idcol", "ignore.attr"}
_MAKERS = ("data.table", "as.data.table", "setDT", "rbindlist")


def _is_data_table(t: Translator, node: Node) -> bool:
    node = bare(node)
    if isinstance(node, Call):
        if node.name == "[":
            return _has_brackets(t, node) and not _gives_vector(node)
        if node.name in ("merge", "copy", "head", "tail", "unique"):
            return bool(node.operands) and _is_data_table(t, node.operands[0])
        return node.name in _MAKERS
    return node == Name(".SD") or t.type_of(node).kind == "data.table"


def _gives_vector(call: Call) -> bool:
    given, _ = matched(call, "x", "i", "j", "by", "...")
    j = given.get("j")
    is_plain = j is None or "by" in given or "keyby" in dict(call.arguments)
    return not (is_plain or operands_of(j, ".", "list", ":=") or _is_choice(j))


def _has_brackets(t: Translator, call: Call) -> bool:
    """Tell whether brackets are data.table's: by the table, or by what only data.table takes."""
    return (
        any(name in _OPTIONS for name, _ in call.arguments)
        or any(operands_of(node, ".", ":=") or node == Name(".N") for node in call.operands[1:])
        or _is_data_table(t, call.operands[0])
    )


def _is_choice(j: Node | None) -> bool:
    """Tell whether `j` chooses columns as it does in a data frame."""
    if isinstance(j, Call):
        if j.name in ("-", "!", "(") and len(j.operands) == 1:
            return _is_choice(j.operands[0])
        parts = [part for part in walk(j) if isinstance(part, Name) and part.name[:2] != ".."]
        is_literal = not {part.name for part in parts} - {"c", ":", "-", "paste", "paste0"}
        return j.name == ":" or (j.name in ("c", "paste", "paste0") and is_literal)
    return isinstance(j, Constant) or (isinstance(j, Name) and j.name.startswith(".."))


def _choice(t: Translator, j: Node, context: Context) -> Code:
    j = bare(j)
    if len(inside := operands_of(j, "-", "!")) == 1:
        return invoke(rlike.without, _choice(t, inside[0], context))
    if isinstance(j, Name):
        return t.variable(j.name.removeprefix(".."))
    return selection(t, j, context) if operands_of(j, ":") else t.expression(j)


def _sorting(t: Translator, node: Node, context: Context) -> Code:
    if len(inside := operands_of(node, "-")) == 1:
        return invoke(rlike.Descending, key(t, inside[0], context))
    return key(t, node, context)


def _once(t: Translator, node: Node, table: Type) -> Code:
    """Return a function of the table, or only the value if it needs none of the columns."""
    code = over_columns(t, node, table)
    assert isinstance(code.tree, ast.Lambda)
    names = {part.id for part in ast.walk(code.tree.body) if isinstance(part, ast.Name)}
    return code if code.tree.args.args[0].arg in names else Code(code.tree.body)


def _chosen_rows(t: Translator, i: Node, data: Code) -> Code:
    if isinstance(i, Constant) or (isinstance(i, Name) and i.name != ".N"):
        return t.expression(i)
    need(not operands_of(i, ".", "J", "list"), "a join inside a data.table's brackets")
    if isinstance(i, Call) and i.name == "order":
        given, keys = matched(i, "...", "decreasing")
        need(not any(name for name, _ in keys), "this order()")
        down = t.expression(given["decreasing"]).constant if given else False
        need(isinstance(down, bool), "this order()")
        need(not down or not any(operands_of(x, "-") for _, x in keys), "this order()")
        nodes = [Call(Name("-"), ((None, x),)) if down else x for _, x in keys]
        name = t.names.spare("rows")
        codes = [_sorting(t, node, Context(data)) for node in nodes]
        return function_of([name], invoke(rlike.row_order, python(name), *codes))
    inside = [bare(node) for node in operands_of(i, "!")]
    if inside and (not isinstance(inside[0], Call) or inside[0].name in (":", "c", "which")):
        return invoke(rlike.Except, _once(t, inside[0], data.type))
    return _once(t, i, data.type)


def _label(node: Node) -> str | None:
    if not isinstance(node, Name):
        return None
    return "N" if node.name == ".N" else node.name


def _key_label(node: Node) -> str:
    """A computed key is named after the first word in it, or else after a comparison as a whole."""
    if operands_of(node, "<", ">", "<=", ">=", "==", "!="):
        return deparse(node)
    names = (part.name for part in walk(node) if isinstance(part, Name | Call))
    label = next((name for name in names if name[:1].isalpha()), None)
    need(label, "this key")
    return str(label)


def _keys(t: Translator, by: Node | None, data: Code) -> Code | None:
    if by is None:
        return None
    need(not isinstance(by, Constant) or by.type != "logical", "keys that are TRUE or FALSE")
    if isinstance(by, Name):
        is_column = by.name in data.type.columns or not t.is_variable(by.name)
        need(is_column or data.type.closed, "a name that may be a column or a variable")
        return literal(by.name) if is_column else t.variable(by.name)
    if not isinstance(by, Call) or by.name in ("c", "eval", "("):
        return t.expression((operands_of(by, "eval") or [by])[0])
    parts = by.arguments if by.name in (".", "list") else ((None, by),)
    if all(name is None and isinstance(node, Name) for name, node in parts):
        return listed([literal(word(node)) for _, node in parts])
    return by_name([(n or _key_label(x), over_columns(t, x, data.type)) for n, x in parts])


def _computed(t: Translator, j: Node, data: Code, is_grouped: bool) -> Code:
    if isinstance(j, Constant):
        return t.expression(j)
    if isinstance(j, Call) and j.name in (".", "list"):
        pairs = enumerate(j.arguments, 1)
        j = Call(Name("list"), tuple((n or _label(x) or f"V{at}", x) for at, (n, x) in pairs))
    elif isinstance(j, Call) and j.name == "c" and "lapply" in names_in(j):
        named = ((name or ("N" if x == Name(".N") else None), x) for name, x in j.arguments)
        j = Call(j.function, tuple(named))
    # In a group, a key is a single value.
    return over_columns(t, j, data.type.but(shape=None) if is_grouped else data.type)


def _changed(t: Translator, node: Node, type: Type) -> None:
    """Note the type of a table that has been changed where it is."""
    while operands_of(node, "["):
        node = operands_of(node, "[")[0]
    if isinstance(node, Name) and node.name in t.scope.types:
        t.bind(node.name, type)


def _assignment(t: Translator, j: Call) -> tuple[Code, Node]:
    """Return the names and the value of ``a := x`` or of ``:=`(a = x, b = y)``."""
    if all(name for name, _ in j.arguments):
        return listed([literal(name) for name, _ in j.arguments]), Call(Name("list"), j.arguments)
    target, value = j.operands
    return literal(target.name) if isinstance(target, Name) else t.expression(target), value


@special("[", when=_has_brackets)
def brackets(t: Translator, call: Call) -> Code:
    given, _ = matched(call, "x", "i", "j", *_OPTIONS)
    unknown = _SYMBOLS.intersection(names_in(call))
    need(not unknown, f"data.table's {min(unknown, default='')}")
    data, j = t.expression(given["x"]), given.get("j")
    data = Code(data.tree, data.type if data.type.shape == "table" else DATA_TABLE)
    i = _chosen_rows(t, given["i"], data) if "i" in given else None
    by, keyby = (_keys(t, given.get(name), data) for name in ("by", "keyby"))
    own = _choice(t, given[".SDcols"], Context(data)) if ".SDcols" in given else None
    if isinstance(j, Call) and j.name in (":=", "let"):
        need(keyby is None and "with" not in given, "this :=")
        names, value = _assignment(t, j)
        new = _computed(t, value, data, by is not None)
        is_known = isinstance(names.constant, str) and new.constant is not None
        columns = {**data.type.columns, names.constant: None} if is_known else {}
        gives = DATA_TABLE.but(columns=columns)
        _changed(t, given["x"], gives)
        code = invoke(rlike.update, data, names, new, i=i, by=by, sd_cols=own, gives=gives)
        return Code(code.tree, gives, visible=False)
    first = [data] if i is None else [data, i]
    if j is None:
        return invoke(rlike.query, *first, gives=data.type.but(kind="data.table"))
    is_grouped = by is not None or keyby is not None
    is_plain = "with" in given and t.expression(given["with"]).constant is False
    if is_plain or (_is_choice(j) and not is_grouped):
        return invoke(rlike.query, *first, columns=_choice(t, j, Context(data)), gives=DATA_TABLE)
    label = _label(j) if is_grouped and j != Name(".SD") else None
    return invoke(
        rlike.query,
        *first,
        j=_computed(t, j, data, is_grouped),
        by=by,
        keyby=keyby,
        sd_cols=own,
        name=literal(label) if label else None,
        gives=UNKNOWN if _gives_vector(call) else DATA_TABLE,
    )


special(".N")(lambda t, call: python("np.int64(len(X))", NUMBER, X=t.table))
special(".SD")(lambda t, call: invoke(rlike.subset_of_data, t.table, gives=DATA_TABLE))


@special("copy")
def copy(t: Translator, call: Call) -> Code:
    code = t.expression(call.operands[0])
    return invoke(rlike.table_copy, code, gives=code.type)


def _binds_with_options(t: Translator, call: Call) -> bool:
    return bool(_BINDING & dict(call.arguments).keys()) and _is_data_table(t, call.operands[0])


@special("rbind", when=_binds_with_options)
def bind(t: Translator, call: Call) -> Code:
    given, parts = matched(call, "...", "fill", "use.names")
    need(not any(name for name, _ in parts), "this rbind() of data.tables")
    return invoke(
        rlike.rbindlist,
        listed([t.expression(node) for _, node in parts]),
        use_names=t.optional(given.get("use.names")) or literal(True),
        fill=t.optional(given.get("fill")),
        gives=DATA_TABLE,
    )


def _has_no_key(t: Translator, call: Call) -> bool:
    return not {"key", "keep.rownames", "check.names"} & dict(call.arguments).keys()


def _setting(rule: Rule) -> None:
    """Enter a function that changes its first argument."""

    @special(*rule.names.split())
    def translate(t: Translator, call: Call) -> Code:
        code = rule(t, call)
        is_own = call.name == "setDT" or (
            call.name != "setDF" and _is_data_table(t, call.operands[0])
        )
        gives = DATA_TABLE if is_own else TABLE
        _changed(t, call.operands[0], gives)
        return Code(code.tree, gives, visible=False)


_setting(Rule("setnames", rlike.setnames))
_setting(Rule("setorder setkey", rlike.set_order, reads={"...": _sorting}))
_setting(Rule("setcolorder", rlike.set_column_order))
_setting(Rule("setDT", rlike.set_class))
_setting(Rule("setDF", rlike.set_class, preset={"data_table": False}))
_FILE = {"file": "path", "input": "path"}
_QUIET = ["showProgress", "verbose", "nThread"]

rows(
    Rule("fread", rlike.fread, TABLE, _FILE, _QUIET, {"path": path}),
    Rule("fwrite", rlike.fwrite, NOTHING, _FILE, _QUIET, {"path": path}),
    Rule("data.table", rlike.data_table, DATA_TABLE, reads=TITLED, when=_has_no_key, any_name=True),
    Rule("as.data.table", rlike.to_data_table, DATA_TABLE),
    Rule("is.data.table", rlike.is_data_table, FLAG),
    Rule("rbindlist", rlike.rbindlist, DATA_TABLE),
    Rule(
        "merge",
        rlike.merge_data_tables,
        DATA_TABLE,
        ignored=["allow.cartesian"],
        when=lambda t, call: _is_data_table(t, dict(call.arguments).get("x", call.operands[0])),
    ),
    Rule("uniqueN", rlike.n_distinct, NUMBER),
    Rule("fifelse", rlike.if_else, renamed={"test": "condition", "yes": "true", "no": "false"}),
    Rule("fcase", rlike.fcase),
    Rule("%like% like", rlike.like),
    Rule("%chin%", rlike.is_in),
    Rule("tstrsplit", rlike.tstrsplit),
    Rule("shift", rlike.shift),
)
