"""Fitting and scoring every resample. Each has seeds of its own, so any worker gives the same."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed

from parity.base.errors import DataError, ParityError
from parity.base.terminal import progress_bar
from parity.models.common.parts import Floats
from parity.rlang.random_stream import Stream
from parity.tuning import metrics, resamples
from parity.tuning.strata import Rows
from parity.tuning.training.learner import Learner, Prediction
from parity.tuning.training.preprocess import Preprocess, learn
from parity.tuning.training.sample import Sample, rows_of

SAMPLERS = {"down": resamples.down_sampled, "up": resamples.up_sampled}


@dataclass(frozen=True)
class Plan:
    """All that a worker needs but the rows."""

    learner: Learner
    #: The candidates that each fit of a resample serves.
    fits: list[list[Any]]
    steps: tuple[str, ...]
    sampling: str | None
    metric_names: tuple[str, ...]
    sample_kind: str
    #: Whether the predictions of all resamples are scored together, as leave-one-out's are.
    pooled: bool

    def prepared(self, sample: Sample, stream: Stream) -> tuple[Sample, Preprocess]:
        """Return the rows as a fit sees them, and what the preprocessing learned from them."""
        if self.sampling is not None:
            sample = sample.take(SAMPLERS[self.sampling](sample.y, stream))
        preprocess = learn(self.steps, sample.x)
        return replace(sample, x=preprocess.apply(sample.x)), preprocess

    def score(self, prediction: Prediction, truth: Any, classes: int) -> tuple[float, ...]:
        if prediction.first is not None:
            return metrics.two_class_scores(prediction.values, truth, prediction.first)
        if classes:
            return metrics.agreement(metrics.cross_table(prediction.values, truth, classes))
        return metrics.number_scores(prediction.values, truth)


class _Outcome(NamedTuple):
    #: Per candidate: its metrics or, if the plan pools them, its predictions.
    found: list[Any]
    held_out: Rows
    failure: str | None


def evaluate(
    plan: Plan, sample: Sample, index: Mapping[str, Rows], seeds: list[list[int]], n_jobs: int
) -> tuple[Floats, dict[str, str]]:
    """Return the metrics by resample, candidate and metric, and why each failed resample did."""
    tasks = (
        delayed(_one_resample)(plan, sample, rows, own)
        for rows, own in zip(index.values(), seeds, strict=True)
    )
    outcomes: list[_Outcome] = []
    with progress_bar("Resampling") as show:
        for outcome in Parallel(n_jobs, prefer="threads", return_as="generator")(tasks):
            outcomes.append(outcome)
            show(len(outcomes) / len(index))
    failures = {name: o.failure for name, o in zip(index, outcomes, strict=True) if o.failure}
    if not plan.pooled:
        return np.array([outcome.found for outcome in outcomes]), failures
    truth = sample.y.values[np.concatenate([outcome.held_out for outcome in outcomes])]
    pooled = map(_joined, zip(*(outcome.found for outcome in outcomes), strict=True))
    return np.array([[plan.score(each, truth, len(sample.y.levels)) for each in pooled]]), failures


def _joined(parts: tuple[Prediction, ...]) -> Prediction:
    values, first = zip(*parts, strict=True)
    return Prediction(np.concatenate(values), None if first[0] is None else np.concatenate(first))


def _one_resample(plan: Plan, sample: Sample, rows: Rows, seeds: list[int]) -> _Outcome:
    held_out = np.flatnonzero(~resamples.mask_of(rows, len(sample)))
    training, new = sample.take(rows), rows_of(sample.x, held_out)
    scores = plan.metric_names == metrics.TWO_CLASS_METRICS
    found: list[Any] = []
    failure = None
    for values, seed in zip(plan.fits, seeds, strict=False):
        stream = Stream(seed, plan.sample_kind)
        try:
            if len(held_out) == 0:
                raise DataError("it holds no row out")
            learning, preprocess = plan.prepared(training, stream)
            found += plan.learner.held_out(learning, preprocess.apply(new), values, scores, stream)
        except ParityError as error:
            failure, unknown = str(error), np.full(len(held_out), np.nan)
            blank = np.zeros(len(held_out), np.int32) if sample.y.coded else unknown
            found += [Prediction(blank, unknown if scores else None)] * len(values)
    if not plan.pooled:
        truth, classes = sample.y.values[held_out], len(sample.y.levels)
        found = [plan.score(prediction, truth, classes) for prediction in found]
    return _Outcome(found, held_out if plan.pooled else held_out[:0], failure)
