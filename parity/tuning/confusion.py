"""caret's ``confusionMatrix``."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike, NDArray

from parity.base.errors import ControlError, DataError
from parity.engine import extended
from parity.rlang.values.robject import NA_REAL
from parity.tuning.arguments import one_of, share
from parity.tuning.confusion_text import HIDDEN, confusion_text
from parity.tuning.labels import label_of
from parity.tuning.metrics import agreement, cross_table, paired_classes, read_predictions

Counts = NDArray[np.int64]
#: The table grows with the square of this.
_MOST_CLASSES = 2000
#: Only with six rows, half of one class, can the p-value of the accuracy lie midway between two
#: printed numbers. Its last bit then decides a digit, and R's is seen to lean towards these.
_MIDWAY = {(4, 6, 0.5): 0.0, (6, 6, 0.5): 1.0}


@dataclass(frozen=True, eq=False, repr=False)
class ConfusionMatrix:
    """Predicted against true classes, with caret's statistics. It prints as in R."""

    #: Counts, with a row per predicted class and a column per true one.
    table: pd.DataFrame
    overall: pd.Series
    #: For two classes a Series that describes `positive`; for more, a row per class.
    by_class: Any
    positive: str | None
    mode: str

    def __repr__(self) -> str:
        return confusion_text(self.table, self.overall, self.by_class, self.positive, self.mode)

    def r_fields(self) -> dict[str, Any]:
        """Return the results under the names that caret has for them."""
        fields = {"positive": self.positive, "table": self.table, "overall": self.overall}
        return fields | {"byClass": self.by_class}


def confusion_matrix(
    predicted: ArrayLike,
    truth: ArrayLike,
    positive: Any = None,
    *,
    prevalence: float | Mapping[Any, float] | None = None,
    mode: str = "sens_spec",
) -> ConfusionMatrix:
    """Count predicted against true classes, as caret's ``confusionMatrix`` does.

    Parameters
    ----------
    predicted, truth
        A class per row. A row that lacks either is left out.
    positive
        Of two classes, the one whose sensitivity is meant. As in R, the default is the first.
    prevalence
        The true share of that class, if not as in `truth`; for more classes, a dict by class.
    mode : {"sens_spec", "prec_recall", "everything"}
        Which statistics are printed.

    Examples
    --------
    >>> scores = confusion_matrix(["no", "yes", "yes"], ["no", "no", "yes"], positive="yes")
    >>> scores.by_class[["Sensitivity", "Specificity"]].tolist()
    [1.0, 0.5]
    """
    first, second, levels = paired_classes(*read_predictions(predicted, truth))
    if len(levels) > _MOST_CLASSES:
        raise DataError(f"there are {len(levels):,} classes, above the limit of {_MOST_CLASSES:,}")
    table = pd.DataFrame(
        cross_table(first, second, len(levels)),
        pd.Index(levels, name="Prediction"),
        pd.Index(levels, name="Reference"),
    )
    return table_statistics(table, positive, prevalence, mode)


def table_statistics(
    table: pd.DataFrame, positive: Any = None, prevalence: Any = None, mode: str = "sens_spec"
) -> ConfusionMatrix:
    """Return ``confusionMatrix`` of a table of counts. The names of its axes are printed."""
    one_of("mode", mode, HIDDEN)
    levels, counts = [*map(label_of, table.columns)], table.to_numpy(np.int64)
    if levels != [*map(label_of, table.index)]:
        raise DataError("the table must have the same classes, in one order, as rows and columns")
    if len(levels) < 2:
        raise DataError(
            f"a confusion matrix needs at least 2 classes, but there is {len(levels)}; "
            "make truth a categorical that lists them all"
        )
    if not counts.any():
        raise DataError("no row has both a predicted and a true class")
    if positive is not None:
        positive = one_of("positive", label_of(positive), levels)
    by_class: Any
    if len(levels) == 2:
        positive = levels[0] if positive is None else positive
        given = None if prevalence is None else share("prevalence", prevalence)
        by_class = pd.Series(_against_the_rest(counts, levels.index(positive), given))
    else:
        shares = _prevalences(prevalence, levels)
        rows = [_against_the_rest(counts, k, given) for k, given in enumerate(shares)]
        by_class = pd.DataFrame(rows, [f"Class: {level}" for level in levels])
    return ConfusionMatrix(table, pd.Series(_overall(counts)), by_class, positive, mode)


def _prevalences(given: Any, levels: list[str]) -> list[float | None]:
    if given is None:
        return [None] * len(levels)
    named = {label_of(k): v for k, v in given.items()} if hasattr(given, "items") else {}
    if set(named) != set(levels):
        raise ControlError(f"prevalence must be a dict with a share for each of {levels}")
    return [share("prevalence", named[level]) for level in levels]


def _overall(counts: Counts) -> dict[str, float]:
    n, correct = int(counts.sum()), int(counts.trace())
    accuracy, kappa = agreement(counts)
    commonest = int(counts.sum(axis=0).max()) / n
    wrong = n - correct
    return {
        "Accuracy": accuracy,
        "Kappa": kappa,
        "AccuracyLower": scipy.special.betaincinv(correct, wrong + 1, 0.025) if correct else 0.0,
        "AccuracyUpper": scipy.special.betaincinv(correct + 1, wrong, 0.975) if wrong else 1.0,
        "AccuracyNull": commonest,
        "AccuracyPValue": _against_chance(correct, n, commonest),
        "McnemarPValue": _mcnemar(counts),
    }


def _against_chance(correct: int, n: int, chance: float) -> float:
    p = scipy.special.betainc(correct, n - correct + 1, chance) if correct else 1.0
    return math.nextafter(p, _MIDWAY.get((correct, n, chance), p))


def _mcnemar(counts: Counts) -> float:
    pairs = np.tril_indices(len(counts), -1)
    gaps, sums = np.abs(counts - counts.T)[pairs], (counts + counts.T)[pairs]
    if not sums.all():
        return math.nan
    if len(counts) == 2 and gaps[0]:
        gaps = gaps - 1
    return scipy.special.chdtrc(len(sums), extended.total(gaps.astype(np.float64) ** 2 / sums))


def _quotient(above: float, below: float, undefined: float) -> float:
    """Divide as R does here: a missing part gives NA, and nothing to divide by `undefined`."""
    if math.isnan(above) or math.isnan(below):
        return NA_REAL
    return above / below if below else undefined


def _against_the_rest(counts: Counts, k: int, prevalence: float | None) -> dict[str, float]:
    n, hits = int(counts.sum()), int(counts[k, k])
    called, true = int(counts[k].sum()), int(counts[:, k].sum())
    s = _quotient(hits, true, NA_REAL)
    t = _quotient(n - called - true + hits, n - true, NA_REAL)
    precision = _quotient(hits, called, NA_REAL)
    p = true / n if prevalence is None else prevalence
    return {
        "Sensitivity": s,
        "Specificity": t,
        "Pos Pred Value": _quotient(s * p, s * p + (1 - t) * (1 - p), math.nan),
        "Neg Pred Value": _quotient(t * (1 - p), (1 - s) * p + t * (1 - p), math.nan),
        "Precision": precision,
        "Recall": s,
        "F1": _quotient(2 * precision * s, precision + s, math.nan),
        "Prevalence": p,
        "Detection Rate": hits / n,
        "Detection Prevalence": called / n,
        "Balanced Accuracy": _quotient(s + t, 2, math.nan),
    }
