"""R's model matrix: how each variable of a formula becomes columns of numbers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.base.errors import DataError
from parity.models.common.inputs.remembered import Inputs
from parity.models.common.json_values import dump_array, load_array, load_text, load_texts, typed
from parity.models.common.model_json import Members, dump_inputs, dump_variables, load_variables
from parity.models.common.parts import Floats, Variable
from parity.rlang.formula.terms import Term, parse_term
from parity.rlang.runtime.stats.poly import orthogonal

INTERCEPT = "(Intercept)"
#: The most columns of a model matrix, and the most cells, which take 4 GB.
MAX_COLUMNS, MAX_CELLS = 10_000, 500_000_000

#: Per effect, the values of each of its columns; a factor's are codes from 1.
Values = Sequence[Sequence[NDArray[Any]]]


@dataclass(frozen=True, eq=False)
class Contrast:
    """The columns that stand for a factor beside an intercept."""

    suffixes: tuple[str, ...]
    #: A row per level.
    matrix: Floats


def polynomial_scores(count: int) -> Floats:
    """Return R's ``contr.poly``.

    Examples
    --------
    >>> polynomial_scores(2).round(4).tolist()
    [[-0.7071], [0.7071]]
    """
    try:
        return orthogonal(np.arange(1.0, count + 1), count - 1)[0]
    except DataError:
        raise DataError(
            f"an ordered factor with {count} levels is past what polynomial scores can tell "
            "apart; use its codes as a number, or make it unordered"
        ) from None


def polynomial_contrast(count: int) -> Contrast:
    suffixes = [".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, count))]
    return Contrast(tuple(suffixes[: count - 1]), polynomial_scores(count))


@dataclass(frozen=True, eq=False)
class Effect:
    """One variable of a formula. Only a matrix term has several `terms` and `variables`."""

    label: str
    terms: tuple[Term, ...]
    variables: tuple[Variable, ...]
    #: None for numbers, and for a factor whose later levels are each compared with the first.
    contrast: Contrast | None = None

    @property
    def levels(self) -> tuple[str, ...]:
        first = self.variables[0]
        return ("FALSE", "TRUE") if first.kind == "logical" else first.levels

    def names(self, every_level: bool) -> list[str]:
        if not self.levels:
            return [term.label for term in self.terms]
        contrasted = self.levels[1:] if self.contrast is None else self.contrast.suffixes
        return [self.label + suffix for suffix in (self.levels if every_level else contrasted)]

    def expand(self, values: Sequence[NDArray[Any]], every_level: bool) -> Floats:
        """Return a row for each of `names`, with NaN where the value is missing."""
        if not self.levels:
            return np.array(values, np.float64)
        codes = values[0]
        if self.variables[0].kind == "logical":
            codes = np.nan_to_num(codes + 1).astype(np.int32)
        if every_level or self.contrast is None:
            marked = np.arange(1 if every_level else 2, len(self.levels) + 1)
            rows = (codes == marked[:, None]).astype(np.float64)
        else:
            rows = self.contrast.matrix.T[:, codes - 1]
        rows[:, codes == 0] = np.nan
        return rows


@dataclass(frozen=True, eq=False)
class Design:
    """All that it takes to make the model matrix of any rows."""

    inputs: Inputs
    effects: tuple[Effect, ...]
    #: The positions in `effects` of each term's factors.
    terms: tuple[tuple[int, ...], ...]
    intercept: bool
    offsets: tuple[Term, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        """The table's columns that are read."""
        terms = (*(term for effect in self.effects for term in effect.terms), *self.offsets)
        return tuple(dict.fromkeys(name for term in terms for name in term.columns))

    @property
    def labels(self) -> list[str]:
        return [":".join(self.effects[at].label for at in term) for term in self.terms]

    @cached_property
    def _codings(self) -> list[list[tuple[int, bool]]]:
        """Say for each factor of each term whether it has a column for every level.

        One level is spared if an earlier term already holds the rest of this one.
        """
        earlier: list[set[int]] = []
        spared = self.intercept
        codings = []
        for term in self.terms:
            coding = []
            for at in term:
                rest = set(term) - {at}
                every_level = bool(rest) and not any(rest <= other for other in earlier)
                if not spared and self.effects[at].levels:
                    every_level = spared = True  # The first factor stands in for the intercept.
                coding.append((at, every_level))
            codings.append(coding)
            earlier.append(set(term))
        return codings

    @cached_property
    def _names_by_term(self) -> list[list[str]]:
        parts = [[self.effects[at].names(every) for at, every in term] for term in self._codings]
        sizes = [math.prod(map(len, names)) for names in parts]
        if sum(sizes) > MAX_COLUMNS:
            raise DataError(
                f"the model would have {sum(sizes):,} columns, and the limit is {MAX_COLUMNS:,}; "
                f"{self.labels[sizes.index(max(sizes))]} alone has {max(sizes):,}"
            )
        # The first factor varies fastest.
        return [[":".join(one[::-1]) for one in product(*names[::-1])] for names in parts]

    @cached_property
    def names(self) -> tuple[str, ...]:
        """R's names for the columns of the matrix."""
        first = [INTERCEPT] if self.intercept else []
        return (*first, *(name for names in self._names_by_term for name in names))

    @property
    def assign(self) -> NDArray[np.intp]:
        """Each column's term, counted from 1. The intercept has 0."""
        sizes = [int(self.intercept), *map(len, self._names_by_term)]
        return np.repeat(np.arange(len(sizes)), sizes)

    def expand(self, values: Values, rows: int) -> Floats:
        """Return the matrix of values that are already encoded."""
        if rows * len(self.names) > MAX_CELLS:
            raise DataError(
                f"{rows:,} rows by {len(self.names):,} columns are more than the "
                f"{MAX_CELLS:,} cells that a model matrix may have"
            )
        matrix, start = np.ones((len(self.names), rows)), int(self.intercept)
        for coding in self._codings:
            block, *others = (self.effects[at].expand(values[at], every) for at, every in coding)
            for other in others:
                with np.errstate(all="ignore"):
                    block = (other[:, None] * block).reshape(len(other) * len(block), rows)
            matrix[start : start + len(block)] = block
            start += len(block)
        return matrix.T

    def matrix(self, newdata: Any, unseen: str = "error") -> Floats:
        """Return the matrix of any table: a row for each of its rows, NaN where one is missing."""
        return self.with_offset(self.inputs.table(newdata), unseen)[0]

    def with_offset(self, table: pd.DataFrame, unseen: str) -> tuple[Floats, Floats]:
        """Return the matrix and the offset of a result of `Inputs.table`."""
        encode = self.inputs.encode
        values = [encode(effect.terms, effect.variables, table, unseen) for effect in self.effects]
        numbers = [Variable(term.name, "numeric") for term in self.offsets]
        offset = sum(encode(self.offsets, numbers, table, unseen), np.zeros(len(table)))
        return self.expand(values, len(table)), offset

    def to_json(self) -> dict[str, Any]:
        return {
            "inputs": dump_inputs(self.inputs),
            "predictors": [_dump_effect(effect) for effect in self.effects],
            "terms": [list(term) for term in self.terms],
            "intercept": self.intercept,
            "offsets": [term.text for term in self.offsets],
        }

    @classmethod
    def from_json(cls, members: dict[str, Any], version: int) -> Self:
        """Undo `to_json`, or raise ModelFileError."""
        saved = Members(typed(members, dict), version)
        effects = saved.read("predictors", lambda each: tuple(map(_load_effect, typed(each, list))))
        return cls(
            saved.inputs,
            effects,
            saved.read("terms", lambda terms: _load_terms(terms, len(effects))),
            saved.read("intercept", lambda value: typed(value, bool)),
            saved.read("offsets", lambda texts: tuple(map(parse_term, load_texts(texts)))),
        )


