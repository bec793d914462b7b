"""ROC curves, as pROC and ROCR compute them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from parity.base.atomic_write import PathLike
from parity.base.errors import ControlError, DataError
from parity.engine import extended
from parity.models.common.parts import Floats
from parity.rlang.text.collate import r_sorted
from parity.rlang.text.number_format import format_number, signif
from parity.rlang.values.vector import Vector
from parity.tuning.arguments import one_of
from parity.tuning.labels import as_classes, label_of, read_pair

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from parity.plot.canvas import Picture


@dataclass(frozen=True, eq=False, repr=False)
class Roc:
    """A ROC curve. See `roc`."""

    #: The columns threshold, sensitivity and specificity, by rising specificity.
    points: pd.DataFrame
    auc: float
    #: The class of the controls, and that of the cases.
    levels: tuple[str, str]
    #: "<" if a high score means a case, ">" if a low one does.
    direction: str
    #: The scores of each.
    controls: Floats
    cases: Floats

    def __repr__(self) -> str:
        return f"Area under the curve: {format_number(signif(self.auc, 4))}"

    def r_fields(self) -> dict[str, Any]:
        """Return the results under the names that pROC has for them."""
        columns = {
            "thresholds": "threshold",
            "sensitivities": "sensitivity",
            "specificities": "specificity",
        }
        points = {theirs: self.points[ours].to_numpy() for theirs, ours in columns.items()}
        return points | {"auc": self.auc, "direction": self.direction, "levels": list(self.levels)}

    def plot(
        self, *, main: str | None = None, ax: Axes | None = None, file: PathLike | None = None
    ) -> Picture:
        """Draw the curve. The arguments are those of `parity.rpart_plot`."""
        from parity.tuning.pictures import roc_picture

        return roc_picture(self, main, ax, file)


def curve_points(controls: Floats, cases: Floats, direction: str) -> tuple[Floats, Floats, Floats]:
    """Return pROC's thresholds, sensitivities and specificities."""
    sign = 1.0 if direction == "<" else -1.0
    controls, cases = np.sort(sign * controls), np.sort(sign * cases)
    scores = np.unique(np.concatenate((controls, cases)))
    with np.errstate(all="ignore"):
        middles = (scores[:-1] + scores[1:]) / 2
    # A midpoint that rounds onto the lower score would not separate the two.
    middles = np.where((middles > scores[:-1]) & (middles <= scores[1:]), middles, scores[1:])
    found = len(cases) - np.append(np.searchsorted(cases, scores), len(cases))
    cleared = np.append(np.searchsorted(controls, scores), len(controls))
    thresholds = sign * np.concatenate(([-np.inf], middles, [np.inf])) + 0.0
    return thresholds, found / len(cases), cleared / len(controls)


def curve_area(sensitivity: Floats, specificity: Floats) -> float:
    return extended.total((sensitivity[1:] + sensitivity[:-1]) / 2 * np.diff(specificity))


def _read(truth: Any, score: Any) -> tuple[Vector, Floats]:
    classes, scores = read_pair(("truth", "score"), truth, score)
    if scores.kind == "ordered":
        return classes, np.where(scores.missing, np.nan, scores.values)
    if scores.coded:
        raise DataError("score must be numbers, such as one column of probabilities, not classes")
    return classes, scores.values


def _two(levels: Sequence[str]) -> tuple[str, str]:
    if len(levels) != 2:
        advice = "; name two in levels=(control, case)" if len(levels) > 2 else ""
        raise DataError(f"a ROC curve needs 2 classes, but truth has {len(levels):,}{advice}")
    return levels[0], levels[1]


def _scores_of(level: str, classes: Vector, scores: Floats) -> Floats:
    code = classes.levels.index(level) + 1 if level in classes.levels else -1
    found = scores[(classes.values == code) & ~np.isnan(scores)]
    if len(found) == 0:
        raise DataError(f"truth has no row of the class {level!r} that has a score")
    return found


def roc(
    truth: ArrayLike, score: ArrayLike, *, levels: Sequence[Any] | None = None, direction: str = "<"
) -> Roc:
    """Return the ROC curve of scores for two classes, with pROC's points and area.

    Parameters
    ----------
    truth, score
        Each row's class and score. A row that lacks either is left out.
    levels
        The class of the controls and that of the cases; by default the first and the second.
    direction : {"<", ">", "auto"}
        "<" means that cases score higher. "auto" is pROC's default, which takes the direction
        from the medians of the two classes, and so can make a bad score look good.

    Examples
    --------
    >>> roc(["no", "no", "yes", "yes"], [0.1, 0.6, 0.4, 0.9])
    Area under the curve: 0.75
    """
    one_of("direction", direction, ("<", ">", "auto"))
    vector, scores = _read(truth, score)
    classes = as_classes(vector)
    if levels is None:
        pair = _two(classes.levels)
    elif np.ndim(levels) == 1 and len(set(levels)) == len(levels) == 2:
        pair = label_of(levels[0]), label_of(levels[1])
    else:
        raise ControlError(f"levels must be two classes, (control, case), not {levels!r:.40}")
    controls, cases = (_scores_of(level, classes, scores) for level in pair)
    if direction == "auto":
        direction = "<" if np.median(controls) <= np.median(cases) else ">"
    thresholds, sensitivity, specificity = curve_points(controls, cases, direction)
    points = pd.DataFrame(
        {"threshold": thresholds, "sensitivity": sensitivity, "specificity": specificity}
    )
    return Roc(points, curve_area(sensitivity, specificity), pair, direction, controls, cases)


def rocr_curve(score: ArrayLike, truth: ArrayLike) -> tuple[pd.DataFrame, float]:
    """Return ROCR's ``prediction(score, truth)``, a row per cutoff, and its "auc".

    The columns are cutoffs, tp, fp, tn, fn, tpr and fpr.
    """
    vector, scores = _read(truth, score)
    if np.isnan(scores).any() or vector.missing.any():
        raise DataError("ROCR's curve takes no missing score or class; drop such rows")
    classes = as_classes(vector)
    present = [classes.levels[code - 1] for code in np.unique(classes.values)]
    pair = _two(r_sorted(present) if vector.kind == "factor" else present)
    negatives, positives = (np.sort(_scores_of(level, classes, scores)) for level in pair)
    cutoffs = np.unique(scores)[::-1]
    fn, tn = (np.append(len(x), np.searchsorted(x, cutoffs)) for x in (positives, negatives))
    tp, fp = len(positives) - fn, len(negatives) - tn
    tpr, fpr = tp / len(positives), fp / len(negatives)
    counts = {"tp": tp, "fp": fp, "tn": tn, "fn": fn, "tpr": tpr, "fpr": fpr}
    area = np.cumsum(0.5 * np.diff(fpr) * (tpr[1:] + tpr[:-1]))[-1]
    return pd.DataFrame({"cutoffs": np.append(np.inf, cutoffs), **counts}), float(area)
