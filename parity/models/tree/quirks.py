"""Warnings of the quirks of R's tree that make a fit worse than it looks."""

import warnings
from collections.abc import Iterator

import numpy as np

from parity.base.errors import ParityWarning
from parity.models.common.parts import Ints
from parity.models.tree.design import Design
from parity.models.tree.growth import fitted_rows
from parity.models.tree.parts import Control, Nodes
from parity.models.tree.predict import KNOWN_LEVELS, locate_sample

#: In a large table, a few rows always lie between a cut and its six digits.
_FEW_ASTRAY = 0.01


def warn_of_quirks(design: Design, control: Control, nodes: Nodes, where: Ints) -> None:
    for quirk in _quirks(design, control, nodes, where):
        warnings.warn(f"as in R, {quirk}", ParityWarning, stacklevel=3)


def _quirks(design: Design, control: Control, nodes: Nodes, where: Ints) -> Iterator[str]:
    sample, variables, weights = design.sample, design.variables, fitted_rows(design.sample)[1]
    searches_cuts = any(variable.kind == "numeric" for variable in variables)
    if searches_cuts and control.split == "gini" and design.levels:
        yield "split='gini' scores a number's lowest cut too well, and often takes it"
    if searches_cuts and np.ptp(weights):
        yield "a number's cuts are scored with other rows' weights; parity.rpart is sounder"
    for variable, ordered in zip(variables, sample.ordered, strict=True):
        if len(variable.levels) > 2 and ordered != (variable.kind == "ordered"):
            yield (
                f"{variable.name!r} is split as {'an ordered' if ordered else 'an unordered'} "
                "factor, since that is decided by the variable before it in the formula"
            )
    astray = np.count_nonzero((locate_sample(nodes, variables, sample) != where) & (weights > 0))
    if astray > _FEW_ASTRAY * len(where):
        yield (
            f"a cut is kept to six digits and a factor to its first {KNOWN_LEVELS} levels, so "
            f"{astray:,} of the {len(where):,} rows are predicted by a node that they were not "
            "fitted in; centre the numbers, or merge levels"
        )
