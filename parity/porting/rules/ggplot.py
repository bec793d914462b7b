"""The simplest ggplot2 charts: a few kinds of layer on one pair of axes."""

from parity.porting.rules.charts import drawing
from parity.porting.rules.operators import arithmetic
from parity.porting.translate.code import Action, Code
from parity.porting.translate.forms import is_name, need
from parity.porting.translate.rule_registry import match_arguments, rule
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import Call, Node, operands_of

_LAYERS = {
    "geom_point": "plt.scatter({x}, {y})",
    "geom_line": "plt.plot({x}, {y})",
    "geom_col": "plt.bar({x}, {y})",
    "geom_histogram": "plt.hist({x}, bins=30)",
    "geom_bar": "{x}.value_counts().sort_index().plot.bar()",
    "geom_boxplot": "pd.DataFrame({{'x': {x}, 'y': {y}}}).boxplot('y', by='x', ax=plt.gca())",
    "geom_label": "plt.scatter({x}, {y}, s=0)\n"
    "for {spot} in zip({x}, {y}, {label}):\n    plt.text(*{spot})",
}
# The same with a colour for each value of a column.
_EACH = "for {key}, {part} in {groups}:\n    "
_COLOURED = {
    "geom_point": _EACH + "plt.scatter({x}, {y}, label={key})\nplt.legend()",
    "geom_line": _EACH + "plt.plot({x}, {y}, label={key})\nplt.legend()",
    "geom_bar": "pd.crosstab({x}, {colour}).plot.bar(stacked=True, ax=plt.gca())",
}
_COLOURS = ("color", "colour", "col", "fill")
_LAYERS["geom_text"] = _LAYERS["geom_label"]
_LABELS = {"ggtitle": "main", "xlab": "xlab", "ylab": "ylab"}
_LABS = {"title": "main", "x": "xlab", "y": "ylab"}


def _terms(node: Node) -> list[Node]:
    sides = operands_of(node, "+")
    return [*_terms(sides[0]), sides[1]] if len(sides) == 2 else [node]


def _mapping(node: Node | None) -> dict[str, Node]:
    if node is None:
        return {}
    need(isinstance(node, Call) and node.name == "aes", "this chart")
    assert isinstance(node, Call)
    matched, others = match_arguments(node.arguments, ["x", "y"], ["label", *_COLOURS])
    need(not others, "a chart that maps sizes, shapes or groups")
    return matched


def _layer(t: Translator, geom: str, name: str, data: Code, mapping: dict[str, Node]) -> str:
    spare = {wish: t.names.spare(wish) for wish in ("spot", "key", "part")}

    def columns(table: str) -> dict[str, str]:
        with t.binding(table, data.value) as bound, t.columns_of(bound):
            return {key: f"{t.expression(node)}" for key, node in mapping.items()}

    codes = columns(name)
    colour = next((codes[key] for key in _COLOURS if key in codes), None)
    if colour is None:
        return _LAYERS[geom].format(**codes, **spare)
    need(geom in _COLOURED, f"{geom}() in several colours")
    codes = codes if geom == "geom_bar" else columns(spare["part"])
    given = {"colour": colour, "groups": f"{name}.groupby({colour})"}
    return _COLOURED[geom].format(**(codes | spare | given))


def _chart(t: Translator, start: Call, layers: list[Node]) -> Action:
    given, _ = match_arguments(start.arguments, ["data", "mapping"], [])
    need("data" in given, "a chart without data")
    data, lines = t.expression(given["data"]), ["plt.figure()"]
    name = data.text if is_name(data) else t.names.spare("plotted")
    lines += [] if is_name(data) else [f"{name} = {data}"]
    titles: list[tuple[str | None, Node]] = []
    labels = {}
    for layer in layers:
        need(isinstance(layer, Call), "this chart")
        assert isinstance(layer, Call)
        if layer.name in _LABELS:
            titles.append((_LABELS[layer.name], layer.operands[0]))
        elif layer.name == "labs":
            titles += [(_LABS.get(key or ""), node) for key, node in layer.arguments]
        elif not layer.name.startswith("theme"):
            own, _ = match_arguments(layer.arguments, ["mapping"], ["data", "stat"])
            need(layer.name in _LAYERS and own.keys() <= {"mapping"}, f"this {layer.name}()")
            mapping = _mapping(given.get("mapping")) | _mapping(own.get("mapping"))
            lines.append(_layer(t, layer.name, name, data, mapping))
            labels = {f"{key}lab": deparse(mapping[key]) for key in "xy" if key in mapping}
    return drawing(t, lines, titles, **labels)


@rule("+")
def plus(t: Translator, e1: Node, e2: Node | None = None) -> Code | Action | str:
    first, *layers = _terms(e1)
    if e2 is not None and isinstance(first, Call) and first.name == "ggplot":
        return _chart(t, first, [*layers, e2])
    return arithmetic("+")(t, t.expression(e1), t.optional(e2))
