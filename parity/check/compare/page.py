"""A comparison as one self-contained web page."""

from dataclasses import dataclass

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from parity.check.compare import report
from parity.check.compare.results import Comparison, TreeComparison
from parity.models.rpart.model import Tree
from parity.plot.tree import rpart_plot

#: A larger tree is drawn with its top levels and the ways to its leading partings, which would
#: otherwise lie out of sight. Without partings it may be wider, and scrolls.
_MOST_LEAVES, _MOST_LEAVES_IF_SAME = 24, 64
_TOP_LEVELS = 3
_LEADING = 8


@dataclass(frozen=True)
class _Drawing:
    name: str
    tree: Tree
    svg: Markup
    #: The picture's own width in points.
    width: float
    shortened: bool


def page(result: Comparison | TreeComparison) -> str:
    """Return the page. It loads nothing and runs no script."""
    whole = result if isinstance(result, Comparison) else None
    pair = result.sklearn if isinstance(result, Comparison) else result
    drawings = [_drawing(pair, side) for side in range(len(pair.trees))]
    environment = Environment(
        loader=PackageLoader("parity.check.compare", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    template = environment.get_template("page.html.j2")
    return template.render(result=result, whole=whole, pair=pair, drawings=drawings, say=report)


def _drawing(pair: TreeComparison, side: int) -> _Drawing:
    tree = shown = pair.trees[side]
    if tree.n_leaves > (_MOST_LEAVES if pair.partings else _MOST_LEAVES_IF_SAME):
        leading = [one.choices[side].node for one in report.leading(pair.partings, _LEADING)]
        ways = {node >> up for node in leading for up in range(node.bit_length())}
        deep = np.flatnonzero(~tree.is_leaf & (tree.depth >= _TOP_LEVELS))
        shown = tree.snip({tree.numbers[position] for position in deep} - ways)
    marked = {one.choices[side].node for one in pair.partings} & set(shown.numbers)
    picture = rpart_plot(shown, nn=True, fallen_leaves=False, mark=marked)
    # The picture's text was escaped when it was written as XML.
    svg, width = Markup(picture.svg()), picture.get_figwidth() * 72
    return _Drawing(pair.names[side], tree, svg, width, shown is not tree)
