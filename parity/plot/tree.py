"""Draw a tree in the manner of R's rpart.plot package."""

from __future__ import annotations

from collections.abc import Iterable
from numbers import Real
from typing import Any

from matplotlib.axes import Axes

from parity.base.atomic_write import PathLike
from parity.base.errors import ControlError
from parity.models.rpart.model import Tree
from parity.models.rpart.text.labels import whole_argument
from parity.plot import canvas
from parity.plot.canvas import Picture, check_target
from parity.plot.paint import paint
from parity.plot.palettes import Fills, Palette, box_fills
from parity.plot.placement import BOX, NOTE, TAG, TITLE, Label, Layout, Scene
from parity.plot.wording import MANY_CLASSES, Drawn, Wording, tree_of, wrapped

#: A picture of this many leaves is over ten metres wide.
MAX_LEAVES = 1000
_MAX_ZOOM = 20


def rpart_plot(
    fit: Drawn,
    type: int = 2,
    extra: int | str = "auto",
    *,
    under: bool = False,
    nn: bool = False,
    yesno: int = 1,
    fallen_leaves: bool = True,
    digits: int = 2,
    varlen: int = 0,
    faclen: int = 0,
    roundint: bool = False,
    cex: float | None = None,
    tweak: float = 1,
    box_palette: Palette = "auto",
    box_col: Palette = None,
    legend: bool = True,
    main: str | None = None,
    mark: int | Iterable[int] | None = None,
    path: int | None = None,
    ax: Axes | None = None,
    file: PathLike | None = None,
) -> Picture:
    """Draw a tree with coloured boxes. A row for which a split's condition holds goes left.

    Parameters
    ----------
    fit : Tree, DevianceTree, RpartClassifier or RpartRegressor
        Of any method, or a view of a scikit-learn tree.
    type : {0, 1, 2, 3, 4, 5}
        0: boxes at the leaves only. 1: at every node, below its split. 2: above its split.
        3: a label on each branch, and boxes at the leaves. 4: the same with every box.
        5: as 3, with the name of the variable in a box at each split.
    extra : int or "auto"
        What a box shows below the fitted value. 0: nothing. 1: rows, per class or after the
        events. 2: correct rows, or events. 3: wrong rows. 4: each class's probability. 6: the
        second class's. 8: the fitted class's. 9, 10: as 4 and 6, but as shares of all rows. 5, 7,
        11: as 4, 6 and 10, without the class. Add 100 for the node's percentage of the rows.
    under : bool
        Put what `extra` adds under the box.
    nn : bool
        Show the node numbers.
    yesno : {0, 1, 2}
        Write yes and no at no split, at the first or at all. For types 0 to 2.
    fallen_leaves : bool
        Put every leaf at the bottom.
    digits : int
        Significant digits in the boxes. Cuts have at least 4. 0 means 7, and a sign is ignored.
    varlen : int
        Abbreviate variables and classes to this length, or cut them short if it is negative.
        0 keeps them whole.
    faclen : int
        The same for levels, but 1 gives the letters a, b, c.
    roundint : bool
        In a column of whole numbers, show ``< 3`` in place of ``< 2.5``.
    cex, tweak : float
        Each multiplies the size of the text. In `ax`, it grows only as far as there is room.
    box_palette : str, list of str or None
        "auto", a palette of rpart.plot such as "Blues", "GnRd" or "-RdYlGn", a matplotlib
        colormap, a colour, or None for white. A list has a colour or palette for each class, or
        colours from the lowest values to the highest.
    box_col : str or list of str
        A colour for each row of `frame`, in place of the palette.
    legend : bool
        Say below the tree what the boxes show.
    main : str
        A title.
    mark : int or list of int
        The numbers of nodes to outline in red.
    path : int
        The number of a node. The way to it from the root is drawn in red.
    ax : matplotlib Axes
        Where to draw. By default a new figure, as large as the tree needs.
    file : path
        Also save the figure, as .png, .svg or .pdf.

    Returns
    -------
    Figure
        The figure of `ax`, or a new one that also has ``save(file)`` and ``svg()``.

    Examples
    --------
    >>> import parity
    >>> fit = parity.rpart("medv ~ rm + lstat", parity.load_dataset("boston"), xval=0)
    >>> "rm &lt; 6.941" in parity.rpart_plot(fit, main="Boston", mark=[2]).svg()
    True
    """
    fit = drawable(fit)
    wording = Wording(fit, extra, digits, faclen, varlen, bool(roundint))
    type, yesno = whole_argument("type", type, 0, 5), whole_argument("yesno", yesno, 0, 2)
    finish = Finish(fit, cex, tweak, main, mark, path, ax, file)
    fills = box_fills(fit, box_palette, box_col)
    layout = Layout(wording, fills.nodes, type, bool(fallen_leaves), bool(nn), bool(under), yesno)
    scene = layout.scene()
    if legend:
        _add_legend(scene, wording, fills)
    # In type 3 a split has no label but those of its two branches, and the path takes only one.
    return finish(scene, splits_on_path=type != 3)


