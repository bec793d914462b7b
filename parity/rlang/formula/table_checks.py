"""Mistakes in a table that only show once a formula says what its columns are for."""

import warnings
from collections.abc import Iterable

import numpy as np
import pandas as pd

from parity.base.errors import DataError, ParityWarning
from parity.rlang.formula.evaluate import names_in
from parity.rlang.formula.terms import Term, parse_formula
from parity.rlang.reading.options import option
from parity.rlang.text.names import ColumnNames
from parity.rlang.values.vector import Vector

_FEWEST_LABELS = 20
_NEARLY_ALL = 0.9


def check_response(term: Term, response: Vector, data: pd.DataFrame) -> None:
    """Refuse a response in which a file's blank cells, which mostly mean unknown, are a class."""
    if "" not in response.levels:
        return
    blanks = ColumnNames(data.attrs.get("blanks", ()))
    count = np.count_nonzero(response.values == response.levels.index("") + 1)
    found = [blanks.own[at] for column in term.columns for at in blanks.find(column)]
    if count and found:
        raise DataError(
            f"the response {found[0]!r} is blank in {count:,} of {len(data):,} rows, which would "
            f"be a class of their own. To leave them out, read the file with {option('na', '')}; "
            f"to keep that class, with {option('text', found[0])}"
        )


def warn_of_labels(formula: str, terms: Iterable[Term], vectors: Iterable[Vector]) -> None:
    """Warn of text that a dot brought in and that names the rows, which a model learns by heart."""
    labels = [
        term
        for term, vector in zip(terms, vectors, strict=True)
        if vector.kind == "character"
        and len(vector.levels) >= _FEWEST_LABELS
        and len(vector.levels) >= _NEARLY_ALL * np.count_nonzero(vector.values)
    ]
    if not labels:
        return
    written = {name.name for name in names_in(parse_formula(formula).right)}
    if unasked := [term for term in labels if written.isdisjoint(term.columns)]:
        warnings.warn(
            "the dot takes in text that differs in nearly every row, as names and identifiers do, "
            f"and says nothing about new rows: {', '.join(repr(term.name) for term in unasked)}. "
            f"Leave it out with {' - '.join([formula, *(term.label for term in unasked)])!r}",
            ParityWarning,
            stacklevel=4,
        )
