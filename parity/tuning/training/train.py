"""`train`: tune and fit a model as caret does."""

from __future__ import annotations

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from parity.base.errors import ControlError, DataError, ParityWarning
from parity.models.common.arguments import na_rule, refuse_unknown, stream_for, thread_count
from parity.models.common.parts import Floats
from parity.rlang.random_stream import Stream
from parity.rlang.values.columns import MAX_INTEGER
from parity.tuning import metrics
from parity.tuning.arguments import count, one_of
from parity.tuning.splits import check_sampled_columns
from parity.tuning.training import choice, schemes
from parity.tuning.training.data import Data, from_columns, from_formula
from parity.tuning.training.evaluate import SAMPLERS, Plan, evaluate
from parity.tuning.training.learner import Learner
from parity.tuning.training.methods import LEARNERS
from parity.tuning.training.model import TrainedModel
from parity.tuning.training.preprocess import checked_steps
from parity.tuning.training.report import Report
from parity.tuning.training.sample import Sample
from parity.tuning.wrapped import plain_terms

#: With fewer rows times columns, a fit is mostly Python, and threads would wait for each other.
_THREADED_CELLS = 300_000
MAX_CANDIDATES = 100_000
_SUMMARIES = ("defaultSummary", "twoClassSummary")


def train(
    formula: str | None = None,
    data: pd.DataFrame | None = None,
    *,
    x: pd.DataFrame | None = None,
    y: ArrayLike | None = None,
    method: str = "rf",
    tune_grid: Any = None,
    tune_length: int | None = None,
    resampling: str = "boot",
    number: int | None = None,
    repeats: int | None = None,
    p: float = 0.75,
    index: Any = None,
    pre_process: str | Sequence[str] | None = None,
    sampling: str | None = None,
    metric: str | None = None,
    maximize: bool | None = None,
    class_probs: bool = False,
    summary_function: str = "defaultSummary",
    selection_function: str = "best",
    weights: ArrayLike | str | None = None,
    subset: ArrayLike | str | None = None,
    na_action: str = "fail",
    seeds: Sequence[Any] | None = None,
    seed: int | None = None,
    n_jobs: int | None = None,
    **arguments: Any,
) -> TrainedModel:
    """Score each candidate on held-out rows, and fit the winner on all, as caret's `train` does.

    Parameters
    ----------
    formula, data
        As in R, a factor becomes an indicator column for each level but the first.
    x, y
        Instead of those: predictors that are used as they are, and the response.
    method : {"rpart", "rpart2", "rpart1SE", "lm", "glm", "rf", "gbm"}
        These tune cp, maxdepth, nothing, intercept, nothing and mtry; gbm tunes n_trees,
        interaction_depth, shrinkage and n_minobsinnode.
    tune_grid : dict or DataFrame
        The candidates, such as ``{"cp": [0.001, 0.01]}``. A dict gives every combination of its
        values, as R's ``expand.grid`` does, and a DataFrame a candidate in each row.
    tune_length : int, default 3
        Without a grid, how many candidates to take from the data.
    resampling : {"boot", "cv", "repeatedcv", "LOOCV", "LGOCV", "none"}
        ``trainControl``'s method, with its `number`, `repeats` and `p`.
    index : dict or list
        Each resample's training rows, as a mask or positions from 0, if they are not to be drawn.
    pre_process
        Any of "zv", "nzv", "center", "scale", "range" and "medianImpute".
    sampling : {"up", "down"}
        Balance the classes before each fit.
    metric, maximize
        What chooses the winner: by default the greatest Accuracy, or the least RMSE.
    class_probs, summary_function
        True and "twoClassSummary" score by ROC, Sens and Spec.
    selection_function : {"best", "oneSE", "tolerance"}
        The last two take the simplest candidate within a standard error, or 1.5%, of the best.
    weights, subset
        As for `rpart`.
    na_action : {"fail", "omit", "pass"}
        What a formula does with a row that has a missing value. With "pass", also for x and y, a
        row may lack its class: as in R it is resampled, but neither fitted nor scored.
    seeds
        A list of seeds for each resample's fits, and then one for the final fit.
    seed : int
        Draw as after R's ``set.seed(seed)``, leaving the shared stream alone.
    n_jobs : int
        The most threads to use. Neither this nor a joblib backend changes the result.
    **arguments
        Reach every fit: `parms` and the controls of `rpart`, `family`, `ntree`, or gbm's
        `distribution`, and the like.

    Examples
    --------
    >>> import parity
    >>> boston = parity.load_dataset("boston")
    >>> model = train("medv ~ .", boston, method="rpart2", resampling="cv", seed=1)
    >>> model.best_tune
    {'maxdepth': 3}
    """
    learner = _learner(method, arguments)
    na_action = na_rule(na_action, "fail", "omit", "pass")
    scheme = schemes.Scheme(resampling, number, repeats, p)
    rule = one_of("selection_function", selection_function, choice.RULES)
    if rule == "oneSE" and resampling == "LOOCV":
        raise ControlError("oneSE needs a standard error, which LOOCV does not give")
    steps, threads, stream = checked_steps(pre_process), thread_count(n_jobs), stream_for(seed)
    grid = None if tune_grid is None else _given_grid(tune_grid, learner)
    length = 1 if resampling == "none" else 3
    length = length if tune_length is None else count("tune_length", tune_length)
    if resampling == "none" and (length if grid is None else len(grid)) > 1:
        raise ControlError("without resampling there can be only one candidate")

    if x is None and y is None and isinstance(formula, str) and data is not None:
        given = from_formula(formula, data, weights, subset, na_action)
    elif formula is not None or data is not None or x is None or y is None:
        raise ControlError("give a formula and data, or else name the arguments x= and y=")
    elif subset is not None or na_action == "omit":
        raise ControlError("only a formula drops rows; leave them out of x and y first")
    else:
        given = from_columns(x, y, weights, na_action)
    sample = _sample_for(learner, given.sample, sampling)
    names = _metric_names(sample, summary_function, class_probs)
    metric, maximize = _goal(metric, maximize, names)

    private = Stream(int(stream.positions(MAX_INTEGER, 1)[0]) + 1, stream.sample_kind)
    if index is None or resampling == "none":
        index = scheme.draw(sample.y, private)
    else:
        index = schemes.given_index(index, len(sample))
    grid = list(dict.fromkeys(grid or learner.default_grid(sample, length, stream)))
    by_key = {_snake_case(name): name for name in learner.default_columns}
    listed = [by_key[_snake_case(key)] for key in (by_key if tune_grid is None else tune_grid)]
    fits, best = learner.fits(grid), grid[0]
    plan = Plan(learner, fits, steps, sampling, names, stream.sample_kind, resampling == "LOOCV")
    report = Report(
        *given.counts,
        scheme=schemes.scheme_title(resampling, scheme.number, scheme.repeats, p, len(index)),
        sizes=tuple(map(len, index.values())),
        sampling=sampling,
        metric_names=names,
        metric=metric,
        maximize=maximize,
        rule=rule,
        best={name: learner.settings(best)[name] for name in listed},
        results=pd.DataFrame(columns=[*names, *listed], dtype=float),
        resample=None,
    )
    if resampling == "none":
        schemes.skip_trial_draws(sample.y, weights is not None, class_probs, stream)
    else:
        own_seeds, last_seed = schemes.fit_seeds(seeds, len(index), len(fits), stream)
        small = not learner.costly and len(sample) * len(sample.x) < _THREADED_CELLS
        in_turn = small or arguments.get("verbose")
        scores, failures = evaluate(plan, sample, index, own_seeds, 1 if in_turn else threads)
        report, best = _tuned(replace(report, failures=failures), plan, list(index), scores)
        stream.set_seed(last_seed, stream.sample_kind)
    return replace(_final(given, sample, plan, report, best, stream, n_jobs), index=index)


