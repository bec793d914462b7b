"""The fits of one call: the folds of its cross-validation, and the final one."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parity.base.errors import DataError
from parity.engine import extended
from parity.engine.gbm.boosting import Boosted, boost
from parity.engine.gbm.descent import Links
from parity.engine.threads import ThreadPool
from parity.models.common.parts import Floats, Ints
from parity.models.gbm.design import Design
from parity.models.gbm.parts import PerRow, level_counts, links_of
from parity.models.gbm.predict import staged_scores
from parity.models.gbm.settings import Settings
from parity.models.gbm.text import HEADING, iteration_lines
from parity.rlang.rng import Stream


class _Fold(NamedTuple):
    #: A mask of the rows that it left out.
    rows: NDArray[np.bool_]
    fit: Boosted
    links: Links
    #: Those rows, with the fold's own codes for the levels.
    x: Floats


class Fitting:
    """Runs the fits, and counts their iterations."""

    def __init__(self, design: Design, settings: Settings, stream: Stream, threads: int) -> None:
        with np.errstate(all="ignore"):
            weights = design.weights * len(design.y) / extended.total(design.weights)
        if not (np.isfinite(weights).all() and weights[: settings.n_train].any()):
            raise DataError("the weights are too large to add up, or no training row has any")
        self.design, self.settings, self.stream = replace(design, weights=weights), settings, stream
        self.pool = ThreadPool(threads)
        self._done = [0] * (settings.cv_folds + 1)

    @property
    def fraction(self) -> float:
        return sum(self._done) / len(self._done) / self.settings.n_trees

    def run(self) -> tuple[Boosted, Floats | None, PerRow | None]:
        """Return the final fit, and R's ``cv.error`` and ``cv.fitted`` if there are folds."""
        design, settings, pool = self.design, self.settings, self.pool
        n, k = settings.n_train, settings.cv_folds
        final = partial(self._fit, 0, design, n, self.stream)
        if not k:
            return final(pool.size), None, None
        groups = self._groups()
        seeds = np.trunc(self.stream.runif(k, -(2**31 - 1), 2**31)).astype(np.int64).tolist()
        streams = [Stream(seed, self.stream.sample_kind) for seed in seeds]
        folds, share = {}, max(pool.size // (k + 1), 1)

        def fit_fold(at: int) -> None:
            own = groups == at + 1
            fold, training = design.of_rows(np.argsort(own, kind="stable")), int(n - own.sum())
            fit = self._fit(at + 1, fold, training, streams[at], share)
            links = links_of(fit.trees, level_counts(fold.variables))
            folds[at] = _Fold(own, fit, links, fold.x[:, training:].copy())

        beside = None if settings.one_stream else pool.start(partial(final, share))
        pool.each(fit_fold, range(k))
        if beside is None:
            print(*(f"CV: {at + 1} " for at in range(k)), sep="\n")
            self.stream.set_state(streams[-1].get_state())
        fit = final(pool.size) if beside is None else pool.result(beside)
        return fit, *self._held_out([folds[at] for at in range(k)])

    def _held_out(self, folds: list[_Fold]) -> tuple[Floats, PerRow]:
        n, classes = self.settings.n_train, self.design.classes
        sums = np.column_stack([fold.fit.errors[:, 1] * fold.rows.sum() for fold in folds])
        error = extended.row_totals(sums) / n
        if np.isnan(error).all():
            raise DataError("cross-validation needs some weight in the rows of every fold")
        best, scores = [int(np.nanargmin(error)) + 1], np.empty((n, classes))
        for rows, fit, links, x in folds:
            scores[rows] = staged_scores(fit.first_score, fit.trees, links, x, classes, best, 1)[
                0
            ].T
        return error, PerRow(self.design.problem.data.index[:n], scores)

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
