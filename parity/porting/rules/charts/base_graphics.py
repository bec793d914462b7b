"""Base graphics. What they draw is compared by a watcher, in `verify.comparing.charts`."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from parity.porting import rlike
from parity.porting.rlike.charts.marks import FRAME, PEN
from parity.porting.rules.charts.options import kept, without, worded
from parity.porting.translate.code import DONE, NOTHING, UNKNOWN, Code, Type, lines, need
from parity.porting.translate.formulas import terms_of
from parity.porting.translate.readers import path
from parity.porting.translate.rule_table import Rule, invoke, matched, rows, snake, special
from parity.porting.translate.setup_lines import DEVICES
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import (
    EMPTY,
    Call,
    Constant,
    Function,
    Name,
    Node,
    call as call_of,
    operands_of,
)

#: The options that are dropped wherever the Python function lacks them.
_LOOKS = {
    *FRAME, *PEN, "border", "cex.main", "cex.lab", "cex.axis", "cex.sub", "cex.names", "col.main",
    "col.lab", "col.axis", "col.sub", "font", "font.main", "font.lab", "font.axis", "font.sub",
    "family", "xpd", "bty", "frame.plot", "frame", "asp", "xaxs", "yaxs", "tck", "tcl", "mgp", "fg",
    "ann", "adj", "offset", "srt", "line", "outer", "inset", "box.lty", "box.lwd", "box.col",
    "text.col", "text.font", "pt.cex", "pt.bg", "x.intersp", "y.intersp", "xjust", "yjust", "merge",
    "seg.len", "title.col", "varwidth", "boxwex", "outcol", "outpch", "medcol", "radius", "edges",
    "init.angle", "off", "gap", "tick", "labcex", "nx", "ny", "include.lowest", "axisnames",
    "uniform", "compress", "margin", "branch", "minbranch", "nspace", "pretty", "fancy", "splits",
    "minlength", "fwidth", "fheight", "lend", "ticksize", "na.rm", "cex.labels", "font.labels",
} - {"add", "log", "type"}  # fmt: skip
#: The looks that the pictures of these models have.
_OF_MODELS: dict[str | None, set[str]] = {
    "rpart": {"main"},
    "tree": {"main", "pretty", "splits", "cex"},
}
_RENAMED = {"prob": "probability", "names": "names_arg", "legend": "legend_text"}


def _options(target: Callable[..., Any]) -> set[str]:
    parameters = inspect.signature(target).parameters
    open_ended = {"frame": FRAME, "pen": PEN, "options": (*FRAME, *PEN, "border")}
    return {*parameters, *(name for key in parameters for name in open_ended.get(key, ()))}


def _text_of(node: Node) -> Node:
    return Constant("character", deparse(node))


def _titled(call: Call, **titles: Node) -> Call:
    """Add R's default titles, which are the text of the arguments."""
    given = {name for name, _ in call.arguments}
    added = [(name, _text_of(node)) for name, node in titles.items() if name not in given]
    return Call(call.function, (*call.arguments, *added))


def drawn(t: Translator, call: Call, target: Callable[..., Any], gives: Type = NOTHING) -> Code:
    """Translate a call of a drawing function, less the looks that it lacks."""
    t.notes.draws, own = True, _options(target)
    if call.operands:
        own = _OF_MODELS.get(t.type_of(call.operands[0]).kind, own)
    call = without(t, call, {name for name in _LOOKS if snake(name) not in own})
    renamed = {old: new for old, new in _RENAMED.items() if new in own and old not in own}
    if "frame" in own and target not in (rlike.plot, rlike.curve):
        for name, _ in call.arguments:
            known = not name or any(each.startswith(snake(name)) for each in own)
            need(known, f"{call.name}() with {name}=")
    arguments = tuple((n and renamed.get(n, snake(n)), worded(x)) for n, x in call.arguments)
    return Rule(call.name, target, gives, visible=False)(t, Call(call.function, arguments))


def _plain(names: str, target: Callable[..., Any], gives: Type = NOTHING) -> None:
    special(*names.split())(lambda t, call: drawn(t, call, target, gives))


for _name in (
    "abline", "axis", "contour", "grid", "image", "legend", "matplot", "mtext", "pie", "polygon",
    "dotchart", "qqline", "rect", "rug", "segments", "title",
):  # fmt: skip
    _plain(_name, getattr(rlike, _name))
_plain("barplot", rlike.barplot, UNKNOWN)
_plain("qqnorm", rlike.qqnorm, UNKNOWN)


