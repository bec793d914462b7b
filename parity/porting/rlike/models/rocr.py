"""ROCR's ``prediction`` and ``performance``, with their slots."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from parity.models.common.parts import Floats
from parity.porting.rlike.events import tell
from parity.porting.rlike.models.parts import offer_parts, plain_column
from parity.rlang.runtime.arguments import text
from parity.rlang.runtime.base.subscripts import field
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.vectors import RValue, Unsupported, Vec, doubles, list_of
from parity.tuning.roc import rocr_curve


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    scores: Floats
    #: A row per cutoff, with tp, fp, tn and fn.
    counts: pd.DataFrame
    cutoffs: Vec
    auc: float

    def __repr__(self) -> str:
        return f"A prediction instance\n  with {len(self.scores)} data points"


@dataclass(frozen=True, eq=False, repr=False)
class Performance:
    """One measure against another. A measure of the whole curve has no `x`."""

    y_name: str
    y: Vec
    x_name: str = "None"
    x: Vec | None = None
    #: The cutoffs, if neither axis has them.
    alpha: Vec | None = None

    @property
    def alpha_name(self) -> str:
        return "none" if self.alpha is None else "Cutoff"

    def __repr__(self) -> str:
        if self.x is None:
            return f"A performance instance\n  '{self.y_name}'"
        return (
            f"A performance instance\n  '{self.x_name}' vs. '{self.y_name}' "
            f"(alpha: '{self.alpha_name}')\n  with {len(self.y)} data points"
        )


def prediction(predictions: RValue, labels: RValue) -> Prediction:
    """ROCR's `prediction`: the counts of right and wrong classes at each cutoff of the scores."""
    predictions, labels = (
        x.iloc[:, 0] if is_frame(x) and x.shape[1] == 1 else x for x in (predictions, labels)
    )
    counts, area = rocr_curve(plain_column(predictions), plain_column(labels))
    given, cutoffs = lift(predictions), doubles(counts["cutoffs"])
    if names := given.dimnames[0] if given.dim else given.names:
        # A cutoff has the name of the last row with that score.
        last = dict(zip(given.data.tolist(), names, strict=True))
        cutoffs = cutoffs.with_names(["", *(last[score] for score in cutoffs.data[1:].tolist())])
    tell("curve", given.data)
    return Prediction(given.data, counts, cutoffs, area)


def _share(above: str, *below: str) -> Callable[[pd.DataFrame], Any]:
    return lambda n: n[above.split()].sum(axis=1) / n[list(below)].sum(axis=1)


def _phi(n: pd.DataFrame) -> Any:
    margins = (n["tn"] + n["fn"]) * 1.0 * (n["tp"] + n["fp"]) * (n["tn"] + n["fp"])
    return (n["tn"] * n["tp"] - n["fn"] * n["fp"]) / np.sqrt(margins * (n["fn"] + n["tp"]))


_ALL = "tp", "fp", "tn", "fn"
_FOUND, _PRECISE, _CALLED = (
    _share("tp", "tp", "fn"),
    _share("tp", "tp", "fp"),
    _share("tp fp", *_ALL),
)
_MEASURES: dict[str, tuple[str, Callable[[pd.DataFrame], Any]]] = {
    "acc": ("Accuracy", _share("tp tn", *_ALL)),
    "err": ("Error Rate", _share("fp fn", *_ALL)),
    "cost": ("Explicit cost", _share("fp fn", *_ALL)),
    "fpr": ("False positive rate", _share("fp", "fp", "tn")),
    "fall": ("Fallout", _share("fp", "fp", "tn")),
    "tpr": ("True positive rate", _FOUND),
    "rec": ("Recall", _FOUND),
    "sens": ("Sensitivity", _FOUND),
    "fnr": ("False negative rate", _share("fn", "tp", "fn")),
    "miss": ("Miss", _share("fn", "tp", "fn")),
    "tnr": ("True negative rate", _share("tn", "fp", "tn")),
    "spec": ("Specificity", _share("tn", "fp", "tn")),
    "ppv": ("Positive predictive value", _PRECISE),
    "prec": ("Precision", _PRECISE),
    "npv": ("Negative predictive value", _share("tn", "tn", "fn")),
    "rpp": ("Rate of positive predictions", _CALLED),
    "rnp": ("Rate of negative predictions", _share("tn fn", *_ALL)),
    "lift": ("Lift value", lambda n: _FOUND(n) / _CALLED(n)),
    "f": ("Precision-Recall F measure", lambda n: 1 / (0.5 / _PRECISE(n) + 0.5 / _FOUND(n))),
    "phi": ("Phi correlation coefficient", _phi),
    "mat": ("Matthews correlation coefficient", _phi),
}


def performance(
    prediction_obj: RValue, measure: RValue, x_measure: RValue = "cutoff"
) -> Performance:
    """ROCR's `performance`: one measure against another at each cutoff, or the area "auc"."""
    if not isinstance(found := prediction_obj, Prediction):
        raise Unsupported(f"performance() of a {type(found).__name__}")

    def measured(name: str) -> tuple[str, Vec]:
        if name not in _MEASURES:
            raise Unsupported(f"the measure {name}")
        title, compute = _MEASURES[name]
        return title, doubles(compute(found.counts))

    if text(measure) == "auc":
        return Performance("Area under the ROC curve", doubles(found.auc))
    if text(x_measure) == "cutoff":
        return Performance(*measured(text(measure)), "Cutoff", found.cutoffs)
    return Performance(*measured(text(measure)), *measured(text(x_measure)), found.cutoffs.bare())


def slot(object: RValue, name: RValue) -> RValue:
    """methods' `slot`, and R's `@`: a part of one of ROCR's objects, by its name."""
    if not isinstance(object, Prediction | Performance):
        raise Unsupported(f"a slot of a {type(object).__name__}")
    return field(object, text(name))


def _per_run(values: Vec | None) -> Any:
    """ROCR keeps a list with an element for each run, and here there is one run."""
    return list_of([] if values is None else [values.python()]).python()


def _total(*names: str) -> Callable[[Prediction], Any]:
    return lambda found: _per_run(doubles(found.counts[list(names)].sum(axis=1)))


offer_parts(
    Prediction,
    "a prediction",
    {name: _total(name) for name in _ALL}
    | {
        "cutoffs": lambda found: _per_run(found.cutoffs),
        "n.pos.pred": _total("tp", "fp"),
        "n.neg.pred": _total("tn", "fn"),
        "n.pos": lambda found: _per_run(doubles(found.counts["fn"][0])),
        "n.neg": lambda found: _per_run(doubles(found.counts["tn"][0])),
    },
)
offer_parts(
    Performance,
    "a performance",
    {
        "x.name": lambda curve: curve.x_name,
        "y.name": lambda curve: curve.y_name,
        "alpha.name": lambda curve: curve.alpha_name,
        "x.values": lambda curve: _per_run(curve.x),
        "y.values": lambda curve: _per_run(curve.y),
        "alpha.values": lambda curve: _per_run(curve.alpha),
    },
)
