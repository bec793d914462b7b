"""The pictures of R's package tree, on R's device."""

from typing import Any

from parity.models.tree.model import DevianceTree
from parity.models.tree.prune import TreeSequence
from parity.porting.rlike.charts.device import current_axes, leave_out, new_axes
from parity.porting.rlike.charts.generic import plot, text
from parity.porting.rlike.charts.marks import title
from parity.porting.rlike.charts.trees import page_for
from parity.porting.rlike.models.deviance_trees import as_tree
from parity.porting.rlike.models.parts import plain
from parity.rlang.runtime.arguments import choice, count, number, words
from parity.rlang.values.vectors import RValue


@plot.register
def _plot(fit: DevianceTree, type: Any = "proportional", main: Any = None, **looks: Any) -> None:
    leave_out(looks)
    ax = new_axes(page_for(fit.n_leaves, max(fit.nodes.numbers).bit_length() - 1))
    ax.set_label(kind := choice(type, "proportional", "uniform"))
    fit.plot(kind, ax=ax)
    title(main)


@text.register
def _text(
    fit: DevianceTree,
    splits: Any = True,
    label: Any = "yval",
    all: Any = False,
    pretty: Any = 0,
    digits: Any = 4,
    cex: Any = None,
    **looks: Any,
) -> None:
    """R's ``plot`` draws only the branches, so the tree is drawn again with these labels.

    Levels have their names unless the lab asks for R's letters.
    """
    leave_out(looks)
    ax = current_axes()
    heading, kind = ax.get_title(), "uniform" if ax.get_label() == "uniform" else "proportional"
    ax.clear()
    fit.plot(
        kind,
        splits=bool(number(splits)),
        label=plain(label),
        all=bool(number(all)),
        pretty=plain(pretty),
        digits=count(digits),
        cex=plain(cex),
        ax=ax,
    )
    ax.set_title(heading, weight="bold")


@plot.register
def _plot_sequence(
    sequence: TreeSequence, order: Any = "increasing", main: Any = None, **looks: Any
) -> None:
    leave_out(looks)
    sequence.plot(choice(order, "increasing", "decreasing"), main=plain(main), ax=new_axes())


def partition_tree(
    tree: RValue,
    label: RValue = "yval",
    add: RValue = False,
    ordvars: RValue = None,
    *,
    main: RValue = None,
) -> None:
    """tree's `partition.tree`: draw the cells of a tree that splits on one or two numbers."""
    fit = as_tree(tree, "partition.tree")
    fit.partition(
        # R passes over a label that is no class. Labs often give the response's name.
        name if (name := words(label)[0]) in fit.levels else "yval",
        ordvars=None if ordvars is None else words(ordvars),
        main=plain(main),
        ax=current_axes() if number(add) else new_axes(),
    )
