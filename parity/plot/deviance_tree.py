"""Draw a deviance tree in the manner of R's `plot` and `text` together."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from parity.base.atomic_write import PathLike
from parity.models.common.arguments import choose
from parity.models.common.parts import Floats
from parity.models.tree.model import DevianceTree
from parity.models.tree.parts import Nodes
from parity.models.tree.text import conditions, node_labels
from parity.plot.canvas import Picture
from parity.plot.palettes import Palette, box_fills
from parity.plot.placement import BOX, SPLIT, Label, Scene
from parity.plot.tree import Finish, drawable
from parity.plot.wording import WRAP, wrapped

#: In points: what all the deviance that the longest way down removes is drawn as; the least
#: visible part of a branch; the space between labels; and the step of the outlines.
_HEIGHT, _STUB, _GAP, _STEP = 280.0, 9.0, 6.0, 2.0
#: A small tree has this much space to share out among its nodes.
_SPREAD = 200.0


def plot_tree(
    tree: DevianceTree,
    type: str = "proportional",
    *,
    pretty: int | None = 0,
    label: Any = "yval",
    all: bool = False,
    splits: bool = True,
    digits: int = 4,
    cex: float | None = None,
    box_palette: Palette = "auto",
    main: str | None = None,
    mark: int | Iterable[int] | None = None,
    path: int | None = None,
    ax: Axes | None = None,
    file: PathLike | None = None,
) -> Picture:
    """See `DevianceTree.plot`."""
    nodes, fit = tree.nodes, drawable(tree)
    finish = Finish(fit, cex, 1, main, mark, path, ax, file)
    uniform = choose("type", type, ("proportional", "uniform")) == "uniform"
    fills, questions = box_fills(fit, box_palette).nodes, conditions(tree, pretty)
    above: list[Label | None] = [None] * len(nodes)
    below = above.copy()
    for at in np.flatnonzero(~nodes.is_leaf).tolist() if splits else ():
        text = questions[at + 1]
        above[at] = Label(wrapped(text.replace(",", ", ") if len(text) > WRAP else text), SPLIT, at)
    label = "yval" if label is None and len(nodes) == 1 else label  # Or nothing would be drawn.
    shown = np.flatnonzero(nodes.is_leaf | bool(all)).tolist()
    for at, text in zip(shown, node_labels(tree, label, digits, shown), strict=False):
        below[at] = Label(wrapped(text), BOX, at, fills[at])
    ys = _ys(nodes, above, below, uniform)
    xs, scene = _xs(nodes, above, below, ys), Scene()
    for at, parent in enumerate(nodes.parent.tolist()):
        if split := above[at]:
            scene.labels.append(split.moved(xs[at], ys[at] - split.height / 2 - 0.4))
        if box := below[at]:
            scene.labels.append(box.moved(xs[at], ys[at] + box.height / 2))
        if at:
            scene.lines.append([(xs[parent], ys[parent]), (xs[at], ys[parent]), (xs[at], ys[at])])
    return finish(scene)


Labels = Sequence[Label | None]


def _heights(labels: Labels) -> Floats:
    return np.array([label.height if label else 0.0 for label in labels])


def _ys(nodes: Nodes, above: Labels, below: Labels, uniform: bool) -> Floats:
    """Return how far down each node is. A branch that is too short for its labels is lengthened."""
    inner = np.flatnonzero(~nodes.is_leaf)
    left, right, over = inner + 1, nodes.right[inner], _heights(above)
    needed = _heights(below)[inner] + np.maximum(over[left], over[right]) + _STUB

    def depths(drops: Floats) -> Floats:
        ys = np.zeros(len(nodes))
        for at, drop in zip(inner.tolist(), drops.tolist(), strict=True):
            ys[at + 1] = ys[nodes.right[at]] = ys[at] + drop
        return ys

    if uniform:
        return depths(np.full(len(inner), needed.max(initial=0) + _STUB))
    gains = np.nan_to_num(nodes.dev[inner] - nodes.dev[left] - nodes.dev[right], posinf=0).clip(0)
    return depths(np.maximum(gains / (depths(gains).max() or 1) * _HEIGHT, needed))


def _xs(nodes: Nodes, above: Labels, below: Labels, ys: Floats) -> Floats:
    """Push each pair of subtrees together until they would touch."""
    over, under = _heights(above), _heights(below)
    top, gap = over[0] + _GAP, max(_GAP, _SPREAD / len(nodes))
    steps = int((top + (ys + under).max() + _GAP) / _STEP) + 2
    # Per subtree and step down, how far it reaches to the left and to the right of its root.
    outlines, halves = dict[int, Floats](), np.zeros(len(nodes))
    for at in reversed(range(len(nodes))):
        outline, y = np.full((2, steps), -np.inf), ys[at]
        split, box = (label.width / 2 if label else 0.0 for label in (above[at], below[at]))
        if not nodes.is_leaf[at]:
            left, right = outlines.pop(at + 1), outlines.pop(nodes.right[at])
            halves[at] = half = max((np.max(left[1] + right[0]) + gap) / 2, box + _GAP, 2 * _GAP)
            shift = np.array([[half], [-half]])
            outline = np.maximum(left + shift, right - shift)
        stem = ys[nodes.parent[at]] if at else y
        for start, stop, reach in ((stem, y, 0), (y - over[at], y, split), (y, y + under[at], box)):
            part = outline[:, int((top + start) / _STEP) - 1 : int((top + stop) / _STEP) + 2]
            np.maximum(part, reach, out=part)
        outlines[at] = outline
    xs = np.zeros(len(nodes))
    for at in np.flatnonzero(~nodes.is_leaf).tolist():
        xs[at + 1], xs[nodes.right[at]] = xs[at] - halves[at], xs[at] + halves[at]
    return xs
