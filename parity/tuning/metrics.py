"""The scores by which caret compares models."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from parity.base.errors import DataError
from parity.engine import extended
from parity.models.common.inputs.classes import as_factor
from parity.models.common.parts import Floats
from parity.rlang.text.collate import r_sorted
from parity.rlang.values.vector import Vector
from parity.tuning.labels import as_classes, read_pair
from parity.tuning.roc import curve_area, curve_points

CLASS_METRICS = ("Accuracy", "Kappa")
NUMBER_METRICS = ("RMSE", "Rsquared", "MAE")
TWO_CLASS_METRICS = ("ROC", "Sens", "Spec")
#: The metrics of which less is better.
ERRORS = ("RMSE", "MAE")

Codes = NDArray[Any]


def cross_table(predicted: Codes, truth: Codes, classes: int) -> NDArray[np.int64]:
    """Count pairs of codes from 1, with a row per predicted class. Code 0 is left out."""
    size = classes + 1
    return np.bincount(predicted * size + truth, minlength=size**2).reshape(size, size)[1:, 1:]


def agreement(table: NDArray[np.int64]) -> tuple[float, float]:
    """Return the accuracy and Cohen's kappa, or NaN where there is none."""
    n = int(table.sum())
    if n == 0:
        return math.nan, math.nan
    accuracy = int(table.trace()) / n
    chance = extended.total((table.sum(axis=0) / n) * (table.sum(axis=1) / n))
    return accuracy, math.nan if chance == 1 else (accuracy - chance) / (1 - chance)


def number_scores(predicted: Floats, truth: Floats) -> tuple[float, float, float]:
    """Return RMSE, the squared correlation and MAE of the rows that have a prediction."""
    known = ~np.isnan(predicted)
    if not known.all():
        predicted, truth = predicted[known], truth[known]
    if len(truth) == 0:
        return math.nan, math.nan, math.nan
    with np.errstate(all="ignore"):
        errors = predicted - truth
        squares = errors * errors
    constant = predicted.min() == predicted.max() or truth.min() == truth.max()
    correlation = math.nan if constant else extended.pairwise_correlation(predicted, truth)
    rmse, mae = math.sqrt(extended.mean(squares)), extended.mean(np.abs(errors))
    return rmse, correlation * correlation, mae


def two_class_scores(predicted: Codes, truth: Codes, first: Floats) -> tuple[float, float, float]:
    """Return ``twoClassSummary``, given the probability of the first class."""
    table, known = cross_table(predicted, truth, 2), ~np.isnan(first)
    controls, cases = first[known & (truth == 1)], first[known & (truth == 2)]
    area = math.nan
    if len(controls) and len(cases):
        area = curve_area(*curve_points(controls, cases, ">")[1:])
    with np.errstate(invalid="ignore"):
        sensitivity, specificity = (table.diagonal() / table.sum(axis=0)).tolist()
    return area, sensitivity, specificity


def read_predictions(predicted: Any, truth: Any) -> tuple[Vector, Vector]:
    """Return both as vectors. Numbers that a model gave as classes are classes."""
    pair = (as_factor(values, predicted) for values in (predicted, truth))
    return read_pair(("predicted", "truth"), *pair)


def paired_classes(predicted: Vector, truth: Vector) -> tuple[Codes, Codes, tuple[str, ...]]:
    """Return both as codes into one list of classes: a factor's own, or else all that occur."""
    for name, vector in (("predicted", predicted), ("truth", truth)):
        if not vector.coded and (vector.values[~vector.missing] % 1).any():
            raise DataError(f"{name} has fractions, not classes; compare scores with a cutoff")
    ours, theirs = as_classes(predicted), as_classes(truth)
    levels = theirs.levels
    counts = np.bincount(ours.values, minlength=len(ours.levels) + 1)[1:]
    extra = [k for k, rows in zip(ours.levels, counts, strict=True) if rows and k not in levels]
    if ours.levels and set(levels).isdisjoint(ours.levels):
        raise DataError(
            f"predicted and truth have no class in common: {ours.levels[:5]} against {levels[:5]}"
        )
    if truth.kind not in ("factor", "ordered"):
        # The rows may happen to lack a class, which a factor would still declare.
        every = {*levels, *ours.levels}
        if len(every) > len(levels):
            levels = ours.levels if len(every) == len(ours.levels) else tuple(r_sorted(every))
    elif extra:
        raise DataError(
            f"predicted has the class {extra[0]!r}, but truth has only "
            f"{', '.join(map(repr, levels[:10]))}; give both the same categories"
        )
    code_of = {level: code for code, level in enumerate(levels, 1)}
    first, second = (
        np.array([0, *(code_of.get(level, 0) for level in vector.levels)])[vector.values]
        for vector in (ours, theirs)
    )
    return first, second, levels


def post_resample(predicted: ArrayLike, truth: ArrayLike) -> pd.Series:
    """Score predictions as caret's ``postResample`` does.

    Returns RMSE, Rsquared and MAE for numbers, and Accuracy and Kappa for classes.
    Rsquared is the squared correlation. Rows without a prediction are left out.

    Examples
    --------
    >>> post_resample(["a", "b", "b", "b"], ["a", "a", "b", "b"]).to_dict()
    {'Accuracy': 0.75, 'Kappa': 0.5}
    """
    ours, theirs = read_predictions(predicted, truth)
    if theirs.kind == "numeric" and not ours.coded:
        return pd.Series(number_scores(ours.values, theirs.values), NUMBER_METRICS)
    first, second, levels = paired_classes(ours, theirs)
    return pd.Series(agreement(cross_table(first, second, len(levels))), CLASS_METRICS)