def prp(fit: Drawn, type: int = 0, extra: int | str = 0, **options: Any) -> Picture:
    """Draw a tree plainly: splits, and white leaves at their own depth.

    It is `rpart_plot` with other defaults, and takes the same arguments.

    Examples
    --------
    >>> import parity
    >>> fit = parity.rpart("medv ~ rm", parity.load_dataset("boston"), maxdepth=1, xval=0)
    >>> [text.get_text() for text in parity.prp(fit).axes[0].texts]
    ['rm < 6.941', 'yes', 'no', '20', '37']
    """
    plain: dict[str, Any] = {"fallen_leaves": False, "box_palette": None, "legend": False}
    return rpart_plot(fit, type, extra, **plain | options)


def drawable(fit: Drawn) -> Tree:
    tree = tree_of(fit)
    if tree.n_leaves > MAX_LEAVES:
        raise ControlError(
            f"the tree has {tree.n_leaves:,} leaves, and a picture holds at most {MAX_LEAVES:,}; "
            "prune it, or export it as DOT"
        )
    return tree


class Finish:
    """Checks the arguments that every picture of a tree has, and then paints a scene by them."""

    def __init__(
        self,
        fit: Tree,
        cex: float | None,
        tweak: float,
        main: str | None,
        mark: int | Iterable[int] | None,
        path: int | None,
        ax: Axes | None,
        file: PathLike | None,
    ) -> None:
        self.zoom = _zoom("cex", 1 if cex is None else cex) * _zoom("tweak", tweak)
        check_target(ax, file)
        self.main, self.ax, self.file = main, ax, file
        self.positions = set() if mark is None else set(fit.positions(mark))
        self.way = [] if path is None else _way_to(fit, path)
        self.leaf = [at for at in self.way if fit.is_leaf[at]]

    def __call__(self, scene: Scene, splits_on_path: bool = True) -> Picture:
        marked = _marked(scene, self.positions.union(self.way if splits_on_path else self.leaf))
        if self.main:
            width = max(_room(scene, 8), 30)
            lines = [line for part in str(self.main).split("\n") for line in wrapped(part, width)]
            scene.add_row([Label(tuple(lines), TITLE)], above=True, gap=8)
        return canvas.finish(paint(scene, self.ax, marked, self.way, self.zoom), self.file)


def _zoom(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 1 / _MAX_ZOOM <= float(value) <= _MAX_ZOOM:
        raise ControlError(f"{name} must be from {1 / _MAX_ZOOM} to {_MAX_ZOOM}, not {value!r}")
    return float(value)


def _way_to(fit: Tree, node: int) -> list[int]:
    """Return the positions of a node and of all above it."""
    if isinstance(node, Iterable):
        raise ControlError(f"path must be the number of the one node where it ends, not {node!r}")
    way = fit.positions(node)
    while way[-1]:
        way.append(int(fit.parent[way[-1]]))
    return way


def _marked(scene: Scene, positions: set[int]) -> set[Label]:
    """Return the box of each of these nodes or, where it has none, its split's labels."""
    own = [label for label in scene.labels if label.node in positions]
    boxed = {label.node for label in own if label.style is BOX}
    return {label for label in own if label.style is BOX or label.node not in boxed}


def _add_legend(scene: Scene, wording: Wording, fills: Fills) -> None:
    key = Label(wrapped(wording.key(), max(_room(scene, 4.6), 64)), NOTE)
    scene.add_row([key], above=False, gap=8)
    if 2 < len(fills.classes) <= MANY_CLASSES:
        colours = enumerate(fills.classes)
        tags = [Label(wording.class_name(code), TAG, fill=colour) for code, colour in colours]
        scene.add_row(tags, above=False, gap=3)


def _room(scene: Scene, points_per_character: float) -> int:
    """Return about how many characters fit across the scene."""
    left, right, _, _ = scene.bounds()
    return int((right - left) / points_per_character)
