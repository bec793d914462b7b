"""What of the text that R prints for a model or for the summary of a table is compared."""

import math
import re

from parity.models.forest.model import Forest
from parity.models.gbm.model import BoostedTrees
from parity.models.gbm.text import Influence
from parity.models.linear.model import LinearModel
from parity.models.linear.summary import Summary
from parity.models.linear.tables import Anova
from parity.models.rpart.model import Tree
from parity.models.tree.model import DevianceTree
from parity.models.tree.prune import TreeSequence
from parity.models.tree.text import TreeSummary
from parity.porting.rlike.models.splits import Split
from parity.porting.rlike.stats.hypotheses import Hypothesis
from parity.porting.values.matching import Matcher, compare_model, said
from parity.rlang.runtime.base.summary_table import SummaryTable
from parity.rlang.values.robject import RObject
from parity.tuning.confusion import ConfusionMatrix
from parity.tuning.importance import Importance
from parity.tuning.training.model import TrainedModel

#: The classes whose `str` is what R prints, to the character.
PRINTED_AS_IN_R = (
    Anova, BoostedTrees, ConfusionMatrix, DevianceTree, Forest, Hypothesis, Importance, Influence,
    LinearModel, Split, Summary, TrainedModel, Tree, TreeSequence, TreeSummary,
)  # fmt: skip
#: The calls that models echo, which are left out.
ECHOES = (
    re.compile(r"(?m)^ \S*randomForest\S*\(.*\) $"),
    re.compile(r"(?ms)^Call:\s+(?:[\w:]*lm\(.*?|NULL)\n(?=\n)"),
    re.compile(r"(?ms)^(?:\S*rpart\(formula = |\(function \(formula).*?\)\n(?=\n|  n=)"),
    re.compile(
        r"(?ms)^\S*tree\((?:formula|tree|object) = .*?\)\n(?=Variables actually|Number of term)"
    ),
    re.compile(r"(?ms)^\S*gbm\(formula = .*?\)\n(?=A gradient boosted)"),
)


@compare_model.register
def _summary(ours: SummaryTable, theirs: RObject, match: Matcher, path: str) -> list[str]:
    """R's is a matrix of text, whose figures are rounded to four digits of the column's largest."""
    names = [str(name).strip() for name in theirs.attr("dimnames").data[1].data or []]
    if names != [name.strip() for name, _ in ours.columns]:
        return [said(f"the columns of {path}", [name for name, _ in ours.columns], names)]
    size = len(theirs.data) // max(len(names), 1)
    for at, (name, figures) in enumerate(ours.columns):
        cells = [cell.rpartition(":") for cell in theirs.data[at * size : (at + 1) * size] if cell]
        others = [(label.strip(), text.strip()) for label, _, text in cells]
        slack = 1e-7 * max((abs(_number(text)) for _, text in others[:6]), default=0)
        if len(figures) != len(others) or not all(
            label.strip() == wanted and (a == b or _is_rounded(label, a, b, slack))
            for (label, a), (wanted, b) in zip(figures, others, strict=True)
        ):
            return [said(f"{path}[{name!r}]", figures, others)]
    return []


def _number(text: str) -> float:
    return float(text) if re.fullmatch(r"-?[\d.]+(e[-+]\d+)?", text) else 0.0


def _is_rounded(label: str, ours: str, theirs: str, slack: float) -> bool:
    if {ours, theirs} == {"NA", "NaN"}:
        return True
    is_figure = label in ("Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max.")
    a, b = _number(ours), _number(theirs)
    return is_figure and bool(a or b) and math.isclose(a, b, rel_tol=1e-3, abs_tol=slack)
