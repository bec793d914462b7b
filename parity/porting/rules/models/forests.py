"""randomForest and its functions."""

from parity.porting import rlike
from parity.porting.rlike.models.forests import IDLE, PARAMETERS
from parity.porting.rules.models.options import either_interface, picture
from parity.porting.translate.code import Code, Type, literal, need
from parity.porting.translate.rule_table import Rule, invoke, rows, snake, special
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.arguments import match_arguments
from parity.rlang.syntax.expression import Call, Name


@special("randomForest")
def random_forest(t: Translator, call: Call) -> Code:
    inputs, options, rest = either_interface(t, call, "formula")
    # R passes over names that it does not know, such as the common slip ntrees=.
    given = match_arguments(rest, PARAMETERS)[0]
    if "sampsize" not in given:  # R then never looks at the strata.
        given.pop("strata", None)
    for name, node in given.items():
        need(
            name not in ("xtest", "ytest", "localImp", "corr.bias"), f"randomForest() with {name}="
        )
        if name not in IDLE:
            options[snake(name)] = t.expression(node)
    return invoke(
        rlike.random_forest, *inputs, dots=options.items(), gives=Type(kind="randomForest")
    )


_LOOKS = "col", "color", "pch", "cex", "bg", "lcolor", "pt.cex", "lwd", "lty", "rug", "las"
_IMPORTANCE = Rule("varImpPlot", rlike.var_imp_plot, ignored=_LOOKS, visible=False)
_PARTIAL = Rule(
    "partialPlot",
    rlike.partial_plot,
    ignored=_LOOKS,
    refused=["w", "add", "plot"],
    # R takes a bare name for the variable's own.
    reads={"x_var": lambda t, x, _: literal(x.name) if isinstance(x, Name) else t.expression(x)},
    visible=False,
)
_SEARCH = Rule("tuneRF", rlike.tune_rf)


@special("tuneRF")
def tune(t: Translator, call: Call) -> Code:
    t.notes.draws = True
    return _SEARCH(t, call)


special("varImpPlot")(picture(_IMPORTANCE))
special("partialPlot")(picture(_PARTIAL))
rows(
    Rule("importance", rlike.importance),
    Rule("getTree", rlike.get_tree),
    Rule("treesize", rlike.treesize),
    Rule("varUsed", rlike.var_used),
    Rule("na.roughfix", rlike.na_roughfix),
)
