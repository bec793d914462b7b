"""Pruning and snipping."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from parity.base.errors import ControlError
from parity.models.rpart.fitting.assemble import importance
from parity.models.rpart.model import Tree
from parity.models.rpart.parts import Nodes, Splits


def prune(tree: Tree, cp: Any) -> Tree:
    table = tree.require(tree.cp_rows, "cp table to prune by")
    if isinstance(cp, str) and cp in ("min", "1se"):
        cp = table[chosen_row(tree, cp), 0]
    elif not isinstance(cp, Real) or cp != cp:
        raise ControlError(f'prune needs a number, "min" or "1se", not {cp!r}')
    weak = np.flatnonzero(~tree.is_leaf & (tree.nodes.complexity <= cp))
    if len(weak) == 0:
        return tree
    pruned = snip(tree, weak.tolist())
    rows = table[: np.count_nonzero(table[:, 0] > cp) + 1].copy()
    rows[-1, 0] = max(rows[-1, 0], cp)
    credits = importance(tree.method, tree.variables, pruned.nodes, pruned.split_rows)
    return replace(pruned, cp_rows=rows, importance=credits)


def chosen_row(tree: Tree, rule: str) -> int:
    """Return the cp table's first row of least `xerror`, or the first within one `xstd` of it."""
    table = tree.require(tree.cp_rows, "cp table")
    if len(table) == 1:
        return 0
    if table.shape[1] < 5 or np.isnan(table[:, 3]).all():
        raise ControlError(
            f"pruning by {rule!r} needs cross-validation; fit with xval of 2 or more"
        )
    best = int(np.nanargmin(table[:, 3]))
    if rule == "min":
        return best
    return int(np.argmax(table[:, 3] <= table[best, 3] + np.nan_to_num(table[best, 4])))


def snip(tree: Tree, positions: Sequence[int]) -> Tree:
    nodes = tree.nodes
    # In preorder a subtree is a stretch, which ends at its rightmost leaf.
    last = np.arange(len(nodes))
    while (deeper := nodes.right[last] >= 0).any():
        last[deeper] = nodes.right[last[deeper]]
    cut = np.array(positions, np.intp)
    cover = np.bincount(cut + 1, minlength=len(nodes) + 1)
    cover -= np.bincount(last[cut] + 1, minlength=len(nodes) + 1)
    kept = np.cumsum(cover[:-1]) == 0
    inner = kept & ~tree.is_leaf
    inner[cut] = False
    # A removed node takes the number of the last kept one before it: its surviving ancestor.
    renumbered = (np.cumsum(kept) - 1).astype(np.int32)

    columns = vars(nodes) | {
        "left": np.where(inner, renumbered[nodes.left], -1),
        "right": np.where(inner, renumbered[nodes.right], -1),
        "ncompete": nodes.ncompete * inner,
        "nsurrogate": nodes.nsurrogate * inner,
    }
    columns |= {name: values[kept] for name, values in columns.items() if values is not None}
    training = tree.training
    return replace(
        tree,
        nodes=Nodes(**columns),
        split_rows=_kept_splits(tree, np.repeat(inner, np.diff(tree.first_split))),
        training=training and replace(training, where=renumbered[training.where - 1] + 1),
        missing_left=None if tree.missing_left is None else tree.missing_left[kept],
    )


def _kept_splits(tree: Tree, kept: Any) -> Splits:
    """Take these rows of the splits, with `csplit` renumbered in their order."""
    old = tree.split_rows
    columns = {name: values[kept] for name, values in vars(old).items() if name != "csplit"}
    coded = np.array([v.coded for v in tree.variables])[columns["var"]]
    csplit = old.csplit[columns["index"][coded].astype(np.intp) - 1]
    columns["index"][coded] = np.arange(1, len(csplit) + 1)
    return Splits(**columns, csplit=csplit if len(csplit) else np.empty((0, 0), np.int32))
