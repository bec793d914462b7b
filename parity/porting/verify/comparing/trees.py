"""rpart's trees, which must be R's bit for bit."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from parity.check.same import Difference, differences
from parity.models.rpart.faults import r_faults
from parity.models.rpart.model import Tree
from parity.porting.rlike.models.trees import Rules
from parity.porting.values.forms import python_form
from parity.porting.values.matching import Matcher, compare_model, said
from parity.porting.verify.comparing.chance import ROUNDING, blames_scores, polynomials
from parity.rlang.values.ordering import mean_ranks
from parity.rlang.values.robject import RObject

#: By what a fault of R spoils, the paths of the differences that it accounts for.
_SPOILED = {
    "tree": r"",
    "probabilities": r"\.yval2",
    "xerror": r"'xerror'|'xstd'|\.control\.xval",
    "cptable": r"\.cptable|'complexity'",
}


def _with_their_cuts(ours: Tree, theirs: Tree) -> Tree:
    """Return our tree with each of their cuts that is ours but for rounding."""
    a, b = ours.split_rows.index, theirs.split_rows.index
    cuts = np.where(np.abs(a - b) < ROUNDING, b, a) if len(a) == len(b) else a
    return replace(ours, split_rows=replace(ours.split_rows, index=cuts))


@compare_model.register
def _tree(ours: Tree, theirs: RObject, match: Matcher, path: str) -> list[str]:
    if "rpart" not in theirs.classes:
        return [said(path, "a tree", theirs)]
    other = Tree.from_r(theirs).renumbered(-1)

    def apart(tree: Tree) -> list[Difference]:
        # R's fit does not keep the response if it was told y = FALSE or model = TRUE.
        return [
            d
            for d in differences(tree, other)
            if d.path != ".where.index" and (d.path != ".training.y" or d.theirs is not None)
        ]

    if (found := apart(ours)) and blames_scores(scores := polynomials(theirs), match):
        if any((mean_ranks(a) != mean_ranks(b)).any() for a, b in scores):
            return []
        # Rows in the same order split alike. Only the cuts move, and with them a held-out row.
        found = apart(_with_their_cuts(ours, other))
        found = [d for d in found if not re.search("'xerror'|'xstd'", d.path)]
    if found and ours.training is not None:
        for fault in r_faults(ours, other.frame):
            pattern = _SPOILED.get(fault.spoils)
            rest = [d for d in found if pattern is None or not re.search(pattern, d.path)]
            if len(rest) < len(found):
                match.faults.append(fault)
            found = rest
    return [said(path + d.path, repr(d.ours), repr(d.theirs)) for d in found]


@compare_model.register
def _rules(ours: Rules, theirs: RObject, match: Matcher, path: str) -> list[str]:
    match.uncompared.append("rules in parity's own words")
    return match.values(len(ours.table), len(python_form(theirs)), f"len({path})")


@compare_model.register
def _frames(ours: pd.DataFrame, theirs: RObject, match: Matcher, path: str) -> list[str]:
    """A tree holds the matrix column of R's frame apart."""
    if "yval2" in theirs.names and "yval2" not in ours.columns:
        kept = [(name, column) for name, column in theirs.items() if name != "yval2"]
        names = RObject("character", [name for name, _ in kept])
        theirs = RObject("list", [x for _, x in kept], {**theirs.attributes, "names": names})
    return match.data(ours, theirs, path)
