"""Checking randomForest's arguments and filling in their defaults."""

import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import ControlError, DataError, ParityWarning, did_you_mean
from parity.engine import extended
from parity.engine.forest.records import Limits, Longs
from parity.engine.forest.sampling import Sampler
from parity.models.common.arguments import count, finite_number, labels_of, numbers
from parity.models.common.parts import Floats
from parity.models.forest.design import Design

MAX_TREES = 1_000_000
_SHARE_WITHOUT_REPLACEMENT = 0.632


def by_level(name: str, given: Any, levels: Sequence[str]) -> Floats:
    """Return a positive number per level, from a sequence in their order or a dict."""
    if isinstance(given, pd.Series):
        given = given.to_dict()
    if isinstance(given, Mapping):
        named = dict(zip(labels_of(given), given.values(), strict=False))
        for label in named:
            if label not in levels:
                hint = did_you_mean(label, levels)
                raise ControlError(f"{name} names {label!r}, which is not a level.{hint}")
        given = [named[level] for level in levels if level in named]
    values = numbers(name, given)
    if values.shape != (len(levels),):
        raise ControlError(
            f"{name} needs a number for each of {len(levels)} levels "
            f"({', '.join(levels)[:200]}), not {values.size}"
        )
    if not ((values > 0) & np.isfinite(values)).all():
        raise ControlError(f"{name} must be positive and finite")
    return values


def make_cutoff(given: Any, classes: Sequence[str]) -> Floats:
    if given is None:
        return np.full(len(classes), 1 / len(classes))
    cutoff = by_level("cutoff", given, classes)
    if extended.total(cutoff) > 1:
        raise ControlError("cutoff must add up to at most 1")
    return cutoff


def make_class_weights(given: Any, design: Design) -> Floats:
    counts, n = np.bincount(design.y.values)[1:], len(design.index)
    if given is None:
        prior = counts / n
    else:
        weights = by_level("classwt", given, design.y.levels)
        prior = weights / np.cumsum(weights)[-1]
    if not prior.all():
        raise ControlError("classwt is too large, or too unequal, to compute with")
    return prior * n / counts


def make_limits(design: Design, sample: int, mtry: Any, nodesize: Any, maxnodes: Any) -> Limits:
    p, classifying = len(design.variables), design.y.coded
    default = math.isqrt(p) if classifying else max(p // 3, 1)
    asked = default if mtry is None else finite_number("mtry", mtry)
    tried = min(max(round(asked), 1), p)
    if not 1 <= asked <= p:
        _warn(f"mtry must be from 1 to {p}, not {mtry!r}; using {tried}, as R does")
    leaves = count("maxnodes", maxnodes, sample + 1, 2 if classifying else 1)
    if leaves > sample + 1:
        _warn(f"maxnodes is more than the sample can fill; using {sample + 1}, as R does")
    nodesize = count("nodesize", nodesize, 1 if classifying else 5, 0)
    return Limits(tried, nodesize, 2 * min(leaves, sample + 1) - 1)


def make_sampler(
    design: Design, replace: bool, sampsize: Any, strata: Any, weights: Any
) -> Sampler:
    n = len(design.index)
    if isinstance(sampsize, Mapping) or np.size(sampsize) > 1:
        codes, sizes = _stratified(design, sampsize, strata)
        rows = np.argsort(codes, kind="stable")
        bounds = np.cumsum(np.bincount(codes), dtype=np.int64)
    else:
        default = n if replace else math.ceil(_SHARE_WITHOUT_REPLACEMENT * n)
        size = None if sampsize is None else np.ravel(sampsize).tolist()[0]
        rows, bounds = np.arange(n), np.array([0, n], np.int64)
        sizes = np.array([count("sampsize", size, default, 1, n)], np.int64)
    shares = np.empty(0)
    if weights is not None:
        vector = design.per_row("weights", weights)
        total = extended.total(vector.values)
        if vector.coded or not ((vector.values > 0).all() and math.isfinite(total)):
            raise DataError("weights must be positive and finite numbers")
        shares = vector.values[rows] / total
    pool, spare = np.empty(n, np.uint32), np.empty_like(shares)
    return Sampler(rows.astype(np.uint32), bounds, sizes, replace, shares, pool, spare)


def _stratified(design: Design, sampsize: Any, strata: Any) -> tuple[Any, Longs]:
    """Return each row's stratum from 1, and how many to draw from each."""
    if not design.y.coded:
        raise ControlError("a regression forest takes one sampsize, not one per stratum")
    vector = design.y if strata is None else design.per_row("strata", strata)
    codes, levels = vector.values, vector.levels
    if not vector.coded:
        values, codes = np.unique(vector.values, return_inverse=True)
        codes = codes + 1
        levels = labels_of(values.astype(bool) if vector.kind == "logical" else values)
    sizes = np.trunc(by_level("sampsize", sampsize, levels))
    available = np.bincount(codes, minlength=len(levels) + 1)[1:]
    for level, size, most in zip(levels, sizes, available, strict=True):
        if not 1 <= size <= most:
            raise ControlError(f"sampsize asks for {size:g} rows of {level!r}, which has {most:,}")
    return codes, sizes.astype(np.int64)


def _warn(message: str) -> None:
    warnings.warn(message, ParityWarning, stacklevel=4)
