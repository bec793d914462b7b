"""caret's importances of a tree."""

import numpy as np
import pandas as pd

from parity.engine import extended
from parity.models.rpart.model import Tree
from parity.rlang.formula.terms import parse_formula
from parity.rlang.text.collate import r_sorted


def improvements(tree: Tree, surrogates: bool, competes: bool) -> pd.Series:
    splits, sizes = tree.split_rows, np.diff(tree.first_split)
    place = np.arange(len(splits.var)) - np.repeat(tree.first_split[:-1], sizes)
    is_surrogate = place > np.repeat(tree.nodes.ncompete, sizes)
    counted = (place == 0) | np.where(is_surrogate, surrogates, competes)
    credited = splits.var[counted]
    totals = extended.group_totals(splits.improve[counted], credited, len(tree.variables))
    worths = {tree.variables[at].name: totals[at] for at in np.unique(credited)}
    labels = [term.label for term in parse_formula(tree.formula).terms().whole_predictors]
    names = [*r_sorted(worths), *(label for label in labels if label not in worths)]
    return pd.Series([worths.get(name, 0.0) for name in names], names, float)
