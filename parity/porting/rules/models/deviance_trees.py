"""The package tree."""

from parity.porting import rlike
from parity.porting.rlike.models.deviance_trees import CONTROLS
from parity.porting.rules.models.options import function_name, per_row, picture
from parity.porting.translate.code import NOTHING, Code, Type, literal, need
from parity.porting.translate.formulas import model_inputs
from parity.porting.translate.lab_syntax import word
from parity.porting.translate.rule_table import Rule, invoke, matched, rows, special
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.arguments import match_arguments
from parity.rlang.syntax.expression import Call, Constant

TREE = Type(kind="tree")
_PARAMETERS = (
    "formula", "data", "weights", "subset", "na.action", "control", "method", "split", "model", "x",
    "y", "wts", "...",
)  # fmt: skip


@special("tree")
def tree(t: Translator, call: Call) -> Code:
    given, dots = matched(call, *_PARAMETERS)
    need("formula" in given, "tree() without a formula")
    # R looks at `method` only to see whether it is "model.frame". Labs often write "class".
    need(word(given.get("method", Constant("character", "class"))) != "model.frame", "this method")
    need(
        "model" not in given or word(given["model"]) in (None, "T", "F"), "tree() of a model frame"
    )
    need(not given.keys() & {"y", "wts"}, "tree() without its response or its weights")
    options = per_row(t, given, ("weights", "subset"))
    options |= {"na_action": function_name(t, given["na.action"])} if "na.action" in given else {}
    options |= {"split": t.expression(given["split"])} if "split" in given else {}
    control = given.get("control")
    if isinstance(control, Call) and control.name == "tree.control":
        controls = matched(control, *CONTROLS)[0]
    elif control is None:
        controls = match_arguments(dots, CONTROLS[1:])[0]
    else:
        controls = {"control": control}
    # R reserves its memory by nobs, which changes nothing.
    options |= {name: t.expression(node) for name, node in controls.items() if name != "nobs"}
    inputs = model_inputs(t, given["formula"], given.get("data"))
    return invoke(rlike.tree, *inputs, dots=options.items(), gives=TREE)


@special("cv.tree")
def cross_validate(t: Translator, call: Call) -> Code:
    given, dots = matched(call, "object", "rand", "FUN", "K", "...")
    pruning = function_name(t, given["FUN"]).constant if "FUN" in given else "prune.tree"
    need("object" in given and pruning in ("prune.tree", "prune.misclass"), "this cv.tree()")
    passed = matched(Call(call.function, tuple(dots)), "method", "loss", "eps")[0]
    named = {name.lower(): given[name] for name in ("rand", "K") if name in given} | passed
    options = {"method": literal("misclass")} if pruning == "prune.misclass" else {}
    options |= {name: t.expression(node) for name, node in named.items()}
    return invoke(rlike.cv_tree, t.expression(given["object"]), dots=options.items())


_LOOKS = "cex", "col", "lwd", "lty", "font", "family", "pch", "xlab", "ylab", "xlim", "ylim"
special("partition.tree")(
    picture(Rule("partition.tree", rlike.partition_tree, NOTHING, looks=_LOOKS))
)
rows(
    Rule("tree.control", rlike.tree_control),
    Rule("prune.tree", rlike.prune_tree),
    Rule("prune.misclass", rlike.prune_tree, preset={"method": "misclass"}),
    Rule("snip.tree", rlike.snip_tree, TREE),
    Rule("misclass.tree", rlike.misclass_tree),
)
