"""A model's inputs: its raw columns as they were, and what its terms learned from them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.base.errors import ControlError, DataError, did_you_mean
from parity.models.common.inputs.assumed import assumed_columns
from parity.models.common.inputs.column_types import declared_type, type_of, zone_of
from parity.models.common.inputs.conform import conformed, level_of, marked
from parity.models.common.inputs.tables import as_data_frame
from parity.models.common.parts import Ints, Variable
from parity.rlang.formula.evaluate import column_names
from parity.rlang.formula.terms import Term, parse_term
from parity.rlang.reading.expected import SECONDS, Column
from parity.rlang.syntax.expression import Call, Constant, Name, Node, walk
from parity.rlang.text.names import ColumnNames, quote_name
from parity.rlang.values.columns import as_vector
from parity.rlang.values.vector import Vector

UNSEEN = ("error", "missing")

#: Within a family, a predictor that is a bare column needs no conversion.
_FAMILIES: dict[str | None, str] = {"number": "numbers", "integer": "numbers"}
_FAMILIES |= dict.fromkeys(("text", "factor", "ordered"), "labels")
_UNITS = {"date": "days", "datetime": "secs", "time": "secs", "duration": "secs"}


@dataclass(frozen=True)
class Inputs:
    """What a model knows of the columns that it reads. A column not listed is taken as it comes.

    Examples
    --------
    >>> day = parse_term("day")
    >>> inputs = Inputs.learn([day], pd.DataFrame({"day": pd.date_range("1970", periods=2).date}))
    >>> inputs.evaluate(day, inputs.table({"day": pd.Timestamp("1970-01-11 09:00")})).values
    array([10.])
    """

    columns: tuple[Column, ...] = ()
    #: (a term's text, the same with what it learned from the training rows spelled out)
    learned: tuple[tuple[str, str], ...] = ()
    #: The class that each level of the response stands for. A model from R does not know.
    classes: pd.Index | None = field(default=None, compare=False, metadata={"since": 3})

    @classmethod
    def learn(
        cls, terms: Iterable[Term], data: pd.DataFrame, variables: Iterable[Variable] = ()
    ) -> Self:
        """Describe the columns that the terms read. `variables` spare a second look at text."""
        learned = {term.text: term.learn(data) for term in terms}
        of_variable = {variable.name: variable.levels for variable in variables if variable.coded}
        named = _named_values((t for t in learned.values() if not _is_bare(t)), of_variable)
        bare = (t for t in learned.values() if _is_bare(t) and t.name in of_variable)
        levels = {term.columns[0]: of_variable[term.name] for term in bare}
        names, dtypes = column_names(data), data.dtypes.tolist()
        marks, counted = tuple(data.attrs.get("na", ())), data.attrs.get("counted", {})
        columns = []
        for name in dict.fromkeys(name for term in learned.values() for name in term.columns):
            at = names.find(name)[0]
            type = declared_type(dtypes[at]) or type_of(data.iloc[:, at])
            if name not in named and type in ("integer", "text"):
                type = "number" if type == "integer" else "factor"
            column = Column(names.own[at] or name, type, _UNITS.get(type))
            if column.type == "text":
                odd = [text for text in ("", "NA") if (data.iloc[:, at] == text).any()]
                known = (*levels.get(name, ()), *named[name], *odd)
                column = replace(column, levels=tuple(dict.fromkeys(known)))
            elif column.labelled:
                found = levels[name] if name in levels else as_vector(data.iloc[:, at]).levels
                column = replace(column, levels=found)
            elif type == "datetime":
                column = replace(column, zone=zone_of(data.iloc[:, at]))
            elif names.labels[at] in counted:
                column = replace(column, type="duration", unit=counted[names.labels[at]])
            if marks:
                # A mark that occurs was put there after the table was read, and is a value.
                absent = (mark for mark in marks if not marked(data.iloc[:, at], (mark,)).any())
                column = replace(column, na=tuple(absent))
            columns.append(column)
        changed = tuple((text, term.text) for text, term in learned.items() if term.text != text)
        return cls(tuple(columns), changed)

    @classmethod
    def learn_columns(cls, data: pd.DataFrame) -> Self:
        """Describe every column, for a model without a formula."""
        return cls.learn([parse_term(quote_name(str(name))) for name in data.columns], data)

    @classmethod
    def assumed(
        cls, terms: Iterable[Term], variables: Iterable[Variable], classes: Mapping[str, str]
    ) -> Self:
        """Describe the columns as far as a model from R says. `classes` is its dataClasses."""
        return cls(assumed_columns(terms, variables, classes))

    def checked(self) -> Self:
        """Return inputs from a file, or raise ValueError."""
        for _, text in self.learned:
            parse_term(text)
        for column in self.columns:
            if column.unit not in (None, *SECONDS) or len(set(column.levels)) < len(column.levels):
                raise ValueError(f"{column.name!r} has an unknown unit, or a duplicate level")
            try:
                if column.zone is not None:
                    pd.Timestamp(0, tz=column.zone)
            except LookupError:
                raise ValueError(f"the time zone {column.zone!r:.40} is unknown") from None
        return self

    def with_classes(self, classes: pd.Index | None) -> Self:
        return replace(self, classes=classes)

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def column(self, name: str) -> Column | None:
        """Return the column that a formula means by a name, which R may have mended."""
        found = ColumnNames(self.by_name).find(name)
        return list(self.by_name.values())[found[0]] if found else None

    def with_units(self, units: Mapping[str, str]) -> Self:
        """Say in which unit the model counts columns whose unit it does not know."""
        columns = dict(self.by_name)
        for name, unit in units.items():
            if name not in columns:
                hint = did_you_mean(str(name), columns)
                raise ControlError(f"the model reads no column {name!r}.{hint}")
            if unit not in SECONDS:
                raise ControlError(f"a unit is one of {', '.join(SECONDS)}, not {unit!r}")
            column = columns[name]
            if column.type not in ("unknown", "moment") and column.unit != unit:
                known = column.type if column.unit is None else f"counted in {column.unit}"
                raise ControlError(f"the model knows {name!r} to be {known}")
            columns[name] = replace(column, unit=unit)
        return replace(self, columns=tuple(columns.values()))

    def table(self, newdata: Any) -> pd.DataFrame:
        """Return any table as a DataFrame whose columns are of the kinds that were fitted."""
        data = as_data_frame(newdata, self.by_name)
        names, dtypes = column_names(data), data.dtypes.tolist()
        units, counted = data.attrs.get("units", {}), data.attrs.get("counted", {})
        changed = {}
        for column in self.columns:
            found = names.find(column.name)
            if len(found) != 1 or _needs_nothing(column, dtypes[found[0]]):
                continue  # Evaluating a term says best which column is missing.
            series, label = data.iloc[:, found[0]], names.labels[found[0]]
            if label in counted and column.unit not in (None, counted[label]):
                series = series * SECONDS[counted[label]] / SECONDS[column.unit or "secs"]
            changed[found[0]] = conformed(series, column, units.get(label))
        if not changed:
            return data
        table = data.copy(deep=False)
        table.attrs = {}
        for at, values in changed.items():
            table.isetitem(at, values.array if isinstance(values, pd.Series) else values)
        return table

    def term(self, term: Term, unseen: str = "error") -> Term:
        """Return a term with what it learned from the training rows."""
        if text := dict(self.learned).get(term.text):
            term = replace(_parsed(text), label=term.label, name=term.name)
        if _is_bare(term):
            return term
        if term.depends_on_rows:
            raise DataError(
                f"{term.name} takes its breaks, codes or centre from the training rows, and this "
                "model did not keep them. Give it as a column of that name, or fit again; a tree "
                "learns them from fit.with_rows(training_table)"
            )
        if unseen == "missing" and "nmax" in term.text:
            return term.computed_by(_with_open_levels(term.node))
        return term

    def evaluate(self, term: Term, table: pd.DataFrame, unseen: str = "error") -> Vector:
        """Compute a term on the result of `table`."""
        unlearned = not _is_bare(term) and term.text not in dict(self.learned)
        if unlearned and term.name in table.columns and term.depends_on_rows:
            return as_vector(table[term.name])
        learned = self.term(term, unseen)
        if not _is_bare(learned):
            table = self._for_calculation(learned.columns, table, unseen)
        return learned.evaluate(table)

    def _for_calculation(
        self, names: Iterable[str], table: pd.DataFrame, unseen: str
    ) -> pd.DataFrame:
        """A calculation also tells integers from doubles, and a level from its other spellings."""
        table = table.copy(deep=False)
        for name in names:
            column, found = self.column(name), column_names(table).find(name)
            if column is None or column.type not in _FAMILIES or len(found) != 1:
                continue
            values = conformed(table.iloc[:, found[0]], column, None)
            if unseen == "missing" and isinstance(values, pd.Categorical):
                values = values.set_categories(column.levels)
            table.isetitem(found[0], values)
        return table

    def encode(
        self,
        terms: Sequence[Term],
        variables: Sequence[Variable],
        table: pd.DataFrame,
        unseen: str = "error",
    ) -> tuple[NDArray[Any], ...]:
        """Return a column per variable: float64, or int32 codes from 1 into a factor's levels."""
        if unseen not in UNSEEN:
            raise ControlError(f"unseen must be 'error' or 'missing', not {unseen!r}")
        return tuple(
            _as_fitted(variable, self.evaluate(term, table, unseen), unseen)
            for variable, term in zip(variables, terms, strict=True)
        )


