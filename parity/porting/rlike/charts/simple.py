"""The simplest charts, drawn with matplotlib. Of R's options, they take titles and limits."""

from typing import Any

import numpy as np
import pandas as pd

from parity.rlang.runtime.base.counting import table
from parity.rlang.runtime.data.vectors import Unsupported, is_frame, lift
from parity.tree.model import Tree

__all__ = [
    "abline", "barplot", "boxplot", "geom_bar", "geom_label", "hist", "lines", "pairs", "plot",
    "plot_tree", "points",
]  # fmt: skip

_TITLES = {"main": "title", "xlab": "xlabel", "ylab": "ylabel", "xlim": "xlim", "ylim": "ylim"}
_MARKS = {"p": "o", "l": "-", "b": "o-", "o": "o-"}


def _axes(new: bool = True, size: tuple[float, float] | None = None, **titles: Any) -> Any:
    import matplotlib.pyplot as plt

    axes = plt.figure(figsize=size).gca() if new else plt.gca()
    for name, value in titles.items():
        # matplotlib takes what stands between two dollar signs for mathematics.
        given = value.replace("$", r"\$") if isinstance(value, str) else lift(value).data
        axes.set(**{_TITLES[name]: given})
    return axes


def _coordinates(x: Any, y: Any) -> tuple[Any, Any]:
    if y is None:
        return np.arange(1, len(lift(x)) + 1), lift(x).numbers()
    return lift(x).numbers(), lift(y).numbers()


def plot_tree(fit: Tree, draw: Any, **options: Any) -> None:
    """Draw a tree with `parity.prp` or `parity.rpart_plot`, in a figure that fits it."""
    size = min(max(6, 1.1 * fit.n_leaves), 40), max(4, 0.9 * int(fit.depth.max()) + 1.5)
    draw(fit, ax=_axes(size=size), **options)


def plot(x: Any, y: Any = None, type: str = "p", **titles: Any) -> None:
    if is_frame(x):
        pairs(x)
    elif y is None and lift(x).type == "factor":
        barplot(table(x), **titles)
    else:
        _axes(**titles).plot(*_coordinates(x, y), _MARKS.get(type, "o"))


def pairs(x: pd.DataFrame) -> None:
    pd.plotting.scatter_matrix(x)


def lines(x: Any, y: Any = None) -> None:
    _axes(new=False).plot(*_coordinates(x, y), "-")


def points(x: Any, y: Any = None) -> None:
    _axes(new=False).plot(*_coordinates(x, y), "o")


def abline(a: Any = None, b: Any = None, h: Any = None, v: Any = None) -> None:
    axes = _axes(new=False)
    if a is not None:
        axes.axline((0, lift(a).data[0]), slope=lift(b).data[0])
    for draw, places in ((axes.axhline, h), (axes.axvline, v)):
        for place in lift(places).data:
            draw(place)


def hist(x: Any, **titles: Any) -> None:
    values = lift(x).numbers()
    _axes(**titles).hist(values[np.isfinite(values)])


def barplot(height: Any, **titles: Any) -> None:
    bars = pd.DataFrame(height).T if getattr(height, "ndim", 1) == 2 else lift(height).series()
    axes = _axes(**titles)
    if bars.size:
        bars.plot.bar(stacked=True, ax=axes)


def boxplot(x: Any, groups: Any = None, **titles: Any) -> None:
    if getattr(x, "ndim", 1) != 1:
        raise Unsupported("boxplot() of a table")
    cells = pd.DataFrame(
        {"x": lift(x).numbers(), "by": "" if groups is None else lift(groups).array()}
    )
    cells.boxplot("x", by="by", ax=_axes(**titles))


def geom_bar(x: Any, **titles: Any) -> None:
    barplot(table(x), **titles)


def geom_label(x: Any, y: Any, label: Any, **titles: Any) -> None:
    axes = _axes(**titles)
    axes.scatter(*_coordinates(x, y), s=0)
    for spot in zip(*_coordinates(x, y), lift(label).texts(), strict=True):
        axes.text(*spot)
