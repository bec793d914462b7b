"""Tests of hypotheses, and the model matrix."""

from collections.abc import Callable
from typing import Any

from parity.porting import rlike
from parity.porting.rlike.stats.design import NO_RESPONSE
from parity.porting.rules.base.tables import listed, within
from parity.porting.translate.code import Code, need
from parity.porting.translate.formulas import model_inputs
from parity.porting.translate.rule_table import Rule, Translates, invoke, matched, snake, special
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import Call, Constant, Name, call as call_of, operands_of

_OPTIONS = ("alternative", "mu", "var.equal", "conf.level")


def _titled(name: str, function: Callable[..., Any]) -> Translates:
    """Return the rule for a test that names its data by their text in R."""

    def translate(t: Translator, call: Call) -> Code:
        given, _ = matched(call, "x", "y", "...")
        about = " and ".join(deparse(given[key], 500) for key in ("x", "y") if key in given)
        titled = Call(call.function, (*call.arguments, ("about", Constant("character", about))))
        return Rule(name, function)(t, titled)

    return translate


special("t.test")(_titled("t.test", rlike.t_test))
special("chisq.test")(_titled("chisq.test", rlike.chisq_test))
special("cor.test")(_titled("cor.test", rlike.cor_test))


@special("t.test", when=lambda t, call: any(operands_of(node, "~") for node in call.operands))
def two_groups(t: Translator, call: Call) -> Code:
    given, rest = matched(call, "formula", "data", "...")
    sides = operands_of(given["formula"], "~")
    is_plain = len(sides) == 2 and not isinstance(sides[1], Constant)
    need(is_plain and all(name in _OPTIONS for name, _ in rest), "this t.test()")
    options = [(snake(name or ""), t.expression(node)) for name, node in rest]
    return invoke(
        rlike.t_test_by, within(t, given.get("data"), listed("list", sides)), dots=options
    )


@special("model.matrix")
def model_matrix(t: Translator, call: Call) -> Code:
    given, _ = matched(call, "object", "data")
    sides = operands_of(given["object"], "~")
    need(sides or t.type_of(given["object"]).kind == "formula", "model.matrix() of a model")
    formula = given["object"]
    if len(sides) == 1:
        formula = call_of("~", Name(NO_RESPONSE), sides[0])
    return invoke(rlike.model_matrix, *model_inputs(t, formula, given.get("data")))
