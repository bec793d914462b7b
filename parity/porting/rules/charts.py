"""Base graphics and the drawings of trees. What a picture looks like is not checked."""

from parity.porting.translate.code import Action, Code, keywords
from parity.porting.translate.forms import need, series
from parity.porting.translate.rule_registry import RULES, Dots, Rule, rule
from parity.porting.translate.translator import Translator
from parity.porting.translate.values import has_labels, is_grid, is_vector
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import Node, operands_of
from parity.tree.model import Tree

_TITLES = {"main": "title", "xlab": "xlabel", "ylab": "ylabel", "xlim": "xlim", "ylim": "ylim"}
_MARKS = {"p": "o", "l": "-", "b": "o-", "o": "o-"}
_TYPES, _EXTRAS = range(5), [*range(12), *range(100, 112)]


def _verbatim(label: Code) -> str:
    """matplotlib takes what stands between two dollar signs for mathematics."""
    if not isinstance(label.value, str) or label.value.count("$") < 2:
        return label.text
    return (
        repr(label.value.replace("$", r"\$"))
        if label.is_literal
        else rf"{label}.replace('$', r'\$')"
    )


def drawing(t: Translator, lines: list[str], dots: Dots | None = None, **labels: str) -> Action:
    """Return the action for a chart. Of R's options, only titles and limits are carried over."""
    t.draft.outputs.add("plot")
    t.charted = True
    titles = {_TITLES[name]: _verbatim(t.code(repr(label))) for name, label in labels.items()}
    titles |= {
        _TITLES[name]: _verbatim(t.expression(node)) for name, node in dots or () if name in _TITLES
    }
    return Action([*lines, *(f"plt.{function}({code})" for function, code in titles.items())])


def _tree_drawing(
    t: Translator, function: str, tree: Code, dots: Dots, **options: Code | str | None
) -> Action:
    need(isinstance(tree.value, Tree), "drawing this value")
    main = dict(dots).get("main")
    width = min(max(6, round(1.1 * tree.value.n_leaves)), 40)
    height = max(4, round(0.9 * int(tree.value.depth.max()) + 1.5))
    given = keywords(**options, main=t.optional(main))
    lines = [
        f"plt.figure(figsize=({width}, {height}))",
        f"parity.{function}({tree}{given}, ax=plt.gca())",
    ]
    return drawing(t, lines)


def _tree_rule(function: str) -> Rule:
    def translate(
        t: Translator, x: Code, type: Code | None = None, extra: Code | None = None, *, dots: Dots
    ) -> Action:
        type = type if type and type.value in _TYPES else None
        classes = getattr(x.value, "method", "") == "class"
        extra = (
            extra if extra and extra.value in (_EXTRAS if classes else (0, 1, 100, 101)) else None
        )
        flags = {
            n.replace(".", "_"): t.expression(v)
            for n, v in dots
            if n and n in ("nn", "fallen.leaves")
        }
        return _tree_drawing(t, function, x, dots, type=type, extra=extra, **flags)

    return translate


RULES["rpart.plot"], RULES["prp"] = _tree_rule("rpart_plot"), _tree_rule("prp")


@rule("fancyRpartPlot")
def fancy(t: Translator, model: Code, dots: Dots) -> Action:
    return _tree_drawing(t, "rpart_plot", model, dots, nn="True")


@rule("post")
def post(t: Translator, tree: Code, dots: Dots) -> Action:
    return _tree_drawing(t, "rpart_plot", tree, [])


@rule("rsq.rpart")
def r_squared(t: Translator, x: Code) -> Action:
    t.draft.outputs.add("tree text")
    errors = f"1 - {x}.cptable.set_index('nsplit').filter(like='error')"
    return drawing(t, [f"{x}.printcp()", f"({errors}).plot(marker='o', ylabel='R-square')"])


@rule("pairs")
def pairs(t: Translator, x: Code, dots: Dots) -> Action:
    need(x.is_frame, "pairs() of this value")
    return drawing(t, [f"pd.plotting.scatter_matrix({x})"])


@rule("plotcp")
def plotcp(t: Translator, x: Code, dots: Dots) -> Action:
    return drawing(t, ["plt.figure()", f"parity.plotcp({x}, ax=plt.gca())"])


