"""ROC curves: pROC and ROCR."""

from collections.abc import Callable

from parity.porting import rlike
from parity.porting.rules.base.tables import within
from parity.porting.translate.code import Code, literal, need
from parity.porting.translate.lab_syntax import word
from parity.porting.translate.packages import from_package
from parity.porting.translate.rule_table import Rule, invoke, matched, rows, snake, special
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.expression import Argument, Call, operands_of

FROM_PROC = from_package("pROC", "Metrics", "ModelMetrics", "AUC", "glmnet", "Epi", "verification")
_LOOKS = "add", "col", "main", "xlab", "ylab", "print.auc"
_OPTIONS = "levels", "percent", "direction", "conf.level"


def curve_arguments(
    t: Translator, call: Call
) -> tuple[list[Code], dict[str, Code], list[Argument]]:
    """Return a curve or its response and predictor, its options, and the other arguments."""
    first = next((node for name, node in call.arguments if name in (None, "formula")), None)
    if first is not None and len(sides := operands_of(first, "~")) == 2:
        given, rest = matched(call, "formula", "data", "...", *_OPTIONS, "quiet")
        need(not operands_of(sides[1], "+", "*", ":") and word(sides[1]) != ".", "several curves")
        inputs = [within(t, given.get("data"), side) for side in sides]
    else:
        given, rest = matched(call, "response", "predictor", "...", *_OPTIONS, "quiet")
        need("response" in given, f"this {call.name}()")
        inputs = [t.expression(given[name]) for name in ("response", "predictor") if name in given]
    return inputs, {snake(n): t.expression(given[n]) for n in _OPTIONS if n in given}, rest


@special("roc", "auc", "ci.auc", "ci", when=FROM_PROC)
def curve(t: Translator, call: Call) -> Code:
    inputs, options, rest = curve_arguments(t, call)
    functions: dict[str, Callable[..., object]] = {"roc": rlike.roc, "auc": rlike.auc}
    found = invoke(functions.get(call.name, rlike.ci_auc), *inputs, dots=options.items())
    others = {name: node for name, node in rest if name != "auc"}
    if call.name == "roc" and "plot" in others and t.expression(others["plot"]).constant is True:
        need(not others.keys() & {"smooth", "partial.auc", "ci", "subset"}, "this roc()")
        return drawn_curve(t, found, rest)
    for name in others:
        need(False, f"{call.name}() with {f'{name}=' if name else 'so many arguments'}")
    return found


def drawn_curve(t: Translator, curve: Code, arguments: list[Argument]) -> Code:
    t.notes.draws = True
    t.unchecked("a plot")
    looks = [(snake(n), t.expression(x)) for n, x in arguments if n in _LOOKS]
    return invoke(rlike.plot_roc, curve, dots=looks)


@special("plot.roc")
def plot_roc(t: Translator, call: Call) -> Code:
    inputs, options, rest = curve_arguments(t, call)
    found = invoke(rlike.roc, *inputs, dots=options.items()) if len(inputs) > 1 else inputs[0]
    code = drawn_curve(t, found, rest)
    return Code(code.tree, visible=False)


@special("@")
def slot(t: Translator, call: Call) -> Code:
    return invoke(rlike.slot, t.expression(call.operands[0]), literal(word(call.operands[1])))


rows(
    Rule("coords", rlike.coords),
    Rule("prediction", rlike.prediction),
    Rule("performance", rlike.performance),
    Rule("slot", rlike.slot),
)