def _dump_effect(effect: Effect) -> dict[str, Any]:
    contrast = effect.contrast
    return {
        "label": effect.label,
        "terms": [[term.label, term.text] for term in effect.terms],
        "variables": dump_variables(effect.variables),
        "contrast": contrast and [list(contrast.suffixes), dump_array(contrast.matrix)],
    }


def _load_effect(saved: Any) -> Effect:
    variables = load_variables(typed(saved, dict)["variables"])
    pairs = map(load_texts, typed(saved["terms"], list))
    terms = tuple(
        replace(parse_term(text), label=label, name=variable.name)
        for (label, text), variable in zip(pairs, variables, strict=True)
    )
    kinds = [variable.kind for variable in variables]
    if set(kinds) != {"numeric"} and kinds not in (["logical"], ["factor"], ["ordered"]):
        raise ValueError("an effect is neither numbers nor one factor")
    if any(variable.coded != bool(variable.levels) for variable in variables):
        raise ValueError("only a factor has levels, and it has some")
    effect = Effect(load_text(saved["label"]), terms, variables)
    if saved["contrast"] is None:
        return effect
    suffixes, matrix = typed(saved["contrast"], list)
    contrast = Contrast(load_texts(suffixes), load_array(matrix, np.float64, matrix=True))
    if contrast.matrix.shape != (len(effect.levels), len(contrast.suffixes)):
        raise ValueError("a contrast does not have a row for each level")
    return replace(effect, contrast=contrast)


def _load_terms(saved: Any, count: int) -> tuple[tuple[int, ...], ...]:
    terms = tuple(tuple(typed(at, int) for at in typed(term, list)) for term in typed(saved, list))
    if len(terms) > MAX_COLUMNS:
        raise ValueError(f"there are more than {MAX_COLUMNS:,}")
    if not all(term and min(term) >= 0 and max(term) < count for term in terms):
        raise ValueError("a term names an effect that is not there")
    return terms