def _formula(t: Translator, call: Call) -> tuple[list[Node], Call] | None:
    """Return a formula's sides, and the call's options. They all see the columns of `data`."""
    given, dots = matched(call, "formula", "data", "...")
    if not (sides := operands_of(given.get("formula"), "~")):
        return None
    data, subset = given.get("data"), dict(dots).get("subset")
    if subset is not None:
        need(data is not None, f"{call.name}() with subset=")
        data = call_of("subset", data, subset)  # type: ignore[arg-type]
    need(all(name for name, _ in dots), f"this {call.name}()")

    def seen(node: Node) -> Node:
        return node if data is None or isinstance(node, Constant) else call_of("with", data, node)

    terms = [
        term
        for side in sides
        for part in terms_of(side)
        for term in operands_of(part, "*", ":") or [part]
    ]
    need(Name(".") not in terms, f"{call.name}() of a formula with a dot")
    options = [(name, seen(x) if name in PEN else x) for name, x in dots if name != "subset"]
    return terms, Call(call.function, (*((None, seen(term)) for term in terms), *options))


@special("plot")
def plot(t: Translator, call: Call) -> Code:
    if found := _formula(t, call):
        terms, call = found
        need(len(terms) == 2, "plot() of this formula")
        return drawn(t, _titled(call, xlab=terms[1], ylab=terms[0]), rlike.plot_against)
    given, _ = matched(call, "x", "y", "...")
    need("x" in given, "this plot()")
    kind = t.type_of(given["x"]).kind
    if "y" in given:
        return drawn(t, _titled(call, xlab=given["x"], ylab=given["y"]), rlike.plot)
    return drawn(t, call if kind else _titled(call, xname=given["x"]), rlike.plot)


@special("lines", "points", "text")
def addition(t: Translator, call: Call) -> Code:
    if found := _formula(t, call):
        y, x, *options = found[1].arguments
        call = Call(call.function, (x, y, *options))
    return drawn(t, call, getattr(rlike, call.name))


@special("hist")
def hist(t: Translator, call: Call) -> Code:
    given, dots = matched(call, "x", "...")
    code = drawn(t, _titled(call, xname=given["x"]), rlike.hist, UNKNOWN)
    return replace(code, visible="plot" in dict(dots))


@special("boxplot")
def boxplot(t: Translator, call: Call) -> Code:
    if found := _formula(t, call):
        terms, call = found
        need(len(terms) > 1, "boxplot() of this formula")
        sides = ("ylab", "xlab") if "horizontal" not in dict(call.arguments) else ("xlab", "ylab")
        groups = call_of("list", *call.operands[1 : len(terms)])
        parts = call.arguments[0], ("by", groups), *call.arguments[len(terms) :]
        right = terms[1] if len(terms) == 2 else call_of(":", *terms[1:3])
        call = _titled(
            Call(call.function, parts), **dict(zip(sides, (terms[0], right), strict=True))
        )
    return drawn(t, call, rlike.boxplot, UNKNOWN)


@special("mosaicplot", "spineplot")
def mosaic(t: Translator, call: Call) -> Code:
    if found := _formula(t, call):
        terms, call = found
        need(len(terms) == 2, f"{call.name}() of this formula")
        values, options = call.operands[:2], call.arguments[2:]
        if call.name == "spineplot":
            call = Call(call.function, ((None, values[1]), (None, values[0]), *options))
            return drawn(t, _titled(call, xlab=terms[1], ylab=terms[0]), rlike.spineplot)
        call = Call(call.function, ((None, call_of("table", *values)), *options))
        call = _titled(call, xlab=terms[0], ylab=terms[1])
    return drawn(t, call, getattr(rlike, call.name))


@special("pairs")
def pairs(t: Translator, call: Call) -> Code:
    if found := _formula(t, call):
        terms, call = found
        named = tuple(zip(map(deparse, terms), call.operands, strict=False))
        table = Call(Name("data.frame"), named)
        call = Call(call.function, ((None, table), *call.arguments[len(terms) :]))
    return drawn(t, without(t, call, ("upper.panel", "lower.panel")), rlike.pairs)


@special("curve")
def curve(t: Translator, call: Call) -> Code:
    body = matched(call, "expr", "...")[0]["expr"]
    value = call_of(body.name, Name("x")) if isinstance(body, Name) else body
    shown = Function((("x", EMPTY),), value)
    arguments = tuple((name, shown if node is body else node) for name, node in call.arguments)
    return drawn(t, _titled(Call(call.function, arguments), ylab=value), rlike.curve)


