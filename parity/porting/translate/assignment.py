"""Assignments. As in R, a change to a part makes a new value, so no other name sees it."""

import ast
from collections.abc import Callable

from parity.porting.translate.code import UNKNOWN, Code, assignment, need, variable
from parity.porting.translate.functions import define
from parity.porting.translate.lab_syntax import bare, root_name, word
from parity.porting.translate.rule_table import RULES, special
from parity.porting.translate.statements import FORMS, form, statement
from parity.porting.translate.translator import FUNCTION, Sink, Translator
from parity.rlang.syntax.expression import Call, Function, Name, Node, operands_of

_BRANCHING = ("if", "{")


def stored(t: Translator, node: Call, value: Node) -> tuple[str, Node]:
    """Return the variable and its new value: ``names(x)[2] <- v`` calls ``[<-`` and ``names<-``."""
    target = node.operands[0]
    while isinstance(target, Call) and target.operands:
        need(f"{target.name}<-" in RULES, f"an assignment to {target.name}()")
        value = Call(Name(f"{target.name}<-"), (*target.arguments, ("value", value)))
        target = target.operands[0]
    need(word(target), "this assignment")
    return word(target) or "", value


def _setter(t: Translator, node: Call, name: str) -> Callable[[Code], list[ast.stmt]]:
    def store(code: Code) -> list[ast.stmt]:
        if node.name == "<<-" and len(t.scopes) > 1:
            return [assignment(t.names[name], code)]
        python_name = t.bind(name, UNKNOWN if code.type == FUNCTION else code.type)
        is_itself = isinstance(code.tree, ast.Name) and code.tree.id == python_name
        return [] if is_itself else [assignment(python_name, code)]

    return store


@form("<-", "<<-")
def assign(t: Translator, node: Call, sink: Sink) -> list[ast.stmt]:
    target, value = node.operands
    is_whole = word(target) is not None
    if is_whole and isinstance(function := bare(value), Function) and node.name == "<-":
        result = define(t, word(target) or "", function)
    else:
        name, new = stored(t, node, value)
        store = _setter(t, node, name)
        if (operands_of(new, *_BRANCHING) and _is_expression(new)) or not is_whole:
            result = store(t.expression(new))
        else:
            result = statement(t, new, store)
    name = root_name(target) or ""
    if is_whole:
        return result + sink(Code(ast.Name(t.names[name]), t.type_of(Name(name)), False))
    # The value of such an assignment is the part, which is read again if anything uses it.
    unused = not sink(Code(ast.Name("_"), visible=False))
    with t.collecting(None):
        return result if unused else result + sink(Code(t.expression(target).tree, visible=False))


def _is_expression(node: Node) -> bool:
    """Tell whether a branch or a block holds no statement."""
    if isinstance(node, Call) and node.name in _BRANCHING:
        whole = len(node.operands) == (3 if node.name == "if" else 1)
        return whole and all(map(_is_expression, node.operands))
    return not isinstance(node, Call) or node.name not in FORMS or node.name == "("


@special("<-", "<<-")
def assign_inside(t: Translator, node: Call) -> Code:
    need(word(node.operands[0]), "an assignment to a part inside an expression")
    t.emit(statement(t, node, lambda code: []))
    name = word(node.operands[0]) or ""
    return Code(variable(t.names[name]).tree, t.type_of(Name(name)), False)
