"""One query that holds its own rows, and counts those that an engine predicts wrongly."""

import datetime
import re
import warnings
from typing import Any

import pandas as pd

from parity.base.errors import ControlError
from parity.models.common.export.dialects import Dialect
from parity.models.common.export.expressions import Expression
from parity.models.common.export.outputs import Output
from parity.models.common.export.probes import probing_rows
from parity.models.common.export.sql_values import Values, time_kind
from parity.models.common.export.writer import check_limit
from parity.models.common.model import Model
from parity.rlang.reading.expected import Column


def self_test_query(
    model: Model, output: Output, root: Expression, dialect: str, export: str
) -> str:
    """The right answers are those of `predict`, which owes nothing to the export."""
    values, tolerance = Values(dialect), model.export_tolerance(output.type)
    traits, settled = values.traits, model.without_draws().labelled()

    def predict(rows: pd.DataFrame) -> pd.Series:
        unread = {c.name: None for c in model.inputs.columns if c.name not in rows}
        with warnings.catch_warnings(action="ignore"):
            found = settled.predict(rows.assign(**unread), output.type, unseen="missing")
        return found[output.level] if output.type == "prob" else found

    def allowed(value: Any) -> bool:
        if isinstance(value, str):
            return not re.search(traits.bad_text, value)
        # Without an infinity, a linear model has no value at a pole.
        return isinstance(value, bool) or value != 0 or not tolerance or bool(traits.infinity)

    columns, rows, predicted = probing_rows(root, predict, allowed, exact=not tolerance)
    if not len(rows):
        raise ControlError("the model refuses every row that its self-test could hold")
    # The query's own columns must hide none of the model's.
    own = "own_"
    while any(column.name.lower().startswith(own) for column in columns):
        own += "_"
    names = [*(values.name(c.name) for c in columns), f"{own}row", f"{own}has", f"{own}right"]
    classes, cells = output.type == "class", []
    for number, (row, right) in enumerate(zip(rows.to_numpy(), predicted, strict=True), 1):
        has = not pd.isna(right)
        right = output.classes[right if has else model.levels[0]] if classes else float(right)
        given = [_cell(values, *pair) for pair in zip(columns, row, strict=True)]
        cells.append([*given, str(number), str(int(has)), _cell(values, None, right)])
    got, right = "got", f"{own}right"
    if classes and isinstance(output.classes[model.levels[0]], str):
        got, right = (traits.exact_text.format(text=traits.text.format(x=x)) for x in (got, right))
    same = f"WHEN {got} = {right} THEN 0"
    if tolerance and not classes:
        same += f"\n  WHEN ABS(got - {right}) / (1 + ABS({right})) <= {tolerance} THEN 0"
    # DISTINCT keeps a planner from copying the export into each of the rows.
    query = f"""-- Of {len(rows)} rows, how many does this engine predict wrongly? It should be 0.
SELECT COUNT(*) AS wrong FROM (
SELECT {export} AS got, {own}has, {own}right
FROM (SELECT DISTINCT * FROM {_table(traits, names, cells)}) given
) scored
WHERE CASE
  WHEN {own}has = 0 THEN CASE WHEN got IS NULL THEN 0 ELSE 1 END
  {same}
  ELSE 1
END = 1"""
    check_limit(f"{dialect} SQL", len(query.encode()), traits.most_bytes, "bytes with its rows")
    return query


def _table(traits: Dialect, names: list[str], rows: list[list[str]]) -> str:
    if traits.needs_values:
        listed = ",\n".join(f"({', '.join(row)})" for row in rows)
        return f"(VALUES\n{listed}\n) listed ({', '.join(names)})"
    first = [f"{cell} AS {name}" for cell, name in zip(rows[0], names, strict=True)]
    selects = (f"SELECT {', '.join(row)}{traits.no_table}\n" for row in (first, *rows[1:]))
    return f"(\n{'UNION ALL '.join(selects)}) listed"


def _cell(values: Values, column: Column | None, value: Any) -> str:
    """Write a value, with the type of its column even if it is missing."""
    traits = values.traits
    if column and (kind := time_kind(column)):
        if isinstance(value, datetime.timedelta):
            value = f"{value.total_seconds():.0f} seconds"
        text = "NULL" if pd.isna(value) else values.string(str(value))
        return traits.times[kind].format(x=text)
    if isinstance(value, str) or (column and column.labelled):
        return traits.text.format(x="NULL" if pd.isna(value) else values.string(value))
    if column and column.type == "logical" and pd.isna(value):
        return f"CASE WHEN 1 = 0 THEN {traits.truths[1]} END"
    return values.constant(float("nan") if value is None else value)
