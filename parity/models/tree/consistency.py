"""Check a deviance tree from a file. The kernels check no index, so nothing unsound may pass."""

import re
from typing import Any

import numpy as np

from parity.base.errors import FormulaError, ModelFileError
from parity.engine.records import MAX_DEPTH
from parity.engine.tree.records import LEAF, MAX_LEVELS
from parity.models.common.parts import Variable
from parity.models.common.variables import check_variables
from parity.models.tree.model import DevianceTree
from parity.models.tree.parts import LEVEL_MARKS, Nodes, Training
from parity.rlang.formula.terms import parse_term

_CUT = re.compile(r"<(-?(?:[0-9]{1,17}(?:\.[0-9]{1,20})?(?:e[-+][0-9]{1,3})?|inf))")


def validate(tree: DevianceTree) -> DevianceTree:
    """Return the tree, or raise ModelFileError."""
    check_variables(tree, "tree", MAX_LEVELS)
    try:
        parse_term(tree.response)
    except FormulaError as error:
        raise ModelFileError(f"the tree's response cannot be read: {error}") from None
    classes = len(tree.levels)
    most = max(classes, *(len(variable.levels) for variable in tree.variables))
    _need(len(set(tree.levels)) == classes and most <= MAX_LEVELS, "levels are damaged")
    _check_nodes(tree.nodes, tree.variables, classes)
    if tree.training is not None:
        _check_rows(tree.training, len(tree.nodes), classes)
    return tree


def _need(holds: Any, fault: str) -> None:
    if not holds:
        raise ModelFileError(f"the tree's {fault}")


def _are_classes(codes: Any, classes: int) -> Any:
    return np.isin(codes, np.arange(1, classes + 1)).all()


def _check_nodes(nodes: Nodes, variables: tuple[Variable, ...], classes: int) -> None:
    column, size = nodes.column, len(nodes)
    parts = nodes.n, nodes.dev, nodes.yval, nodes.cutleft, nodes.cutright
    _need(size and all(len(part) == size for part in parts), "lists of nodes differ in length")
    _need(((column >= LEAF) & (column < len(variables))).all(), "splits name an unknown variable")
    # Each split adds a node to those that wait, and each leaf takes one. None waits at the end.
    waiting = 1 + np.cumsum(np.where(nodes.is_leaf, -1, 1))
    _need(waiting[:-1].all() and not waiting[-1], "splits lack children, or nodes a parent")
    depths = [0]
    for is_leaf in nodes.is_leaf.tolist():
        _need((depth := depths.pop()) <= MAX_DEPTH, f"depth is over {MAX_DEPTH}")
        depths += () if is_leaf else (depth + 1, depth + 1)
    _need(np.isfinite(nodes.yval).all() and (nodes.n >= 0).all(), "values or sizes are undefined")
    shares = nodes.yprob
    sound: Any
    _need(shares is not None or not classes, "probabilities are missing")
    if shares is not None:
        sound = shares.shape == (size, classes) and ((shares >= 0) & (shares <= 1 + 1e-9)).all()
        _need(sound and _are_classes(nodes.yval, classes), "classes or probabilities are damaged")
    for at, left, right in zip(column.tolist(), nodes.cutleft, nodes.cutright, strict=True):
        if at == LEAF:
            sound = left == right == ""
        elif known := LEVEL_MARKS[: len(variables[at].levels)]:
            marks = left[1:] + right[1:]
            sound = left[:1] == right[:1] == ":" and len(set(marks) & set(known)) == len(marks)
        else:
            sound = bool(_CUT.fullmatch(left)) and right == f">{left[1:]}"
        _need(sound, f"split {left[:40]!r} is damaged")


def _check_rows(rows: Training, nodes: int, classes: int) -> None:
    parts = (part for part in (rows.where, rows.y, rows.weights) if part is not None)
    _need(all(len(part) == len(rows.index) for part in parts), "lists of rows differ in length")
    _need(((rows.where >= 1) & (rows.where <= nodes)).all(), "rows end at an unknown node")
    if rows.y is not None:
        sound = _are_classes(rows.y, classes) if classes else np.isfinite(rows.y).all()
        _need(sound, "response is damaged")
    if rows.weights is not None:
        _need((np.isfinite(rows.weights) & (rows.weights >= 0)).all(), "weights are damaged")
