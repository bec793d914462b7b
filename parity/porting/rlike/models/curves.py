"""ROC curves as pROC gives them, direction included."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy

from parity.models.common.parts import Floats
from parity.porting.rlike.events import tell
from parity.porting.rlike.models.parts import Figure, offer_parts, plain_column
from parity.rlang.runtime.arguments import choice, number, words
from parity.rlang.runtime.base.factors import as_factor
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, Unsupported, doubles, strings
from parity.tuning import roc as curves


@dataclass(frozen=True, eq=False, repr=False)
class Roc:
    curve: curves.Roc
    #: 100 if the rates are percentages.
    scale: float = 1

    @property
    def auc(self) -> float:
        area = self.curve.auc * self.scale
        return Figure.of(area, f"Area under the curve: {area:.4g}{'' if self.scale == 1 else '%'}")

    @property
    def scores(self) -> Floats:
        return np.concatenate([self.curve.controls, self.curve.cases])

    def rate(self, name: str) -> Floats:
        return self.curve.points[name].to_numpy() * self.scale

    def __repr__(self) -> str:
        curve = self.curve
        return (
            f"Data: {len(curve.controls)} controls ({curve.levels[0]}) {curve.direction} "
            f"{len(curve.cases)} cases ({curve.levels[1]}).\n{self.auc}"
        )


def roc(
    response: RValue,
    predictor: RValue,
    *,
    levels: RValue = None,
    percent: RValue = False,
    direction: RValue = "auto",
) -> Roc:
    """pROC's `roc`: the curve of a predictor for two classes.

    Of more classes it takes the first two.
    """
    truth = as_factor(plain_column(response))
    pair = lift(truth).levels[:2] if levels is None else words(levels)
    way = choice(direction, "auto", "<", ">")
    curve = curves.roc(plain_column(truth), plain_column(predictor), levels=pair, direction=way)
    found = Roc(curve, 100 if number(percent) else 1)
    tell("curve", found.scores)
    return found


def as_curve(response: Any, predictor: Any, **options: Any) -> Roc:
    """Return a curve that is given, or that of a response and a predictor."""
    if isinstance(response, Roc) and predictor is None and not options:
        return response
    return roc(response, predictor, **options)


def auc(response: RValue, predictor: RValue = None, **options: Any) -> float:
    """pROC's `auc`: the area under a curve, or under that of a response and a predictor."""
    return as_curve(response, predictor, **options).auc


def ci_auc(
    response: RValue, predictor: RValue = None, *, conf_level: RValue = 0.95, **options: Any
) -> RValue:
    """pROC's `ci.auc` and `ci`: DeLong's interval for the area: its lower end, the area, and its
    upper end.
    """
    found = as_curve(response, predictor, **options)
    curve, variance = found.curve, 0.0
    for own, other in ((curve.cases, curve.controls), (curve.controls, curve.cases)):
        below, upto = (np.searchsorted(np.sort(other), own, side) for side in ("left", "right"))
        variance += np.var((below + upto) / 2 / len(other), ddof=1) / len(own)
    half = scipy.special.ndtri((1 + number(conf_level)) / 2) * np.sqrt(variance)
    return doubles(np.clip(curve.auc + half * np.array([-1, 0, 1]), 0, 1) * found.scale).python()


def _at_thresholds(curve: curves.Roc, thresholds: Floats) -> pd.DataFrame:
    sign = 1 if curve.direction == "<" else -1
    tp, fp = (
        (sign * scores >= sign * thresholds[:, None]).sum(axis=1)
        for scores in (curve.cases, curve.controls)
    )
    rates = {
        "sensitivity": tp / len(curve.cases),
        "specificity": (len(curve.controls) - fp) / len(curve.controls),
    }
    return pd.DataFrame({"threshold": thresholds, **rates})


def coords(
    roc: RValue,
    x: RValue = "all",
    input: RValue = "threshold",
    ret: RValue = ("threshold", "specificity", "sensitivity"),
    *,
    best_method: RValue = "youden",
    transpose: RValue = False,
) -> pd.DataFrame:
    """pROC's `coords`: all points of a curve, the best ones, or those at some thresholds."""
    if not isinstance(roc, Roc) or number(transpose):
        raise Unsupported("these coords()")
    curve, points = roc.curve, roc.curve.points
    if lift(x).is_number:
        choice(input, "threshold")
        points = _at_thresholds(curve, lift(x).data)
    elif choice(x, "all", "best") == "best":
        found, cleared = points["sensitivity"], points["specificity"]
        is_youden = choice(best_method, "youden", "closest.topleft") == "youden"
        worth = found + cleared if is_youden else -((1 - found) ** 2 + (1 - cleared) ** 2)
        points = points[worth == worth.max()].reset_index(drop=True)
    found, cleared = points["sensitivity"], points["specificity"]
    tp, tn = found * len(curve.cases), cleared * len(curve.controls)
    fn, fp = len(curve.cases) - tp, len(curve.controls) - tn
    shares = {
        "sensitivity": found, "recall": found, "tpr": found, "specificity": cleared,
        "fpr": 1 - cleared, "accuracy": (tp + tn) / (tp + tn + fn + fp), "ppv": tp / (tp + fp),
        "precision": tp / (tp + fp), "npv": tn / (tn + fn),
    }  # fmt: skip
    columns = {name: values * roc.scale for name, values in shares.items()}
    columns |= {"threshold": points["threshold"], "tp": tp, "tn": tn, "fp": fp, "fn": fn}
    names = [choice(name, *columns) for name in words(ret)]
    return pd.DataFrame({name: columns[name] for name in names})


offer_parts(
    Roc,
    "a ROC curve",
    {
        "auc": lambda found: found.auc,
        "sensitivities": lambda found: doubles(found.rate("sensitivity")).python(),
        "specificities": lambda found: doubles(found.rate("specificity")).python(),
        "thresholds": lambda found: doubles(found.curve.points["threshold"]).python(),
        "direction": lambda found: found.curve.direction,
        "levels": lambda found: strings(found.curve.levels).python(),
    },
)
