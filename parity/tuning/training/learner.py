"""What ``train`` needs of a method."""

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.base.errors import ControlError
from parity.models.common.model import Model
from parity.models.common.parts import Floats
from parity.rlang.random_stream import Stream
from parity.tuning.predicting import final_prediction
from parity.tuning.training.sample import Columns, Sample, table_of


class Prediction(NamedTuple):
    #: Numbers, or class codes from 1 with 0 for none.
    values: NDArray[Any]
    #: The probability of the first class, if it was asked for.
    first: Floats | None


class Learner:
    """A method, with the arguments that the caller gave for every fit."""

    name: ClassVar[str]
    title: ClassVar[str]
    #: What is tuned. A method with nothing to tune has "parameter", whose one value is "none".
    #: A candidate is the value of one parameter, or a tuple of those of several.
    parameters: ClassVar[tuple[str, ...]] = ("parameter",)
    #: The arguments that reach every fit.
    accepts: ClassVar[tuple[str, ...]] = ()
    weighted: ClassVar[bool] = True
    #: Whether a fit spends its time in kernels even on a small table, so that threads pay.
    costly: ClassVar[bool] = False

    def __init__(self, arguments: Mapping[str, Any]) -> None:
        self.arguments = dict(arguments)

    def check(self, sample: Sample) -> None:
        """Raise now what every fit would raise."""

    def candidate(self, value: Any) -> Any:
        """Return a value from the caller's grid, checked."""
        if value != "none":
            raise ControlError(f"method {self.name} has nothing to tune; leave out tune_grid")
        return value

    def default_grid(self, sample: Sample, length: int, stream: Stream) -> list[Any]:
        return ["none"]

    def settings(self, value: Any) -> dict[str, Any]:
        """Return a candidate by the names of its parameters."""
        return dict(zip(self.parameters, value if self.parameters[1:] else [value], strict=True))

    def fits(self, grid: list[Any]) -> list[list[Any]]:
        """Return the candidates that each fit of a resample serves. It is made with the first."""
        return [[value] for value in grid]

    @property
    def columns(self) -> tuple[str, ...]:
        """The parameters in the order that caret gives them when it lists several fits."""
        return self.parameters

    @property
    def default_columns(self) -> tuple[str, ...]:
        """The same for the default grid. A lone candidate keeps the order of its grid."""
        return self.parameters

    @staticmethod
    def simplest_first(grid: list[Any]) -> list[Any]:
        return sorted(grid)

    def fit(self, sample: Sample, value: Any, stream: Stream, n_jobs: int | None) -> Model:
        raise NotImplementedError

    def held_out(
        self, sample: Sample, new: Columns, values: list[Any], scores: bool, stream: Stream
    ) -> list[Prediction]:
        """Fit once, and predict the new rows for each of the candidates that this fit serves."""
        model, table = self.fit(sample, values[0], stream, 1), table_of(new)
        levels = sample.y.levels
        predicted: pd.Series = final_prediction(model, table, levels, False)
        if not levels:
            return [Prediction(predicted.to_numpy(), None)]
        first = final_prediction(model, table, levels, True)[levels[0]] if scores else None
        codes = predicted.cat.codes.to_numpy(np.int32) + 1
        return [Prediction(codes, None if first is None else first.to_numpy())]


def spaced(start: float, stop: float, count: int) -> list[float]:
    """Return R's ``seq(start, stop, length = count)``."""
    if count == 1:
        return [start]
    return [*(start + j * ((stop - start) / (count - 1)) for j in range(count - 1)), stop]
