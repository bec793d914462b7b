"""Translate a lab's own functions, against the arguments of a call."""

from parity.porting.translate.code import Code, Untranslatable, indented, tidy
from parity.porting.translate.forms import need
from parity.porting.translate.lab_syntax import assigned_in, root_name
from parity.porting.translate.rule_registry import match_arguments
from parity.porting.translate.statements import give_back, statement
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.expression import EMPTY, Call, Function, Name, operands_of, walk


def definition(t: Translator, python_name: str, node: Function, given: dict[str, Code]) -> str:
    """Return the ``def`` of a function, for arguments like those given."""
    need(python_name not in t.within, "a function that calls itself")
    need("..." not in dict(node.parameters), "a function with ...")
    values = {name: (code.value, code.traits) for name, code in given.items()}
    before, absent = t.snapshot(), set(t.absent)
    try:
        with t.inside(python_name, own_scope=True):
            heads: list[str] = []
            for name, default in node.parameters:
                head = t.names[name]
                if default != EMPTY:
                    code = t.expression(default)
                    need(code.is_literal, "a default that is computed")
                    values.setdefault(name, (code.value, code.traits))
                    head += f"={code.text}"
                elif any("=" in earlier for earlier in heads):
                    head += "=None"
                heads.append(head)
            for name, (value, traits) in values.items():
                t.namespace[t.names[name]], t.variables[name] = value, traits
                t.absent.discard(name)
            copies = [f"{t.names[n]} = {t.names[n]}.copy()" for n in _changed_in_place(node)]
            t.run(copies)
            body = copies + statement(t, node.body, give_back)
    finally:
        t.absent = absent
        t.restore(before)
    return tidy("\n".join([f"def {python_name}({', '.join(heads)}):", *indented(body)]))


def _changed_in_place(node: Function) -> list[str]:
    """Return the parameters whose parts are assigned to. R changes a copy, and so must Python."""
    targets = [operands_of(part, "<-")[0] for part in walk(node.body) if operands_of(part, "<-")]
    whole = {target.name for target in targets if isinstance(target, Name)}
    partly = {root_name(target) for target in targets if isinstance(target, Call)}
    parameters = [name for name, _ in node.parameters]
    need(partly <= {*parameters, *whole}, "a function that assigns to a part of an outer variable")
    return [name for name in parameters if name in partly and name in assigned_in(node.body)]


def call_function(t: Translator, call: Call) -> Code:
    known = t.functions[call.name]
    parameters = [name for name, _ in known.node.parameters]
    matched, extra = match_arguments(call.arguments, parameters, [])
    need(not extra, "a function with ...")
    given = {name: t.expression(matched[name]) for name in parameters if name in matched}
    try:
        python = definition(t, t.names[call.name], known.node, given)
    except Untranslatable as error:
        known.obstacle = str(error)
        raise
    settled = t.draft.functions.get(call.name) or known.current
    if settled is None:
        t.run([python])
    elif settled != python and t.draft.redefine and call.name not in t.draft.functions:
        t.draft.prelude.append(settled := python)
        t.run([python])
    elif settled != python:
        t.draft.misfit = True
    t.draft.functions[call.name] = settled or python
    named = {name for name, _ in call.arguments}
    parts: list[tuple[str, Code]] = []
    for at, (name, code) in enumerate(given.items()):
        by_name = name in named or parameters[at] != name or any("=" in p[0] for p in parts)
        parts.append((f"{t.names[name]}=" if by_name else "", code))
    return t.code(f"{t.names[call.name]}({', '.join(f'{key}{code}' for key, code in parts)})")
