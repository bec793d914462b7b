"""Formulas, and the functions that all models share. The runtime chooses by the model's class."""

from collections.abc import Callable
from typing import Any

from parity.porting import rlike
from parity.porting.rules.models.options import function_name
from parity.porting.translate.code import FORMULA, Code, literal, need
from parity.porting.translate.rule_table import Translates, invoke, matched, snake, special
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import Call


@special("~")
def formula(t: Translator, call: Call) -> Code:
    return Code(literal(deparse(call)).tree, FORMULA)


@special("as.formula", "formula")
def as_formula(t: Translator, call: Call) -> Code:
    text = t.expression(matched(call, "object")[0]["object"])
    return (
        invoke(rlike.as_formula, text, gives=FORMULA)
        if text.constant is ...
        else Code(text.tree, FORMULA)
    )


@special("reformulate")
def reformulate(t: Translator, call: Call) -> Code:
    given, _ = matched(call, "termlabels", "response")
    terms = invoke(rlike.paste, t.expression(given["termlabels"]), collapse=literal(" + "))
    response = t.optional(given.get("response")) or literal("")
    return invoke(rlike.as_formula, invoke(rlike.paste, response, literal("~"), terms))


def generic(function: Callable[..., Any], *parameters: str) -> Translates:
    """Return the rule that passes a model and all other arguments on, their names in snake case."""

    def translate(t: Translator, call: Call) -> Code:
        given, rest = matched(call, "object", *parameters, "...")
        need("object" in given, f"this {call.name}()")
        first = [t.expression(given[name]) for name in ("object", *parameters) if name in given]
        named = sorted(rest, key=lambda pair: pair[0] is not None)
        dots = [
            (name and snake(name), function_name(t, x) if name == "na.action" else t.expression(x))
            for name, x in named
        ]
        return invoke(function, *first, dots=dots)

    return translate


special("predict", "predict.rpart", "predict.lm", "predict.glm", "predict.gbm", "predict.train")(
    generic(rlike.predict, "newdata")
)
special("residuals", "resid")(generic(rlike.residuals))
special("fitted", "fitted.values")(generic(rlike.fitted))
special("coef", "coefficients")(generic(rlike.coef))
