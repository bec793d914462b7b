"""The trees of R's package tree, which must be R's bit for bit, and what comes of them."""

import pandas as pd

from parity.check.same import differences
from parity.models.common.parts import Fault
from parity.models.common.r_fields import data_classes
from parity.models.tree.faults import STRAY_MEMORY, reads_stray_memory
from parity.models.tree.model import DevianceTree
from parity.models.tree.prune import TreeSequence
from parity.porting.values.forms import python_form
from parity.porting.values.matching import Matcher, compare_model, said
from parity.porting.verify.comparing.chance import HAZARDS, blames_scores, polynomials
from parity.rlang.values.lifting import lift
from parity.rlang.values.robject import RObject

TEXT_AS_MISSING = Fault(
    "text-as-missing",
    "R's tree takes text as missing in every row, and parity takes it as a factor",
    "tree",
)
RECODED_LEVELS = Fault(
    "recoded-levels",
    "R's tree reads the new rows' levels by their codes, and parity by their names",
    "predict",
)


@compare_model.register
def _tree(ours: DevianceTree, theirs: RObject, match: Matcher, path: str) -> list[str]:
    if not {"tree", "singlenode"} & {*theirs.classes}:
        return [said(path, "a tree", theirs)]
    kinds = data_classes(theirs.get("terms"))
    if any(kinds.get(name) == "character" for name in (ours.response_name, *ours.names)):
        match.faults.append(TEXT_AS_MISSING)
        match.uncompared.append(TEXT_AS_MISSING.name)
        return []
    found = differences(ours, in_r := DevianceTree.from_r(theirs))
    if in_r.training is not None and reads_stray_memory(in_r.nodes, len(in_r.training.where)):
        HAZARDS.met.add(STRAY_MEMORY)
    if found and blames_scores(polynomials(theirs), match):
        return []
    return [said(path + d.path, repr(d.ours), repr(d.theirs)) for d in found]


@compare_model.register
def _sequence(ours: TreeSequence, theirs: RObject, match: Matcher, path: str) -> list[str]:
    if "tree.sequence" not in theirs.classes:
        return [said(path, "a sequence of trees", theirs)]
    return match.values(vars(ours), vars(python_form(theirs)), path)


def _new_rows(tree: DevianceTree, table: pd.DataFrame) -> None:
    for variable in tree.variables:
        levels = lift(table[variable.name]).levels if variable.name in table else ()
        if levels != variable.levels[: len(levels)]:
            HAZARDS.met.add(RECODED_LEVELS)


LISTENERS = {"new rows of a tree": _new_rows}
