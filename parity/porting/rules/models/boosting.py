"""gbm and its functions."""

from parity.porting import rlike
from parity.porting.rlike.models.boosting import SETTINGS
from parity.porting.rules.models.options import per_row
from parity.porting.translate.code import Code, Type, need
from parity.porting.translate.formulas import model_inputs
from parity.porting.translate.rule_table import (
    Rule,
    Translates,
    invoke,
    matched,
    rows,
    snake,
    special,
)
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.expression import Call, Constant, Name, Node

BOOSTED, _NULL = Type(kind="gbm"), Constant("NULL", None)


def _fit(
    t: Translator, inputs: tuple[Code, Code], weights: dict[str, Code], given: dict[str, Node]
) -> Code:
    options = {snake(name): t.expression(node) for name, node in given.items()}
    return invoke(rlike.gbm, *inputs, dots=(options | weights).items(), gives=BOOSTED)


@special("gbm")
def gbm(t: Translator, call: Call) -> Code:
    last = "train.fraction", "cv.folds", "keep.data", "verbose", "class.stratify.cv", "n.cores"
    given, _ = matched(call, "formula", "distribution", "data", "weights", *SETTINGS, *last)
    need("formula" in given, "gbm() without a formula")
    weights = per_row(t, given, ["weights"])
    given.pop("weights", None)
    return _fit(t, model_inputs(t, given.pop("formula"), given.pop("data", None)), weights, given)


@special("gbm.fit")
def gbm_fit(t: Translator, call: Call) -> Code:
    first, last = ("x", "y", "offset", "misc", "distribution", "w"), ("nTrain", "train.fraction")
    unused = {"misc", "var.names", "group"}
    given, _ = matched(
        call,
        *first,
        *SETTINGS,
        *last,
        "keep.data",
        "verbose",
        "var.names",
        "response.name",
        "group",
    )
    given = {name: x for name, x in given.items() if x != _NULL and name != "response.name"}
    need({"x", "y"} <= given.keys() and not given.keys() & unused, "this gbm.fit()")
    inputs = t.expression(given.pop("x")), t.expression(given.pop("y"))
    return _fit(t, inputs, {"weights": t.expression(given.pop("w"))} if "w" in given else {}, given)


def _is_boosted(t: Translator, call: Call) -> bool:
    return bool(call.operands) and t.type_of(call.operands[0]).kind == "gbm"


def _drawing(rule: Rule, switch: str, draws_if: bool) -> Translates:
    """Return the rule for a function that draws, unless its argument `switch` says otherwise."""

    def translate(t: Translator, call: Call) -> Code:
        given = dict(call.arguments)
        if switch not in given or t.expression(given[switch]).constant is not (not draws_if):
            t.notes.draws = True
            t.unchecked("a plot")
        # This is the default of summary's method.
        kept = (pair for pair in call.arguments if pair != ("method", Name("relative.influence")))
        return rule(t, Call(call.function, tuple(kept)))

    return translate


_LOOKS = (
    "col", "lwd", "lty", "las", "xlab", "ylab", "xlim", "ylim", "cex.names", "cex.lab", "cex.axis",
    "level.plot", "contour", "col.regions", "oobag.curve", "overlay",
)  # fmt: skip
for _generic, _rule in (
    ("summary", _drawing(Rule("summary", rlike.summary_gbm, looks=_LOOKS), "plotit", True)),
    ("plot", _drawing(Rule("plot", rlike.plot_gbm, looks=_LOOKS), "return.grid", False)),
):
    special(f"{_generic}.gbm")(_rule)
    special(_generic, when=_is_boosted)(_rule)
special("gbm.perf")(_drawing(Rule("gbm.perf", rlike.gbm_perf, looks=_LOOKS), "plot.it", True))
rows(
    Rule("relative.influence", rlike.relative_influence),
    Rule("pretty.gbm.tree", rlike.pretty_gbm_tree),
)
