"""Pictures of trees, on R's device."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from parity.models.rpart.model import Tree
from parity.porting.rlike.charts.colours import colours_of
from parity.porting.rlike.charts.device import current_axes, leave_out, new_axes
from parity.porting.rlike.charts.generic import plot, text
from parity.porting.rlike.charts.marks import title
from parity.rlang.runtime.arguments import words
from parity.rlang.runtime.base.subscripts import field
from parity.rlang.values.lifting import is_data, lift
from parity.rlang.values.vectors import RValue, Unsupported, is_scalar


@dataclass(frozen=True)
class TreePicture:
    """What R's ``prp`` returns. Of its parts, only the tree is here."""

    obj: Tree


@field.register
def _field(picture: TreePicture, name: str) -> Tree:
    if name != "obj":
        raise Unsupported(f"${name} of a tree's picture")
    return picture.obj


def page_for(leaves: int, depth: int) -> tuple[float, float]:
    """Return the size in inches that a tree needs."""
    return min(max(6, 1.1 * leaves), 40), max(4, 0.9 * depth + 1.5)


def plot_tree(fit: Tree, draw: Callable[..., Any], **options: Any) -> TreePicture:
    """rpart's `post`, rpart.plot's `rpart.plot` and `prp`, and rattle's `fancyRpartPlot`: draw a
    tree with `parity.prp` or `parity.rpart_plot`, on a page that fits it.
    """
    size = page_for(fit.n_leaves, int(fit.depth.max()))
    for name, value in options.items():
        if name == "box_col":
            options[name] = [colour[:7] for colour in colours_of(value)]
        elif name == "main":
            options[name] = "\n".join(words(value))
        elif is_data(value) and value is not None and not is_scalar(value):
            options[name] = lift(value).items()
    draw(fit, ax=new_axes(size), **options)
    return TreePicture(fit)


@plot.register
def _plot(fit: Tree, main: Any = None, **looks: Any) -> None:
    from parity.plot.tree import prp

    leave_out(looks)
    plot_tree(fit, prp)
    title(main)


@text.register
def _text(fit: Tree, use_n: bool = False, all: bool = False, digits: Any = 4, **looks: Any) -> None:
    """R's ``plot`` draws only the branches, so the tree is drawn again with these labels."""
    from parity.plot.tree import prp

    leave_out(looks)
    ax = current_axes()
    heading = ax.get_title()
    ax.clear()
    prp(fit, 1 if all else 0, 1 if use_n else 0, digits=int(digits), ax=ax)
    ax.set_title(heading, weight="bold")


def plotcp(x: Tree, minline: bool = True, *, upper: str = "size", main: RValue = None) -> None:
    """rpart's `plotcp`: draw the cross-validated error against the complexity."""
    from parity.plot.cp import plotcp as draw

    draw(x, minline=minline, upper=upper, main=main, ax=new_axes())


def plot_r_square(x: Tree) -> None:
    """rpart's `rsq.rpart`: draw the fit and the cross-validated error against the number
    of splits.
    """
    table, ax = x.cptable, new_axes()
    errors = table.set_index("nsplit").filter(like="error")
    ax.plot(1 - errors, marker="o", label=["Apparent", "X Relative"][: errors.shape[1]])
    ax.set(xlabel="Number of Splits", ylabel="R-square", ylim=(0, 1))
    ax.legend()
    if "xerror" in table:
        ax = new_axes()
        ax.errorbar(table["nsplit"], table["xerror"], table["xstd"], marker="o")
        ax.set(xlabel="Number of Splits", ylabel="X Relative Error")
