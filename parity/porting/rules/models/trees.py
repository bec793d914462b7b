"""rpart and its functions."""

from parity.models.rpart.faults import XPRED
from parity.porting import rlike
from parity.porting.rlike.models.trees import CONTROLS
from parity.porting.rules.models.options import per_row
from parity.porting.translate.code import Code, Type, literal, need
from parity.porting.translate.formulas import model_inputs
from parity.porting.translate.lab_syntax import word
from parity.porting.translate.rule_table import Rule, invoke, matched, rows, special
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.arguments import match_arguments
from parity.rlang.syntax.expression import EMPTY, Argument, Call, operands_of

TREE = Type(kind="rpart")
_PARAMETERS = (
    "formula", "data", "weights", "subset", "na.action", "method", "model", "x", "y", "parms",
    "control", "cost", "...",
)  # fmt: skip


def _controls(t: Translator, arguments: list[Argument]) -> dict[str, Code]:
    """Match controls as rpart.control does, which passes over names that it does not know."""
    found, _ = match_arguments([pair for pair in arguments if pair[1] != EMPTY], CONTROLS)
    return {name: t.expression(node) for name, node in found.items()}


@special("rpart.control")
def rpart_control(t: Translator, call: Call) -> Code:
    return invoke(rlike.rpart_control, dots=_controls(t, list(call.arguments)).items())


@special("rpart")
def rpart(t: Translator, call: Call) -> Code:
    given, dots = matched(call, *_PARAMETERS)
    action = word(given["na.action"]) if "na.action" in given else "na.rpart"
    need(action in ("na.rpart", "na.omit"), "rpart() with this na.action")
    need("formula" in given, "rpart() without a formula")
    formula, table = model_inputs(t, given["formula"], given.get("data"))
    options: dict[str, Code] = {
        name: t.expression(given[name]) for name in ("method", "parms", "cost") if name in given
    }
    options |= per_row(t, given, ("weights", "subset"))
    options |= {"na_action": literal(action)} if action == "na.omit" else {}
    control = given.get("control")
    if isinstance(control, Call) and control.name in ("rpart.control", "list"):
        need(not dots or control.name == "rpart.control", "controls in two places")
        options |= _controls(t, list(control.arguments))
    else:
        options |= _controls(t, dots) | ({"control": t.expression(control)} if control else {})
    return invoke(rlike.rpart, formula, table, dots=options.items(), gives=TREE)


@special("$", "[[", when=lambda t, call: word(call.operands[-1]) == "yval2")
def node_values(t: Translator, call: Call) -> Code:
    frame = operands_of(call.operands[0], "$", "[[")
    need(frame and word(frame[-1]) == "frame", "$yval2 of a frame apart from its tree")
    return invoke(rlike.node_values, t.expression(frame[0]))


_WORDING = "style", "cover", "roundint", "extra", "nn", "clip.facs", "digits", "varlen", "faclen"
_XPRED = Rule("xpred.rpart", rlike.xpred_rpart)


@special("xpred.rpart")
def xpred(t: Translator, call: Call) -> Code:
    t.notes.fault = XPRED
    return _XPRED(t, call)


rows(
    Rule("prune prune.rpart", rlike.prune, TREE),
    Rule("snip.rpart", rlike.snip_rpart, TREE),
    Rule("printcp", rlike.printcp, visible=False),
    Rule("path.rpart", rlike.path_rpart, visible=False),
    Rule("rpart.rules", rlike.rpart_rules, ignored=_WORDING),
    Rule("labels", rlike.tree_labels),
)
