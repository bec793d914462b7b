"""The records and bundles of arrays that the kernels share."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Rows = NDArray[np.uint32]
Records = NDArray[Any]

# Where a row or a level goes. LEFT and RIGHT are bits, so that rows are counted without a branch.
STAY, LEFT, RIGHT, UNDECIDED = 0, 1, 2, 4
BOTH = LEFT + RIGHT

MAX_DEPTH = 30
#: An improvement counts only above this fraction of the largest so far.
NEGLIGIBLE = 1e-10


def _record(**fields: type) -> np.dtype[Any]:
    return np.dtype(list(fields.items()), align=True)


f8, i8, i4, u1 = np.float64, np.int64, np.int32, np.uint8

#: A predictor. `address` points to float64 values or, if `levels` > 0, to int32 codes from 1.
#: `lane` is the list of rows that holds its order. `gaps` says that some value is missing, `ties`
#: that two are equal, and `distinct` counts the different ones.
COLUMN = _record(
    address=i8,
    cost=f8,
    levels=i8,
    first_level=i8,
    lane=i8,
    distinct=i8,
    gaps=np.bool_,
    ties=np.bool_,
)

#: What a growth obeys. `alpha` is cp times the root's risk. In a fold only the primary split is
#: listed, and surrogates only where some row may need one. `mend_cuts` keeps a cut above the
#: lower of two adjacent doubles. A node is handed to another thread from `fork_rows` rows.
RULES = _record(
    alpha=f8,
    minsplit=i8,
    minbucket=i8,
    maxdepth=i8,
    listed=i8,
    maxsurrogate=i8,
    usesurrogate=i8,
    surrogatestyle=i8,
    fork_rows=i8,
    is_fold=np.bool_,
    zero_weights=np.bool_,
    equal_costs=np.bool_,
    mend_cuts=np.bool_,
)

#: A node, in preorder, so that its left child is the next one. `right` is 0 at a leaf. Its splits
#: start at `split`. A row that none of them directs goes to `fallback`.
NODE = _record(
    weight=f8,
    risk=f8,
    value=f8,
    complexity=f8,
    n=i4,
    right=i4,
    split=i4,
    primaries=i4,
    surrogates=i4,
    fallback=u1,
)

#: A split. Values below `cut` go to `lower`; a factor's levels have their sides from `first_side`.
SPLIT = _record(improve=f8, cut=f8, adj=f8, first_side=i8, column=i4, count=i4, lower=u1)

#: A column's best split at the current node, before the columns are ranked.
FOUND = _record(gain=f8, merit=f8, cut=f8, adj=f8, ceiling=f8, guess=f8, count=i8, lower=u1)

#: A node on the path being grown, or its waiting sibling, at position 2 * depth + is_right.
#: `kept_risk` and `kept_splits` describe its subtree as the complexity rule counts it.
FRAME = _record(
    weight=f8,
    risk=f8,
    value=f8,
    bound=f8,
    complexity=f8,
    kept_risk=f8,
    kept_splits=i8,
    n=i8,
    node=i8,
    first_side=i8,
    parent=i8,
    stage=i8,
)

#: How far a growth has come. `record` is the largest raw improvement so far, and `weakest` the
#: smallest that was listed. `settled` counts the rows that have reached their node.
STATE = _record(record=f8, weakest=f8, at=i8, top=i8, nodes=i8, splits=i8, sides=i8, settled=i8)


class Shape(NamedTuple):
    """A tree as the kernels write and walk it. `details` has the method's extra values per node."""

    nodes: Records
    details: Floats
    splits: Records
    sides: NDArray[np.uint8]


class Lanes(NamedTuple):
    """Lists of rows in fixed orders. Each node owns one span of every lane.

    Lane 0 has all rows in the first column's order. A numeric column's lane has the rows where it
    is present, and all factors share the lane in data order. `spans[frame, lane]` is (start, stop).
    """

    rows: Rows
    spans: NDArray[np.int64]
    #: Per row, its side under the current split.
    side: NDArray[np.uint8]
    spare: Rows


class Sums(NamedTuple):
    """Scratch space for one column. A row of `groups` or `levels` holds a method's running sums."""

    groups: Floats
    levels: Floats
    counts: NDArray[np.int64]
    keys: Floats
    order: NDArray[np.int64]


class Search(NamedTuple):
    """Scratch space for one node."""

    found: Records
    #: Every factor's level sides, from its `first_level`.
    sides: NDArray[np.uint8]
    #: Per column and block of rows, a bound on the gain.
    ceilings: Floats
    ranking: NDArray[np.int64]
    leaders: Floats
    #: R's buffer of the last values searched, which matters only when minbucket is 0.
    slots: Floats
