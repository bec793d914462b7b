"""The simplest charts, and the drawings of trees. What a picture shows is not checked."""

from collections.abc import Callable
from typing import Any

from parity.porting import rlike
from parity.porting.rules.base.tables import within
from parity.porting.translate.code import DONE, NOTHING, Code, lines, literal, need, python
from parity.porting.translate.readers import path
from parity.porting.translate.rule_table import Translates, invoke, matched, snake, special
from parity.porting.translate.setup_lines import DEVICES
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.arguments import match_arguments
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import Argument, Call, Node, operands_of

_TITLES = ("main", "xlab", "ylab", "xlim", "ylim")
_TREE_OPTIONS = ("type", "extra", "nn", "fallen.leaves", "main")


def _drawn(t: Translator, function: Callable[..., Any], *parts: Code, **options: Code) -> Code:
    t.unchecked("a plot")
    t.notes.draws = True
    return invoke(function, *parts, dots=options.items(), gives=NOTHING)


def _titles(t: Translator, dots: list[Argument]) -> dict[str, Code]:
    return {name: t.expression(node) for name, node in dots if name and name in _TITLES}


def _is_tree(t: Translator, call: Call) -> bool:
    return bool(call.operands) and t.type_of(call.operands[0]).kind == "rpart"


def _tree_rule(function: str, options: tuple[str, ...]) -> Translates:
    def translate(t: Translator, call: Call) -> Code:
        given, dots = matched(call, "x", *options[:-1][:2], "...")
        chosen = {n: x for n, x in [*given.items(), *dots] if n and n in options}
        named = {snake(name): t.expression(node) for name, node in chosen.items()}
        return _drawn(t, rlike.plot_tree, t.expression(given["x"]), python(function), **named)

    return translate


special("rpart.plot")(_tree_rule("parity.rpart_plot", _TREE_OPTIONS))
special("prp")(_tree_rule("parity.prp", _TREE_OPTIONS))
special("fancyRpartPlot", "post")(_tree_rule("parity.rpart_plot", ("main",)))
special("plot", when=_is_tree)(_tree_rule("parity.prp", ("main",)))


@special("text", when=_is_tree)
def tree_text(t: Translator, call: Call) -> Code:
    """The drawing of a tree has its labels already."""
    t.unchecked("a plot")
    return DONE


@special("plotcp", "rsq.rpart")
def cp_chart(t: Translator, call: Call) -> Code:
    t.unchecked("a plot")
    fit = t.expression(call.operands[0])
    if call.name == "plotcp":
        t.emit(lines("parity.plotcp(X, ax=plt.figure().gca())", X=fit))
    else:
        errors = "(1 - X.cptable.set_index('nsplit').filter(like='error'))"
        t.emit(lines(f"rlike.printcp(X)\n{errors}.plot(marker='o', ylabel='R-square')", X=fit))
    return DONE


def _points(t: Translator, call: Call) -> tuple[list[Code], list[Node], list[Argument]]:
    given, dots = matched(call, "x", "y", "...")
    if len(sides := operands_of(given["x"], "~")) == 2:
        data = given.get("y") or dict(dots).get("data")
        return [within(t, data, side) for side in sides[::-1]], sides[::-1], dots
    return [t.expression(node) for node in given.values()], list(given.values()), dots


@special("plot")
def plot(t: Translator, call: Call) -> Code:
    codes, nodes, dots = _points(t, call)
    labels = {
        key: literal(deparse(x)) for key, x in zip(("ylab", "xlab"), nodes[::-1], strict=False)
    }
    kind = {name: t.expression(node) for name, node in dots if name and name == "type"}
    return _drawn(t, rlike.plot, *codes, **kind, **labels | _titles(t, dots))


@special("lines", "points")
def addition(t: Translator, call: Call) -> Code:
    return _drawn(t, getattr(rlike, call.name), *_points(t, call)[0])


@special("boxplot")
def boxplot(t: Translator, call: Call) -> Code:
    codes, _, dots = _points(t, call)
    return _drawn(t, rlike.boxplot, *codes[::-1], **_titles(t, dots))


@special("hist", "barplot", "pairs")
def of_one_value(t: Translator, call: Call) -> Code:
    given, dots = matched(call, "height" if call.name == "barplot" else "x", "...")
    titles = {} if call.name == "pairs" else _titles(t, dots)
    return _drawn(t, getattr(rlike, call.name), *map(t.expression, given.values()), **titles)


@special("abline")
def abline(t: Translator, call: Call) -> Code:
    given, _ = matched(call, "a", "b", "h", "v", "...")
    return _drawn(t, rlike.abline, **{name: t.expression(node) for name, node in given.items()})


@special(*DEVICES)
def device(t: Translator, call: Call) -> Code:
    file = dict(call.arguments).get("file") or matched(call, "filename", "...")[0].get("filename")
    t.memory["device"] = None if file is None else path(t, file)
    return DONE


@special("dev.off")
def dev_off(t: Translator, call: Call) -> Code:
    t.unchecked("a plot", prints_otherwise=True)
    if isinstance(file := t.memory.pop("device", None), Code):
        t.emit(lines("plt.savefig(X)", X=file))
    return DONE


def _layers(node: Node) -> list[Node]:
    sides = operands_of(node, "+")
    return [*_layers(sides[0]), sides[1]] if len(sides) == 2 else [node]


_GEOMS = {
    "geom_point": (rlike.plot, ("x", "y")),
    "geom_bar": (rlike.geom_bar, ("x",)),
    "geom_label": (rlike.geom_label, ("x", "y", "label")),
}


@special("+", when=lambda t, call: bool(operands_of(_layers(call)[0], "ggplot")))
def ggplot(t: Translator, call: Call) -> Code:
    start, *layers = (layer for layer in _layers(call) if isinstance(layer, Call))
    given, _ = matched(start, "data", "mapping")
    titles = _titles(t, [("main", x.operands[0]) for x in layers if x.name == "ggtitle"])
    geoms = [x for x in layers if x.name != "ggtitle" and not x.name.startswith("theme")]
    need(len(geoms) == 1 and geoms[0].name in _GEOMS, "this chart")
    mapping: dict[str, Node] = {}
    for aes in (given.get("mapping"), matched(geoms[0], "mapping")[0].get("mapping")):
        if isinstance(aes, Call):
            mapping |= match_arguments(aes.arguments, ["x", "y"], ["label"])[0]
    function, needed = _GEOMS[geoms[0].name]
    need(mapping.keys() >= set(needed), "this chart")
    t.unchecked("a plot", prints_otherwise=True)
    titles |= {f"{axis}lab": literal(deparse(mapping[axis])) for axis in "xy" if axis in needed}
    return _drawn(t, function, *(within(t, given["data"], mapping[n]) for n in needed), **titles)
