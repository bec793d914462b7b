"""ggplot2. Each part of a chart keeps its name, in `rlike.charts.gg`."""

import ast
from collections.abc import Sequence
from importlib.util import find_spec

from parity.porting.rlike.charts.grammar import AESTHETICS, GEOMS, LEGENDS, NO_PLOTNINE, STATS
from parity.porting.rules.charts.aesthetics import facet_variables, gg, mapping, spelled
from parity.porting.rules.charts.options import worded
from parity.porting.translate.code import NOTHING, Code, Type, Untranslatable, literal, need
from parity.porting.translate.functions import function
from parity.porting.translate.lab_syntax import word
from parity.porting.translate.readers import path
from parity.porting.translate.rule_table import invoke, matched, snake, special
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.expression import Argument, Call, Constant, Name, Node, operands_of

CHART, PART = Type(kind="ggplot"), Type(kind="ggplot part")
_LAYER_OPTIONS = (
    *AESTHETICS, "data", "stat", "geom", "position", "inherit.aes", "show.legend", "orientation",
    "binwidth", "bins", "breaks", "center", "boundary", "closed", "bw", "adjust", "kernel", "n",
    "trim", "coef", "notch", "varwidth", "outlier.color", "outlier.shape", "outlier.size",
    "outlier.alpha", "height", "hjust", "vjust", "nudge_x", "nudge_y", "angle", "direction", "se",
    "level", "span", "fullrange",
)  # fmt: skip
#: A layer with one of these would show other data.
_UNKNOWN_OPTIONS = ("fun.args", "bounds", "just", "parse", "outliers", "pad", "origin", "right")
_TICKS = ("name", "breaks", "labels", "limits", "guide")
_AXIS = (*_TICKS, "trans", "expand")
#: By the end of a scale's name, its own options, which come before the others.
_SCALES = {
    "manual": ("values",), "discrete": (), "hue": (), "continuous": ("low", "high", "range"),
    "": ("range",), "brewer": ("palette", "direction"), "distiller": ("palette",),
    "grey": ("start", "end"), "gradient": ("low", "high"), "identity": (), "gradientn": ("colors",),
    "gradient2": ("low", "mid", "high", "midpoint"), "viridis_d": (), "viridis_c": (),
}  # fmt: skip
_THEMES = ("bw", "classic", "minimal", "light", "dark", "gray", "grey", "linedraw", "void")
#: The looks of ggthemes and of other packages, which plotnine lacks.
_STYLES = (
    "few", "economist", "economist_white", "wsj", "tufte", "fivethirtyeight", "solarized", "excel",
    "solarized_2", "stata", "hc", "igray", "pander", "gdocs", "calc", "base", "par", "clean", "map",
    "solid", "foundation", "tableau", "colorblind", "ptol", "canva", "viridis", "ipsum", "pubr",
    "cowplot", "test", "jco", "npg",
)  # fmt: skip
_FOREIGN = {
    f"{family}_{style}"
    for family in ("theme", "scale_fill", "scale_color", "scale_colour")
    for style in _STYLES
} | {"theme_update", "annotation_logticks", "scale_x_date", "scale_size_area", "plot_layout"}
_ELEMENTS = {
    "element_text": ("size", "angle", "color", "face", "hjust"),
    "element_rect": ("fill", "color"), "element_line": ("color",), "element_blank": (),
}  # fmt: skip
_THEMEABLE = (
    "text", "legend.position", "legend.title", "legend.text", "legend.key", "legend.background",
    "plot.title", "plot.subtitle", "plot.caption", "plot.background", "panel.background",
    "panel.border", "panel.grid", "panel.grid.major", "panel.grid.minor", "strip.background",
    *(
        f"{part}{side}"
        for part in ("axis.text", "axis.title", "axis.line", "axis.ticks", "strip.text")
        for side in ("", ".x", ".y")
    ),
    *(f"panel.grid.{part}.{side}" for part in ("major", "minor") for side in "xy"),
)  # fmt: skip
#: By name: the leading parameters, which are all that is kept.
_SIMPLE = {
    "coord_flip": ("xlim", "ylim"), "coord_cartesian": ("xlim", "ylim"),
    "coord_fixed": ("ratio", "xlim", "ylim"), "expand_limits": ("x", "y"),
    "position_dodge": ("width", "preserve"), "position_identity": (),
    "position_dodge2": ("width", "preserve", "padding", "reverse"), "position_nudge": ("x", "y"),
    "position_stack": ("vjust", "reverse"), "position_fill": ("vjust", "reverse"),
    "position_jitter": ("width", "height"),
    **{f"theme_{name}": ("base_size",) for name in _THEMES}, **_ELEMENTS,
}  # fmt: skip


