"""Cross-validated predictions, as R's `xpred.rpart` gives them."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from parity.base.errors import ControlError, DataError
from parity.engine.criteria.criterion import widths
from parity.engine.growth.whole_fit import predict_held_out
from parity.models.common.arguments import numbers, stream_for, thread_count
from parity.models.common.rows import check_table
from parity.models.rpart.fitting.control import drawn_folds, given_folds, make_control
from parity.models.rpart.fitting.design import growth_table
from parity.models.rpart.fitting.fit import engine_settings
from parity.models.rpart.fitting.parms import make_criterion
from parity.models.rpart.model import Tree
from parity.models.rpart.parts import Source, Training
from parity.models.rpart.predict import encode

#: The largest result.
MAX_BYTES = 8 * 2**30


def xpred(
    tree: Tree,
    xval: int | ArrayLike,
    cp: ArrayLike | None,
    return_all: bool,
    seed: int | None,
    data: pd.DataFrame | None,
    n_jobs: int | None,
) -> Any:
    listed = tree.require(tree.cp_rows, "cp table")[:, 0]
    if tree.training is None and data is not None:
        tree, data = tree.with_rows(data), None
    training = tree.rows
    source = tree.source if data is None else _source(data, training)
    if source is None:
        raise DataError("this tree holds no predictors; pass the table it was fitted on as data=")
    if training.weights is None and tree.nodes.wt[0] != len(training.where):
        raise DataError("this tree was fitted with weights that R did not keep; fit it again")
    if cp is None:
        with np.errstate(invalid="ignore"):
            thresholds = np.concatenate(([(1 + listed[0]) / 2], np.sqrt(listed[1:] * listed[:-1])))
    else:
        thresholds = numbers("cp", cp).ravel()
        if len(thresholds) == 0 or np.isnan(thresholds).any():
            raise ControlError(f"cp must hold at least one number, and no NaN, not {cp!r}")
    n = len(training.where)
    if np.ndim(xval) == 0:
        folds = drawn_folds(make_control({"xval": xval}).xval, n, stream_for(seed))
    else:
        folds = given_folds(xval, n, training.dropped)
    if not folds.any():
        raise ControlError("xpred needs at least 2 folds")

    criterion = make_criterion(tree.parms, tree.y, training.weights)
    width = 1 + widths(criterion)[1] if return_all else 1
    if (size := 8 * n * len(thresholds) * width) > MAX_BYTES:
        raise ControlError(
            f"{n:,} rows at {len(thresholds):,} values of cp would take {size / 2**30:.1f} GiB, "
            f"and the limit is {MAX_BYTES // 2**30} GiB; pass the values that you need as cp="
        )
    values = predict_held_out(
        growth_table(tree.variables, encode(tree, source.data, source.rows), tree.cost),
        criterion,
        engine_settings(tree.control),
        folds,
        thread_count(n_jobs),
        float(tree.nodes.dev[0]),
        thresholds,
        width,
    )
    if width > 1:
        return values
    return pd.DataFrame(values[:, :, 0], training.index, thresholds, copy=False)


def _source(data: pd.DataFrame, training: Training) -> Source:
    check_table(data)
    n, dropped = len(training.where), training.dropped
    if len(data) == n:
        return Source(data, None)
    if len(data) == n + len(dropped):
        return Source(data, np.delete(np.arange(len(data)), dropped - 1))
    raise DataError(f"the tree was fitted on {n + len(dropped)} rows, but data has {len(data)}")