def _learner(method: str, arguments: dict[str, Any]) -> Learner:
    kind = LEARNERS[one_of("method", method, LEARNERS)]
    tuned = [*map(_snake_case, kind.parameters)]
    for name in arguments.keys() & tuned:
        raise ControlError(f"{name} is tuned; give it as tune_grid={{{name!r}: [...]}}")
    refuse_unknown(train, arguments, *kind.accepts, *tuned)
    return kind({name: value for name, value in arguments.items() if value is not None})


def _snake_case(name: Any) -> str:
    """Old scripts write .cp, which caret still takes."""
    return str(name).removeprefix(".").replace(".", "_")


def _given_grid(given: Any, learner: Learner) -> list[Any]:
    names = [*map(_snake_case, learner.parameters)]
    if not isinstance(given, Mapping | pd.DataFrame):
        example = ", ".join(f"{name!r}: [...]" for name in names)
        raise ControlError(f"tune_grid must be a dict or a DataFrame, such as {{{example}}}")
    keys = [*map(_snake_case, given)]
    if sorted(keys) != sorted(names):
        raise ControlError(
            f"the tune_grid of method {learner.name} must have just "
            f"{', '.join(map(repr, names))}, not {list(given)}"
        )
    columns = [list(values) if np.ndim(values) else [values] for _, values in given.items()]
    crossed = isinstance(given, Mapping)
    if not 0 < (size := math.prod(map(len, columns)) if crossed else len(given)) <= MAX_CANDIDATES:
        raise ControlError(
            f"tune_grid has {f'{size:,}' if size else 'no'} candidates; "
            f"train takes 1 to {MAX_CANDIDATES:,}"
        )
    # As in expand.grid, the first parameter varies fastest.
    rows = (row[::-1] for row in product(*columns[::-1])) if crossed else zip(*columns, strict=True)
    values = ([row[keys.index(name)] for name in names] for row in rows)
    return list(dict.fromkeys(learner.candidate(own if own[1:] else own[0]) for own in values))


