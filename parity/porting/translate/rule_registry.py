"""The table of rules, one per R function, and R's way of matching arguments to them.

A rule is a function of the translator and of R's parameters, in R's order and with underscores
for dots. A parameter's annotation says what it receives:

=========== ============================================================
``Code``    the argument, translated
``Vector``  the same, which must be a scalar or a vector
``Node``    R's syntax, for an argument that is not evaluated as usual
``bool``    the value of TRUE or FALSE
``Dots``    the arguments that are left, as R's ``...``
=========== ============================================================

An argument that a rule does not name makes the call untranslatable, so nothing is guessed.
"""

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, get_args

from parity.porting.translate.code import Action, Code, Untranslatable
from parity.porting.translate.values import is_vector
from parity.rlang.syntax.arguments import match_arguments
from parity.rlang.syntax.expression import EMPTY, Argument, Call, Node

if TYPE_CHECKING:
    from parity.porting.translate.translator import Translator

Dots = list[Argument]
Vector = Annotated[Code, "vector"]
Rule = Callable[..., Code | Action | str]
_Rule = TypeVar("_Rule", bound=Rule)

RULES: dict[str, Rule] = {}


def rule(*functions: str) -> Callable[[_Rule], _Rule]:
    """Make a function the rule for these R functions."""

    def register(translate: _Rule) -> _Rule:
        RULES.update(dict.fromkeys(functions, translate))
        return translate

    return register


def apply_rule(t: "Translator", call: Call) -> Code | Action | str:
    if call.name not in RULES:
        raise Untranslatable(f"no rule for {call.name or 'this call'}()")
    translate = RULES[call.name]
    parameters = list(inspect.signature(translate).parameters.values())[1:]
    names = [parameter.name for parameter in parameters]
    end = names.index("dots") if "dots" in names else len(names)
    spelled = {name.rstrip("_").replace("_", "."): name for name in names}
    r_names = list(spelled)
    matched, dots = match_arguments(call.arguments, r_names[:end], r_names[end + 1 :])
    if "dots" not in names and (extra := [pair for pair in dots if pair[1] != EMPTY]):
        argument = f"{extra[0][0]}=" if extra[0][0] else "so many arguments"
        raise Untranslatable(f"no rule for {call.name}() with {argument}")
    given: dict[str, Any] = {"dots": dots} if "dots" in names else {}
    for r_name, parameter in zip(r_names, parameters, strict=True):
        node = matched.get(r_name, EMPTY)
        if node != EMPTY:
            given[parameter.name] = _received(t, node, parameter.annotation)
        elif parameter.default is parameter.empty and parameter.name != "dots":
            raise Untranslatable(f"no rule for {call.name}() without {r_name}")
    return translate(t, **given)


def _received(t: "Translator", node: Node, annotation: Any) -> Any:
    if annotation == Vector:
        code = t.expression(node)
        if not (code.is_scalar or is_vector(code.value)):
            raise Untranslatable("no rule for a table or a list in the place of a vector")
        return code
    kinds = get_args(annotation) or (annotation,)
    if bool in kinds:
        return bool(t.constant(node))
    return t.expression(node) if Code in kinds else node