def _points(t: Translator, x: Node, y: Node | None, dots: Dots) -> tuple[str, dict[str, str]]:
    """Return the two coordinates of a chart, and R's labels for them."""
    if len(sides := operands_of(x, "~")) == 2:
        data = y or dict(dots).get("data")
        with t.columns_of(t.expression(data) if data else t.code("{}")):
            return _points(t, sides[1], sides[0], [])
    codes = [t.expression(node) for node in (x, y) if node]
    need(all(is_vector(code.value) or code.is_scalar for code in codes), "plotting this value")
    if y is None:
        need(codes[0].kind in ("integer", "double"), "plotting this value")
        return f"np.arange(1, len({codes[0]}) + 1), {codes[0]}", {"ylab": deparse(x)}
    return f"{codes[0]}, {codes[1]}", {"xlab": deparse(x), "ylab": deparse(y)}


@rule("plot")
def plot(t: Translator, x: Node, y: Node | None = None, *, dots: Dots) -> Action:
    if not operands_of(x, "~"):
        first = t.expression(x)
        if isinstance(first.value, Tree):
            return _tree_drawing(t, "prp", first, dots)
        if y is None and first.is_frame and not first.traits.matrix:
            return pairs(t, first, [])
        if y is None and first.kind == "factor":
            return barplot(t, t.code(f"{first}.value_counts(sort=False)"), dots)
    points, labels = _points(t, x, y, dots)
    kind = dict(dots).get("type")
    mark = _MARKS.get(t.constant(kind) if kind else "p", "o")
    return drawing(t, ["plt.figure()", f"plt.plot({points}, {mark!r})"], dots, **labels)


def _addition(mark: str) -> Rule:
    def translate(t: Translator, x: Node, y: Node | None = None, *, dots: Dots) -> Action:
        need(t.charted, "adding to a chart that was not translated")
        return drawing(t, [f"plt.plot({_points(t, x, y, dots)[0]}, {mark!r})"])

    return translate


RULES["lines"], RULES["points"] = _addition("-"), _addition("o")


@rule("text")
def text(t: Translator, x: Code, dots: Dots) -> Action:
    """The drawing of a tree has its labels already."""
    need(isinstance(x.value, Tree), "text() in a chart")
    return drawing(t, [])


@rule("title")
def title(t: Translator, main: Code, dots: Dots) -> Action:
    need(t.charted, "adding to a chart that was not translated")
    return drawing(t, [f"plt.title({_verbatim(main)})"], dots)


@rule("abline")
def abline(
    t: Translator,
    a: Code | None = None,
    b: Code | None = None,
    h: Code | None = None,
    v: Code | None = None,
    *,
    dots: Dots,
) -> Action:
    need(t.charted and all(x.is_scalar for x in (a, b, h, v) if x), "this abline()")
    lines = [f"plt.axline((0, {a}), slope={b})"] if a else []
    return drawing(
        t, lines + [f"plt.ax{axis}line({at})" for axis, at in (("h", h), ("v", v)) if at]
    )


@rule("hist")
def hist(t: Translator, x: Node, breaks: Code | None = None, *, dots: Dots) -> Action:
    bins = keywords(bins=breaks if breaks and breaks.kind != "text" else None)
    return drawing(t, ["plt.figure()", f"plt.hist({t.expression(x)}{bins})"], dots, xlab=deparse(x))


@rule("barplot")
def barplot(t: Translator, height: Code, dots: Dots, horiz: bool = False) -> Action:
    kind = "barh" if horiz else "bar"
    if is_grid(height.value):
        need(has_labels(height.value), "barplot() of this matrix")
        bars = f"{height}.T.plot.{kind}(stacked=True, ax=plt.gca())"
    else:
        bars = f"{series(t, height)}.plot.{kind}()"
    return drawing(t, ["plt.figure()", bars], dots)


@rule("boxplot")
def boxplot(t: Translator, x: Node, data: Code | None = None, *, dots: Dots) -> Action:
    if len(sides := operands_of(x, "~")) != 2:
        return drawing(t, ["plt.figure()", f"{series(t, t.expression(x))}.plot.box()"], dots)
    value, group = map(deparse, sides)
    need(data and value in data.value and group in data.value, "this boxplot()")
    return drawing(t, [f"{data}.boxplot({value!r}, by={group!r})"], dots)


@rule("dev.off")
def dev_off(t: Translator) -> Action:
    t.draft.outputs.add("plot")
    saved = t.device is not None and t.charted
    return Action([f"plt.savefig({t.device!r})"] if saved else [])