def _named(call: Call, *leading: str) -> dict[str, Node]:
    """Return all arguments by name, in ggplot2's usual spelling."""
    call = Call(call.function, tuple((n and spelled(n), node) for n, node in call.arguments))
    given, dots = matched(call, *leading, "...")
    need(all(name for name, _ in dots), f"this {call.name}()")
    return given | {name: node for name, node in dots if name}


def _chosen(t: Translator, given: dict[str, Node], known: Sequence[str]) -> dict[str, Code]:
    known = [n for n in known if not operands_of(given.get(n), "rel", "unit", "margin")]
    for name in given:
        if name not in known and name != "na.rm":
            t.leave_out(f"{name}=")
    return {snake(name): t.expression(worded(x)) for name, x in given.items() if name in known}


def _part(name: str, /, *values: Code, **options: Code) -> Code:
    return invoke(gg(name.replace("colour", "color")), *values, dots=options.items(), gives=PART)


def _need_plotnine(t: Translator) -> None:
    if find_spec("plotnine") is None:
        raise Untranslatable(NO_PLOTNINE)
    t.notes.draws = True


@special("ggplot")
def ggplot(t: Translator, call: Call) -> Code:
    _need_plotnine(t)
    given = _named(call, "data", "mapping")
    for option in given.keys() & {"plotType", "highlight", "output"}:  # caret's, for a model.
        need(False, f"ggplot() with {option}=")
    parts = [t.expression(given.pop(name)) for name in ("data", "mapping") if name in given]
    options = _chosen(t, given, ("top", "metric"))
    return invoke(gg("ggplot"), *parts, dots=options.items(), gives=CHART)


def _is_chart(t: Translator, node: Node) -> bool:
    if sides := operands_of(node, "+", "|", "/", "("):
        return any(_is_chart(t, side) for side in sides)
    name = node.name if isinstance(node, Call) and not t.is_function(node.name) else ""
    is_part = name.partition("_")[0] in ("geom", "stat", "facet", "coord", "theme", "scale")
    others = ("ggplot", "qplot", "aes", "labs", "xlab", "ylab", "ggtitle", "guides", "annotate")
    is_named = name in (*others, "xlim", "ylim") or (is_part and name != "scale")
    return is_named or t.type_of(node).kind in (CHART.kind, PART.kind)


@special("+", "|", "/", when=lambda t, call: len(call.operands) == 2 and _is_chart(t, call))
def addition(t: Translator, call: Call) -> Code:
    left, right = call.operands
    chart = t.expression(left)
    if isinstance(right, Call) and right.name in _FOREIGN and not t.is_function(right.name):
        t.leave_out(f"{right.name}()")
        return chart
    operator = {"+": ast.Add, "|": ast.BitOr, "/": ast.Div}[call.name]
    t.notes.draws = True
    type = PART if chart.type == PART else CHART
    return Code(ast.BinOp(chart.tree, operator(), t.expression(right).tree), type)


@special(*_FOREIGN)
def foreign(t: Translator, call: Call) -> Code:
    t.leave_out(f"{call.name}()")
    return _part("theme")


@special(*_SIMPLE, "coord_equal")
def simple(t: Translator, call: Call) -> Code:
    name = call.name.replace("coord_equal", "coord_fixed")
    leading = () if name in _ELEMENTS else _SIMPLE[name]
    return _part(name, **_chosen(t, _named(call, *leading), _SIMPLE[name]))


def _smoother(given: dict[str, Node]) -> dict[str, Code]:
    formula, method = given.pop("formula", None), given.pop("method", Name("auto"))
    is_straight = formula is None or operands_of(formula, "~") in ([Name("y"), Name("x")], [])
    need(is_straight and word(method) in ("auto", "lm", "glm", "loess"), "this smoother")
    options = {"method": literal(word(method))} if word(method) != "auto" else {}
    if isinstance(more := given.pop("method.args", None), Call):
        family = dict(more.arguments).get("family")
        name = family and (family.name if isinstance(family, Call) else word(family))
        need(name == "binomial" and len(more.arguments) == 1, "this smoother")
        options["family"] = literal("binomial")
    return options


