"""The result of ``train``."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.base.atomic_write import PathLike
from parity.base.errors import ControlError, ModelFileError
from parity.models.common.model import Model
from parity.models.common.parts import SINCE_3, UNSAVED
from parity.models.forest.model import Forest
from parity.models.forest.ties import tie_stream
from parity.rlang.rng import Stream
from parity.rlang.values.robject import RObject
from parity.tuning.arguments import one_of
from parity.tuning.importance import Importance
from parity.tuning.strata import Rows
from parity.tuning.training.methods import LEARNERS
from parity.tuning.training.report import Report
from parity.tuning.wrapped import WrappedModel

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from parity.plot.canvas import Picture


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TrainedModel(WrappedModel):
    """A tuned model, from `parity.train` or from caret. It prints as in R.

    `final_model` is the winner, fitted on all rows. It reads indicator columns and preprocessed
    numbers, so predict with this model and not with that one.
    """

    kind: ClassVar[str] = "train"

    method: str
    report: Report
    removed: tuple[str, ...] = field(default=(), metadata=SINCE_3)
    #: Each resample's training rows, as positions from 0 among the rows used. Never saved.
    index: Mapping[str, Rows] = field(default_factory=dict, metadata=UNSAVED)
    #: The training table. Never saved or pickled.
    source: pd.DataFrame | None = field(default=None, metadata=UNSAVED)
    #: The random stream as training left it.
    state: NDArray[np.int32] | None = field(default=None, metadata=UNSAVED)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"source": None}

    def __repr__(self) -> str:
        if self.removed:
            return self.stripped_text(f"A caret model of method {self.method}")
        return self.report.text(LEARNERS[self.method].title, self.levels, self.preprocess)

    @property
    def results(self) -> pd.DataFrame:
        """A row per candidate: its mean metrics over the resamples, and their deviations."""
        self.needs("results", "results")
        return self.report.results.copy()

    @property
    def best_tune(self) -> dict[str, Any]:
        """The winner, such as ``{"cp": 0.01}``."""
        self.needs("best_tune", "bestTune")
        return dict(self.report.best)

    @property
    def resample(self) -> pd.DataFrame | None:
        """The winner's metrics in each resample, in R's order; None for LOOCV and none."""
        return None if self.report.resample is None else self.report.resample.copy()

    @property
    def failures(self) -> Mapping[str, str]:
        """Why each failed resample failed. The results are means over the others."""
        return dict(self.report.failures)

    def _rows(self, newdata: Any) -> Any:
        return super()._rows(self.source if newdata is None else newdata)

    def predict(
        self,
        newdata: Any = None,
        type: str | None = None,
        *,
        unseen: str = "error",
        ties: Stream | Literal["shared"] | None = None,
    ) -> Any:
        """Return numbers or classes or, with ``type="prob"``, a column per class.

        No row is dropped: one with a missing value gets what the final model makes of it. If that
        is a forest, `ties` breaks its tied votes, as in `Forest.predict`.
        """
        stream, model = tie_stream(ties), self
        if stream is not None and isinstance(forest := self.final_model, Forest):
            model = replace(self, final_model=replace(forest, running_ties=stream))
        return WrappedModel.predict(model, newdata, type, unseen=unseen)

    def importances(self, **options: bool) -> pd.DataFrame:
        table = self.final_model.importances(**options)
        table = table - table.min(axis=None)
        return table / (table.max(axis=None) or 1.0) * 100

    def var_imp(
        self, scale: bool = True, *, ties: Literal["shared"] | None = None, **options: bool
    ) -> Importance:
        """Return `parity.var_imp` of the final model, from 0 to 100 unless `scale` is false.

        With ``ties="shared"``, printing it orders ties by draws from the shared stream, as in R.
        """
        if ties is not None:
            one_of("ties", ties, ["shared"])
        table = (self if scale else self.final_model).importances(**options)
        return Importance(table, self.method, self.state, draws=ties is not None)

    def plot(
        self,
        metric: str | None = None,
        *,
        main: str | None = None,
        ax: Axes | None = None,
        file: PathLike | None = None,
    ) -> Picture:
        """Draw a metric against the tuned parameters, and ring the winner.

        `main`, `ax` and `file` are as for `parity.rpart_plot`.
        """
        from parity.tuning.pictures import tuning_picture

        self.needs("plot")
        report = self.report
        metric = one_of("metric", metric or report.metric, report.metric_names)
        if not report.varying:
            raise ControlError("a tuning curve needs at least 2 candidates")
        table, errors = report.results.set_index(report.varying), None
        if f"{metric}SD" in table and report.sizes:
            errors = table[f"{metric}SD"] / math.sqrt(len(report.sizes))
        scores = table[metric].rename(f"{metric}\n{report.scheme}")
        return tuning_picture(scores, errors, report.best, main, ax, file)

    def compared_parts(self) -> dict[str, Any]:
        names = (
            ("method", "removed")
            if self.removed
            else ("method", "best_tune", "results", "resample")
        )
        return {name: getattr(self, name) for name in names} | super().compared_parts()

    def checked(self) -> Self:
        if self.method not in LEARNERS:
            raise ModelFileError(f"its method is not one of {', '.join(LEARNERS)}")
        return super().checked()

    @classmethod
    def from_r(cls, fit: RObject) -> Model:
        from parity.tuning.saved.caret import trained_from_r

        return trained_from_r(fit)
