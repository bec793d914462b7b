"""The pictures of trees. What they show is the tree, which is compared where it is fitted."""

from dataclasses import replace

from parity.porting import rlike
from parity.porting.translate.code import DONE, NOTHING, Code, lines, literal, need, python
from parity.porting.translate.rule_table import invoke, matched, snake, special
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.expression import Call, Node, operands_of

_OPTIONS = (
    "type", "extra", "under", "nn", "yesno", "fallen.leaves", "digits", "varlen", "faclen",
    "roundint", "cex", "tweak", "box.palette", "box.col", "main",
)  # fmt: skip
#: By R's function: the Python's, R's leading parameters, and the options that it implies.
_PICTURES: dict[str, tuple[str, tuple[str, ...], dict[str, bool | int]]] = {
    "rpart.plot": ("parity.rpart_plot", ("x", "type", "extra"), {}),
    "prp": ("parity.prp", ("x", "type", "extra"), {}),
    "fancyRpartPlot": ("parity.rpart_plot", ("model", "main"), {"nn": True}),
    "post": ("parity.rpart_plot", ("tree",), {}),
}


def _options(t: Translator, given: dict[str, Node], known: tuple[str, ...]) -> dict[str, Code]:
    result = {}
    for name, node in given.items():
        near = [name] if name in known else [each for each in known if each.startswith(name)]
        if len(near) == 1:
            result[snake(near[0])] = t.expression(node)
        else:
            t.leave_out(f"{name}=")
    t.unchecked("a plot")
    t.notes.draws = True
    return result


@special(*_PICTURES)
def tree(t: Translator, call: Call) -> Code:
    draw, leading, implied = _PICTURES[call.name]
    given, dots = matched(call, *leading, "...")
    need(leading[0] in given, f"this {call.name}()")
    need(all(name for name, _ in dots), f"{call.name}() with so many arguments")
    fit = t.expression(given.pop(leading[0]))
    options = {name: literal(value) for name, value in implied.items()}
    known = ("main",) if call.name == "post" else _OPTIONS
    options |= _options(t, given | {name: node for name, node in dots if name}, known)
    return replace(invoke(rlike.plot_tree, fit, python(draw), dots=options.items()), visible=False)


@special(
    "plot", when=lambda t, call: bool(call.operands and operands_of(call.operands[0], "as.party"))
)
def party_tree(t: Translator, call: Call) -> Code:
    """partykit's picture of an rpart tree."""
    options = {name: node for name, node in call.arguments[1:] if name}
    fit = t.expression(operands_of(call.operands[0], "as.party")[0])
    chosen = _options(t, options, ("main",)).items()
    return invoke(rlike.plot_tree, fit, python("parity.rpart_plot"), dots=chosen, gives=NOTHING)


@special("plotcp")
def plotcp(t: Translator, call: Call) -> Code:
    given, dots = matched(call, "x", "minline", "...")
    need(all(name for name, _ in dots), "plotcp() with so many arguments")
    fit = t.expression(given.pop("x"))
    options = _options(t, given | {n: x for n, x in dots if n}, ("minline", "upper", "main"))
    return invoke(rlike.plotcp, fit, dots=options.items(), gives=NOTHING)


@special("rsq.rpart")
def r_square(t: Translator, call: Call) -> Code:
    _options(t, {}, ())
    t.emit(lines("rlike.printcp(X)\nrlike.plot_r_square(X)", X=t.expression(call.operands[0])))
    return DONE
