"""From a table and its terms to the numbers that gbm fits."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from parity.base.errors import ControlError, DataError
from parity.engine.gbm.records import MAX_LEVELS, Longs, Table
from parity.models.common.arguments import choose, labels_of
from parity.models.common.inputs.remembered import Inputs
from parity.models.common.parts import Floats, Variable
from parity.models.common.problem import Problem, problem_of
from parity.models.common.rows import MAX_ROWS, checked_weights, finite, per_row
from parity.models.gbm.parts import BINARY, DECILES, DISTRIBUTIONS, Distribution, level_counts
from parity.rlang.formula.crossing import cross
from parity.rlang.formula.terms import is_offset
from parity.rlang.runtime.stats.summaries import quantile
from parity.rlang.text.number_format import as_character
from parity.rlang.values.vector import Vector

#: The most scores, of which each row has one per class.
MAX_SCORES = 100_000_000
_OTHER_DISTRIBUTIONS = ("coxph", "huberized", "pairwise", "quantile", "tdist")


@dataclass(frozen=True)
class Design:
    """All rows in the table's order, ready to fit."""

    problem: Problem
    variables: tuple[Variable, ...]
    #: R's ``var.names``.
    labels: tuple[str, ...]
    inputs: Inputs
    distribution: Distribution
    levels: tuple[str, ...]
    #: A row per variable: numbers, or codes from 0, and NaN where missing.
    x: Floats
    y: Floats
    offset: Floats
    weights: Floats

    @property
    def classes(self) -> int:
        """How many scores a row has."""
        return len(self.levels) if self.distribution == "multinomial" else 1

    def deciles(self) -> Floats:
        found = np.full((len(self.x), len(DECILES)), np.nan)
        for at, variable in enumerate(self.variables):
            if not variable.coded:
                found[at] = quantile(self.x[at], DECILES, skipna=True, names=False)
        return found

    def order(self) -> Any:
        """Return the rows as they are fitted. R moves each class's first row to the front."""
        if self.classes == 1:
            return slice(None)
        firsts = np.unique(self.y, return_index=True)[1]
        return np.append(firsts, np.delete(np.arange(len(self.y)), firsts))

    def table(self, training: int, monotone: Longs) -> Table:
        order, levels = self.order(), level_counts(self.variables)
        x, weights = np.ascontiguousarray(self.x[:, order]), self.weights[order]
        given = None if (weights == 1).all() else weights
        return Table(x, levels, monotone, self.y[order], self.offset[order], given, training)

    def of_rows(self, rows: Any) -> "Design":
        """Return these rows, with the levels that they have. As in R, the weights do not move."""
        x = self.x[:, rows]
        variables = tuple(map(_without_absent_levels, self.variables, x))
        y, offset, weights = self.y[rows], self.offset[rows], self.weights[: len(rows)]
        return replace(self, variables=variables, x=x, y=y, offset=offset, weights=weights)


def prepare(formula: Any, data: Any, arguments: Any) -> Design:
    """Evaluate the terms, and read the response as the distribution needs it."""
    problem = problem_of(formula, data, arguments.get("x"), arguments.get("y"), "X")
    table, index = problem.data, problem.data.index
    if not 0 < len(table) <= MAX_ROWS:
        raise DataError(f"gbm takes 1 to {MAX_ROWS:,} rows, and the table has {len(table):,}")
    x, variables = np.empty((len(problem.predictors), len(table))), []
    for term, values in zip(problem.predictors, x, strict=True):
        variable = _read_column(term.name, term.evaluate(table), values)
        variables.append(_without_absent_levels(variable, values))

    distribution = _distribution(arguments.get("distribution"), problem.response)
    y, levels = _response(problem, distribution)
    offsets = [term.evaluate(table) for term in problem.others if is_offset(term)]
    if arguments.get("offset") is not None:
        if problem.left is not None:
            raise ControlError("with a formula, write the offset into it, as + offset(log(time))")
        offsets.append(per_row("offset", arguments["offset"], table))
    offset = sum((finite("the offset", vector, index) for vector in offsets), np.zeros(len(table)))
    weights = np.ones(len(table))
    if arguments.get("weights") is not None:
        weights = checked_weights(per_row("weights", arguments["weights"], table), index)

    labels = [term.name if problem.left is None else term.label for term in problem.predictors]
    if problem.left is not None:  # In R an interaction has a name, but no column.
        crossed = cross(formula, table.columns)
        labels += [crossed.label(term) for term in crossed.terms if len(term) > 1]
    inputs = Inputs.learn(problem.predictors, table, variables).with_classes(
        problem.classes(levels)
    )
    return Design(
        problem,
        tuple(variables),
        tuple(labels),
        inputs,
        distribution,
        levels,
        x,
        y,
        offset,
        weights,
    )


