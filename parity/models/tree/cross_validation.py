"""R's `cv.tree`."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import ControlError, DataError, ParityError
from parity.models.common.arguments import finite_number, stream_for, thread_count
from parity.models.common.parts import Floats
from parity.models.tree.costs import loss_matrix, node_costs
from parity.models.tree.growth import fitted_rows, grow
from parity.models.tree.model import DevianceTree
from parity.models.tree.parts import Control, Sample
from parity.models.tree.predict import locate_sample
from parity.models.tree.prune import TreeSequence, steps_at, training_costs, weakest_links
from parity.rlang.rng import Stream

MAX_FOLDS = 1_000_000


def cross_validate(
    tree: DevianceTree,
    method: str,
    k: int,
    rand: Any,
    loss: Any,
    eps: float,
    seed: int | Stream | None,
    n_jobs: int | None,
) -> TreeSequence:
    if (sample := tree.sample) is None:
        raise ParityError(
            "cv grows trees on the training rows' predictors, which a tree from a file, a pickle "
            "or R does not hold; fit it again with parity.tree"
        )
    if np.isnan(sample.y).any():
        raise DataError(f"cv needs the response {tree.response_name!r} in every row")
    matrix, threads = loss_matrix(tree, method, loss), thread_count(n_jobs)
    sequence = tree.prune(method=method, loss=loss)
    folds, totals = _folds(len(sample.y), k, rand, seed), np.zeros(len(sequence.k))
    for fold in range(folds.max() + 1):
        others, own = (sample.take(np.flatnonzero(rows)) for rows in (folds != fold, folds == fold))
        tested = _tested(tree, others, own, matrix, eps, threads)
        totals += tested.dev[steps_at(tested, sequence.k)]
    return replace(sequence, dev=totals)


def _folds(rows: int, k: int, rand: Any, seed: int | Stream | None) -> Any:
    """Return each row's fold, numbered from 0 in the order in which they first appear."""
    if rand is None:
        if not 2 <= finite_number("k", k) <= MAX_FOLDS:
            raise ControlError(
                f"k, the number of folds, must be from 2 to {MAX_FOLDS:,}, not {k!r}"
            )
        rand = stream_for(seed).positions(int(k), rows, replace=True)
    if np.shape(rand) != (rows,) or pd.isna(rand := np.asarray(rand)).any():
        raise ControlError(f"rand must name a fold for each of the {rows:,} training rows")
    folds = pd.factorize(rand)[0]
    if not folds.any():
        raise DataError("all rows are in one fold, which leaves none to grow its tree on")
    return folds


def _tested(
    tree: DevianceTree, others: Sample, own: Sample, loss: Floats | None, eps: float, threads: int
) -> TreeSequence:
    """Grow a tree as R does, with the default controls, and cost its sequence on a fold's rows."""
    nodes, where = grow(others, tree.variables, len(tree.levels), Control(), threads, loss is None)
    costs = training_costs(nodes, where, *fitted_rows(others), loss)
    where = locate_sample(nodes, tree.variables, own)
    reported = node_costs(nodes, where, own.y, np.ones(len(where)), loss, eps)
    return weakest_links(nodes, costs, reported)[0]
