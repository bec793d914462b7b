"""The text of a split's two sides: R's ``labels`` and ``path.rpart``."""

from collections.abc import Sequence
from functools import lru_cache
from numbers import Integral
from string import ascii_letters
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import ControlError
from parity.models.common.parts import Variable
from parity.models.rpart.model import Tree
from parity.models.rpart.parts import CSPLIT_LEFT, CSPLIT_RIGHT
from parity.rlang.text.abbreviate import abbreviate
from parity.rlang.text.number_format import format_g

MAX_DIGITS = 22


def whole_argument(name: str, value: Any, low: int, high: int) -> int:
    """Return an argument that must be a whole number in a range."""
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise ControlError(f"{name} must be a whole number from {low} to {high}, not {value!r}")
    return int(value)


def split_variable(tree: Tree, row: int) -> Variable:
    """Return the variable of a row of `tree.split_rows`."""
    return tree.variables[tree.split_rows.var[row]]


def side_levels(tree: Tree, row: int, left: bool) -> list[int]:
    """Return the 0-based positions of the levels that a split on a factor sends to one side."""
    splits = tree.split_rows
    codes = splits.csplit[int(splits.index[row]) - 1, : splits.ncat[row]]
    return np.flatnonzero(codes == (CSPLIT_LEFT if left else CSPLIT_RIGHT)).tolist()


def side_is_lower(tree: Tree, row: int, left: bool) -> bool:
    """Say whether one side of a numeric split gets the values below the cut."""
    return bool(tree.split_rows.ncat[row] < 0) == left


def side_operator(tree: Tree, row: int, left: bool) -> str:
    """Return ``<`` or ``>=`` (``<=`` or ``>`` for scikit-learn), or ``=`` for a factor."""
    if split_variable(tree, row).levels:
        return "="
    lower, upper = ("<=", ">") if tree.from_sklearn else ("<", ">=")
    return lower if side_is_lower(tree, row, left) else upper


@lru_cache(maxsize=64)
def level_names(levels: tuple[str, ...], minlength: int) -> Sequence[str]:
    """Return levels in full (`minlength` 0), as letters (1) or abbreviated (more)."""
    if minlength == 1:
        return [ascii_letters[min(position, 51)] for position in range(len(levels))]
    return abbreviate(levels, minlength) if minlength else levels


def side_value(tree: Tree, row: int, left: bool, digits: int = 4, minlength: int = 0) -> str:
    """Return what follows the operator: the cut, or the levels sent to this side."""
    levels = split_variable(tree, row).levels
    if not levels:
        return format_g(float(tree.split_rows.index[row]), digits)
    names = level_names(levels, minlength)
    return ("" if minlength == 1 else ",").join(names[k] for k in side_levels(tree, row, left))


def side_label(tree: Tree, row: int, left: bool, digits: int = 4, minlength: int = 0) -> str:
    """Return R's text for one side of a row of `tree.split_rows`.

    A node's primary split is the row ``tree.first_split[position]``.

    Examples
    --------
    >>> import parity
    >>> fit = parity.rpart("medv ~ rm", parity.load_dataset("boston"), xval=0)
    >>> side_label(fit, 0, left=True), side_label(fit, 0, left=False)
    ('rm< 6.941', 'rm>=6.941')
    """
    variable = split_variable(tree, row)
    operator = side_operator(tree, row, left).ljust(1 if variable.levels else 2)
    return variable.name + operator + side_value(tree, row, left, digits, minlength)


def node_label(tree: Tree, position: int, digits: int = 4, minlength: int = 0) -> str:
    """Return the text of the branch that leads to the node at this position in preorder."""
    if position == 0:
        return "root"
    parent = tree.parent[position]
    left = bool(tree.nodes.left[parent] == position)
    return side_label(tree, int(tree.first_split[parent]), left, digits, minlength)


def labels(tree: Tree, digits: int = 4, minlength: int = 1, collapse: bool = True) -> Any:
    """Return each node's label or, without `collapse`, a table of each node's two sides."""
    digits = whole_argument("digits", digits, 1, MAX_DIGITS)
    minlength = whole_argument("minlength", minlength, 0, 10_000)
    if collapse:
        return [node_label(tree, k, digits, minlength) for k in range(len(tree.nodes))]

    def side(row: int, left: bool) -> str:
        operator = side_operator(tree, row, left)
        value = side_value(tree, row, left, digits, minlength)
        return value if operator == "=" else operator.ljust(2) + value

    sides = [
        ("<leaf>", "<leaf>") if leaf else (side(row, True), side(row, False))
        for row, leaf in zip(tree.first_split[:-1].tolist(), tree.is_leaf, strict=True)
    ]
    return pd.DataFrame(sides, pd.Index(tree.numbers, name="node"), ["left", "right"])


def paths(tree: Tree, positions: Sequence[int]) -> dict[int, list[str]]:
    """Return, by node number, the labels from the root down to each of these positions."""
    found = {}
    for end in positions:
        upward = [end]
        while upward[-1]:
            upward.append(int(tree.parent[upward[-1]]))
        found[tree.numbers[end]] = [node_label(tree, position) for position in reversed(upward)]
    return found