def _layer(t: Translator, name: str, given: dict[str, Node], *values: Code) -> Code:
    for option in given.keys() & _UNKNOWN_OPTIONS:
        need(False, f"{name}() with {option}=")
    for option, known in (("stat", STATS), ("geom", GEOMS)):
        need(option not in given or word(given[option]) in known, f"{name}() with this {option}")
    need(word(given.pop("fun.data", Name("mean_se"))) == "mean_se", "this summary")
    if "mapping" in given:
        values += (t.expression(given.pop("mapping")),)
    options = {}
    if name.endswith("smooth") or word(given.get("stat", Name(""))) == "smooth":
        options = _smoother(given)
    for option in ("fun", "fun.min", "fun.max"):
        if option in given:
            options[snake(option)] = function(t, given.pop(option))
    return _part(name, *values, **_chosen(t, given, _LAYER_OPTIONS), **options)


@special(*(f"geom_{name}" for name in GEOMS), *(f"stat_{name}" for name in STATS))
def layer(t: Translator, call: Call) -> Code:
    if call.name.startswith("geom"):  # Only stat_summary() still heeds this old name.
        kept = tuple((name, node) for name, node in call.arguments if name != "fun.y")
        if len(kept) < len(call.arguments):
            t.leave_out("fun.y=")
        call = Call(call.function, kept)
    return _layer(t, call.name, _named(call, "mapping", "data"))


@special("annotate")
def annotate(t: Translator, call: Call) -> Code:
    given = _named(call, "geom", "x", "y")
    need(word(geom := given.pop("geom")) in GEOMS, "this annotation")
    return _layer(t, "annotate", given, t.expression(geom))


@special("labs", "ggtitle", "xlab", "ylab")
def labs(t: Translator, call: Call) -> Code:
    if call.name == "labs":
        if inner := next((x for x in call.operands if operands_of(x, "list")), None):
            call = inner  # type: ignore[assignment]
        given = _named(call, "title")
    else:
        own = "title" if call.name == "ggtitle" else call.name[0]
        given = {
            own if n == "label" else n: x for n, x in _named(call, "label", "subtitle").items()
        }
    return _part("labs", **_chosen(t, given, ("x", "y", "title", "subtitle", "caption", *LEGENDS)))


@special("xlim", "ylim")
def limits(t: Translator, call: Call) -> Code:
    return _part(call.name, *map(t.expression, call.operands))


def _scale_names() -> dict[str, tuple[str, ...]]:
    kinds = ("continuous", "discrete", "log10", "sqrt", "reverse")
    axes = {f"scale_{axis}_{kind}": _AXIS for axis in "xy" for kind in kinds}
    return axes | {
        f"scale_{name}_{kind}".rstrip("_"): (
            *_TICKS,
            *own,
            *["na.value"] * (name in ("fill", "color", "colour")),
        )
        for name in (*LEGENDS, "colour")
        for kind, own in _SCALES.items()
    }


_SCALE_OPTIONS = _scale_names()


@special(*_SCALE_OPTIONS)
def scale(t: Translator, call: Call) -> Code:
    given = _named(call, "name", "breaks", "labels", "limits")
    need("oob" not in given, f"{call.name}() with oob=")
    options = {}
    for name, node in list(given.items()):
        is_function = operands_of(node, "::") or (
            isinstance(node, Name) and not t.is_variable(node.name)
        )
        is_numbered = name == "palette" and isinstance(node, Constant) and not word(node)
        if name == "labels" and is_function:
            options[name] = function(t, given.pop(name))
        elif is_numbered or getattr(node, "name", "") in (
            "waiver", "pretty_breaks", "breaks_pretty", "expansion", "expand_scale", "guide_legend",
            "guide_colourbar", "guide_colorbar", "guide_axis",
        ):  # fmt: skip
            t.leave_out(f"{name}=")
            del given[name]
    return _part(call.name, **_chosen(t, given, _SCALE_OPTIONS[call.name]), **options)


@special("facet_wrap", "facet_grid")
def facet(t: Translator, call: Call) -> Code:
    is_grid = call.name == "facet_grid"
    given = _named(call, *(("rows", "cols") if is_grid else ("facets", "nrow", "ncol")), "scales")
    need(not given.keys() & {"margins", "drop", "dir", "as.table"}, f"this {call.name}()")
    if is_grid and "facets" in given:
        given["rows"] = given.pop("facets")
    if is_grid and (sides := operands_of(given.get("rows"), "~")):
        del given["rows"]
        given |= dict(zip(("cols", "rows"), sides[::-1], strict=False))
    options: dict[str, Code] = {}
    for side in ("facets", "rows", "cols"):
        if side in given:
            need(
                not isinstance(given[side], Name)
                or not t.is_variable(word(given[side]) or "")
                or is_grid,
                "a computed facet",
            )
            code = facet_variables(t, given.pop(side))
            options |= {side: code} if code.constant != [] else {}
    if word(given.get("labeller", Name(""))) == "label_both":
        del given["labeller"]
        options["labeller"] = literal("label_both")
    return _part(call.name, **options, **_chosen(t, given, ("nrow", "ncol", "scales")))


