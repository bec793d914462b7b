"""The cases in which R's result rests on rounding or on hidden random numbers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from parity.models.common.parts import Fault, Floats
from parity.models.common.scores import ROUNDED_SCORES, differ_by_rounding
from parity.models.forest.model import Forest
from parity.porting.values.matching import Matcher
from parity.rlang.rng import get_state
from parity.rlang.runtime.stats.poly import poly
from parity.rlang.values.robject import RObject

SEPARATED = Fault(
    "separated",
    "some estimates of the glm have no finite best value, so rounding decides their last digits",
    "tree",
)
ROUNDED_ZERO = Fault(
    "rounded-zero", "a row is fitted exactly, so its residual is only rounding error", "residuals"
)
ROUNDED_TIES = Fault(
    "rounded-ties", "some scores differ only by rounding, which decides whether they tie", "predict"
)
TIED_VOTES = Fault(
    "tied-votes",
    "R breaks tied votes with hidden random numbers, which an untranslated statement can move",
    "predict",
)
#: Beside the largest residual, one of this share has lost the digits that are compared.
_NOISE = 1e-7
#: Scores nearer than this share of their size are one number, computed in two ways.
ROUNDING = 1e-12


@dataclass
class Hazards:
    #: The faults that the statement at hand has met.
    met: set[Fault] = field(default_factory=set)
    #: The random stream after the last statement that only R ran.
    untranslated: bytes | None = None
    #: What a linear model has predicted for more than one row. R may round those rows apart.
    tied: set[float] = field(default_factory=set)


HAZARDS = Hazards()


def has_near_ties(scores: Floats) -> bool:
    distinct = np.unique(scores)
    return bool((np.diff(distinct) < ROUNDING * np.abs(distinct[1:])).any())


def _predictions(predicted: pd.Series | pd.DataFrame) -> None:
    values, counts = np.unique(predicted.to_numpy(float), return_counts=True)
    HAZARDS.tied.update(values[counts > 1].tolist())


def _curve(scores: Floats) -> None:
    if has_near_ties(scores) or not HAZARDS.tied.isdisjoint(scores.tolist()):
        HAZARDS.met.add(ROUNDED_TIES)


def _residuals(values: pd.Series) -> None:
    if values.abs().min() < _NOISE * values.abs().max():
        HAZARDS.met.add(ROUNDED_ZERO)


def _votes(forest: Forest, table: pd.DataFrame, cutoff: Any) -> None:
    if HAZARDS.untranslated == get_state().tobytes():
        shares = forest.predict(table, "prob").to_numpy() / cutoff
        if ((shares == shares.max(axis=1, keepdims=True)).sum(axis=1) > 1).any():
            HAZARDS.met.add(TIED_VOTES)


LISTENERS: dict[str, Callable[..., object]] = {
    "linear predictions": _predictions,
    "curve": _curve,
    "residuals": _residuals,
    "votes": _votes,
}


def polynomials(theirs: RObject) -> list[tuple[Floats, Floats]]:
    """Return each column of ``poly`` in R's model: ours for the same numbers, and R's own."""
    pairs: list[tuple[Floats, Floats]] = []
    for term in theirs.attr("port_polynomials").data or ():
        x = term.get("x").data
        scores = term.get("scores").data.reshape(-1, len(x))
        pairs += zip(poly(x, len(scores)).grid().T, scores, strict=True)
    return pairs


def blames_scores(pairs: list[tuple[Floats, Floats]], match: Matcher) -> bool:
    """Tell whether R's polynomial scores are ours but for rounding, and if so name that cause."""
    if is_rounded := differ_by_rounding(pairs):
        match.faults.append(ROUNDED_SCORES)
        match.uncompared.append("a model of polynomial scores")
    return is_rounded