_parsed = lru_cache(maxsize=1024)(parse_term)


def _with_open_levels(node: Node) -> Node:
    """Without ``nmax``, a learned factor makes a new level missing and does not refuse it."""
    if not isinstance(node, Call):
        return node
    kept = ((name, _with_open_levels(part)) for name, part in node.arguments if name != "nmax")
    return replace(node, arguments=tuple(kept))


def _is_bare(term: Term) -> bool:
    return isinstance(term.node, Name)


def _named_values(
    terms: Iterable[Term], levels: Mapping[str, tuple[str, ...]]
) -> dict[str, list[str]]:
    """Return, for each column inside a calculation, the texts that the model holds beside it."""
    named: dict[str, list[str]] = {}
    for term in terms:
        constants = [node for node in walk(term.node) if isinstance(node, Constant)]
        texts = [node.value for node in constants if isinstance(node.value, str)]
        for name in term.columns:
            named.setdefault(name, []).extend([*texts, *levels.get(term.name, ())])
    return named


def _needs_nothing(column: Column, dtype: Any) -> bool:
    found = declared_type(dtype)
    if column.na or found not in (*_FAMILIES, "logical"):
        return False
    if column.type in ("unknown", "moment"):
        return column.unit is None and _FAMILIES.get(found) != "labels"
    return _FAMILIES.get(column.type, column.type) == _FAMILIES.get(found, found)


