"""Draw a tree in the manner of R's rpart.plot package."""

from collections.abc import Iterable
from typing import Any

from matplotlib.axes import Axes

from parity.base.atomic_write import PathLike
from parity.base.errors import ControlError
from parity.plot.canvas import Picture, check_target, finish
from parity.plot.colours import box_colours, class_colours
from parity.plot.paint import paint
from parity.plot.placement import BOX, NOTE, TAG, TITLE, Label, Layout, Scene
from parity.plot.wording import MANY_CLASSES, Wording, wrapped
from parity.tree.model import Tree
from parity.tree.text.labels import whole_argument

#: A picture of this many leaves is over ten metres wide.
MAX_LEAVES = 1000


def rpart_plot(
    fit: Tree,
    type: int = 2,
    extra: int | str = "auto",
    *,
    nn: bool = False,
    fallen_leaves: bool = True,
    digits: int = 2,
    faclen: int = 0,
    box_palette: str | None = "auto",
    legend: bool = True,
    main: str | None = None,
    mark: int | Iterable[int] | None = None,
    ax: Axes | None = None,
    file: PathLike | None = None,
) -> Picture:
    """Draw a tree with coloured boxes. A row for which a split's condition holds goes left.

    Parameters
    ----------
    fit : Tree
        Of any method, or a view of a scikit-learn tree.
    type : {0, 1, 2, 3, 4}
        0: boxes at the leaves only. 1: at every node, below its split. 2: above its split.
        3: a label on each branch, and boxes at the leaves. 4: the same with every box.
    extra : int or "auto"
        What a box shows below the fitted value. 0: nothing. 1: rows, per class or after the
        events. 2: correct rows, or events. 3: wrong rows. 4: each class's probability. 6: the
        second class's. 8: the fitted class's. 9, 10: as 4 and 6, but as shares of all rows. 5, 7,
        11: as 4, 6 and 10, without the class. Add 100 for the node's percentage of the rows.
    nn : bool
        Show the node numbers.
    fallen_leaves : bool
        Put every leaf at the bottom.
    digits : int
        Significant digits in the boxes. Cuts have at least 4.
    faclen : int
        Abbreviate levels to this length: 0 not at all, 1 to the letters a, b, c.
    box_palette : str or None
        "auto", the name of a matplotlib colormap, or None for white.
    legend : bool
        Say below the tree what the boxes show.
    main : str
        A title.
    mark : int or list of int
        The numbers of nodes to outline in red.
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
    if isinstance(fit, Tree) and fit.n_leaves > MAX_LEAVES:
        raise ControlError(
            f"the tree has {fit.n_leaves:,} leaves, and a picture holds at most {MAX_LEAVES:,}; "
            "prune it, or export it as DOT"
        )
    wording = Wording(fit, extra, digits, faclen)
    type = whole_argument("type", type, 0, 4)
    check_target(ax, file)
    fills = box_colours(fit, box_palette)
    positions = set() if mark is None else set(fit.positions(mark))
    scene = Layout(wording, fills, type, bool(fallen_leaves), bool(nn)).scene()
    marked = _marked(scene, positions)
    if legend:
        _add_legend(scene, wording, box_palette)
    if main:
        lines = [
            line
            for part in str(main).split("\n")
            for line in wrapped(part, max(_room(scene, 8), 30))
        ]
        scene.add_row([Label(tuple(lines), TITLE)], above=True, gap=8)
    return finish(paint(scene, ax, marked), file)


def prp(fit: Tree, type: int = 0, extra: int | str = 0, **options: Any) -> Picture:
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


def _marked(scene: Scene, positions: set[int]) -> set[Label]:
    """Return the box of each of these nodes or, where it has none, its split's labels."""
    own = [label for label in scene.labels if label.node in positions]
    boxed = {label.node for label in own if label.style is BOX}
    return {label for label in own if label.style is BOX or label.node not in boxed}


def _add_legend(scene: Scene, wording: Wording, palette: str | None) -> None:
    key = Label(wrapped(wording.key(), max(_room(scene, 4.6), 64)), NOTE)
    scene.add_row([key], above=False, gap=8)
    if palette and 2 < wording.classes <= MANY_CLASSES:
        colours = enumerate(class_colours(wording.tree, palette))
        tags = [Label(wording.class_name(code), TAG, fill=colour) for code, colour in colours]
        scene.add_row(tags, above=False, gap=3)


def _room(scene: Scene, points_per_character: float) -> int:
    """Return about how many characters fit across the scene."""
    left, right, _, _ = scene.bounds()
    return int((right - left) / points_per_character)
