"""Models other than trees, and what comes of them. R keeps of each the parts to compare it by."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from parity.models.common.parts import Floats
from parity.models.forest.faults import CLASSLESS_LEAF, NAN_IMPORTANCE
from parity.models.forest.model import Forest
from parity.models.gbm.model import BoostedTrees
from parity.models.gbm.text import Influence
from parity.models.linear.model import LinearModel
from parity.models.linear.summary import Summary
from parity.models.linear.tables import Anova
from parity.models.tree.text import TreeSummary
from parity.porting.rlike import expand_grid
from parity.porting.rlike.clock import Seconds
from parity.porting.rlike.models.curves import Roc
from parity.porting.rlike.models.forests import treesize
from parity.porting.rlike.models.inference import Aov, AovSummary
from parity.porting.rlike.models.preprocessing import Dummies
from parity.porting.rlike.models.rocr import Performance, Prediction
from parity.porting.rlike.models.scores import Resamples, ResamplesSummary
from parity.porting.rlike.models.splits import Folds, Split
from parity.porting.rlike.models.training import TrainControl, is_grid, train_control
from parity.porting.rlike.models.trees import CONTROLS, rpart_control
from parity.porting.rlike.stats.hypotheses import Hypothesis
from parity.porting.values.forms import python_form
from parity.porting.values.matching import Matcher, compare_model, said
from parity.porting.verify.comparing.chance import (
    ROUNDED_TIES,
    SEPARATED,
    blames_scores,
    has_near_ties,
    polynomials,
)
from parity.rlang.runtime.base.subscripts import field
from parity.rlang.values.frames import counted_anew
from parity.rlang.values.robject import RObject
from parity.tuning import roc as curves
from parity.tuning.confusion import ConfusionMatrix
from parity.tuning.importance import Importance
from parity.tuning.training.model import TrainedModel
from parity.tuning.training.preprocess import Preprocess


def _by_parts(ours: Any, theirs: RObject, match: Matcher, path: str) -> list[str]:
    """Compare each part that R has kept with what ``$`` gives for its name."""
    if "port_digest" not in theirs.classes:
        return [said(path, type(ours).__name__, theirs)]
    return [
        difference
        for name, value in theirs.data[0].items()
        for difference in match(field(ours, str(name)), value, f"{path}${name}")
    ]


for _class in (
    Aov, AovSummary, ConfusionMatrix, Dummies, Folds, Importance, Performance, Preprocess,
    Resamples, ResamplesSummary, Split, TreeSummary,
):  # fmt: skip
    compare_model.register(_class, _by_parts)


@compare_model.register
def _forest(ours: Forest, theirs: RObject, match: Matcher, path: str) -> list[str]:
    named = theirs.attr("port_faults").data or ()
    match.faults += [fault for fault in (CLASSLESS_LEAF, NAN_IMPORTANCE) if fault.name in named]
    found = _by_parts(ours, theirs, match, path)
    if found and blames_scores(polynomials(theirs), match):
        return []
    if found or (sizes := theirs.attr("port_sizes")).type == "NULL":
        return found
    return match(treesize(ours, terminal=False), sizes, f"treesize({path}, FALSE)")


@compare_model.register
def _boosted(ours: BoostedTrees, theirs: RObject, match: Matcher, path: str) -> list[str]:
    found = _by_parts(ours, theirs, match, path)
    return [] if found and blames_scores(polynomials(theirs), match) else found


@compare_model.register
def _influence(ours: Influence, theirs: RObject, match: Matcher, path: str) -> list[str]:
    return match(ours.table, theirs, path)


def _is_separated(ours: LinearModel, theirs: RObject, match: Matcher) -> bool:
    """Tell whether R's glm is separated, and ours the same to within its standard errors."""
    if theirs.attr("port_separated").type == "NULL":
        return False
    estimates, errors = theirs.attr("port_separated").data, np.sqrt(np.diag(ours.vcov()))
    if len(estimates) != len(errors):
        return False
    gaps = np.abs(ours.estimates - estimates) / (np.abs(estimates) + errors)
    same_terms = np.array_equal(np.isnan(ours.estimates), np.isnan(estimates))
    return same_terms and not (gaps > match.rtol).any()


@compare_model.register
def _linear(ours: LinearModel | Summary, theirs: RObject, match: Matcher, path: str) -> list[str]:
    if "port_digest" not in theirs.classes:
        return [said(path, "a linear model", theirs)]
    if _is_separated(ours.model if isinstance(ours, Summary) else ours, theirs, match):
        match.faults.append(SEPARATED)
        return []
    return _by_parts(ours, theirs, match, path)


