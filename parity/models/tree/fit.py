"""`tree`: fit a tree as R's package of that name does."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from parity.base.errors import ControlError
from parity.models.common.arguments import choose, finite_number, refuse_unknown, thread_count
from parity.models.common.rows import MAX_ROWS
from parity.models.tree.design import prepare
from parity.models.tree.growth import fitted_rows, grow
from parity.models.tree.model import DevianceTree
from parity.models.tree.parts import Control, Training
from parity.models.tree.quirks import warn_of_quirks
from parity.models.tree.r_call import SPLITS, call_text, r_call


def tree(
    formula: str,
    data: Any,
    *,
    weights: ArrayLike | str | None = None,
    subset: ArrayLike | str | None = None,
    na_action: str | None = None,
    split: str | None = None,
    mincut: float | None = None,
    minsize: float | None = None,
    mindev: float | None = None,
    nobs: int | None = None,
    n_jobs: int | None = None,
    **unknown: Any,
) -> DevianceTree:
    """Fit the tree that R's `tree` fits. An argument left at None has R's default.

    Parameters
    ----------
    formula, data
        An R formula and a table. A text or categorical response means classification, and
        numbers or truth values mean regression. Text is a factor, of at most 32 levels.
    weights : array, column name or R expression
        How many rows each counts as.
    subset : mask, R expression or R's row numbers
        The rows to use.
    na_action : {"omit", "pass", "fail"}
        Leave out the rows with a missing value; keep each down to the first split that it lacks
        the value for; or refuse them.
    split : {"deviance", "gini"}
        What a split is to lower.
    mincut : int, default 5
        The fewest rows on either side of a split.
    minsize : int, default 10
        The least size of a node that is split. If only one of these two is given, the other
        yields so that `minsize` is at least twice `mincut`.
    mindev : float, default 0.01
        A split must lower the deviance by this share of the root's.
    nobs : int
        What R reserves memory by. It must be at least the number of rows, and changes nothing.
    n_jobs : int
        The number of threads; by default every core. It changes no bit of the result.

    Examples
    --------
    >>> import parity
    >>> boston = parity.load_dataset("boston")
    >>> parity.tree("medv ~ rm + lstat", boston, mindev=0.1)  # doctest: +NORMALIZE_WHITESPACE
    node), split, n, deviance, yval
          * denotes terminal node
    <BLANKLINE>
    1) root 506 42720 22.53
      2) rm < 6.941 430 17320 19.93
        4) lstat < 14.4 255  6632 23.35 *
        5) lstat > 14.4 175  3373 14.96 *
      3) rm > 6.941 76  6059 37.24 *
    """
    given = dict(locals())
    refuse_unknown(tree, unknown)
    control, threads = make_control(split, mincut, minsize, mindev), thread_count(n_jobs)
    design = prepare(formula, data, weights, subset, na_action)
    sample, rows = design.sample, design.rows
    if nobs is not None and finite_number("nobs", nobs) < len(rows):
        raise ControlError(f"nobs must be at least the {len(rows):,} rows, not {nobs!r}")
    nodes, where = grow(sample, design.variables, len(design.levels), control, threads)
    warn_of_quirks(design, control, nodes, where)
    training = Training(design.data.index[rows], where + 1, *fitted_rows(sample))
    if subset is not None:  # R's folds look the rows up by name, and so find each only once.
        sample = sample.take(np.sort(np.unique(rows, return_index=True)[1]))
    return DevianceTree(
        call=call_text(r_call(formula, given)),
        response=design.formula.response.text,
        variables=design.variables,
        terms=tuple(term.text for term in design.predictors),
        levels=design.levels,
        nodes=nodes,
        training=training,
        sample=sample,
        inputs=design.inputs,
    )


def make_control(split: Any, mincut: Any, minsize: Any, mindev: Any) -> Control:
    """Return what R's `tree.control` makes of the arguments."""
    usual = Control()
    cut = usual.mincut if mincut is None else finite_number("mincut", mincut)
    size = usual.minsize if minsize is None else finite_number("minsize", minsize)
    if cut > size / 2:
        if mincut is not None and minsize is not None:
            raise ControlError(f"mincut must be at most half of minsize={minsize}, not {mincut}")
        cut, size = (size // 2, size) if mincut is None else (cut, 2 * cut)
    return Control(
        mincut=int(min(max(cut, 1), MAX_ROWS)),
        minsize=int(min(max(size, 2), MAX_ROWS)),
        mindev=usual.mindev if mindev is None else max(finite_number("mindev", mindev), 0),
        split=usual.split if split is None else choose("split", split, SPLITS),
    )
