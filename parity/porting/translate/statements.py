"""Blocks, branches and loops. A sink says what becomes of a statement's value."""

import ast
from collections.abc import Callable

from parity.porting import rlike
from parity.porting.translate.code import (
    DONE,
    FLAG,
    NUMBER,
    SEQUENCE,
    UNKNOWN,
    Code,
    Type,
    assignment,
    lines,
    literal,
    need,
    variable,
)
from parity.porting.translate.lab_syntax import bare, called_in, names_in, word
from parity.porting.translate.rule_table import GUARDED, RULES, invoke
from parity.porting.translate.setup_lines import is_setup
from parity.porting.translate.translator import Sink, Translator
from parity.rlang.syntax.expression import EMPTY, Call, Constant, Name, Node, operands_of, walk

Form = Callable[[Translator, Call, Sink], list[ast.stmt]]
#: By R's name, how a call is written where a statement can stand.
FORMS: dict[str, Form] = {}
#: Functions whose result shares nothing with their argument.
_READERS = ("length", "sum", "mean", "max", "min")
#: A loop of up to this many rounds may copy a vector in each.
_SHORT_LOOP = 1000


def form(*names: str) -> Callable[[Form], Form]:
    def enter(function: Form) -> Form:
        FORMS.update(dict.fromkeys(names, function))
        return function

    return enter


def drop(code: Code) -> list[ast.stmt]:
    return (
        []
        if isinstance(code.tree, ast.Name | ast.Constant) or code.constant is not ...
        else [ast.Expr(code.tree)]
    )


def show(code: Code) -> list[ast.stmt]:
    """The sink of the top level, where R prints what is visible."""
    return lines("print(X)", X=code) if code.visible else drop(code)


def _has_rule(t: Translator, node: Call) -> bool:
    return node.name in RULES or any(applies(t, node) for applies, _ in GUARDED.get(node.name, ()))


def statement(t: Translator, node: Node, sink: Sink) -> list[ast.stmt]:
    result: list[ast.stmt] = []
    with t.collecting(result):
        if isinstance(node, Call) and node.name in FORMS and not t.defines(node.name):
            own = FORMS[node.name](t, node, sink)
        elif isinstance(node, Call) and is_setup(node) and not _has_rule(t, node):
            own = sink(DONE)
        else:
            own = sink(t.expression(node))
    return [*result, *own]


def body(statements: list[ast.stmt]) -> list[ast.stmt]:
    return statements or [ast.Pass()]


@form("{")
def block(t: Translator, node: Call, sink: Sink) -> list[ast.stmt]:
    if not node.operands:
        return sink(literal(None))
    earlier = [line for part in node.operands[:-1] for line in statement(t, part, drop)]
    return earlier + statement(t, node.operands[-1], sink)


@form("(")
def parentheses(t: Translator, node: Call, sink: Sink) -> list[ast.stmt]:
    return statement(t, node.operands[0], lambda code: sink(Code(code.tree, code.type)))


@form("invisible")
def invisible(t: Translator, node: Call, sink: Sink) -> list[ast.stmt]:
    if not node.operands:
        return sink(DONE)
    return statement(t, node.operands[0], lambda code: sink(Code(code.tree, code.type, False)))


@form("suppressWarnings", "suppressMessages", "suppressPackageStartupMessages")
def quietly(t: Translator, node: Call, sink: Sink) -> list[ast.stmt]:
    return statement(t, node.operands[0], sink)


def condition(t: Translator, node: Node) -> Code:
    """Return the test of an ``if``."""
    code = t.expression(bare(node))
    return code if code.type == FLAG else invoke(rlike.truth, code, gives=FLAG)


def merged(first: dict[str, Type], second: dict[str, Type]) -> dict[str, Type]:
    return {name: first.get(name, type) | type for name, type in (first | second).items()}


@form("if")
def branch(t: Translator, node: Call, sink: Sink) -> list[ast.stmt]:
    test, scope = condition(t, node.operands[0]), t.scope
    types, certain = dict(scope.types), set(scope.certain)
    then = statement(t, node.operands[1], sink)
    loaded = {name: t.outside[name][0] for name in t.notes.data if scope is t.scopes[0]}
    after = scope.types, scope.certain
    scope.types, scope.certain = loaded | types, certain
    otherwise = statement(t, node.operands[2], sink) if node.operands[2:] else sink(DONE)
    scope.types, scope.certain = merged(after[0], scope.types), after[1] & scope.certain
    return [ast.If(test.tree, body(then), otherwise)]


