"""Translate statements: assignments, loops and branches.

The inside of a loop is translated against its first pass, which is run for that purpose.
"""

from collections.abc import Callable

from parity.porting.translate.assignment import assign
from parity.porting.translate.code import (
    Action,
    Code,
    Traits,
    Untranslatable,
    called,
    indented,
    shifted,
)
from parity.porting.translate.forms import is_name, need, single, span
from parity.porting.translate.lab_syntax import bare, root_name, word
from parity.porting.translate.setup_lines import is_setup
from parity.porting.translate.translator import Translator
from parity.porting.translate.values import is_empty, is_vector
from parity.rlang.syntax.expression import Call, Node, call, operands_of

#: Says what becomes of the value of a block's last statement.
Use = Callable[[Code], list[str]]

_JUMPS = {"break": "break", "next": "continue"}


def drop(value: Code) -> list[str]:
    return [value.text]


def statement(t: Translator, node: Node, use: Use = drop) -> list[str]:
    """Return the Python lines of one R statement."""
    name, operands = (node.name, node.operands) if isinstance(node, Call) else ("", [])
    if name in t.functions:
        return _simple(t, node, use)
    if name in _JUMPS:
        return [_JUMPS[name]]
    if name in _COMPOUND:
        return _COMPOUND[name](t, operands, use)
    if name == "(" and operands_of(operands[0], "<-"):
        return _block(t, [operands[0], operands_of(operands[0], "<-")[0]], use)
    if is_setup(node):
        need(name not in ("attach", "detach"), f"{name}() inside other code")
        return []
    return _simple(t, node, use)


def _simple(t: Translator, node: Node, use: Use) -> list[str]:
    result = t.translate(node)
    if not isinstance(result, Action):
        return use(result)
    # A function that ends in print(x) returns x.
    if use is give_back and result.result is not None and is_name(result.result):
        return result.lines + use(result.result)
    return result.lines


def _tried(t: Translator, lines: list[str]) -> list[str]:
    """Run an assignment, so that the statements after it see its value."""
    if t.within:
        t.run(lines)
    return lines


def _assignment(t: Translator, operands: list[Node], use: Use) -> list[str]:
    target, source = operands[0], bare(operands[1])
    name = root_name(target)
    need(name, "this assignment")
    if inner := operands_of(source, "<-"):
        with t.inside("chain"):
            return statement(t, source) + statement(t, call("<-", target, inner[0]))
    if operands_of(source, "if", "{"):
        with t.inside("branch"):
            return statement(t, source, lambda value: _tried(t, assign(t, target, value)))
    result, lines = t.translate(source), list[str]()
    value = result.result if isinstance(result, Action) else result
    if value is None:
        raise Untranslatable(f"no rule for the value of {getattr(source, 'name', '')}()")
    if getattr(source, "name", "") in t.functions:
        need(value.value is not None, "the value of a function that only prints or draws")
    lines += result.lines if isinstance(result, Action) else []
    lines = [*lines, *_tried(t, assign(t, target, value))]
    return [*lines, *use(t.expression(target))] if use is give_back else lines


def _block(t: Translator, operands: list[Node], use: Use) -> list[str]:
    with t.inside("block"):
        lines = [line for node in operands[:-1] for line in statement(t, node)]
        return lines + (statement(t, operands[-1], use) if operands else [])


def _test(t: Translator, node: Node) -> Code:
    return single(t, t.expression(node))


def _if(t: Translator, operands: list[Node], use: Use) -> list[str]:
    test, before = _test(t, operands[0]), t.snapshot()
    holds, ends, bodies = bool(test.value), [], []
    with t.inside("branch"):
        for branch in operands[1:]:
            bodies.append(statement(t, branch, use))
            ends.append(t.snapshot())
            t.restore(before)
    # Go on from the branch that is taken, with what only the other one would have set.
    taken = ends[0] if holds else ends[1] if len(ends) > 1 else before
    for end in (*ends, taken):
        t.namespace.update(end.namespace)
        t.variables.update(end.variables)
    lines = [f"if {test}:", *indented(bodies[0])]
    return [*lines, "else:", *indented(bodies[1])] if len(bodies) > 1 else lines


def iterated(t: Translator, node: Node) -> tuple[str, object]:
    """Return Python to loop over, and its first item."""
    if ends := span(t, node):
        return f"range({ends[0]}, {shifted(ends[1].text, 1)})", ends[0].value
    items = t.expression(node)
    if called(items) == "np.arange" and items.kind == "integer":
        items = t.code(items.text.replace("np.arange", "range", 1))
    elif isinstance(items.value, dict):
        items = t.code(f"{items}.values()")
    elif items.is_scalar:
        items = t.code(f"[{items}]")
    else:
        need(is_vector(items.value) or isinstance(items.value, list), "a loop over a table")
    need(not is_empty(items.value), "a loop that never runs")
    return items.text, next(iter(items.value))


def _for(t: Translator, operands: list[Node], use: Use) -> list[str]:
    name = word(operands[0]) or ""
    items, first = iterated(t, operands[1])
    t.namespace[t.names[name]] = first
    t.variables[name] = Traits()
    t.absent.discard(name)
    with t.inside("loop"):
        return [f"for {t.names[name]} in {items}:", *indented(statement(t, operands[2]))]


def _while(t: Translator, operands: list[Node], use: Use) -> list[str]:
    with t.inside("loop"):
        test = _test(t, operands[0]).text if len(operands) == 2 else "True"
        return [f"while {test}:", *indented(statement(t, operands[-1]))]


def give_back(value: Code) -> list[str]:
    """The use of a function's last value."""
    return [f"return {value}"]


def _return(t: Translator, operands: list[Node], use: Use) -> list[str]:
    lines = statement(t, operands[0], give_back) if operands else []
    return lines if lines and lines[-1].startswith("return ") else [*lines, "return"]


def _invisible(t: Translator, operands: list[Node], use: Use) -> list[str]:
    return statement(t, operands[0], use if use is give_back else drop) if operands else []


def _quietly(t: Translator, operands: list[Node], use: Use) -> list[str]:
    return statement(t, operands[0], use)


def _timed(t: Translator, operands: list[Node], use: Use) -> list[str]:
    """The work is translated. How long R took over it is no result."""
    need(not t.within, "the value of system.time()")
    t.draft.outputs.add("overview")
    return statement(t, operands[0])


_COMPOUND: dict[str, Callable[[Translator, list[Node], Use], list[str]]] = {
    "<-": _assignment,
    "{": _block,
    "if": _if,
    "for": _for,
    "while": _while,
    "repeat": _while,
    "return": _return,
    "invisible": _invisible,
    "system.time": _timed,
    "suppressWarnings": _quietly,
    "suppressMessages": _quietly,
}
