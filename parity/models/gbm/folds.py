"""The fits of one call: the folds of its cross-validation, and the final one."""

import warnings
from dataclasses import replace

import numpy as np

from parity.base.errors import DataError, ParityWarning
from parity.engine import extended
from parity.engine.gbm.boosting import Boosted, boost
from parity.engine.threads import ThreadPool
from parity.models.common.parts import Floats, Ints
from parity.models.gbm.design import Design
from parity.models.gbm.parts import PerRow, level_counts, links_of
from parity.models.gbm.predict import staged_scores
from parity.models.gbm.settings import Settings
from parity.models.gbm.text import HEADING, iteration_lines
from parity.rlang.rng import Stream


class Fitting:
    """Runs the fits, and counts their iterations."""

    def __init__(self, design: Design, settings: Settings, stream: Stream, threads: int) -> None:
        with np.errstate(all="ignore"):
            weights = design.weights * len(design.y) / extended.total(design.weights)
        if not (np.isfinite(weights).all() and weights[: settings.n_train].any()):
            raise DataError("the weights are too large to add up, or no training row has any")
        self.design, self.settings, self.stream = replace(design, weights=weights), settings, stream
        self.pool = ThreadPool(threads, thrifty=True)
        self._done = [0] * (settings.cv_folds + 1)
        if settings.cv_folds and np.ptp(design.weights[: settings.n_train]):
            warnings.warn(
                "as in R, the folds' rows get one another's weights, so cv_error is not that of "
                "the weighted fit; train_fraction has no such fault",
                ParityWarning,
                stacklevel=3,
            )

    @property
    def fraction(self) -> float:
        return sum(self._done) / len(self._done) / self.settings.n_trees

    def final(self) -> Boosted:
        return self._fit(0, self.design, self.settings.n_train, self.stream, self.pool.size)

    def cross_validate(self) -> tuple[Floats, PerRow]:
        """Return R's ``cv.error`` and ``cv.fitted``."""
        design, settings, n = self.design, self.settings, self.settings.n_train
        groups, k = self._groups(), settings.cv_folds
        seeds = np.trunc(self.stream.runif(k, -(2**31 - 1), 2**31)).astype(np.int64).tolist()
        streams = [Stream(seed, self.stream.sample_kind) for seed in seeds]
        errors, fits = np.empty((settings.n_trees, k)), {}

        def fit_fold(at: int) -> None:
            own = groups == at + 1
            fold, size = design.of_rows(np.argsort(own, kind="stable")), int(own.sum())
            fit = self._fit(at + 1, fold, n - size, streams[at], 1)
            errors[:, at] = fit.errors[:, 1] * size
            links = links_of(fit.trees, level_counts(fold.variables))
            fits[at] = own, fit.first_score, fit.trees, links, fold.x[:, n - size :].copy()

        self.pool.each(fit_fold, range(k))
        if settings.one_stream:
            print(*(f"CV: {at + 1} " for at in range(k)), sep="\n")
            self.stream.set_state(streams[-1].get_state())
        error = extended.row_totals(errors) / n
        if np.isnan(error).all():
            raise DataError("cross-validation needs some weight in the rows of every fold")
        best, scores = [int(np.nanargmin(error)) + 1], np.empty((n, design.classes))
        for own, first, trees, links, x in fits.values():
            scores[own] = staged_scores(first, trees, links, x, design.classes, best, 1)[0].T
        return error, PerRow(design.problem.data.index[:n], scores)

    def _groups(self) -> Ints:
        k, y = self.settings.cv_folds, self.design.y[: self.settings.n_train]
        if self.settings.stratified or self.design.classes > 1:
            counts = np.bincount(y.astype(np.intp), minlength=len(self.design.levels))
            if counts.min() < (k if self.settings.stratified else 1):
                raise DataError(
                    f"the class {self.design.levels[counts.argmin()]!r} has {counts.min()} "
                    f"training rows, too few for {k} folds"
                )
        if not self.settings.stratified:
            return self.stream.folds(k, len(y))
        groups = np.empty(len(y), np.int32)
        for code, size in enumerate(counts.tolist()):
            groups[y == code] = self.stream.folds(k, size)
        return groups

    def _fit(
        self, number: int, design: Design, training: int, stream: Stream, threads: int
    ) -> Boosted:
        settings = self.settings

        def report(before: int, errors: Floats) -> None:
            self._done[number] = before + len(errors)
            if settings.verbose and not number:
                lines = iteration_lines(before, errors, settings.shrinkage, settings.n_trees)
                print(HEADING * (before == 0), *lines, sep="", end="", flush=True)

        rules, state = settings.rules(design, training), stream.get_state()
        table = design.table(training, settings.monotone)
        words = state[1:].view(np.uint32)
        fit = boost(
            table, rules, design.classes, settings.n_trees, words, self.pool, threads, report
        )
        stream.set_state(state)
        return fit
