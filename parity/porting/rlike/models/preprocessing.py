"""caret's ``preProcess``, ``dummyVars``, ``class2ind`` and ``nearZeroVar``."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import DataError
from parity.porting.rlike.models.parts import named_numbers, offer_parts
from parity.rlang.formula.crossing import cross
from parity.rlang.runtime.arguments import number, text, words
from parity.rlang.runtime.base.factors import as_factor
from parity.rlang.runtime.stats.models import by_row, model_table, predict
from parity.rlang.values.columns import as_vector
from parity.rlang.values.frames import columns_of, frame_of, with_column
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.vectors import (
    RValue,
    Unsupported,
    Vec,
    coded,
    doubles,
    integers,
    logicals,
    strings,
    text_index,
)
from parity.tuning.training.preprocess import STEPS, Preprocess, checked_steps, learn


def _table(data: Any) -> pd.DataFrame:
    table = model_table(data)
    if table is None or not table.columns.is_unique:
        raise Unsupported("this table for caret")
    return table


def known_steps(method: RValue) -> list[str]:
    for step in sorted({*words(method)} - {*STEPS}):
        raise Unsupported(f"preProcess() with the method {step}")
    return words(method)


def pre_process(x: RValue, method: RValue = ("center", "scale")) -> Preprocess:
    """caret's `preProcess`: what centring, scaling and the like learn from a table.

    `predict` applies it.
    """
    columns = {str(name): as_vector(column) for name, column in _table(x).items()}
    return learn(checked_steps(known_steps(method)), columns)


@predict.register
def _transform(learned: Preprocess, newdata: Any) -> pd.DataFrame:
    table = _table(newdata)
    for name in learned.columns.get("remove", ()):
        table = with_column(table, name, None)
    changed = {*learned.subtract, *learned.divide, *learned.fill}
    for name, vector in learned.apply({name: as_vector(table[name]) for name in changed}).items():
        table = with_column(table, name, doubles(vector.values))
    return table if is_frame(newdata) else by_row(table)


def _learned(step: str, table: str) -> Any:
    def part(learned: Preprocess) -> Any:
        values = pd.Series(getattr(learned, table))
        return named_numbers(values) if learned.columns.get(step) else None

    return part


offer_parts(
    Preprocess,
    "a preProcess",
    {
        "mean": _learned("center", "subtract"),
        "std": _learned("scale", "divide"),
        "median": _learned("medianImpute", "fill"),
    },
)


@dataclass(frozen=True)
class Dummies:
    """Which columns become indicators."""

    #: By a column's name, its levels if it is a factor.
    levels: dict[str, tuple[str, ...] | None]
    sep: str
    full_rank: bool


def dummy_vars(
    formula: RValue, data: RValue, sep: RValue = ".", *, full_rank: RValue = False
) -> Dummies:
    """caret's `dummyVars`: which columns become indicators. `predict` then makes them."""
    table, written = _table(data), text(formula).strip()
    if written.startswith("~"):
        table, written = with_column(table, ".outcome", 0), f".outcome {written}"
    crossed = cross(written, table.columns)
    names = [crossed.label(term) for term in crossed.terms]
    if not set(names) <= set(table.columns):
        raise Unsupported("dummyVars() of other terms than columns")
    columns = {name: lift(table[name]) for name in names}
    factors = {name: x.levels for name, x in columns.items() if x.type == "factor"}
    if any(x.ordered for x in columns.values()):
        raise Unsupported("dummyVars() of an ordered factor")
    if any(other != name and other.startswith(name) for name in factors for other in names):
        raise Unsupported("dummyVars() with a factor whose name starts another's")
    return Dummies({name: factors.get(name) for name in names}, text(sep), bool(number(full_rank)))


@predict.register
def _indicators(dummies: Dummies, newdata: Any, **options: Any) -> pd.DataFrame:
    if options:
        raise Unsupported("predict() of a dummyVars with options")
    table, columns = _table(newdata), {}
    for name, known in dummies.levels.items():
        x = lift(table[name])
        if x.is_number:
            columns[name] = x.data
            continue
        levels = known or (("FALSE", "TRUE") if x.type == "logical" else lift(as_factor(x)).levels)
        codes, stem = coded(x, levels), name + dummies.sep if known else name
        for code, level in list(enumerate(levels, 1))[dummies.full_rank :]:
            columns[stem + level] = np.where(np.isnan(codes), np.nan, codes == code)
    return by_row(pd.DataFrame(columns, table.index))


offer_parts(
    Dummies,
    "a dummyVars",
    {
        "facVars": lambda dummies: (
            strings(factors).python()
            if (factors := [name for name, levels in dummies.levels.items() if levels])
            else None
        ),
        "sep": lambda dummies: dummies.sep,
        "fullRank": lambda dummies: dummies.full_rank,
    },
)


def class_indicators(x: RValue, drop2nd: RValue = False) -> RValue:
    """caret's `class2ind`: a factor as a matrix of 0 and 1, with a column for each level.

    Missing values get no row. `drop2nd` keeps only the first of two columns, as a vector.
    """
    classes = lift(x)
    if classes.type != "factor":
        raise DataError(f"class2ind needs a factor, and was given {classes.type} values")
    rows = np.flatnonzero(~classes.missing)
    marks = classes.data[rows, None] == np.arange(1, len(classes.levels) + 1)
    table = pd.DataFrame(marks.astype(float), rows, text_index(classes.levels))
    return by_row(table.iloc[:, 0] if number(drop2nd) and table.shape[1] == 2 else table)


def _spread(x: Vec) -> tuple[float, int]:
    """Return how much commoner the commonest value is than the next, and the number of values."""
    counts = pd.Series(x.data[~x.missing]).value_counts().to_numpy()
    return counts[0] / counts[1] if len(counts) > 1 else 0.0, len(counts)


def near_zero_var(
    x: RValue,
    freq_cut: RValue = 19,
    unique_cut: RValue = 10,
    save_metrics: RValue = False,
    names: RValue = False,
) -> RValue:
    """caret's `nearZeroVar` and `nzv`: the positions, from 1, or the names of columns that are all
    but constant.
    """
    table = _table(x)
    ratios, distinct = np.array([_spread(column) for _, column in columns_of(table)]).T
    shares = 100 * distinct / len(table)
    near = (distinct < 2) | ((ratios > number(freq_cut)) & (shares <= number(unique_cut)))
    if number(save_metrics):
        measures = {
            "freqRatio": doubles(ratios),
            "percentUnique": doubles(shares),
            "zeroVar": logicals(distinct < 2),
            "nzv": logicals(near),
        }
        return frame_of(measures.items(), text_index(table.columns))
    return (
        strings(table.columns[near]) if number(names) else integers(np.flatnonzero(near) + 1)
    ).python()
