"""Recognising the cases in which R is wrong and parity does not follow it.

Each is recognised from the inputs or from R's own output, never from a mismatch.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from parity.models.common.parts import Fault
from parity.models.rpart.fitting.control import retained_labels
from parity.models.rpart.fitting.parms import class_weights
from parity.models.rpart.model import Tree
from parity.models.rpart.parts import ClassParms
from parity.models.rpart.predict import encode

ONE_CLASS = Fault("one-class", "R fails on a response that holds only its first class", "tree")
CONSTANT_RESPONSE = Fault(
    "constant-response", "the root has no risk, so R's cp table is NaN", "cptable"
)
UNUSED_LAST_CLASS = Fault(
    "unused-last-class", "the last class never occurs, so R cannot predict probabilities", "predict"
)
LIGHT_CLASS = Fault(
    "light-class", "a class weighs less than 1, so R's probabilities are wrong", "probabilities"
)
FOLD_LABELS = Fault(
    "fold-labels", "the fold labels are not 1 to k, so R never holds some rows out", "xerror"
)
STRAY_MEMORY = Fault(
    "stray-memory", "with minbucket 0, R's tree depends on memory that it never set", "tree"
)
NAN_NODE = Fault("nan-node", "a node of R's tree has NaN for its value or its risk", "tree")
RATE_RESIDUALS = Fault(
    "rate-residuals", "R's pearson and deviance residuals of rates are Inf or NaN", "residuals"
)
XPRED = Fault(
    "xpred", "R's xpred.rpart depends on the fit made before it, and ignores cost", "xpred"
)


def r_faults(ours: Tree, r_frame: Any = None, *, xval: ArrayLike | None = None) -> list[Fault]:
    """Return the faults that R meets on the inputs of the fit `ours`.

    `r_frame` is the frame of R's fit, if R gave one, and `xval` the argument that both were given.
    """
    training, faults = ours.require(ours.training, "training rows"), []
    if isinstance(ours.parms, ClassParms):
        totals = class_weights(ours.y, training.weights)
        if len(totals) == 1:
            return [ONE_CLASS]
        if len(totals) < len(ours.ylevels):
            faults.append(UNUSED_LAST_CLASS)
        if ((totals > 0) & (totals < 1)).any():
            faults.append(LIGHT_CLASS)
    if xval is not None and np.ndim(xval) > 0:
        labels = np.unique(retained_labels(xval, len(training.where), training.dropped))
        if (labels != np.arange(1, len(labels) + 1)).any():
            faults.append(FOLD_LABELS)
    if _meets_stray_memory(ours):
        faults.append(STRAY_MEMORY)
    frame = ours.frame if r_frame is None else r_frame
    dev, yval = np.asarray(frame["dev"]), np.asarray(frame["yval"])
    if len(dev) == 1 and dev[0] == 0:
        faults.append(CONSTANT_RESPONSE)
    elif np.isnan(yval).any() or np.isnan(dev).any():
        faults.append(NAN_NODE)
    return faults


def _meets_stray_memory(tree: Tree) -> bool:
    """Tell whether R reads past a column whose largest value is one that memory often holds."""
    if tree.control.minbucket > 0 or tree.method == "class" or tree.source is None:
        return False
    columns = encode(tree, tree.source.data, tree.source.rows)
    return any(
        c.dtype.kind == "f" and np.isfinite(c).all() and c.min() < c.max() and c.max() in (0, 1)
        for c in columns
    )
