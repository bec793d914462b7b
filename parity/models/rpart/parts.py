"""The plain records that a Tree is made of."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.models.common.parts import FloatRows, Floats, IntRows, Ints, ReadOnlyArrays

Method = Literal["anova", "class", "poisson", "exp"]

# The codes of R's `csplit`.
CSPLIT_LEFT, CSPLIT_NOWHERE, CSPLIT_RIGHT = 1, 2, 3


@dataclass(frozen=True)
class Control:
    """The values of `rpart.control`. `xval` is the number of folds."""

    minsplit: int = 20
    minbucket: int = 7
    cp: float = 0.01
    maxcompete: int = 4
    maxsurrogate: int = 5
    usesurrogate: int = 2
    surrogatestyle: int = 0
    maxdepth: int = 30
    xval: int = 10


@dataclass(frozen=True, eq=False)
class ClassParms(ReadOnlyArrays):
    """`parms` of method class, for the classes up to the last seen; `loss[true, predicted]`."""

    prior: Floats
    loss: FloatRows
    split: Literal["gini", "information"]


@dataclass(frozen=True)
class RateParms:
    """`parms` of methods poisson and exp."""

    shrink: float
    method: Literal["deviance", "sqrt"]


@dataclass(frozen=True, eq=False)
class Nodes(ReadOnlyArrays):
    """One entry per node in preorder: the columns of R's `frame`, and the children's positions.

    `left` and `right` are -1 at a leaf. `complexity` is NaN in a view of a scikit-learn tree.
    """

    left: Ints
    right: Ints
    n: Ints
    wt: Floats
    dev: Floats
    yval: Floats
    complexity: Floats
    ncompete: Ints
    nsurrogate: Ints
    yval2: FloatRows | None = None

    def __len__(self) -> int:
        return len(self.left)


@dataclass(frozen=True, eq=False)
class Splits(ReadOnlyArrays):
    """The rows of R's `splits`, with `var` as a position in `Tree.variables`, and its `csplit`.

    Each internal node has its primary split, then its competitors, then its surrogates. `ncat` is
    -1 or 1 for a numeric variable; for a factor, ordered or not, `index` is a 1-based row of
    `csplit`, which has no rows if no such split is listed.
    """

    var: Ints
    count: Ints
    ncat: Ints
    improve: Floats
    index: Floats
    adj: Floats
    csplit: IntRows


@dataclass(frozen=True, eq=False)
class Training(ReadOnlyArrays):
    """What R's fit keeps of each retained row.

    `where` is the 1-based position of the row's node. `y` is R's transformed response: numbers,
    1-based class codes, or (time, events) pairs; None if R was told not to keep it. `dropped` has
    the 1-based positions, after `subset`, of the rows deleted for missingness.
    """

    index: pd.Index
    where: Ints
    y: Floats | FloatRows | None
    weights: Floats | None
    dropped: Ints


@dataclass(frozen=True, eq=False)
class Source:
    """The table that a tree was fitted on, and the positions of the retained rows, unless all."""

    data: pd.DataFrame
    rows: NDArray[np.intp] | None


def class_count(yval2: Floats) -> int:
    """Return how many classes a class tree's `yval2` has: those up to the last that occurs."""
    return yval2.shape[1] // 2 - 1


def class_columns(yval2: Floats) -> tuple[Floats, Floats]:
    """Return views of the class weights and the probabilities in a class tree's `yval2`."""
    classes = class_count(yval2)
    return yval2[:, 1 : classes + 1], yval2[:, classes + 1 : -1]
