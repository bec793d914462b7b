"""Check a gbm from a file. The kernels check no index, so nothing unsound may reach them."""

from typing import Any

import numpy as np

from parity.base.errors import ModelFileError
from parity.engine.gbm.records import LEAF, MAX_LEVELS, MAX_SPLITS, Longs
from parity.models.common.variables import check_variables
from parity.models.gbm.model import ERRORS, BoostedTrees
from parity.models.gbm.parts import BINARY, DECILES, Trees, level_counts


def validate(model: BoostedTrees) -> BoostedTrees:
    """Return the model, or raise ModelFileError."""
    check_variables(model, "gbm", MAX_LEVELS)
    need(
        len(set(model.labels)) == len(model.labels) >= len(model.variables), "var.names are damaged"
    )
    p, classes = len(model.variables), len(model.levels)
    suits = (
        classes > 1
        if model.distribution == "multinomial"
        else classes == 2 * (model.distribution in BINARY)
    )
    need(suits and len(set(model.levels)) == classes, "classes do not suit its distribution")
    need(model.event in (0, 1) and np.isfinite(model.init_f), "event or initF is out of range")
    check_trees(model.trees, level_counts(model.variables))
    width = model.trees_per_iteration
    need(len(model.trees.sizes) % width == 0, "trees are not one for each class")
    _shaped("deciles", model.deciles, (p, len(DECILES)))
    _shaped("errors", model.errors, (model.n_trees, len(ERRORS)))
    _shaped("cv.error", model.cv_errors, (model.n_trees,))
    for name, columns in (("scores", width), ("held_out", width), ("data", p)):
        if (rows := getattr(model, name)) is not None:
            _shaped(name, rows.values, (len(rows.index), columns))
    if model.data is not None:
        for variable, x in zip(model.variables, model.data.values.T, strict=True):
            known = not variable.coded or np.isin(x[x == x], range(len(variable.levels))).all()
            need(known, f"data has an unknown level of {variable.name!r}")
    return model


def check_trees(trees: Trees, levels: Longs) -> None:
    sizes, column = trees.sizes.astype(np.int64), trees.column
    need(len(sizes) and sizes.min() > 0 and sizes.sum() == len(column), "tree sizes do not add up")
    need(sizes.max() <= 3 * MAX_SPLITS + 1, f"trees have more than {MAX_SPLITS} splits")
    lists = trees.cut, trees.gain, trees.weight, trees.value
    need(all(len(each) == len(column) for each in lists), "lists of nodes differ in length")
    need(((column >= LEAF) & (column < len(levels))).all(), "splits name an unknown variable")
    # Each split adds two nodes to those that wait, and each leaf takes one. None waits at the end.
    waiting = np.cumsum(np.where(column == LEAF, -1, 2))
    waiting += np.repeat(np.arange(1, len(sizes) + 1), sizes)
    need(np.array_equal(np.flatnonzero(waiting <= 0) + 1, np.cumsum(sizes)), "trees are broken")
    sound = len(trees.sides) == levels[column[column != LEAF]].sum()
    need(sound and (np.abs(trees.sides) == 1).all(), "splits of factors are damaged")
    need(np.isfinite(trees.value).all(), "trees have values that are not finite")


def need(holds: Any, fault: str) -> None:
    if not holds:
        raise ModelFileError(f"the gbm's {fault}")


def _shaped(name: str, values: Any, shape: tuple[int, ...]) -> None:
    need(values is None or values.shape == shape, f"{name} should have the shape {shape}")
