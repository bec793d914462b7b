"""Choosing, catching errors, and calling a function with a list."""

import ast
from collections.abc import Callable

from parity.porting import rlike
from parity.porting.translate.code import (
    DONE,
    FLAG,
    NOTHING,
    UNKNOWN,
    Code,
    Type,
    assignment,
    literal,
    need,
    python,
    variable,
)
from parity.porting.translate.functions import function, of_two
from parity.porting.translate.lab_syntax import assigned_in, word
from parity.porting.translate.rule_table import (
    GUARDED,
    RULES,
    Rule,
    invoke,
    matched,
    reference,
    rows,
    special,
)
from parity.porting.translate.statements import body, drop, form, merged, statement
from parity.porting.translate.translator import Sink, Translator
from parity.rlang.syntax.expression import EMPTY, Call, Function, Name, Node, operands_of, walk

# Their rules only read the text of arguments, and the elements of a list have none.
_OF_A_LIST = {
    "rbind": rlike.rbind,
    "cbind": rlike.cbind,
    "data.frame": rlike.data_frame,
    "c": rlike.c,
}
_TIME = Type(kind="time")

rows(
    Rule("mapply", rlike.mapply, reads={"fun": of_two}, any_name=True),
    Rule(
        "Map",
        rlike.mapply,
        renamed={"f": "fun"},
        reads={"fun": of_two},
        preset={"simplify": False},
        any_name=True,
    ),
    Rule("Reduce", rlike.fold, reads={"f": of_two}),
    Rule("Filter", rlike.keep_if, reads={"f": function}),
    Rule("Negate", rlike.negated, reads={"f": function}),
    Rule("Sys.time proc.time", rlike.now, _TIME),
    Rule("identity", rlike.identity),
    Rule("identical", rlike.identical, FLAG),
    Rule("all.equal", rlike.all_equal),
    Rule("inherits", rlike.inherits, FLAG),
    Rule("stopifnot", rlike.stopifnot, NOTHING),
)


@special("do.call")
def do_call(t: Translator, call: Call) -> Code:
    given, _ = matched(call, "what", "args")
    name, rule = word(given["what"]) or "", RULES.get(word(given["what"]) or "")
    if t.is_function(name) or isinstance(given["what"], Function):
        head = function(t, given["what"])
    elif name in _OF_A_LIST:
        head = reference(_OF_A_LIST[name])
    else:
        is_plain = isinstance(rule, Rule) and not (rule.reads or rule.preset or name in GUARDED)
        need(is_plain, f"do.call() of {name or 'a computed function'}")
        head = function(t, given["what"])
    return invoke(rlike.do_call, head, t.expression(given["args"]))


@special("library", "flush.console")
def nothing(t: Translator, call: Call) -> Code:
    return DONE


def _is_of_times(t: Translator, call: Call) -> bool:
    return len(call.operands) == 2 and all(
        t.type_of(node) == _TIME or getattr(node, "name", "") in ("Sys.time", "proc.time")
        for node in call.operands
    )


@special("-", when=_is_of_times)
def elapsed(t: Translator, call: Call) -> Code:
    later, earlier = map(t.expression, call.operands)
    return python("A - B", _TIME, A=later, B=earlier)


@special("Sys.sleep")
def sleep(t: Translator, call: Call) -> Code:
    return Code(python("time.sleep(X)", X=t.expression(call.operands[0])).tree, NOTHING, False)


@special("conditionMessage")
def condition_message(t: Translator, call: Call) -> Code:
    return invoke(rlike.field, t.expression(call.operands[0]), literal("message"))


def _numbered(t: Translator, stem: str) -> str:
    t.steps += 1
    return t.names.spare(f"{stem}_{t.steps}")


