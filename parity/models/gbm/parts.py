"""The plain records that BoostedTrees are made of."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import pandas as pd

from parity.engine.gbm.descent import Links, link
from parity.engine.gbm.records import LEAF, Longs, Nodes
from parity.models.common.parts import FloatRows, Floats, Ints, ReadOnlyArrays, Variable

#: In the order of the engine's numbers for them.
Distribution = Literal["gaussian", "laplace", "bernoulli", "adaboost", "poisson", "multinomial"]
DISTRIBUTIONS: tuple[Distribution, ...] = get_args(Distribution)
#: Those of two classes, and those whose score is the prediction itself.
BINARY, IDENTITY = ("bernoulli", "adaboost"), ("gaussian", "laplace")
DECILES = np.arange(11) / 10


@dataclass(frozen=True, eq=False)
class Trees(ReadOnlyArrays):
    """The nodes of all trees, one tree after another, with the class varying fastest.

    A node is followed by its left, its right and its missing subtree.
    """

    #: The number of nodes in each tree.
    sizes: Ints
    #: The position of the split's variable, or -1 at a leaf.
    column: Ints
    #: Values below this go left. It is 0 at a leaf, and for a factor.
    cut: Floats
    gain: Floats
    weight: Floats
    #: What a leaf adds to the score; at an inner node, the mean of that.
    value: Floats
    #: For each split of a factor in turn, -1 for a level that goes left and 1 for any other.
    sides: Ints

    @property
    def nodes(self) -> Nodes:
        return Nodes(*(getattr(self, name) for name in Nodes._fields))


@dataclass(frozen=True, eq=False)
class PerRow(ReadOnlyArrays):
    """Some numbers for each of the rows that were fitted."""

    index: pd.Index
    values: FloatRows


def level_counts(variables: tuple[Variable, ...]) -> Longs:
    """Return R's ``var.type``: the levels of an unordered factor, and 0 for anything else."""
    return np.array([len(v.levels) if v.kind == "factor" else 0 for v in variables], np.int64)


def links_of(trees: Nodes, levels: Longs) -> Links:
    widths = np.where(trees.column == LEAF, 0, levels[trees.column])
    starts, sides = (
        np.append(0, np.cumsum(part, dtype=np.int64)) for part in (trees.sizes, widths)
    )
    right, missing = np.empty((2, len(trees.column)), np.int32)
    link(trees.column, links := Links(starts, right, missing, sides))
    return links
