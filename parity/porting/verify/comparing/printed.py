"""What of the text that R prints for a model is compared."""

import re

from parity.models.forest.model import Forest
from parity.models.linear.model import LinearModel
from parity.models.linear.summary import Summary
from parity.models.linear.tables import Anova
from parity.models.rpart.model import Tree
from parity.porting.rlike.models.splits import Split
from parity.porting.rlike.stats.hypotheses import Hypothesis
from parity.tuning.confusion import ConfusionMatrix
from parity.tuning.importance import Importance
from parity.tuning.training.model import TrainedModel

#: The classes whose `str` is what R prints, to the character.
PRINTED_AS_IN_R = (
    Anova, ConfusionMatrix, Forest, Hypothesis, Importance, LinearModel, Split, Summary,
    TrainedModel, Tree,
)  # fmt: skip
#: The calls that a forest, a linear model and a tree echo, which are left out.
ECHOES = (
    re.compile(r"(?m)^ \S*randomForest\S*\(.*\) $"),
    re.compile(r"(?ms)^Call:\s+(?:[\w:]*lm\(.*?|NULL)\n(?=\n)"),
    re.compile(r"(?ms)^(?:\S*rpart\(formula = |\(function \(formula).*?\)\n(?=\n|  n=)"),
)
