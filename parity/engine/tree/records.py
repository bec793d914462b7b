"""What the kernels of a deviance tree work on."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parity.engine.records import Floats, Rows

#: The most levels of a factor, so that a set of them is the bits of a number.
MAX_LEVELS = 32
LEAF = -1
#: A predictor's score where it has no candidate.
NO_OFFER = math.inf


class Problem(NamedTuple):
    """The rows to fit. The kernels are compiled apart for numbers, classes and weights."""

    #: A row per predictor: numbers, or a factor's codes from 0. NaN is missing.
    x: Floats
    #: Doubles, or classes from 0 as integers.
    y: NDArray[Any]
    #: None if all are 1.
    weights: Floats | None
    #: Per predictor: its count of levels, or 0; whether it is taken as ordered; whether it has
    #: equal values.
    levels: NDArray[np.int64]
    ordered: NDArray[np.bool_]
    ties: NDArray[np.bool_]
    #: For classes without weights, k ln k for each count k.
    entropies: Floats
    #: 1 for a regression.
    classes: int
    mincut: int
    gini: bool


class Scratch(NamedTuple):
    """One thread's space."""

    keys: Floats
    rows: Rows
    #: Per class, its weight on each side.
    left: Floats
    right: Floats
    #: Per level: its weight, and each class's or the weighted sum of the response.
    sizes: Floats
    sums: Floats
    #: The levels that have any weight.
    present: NDArray[np.int64]


#: A predictor's best candidate at a node.
OFFER = np.dtype(
    [
        ("score", np.float64),
        ("stopped", np.float64),  # The deviance of the rows that lack the predictor.
        ("cut", np.float64),
        ("left", np.int64),  # A bit for each level that goes left,
        ("present", np.int64),  # and for each that has any weight.
    ],
    align=True,
)


def new_scratch(rows: int, classes: int) -> Scratch:
    left, right = np.empty((2, classes))
    sizes, sums = np.empty(MAX_LEVELS), np.empty((MAX_LEVELS, classes))
    present = np.empty(MAX_LEVELS, np.int64)
    keys = np.empty(max(rows, MAX_LEVELS))
    return Scratch(keys, np.empty(len(keys), np.uint32), left, right, sizes, sums, present)


def weight(problem: Problem, row: int) -> float:
    return 1.0 if problem.weights is None else problem.weights[row]