@special("theme")
def theme(t: Translator, call: Call) -> Code:
    given = _named(call)

    def is_known(name: str, node: Node) -> bool:
        if name == "legend.position":
            return word(node) != "inside"
        return isinstance(node, Call) and node.name in _ELEMENTS

    return _part(
        "theme",
        **_chosen(t, given, [n for n in _THEMEABLE if n in given and is_known(n, given[n])]),
    )


@special("guides")
def guides(t: Translator, call: Call) -> Code:
    given = _named(call)
    hidden = [name for name in LEGENDS if isinstance(given.get(name), Constant | Name)]
    return _part("guides", **_chosen(t, given, hidden))


@special("theme_set")
def theme_set(t: Translator, call: Call) -> Code:
    return invoke(gg("theme_set"), t.expression(call.operands[0]), gives=NOTHING)


@special("qplot")
def qplot(t: Translator, call: Call) -> Code:
    _need_plotnine(t)
    given = _named(call, "x", "y")
    need("x" in given and "log" not in given, "this qplot()")
    data, facets = given.pop("data", None), given.pop("facets", None)
    geom = given.pop("geom", None)
    names = [word(x) for x in operands_of(geom, "c") or [geom]] if geom else ["point"]
    if geom is None and "y" not in given:
        names = ["auto"]
    extras: list[tuple[str, tuple[Argument, ...]]] = [
        ({"main": "ggtitle"}.get(name, name), ((None, given.pop(name)),))
        for name in ("main", "xlab", "ylab", "xlim", "ylim")
        if name in given
    ]
    if facets is not None:
        extras.append(
            (
                "facet_grid" if len(operands_of(facets, "~")) == 2 else "facet_wrap",
                ((None, facets),),
            )
        )
    mapped = {n: x for n, x in given.items() if n in AESTHETICS and not operands_of(x, "I")}
    options = {n: x for n, x in given.items() if n not in mapped}
    parts = [] if data is None else [t.expression(data)]
    chart = invoke(gg("ggplot"), *parts, mapping(t, mapped)).tree
    for name in names:
        need(name in (*GEOMS, "auto"), "qplot() with this geom")
        chart = ast.BinOp(chart, ast.Add(), _layer(t, f"geom_{name}", dict(options)).tree)
    for name, arguments in extras:
        chart = ast.BinOp(chart, ast.Add(), t.expression(Call(Name(name), arguments)).tree)
    return Code(chart, CHART)


@special("grid.arrange", "multiplot", "plot_grid", "ggarrange")
def page(t: Translator, call: Call) -> Code:
    _need_plotnine(t)
    spellings = {"cols": "ncol", "plotlist": "grobs", "main": "top"}
    given = {spellings.get(name, name): node for name, node in call.arguments if name}
    if isinstance(top := given.get("top"), Call) and top.name in ("textGrob", "text_grob"):
        given["top"] = top.operands[0]
    options = _chosen(t, given, ("nrow", "ncol", "top", "grobs"))
    if call.name == "multiplot":
        options = {"ncol": literal(1)} | options | {"by_column": literal(True)}
        t.unchecked("a page of charts", prints_otherwise=True)
    charts = [t.expression(node) for name, node in call.arguments if not name]
    if call.name in ("plot_grid", "ggarrange"):
        return invoke(gg("plot_grid"), *charts, dots=options.items(), gives=CHART)
    return invoke(gg("grid_arrange"), *charts, dots=options.items(), gives=NOTHING)


@special("ggsave")
def ggsave(t: Translator, call: Call) -> Code:
    _need_plotnine(t)
    t.unchecked("a plot")
    given = _named(call, "filename", "plot")
    need("filename" in given and "path" not in given, "this ggsave()")
    file = path(t, given.pop("filename"))
    if isinstance(last := given.get("plot"), Call) and last.name == "last_plot":
        del given["plot"]
    options = _chosen(t, given, ("plot", "width", "height", "units", "dpi"))
    return invoke(gg("ggsave"), file, dots=options.items(), gives=NOTHING)
