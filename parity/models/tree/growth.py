"""Hand a sample to the engine, and take back R's frame."""

import numpy as np

from parity.base.errors import DataError
from parity.engine.records import MAX_DEPTH
from parity.engine.tree.grower import Grower, GrowthError, Node
from parity.engine.tree.records import LEAF, Problem
from parity.models.common.parts import Floats, Ints, Variable
from parity.models.tree.parts import LEVEL_MARKS, Control, Nodes, Sample

#: With over two classes, every division of a factor's levels is tried: here 2^25 at each node.
MAX_DIVIDED_LEVELS = 26


def fitted_rows(sample: Sample) -> tuple[Floats, Floats]:
    """Return the response and the weights that R fits: a missing number is 1, and weighs 0."""
    missing = np.isnan(sample.y)
    return np.where(missing, 1.0, sample.y) - sample.offset, np.where(missing, 0.0, sample.weights)


def grow(
    sample: Sample,
    variables: tuple[Variable, ...],
    classes: int,
    control: Control,
    threads: int,
    needs_deviance: bool = True,
) -> tuple[Nodes, Ints]:
    """Return the nodes, and for each row the position of its node, from 0."""
    y, weights = fitted_rows(sample)
    if classes > 2:
        _check_levels(sample, variables)
    problem = Problem(
        x=sample.x,
        y=(y - 1).astype(np.uint8) if classes else y,
        weights=None if (weights == 1).all() else weights,
        levels=np.array([len(variable.levels) for variable in variables], np.int64),
        ordered=sample.ordered,
        ties=np.zeros(len(variables), bool),
        entropies=np.empty(0),
        classes=classes or 1,
        mincut=control.mincut,
        gini=control.split == "gini",
    )
    grower = Grower(problem, control.minsize, control.mindev, threads)
    try:
        grower.grow()
    except GrowthError as error:
        cause, column = error.args
        raise DataError(_why(cause, variables[column].name, weights)) from None
    grown = grower.nodes
    if needs_deviance and not np.isfinite([node.deviance for node in grown]).all():
        raise DataError(_why("undefined", "", weights))
    cutleft, cutright = zip(*map(_sides, grown), strict=True)
    nodes = Nodes(
        column=np.array([node.column for node in grown], np.int32),
        n=np.array([node.size for node in grown]),
        dev=np.array([node.deviance for node in grown]),
        yval=np.array([node.value + 1 if classes else node.value for node in grown]),
        cutleft=cutleft,
        cutright=cutright,
        yprob=np.array([node.figures[1] for node in grown]) if classes else None,
    )
    return nodes, grower.where


def _check_levels(sample: Sample, variables: tuple[Variable, ...]) -> None:
    for variable, codes, ordered in zip(variables, sample.x, sample.ordered, strict=True):
        many = len(variable.levels) > MAX_DIVIDED_LEVELS and not ordered
        if many and (count := len(np.unique(codes[codes >= 0]))) > MAX_DIVIDED_LEVELS:
            raise DataError(
                f"{variable.name!r} has {count} levels. With over two classes every division "
                f"of them is tried, so there may be {MAX_DIVIDED_LEVELS}; merge the rare ones"
            )


def _sides(node: Node) -> tuple[str, str]:
    if node.column == LEAF:
        return "", ""
    if not node.left:
        return f"<{node.cut:g}", f">{node.cut:g}"
    return _marks(node.left), _marks(node.present ^ node.left)


def _marks(levels: int) -> str:
    return ":" + "".join(mark for at, mark in enumerate(LEVEL_MARKS) if levels >> at & 1)


def _why(cause: str, name: str, weights: Floats) -> str:
    if cause == "deep":
        return f"the tree grows past the depth of {MAX_DEPTH}; raise mincut, minsize or mindev"
    if cause == "gini":
        return f"split='gini' takes no missing values, and {name!r} has some; leave those rows out"
    if not weights.all():
        return (
            "rows of weight 0, or without a response, leave a node's deviance undefined, and R's "
            "tree broken; leave them out with subset"
        )
    return (
        f"{name!r} would be cut between two values that have no number between them, which breaks "
        "R's tree; round it, and make its infinite values finite"
    )
