"""Check a forest from a file. The kernels check no index, so nothing unsound may reach them."""

from typing import Any

import numpy as np

from parity.base.errors import ModelFileError
from parity.engine.forest.records import LEAF, MAX_LEVELS
from parity.engine.twister import WORDS
from parity.models.common.variables import check_variables
from parity.models.forest.model import Forest
from parity.models.forest.parts import OutOfBag, Trees, level_counts


def validate(forest: Forest) -> Forest:
    """Return the forest, or raise ModelFileError."""
    check_variables(forest, "forest", MAX_LEVELS)
    p, classes = len(forest.variables), len(forest.levels)
    _need(classes != 1 and len(set(forest.levels)) == classes, "classes are too few, or repeated")
    _need(1 <= forest.mtry <= p, "mtry is out of range")
    check_shape(forest.trees)
    _check_nodes(forest.trees, level_counts(forest.variables), classes)

    permuted = classes + 1 if forest.spreads is not None else 0
    _shaped("importance", forest.measures, (p, permuted + 1))
    _shaped("importanceSD", forest.spreads, (p, permuted))
    _shaped("errors", forest.errors, (forest.ntree, classes + 1 if classes else 2))
    _shaped("confusion", forest.confused, (classes, classes))
    _shaped("cutoff", forest.cutoff, (classes,))
    _shaped("random state", forest.tie_state, (WORDS + 1,))
    if classes:
        cutoff = forest.cutoff
        _need(cutoff is not None and ((cutoff > 0) & (cutoff <= 1)).all(), "cutoff is out of range")
        _need((forest.errors is None) == (forest.confused is None), "confusion is missing")
    if forest.tie_state is not None:
        _need(0 < forest.tie_state[0] <= WORDS, "random state is not one of R's")
    if forest.rows is not None:
        _check_rows(forest.rows, classes, forest.ntree)
    return forest


def check_shape(trees: Trees) -> None:
    """Check that in each tree, every node but the first is the child of an earlier one."""
    sizes, nodes = trees.sizes.astype(np.int64), len(trees.column)
    _need(len(sizes) and sizes.min() > 0 and sizes.sum() == nodes, "tree sizes do not add up")
    _need(len(trees.cut) == len(trees.value) == nodes, "lists of nodes differ in length")
    rows = trees.rows
    _need(rows is None or (len(rows) == nodes and rows.min() >= 0), "counts of rows are damaged")
    # Each split adds a node to those that wait, and each leaf takes one. None waits at the end.
    waiting = np.cumsum(np.where(trees.column == LEAF, -1, 1))
    waiting += np.repeat(np.arange(1, len(sizes) + 1), sizes)
    ends = np.flatnonzero(waiting <= 0) + 1
    _need(
        np.array_equal(ends, np.cumsum(sizes)) and not waiting[ends - 1].any(), "trees are broken"
    )


def _need(holds: Any, fault: str) -> None:
    if not holds:
        raise ModelFileError(f"the forest's {fault}")


def _shaped(name: str, values: Any, shape: tuple[int, ...]) -> None:
    _need(values is None or values.shape == shape, f"{name} should have the shape {shape}")


def _check_nodes(trees: Trees, levels: Any, classes: int) -> None:
    column, inner = trees.column, trees.column != LEAF
    _need(((column >= LEAF) & (column < len(levels))).all(), "splits name an unknown variable")
    _need(np.isfinite(trees.cut).all() and np.isfinite(trees.value).all(), "nodes are not finite")
    by_level = inner & (levels[column] > 1)
    sets = trees.cut[by_level]
    sound = (sets >= 0) & (sets < 2.0 ** levels[column[by_level]]) & (sets == np.floor(sets))
    _need(sound.all(), "splits name an unknown level")
    if classes:
        named = np.isin(trees.value[~inner], np.arange(1, classes + 1))
        _need(named.all() and not trees.value[inner].any(), "leaves name an unknown class")


def _check_rows(rows: OutOfBag, classes: int, trees: int) -> None:
    n = len(rows.index)
    for name in ("y", "predicted", "times"):
        _shaped(name, getattr(rows, name), (n,))
    _shaped("votes", rows.votes, (n, classes))
    _shaped("inbag", rows.inbag, (n, trees))
    if classes:
        codes = np.append(rows.y, rows.predicted[~np.isnan(rows.predicted)])
        named = np.isin(codes, np.arange(1, classes + 1)).all()
        _need(named and rows.votes is not None, "rows name an unknown class, or have no votes")
