"""Linear and logistic models."""

from parity.porting.translate.code import Code, Type, literal, need, python
from parity.porting.translate.formulas import model_inputs
from parity.porting.translate.lab_syntax import word
from parity.porting.translate.rule_table import invoke, matched, special
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.expression import Call


@special("lm")
def lm(t: Translator, call: Call) -> Code:
    given, _ = matched(call, "formula", "data")
    return invoke(
        python("parity.lm"),
        *model_inputs(t, given["formula"], given.get("data")),
        gives=Type(kind="lm"),
    )


@special("glm")
def glm(t: Translator, call: Call) -> Code:
    given, _ = matched(call, "formula", "family", "data")
    family = given.get("family")
    name, links = (family.name, family.operands) if isinstance(family, Call) else (word(family), [])
    need(name == "binomial" and all(word(link) == "logit" for link in links), "this family")
    inputs = model_inputs(t, given["formula"], given.get("data"))
    return invoke(python("parity.glm"), *inputs, family=literal("binomial"), gives=Type(kind="glm"))
