"""rpart and its functions."""

from parity.porting.rules.models import model_inputs
from parity.porting.translate.code import MATRIX, Action, Code, keywords
from parity.porting.translate.forms import as_list, by_position, condition, need, single, whole
from parity.porting.translate.rule_registry import Dots, match_arguments, rule
from parity.porting.translate.translator import Translator
from parity.porting.verify.matching import CONTROLS
from parity.rlang.syntax.expression import EMPTY, Call, Node
from parity.tree.faults import XPRED

# In the order of rpart.control's parameters.
_CONTROLS = [
    "minsplit", "minbucket", "cp", "maxcompete", "maxsurrogate", "usesurrogate", "xval",
    "surrogatestyle", "maxdepth",
]  # fmt: skip


def _controls(t: Translator, dots: Dots) -> dict[str, str]:
    """Match controls as rpart.control does, which passes over names that it does not know."""
    matched, _ = match_arguments(tuple(pair for pair in dots if pair[1] != EMPTY), _CONTROLS, [])
    codes = {name: t.expression(node) for name, node in matched.items()}
    return {name: (x if name == "xval" else single(t, x)).text for name, x in codes.items()}


@rule("rpart.control")
def rpart_control(t: Translator, dots: Dots) -> str:
    return "{" + ", ".join(f"{name!r}: {code}" for name, code in _controls(t, dots).items()) + "}"


def _control_arguments(t: Translator, control: Node | None, dots: Dots) -> str:
    if control is None:
        return keywords(**_controls(t, dots))
    if isinstance(control, Call) and control.name in ("rpart.control", "list"):
        return keywords(**_controls(t, list(control.arguments)))
    value = t.expression(control)
    need(isinstance(value.value, dict) and value.value.keys() <= CONTROLS, "these controls")
    return f", **{value}"


@rule("rpart")
def rpart(
    t: Translator,
    formula: Node,
    data: Node | None = None,
    weights: Node | None = None,
    subset: Node | None = None,
    na_action: Node | None = None,
    method: Code | None = None,
    model: Node | None = None,
    x: Node | None = None,
    y: Node | None = None,
    parms: Code | None = None,
    control: Node | None = None,
    cost: Code | None = None,
    *,
    dots: Dots,
) -> str:
    need(
        na_action is None or getattr(na_action, "name", "") == "na.rpart", "rpart() with na.action="
    )
    text, table = model_inputs(t, formula, data)
    with t.columns_of(table):
        weight, rows = (t.optional(node) for node in (weights, subset))
    if weight is not None:
        weight = None if weight.text == "None" else by_position(t, weight, table.value.index)
    if rows is not None:
        logical = rows.kind == "logical"
        need(not logical or not rows.has_missing, "a subset with NA")
        rows = by_position(t, condition(t, rows) if logical else whole(t, rows), table.value.index)
    if parms is not None and parms.is_series:
        parms = t.code(f"{parms}.to_dict()")
    options = keywords(method=method, weights=weight, subset=rows, parms=parms, cost=cost)
    return f"parity.rpart({text}, {table}{options}{_control_arguments(t, control, dots)})"


@rule("prune", "prune.rpart")
def prune(t: Translator, tree: Code, cp: Code, dots: Dots) -> str:
    return f"{tree}.prune({single(t, cp)})"


@rule("snip.rpart")
def snip(t: Translator, x: Code, toss: Code) -> str:
    return f"{x}.snip({whole(t, toss)})"


@rule("printcp")
def printcp(t: Translator, x: Code, digits: Code | None = None) -> Action:
    t.draft.outputs.add("tree text")
    return Action([f"{x}.printcp({digits or ''})"], t.code(f"{x}.cptable", MATRIX))


@rule("path.rpart")
def path(t: Translator, tree: Code, nodes: Code) -> Action:
    t.draft.outputs.add("overview")
    return Action([f"print({tree}.path({as_list(t, whole(t, nodes))}))"])


@rule("rpart.rules")
def rules(t: Translator, x: Code, dots: Dots) -> Action:
    t.draft.outputs.add("overview")
    return Action([f"print({x}.rules())"])


@rule("labels")
def labels(
    t: Translator, object: Code, digits: Code | None = None, minlength: Code | None = None
) -> str:
    return f"{object}.labels({keywords(digits=digits, minlength=minlength)[2:]})"


@rule("xpred.rpart")
def xpred(t: Translator, fit: Code, xval: Code | None = None, cp: Code | None = None) -> Code:
    t.draft.fault = XPRED
    return t.code(f"{fit}.xpred({keywords(xval=xval, cp=cp)[2:]}).to_numpy()", MATRIX)
