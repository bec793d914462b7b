"""Pruning and snipping."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Any

import numpy as np

from parity.base.errors import ControlError, DataError, ParityError, ParityWarning
from parity.engine.tree.pruning import Links, prune_step
from parity.engine.tree.records import LEAF
from parity.models.common.arguments import finite_number, numbers
from parity.models.common.parts import Floats, Ints, ReadOnlyArrays
from parity.models.tree.costs import loss_matrix, new_response, node_costs, row_weights
from parity.models.tree.model import DevianceTree
from parity.models.tree.parts import Nodes
from parity.models.tree.predict import encode, locate
from parity.models.tree.r_call import call_text
from parity.rlang.text.number_format import format_numbers
from parity.rlang.text.padding import vector_lines
from parity.rlang.values.robject import (
    RObject,
    call,
    doubles,
    integers,
    named_list,
    strings,
    symbol,
)

#: R raises each of several k to at least this.
LEAST_K = -1e100


@dataclass(frozen=True, eq=False, repr=False)
class TreeSequence(ReadOnlyArrays):
    """Nested subtrees, from pruning or cross-validation. Printing it gives R's text."""

    #: Each tree's number of leaves, its deviance or loss, and the cost per leaf that chooses it.
    size: Any
    dev: Floats
    k: Floats
    method: str

    def plot(self, order: str = "increasing", **options: Any) -> Any:
        """Draw `dev` against `size` as steps, with `k` along the top, and return the figure.

        `order` may be "decreasing". `main`, `ax` and `file` are as for `parity.rpart_plot`.
        """
        return resolve_name("parity.plot.deviance_charts:plot_sequence")(self, order, **options)

    def r_fields(self) -> dict[str, Any]:
        """Return the results under the names that R has for them."""
        return dict(vars(self))

    def as_r_object(self) -> RObject:
        """Return R's list, for the bridge and for `assert_same`."""
        parts = {"size": integers(self.size), "dev": doubles(self.dev), "k": doubles(self.k)}
        listed = named_list(parts | {"method": strings(self.method)})
        return listed.with_attributes({"class": strings(["prune", "tree.sequence"])})

    def __repr__(self) -> str:
        sizes = [str(size).rjust(len(str(self.size.max()))) for size in self.size]
        parts = {
            "$size": sizes,
            "$dev": format_numbers(self.dev),
            "$k": format_numbers(self.k),
            "$method": [f'"{self.method}"'],
            'attr(,"class")': ['"prune"', '"tree.sequence"'],
        }
        return "\n\n".join("\n".join([name, *vector_lines(x)]) for name, x in parts.items())


def weakest_links(nodes: Nodes, costs: Floats, reported: Floats) -> tuple[TreeSequence, Ints]:
    """Return the whole sequence, and the step at which each node becomes a leaf, or -1 if none."""
    steps = np.where(nodes.is_leaf, 0, -1).astype(np.int32)
    counts, sums = np.empty((2, len(nodes)), np.int32), np.empty((2, len(nodes)))
    links = Links(nodes.right, nodes.after, costs, reported, steps, *counts, *sums)
    sizes, totals, alphas = list[int](), list[float](), [-np.inf]
    while not sizes or sizes[-1] > 1:
        size, total, least = prune_step(links, len(sizes), alphas[-1])
        if sizes and size == sizes[-1]:
            raise ParityError("this tree cannot be pruned, since its nodes' costs are not finite")
        sizes.append(size)
        totals.append(total)
        alphas.append(least)
    return TreeSequence(np.array(sizes), np.array(totals), np.array(alphas[:-1]), ""), steps


def training_costs(
    nodes: Nodes, where: Ints, y: Floats, weights: Floats, loss: Floats | None
) -> Floats:
    costs = node_costs(nodes, where, y, weights, loss)
    if loss is None:
        costs[0] = nodes.dev
    return costs


def _own_costs(tree: DevianceTree, loss: Floats | None) -> Floats:
    """The frame alone has the deviances, unless rows have stopped at its splits."""
    nodes = tree.nodes
    inner = np.flatnonzero(~nodes.is_leaf)
    passed_on = np.array_equal(nodes.n[inner], nodes.n[inner + 1] + nodes.n[nodes.right[inner]])
    if tree.training is None and loss is None and passed_on:
        return np.array([nodes.dev, nodes.dev * nodes.is_leaf])
    return training_costs(nodes, *tree.observed("pruning"), loss)


