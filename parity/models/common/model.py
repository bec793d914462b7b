"""What every fitted model has: inputs, predictions and a file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import pandas as pd

from parity.base.atomic_write import PathLike
from parity.base.errors import ModelFileError
from parity.models.common.inputs.classes import class_series
from parity.models.common.inputs.remembered import Inputs
from parity.rlang.values.robject import RObject

if TYPE_CHECKING:
    from parity.models.common.model_json import Members


class Model:
    """The base of the fitted models, each of which is a dataclass with the field `inputs`."""

    #: Names the class in a model file.
    kind: ClassVar[str]
    inputs: Inputs

    if TYPE_CHECKING:

        @property
        def levels(self) -> tuple[str, ...]:
            """R's labels of the classes, which name the probabilities; empty for a regression."""

    @property
    def classes(self) -> tuple[Any, ...] | None:
        """The classes in the response's own type, or None for a regression."""
        own = self.inputs.classes
        return (self.levels if own is None else tuple(own.tolist())) or None

    def class_series(self, codes: Any, index: pd.Index | None, name: Any = None) -> pd.Series:
        """Return the classes at these positions from 0. The position -1 is missing."""
        return class_series(codes, self.levels, self.inputs.classes, index, name)

    def with_inputs(self, inputs: Inputs) -> Self:
        return replace(self, inputs=inputs)  # type: ignore[type-var]

    def labelled(self) -> Self:
        """Return the model, predicting classes as R does: as a categorical of its `levels`."""
        known = self.inputs.classes is not None
        return self.with_inputs(self.inputs.with_classes(None)) if known else self

    def predict(
        self, newdata: Any = None, type: str | None = None, *, unseen: str = "error"
    ) -> Any:
        """Return a Series or a DataFrame with a row for each row of any table, and its index."""
        raise NotImplementedError

    def for_batches(self) -> Self:
        """Return a model whose calls of `predict` together give what one call on all rows does."""
        return self

    def to_members(self, keep_rows: bool) -> dict[str, Any]:
        """Return the model's own members of its JSON file."""
        raise NotImplementedError

    @classmethod
    def from_members(cls, saved: Members) -> Self:
        """Undo `to_members`, or raise ModelFileError."""
        raise NotImplementedError

    def to_r(self, keep_rows: bool) -> RObject:
        """Return the object that an .rds file holds."""
        raise ModelFileError(f"a model of kind {self.kind!r} has no form for R; save it as .json")

    def save(self, path: PathLike, *, keep_rows: bool = False) -> None:
        """Write the model as `.json`, parity's format, or as `.rds`, for R.

        Only with `keep_rows` does the file hold the training rows' labels, responses and weights.
        """
        from parity.models.common.files import save_model

        save_model(self, path, keep_rows)

    def with_units(self, units: Mapping[str, str]) -> Self:
        """Return the model, told how it counts the dates or durations of these columns.

        A model from R does not say. A unit is "secs", "mins", "hours", "days" or "weeks".
        """
        return self.with_inputs(self.inputs.with_units(units))
