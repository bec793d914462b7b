"""What every fitted model has: inputs, predictions, importances, a file and a comparison."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import pandas as pd

from parity.base.atomic_write import PathLike
from parity.base.errors import ControlError, DataError, ModelFileError, ParityError, did_you_mean
from parity.base.terminal import Text
from parity.models.common.inputs.classes import class_series
from parity.models.common.inputs.conform import level_of
from parity.models.common.inputs.remembered import Inputs
from parity.rlang.values.robject import RObject

if TYPE_CHECKING:
    from parity.models.common.explanation import Question
    from parity.models.common.export.expressions import Expression
    from parity.models.common.export.outputs import Output
    from parity.models.common.export.scope import Scope
    from parity.models.common.members import Members


class Model:
    """The base of the fitted models, each of which is a frozen dataclass.

    A kind has `kind`, `inputs`, `levels` and `predict`, and an entry in `kinds.KINDS`. Its fields
    are saved and compared as their annotations say. It overrides whatever else it does otherwise.
    """

    #: Names the class in a model file.
    kind: ClassVar[str]
    #: The type of prediction that gives a regression's numbers, if not the default one.
    mean_type: ClassVar[str | None] = None
    #: Its own name for the type of prediction that gives classes, besides "class".
    class_type: ClassVar[str] = "class"
    #: The types of prediction that it exports besides "class" and "prob"; none if it has no export.
    own_exports: ClassVar[tuple[str, ...]] = ()
    inputs: Inputs
    #: The parts that R's object lacked, by R's names. Placeholders stand in for them.
    removed: tuple[str, ...] = ()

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

    def needs(self, job: str, *parts: str) -> None:
        """Refuse a job if R's object lacked one of these parts or, if none is named, any."""
        if lost := [part for part in self.removed if part in parts or not parts]:
            raise ParityError(f"{job} needs {', '.join(lost)}, which R's saved fit lacks")

    def stripped_text(self, title: str) -> str:
        """Return what is printed in place of R's text, if that needs a removed part."""
        return f"{title}, which predicts. R's saved fit lacks {', '.join(self.removed)}."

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

    def without_draws(self) -> Self:
        """Return a model that settles a tied vote as its exports do."""
        return self

    def label_of(self, level: Any) -> str:
        """Return R's label of a class that is given in any way."""
        if (at := level_of(str(level), self.levels)) is None:
            hint = did_you_mean(str(level), self.levels)
            raise ControlError(f"the model has no class {level!r}.{hint}")
        return self.levels[at]

    def explain(self, row: Any, level: Any = None, *, unseen: str = "error") -> Any:
        """Return why one row of raw columns gets its prediction. Printing the result tells it.

        For a tree that is the way down. For other models it is each term's share. A forest's
        shares are of the votes for the class `level`, by default the predicted one, and a gbm's
        of that class's score.
        """
        from parity.models.common.explanation import Question

        if len(table := self.inputs.table(row)) != 1:
            raise DataError(
                f"explain takes one row, not {len(table):,}; choose one, as in data.iloc[[0]]"
            )
        label = None if level is None else self.label_of(level)
        return self.explained(Question(table, unseen, label))

    def explained(self, question: Question) -> Any:
        raise ControlError(f"a model of kind {self.kind!r} cannot explain a prediction")

    def one_prediction(self, question: Question) -> Any:
        """Return the class or the value, or None if the row gets none."""
        type = "class" if self.levels else self.mean_type
        found = self.predict(question.table, type, unseen=question.unseen)
        return None if found.isna().iloc[0] else found.tolist()[0]

    def to_sql(
        self,
        dialect: str = "postgres",
        type: str | None = None,
        level: Any = None,
        *,
        self_test: bool = False,
    ) -> str:
        """Return one SQL expression over the raw columns, which predicts as `predict` does.

        Parameters
        ----------
        dialect
            postgres, duckdb, sqlite, spark, mysql, tsql, oracle, snowflake or bigquery.
        type
            As for `predict`, but the default is the class or the value. An unseen level counts
            as missing.
        level
            The class whose probability "prob" gives; by default the second of two.
        self_test
            Return a query instead, which holds its own rows and counts those that the engine
            predicts wrongly.
        """
        from parity.models.common.export.exports import to_sql

        return Text(to_sql(self, dialect, type, level, self_test))

    def to_python(self, type: str | None = None, level: Any = None) -> str:
        """Return a module that defines ``predict(row)``, and imports only the standard library.

        `type` and `level` are as for `to_sql`.
        """
        from parity.models.common.export.exports import to_python

        return Text(to_python(self, type, level))

    @property
    def export_types(self) -> tuple[str, ...]:
        """The types of prediction that it exports, the default first."""
        return ("class", "prob") * bool(self.levels and self.own_exports) + self.own_exports

    def export_tolerance(self, type: str) -> float:
        """How far an export may be from `predict`, relative to 1 or to a larger prediction."""
        return 0.0

    def exported(self, scope: Scope, output: Output) -> Expression:
        """Return the prediction as an expression, from which SQL and Python are written."""
        raise NotImplementedError

    def importances(self, *, surrogates: bool = False, competes: bool = True) -> pd.DataFrame:
        """Return `parity.var_imp`. Its options concern only trees."""
        raise ControlError(f"a model of kind {self.kind!r} has no importances")

    @property
    def extent(self) -> tuple[int, str]:
        """How many of what it has, for the report of a comparison."""
        return 1, "model"

    def compared_parts(self) -> dict[str, Any]:
        """Return what `assert_same` compares, unless the kind is registered as exact."""
        return {k: v for k, v in self.to_members(False).items() if k not in ("call", "inputs")}

    def without_rows(self) -> Self:
        own: Any = self
        return replace(own, **{each.name: None for each in fields(own) if "rows" in each.metadata})

    def to_members(self, keep_rows: bool) -> dict[str, Any]:
        """Return the model's own members of its JSON file."""
        from parity.models.common.members import dump_fields

        return dump_fields(self, keep_rows)

    @classmethod
    def from_members(cls, saved: Members) -> Self:
        """Undo `to_members`, or raise ModelFileError."""
        return saved.record(cls)

    def with_sound_classes(self) -> Self:
        """Return a model from a file, if its inputs have one class for each of its levels."""
        own = self.inputs.classes
        if own is not None and (len(own) != len(self.levels) or own.hasnans or own.has_duplicates):
            raise ModelFileError("its classes are not one for each level")
        return self

    @classmethod
    def from_r(cls, fit: RObject) -> Model:
        """Return the model that an R object is, or raise ModelFileError. Nothing in it is run."""
        raise NotImplementedError

    def renumbered(self, step: int) -> Self:
        """Turn pandas' default row numbers into R's (`step` 1) or back (-1). Labels stay."""
        return self

    def with_outer_levels(self, levels: tuple[str, ...]) -> Self:
        """Return the model as the inner one of a model with these levels, if they suit it."""
        if bool(self.levels) != bool(levels) or not set(self.levels) <= set(levels):
            raise ModelFileError("its classes are not those of the model inside it")
        return self

    def with_column_levels(self, levels: Mapping[str, tuple[str, ...]]) -> Self:
        """Return the model, told which columns R's outer object has as labels, and their levels."""
        return self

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
