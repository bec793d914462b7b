"""Nodes with their training rows, and the walk that finds where two trees part."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from parity.check.causes.plain_criteria import Mask, Rows
from parity.models.common.parts import Ints
from parity.models.rpart.model import Tree


@dataclass(frozen=True, eq=False)
class FittedNode:
    """A node of a fitted tree, with the training rows that reached it."""

    tree: Tree
    #: The node's position in preorder.
    node: int
    #: Positions in the table, ascending.
    rows: Rows
    #: For each of them, the position of the node where it ended.
    ends: Ints
    depth: int = 0

    @property
    def is_leaf(self) -> bool:
        return bool(self.tree.nodes.left[self.node] < 0)

    @property
    def split(self) -> int:
        """The primary split's row in `tree.split_rows`."""
        return int(self.tree.first_split[self.node])

    @property
    def var(self) -> int:
        return int(self.tree.split_rows.var[self.split])

    @property
    def value(self) -> str | float:
        """What the node predicts."""
        value = float(self.tree.nodes.yval[self.node])
        return self.tree.ylevels[int(value) - 1] if self.tree.ylevels else value

    @cached_property
    def sides(self) -> NDArray[np.int8]:
        """Per row: -1 if it went left, 1 if right, and 0 if it stayed here."""
        # In preorder the whole left subtree comes before the right child.
        right = self.ends >= self.tree.nodes.right[self.node]
        return np.where(self.ends == self.node, 0, np.where(right, 1, -1)).astype(np.int8)

    def sides_of(self, rows: Rows) -> NDArray[np.int8]:
        return self.sides[np.searchsorted(self.rows, rows)]

    def child(self, side: int) -> Self:
        node = int((self.tree.nodes.left if side < 0 else self.tree.nodes.right)[self.node])
        taken = self.sides == side
        return type(self)(self.tree, node, self.rows[taken], self.ends[taken], self.depth + 1)

    def find(self, wanted: "FittedNode") -> Self | None:
        """Return the node below this root with the number and the rows of one in another fit."""
        fitted = self
        for turn in f"{wanted.tree.numbers[wanted.node]:b}"[1:]:
            if fitted.is_leaf:
                return None
            fitted = fitted.child(1 if turn == "1" else -1)
        return fitted if np.array_equal(fitted.rows, wanted.rows) else None

    def branch(self) -> Iterator[Self]:
        """Yield this node and all below it, in preorder."""
        waiting = [self]
        while waiting:
            fitted = waiting.pop()
            yield fitted
            if not fitted.is_leaf:
                waiting += (fitted.child(1), fitted.child(-1))


@dataclass(frozen=True, eq=False)
class Meeting:
    """A node of each of two trees, reached by the same rows."""

    first: FittedNode
    second: FittedNode
    #: The rows that both trees were fitted on, and that carry weight in either.
    rows: Rows
    #: The meeting above, and the side of its first tree that leads here.
    above: tuple["Meeting", int] | None = None

    @property
    def nodes(self) -> tuple[FittedNode, FittedNode]:
        return self.first, self.second

    @cached_property
    def matching(self) -> tuple[int, Mask]:
        """1, or -1 if the trees' sides match better swapped; and the rows that then go astray."""
        first, second = (fitted.sides_of(self.rows) for fitted in self.nodes)
        straight, swapped = first != second, first != -second
        return (1, straight) if straight.sum() <= swapped.sum() else (-1, swapped)

    @property
    def parts(self) -> bool:
        """Whether the trees divide the rows differently, or only one divides them."""
        if self.first.is_leaf or self.second.is_leaf:
            return self.first.is_leaf != self.second.is_leaf
        return bool(self.matching[1].any())


def meet(first: FittedNode, second: FittedNode, weighty: Mask) -> Iterator[Meeting]:
    """Walk down both trees for as long as they divide the rows alike, yielding every meeting."""
    shared = np.intersect1d(first.rows, second.rows)
    waiting = [Meeting(first, second, shared[weighty[shared]])]
    while waiting:
        meeting = waiting.pop()
        yield meeting
        if meeting.parts or meeting.first.is_leaf:
            continue
        sides, flip = meeting.first.sides_of(meeting.rows), meeting.matching[0]
        for side in (1, -1):
            if (sides == side).any():
                children = meeting.first.child(side), meeting.second.child(side * flip)
                waiting.append(Meeting(*children, meeting.rows[sides == side], (meeting, side)))
