"""A model together with the steps that turn raw columns into the columns that it was fitted on."""

from __future__ import annotations

import math
import warnings
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd

from parity.base.errors import DataError, FormulaError, ModelFileError, ParityWarning
from parity.models.common.inputs.conform import level_of
from parity.models.common.inputs.remembered import Inputs
from parity.models.common.members import dump
from parity.models.common.model import Model
from parity.models.common.parts import SINCE_3
from parity.models.linear.design import INTERCEPT, Design
from parity.rlang.formula.terms import parse_term
from parity.rlang.text.names import quote_name
from parity.rlang.values.robject import RObject
from parity.rlang.values.vector import Vector
from parity.tuning.operations import Keep, Operation, Score, applied, relabelled
from parity.tuning.predicting import final_prediction, wants_probabilities
from parity.tuning.training.preprocess import Preprocess
from parity.tuning.training.sample import Columns, array_of, table_of

if TYPE_CHECKING:
    from parity.models.common.explanation import Question
    from parity.models.common.export.expressions import Expression
    from parity.models.common.export.outputs import Output
    from parity.models.common.export.scope import Scope


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class WrappedModel(Model):
    """A fit of parsnip or a workflow, or the predicting part of a caret model."""

    kind: ClassVar[str] = "wrapped"
    own_exports: ClassVar[tuple[str, ...]] = ("raw",)
    class_type: ClassVar[str] = "raw"

    inputs: Inputs
    final_model: Model
    response: str
    #: The classes; empty for regression.
    levels: tuple[str, ...]
    #: The final model reads a model matrix, or else `terms`, or else the raw columns.
    design: Design | None = None
    #: (a column's name, the R expression that computes it)
    terms: tuple[tuple[str, str], ...] = ()
    #: The factors in which a new level is a missing value.
    lenient: tuple[str, ...] = ()
    #: What a recipe does to each of `terms`, which are then raw columns.
    recipe: dict[str, tuple[Operation, ...]] = field(default_factory=dict, metadata=SINCE_3)
    preprocess: Preprocess = field(default_factory=Preprocess)
    #: The least and the greatest prediction.
    bounds: tuple[float, float] = (-math.inf, math.inf)

    def __repr__(self) -> str:
        return repr(self.final_model)

    def predict(
        self, newdata: Any = None, type: str | None = None, *, unseen: str = "error"
    ) -> Any:
        """Return numbers or classes or, with ``type="prob"``, a column per class.

        No row is dropped: one with a missing value gets what the final model makes of it.
        """
        probabilities = wants_probabilities(type, self.levels)
        table = self.final_columns(self._rows(newdata), unseen)
        predicted = final_prediction(self.final_model, table, self.levels, probabilities, unseen)
        if probabilities:
            return predicted
        if self.levels:
            return self.class_series(predicted.cat.codes.to_numpy(), predicted.index, self.response)
        return predicted.clip(*self.bounds).rename(self.response)

    def for_batches(self) -> Self:
        return replace(self, final_model=self.final_model.for_batches())

    def without_draws(self) -> Self:
        return replace(self, final_model=self.final_model.without_draws())

    def explained(self, question: Question) -> Any:
        from parity.tuning.wrapped_explain import explain

        return explain(self, question)

    def export_tolerance(self, type: str) -> float:
        final = self.final_model
        return final.export_tolerance(type if self.levels else final.mean_type or type)

    def exported(self, scope: Scope, output: Output) -> Expression:
        from parity.tuning.wrapped_export import exported

        return exported(self, scope, output)

    def _rows(self, newdata: Any) -> Any:
        if newdata is None:
            raise DataError("this model has no training rows, so it needs data to predict")
        return newdata

    def final_columns(self, newdata: Any, unseen: str = "error") -> pd.DataFrame:
        """Return new rows as `final_model` reads them."""
        table = self.inputs.table(newdata)
        if self.design is not None:
            known = {n: array_of(self._term(n, quote_name(n), table, unseen)) for n in self.lenient}
            table = table.assign(**known)
            columns = matrix_columns(self.design, self.design.with_offset(table, unseen)[0])
        elif self.terms:
            columns = {name: self._term(name, text, table, unseen) for name, text in self.terms}
        else:
            return table
        return table_of(self.preprocess.apply(columns), table.index)

    def operations_on(self, name: str) -> tuple[Operation, ...]:
        """Return all that is done to a term, or a column of `design`, for the final model."""
        return *self._own_operations(name), *self.preprocess.operations_on(name)

    def _own_operations(self, name: str) -> tuple[Operation, ...]:
        known = [Keep(self.inputs.by_name[name].levels)] if name in self.lenient else []
        return *known, *self.recipe.get(name, ())

    def _term(self, name: str, text: str, table: pd.DataFrame, unseen: str) -> Vector:
        term = parse_term(text)
        vector, operations = self.inputs.evaluate(term, table, unseen), self._own_operations(name)
        if not operations:
            return vector
        raw = term.columns[0]
        if vector.coded and (column := self.inputs.column(raw)):
            vector = relabelled(vector, partial(_spelled, column.levels))
        for operation in operations:
            if unseen != "missing" and vector.coded:
                _warn_of_new_levels(operation, raw, vector)
            vector = applied([operation], raw, vector)
        return vector

    def importances(self, **options: bool) -> pd.DataFrame:
        return self.final_model.importances(**options)

    def compared_parts(self) -> dict[str, Any]:
        # caret renames the rows that its final model sees.
        parts = {
            "levels": self.levels,
            "bounds": self.bounds,
            "recipe": dump(self.recipe),
            "final_model": self.final_model.without_rows(),
        }
        return parts | {
            step: dict(sorted(getattr(self.preprocess, step).items()))
            for step in ("subtract", "divide", "fill")
        }

    @classmethod
    def from_r(cls, fit: RObject) -> Model:
        from parity.tuning.saved.tidymodels import parsnip_from_r, workflow_from_r

        return workflow_from_r(fit) if "workflow" in fit.classes else parsnip_from_r(fit)

    def checked(self) -> Self:
        """Return a model from a file, or raise ModelFileError."""
        if len(set(self.levels)) < len(self.levels):
            raise ModelFileError("there is a duplicate among its classes")
        try:
            made = {name: parse_term(text) for name, text in self.terms}
        except FormulaError as error:
            raise ModelFileError(f"its terms cannot be read: {error}") from None
        if not self.bounds[0] <= self.bounds[1]:
            raise ModelFileError("its bounds on the predictions are not in order")
        if not set(self.lenient) <= set(self.inputs.by_name):
            raise ModelFileError("it allows new levels in a column that it does not read")
        if not all(name in made and made[name].columns for name in self.recipe):
            raise ModelFileError("its recipe changes a column that it does not read")
        names = made if self.design is None else self.design.names
        for column in self.final_model.inputs.columns:
            if names and column.name not in names:
                raise ModelFileError(
                    f"the model inside it reads {column.name!r}, which parity cannot compute"
                )
        return replace(self, final_model=self.final_model.with_outer_levels(self.levels))


def _spelled(levels: tuple[str, ...], label: str | None) -> str | None:
    at = None if label is None else level_of(label, levels)
    return label if at is None else levels[at]


def _warn_of_new_levels(operation: Operation, name: str, vector: Vector) -> None:
    if not isinstance(operation, Keep | Score):
        return
    lost = np.flatnonzero(operation(vector).missing & ~vector.missing)
    if len(lost):
        warnings.warn(
            f"as in R, the new level {vector.levels[vector.values[lost[0]] - 1]!r} of {name!r} "
            f"counts as a missing value; {len(lost):,} of the rows have a new level",
            ParityWarning,
            stacklevel=6,
        )


def plain_terms(names: Any) -> tuple[tuple[str, str], ...]:
    """Return the terms that pass these columns on unchanged."""
    return tuple((name, quote_name(name)) for name in names)


def matrix_columns(design: Design, matrix: Any) -> Columns:
    """Return the columns of a model matrix, but for its intercept."""
    return {
        name: Vector("numeric", np.ascontiguousarray(column))
        for name, column in zip(design.names, matrix.T, strict=True)
        if name != INTERCEPT
    }
