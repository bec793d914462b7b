"""`gbm`: boost trees as R's gbm does."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from parity.base.errors import ParityWarning
from parity.base.terminal import progress_bar
from parity.models.common.arguments import flag, refuse_unknown, stream_for, thread_count
from parity.models.gbm.design import Design, prepare
from parity.models.gbm.folds import Fitting
from parity.models.gbm.model import BoostedTrees
from parity.models.gbm.parts import PerRow, Trees
from parity.models.gbm.r_call import call_text, r_call
from parity.models.gbm.settings import Settings, settings_of
from parity.rlang.rng import Stream


def gbm(
    formula: Any = None,
    data: Any = None,
    *,
    x: Any = None,
    y: Any = None,
    distribution: str | None = None,
    weights: ArrayLike | str | None = None,
    offset: ArrayLike | None = None,
    var_monotone: ArrayLike | Mapping[str, int] | None = None,
    n_trees: int | None = None,
    interaction_depth: int | None = None,
    n_minobsinnode: int | None = None,
    shrinkage: float | None = None,
    bag_fraction: float | None = None,
    train_fraction: float | None = None,
    n_train: int | None = None,
    cv_folds: int | None = None,
    keep_data: bool | None = None,
    verbose: bool | None = None,
    class_stratify_cv: bool | None = None,
    n_cores: int | None = None,
    seed: int | Stream | None = None,
    n_jobs: int | None = None,
    progress: bool = True,
    **unknown: Any,
) -> BoostedTrees:
    """Fit the boosted trees that R's `gbm` fits. An argument left at None has R's default.

    Parameters
    ----------
    formula, data
        An R formula, which may have ``offset()`` terms, and a table. Text and categorical
        predictors are split into sets of levels, and a missing value has a branch of its own.
    x, y, offset
        In their place, as for R's ``gbm.fit``: a table or matrix, the response, and what is added
        to each row's score. `shrinkage` is then 0.001 by default, and `verbose` is true.
    distribution : {"gaussian", "laplace", "bernoulli", "adaboost", "poisson", "multinomial"}
        By default bernoulli for two values, multinomial for more classes, and else gaussian.
        Of two classes, the second counts as 1.
    weights : array, column name or R expression
        Each row's weight.
    var_monotone : sequence or dict
        For each predictor, 1 or -1 to allow only splits that rise or fall with it, or 0.
    n_trees : int, default 100
        The number of iterations.
    interaction_depth : int, default 1
        The number of splits in a tree, up to 49.
    n_minobsinnode : int, default 10
        The fewest bagged rows on either side of a split.
    shrinkage : float, default 0.1
        The share of each tree's values that is added.
    bag_fraction : float, default 0.5
        The share of the training rows that is drawn for each tree.
    train_fraction, n_train
        The share, or the number, of the first rows to train on. The others give `valid_error`.
    cv_folds : int
        Cross-validate with so many folds, which gives `cv_error`.
    keep_data : bool, default True
        Keep the predictors, so that `predict` needs no table. A file has them only if asked.
    verbose : bool
        Print R's table of errors.
    class_stratify_cv : bool
        Deal each class into the folds on its own; by default only for the multinomial.
    n_cores : int
        As in R, with 1 the final fit draws on from the last fold, and so has other trees.
        It starts no process.
    seed : int or Stream
        Draw as after R's ``set.seed(seed)``, or from this stream, leaving the shared one alone.
    n_jobs : int
        The most threads, by default one per core. They change no result.
    progress : bool
        Whether a long fit shows its progress on a terminal.

    Examples
    --------
    >>> import parity
    >>> boston = parity.load_dataset("boston")
    >>> boost = parity.gbm("medv ~ .", boston, distribution="gaussian", seed=1)
    >>> print(f"{boost.train_error.iloc[-1]:.6f}")
    11.129208
    """
    arguments = dict(locals())
    refuse_unknown(gbm, unknown)
    keep_data = keep_data is None or flag("keep_data", keep_data)
    stream, threads = stream_for(seed), thread_count(n_jobs)
    design = prepare(formula, data, arguments)
    settings, problem = settings_of(design, arguments), design.problem
    settings.rules(design, settings.n_train)  # Too few rows are refused before anything is printed.
    for note in _quirks(design, settings):
        warnings.warn(f"as in R, {note}", ParityWarning, stacklevel=2)
    # Without a formula, bernoulli is R's default and no guess.
    if distribution is None and (problem.left or design.distribution != "bernoulli"):
        print(f"Distribution not specified, assuming {design.distribution} ...")

    own = Stream(0)  # A fit that fails, or is interrupted, leaves the stream where it was.
    own.set_state(stream.get_state())
    fitting = Fitting(design, settings, own, threads)
    with progress_bar("Boosting") as show:
        shown = progress and not settings.verbose
        fit, cv_errors, held_out = fitting.pool.watch(
            fitting.run, lambda: show(fitting.fraction) if shown else None
        )
    stream.set_state(own.get_state())
    index = problem.data.index
    return BoostedTrees(
        call=call_text(r_call(formula, design, arguments)) if problem.left else "",
        response=problem.name,
        variables=design.variables,
        terms=tuple(term.text for term in problem.predictors),
        labels=design.labels,
        distribution=design.distribution,
        levels=design.levels,
        init_f=fit.first_score,
        trees=Trees(*fit.trees),
        deciles=design.deciles(),
        interaction_depth=settings.interaction_depth,
        n_minobsinnode=settings.n_minobsinnode,
        shrinkage=settings.shrinkage,
        bag_fraction=settings.bag_fraction,
        train_fraction=settings.train_fraction,
        cv_folds=settings.cv_folds,
        has_offset=bool(design.offset.any()),
        errors=fit.errors,
        cv_errors=cv_errors,
        scores=PerRow(index[design.order()], fit.scores.T),
        held_out=held_out,
        data=PerRow(index, design.x.T) if keep_data else None,
        inputs=design.inputs,
    )


def _quirks(design: Design, settings: Settings) -> Iterator[str]:
    """Yield the mistakes of R that this fit repeats."""
    if settings.cv_folds and np.ptp(design.weights[: settings.n_train]):
        yield (
            "the folds' rows get one another's weights, so cv_error is not that of the weighted "
            "fit; train_fraction has no such fault"
        )
    if design.distribution == "adaboost" and settings.monotone.any():
        yield "adaboost reverses var_monotone: 1 makes the score fall, and -1 rise"