@compare_model.register
def _anova(ours: Anova, theirs: RObject, match: Matcher, path: str) -> list[str]:
    return match.values(counted_anew(ours.table), python_form(theirs), path)


@compare_model.register
def _hypothesis(ours: Hypothesis, theirs: RObject, match: Matcher, path: str) -> list[str]:
    return [
        found
        for name, part in theirs.data[0].items()
        for found in match.values(ours.parts.get(name or ""), python_form(part), f"{path}${name}")
    ]


@compare_model.register
def _control(ours: TrainControl, theirs: RObject, match: Matcher, path: str) -> list[str]:
    kept = {
        "method": ours.method,
        "number": ours.number,
        "repeats": ours.repeats,
        "p": ours.p,
        "classProbs": ours.class_probs,
        "index": ours.index,
    }
    return [found for k, x in kept.items() for found in match(x, theirs.get(k), f"{path}${k}")]


def whole_control(ours: dict[str, Any], names: Collection[Any]) -> Any:
    """Return the control or the grid with R's names that arguments of a fit stand for, if any."""
    if is_grid(ours):
        return expand_grid(**ours)
    if "classProbs" in names and "resampling" in ours:
        return train_control(**{key.replace("resampling", "method"): x for key, x in ours.items()})
    return rpart_control(**ours) if {*ours} < {*names} == {*CONTROLS} else ours


@compare_model.register(dict)
def _arguments(ours: dict[str, Any], theirs: RObject, match: Matcher, path: str) -> list[str]:
    whole = whole_control(ours, theirs.names)
    return (match.data if isinstance(whole, dict) else match)(whole, theirs, path)


@compare_model.register(tuple)
def _sides(ours: tuple[Any, ...], theirs: RObject, match: Matcher, path: str) -> list[str]:
    """Compare the two tables of `parity.initial_split` with rsample's positions."""
    if "port_digest" not in theirs.classes or theirs.data[0].names != ["in_id"]:
        return match.data(ours, theirs, path)
    if [type(side) for side in ours] != [pd.DataFrame] * 2:
        return [said(path, "a tuple", "a split")]
    return match(ours[0].index.to_numpy() + 1, theirs.data[0].data[0], f"{path}$in_id")


def _scores(ours: TrainedModel, theirs: RObject) -> list[tuple[Floats, Floats]]:
    """Return our scores and R's, for ``poly`` and for ordered factors."""
    effects = () if ours.design is None else ours.design.effects
    own = [effect.contrast.matrix.ravel("F") for effect in effects if effect.contrast]
    scores = theirs.attr("port_scores").data
    ordered = [(np.concatenate(own), scores)] if own and scores is not None else []
    return polynomials(theirs) + ordered


@compare_model.register
def _trained(ours: TrainedModel, theirs: RObject, match: Matcher, path: str) -> list[str]:
    found = _by_parts(ours, theirs, match, path)
    if found and ours.method not in ("lm", "glm") and blames_scores(_scores(ours, theirs), match):
        return []
    if ours.method != "glm" or ours.source is None or not found:
        return found
    rest = [line for line in found if not re.search(r"\['ROC(SD)?'\]", line)]
    if len(rest) == len(found) or not ours.final_columns(ours.source).duplicated().any():
        return found
    match.faults.append(ROUNDED_TIES)
    match.uncompared.append("the area under a ROC curve")
    return rest


@compare_model.register
def _curve(ours: Roc | Prediction, theirs: RObject, match: Matcher, path: str) -> list[str]:
    """Compare a curve by its parts or, where rounding parts its scores, by the scores alone."""
    found, others = _by_parts(ours, theirs, match, path), theirs.attr("port_scores")
    if not found or others.type == "NULL":
        return found
    if not (has_near_ties(ours.scores) or has_near_ties(others.data)):
        return found
    match.faults.append(ROUNDED_TIES)
    return match.values(ours.scores, np.asarray(others.data, float), f"the scores of {path}")


@compare_model.register
def _own_curve(ours: curves.Roc, theirs: RObject, match: Matcher, path: str) -> list[str]:
    return _curve(Roc(ours), theirs, match, path)


@compare_model.register
def _time(ours: Seconds, theirs: RObject, match: Matcher, path: str) -> list[str]:
    match.uncompared.append("a time")
    return []
