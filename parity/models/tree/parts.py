"""The plain records that a DevianceTree is made of."""

from dataclasses import dataclass
from functools import cached_property
from string import ascii_lowercase

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.engine.tree.records import LEAF
from parity.models.common.parts import FloatRows, Floats, Ints, ReadOnlyArrays
from parity.rlang.text.decimals import read_double

#: How R writes each of a factor's levels in a split.
LEVEL_MARKS = ascii_lowercase + "012345"


@dataclass(frozen=True, eq=False)
class Nodes(ReadOnlyArrays):
    """R's `frame`, in preorder: a node's left child is the next node."""

    #: The position of the split's variable, or -1 at a leaf.
    column: Ints
    n: Floats
    dev: Floats
    #: The mean, or the class from 1.
    yval: Floats
    #: R keeps a split only as text: "<2.45" and ">2.45", or ":ac" and ":b". It is empty at a leaf.
    cutleft: tuple[str, ...]
    cutright: tuple[str, ...]
    yprob: FloatRows | None = None

    def __len__(self) -> int:
        return len(self.column)

    @cached_property
    def is_leaf(self) -> NDArray[np.bool_]:
        return self.column == LEAF

    @cached_property
    def cuts(self) -> Floats:
        """What R reads back from a numeric split's text, or else NaN."""
        return np.array([read_double(t[1:]) if t[:1] == "<" else np.nan for t in self.cutleft])

    @cached_property
    def numbers(self) -> tuple[int, ...]:
        """R's node numbers: the root is 1, and node k has the children 2k and 2k + 1."""
        numbers, waiting = [], [1]
        for is_leaf in self.is_leaf.tolist():
            numbers.append(number := waiting.pop())
            waiting += () if is_leaf else (2 * number + 1, 2 * number)
        return tuple(numbers)

    @cached_property
    def positions(self) -> dict[int, int]:
        """Each node's position, by its number."""
        return {number: at for at, number in enumerate(self.numbers)}

    @cached_property
    def parent(self) -> Ints:
        return np.array([self.positions.get(k // 2, -1) for k in self.numbers], np.int32)

    @cached_property
    def right(self) -> Ints:
        """The right child's position, or 0 at a leaf."""
        return np.array([self.positions.get(2 * k + 1, 0) for k in self.numbers], np.int32)

    @cached_property
    def after(self) -> Ints:
        """The position of the first node after each one's subtree."""
        after = list(range(1, len(self) + 1))
        for at, right in reversed(list(enumerate(self.right.tolist()))):
            after[at] = after[right or at]
        return np.array(after, np.int32)


@dataclass(frozen=True, eq=False)
class Training(ReadOnlyArrays):
    """What R's fit keeps of each row."""

    index: pd.Index
    #: The position in the frame, from 1, of the node where the row ends.
    where: Ints
    #: Numbers less the offset, or classes from 1. R may have been told to keep neither of these.
    y: Floats | None
    weights: Floats | None


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows that a tree can be grown on."""

    #: A row per variable: numbers, or a factor's codes from 0. NaN is missing.
    x: Floats
    #: Numbers, or classes from 1. NaN is missing.
    y: Floats
    offset: Floats
    weights: Floats
    #: Per variable, whether R searches it as an ordered factor.
    ordered: NDArray[np.bool_]

    def take(self, rows: NDArray[np.intp]) -> "Sample":
        x = self.x.take(rows, axis=1)
        return Sample(x, self.y[rows], self.offset[rows], self.weights[rows], self.ordered)


@dataclass(frozen=True)
class Control:
    """The values of `tree.control`, and the argument `split`."""

    mincut: int = 5
    minsize: int = 10
    mindev: float = 0.01
    split: str = "deviance"
