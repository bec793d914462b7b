"""The lab's own functions, and functions as arguments."""

import ast

from parity.porting.translate.code import (
    NOTHING,
    UNKNOWN,
    Code,
    Untranslatable,
    function_of,
    lines,
    literal,
    need,
    variable,
)
from parity.porting.translate.lab_syntax import assigned_in, bare, called_in, word
from parity.porting.translate.rule_table import GUARDED, RULES, Context, Rule, reference, special
from parity.porting.translate.statements import body, drop, form, statement
from parity.porting.translate.translator import FUNCTION, Definition, Scope, Sink, Translator
from parity.rlang.syntax.expression import EMPTY, Call, Function, Name, Node, operands_of, walk


class _Returning:
    """The sink at the end of a function, which notes whether any result is visible."""

    def __init__(self) -> None:
        self.visible = False

    def __call__(self, code: Code) -> list[ast.stmt]:
        self.visible |= code.visible
        return drop(code) if code.type == NOTHING and not code.visible else [ast.Return(code.tree)]


@form("return")
def leave(t: Translator, node: Call, sink: Sink) -> list[ast.stmt]:
    need(len(t.scopes) > 1, "return() outside a function")
    if isinstance(sink, _Returning) and node.operands:
        return statement(t, node.operands[0], sink)
    result = _Returning()
    given = statement(t, node.operands[0], result) if node.operands else []
    t.scope.shows |= result.visible
    return given if given and isinstance(given[-1], ast.Return) else [*given, ast.Return(None)]


def _scope(node: Function) -> Scope:
    parameters = [name for name, _ in node.parameters]
    need("..." not in parameters, "a function with dots")
    calls = [part for part in walk(node.body, into_functions=False) if operands_of(part, "<<-")]
    outer = {name for part in calls for name in assigned_in(part)[:1]}
    own = {*parameters, *assigned_in(node.body, operators=("<-",))}
    need(not outer & own, "a variable that is set with both <- and <<-")
    return Scope(own, dict.fromkeys(parameters, UNKNOWN), certain=set(parameters), outer=outer)


def define(t: Translator, name: str, node: Function) -> list[ast.stmt]:
    """Return the ``def`` of a function that gets this name in R."""
    python_name = t.bind(name, FUNCTION)
    t.scope.functions[name] = definition = Definition(node)
    scope, sink = _scope(node), _Returning()
    defaults: list[ast.expr] = []
    opening: list[ast.stmt] = []
    with t.inside(scope):
        for parameter, default in node.parameters:
            with t.collecting(None):
                code = literal(None) if default == EMPTY else t.expression(default)
            if isinstance(code.constant, bool | int | float | str | None):
                defaults += [code.tree] if defaults or default != EMPTY else []
                continue
            # R computes a default inside the function, at each call.
            defaults.append(ast.Constant(...))
            opening += lines("if P is ...:\n    P = X", P=variable(t.names[parameter]), X=code)
        inside = statement(t, node.body, sink)
    definition.visible = sink.visible or scope.shows
    for other in sorted(scope.inherited):
        own = t.names[other]
        opening += lines("X = globals().get(N)", X=variable(own), N=literal(own))
    for other in sorted(scope.outer):
        is_local = any(other in around.assigned for around in t.scopes[1:])
        opening.insert(0, (ast.Nonlocal if is_local else ast.Global)([t.names[other]]))
        t.volatile.add(other)
    parameters = [ast.arg(t.names[parameter]) for parameter, _ in node.parameters]
    arguments = ast.arguments([], parameters, None, [], [], None, defaults)
    return [ast.FunctionDef(python_name, arguments, body(opening + inside), [])]  # type: ignore[call-overload, unused-ignore]


def _lambda(t: Translator, node: Function) -> Code:
    is_simple = not assigned_in(node.body) and all(given == EMPTY for _, given in node.parameters)
    try:
        need(is_simple, "this function as a value")
        with t.inside(_scope(node)), t.collecting(None):
            result = t.expression(_unwrapped(node.body))
        return function_of([t.names[name] for name, _ in node.parameters], result)
    except Untranslatable:
        if not t.can_emit:
            raise
    t.steps += 1
    name = t.names.r_name(t.names.spare(f"step_{t.steps}"))
    t.emit(define(t, name, node))
    return variable(t.names[name], FUNCTION)


def _unwrapped(node: Node) -> Node:
    while len(inside := operands_of(node, "{", "return")) == 1:
        node = inside[0]
    return node


def function(t: Translator, node: Node, context: Context | None = None, arity: int = 1) -> Code:
    """Read an argument that is a function, or its name. It gets the arguments that are passed."""
    node, passed = bare(node), tuple(context.passed if context else ())
    if len(sides := operands_of(node, "~")) == 1:  # The tidyverse's short form.
        dotted = ".x" if any(part == Name(".x") for part in walk(sides[0])) else "."
        node = Function(((dotted, EMPTY),), sides[0])
    if isinstance(node, Function) and not passed:
        return _lambda(t, node)
    name = word(node) or (word(parts[1]) if (parts := operands_of(node, "::")) else None)
    if isinstance(node, Function):
        t.steps += 1
        name = t.names.r_name(t.names.spare(f"step_{t.steps}"))
        t.emit(define(t, name, node))
    need(name is not None, "a function that is computed")
    assert name is not None
    if not passed and t.is_function(name):
        return t.variable(name)
    rule = RULES.get(name)
    if not passed and isinstance(rule, Rule) and not (rule.reads or rule.preset or name in GUARDED):
        return reference(rule.function)
    own = [t.names.r_name(t.names.spare(*wishes)) for wishes in (("x", "v"), ("y", "w"))[:arity]]
    inside = Call(Name(name), (*((None, Name(each)) for each in own), *passed))
    return _lambda(t, Function(tuple((each, EMPTY) for each in own), inside))


def of_two(t: Translator, node: Node, context: Context) -> Code:
    """Read a function that is called with two values."""
    return function(t, node, context, arity=2)


def delayed(t: Translator, node: Node, context: Context | None = None) -> Code:
    """Read an argument that R evaluates anew each time, or never, as a function of nothing."""
    need("return" not in called_in(node), "return() in this place")
    return _lambda(t, Function((), node))


special("function")(lambda t, node: function(t, node.operands[0]))