def _repeated(t: Translator, translate: Callable[[], ast.stmt]) -> ast.stmt:
    """Translate a loop with the types that hold in every round of it."""
    scope, certain = t.scope, set(t.scope.certain)
    while True:
        entry, seen = dict(scope.types), dict[str, Type]()
        t.loops.append(seen)
        try:
            result = translate()
        finally:
            t.loops.pop()
        loaded = {name: t.outside[name][0] for name in t.notes.data if scope is t.scopes[0]}
        scope.types, scope.certain = merged(loaded | entry, seen), set(certain)
        if scope.types == entry:
            return result


def _rounds(t: Translator, node: Node) -> tuple[Code, Type, float]:
    """Return what a loop runs through, the type of each element, and at most how many there are."""
    ends = [end.value for end in operands_of(bare(node), ":") if isinstance(end, Constant)]
    are_numbers = len(ends) == 2 and all(isinstance(end, int | float) for end in ends)
    code, most = t.expression(node), abs(ends[1] - ends[0]) if are_numbers else float("inf")
    items = code.constant
    kinds = [literal(item).type for item in items] if isinstance(items, list) else []
    if kinds and all(kind == kinds[0] for kind in kinds):
        return invoke(rlike.elements, code), kinds[0], len(items)
    is_number = code.type.cells == "number" and (
        code.type.shape is not None or code.type == SEQUENCE
    )
    return invoke(rlike.elements, code), NUMBER if is_number else UNKNOWN, most


def _ownable(t: Translator, node: Node) -> set[str]:
    """Return the vectors that a light loop fills one cell at a time, and shares with nothing."""
    called = called_in(node)
    if "~" in called or any(map(t.is_function, called)):
        return set()
    calls = [part for part in walk(node) if isinstance(part, Call) and part.operands]
    targets = [part.operands[0] for part in calls if part.name == "<-"]
    subscripted = [part for part in calls if part.name in ("[", "[[")]
    cells = [part for part in subscripted if len(part.operands) == 2 and EMPTY not in part.operands]
    readers = [*cells, *(part for part in calls if part.name in _READERS)]
    harmless = {id(part.operands[0]) for part in readers}
    shared = {x.name for x in walk(node) if isinstance(x, Name) and id(x) not in harmless}
    filled = {word(part.operands[0]) or "" for part in cells if part in targets}
    known = t.scope.types.keys() if len(t.scopes) == 1 else t.scope.certain
    vectors = {name for name in filled & known if t.scope.types[name].shape != "table"}
    return vectors - shared - t.owned


def _loop(
    t: Translator, node: Call, rounds: float, translate: Callable[[], ast.stmt]
) -> list[ast.stmt]:
    owned = sorted(_ownable(t, node)) if rounds > _SHORT_LOOP else []
    copies = [assignment(t.names[n], invoke(rlike.own, variable(t.names[n]))) for n in owned]
    t.owned |= set(owned)
    try:
        return [*copies, _repeated(t, translate)]
    finally:
        t.owned -= set(owned)


@form("for")
def for_loop(t: Translator, node: Call, sink: Sink) -> list[ast.stmt]:
    name, sequence, inside = node.operands
    items, type, rounds = _rounds(t, sequence)

    def translate() -> ast.stmt:
        target = ast.Name(t.bind(word(name) or "", type))
        return ast.For(target, items.tree, body(statement(t, inside, drop)), [])

    return _loop(t, node, rounds, translate) + sink(DONE)


@form("while", "repeat")
def while_loop(t: Translator, node: Call, sink: Sink) -> list[ast.stmt]:
    def translate() -> ast.stmt:
        with t.collecting(None):
            test = condition(t, node.operands[0]) if node.name == "while" else literal(True)
        return ast.While(test.tree, body(statement(t, node.operands[-1], drop)), [])

    return _loop(t, node, float("inf"), translate) + sink(DONE)


@form("break", "next")
def jump(t: Translator, node: Call, sink: Sink) -> list[ast.stmt]:
    need(t.loops, f"{node.name} outside a loop")
    return [ast.Break() if node.name == "break" else ast.Continue()]


@form("stop")
def stop(t: Translator, node: Call, sink: Sink) -> list[ast.stmt]:
    parts = [t.expression(part) for name, part in node.arguments if name is None]
    return lines("raise RuntimeError(X)", X=invoke(rlike.paste0, *parts, collapse=literal("")))


@form("rm", "remove")
def remove(t: Translator, node: Call, sink: Sink) -> list[ast.stmt]:
    """A variable that is left in Python does no harm, since R's lab can no longer read it."""
    need(len(t.scopes) == 1 or not set(names_in(node)) & t.scopes[0].assigned, "rm() in a function")
    return sink(DONE)
