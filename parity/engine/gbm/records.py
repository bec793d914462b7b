"""The arrays that the kernels of boosting share."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Rows = NDArray[np.uint32]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
#: The node that each row is in.
Places = NDArray[np.uint8]

#: The column of a node that is not split.
LEAF = -1
#: R's limits. With three children to a split, a node's number fits in a byte.
MAX_SPLITS, MAX_LEVELS = 49, 1024
GAUSSIAN, LAPLACE, BERNOULLI, ADABOOST, POISSON, MULTINOMIAL = range(6)

#: Of some rows: the weighted sum of the working responses, the weight, and how many they are.
Totals = tuple[float, float, int]

#: A node of the tree that is growing. Nodes are numbered as they are made, so its children are
#: `left` and the next two. Its bagged rows are from `start` to `stop` in each of `Growth.lists`.
NODE = np.dtype(
    [(name, "f8") for name in ("total", "weight", "value", "gain", "cut")]
    + [(name, "i8") for name in ("count", "start", "stop", "column", "left")]
)
#: A node's best split. For a categorical column, `cut` is the number of levels that go left.
SPLIT = np.dtype(
    [("gain", "f8"), ("column", "i8"), ("cut", "f8")]
    + [
        (f"{side}_{name}", type)
        for side in ("left", "right", "missing")
        for name, type in (("total", "f8"), ("weight", "f8"), ("count", "i8"))
    ]
)


class Table(NamedTuple):
    """The data. The training rows come first."""

    #: A row per column, with a categorical one's codes from 0, and NaN where missing.
    x: Floats
    #: The number of levels of a categorical column, and 0 for any other.
    levels: Longs
    monotone: Longs
    #: For the multinomial, the class from 0.
    y: Floats
    offset: Floats
    #: None if all are 1.
    weights: Any
    training: int


class Rules(NamedTuple):
    distribution: int
    has_offset: bool
    #: The rows in a bag, the splits in a tree, and the fewest rows on either side of one.
    bag: int
    splits: int
    fewest: int
    shrinkage: float


class Scores(NamedTuple):
    """What is known of each row. The matrices have a row per class."""

    f: Floats
    #: The value of its leaf in the latest tree.
    value: Floats
    #: The multinomial's probabilities at the start of the iteration.
    chance: Floats
    #: A bagged row's working response, and that times its weight.
    z: Floats
    weighted: Floats
    bagged: NDArray[np.bool_]
    #: The training rows in the bag, and out of it.
    inside: Rows
    outside: Rows
    place: Places


class Nodes(NamedTuple):
    """Finished trees, one after another, each with a node before its three subtrees."""

    sizes: Ints
    column: Ints
    #: Values below it go left.
    cut: Floats
    gain: Floats
    weight: Floats
    #: What a leaf adds to the score.
    value: Floats
    #: For each categorical split in turn, -1 for a level that goes left and 1 for any other.
    sides: Ints


def enough(count: int, fewest: int) -> bool:
    """A cut that rounds down to a value makes counts drift. R holds them without a sign."""
    return count >= fewest or count < 0
