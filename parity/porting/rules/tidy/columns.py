"""Readers for the arguments that name columns, and tidyselect's helpers."""

import ast

from parity.porting import rlike
from parity.porting.translate.code import TABLE, Code, Untranslatable, literal, need, python
from parity.porting.translate.functions import function
from parity.porting.translate.lab_syntax import bare, word
from parity.porting.translate.readers import masked
from parity.porting.translate.rule_table import Context, Rule, invoke, rows, special
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.expression import EMPTY, Call, Constant, Function, Name, Node, operands_of

_SYMBOLS = ("sym", "as.name", "as.symbol")


def listed(parts: list[Code]) -> Code:
    return Code(ast.List([part.tree for part in parts]))


def by_name(pairs: list[tuple[str, Code]]) -> Code:
    need(len(dict(pairs)) == len(pairs), "a name that is given twice")
    return Code(ast.Dict([ast.Constant(name) for name, _ in pairs], [x.tree for _, x in pairs]))


def _unquoted(node: Node) -> Node | None:
    """Return what stands after ``!!``."""
    inside = operands_of(node, "!")
    return next(iter(operands_of(inside[0], "!")), None) if inside else None


def selection(t: Translator, node: Node, context: Context) -> Code:
    """Read tidyselect's language, in which a bare name is a column's."""
    node, table = bare(node), context.first.type if context.first else TABLE

    def each(parts: list[Node]) -> list[Code]:
        return [selection(t, part, context) for part in parts]

    if isinstance(node, Name):
        if node.name in table.columns or not t.is_variable(node.name):
            return literal(node.name)
        other = t.variable(node.name)
        return other if table.closed else invoke(rlike.column_or, literal(node.name), other)
    if (inside := _unquoted(node)) is not None:
        return t.expression((operands_of(inside, *_SYMBOLS) or [inside])[0])
    if not isinstance(node, Call) or any(name for name, _ in node.arguments):
        return t.expression(node)
    parts = node.operands
    if node.name in ("-", "!") and len(parts) == 1:
        chosen = each(operands_of(bare(parts[0]), "c") or parts)
        return invoke(rlike.without if node.name == "-" else rlike.all_but, *chosen)
    if node.name == ":" and any(word(part) or operands_of(part, "last_col") for part in parts):
        return invoke(rlike.through, *each(parts))
    if node.name == ":" and any(word(x) for part in parts for x in operands_of(part, "-")[:1]):
        need(all(len(operands_of(part, "-")) == 1 for part in parts), "this range of columns")
        ends = [operands_of(part, "-")[0] for part in parts]
        return invoke(rlike.without, invoke(rlike.through, *each(ends)))
    if node.name == "&":
        return invoke(rlike.in_both, *each(parts))
    if node.name == "|":
        return listed([listed([part]) for part in each(parts)])
    if node.name in ("c", "vars"):
        return listed(each(parts))
    return t.expression(parts[0] if node.name == "all_of" else node)


def chosen_columns(node: Node) -> Node | None:
    """Return the columns of an ``across`` or a ``pick`` that only chooses them."""
    if operands_of(node, "pick") or len(operands_of(node, "across")) == 1:
        assert isinstance(node, Call)
        return Call(Name("c"), tuple((None, part) for part in node.operands))
    return None


def key(t: Translator, node: Node, context: Context) -> Code:
    """Read a column's name, or else what is computed from the columns."""
    if (chosen := chosen_columns(node)) is not None:
        return selection(t, chosen, context)
    need(not operands_of(node, "across"), "across() as a key")
    if isinstance(node, Name):
        table = context.first.type if context.first else TABLE
        is_other = t.is_variable(node.name) and table.closed and node.name not in table.columns
        need(not is_other, "a variable as a key")
        return literal(node.name)
    need(not isinstance(node, Constant), "a constant as a key")
    return masked(t, node, context)


def applied(t: Translator, node: Node, context: Context, arity: int = 1) -> Code:
    """Read a function that gets the other arguments, unless those are options, as ``.drop`` is."""
    for name, _ in context.passed:
        need(not (name or "").startswith("."), f"the option {name}=")
    if arity == 2 and len(sides := operands_of(node, "~")) == 1:
        node = Function(((".x", EMPTY), (".y", EMPTY)), sides[0])
    return function(t, node, context, arity)


def new_name(t: Translator, node: Node, context: Context) -> Code:
    """Read the name of a new column, which may stand without quotes."""
    return literal(node.name) if isinstance(node, Name) else t.expression(_unquoted(node) or node)


@special("!", when=lambda t, call: bool(t.depth) and _unquoted(call) is not None)
def unquote(t: Translator, call: Call) -> Code:
    inside = _unquoted(call)
    assert inside is not None
    if isinstance(inside, Name):
        return t.variable(inside.name)
    need(isinstance(inside, Call) and inside.name in _SYMBOLS, "!! before a computation")
    return named_column(t, inside)  # type: ignore[arg-type]


def _is_embrace(t: Translator, call: Call) -> bool:
    inside = [x for node in call.operands for x in operands_of(node, "{")]
    return len(call.operands) == len(inside) == 1 and isinstance(inside[0], Name)


@special("{", when=_is_embrace)
def embrace(t: Translator, call: Call) -> Code:
    raise Untranslatable("no rule for a column that is passed on with {{ }}")


@special("get", when=lambda t, call: bool(t.depth) and len(call.operands) == 1)
def named_column(t: Translator, call: Call) -> Code:
    return python("X[N]", X=t.table, N=t.expression(call.operands[0]))


@special("[[", when=lambda t, call: bool(t.depth) and call.operands[0] == Name(".data"))
def data_pronoun(t: Translator, call: Call) -> Code:
    name = call.operands[1]
    code = t.variable(name.name) if isinstance(name, Name) else t.expression(name)
    return python("X[N]", X=t.table, N=code)


rows(
    Rule("everything", rlike.everything),
    Rule("last_col", rlike.last_col),
    Rule("where", rlike.where, reads={"fn": function}),
    Rule("starts_with", rlike.starts_with),
    Rule("ends_with", rlike.ends_with),
    Rule("contains", rlike.contains),
    Rule("matches", rlike.matches),
    Rule("num_range", rlike.num_range),
    Rule("any_of one_of", rlike.any_of),
)