def steps_at(sequence: TreeSequence, k: Floats) -> Any:
    """Return how many steps are taken for each cost of a leaf."""
    return np.searchsorted(np.sort(sequence.k[1:]), k, side="right")


def prune(
    tree: DevianceTree,
    k: Any,
    best: Any,
    newdata: Any,
    nwts: Any,
    method: str,
    loss: Any,
    eps: float,
) -> DevianceTree | TreeSequence:
    matrix, nodes = loss_matrix(tree, method, loss), tree.nodes
    costs = reported = _own_costs(tree, matrix)
    if newdata is not None:
        table = tree.inputs.table(newdata)
        if (y := new_response(tree, table)) is None or np.isnan(y).any():
            raise DataError(f"newdata needs the response {tree.response_name!r} in every row")
        where = locate(nodes, tree.variables, encode(tree, table, "error"))
        reported = node_costs(nodes, where, y, row_weights(nwts, table), matrix, eps)
    elif nwts is not None:
        raise ControlError("nwts weighs the rows of newdata, and there is none")
    sequence, steps = weakest_links(nodes, costs, reported)
    sequence = replace(sequence, method="deviance" if matrix is None else "misclass")
    if k is not None:
        if not (k := numbers("k", k).ravel()).size or np.isnan(k).any():
            raise ControlError("k must be one number or several")
        taken = steps_at(sequence, k := np.maximum(k, LEAST_K))
        if len(k) > 1:
            return replace(sequence, size=sequence.size[taken], dev=sequence.dev[taken], k=k)
        last = taken[0]
    elif best is not None:
        if (last := np.count_nonzero(sequence.size >= finite_number("best", best)) - 1) < 0:
            news = f"best is {best}, and the whole tree has only {tree.n_leaves} leaves"
            warnings.warn(news, ParityWarning, stacklevel=3)
    else:
        return sequence
    cut = np.flatnonzero((steps > 0) & (steps <= last)).tolist()
    return _snipped(tree, sorted(cut, key=lambda at: (steps[at], nodes.numbers[at])))


def snip(tree: DevianceTree, chosen: int | Iterable[int]) -> DevianceTree:
    nodes, cut = tree.nodes, []
    for number in chosen if isinstance(chosen, Iterable) else [chosen]:
        at = nodes.positions.get(int(number)) if finite_number("a node", number) % 1 == 0 else None
        if at is None or nodes.is_leaf[at]:
            news = (
                f"node {number} is {'not in the tree' if at is None else 'a leaf'}, and is ignored"
            )
            warnings.warn(news, ParityWarning, stacklevel=3)
        else:
            cut.append(at)
    return _snipped(tree, list(dict.fromkeys(cut)))


def _snipped(tree: DevianceTree, cut: list[int]) -> DevianceTree:
    """Return the tree with the inner nodes at these positions as leaves."""
    if not cut:
        return tree
    nodes, training = tree.nodes, tree.training
    kept, column = np.ones(len(nodes), bool), nodes.column.copy()
    for at in cut:
        kept[at + 1 : nodes.after[at]], column[at] = False, LEAF
    places = np.flatnonzero(kept).tolist()
    left, right = (
        tuple("" if column[at] == LEAF else texts[at] for at in places)
        for texts in (nodes.cutleft, nodes.cutright)
    )
    shares = None if nodes.yprob is None else nodes.yprob[kept]
    if training is not None:
        # The last node that is kept before a removed one is the leaf above it.
        training = replace(training, where=np.cumsum(kept, dtype=np.int32)[training.where - 1])
    named = [nodes.numbers[at] for at in cut if kept[at]]
    return replace(
        tree,
        call=call_text(call("snip.tree", tree=symbol("tree"), nodes=integers(named))),
        nodes=Nodes(
            column[kept], nodes.n[kept], nodes.dev[kept], nodes.yval[kept], left, right, shares
        ),
        training=training,
    )
