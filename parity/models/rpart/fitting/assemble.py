"""The engine's records turned into R's tables."""

import numpy as np

from parity.engine import extended, records
from parity.engine.records import Shape
from parity.models.common.parts import Floats, Variable
from parity.models.rpart.fitting.design import Design
from parity.models.rpart.fitting.parms import class_weights
from parity.models.rpart.parts import (
    CSPLIT_LEFT,
    CSPLIT_NOWHERE,
    CSPLIT_RIGHT,
    ClassParms,
    Method,
    Nodes,
    RateParms,
    Splits,
)
from parity.rlang.text.collate import sort_key

_CSPLIT_CODES = np.zeros(3, np.int32)
_CSPLIT_CODES[[records.STAY, records.LEFT, records.RIGHT]] = (
    CSPLIT_NOWHERE,
    CSPLIT_LEFT,
    CSPLIT_RIGHT,
)


def make_nodes(
    tree: Shape, complexity: Floats, design: Design, parms: ClassParms | RateParms | None
) -> Nodes:
    nodes = tree.nodes
    inner = nodes["right"] > 0
    yval2 = None
    if isinstance(parms, ClassParms):
        columns = class_details(tree.details, design.y, design.weights, parms)
        yval2 = np.column_stack((nodes["value"], columns))
    elif parms is not None:
        yval2 = np.column_stack((nodes["value"], tree.details))
    return Nodes(
        left=np.where(inner, np.arange(1, len(nodes) + 1, dtype=np.int32), -1),
        right=np.where(inner, nodes["right"], -1),
        n=nodes["n"].copy(),
        wt=nodes["weight"].copy(),
        dev=nodes["risk"].copy(),
        yval=nodes["value"].copy(),
        complexity=complexity,
        ncompete=nodes["primaries"] - inner,
        nsurrogate=nodes["surrogates"].copy(),
        yval2=yval2,
    )


def class_details(details: Floats, y: Floats, weights: Floats | None, parms: ClassParms) -> Floats:
    """Return each node's class weights, its probabilities, and its share of all weight."""
    counts, totals = details[:, :-1], class_weights(y, weights)
    # R divides by at least 1, which distorts the probabilities of a class that weighs less.
    shares = counts * (parms.prior / np.where(totals > 0, totals, 1.0))
    mass = len(y) if weights is None else extended.total(weights)
    with np.errstate(invalid="ignore"):
        return np.column_stack(
            (counts, shares / extended.row_totals(shares)[:, None], details[:, -1] / mass)
        )


def make_splits(tree: Shape, variables: tuple[Variable, ...]) -> Splits:
    splits = tree.splits
    var = splits["column"].copy()
    levels = np.array([len(variable.levels) for variable in variables], np.int32)
    is_factor = np.array([variable.kind == "factor" for variable in variables])
    is_ordered = np.array([variable.kind == "ordered" for variable in variables])
    ncat = np.where(splits["lower"] == records.LEFT, np.int32(-1), np.int32(1))
    index = splits["cut"].copy()

    # In `csplit` the unordered splits come first.
    unordered, ordered = is_factor[var].nonzero()[0], is_ordered[var].nonzero()[0]
    listed = np.concatenate((unordered, ordered))
    csplit = np.empty((0, 0), np.int32)
    if len(listed):
        level = np.arange(levels.max() if len(ordered) else levels[is_factor].max())
        sides = np.empty((len(listed), len(level)), np.uint8)
        if len(unordered):
            positions = splits["first_side"][unordered, None] + level
            sides[: len(unordered)] = tree.sides.take(positions, mode="clip")
        if len(ordered):
            lower = splits["lower"][ordered, None]
            below = level + 1 <= index[ordered, None]
            sides[len(unordered) :] = np.where(below, lower, records.BOTH - lower)
        ncat[listed] = levels[var[listed]]
        csplit = _CSPLIT_CODES[sides * (level < ncat[listed, None])]
        index[listed] = np.arange(1, len(listed) + 1)
    count, improve, adj = (splits[name].copy() for name in ("count", "improve", "adj"))
    return Splits(var, count, ncat, improve, index, adj, csplit)


def importance(
    method: Method, variables: tuple[Variable, ...], nodes: Nodes, splits: Splits
) -> tuple[tuple[str, float], ...]:
    """Credit each variable for its primary splits and then for its surrogates, as R sums them."""
    inner = nodes.left >= 0
    surrogates = nodes.nsurrogate[inner]
    sizes = 1 + nodes.ncompete[inner] + surrogates
    ends = sizes.cumsum()
    primary = ends - sizes
    owner = np.arange(len(sizes)).repeat(surrogates)
    surrogate = np.arange(len(owner)) + (ends - surrogates.cumsum())[owner]
    with np.errstate(invalid="ignore"):
        worth = splits.improve[primary] * (nodes.dev[inner] if method == "anova" else 1.0)
        credits = np.concatenate((worth, worth[owner] * splits.adj[surrogate]))
    credited = splits.var[np.concatenate((primary, surrogate))]
    totals = extended.group_totals(credits, credited, len(variables))
    pairs = [(variables[j].name, float(totals[j])) for j in np.bincount(credited).nonzero()[0]]
    if len({total for _, total in pairs}) < len(pairs):
        pairs.sort(key=lambda pair: sort_key(pair[0]))
    return tuple(sorted(pairs, key=lambda pair: -pair[1]))