def _sample_for(learner: Learner, sample: Sample, sampling: str | None) -> Sample:
    if sample.weights is not None and not learner.weighted:
        message = f"as in R, method {learner.name} ignores the weights"
        warnings.warn(message, ParityWarning, stacklevel=3)
        sample = replace(sample, weights=None)
    if sampling is not None:
        one_of("sampling", sampling, SAMPLERS)
        if not sample.y.coded or sample.weights is not None:
            raise ControlError("sampling needs a response of classes, and no weights")
        check_sampled_columns(sample.x)
    learner.check(sample)
    return sample


def _metric_names(sample: Sample, summary: str, class_probs: bool) -> tuple[str, ...]:
    if one_of("summary_function", summary, _SUMMARIES) == "defaultSummary":
        return metrics.CLASS_METRICS if sample.y.coded else metrics.NUMBER_METRICS
    if len(sample.y.levels) != 2 or not class_probs:
        raise ControlError("twoClassSummary needs a response of two classes, and class_probs=True")
    return metrics.TWO_CLASS_METRICS


def _goal(metric: str | None, maximize: bool | None, names: tuple[str, ...]) -> tuple[str, bool]:
    of_classes = (*metrics.CLASS_METRICS, *metrics.TWO_CLASS_METRICS)
    if metric is not None and metric not in names:
        one_of("metric", metric, of_classes if names[0] in of_classes else names)
        warnings.warn(
            f"this summary_function does not give {metric}, so as in R {names[0]} is used",
            ParityWarning,
            stacklevel=3,
        )
    metric = metric if metric in names else names[0]
    return metric, metric not in metrics.ERRORS if maximize is None else bool(maximize)


def _tuned(report: Report, plan: Plan, labels: list[str], scores: Floats) -> tuple[Report, Any]:
    """Return the report with its results, and the winner. Tell of the resamples left out."""
    names, failures, learner = report.metric_names, report.failures, plan.learner
    tried = [value for fit in plan.fits for value in fit]
    own = scores[:, :, names.index(report.metric)]
    for label, reason in list(failures.items())[:1]:
        told = f"{len(failures):,} of {len(labels):,} resamples failed, first {label}: {reason}"
        if np.isnan(own).all():
            raise DataError(told)
        message = f"{told}. As in R, the results leave them out; see .failures"
        warnings.warn(message, ParityWarning, stacklevel=3)
    columns = (
        learner.parameters if plan.pooled else learner.columns if tried[1:] else [*report.best]
    )
    grid = pd.DataFrame([*map(learner.settings, tried)], columns=columns)
    results = choice.results_table(grid, names, scores, not plan.pooled)
    ranked = results.iloc[[*map(tried.index, learner.simplest_first(tried))]]
    winner = choice.chosen(ranked, report.metric, report.maximize, report.rule, len(labels))
    if not failures and (undefined := np.isnan(own).any(axis=1).sum()):
        warnings.warn(
            f"{report.metric} is undefined for some candidate in {undefined:,} of {len(own):,} "
            "resamples. As in R, its mean leaves those out",
            ParityWarning,
            stacklevel=3,
        )
    resample = None
    if not plan.pooled:
        rows = choice.scrambled(len(labels), len(tried), winner)
        resample = pd.DataFrame(scores[rows, winner], columns=names)
        resample["Resample"] = [labels[row] for row in rows]
    results, best = results.sort_values([*learner.parameters], ignore_index=True), tried[winner]
    return replace(report, best=learner.settings(best), results=results, resample=resample), best


def _final(
    given: Data,
    sample: Sample,
    plan: Plan,
    report: Report,
    best: Any,
    stream: Stream,
    n_jobs: int | None,
) -> TrainedModel:
    sample, preprocess = plan.prepared(replace(sample, index=given.source.index), stream)
    final = plan.learner.fit(sample, best, stream, n_jobs)
    if final.levels == sample.y.levels:
        final = final.with_inputs(final.inputs.with_classes(given.inputs.classes))
    return TrainedModel(
        inputs=given.inputs,
        final_model=final,
        response=given.response,
        levels=sample.y.levels,
        design=given.design,
        terms=plain_terms(sample.x if given.design is None else ()),
        preprocess=preprocess,
        method=plan.learner.name,
        report=report,
        source=given.source,
        state=stream.get_state(),
    )