def _read_column(name: str, vector: Vector, out: Floats) -> Variable:
    if vector.values.ndim > 1:
        raise DataError(f"{name!r} has several columns; give each as a term of its own")
    if vector.missing.all():
        raise DataError(f"{name!r} is missing in every row; leave it out")
    kind: Any = "factor" if vector.kind == "character" else vector.kind
    if kind == "factor" and len(vector.levels) > MAX_LEVELS:
        raise DataError(
            f"{name!r} has {len(vector.levels):,} levels, and gbm takes at most {MAX_LEVELS:,}. "
            "Leave it out, merge its rare levels, or make it ordered."
        )
    out[:] = from_zero(vector.values) if vector.coded else vector.values
    return Variable(name, kind, vector.levels)


def from_zero(codes: Any) -> Floats:
    """Turn codes from 1, of which 0 is missing, into those that the trees read."""
    return np.where(codes > 0, codes - 1.0, np.nan)


def _without_absent_levels(variable: Variable, codes: Floats) -> Variable:
    """Drop the levels that no row has, and number the others again in `codes`."""
    if not variable.coded:
        return variable
    known = ~np.isnan(codes)
    own = codes[known].astype(np.intp)
    seen = np.bincount(own, minlength=len(variable.levels)) > 0
    codes[known] = (np.cumsum(seen) - 1)[own]
    return replace(variable, levels=tuple(variable.levels[at] for at in np.flatnonzero(seen)))


def _distribution(given: Any, response: Vector) -> Distribution:
    if given is None:
        two = len(np.unique(response.values)) == 2
        return "bernoulli" if two else "multinomial" if response.coded else "gaussian"
    if isinstance(given, dict) and "name" in given:
        given = given["name"]
    if isinstance(given, str) and given in _OTHER_DISTRIBUTIONS:
        raise ControlError(
            f"parity lacks gbm's {given} distribution; it has {', '.join(DISTRIBUTIONS)}"
        )
    return choose("distribution", given, DISTRIBUTIONS)


def _response(problem: Problem, distribution: str) -> tuple[Floats, tuple[str, ...]]:
    """Return the numbers to fit, and the classes that they stand for."""
    vector, name, index = problem.response, repr(problem.name), problem.data.index
    if vector.values.ndim > 1:
        raise DataError(f"{name} has several columns, and gbm predicts only one")
    if (missing := vector.missing).any():
        raise DataError(
            f"{name} is missing in {missing.sum():,} of {len(index):,} rows, such as row "
            f"{index[np.argmax(missing)]}. As in R, gbm drops no row; leave them out with dropna."
        )
    if distribution not in (*BINARY, "multinomial"):
        y = np.array(finite(f"for the {distribution} distribution, {name}", vector, index))
        if distribution == "poisson" and ((y < 0) | (y % 1 != 0)).any():
            raise DataError(f"for the poisson distribution, {name} must be counts")
        return y, ()
    values, codes = np.unique(vector.values, return_inverse=True)
    if distribution in BINARY and not (len(values) == 2 if vector.coded else {*values} <= {0, 1}):
        raise DataError(
            f"for the {distribution} distribution, {name} must be 0 or 1, or have two classes; "
            "choose another, such as distribution='gaussian' or 'multinomial'"
        )
    if len(values) < 2:
        raise DataError(f"{name} has only one class, and gbm needs two")
    if len(values) * len(index) > MAX_SCORES or len(values) > MAX_LEVELS:
        raise DataError(f"{name} has {len(values):,} classes, too many for {len(index):,} rows")
    if vector.coded:
        levels = tuple(vector.levels[code - 1] for code in values)
    elif vector.kind == "logical" or problem.whole:
        levels = labels_of(values.astype(bool if vector.kind == "logical" else np.int64))
    else:
        levels = tuple(map(as_character, values.tolist()))
    if len(set(levels)) < len(values):
        raise DataError(f"{name} has classes that differ only beyond 15 digits; round it")
    return codes.astype(np.float64), levels