def _as_fitted(variable: Variable, vector: Vector, unseen: str) -> NDArray[Any]:
    values, coded = vector.values, variable.coded
    if coded and vector.coded:
        same = vector.levels == variable.levels
        return values if same else _recoded(variable.name, variable.levels, vector, unseen)
    if vector.kind == variable.kind:
        return values
    # A column that is wholly missing has no type of its own.
    if vector.missing.all():
        return np.zeros(len(values), np.int32) if coded else np.full(len(values), np.nan)
    then, now = (
        "text or categories" if c else kind
        for c, kind in ((coded, variable.kind), (vector.coded, vector.kind))
    )
    raise DataError(f"{variable.name!r} was {then} when the model was fitted, but is now {now}")


def _recoded(name: str, levels: tuple[str, ...], vector: Vector, unseen: str) -> Ints:
    """Match levels by label."""
    positions = (level_of(label, levels) for label in vector.levels)
    codes = np.array([0, *(-1 if at is None else at + 1 for at in positions)], np.int32)
    values = codes[vector.values]
    if unseen == "missing":
        return np.maximum(values, 0)
    if (values < 0).any():
        level = vector.levels[vector.values[np.argmax(values < 0)] - 1]
        raise DataError(
            f"{name!r} has the level {level!r}, which it did not have when the model was fitted."
            f"{did_you_mean(level, levels)} With unseen='missing' (--unseen missing) it counts "
            "as a missing value."
        )
    return values
