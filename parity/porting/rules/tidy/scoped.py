"""Functions for several columns: ``across``, and the verbs in _at, _if and _all."""

from collections.abc import Sequence

from parity.porting import rlike
from parity.porting.rules.tidy.columns import by_name, listed, selection
from parity.porting.translate.code import TABLE, Code, need, python
from parity.porting.translate.functions import function
from parity.porting.translate.lab_syntax import names_in, word
from parity.porting.translate.rule_table import Context, invoke, matched, reference, special
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.expression import Argument, Call, Name, Node, call, operands_of

_SCOPES = {"at": ".vars", "if": ".predicate", "all": None}
_VERBS = {
    "mutate": rlike.mutate_at,
    "transmute": rlike.transmute_at,
    "summarise": rlike.summarise_at,
    "summarize": rlike.summarise_at,
}


def _functions(t: Translator, node: Node, passed: Sequence[Argument], scoped: bool) -> Code:
    """Read a function or a list of them. A scoped verb names several after what they call."""
    context = Context(passed=passed)
    if not isinstance(node, Call) or node.name not in ("list", "c", "funs"):
        return function(t, node, context)
    codes, names = [], []
    for name, part in node.arguments:
        is_code = node.name == "funs" and not word(part)
        codes.append(function(t, call("~", part) if is_code else part, context))
        body = part if node.name == "funs" else next(iter(operands_of(part, "~")), None)
        own = body.name if isinstance(body, Call) else word(body)
        names.append(name or (own if scoped and len(node.arguments) > 1 else None))
    if not any(names):
        return listed(codes)
    need(all(names), "functions of which only some have names")
    return by_name(list(zip(map(str, names), codes, strict=True)))


@special("across", "if_any", "if_all")
def across(t: Translator, call: Call) -> Code:
    given, passed = matched(call, ".cols", ".fns", "...", ".names")
    need(".unpack" not in dict(passed), "across() with .unpack=")
    every = invoke(rlike.everything)
    columns = selection(t, given[".cols"], Context(t.table)) if ".cols" in given else every
    fns = [_functions(t, given[".fns"], passed, scoped=False)] if ".fns" in given else []
    names = t.optional(given.get(".names"))
    return invoke(getattr(rlike, call.name), t.table, columns, *fns, names=names)


@special("pick", "c_across")
def pick(t: Translator, call: Call) -> Code:
    columns = [selection(t, node, Context(t.table)) for node in call.operands]
    if call.name == "c_across":
        return invoke(rlike.c_across, t.table, columns[0])
    return invoke(rlike.pick, t.table, *columns, gives=TABLE)


@special(
    *(f"{verb}_{scope}" for verb in (*_VERBS, "select", "rename", "group_by") for scope in _SCOPES)
)
def scoped(t: Translator, call: Call) -> Code:
    verb, _, scope = call.name.rpartition("_")
    parameters = [name for name in (".tbl", _SCOPES[scope], ".funs") if name]
    given, passed = matched(call, *parameters, "...")
    need(not any((name or "").startswith(".") for name, _ in passed), f"this {call.name}()")
    data = t.expression(given[".tbl"])
    if scope == "all":
        columns = invoke(rlike.everything)
    elif scope == "if":
        columns = invoke(rlike.where, function(t, given[".predicate"]))
    elif operands_of(given[".vars"], "vars"):
        columns = selection(t, given[".vars"], Context(data))
    else:
        columns = t.expression(given[".vars"])
    if verb in ("select", "group_by"):
        need(".funs" not in given and not passed, f"{call.name}() with a function")
        return _piped(getattr(rlike, verb), data, columns)
    funs = given[".funs"]
    hidden = {name for name in names_in(funs) if t.is_variable(name)} & data.type.columns.keys()
    need(isinstance(funs, Name) or not hidden, f"{call.name}() that reads other columns")
    if verb == "rename":
        single = operands_of(funs, "funs", "list")
        code = _functions(t, funs, passed, scoped=True)
        return _piped(rlike.rename_with, data, python("X[0]", X=code) if single else code, columns)
    return _piped(_VERBS[verb], data, columns, _functions(t, funs, passed, scoped=True))


def _piped(verb: object, data: Code, *arguments: Code) -> Code:
    assert callable(verb)
    if data.type.shape == "table" and hasattr(data.tree, "func"):
        return invoke(python("X.pipe", X=data), reference(verb), *arguments, gives=TABLE)
    return invoke(verb, data, *arguments, gives=TABLE)
