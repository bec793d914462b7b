"""From the resamples' metrics to caret's tables and its winner."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.base.errors import DataError
from parity.engine import extended
from parity.models.common.parts import Floats

RULES = ("best", "oneSE", "tolerance")
#: The rule "tolerance" accepts a loss of less than this percentage.
_TOLERANCE = 1.5


def results_table(
    grid: pd.DataFrame, names: tuple[str, ...], scores: Floats, deviations: bool
) -> pd.DataFrame:
    """Average `scores`, by resample, candidate and metric, over the resamples that have them."""
    known = [[x[~np.isnan(x)] for x in scores[:, :, k].T] for k in range(len(names))]
    columns: dict[str, Any] = dict(grid.items())
    for name, each in zip(names, known, strict=True):
        columns[name] = [extended.mean(x, refine=False) for x in each]
    if deviations:
        for name, each in zip(names, known, strict=True):
            columns[f"{name}SD"] = [math.sqrt(extended.covariance(x, x)) for x in each]
    return pd.DataFrame(columns)


def chosen(ranked: pd.DataFrame, metric: str, maximize: bool, rule: str, resamples: int) -> Any:
    """Return the label of the first row that the rule accepts. The simplest comes first."""
    sign = 1 if maximize else -1
    merits = sign * ranked[metric].to_numpy()
    if np.isnan(merits).all():
        raise DataError(f"{metric} is undefined for every candidate; choose another metric")
    best = int(np.nanargmax(merits))
    if rule == "best":
        return ranked.index[best]
    with np.errstate(all="ignore"):
        if rule == "oneSE":
            error = ranked[f"{metric}SD"].iloc[best] / math.sqrt(resamples)
            accepted = merits >= merits[best] - error
        else:
            accepted = (merits[best] - merits) / (sign * merits[best]) * 100 < _TOLERANCE
    if np.isnan(merits).any() or not accepted.any():
        raise DataError(
            f"the rule {rule!r} cannot choose: {metric} or its margin is undefined for some "
            "candidate; use selection_function='best'"
        )
    return ranked.index[int(np.argmax(accepted))]


def scrambled(resamples: int, candidates: int, winner: int) -> NDArray[np.intp]:
    """Return the resamples in the order in which R's unstable merge leaves the winner's."""
    order = np.arange(resamples * candidates)
    gap = 1
    while gap <= len(order) // 9:
        gap = 3 * gap + 1
    while gap:
        # One pass of Shell's sort, which moves the winner's entries to the end of each stride.
        stride = np.arange(len(order)) % gap
        places = np.argsort(stride, kind="stable")
        order[places] = order[np.lexsort((order % candidates == winner, stride))]
        gap //= 3
    return order[-resamples:] // candidates