def _one_of(t: Translator, ways: list[Callable[[], list[ast.stmt]]]) -> list[list[ast.stmt]]:
    """Translate alternatives, and keep of the variables' types what holds after any of them."""
    scope, results, ends = t.scope, [], []
    types, certain = dict(scope.types), set(scope.certain)
    for way in ways:
        loaded = {name: t.outside[name][0] for name in t.notes.data if scope is t.scopes[0]}
        scope.types, scope.certain = loaded | types, set(certain)
        results.append(way())
        ends.append((scope.types, scope.certain))
    for other_types, other_certain in ends:
        scope.types, scope.certain = merged(other_types, scope.types), other_certain & scope.certain
    return results


@form("switch")
def switch(t: Translator, call: Call, sink: Sink) -> list[ast.stmt]:
    (_, key), *cases = call.arguments
    labels = [literal(name or at) for at, (name, _) in enumerate(cases, 1)]
    chosen = variable(name := _numbered(t, "case"))
    opening = assignment(name, invoke(rlike.switch, t.expression(key), *labels))
    tests, waiting = list[Code](), list[ast.expr]()
    for label, (_, node) in zip(labels, cases, strict=True):
        waiting.append(label.tree)
        if node != EMPTY:  # An empty case falls through to the next.
            template = "X == A" if len(waiting) == 1 else "X in B"
            tests.append(python(template, X=chosen, A=label, B=ast.Tuple(waiting)))
            waiting = []

    def way(node: Node) -> Callable[[], list[ast.stmt]]:
        return lambda: statement(t, node, sink)

    ways = [way(node) for _, node in cases if node != EMPTY]
    *branches, result = _one_of(t, [*ways, lambda: sink(DONE)])
    for test, branch in reversed(list(zip(tests, branches, strict=True))):
        result = [ast.If(test.tree, body(branch), result)]
    return [opening, *result]


def _keeps_the_error(handler: Node) -> bool:
    """Tell whether a handler may do more with its argument than read its message."""
    if not isinstance(handler, Function) or not handler.parameters:
        return True
    error, parts = Name(handler.parameters[0][0]), list(walk(handler.body))
    readings = [p for p in parts if operands_of(p, "$", "conditionMessage")[:1] == [error]]
    return parts.count(error) > len(readings)


@form("tryCatch")
def try_catch(t: Translator, call: Call, sink: Sink) -> list[ast.stmt]:
    if "finally" not in dict(call.arguments) or sink is drop:
        return _tried(t, call, sink)
    name = _numbered(t, "result")  # It is shown only after the final part has run.
    return _tried(t, call, lambda code: [assignment(name, code)]) + sink(variable(name))


def _tried(t: Translator, call: Call, sink: Sink) -> list[ast.stmt]:
    given, handlers = matched(call, "expr", "...", "finally")
    need([name for name, _ in handlers] in ([], ["error"]), "tryCatch() of warnings or messages")
    need("expr" in given and (handlers or "finally" in given), "this tryCatch()")
    error = _numbered(t, "error")
    handler = function(t, handlers[0][1]) if handlers else None
    need(not any(_keeps_the_error(node) for _, node in handlers), "an error as a value")

    def handled() -> list[ast.stmt]:
        assert handler is not None
        return sink(invoke(handler, invoke(rlike.caught, variable(error))))

    tried, *others = _one_of(
        t, [lambda: statement(t, given["expr"], sink), *[handled][: len(handlers)]]
    )
    # An error may come between two assignments to one variable.
    for name in set(assigned_in(given["expr"])) - t.scope.functions.keys():
        t.scope.types[name] = UNKNOWN
    catching = [ast.ExceptHandler(ast.Name("Exception"), error, body(way)) for way in others]
    final = body(statement(t, given["finally"], drop)) if "finally" in given else []
    return [ast.Try(body(tried), catching, [], final)]


@special("switch", "tryCatch")
def as_value(t: Translator, call: Call) -> Code:
    name = _numbered(t, "result")
    t.emit(statement(t, call, lambda code: [assignment(name, code)]))
    return variable(name)