@special("missmap")
def missmap(t: Translator, call: Call) -> Code:
    t.unchecked("a plot")
    given, dots = matched(call, "obj", "...")
    options = kept(t, dots, {name for name, _ in dots if name} - {"main", "col"})
    return drawn(t, Call(call.function, (*given.items(), *options)), rlike.missmap)


@special("md.pattern")
def patterns(t: Translator, call: Call) -> Code:
    code = Rule(call.name, rlike.md_pattern)(t, without(t, call, {"rotate.names"}))
    if dict(call.arguments).get("plot") not in (Constant("logical", False), Name("F")):
        t.notes.draws = True
        t.unchecked("a plot")
    return code


@special("corrgram")
def corrgram(t: Translator, call: Call) -> Code:
    t.unchecked("a plot")
    given, dots = matched(call, "x", "...")
    need("cor.method" not in dict(dots), "corrgram() with cor.method=")
    options = kept(t, dots, {name for name, _ in dots if name} - {"main"})
    return drawn(t, Call(call.function, (*given.items(), *options)), rlike.corrgram)


@special("corrplot", "corrplot.mixed")
def corrplot(t: Translator, call: Call) -> Code:
    t.unchecked("a plot")
    given, dots = matched(call, "corr", "method", "type", "...")
    titles = [("main", node) for name, node in dots if name in ("title", "main")]
    kept(t, dots, {name for name, _ in dots if name} - {"title", "main"})
    return drawn(t, Call(call.function, (*given.items(), *titles)), rlike.corrplot)


@special("box")
def box(t: Translator, call: Call) -> Code:
    """Every plot has its box already."""
    t.leave_out(*(f"{name or 'which'}=" for name, _ in call.arguments))
    return DONE


@special("par")
def par(t: Translator, call: Call) -> Code:
    names = {name for name, _ in call.arguments if name}
    rest = without(t, call, names - {"mfrow", "mfcol", "new"})
    return Rule("par", rlike.par, visible=False)(t, rest)


@special("layout")
def layout(t: Translator, call: Call) -> Code:
    t.unchecked("a plot")
    given, dots = matched(call, "mat", "...")
    for name, _ in dots:
        t.leave_out(f"{name or 'widths'}=")
    return invoke(rlike.layout, t.expression(given["mat"]), gives=NOTHING)


@special(*DEVICES)
def device(t: Translator, call: Call) -> Code:
    target = rlike.pdf if call.name in ("pdf", "svg", "postscript") else rlike.png
    own = ("file", "filename", "width", "height", "units", "res")
    call = without(t, call, {name for name, _ in call.arguments if name and name not in own})
    first = "file" if target is rlike.pdf else "filename"
    renamed = dict.fromkeys(own[:2], first)
    return Rule(call.name, target, NOTHING, renamed, reads={first: path})(t, call)


@special("dev.copy", "dev.print")
def dev_copy(t: Translator, call: Call) -> Code:
    t.unchecked("a plot", prints_otherwise=True)
    given, dots = matched(call, "device", "...")
    need(getattr(given.get("device"), "name", "") in DEVICES, f"this {call.name}()")
    opened = invoke(rlike.dev_copy, device(t, Call(given["device"], tuple(dots))), gives=NOTHING)
    if call.name == "dev.copy":
        return opened
    t.emit(lines("X", X=opened))
    return invoke(rlike.dev_off, gives=NOTHING)


@special("dev.off", "graphics.off")
def dev_off(t: Translator, call: Call) -> Code:
    t.unchecked("a plot", prints_otherwise=True)
    return invoke(rlike.dev_off, gives=NOTHING)


rows(
    Rule("density", rlike.density),
    Rule("pretty", rlike.pretty),
    Rule("boxplot.stats", rlike.boxplot_stats),
    Rule("rgb", rlike.rgb),
    Rule("gray grey", rlike.gray),
    Rule("gray.colors grey.colors", rlike.gray_colors),
    Rule("adjustcolor alpha", rlike.adjustcolor),
    Rule("jitter", rlike.jitter),
    Rule("rainbow", rlike.rainbow),
    Rule("heat.colors", rlike.heat_colors),
    Rule("terrain.colors", rlike.terrain_colors),
    Rule("topo.colors", rlike.topo_colors),
    Rule("cm.colors", rlike.cm_colors),
    Rule("colorRampPalette", rlike.color_ramp_palette),
    Rule("brewer.pal", rlike.brewer_pal),
    Rule("percent", rlike.percent),
    Rule("comma", rlike.comma),
    Rule("dollar", rlike.dollar),
    Rule("percent_format label_percent", rlike.label_percent),
    Rule("comma_format label_comma", rlike.label_comma),
    Rule("dollar_format label_dollar", rlike.label_dollar),
)
